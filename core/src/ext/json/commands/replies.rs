//! The forms in which a value is sent.

use ruddle_json::{Kind, Layout, Number, Printer, Value};

use super::finding::REPLY_TOO_LONG;
use crate::commands::{Error, Outcome};
use crate::resp::Writer;

pub const ONLY_RESP3: Error = Error::fixed("ERR FORMAT argument is not supported on RESP2");

#[derive(Clone, Copy, PartialEq)]
pub enum Format {
    /// JSON, in one string or in one for each match.
    Text,
    /// A null, boolean or number as RESP3's own, and anything else as JSON.
    Scalars,
    /// RESP3's own types throughout.
    Expanded,
}

impl Format {
    /// `text` is the command's own word for [`Format::Text`].
    pub fn parse(word: &[u8], text: &[u8]) -> Outcome<Self> {
        match word {
            b"EXPAND" => Ok(Self::Expanded),
            b"EXPAND1" => Ok(Self::Scalars),
            _ if word == text => Ok(Self::Text),
            _ => Err(Error::fixed("ERR wrong reply format")),
        }
    }

    /// `limit` is that of a string of JSON.
    pub fn write(self, reply: &mut Writer, value: Value, layout: Layout, limit: usize) -> Outcome {
        match self {
            Self::Expanded => write_expanded(reply, value),
            Self::Scalars if matches!(value.kind(), Kind::Null | Kind::Bool | Kind::Number) => {
                write_expanded(reply, value);
            }
            _ => {
                let mut printer = Printer::new(layout, size_hint(&[value]), limit);
                printer.value(value).ok_or(REPLY_TOO_LONG)?;
                reply.bulk(printer.text());
            }
        }
        Ok(())
    }
}

/// Enough for the text of most values.
#[inline]
pub fn size_hint(values: &[Value]) -> usize {
    let bytes: usize = values.iter().map(|value| value.bytes()).sum();
    bytes + (bytes / 2).min(1 << 20) + 24
}

/// Prints values as the elements of an array.
#[inline]
pub fn print_list(printer: &mut Printer, values: &[Value]) -> Option<()> {
    printer.open(Kind::Array);
    for &value in values {
        printer.begin_entry(None)?;
        printer.value(value)?;
    }
    printer.close(Kind::Array)
}

pub fn write_number(reply: &mut Writer, number: Number) {
    match number {
        Number::Int(value) => reply.int(value),
        _ => reply.double(number.as_f64()),
    }
}

fn write_expanded(reply: &mut Writer, value: Value) {
    match (value.kind(), value.as_bool()) {
        (_, Some(value)) => reply.boolean(value),
        (Kind::Array, _) => reply.array(value.len()),
        (Kind::Object, _) => reply.map(value.len()),
        _ => write_plain(reply, value),
    }
    write_entries(reply, value, write_expanded);
}

/// As JSON.RESP has it: a container is an array that begins with its opening bracket.
pub fn write_bracketed(reply: &mut Writer, value: Value) {
    match (value.kind(), value.as_bool()) {
        (_, Some(value)) => reply.status(if value { "true" } else { "false" }),
        (Kind::Array, _) => {
            reply.array(1 + value.len());
            reply.status("[");
        }
        (Kind::Object, _) => {
            reply.array(1 + 2 * value.len());
            reply.status("{");
        }
        _ => write_plain(reply, value),
    }
    write_entries(reply, value, write_bracketed);
}

/// A null, a number or a string.
fn write_plain(reply: &mut Writer, value: Value) {
    match value.as_number() {
        Some(number) => write_number(reply, number),
        None => reply.bulk_or_null(value.as_text()),
    }
}

fn write_entries(reply: &mut Writer, container: Value, write: fn(&mut Writer, Value)) {
    for entry in container.entries() {
        entry.name().inspect(|name| reply.bulk(name));
        write(reply, entry.value);
    }
}
