//! Printing replies as redis-cli does.

use std::io::{self, BufWriter, StdoutLock, Write};

use crate::failure::Failure;
use crate::value::Value;

#[derive(Clone, Copy, PartialEq)]
pub enum Style {
    /// Types, numbering and quotes. No control character of the server's gets through.
    Formatted,
    /// The bytes themselves, a value to a line.
    Raw,
}

type Out = BufWriter<StdoutLock<'static>>;

/// Writes to standard output and flushes it.
pub fn print(write: impl FnOnce(&mut Out) -> io::Result<()>) -> Result<(), Failure> {
    let mut out = BufWriter::new(io::stdout().lock());
    write(&mut out).and_then(|()| out.flush()).map_err(Failure::of_output)
}

pub fn print_line(text: &str) -> Result<(), Failure> {
    print(|out| writeln!(out, "{text}"))
}

impl Style {
    pub fn write(self, out: &mut Out, value: &Value) -> io::Result<()> {
        match self {
            Self::Formatted => write_formatted(out, value, 0)?,
            Self::Raw => write_raw(out, value)?,
        }
        writeln!(out)
    }

    /// Writes a reply that is a report for people, such as INFO's, with no quotes.
    pub fn write_report(self, out: &mut Out, value: &Value) -> io::Result<()> {
        match (self, value) {
            (Self::Raw, _) => write_raw(out, value),
            (_, Value::Bulk(text) | Value::Verbatim(text)) => write_harmless(out, text),
            _ => self.write(out, value),
        }
    }
}

fn write_raw(out: &mut Out, value: &Value) -> io::Result<()> {
    let separator = |index| if index == 0 { &b""[..] } else { b"\n" };
    match value {
        Value::Null => Ok(()),
        Value::Error(text) => out.write_all(text).and_then(|()| writeln!(out)),
        Value::Status(text) | Value::Double(text) | Value::Bulk(text) | Value::Verbatim(text) => {
            out.write_all(text)
        }
        Value::Integer(value) => write!(out, "{value}"),
        Value::Boolean(value) => write!(out, "({value})"),
        Value::Array(items) | Value::Set(items) | Value::Push(items) => {
            items.iter().enumerate().try_for_each(|(index, item)| {
                out.write_all(separator(index))?;
                write_raw(out, item)
            })
        }
        Value::Map(pairs) => pairs.iter().enumerate().try_for_each(|(index, (key, value))| {
            out.write_all(separator(index))?;
            write_raw(out, key)?;
            out.write_all(b" ")?;
            write_raw(out, value)
        }),
    }
}

/// Starts where the cursor is, and starts each later line at column `indent`.
fn write_formatted(out: &mut Out, value: &Value, indent: usize) -> io::Result<()> {
    match value {
        Value::Null => write!(out, "(nil)"),
        Value::Status(text) | Value::Verbatim(text) => write_harmless(out, text),
        Value::Error(text) => write!(out, "(error) ").and_then(|()| write_harmless(out, text)),
        Value::Double(text) => write!(out, "(double) ").and_then(|()| write_harmless(out, text)),
        Value::Integer(value) => write!(out, "(integer) {value}"),
        Value::Boolean(value) => write!(out, "({value})"),
        Value::Bulk(bytes) => write_quoted(out, bytes),
        Value::Array(items) => write_list(out, items, ("array", ')'), indent, write_formatted),
        Value::Set(items) => write_list(out, items, ("set", '~'), indent, write_formatted),
        Value::Push(items) => write_list(out, items, ("push", ')'), indent, write_formatted),
        Value::Map(pairs) => write_list(out, pairs, ("hash", '#'), indent, write_pair),
    }
}

fn write_list<T>(
    out: &mut Out,
    items: &[T],
    (kind, mark): (&str, char),
    indent: usize,
    write_item: fn(&mut Out, &T, usize) -> io::Result<()>,
) -> io::Result<()> {
    let Some(log) = items.len().checked_ilog10() else { return write!(out, "(empty {kind})") };
    let width = log as usize + 1;
    for (number, item) in (1_usize..).zip(items) {
        if number > 1 {
            write!(out, "\n{:indent$}", "")?;
        }
        write!(out, "{number:width$}{mark} ")?;
        write_item(out, item, indent + width + 2)?;
    }
    Ok(())
}

fn write_pair(out: &mut Out, (key, value): &(Value, Value), indent: usize) -> io::Result<()> {
    write_formatted(out, key, indent)?;
    write!(out, " => ")?;
    if spans_lines(value) {
        write!(out, "\n{:indent$}", "")?;
    }
    write_formatted(out, value, indent)
}

fn spans_lines(value: &Value) -> bool {
    match value {
        Value::Array(items) | Value::Set(items) | Value::Push(items) => {
            items.len() > 1 || items.iter().any(spans_lines)
        }
        Value::Map(pairs) => pairs.len() > 1 || pairs.iter().any(|(_, value)| spans_lines(value)),
        _ => false,
    }
}

/// Quotes bytes so that they can be typed back in.
fn write_quoted(out: &mut Out, bytes: &[u8]) -> io::Result<()> {
    out.write_all(b"\"")?;
    bytes.iter().try_for_each(|&byte| match byte {
        0x07 => out.write_all(b"\\a"),
        0x08 => out.write_all(b"\\b"),
        b' '..=b'~' if !matches!(byte, b'"' | b'\\') => out.write_all(&[byte]),
        _ => write!(out, "{}", byte.escape_ascii()),
    })?;
    out.write_all(b"\"")
}

/// Writes text, escaping all that could steer a terminal. Tabs and line ends stay.
pub fn write_harmless(out: &mut impl Write, text: &[u8]) -> io::Result<()> {
    for chunk in text.utf8_chunks() {
        let text = chunk.valid();
        for (at, letter) in text.char_indices() {
            let is_layout = matches!(letter, '\t' | '\n') || text[at..].starts_with("\r\n");
            let bytes = &text.as_bytes()[at..at + letter.len_utf8()];
            if letter.is_control() && !is_layout {
                write!(out, "{}", bytes.escape_ascii())?;
            } else {
                out.write_all(bytes)?;
            }
        }
        write!(out, "{}", chunk.invalid().escape_ascii())?;
    }
    Ok(())
}
