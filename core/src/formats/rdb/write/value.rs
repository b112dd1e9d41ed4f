//! Values. A small collection becomes the listpack or intset that Redis would keep it in,
//! unless it is a sorted set with fractions.
//!
//! A hash is written with its fields' deadlines only if it is given a `deadline_floor`: a time that
//! none of them is before.

use super::encoder::{Encoder, LongString};
use super::{extension, list, stream};
use crate::formats::rdb::format::kind;
use crate::formats::rdb::rdb_kind;
use crate::keyspace::values::frozen::FrozenValue;
use crate::keyspace::values::hash::{Field, Hash};
use crate::keyspace::values::list::List;
use crate::keyspace::values::set::Set;
use crate::keyspace::values::sorted_set::{Order, Scored, SortedSet};
use crate::keyspace::values::string::Str;
use crate::keyspace::values::{Form, Record, ValueType, View};
use crate::types::intset::{IntSet, append_values};
use crate::types::stream::Stream;

/// Taking up a frozen value again, or passing over an element, takes about as long as encoding this many bytes.
const PIECE_COST: usize = 64;

#[inline]
pub fn kind(record: &Record, deadline_floor: Option<u64>) -> u8 {
    match (record.value_type(), record.form()) {
        (ValueType::String, _) => kind::STRING,
        (ValueType::List, _) => list::kind(List::new(record)),
        (ValueType::Hash, _) if record.counts_as_table() => large_hash_kind(deadline_floor),
        (ValueType::Hash, _) if deadline_floor.is_some() => kind::TIMED_HASH_LISTPACK,
        (ValueType::Hash, _) => kind::HASH_LISTPACK,
        (ValueType::Set, _) if record.counts_as_table() => kind::SET,
        (ValueType::Set, Some(Form::IntSet)) => kind::SET_INTSET,
        (ValueType::Set, _) => kind::SET_LISTPACK,
        (ValueType::SortedSet, _) if has_binary_scores(record) => kind::SORTED_SET,
        (ValueType::SortedSet, _) => kind::SORTED_SET_LISTPACK,
        (ValueType::Stream, _) => stream::kind(<&Stream>::new(record)),
        (ValueType::Extension(held), _) => rdb_kind(held.stored_as),
    }
}

/// A listpack has fractions as text, which is several times slower to write and to read. Redis
/// packs a small set that it loads in either form.
fn has_binary_scores(record: &Record) -> bool {
    record.counts_as_table()
        || matches!(SortedSet::new(record), SortedSet::Small(set) if set.has_doubles())
}

fn large_hash_kind(deadline_floor: Option<u64>) -> u8 {
    if deadline_floor.is_some() { kind::TIMED_HASH } else { kind::HASH }
}

/// Writes all of a value.
#[inline]
pub fn write(encoder: &mut Encoder, record: &Record, deadline_floor: Option<u64>) {
    match record.value_type() {
        ValueType::String => {
            let mut string = LongString::default();
            while !string.advance(encoder, Str::new(record).0) {}
        }
        ValueType::List => list::write(encoder, List::new(record)),
        ValueType::Stream => {
            let (stream, mut at): (&Stream, _) = (View::new(record), Cursor::default());
            while !stream::write_piece(encoder, stream, at.next_piece(), &mut at.groups) {}
        }
        ValueType::Extension(kind) => extension::write(encoder, kind, record),
        ValueType::Hash => hash(encoder, record, deadline_floor),
        ValueType::Set => set(encoder, record),
        ValueType::SortedSet => sorted_set(encoder, record),
    }
}

pub fn frozen_kind(value: &FrozenValue, deadline_floor: Option<u64>) -> u8 {
    match value {
        FrozenValue::String(_) => kind::STRING,
        FrozenValue::List(list) => list::chunked_kind(list),
        FrozenValue::Hash { .. } => large_hash_kind(deadline_floor),
        FrozenValue::Set { .. } => kind::SET,
        FrozenValue::SortedSet { .. } => kind::SORTED_SET,
        FrozenValue::Stream(frozen) => stream::kind(frozen),
        FrozenValue::Extension(held) => rdb_kind(held.kind.stored_as),
    }
}

/// How much of a frozen value has been written.
#[derive(Default)]
pub struct Cursor {
    /// How many pieces have been written.
    piece: usize,
    string: LongString,
    groups: stream::GroupsCursor,
}

impl Cursor {
    /// Writes some more, and says whether that was the last.
    pub fn advance(
        &mut self,
        encoder: &mut Encoder,
        value: &mut FrozenValue,
        deadline_floor: Option<u64>,
    ) -> bool {
        encoder.cost += PIECE_COST;
        let passed = match value {
            FrozenValue::String(text) => return self.string.advance(encoder, text),
            FrozenValue::List(list) => return list::write_piece(encoder, list, self.next_piece()),
            FrozenValue::Stream(stream) => {
                return stream::write_piece(encoder, stream, self.next_piece(), &mut self.groups);
            }
            FrozenValue::Extension(held) => {
                return extension::write_piece(encoder, held, self.next_piece(), &mut self.string);
            }
            FrozenValue::Hash { len, .. }
            | FrozenValue::Set { len, .. }
            | FrozenValue::SortedSet { len, .. }
                if self.next_piece() == 0 =>
            {
                deadline_floor.inspect(|&floor| encoder.time_ms(floor));
                encoder.count(*len);
                return false;
            }
            FrozenValue::Hash { fields, .. } => {
                fields.walk(|_, stored| field(encoder, stored.into(), deadline_floor))
            }
            FrozenValue::Set { members, .. } => members.walk(|member, ()| encoder.string(member)),
            FrozenValue::SortedSet { members, .. } => {
                members.walk(|member, &score| scored(encoder, (member, score)))
            }
        };
        encoder.cost += passed.unwrap_or(0) * PIECE_COST;
        passed.is_none()
    }

    fn next_piece(&mut self) -> usize {
        self.piece += 1;
        self.piece - 1
    }
}

fn hash(encoder: &mut Encoder, record: &Record, deadline_floor: Option<u64>) {
    let hash = Hash::new(record);
    if let Some(floor) = deadline_floor {
        encoder.time_ms(floor);
    }
    if record.counts_as_table() {
        encoder.count(hash.len());
        return hash.iter().for_each(|stored| field(encoder, stored, deadline_floor));
    }
    encoder.listpack(|listpack| {
        for Field { name, value, deadline } in hash.iter() {
            listpack.string(name);
            listpack.string(value);
            if deadline_floor.is_some() {
                listpack.int(deadline.unwrap_or(0) as i64);
            }
        }
    });
}

fn field(encoder: &mut Encoder, field: Field, deadline_floor: Option<u64>) {
    if let Some(floor) = deadline_floor {
        encoder.number(field.deadline.map_or(0, |deadline| deadline - floor + 1));
    }
    encoder.string(field.name);
    encoder.string(field.value);
}

fn set(encoder: &mut Encoder, record: &Record) {
    let set = Set::new(record);
    match set {
        Set::Ints(ints) => encoder.string(&intset(ints)),
        Set::Packed(_) if !record.counts_as_table() => {
            encoder.listpack(|listpack| set.iter().for_each(|member| listpack.string(&member)));
        }
        Set::Packed(_) | Set::Large(_) => {
            encoder.count(set.len());
            set.iter().for_each(|member| encoder.string(&member));
        }
    }
}

/// The width and the count in four bytes each, and then the values.
fn intset(ints: IntSet) -> Vec<u8> {
    let ends = [ints.get(0), ints.get(ints.len() - 1)];
    let width = match () {
        () if ends.iter().all(|&end| i16::try_from(end).is_ok()) => 2,
        () if ends.iter().all(|&end| i32::try_from(end).is_ok()) => 4,
        () => 8,
    };
    let mut bytes = Vec::with_capacity(16 + width * ints.len());
    bytes.extend([width, ints.len()].into_iter().flat_map(|n| (n as u32).to_le_bytes()));
    append_values(&mut bytes, ints.iter(), width);
    bytes
}

fn sorted_set(encoder: &mut Encoder, record: &Record) {
    let set = SortedSet::new(record);
    if has_binary_scores(record) {
        encoder.count(set.len());
        // Redis loads fastest from the highest rank down.
        return set.visit(0..set.len(), Order::Descending, |member| scored(encoder, member));
    }
    encoder.listpack(|listpack| {
        for (member, score) in set.iter() {
            listpack.string(member);
            listpack.int(score as i64);
        }
    });
}

fn scored(encoder: &mut Encoder, (member, score): Scored) {
    encoder.string(member);
    encoder.bytes(&score.to_le_bytes());
}
