//! Reading arguments, with Redis's error for each way that one can be wrong.

use std::ops::{Deref, Range, RangeInclusive};

use super::{Args, Error, Outcome};
use crate::text::{LongDouble, parse_float, parse_int};

#[inline]
pub fn int(argument: &[u8]) -> Outcome<i64> {
    parse_int(argument).ok_or(Error::NOT_INTEGER)
}

pub fn int_within(argument: &[u8], range: RangeInclusive<i64>) -> Outcome<i64> {
    let (value, min, max) = (int(argument)?, range.start(), range.end());
    let refusal = || format!("ERR value is out of range, value must between {min} and {max}");
    if range.contains(&value) { Ok(value) } else { Err(Error::new(refusal())) }
}

/// What Redis reads into a C `int`.
pub fn int32(argument: &[u8]) -> Outcome<i32> {
    int_within(argument, i32::MIN.into()..=i32::MAX.into()).map(|value| value as i32)
}

/// An integer of at least `min`, with one error for everything else.
pub fn count_from(argument: &[u8], min: i64, error: Error) -> Outcome<usize> {
    parse_int(argument).filter(|&value| value >= min).map(to_usize).ok_or(error)
}

/// A count that is not negative, capped where `usize` has 32 bits.
#[inline]
pub fn to_usize(count: i64) -> usize {
    usize::try_from(count.max(0)).unwrap_or(usize::MAX)
}

#[inline]
pub fn float(argument: &[u8]) -> Outcome<f64> {
    parse_float(argument).ok_or(Error::NOT_FLOAT)
}

/// The positions that an inclusive range covers among `len` elements. Negative ends count from
/// the back.
pub fn index_range(start: i64, stop: i64, len: usize) -> Range<usize> {
    let resolve = |index: i64| if index < 0 { index + len as i64 } else { index };
    let end = to_usize(resolve(stop).saturating_add(1)).min(len);
    to_usize(resolve(start)).min(end)..end
}

/// The timeout of a blocking command, in seconds with a fraction. `None` is for ever.
pub fn timeout_seconds(argument: &[u8], now_ms: u64) -> Outcome<Option<u64>> {
    let seconds = LongDouble::parse(argument)
        .ok_or(Error::fixed("ERR timeout is not a float or out of range"))?;
    let beyond = if seconds.is_negative() { i64::MIN } else { i64::MAX };
    checked_timeout(seconds.seconds_to_millis().unwrap_or(beyond), now_ms)
}

pub fn timeout_millis(argument: &[u8], now_ms: u64) -> Outcome<Option<u64>> {
    let millis = parse_int(argument);
    checked_timeout(
        millis.ok_or(Error::fixed("ERR timeout is not an integer or out of range"))?,
        now_ms,
    )
}

fn checked_timeout(millis: i64, now_ms: u64) -> Outcome<Option<u64>> {
    let millis = u64::try_from(millis).map_err(|_| Error::fixed("ERR timeout is negative"))?;
    if millis.saturating_add(now_ms) > i64::MAX as u64 {
        return Err(Error::fixed("ERR timeout is out of range"));
    }
    Ok((millis > 0).then_some(millis))
}

/// The shared tail of LMPOP, ZMPOP and their blocking forms: `numkeys key… END [COUNT count]`.
pub struct MultiPop<'a> {
    pub keys: Args<'a>,
    /// The end was the first of the two that the command knows.
    pub is_first_end: bool,
    pub count: usize,
}

impl<'a> MultiPop<'a> {
    pub fn parse(args: Args<'a>, ends: [&str; 2]) -> Outcome<Self> {
        let key_count =
            count_from(args[0], 1, Error::fixed("ERR numkeys should be greater than 0"))?;
        let (keys, rest) = args[1..].split_at_checked(key_count).ok_or(Error::SYNTAX)?;
        let mut options = Options::new(rest);
        let end = options.keyword().filter(|end| ends.contains(&&**end)).ok_or(Error::SYNTAX)?;
        let mut count = None;
        while let Some(option) = options.keyword() {
            if &*option != "COUNT" || count.is_some() {
                return Err(Error::SYNTAX);
            }
            let refusal = Error::fixed("ERR count should be greater than 0");
            count = Some(count_from(options.value()?, 1, refusal)?);
        }
        Ok(Self { keys, is_first_end: &*end == ends[0], count: count.unwrap_or(1) })
    }
}

/// An argument in upper case, to match against keywords. What cannot be one is empty.
pub struct Keyword {
    bytes: [u8; 24],
    len: usize,
}

impl Keyword {
    #[inline]
    pub fn new(argument: &[u8]) -> Self {
        let mut keyword = Self { bytes: [0; 24], len: 0 };
        if let Some(bytes) = keyword.bytes.get_mut(..argument.len()) {
            bytes.copy_from_slice(argument);
            keyword.bytes.make_ascii_uppercase();
            keyword.len = argument.len();
        }
        keyword
    }
}

impl Deref for Keyword {
    type Target = str;

    #[inline]
    fn deref(&self) -> &str {
        str::from_utf8(&self.bytes[..self.len]).unwrap_or("")
    }
}

#[inline]
pub fn is_keyword(argument: &[u8], keyword: &str) -> bool {
    argument.eq_ignore_ascii_case(keyword.as_bytes())
}

/// Walks the options at the end of a request.
pub struct Options<'a> {
    pub rest: Args<'a>,
}

impl<'a> Options<'a> {
    #[inline]
    pub fn new(rest: Args<'a>) -> Self {
        Self { rest }
    }

    #[inline]
    pub fn keyword(&mut self) -> Option<Keyword> {
        self.rest.split_off_first().map(|argument| Keyword::new(argument))
    }

    /// The next argument, which the option before it requires.
    #[inline]
    pub fn value(&mut self) -> Outcome<&'a [u8]> {
        self.rest.split_off_first().copied().ok_or(Error::SYNTAX)
    }
}

/// How a deadline is written: EX, PX, EXAT or PXAT, and the commands of those meanings.
#[derive(Clone, Copy, PartialEq)]
pub enum TimeUnit {
    Seconds,
    Millis,
    UnixSeconds,
    UnixMillis,
}

impl TimeUnit {
    pub fn from_option(option: &str) -> Option<Self> {
        match option {
            "EX" => Some(Self::Seconds),
            "PX" => Some(Self::Millis),
            "EXAT" => Some(Self::UnixSeconds),
            "PXAT" => Some(Self::UnixMillis),
            _ => None,
        }
    }

    /// As Unix time in milliseconds, unless that overflows.
    pub fn deadline(self, amount: i64, now_ms: u64) -> Option<i64> {
        match self {
            Self::Seconds => amount.checked_mul(1000)?.checked_add(now_ms as i64),
            Self::Millis => amount.checked_add(now_ms as i64),
            Self::UnixSeconds => amount.checked_mul(1000),
            Self::UnixMillis => Some(amount),
        }
    }
}
