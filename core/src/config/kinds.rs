//! The kinds of value that a setting can take. Errors are in Redis's words where it has some.

use std::fmt::Display;
use std::ops::RangeInclusive;

use crate::text::parse_int;

pub const ANY_SIZE: RangeInclusive<i64> = 0..=i64::MAX;
pub const A_MEGABYTE_UP: RangeInclusive<i64> = 1 << 20..=i64::MAX;
pub const INT_MAX: i64 = i32::MAX as i64;

/// How a field of type `T` is read from text and shown as text.
pub trait Kind<T> {
    fn parse(&self, text: &str) -> Result<T, String>;
    fn show(&self, value: &T) -> String;
    /// What it takes, for the manual. The field only tells the compiler which `T` is meant.
    fn describe(&self, field: &T) -> String;

    /// False while leaving the setting out of a file means something that no value does.
    fn is_set(&self, _: &T) -> bool {
        true
    }
}

/// An integer field. On a 32-bit host, a size may not fit one.
pub trait Number: Display + TryFrom<i64> {
    const MAX: Self;
}

macro_rules! numbers {
    ($($type:ty)*) => { $(impl Number for $type { const MAX: Self = <$type>::MAX; })* };
}
numbers!(u8 u16 u32 u64 usize i32 i64);

fn within<T: Number>(value: i64, range: &RangeInclusive<i64>) -> Result<T, String> {
    let refusal = |max: &dyn Display| {
        format!("argument must be between {} and {max} inclusive", range.start())
    };
    if !range.contains(&value) {
        return Err(refusal(range.end()));
    }
    value.try_into().map_err(|_| refusal(&T::MAX))
}

fn describe_range(noun: &str, range: &RangeInclusive<i64>) -> String {
    match (*range.start(), *range.end()) {
        (..=0, INT_MAX..) => noun.into(),
        (min, INT_MAX..) => format!("{noun} from {min}"),
        (min, max) => format!("{noun} from {min} to {max}"),
    }
}

pub struct Integer(pub RangeInclusive<i64>);

impl<T: Number> Kind<T> for Integer {
    fn parse(&self, text: &str) -> Result<T, String> {
        let value = parse_int(text.as_bytes());
        within(value.ok_or("argument couldn't be parsed into an integer")?, &self.0)
    }

    fn show(&self, value: &T) -> String {
        value.to_string()
    }

    fn describe(&self, _: &T) -> String {
        describe_range("integer", &self.0)
    }
}

/// A size such as `100`, `1k` (1000) or `1kb` (1024).
pub struct Bytes(pub RangeInclusive<i64>);

impl<T: Number> Kind<T> for Bytes {
    fn parse(&self, text: &str) -> Result<T, String> {
        let (digits, unit) = text.split_at(text.bytes().take_while(u8::is_ascii_digit).count());
        let scale = match unit.to_ascii_lowercase().as_str() {
            "" | "b" => Some(1),
            "k" => Some(1_000),
            "kb" => Some(1 << 10),
            "m" => Some(1_000_000),
            "mb" => Some(1 << 20),
            "g" => Some(1_000_000_000),
            "gb" => Some(1 << 30),
            _ => None,
        };
        let size = scale.and_then(|scale| digits.parse::<i64>().ok()?.checked_mul(scale));
        within(size.ok_or("argument must be a memory value")?, &self.0)
    }

    fn show(&self, value: &T) -> String {
        value.to_string()
    }

    fn describe(&self, _: &T) -> String {
        describe_range("size", &self.0)
    }
}

/// One of several words, in any case. A value is shown as the first word that stands for it.
pub struct OneOf<T: 'static>(pub &'static [(&'static str, T)]);

pub const YES_NO: OneOf<bool> = OneOf(&[("yes", true), ("no", false)]);

impl<T: Copy + PartialEq> Kind<T> for OneOf<T> {
    fn parse(&self, text: &str) -> Result<T, String> {
        let found = self.0.iter().find(|(name, _)| name.eq_ignore_ascii_case(text));
        let names: Vec<_> = self.0.iter().map(|(name, _)| *name).collect();
        found.map(|(_, value)| *value).ok_or_else(|| match names[..] {
            ["yes", "no"] => "argument must be 'yes' or 'no'".into(),
            _ => format!("argument(s) must be one of the following: {}", names.join(", ")),
        })
    }

    fn show(&self, value: &T) -> String {
        self.0.iter().find(|(_, choice)| choice == value).map_or("", |(name, _)| name).into()
    }

    fn describe(&self, _: &T) -> String {
        self.0.iter().map(|(name, _)| format!("`{name}`")).collect::<Vec<_>>().join(", ")
    }
}

/// Any text, the empty one too.
pub struct Text;

impl Kind<String> for Text {
    fn parse(&self, text: &str) -> Result<String, String> {
        Ok(text.into())
    }

    fn show(&self, value: &String) -> String {
        value.clone()
    }

    fn describe(&self, _: &String) -> String {
        "text".into()
    }
}

/// A field that remembers whether it was ever set. Until then it shows as the second value.
pub struct Unset<K, T>(pub K, pub T);

impl<T, K: Kind<T>> Kind<Option<T>> for Unset<K, T> {
    fn parse(&self, text: &str) -> Result<Option<T>, String> {
        self.0.parse(text).map(Some)
    }

    fn show(&self, value: &Option<T>) -> String {
        self.0.show(value.as_ref().unwrap_or(&self.1))
    }

    fn describe(&self, _: &Option<T>) -> String {
        self.0.describe(&self.1)
    }

    fn is_set(&self, value: &Option<T>) -> bool {
        value.is_some()
    }
}

/// A kind of one setting's own.
pub struct Custom<T> {
    pub takes: &'static str,
    pub parse: fn(&str) -> Result<T, String>,
    pub show: fn(&T) -> String,
}

impl<T> Kind<T> for Custom<T> {
    fn parse(&self, text: &str) -> Result<T, String> {
        (self.parse)(text)
    }

    fn show(&self, value: &T) -> String {
        (self.show)(value)
    }

    fn describe(&self, _: &T) -> String {
        self.takes.into()
    }
}
