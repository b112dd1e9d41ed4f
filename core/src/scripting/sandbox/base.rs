//! Errors, loading code, the collector, iterators and lists of values.

use rilua::error::chunkid;
use rilua::stdlib::base;
use rilua::{LuaError, RustFn, Val, runtime_error};

use super::MAX_RESULTS;
use crate::scripting::values::{self, Returned, State, argument, give};
use crate::scripting::{compiler, memory};

/// No message shows more of a chunk's name than this.
const MAX_CHUNK_NAME_BYTES: usize = 256;

pub const FUNCTIONS: &[(&str, RustFn)] = &[
    ("assert", assert),
    ("error", error),
    ("pcall", pcall),
    ("xpcall", xpcall),
    ("load", load),
    ("loadstring", loadstring),
    ("collectgarbage", collectgarbage),
    ("gcinfo", |state| give(state, Val::Num((memory::used(state) / 1024) as f64))),
    ("select", select),
    ("unpack", unpack),
];

pub fn define_iterators(state: &mut State) {
    let (next, next_item) =
        (values::field(state, state.global, "next"), values::closure(state, next_item, &[]));
    let pairs = values::closure(state, |state| iterate(state, Val::Nil), &[next]);
    let ipairs = values::closure(state, |state| iterate(state, Val::Num(0.0)), &[next_item]);
    values::set_field(state, state.global, "pairs", pairs);
    values::set_field(state, state.global, "ipairs", ipairs);
}

fn iterate(state: &mut State, first_key: Val) -> Returned {
    let table = values::table_argument(state, 1)?;
    for value in [values::upvalue(state), Val::Table(table), first_key] {
        state.push(value);
    }
    Ok(3)
}

fn next_item(state: &mut State) -> Returned {
    let index = state.check_integer(2)?.saturating_add(1);
    let item = values::item(state, values::table_argument(state, 1)?, index);
    state.push(Val::Num(index as f64));
    state.push(item);
    Ok(if item.is_nil() { 0 } else { 2 })
}

fn select(state: &mut State) -> Returned {
    let count = values::arguments(state).len() as i64 - 1;
    if values::bytes(state, argument(state, 1)).is_some_and(|text| text.starts_with(b"#")) {
        return give(state, Val::Num(count as f64));
    }
    match state.check_integer(1)? {
        first @ 1.. => Ok((count - (first - 1)).max(0) as u32),
        from_end @ ..=-1 if from_end >= -count => Ok(-from_end as u32),
        _ => Err(state.arg_error(1, "index out of range")),
    }
}

/// Raises a value. A message gets the position `level` frames up, and need not be UTF-8.
pub fn throw_from(state: &mut State, value: Val, level: usize) -> LuaError {
    let Some(message) = values::text(state, value) else { return values::throw(state, value) };
    let position = state.ci.checked_sub(level).and_then(|frame| values::position(state, frame));
    let prefix = position.map(|(chunk, line)| format!("{}:{line}: ", chunkid(chunk)));
    let message = [prefix.unwrap_or_default().as_bytes(), &message].concat();
    let message = values::string(state, message);
    values::throw(state, message)
}

fn error(state: &mut State) -> Returned {
    let value = argument(state, 1);
    Err(match usize::try_from(state.opt_integer(2, 1)?) {
        Ok(level @ 1..) => throw_from(state, value, level),
        _ => values::throw(state, value),
    })
}

fn assert(state: &mut State) -> Returned {
    if argument(state, 1).is_truthy() || argument(state, 2).is_nil() {
        return base::lua_assert(state);
    }
    values::text_argument(state, 2)?;
    Err(throw_from(state, argument(state, 2), 1))
}

/// As in Redis, it gives the text of an error reply rather than its table.
fn pcall(state: &mut State) -> Returned {
    let returned = base::lua_pcall(state)?;
    if let [Val::Bool(false), Val::Table(error)] = *values::arguments(state)
        && let text @ (Val::Str(_) | Val::Num(_)) = values::field(state, error, "err")
    {
        state.stack_set(state.base + 1, text);
    }
    after_catching(state, returned)
}

fn xpcall(state: &mut State) -> Returned {
    let returned = base::lua_xpcall(state)?;
    after_catching(state, returned)
}

/// A caught error may have been for lack of memory, or may have interrupted the collector.
pub fn after_catching(state: &mut State, returned: u32) -> Returned {
    state.error_object = None;
    memory::recover(state)?;
    memory::reserve(state, 0).map(|()| returned)
}

fn loadstring(state: &mut State) -> Returned {
    let source = state.check_string(1)?;
    give_compiled(state, &source, &source)
}

fn load(state: &mut State) -> Returned {
    let reader @ Val::Function(_) = argument(state, 1) else {
        return Err(state.type_error(1, "function"));
    };
    let mut source = Vec::new();
    loop {
        let piece = memory::holding(state, source.len(), |state| values::call(state, reader, &[]))?;
        match values::text(state, piece) {
            Some(piece) if !piece.is_empty() => source.extend_from_slice(&piece),
            None if !piece.is_nil() => {
                return Err(runtime_error("reader function must return a string"));
            }
            _ => return give_compiled(state, &source, b"=(load)"),
        }
    }
}

fn give_compiled(state: &mut State, source: &[u8], default_name: &[u8]) -> Returned {
    let name = state.opt_string(2)?;
    let name = name.as_deref().unwrap_or(default_name);
    let name = String::from_utf8_lossy(&name[..name.len().min(MAX_CHUNK_NAME_BYTES)]);
    match compiler::compile(state, source, &name) {
        Ok(function) => give(state, function),
        Err(error @ LuaError::Syntax(_)) => {
            let message = values::string(state, compiler::message(&error));
            state.push(Val::Nil);
            state.push(message);
            Ok(2)
        }
        Err(other) => Err(other),
    }
}

/// The collector cannot be stopped or tuned, since the memory limit rests on it.
fn collectgarbage(state: &mut State) -> Returned {
    let option = state.opt_string(1)?;
    let result = match option.as_deref().unwrap_or(b"collect") {
        b"collect" => memory::collect(state).map(|()| Val::Num(0.0))?,
        b"step" => memory::collect(state).map(|()| Val::Bool(true))?,
        b"count" => Val::Num(memory::used(state) as f64 / 1024.0),
        b"stop" | b"restart" => Val::Num(0.0),
        b"setpause" | b"setstepmul" => Val::Num(200.0),
        other => {
            let complaint = format!("invalid option '{}'", String::from_utf8_lossy(other));
            return Err(state.arg_error(1, &complaint));
        }
    };
    give(state, result)
}

fn unpack(state: &mut State) -> Returned {
    let table = values::table_argument(state, 1)?;
    let first = state.opt_integer(2, 1)?;
    let last = state.opt_integer(3, values::length(state, table))?;
    let count = last.saturating_sub(first).saturating_add(1).max(0);
    if count >= MAX_RESULTS {
        return Err(runtime_error("too many results to unpack"));
    }
    for offset in 0..count {
        state.push(values::item(state, table, first + offset));
    }
    Ok(count as u32)
}
