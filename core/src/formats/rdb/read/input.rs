//! The format's lengths and strings, read from bytes that may end anywhere.

use std::ops::Deref;

use super::{Cause, lzf};
use crate::config::MAX_BULK_BYTES;
use crate::formats::rdb::format::length;
use crate::text::IntText;

pub type Parsed<T = ()> = Result<T, Stop>;

/// Why a step was not taken.
pub enum Stop {
    /// The input would have to be at least this long.
    Needs(usize),
    Refused(Cause),
}

pub fn damaged(rule: &'static str) -> Stop {
    Stop::Refused(Cause::Damaged(rule))
}

pub fn unsupported(what: impl Into<String>) -> Stop {
    Stop::Refused(Cause::Unsupported(what.into()))
}

/// Refuses the input unless `holds`.
#[inline]
pub fn require(holds: bool, otherwise: &'static str) -> Parsed {
    if holds { Ok(()) } else { Err(damaged(otherwise)) }
}

/// A string, however it was stored.
pub enum Text<'a> {
    Plain(&'a [u8]),
    Spelled(IntText),
    Expanded(Vec<u8>),
}

impl Deref for Text<'_> {
    type Target = [u8];

    #[inline]
    fn deref(&self) -> &[u8] {
        match self {
            Self::Plain(bytes) => bytes,
            Self::Spelled(digits) => digits,
            Self::Expanded(bytes) => bytes,
        }
    }
}

pub struct Input<'a> {
    bytes: &'a [u8],
    at: usize,
    /// How much more its compressed strings may gain by expanding.
    room: usize,
}

impl<'a> Input<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self::within(bytes, usize::MAX)
    }

    pub fn within(bytes: &'a [u8], room: usize) -> Self {
        Self { bytes, at: 0, room }
    }

    #[inline]
    pub fn consumed(&self) -> &'a [u8] {
        &self.bytes[..self.at]
    }

    #[inline]
    pub fn take(&mut self, len: usize) -> Parsed<&'a [u8]> {
        let end = self.at.saturating_add(len);
        let Some(taken) = self.bytes.get(self.at..end) else { return Err(Stop::Needs(end)) };
        self.at = end;
        Ok(taken)
    }

    #[inline]
    pub fn array<const N: usize>(&mut self) -> Parsed<[u8; N]> {
        self.take(N).map(|bytes| bytes.as_chunks().0[0])
    }

    #[inline]
    pub fn byte(&mut self) -> Parsed<u8> {
        self.array().map(u8::from_le_bytes)
    }

    /// Unix time in milliseconds. `None` for -1, and zero for any other time before 1970.
    #[inline]
    pub fn time_ms(&mut self) -> Parsed<Option<u64>> {
        let time = i64::from_le_bytes(self.array()?);
        Ok((time != -1).then_some(time.max(0) as u64))
    }

    #[inline]
    pub fn length(&mut self) -> Parsed<u64> {
        let first = self.byte()?;
        self.length_from(first)
    }

    #[inline]
    fn length_from(&mut self, first: u8) -> Parsed<u64> {
        Ok(match first {
            ..length::BITS_14 => first.into(),
            length::BITS_14..length::BITS_32 => {
                u16::from_be_bytes([first - length::BITS_14, self.byte()?]).into()
            }
            length::BITS_32 => u32::from_be_bytes(self.array()?).into(),
            length::BITS_64 => u64::from_be_bytes(self.array()?),
            _ => return Err(damaged("a length has no known form")),
        })
    }

    #[inline]
    pub fn string(&mut self) -> Parsed<Text<'a>> {
        let number = match self.byte()? {
            length::INT_8 => i8::from_le_bytes(self.array()?).into(),
            length::INT_16 => i16::from_le_bytes(self.array()?).into(),
            length::INT_32 => i32::from_le_bytes(self.array()?),
            length::LZF => return self.compressed().map(Text::Expanded),
            first => {
                let len = string_len(self.length_from(first)?)?;
                return self.take(len).map(Text::Plain);
            }
        };
        Ok(Text::Spelled(IntText::new(number)))
    }

    fn compressed(&mut self) -> Parsed<Vec<u8>> {
        let (stored_len, len) = (string_len(self.length()?)?, string_len(self.length()?)?);
        let stored = self.take(stored_len)?;
        let is_sound = lzf::measure(stored) == Some(len);
        require(is_sound, "a compressed string does not expand to its length")?;
        let room = self.room.checked_sub(len.saturating_sub(stored_len));
        self.room = room.ok_or(Stop::Refused(Cause::NoRoom))?;
        lzf::expand(stored, len)
            .map_err(|_| unsupported(format!("a string of {len} bytes in the memory that it has")))
    }
}

#[inline]
fn string_len(claimed: u64) -> Parsed<usize> {
    require(claimed <= MAX_BULK_BYTES as u64, "a string claims 2 GB or more")?;
    Ok(claimed as usize)
}
