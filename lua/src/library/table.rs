//! `table`. A few well-chosen keys give a table any length, so every loop here counts its time.

use crate::Native::{self, Leaf, Reentrant};
use crate::{Error, Lua, Result, Returned, TableRef, Value, Vm};

pub const FUNCTIONS: &[(&str, Native)] = &[
    ("concat", Reentrant(concat)),
    ("foreach", Reentrant(foreach)),
    ("foreachi", Reentrant(foreachi)),
    ("getn", Leaf(|lua| table_and_length(lua).and_then(|(_, len)| lua.give(len)))),
    ("maxn", Leaf(maxn)),
    ("insert", Reentrant(insert)),
    ("remove", Reentrant(remove)),
    ("setn", Leaf(|lua| lua.table_argument(1).and(Err(Error::new("'setn' is obsolete"))))),
    ("sort", Reentrant(super::sort::sort)),
];

#[inline]
pub fn table_and_length(lua: &mut Lua) -> Result<(TableRef, i32)> {
    lua.table_argument(1).map(|table| (table, lua.length(table) as i32))
}

fn concat(vm: &mut Vm) -> Returned {
    let separator = vm.lua.optional_string_argument(2)?.map_or(Value::NIL, Value::from);
    let (table, len) = table_and_length(vm.lua)?;
    let first = vm.lua.integer_argument_or(3, 1)? as i32;
    let last = vm.lua.integer_argument_or(4, len.into())? as i32;
    let start = vm.lua.start_text();
    for index in first..=last {
        let item = vm.lua.item(table, index.into());
        if !item.is_text() {
            let kind = item.type_name();
            return Err(Error::new(format!(
                "invalid value ({kind}) at index {index} in table for 'concat'"
            )));
        }
        vm.lua.write_value(item)?;
        if index < last {
            vm.lua.write_value(separator)?;
        }
        vm.spend(1)?;
    }
    vm.lua.give_text(start)
}

fn foreach(vm: &mut Vm) -> Returned {
    let (table, function) = (vm.lua.table_argument(1)?, vm.lua.function_argument(2)?);
    // The third place keeps the key, which the function may take out of the table.
    vm.lua.keep_arguments(2);
    vm.lua.push(Value::NIL);
    while let Some((key, value)) = vm.lua.entry_after(table, vm.lua.argument(3))? {
        vm.lua.set_argument(3, key);
        let result = vm.call(function, &[key, value])?;
        if !result.is_nil() {
            return vm.lua.give(result);
        }
    }
    Ok(0)
}

fn foreachi(vm: &mut Vm) -> Returned {
    let ((table, len), function) = (table_and_length(vm.lua)?, vm.lua.function_argument(2)?);
    for index in 1..=len {
        let result = vm.call(function, &[index.into(), vm.lua.item(table, index.into())])?;
        if !result.is_nil() {
            return vm.lua.give(result);
        }
    }
    Ok(0)
}

fn maxn(lua: &mut Lua) -> Returned {
    let (table, mut position, mut max) = (lua.table_argument(1)?, 0, 0.0);
    while let Some((key, _)) = lua.next_entry(table, &mut position) {
        max = key.as_number().filter(|&key| key > max).unwrap_or(max);
    }
    lua.give(max)
}

/// Moves the items from `from` on one place towards `to`, whose own item is lost.
fn shift(vm: &mut Vm, table: TableRef, from: i32, mut to: i32) -> Result {
    let (low, high) = (from.min(to), from.max(to));
    if low >= 1
        && let Some(entries) = vm.lua.heap.writable(table)
        && let Some(items) = entries.array.get_mut(low as usize - 1..high as usize)
    {
        let last = items.len() - 1;
        if from < to {
            items.copy_within(..last, 1)
        } else {
            items.copy_within(1.., 0)
        }
        vm.lua.spend(last / 4);
        return Ok(());
    }
    while to != from {
        let neighbour = if from < to { to - 1 } else { to + 1 };
        vm.lua.set(table, to.into(), vm.lua.item(table, neighbour.into()))?;
        vm.spend(4)?;
        to = neighbour;
    }
    Ok(())
}

fn insert(vm: &mut Vm) -> Returned {
    let (table, len) = table_and_length(vm.lua)?;
    let (end, count) = (len.wrapping_add(1), vm.lua.argument_count());
    let position = match count {
        2 => end,
        3 => vm.lua.integer_argument(2)? as i32,
        _ => return Err(Error::new("wrong number of arguments to 'insert'")),
    };
    if position < end {
        shift(vm, table, position, end)?;
    }
    vm.lua.set(table, position.into(), vm.lua.argument(count)).map(|()| 0)
}

fn remove(vm: &mut Vm) -> Returned {
    let (table, len) = table_and_length(vm.lua)?;
    let position = vm.lua.integer_argument_or(2, len.into())? as i32;
    if !(1..=len).contains(&position) {
        return Ok(0);
    }
    vm.lua.push(vm.lua.item(table, position.into()));
    if position < len {
        shift(vm, table, len, position)?;
    }
    vm.lua.set(table, len.into(), Value::NIL).map(|()| 1)
}
