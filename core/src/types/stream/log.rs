//! The entries of a stream, and what it remembers of those that are gone.
//!
//! Chunks are in the order of their IDs, and only the last one grows. As in Redis, the chunk that a
//! trim ends in stays even if that empties it, until a later trim passes it.

use std::ops::Range;

use super::chunk::Chunk;
use super::{ChunkLimits, StreamEntry, StreamId};
use crate::types::allocation::Pieces;
use crate::types::buffer::total_len;
use crate::types::versioned::chunks::{Chunks, Deque, DequeVersion};

#[derive(Default)]
pub struct Log<D = Deque<Chunk>> {
    pub(super) chunks: D,
    /// The sum of the chunks' buffers.
    chunk_bytes: usize,
    len: usize,
    /// No entry's ID is above this, and a new one's must be.
    pub last_id: StreamId,
    /// The highest ID that was deleted. Trimming does not count.
    pub max_deleted_id: StreamId,
    /// How many entries there have ever been: at least `len`.
    pub entries_added: i64,
}

/// A log as it was at one moment.
pub type FrozenLog = Log<DequeVersion<Chunk>>;

impl FrozenLog {
    /// See [`DequeVersion::is_last`].
    pub fn is_last(&self) -> bool {
        self.chunks.is_last()
    }

    pub fn thaw(self) -> Log {
        let Self { chunks, len, last_id, max_deleted_id, entries_added, .. } = self;
        let (chunks, chunk_bytes) = (chunks.restore().into(), 0);
        Log { chunks, chunk_bytes, len, last_id, max_deleted_id, entries_added }.measured()
    }
}

impl<D: Chunks<Chunk>> Log<D> {
    #[inline]
    pub fn len(&self) -> usize {
        self.len
    }

    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// Some may be empty.
    pub fn chunk_count(&self) -> usize {
        self.chunks.count()
    }

    pub fn with_chunk<R>(&self, at: usize, read: impl FnOnce(&Chunk) -> R) -> R {
        self.chunks.with(at, read)
    }

    /// Zero when there are no entries.
    #[inline]
    pub fn first_id(&self) -> StreamId {
        let first_in = |at| self.with_chunk(at, |chunk| Some(chunk.entries().next()?.id));
        (0..self.chunk_count()).find_map(first_in).unwrap_or(StreamId::ZERO)
    }
}

impl Log {
    pub fn freeze(&mut self) -> FrozenLog {
        let Self { chunk_bytes, len, last_id, max_deleted_id, entries_added, .. } = *self;
        let chunks = self.chunks.version();
        Log { chunks, chunk_bytes, len, last_id, max_deleted_id, entries_added }
    }

    /// Copied buffers have no spare capacity, so they are measured again.
    fn measured(self) -> Self {
        Self { chunk_bytes: self.chunks.iter().map(Chunk::heap_bytes).sum(), ..self }
    }

    #[inline]
    pub fn heap_bytes(&self) -> usize {
        self.chunks.capacity() * size_of::<Chunk>() + self.chunk_bytes
    }

    pub fn into_pieces(self) -> impl Pieces {
        self.chunks.into_alone().into_iter().flatten().map(|chunk| chunk.heap_bytes())
    }

    #[inline]
    pub fn first(&self) -> Option<StreamEntry<'_>> {
        self.chunks.iter().find_map(|chunk| chunk.entries().next())
    }

    pub fn last(&self) -> Option<StreamEntry<'_>> {
        self.chunks.iter().rev().find_map(|chunk| chunk.entries().next_back())
    }

    /// How many chunks begin at or before `id`. Only the last of them can hold it.
    fn chunks_through(&self, id: StreamId) -> usize {
        self.chunks.partition_point(|chunk| chunk.base <= id)
    }

    /// The entries from `start` on.
    pub fn ascending(&self, start: StreamId) -> impl Iterator<Item = StreamEntry<'_>> {
        let chunks = self.chunks.range(self.chunks_through(start).saturating_sub(1)..);
        let entries = chunks.skip_while(move |chunk| chunk.latest < start).flat_map(Chunk::entries);
        entries.skip_while(move |entry| entry.id < start)
    }

    /// The entries from `start` back.
    pub fn descending(&self, start: StreamId) -> impl Iterator<Item = StreamEntry<'_>> {
        let entries = self.chunks.range(..self.chunks_through(start)).flat_map(Chunk::entries);
        entries.rev().skip_while(move |entry| entry.id > start)
    }

    pub fn after(&self, id: StreamId) -> impl Iterator<Item = StreamEntry<'_>> {
        id.next().into_iter().flat_map(|start| self.ascending(start))
    }

    pub fn get(&self, id: StreamId) -> Option<StreamEntry<'_>> {
        self.ascending(id).next().filter(|entry| entry.id == id)
    }

    /// `id` is above `last_id`. `fields` are names and values in turn, within `MAX_ENTRY_BYTES`.
    #[inline]
    pub fn push(&mut self, id: StreamId, fields: &[&[u8]], limits: ChunkLimits) {
        let fits = |last: &Chunk| last.base <= id && last.has_room(total_len(fields), limits);
        if !self.chunks.back().is_some_and(fits) {
            // `last_id` may have been set back, to before a chunk that a trim left empty.
            self.drop_empty_chunks(self.chunks_through(id)..self.chunks.len());
            if !self.chunks.back().is_some_and(fits) {
                self.start_chunk(id, fields);
            }
        }
        self.update(self.chunks.len() - 1, |last| last.push(id, fields));
        self.last_id = id;
        self.entries_added = self.entries_added.saturating_add(1);
    }

    /// Adds a chunk whose IDs are all above `last_id`.
    pub fn push_chunk(&mut self, mut chunk: Chunk) {
        chunk.shrink_to_fit();
        self.len += chunk.len();
        self.chunk_bytes += chunk.heap_bytes();
        self.last_id = chunk.latest;
        self.chunks.insert(self.chunks.len(), chunk);
    }

    fn start_chunk(&mut self, id: StreamId, fields: &[&[u8]]) {
        /// More than this is not set aside on a guess.
        const MAX_GUESS_BYTES: usize = 4096;
        let capacity = match self.chunks.len().checked_sub(1) {
            // The next chunk is likely to be as large, so it seldom has to grow.
            Some(full) => self.update(full, |full| {
                full.shrink_to_fit();
                MAX_GUESS_BYTES.min(full.heap_bytes() + full.heap_bytes() / 8)
            }),
            None => {
                self.chunks.reserve_exact(1);
                0
            }
        };
        let chunk = Chunk::new(id, fields, capacity);
        self.chunk_bytes += chunk.heap_bytes();
        self.chunks.insert(self.chunks.len(), chunk);
    }

    /// Removes an entry as XDEL does, leaving a trace in `max_deleted_id`.
    pub fn delete(&mut self, id: StreamId) {
        if let Some(index) = self.remove(id) {
            self.max_deleted_id = self.max_deleted_id.max(id);
            self.drop_empty_chunks(index..index + 1);
        }
    }

    /// Returns the index of the chunk that held the entry.
    pub(super) fn remove(&mut self, id: StreamId) -> Option<usize> {
        let index = self.chunks_through(id).checked_sub(1)?;
        self.update(index, |chunk| chunk.remove(id)).then_some(index)
    }

    pub(super) fn remove_first(&mut self, mut count: usize) {
        let mut index = 0;
        while count > 0 {
            let from_chunk = count.min(self.chunks[index].len());
            self.update(index, |chunk| chunk.remove_first(from_chunk));
            (index, count) = (index + 1, count - from_chunk);
        }
    }

    /// Changes a chunk, and keeps the totals right.
    #[inline]
    fn update<R>(&mut self, index: usize, change: impl FnOnce(&mut Chunk) -> R) -> R {
        self.chunks.edit(index, |chunk| {
            let (old_len, old_bytes) = (chunk.len(), chunk.heap_bytes());
            let result = change(chunk);
            self.len = self.len - old_len + chunk.len();
            self.chunk_bytes = self.chunk_bytes - old_bytes + chunk.heap_bytes();
            result
        })
    }

    pub(super) fn drop_empty_chunks(&mut self, among: Range<usize>) {
        let mut kept_end = among.start;
        for index in among.clone() {
            if self.chunks[index].len() > 0 {
                self.chunks.swap(kept_end, index);
                kept_end += 1;
            }
        }
        let dropped = self.chunks.range(kept_end..among.end);
        self.chunk_bytes -= dropped.map(Chunk::heap_bytes).sum::<usize>();
        self.chunks.remove(kept_end..among.end);
    }
}

impl Clone for Log {
    fn clone(&self) -> Self {
        Self { chunks: self.chunks.clone(), ..*self }.measured()
    }
}
