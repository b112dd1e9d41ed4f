//! Reading JSON text, as RFC 8259 defines it, in one pass and straight into the packed form.
//!
//! An error's words and position are those that RedisJSON gives for the same text.

use std::fmt;

use crate::builder::{Builder, Container};
use crate::document::Document;
use crate::index::Seed;
use crate::number::{Number, Precision};
use crate::packed::{self, Text};
use crate::print::PRECISION_MARKS;

#[derive(Debug, PartialEq)]
pub struct SyntaxError {
    fault: &'static str,
    line: usize,
    /// In bytes.
    column: usize,
}

impl fmt::Display for SyntaxError {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{} at line {} column {}", self.fault, self.line, self.column)
    }
}

impl std::error::Error for SyntaxError {}

const NO_VALUE: &str = "EOF while parsing a value";
const UNENDED_STRING: &str = "EOF while parsing a string";
const UNENDED_OBJECT: &str = "EOF while parsing an object";
const UNENDED_ARRAY: &str = "EOF while parsing a list";
const BAD_NUMBER: &str = "invalid number";
const BAD_ESCAPE: &str = "invalid escape";
const LONE_SURROGATE: &str = "lone leading surrogate in hex escape";
const TOO_DEEP: &str = "recursion limit exceeded";

/// Fewer digits than there are of these fit in an `i64`. A double holds each of them exactly.
const POWERS_OF_TEN: [f64; 19] = [
    1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16,
    1e17, 1e18,
];

/// What becomes of the numbers that an array begins with.
#[derive(Clone, Copy)]
enum Arrays {
    Exact,
    Rounded(Precision),
    /// As [`PRECISION_MARKS`] say.
    Marked,
}

impl Document {
    pub fn parse(text: &str, seed: Seed) -> Result<Self, SyntaxError> {
        parse(text, Arrays::Exact, seed)
    }

    /// Rounds the numbers that each array begins with. One that holds nothing else takes less room.
    pub fn parse_rounded(
        text: &str,
        precision: Precision,
        seed: Seed,
    ) -> Result<Self, SyntaxError> {
        parse(text, Arrays::Rounded(precision), seed)
    }

    /// Reads what an [`Archiver`](crate::Archiver) wrote, or any JSON without white space.
    pub fn parse_archive(text: &str, seed: Seed) -> Result<Self, SyntaxError> {
        parse(text, Arrays::Marked, seed)
    }
}

fn parse(source: &str, arrays: Arrays, seed: Seed) -> Result<Document, SyntaxError> {
    let (text, builder) = (source.as_bytes(), Builder::new(source.len(), seed));
    let mut parser =
        Parser { source, text, at: 0, arrays, builder, unescaped: Vec::new(), fault: "" };
    match parser.whole() {
        Some(()) => Ok(parser.builder.finish()),
        None => {
            let read = &text[..parser.at.min(text.len())];
            let column = read.iter().rev().take_while(|&&byte| byte != b'\n').count();
            let line = 1 + read.iter().filter(|&&byte| byte == b'\n').count();
            Err(SyntaxError { fault: parser.fault, line, column })
        }
    }
}

/// A method that gives `None` has set `fault`, and left `at` just past the byte to blame.
struct Parser<'a> {
    source: &'a str,
    text: &'a [u8],
    at: usize,
    arrays: Arrays,
    builder: Builder,
    /// The last string that had escapes.
    unescaped: Vec<u8>,
    fault: &'static str,
}

impl<'a> Parser<'a> {
    #[cold]
    fn fail<T>(&mut self, fault: &'static str) -> Option<T> {
        self.fault = fault;
        None
    }

    /// Blames the next byte, or says `at_end` if there is none.
    #[cold]
    fn refuse<T>(&mut self, fault: &'static str, at_end: &'static str) -> Option<T> {
        self.at += 1;
        self.fail(if self.at > self.text.len() { at_end } else { fault })
    }

    #[inline(always)]
    fn peek(&self) -> Option<u8> {
        self.text.get(self.at).copied()
    }

    #[inline(always)]
    fn take(&mut self, byte: u8) -> bool {
        let is_next = self.peek() == Some(byte);
        self.at += usize::from(is_next);
        is_next
    }

    /// Passes white space, and gives the byte after it.
    #[inline(always)]
    fn next_token(&mut self) -> Option<u8> {
        loop {
            match self.peek()? {
                b' ' | b'\n' | b'\t' | b'\r' => self.at += 1,
                byte => return Some(byte),
            }
        }
    }

    #[inline(always)]
    fn take_token(&mut self, byte: u8) -> bool {
        self.take(byte) || self.next_token().is_some() && self.take(byte)
    }

    fn whole(&mut self) -> Option<()> {
        self.value()?;
        self.next_token().map_or(Some(()), |_| self.refuse("trailing characters", ""))
    }

    #[inline(always)]
    fn value(&mut self) -> Option<()> {
        match self.next_token() {
            Some(b'"') => match self.string()? {
                Some(plain) => self.builder.text(plain),
                None => self.builder.text(Text::new(&self.unescaped)),
            },
            Some(b'-' | b'0'..=b'9') => {
                let number = self.number()?;
                self.builder.number(number);
            }
            Some(b'{') => self.object()?,
            Some(b'[') => self.array()?,
            Some(b't') => self.word(b"true").map(|()| self.builder.bool(true))?,
            Some(b'f') => self.word(b"false").map(|()| self.builder.bool(false))?,
            Some(b'n') => self.word(b"null").map(|()| self.builder.null())?,
            _ => return self.refuse("expected value", NO_VALUE),
        }
        Some(())
    }

    fn word(&mut self, word: &[u8]) -> Option<()> {
        let is_there = word.iter().all(|&letter| self.take(letter));
        if is_there { Some(()) } else { self.refuse("expected ident", NO_VALUE) }
    }

    /// Passes what follows an entry, and says whether another comes.
    #[inline(always)]
    fn has_more(&mut self, close: u8) -> Option<bool> {
        if !self.take_token(b',') {
            return match close {
                _ if self.take(close) => Some(false),
                b']' => self.refuse("expected `,` or `]`", UNENDED_ARRAY),
                _ => self.refuse("expected `,` or `}`", UNENDED_OBJECT),
            };
        }
        match self.next_token() {
            Some(byte) if byte != close => Some(true),
            _ => self.refuse("trailing comma", NO_VALUE),
        }
    }

    fn object(&mut self) -> Option<()> {
        let mut object = self.builder.open(true).or_else(|| self.refuse(TOO_DEEP, ""))?;
        self.at += 1;
        let mut has_more = !self.take_token(b'}');
        while has_more {
            if self.peek() != Some(b'"') {
                return self.refuse("key must be a string", UNENDED_OBJECT);
            }
            match self.string()? {
                Some(plain) => self.builder.key(&mut object, plain),
                None => self.builder.key(&mut object, Text::new(&self.unescaped)),
            }
            if !self.take_token(b':') {
                return self.refuse("expected `:`", UNENDED_OBJECT);
            }
            self.value()?;
            self.builder.end_entry(&mut object);
            has_more = self.has_more(b'}')?;
        }
        self.builder.close(object);
        Some(())
    }

    fn array(&mut self) -> Option<()> {
        let mut array = self.builder.open(false).or_else(|| self.refuse(TOO_DEEP, ""))?;
        self.at += 1;
        let precision = match self.arrays {
            Arrays::Exact => None,
            Arrays::Rounded(precision) => Some(precision),
            Arrays::Marked => {
                PRECISION_MARKS.iter().find(|mark| self.peek() == Some(mark.1)).map(|mark| mark.0)
            }
        };
        if self.next_token().is_none() {
            return self.fail(UNENDED_ARRAY);
        }
        let mut has_more = !self.take(b']');
        if let Some(precision) = precision.filter(|_| has_more) {
            has_more = self.rounded_elements(&mut array, precision)?;
        }
        while has_more {
            self.value()?;
            self.builder.end_entry(&mut array);
            has_more = self.has_more(b']')?;
        }
        self.builder.close(array);
        Some(())
    }

    /// Reads elements for as long as they are numbers, and says whether others follow.
    #[inline(never)]
    fn rounded_elements(&mut self, array: &mut Container, precision: Precision) -> Option<bool> {
        let starts_other_value = |byte: &&u8| b"]\"[{tfn".contains(byte);
        let is_all_numbers = self.text[self.at..].iter().find(starts_other_value) == Some(&b']');
        while let Some(b'-' | b'0'..=b'9') = self.peek() {
            let Some(number) = Number::rounded(self.number()?.as_f64(), precision) else {
                // The blame falls after the comma or the bracket.
                _ = self.take_token(b']') || self.take(b',') && self.next_token().is_some();
                return self.fail(match precision {
                    Precision::Half => "value out of range for F16",
                    Precision::Brain => "value out of range for BF16",
                    Precision::Single | Precision::Double => "value out of range for F32",
                });
            };
            self.builder.number(if is_all_numbers { number } else { number.widened() });
            self.builder.end_entry(array);
            if !self.has_more(b']')? {
                return Some(false);
            }
        }
        Some(true)
    }

    /// Reads a string from its first quote. Gives its text if that has no escapes, and otherwise
    /// leaves it in `unescaped`.
    #[inline(always)]
    fn string(&mut self) -> Option<Option<Text<'a>>> {
        self.at += 1;
        let plain = self.plain_text();
        if self.take(b'"') {
            Some(Some(plain))
        } else {
            self.unescape(plain.bytes()).map(|()| None)
        }
    }

    #[inline(always)]
    fn plain_text(&mut self) -> Text<'a> {
        let start = &self.text[self.at..];
        let len = packed::plain_len(start);
        self.at += len;
        Text { start, len, is_plain: true }
    }

    #[inline(never)]
    fn unescape(&mut self, start: &[u8]) -> Option<()> {
        self.unescaped.clear();
        self.unescaped.extend_from_slice(start);
        while !self.take(b'"') {
            if !self.take(b'\\') {
                let fault = "control character (\\u0000-\\u001F) found while parsing a string";
                return self.refuse(fault, UNENDED_STRING);
            }
            if let Some(at) = b"\"\\/bfnrt".iter().position(|&letter| self.take(letter)) {
                self.unescaped.push(b"\"\\/\x08\x0c\n\r\t"[at]);
            } else if self.take(b'u') {
                let letter = self.code_point()?;
                self.unescaped.extend_from_slice(letter.encode_utf8(&mut [0; 4]).as_bytes());
            } else {
                return self.refuse(BAD_ESCAPE, UNENDED_STRING);
            }
            let plain = self.plain_text();
            self.unescaped.extend_from_slice(plain.bytes());
        }
        Some(())
    }

    /// What follows `\u`, with the second half of a surrogate pair.
    fn code_point(&mut self) -> Option<char> {
        let mut units = [self.code_unit()?, 0];
        if (0xd800..0xdc00).contains(&units[0]) {
            if !(self.take(b'\\') && self.take(b'u')) {
                return self.refuse("unexpected end of hex escape", UNENDED_STRING);
            }
            units[1] = self.code_unit()?;
        }
        char::decode_utf16(units).next().and_then(Result::ok).or_else(|| self.fail(LONE_SURROGATE))
    }

    fn code_unit(&mut self) -> Option<u16> {
        let digits = self.text.get(self.at..self.at + 4);
        self.at += 4;
        let digits = digits.or_else(|| self.fail(UNENDED_STRING))?;
        let add = |unit: u16, &digit: &u8| Some(unit << 4 | char::from(digit).to_digit(16)? as u16);
        digits.iter().try_fold(0, add).or_else(|| self.fail(BAD_ESCAPE))
    }

    /// Reads one digit or more onto `value`, which may wrap, and says how many.
    #[inline(always)]
    fn digits(&mut self, value: &mut u64) -> Option<usize> {
        let start = self.at;
        while let Some(digit @ b'0'..=b'9') = self.peek() {
            *value = value.wrapping_mul(10).wrapping_add((digit - b'0').into());
            self.at += 1;
        }
        if self.at == start { self.refuse(BAD_NUMBER, NO_VALUE) } else { Some(self.at - start) }
    }

    fn number(&mut self) -> Option<Number> {
        let (start, is_negative, mut significand) = (self.at, self.take(b'-'), 0);
        if let Some([b'0', b'0'..=b'9']) = self.text[self.at..].first_chunk() {
            self.at += 2;
            return self.fail(BAD_NUMBER);
        }
        let whole_digits = self.digits(&mut significand)?;
        let decimals = if self.take(b'.') { self.digits(&mut significand)? } else { 0 };
        let has_exponent = self.take(b'e') || self.take(b'E');
        if has_exponent {
            _ = self.take(b'+') || self.take(b'-');
            self.digits(&mut 0)?;
        } else if whole_digits + decimals < POWERS_OF_TEN.len() {
            // `-0` is a float, since no integer has that sign.
            if decimals == 0 && !(is_negative && significand == 0) {
                let size = significand as i64;
                return Some(Number::Int(if is_negative { -size } else { size }));
            }
            // Both parts are exact, so their quotient is rounded correctly.
            if significand < 1 << f64::MANTISSA_DIGITS {
                let size = significand as f64 / POWERS_OF_TEN[decimals];
                return Some(Number::Float(
                    if is_negative { -size } else { size },
                    Precision::Double,
                ));
            }
        }
        let text = &self.source[start..self.at];
        let integer = || text.parse().map(Number::Int).or(text.parse().map(Number::Unsigned)).ok();
        let float = || Number::rounded(text.parse().ok()?, Precision::Double);
        let number = (decimals == 0 && !has_exponent).then(integer).flatten().or_else(float);
        number.or_else(|| self.fail("number out of range"))
    }
}
