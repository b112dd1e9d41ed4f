//! Totals that cost each write some work, and so are kept only where a setting asks for them: the
//! memory of each slot, and how many keys of each type there are by size.

use super::Keyspace;
use super::slots::{SLOT_COUNT, Slot, key_slot};
use super::values::hash::Hash;
use super::values::list::List;
use super::values::set::Set;
use super::values::sorted_set::SortedSet;
use super::values::string::Str;
use super::values::{Record, ValueType, View};

/// The types that are counted by size, in the order of Redis's INFO.
pub const COUNTED_TYPES: [&str; 5] = ["strings", "lists", "sets", "zsets", "hashes"];

/// Bin 0 counts the size 0, and bin `n` the sizes from 2^(`n` - 1) to below 2^`n`.
pub type Histogram = [usize; usize::BITS as usize + 1];

#[derive(Clone, Copy, Default, PartialEq)]
pub struct CensusScope {
    pub by_slot: bool,
    pub by_size: bool,
}

pub struct Census {
    pub(super) scope: CensusScope,
    slot_bytes: Vec<usize>,
    /// A string's length is in bytes, and a collection's in elements.
    pub lengths: [Histogram; COUNTED_TYPES.len()],
    pub memory: [Histogram; COUNTED_TYPES.len()],
}

impl Census {
    pub(super) fn new(scope: CensusScope) -> Self {
        let slot_bytes = vec![0; if scope.by_slot { SLOT_COUNT } else { 0 }];
        Self { scope, slot_bytes, lengths: [[0; _]; _], memory: [[0; _]; _] }
    }

    pub fn slot_bytes(&self, slot: Slot) -> Option<usize> {
        self.slot_bytes.get(usize::from(slot)).copied()
    }

    /// Adds a record that takes so many `bytes`, or takes it out.
    #[cold]
    pub(super) fn count(&mut self, record: &Record, bytes: usize, adds: bool) {
        let change = |total: &mut usize, by| if adds { *total += by } else { *total -= by };
        if self.scope.by_slot {
            change(&mut self.slot_bytes[usize::from(key_slot(record.key()))], bytes);
        }
        let (row, len) = match record.value_type() {
            _ if !self.scope.by_size => return,
            ValueType::String => (0, Str::new(record).0.len()),
            ValueType::List => (1, List::new(record).len()),
            ValueType::Set => (2, Set::new(record).len()),
            ValueType::SortedSet => (3, SortedSet::new(record).len()),
            ValueType::Hash => (4, Hash::new(record).len()),
            ValueType::Stream | ValueType::Extension(_) => return,
        };
        let bin = |size: usize| (usize::BITS - size.leading_zeros()) as usize;
        change(&mut self.lengths[row][bin(len)], 1);
        change(&mut self.memory[row][bin(bytes)], 1);
    }
}

impl Keyspace {
    /// A new scope takes a pass over all keys.
    pub fn keep_census(&mut self, scope: CensusScope) {
        self.census_scope = scope;
        self.databases.iter_mut().for_each(|database| database.keep_census(scope));
    }
}
