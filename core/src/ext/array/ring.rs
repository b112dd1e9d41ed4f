//! An array as a ring: its length is the ring's size, and the cursor follows the newest element.

use super::array::Array;
use super::element::Element;
use super::slice::SliceSize;

impl Array {
    /// The index before the cursor, or the highest if the cursor is at zero. It is not empty.
    pub fn newest(&self) -> u64 {
        self.cursor.checked_sub(1).unwrap_or_else(|| self.len() - 1)
    }

    /// Puts the elements in order from index zero, if the ring shrinks, or grows once it has wrapped.
    /// It keeps the newest that fit, and none from before a gap.
    pub fn resize_ring(&mut self, ring_len: u64, size: SliceSize) {
        let len = self.len();
        let has_wrapped = (1..len).contains(&self.cursor);
        if ring_len == len || ring_len > len && !has_wrapped {
            return;
        }
        let newest = self.newest() % len;
        let going_back = (0..=newest).rev().chain((newest + 1..len).rev());
        let kept = going_back.zip(0..ring_len).map_while(|(index, _)| self.get(index));
        let mut resized = Self::default();
        for element in kept.collect::<Vec<_>>().into_iter().rev() {
            resized.set(resized.cursor, element, size);
            resized.cursor += 1;
        }
        *self = resized;
    }

    /// Returns the index that it has written.
    #[inline]
    pub fn push_to_ring(&mut self, ring_len: u64, element: Element, size: SliceSize) -> u64 {
        let index = self.cursor % ring_len;
        self.set(index, element, size);
        self.cursor = index + 1;
        index
    }
}
