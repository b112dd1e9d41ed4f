//! The small form: packed rows of a member and its score, in order.
//!
//! A whole score takes as few bytes as its zigzag code needs: none for zero, one up to 127, seven
//! for a geohash. Any other takes the eight of a double.

use std::iter::Take;
use std::ops::{Deref, Range};

use super::{Scored, precedes};
use crate::types::buffer::Buffer;
use crate::types::packed::{Packed, Row, Rows};

type Pairs<'a> = Packed<'a, 2>;

#[derive(Clone, Copy)]
pub struct Small<'a>(pub &'a [u8]);

impl<'a> Small<'a> {
    /// Packs members that are in order already.
    pub fn pack(members: impl Iterator<Item = Scored<'a>>) -> Vec<u8> {
        let mut bytes = Vec::new();
        members.for_each(|(member, score)| Pairs::push(&mut bytes, [member, &Score::new(score)]));
        bytes
    }

    #[inline]
    fn pairs(self) -> Pairs<'a> {
        Packed(self.0)
    }

    #[inline]
    pub fn len(self) -> usize {
        self.pairs().len()
    }

    /// Whether some score is stored as a double.
    pub fn has_doubles(self) -> bool {
        self.pairs().rows().any(|row| row.cells[1].len() == size_of::<f64>())
    }

    /// The span of a member's row, and its score.
    #[inline]
    pub fn find(self, member: &[u8]) -> Option<(Range<usize>, f64)> {
        self.pairs().find(member).map(|row| (row.span, Score::read(row.cells[1])))
    }

    /// A member's rank and score.
    pub fn rank(self, member: &[u8]) -> Option<(usize, f64)> {
        let (rank, row) = self.pairs().search(member)?;
        Some((rank, Score::read(row.cells[1])))
    }

    #[inline]
    pub fn range(self, ranks: Range<usize>) -> SmallIter<'a> {
        let mut rows = self.pairs().rows();
        rows.by_ref().take(ranks.start).for_each(drop);
        SmallIter(rows.take(ranks.len()))
    }

    /// Adds a member, or moves the one whose row is at `old`.
    pub fn put(buffer: &mut impl Buffer, old: Option<Range<usize>>, member: &[u8], score: f64) {
        let pairs = Small(buffer.bytes()).pairs();
        let next = pairs.rows().find(|row| precedes((member, score), scored(row)));
        let at = next.map_or(pairs.0.len(), |row| row.span.start);
        let cells = [member, &Score::new(score)];
        let Some(old) = old else { return Pairs::insert(buffer, at, cells) };
        // Rotating the row to its place first spares the buffer a shrinking and a growing.
        let start = if at <= old.start {
            buffer.bytes_mut()[at..old.end].rotate_right(old.len());
            at
        } else {
            buffer.bytes_mut()[old.start..at].rotate_left(old.len());
            at - old.len()
        };
        Pairs::replace(buffer, start..start + old.len(), cells);
    }

    /// Removes the row that [`Small::find`] gave.
    pub fn remove(buffer: &mut impl Buffer, row: Range<usize>) {
        Pairs::remove(buffer, row, 1);
    }

    /// Removes the members with these ranks, which must exist.
    pub fn remove_range(buffer: &mut impl Buffer, ranks: Range<usize>) {
        let spans = Small(buffer.bytes()).range(ranks.clone()).0.map(|row| row.span);
        if let Some(span) = spans.reduce(|first, last| first.start..last.end) {
            Pairs::remove(buffer, span, ranks.len());
        }
    }
}

#[inline]
fn scored<'a>(row: &Row<'a, 2>) -> Scored<'a> {
    (row.cells[0], Score::read(row.cells[1]))
}

pub struct SmallIter<'a>(Take<Rows<'a, 2>>);

impl<'a> Iterator for SmallIter<'a> {
    type Item = Scored<'a>;

    #[inline]
    fn next(&mut self) -> Option<Scored<'a>> {
        self.0.next().map(|row| scored(&row))
    }
}

/// An encoded score.
struct Score {
    bytes: [u8; 8],
    len: usize,
}

impl Score {
    #[inline]
    fn new(score: f64) -> Self {
        let whole = score as i64;
        let zigzag = (whole << 1 ^ whole >> 63) as u64;
        let len = 8 - zigzag.leading_zeros() as usize / 8;
        if len < 8 && (whole as f64).to_bits() == score.to_bits() {
            Self { bytes: zigzag.to_le_bytes(), len }
        } else {
            Self { bytes: score.to_le_bytes(), len: 8 }
        }
    }

    #[inline]
    fn read(cell: &[u8]) -> f64 {
        if let Ok(double) = cell.try_into() {
            return f64::from_le_bytes(double);
        }
        let zigzag = cell.iter().rfold(0, |high, &byte| high << 8 | i64::from(byte));
        (zigzag >> 1 ^ -(zigzag & 1)) as f64
    }
}

impl Deref for Score {
    type Target = [u8];

    #[inline]
    fn deref(&self) -> &[u8] {
        &self.bytes[..self.len]
    }
}
