//! The values of a result, in a reply.

use ruddle_search::pipeline::{Value, number_text, significant_digits};

use crate::resp::Writer;

/// Under FORMAT EXPAND a number is one of the protocol's. Otherwise it is text.
pub fn write_value(reply: &mut Writer, value: &Value, is_expanded: bool) {
    match value {
        Value::Null => reply.null(),
        Value::Text(text) => reply.bulk(text),
        &Value::Number(number) if !is_expanded => reply.bulk(number_text(number)),
        &Value::Number(number) if number as i64 as f64 == number => reply.int(number as i64),
        &Value::Number(number) => reply.double(number),
        Value::List(items) | Value::Map(items) => {
            match value {
                Value::Map(_) => reply.map(items.len() / 2),
                _ => reply.array(items.len()),
            }
            items.iter().for_each(|item| write_value(reply, item, is_expanded));
        }
        Value::Selection(_) => write_value(reply, value.shown(), is_expanded),
    }
}

/// A simple string, as clients expect, unless it has a line break.
pub fn write_word(reply: &mut Writer, text: &[u8]) {
    match text.iter().any(|byte| matches!(byte, b'\r' | b'\n')) {
        true => reply.bulk(text),
        false => reply.safe_line(b'+', text),
    }
}

/// A row's names and values.
pub fn write_properties(
    reply: &mut Writer,
    properties: &[(impl AsRef<[u8]>, Value)],
    is_expanded: bool,
) {
    reply.map(properties.len());
    for (name, value) in properties {
        reply.bulk(name);
        write_value(reply, value, is_expanded);
    }
}

pub fn write_sort_key(reply: &mut Writer, key: Option<&Value>) {
    reply.bulk_or_null(match key.map(Value::plain) {
        Some(Value::Number(number)) => Some([b"#", &significant_digits(*number, 17)[..]].concat()),
        Some(Value::Text(text)) => Some([b"$", &text[..]].concat()),
        _ => None,
    });
}

/// The reply of FT.SEARCH or FT.AGGREGATE. Each row has `width` parts, which RESP3 gives names.
pub fn write_results<R>(
    reply: &mut Writer,
    total: usize,
    rows: &[R],
    width: usize,
    is_expanded: bool,
    write_row: impl Fn(&mut Writer, &R),
) {
    if !reply.is_resp3() {
        reply.array(1 + width * rows.len());
        reply.count(total);
        return rows.iter().for_each(|row| write_row(reply, row));
    }
    reply.map(5);
    reply.status("attributes");
    reply.array(0);
    reply.status("format");
    reply.status(if is_expanded { "EXPAND" } else { "STRING" });
    reply.status("results");
    reply.array(rows.len());
    for row in rows {
        reply.map(width + 1);
        write_row(reply, row);
        reply.status("values");
        reply.array(0);
    }
    reply.status("total_results");
    reply.count(total);
    reply.status("warning");
    reply.array(0);
}
