//! Reading a command's arguments one after another.

use crate::{Code, Error};

/// Why a word could not be read as what was wanted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BadWord {
    Missing,
    Malformed,
    OutOfBounds,
}

impl BadWord {
    pub fn text(self) -> &'static str {
        match self {
            Self::Missing => "Expected an argument, but none provided",
            Self::Malformed => "Could not convert argument to expected type",
            Self::OutOfBounds => "Value is outside acceptable bounds",
        }
    }

    /// The usual error, for a word that follows `option`.
    pub fn of(self, option: &str) -> Error {
        Error::new(Code::ParseArgs, format!("Bad arguments for {option}: {}", self.text()))
    }
}

/// A decimal or an infinity, with nothing around it. Never NaN.
pub fn parse_number(word: &[u8]) -> Option<f64> {
    let number: f64 = str::from_utf8(word).ok()?.parse().ok()?;
    let has_overflowed = number.is_infinite() && word.last().is_some_and(u8::is_ascii_digit);
    (!number.is_nan() && !has_overflowed).then_some(number)
}

/// The words that are yet to be read. One that cannot be read as asked stays.
#[derive(Clone, Copy)]
pub struct Words<'a>(pub &'a [&'a [u8]]);

impl<'a> Words<'a> {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn peek(&self) -> Option<&'a [u8]> {
        self.0.first().copied()
    }

    /// Passes the next word if it is this one, in any letter case.
    pub fn take(&mut self, keyword: &str) -> bool {
        self.read(|word| word.eq_ignore_ascii_case(keyword.as_bytes()).then_some(())).is_ok()
    }

    pub fn word(&mut self) -> Result<&'a [u8], BadWord> {
        self.read(Some)
    }

    pub fn number(&mut self) -> Result<f64, BadWord> {
        self.read(parse_number)
    }

    /// It may be written as any whole number, as `1e3` is.
    pub fn integer(&mut self) -> Result<i64, BadWord> {
        self.read(|word| {
            let whole = || parse_number(word).filter(|&it| it as i64 as f64 == it);
            str::from_utf8(word).ok()?.parse().ok().or_else(|| Some(whole()? as i64))
        })
    }

    /// An integer that is not negative. One too large for this machine's sizes is the largest.
    pub fn count(&mut self) -> Result<usize, BadWord> {
        let mut after = *self;
        let count = u64::try_from(after.integer()?).map_err(|_| BadWord::OutOfBounds)?;
        *self = after;
        Ok(count.try_into().unwrap_or(usize::MAX))
    }

    /// A count, and then so many words.
    pub fn list(&mut self) -> Result<&'a [&'a [u8]], BadWord> {
        let count = self.count()?;
        self.0.split_off(..count).ok_or(BadWord::Missing)
    }

    fn read<T>(&mut self, convert: impl FnOnce(&'a [u8]) -> Option<T>) -> Result<T, BadWord> {
        let (word, rest) = self.0.split_first().ok_or(BadWord::Missing)?;
        let value = convert(word).ok_or(BadWord::Malformed)?;
        self.0 = rest;
        Ok(value)
    }
}
