//! The values of a result, in a reply.

use ruddle_search::pipeline::{Value, number_text};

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
