//! A long list: a deque of chunks.
//!
//! No chunk is empty, and none grows past the limit, so an element that exceeds it has a chunk to
//! itself and is not moved when its neighbours change. A change in the middle joins the chunks
//! around it that fit together, which keeps them half full on average. The first and the last
//! chunk have room to grow, and the others have next to none. With a depth, all but that many
//! chunks at each end are compressed.
//!
//! A position is found by adding up chunk lengths from the nearer end. Those lie side by side in
//! the deque, so the search touches no chunk's bytes.

use std::collections::VecDeque;
use std::mem;
use std::ops::{ControlFlow, Range};

use super::chunk::Chunk;
use super::{Element, Encoded, End, Limit, Run};
use crate::types::allocation::Pieces;
use crate::types::versioned::chunks::{Chunks, Deque, DequeVersion};

/// What Redis allows for the encoding of a new element. Allowing the same ends chunks at the same
/// elements, which OBJECT ENCODING shows when a list shrinks.
const ENCODING_ALLOWANCE: usize = 8;

#[derive(Clone)]
pub struct Chunked<D = Deque<Chunk>> {
    chunks: D,
    len: usize,
    /// The sum of the chunks' allocations.
    chunk_bytes: usize,
    limit: Limit,
    /// How many chunks at each end are left plain. Zero compresses none.
    depth: usize,
}

/// A list as it was at one moment.
pub type FrozenList = Chunked<DequeVersion<Chunk>>;

impl FrozenList {
    /// See [`DequeVersion::is_last`].
    pub fn is_last(&self) -> bool {
        self.chunks.is_last()
    }

    pub fn thaw(self) -> Chunked {
        let Self { chunks, len, chunk_bytes, limit, depth } = self;
        Chunked { chunks: chunks.restore().into(), len, chunk_bytes, limit, depth }
    }
}

impl<D: Chunks<Chunk>> Chunked<D> {
    #[inline]
    pub fn len(&self) -> usize {
        self.len
    }

    pub fn limit(&self) -> Limit {
        self.limit
    }

    pub fn chunk_count(&self) -> usize {
        self.chunks.count()
    }

    pub fn with_chunk(&self, at: usize, read: impl FnOnce(Run)) {
        self.chunks.with(at, |chunk| chunk.read(read));
    }
}

impl Chunked {
    pub fn new(first: Run, limit: Limit, depth: usize) -> Self {
        let mut list = Self { chunks: Deque::default(), len: 0, chunk_bytes: 0, limit, depth };
        if first.len > 0 {
            list.insert_chunk(0, Chunk::copy_of(first));
        }
        list
    }

    #[inline]
    pub fn heap_bytes(&self) -> usize {
        self.chunk_bytes + self.chunks.capacity() * size_of::<Chunk>()
    }

    pub fn into_pieces(self) -> impl Pieces {
        self.chunks.into_alone().into_iter().flatten().map(|chunk| chunk.heap_bytes())
    }

    /// Whether all of the list is in one chunk that is within `limit`.
    #[inline]
    pub fn is_one_chunk_within(&self, limit: Limit) -> bool {
        self.chunks.len() == 1 && limit.allows(self.chunks[0].size(), self.len)
    }

    pub fn freeze(&mut self) -> FrozenList {
        let Self { len, chunk_bytes, limit, depth, .. } = *self;
        Chunked { chunks: self.chunks.version(), len, chunk_bytes, limit, depth }
    }

    /// Visits the elements at `range`, starting with the one nearest to `from`.
    #[inline]
    pub fn walk(
        &self,
        range: Range<usize>,
        from: End,
        mut visit: impl FnMut(Element) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        let mut remaining = range.len();
        let Some(first) = from.next(&mut range.clone()) else { return ControlFlow::Continue(()) };
        let chunks = &*self.chunks;
        let (at, offset) = locate(chunks, self.len, first);
        let mut skipped = from.position(offset, chunks[at].len());
        let mut ahead = onward(chunks, at, from);
        while remaining > 0
            && let Some(chunk) = from.next(&mut ahead).map(|at| &chunks[at])
        {
            let count = remaining.min(chunk.len() - skipped);
            let start = if from == End::Front { skipped } else { chunk.len() - skipped - count };
            chunk.read(|run| run.walk(start..start + count, from, &mut visit))?;
            (remaining, skipped) = (remaining - count, 0);
        }
        ControlFlow::Continue(())
    }

    #[inline]
    pub fn push(&mut self, end: End, text: &[u8]) {
        let (element, chunks) = (Encoded::new(text), &*self.chunks);
        let outermost = end.range(1, chunks.len()).start;
        if chunks.get(outermost).is_some_and(|chunk| self.admits(chunk, text)) {
            // Room in proportion to the list keeps pushes linear, and a short list small.
            let (ample, limit) = (self.chunk_bytes / 8, self.limit);
            let room = |size| ample.min(limit.room_beside(size));
            return self.edit(outermost, |chunk| chunk.push(end, &element, room));
        }
        self.insert_chunk(end.range(0, self.chunks.len()).start, Chunk::single(&element));
        self.settle_ends(1);
    }

    /// Adds a chunk at the back, unless the limit forbids it or would let it join the last one.
    pub fn try_push_chunk(&mut self, run: Run) -> bool {
        let joins =
            |last: &Chunk| self.limit.allows(last.size() + run.size(), last.len() + run.len);
        let stands_alone = run.len > 0
            && self.limit.allows(run.size(), run.len)
            && !self.chunks.back().is_some_and(joins);
        if stands_alone {
            self.insert_chunk(self.chunks.len(), Chunk::copy_of(run));
            self.settle_ends(1);
        }
        stands_alone
    }

    /// Removes `count` elements at one end, which must be there.
    #[inline]
    pub fn discard(&mut self, end: End, mut count: usize) {
        let mut removed = 0;
        while count > 0 {
            let chunks = &*self.chunks;
            let outermost = end.position(0, chunks.len());
            let len = chunks[outermost].len();
            if count < len {
                self.edit(outermost, |chunk| chunk.splice(end.range(count, len), None));
                break;
            }
            self.remove_chunk(outermost);
            (count, removed) = (count - len, removed + 1);
        }
        if removed > 0 {
            self.settle_ends(removed);
        }
    }

    /// Puts `text` in place of the element at `index`.
    pub fn set(&mut self, index: usize, text: &[u8]) {
        let (at, offset) = locate(&self.chunks, self.len, index);
        self.put(at, offset..offset + 1, text);
    }

    /// Puts `text` on one side of the element at `index`.
    pub fn insert(&mut self, index: usize, side: End, text: &[u8]) {
        let (at, offset) = locate(&self.chunks, self.len, index);
        let offset = offset + usize::from(side == End::Back);
        self.put(at, offset..offset, text);
    }

    /// Removes the first `limit` elements from one end that equal `unwanted`, and says how many
    /// went. The first of them is at `index`.
    pub fn remove_equal(
        &mut self,
        unwanted: &Encoded,
        from: End,
        limit: usize,
        index: usize,
    ) -> usize {
        let first = locate(&self.chunks, self.len, index).0;
        let (mut ahead, mut last, mut removed) = (onward(&self.chunks, first, from), first, 0);
        while removed < limit
            && let Some(at) = from.next(&mut ahead)
        {
            let filtered = self.chunks[at].read(|run| run.without(unwanted, from, limit - removed));
            if let Some((kept, count)) = filtered {
                self.edit(at, |chunk| *chunk = Chunk::new(kept, chunk.len() - count));
                // At once, so that a compressed list is never all plain at the same time.
                self.settle(at);
                (last, removed) = (at, removed + count);
            }
        }
        self.mend(first.min(last)..first.max(last) + 1);
        removed
    }

    #[inline]
    fn admits(&self, chunk: &Chunk, text: &[u8]) -> bool {
        self.limit.allows(chunk.size() + text.len() + ENCODING_ALLOWANCE, chunk.len() + 1)
    }

    /// Replaces the elements at `range` of a chunk, splitting it there if `text` does not fit.
    fn put(&mut self, at: usize, range: Range<usize>, text: &[u8]) {
        let element = Encoded::new(text);
        if range.len() == self.chunks[at].len() {
            self.edit(at, |chunk| *chunk = Chunk::single(&element));
            return self.mend(at..at + 1);
        }
        self.edit(at, Chunk::decompress);
        let chunk = &self.chunks[at];
        let size = chunk.size() - chunk.read(|run| run.span(range.clone()).len()) + element.size();
        if self.limit.allows(size, chunk.len() - range.len() + 1) {
            self.edit(at, |chunk| chunk.splice(range, Some(&element)));
            return self.mend(at..at + 1);
        }
        if range.end == 0 {
            self.insert_chunk(at, Chunk::single(&element));
            return self.mend(at..at + 2);
        }
        let rest = chunk.read(|run| Chunk::copy_of(run.slice(range.end..run.len)));
        self.edit(at, |chunk| chunk.splice(range.start..chunk.len(), None));
        self.insert_chunk(at + 1, Chunk::single(&element));
        self.insert_chunk(at + 2, rest);
        self.mend(at..at + 3);
    }

    /// The only way to change a chunk, as it keeps the totals.
    #[inline]
    fn edit<R>(&mut self, at: usize, change: impl FnOnce(&mut Chunk) -> R) -> R {
        self.chunks.edit(at, |chunk| {
            let (old_len, old_bytes) = (chunk.len(), chunk.heap_bytes());
            let result = change(chunk);
            self.len = self.len - old_len + chunk.len();
            self.chunk_bytes = self.chunk_bytes - old_bytes + chunk.heap_bytes();
            result
        })
    }

    #[cold]
    fn remove_chunk(&mut self, at: usize) {
        self.edit(at, mem::take);
        self.chunks.remove(at..at + 1);
    }

    fn insert_chunk(&mut self, at: usize, new: Chunk) {
        self.chunks.insert(at, Chunk::default());
        self.edit(at, |chunk| *chunk = new);
    }

    /// Restores the invariants after the chunks at `changed` were edited, emptied or added.
    fn mend(&mut self, changed: Range<usize>) {
        let around = changed.start.saturating_sub(1)..self.chunks.len().min(changed.end + 1);
        let mut kept_end = around.start;
        for at in around.clone() {
            let chunk = &self.chunks[at];
            if chunk.len() == 0 {
                self.edit(at, mem::take);
            } else if kept_end > 0 && self.fit_together(&self.chunks[kept_end - 1], chunk) {
                let joined = self.edit(at, mem::take);
                self.edit(kept_end - 1, |chunk| chunk.append(&joined));
            } else {
                self.chunks.swap(kept_end, at);
                self.settle(kept_end.saturating_sub(1));
                kept_end += 1;
            }
        }
        self.chunks.remove(kept_end..around.end);
        (around.start.saturating_sub(1)..kept_end).for_each(|at| self.settle(at));
        self.settle_ends(around.len());
    }

    fn fit_together(&self, first: &Chunk, second: &Chunk) -> bool {
        self.limit.allows(first.size() + second.size(), first.len() + second.len())
    }

    /// Settles the chunks whose role may have changed, now that there are up to `shift` more or
    /// fewer of them.
    fn settle_ends(&mut self, shift: usize) {
        let count = self.chunks.len();
        let near_depth = self.depth.saturating_sub(shift)..self.depth.saturating_add(shift);
        for distances in [1..2, near_depth] {
            for distance in distances.start..distances.end.min(count) {
                self.settle(distance);
                self.settle(count - 1 - distance);
            }
        }
    }

    /// Stores a chunk as suits its distance from the ends.
    fn settle(&mut self, at: usize) {
        let (distance, depth) = (at.min(self.chunks.len() - 1 - at), self.depth);
        self.edit(at, |chunk| {
            if depth > 0 && distance >= depth {
                chunk.compress();
            } else {
                chunk.decompress();
            }
            if distance > 0 {
                chunk.shrink();
            }
        });
    }

    #[cfg(test)]
    pub(super) fn chunks(&self) -> &Deque<Chunk> {
        &self.chunks
    }
}

/// The chunk that has the element at `index` of `len`, and the element's position in it.
#[inline]
fn locate(chunks: &VecDeque<Chunk>, len: usize, index: usize) -> (usize, usize) {
    let from = if index <= len / 2 { End::Front } else { End::Back };
    let (mut chunks, mut distance) = (chunks.iter().enumerate(), from.position(index, len));
    loop {
        let (at, chunk) = from.next(&mut chunks).expect("the index is within the list");
        match distance.checked_sub(chunk.len()) {
            Some(rest) => distance = rest,
            None => return (at, from.position(distance, chunk.len())),
        }
    }
}

/// The chunk at `at`, and those that a walk from one end meets after it.
#[inline]
fn onward(chunks: &VecDeque<Chunk>, at: usize, from: End) -> Range<usize> {
    if from == End::Front { at..chunks.len() } else { 0..at + 1 }
}
