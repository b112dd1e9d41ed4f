//! One piece of a table: a small open-addressed array of buckets.
//!
//! A bucket has seven slots, a one-byte tag for each (zero when empty), and a count of the items
//! that probed past it because it was full. A lookup stops at the first bucket whose count is
//! zero, so removal needs no tombstone. With pointers for items, a bucket is one cache line.
//!
//! An item's home bucket grows with its hash, so a run of buckets covers a range of hashes.

use super::Item;
use crate::types::prefetch::prefetch;

pub const SLOTS_PER_BUCKET: usize = 7;
/// A segment grows before its buckets average more items than this.
pub const ITEMS_PER_BUCKET: usize = 6;
/// See [`super::stripes`].
pub const STRIPES: usize = u64::BITS as usize;
/// How many items are on their way from memory while one is hashed.
const REHASH_LEAD: usize = 16;
const OVERFLOW: usize = SLOTS_PER_BUCKET;

#[repr(C)]
#[derive(Clone)]
pub struct Bucket<T: Item> {
    align: [T::Align; 0],
    /// Seven tags, then the overflow count. A count that reaches 255 stays until a rebuild.
    control: [u8; 8],
    pub slots: [Option<T>; SLOTS_PER_BUCKET],
}

#[inline]
fn tag_of(hash: u64) -> u8 {
    (hash as u8).max(1)
}

impl<T: Item> Bucket<T> {
    fn empty() -> Self {
        Self { align: [], control: [0; 8], slots: [const { None }; SLOTS_PER_BUCKET] }
    }

    /// The slots that have `tag`, all compared at once. Any but the first may be a false match.
    #[inline]
    fn matches(&self, tag: u8) -> impl Iterator<Item = usize> + use<T> {
        const LOW: u64 = 0x0001_0101_0101_0101;
        let difference = u64::from_le_bytes(self.control) ^ (LOW * u64::from(tag));
        let mut found = difference.wrapping_sub(LOW) & !difference & (LOW << 7);
        std::iter::from_fn(move || {
            let slot = (found != 0).then(|| found.trailing_zeros() as usize / 8);
            found &= found.wrapping_sub(1);
            slot
        })
    }

    #[inline]
    pub fn has_overflowed(&self) -> bool {
        self.control[OVERFLOW] != 0
    }

    pub fn items(&self) -> impl Iterator<Item = &T> {
        self.slots.iter().flatten()
    }
}

#[derive(Clone)]
pub struct Segment<T: Item> {
    pub(super) buckets: Box<[Bucket<T>]>,
    /// No item here has an earlier deadline.
    pub deadline_hint: u64,
    /// The same for each stripe, once a sweep has found that little falls due at a time.
    pub(super) stripe_hints: Option<Box<[u64; STRIPES]>>,
    /// A bit for each stripe that may have an item with a deadline.
    pub(super) timed_stripes: u64,
    pub len: u16,
    /// Every hash here starts with the `depth` bits of `prefix`.
    pub depth: u8,
    pub prefix: u32,
}

impl<T: Item> Segment<T> {
    /// An empty segment for `len` items and some more. Its size is 1, 2, 3, 4, 6, 8, 12… buckets:
    /// half steps keep tables fuller than doubling would, and are allocators' size classes too.
    pub fn with_room(depth: u8, prefix: u32, len: usize) -> Self {
        let needed = (len + len / 8) / ITEMS_PER_BUCKET + 1;
        let power = needed.next_power_of_two();
        let count = if power / 4 * 3 >= needed { power / 4 * 3 } else { power };
        let buckets = (0..count).map(|_| Bucket::empty()).collect();
        Self {
            buckets,
            deadline_hint: u64::MAX,
            stripe_hints: None,
            timed_stripes: 0,
            len: 0,
            depth,
            prefix,
        }
    }

    pub fn build(depth: u8, prefix: u32, items: Vec<(u64, T)>) -> Self {
        let mut segment = Self::with_room(depth, prefix, items.len());
        for (hash, item) in items {
            segment.insert(hash, item);
        }
        segment
    }

    /// Empties the segment, giving each item with its hash.
    pub fn drain_into(
        &mut self,
        items: &mut Vec<(u64, T)>,
        rehash: &impl Fn(&T) -> u64,
        prefetch: &impl Fn(&T),
    ) {
        let first = items.len();
        items.reserve(usize::from(self.len));
        for bucket in &mut std::mem::take(&mut self.buckets) {
            for slot in &mut bucket.slots {
                if let Some(item) = slot.take() {
                    items.push((0, item));
                }
            }
        }
        let items = &mut items[first..];
        items.iter().take(REHASH_LEAD).for_each(|(_, item)| prefetch(item));
        for at in 0..items.len() {
            if let Some((_, later)) = items.get(at + REHASH_LEAD) {
                prefetch(later);
            }
            items[at].0 = rehash(&items[at].1);
        }
    }

    #[inline]
    pub fn capacity(&self) -> usize {
        self.buckets.len() * ITEMS_PER_BUCKET
    }

    #[inline]
    pub fn home(&self, hash: u64) -> usize {
        ((((hash << self.depth) >> 32) * self.buckets.len() as u64) >> 32) as usize
    }

    #[inline]
    pub fn after(&self, bucket: usize) -> usize {
        if bucket + 1 == self.buckets.len() { 0 } else { bucket + 1 }
    }

    #[inline(always)]
    pub fn find(
        &self,
        hash: u64,
        mut wanted: impl FnMut(&T) -> bool,
    ) -> Option<((usize, usize), &T)> {
        let mut at = self.home(hash);
        for _ in 0..self.buckets.len() {
            let bucket = &self.buckets[at];
            for slot in bucket.matches(tag_of(hash)) {
                if let Some(Some(item)) = bucket.slots.get(slot)
                    && wanted(item)
                {
                    return Some(((at, slot), item));
                }
            }
            if !bucket.has_overflowed() {
                break;
            }
            at = self.after(at);
        }
        None
    }

    /// The first item with the tag of `hash`, in the buckets that [`Segment::prefetch_bucket`] loads.
    #[inline(always)]
    pub fn guess(&self, hash: u64) -> Option<&T> {
        let home = self.home(hash);
        let first_in = |at: usize| {
            let bucket = self.buckets.get(at)?;
            bucket.slots.get(bucket.matches(tag_of(hash)).next()?)?.as_ref()
        };
        first_in(home).or_else(|| first_in(home + 1))
    }

    /// The segment must be below its capacity.
    #[inline(always)]
    pub fn insert(&mut self, hash: u64, item: T) -> (usize, usize) {
        self.len += 1;
        let deadline = item.deadline();
        let mut at = self.home(hash);
        loop {
            let bucket = &mut self.buckets[at];
            if let Some(slot) = bucket.matches(0).next() {
                bucket.control[slot] = tag_of(hash);
                bucket.slots[slot] = Some(item);
                if let Some(deadline) = deadline {
                    self.note_deadline(at, deadline);
                }
                return (at, slot);
            }
            bucket.control[OVERFLOW] = bucket.control[OVERFLOW].saturating_add(1);
            at = self.after(at);
        }
    }

    #[inline]
    pub fn note_deadline(&mut self, bucket: usize, deadline: u64) {
        self.deadline_hint = self.deadline_hint.min(deadline);
        self.timed_stripes |= 1 << (bucket % STRIPES);
        if let Some(hints) = &mut self.stripe_hints {
            hints[bucket % STRIPES] = hints[bucket % STRIPES].min(deadline);
        }
    }

    pub fn remove(&mut self, hash: u64, bucket: usize, slot: usize) -> T {
        let mut at = self.home(hash);
        while at != bucket {
            let overflow = &mut self.buckets[at].control[OVERFLOW];
            *overflow -= u8::from(*overflow != u8::MAX);
            at = self.after(at);
        }
        self.len -= 1;
        self.buckets[bucket].control[slot] = 0;
        self.buckets[bucket].slots[slot].take().expect("a slot is used only while it is current")
    }

    #[inline]
    pub fn prefetch_bucket(&self, hash: u64) {
        let home = self.buckets.as_ptr().wrapping_add(self.home(hash));
        prefetch(home);
        // About one item in eight has spilled over, and a miss probes on more often than that.
        prefetch(home.wrapping_add(1));
    }

    pub fn stripe(&self, index: usize) -> impl Iterator<Item = &T> {
        self.buckets.iter().skip(index).step_by(STRIPES).flat_map(Bucket::items)
    }

    /// The segment's own memory, without what its items point to.
    pub fn heap_bytes(&self) -> usize {
        size_of_val(&*self.buckets) + self.stripe_hints.as_deref().map_or(0, size_of_val)
    }

    pub fn prefetch_items(&self) {
        self.items().for_each(Item::prefetch);
    }

    pub fn items(&self) -> impl Iterator<Item = &T> {
        self.buckets.iter().flat_map(Bucket::items)
    }
}
