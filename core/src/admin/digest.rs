//! Redis's digest of the data, bit for bit, so that servers of either kind can be compared.
//!
//! What has an order is chained through SHA-1, and what has none is combined by XOR. A deadline
//! counts, but its time does not.

use std::fmt;

use sha1_smol::Sha1;

use crate::keyspace::values::extension::StoredAs;
use crate::keyspace::values::hash::Hash;
use crate::keyspace::values::list::List;
use crate::keyspace::values::set::Set;
use crate::keyspace::values::sorted_set::SortedSet;
use crate::keyspace::values::string::Str;
use crate::keyspace::values::{Record, ValueType, View};
use crate::text::FloatText;
use crate::types::list::End;
use crate::types::stream::{Stream, StreamId};

#[derive(Clone, Copy, Default)]
pub struct Digest([u8; 20]);

impl fmt::Display for Digest {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.0.iter().try_for_each(|byte| write!(out, "{byte:02x}"))
    }
}

impl Digest {
    fn include(&mut self, bytes: &[u8]) {
        let sum = Sha1::from(bytes).digest().bytes();
        self.0.iter_mut().zip(sum).for_each(|(own, other)| *own ^= other);
    }

    fn chain(&mut self, bytes: &[u8]) {
        self.include(bytes);
        self.0 = Sha1::from(self.0).digest().bytes();
    }

    fn of_chain(parts: &[&[u8]]) -> Self {
        let mut digest = Self::default();
        parts.iter().for_each(|part| digest.chain(part));
        digest
    }

    pub fn add_database<'a>(&mut self, index: usize, records: impl Iterator<Item = &'a Record>) {
        let mut records = records.peekable();
        if records.peek().is_some() {
            self.chain(&(index as u32).to_be_bytes());
        }
        records
            .for_each(|record| self.include(&Self::of_chain(&[record.key()]).with_value(record).0));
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
                    self.include(&Self::of_chain(&[member, &FloatText::new(score)]).0);
                }
            }
            ValueType::Hash => {
                for field in Hash::new(record).iter() {
                    let mut digest = Self::of_chain(&[field.name, field.value]);
                    if field.deadline.is_some() {
                        digest.include(b"!!hexpire!!");
                    }
                    self.include(&digest.0);
                }
            }
            ValueType::Stream => {
                for entry in <&Stream>::new(record).log.ascending(StreamId::ZERO) {
                    self.chain(format!("{}.{}", entry.id.ms, entry.id.seq).as_bytes());
                    entry.fields().flatten().for_each(|text| self.chain(text));
                }
            }
            ValueType::Extension(kind) => (kind.digest)(record, &mut |part| self.chain(part)),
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
