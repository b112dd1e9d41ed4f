//! Redis's four packed layouts, each read as a sequence of cells.
//!
//! ```text
//! listpack  size (4)  count (2)             (tag  content  size of those, backwards)…  0xff
//! ziplist   size (4)  tail (4)  count (2)   (size of the previous  tag  content)…      0xff
//! zipmap    pairs (1)                       (length  name  length  spare  value  gap)… 0xff
//! intset    width (4)  count (4)            value…
//! ```
//!
//! A count that is too large for its field is all ones. What serves only to walk backwards is
//! stepped over, as nothing here does.

use super::input::{Parsed, Stop, Text, damaged};
use crate::text::{IntText, parse_float_lenient, parse_int};
use crate::types::list::Run;

const END: u8 = 0xff;
/// In a ziplist or a zipmap, says that a length is in the next four bytes.
const LONG: u8 = 0xfe;

#[derive(Clone, Copy)]
pub enum Layout {
    Listpack,
    Ziplist,
    Zipmap,
    Intset,
}

impl Layout {
    fn malformed(self) -> Stop {
        damaged(match self {
            Self::Listpack => "a listpack is malformed",
            Self::Ziplist => "a ziplist is malformed",
            Self::Zipmap => "a zipmap is malformed",
            Self::Intset => "an intset is malformed",
        })
    }
}

enum Cell<'a> {
    Bytes(&'a [u8]),
    Int(i64),
}

pub struct Cells<'a> {
    layout: Layout,
    /// Without the end mark.
    rest: &'a [u8],
    claimed: Option<usize>,
    taken: usize,
    /// Of an intset's values.
    width: usize,
}

impl<'a> Cells<'a> {
    pub fn new(layout: Layout, bytes: &'a [u8]) -> Parsed<Self> {
        let mut cells = Self { layout, rest: bytes, claimed: None, taken: 0, width: 0 };
        cells.open().ok_or_else(|| layout.malformed())?;
        Ok(cells)
    }

    /// Fails if the cells have ended but were not as many as claimed.
    #[inline]
    pub fn has_more(&self) -> Parsed<bool> {
        if self.rest.is_empty() && self.claimed.is_some_and(|claimed| claimed != self.taken) {
            return Err(self.layout.malformed());
        }
        Ok(!self.rest.is_empty())
    }

    #[inline]
    pub fn text(&mut self) -> Parsed<Text<'a>> {
        Ok(match self.cell()? {
            Cell::Bytes(bytes) => Text::Plain(bytes),
            Cell::Int(number) => Text::Spelled(IntText::new(number)),
        })
    }

    #[inline]
    pub fn int(&mut self) -> Parsed<i64> {
        match self.cell()? {
            Cell::Bytes(bytes) => parse_int(bytes).ok_or_else(|| self.layout.malformed()),
            Cell::Int(number) => Ok(number),
        }
    }

    /// All of a listpack that has just been opened, if a list can keep it as it is.
    pub fn as_run(&self) -> Option<Run<'a>> {
        Run::checked(self.rest).filter(|run| self.claimed.is_none_or(|count| count == run.len()))
    }

    /// All of an intset that has just been opened, if it is whole and ascending.
    pub fn as_ints(&self) -> Option<Vec<i64>> {
        fn read<const N: usize, T: Into<i64>>(
            bytes: &[u8],
            int: impl Fn([u8; N]) -> T,
        ) -> Vec<i64> {
            bytes.as_chunks().0.iter().map(|&value| int(value).into()).collect()
        }
        let values = match self.width {
            2 => read(self.rest, i16::from_le_bytes),
            4 => read(self.rest, i32::from_le_bytes),
            _ => read(self.rest, i64::from_le_bytes),
        };
        let is_whole = self.claimed?.checked_mul(self.width) == Some(self.rest.len());
        (is_whole && values.is_sorted_by(|left, right| left < right)).then_some(values)
    }

    /// NaN for what is not a number.
    pub fn float(&mut self) -> Parsed<f64> {
        Ok(match self.cell()? {
            Cell::Bytes(bytes) => parse_float_lenient(bytes).unwrap_or(f64::NAN),
            Cell::Int(number) => number as f64,
        })
    }

    #[inline]
    fn cell(&mut self) -> Parsed<Cell<'a>> {
        let cell = match self.layout {
            Layout::Listpack => self.listpack_cell(),
            Layout::Ziplist => self.ziplist_cell(),
            Layout::Zipmap => self.zipmap_cell(),
            Layout::Intset => self.signed(self.width),
        };
        self.taken += 1;
        cell.ok_or_else(|| self.layout.malformed())
    }

    fn open(&mut self) -> Option<()> {
        let size = self.rest.len();
        match self.layout {
            Layout::Listpack | Layout::Ziplist => {
                self.unsigned(4).filter(|&claimed| claimed == size)?;
                if let Layout::Ziplist = self.layout {
                    self.unsigned(4)?;
                }
                self.claimed = Some(self.unsigned(2)?).filter(|&count| count != 0xffff);
            }
            Layout::Zipmap => {
                let pairs = self.byte()?;
                self.claimed = (pairs < LONG).then(|| 2 * usize::from(pairs));
            }
            Layout::Intset => {
                self.width = self.unsigned(4).filter(|width| matches!(width, 2 | 4 | 8))?;
                self.claimed = Some(self.unsigned(4)?);
                return Some(());
            }
        }
        (*self.rest.split_off_last()? == END).then_some(())
    }

    #[inline]
    fn listpack_cell(&mut self) -> Option<Cell<'a>> {
        let before = self.rest.len();
        let cell = match self.byte()? {
            tag @ ..0x80 => Cell::Int(tag.into()),
            tag @ 0x80..0xc0 => self.bytes((tag & 0x3f).into())?,
            // Thirteen bits, shifted up and down again to extend their sign.
            tag @ 0xc0..0xe0 => {
                Cell::Int((i16::from_be_bytes([tag, self.byte()?]) << 3 >> 3).into())
            }
            tag @ 0xe0..0xf0 => self.two_byte_string(tag & 0x0f)?,
            0xf0 => self.unsigned(4).and_then(|len| self.bytes(len))?,
            0xf1 => self.signed(2)?,
            0xf2 => self.signed(3)?,
            0xf3 => self.signed(4)?,
            0xf4 => self.signed(8)?,
            0xf5.. => return None,
        };
        // Seven bits to a byte. Redis 7.4 puts a zero before the largest size of some widths.
        let width = (before - self.rest.len()).ilog2() as usize / 7 + 1;
        self.bytes(width + usize::from(*self.rest.first()? == 0))?;
        Some(cell)
    }

    fn ziplist_cell(&mut self) -> Option<Cell<'a>> {
        self.short_or_long()?;
        match self.byte()? {
            tag @ ..0x40 => self.bytes(tag.into()),
            tag @ 0x40..0x80 => self.two_byte_string(tag & 0x3f),
            0x80..0xc0 => {
                let len = self.unsigned(4)? as u32;
                self.bytes(len.swap_bytes() as usize)
            }
            0xc0 => self.signed(2),
            0xd0 => self.signed(4),
            0xe0 => self.signed(8),
            0xf0 => self.signed(3),
            tag @ 0xf1..0xfe => Some(Cell::Int((tag - 0xf1).into())),
            0xfe => self.signed(1),
            _ => None,
        }
    }

    fn zipmap_cell(&mut self) -> Option<Cell<'a>> {
        let len = self.short_or_long()?;
        let is_value = self.taken % 2 == 1;
        let gap = if is_value { self.byte()? } else { 0 };
        let cell = self.bytes(len)?;
        self.bytes(gap.into())?;
        Some(cell)
    }

    fn short_or_long(&mut self) -> Option<usize> {
        match self.byte()? {
            END => None,
            LONG => self.unsigned(4),
            short => Some(short.into()),
        }
    }

    #[inline]
    fn two_byte_string(&mut self, high: u8) -> Option<Cell<'a>> {
        let len = u16::from_be_bytes([high, self.byte()?]);
        self.bytes(len.into())
    }

    #[inline]
    fn byte(&mut self) -> Option<u8> {
        self.rest.split_off_first().copied()
    }

    #[inline]
    fn bytes(&mut self, len: usize) -> Option<Cell<'a>> {
        self.rest.split_off(..len).map(Cell::Bytes)
    }

    #[inline]
    fn unsigned(&mut self, width: usize) -> Option<usize> {
        let bytes = self.rest.split_off(..width)?;
        Some(bytes.iter().rfold(0, |high, &byte| high << 8 | usize::from(byte)))
    }

    #[inline]
    fn signed(&mut self, width: usize) -> Option<Cell<'a>> {
        let (&top, lower) = self.rest.split_off(..width)?.split_last()?;
        let top = i64::from(top as i8);
        Some(Cell::Int(lower.iter().rfold(top, |high, &byte| high << 8 | i64::from(byte))))
    }
}
