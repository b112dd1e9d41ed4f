//! Going through a table that changes meanwhile.
//!
//! Items lie in hash order, so a cursor is just a hash: "everything below this has been returned"
//! stays true through any growth or shrinkage.

use super::segment::ITEMS_PER_BUCKET;
use super::{Item, Table};

/// A cursor is this many top bits of a hash, so it is exact as a JavaScript number.
const CURSOR_BITS: u32 = 38;
const CURSOR_STEP: u128 = 1 << (64 - CURSOR_BITS);

/// A scan is past the items with this hash once it has returned a higher cursor than this.
pub fn cursor_at(hash: u64) -> u64 {
    hash >> (64 - CURSOR_BITS)
}

impl<T: Item> Table<T> {
    /// Visits about `count` items from `cursor` on, and returns the next cursor: zero at the end.
    /// A whole scan sees each item that lived through it exactly once.
    pub fn scan<'a>(
        &'a self,
        cursor: u64,
        count: usize,
        rehash: impl Fn(&T) -> u64,
        mut visit: impl FnMut(&'a T),
    ) -> u64 {
        let mut remaining = if self.len <= count { usize::MAX } else { count };
        let mut from = cursor << (64 - CURSOR_BITS);
        while let Some((at, start)) = self.segment_from(from) {
            from = start;
            let segment = &self.segments[at];
            let size = segment.buckets.len();
            let first = segment.home(from);
            let taken = (remaining / ITEMS_PER_BUCKET).clamp(1, size - first);
            let span = 1u128 << (64 - segment.depth);
            let within = (span * (first + taken) as u128).div_ceil(size as u128);
            let end = (u128::from(segment.prefix) * span + within)
                .max(u128::from(from) + 1)
                .next_multiple_of(CURSOR_STEP);
            let hashes = from..=(end - 1) as u64;
            let last = segment.home(*hashes.end());
            for bucket in &segment.buckets[first..first + taken] {
                bucket.items().for_each(Item::prefetch);
            }
            for at in first..first + size {
                let bucket = &segment.buckets[at % size];
                if at >= first + taken {
                    bucket.items().for_each(Item::prefetch);
                }
                for item in bucket.items().filter(|item| hashes.contains(&rehash(item))) {
                    remaining = remaining.saturating_sub(1);
                    visit(item);
                }
                if at >= last && !bucket.has_overflowed() {
                    break;
                }
            }
            from = end as u64;
            if from == 0 || remaining == 0 {
                return from >> (64 - CURSOR_BITS);
            }
        }
        0
    }
}
