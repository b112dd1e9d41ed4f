//! Lua values to MessagePack, each in its shortest form. What has no form is packed as nil.

use rmp::encode;
use ruddle_lua::{Error, Lua, Result, TableRef, Unpacked, Value, Vm};

use crate::scripting::libraries::support;

/// A table inside this many others is packed as nil, which is how a cycle ends.
const MAX_DEPTH: usize = 16;

/// A marker and eight bytes.
const MAX_HEAD_LEN: usize = 9;

pub fn pack(vm: &mut Vm, value: Value, depth: usize) -> Result {
    let lua = &mut *vm.lua;
    match value.unpack() {
        Unpacked::Bool(value) => head(lua, |out| encode::write_bool(out, value)),
        Unpacked::Number(value) => number(lua, value),
        Unpacked::String(string) => {
            let len = lua.bytes(string).len();
            head(lua, |out| encode::write_str_len(out, len as u32))?;
            lua.write_part(string, 0..len)
        }
        Unpacked::Table(entries) if depth < MAX_DEPTH => {
            lua.push(value);
            table(vm, entries, depth + 1)?;
            vm.lua.pop();
            vm.spend(1)
        }
        _ => head(lua, encode::write_nil),
    }
}

fn number(lua: &mut Lua, number: f64) -> Result {
    if number as i64 as f64 == number && number < i64::MAX as f64 {
        head(lua, |out| encode::write_sint(out, number as i64))
    } else if f64::from(number as f32) == number {
        head(lua, |out| encode::write_f32(out, number as f32))
    } else {
        head(lua, |out| encode::write_f64(out, number))
    }
}

/// A table is an array if its keys are 1 to n, so also if it is empty.
fn table(vm: &mut Vm, table: TableRef, depth: usize) -> Result {
    if let Some((count, highest)) = support::count_and_highest_index(vm.lua, table)
        && count == highest
    {
        head(vm.lua, |out| encode::write_array_len(out, count))?;
        return (1..=count).try_for_each(|index| pack(vm, vm.lua.item(table, index.into()), depth));
    }
    let mut position = 0;
    let count = std::iter::from_fn(|| vm.lua.next_entry(table, &mut position)).count();
    head(vm.lua, |out| encode::write_map_len(out, count as u32))?;
    position = 0;
    // If the collector takes entries from a weak table meanwhile, nils make up the count.
    for _ in 0..count {
        let (key, value) = vm.lua.next_entry(table, &mut position).unwrap_or_default();
        vm.lua.push(value);
        pack(vm, key, depth)?;
        vm.lua.pop();
        pack(vm, value, depth)?;
    }
    Ok(())
}

#[inline]
fn head<T, E>(
    lua: &mut Lua,
    write: impl FnOnce(&mut Vec<u8>) -> std::result::Result<T, E>,
) -> Result {
    write(lua.room_for_text(MAX_HEAD_LEN)?.0).map(drop).map_err(|_| Error::memory())
}
