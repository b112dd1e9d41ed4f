//! One element: a head, the bytes of a string, and a tail that gives the size of those two.
//!
//! | head | holds |
//! |---|---|
//! | `0xxxxxxx` | an integer up to 127 |
//! | `10xxxxxx` | the length of a string up to 63 |
//! | `110xxxxx`, 1 byte | a signed integer of 13 bits, high bits first |
//! | `1110xxxx`, 1 byte | the length of a string up to 4095, high bits first |
//! | `0xf0`, 4 bytes | the length of a string, little-endian |
//! | `0xf1` to `0xf4`, then 2, 3, 4 or 8 bytes | a signed integer, little-endian |
//!
//! These are the entries of Redis's listpack. Lists of numbers are as small as there, and byte
//! limits are reached at the same element. The tail has seven bits to a byte and is read
//! backwards. A string has only one encoding, so elements are compared without being decoded.

use crate::text::{IntText, parse_int};

const SHORT_STRING: u8 = 0x80;
const SMALL_INT: u8 = 0xc0;
const MEDIUM_STRING: u8 = 0xe0;
const LONG_STRING: u8 = 0xf0;
const WIDE_INT: u8 = 0xf1;
/// The bytes after `WIDE_INT`, and after each of the next three heads.
const INT_WIDTHS: [usize; 4] = [2, 3, 4, 8];

/// A string that is ready to be stored or searched for. It borrows the bytes that it is made of.
pub struct Encoded<'a> {
    head: [u8; 9],
    head_len: usize,
    body: &'a [u8],
    tail: [u8; 5],
    tail_len: usize,
}

impl<'a> Encoded<'a> {
    #[inline(always)]
    pub fn new(text: &'a [u8]) -> Self {
        match parse_int(text) {
            Some(value) => Self::int(value),
            None => Self::assemble(string_head(text.len() as u64), text),
        }
    }

    #[inline]
    pub fn int(value: i64) -> Self {
        Self::assemble(int_head(value), &[])
    }

    #[inline(always)]
    fn assemble((first, rest, rest_len): Head, body: &'a [u8]) -> Self {
        let mut head = [first; 9];
        head[1..].copy_from_slice(&rest.to_le_bytes());
        let size = 1 + rest_len + body.len();
        let (mut tail, tail_len) = ([0; 5], tail_len(size));
        for (at, byte) in tail[..tail_len].iter_mut().enumerate() {
            let continues = if at == 0 { 0 } else { 0x80 };
            *byte = (size >> (7 * (tail_len - 1 - at))) as u8 & 0x7f | continues;
        }
        Self { head, head_len: 1 + rest_len, body, tail, tail_len }
    }

    #[inline]
    pub fn parts(&self) -> [&[u8]; 3] {
        [&self.head[..self.head_len], self.body, &self.tail[..self.tail_len]]
    }

    #[inline(always)]
    pub fn append_to(&self, bytes: &mut Vec<u8>) {
        // Copies of a fixed size, cut short afterwards, need no call.
        let start = bytes.len();
        bytes.extend_from_slice(&self.head);
        bytes.truncate(start + self.head_len);
        if !self.body.is_empty() {
            bytes.extend_from_slice(self.body);
        }
        bytes.extend_from_slice(&self.tail);
        bytes.truncate(start + self.size());
    }

    /// `place` has the element's size.
    #[inline]
    pub(super) fn write_to(&self, place: &mut [u8]) {
        let (head, rest) = place.split_at_mut(self.head_len);
        let (body, tail) = rest.split_at_mut(self.body.len());
        body.copy_from_slice(self.body);
        if let ([head], [tail]) = (&mut *head, &mut *tail) {
            // The usual case, which needs no call to copy a byte.
            (*head, *tail) = (self.head[0], self.tail[0]);
        } else {
            head.copy_from_slice(&self.head[..self.head_len]);
            tail.copy_from_slice(&self.tail[..self.tail_len]);
        }
    }

    #[inline]
    pub(super) fn size(&self) -> usize {
        self.head_len + self.body.len() + self.tail_len
    }
}

/// A head's first byte, the rest as a little-endian number, and how many bytes the rest has.
type Head = (u8, u64, usize);

#[inline]
fn string_head(len: u64) -> Head {
    match len {
        0..64 => (SHORT_STRING | len as u8, 0, 0),
        64..4096 => (MEDIUM_STRING | (len >> 8) as u8, len, 1),
        _ => (LONG_STRING, len, 4),
    }
}

#[inline]
fn int_head(value: i64) -> Head {
    match value {
        0..128 => (value as u8, 0, 0),
        -4096..4096 => (SMALL_INT | (value >> 8) as u8 & 0x1f, value as u64, 1),
        _ => {
            let is_too_narrow = |&&width: &&usize| sign_extend(value as u64, 8 * width) != value;
            let class = INT_WIDTHS.iter().take_while(is_too_narrow).count();
            (WIDE_INT + class as u8, value as u64, INT_WIDTHS[class])
        }
    }
}

#[inline]
fn sign_extend(value: u64, bits: usize) -> i64 {
    (value as i64) << (64 - bits) >> (64 - bits)
}

#[inline]
fn little_endian(bytes: &[u8]) -> u64 {
    bytes.iter().rev().fold(0, |value, &byte| value << 8 | u64::from(byte))
}

#[inline]
fn tail_len(size: usize) -> usize {
    if size < 128 { 1 } else { size.ilog2() as usize / 7 + 1 }
}

/// The head and body of a stored element.
#[derive(Clone, Copy)]
pub struct Element<'a>(&'a [u8]);

impl<'a> Element<'a> {
    /// Takes the first element off `bytes`.
    #[inline]
    pub(super) fn split_first(bytes: &mut &'a [u8]) -> Self {
        let element = Self::first(bytes).expect("a run is made of whole elements");
        *bytes = &bytes[element.size()..];
        element
    }

    #[inline(always)]
    fn first(bytes: &'a [u8]) -> Option<Self> {
        let size = match *bytes.first()? {
            0..SHORT_STRING => 1,
            first @ SHORT_STRING..SMALL_INT => 1 + usize::from(first & 0x3f),
            SMALL_INT..MEDIUM_STRING => 2,
            first @ MEDIUM_STRING..LONG_STRING => {
                2 + usize::from(u16::from_be_bytes([first & 0x0f, *bytes.get(1)?]))
            }
            LONG_STRING => (little_endian(bytes.get(1..5)?) as usize).checked_add(5)?,
            first => 1 + INT_WIDTHS.get(usize::from(first - WIDE_INT))?,
        };
        bytes.get(..size).map(Self)
    }

    /// What follows the first element of bytes from elsewhere, if that is encoded as it would be here.
    #[inline]
    pub(super) fn skip_checked(bytes: &'a [u8]) -> Option<&'a [u8]> {
        let expected = Self::first(bytes)?.content().map_or_else(Encoded::new, Encoded::int);
        let [head, body, tail] = expected.parts();
        let (found, rest) = bytes.split_at_checked(expected.size())?;
        let starts_with = |bytes: &[u8], part: &[u8]| bytes.iter().zip(part).all(|(a, b)| a == b);
        (starts_with(found, head) && starts_with(&found[head.len() + body.len()..], tail))
            .then_some(rest)
    }

    /// Takes the last element off `bytes`.
    #[inline]
    pub(super) fn split_last(bytes: &mut &'a [u8]) -> Self {
        let (mut size, mut end) = (0, bytes.len());
        for group in 0.. {
            end -= 1;
            size |= usize::from(bytes[end] & 0x7f) << (7 * group);
            if bytes[end] < 0x80 {
                break;
            }
        }
        let (rest, element) = bytes[..end].split_at(end - size);
        *bytes = rest;
        Self(element)
    }

    /// The bytes that it takes up in a run.
    #[inline]
    pub(super) fn size(self) -> usize {
        self.0.len() + tail_len(self.0.len())
    }

    #[inline]
    pub fn equals(self, other: &Encoded) -> bool {
        let [head, body, _] = other.parts();
        // Elements tend to share a prefix, so the last byte rejects most without a call to memcmp.
        self.0.len() == head.len() + body.len()
            && self.0.last() == body.last().or(head.last())
            && self.0.split_at(head.len()) == (head, body)
    }

    /// Lends out the string, which for an integer has to be spelt first.
    #[inline]
    pub fn with_text<R>(self, read: impl FnOnce(&[u8]) -> R) -> R {
        match self.content() {
            Ok(value) => read(&IntText::new(value)),
            Err(text) => read(text),
        }
    }

    /// An integer, or else a string.
    #[inline(always)]
    fn content(self) -> Result<i64, &'a [u8]> {
        let (first, rest) = (self.0[0], &self.0[1..]);
        match first {
            SHORT_STRING..SMALL_INT => Err(rest),
            MEDIUM_STRING..LONG_STRING => Err(&rest[1..]),
            LONG_STRING => Err(&rest[4..]),
            0..SHORT_STRING => Ok(first.into()),
            SMALL_INT..MEDIUM_STRING => Ok(sign_extend(little_endian(&[rest[0], first]), 13)),
            WIDE_INT.. => Ok(sign_extend(little_endian(rest), 8 * rest.len())),
        }
    }
}
