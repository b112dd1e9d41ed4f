//! What the libraries share: reading tables, and making values within the memory limit.

use std::ops::Range;

use rilua::vm::closure::{Closure, RustClosure};
use rilua::vm::gc::arena::GcRef;
use rilua::vm::state::{Gc, LuaState};
use rilua::vm::table::Table;
use rilua::{LuaError, LuaResult, RustFn, Val, runtime_error};

pub type TableRef = GcRef<Table>;

/// How many values Lua 5.1 lets a library function hold, its arguments and results included.
pub const STACK_SLOTS: usize = 8000;

/// The longest string that a library makes, which is the longest that a key can hold.
const MAX_STRING_BYTES: usize = 512 << 20;

/// A table of `functions`, each of which closes over `upvalues`.
pub fn library(gc: &mut Gc, functions: &[(&str, RustFn)], upvalues: &[Val]) -> LuaResult<TableRef> {
    let library = gc.alloc_table(Table::new());
    for &(name, function) in functions {
        let closure = RustClosure { upvalues: upvalues.into(), ..RustClosure::new(function, name) };
        let closure = gc.alloc_closure(Closure::Rust(closure));
        set_field(gc, library, name, Val::Function(closure))?;
    }
    Ok(library)
}

pub fn arguments(state: &LuaState) -> &[Val] {
    &state.stack[state.base..state.top]
}

/// The argument at `position`, counted from 1, or nil if there is none.
pub fn argument(state: &LuaState, position: usize) -> Val {
    arguments(state).get(position - 1).copied().unwrap_or(Val::Nil)
}

/// Ends a library function. Only now may the collector run: until its results are on the stack,
/// nothing that the function has made is reachable.
pub fn give(state: &mut LuaState, results: &[Val]) -> LuaResult<u32> {
    results.iter().for_each(|&result| state.push(result));
    state.gc_check()?;
    Ok(results.len() as u32)
}

pub fn give_string(state: &mut LuaState, bytes: &[u8]) -> LuaResult<u32> {
    let result = string(&mut state.gc, bytes);
    give(state, &[result])
}

pub fn string(gc: &mut Gc, bytes: &[u8]) -> Val {
    Val::Str(gc.intern_string(bytes))
}

pub fn bytes_of(gc: &Gc, value: Val) -> Option<&[u8]> {
    let Val::Str(string) = value else { return None };
    Some(gc.string_arena.get(string)?.data())
}

pub fn table(gc: &Gc, table: TableRef) -> LuaResult<&Table> {
    gc.tables.get(table).ok_or_else(collected)
}

fn collected() -> LuaError {
    runtime_error("invalid table reference")
}

/// Sets an entry, and counts the table's growth against the memory limit.
pub fn set(gc: &mut Gc, table: TableRef, key: Val, value: Val) -> LuaResult<()> {
    let entries = gc.tables.get_mut(table).ok_or_else(collected)?;
    let before = entries.estimated_memory();
    entries.raw_set(key, value, &gc.string_arena)?;
    gc.gc_state.track_alloc(entries.estimated_memory().saturating_sub(before));
    gc.barrier_back(table);
    gc.check_alloc_limit()
}

pub fn set_field(gc: &mut Gc, table: TableRef, name: &str, value: Val) -> LuaResult<()> {
    let name = string(gc, name.as_bytes());
    set(gc, table, name, value)
}

pub fn set_text(gc: &mut Gc, table: TableRef, name: &str, text: &str) -> LuaResult<()> {
    let text = string(gc, text.as_bytes());
    set_field(gc, table, name, text)
}

/// A table's keys and values, in the order of `pairs`.
pub struct Entries<'a> {
    table: &'a Table,
    /// Counts through the table's array, and on through its hash nodes.
    slots: Range<usize>,
}

pub fn entries(table: &Table) -> Entries<'_> {
    Entries { table, slots: 0..table.array_len() + table.hash_node_count() as usize }
}

impl Iterator for Entries<'_> {
    type Item = (Val, Val);

    fn next(&mut self) -> Option<Self::Item> {
        let array = self.table.array_slice();
        let entry = |slot: usize| match array.get(slot) {
            Some(&value) => Some((Val::Num((slot + 1) as f64), value)),
            None => self.table.hash_node_kv((slot - array.len()) as u32),
        };
        self.slots.by_ref().filter_map(entry).find(|(_, value)| !value.is_nil())
    }
}

/// How many entries a table has and its highest key, if every key is a positive 32-bit integer.
pub fn count_and_highest_index(table: &Table) -> Option<(u32, u32)> {
    entries(table).try_fold((0, 0), |(count, highest), (key, _)| {
        let index = key.as_number().filter(|&key| key >= 1.0 && f64::from(key as i32) == key)?;
        Some((count + 1, highest.max(index as u32)))
    })
}

/// A string in the making. A few tables that refer to each other can spell an enormous one, so it
/// stops at what the memory limit leaves.
pub struct Output {
    bytes: Vec<u8>,
    limit: usize,
}

impl Output {
    pub fn new(gc: &Gc) -> Self {
        let room = gc.gc_state.alloc_limit.saturating_sub(gc.total_alloc());
        Self { bytes: Vec::with_capacity(128), limit: room.min(MAX_STRING_BYTES) }
    }

    pub fn write(&mut self, bytes: &[u8]) -> LuaResult<()> {
        self.reserve(bytes.len())?.extend_from_slice(bytes);
        Ok(())
    }

    /// The buffer, for the caller to add at most `count` bytes to.
    pub fn reserve(&mut self, count: usize) -> LuaResult<&mut Vec<u8>> {
        if count > self.limit - self.bytes.len() || self.bytes.try_reserve(count).is_err() {
            return Err(LuaError::Memory);
        }
        Ok(&mut self.bytes)
    }

    pub fn write_zeros(&mut self, count: usize) -> LuaResult<()> {
        self.reserve(count)?.extend(std::iter::repeat_n(0, count));
        Ok(())
    }

    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }
}
