//! Versions of a table of named elements: a hash, a set or a sorted set.
//!
//! The undo has, for each name that has changed, what it had before or that it was absent.
//!
//! A version is read once, by a walk: a scan of the table as it is by then, less the names in the
//! undo, and then what the undo holds. A change to what the scan has passed is not saved at all.
//! The scan goes by *position*, which is a hash or a place in memory. An element that moves across
//! the cursor is a *stray*, and is still visited exactly once.

use std::borrow::Borrow;
use std::collections::{BTreeMap, BTreeSet};

use super::{Opened, Rewind, Version, Versioned};

/// A step of a walk visits elements that take about this much memory.
const STEP_BYTES: usize = 16 << 10;
/// The cursor of a scan that has ended. Every position is behind it.
const SCANNED: u64 = u64::MAX;

pub trait Named: Clone {
    /// What a name has.
    type Value;
    /// The same, in an undo.
    type Saved: Borrow<Self::Value> + Clone;

    /// How much memory an element takes on average.
    fn element_bytes(&self) -> usize;

    /// `None` for a name that has none because it is absent.
    fn position(&self, name: &[u8]) -> Option<u64>;

    /// Visits about `count` elements from the position `cursor` on, and returns where to go on
    /// from: zero at the end. If elements can move, it keeps to the next `count` positions.
    fn scan_named(&self, cursor: u64, count: usize, visit: impl FnMut(&[u8], &Self::Value)) -> u64;

    /// Gives a name this value, or removes it.
    fn put_back(&mut self, name: &[u8], value: Option<&Self::Value>);
}

pub struct Undo<T: Named> {
    saved: BTreeMap<Box<[u8]>, Option<T::Saved>>,
    cursor: u64,
    /// Those behind the cursor have yet to be visited, and the others have been.
    strays: BTreeSet<u64>,
}

impl<T: Named> Undo<T> {
    /// Whether what `name` has must be saved before it changes.
    pub(in crate::types) fn wants(&self, table: &T, name: &[u8]) -> bool {
        let is_passed = || match table.position(name) {
            Some(position) => self.is_visited(position),
            None => self.cursor == SCANNED,
        };
        (self.cursor == 0 || !is_passed()) && !self.saved.contains_key(name)
    }

    fn is_visited(&self, position: u64) -> bool {
        (position < self.cursor) != self.strays.contains(&position)
    }

    /// Says that the element at `hole` goes, and that the one at `heir` takes its place.
    pub(in crate::types) fn note_removal(&mut self, hole: u64, heir: u64) {
        let strays = heir != hole && self.is_visited(heir) != (hole < self.cursor);
        self.strays.remove(&heir);
        _ = if strays { self.strays.insert(hole) } else { self.strays.remove(&hole) };
    }

    pub(in crate::types) fn save(&mut self, name: &[u8], value: Option<T::Saved>) {
        self.saved.insert(name.into(), value);
    }
}

impl<T: Named> Rewind for T {
    type Undo = Undo<T>;

    fn start_undo(&self) -> Undo<T> {
        Undo { saved: BTreeMap::new(), cursor: 0, strays: BTreeSet::new() }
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
    /// Visits some more of the elements, in no order, and says how many it has passed over as
    /// changed. `None` ends the walk.
    pub fn walk(&mut self, mut visit: impl FnMut(&[u8], &T::Value)) -> Option<usize> {
        self.read(|table, Undo { saved, cursor, strays }| {
            let mut passed = 0;
            let mut unless_saved = |name: &[u8], value: &T::Value| {
                if saved.contains_key(name) { passed += 1 } else { visit(name, value) }
            };
            if let Some(&stray) = strays.first().filter(|&stray| stray <= cursor) {
                strays.remove(&stray);
                if stray == *cursor {
                    *cursor += 1;
                } else {
                    table.scan_named(stray, 1, unless_saved);
                }
            } else if *cursor != SCANNED {
                let before_stray = strays.first().map_or(u64::MAX, |stray| stray - *cursor);
                let count = STEP_BYTES.div_ceil(table.element_bytes().max(1));
                let count = before_stray.min(count as u64) as usize;
                let next = table.scan_named(*cursor, count, &mut unless_saved);
                *cursor = if next == 0 { SCANNED } else { next };
            } else if let (name, Some(value)) = saved.pop_first()? {
                visit(&name, value.borrow());
            }
            Some(passed)
        })
    }
}
