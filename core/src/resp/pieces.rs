//! Output that is not copied into a writer's buffer, but shared with whatever else holds it.
//!
//! A writer that *gathers* has a queue of [`Piece`]s ahead of its buffer. To add one, it first seals
//! what the buffer has as another. No piece is empty.

use std::collections::VecDeque;
use std::ops::{Deref, Range};
use std::sync::Arc;

use super::Writer;

/// Copying less than this costs no more than sharing it.
pub const MIN_SHARED_BYTES: usize = 16 << 10;
/// A reader that is this far behind may stay so, and then memory matters more than speed.
const LAGGING_BYTES: usize = 1 << 20;
/// A shorter copy takes about as much memory as a share of it would.
const MIN_KEPT_ONCE_BYTES: usize = 128;

/// Some of a buffer that no longer changes. It may go to another thread.
#[derive(Clone)]
pub struct Piece {
    buffer: Arc<Vec<u8>>,
    range: Range<usize>,
}

impl Piece {
    pub(crate) fn new(buffer: Arc<Vec<u8>>, range: Range<usize>) -> Self {
        Self { buffer, range }
    }

    /// Leaves out the first `count` bytes, which it must have.
    pub fn advance(&mut self, count: usize) {
        assert!(count <= self.range.len());
        self.range.start += count;
    }
}

impl From<Vec<u8>> for Piece {
    fn from(bytes: Vec<u8>) -> Self {
        Self { range: 0..bytes.len(), buffer: bytes.into() }
    }
}

impl Deref for Piece {
    type Target = [u8];

    #[inline]
    fn deref(&self) -> &[u8] {
        &self.buffer[self.range.clone()]
    }
}

/// A stretch of a client's output.
#[derive(Clone, Copy)]
pub struct Span<'a> {
    pub bytes: &'a [u8],
    /// The piece that has the bytes, and where they start in it.
    source: Option<(&'a Piece, usize)>,
}

impl<'a> Span<'a> {
    #[inline]
    pub(super) fn of_buffer(bytes: &'a [u8]) -> Self {
        Self { bytes, source: None }
    }

    /// The same bytes for keeping, if that takes no copy.
    #[inline]
    pub fn share(self) -> Option<Piece> {
        let (Piece { buffer, range }, offset) = self.source?;
        let start = range.start + offset;
        Some(Piece::new(Arc::clone(buffer), start..start + self.bytes.len()))
    }

    /// Its part of `wanted`, which then counts from the end of this span.
    #[inline]
    pub(super) fn cut_to(self, wanted: &mut Range<usize>) -> Self {
        let len = self.bytes.len();
        let (start, end) = (wanted.start.min(len), wanted.end.min(len));
        *wanted = wanted.start - start..wanted.end - end;
        let source = self.source.map(|(piece, offset)| (piece, offset + start));
        Self { bytes: &self.bytes[start..end], source }
    }
}

/// Pieces in order, and how many bytes they have.
#[derive(Default)]
pub struct Pieces {
    queue: VecDeque<Piece>,
    len: usize,
}

impl Pieces {
    #[inline]
    pub fn len(&self) -> usize {
        self.len
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    #[inline]
    pub fn spans(&self) -> impl Iterator<Item = Span<'_>> {
        self.queue.iter().map(|piece| Span { bytes: piece, source: Some((piece, 0)) })
    }

    pub fn push(&mut self, piece: Piece) {
        if !piece.is_empty() {
            self.len += piece.len();
            self.queue.push_back(piece);
        }
    }

    /// Drops up to `count` bytes from the front. Returns how many more were asked for than it had.
    pub fn consume(&mut self, mut count: usize) -> usize {
        while let Some(len) =
            self.queue.front().map(|first| first.len()).filter(|&len| len <= count)
        {
            self.queue.pop_front();
            (count, self.len) = (count - len, self.len - len);
        }
        let Some(first) = self.queue.front_mut() else {
            self.queue.shrink_to(8);
            return count;
        };
        first.advance(count);
        self.len -= count;
        0
    }

    /// Keeps the first `len` bytes.
    pub(super) fn truncate(&mut self, len: usize) {
        while self.len > len
            && let Some(mut last) = self.queue.pop_back()
        {
            self.len -= last.len();
            last.range.end = last.range.start + len.saturating_sub(self.len);
            self.push(last);
        }
    }
}

/// Bytes that go to several writers. Those that would keep them long share one copy.
pub struct Broadcast<'a> {
    bytes: &'a [u8],
    has_several_readers: bool,
    copy: Option<Piece>,
}

impl<'a> Broadcast<'a> {
    #[inline]
    pub fn new(bytes: &'a [u8], readers: usize) -> Self {
        Self { bytes, has_several_readers: readers > 1, copy: None }
    }

    #[inline]
    pub fn give_to(&mut self, writer: &mut Writer) {
        let (len, lags) = (self.bytes.len(), writer.pending_len() >= LAGGING_BYTES);
        if len < MIN_SHARED_BYTES && !lags || !writer.gathers {
            writer.raw(self.bytes);
        } else if len >= MIN_SHARED_BYTES || self.has_several_readers && len >= MIN_KEPT_ONCE_BYTES
        {
            writer.piece(self.copy.get_or_insert_with(|| self.bytes.to_vec().into()).clone());
        } else {
            writer.raw_in_blocks(self.bytes);
        }
    }
}

#[cfg(test)]
mod tests {
    use fastrand::Rng;

    use super::*;

    fn gathering() -> Writer {
        Writer::gathering(Default::default())
    }

    fn flat(writer: &Writer, range: Range<usize>) -> Vec<u8> {
        let own = |span: Span| span.share().map_or(span.bytes.to_vec(), |piece| piece.to_vec());
        writer.spans(range).flat_map(own).collect()
    }

    #[test]
    fn a_writer_that_gathers_matches_a_plain_vector() {
        let (mut rng, mut writer, mut model) = (Rng::with_seed(1), gathering(), Vec::new());
        let mut marked = None;
        for _ in 0..5_000 {
            let bytes: Vec<_> = (0..rng.usize(..40)).map(|_| rng.u8(..)).collect();
            match rng.u8(..8) {
                0 => {
                    let count = rng.usize(..=model.len() + 2);
                    writer.consume(count);
                    model.drain(..count.min(model.len()));
                    marked = None;
                }
                1 => marked = Some((writer.mark(), model.len())),
                2 => {
                    let Some((mark, len)) = marked else { continue };
                    assert_eq!(writer.len_since(mark), model.len() - len);
                    writer.rewind(mark);
                    model.truncate(len);
                }
                3 => {
                    model.truncate(rng.usize(model.len() / 2..=model.len()));
                    writer.truncate(model.len());
                    marked = None;
                }
                kind => {
                    model.extend(&bytes);
                    if kind < 6 { writer.piece(bytes.into()) } else { writer.raw(&bytes) }
                }
            }
            let start = rng.usize(..=model.len());
            let range = start..rng.usize(start..=model.len());
            assert_eq!(flat(&writer, range.clone()), model[range]);
            assert_eq!(writer.pending_len(), model.len());
            assert!(model.starts_with(writer.first_pending()));
            assert_eq!(writer.first_pending().is_empty(), model.is_empty());
        }
    }

    #[test]
    fn readers_that_lag_share_one_copy_and_a_lone_one_keeps_blocks() {
        let (mut writers, mut lone, mut model) = ([gathering(), gathering()], gathering(), vec![]);
        for number in 0..10_000 {
            let message = [number as u8; 200];
            let mut broadcast = Broadcast::new(&message, writers.len());
            writers.iter_mut().for_each(|writer| broadcast.give_to(writer));
            Broadcast::new(&message, 1).give_to(&mut lone);
            model.extend(message);
        }
        let last = |writer: &Writer| writer.spans(0..model.len()).last().unwrap().bytes.as_ptr();
        assert_eq!(last(&writers[0]), last(&writers[1]));
        assert!(lone.spans(0..model.len()).count() < 20);
        assert!(writers.iter().chain([&lone]).all(|writer| flat(writer, 0..model.len()) == model));
    }
}
