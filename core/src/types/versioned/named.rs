//! Versions of a table of named elements: a hash, a set or a sorted set.
//!
//! The undo has, for each name that has changed, what it had before or that it was absent.
//!
//! A version is read once, by a walk: a scan of the table as it is by then, less the names in the
//! undo, and then what the undo holds. A change behind the scan's cursor is not saved at all.

use std::borrow::Borrow;
use std::collections::BTreeMap;

use super::{Opened, Rewind, Version, Versioned};
use crate::types::table::is_scanned;

/// A step of a walk visits elements that take about this much memory.
const STEP_BYTES: usize = 16 << 10;
/// The cursor of a scan that has ended. Every hash is behind it.
const SCANNED: u64 = u64::MAX;

pub trait Named: Clone {
    /// What a name has.
    type Value;
    /// The same, in an undo.
    type Saved: Borrow<Self::Value> + Clone;

    /// How much memory an element takes on average.
    fn element_bytes(&self) -> usize;

    fn hash_of(&self, name: &[u8]) -> u64;

    /// See [`Table::scan`](crate::types::table::Table::scan).
    fn scan_named(&self, cursor: u64, count: usize, visit: impl FnMut(&[u8], &Self::Value)) -> u64;

    /// Gives a name this value, or removes it.
    fn put_back(&mut self, name: &[u8], value: Option<&Self::Value>);
}

pub struct Undo<T: Named> {
    saved: BTreeMap<Box<[u8]>, Option<T::Saved>>,
    cursor: u64,
}

impl<T: Named> Undo<T> {
    /// Whether what `name` has must be saved before it changes.
    pub(in crate::types) fn wants(&self, table: &T, name: &[u8]) -> bool {
        (self.cursor == 0 || !is_scanned(table.hash_of(name), self.cursor))
            && !self.saved.contains_key(name)
    }

    pub(in crate::types) fn save(&mut self, name: &[u8], value: Option<T::Saved>) {
        self.saved.insert(name.into(), value);
    }
}

impl<T: Named> Rewind for T {
    type Undo = Undo<T>;

    fn start_undo(&self) -> Undo<T> {
        Undo { saved: BTreeMap::new(), cursor: 0 }
    }

    fn rewind(&mut self, undo: Undo<T>) {
        assert!(undo.cursor == 0, "a version that has been walked cannot be restored");
        for (name, value) in undo.saved {
            self.put_back(&name, value.as_ref().map(Borrow::borrow));
        }
    }
}

impl<T: Named> Versioned<T> {
    /// Opens the table for a change to one name. If any version wants what that has, `old` is asked
    /// once, and may take it away.
    #[inline(always)]
    pub(in crate::types) fn open_name(
        &mut self,
        name: &[u8],
        mut old: impl FnMut(&mut T) -> Option<T::Saved>,
    ) -> Opened<'_, T> {
        let mut value = None;
        self.open(move |table, undo| {
            if undo.wants(table, name) {
                undo.save(name, value.get_or_insert_with(|| old(table)).clone());
            }
        })
    }
}

impl<T: Named> Version<T> {
    /// Visits some more of the elements, in no order, and says whether none was left.
    pub fn walk(&mut self, mut visit: impl FnMut(&[u8], &T::Value)) -> bool {
        self.read(|table, Undo { saved, cursor }| {
            if *cursor == SCANNED {
                let Some((name, value)) = saved.pop_first() else { return true };
                value.inspect(|value| visit(&name, value.borrow()));
                return false;
            }
            let count = STEP_BYTES.div_ceil(table.element_bytes().max(1));
            let next = table.scan_named(*cursor, count, |name, value| {
                if !saved.contains_key(name) {
                    visit(name, value);
                }
            });
            *cursor = if next == 0 { SCANNED } else { next };
            false
        })
    }
}
