//! Decimal integers.

use std::ops::Deref;

/// Parses the one way that an `i64` prints: no plus sign, leading zero, `-0` or space.
#[inline]
pub fn parse_int(text: &[u8]) -> Option<i64> {
    let (negative, digits) = match text {
        [b'0'] => return Some(0),
        [b'-', digits @ ..] => (true, digits),
        digits => (false, digits),
    };
    // Nineteen digits cannot overflow a `u64`.
    if !matches!(digits.first(), Some(b'1'..=b'9')) || digits.len() > 19 {
        return None;
    }
    let mut magnitude = 0u64;
    for digit in digits {
        magnitude = magnitude * 10 + u64::from(digit.is_ascii_digit().then(|| digit - b'0')?);
    }
    if negative { 0i64.checked_sub_unsigned(magnitude) } else { magnitude.try_into().ok() }
}

/// Parses as C's `strtoull` does, which Redis uses for cursors and stream IDs: leading space,
/// zeros and a sign are allowed. A plainly written negative number is not.
pub fn parse_unsigned_lenient(text: &[u8]) -> Option<u64> {
    if let Some(value) = parse_int(text) {
        return value.try_into().ok();
    }
    let text = str::from_utf8(super::skip_spaces(text)).ok()?;
    match text.strip_prefix('-') {
        Some(digits) if !digits.starts_with('+') => digits.parse().ok().map(u64::wrapping_neg),
        _ => text.parse().ok(),
    }
}

/// The digits of an integer, on the stack.
#[derive(Clone, Copy)]
pub struct IntText {
    bytes: [u8; 20],
    len: u8,
}

impl IntText {
    /// For integers of up to 64 bits.
    #[inline]
    pub fn new(value: impl itoa::Integer) -> Self {
        let mut buffer = itoa::Buffer::new();
        let digits = buffer.format(value).as_bytes();
        let mut bytes = [0; 20];
        bytes[..digits.len()].copy_from_slice(digits);
        Self { bytes, len: digits.len() as u8 }
    }
}

impl Deref for IntText {
    type Target = [u8];

    #[inline]
    fn deref(&self) -> &[u8] {
        &self.bytes[..self.len.into()]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn accepts_only_the_canonical_form() {
        for value in [0, 7, -7, i64::MAX, i64::MIN] {
            assert_eq!(parse_int(&IntText::new(value)), Some(value));
        }
        let too_wide = ["9223372036854775808", "-9223372036854775809", "99999999999999999999"];
        for text in ["", "-", "+1", "007", "-0", " 1", "1 ", "1.0"].into_iter().chain(too_wide) {
            assert_eq!(parse_int(text.as_bytes()), None, "{text}");
        }
    }

    #[test]
    fn cursors_are_lenient() {
        assert_eq!(parse_unsigned_lenient(b" +007"), Some(7));
        assert_eq!(parse_unsigned_lenient(b"18446744073709551615"), Some(u64::MAX));
        for text in ["", "-1", "1 ", "18446744073709551616"] {
            assert_eq!(parse_unsigned_lenient(text.as_bytes()), None, "{text}");
        }
    }
}
