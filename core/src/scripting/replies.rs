//! Replies as Lua values, and Lua values as replies.
//!
//! What Lua has no type for is a table with one telling field, such as `{ok = "PONG"}` or
//! `{double = 1.5}`. Tables are read raw, so no Lua code runs while a reply is written.

use ruddle_lua::number::truncate;
use ruddle_lua::{Error, Key, Lua, Result, TableRef, Unpacked, Value, until_zero};

use super::Failure;
use crate::resp::{Mark, Protocol, Token, Writer, read_token};

/// Within what [`Reply::read`](crate::Reply::read) follows. An error stands for anything deeper.
const MAX_DEPTH: usize = 100;

/// The names of those fields.
pub struct Tags {
    pub ok: Key,
    pub err: Key,
    /// Marks an error that INFO has counted, because a command gave it.
    is_counted: Key,
    double: Key,
    big_number: Key,
    map: Key,
    set: Key,
    verbatim_string: Key,
    format: Key,
    string: Key,
}

impl Tags {
    pub fn new(lua: &mut Lua) -> Self {
        Self {
            ok: lua.name("ok"),
            err: lua.name("err"),
            is_counted: lua.name("ignore_error_stats_update"),
            double: lua.name("double"),
            big_number: lua.name("big_number"),
            map: lua.name("map"),
            set: lua.name("set"),
            verbatim_string: lua.name("verbatim_string"),
            format: lua.name("format"),
            string: lua.name("string"),
        }
    }
}

/// `{tag = value}`
pub fn tagged(lua: &mut Lua, tag: Key, value: Value) -> TableRef {
    let table = lua.table(0, 1);
    lua.define(table, tag, value);
    table
}

pub fn error_table(lua: &mut Lua, tags: &Tags, text: &[u8]) -> TableRef {
    let text = lua.string(text);
    tagged(lua, tags.err, text)
}

/// The error that a table stands for, if it has an `err`.
pub fn as_failure(lua: &Lua, tags: &Tags, table: TableRef) -> Option<Failure> {
    let text = trim_line_ends(until_zero(&lua.text_of(lua.field(table, tags.err))?)).to_vec();
    let is_counted = lua.field(table, tags.is_counted) == Value::TRUE;
    Some(Failure { text, is_counted, is_cut_off: false })
}

pub fn trim_line_ends(mut text: &[u8]) -> &[u8] {
    while let [b'\r' | b'\n', rest @ ..] | [rest @ .., b'\r' | b'\n'] = text {
        text = rest;
    }
    text
}

/// Pushes one of the engine's own replies.
#[inline]
pub fn push(lua: &mut Lua, tags: &Tags, reply: &mut &[u8], protocol: Protocol) -> Result {
    match read_token(reply).map_err(|_| Error::new("the command gave no reply"))? {
        Token::Bulk(bytes) => return lua.push_string(bytes),
        Token::Null if protocol == Protocol::Resp2 => lua.push(false),
        Token::Null => lua.push(Value::NIL),
        Token::Integer(value) => lua.push(value as f64),
        Token::Boolean(value) => lua.push(value),
        token => {
            let table = read_table(lua, tags, token, reply, protocol)?;
            lua.push(table);
        }
    }
    Ok(())
}

#[inline(never)]
fn read_table(
    lua: &mut Lua,
    tags: &Tags,
    token: Token,
    reply: &mut &[u8],
    protocol: Protocol,
) -> Result<TableRef> {
    let (tag, value) = match token {
        Token::Array(len) | Token::Push(len) => {
            (0..len).try_for_each(|_| push(lua, tags, reply, protocol))?;
            return lua.pop_list(len);
        }
        Token::Error(text) => {
            let error = error_table(lua, tags, text);
            lua.define(error, tags.is_counted, true);
            return Ok(error);
        }
        Token::Status(text) => (tags.ok, lua.string(text)),
        Token::Double(value) => (tags.double, value.into()),
        Token::Verbatim(text) => {
            let (text, format) = (lua.string(text), lua.string("txt"));
            let parts = tagged(lua, tags.string, text);
            lua.define(parts, tags.format, format);
            (tags.verbatim_string, parts.into())
        }
        Token::Map(len) | Token::Set(len) => {
            let (table, is_map) = (lua.table(0, 0), token == Token::Map(len));
            lua.push(table);
            for _ in 0..len {
                push(lua, tags, reply, protocol)?;
                if is_map {
                    push(lua, tags, reply, protocol)?
                } else {
                    lua.push(true)
                }
                let (value, key) = (lua.pop(), lua.pop());
                lua.set(table, key, value)?;
            }
            (if is_map { tags.map } else { tags.set }, lua.pop())
        }
        _ => return Err(Error::new("the command gave no reply")),
    };
    Ok(tagged(lua, tag, value))
}

/// `protocol` is the script's own, which decides what a boolean means. A few tables that hold each
/// other can stand for a reply of any size, so a reply has the memory limit too. Past that, nothing
/// is written and it returns `None`.
pub fn write(
    lua: &mut Lua,
    tags: &Tags,
    value: Value,
    protocol: Protocol,
    reply: &mut Writer,
) -> Option<()> {
    let (start, max_bytes) = (reply.mark(), lua.memory_limit());
    let outcome = Output { lua, tags, reply, protocol, start, max_bytes }.value(value, 0);
    if outcome.is_none() {
        reply.rewind(start);
    }
    outcome
}

struct Output<'a> {
    lua: &'a mut Lua,
    tags: &'a Tags,
    reply: &'a mut Writer,
    protocol: Protocol,
    start: Mark,
    /// Less what has taken time but added no bytes.
    max_bytes: usize,
}

impl Output<'_> {
    fn value(&mut self, value: Value, depth: usize) -> Option<()> {
        match value.unpack() {
            Unpacked::String(string) => self.reply.bulk(self.lua.bytes(string)),
            Unpacked::Number(number) => self.reply.int(truncate(number)),
            Unpacked::Bool(value) if self.protocol == Protocol::Resp3 => self.reply.boolean(value),
            Unpacked::Bool(true) => self.reply.int(1),
            Unpacked::Table(_) if depth == MAX_DEPTH => {
                self.reply.error(b"ERR reached lua stack limit")
            }
            Unpacked::Table(table) => self.table(table, depth + 1)?,
            _ => self.reply.null(),
        }
        (self.reply.since(self.start).len() <= self.max_bytes).then_some(())
    }

    fn table(&mut self, table: TableRef, depth: usize) -> Option<()> {
        if self.lua.may_have_fields(table) {
            if self.tagged_scalar(table).is_some() {
                return Some(());
            }
            for (tag, is_map) in [(self.tags.map, true), (self.tags.set, false)] {
                if let Some(entries) = self.lua.field(table, tag).as_table() {
                    return self.entries(entries, is_map, depth);
                }
            }
        }
        let len = (1..).take_while(|&at| !self.lua.item(table, at).is_nil()).count();
        self.reply.array(len);
        (1..=len as i64).try_for_each(|at| self.value(self.lua.item(table, at), depth))
    }

    fn entries(&mut self, table: TableRef, is_map: bool, depth: usize) -> Option<()> {
        let mut position = 0;
        let count = std::iter::from_fn(|| self.lua.next_entry(table, &mut position)).count();
        self.max_bytes = self.max_bytes.checked_sub((position - count) / 4)?;
        if is_map {
            self.reply.map(count)
        } else {
            self.reply.set(count)
        }
        position = 0;
        while let Some((key, value)) = self.lua.next_entry(table, &mut position) {
            self.value(key, depth)?;
            if is_map {
                self.value(value, depth)?;
            }
        }
        Some(())
    }

    /// Writes nothing, and returns `None`, if the table stands for no single value.
    fn tagged_scalar(&mut self, table: TableRef) -> Option<()> {
        let (lua, tags) = (&*self.lua, self.tags);
        let string_field = |table, name| lua.bytes_of(lua.field(table, name));
        if let Some(text) = string_field(table, tags.err) {
            let line = trim_line_ends(until_zero(text));
            self.reply.error(line);
            self.max_bytes = self.max_bytes.saturating_sub(text.len() - line.len());
        } else if let Some(text) = string_field(table, tags.ok) {
            self.reply.safe_line(b'+', until_zero(text));
        } else if let Some(value) = lua.field(table, tags.double).as_number() {
            self.reply.double(value);
        } else if let Some(digits) = string_field(table, tags.big_number) {
            let spaced = |&byte| if matches!(byte, b'\r' | b'\n') { b' ' } else { byte };
            match self.reply.protocol {
                Protocol::Resp2 => self.reply.bulk(digits.iter().map(spaced).collect::<Vec<_>>()),
                Protocol::Resp3 => self.reply.safe_line(b'(', digits),
            }
        } else {
            let parts = lua.field(table, tags.verbatim_string).as_table()?;
            let given = string_field(parts, tags.format)?;
            let given = until_zero(&given[..given.len().min(3)]);
            let format = std::array::from_fn(|at| given.get(at).copied().unwrap_or(b' '));
            self.reply.verbatim_as(format, string_field(parts, tags.string)?);
        }
        Some(())
    }
}
