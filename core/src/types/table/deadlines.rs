//! Finding the items that are due. The table and each segment keep a hint: a time that no deadline
//! in them is before.
//!
//! Where deadlines are spread out, a segment's hint comes due for one item in a thousand. So a large
//! segment that has been swept keeps a hint for each stripe too, and only those that are due are read.

use super::segment::STRIPES;
use super::{Item, Segment, Slot, Table};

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
    pub fn collect_due(&mut self, now: u64, visit: impl FnMut(&T)) -> Option<usize> {
        let mut rest = self.segments.iter_mut().enumerate().skip(self.sweep_at);
        let Some((at, segment)) = rest.find(|(_, segment)| segment.deadline_hint < now) else {
            let hints = self.segments.iter().map(|segment| segment.deadline_hint);
            self.deadline_hint = hints.min().unwrap_or(u64::MAX);
            self.sweep_at = 0;
            return None;
        };
        self.sweep_at = at + 1;
        self.segment_bytes -= segment.heap_bytes();
        let read = segment.collect_due(now, visit);
        self.segment_bytes += segment.heap_bytes();
        Some(read)
    }
}

impl<T: Item> Segment<T> {
    fn collect_due(&mut self, now: u64, mut visit: impl FnMut(&T)) -> usize {
        let mut kept = self.stripe_hints.take();
        let mut unknown = [0; STRIPES];
        let hints = kept.as_deref_mut().unwrap_or(&mut unknown);
        let stripes = STRIPES.min(self.buckets.len());
        for index in (0..stripes).filter(|&index| hints[index] < now) {
            self.stripe(index).for_each(Item::prefetch);
        }
        let mut read = 0;
        for (index, hint) in hints[..stripes].iter_mut().enumerate().filter(|it| *it.1 < now) {
            *hint = u64::MAX;
            for item in self.stripe(index) {
                read += 1;
                match item.deadline() {
                    Some(deadline) if deadline < now => visit(item),
                    Some(deadline) => *hint = deadline.min(*hint),
                    None => {}
                }
            }
        }
        self.deadline_hint = hints[..stripes].iter().copied().min().unwrap_or(u64::MAX);
        if stripes == STRIPES && self.deadline_hint != u64::MAX {
            self.stripe_hints = kept.or_else(|| Some(Box::new(unknown)));
        }
        // Even stripes that have been emptied take some reading.
        read.max(1)
    }
}
