//! The values of a filter, and what its operators make of them.

use std::borrow::Cow;
use std::collections::BTreeSet;

use memchr::memmem;

use super::attributes::{items, unescaped};
use crate::text::parse_float_lenient;

/// Strings and lists are left as they are written, so no operand owns anything.
#[derive(Clone, Copy)]
pub enum Operand<'a> {
    Null,
    /// True is 1, and false is 0.
    Number(f64),
    /// What stands between the quotes.
    Text(&'a [u8]),
    /// With its brackets.
    List(&'a [u8]),
}

impl From<bool> for Operand<'_> {
    fn from(is_true: bool) -> Self {
        Self::Number(u8::from(is_true).into())
    }
}

impl Operand<'_> {
    pub fn is_true(self) -> bool {
        match self {
            Self::Null | Self::Text([]) => false,
            Self::Number(number) => number != 0.0,
            Self::Text(_) | Self::List(_) => true,
        }
    }

    /// Zero for what is not one and does not spell one.
    fn number(self) -> f64 {
        match self {
            Self::Number(number) => number,
            Self::Text(text) => parse_float_lenient(text).unwrap_or(0.0),
            Self::Null | Self::List(_) => 0.0,
        }
    }

    fn equals(self, other: Self) -> bool {
        match (self, other) {
            (Self::Text(one), Self::Text(other)) => unescaped(one) == unescaped(other),
            (Self::Null, rest) | (rest, Self::Null) => matches!(rest, Self::Null),
            _ => self.number() == other.number(),
        }
    }

    fn is_in(self, whole: Self) -> bool {
        match (self, whole) {
            (_, Self::List(list)) => items(list).any(|item| self.equals(item)),
            (Self::Text(part), Self::Text(whole)) => {
                memmem::find(&unescaped(whole), &unescaped(part)).is_some()
            }
            _ => false,
        }
    }
}

/// A list of numbers and strings, which may be thousands of IDs, ready to be searched.
#[derive(Default)]
pub struct Choices<'a> {
    texts: BTreeSet<Cow<'a, [u8]>>,
    numbers: BTreeSet<u64>,
    /// What the strings count as beside a number.
    spelled: BTreeSet<u64>,
}

impl<'a> Choices<'a> {
    pub fn new(list: &'a [u8]) -> Self {
        let mut this = Self::default();
        for item in items(list) {
            if let Operand::Text(text) = item {
                this.texts.insert(unescaped(text));
                this.spelled.insert(Self::key(item));
            } else {
                this.numbers.insert(Self::key(item));
            }
        }
        this
    }

    /// Adding zero makes minus zero the same as zero.
    fn key(operand: Operand) -> u64 {
        (operand.number() + 0.0).to_bits()
    }

    /// As [`Operand::is_in`].
    pub fn has(&self, operand: Operand) -> bool {
        let is_among = |keys: &BTreeSet<u64>| keys.contains(&Self::key(operand));
        match operand {
            Operand::Null => false,
            Operand::Text(text) => {
                self.texts.contains(&*unescaped(text)) || is_among(&self.numbers)
            }
            _ => is_among(&self.numbers) || is_among(&self.spelled),
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Operator {
    Or,
    And,
    Equal,
    Unequal,
    Above,
    AtLeast,
    Below,
    AtMost,
    In,
    Plus,
    Minus,
    Times,
    Over,
    Remainder,
    Power,
}

impl Operator {
    fn tightness(self) -> u8 {
        match self {
            Self::Or => 0,
            Self::And => 1,
            Self::Equal | Self::Unequal | Self::In => 2,
            Self::Above | Self::AtLeast | Self::Below | Self::AtMost => 2,
            Self::Plus | Self::Minus => 3,
            Self::Times | Self::Over | Self::Remainder => 4,
            Self::Power => 5,
        }
    }

    /// Whether it gets the operand that stands between it and `next`.
    pub fn acts_before(self, next: Self) -> bool {
        next != Self::Power && self.tightness() >= next.tightness()
    }

    pub fn apply<'a>(self, left: Operand, right: Operand) -> Operand<'a> {
        let compute =
            |with: fn(f64, f64) -> f64| Operand::Number(with(left.number(), right.number()));
        let compare = |with: fn(&f64, &f64) -> bool| with(&left.number(), &right.number()).into();
        match self {
            Self::Or => (left.is_true() || right.is_true()).into(),
            Self::And => (left.is_true() && right.is_true()).into(),
            Self::Equal => left.equals(right).into(),
            Self::Unequal => (!left.equals(right)).into(),
            Self::In => left.is_in(right).into(),
            Self::Above => compare(f64::gt),
            Self::AtLeast => compare(f64::ge),
            Self::Below => compare(f64::lt),
            Self::AtMost => compare(f64::le),
            Self::Plus => compute(|left, right| left + right),
            Self::Minus => compute(|left, right| left - right),
            Self::Times => compute(|left, right| left * right),
            Self::Over => compute(|left, right| left / right),
            Self::Remainder => compute(libm::fmod),
            Self::Power => compute(libm::pow),
        }
    }
}
