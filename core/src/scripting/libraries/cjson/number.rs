//! Numbers as cjson has them from C: `%.14g` on the way out, and `strtod` on the way in.

use crate::text::{IntText, parse_float_lenient};

/// No text from [`write`] is longer.
pub const MAX_TEXT_LEN: usize = 24;

/// Appends `value` to at most `precision` significant digits, of 1 to 14.
pub fn write(out: &mut Vec<u8>, value: f64, precision: u32) {
    let integer = value as i64;
    if (integer as f64).to_bits() == value.to_bits()
        && integer.unsigned_abs() < 10u64.pow(precision)
    {
        return out.extend_from_slice(&IntText::new(integer));
    }
    let scientific = format!("{value:.*e}", precision as usize - 1);
    let parts =
        scientific.split_once('e').and_then(|(head, tail)| Some((head, tail.parse().ok()?)));
    let text = match parts {
        None => scientific.to_lowercase(),
        Some((_, exponent)) if (-4..precision as i32).contains(&exponent) => {
            let decimals = (precision as i32 - 1 - exponent) as usize;
            without_trailing_zeros(&format!("{value:.decimals$}")).into()
        }
        Some((mantissa, exponent)) => {
            format!("{}e{exponent:+03}", without_trailing_zeros(mantissa))
        }
    };
    out.extend_from_slice(text.as_bytes());
}

fn without_trailing_zeros(text: &str) -> &str {
    if text.contains('.') { text.trim_end_matches('0').trim_end_matches('.') } else { text }
}

/// The longest number that `text` starts with, and its length.
pub fn read(text: &[u8]) -> Option<(f64, usize)> {
    let unsigned = without_sign(text);
    let sign_len = text.len() - unsigned.len();
    if starts_with_word(unsigned, "nan") {
        return Some((if text[0] == b'-' { -f64::NAN } else { f64::NAN }, sign_len + 3));
    }
    let hexadecimal = || {
        let digits = unsigned.get(2..).filter(|_| starts_with_word(unsigned, "0x"))?;
        Some(2 + literal_len(digits, u8::is_ascii_hexdigit, "p")?)
    };
    let infinity = ["infinity", "inf"].into_iter().find(|word| starts_with_word(unsigned, word));
    let len = (infinity.map(str::len).or_else(hexadecimal))
        .or_else(|| literal_len(unsigned, u8::is_ascii_digit, "e"))?;
    Some((parse_float_lenient(&text[..sign_len + len])?, sign_len + len))
}

/// Whether `text` starts with a form of number that C has and JSON does not.
pub fn is_beyond_json(text: &[u8]) -> bool {
    match (text, without_sign(text)) {
        ([b'+', ..], _) | (_, [b'0', b'0'..=b'9' | b'x' | b'X', ..]) => true,
        (_, unsigned) => starts_with_word(unsigned, "inf") || starts_with_word(unsigned, "nan"),
    }
}

/// The length of the digits, fraction and exponent that `text` starts with.
fn literal_len(text: &[u8], is_digit: fn(&u8) -> bool, exponent_mark: &str) -> Option<usize> {
    let mut rest = skip(text, is_digit);
    if let [b'.', fraction @ ..] = rest {
        rest = skip(fraction, is_digit);
    }
    if !text[..text.len() - rest.len()].iter().any(is_digit) {
        return None;
    }
    if starts_with_word(rest, exponent_mark)
        && let exponent @ [b'0'..=b'9', ..] = without_sign(&rest[1..])
    {
        rest = skip(exponent, u8::is_ascii_digit);
    }
    Some(text.len() - rest.len())
}

fn skip(text: &[u8], is_digit: fn(&u8) -> bool) -> &[u8] {
    &text[text.iter().take_while(|byte| is_digit(byte)).count()..]
}

fn without_sign(text: &[u8]) -> &[u8] {
    if let [b'+' | b'-', rest @ ..] = text { rest } else { text }
}

fn starts_with_word(text: &[u8], word: &str) -> bool {
    text.get(..word.len()).is_some_and(|start| start.eq_ignore_ascii_case(word.as_bytes()))
}
