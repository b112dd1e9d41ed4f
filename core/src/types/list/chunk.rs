//! A run in an allocation of its own: with room to grow on either side, or compressed.

use std::borrow::Cow;
use std::ops::Range;

use lz4_flex::block;

use super::{Encoded, End, Run};
use crate::types::allocation::footprint;
use crate::types::buffer::total_len;
use crate::types::shared::Shared;
use crate::types::versioned::chunks;

/// Compression has to save this much to be worth undoing on every read.
const MIN_SAVED_BYTES: usize = 16;

#[derive(Clone, Copy, Default, PartialEq)]
enum State {
    #[default]
    Plain,
    /// Plain, and not worth another try until it changes.
    Incompressible,
    /// The whole buffer is an LZ4 block.
    Compressed,
}

/// No element reaches 2 GB, and one over 64 KB is alone in its chunk, so offsets fit 32 bits.
#[derive(Clone, Default)]
pub struct Chunk {
    buffer: Shared<Box<[u8]>>,
    /// Where the run starts in a plain buffer.
    start: u32,
    /// The size of the run when it is plain.
    size: u32,
    len: u32,
    state: State,
}

impl chunks::Chunk for Chunk {
    fn share(&mut self) {
        self.buffer.share();
    }
}

impl Chunk {
    pub fn new(run: Vec<u8>, len: usize) -> Self {
        let (size, len) = (run.len() as u32, len as u32);
        Self { buffer: run.into_boxed_slice().into(), start: 0, size, len, state: State::Plain }
    }

    pub fn copy_of(run: Run) -> Self {
        Self::new(run.bytes.to_vec(), run.len)
    }

    pub fn single(element: &Encoded) -> Self {
        Self::new(element.parts().concat(), 1)
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.len as usize
    }

    #[inline]
    pub fn size(&self) -> usize {
        self.size as usize
    }

    #[inline]
    pub fn heap_bytes(&self) -> usize {
        footprint(self.buffer.len())
    }

    #[inline]
    pub fn is_compressed(&self) -> bool {
        self.state == State::Compressed
    }

    /// Lends out the run. A compressed chunk stays so, and lends a copy.
    #[inline]
    pub fn read<R>(&self, read: impl FnOnce(Run) -> R) -> R {
        let bytes = match self.state {
            State::Compressed => Cow::Owned(self.decompressed()),
            _ => Cow::Borrowed(&self.buffer[self.start as usize..][..self.size()]),
        };
        read(Run { bytes: &bytes, len: self.len() })
    }

    /// Replaces the elements at `range` with one or none.
    #[inline]
    pub fn splice(&mut self, range: Range<usize>, new: Option<&Encoded>) {
        self.decompress();
        let len = self.len() - range.len() + usize::from(new.is_some());
        let span = self.read(|run| run.span(range));
        self.replace(span, &new.map(Encoded::parts).unwrap_or_default(), len);
    }

    /// If that end has no room, `ample` says how much to make, given the run's size.
    #[inline]
    pub fn push(&mut self, end: End, element: &Encoded, ample: impl FnOnce(usize) -> usize) {
        self.decompress();
        let added = element.size();
        if added > self.room(end) {
            self.grow(end, added.max(ample(self.size())));
        }
        if end == End::Front {
            self.start -= added as u32;
        }
        let at = self.start as usize + end.range(0, self.size()).start;
        element.write_to(&mut self.buffer[at..at + added]);
        (self.size, self.len, self.state) = (self.size + added as u32, self.len + 1, State::Plain);
    }

    pub fn append(&mut self, other: &Self) {
        other.read(|run| {
            self.replace(self.size()..self.size(), &[run.bytes], self.len() + run.len);
        });
    }

    /// Replaces `span` of the run, which then has `len` elements. Only the shorter side of the run
    /// moves, so a change at either end moves nothing.
    #[inline]
    fn replace(&mut self, span: Range<usize>, parts: &[&[u8]], len: usize) {
        self.decompress();
        let (inserted, old_size) = (total_len(parts), self.size());
        let side = if span.start < old_size - span.end { End::Front } else { End::Back };
        let growth = inserted.saturating_sub(span.len());
        if growth > self.room(side) {
            self.grow(side, growth.max(old_size / 8));
        }
        let old_start = self.start as usize;
        let (start, kept, to) = match side {
            End::Front => {
                let start = old_start + span.len() - inserted;
                (start, 0..span.start, start)
            }
            End::Back => (old_start, span.end..old_size, old_start + span.start + inserted),
        };
        if !kept.is_empty() {
            self.buffer.copy_within(old_start + kept.start..old_start + kept.end, to);
        }
        let mut at = start + span.start;
        for part in parts {
            self.buffer[at..][..part.len()].copy_from_slice(part);
            at += part.len();
        }
        self.size = (old_size - span.len() + inserted) as u32;
        (self.start, self.len, self.state) = (start as u32, len as u32, State::Plain);
    }

    #[inline]
    fn room(&self, side: End) -> usize {
        match side {
            End::Front => self.start as usize,
            End::Back => self.buffer.len() - self.start as usize - self.size(),
        }
    }

    /// Gives one side at least so much room. The other keeps no more than that, or a queue would
    /// drag along all that it has popped.
    #[cold]
    fn grow(&mut self, side: End, room: usize) {
        let kept = self.room(side.opposite()).min(room);
        let room = footprint(self.size() + kept + room) - self.size() - kept;
        match side {
            End::Front => self.reallocate(room, kept),
            End::Back => self.reallocate(kept, room),
        }
    }

    fn reallocate(&mut self, front_room: usize, back_room: usize) {
        let capacity = front_room + self.size() + back_room;
        let mut buffer = Vec::with_capacity(capacity);
        buffer.resize(front_room, 0);
        self.read(|run| buffer.extend_from_slice(run.bytes));
        buffer.resize(capacity, 0);
        (self.buffer, self.start) = (buffer.into_boxed_slice().into(), front_room as u32);
    }

    /// Gives up the room to grow, unless there is too little to be worth a copy.
    pub fn shrink(&mut self) {
        if self.buffer.len() > self.size() + self.size() / 32 {
            self.reallocate(0, 0);
        }
    }

    pub fn compress(&mut self) {
        if self.state != State::Plain {
            return;
        }
        let compressed = self.read(|run| block::compress(run.bytes));
        if compressed.len() + MIN_SAVED_BYTES <= self.size() {
            // A copy, since an allocator may shrink a block without giving anything back.
            self.buffer = Box::<[u8]>::from(compressed.as_slice()).into();
            self.state = State::Compressed;
        } else {
            self.state = State::Incompressible;
        }
    }

    #[inline]
    pub fn decompress(&mut self) {
        if self.is_compressed() {
            *self = Self::new(self.decompressed(), self.len());
        }
    }

    #[cold]
    fn decompressed(&self) -> Vec<u8> {
        block::decompress(&self.buffer, self.size()).expect("the block is one that we wrote")
    }
}
