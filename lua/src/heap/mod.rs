//! Objects, and the accounts of memory and time.
//!
//! Nothing here fails or collects. Allocating counts the bytes, and empties the fuel if it is time
//! to collect, so that the one check of the fuel covers memory too.

mod arena;
mod function;
mod strings;
mod table;
mod thread;

use std::ops::Range;

pub use arena::{Arena, Object};
pub use function::{Body, Cell, Function, Leaf, Native, Reentrant};
pub use strings::{Strings, are_equal};
use table::Node;
pub use table::{Guard, Key, Shape, Table};
pub use thread::{Frame, NATIVE, OpenCell, Status, Thread, WINDOW};

use crate::{StrRef, TableRef, Value};

/// About how many bytes can be copied or compared in the time of an instruction.
const BYTES_PER_STEP: usize = 16;

#[derive(Default)]
pub struct Meter {
    /// Garbage included.
    pub bytes: usize,
    /// The size at which the next collection is due.
    pub threshold: usize,
    /// Instructions, or work of that length, until the next checkpoint. It is due below zero.
    pub fuel: i64,
}

impl Meter {
    #[inline(always)]
    pub fn spend(&mut self, steps: usize) {
        self.fuel -= steps as i64;
    }

    #[inline(always)]
    pub fn spend_on_bytes(&mut self, bytes: usize) {
        self.spend(bytes / BYTES_PER_STEP);
    }

    #[inline(always)]
    pub fn charge(&mut self, bytes: usize) {
        self.bytes += bytes;
        self.spend_on_bytes(bytes);
        if self.bytes > self.threshold {
            self.fuel = self.fuel.min(-1);
        }
    }

    #[inline]
    pub fn refund(&mut self, bytes: usize) {
        self.bytes = self.bytes.saturating_sub(bytes);
    }
}

#[derive(Default)]
pub struct Heap {
    pub strings: Strings,
    pub tables: Arena<Table>,
    pub functions: Arena<Function>,
    pub cells: Arena<Cell>,
    pub threads: Arena<Thread>,
    pub meter: Meter,
    /// Whether an old object has been written to in this call, and so may hold a young one.
    pub has_escapes: bool,
    spare_nodes: Vec<Node>,
}

impl Heap {
    #[inline]
    pub fn new_string(&mut self, bytes: &[u8]) -> StrRef {
        self.meter.charge(Strings::size_for(bytes.len()));
        self.strings.add(bytes)
    }

    pub fn adopt_string(&mut self, bytes: Vec<u8>) -> StrRef {
        self.meter.charge(Strings::size_for(bytes.len()));
        self.strings.adopt(bytes.into())
    }

    #[inline]
    pub fn substring(&mut self, string: StrRef, range: Range<usize>) -> StrRef {
        self.meter.charge(Strings::size_for(range.len()));
        self.strings.add_part(string, range)
    }

    pub fn intern(&mut self, bytes: &[u8]) -> Key {
        let (found, hash) = self.strings.look_up(bytes, &mut self.meter);
        let string = found.unwrap_or_else(|| {
            let string = self.new_string(bytes);
            self.strings.enrol(string, hash);
            string
        });
        Key { value: string.into(), hash }
    }

    #[inline(always)]
    pub fn key(&mut self, value: Value) -> Key {
        let Some(string) = value.as_string() else { return Key::plain(value) };
        match self.strings.hash_if_interned(string) {
            Some(hash) => Key { value, hash },
            None => self.intern_string(string),
        }
    }

    fn intern_string(&mut self, string: StrRef) -> Key {
        let (string, hash) = self.strings.intern(string, &mut self.meter);
        Key { value: string.into(), hash }
    }

    #[inline]
    pub fn strings_equal(&mut self, left: StrRef, right: StrRef) -> bool {
        let (left, right) = (self.strings.bytes(left), self.strings.bytes(right));
        left.len() == right.len() && {
            self.meter.spend_on_bytes(left.len());
            are_equal(left, right)
        }
    }

    #[inline(always)]
    pub fn raw_equal(&mut self, left: Value, right: Value) -> bool {
        match (left.as_string(), right.as_string()) {
            _ if left.is_number() => left.float() == right.float(),
            _ if left == right => true,
            (Some(left), Some(right)) => self.strings_equal(left, right),
            _ => false,
        }
    }

    #[inline]
    pub fn new_table(&mut self, shape: Shape) -> TableRef {
        self.meter.charge(Arena::<Table>::SLOT_BYTES + shape.bytes());
        let (handle, table) = self.tables.allocate();
        table.make_room(shape);
        TableRef(handle)
    }

    /// A string in `key` gives way to its interned equal, which is quicker to look up again.
    #[inline(never)]
    pub fn get_among_nodes(&mut self, table: u32, key: &mut Value) -> Value {
        if self.tables[table].nodes.is_empty() {
            return Value::NIL;
        }
        let ready = self.key(*key);
        *key = ready.value;
        let table = &self.tables[table];
        if key.is_string() { table.field(ready) } else { table.get(ready) }
    }

    /// Does nothing, and returns false, if the key is bad, the table must first grow, or a
    /// checkpoint is due.
    #[inline(never)]
    pub fn try_set(&mut self, table: u32, key: Value, value: Value) -> bool {
        let is_valid = key.is_object() || !key.float().is_nan();
        is_valid && self.meter.fuel >= 0 && {
            let key = self.key(key);
            self.tables[table].try_set(key, value)
        }
    }

    /// A field that is not nil, of a table or of the table that is its metatable's `index`.
    #[inline(always)]
    pub fn inherited_field(&self, table: &Table, name: Key, index: Key) -> Option<Value> {
        let mut value = table.field(name);
        if value.is_nil() {
            let parent = self.tables[table.metatable()?.0].field(index).as_table()?;
            value = self.tables[parent.0].field(name);
        }
        (!value.is_nil()).then_some(value)
    }

    #[inline]
    pub fn length(&mut self, table: TableRef) -> usize {
        let table = &self.tables[table.0];
        table.length_in_array().unwrap_or_else(|| table.length_beyond_array(&mut self.meter))
    }

    /// The table, unless it is frozen.
    #[inline(always)]
    pub fn writable(&mut self, table: TableRef) -> Option<&mut Table> {
        let table = &mut self.tables[table.0];
        if table.guard != Guard::Young {
            if table.guard == Guard::Frozen {
                return None;
            }
            self.has_escapes = true;
        }
        Some(table)
    }

    pub fn reshape(&mut self, table: TableRef, shape: Shape) {
        let table = &mut self.tables[table.0];
        self.meter.spend(table.positions());
        self.meter.refund(table.owned_bytes());
        self.meter.charge(shape.bytes());
        table.reshape(shape, &mut self.spare_nodes);
    }

    /// Sets an entry whatever the limit, and even if the table is frozen.
    pub fn define(&mut self, table: TableRef, key: Key, value: Value) {
        self.has_escapes |= self.tables[table.0].guard != Guard::Young;
        if !self.tables[table.0].try_set(key, value) {
            self.reshape(table, self.tables[table.0].shape_with(key));
            self.tables[table.0].try_set(key, value);
        }
    }

    /// The caller adds `captures` values.
    #[inline]
    pub fn new_function(&mut self, body: Body, captures: usize) -> u32 {
        self.meter.charge(Arena::<Function>::SLOT_BYTES + captures * size_of::<Value>());
        let (handle, function) = self.functions.allocate();
        function.body = body;
        function.captures.reserve_exact(captures);
        handle
    }

    pub fn start_marking(&mut self) {
        self.strings.arena.start_marking();
        self.tables.start_marking();
        self.functions.start_marking();
        self.cells.start_marking();
        self.threads.start_marking();
    }

    /// Whether it is an object that may hold others, and was unmarked.
    #[inline]
    pub fn mark(&mut self, value: Value) -> bool {
        let handle = value.handle();
        if !value.is_object() {
            false
        } else if value.is_string() {
            self.strings.arena.mark(handle);
            false
        } else if value.as_table().is_some() {
            self.tables.mark(handle)
        } else if value.is_function() {
            self.functions.mark(handle)
        } else if value.as_cell().is_some() {
            self.cells.mark(handle)
        } else {
            self.threads.mark(handle)
        }
    }

    pub fn is_garbage(&self, value: Value) -> bool {
        let handle = value.handle();
        if value.is_string() {
            !self.strings.arena.is_marked(handle)
        } else if value.as_table().is_some() {
            !self.tables.is_marked(handle)
        } else if value.is_function() {
            !self.functions.is_marked(handle)
        } else {
            value.as_thread().is_some() && !self.threads.is_marked(handle)
        }
    }

    /// Returns the size of what stays.
    pub fn sweep(&mut self) -> usize {
        self.strings.sweep()
            + self.tables.sweep(|_, _| ())
            + self.functions.sweep(|_, _| ())
            + self.cells.sweep(|_, _| ())
            + self.threads.sweep(|_, _| ())
    }

    /// Returns how many bytes that frees.
    #[inline]
    pub fn free_young(&mut self) -> usize {
        self.strings.free_young()
            + self.tables.free_young(|_, _| ())
            + self.functions.free_young(|_, _| ())
            + self.cells.free_young(|_, _| ())
            + self.threads.free_young(|_, _| ())
    }

    pub fn age_young(&mut self) {
        self.strings.arena.age_young();
        self.tables.age_young();
        self.functions.age_young();
        self.cells.age_young();
        self.threads.age_young();
    }

    pub fn trim(&mut self) {
        self.strings.trim();
        self.tables.trim();
        self.functions.trim();
        self.cells.trim();
        self.threads.trim();
    }
}
