//! Finding values in JSON text, without building anything.
//!
//! Attributes are stored unchecked, as Redis stores them. The text is read only as far as the fields
//! that are wanted, and a mistake before those just means that they are not found.

use std::borrow::Cow;
use std::iter;

use super::operand::Operand;
use crate::text::parse_int;

pub fn number(text: &[u8]) -> Option<f64> {
    let float = || str::from_utf8(text).ok()?.parse().ok();
    parse_int(text).map(|integer| integer as f64).or_else(float)
}

/// The length, with its quotes, of the string that `text` starts with.
pub fn quoted_len(text: &[u8]) -> Option<usize> {
    let mut at = 1;
    while *text.get(at)? != text[0] {
        at += if text[at] == b'\\' { 2 } else { 1 };
    }
    Some(at + 1)
}

/// The length of the value that `text` starts with.
fn value_len(text: &[u8]) -> Option<usize> {
    let (mut at, mut depth) = (0, 0_usize);
    loop {
        let is_in_word = |byte: &&u8| byte.is_ascii_alphanumeric() || b"+-.".contains(byte);
        at += match (*text.get(at)?, depth) {
            (b'"' | b'\'', _) => quoted_len(&text[at..])?,
            (b'[' | b'{', _) => {
                depth += 1;
                1
            }
            (_, 0) => {
                return Some(text.iter().take_while(is_in_word).count()).filter(|&len| len > 0);
            }
            (b']' | b'}', _) => {
                depth -= 1;
                1
            }
            _ => 1,
        };
        if depth == 0 {
            return Some(at);
        }
    }
}

/// Takes one of `marks` and then a value from the front of `rest`.
fn value_after<'a>(marks: &[u8], rest: &mut &'a [u8]) -> Option<&'a [u8]> {
    let (mark, text) = rest.trim_ascii_start().split_first()?;
    *rest = Some(text.trim_ascii_start()).filter(|_| marks.contains(mark))?;
    rest.split_off(..value_len(rest)?)
}

/// The names of an object's members, and the text of their values.
pub fn members(mut rest: &[u8]) -> impl Iterator<Item = (&[u8], &[u8])> {
    let mut mark = b"{";
    iter::from_fn(move || {
        let [b'"', name @ .., _] = value_after(mark, &mut rest)? else { return None };
        mark = b",";
        Some((name, value_after(b":", &mut rest)?))
    })
}

/// The items of a list that a filter can use.
pub fn items(mut rest: &[u8]) -> impl Iterator<Item = Operand<'_>> {
    iter::from_fn(move || value_after(b"[,", &mut rest)).filter_map(operand)
}

/// `None` for an object, or for what is no value.
pub fn operand(value: &[u8]) -> Option<Operand<'_>> {
    match value {
        [b'"' | b'\'', text @ .., _] => Some(Operand::Text(text)),
        [b'[', ..] => Some(Operand::List(value)),
        [b'0'..=b'9' | b'-' | b'+', ..] => number(value).map(Operand::Number),
        b"true" | b"false" => Some((value == b"true").into()),
        b"null" => Some(Operand::Null),
        _ => None,
    }
}

/// What stands between a string's quotes, with JSON's escapes undone. Any other byte after a
/// backslash is itself.
pub fn unescaped(mut rest: &[u8]) -> Cow<'_, [u8]> {
    if !rest.contains(&b'\\') {
        return rest.into();
    }
    let mut text = Vec::with_capacity(rest.len());
    while let Some(&first) = rest.first() {
        let units = iter::from_fn(|| {
            let digits = str::from_utf8(rest.strip_prefix(b"\\u")?.get(..4)?).ok()?;
            let unit = u16::from_str_radix(digits, 16).ok()?;
            rest = &rest[6..];
            Some(unit)
        });
        let decoded: String =
            char::decode_utf16(units).map(|it| it.unwrap_or('\u{fffd}')).collect();
        if !decoded.is_empty() {
            text.extend(decoded.bytes());
        } else if let [b'\\', escaped, after @ ..] = rest {
            let control = b"bfnrt".iter().position(|letter| letter == escaped);
            text.push(control.map_or(*escaped, |at| b"\x08\x0c\n\r\t"[at]));
            rest = after;
        } else {
            text.push(first);
            rest = &rest[1..];
        }
    }
    text.into()
}
