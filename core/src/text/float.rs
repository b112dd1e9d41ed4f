//! Doubles: C's `strtod` on the way in, Redis's notation on the way out.

use std::ops::Deref;

use rustc_apfloat::{Float, Round, ieee::Double};

use super::grisu::decimal_digits;
use super::integer::{IntText, parse_int};

/// Parses a score or an increment. NaN, space around the number, and a number too large or too
/// small to be a double are all refused.
#[inline]
pub fn parse_float(text: &[u8]) -> Option<f64> {
    if let Some(integer) = parse_int(text) {
        return Some(integer as f64);
    }
    let value = parse_literal(text)?;
    (!is_out_of_range(text, value.is_infinite(), value == 0.0)).then_some(value)
}

/// Parses the bound of a range, where Redis checks less: leading space is skipped, nothing at all
/// is zero, and a number out of range becomes infinity or zero.
pub fn parse_float_lenient(text: &[u8]) -> Option<f64> {
    if text.is_empty() { Some(0.0) } else { parse_literal(super::skip_spaces(text)) }
}

fn parse_literal(text: &[u8]) -> Option<f64> {
    let text = str::from_utf8(text).ok()?;
    let hex = || parse_hex::<Double>(text).map(|value| f64::from_bits(value.to_bits() as u64));
    text.parse().ok().or_else(hex).filter(|value| !value.is_nan())
}

/// Parses C's hexadecimal notation, such as `0x1.8p3` or `0x10`.
pub(super) fn parse_hex<F: Float>(text: &str) -> Option<F> {
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    unsigned.get(..2).filter(|prefix| prefix.eq_ignore_ascii_case("0x"))?;
    let exponent = if text.contains(['p', 'P']) { "" } else { "p0" };
    Some(F::from_str_r(&format!("{text}{exponent}"), Round::NearestTiesToEven).ok()?.value)
}

/// Whether a valid literal came out as infinity or zero although it spells neither.
pub(super) fn is_out_of_range(text: &[u8], is_infinite: bool, is_zero: bool) -> bool {
    if !is_infinite && !is_zero {
        return false;
    }
    let is_hex = text.iter().any(|byte| byte.eq_ignore_ascii_case(&b'x'));
    let exponent_mark = if is_hex { b'p' } else { b'e' };
    text.iter()
        .take_while(|byte| !byte.eq_ignore_ascii_case(&exponent_mark))
        .any(|&byte| byte != b'0' && (byte.is_ascii_digit() || is_hex && byte.is_ascii_hexdigit()))
}

/// A double as Redis prints it, on the stack.
pub struct FloatText {
    bytes: [u8; 32],
    len: usize,
}

impl FloatText {
    pub fn new(value: f64) -> Self {
        const MAX_PLAIN_INTEGER: f64 = (1u64 << 62) as f64;
        let mut text = Self { bytes: [0; 32], len: 0 };
        if value.is_sign_negative() && !value.is_nan() {
            text.push(b"-");
        }
        match value.abs() {
            size if size.is_nan() => text.push(b"nan"),
            f64::INFINITY => text.push(b"inf"),
            size if size <= MAX_PLAIN_INTEGER && size == size as i64 as f64 => {
                text.push(&IntText::new(size as i64));
            }
            size => text.push_digits(size),
        }
        text
    }

    fn push(&mut self, bytes: &[u8]) {
        self.bytes[self.len..][..bytes.len()].copy_from_slice(bytes);
        self.len += bytes.len();
    }

    fn push_zeros(&mut self, count: i32) {
        (0..count).for_each(|_| self.push(b"0"));
    }

    fn push_digits(&mut self, size: f64) {
        let (digits, scale) = decimal_digits(size);
        let digits = &*IntText::new(digits);
        // The value is DIGITS * 10^scale, or 0.DIGITS * 10^point.
        let point = scale + digits.len() as i32;
        if (0..8).contains(&scale) {
            self.push(digits);
            self.push_zeros(scale);
        } else if scale < 0 && (scale > -7 || (point - 1).abs() < 4) {
            let (whole, fraction) = digits.split_at(point.max(0) as usize);
            self.push(if whole.is_empty() { b"0" } else { whole });
            self.push(b".");
            self.push_zeros(-point);
            self.push(fraction);
        } else {
            self.push(&digits[..1]);
            if digits.len() > 1 {
                self.push(b".");
                self.push(&digits[1..]);
            }
            self.push(if point > 0 { b"e+" } else { b"e" });
            self.push(&IntText::new(point - 1));
        }
    }
}

impl Deref for FloatText {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.bytes[..self.len]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn prints_in_redis_notation() {
        for (value, text) in [
            (-0.0, "-0"),
            (1.5, "1.5"),
            (-0.25, "-0.25"),
            (56.985792, "56.985791999999996"),
            (4034424519209066.5, "4034424519209066.5"),
            (5e-324, "5e-324"),
            (f64::MAX, "1.7976931348623157e+308"),
            (1e17, "100000000000000000"),
            (1e21, "1e+21"),
            (1.2345e19, "1.2345e+19"),
            (1.2345678901234568e22, "12345678901234568000000"),
            (0.00001, "0.00001"),
            (1e-7, "1e-7"),
            (0.000123456789012345, "1.23456789012345e-4"),
            (f64::NEG_INFINITY, "-inf"),
        ] {
            assert_eq!(str::from_utf8(&FloatText::new(value)), Ok(text));
        }
    }

    #[test]
    fn every_double_survives_printing() {
        let mut rng = fastrand::Rng::with_seed(1);
        for value in (0..20_000).map(|_| f64::from_bits(rng.u64(..))).filter(|v| !v.is_nan()) {
            assert_eq!(parse_float(&FloatText::new(value)), Some(value));
        }
    }

    #[test]
    fn parses_what_strtod_does() {
        for (text, value) in [("+1", 1.0), (".5", 0.5), ("0x10", 16.0), ("-0X1.8p1", -3.0)] {
            assert_eq!(parse_float(text.as_bytes()), Some(value));
        }
        assert_eq!(parse_float(b"-Infinity"), Some(f64::NEG_INFINITY));
        assert_eq!(parse_float(b"0e400"), Some(0.0));
        for text in ["", " 1", "1 ", "nan", "1e400", "1e-400", "0x", "0xg", "0x1p", "1e", "--1"] {
            assert_eq!(parse_float(text.as_bytes()), None, "{text}");
        }
        assert_eq!(parse_float_lenient(b" 1e400"), Some(f64::INFINITY));
    }
}
