//! A hash table that never pauses: extendible hashing over small segments.
//!
//! The top `depth` bits of a hash index the directory, which names a segment. A segment of depth
//! `d` holds the hashes with one `d`-bit prefix, and so appears `2^(depth - d)` times in a row.
//! A full segment is rebuilt larger, and the largest splits in two; a sparse one shrinks or merges
//! with its sibling. No step moves more than about a thousand items, whatever the table's size.
//!
//! Items lie in hash order, up to probing. A scan's cursor is therefore just a hash: "everything
//! below this has been returned" stays true through any growth or shrinkage.
//!
//! The table stores no hashes and compares no keys: callers pass both in, so an item can be a
//! pointer or a 32-bit id.

mod parts;
mod segment;
mod stripes;
#[cfg(test)]
mod tests;

use std::num::NonZeroU64;
use std::ops::{ControlFlow, DerefMut, Index, IndexMut};

use fastrand::Rng;

pub use parts::PART_BITS;
use parts::Parts;
use segment::{Bucket, ITEMS_PER_BUCKET, SLOTS_PER_BUCKET};
pub use segment::{Buckets, Segment};
pub use stripes::Stripe;

use super::shared::Shared;

const MAX_BUCKETS: usize = 192;
const MAX_MERGED_ITEMS: usize = MAX_BUCKETS * ITEMS_PER_BUCKET / 2;
/// What a segment's prefix has room for. Beyond it segments only grow.
const MAX_DEPTH: u8 = u32::BITS as u8;
/// A cursor is this many top bits of a hash, so it is exact as a JavaScript number.
const CURSOR_BITS: u32 = 38;
const CURSOR_STEP: u128 = 1 << (64 - CURSOR_BITS);

/// What a table holds. `Option<Self>` should be no larger than `Self`.
pub trait Item: Sized {
    /// The alignment of a bucket: [`CacheLine`] for pointers, `()` for anything narrower.
    type Align: Clone;

    /// What a segment keeps its buckets in: [`Shared`] if the table is ever lent, else `Unshared`.
    type Holder: DerefMut<Target = Buckets<Self>> + From<Buckets<Self>> + Clone;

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
    bucket_count: usize,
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
            bucket_count: 0,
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
        self.bucket_count * size_of::<Bucket<T>>()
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

    #[cold]
    fn grow(&mut self, hash: u64, rehash: &impl Fn(&T) -> u64, prefetch: &impl Fn(&T)) {
        let mut items = Vec::new();
        let Some(at) = self.segment_of(hash) else {
            let depth = self.root_depth();
            let prefix = hash.unbounded_shr(64 - u32::from(depth)) as u32;
            self.replace_directory(hash, vec![0]);
            self.segments.reserve_exact(self.segments.is_empty().into());
            return self.install(self.segments.len(), Segment::build(depth, prefix, items));
        };
        let Segment { depth, prefix, .. } = self.segments[at];
        let splits = self.segments[at].buckets.len() >= MAX_BUCKETS && depth < MAX_DEPTH;
        self.drain(at, &mut items, rehash, prefetch);
        if !splits {
            return self.install(at, Segment::build(depth, prefix, items));
        }
        if self.entries_for(depth, prefix).len() == 1 {
            let doubled = self.directory_for(hash).iter().flat_map(|&entry| [entry; 2]).collect();
            self.replace_directory(hash, doubled);
        }
        let side = |hash: u64| (hash << depth >> 63) as usize;
        let high_len: usize = items.iter().map(|&(hash, _)| side(hash)).sum();
        let mut halves = [(0, items.len() - high_len), (1, high_len)]
            .map(|(bit, len)| Segment::with_room(depth + 1, prefix << 1 | bit, len));
        for (hash, item) in items {
            halves[side(hash)].insert(hash, item);
        }
        let [low, high] = halves;
        self.install(at, low);
        self.install(self.segments.len(), high);
    }

    /// `hash` is one that belongs to the segment.
    #[cold]
    fn shrink(&mut self, mut at: usize, hash: u64, rehash: &impl Fn(&T) -> u64) {
        let Segment { mut depth, mut prefix, .. } = self.segments[at];
        let mut items = Vec::new();
        self.drain(at, &mut items, rehash, &T::prefetch);
        while depth > self.root_depth() {
            let sibling = self.entries_for(depth, prefix ^ 1)[0] as usize;
            let Segment { depth: sibling_depth, len, .. } = self.segments[sibling];
            if sibling_depth != depth || items.len() + usize::from(len) > MAX_MERGED_ITEMS {
                break;
            }
            self.drain(sibling, &mut items, rehash, &T::prefetch);
            self.discard(sibling);
            if at == self.segments.len() {
                at = sibling;
            }
            (depth, prefix) = (depth - 1, prefix >> 1);
        }
        if items.is_empty() && depth == self.root_depth() {
            self.discard(at);
            self.replace_directory(hash, Vec::new());
        } else {
            self.install(at, Segment::build(depth, prefix, items));
        }
        while let (pairs @ [_, ..], []) = self.directory_for(hash).as_chunks()
            && pairs.iter().all(|[low, high]| low == high)
        {
            let halved = pairs.iter().map(|pair| pair[0]).collect();
            self.replace_directory(hash, halved);
        }
        if self.segments.len() <= self.segments.capacity() / 4 {
            self.segments.shrink_to_fit();
        }
    }

    /// Removes a drained segment. The last one takes its place.
    fn discard(&mut self, at: usize) {
        self.segments.swap_remove(at);
        if at < self.segments.len() {
            self.point_directory_at(at);
        }
    }

    fn drain(
        &mut self,
        at: usize,
        items: &mut Vec<(u64, T)>,
        rehash: &impl Fn(&T) -> u64,
        prefetch: &impl Fn(&T),
    ) {
        self.bucket_count -= self.segments[at].buckets.len();
        self.segments[at].drain_into(items, rehash, prefetch);
    }

    /// Puts `segment` in place of the drained one at `at`, or after the last.
    fn install(&mut self, at: usize, segment: Segment<T>) {
        self.bucket_count += segment.buckets.len();
        match self.segments.get_mut(at) {
            Some(drained) => *drained = segment,
            None => self.segments.push(segment),
        }
        self.point_directory_at(at);
    }

    fn point_directory_at(&mut self, at: usize) {
        let Segment { depth, prefix, .. } = self.segments[at];
        self.entries_for(depth, prefix).fill(at as u32);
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

    pub fn into_segments(self) -> impl Iterator<Item = Segment<T>> {
        self.segments.into_iter().inspect(Segment::prefetch_items)
    }

    /// Frees each segment once its items have been taken.
    pub fn into_items(self) -> impl Iterator<Item = T> {
        let buckets =
            self.into_segments().flat_map(|mut segment| std::mem::take(&mut *segment.buckets));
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
            for at in first..first + size {
                let bucket = &segment.buckets[at % size];
                bucket.items().for_each(Item::prefetch);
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

impl<T: Item<Holder = Shared<Buckets<T>>> + Clone> Table<T> {
    /// The segments as they are now, which share their items with the table.
    pub fn lend(&mut self) -> Vec<Segment<T>> {
        self.segments.iter_mut().for_each(|segment| segment.buckets.share());
        self.segments.clone()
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
