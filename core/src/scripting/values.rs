//! Short ways to read and make Lua values.
//!
//! Nothing here collects garbage, so a new value needs no root until the next call into Lua or
//! into [`memory`](super::memory).

use std::borrow::Cow;

use rilua::vm::closure::{Closure, RustClosure};
use rilua::vm::gc::arena::GcRef;
pub use rilua::vm::state::LuaState as State;
use rilua::vm::table::Table;
use rilua::{LuaError, LuaResult, RustFn, Val, runtime_error};

pub type TableRef = GcRef<Table>;
/// How many values a native function has left on top of the stack.
pub type Returned = LuaResult<u32>;

/// What the runtime keeps in Lua's registry.
#[derive(Clone, Copy)]
pub enum Slot {
    Loan = 1,
    MemoryLimit,
    UncountedBytes,
    /// A set of the values that Rust holds, which keeps them from the collector.
    Anchors,
}

impl Slot {
    #[inline]
    pub fn get(self, state: &State) -> Val {
        state.gc.tables.get(state.registry).map_or(Val::Nil, |table| table.get_int(self as i64))
    }

    #[inline]
    pub fn set(self, state: &mut State, value: Val) {
        set(state, state.registry, Val::Num(f64::from(self as u8)), value);
    }
}

pub fn set_anchored(state: &mut State, value: Val, is_anchored: bool) {
    if let Val::Table(anchors) = Slot::Anchors.get(state) {
        set(state, anchors, value, if is_anchored { Val::Bool(true) } else { Val::Nil });
    }
}

#[inline]
pub fn arguments(state: &State) -> &[Val] {
    &state.stack[state.base..state.top]
}

/// Counts from one, as Lua's messages do.
#[inline]
pub fn argument(state: &State, position: usize) -> Val {
    arguments(state).get(position - 1).copied().unwrap_or(Val::Nil)
}

pub fn table_argument(state: &State, position: usize) -> LuaResult<TableRef> {
    match argument(state, position) {
        Val::Table(table) => Ok(table),
        _ => Err(state.type_error(position, "table")),
    }
}

pub fn text_argument(state: &State, position: usize) -> LuaResult<Cow<'_, [u8]>> {
    text(state, argument(state, position)).ok_or_else(|| state.type_error(position, "string"))
}

#[inline]
pub fn give(state: &mut State, value: Val) -> Returned {
    state.push(value);
    Ok(1)
}

#[inline]
pub fn bytes(state: &State, value: Val) -> Option<&[u8]> {
    let Val::Str(string) = value else { return None };
    state.gc.string_arena.get(string).map(|string| string.data())
}

/// A string, or a number as Lua prints it.
pub fn text(state: &State, value: Val) -> Option<Cow<'_, [u8]>> {
    match value {
        Val::Num(_) => Some(value.to_string().into_bytes().into()),
        _ => bytes(state, value).map(Cow::Borrowed),
    }
}

/// Out of range, it gives what Redis's cast gives on x86-64.
pub fn truncate(number: f64) -> i64 {
    if number < i64::MAX as f64 { number as i64 } else { i64::MIN }
}

#[inline]
pub fn string(state: &mut State, bytes: impl AsRef<[u8]>) -> Val {
    Val::Str(state.gc.intern_string(bytes.as_ref()))
}

pub fn new_table(state: &mut State, items: usize, fields: usize) -> TableRef {
    state.gc.alloc_table(Table::with_sizes(items, fields))
}

/// `{name = value}`
pub fn tagged(state: &mut State, name: &str, value: Val) -> TableRef {
    let table = new_table(state, 0, 1);
    set_field(state, table, name, value);
    table
}

#[inline]
pub fn get(state: &State, table: TableRef, key: Val) -> Val {
    state.gc.tables.get(table).map_or(Val::Nil, |table| table.get(key, &state.gc.string_arena))
}

#[inline]
pub fn item(state: &State, table: TableRef, index: i64) -> Val {
    state.gc.tables.get(table).map_or(Val::Nil, |table| table.get_int(index))
}

pub fn field(state: &mut State, table: TableRef, name: &str) -> Val {
    let key = string(state, name);
    get(state, table, key)
}

pub fn length(state: &State, table: TableRef) -> i64 {
    state.gc.tables.get(table).map_or(0, |table| table.len(&state.gc.string_arena) as i64)
}

pub fn entries(state: &State, table: TableRef) -> Vec<(Val, Val)> {
    let after = |key| state.gc.tables.get(table)?.next(key, &state.gc.string_arena).ok()?;
    std::iter::successors(after(Val::Nil), |&(key, _)| after(key)).collect()
}

/// A key that no table can have, nil or NaN, is ignored.
#[inline]
pub fn set(state: &mut State, table: TableRef, key: Val, value: Val) {
    if let Some(table) = state.gc.tables.get_mut(table) {
        table.raw_set(key, value, &state.gc.string_arena).ok();
    }
}

pub fn set_field(state: &mut State, table: TableRef, name: &str, value: Val) {
    let key = string(state, name);
    set(state, table, key, value);
}

pub fn metatable(state: &State, table: TableRef) -> Option<TableRef> {
    state.gc.tables.get(table)?.metatable()
}

pub fn set_metatable(state: &mut State, table: TableRef, metatable: TableRef) {
    if let Some(table) = state.gc.tables.get_mut(table) {
        table.set_metatable(Some(metatable));
    }
}

/// A native function that can read `upvalues` with [`upvalue`].
pub fn closure(state: &mut State, func: RustFn, upvalues: &[Val]) -> Val {
    let closure = RustClosure { upvalues: upvalues.to_vec(), ..RustClosure::new(func, "") };
    Val::Function(state.gc.alloc_closure(Closure::Rust(closure)))
}

/// The first upvalue of the native function that is running.
pub fn upvalue(state: &State) -> Val {
    let Val::Function(running) = state.stack_get(state.ci().func) else { return Val::Nil };
    let closure = state.gc.closures.get(running).and_then(Closure::as_rust);
    closure.and_then(|closure| closure.upvalues.first().copied()).unwrap_or(Val::Nil)
}

pub fn define(state: &mut State, table: TableRef, functions: &[(&str, RustFn)]) {
    for &(name, function) in functions {
        let function = closure(state, function, &[]);
        set_field(state, table, name, function);
    }
}

/// Calls a function for its first result.
pub fn call(state: &mut State, function: Val, arguments: &[Val]) -> LuaResult<Val> {
    let at = state.top;
    state.push(function);
    arguments.iter().for_each(|&argument| state.push(argument));
    state.call_function(at, 1)?;
    Ok(state.pop())
}

/// An error that carries `value` as it is.
pub fn throw(state: &mut State, value: Val) -> LuaError {
    state.error_object = Some(value);
    runtime_error("")
}

/// The chunk's name and the line that a frame is at, unless it is a native function's.
pub fn position(state: &State, frame: usize) -> Option<(&str, u32)> {
    let frame = &state.call_stack[frame];
    let Val::Function(function) = state.stack_get(frame.func) else { return None };
    let code = &state.gc.closures.get(function)?.as_lua()?.proto;
    Some((&code.source, *code.line_info.get(frame.saved_pc.saturating_sub(1))?))
}
