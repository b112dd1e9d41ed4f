//! Printing replies as redis-cli does.

use std::io::{self, BufWriter, Write};

use super::Value;

/// Commands whose reply is text for people.
const REPORTS: [&str; 12] = [
    "client info",
    "client list",
    "cluster info",
    "cluster nodes",
    "debug htstats",
    "debug htstats-key",
    "info",
    "latency doctor",
    "latency graph",
    "lolwut",
    "memory doctor",
    "memory malloc-stats",
];

#[derive(Clone, Copy, PartialEq)]
pub enum Style {
    /// Types, numbering and quotes. No control character of the server's gets through.
    Formatted,
    /// The bytes themselves, a value to a line.
    Raw,
}

/// What a stretch of formatted text is, for a screen that has colours.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// Numbering and indentation, and words such as `(nil)` and `(integer)`.
    Frame,
    /// A status or a report.
    Text,
    Quoted,
    Number,
    Error,
}

/// Where replies are printed. It may fail once it is full, which ends the printing.
pub trait Screen: Write {
    /// Says what is written from here on.
    fn begin(&mut self, _role: Role) {}
}

impl Screen for Vec<u8> {}
impl<W: Write> Screen for BufWriter<W> {}

type Out<'a> = dyn Screen + 'a;

impl Style {
    pub fn write(self, out: &mut Out, value: &Value) -> io::Result<()> {
        match self {
            Self::Formatted => write_formatted(out, value, 0)?,
            Self::Raw => write_raw(out, value)?,
        }
        writeln!(out)
    }

    /// As [`Style::write`], but a report for people, such as INFO's, gets no quotes.
    pub fn write_reply(self, out: &mut Out, command: &[Vec<u8>], reply: &Value) -> io::Result<()> {
        let is_named = |report: &&str| {
            let mut words = command.iter();
            let mut parts = report.split(' ').map(str::as_bytes);
            parts.all(|part| words.next().is_some_and(|word| word.eq_ignore_ascii_case(part)))
        };
        match (REPORTS.iter().any(is_named), self, reply) {
            (true, Self::Raw, _) => write_raw(out, reply),
            (true, _, Value::Bulk(text) | Value::Verbatim(text)) => {
                write_labelled(out, "", Role::Text, text)
            }
            _ => self.write(out, reply),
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
        Value::Null => write_labelled(out, "", Role::Frame, b"(nil)"),
        Value::Status(text) | Value::Verbatim(text) => write_labelled(out, "", Role::Text, text),
        Value::Error(text) => write_labelled(out, "(error) ", Role::Error, text),
        Value::Double(text) => write_labelled(out, "(double) ", Role::Number, text),
        Value::Integer(value) => {
            write_labelled(out, "(integer) ", Role::Number, value.to_string().as_bytes())
        }
        Value::Boolean(value) => {
            write_labelled(out, "", Role::Number, format!("({value})").as_bytes())
        }
        Value::Bulk(bytes) => write_quoted(out, bytes),
        Value::Array(items) => write_list(out, items, ("array", ')'), indent, write_formatted),
        Value::Set(items) => write_list(out, items, ("set", '~'), indent, write_formatted),
        Value::Push(items) => write_list(out, items, ("push", ')'), indent, write_formatted),
        Value::Map(pairs) => write_list(out, pairs, ("hash", '#'), indent, write_pair),
    }
}

fn write_labelled(out: &mut Out, label: &str, role: Role, text: &[u8]) -> io::Result<()> {
    out.begin(if role == Role::Error { role } else { Role::Frame });
    out.write_all(label.as_bytes())?;
    out.begin(role);
    write_harmless(out, text)
}

fn write_list<T>(
    out: &mut Out,
    items: &[T],
    (kind, mark): (&str, char),
    indent: usize,
    write_item: fn(&mut Out, &T, usize) -> io::Result<()>,
) -> io::Result<()> {
    out.begin(Role::Frame);
    let Some(log) = items.len().checked_ilog10() else { return write!(out, "(empty {kind})") };
    let width = log as usize + 1;
    for (number, item) in (1_usize..).zip(items) {
        if number > 1 {
            out.begin(Role::Frame);
            write!(out, "\n{:indent$}", "")?;
        }
        write!(out, "{number:width$}{mark} ")?;
        write_item(out, item, indent + width + 2)?;
    }
    Ok(())
}

fn write_pair(out: &mut Out, (key, value): &(Value, Value), indent: usize) -> io::Result<()> {
    write_formatted(out, key, indent)?;
    out.begin(Role::Frame);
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
    out.begin(Role::Quoted);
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
pub fn write_harmless(out: &mut (impl Write + ?Sized), text: &[u8]) -> io::Result<()> {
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
