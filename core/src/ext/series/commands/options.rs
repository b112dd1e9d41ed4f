//! The options that make or alter a series, and the numbers of a sample.

use super::{Words, refusal};
use crate::commands::args::is_keyword;
use crate::commands::{Args, Error, Outcome};
use crate::ext::series::block::POWERS;
use crate::ext::series::settings::{CHUNK_SIZES, is_chunk_size};
use crate::ext::series::value::{Policy, Terms};
use crate::keyspace::catalog::Labels;
use crate::text::{parse_float, parse_int};

pub fn parse_time(word: &[u8]) -> Option<i64> {
    parse_int(word).filter(|ms| *ms >= 0)
}

/// A finite number as JSON has it, or a NaN.
pub fn parse_value(word: &[u8]) -> Option<f64> {
    let unsigned = word.strip_prefix(b"-").unwrap_or(word);
    if is_keyword(word.strip_prefix(b"+").unwrap_or(unsigned), "NAN") {
        return Some(f64::NAN);
    }
    let point = unsigned.iter().position(|&byte| byte == b'.');
    let is_plain = !matches!(unsigned, [b'0', b'0'..=b'9', ..])
        && unsigned.first().is_some_and(u8::is_ascii_digit)
        && point.is_none_or(|at| unsigned.get(at + 1).is_some_and(u8::is_ascii_digit));
    let value = match short_decimal(unsigned, point) {
        Some(size) if unsigned.len() < word.len() => -size,
        Some(size) => size,
        None => str::from_utf8(word).ok()?.parse().ok()?,
    };
    (is_plain && value.is_finite()).then_some(value)
}

/// Most samples are. Their digits and the power of ten are exact, so one division rounds rightly.
#[inline]
fn short_decimal(text: &[u8], point: Option<usize>) -> Option<f64> {
    let power =
        POWERS.get(point.map_or(0, |at| text.len() - 1 - at)).filter(|_| text.len() <= 15)?;
    let mut digits = 0;
    for (at, &byte) in text.iter().enumerate() {
        match byte {
            b'0'..=b'9' => digits = digits * 10 + i64::from(byte - b'0'),
            _ if point == Some(at) => {}
            _ => return None,
        }
    }
    Some(digits as f64 / power)
}

pub fn policy(words: Words, keyword: &str) -> Outcome<Option<Policy>> {
    let Some(after) = words.after(keyword) else { return Ok(None) };
    let word = after.first().ok_or_else(|| refusal("Couldn't parse DUPLICATE_POLICY"))?;
    Policy::parse(word).map(Some).ok_or_else(|| refusal("Unknown DUPLICATE_POLICY"))
}

/// `terms` with what the words say in place of its own, and the labels if they give any.
pub fn terms_and_labels(words: Words, mut terms: Terms) -> Outcome<(Terms, Option<Labels>)> {
    let labels = words.after("LABELS").map(labels).transpose()?;
    let retention_ms = words.value("RETENTION", parse_int, "Couldn't parse RETENTION")?;
    terms.retention_ms = retention_ms.unwrap_or(terms.retention_ms);
    if terms.retention_ms < 0 {
        return Err(Error::fixed("TSDB: Couldn't parse RETENTION"));
    }
    match words.value("CHUNK_SIZE", parse_int, "Couldn't parse CHUNK_SIZE")? {
        Some(bytes) if !is_chunk_size(bytes) => {
            return Err(Error::new(format!("ERR {CHUNK_SIZES}")));
        }
        bytes => terms.chunk_bytes = bytes.unwrap_or(terms.chunk_bytes),
    }
    terms.is_compressed = match words.after("ENCODING") {
        Some([]) => return Err(words.arity()),
        Some([word, ..]) if is_keyword(word, "COMPRESSED") => true,
        Some([word, ..]) if is_keyword(word, "UNCOMPRESSED") => false,
        Some(_) => return Err(refusal("unknown ENCODING parameter")),
        None => !words.has("UNCOMPRESSED") && (terms.is_compressed || words.has("COMPRESSED")),
    };
    terms.policy = policy(words, "DUPLICATE_POLICY")?.or(terms.policy);
    if let Some(after) = words.after("IGNORE") {
        let both =
            after.first_chunk().and_then(|[ms, change]| parse_int(ms).zip(parse_float(change)));
        (terms.ignored_ms, terms.ignored_change) =
            both.ok_or_else(|| refusal("Couldn't parse IGNORE"))?;
        if terms.ignored_ms < 0 || terms.ignored_change < 0.0 {
            return Err(refusal("IGNORE arguments cannot be negative"));
        }
    }
    Ok((terms, labels))
}

fn labels(words: Args) -> Outcome<Labels> {
    let label = |[name, value]: &[&[u8]; 2]| {
        // A filter could not name those.
        let is_nameable = !value.iter().any(|byte| b"(),".contains(byte));
        (!name.is_empty() && !value.is_empty() && is_nameable)
            .then(|| [(*name).into(), (*value).into()])
    };
    let labels = words.as_chunks().0.iter().map(label).collect::<Option<_>>();
    labels.ok_or_else(|| refusal("Couldn't parse LABELS"))
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_decimal_is_rounded_as_by_the_standard_library() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..10_000 {
            let (number, places) = ((rng.i64(..) >> rng.u32(..64)) as f64, rng.usize(..16));
            let text = format!("{:.places$}", number / 10_f64.powi(places as i32));
            let expected = text.parse().ok().map(f64::to_bits);
            assert_eq!(super::parse_value(text.as_bytes()).map(f64::to_bits), expected, "{text}");
        }
    }
}
