//! A short sequence of rows in one buffer, each row `N` byte strings: the small form of a set (1),
//! a hash or a sorted set (2), and a hash with deadlines (3).
//!
//! ```text
//! row count (u16)   row   row   …
//! row:  [short lengths]   [length (varint)] bytes   [length] bytes   …
//! ```
//!
//! A row of several cells starts with a byte that has the lengths of the first two, four bits each.
//! Such a cell has a varint only if its four bits are [`LONG`], for the length beyond that.
//!
//! No rows are no bytes, without even a count. Rows are found by walking from the front, which at
//! these sizes costs less than the cache misses of a table.

use std::ops::Range;

use super::buffer::Buffer;
use super::varint::{self, Varint};

const COUNT_BYTES: usize = 2;
const LONG: usize = 15;
/// A collection changes to its large form here at the latest, whatever the settings say.
pub const MAX_ROWS: usize = u16::MAX as usize;

#[derive(Clone, Copy)]
pub struct Packed<'a, const N: usize>(pub &'a [u8]);

pub struct Row<'a, const N: usize> {
    pub cells: [&'a [u8]; N],
    /// The row's place in the buffer.
    pub span: Range<usize>,
}

impl<'a, const N: usize> Packed<'a, N> {
    #[inline]
    pub fn len(self) -> usize {
        self.0.first_chunk().map_or(0, |&count| u16::from_le_bytes(count).into())
    }

    #[inline]
    pub fn rows(self) -> Rows<'a, N> {
        Rows { bytes: self.0, at: COUNT_BYTES }
    }

    /// The first row whose first cell is `name`.
    #[inline]
    pub fn find(self, name: &[u8]) -> Option<Row<'a, N>> {
        self.search(name).map(|(_, row)| row)
    }

    /// As [`Packed::find`], with the number of rows before it.
    #[inline]
    pub fn search(self, name: &[u8]) -> Option<(usize, Row<'a, N>)> {
        let (mut rows, mut passed, wanted) = (self.rows(), 0, ends(name));
        loop {
            let row = rows.next()?;
            let cell = row.cells[0];
            if cell.len() == name.len() && ends(cell) == wanted && cell == name {
                return Some((passed, row));
            }
            passed += 1;
        }
    }

    /// Adds a row at the end. There must be fewer than [`MAX_ROWS`].
    #[inline]
    pub fn push(buffer: &mut impl Buffer, cells: [&[u8]; N]) {
        Self::insert(buffer, buffer.bytes().len(), cells);
    }

    /// Adds a row at offset `at`, where another starts or the buffer ends.
    #[inline]
    pub fn insert(buffer: &mut impl Buffer, at: usize, cells: [&[u8]; N]) {
        let count = Packed::<N>(buffer.bytes()).len() + 1;
        let header: &[u8] = if count == 1 { &[0; COUNT_BYTES] } else { &[] };
        Self::write(buffer, at..at, header, cells);
        set_count(buffer, count);
    }

    /// Overwrites the row at `span`.
    pub fn replace(buffer: &mut impl Buffer, span: Range<usize>, cells: [&[u8]; N]) {
        Self::write(buffer, span, &[], cells);
    }

    /// Removes the `rows` neighbouring rows that fill `span`.
    pub fn remove(buffer: &mut impl Buffer, span: Range<usize>, rows: usize) {
        match Packed::<N>(buffer.bytes()).len() - rows {
            0 => buffer.replace(0..buffer.bytes().len(), &[]),
            count => {
                buffer.replace(span, &[]);
                set_count(buffer, count);
            }
        }
    }

    #[inline]
    fn write(buffer: &mut impl Buffer, span: Range<usize>, header: &[u8], cells: [&[u8]; N]) {
        const { assert!(N <= 3) };
        let lengths: [_; N] = std::array::from_fn(|at| {
            let rest = cells[at].len().checked_sub(if is_abbreviated::<N>(at) { LONG } else { 0 });
            rest.map(|rest| Varint::new(rest as u64))
        });
        let short = |at: usize| cells.get(at).map_or(0, |cell| cell.len().min(LONG) as u8);
        let short_lengths = [short(0) | short(1) << 4];
        let (mut parts, mut count) = ([header; 8], 1);
        let mut push = |part| {
            parts[count] = part;
            count += 1;
        };
        if N > 1 {
            push(&short_lengths);
        }
        for (length, cell) in lengths.iter().zip(cells) {
            if let Some(length) = length {
                push(length);
            }
            push(cell);
        }
        buffer.replace(span, &parts[usize::from(header.is_empty())..count]);
    }
}

/// Names of one length nearly always differ near one end, which rejects them with no call to memcmp.
#[inline(always)]
fn ends(name: &[u8]) -> (u64, u64) {
    if let (Some(&first), Some(&last)) = (name.first_chunk(), name.last_chunk()) {
        return (u64::from_ne_bytes(first), u64::from_ne_bytes(last));
    }
    match (name.first_chunk(), name.last_chunk()) {
        (Some(&first), Some(&last)) => {
            (u32::from_ne_bytes(first).into(), u32::from_ne_bytes(last).into())
        }
        _ => (0, name.last().map_or(0, |&last| last.into())),
    }
}

/// Whether a cell's length starts in its row's first byte.
const fn is_abbreviated<const N: usize>(cell: usize) -> bool {
    N > 1 && cell < 2
}

#[inline]
fn set_count(buffer: &mut impl Buffer, count: usize) {
    let count = u16::try_from(count).expect("a packed collection stays within MAX_ROWS");
    buffer.bytes_mut()[..COUNT_BYTES].copy_from_slice(&count.to_le_bytes());
}

#[derive(Clone)]
pub struct Rows<'a, const N: usize> {
    bytes: &'a [u8],
    at: usize,
}

impl<'a, const N: usize> Iterator for Rows<'a, N> {
    type Item = Row<'a, N>;

    #[inline(always)]
    fn next(&mut self) -> Option<Row<'a, N>> {
        let start = self.at;
        let short_lengths = usize::from(*self.bytes.get(start)?);
        self.at += usize::from(N > 1);
        let mut cells: [&[u8]; N] = [&[]; N];
        for (at, cell) in cells.iter_mut().enumerate() {
            let is_abbreviated = is_abbreviated::<N>(at);
            let mut len = if is_abbreviated { short_lengths >> (4 * at) & LONG } else { 0 };
            if !is_abbreviated || len == LONG {
                let (rest, width) = match self.bytes[self.at] {
                    only @ ..0x80 => (only.into(), 1),
                    _ => varint::read(&self.bytes[self.at..]),
                };
                (len, self.at) = (len + rest as usize, self.at + width);
            }
            *cell = &self.bytes[self.at..self.at + len];
            self.at += len;
        }
        Some(Row { cells, span: start..self.at })
    }
}

#[cfg(test)]
mod tests {
    use fastrand::Rng;

    use super::*;

    type Pairs<'a> = Packed<'a, 2>;

    #[test]
    fn two_short_cells_share_a_byte_for_their_lengths() {
        let mut buffer = Vec::new();
        Pairs::push(&mut buffer, [b"id", b"7"]);
        Pairs::push(&mut buffer, [b"", b"sixteen bytes..."]);
        assert_eq!(buffer, b"\x02\0\x12id7\xf0\x01sixteen bytes...");
    }

    #[test]
    fn matches_a_vector_of_rows() {
        let mut rng = Rng::with_seed(1);
        let (mut buffer, mut model) = (Vec::new(), Vec::<[Vec<u8>; 2]>::new());
        for _ in 0..5_000 {
            let mut len = || [0, 1, 2, 14, 15, 16, 142, 143][rng.usize(..8)];
            let row = [len(), len()].map(|len| vec![rng.u8(..4); len]);
            let cells = [&row[0][..], &row[1][..]];
            let index = rng.usize(..=model.len());
            let span = Pairs::rows(Packed(&buffer)).nth(index).map(|row| row.span);
            match (span, rng.u8(..4)) {
                (None, _) => {
                    Pairs::push(&mut buffer, cells);
                    model.push(row.clone());
                }
                (Some(span), 0) => {
                    Pairs::insert(&mut buffer, span.start, cells);
                    model.insert(index, row.clone());
                }
                (Some(span), 1) => {
                    Pairs::replace(&mut buffer, span, cells);
                    model[index] = row.clone();
                }
                (Some(span), _) => {
                    Pairs::remove(&mut buffer, span, 1);
                    model.remove(index);
                }
            }
            let packed: Pairs = Packed(&buffer);
            assert_eq!((packed.len(), buffer.is_empty()), (model.len(), model.is_empty()));
            assert!(packed.rows().map(|row| row.cells.map(<[u8]>::to_vec)).eq(model.clone()));
            let expected = model.iter().find(|other| other[0] == row[0]).map(|other| &other[1][..]);
            assert_eq!(packed.find(&row[0]).map(|row| row.cells[1]), expected);
        }
    }
}
