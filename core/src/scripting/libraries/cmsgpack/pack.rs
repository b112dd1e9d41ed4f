//! Lua values to MessagePack, each in its shortest form. What has no form is packed as nil.

use rilua::vm::table::Table;
use rilua::{LuaError, LuaResult, Val};
use rmp::encode;

use crate::scripting::libraries::support::{self, Output};
use crate::scripting::values::{self, State};

/// A table inside this many others is packed as nil, which is how a cycle ends.
const MAX_DEPTH: usize = 16;

/// A marker and eight bytes.
const MAX_HEAD_LEN: usize = 9;

pub fn pack(state: &State, value: Val, out: &mut Output) -> LuaResult<()> {
    Packer { state, out }.value(value, 0)
}

struct Packer<'a> {
    state: &'a State,
    out: &'a mut Output,
}

impl Packer<'_> {
    fn value(&mut self, value: Val, depth: usize) -> LuaResult<()> {
        match value {
            Val::Bool(value) => self.head(|out| encode::write_bool(out, value)),
            Val::Num(number) => self.number(number),
            Val::Str(_) => {
                let bytes = values::bytes(self.state, value).unwrap_or_default();
                self.head(|out| encode::write_str_len(out, bytes.len() as u32))?;
                self.out.write(bytes)
            }
            Val::Table(table) if depth < MAX_DEPTH => {
                self.table(support::table(self.state, table)?, depth + 1)
            }
            _ => self.head(encode::write_nil),
        }
    }

    fn number(&mut self, number: f64) -> LuaResult<()> {
        const INTEGERS: std::ops::Range<f64> = i64::MIN as f64..-(i64::MIN as f64);
        if number.fract() == 0.0 && INTEGERS.contains(&number) {
            self.head(|out| encode::write_sint(out, number as i64))
        } else if f64::from(number as f32) == number {
            self.head(|out| encode::write_f32(out, number as f32))
        } else {
            self.head(|out| encode::write_f64(out, number))
        }
    }

    /// A table is an array if its keys are 1 to n, so also if it is empty.
    fn table(&mut self, table: &Table, depth: usize) -> LuaResult<()> {
        self.out.visit(table)?;
        match support::count_and_highest_index(table) {
            Some((count, highest)) if count == highest => {
                self.head(|out| encode::write_array_len(out, count))?;
                (1..=count).try_for_each(|index| self.value(table.get_int(index.into()), depth))
            }
            _ => {
                let count = support::entries(table).count() as u32;
                self.head(|out| encode::write_map_len(out, count))?;
                let mut parts = support::entries(table).flat_map(<[Val; 2]>::from);
                parts.try_for_each(|part| self.value(part, depth))
            }
        }
    }

    fn head<T, E>(&mut self, write: impl FnOnce(&mut Vec<u8>) -> Result<T, E>) -> LuaResult<()> {
        write(self.out.reserve(MAX_HEAD_LEN)?).map(drop).map_err(|_| LuaError::Memory)
    }
}
