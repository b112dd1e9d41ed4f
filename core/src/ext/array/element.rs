//! One string of an array.

use crate::text::{IntText, parse_int};

/// A string that spells an integer is kept as that integer, and as no other string is.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Element<'a> {
    Int(i64),
    Text(&'a [u8]),
}

impl<'a> Element<'a> {
    #[inline]
    pub fn new(text: &'a [u8]) -> Self {
        parse_int(text).map_or(Self::Text(text), Self::Int)
    }

    #[inline]
    pub fn with_text<R>(self, read: impl FnOnce(&[u8]) -> R) -> R {
        match self {
            Self::Int(value) => read(&IntText::new(value)),
            Self::Text(text) => read(text),
        }
    }

    /// Shows what a slice stores: a text as it is, or an integer in the fewest bytes that hold it.
    #[inline]
    pub fn with_stored<R>(self, read: impl FnOnce(&[u8]) -> R) -> R {
        match self {
            Self::Int(value) => {
                let zigzag = (value << 1 ^ value >> 63) as u64;
                read(&zigzag.to_le_bytes()[..bytes_in(zigzag)])
            }
            Self::Text(text) => read(text),
        }
    }

    #[inline]
    pub fn stored_len(self) -> usize {
        self.with_stored(<[u8]>::len)
    }

    #[inline]
    pub fn from_stored_int(zigzag: u64) -> Self {
        Self::Int((zigzag >> 1) as i64 ^ -((zigzag & 1) as i64))
    }
}

/// How many bytes a number has, less the zeros at its top.
#[inline]
pub fn bytes_in(number: u64) -> usize {
    (u64::BITS - number.leading_zeros()).div_ceil(8) as usize
}
