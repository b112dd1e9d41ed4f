//! Elements as numbers, with the digits that Redis gets for them.

use super::element::Element;
use crate::text::{FloatText, LongDouble};

/// The text that Redis has kept as this double.
pub fn spell_double(value: f64) -> Vec<u8> {
    let mut text = FloatText::new(value).to_vec();
    if text.iter().all(|&byte| byte == b'-' || byte.is_ascii_digit()) {
        text.extend(b".0");
    }
    text
}

/// Redis keeps a decimal as a double if that spells it, and has two bits to spare for a tag. It then
/// has less precision than one that is read from its text.
fn as_double(text: &[u8]) -> Option<f64> {
    let is_decimal = text.iter().all(|byte| matches!(byte, b'0'..=b'9' | b'.' | b'-'));
    let value: f64 = str::from_utf8(text).ok().filter(|_| is_decimal)?.parse().ok()?;
    (value.to_bits().is_multiple_of(4) && spell_double(value) == text).then_some(value)
}

#[derive(Clone, Copy)]
pub enum Number {
    /// Small enough that a long double holds it exactly.
    Whole(i128),
    Long(LongDouble),
}

impl Number {
    #[inline]
    pub fn of(element: Element) -> Option<Self> {
        match element {
            Element::Int(value) => Some(Self::Whole(value.into())),
            Element::Text(text) => Self::parse(text),
        }
    }

    fn parse(text: &[u8]) -> Option<Self> {
        as_double(text).map(LongDouble::from).or_else(|| LongDouble::parse(text)).map(Self::Long)
    }

    pub fn long(self) -> LongDouble {
        match self {
            Self::Whole(value) => LongDouble::from_whole(value),
            Self::Long(value) => value,
        }
    }

    #[inline]
    pub fn plus(self, other: Self) -> Self {
        match (self, other) {
            (Self::Whole(one), Self::Whole(other)) if (one + other).unsigned_abs() >> 64 == 0 => {
                Self::Whole(one + other)
            }
            _ => Self::Long(self.long() + other.long()),
        }
    }

    #[inline]
    pub fn is_below(self, other: Self) -> bool {
        match (self, other) {
            (Self::Whole(one), Self::Whole(other)) => one < other,
            _ => self.long() < other.long(),
        }
    }

    /// Its whole part, if that is an `i64`.
    #[inline]
    pub fn truncated(self) -> Option<i64> {
        match self {
            Self::Whole(value) => value.try_into().ok(),
            Self::Long(value) => value.truncated(),
        }
    }
}
