//! Sets, in three forms: sorted integers, packed strings in order of arrival, and a table.
//!
//! A set only ever moves down that list, at the thresholds in the settings.

mod edit;

use std::hash::{Hash, Hasher};
use std::ops::Deref;

pub use edit::{SetMut, record, record_of_ints};

use super::{Form, Large, LargeValue, Record, ValueType, View};
use crate::text::{IntText, parse_int};
pub use crate::types::arena::MAX_MEMBERS;
use crate::types::buffer::Buffer;
use crate::types::intset::IntSet;
use crate::types::member_set::MemberSet;
use crate::types::packed::Packed;
use crate::types::versioned::Versioned;

pub type LargeSet = Versioned<MemberSet>;

impl LargeValue for MemberSet {
    fn heap_bytes(&self) -> usize {
        self.heap_bytes()
    }

    fn is_spent(&self) -> bool {
        self.len() == 0
    }
}

/// The bytes of a member, which a set of integers has to spell out.
#[derive(Clone, Copy)]
pub enum Member<'a> {
    Stored(&'a [u8]),
    Spelled(IntText),
}

impl From<i64> for Member<'_> {
    #[inline]
    fn from(value: i64) -> Self {
        Self::Spelled(IntText::new(value))
    }
}

impl Deref for Member<'_> {
    type Target = [u8];

    #[inline]
    fn deref(&self) -> &[u8] {
        match self {
            Self::Stored(bytes) => bytes,
            Self::Spelled(digits) => digits,
        }
    }
}

impl PartialEq for Member<'_> {
    fn eq(&self, other: &Self) -> bool {
        **self == **other
    }
}

impl Eq for Member<'_> {}

impl Hash for Member<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write(self);
    }
}

#[derive(Clone, Copy)]
pub enum Set<'a> {
    Ints(IntSet<'a>),
    Packed(Packed<'a, 1>),
    Large(&'a MemberSet),
}

impl<'a> View<'a> for Set<'a> {
    const TYPE: ValueType = ValueType::Set;

    #[inline]
    fn new(record: &'a Record) -> Self {
        match (record.as_boxed(), record.form()) {
            (Some(Large::Set(members)), _) => Self::Large(members),
            (_, Some(Form::IntSet)) => Self::Ints(IntSet::new(record.bytes())),
            _ => Self::Packed(Packed(record.bytes())),
        }
    }
}

impl<'a> Set<'a> {
    #[inline]
    pub fn len(self) -> usize {
        match self {
            Self::Ints(ints) => ints.len(),
            Self::Packed(packed) => packed.len(),
            Self::Large(members) => members.len(),
        }
    }

    #[inline]
    pub fn contains(self, member: &[u8]) -> bool {
        match self {
            Self::Ints(ints) => parse_int(member).is_some_and(|value| ints.search(value).is_ok()),
            Self::Packed(packed) => packed.find(member).is_some(),
            Self::Large(members) => members.contains(member),
        }
    }

    pub fn iter(self) -> impl Iterator<Item = Member<'a>> {
        let (mut spelled, mut packed, mut large) = (None, None, None);
        match self {
            Self::Ints(ints) => spelled = Some(ints.iter().map(Member::from)),
            Self::Packed(rows) => packed = Some(rows.rows().map(|row| row.cells[0])),
            Self::Large(members) => large = Some(members.iter()),
        }
        let stored = packed.into_iter().flatten().chain(large.into_iter().flatten());
        spelled.into_iter().flatten().chain(stored.map(Member::Stored))
    }

    /// As [`Set::iter`], but a table's members come in an order that owes nothing to their arrival.
    /// That is slower for each, and suits a search that stops early.
    pub fn scattered(self) -> Box<dyn Iterator<Item = Member<'a>> + 'a> {
        match self {
            Self::Large(members) => Box::new(members.scattered().map(Member::Stored)),
            _ => Box::new(self.iter()),
        }
    }

    /// Visits about `count` members, or all of a small set, and returns the next cursor.
    pub fn scan(self, cursor: u64, count: usize, mut visit: impl FnMut(&[u8])) -> u64 {
        if let Self::Large(members) = self {
            return members.scan(cursor, count, visit);
        }
        self.iter().for_each(|member| visit(&member));
        0
    }
}
