//! Making and using values from Rust. Tables are read and written raw, without metamethods.

use std::borrow::Cow;
use std::ops::Range;

use super::Lua;
use crate::heap::{Body, Guard, Key, Native, Object, Shape};
use crate::number::{self, NumberText};
use crate::{Error, Result, StrRef, TableRef, Value};

impl Lua {
    /// For one that may be long, use [`push_string`](Self::push_string).
    #[inline]
    pub fn string(&mut self, bytes: impl AsRef<[u8]>) -> Value {
        self.heap.new_string(bytes.as_ref()).into()
    }

    /// A string that is going to be a key.
    #[inline]
    pub fn key(&mut self, bytes: &[u8]) -> Key {
        self.heap.intern(bytes)
    }

    /// Makes a string, unless that would pass the limit on memory.
    #[inline]
    pub fn push_string(&mut self, bytes: &[u8]) -> Result {
        self.reserve(bytes.len())?;
        let string = self.string(bytes);
        self.push(string);
        Ok(())
    }

    /// A key that lasts for good.
    pub fn name(&mut self, name: &str) -> Key {
        let name = self.key(name.as_bytes());
        self.anchor(name.value);
        name
    }

    #[inline]
    pub fn substring(&mut self, string: StrRef, range: Range<usize>) -> Result<Value> {
        self.reserve(range.len())?;
        Ok(self.heap.substring(string, range).into())
    }

    #[inline(always)]
    pub fn bytes(&self, string: StrRef) -> &[u8] {
        self.heap.strings.bytes(string)
    }

    #[inline]
    pub fn bytes_of(&self, value: Value) -> Option<&[u8]> {
        value.as_string().map(|string| self.bytes(string))
    }

    /// A string, or a number as Lua prints it.
    pub fn text_of(&self, value: Value) -> Option<Cow<'_, [u8]>> {
        let printed = || value.as_number().map(|number| NumberText::new(number).to_vec().into());
        self.bytes_of(value).map(Cow::Borrowed).or_else(printed)
    }

    /// A number, or a string that spells one.
    #[inline]
    pub fn number_of(&mut self, value: Value) -> Option<f64> {
        value.as_number().or_else(|| self.parse_number(value))
    }

    fn parse_number(&mut self, value: Value) -> Option<f64> {
        let text = self.heap.strings.bytes(value.as_string()?);
        self.heap.meter.spend(text.len() / 4);
        number::parse(text)
    }

    pub fn raw_equal(&mut self, left: Value, right: Value) -> bool {
        self.heap.raw_equal(left, right)
    }

    /// A small one, with room for so many items and fields.
    #[inline]
    pub fn table(&mut self, items: usize, fields: usize) -> TableRef {
        self.heap.new_table(Shape::new(items, fields))
    }

    /// Pops `count` values into a table, which is as if they had been appended one by one.
    #[inline]
    pub fn pop_list(&mut self, count: usize) -> Result<TableRef> {
        let slots = self.thread.top - count..self.thread.top;
        let is_dense = count > 0 && !self.thread.stack[slots.clone()].contains(&Value::NIL);
        let shape = Shape::new(if is_dense { count.next_power_of_two() } else { 0 }, 0);
        self.reserve(shape.bytes())?;
        let table = self.heap.new_table(shape);
        if is_dense {
            self.heap.tables[table.0].array[..count]
                .copy_from_slice(&self.thread.stack[slots.clone()]);
        } else {
            for (offset, slot) in slots.clone().enumerate() {
                self.set_among_nodes(table, (offset + 1).into(), self.thread.stack[slot])?;
            }
        }
        self.thread.top = slots.start;
        Ok(table)
    }

    pub fn get(&mut self, table: TableRef, key: Value) -> Value {
        let key = self.heap.key(key);
        self.heap.tables[table.0].get(key)
    }

    #[inline]
    pub fn field(&self, table: TableRef, name: Key) -> Value {
        self.heap.tables[table.0].field(name)
    }

    #[inline]
    pub fn item(&self, table: TableRef, index: i64) -> Value {
        self.heap.tables[table.0].item(index)
    }

    #[inline]
    pub fn length(&mut self, table: TableRef) -> usize {
        self.heap.length(table)
    }

    /// False means that its only keys are the integers of an array.
    #[inline]
    pub fn may_have_fields(&self, table: TableRef) -> bool {
        !self.heap.tables[table.0].nodes.is_empty()
    }

    /// The next key and value in the order of `pairs`. `position` starts at 0.
    #[inline]
    pub fn next_entry(&mut self, table: TableRef, position: &mut usize) -> Option<(Value, Value)> {
        let start = *position;
        let entry = self.heap.tables[table.0].next_entry(position);
        self.spend(*position - start);
        entry
    }

    pub(crate) fn entry_after(
        &mut self,
        table: TableRef,
        key: Value,
    ) -> Result<Option<(Value, Value)>> {
        let key = self.heap.key(key);
        let position = self.heap.tables[table.0].position_after(key);
        let mut position = position.ok_or_else(|| Error::runtime("invalid key to 'next'"))?;
        Ok(self.next_entry(table, &mut position))
    }

    /// Its own arguments are safe from the collector.
    #[inline]
    pub fn set(&mut self, table: TableRef, key: Value, value: Value) -> Result {
        let entries = self.heap.writable(table).ok_or_else(frozen)?;
        match entries.array.get_mut(key.array_offset()) {
            Some(item) => *item = value,
            None => self.set_among_nodes(table, key, value)?,
        }
        Ok(())
    }

    fn set_among_nodes(&mut self, table: TableRef, key: Value, value: Value) -> Result {
        if key.is_nil() {
            return Err(Error::runtime("table index is nil"));
        } else if key.as_number().is_some_and(f64::is_nan) {
            return Err(Error::runtime("table index is NaN"));
        }
        let key = self.heap.key(key);
        if !self.heap.tables[table.0].try_set(key, value) {
            let shape = self.heap.tables[table.0].shape_with(key);
            self.reshape(table, shape, [key.value, value])?;
            self.heap.tables[table.0].try_set(key, value);
        }
        Ok(())
    }

    #[inline]
    pub(super) fn reshape(&mut self, table: TableRef, shape: Shape, kept: [Value; 2]) -> Result {
        let growth = shape.bytes().saturating_sub(self.heap.tables[table.0].owned_bytes());
        if !self.has_room_for(growth) {
            let top = self.thread.top;
            [table.into(), kept[0], kept[1]].into_iter().for_each(|value: Value| self.push(value));
            self.reserve(growth)?;
            self.thread.top = top;
        }
        self.heap.reshape(table, shape);
        Ok(())
    }

    /// Sets a field of a small table, which cannot fail and never collects.
    #[inline]
    pub fn define(&mut self, table: TableRef, name: Key, value: impl Into<Value>) {
        self.heap.define(table, name, value.into());
    }

    pub fn define_named(&mut self, table: TableRef, name: &str, value: Value) {
        let name = self.key(name.as_bytes());
        self.define(table, name, value);
    }

    pub fn metatable(&self, value: Value) -> Option<TableRef> {
        match value.as_table() {
            Some(table) => self.heap.tables[table.0].metatable(),
            None => value.is_string().then_some(self.shared.string_metatable),
        }
    }

    pub fn set_metatable(&mut self, table: TableRef, metatable: Option<TableRef>) -> Result {
        self.heap.writable(table).ok_or_else(frozen)?.set_metatable(metatable);
        Ok(())
    }

    /// Makes a table read-only, with its metatable and the tables among its values, and so on.
    pub fn freeze(&mut self, table: TableRef) {
        let mut waiting = vec![table];
        while let Some(table) = waiting.pop() {
            let entries = &mut self.heap.tables[table.0];
            if std::mem::replace(&mut entries.guard, Guard::Frozen) != Guard::Frozen {
                let values = entries.nodes.iter().map(|node| &node.value).chain(&entries.array);
                waiting.extend(values.filter_map(|value| value.as_table()));
                waiting.extend(entries.metatable());
            }
        }
    }

    /// While it runs, [`captured`](Self::captured) gives it `captures`.
    pub fn function(&mut self, native: Native, captures: &[Value]) -> Value {
        let handle = self.heap.new_function(Body::Native(native), captures.len());
        self.heap.functions[handle].captures.extend_from_slice(captures);
        Value::function(handle)
    }

    /// Adds functions to a table, by name.
    pub fn define_all(
        &mut self,
        table: TableRef,
        functions: &[(&str, Native)],
        captures: &[Value],
    ) {
        for &(name, native) in functions {
            let function = self.function(native, captures);
            self.define_named(table, name, function);
        }
    }

    pub(crate) fn is_lua_function(&self, value: Value) -> bool {
        value.as_function().is_some_and(|it| matches!(self.heap.functions[it].body, Body::Lua(_)))
    }
}

#[cold]
fn frozen() -> Error {
    Error::runtime("Attempt to modify a readonly table")
}
