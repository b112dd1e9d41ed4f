//! Finding the items that are due. The table and each segment keep a hint: a time that no deadline
//! in them is before.

use super::{Item, Slot, Table};

impl<T: Item> Table<T> {
    /// Must follow any change that makes the deadline of the item at `slot` earlier.
    #[inline]
    pub fn note_deadline(&mut self, slot: Slot) {
        self.note(slot, self[slot].deadline());
    }

    /// As [`Table::note_deadline`], for an item whose slot is vacant.
    #[inline(always)]
    pub fn note_deadline_of(&mut self, slot: Slot, item: &T) {
        self.note(slot, item.deadline());
    }

    #[inline(always)]
    fn note(&mut self, slot: Slot, deadline: Option<u64>) {
        if let Some(deadline) = deadline {
            self.segments[slot.segment()].note_deadline(slot.bucket(), deadline);
            self.deadline_hint = self.deadline_hint.min(deadline);
        }
    }

    /// A time that no item's deadline is before.
    pub fn deadline_hint(&self) -> Option<u64> {
        (self.deadline_hint != u64::MAX).then_some(self.deadline_hint)
    }

    /// Visits the items whose deadline is before `now` in the next segment that may have some, and
    /// returns how many items it read. The caller must remove each, or move its deadline and note
    /// that. `None` ends a round of all segments, and makes the table's hint as late as it can be.
    pub fn collect_due(&mut self, now: u64, mut visit: impl FnMut(&T)) -> Option<usize> {
        let mut rest = self.segments.iter_mut().enumerate().skip(self.sweep_at);
        let Some((at, segment)) = rest.find(|(_, segment)| segment.deadline_hint < now) else {
            let hints = self.segments.iter().map(|segment| segment.deadline_hint);
            self.deadline_hint = hints.min().unwrap_or(u64::MAX);
            self.sweep_at = 0;
            return None;
        };
        self.sweep_at = at + 1;
        segment.prefetch_items();
        let mut hint = u64::MAX;
        for item in segment.items() {
            match item.deadline() {
                Some(deadline) if deadline < now => visit(item),
                Some(deadline) => hint = hint.min(deadline),
                None => {}
            }
        }
        segment.deadline_hint = hint;
        Some(segment.len.into())
    }
}
