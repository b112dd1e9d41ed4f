//! Growing and shrinking a table, one segment at a time.
//!
//! A full segment is rebuilt larger, and the largest splits in two; a sparse one shrinks or merges
//! with its sibling. No step moves more than about a thousand items, whatever the table's size.

use super::segment::ITEMS_PER_BUCKET;
use super::{Item, MAX_BUCKETS, Segment, Table};

const MAX_MERGED_ITEMS: usize = MAX_BUCKETS * ITEMS_PER_BUCKET / 2;
/// What a segment's prefix has room for. Beyond it segments only grow.
const MAX_DEPTH: u8 = u32::BITS as u8;

impl<T: Item> Table<T> {
    #[cold]
    pub(super) fn grow(&mut self, hash: u64, rehash: &impl Fn(&T) -> u64, prefetch: &impl Fn(&T)) {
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
    pub(super) fn shrink(&mut self, mut at: usize, hash: u64, rehash: &impl Fn(&T) -> u64) {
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

    /// Gives the segment that has `hash` a new block, if the address of its own `must_move`.
    pub fn relocate_segment(&mut self, hash: u64, must_move: impl FnOnce(usize) -> bool) {
        let Some((at, _)) = self.segment_from(hash) else { return };
        let buckets = &mut self.segments[at].buckets;
        if must_move(buckets.as_ptr().addr()) {
            let mut moved = Vec::with_capacity(buckets.len());
            moved.append(&mut std::mem::take(buckets).into_vec());
            *buckets = moved.into();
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
        self.segment_bytes -= self.segments[at].heap_bytes();
        self.segments[at].drain_into(items, rehash, prefetch);
    }

    /// Puts `segment` in place of the drained one at `at`, or after the last.
    fn install(&mut self, at: usize, segment: Segment<T>) {
        self.segment_bytes += segment.heap_bytes();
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
}
