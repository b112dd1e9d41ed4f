//! Values. A small collection becomes the listpack or intset that Redis would keep it in.
//!
//! A hash is written with its fields' deadlines only if it is given a `deadline_floor`: a time that
//! none of them is before.

use super::encoder::{Encoder, LongString};
use super::{list, stream};
use crate::keyspace::values::frozen::{Chunks, Members};
use crate::keyspace::values::hash::{Field, Hash};
use crate::keyspace::values::list::List;
use crate::keyspace::values::set::Set;
use crate::keyspace::values::sorted_set::{Order, Scored, SortedSet};
use crate::keyspace::values::string::Str;
use crate::keyspace::values::{Form, Record, ValueType, View};
use crate::persistence::rdb::format::{kind, module};
use crate::text::FloatText;
use crate::types::bloom::Filter;
use crate::types::intset::IntSet;

#[inline]
pub fn kind(record: &Record, deadline_floor: Option<u64>) -> u8 {
    match (record.value_type(), record.form()) {
        (ValueType::String, _) => kind::STRING,
        (ValueType::List, _) => list::kind(List::new(record)),
        (ValueType::Hash, None) => large_hash_kind(deadline_floor),
        (ValueType::Hash, _) if deadline_floor.is_some() => kind::TIMED_HASH_LISTPACK,
        (ValueType::Hash, _) => kind::HASH_LISTPACK,
        (ValueType::Set, None) => kind::SET,
        (ValueType::Set, Some(Form::IntSet)) => kind::SET_INTSET,
        (ValueType::Set, _) => kind::SET_LISTPACK,
        (ValueType::SortedSet, None) => kind::SORTED_SET,
        (ValueType::SortedSet, _) => kind::SORTED_SET_LISTPACK,
        (ValueType::Stream, _) => kind::STREAM_3,
        (ValueType::Bloom, _) => kind::MODULE,
    }
}

fn large_hash_kind(deadline_floor: Option<u64>) -> u8 {
    if deadline_floor.is_some() { kind::TIMED_HASH } else { kind::HASH }
}

/// Writes all of a value.
#[inline]
pub fn write(encoder: &mut Encoder, record: &Record, deadline_floor: Option<u64>) {
    let mut cursor = Cursor::default();
    while !cursor.advance(encoder, record, deadline_floor) {}
}

/// How much of a record's value has been written.
#[derive(Default)]
pub struct Cursor {
    /// The chunk or the layer that is next.
    piece: usize,
    string: LongString,
    groups: stream::GroupsCursor,
}

impl Cursor {
    /// Writes some more, and says whether that was the last. Hashes, sets and sorted sets go in one
    /// piece: large ones are frozen as [`Members`] instead.
    #[inline]
    pub fn advance(
        &mut self,
        encoder: &mut Encoder,
        record: &Record,
        deadline_floor: Option<u64>,
    ) -> bool {
        match record.value_type() {
            ValueType::String => return self.string.advance(encoder, Str::new(record).0),
            ValueType::List => {
                return list::write_piece(encoder, List::new(record), self.next_piece());
            }
            ValueType::Stream => {
                let piece = self.next_piece();
                return stream::write_piece(encoder, View::new(record), piece, &mut self.groups);
            }
            ValueType::Bloom => return self.filter_piece(encoder, View::new(record)),
            ValueType::Hash => hash(encoder, Hash::new(record), deadline_floor),
            ValueType::Set => set(encoder, Set::new(record)),
            ValueType::SortedSet => sorted_set(encoder, SortedSet::new(record)),
        }
        true
    }

    fn next_piece(&mut self) -> usize {
        self.piece += 1;
        self.piece - 1
    }

    fn filter_piece(&mut self, encoder: &mut Encoder, filter: &Filter) -> bool {
        let (shape, bits) = filter.layer(self.piece);
        if !self.string.has_begun() {
            if self.piece == 0 {
                filter_head(encoder, filter);
            }
            module_numbers(encoder, &[shape.slices, shape.slice_bits]);
            encoder.number(module::STRING);
        }
        self.piece += usize::from(self.string.advance(encoder, bits));
        let is_done = self.piece == filter.layer_count();
        if is_done {
            encoder.number(module::END);
        }
        is_done
    }
}

pub fn members_kind(members: &Members) -> u8 {
    match members.chunks {
        Chunks::Hash { deadline_floor, .. } => large_hash_kind(deadline_floor),
        Chunks::Set(_) => kind::SET,
        Chunks::SortedSet(_) => kind::SORTED_SET,
    }
}

pub fn members_head(encoder: &mut Encoder, members: &Members) {
    if let Chunks::Hash { deadline_floor: Some(floor), .. } = members.chunks {
        encoder.time_ms(floor);
    }
    encoder.count(members.len);
}

/// Writes a chunk and lets go of it, so that it is neither copied nor kept for nothing. Says whether
/// there was none left.
pub fn members_piece(encoder: &mut Encoder, members: &mut Members) -> bool {
    match &mut members.chunks {
        Chunks::Hash { segments, deadline_floor } => segments.pop().map(|segment| {
            segment.prefetch_items();
            segment.items().for_each(|stored| field(encoder, stored.into(), *deadline_floor));
        }),
        Chunks::Set(pages) => {
            pages.pop().map(|page| page.members().for_each(|member| encoder.string(member)))
        }
        Chunks::SortedSet(pages) => {
            pages.pop().map(|page| page.scored().for_each(|member| scored(encoder, member)))
        }
    }
    .is_none()
}

fn hash(encoder: &mut Encoder, hash: Hash, deadline_floor: Option<u64>) {
    if let Some(floor) = deadline_floor {
        encoder.time_ms(floor);
    }
    if let Hash::Large(_) = hash {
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

fn set(encoder: &mut Encoder, set: Set) {
    match set {
        Set::Ints(ints) => encoder.string(&intset(ints)),
        Set::Packed(_) => {
            encoder.listpack(|listpack| set.iter().for_each(|member| listpack.string(&member)));
        }
        Set::Large(_) => {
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
    let mut bytes = Vec::with_capacity(8 + width * ints.len());
    bytes.extend([width, ints.len()].into_iter().flat_map(|n| (n as u32).to_le_bytes()));
    ints.iter().for_each(|value| bytes.extend_from_slice(&value.to_le_bytes()[..width]));
    bytes
}

fn sorted_set(encoder: &mut Encoder, set: SortedSet) {
    if let SortedSet::Large(_) = set {
        encoder.count(set.len());
        // Redis loads fastest from the highest rank down.
        return set.visit(0..set.len(), Order::Descending, |member| scored(encoder, member));
    }
    encoder.listpack(|listpack| {
        for (member, score) in set.iter() {
            listpack.string(member);
            listpack.string(&FloatText::new(score));
        }
    });
}

fn scored(encoder: &mut Encoder, (member, score): Scored) {
    encoder.string(member);
    encoder.bytes(&score.to_le_bytes());
}

fn filter_head(encoder: &mut Encoder, filter: &Filter) {
    let plan = filter.plan();
    encoder.number(module::BLOOM_FILTER);
    module_numbers(encoder, &[plan.capacity]);
    encoder.number(module::DOUBLE);
    encoder.bytes(&plan.error_rate.to_le_bytes());
    let expansion = plan.expansion.map_or(0, |expansion| expansion.get().into());
    module_numbers(encoder, &[expansion, filter.items(), filter.layer_count() as u64]);
}

fn module_numbers(encoder: &mut Encoder, numbers: &[u64]) {
    for &number in numbers {
        encoder.number(module::UNSIGNED);
        encoder.number(number);
    }
}
