//! Numbers as Lua has them from C: `strtod` on the way in, `%.14g` on the way out, and the casts
//! of x86-64.

use std::io::Write;
use std::ops::Deref;

use crate::until_zero;

/// How many significant digits Lua prints.
pub const PRECISION: u32 = 14;

const POWERS_OF_TEN: [u64; 19] = {
    let (mut powers, mut exponent) = ([1; 19], 1);
    while exponent < powers.len() {
        powers[exponent] = powers[exponent - 1] * 10;
        exponent += 1;
    }
    powers
};

/// A number as text, on the stack.
pub struct NumberText {
    bytes: [u8; Self::MAX_LEN],
    len: usize,
}

impl NumberText {
    pub const MAX_LEN: usize = 24;

    #[inline]
    pub fn new(number: f64) -> Self {
        Self::with_precision(number, PRECISION)
    }

    /// To at most `precision` significant digits, of 1 to 14.
    pub fn with_precision(number: f64, precision: u32) -> Self {
        let mut text = Self { bytes: [0; Self::MAX_LEN], len: 0 };
        let (size, precision) = (number.abs(), precision.clamp(1, PRECISION) as usize);
        if number.is_sign_negative() {
            text.add(b"-");
        }
        let whole = size as i64;
        if whole as f64 == size && (whole as u64) < POWERS_OF_TEN[precision] {
            text.add(itoa::Buffer::new().format(whole as u64).as_bytes());
        } else if size.is_finite() {
            text.add_rounded(size, precision);
        } else {
            text.add(if size.is_nan() { b"nan" } else { b"inf" });
        }
        text
    }

    #[inline]
    fn add(&mut self, bytes: &[u8]) {
        self.bytes[self.len..][..bytes.len()].copy_from_slice(bytes);
        self.len += bytes.len();
    }

    fn add_rounded(&mut self, size: f64, precision: usize) {
        let (digits, exponent) =
            short_decimal(size, precision).unwrap_or_else(|| rounded_decimal(size, precision));
        let mut buffer = itoa::Buffer::new();
        let all = buffer.format(digits);
        let is_plain = (-4..precision as i32).contains(&exponent);
        let whole_len = if is_plain { (exponent + 1).max(0) as usize } else { 1 };
        let (whole, fraction) = all.split_at(whole_len.min(all.len()));
        let fraction = fraction.trim_end_matches('0');
        if whole.is_empty() {
            self.add(&b"0.000"[..(1 - exponent) as usize]);
        } else {
            self.add(whole.as_bytes());
            self.add(if fraction.is_empty() { b"" } else { b"." });
        }
        self.add(fraction.as_bytes());
        if !is_plain {
            self.add(if exponent < 0 { b"e-" } else { b"e+" });
            self.add(if exponent.abs() < 10 { b"0" } else { b"" });
            self.add(itoa::Buffer::new().format(u64::from(exponent.unsigned_abs())).as_bytes());
        }
    }
}

impl Deref for NumberText {
    type Target = [u8];

    #[inline]
    fn deref(&self) -> &[u8] {
        &self.bytes[..self.len]
    }
}

/// The digits and exponent of a number such as 19.99, which so few digits spell that they read back
/// as the same double.
fn short_decimal(size: f64, precision: usize) -> Option<(u64, i32)> {
    let exponent = ((size * 1e4) as u64).checked_ilog10()? as i32 - 4;
    let scale = *POWERS_OF_TEN.get(usize::try_from(precision as i32 - 1 - exponent).ok()?)? as f64;
    let digits = (size * scale + 0.5) as u64;
    let has_all_digits = (POWERS_OF_TEN[precision - 1]..POWERS_OF_TEN[precision]).contains(&digits);
    (has_all_digits && digits as f64 / scale == size).then_some((digits, exponent))
}

fn rounded_decimal(size: f64, precision: usize) -> (u64, i32) {
    let mut buffer = [0; NumberText::MAX_LEN];
    write!(&mut buffer[..], "{size:.*e}", precision - 1).ok();
    let mut parts = until_zero(&buffer).split(|&byte| byte == b'e');
    let (digits, exponent) = (parts.next().unwrap_or_default(), parts.next().unwrap_or_default());
    (digits_value(digits), signed_exponent(exponent) as i32)
}

/// It skips what is not a digit, and saturates.
fn digits_value(text: &[u8]) -> u64 {
    let digits = text.iter().filter(|byte| byte.is_ascii_digit());
    digits.fold(0, |sum: u64, digit| sum.saturating_mul(10).saturating_add((digit - b'0').into()))
}

fn signed_exponent(text: &[u8]) -> i64 {
    let size = digits_value(text).min(1 << 40) as i64;
    if text.starts_with(b"-") { -size } else { size }
}

/// The number that a string stands for, which may have space around it.
pub fn parse(text: &[u8]) -> Option<f64> {
    let text = skip(text, is_space);
    let (number, len) = parse_prefix(text)?;
    matches!(skip(&text[len..], is_space), [] | [0, ..]).then_some(number)
}

/// The longest number that `text` starts with, and its length.
pub fn parse_prefix(text: &[u8]) -> Option<(f64, usize)> {
    let unsigned = without_sign(text);
    let (size, len) = parse_size(unsigned)?;
    Some((if text[0] == b'-' { -size } else { size }, text.len() - unsigned.len() + len))
}

fn parse_size(text: &[u8]) -> Option<(f64, usize)> {
    let (mut whole, mut len) = (0, 0);
    while let Some(digit @ b'0'..=b'9') = text.get(len).filter(|_| len < 18) {
        (whole, len) = (whole * 10 + i64::from(digit - b'0'), len + 1);
    }
    if len > 0 && !matches!(text.get(len), Some(b'0'..=b'9' | b'.' | b'e' | b'E' | b'x' | b'X')) {
        return Some((whole as f64, len));
    }
    if starts_with_word(text, "0x")
        && let Some((digits, exponent)) = literal(&text[2..], u8::is_ascii_hexdigit, "p")
    {
        return Some((hexadecimal(digits, exponent), 2 + digits.len() + exponent.len()));
    }
    if let Some((digits, exponent)) = literal(text, u8::is_ascii_digit, "e") {
        let len = digits.len() + exponent.len();
        return Some((str::from_utf8(&text[..len]).ok()?.parse().ok()?, len));
    }
    if starts_with_word(text, "nan") {
        let after_payload = text[3..].strip_prefix(b"(").and_then(|payload| {
            skip(payload, |byte| byte.is_ascii_alphanumeric() || *byte == b'_').strip_prefix(b")")
        });
        return Some((f64::NAN.abs(), after_payload.map_or(3, |rest| text.len() - rest.len())));
    }
    let word = ["infinity", "inf"].into_iter().find(|word| starts_with_word(text, word))?;
    Some((f64::INFINITY, word.len()))
}

/// The digits and fraction that `text` starts with, and the exponent after them, with its mark.
fn literal<'a>(
    text: &'a [u8],
    is_digit: impl Fn(&u8) -> bool + Copy,
    exponent_mark: &str,
) -> Option<(&'a [u8], &'a [u8])> {
    let mut rest = skip(text, is_digit);
    if let [b'.', fraction @ ..] = rest {
        rest = skip(fraction, is_digit);
    }
    let (digits, mut exponent_len) = (&text[..text.len() - rest.len()], 0);
    if starts_with_word(rest, exponent_mark)
        && let exponent @ [b'0'..=b'9', ..] = without_sign(&rest[1..])
    {
        exponent_len = rest.len() - skip(exponent, u8::is_ascii_digit).len();
    }
    digits.iter().any(is_digit).then_some((digits, &rest[..exponent_len]))
}

fn hexadecimal(digits: &[u8], exponent: &[u8]) -> f64 {
    let mut exponent = signed_exponent(exponent.get(1..).unwrap_or_default());
    let (mut bits, mut is_fraction) = (0u64, false);
    for &digit in digits {
        let Some(digit) = char::from(digit).to_digit(16) else {
            is_fraction = true;
            continue;
        };
        if bits >> 60 == 0 {
            bits = bits << 4 | u64::from(digit);
        } else {
            // All that matters of the digits that do not fit is whether they break a tie.
            bits |= u64::from(digit != 0);
            exponent += 4;
        }
        exponent -= if is_fraction { 4 } else { 0 };
    }
    libm::ldexp(bits as f64, exponent.clamp(-9999, 9999) as i32)
}

/// As C's `strtoul`, which saturates, and wraps a negative number around.
pub(crate) fn parse_in_radix(text: &[u8], radix: u32) -> Option<f64> {
    let text = skip(until_zero(text), is_space);
    let digits = match without_sign(text) {
        [b'0', b'x' | b'X', rest @ ..] if radix == 16 => rest,
        digits => digits,
    };
    let values = digits.iter().map_while(|&digit| char::from(digit).to_digit(radix));
    let (len, value) = values.fold((0, Some(0u64)), |(len, value), digit| {
        (len + 1, value.and_then(|it| it.checked_mul(radix.into())?.checked_add(digit.into())))
    });
    let signed = |value: u64| if text[0] == b'-' { value.wrapping_neg() } else { value };
    (len > 0 && digits[len..].iter().all(is_space)).then(|| value.map_or(u64::MAX, signed) as f64)
}

pub(crate) fn is_space(byte: &u8) -> bool {
    matches!(byte, b'\t'..=b'\r' | b' ')
}

fn skip(text: &[u8], accepts: impl Fn(&u8) -> bool) -> &[u8] {
    &text[text.iter().take_while(|byte| accepts(byte)).count()..]
}

pub fn without_sign(text: &[u8]) -> &[u8] {
    if let [b'+' | b'-', rest @ ..] = text { rest } else { text }
}

pub fn starts_with_word(text: &[u8], word: &str) -> bool {
    text.get(..word.len()).is_some_and(|start| start.eq_ignore_ascii_case(word.as_bytes()))
}

/// Drops the fraction. Out of range, and for NaN, it gives the least integer.
#[inline]
pub fn truncate(number: f64) -> i64 {
    if number < i64::MAX as f64 { number as i64 } else { i64::MIN }
}

/// The bits of C's cast to an unsigned integer.
pub fn truncate_unsigned(number: f64) -> u64 {
    match number {
        _ if number >= u64::MAX as f64 => 0,
        0.0.. => number as u64,
        _ => truncate(number) as u64,
    }
}

/// The first processors of x86-64 have no instruction for this, so `f64::floor` is a call there.
#[inline(always)]
pub(crate) fn floor(number: f64) -> f64 {
    const ROUNDER: f64 = (3u64 << 51) as f64;
    if cfg!(target_arch = "x86_64") && number.abs() < (1u64 << 51) as f64 {
        let nearest = number + ROUNDER - ROUNDER;
        (nearest - if nearest > number { 1.0 } else { 0.0 }).copysign(number)
    } else {
        number.floor()
    }
}

#[inline(always)]
pub(crate) fn modulo(dividend: f64, divisor: f64) -> f64 {
    dividend - floor(dividend / divisor) * divisor
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_print_as_in_c() {
        for (number, text) in [
            (-0.0, "-0"),
            (99_999_999_999_999.0, "99999999999999"),
            (99_999_999_999_999.9, "1e+14"),
            (19.99, "19.99"),
            (0.1 + 0.2, "0.3"),
            (100.000_000_000_000_1, "100"),
            (0.0001, "0.0001"),
            (0.000_012_5, "1.25e-05"),
            (-1.0 / 3.0, "-0.33333333333333"),
            (f64::MIN, "-1.7976931348623e+308"),
            (5e-324, "4.9406564584125e-324"),
            (f64::NEG_INFINITY, "-inf"),
        ] {
            assert_eq!(&*NumberText::new(number), text.as_bytes(), "{text}");
        }
    }

    #[test]
    fn the_short_ways_agree_with_the_long_ones() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..50_000 {
            let digits = random.u64(1..POWERS_OF_TEN[random.clone().usize(1..17)]);
            let size = digits as f64 / POWERS_OF_TEN[random.usize(..19)] as f64;
            let precision = random.usize(1..=14);
            if let Some(short) = short_decimal(size, precision) {
                assert_eq!(short, rounded_decimal(size, precision), "{size} to {precision}");
            }
            for number in [size, -size] {
                assert_eq!(floor(number).to_bits(), number.floor().to_bits(), "{number}");
            }
        }
    }

    #[test]
    fn numbers_are_read_as_in_c() {
        for (text, number) in [
            (" 12\x0b", 12.0),
            ("-.5e1", -5.0),
            ("5.", 5.0),
            ("0x1.8p4", 24.0),
            ("0x20000000000001000001", 2f64.powi(77) + 2f64.powi(25)),
            ("12345678901234567890", 12_345_678_901_234_567_890.0),
            ("1\0x", 1.0),
            ("1e999", f64::INFINITY),
            ("-Infinity", f64::NEG_INFINITY),
        ] {
            assert_eq!(parse(text.as_bytes()), Some(number), "{text}");
        }
        for text in ["", "-", ".", "0x", "1e", "1 2", "0x1p", "- 1", "infinite", "nan("] {
            assert_eq!(parse(text.as_bytes()), None, "{text}");
        }
    }
}
