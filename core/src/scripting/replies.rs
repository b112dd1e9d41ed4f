//! Replies as Lua values, and Lua values as replies.
//!
//! What Lua has no type for is a table with one telling field, such as `{ok = "PONG"}` or
//! `{double = 1.5}`. Tables are read raw, so no Lua code runs while a reply is written.

use rilua::{LuaError, LuaResult, Val, runtime_error};

use super::values::{self, State, TableRef, truncate};
use super::{Failure, memory};
use crate::resp::{Mark, Protocol, Token, Writer, read_token};

/// Within what [`Reply::read`](crate::Reply::read) follows. An error stands for anything deeper.
const MAX_DEPTH: usize = 100;
/// Marks an error that INFO has counted, because a command gave it.
const IS_COUNTED: &str = "ignore_error_stats_update";

pub fn error_table(state: &mut State, text: &[u8]) -> TableRef {
    let text = values::string(state, text);
    values::tagged(state, "err", text)
}

/// The error that a table stands for, if it has an `err`.
pub fn as_failure(state: &mut State, table: TableRef) -> Option<Failure> {
    let text @ Val::Str(_) = values::field(state, table, "err") else { return None };
    let text = trim_line_ends(until_zero(values::bytes(state, text)?)).to_vec();
    Some(Failure { text, is_counted: values::field(state, table, IS_COUNTED) == Val::Bool(true) })
}

pub fn trim_line_ends(mut text: &[u8]) -> &[u8] {
    while let [b'\r' | b'\n', rest @ ..] | [rest @ .., b'\r' | b'\n'] = text {
        text = rest;
    }
    text
}

fn until_zero(text: &[u8]) -> &[u8] {
    &text[..memchr::memchr(0, text).unwrap_or(text.len())]
}

/// Reads one of the engine's own replies.
pub fn read(state: &mut State, reply: &mut &[u8], protocol: Protocol) -> LuaResult<Val> {
    state.gc.check_alloc_limit()?;
    let token = read_token(reply).map_err(|_| runtime_error("the command gave no reply"))?;
    let (tag, value) = match token {
        Token::Null if protocol == Protocol::Resp2 => return Ok(Val::Bool(false)),
        Token::Null => return Ok(Val::Nil),
        Token::Integer(value) => return Ok(Val::Num(value as f64)),
        Token::Boolean(value) => return Ok(Val::Bool(value)),
        Token::Bulk(bytes) => return Ok(values::string(state, bytes)),
        Token::Array(len) | Token::Push(len) => {
            let array = values::new_table(state, len, 0);
            for index in 1..=len {
                let item = read(state, reply, protocol)?;
                values::set(state, array, Val::Num(index as f64), item);
            }
            return Ok(Val::Table(array));
        }
        Token::Error(text) => {
            let error = error_table(state, text);
            values::set_field(state, error, IS_COUNTED, Val::Bool(true));
            return Ok(Val::Table(error));
        }
        Token::Status(text) => ("ok", values::string(state, text)),
        Token::Double(value) => ("double", Val::Num(value)),
        Token::Verbatim(text) => {
            let (text, format) = (values::string(state, text), values::string(state, "txt"));
            let parts = values::tagged(state, "string", text);
            values::set_field(state, parts, "format", format);
            ("verbatim_string", Val::Table(parts))
        }
        Token::Map(len) | Token::Set(len) => {
            let (table, is_map) = (values::new_table(state, 0, len), token == Token::Map(len));
            for _ in 0..len {
                let key = read(state, reply, protocol)?;
                let value = if is_map { read(state, reply, protocol)? } else { Val::Bool(true) };
                values::set(state, table, key, value);
            }
            (if is_map { "map" } else { "set" }, Val::Table(table))
        }
    };
    Ok(Val::Table(values::tagged(state, tag, value)))
}

/// `protocol` is the script's own, which decides what a boolean means. A few tables that hold each
/// other can stand for a reply of any size, so a reply has the memory limit too.
pub fn write(
    state: &mut State,
    value: Val,
    protocol: Protocol,
    reply: &mut Writer,
) -> LuaResult<()> {
    let (start, max_bytes) = (reply.mark(), memory::limit(state));
    let outcome = Output { state, reply, protocol, start, max_bytes }.value(value, 0);
    outcome.inspect_err(|_| reply.rewind(start))
}

struct Output<'a> {
    state: &'a mut State,
    reply: &'a mut Writer,
    protocol: Protocol,
    start: Mark,
    max_bytes: usize,
}

impl Output<'_> {
    fn value(&mut self, value: Val, depth: usize) -> LuaResult<()> {
        match value {
            Val::Str(_) => self.reply.bulk_or_null(values::bytes(self.state, value)),
            Val::Num(number) => self.reply.int(truncate(number)),
            Val::Bool(value) if self.protocol == Protocol::Resp3 => self.reply.boolean(value),
            Val::Bool(true) => self.reply.int(1),
            Val::Table(_) if depth == MAX_DEPTH => self.reply.error(b"ERR reached lua stack limit"),
            Val::Table(table) => self.table(table, depth + 1)?,
            _ => self.reply.null(),
        }
        let fits = self.reply.since(self.start).len() <= self.max_bytes;
        if fits { Ok(()) } else { Err(LuaError::Memory) }
    }

    fn table(&mut self, table: TableRef, depth: usize) -> LuaResult<()> {
        if self.state.gc.tables.get(table).is_some_and(|table| table.hash_size() > 0) {
            if self.tagged_scalar(table).is_some() {
                return Ok(());
            }
            if let Val::Table(map) = values::field(self.state, table, "map") {
                let entries = values::entries(self.state, map);
                self.reply.map(entries.len());
                let mut parts = entries.into_iter().flat_map(<[Val; 2]>::from);
                return parts.try_for_each(|part| self.value(part, depth));
            }
            if let Val::Table(set) = values::field(self.state, table, "set") {
                let entries = values::entries(self.state, set);
                self.reply.set(entries.len());
                return entries.into_iter().try_for_each(|(member, _)| self.value(member, depth));
            }
        }
        let len = (1..).take_while(|&at| !values::item(self.state, table, at).is_nil()).count();
        self.reply.array(len);
        (1..=len as i64).try_for_each(|at| self.value(values::item(self.state, table, at), depth))
    }

    /// Writes nothing, and returns `None`, if the table stands for no single value.
    fn tagged_scalar(&mut self, table: TableRef) -> Option<()> {
        if let Some(failure) = as_failure(self.state, table) {
            self.reply.error(&failure.text);
        } else if let Some(text) = string_field(self.state, table, "ok") {
            self.reply.safe_line(b'+', until_zero(text));
        } else if let Val::Num(value) = values::field(self.state, table, "double") {
            self.reply.double(value);
        } else if let Some(digits) = string_field(self.state, table, "big_number") {
            let spaced = |&byte| if matches!(byte, b'\r' | b'\n') { b' ' } else { byte };
            match self.reply.protocol {
                Protocol::Resp2 => self.reply.bulk(digits.iter().map(spaced).collect::<Vec<_>>()),
                Protocol::Resp3 => self.reply.safe_line(b'(', digits),
            }
        } else if let Val::Table(parts) = values::field(self.state, table, "verbatim_string") {
            let given = until_zero(string_field(self.state, parts, "format")?);
            let format = std::array::from_fn(|at| given.get(at).copied().unwrap_or(b' '));
            self.reply.verbatim_as(format, string_field(self.state, parts, "string")?);
        } else {
            return None;
        }
        Some(())
    }
}

fn string_field<'a>(state: &'a mut State, table: TableRef, name: &str) -> Option<&'a [u8]> {
    let value = values::field(state, table, name);
    values::bytes(state, value)
}
