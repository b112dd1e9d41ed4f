//! Lua values to JSON. A table is an array if its keys are all positive integers and it has any.

use ruddle_lua::number::NumberText;
use ruddle_lua::{Error, Result, StrRef, TableRef, Unpacked, Value, Vm};

use super::ARRAY_MARK;
use super::settings::{REFUSE, Setting, Settings, WRITE_NULL};
use crate::scripting::libraries::support;

/// By byte: 0 if it stands for itself, or else the letter that follows a backslash.
const ESCAPES: [u8; 256] = {
    let (mut escapes, mut byte) = ([0; 256], 0);
    while byte < 256 {
        escapes[byte] = match byte as u8 {
            0x08 => b'b',
            b'\t' => b't',
            b'\n' => b'n',
            0x0c => b'f',
            b'\r' => b'r',
            same @ (b'"' | b'/' | b'\\') => same,
            0..0x20 | 0x7f => b'u',
            _ => 0,
        };
        byte += 1;
    }
    escapes
};

/// A table that is being written. It lies on Lua's stack too.
struct Open {
    table: TableRef,
    /// `None` for an object.
    array_len: Option<usize>,
    position: usize,
}

struct Encoder<'a, 'b> {
    vm: &'a mut Vm<'b>,
    settings: Settings,
    /// The tables around the value being written, outermost first.
    open: Vec<Open>,
}

/// Writes to Lua's text.
pub fn encode(vm: &mut Vm, settings: Settings, value: Value) -> Result {
    let mut encoder = Encoder { vm, settings, open: Vec::new() };
    encoder.value(value)?;
    while let Some(Open { table, array_len, position }) = encoder.open.last_mut() {
        let (lua, is_first) = (&mut *encoder.vm.lua, *position == 0);
        let next = match *array_len {
            Some(len) => {
                *position += 1;
                (*position <= len).then(|| (Value::NIL, lua.item(*table, *position as i64)))
            }
            None => lua.next_entry(*table, position),
        };
        if let Some((key, value)) = next {
            encoder.member(key, value, is_first)?;
        } else {
            lua.write(if array_len.is_some() { b"]" } else { b"}" })?;
            lua.pop();
            encoder.open.pop();
        }
        encoder.vm.spend(8)?;
    }
    Ok(())
}

impl Encoder<'_, '_> {
    /// In an array the key is nil.
    #[inline]
    fn member(&mut self, key: Value, value: Value, is_first: bool) -> Result {
        self.vm.lua.push(value);
        if !is_first {
            self.vm.lua.write(b",")?;
        }
        match key.unpack() {
            Unpacked::Nil => {}
            Unpacked::Number(key) => {
                self.vm.lua.write(b"\"")?;
                self.number(key)?;
                self.vm.lua.write(b"\":")?;
            }
            Unpacked::String(key) => {
                self.string(key)?;
                self.vm.lua.write(b":")?;
            }
            _ => return Err(refusal(key, "table key must be a number or string")),
        }
        self.vm.lua.pop();
        self.value(value)
    }

    /// Writes a plain value, or opens a table.
    fn value(&mut self, value: Value) -> Result {
        match value.unpack() {
            Unpacked::Bool(true) => self.vm.lua.write(b"true"),
            Unpacked::Bool(false) => self.vm.lua.write(b"false"),
            Unpacked::Number(number) => self.number(number),
            Unpacked::String(string) => self.string(string),
            Unpacked::Table(table) => self.open_table(table),
            Unpacked::Nil | Unpacked::Null => self.vm.lua.write(b"null"),
            _ => Err(refusal(value, "type not supported")),
        }
    }

    fn number(&mut self, value: f64) -> Result {
        let precision = self.settings.get(Setting::Precision);
        match self.settings.get(Setting::InvalidNumbers) {
            REFUSE if !value.is_finite() => Err(refusal(value.into(), "must not be NaN or Inf")),
            WRITE_NULL if !value.is_finite() => self.vm.lua.write(b"null"),
            _ if value.is_nan() => self.vm.lua.write(b"nan"),
            _ => self.vm.lua.write(&NumberText::with_precision(value, precision)),
        }
    }

    fn string(&mut self, string: StrRef) -> Result {
        let escape = |byte: &u8| ESCAPES[usize::from(*byte)];
        let extra = |byte| usize::from(escape(byte) != 0) + 4 * usize::from(escape(byte) == b'u');
        let bytes = self.vm.lua.bytes(string);
        let (len, extra) = (bytes.len(), bytes.iter().map(extra).fold(0, usize::saturating_add));
        self.vm.lua.spend(len / 2);
        let (out, strings) = self.vm.lua.room_for_text(extra.saturating_add(len + 2))?;
        let hex = |digit: u8| b"0123456789abcdef"[usize::from(digit)];
        let mut rest = strings.bytes(string);
        out.push(b'"');
        while extra > 0
            && let Some(at) = rest.iter().position(|byte| escape(byte) != 0)
        {
            let byte = rest[at];
            out.extend_from_slice(&rest[..at]);
            out.extend([b'\\', escape(&byte)]);
            if escape(&byte) == b'u' {
                out.extend([b'0', b'0', hex(byte >> 4), hex(byte & 15)]);
            }
            rest = &rest[at + 1..];
        }
        out.extend_from_slice(rest);
        out.push(b'"');
        Ok(())
    }

    fn open_table(&mut self, table: TableRef) -> Result {
        let depth = self.open.len() + 1;
        if !self.settings.allows_depth(Setting::EncodeMaxDepth, depth) {
            return Err(Error::new(format!("Cannot serialise, excessive nesting ({depth})")));
        }
        self.vm.lua.push(table);
        let array_len = self.array_len(table)?;
        self.open.push(Open { table, array_len, position: 0 });
        self.vm.lua.write(if array_len.is_some() { b"[" } else { b"{" })
    }

    /// `None` for a table that is written as an object.
    fn array_len(&mut self, table: TableRef) -> Result<Option<usize>> {
        let lua = &mut *self.vm.lua;
        if let Some(metatable) = lua.metatable(table.into()) {
            let mark = lua.key(ARRAY_MARK.as_bytes());
            if lua.field(metatable, mark).is_truthy() {
                return Ok(Some(lua.length(table)));
            }
        }
        let Some((count @ 1.., highest)) = support::count_and_highest_index(lua, table) else {
            return Ok(None);
        };
        let [ratio, safe] =
            [Setting::SparseRatio, Setting::SparseSafe].map(|it| self.settings.get(it));
        if ratio == 0 || highest <= count.saturating_mul(ratio).max(safe) {
            Ok(Some(highest as usize))
        } else if self.settings.is_on(Setting::ConvertsSparse) {
            Ok(None)
        } else {
            Err(Error::new("Cannot serialise table: excessively sparse array"))
        }
    }
}

fn refusal(value: Value, reason: &str) -> Error {
    Error::new(format!("Cannot serialise {}: {reason}", value.type_name()))
}
