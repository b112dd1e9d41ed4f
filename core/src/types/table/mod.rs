//! A hash table that never pauses: extendible hashing over small segments.
//!
//! The top `depth` bits of a hash index the directory, which names a segment. A segment of depth
//! `d` holds the hashes with one `d`-bit prefix, and so appears `2^(depth - d)` times in a row.
//! Items lie in hash order, up to probing.
//!
//! The table stores no hashes and compares no keys: callers pass both in, so an item can be a
//! pointer or a 32-bit id.

mod deadlines;
mod parts;
mod resizing;
mod scan;
mod segment;
mod stripes;
#[cfg(test)]
mod tests;

use std::num::NonZeroU64;
use std::ops::{ControlFlow, Index, IndexMut};

use fastrand::Rng;

pub use parts::PART_BITS;
use parts::Parts;
pub use scan::cursor_at;
use segment::SLOTS_PER_BUCKET;
pub use segment::Segment;
pub use stripes::Stripe;

const MAX_BUCKETS: usize = 192;

/// What a table holds. `Option<Self>` should be no larger than `Self`.
pub trait Item: Sized {
    /// The alignment of a bucket: [`CacheLine`] for pointers, `()` for anything narrower.
    type Align: Clone;

    /// Starts loading whatever hashing or comparing this item will read.
    fn prefetch(&self) {}

    /// When the item next needs attention from [`Table::collect_due`].
    fn deadline(&self) -> Option<u64> {
        None
    }
}

#[derive(Clone)]
#[cfg_attr(target_pointer_width = "64", repr(align(64)))]
pub struct CacheLine;

/// Where an item is, until the next insertion or removal.
///
/// It is one word, so that it travels in a register. Fields that are stored singly and then copied
/// together stall the processor.
#[derive(Clone, Copy, Debug)]
pub struct Slot(NonZeroU64);

impl Slot {
    const MARK: NonZeroU64 = NonZeroU64::new(1 << 15).unwrap();

    #[inline(always)]
    fn new(segment: usize, (bucket, index): (usize, usize)) -> Self {
        Self(Self::MARK | ((segment as u64) << 32 | (bucket as u64) << 16 | index as u64))
    }

    #[inline(always)]
    fn segment(self) -> usize {
        (self.0.get() >> 32) as usize
    }

    #[inline(always)]
    fn bucket(self) -> usize {
        usize::from((self.0.get() >> 16) as u16)
    }

    #[inline(always)]
    fn index(self) -> usize {
        usize::from(self.0.get() as u8)
    }
}

#[derive(Clone)]
pub struct Table<T: Item> {
    /// Empty while the table is, and if it is divided.
    directory: Vec<u32>,
    parts: Option<Box<Parts>>,
    segments: Vec<Segment<T>>,
    depth: u8,
    len: usize,
    /// The sum of [`Segment::heap_bytes`].
    segment_bytes: usize,
    /// No segment has an earlier hint.
    deadline_hint: u64,
    /// The segment that `collect_due` looks at next.
    sweep_at: usize,
}

impl<T: Item> Default for Table<T> {
    fn default() -> Self {
        Self {
            directory: Vec::new(),
            parts: None,
            segments: Vec::new(),
            depth: 0,
            len: 0,
            segment_bytes: 0,
            deadline_hint: u64::MAX,
            sweep_at: 0,
        }
    }
}

impl<T: Item> Table<T> {
    pub fn len(&self) -> usize {
        self.len
    }

    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// The table's own memory, without what its items point to.
    pub fn heap_bytes(&self) -> usize {
        self.segment_bytes
            + self.segments.capacity() * size_of::<Segment<T>>()
            + self.directory_bytes()
    }

    #[inline]
    pub fn find(&self, hash: u64, wanted: impl FnMut(&T) -> bool) -> Option<Slot> {
        self.find_item(hash, wanted).map(|(slot, _)| slot)
    }

    #[inline(always)]
    pub fn find_item(&self, hash: u64, wanted: impl FnMut(&T) -> bool) -> Option<(Slot, &T)> {
        let segment = self.segment_of(hash)?;
        let (position, item) = self.segments[segment].find(hash, wanted)?;
        Some((Slot::new(segment, position), item))
    }

    /// Adds an item that is not in the table. `rehash` gives the hash of any item that is, and
    /// `prefetch` starts loading what that will read.
    #[inline]
    pub fn insert(
        &mut self,
        hash: u64,
        item: T,
        rehash: impl Fn(&T) -> u64,
        prefetch: impl Fn(&T),
    ) -> Slot {
        loop {
            if let Some(at) = self.segment_of(hash)
                && let segment = &mut self.segments[at]
                && usize::from(segment.len) < segment.capacity()
            {
                let position = segment.insert(hash, item);
                self.len += 1;
                self.deadline_hint = self.deadline_hint.min(segment.deadline_hint);
                return Slot::new(at, position);
            }
            self.grow(hash, &rehash, &prefetch);
        }
    }

    /// Removes the item at `slot`, whose hash is `hash`.
    pub fn remove(&mut self, slot: Slot, hash: u64, rehash: impl Fn(&T) -> u64) -> T {
        let segment = &mut self.segments[slot.segment()];
        let item = segment.remove(hash, slot.bucket(), slot.index());
        self.len -= 1;
        if self.len == 0 && self.parts.is_none() {
            *self = Self::default();
        } else if usize::from(segment.len) < segment.capacity() / 4 {
            self.shrink(slot.segment(), hash, &rehash);
        }
        item
    }

    /// Takes an item out for a while. Nothing may be looked up, added or removed before
    /// [`Table::refill`] has put it back.
    #[inline(always)]
    pub fn vacate(&mut self, slot: Slot) -> Option<T> {
        self.cell(slot).take()
    }

    #[inline(always)]
    pub fn refill(&mut self, slot: Slot, item: Option<T>) {
        // What is there is nothing, and needs no code to drop it.
        std::mem::forget(std::mem::replace(self.cell(slot), item));
    }

    #[inline(always)]
    fn cell(&mut self, slot: Slot) -> &mut Option<T> {
        &mut self.segments[slot.segment()].buckets[slot.bucket()].slots[slot.index()]
    }

    /// First stage of a batched lookup: starts loading the bucket.
    #[inline(always)]
    pub fn prefetch_bucket(&self, hash: u64) {
        if let Some(segment) = self.segment_of(hash) {
            self.segments[segment].prefetch_bucket(hash);
        }
    }

    /// Second stage: starts loading the item that a lookup would compare first.
    #[inline(always)]
    pub fn prefetch_item(&self, hash: u64) {
        if let Some(item) = self.guess(hash) {
            item.prefetch();
        }
    }

    /// The item that a lookup would compare first, which is nearly always the one that it wants.
    #[inline(always)]
    pub fn guess(&self, hash: u64) -> Option<&T> {
        self.segments[self.segment_of(hash)?].guess(hash)
    }

    pub fn iter(&self) -> impl Iterator<Item = &T> {
        self.segments.iter().flat_map(Segment::items)
    }

    /// No item may get another hash.
    pub fn iter_mut(&mut self) -> impl Iterator<Item = &mut T> {
        let buckets = self.segments.iter_mut().flat_map(|segment| &mut segment.buckets);
        buckets.flat_map(|bucket| &mut bucket.slots).flatten()
    }

    pub fn into_segments(self) -> impl Iterator<Item = Segment<T>> {
        self.segments.into_iter().inspect(Segment::prefetch_items)
    }

    /// Frees each segment once its items have been taken.
    pub fn into_items(self) -> impl Iterator<Item = T> {
        let buckets = self.into_segments().flat_map(|segment| segment.buckets);
        buckets.flat_map(|bucket| bucket.slots).flatten()
    }

    /// Visits the items of the segment that has `hash`, none of which may get another hash. Returns
    /// the hash to go on from: the same after a break, and none after the last segment.
    pub fn visit_segment(
        &mut self,
        hash: u64,
        visit: impl FnMut(&mut T) -> ControlFlow<()>,
    ) -> Option<u64> {
        let (at, hash) = self.segment_from(hash)?;
        let segment = &mut self.segments[at];
        segment.prefetch_items();
        let slots = segment.buckets.iter_mut().flat_map(|bucket| &mut bucket.slots);
        match slots.flatten().try_for_each(visit) {
            ControlFlow::Break(()) => Some(hash),
            ControlFlow::Continue(()) => (hash | u64::MAX >> segment.depth).checked_add(1),
        }
    }

    /// Picks an item, each with the same chance. Segments stay at least a quarter full and sparse
    /// ones merge, so a few tries are enough, or some hundreds where parts are small.
    pub fn random(&self, rng: &mut Rng) -> Option<Slot> {
        let widest = match &self.segments[..] {
            [] => return None,
            [only] => only.buckets.len(),
            _ => MAX_BUCKETS,
        };
        loop {
            let segment = rng.usize(..self.segments.len());
            let (bucket, index) = (rng.usize(..widest), rng.usize(..SLOTS_PER_BUCKET));
            let found = self.segments[segment].buckets.get(bucket);
            if found.is_some_and(|bucket| bucket.slots[index].is_some()) {
                return Some(Slot::new(segment, (bucket, index)));
            }
        }
    }
}

impl<T: Item> Index<Slot> for Table<T> {
    type Output = T;

    #[inline(always)]
    fn index(&self, slot: Slot) -> &T {
        let bucket = &self.segments[slot.segment()].buckets[slot.bucket()];
        bucket.slots[slot.index()].as_ref().expect("a slot is used while it is current")
    }
}

impl<T: Item> IndexMut<Slot> for Table<T> {
    #[inline(always)]
    fn index_mut(&mut self, slot: Slot) -> &mut T {
        self.cell(slot).as_mut().expect("a slot is used while it is current")
    }
}
