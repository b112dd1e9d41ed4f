//! Samples and labels, as RedisTimeSeries spells them in each protocol.

use std::io::Write;

use crate::ext::series::query::Rows;
use crate::ext::series::samples::Sample;
use crate::resp::Writer;

/// RESP2 has the shortest digits that give the value back, with an exponent outside this range.
/// Above it, a number has none if it needs all of its digits.
const PLAIN: std::ops::Range<f64> = 1.0..(1_u64 << 52) as f64;

fn value(reply: &mut Writer, value: f64) {
    if reply.is_resp3() {
        return reply.double(value);
    }
    let mut text = [0; 32];
    let mut rest = &mut text[..];
    _ = match value.abs() {
        size if size == 0.0 || PLAIN.contains(&size) => write!(rest, "+{value}\r\n"),
        size if (PLAIN.end..1e17).contains(&size) && !value.to_string().ends_with('0') => {
            write!(rest, "+{value}\r\n")
        }
        _ => write!(rest, "+{value:E}\r\n"),
    };
    let unused = rest.len();
    reply.raw(&text[..text.len() - unused]);
}

fn row(reply: &mut Writer, time_ms: i64, values: &[f64]) {
    reply.array(1 + values.len());
    reply.int(time_ms);
    values.iter().for_each(|number| value(reply, *number));
}

pub fn sample(reply: &mut Writer, sample: Option<Sample>) {
    match sample {
        Some(Sample { time_ms, value }) => row(reply, time_ms, &[value]),
        None => reply.array(0),
    }
}

pub fn rows(reply: &mut Writer, Rows { times, values }: &Rows) {
    reply.array(times.len());
    let each = values.len().checked_div(times.len()).unwrap_or(1);
    times
        .iter()
        .zip(values.chunks(each))
        .for_each(|(time_ms, values)| row(reply, *time_ms, values));
}

/// A map in RESP3. In RESP2 it is an array of arrays, each of which begins with its name.
pub fn named(reply: &mut Writer, len: usize) {
    if reply.is_resp3() { reply.map(len) } else { reply.array(len) }
}

/// Begins one of those, which has `len` values beside its name.
pub fn name(reply: &mut Writer, name: &[u8], len: usize) {
    if !reply.is_resp3() {
        reply.array(1 + len);
    }
    reply.bulk(name);
    if reply.is_resp3() {
        reply.array(len);
    }
}

pub fn labels<'a>(
    reply: &mut Writer,
    labels: impl ExactSizeIterator<Item = (&'a [u8], Option<&'a [u8]>)>,
) {
    named(reply, labels.len());
    for (name, value) in labels {
        if !reply.is_resp3() {
            reply.array(2);
        }
        reply.bulk(name);
        reply.bulk_or_null(value);
    }
}
