//! What the libraries share: reading tables, and making values within the memory limit.

use std::borrow::Cow;
use std::ops::Range;

use rilua::vm::table::Table;
use rilua::{LuaError, LuaResult, RustFn, Val, runtime_error};

use crate::scripting::memory;
use crate::scripting::values::{self, Returned, State, TableRef};

/// How many values Lua 5.1 lets a library function hold, its arguments and results included.
pub const STACK_SLOTS: usize = 8000;

/// A table of `functions`, each of which closes over `upvalues`.
pub fn library(state: &mut State, functions: &[(&str, RustFn)], upvalues: &[Val]) -> TableRef {
    let library = values::new_table(state, 0, 0);
    for &(name, function) in functions {
        let function = values::closure(state, function, upvalues);
        values::set_field(state, library, name, function);
    }
    library
}

pub fn set_name(state: &mut State, library: TableRef, name: &str, version: &str) {
    for (field, text) in [("_NAME", name), ("_VERSION", version)] {
        let text = values::string(state, text);
        values::set_field(state, library, field, text);
    }
}

/// Ends a library function. Only now may the collector run: until its results are on the stack,
/// nothing that the function has made is reachable.
pub fn finish(state: &mut State, results: &[Val]) -> Returned {
    results.iter().for_each(|&result| state.push(result));
    memory::reserve(state, 0).map(|()| results.len() as u32)
}

pub fn finish_with_string(state: &mut State, bytes: &[u8]) -> Returned {
    let result = values::string(state, bytes);
    finish(state, &[result])
}

pub fn table(state: &State, table: TableRef) -> LuaResult<&Table> {
    state.gc.tables.get(table).ok_or_else(collected)
}

fn collected() -> LuaError {
    runtime_error("invalid table reference")
}

/// Sets an entry, and holds the table's growth to the memory limit without collecting.
pub fn insert(state: &mut State, table: TableRef, key: Val, value: Val) -> LuaResult<()> {
    let gc = &mut state.gc;
    let entries = gc.tables.get_mut(table).ok_or_else(collected)?;
    let before = entries.estimated_memory();
    entries.raw_set(key, value, &gc.string_arena)?;
    gc.gc_state.track_alloc(entries.estimated_memory().saturating_sub(before));
    gc.check_alloc_limit()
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

/// A string argument, read in place: a script may take a long one apart in many calls.
pub struct Input {
    string: Val,
    pub offset: usize,
}

impl Input {
    pub fn argument(state: &mut State, position: usize) -> LuaResult<Self> {
        let string = match values::text_argument(state, position)? {
            Cow::Borrowed(_) => values::argument(state, position),
            Cow::Owned(number) => values::string(state, number),
        };
        Ok(Self { string, offset: 0 })
    }

    /// `None` if the offset is beyond the end.
    pub fn rest<'a>(&self, state: &'a State) -> Option<&'a [u8]> {
        values::bytes(state, self.string)?.get(self.offset..)
    }

    pub fn take<'a>(&mut self, state: &'a State, len: usize) -> Option<&'a [u8]> {
        let taken = self.rest(state)?.get(..len)?;
        self.offset += len;
        Some(taken)
    }

    pub fn take_string(&mut self, state: &mut State, len: usize) -> Option<Val> {
        let bytes = self.take(state, len)?.to_vec();
        Some(values::string(state, bytes))
    }
}

/// A string in the making. A few tables that refer to each other can spell an enormous one, so it
/// stops at what the memory limit leaves.
pub struct Output {
    bytes: Vec<u8>,
    limit: usize,
    /// How many more slots of tables may be looked at. Emptied ones take time but add no bytes.
    slots_left: usize,
}

impl Output {
    pub fn new(state: &State) -> Self {
        let limit = memory::limit(state).saturating_sub(memory::used(state));
        Self { bytes: Vec::with_capacity(128), limit, slots_left: memory::limit(state) }
    }

    /// Must come before each walk through a table.
    pub fn visit(&mut self, table: &Table) -> LuaResult<()> {
        let slots = entries(table).slots.len();
        self.slots_left = self.slots_left.checked_sub(slots).ok_or(LuaError::Memory)?;
        Ok(())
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
