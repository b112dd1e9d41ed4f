//! The functions that are globals.

use crate::Native::{self, Leaf, Reentrant};
use crate::number::{NumberText, parse_in_radix};
use crate::vm::Event;
use crate::{Error, Lua, MAX_NATIVE_VALUES, Result, Returned, Unpacked, Value, Vm, until_zero};

const FUNCTIONS: &[(&str, Native)] = &[
    ("assert", Leaf(assert)),
    ("collectgarbage", Leaf(collectgarbage)),
    ("error", Leaf(error)),
    ("gcinfo", Leaf(|lua| lua.give(lua.memory_used() / 1024))),
    ("getmetatable", Leaf(getmetatable)),
    ("ipairs", Leaf(|lua| iterate(lua, lua.shared.next_item, 0.into()))),
    ("load", Reentrant(load)),
    ("loadstring", Reentrant(loadstring)),
    ("pairs", Leaf(|lua| iterate(lua, lua.shared.next_entry[0], Value::NIL))),
    ("pcall", Reentrant(pcall)),
    ("rawequal", Leaf(rawequal)),
    ("rawget", Leaf(rawget)),
    ("rawset", Leaf(rawset)),
    ("select", Leaf(select)),
    ("setmetatable", Leaf(setmetatable)),
    ("tonumber", Leaf(tonumber)),
    ("tostring", Reentrant(tostring)),
    ("type", Leaf(|lua| lua.give(lua.shared.type_names[lua.any_argument(1)?.type_index()]))),
    ("unpack", Leaf(unpack)),
    ("xpcall", Reentrant(xpcall)),
];

pub fn open(lua: &mut Lua) {
    let (globals, version) = (lua.globals, lua.string("Lua 5.1"));
    lua.define_named(globals, "_G", globals.into());
    lua.define_named(globals, "_VERSION", version);
    lua.define_all(globals, FUNCTIONS, &[]);
    let iterators = [next, next, next_item].map(|iterator| lua.function(Leaf(iterator), &[]));
    iterators.into_iter().for_each(|iterator| lua.anchor(iterator));
    lua.define_named(globals, "next", iterators[1]);
    (lua.shared.next_entry, lua.shared.next_item) = ([iterators[0], iterators[1]], iterators[2]);
    lua.shared.type_names = Value::TYPE_NAMES.map(|name| lua.name(name).value);
}

fn assert(lua: &mut Lua) -> Returned {
    if lua.any_argument(1)?.is_truthy() {
        return Ok(lua.argument_count());
    }
    let Some(message) = lua.optional_string_argument(2)? else {
        return Err(Error::new("assertion failed!"));
    };
    let message = lua.substring(message, 0..until_zero(lua.bytes(message)).len())?;
    lua.push(message);
    Err(Error::raised(message, 1))
}

fn error(lua: &mut Lua) -> Returned {
    let level = lua.integer_argument_or(2, 1)? as i32;
    Err(Error::raised(lua.argument(1), level))
}

fn pcall(vm: &mut Vm) -> Returned {
    vm.lua.any_argument(1)?;
    let is_ok = vm.protected_call(1, None)?;
    vm.lua.give_all_after(is_ok)
}

fn xpcall(vm: &mut Vm) -> Returned {
    let (function, handler) = (vm.lua.argument(1), vm.lua.any_argument(2)?);
    vm.lua.keep_arguments(2);
    vm.lua.push(function);
    let is_ok = vm.protected_call(3, Some(handler))?;
    vm.lua.set_argument(2, is_ok.into());
    Ok(vm.lua.argument_count() - 1)
}

/// The limit on memory holds whatever is set here, and each call starts with the defaults.
fn collectgarbage(lua: &mut Lua) -> Returned {
    const OPTIONS: [&str; 7] =
        ["collect", "step", "count", "stop", "restart", "setpause", "setstepmul"];
    let option = OPTIONS[lua.option_argument(1, &OPTIONS)?.unwrap_or(0)];
    let percent = lua.integer_argument_or(2, 0)? as i32;
    let mut result = 0.into();
    match option {
        "count" => result = (lua.memory_used() as f64 / 1024.0).into(),
        "setpause" => result = std::mem::replace(&mut lua.pacing.pause_percent, percent).into(),
        "setstepmul" => result = std::mem::replace(&mut lua.pacing.step_percent, percent).into(),
        "stop" | "restart" => lua.set_collector_stopped(option == "stop"),
        _ => {
            lua.set_collector_stopped(false);
            lua.collect_garbage();
            result = if option == "step" { Value::TRUE } else { result };
        }
    }
    lua.give(result)
}

fn getmetatable(lua: &mut Lua) -> Returned {
    let value = lua.any_argument(1)?;
    match lua.handler(value, Event::Metatable) {
        Value::NIL => lua.give(lua.metatable(value).map_or(Value::NIL, Value::from)),
        stand_in => lua.give(stand_in),
    }
}

fn setmetatable(lua: &mut Lua) -> Returned {
    let (table, metatable) = (lua.table_argument(1)?, lua.argument(2));
    if lua.argument_count() < 2 || !metatable.is_nil() && metatable.as_table().is_none() {
        return Err(Error::argument(2, "nil or table expected"));
    }
    if !lua.handler(table.into(), Event::Metatable).is_nil() {
        return Err(Error::new("cannot change a protected metatable"));
    }
    lua.set_metatable(table, metatable.as_table())?;
    lua.give(table)
}

fn rawequal(lua: &mut Lua) -> Returned {
    let is_equal = lua.raw_equal(lua.any_argument(1)?, lua.any_argument(2)?);
    lua.give(is_equal)
}

fn rawget(lua: &mut Lua) -> Returned {
    let value = lua.get(lua.table_argument(1)?, lua.any_argument(2)?);
    lua.give(value)
}

fn rawset(lua: &mut Lua) -> Returned {
    let table = lua.table_argument(1)?;
    lua.set(table, lua.any_argument(2)?, lua.any_argument(3)?)?;
    lua.give(table)
}

fn iterate(lua: &mut Lua, iterator: Value, first_key: Value) -> Returned {
    for value in [iterator, lua.table_argument(1)?.into(), first_key] {
        lua.push(value);
    }
    Ok(3)
}

fn next(lua: &mut Lua) -> Returned {
    let Some((key, value)) = lua.entry_after(lua.table_argument(1)?, lua.argument(2))? else {
        return lua.give(Value::NIL);
    };
    lua.push(key);
    lua.push(value);
    Ok(2)
}

fn next_item(lua: &mut Lua) -> Returned {
    let index = (lua.integer_argument(2)? as i32).wrapping_add(1);
    let item = lua.item(lua.table_argument(1)?, index.into());
    lua.push(index);
    lua.push(item);
    Ok(if item.is_nil() { 0 } else { 2 })
}

fn select(lua: &mut Lua) -> Returned {
    let count = lua.argument_count() as i64 - 1;
    if lua.bytes_of(lua.argument(1)).is_some_and(|text| text.starts_with(b"#")) {
        return lua.give(count as usize);
    }
    match i64::from(lua.integer_argument(1)? as i32) {
        first @ 1.. => Ok((count - (first - 1)).max(0) as usize),
        from_end @ ..=-1 if from_end >= -count => Ok(-from_end as usize),
        _ => Err(Error::argument(1, "index out of range")),
    }
}

fn unpack(lua: &mut Lua) -> Returned {
    let table = lua.table_argument(1)?;
    let first = i64::from(lua.integer_argument_or(2, 1)? as i32);
    let len = lua.length(table) as i64;
    let last = i64::from(lua.integer_argument_or(3, len)? as i32);
    let count = (last + 1 - first).max(0);
    if count > 0 && count + lua.argument_count() as i64 > MAX_NATIVE_VALUES as i64 {
        return Err(Error::new("too many results to unpack"));
    }
    for index in first..last + 1 {
        lua.push(lua.item(table, index));
    }
    Ok(count as usize)
}

fn tonumber(lua: &mut Lua) -> Returned {
    let number = match lua.integer_argument_or(2, 10)? as i32 {
        10 => lua.number_of(lua.any_argument(1)?),
        radix => {
            let digits = lua.string_argument(1)?;
            if !(2..=36).contains(&radix) {
                return Err(Error::argument(2, "base out of range"));
            }
            lua.spend(lua.bytes(digits).len());
            parse_in_radix(lua.bytes(digits), radix as u32)
        }
    };
    lua.give(number.map_or(Value::NIL, Value::from))
}

fn tostring(vm: &mut Vm) -> Returned {
    let value = vm.lua.any_argument(1)?;
    let text = match vm.lua.handler(value, Event::ToString) {
        Value::NIL => vm.lua.plain_string(value),
        handler => vm.call(handler, &[value])?,
    };
    vm.lua.give(text)
}

impl Lua {
    /// What `tostring` gives without a metamethod.
    pub fn plain_string(&mut self, value: Value) -> Value {
        match value.unpack() {
            Unpacked::String(_) => value,
            Unpacked::Number(number) => self.string(&*NumberText::new(number)),
            Unpacked::Nil => self.string("nil"),
            Unpacked::Bool(is_true) => self.string(if is_true { "true" } else { "false" }),
            Unpacked::Null => self.string("userdata: (nil)"),
            _ => {
                let address =
                    0x7f << 40 | (value.type_index() as u64) << 36 | u64::from(value.handle()) << 4;
                self.string(format!("{}: {address:#x}", value.type_name()))
            }
        }
    }
}

fn loadstring(vm: &mut Vm) -> Returned {
    let source = vm.lua.string_argument(1)?;
    let name = vm.lua.optional_string_argument(2)?.unwrap_or(source);
    give_compiled(vm, name.into(), |_| Ok(source.into()))
}

fn load(vm: &mut Vm) -> Returned {
    let name = vm.lua.optional_string_argument(2)?;
    let reader = vm.lua.function_argument(1)?;
    let name = name.map_or_else(|| vm.lua.string("=(load)"), Value::from);
    give_compiled(vm, name, |vm| {
        let start = vm.lua.start_text();
        loop {
            let piece = vm.call(reader, &[])?;
            if piece.is_nil() || vm.lua.bytes_of(piece) == Some(b"") {
                return vm.lua.finish_text(start);
            } else if !piece.is_text() {
                return Err(Error::new("reader function must return a string"));
            }
            vm.lua.push(piece);
            vm.lua.write_value(piece)?;
            vm.lua.pop();
        }
    })
}

/// Gives a function, or nil and an error, which may be one of reading the source.
fn give_compiled(
    vm: &mut Vm,
    name: Value,
    read: impl FnOnce(&mut Vm) -> Result<Value>,
) -> Returned {
    vm.lua.push(name);
    vm.lua.push(Value::NIL);
    let is_compiled = vm.catching(vm.lua.thread.top, None, |vm| {
        let texts = [read(vm)?, name];
        vm.lua.push(texts[0]);
        let len = texts.iter().filter_map(|&text| vm.lua.bytes_of(text)).map(<[u8]>::len).sum();
        vm.lua.hold(len)?;
        let [source, name] = texts.map(|text| vm.lua.bytes_of(text).unwrap_or_default().to_vec());
        let function = vm.lua.compile(&source, &name);
        vm.lua.let_go(len);
        vm.lua.give(function?).map(drop)
    })?;
    Ok(if is_compiled { 1 } else { 2 })
}
