//! Lua values to JSON. A table is an array if its keys are all positive integers and it has any.

use std::ops::RangeInclusive;

use rilua::vm::table::Table;
use rilua::{LuaError, LuaResult, Val, runtime_error};

use super::settings::{InvalidNumbers, Settings, allows_depth};
use super::{NULL, number};
use crate::scripting::libraries::support::{self, Entries, Output};
use crate::scripting::values::{self, State};

/// What is left to write of a table.
enum Open<'a> {
    Array(&'a Table, RangeInclusive<i64>),
    Object(Entries<'a>),
}

struct Encoder<'a> {
    state: &'a State,
    settings: Settings,
    array_mark: Val,
    /// The tables around the value being written, outermost first.
    open: Vec<Open<'a>>,
    out: Output,
}

pub fn encode(state: &State, settings: Settings, array_mark: Val, value: Val) -> LuaResult<Output> {
    let mut encoder =
        Encoder { state, settings, array_mark, open: Vec::new(), out: Output::new(state) };
    encoder.value(value)?;
    while let Some(open) = encoder.open.last_mut() {
        let (next, closer) = match open {
            Open::Array(table, indices) => {
                (indices.next().map(|index| (None, table.get_int(index))), b"]")
            }
            Open::Object(entries) => (entries.next().map(|(key, value)| (Some(key), value)), b"}"),
        };
        if let Some((key, value)) = next {
            encoder.member(key, value)?;
        } else {
            encoder.open.pop();
            encoder.out.write(closer)?;
        }
    }
    Ok(encoder.out)
}

impl<'a> Encoder<'a> {
    fn member(&mut self, key: Option<Val>, value: Val) -> LuaResult<()> {
        // No finished value ends in an opening bracket.
        if !matches!(self.out.bytes(), [.., b'[' | b'{']) {
            self.out.write(b",")?;
        }
        match key {
            None => {}
            Some(Val::Num(key)) => {
                self.out.write(b"\"")?;
                self.number(key)?;
                self.out.write(b"\":")?;
            }
            Some(key @ Val::Str(_)) => {
                self.value(key)?;
                self.out.write(b":")?;
            }
            Some(key) => return Err(refusal(key, "table key must be a number or string")),
        }
        self.value(value)
    }

    /// Writes a plain value, or opens a table.
    fn value(&mut self, value: Val) -> LuaResult<()> {
        match value {
            Val::Bool(true) => self.out.write(b"true"),
            Val::Bool(false) => self.out.write(b"false"),
            Val::Num(number) => self.number(number),
            Val::Str(_) => self.string(values::bytes(self.state, value).unwrap_or_default()),
            Val::Table(table) => self.open_table(support::table(self.state, table)?),
            _ if value.is_nil() || value == NULL => self.out.write(b"null"),
            _ => Err(refusal(value, "type not supported")),
        }
    }

    fn number(&mut self, value: f64) -> LuaResult<()> {
        match self.settings.invalid_numbers {
            InvalidNumbers::Refuse if !value.is_finite() => {
                Err(refusal(Val::Num(value), "must not be NaN or Inf"))
            }
            InvalidNumbers::WriteNull if !value.is_finite() => self.out.write(b"null"),
            _ => {
                let out = self.out.reserve(number::MAX_TEXT_LEN)?;
                number::write(out, value, self.settings.precision);
                Ok(())
            }
        }
    }

    fn string(&mut self, mut rest: &[u8]) -> LuaResult<()> {
        let is_escaped = |byte: &u8| matches!(byte, ..0x20 | b'"' | b'/' | b'\\' | 0x7f);
        self.out.write(b"\"")?;
        while let Some(at) = rest.iter().position(is_escaped) {
            self.out.write(&rest[..at])?;
            self.escape(rest[at])?;
            rest = &rest[at + 1..];
        }
        self.out.write(rest)?;
        self.out.write(b"\"")
    }

    fn escape(&mut self, byte: u8) -> LuaResult<()> {
        let hex = |digit: u8| b"0123456789abcdef"[usize::from(digit)];
        let letter = match byte {
            0x08 => b'b',
            b'\t' => b't',
            b'\n' => b'n',
            0x0c => b'f',
            b'\r' => b'r',
            b'"' | b'/' | b'\\' => byte,
            _ => return self.out.write(&[b'\\', b'u', b'0', b'0', hex(byte >> 4), hex(byte & 15)]),
        };
        self.out.write(&[b'\\', letter])
    }

    fn open_table(&mut self, table: &'a Table) -> LuaResult<()> {
        let depth = self.open.len() + 1;
        if !allows_depth(self.settings.encode_max_depth, depth) {
            return Err(runtime_error(format!("Cannot serialise, excessive nesting ({depth})")));
        }
        self.out.visit(table)?;
        let (open, opener) = match self.array_len(table)? {
            Some(len) => (Open::Array(table, 1..=len), b"["),
            None => (Open::Object(support::entries(table)), b"{"),
        };
        self.open.push(open);
        self.out.write(opener)
    }

    /// `None` for a table that is written as an object.
    fn array_len(&self, table: &Table) -> LuaResult<Option<i64>> {
        let strings = &self.state.gc.string_arena;
        if let Some(metatable) = table.metatable()
            && support::table(self.state, metatable)?.get(self.array_mark, strings).is_truthy()
        {
            return Ok(Some(table.len(strings) as i64));
        }
        let Some((count @ 1.., highest)) = support::count_and_highest_index(table) else {
            return Ok(None);
        };
        let Settings { sparse_ratio: ratio, sparse_safe: safe, .. } = self.settings;
        if ratio == 0 || highest <= count.saturating_mul(ratio).max(safe) {
            Ok(Some(highest.into()))
        } else if self.settings.converts_sparse {
            Ok(None)
        } else {
            Err(runtime_error("Cannot serialise table: excessively sparse array"))
        }
    }
}

fn refusal(value: Val, reason: &str) -> LuaError {
    runtime_error(format!("Cannot serialise {}: {reason}", value.type_name()))
}
