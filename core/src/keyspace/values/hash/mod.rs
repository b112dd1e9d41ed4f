//! Hashes, in three forms: packed pairs in order of arrival, packed with deadlines, and a table.
//!
//! A hash only ever moves down that list. The keyspace removes due fields before it hands a hash
//! out, so nothing here but [`expiry`] looks at the time.

mod edit;
mod expiry;
mod load;
mod timed;

pub use edit::HashMut;
pub use expiry::field_deadline_floor;
pub(in crate::keyspace) use expiry::{expire_due_fields, field_deadline_hint};
pub use load::record;
pub use timed::MAX_DEADLINE_MS;

use super::{Form, Large, LargeValue, Record, ValueType, View};
use crate::types::buffer::Buffer;
use crate::types::dict::{self, Dict};
use crate::types::packed::{Packed, Row};
use crate::types::versioned::Versioned;

#[derive(Clone)]
pub struct LargeHash(pub Versioned<Dict>);

impl LargeValue for LargeHash {
    fn heap_bytes(&self) -> usize {
        self.0.heap_bytes()
    }

    fn is_spent(&self) -> bool {
        self.0.is_empty()
    }
}

#[derive(Clone, Copy)]
pub struct Field<'a> {
    pub name: &'a [u8],
    pub value: &'a [u8],
    /// Unix time in milliseconds.
    pub deadline: Option<u64>,
}

impl Field<'_> {
    /// `cutoff` is from [`Db::fields_hidden_before`](crate::keyspace::Db::fields_hidden_before).
    #[inline]
    pub fn is_shown(&self, cutoff: u64) -> bool {
        self.deadline.is_none_or(|deadline| deadline >= cutoff)
    }
}

impl<'a> From<Row<'a, 2>> for Field<'a> {
    #[inline]
    fn from(Row { cells: [name, value], .. }: Row<'a, 2>) -> Self {
        Self { name, value, deadline: None }
    }
}

impl<'a> From<Row<'a, 3>> for Field<'a> {
    #[inline]
    fn from(row: Row<'a, 3>) -> Self {
        Self { name: row.cells[0], value: row.cells[1], deadline: timed::deadline(&row) }
    }
}

impl<'a> From<&'a dict::Field> for Field<'a> {
    #[inline]
    fn from(record: &'a dict::Field) -> Self {
        Self { name: record.key(), value: record.bytes(), deadline: record.deadline() }
    }
}

#[derive(Clone, Copy)]
pub enum Hash<'a> {
    Pairs(Packed<'a, 2>),
    Timed(Packed<'a, 3>),
    Large(&'a Dict),
}

impl<'a> View<'a> for Hash<'a> {
    const TYPE: ValueType = ValueType::Hash;

    #[inline]
    fn new(record: &'a Record) -> Self {
        match (record.as_boxed(), record.form()) {
            (Some(Large::Hash(LargeHash(dict))), _) => Self::Large(dict),
            (_, Some(Form::HashWithDeadlines)) => Self::Timed(Packed(record.bytes())),
            _ => Self::Pairs(Packed(record.bytes())),
        }
    }
}

impl<'a> Hash<'a> {
    #[inline]
    pub fn len(self) -> usize {
        match self {
            Self::Pairs(packed) => packed.len(),
            Self::Timed(packed) => packed.len(),
            Self::Large(dict) => dict.len(),
        }
    }

    #[inline]
    pub fn field(self, name: &[u8]) -> Option<Field<'a>> {
        match self {
            Self::Pairs(packed) => packed.find(name).map(Field::from),
            Self::Timed(packed) => packed.find(name).map(Field::from),
            Self::Large(dict) => dict.get(name).map(Field::from),
        }
    }

    #[inline]
    pub fn shown(self, name: &[u8], cutoff: u64) -> Option<Field<'a>> {
        self.field(name).filter(|field| field.is_shown(cutoff))
    }

    #[inline]
    pub fn get(self, name: &[u8]) -> Option<&'a [u8]> {
        self.field(name).map(|field| field.value)
    }

    pub fn iter(self) -> impl Iterator<Item = Field<'a>> {
        let (mut pairs, mut timed, mut large) = (None, None, None);
        match self {
            Self::Pairs(packed) => pairs = Some(packed.rows().map(Field::from)),
            Self::Timed(packed) => timed = Some(packed.rows().map(Field::from)),
            Self::Large(dict) => large = Some(dict.iter().map(Field::from)),
        }
        let packed = pairs.into_iter().flatten().chain(timed.into_iter().flatten());
        packed.chain(large.into_iter().flatten())
    }

    /// Visits about `count` fields, or all of a small hash, and returns the next cursor.
    pub fn scan(self, cursor: u64, count: usize, mut visit: impl FnMut(Field<'a>)) -> u64 {
        if let Self::Large(dict) = self {
            return dict.scan(cursor, count, |field| visit(field.into()));
        }
        self.iter().for_each(visit);
        0
    }
}

#[inline]
fn dict_mut(record: &mut Record) -> &mut Versioned<Dict> {
    match record.as_boxed_mut() {
        Some(Large::Hash(LargeHash(dict))) => dict,
        _ => unreachable!("the hash is large"),
    }
}
