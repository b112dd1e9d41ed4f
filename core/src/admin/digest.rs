//! Redis's digest of the data, bit for bit, so that servers of either kind can be compared.
//!
//! A deadline counts, but its time does not.

use crate::keyspace::values::extension::StoredAs;
use crate::keyspace::values::hash::Hash;
use crate::keyspace::values::list::List;
use crate::keyspace::values::set::Set;
use crate::keyspace::values::sorted_set::SortedSet;
use crate::keyspace::values::string::Str;
use crate::keyspace::values::{Record, ValueType, View};
use crate::text::FloatText;
use crate::types::digest::Digest;
use crate::types::list::End;
use crate::types::stream::{Stream, StreamId};

impl Digest {
    pub fn add_database<'a>(&mut self, index: usize, records: impl Iterator<Item = &'a Record>) {
        let mut records = records.peekable();
        if records.peek().is_some() {
            self.chain(&(index as u32).to_be_bytes());
        }
        for record in records {
            self.include(Self::of_chain(&[record.key()]).with_value(record).bytes());
        }
    }

    pub fn with_value(mut self, record: &Record) -> Self {
        self.chain(&type_number(record.value_type()).to_be_bytes());
        match record.value_type() {
            ValueType::String => self.chain(Str::new(record).0),
            ValueType::List => {
                let list = List::new(record);
                list.for_each(0..list.len(), End::Front, |element| self.chain(element));
            }
            ValueType::Set => Set::new(record).iter().for_each(|member| self.include(&member)),
            ValueType::SortedSet => {
                for (member, score) in SortedSet::new(record).iter() {
                    self.include(Self::of_chain(&[member, &FloatText::new(score)]).bytes());
                }
            }
            ValueType::Hash => {
                for field in Hash::new(record).iter() {
                    let mut digest = Self::of_chain(&[field.name, field.value]);
                    if field.deadline.is_some() {
                        digest.include(b"!!hexpire!!");
                    }
                    self.include(digest.bytes());
                }
            }
            ValueType::Stream => {
                for entry in <&Stream>::new(record).log.ascending(StreamId::ZERO) {
                    self.chain(format!("{}.{}", entry.id.ms, entry.id.seq).as_bytes());
                    entry.fields().flatten().for_each(|text| self.chain(text));
                }
            }
            ValueType::Extension(kind) => (kind.digest)(record, &mut |part| match kind.stored_as {
                StoredAs::Module(_) => self.include(part),
                StoredAs::Native { .. } => self.chain(part),
            }),
        }
        if record.deadline().is_some() {
            self.include(b"!!expire!!");
        }
        self
    }
}

fn type_number(value_type: ValueType) -> u32 {
    match value_type {
        ValueType::String => 0,
        ValueType::List => 1,
        ValueType::Set => 2,
        ValueType::SortedSet => 3,
        ValueType::Hash => 4,
        ValueType::Extension(kind) => match kind.stored_as {
            StoredAs::Module(_) => 5,
            StoredAs::Native { type_number, .. } => type_number,
        },
        ValueType::Stream => 6,
    }
}
