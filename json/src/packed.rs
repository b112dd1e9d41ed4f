//! A small value as one run of bytes. Its first byte is a tag, and numbers are little-endian.
//!
//! ```text
//! 00..7f   a string of that many bytes, of which none needs an escape
//! 80..df   an integer from 0 to 95
//! e0..e2   null, false, true
//! e3..e6   an integer: signed in 2, 4 or 8 bytes, or unsigned in 8
//! e7..ea   a float: half, bfloat16, single or double
//! f0, f1   a string, without and with bytes that need an escape: length (4), bytes
//! f2       an array:  count (1), length of the rest (2), elements
//! f3       an object: count (1), length of the rest (2), and each name before its value
//! ```
//!
//! So a value of any depth is passed over in one step, and an edit changes no head's width. All that
//! is within a packed value is packed, and the limits below hold of it. The bytes are never stored
//! or sent, and are read without checks.

use std::ops::Range;

use crate::number::{Number, Precision};

pub const MAX_BYTES: usize = 2048;
pub const MAX_ELEMENTS: usize = 255;
/// Beyond this, an index finds a name sooner than a scan.
pub const MAX_MEMBERS: usize = 64;

pub const HEAD_BYTES: usize = 4;
pub const TEXT_HEAD_BYTES: usize = 5;

const ZERO: u8 = 0x80;
pub const NULL: u8 = 0xe0;
pub const FALSE: u8 = 0xe1;
pub const TRUE: u8 = 0xe2;
const INT_16: u8 = 0xe3;
const INT_32: u8 = 0xe4;
const INT_64: u8 = 0xe5;
const UNSIGNED: u8 = 0xe6;
const HALF: u8 = 0xe7;
const BRAIN: u8 = 0xe8;
const SINGLE: u8 = 0xe9;
const DOUBLE: u8 = 0xea;
const PLAIN_TEXT: u8 = 0xf0;
pub const TEXT_TO_ESCAPE: u8 = 0xf1;
pub const ARRAY: u8 = 0xf2;
pub const OBJECT: u8 = 0xf3;

/// By tag. Zero where a length follows.
static SIZES: [u8; 256] = {
    let (mut sizes, mut tag) = ([0; 256], 0);
    while tag < PLAIN_TEXT {
        sizes[tag as usize] = match tag {
            ..ZERO => 1 + tag,
            INT_16 | HALF | BRAIN => 3,
            INT_32 | SINGLE => 5,
            INT_64 | UNSIGNED | DOUBLE => 9,
            _ => 1,
        };
        tag += 1;
    }
    sizes
};

#[inline(always)]
fn field<const N: usize>(bytes: &[u8], at: usize) -> [u8; N] {
    *bytes[at..].first_chunk().expect("a packed value is whole")
}

/// The size of the value that `bytes` begins with.
#[inline(always)]
pub fn size(bytes: &[u8]) -> usize {
    match SIZES[usize::from(bytes[0])] {
        0 if bytes[0] >= ARRAY => HEAD_BYTES + usize::from(u16::from_le_bytes(field(bytes, 2))),
        0 => TEXT_HEAD_BYTES + u32::from_le_bytes(field(bytes, 1)) as usize,
        size => size.into(),
    }
}

/// The first value, and what follows it.
#[inline(always)]
pub fn split(bytes: &[u8]) -> (&[u8], &[u8]) {
    bytes.split_at(size(bytes))
}

/// The size of the first `count` entries, which are members if they have names.
#[inline]
pub fn span(entries: &[u8], count: usize, has_names: bool) -> usize {
    (0..count << usize::from(has_names)).fold(0, |at, _| at + size(&entries[at..]))
}

#[inline(always)]
pub fn is_text(tag: u8) -> bool {
    matches!(tag, ..ZERO | PLAIN_TEXT | TEXT_TO_ESCAPE)
}

/// `string` is exactly one packed string.
#[inline(always)]
pub fn text(string: &[u8]) -> &[u8] {
    &string[if string[0] < ZERO { 1 } else { TEXT_HEAD_BYTES }..]
}

#[inline]
pub fn number(bytes: &[u8]) -> Option<Number> {
    let float = |precision: Precision, bits| Number::Float(precision.decode(bits), precision);
    Some(match bytes[0] {
        tag @ ZERO..NULL => Number::Int((tag - ZERO).into()),
        INT_16 => Number::Int(i16::from_le_bytes(field(bytes, 1)).into()),
        INT_32 => Number::Int(i32::from_le_bytes(field(bytes, 1)).into()),
        INT_64 => Number::Int(i64::from_le_bytes(field(bytes, 1))),
        UNSIGNED => Number::Unsigned(u64::from_le_bytes(field(bytes, 1))),
        HALF => float(Precision::Half, u16::from_le_bytes(field(bytes, 1)).into()),
        BRAIN => float(Precision::Brain, u16::from_le_bytes(field(bytes, 1)).into()),
        SINGLE => float(Precision::Single, u32::from_le_bytes(field(bytes, 1)).into()),
        DOUBLE => float(Precision::Double, u64::from_le_bytes(field(bytes, 1))),
        _ => return None,
    })
}

#[inline]
pub fn push_number(out: &mut Vec<u8>, number: Number) {
    let (tag, bits) = match number {
        Number::Int(small @ 0..96) => return out.push(ZERO + small as u8),
        Number::Int(value) if i16::try_from(value).is_ok() => (INT_16, value as u64),
        Number::Int(value) if i32::try_from(value).is_ok() => (INT_32, value as u64),
        Number::Int(value) => (INT_64, value as u64),
        Number::Unsigned(value) => (UNSIGNED, value),
        Number::Float(value, precision) => (HALF + precision as u8, precision.encode(value)),
    };
    // As in `push_start`.
    let end = out.len() + usize::from(SIZES[usize::from(tag)]);
    out.push(tag);
    out.extend_from_slice(&bits.to_le_bytes());
    out.truncate(end);
}

#[inline(always)]
pub fn needs_escape(byte: u8) -> bool {
    byte < b' ' || byte == b'"' || byte == b'\\'
}

/// How many bytes at the start need no escape.
#[inline(always)]
pub fn plain_len(text: &[u8]) -> usize {
    const ONES: u64 = u64::MAX / 0xff;
    let is_below = |word: u64, limit: u8| word.wrapping_sub(ONES * u64::from(limit)) & !word;
    let is_byte = |word: u64, byte: u8| is_below(word ^ (ONES * u64::from(byte)), 1);
    let mut len = 0;
    while let Some(&word) = text[len..].first_chunk() {
        let word = u64::from_le_bytes(word);
        // A borrow can mark a byte wrongly, but only above one that is marked rightly.
        let marks = (is_below(word, b' ') | is_byte(word, b'"') | is_byte(word, b'\\')) & ONES << 7;
        if marks != 0 {
            return len + marks.trailing_zeros() as usize / 8;
        }
        len += 8;
    }
    len + text[len..].iter().take_while(|&&byte| !needs_escape(byte)).count()
}

/// Appends the first `len` bytes. To copy a fixed number and drop some is quicker than to copy a few.
#[inline(always)]
pub fn push_start(out: &mut Vec<u8>, bytes: &[u8], len: usize) {
    match bytes.first_chunk::<16>() {
        Some(chunk) if len <= chunk.len() => {
            let end = out.len() + len;
            out.extend_from_slice(chunk);
            out.truncate(end);
        }
        _ => out.extend_from_slice(&bytes[..len]),
    }
}

/// The length of the string that has this tag, if it is a short one that needs no escape.
#[inline(always)]
pub fn short_text_len(tag: u8) -> Option<usize> {
    (tag < ZERO).then_some(tag.into())
}

/// A string's bytes, and perhaps more after them: see [`push_start`].
#[derive(Clone, Copy)]
pub struct Text<'a> {
    pub start: &'a [u8],
    pub len: usize,
    pub is_plain: bool,
}

impl<'a> Text<'a> {
    pub fn new(text: &'a [u8]) -> Self {
        Self { start: text, len: text.len(), is_plain: plain_len(text) == text.len() }
    }

    #[inline(always)]
    pub fn bytes(self) -> &'a [u8] {
        &self.start[..self.len]
    }
}

#[inline(always)]
pub fn push_text(out: &mut Vec<u8>, text: Text) {
    if text.is_plain && text.len < ZERO.into() {
        out.push(text.len as u8);
    } else {
        let len = u32::try_from(text.len).expect("a name is shorter than 4 GB");
        out.push(if text.is_plain { PLAIN_TEXT } else { TEXT_TO_ESCAPE });
        out.extend_from_slice(&len.to_le_bytes());
    }
    push_start(out, text.start, text.len);
}

pub fn string(text: &[u8]) -> Vec<u8> {
    let mut out = Vec::with_capacity(TEXT_HEAD_BYTES + text.len());
    push_text(&mut out, Text::new(text));
    out
}

#[inline]
pub fn head(tag: u8, count: usize, entry_bytes: usize) -> [u8; HEAD_BYTES] {
    [tag, count as u8, entry_bytes as u8, (entry_bytes >> 8) as u8]
}

#[inline(always)]
pub fn count(container: &[u8]) -> usize {
    container[1].into()
}

#[inline]
pub fn max_count(has_names: bool) -> usize {
    if has_names { MAX_MEMBERS } else { MAX_ELEMENTS }
}

/// Puts `parts` in the place of `range`.
#[inline]
pub fn replace(bytes: &mut Vec<u8>, range: Range<usize>, parts: &[&[u8]]) {
    let (old_len, added) = (bytes.len(), parts.iter().map(|part| part.len()).sum::<usize>());
    if added != range.len() {
        let new_len = old_len - range.len() + added;
        bytes.resize(old_len.max(new_len), 0);
        bytes.copy_within(range.end..old_len, range.start + added);
        bytes.truncate(new_len);
    }
    let mut at = range.start;
    for part in parts {
        bytes[at..at + part.len()].copy_from_slice(part);
        at += part.len();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_the_first_byte_that_needs_an_escape_wherever_it_is() {
        for (byte, at) in (0..=255).flat_map(|byte| (0..19).map(move |at| (byte, at))) {
            let mut text = *b" !#[]\x7f\x80\xff\xa2\xdc abcdefgh";
            text[at] = byte;
            assert_eq!(plain_len(&text), if needs_escape(byte) { at } else { text.len() });
        }
    }
}
