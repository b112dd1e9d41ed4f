//! The stack as a native function sees it: its arguments, and then what it has pushed.
//!
//! Positions count from one, as Lua's messages do.

use super::Lua;
use crate::error::quoting;
use crate::number::{NumberText, truncate};
use crate::{Error, Result, Returned, StrRef, TableRef, Value, until_zero};

/// How many values Lua 5.1 lets a native function hold, its arguments and results included.
pub const MAX_NATIVE_VALUES: usize = 8000;

impl Lua {
    #[inline]
    pub fn arguments(&self) -> &[Value] {
        &self.thread.stack[self.base..self.thread.top]
    }

    #[inline(always)]
    pub fn argument_count(&self) -> usize {
        self.thread.top - self.base
    }

    /// Nil if there are fewer.
    #[inline(always)]
    pub fn argument(&self, position: usize) -> Value {
        let slot = self.base + position - 1;
        if slot < self.thread.top { self.thread.stack[slot] } else { Value::NIL }
    }

    /// There must be one at that position.
    #[inline]
    pub fn set_argument(&mut self, position: usize, value: Value) {
        self.thread.stack[self.base + position - 1] = value;
    }

    /// Drops the values after the first `count`, or adds nils.
    #[inline]
    pub fn keep_arguments(&mut self, count: usize) {
        while self.argument_count() < count {
            self.push(Value::NIL);
        }
        self.thread.top = self.base + count;
    }

    /// Moves those from `position` on up by one.
    pub fn insert_argument(&mut self, position: usize, value: Value) {
        self.push(value);
        let (slot, thread) = (self.base + position - 1, &mut self.thread);
        thread.stack.copy_within(slot..thread.top - 1, slot + 1);
        thread.stack[slot] = value;
    }

    #[inline(always)]
    pub fn push(&mut self, value: impl Into<Value>) {
        let (top, value) = (self.thread.top, value.into());
        match self.thread.stack.get_mut(top) {
            Some(slot) => *slot = value,
            None => self.grow_and_store(value),
        }
        self.thread.top = top + 1;
    }

    #[cold]
    fn grow_and_store(&mut self, value: Value) {
        self.grow_stack(self.thread.top + 1);
        self.thread.stack[self.thread.top] = value;
    }

    #[inline]
    pub fn pop(&mut self) -> Value {
        self.thread.top -= 1;
        self.thread.stack[self.thread.top]
    }

    /// Returns one result.
    #[inline(always)]
    pub fn give(&mut self, value: impl Into<Value>) -> Returned {
        self.push(value);
        Ok(1)
    }

    /// Returns `first`, and then all that the function has on the stack.
    #[inline]
    pub fn give_all_after(&mut self, first: impl Into<Value>) -> Returned {
        // The function's own slot is just below, and it needs that no more.
        self.thread.stack[self.base - 1] = first.into();
        Ok(self.argument_count() + 1)
    }

    #[inline]
    pub fn give_string(&mut self, bytes: &[u8]) -> Returned {
        self.push_string(bytes).map(|()| 1)
    }

    /// What the running function was made with.
    #[inline]
    pub fn captured(&self) -> &[Value] {
        &self.heap.functions[self.thread.stack[self.base - 1].handle()].captures
    }

    /// Only a number may be stored, since nothing notes the write.
    pub(crate) fn set_captured(&mut self, index: usize, number: usize) {
        let function = self.thread.stack[self.base - 1].handle();
        self.heap.functions[function].captures[index] = number.into();
    }

    #[cold]
    pub fn wrong_type(&self, position: usize, expected: &str) -> Error {
        let is_given = position <= self.argument_count();
        let found = if is_given { self.argument(position).type_name() } else { "no value" };
        Error::argument(position, format!("{expected} expected, got {found}"))
    }

    #[inline]
    pub fn any_argument(&self, position: usize) -> Result<Value> {
        if position > self.argument_count() {
            return Err(Error::argument(position, "value expected"));
        }
        Ok(self.argument(position))
    }

    #[inline]
    pub fn table_argument(&self, position: usize) -> Result<TableRef> {
        self.argument(position).as_table().ok_or_else(|| self.wrong_type(position, "table"))
    }

    pub fn function_argument(&self, position: usize) -> Result<Value> {
        let function = Some(self.argument(position)).filter(|value| value.is_function());
        function.ok_or_else(|| self.wrong_type(position, "function"))
    }

    #[inline(always)]
    pub fn number_argument(&mut self, position: usize) -> Result<f64> {
        self.argument(position).as_number().map_or_else(|| self.spelled_number(position), Ok)
    }

    #[inline(never)]
    fn spelled_number(&mut self, position: usize) -> Result<f64> {
        self.check_debt()?;
        self.number_of(self.argument(position)).ok_or_else(|| self.wrong_type(position, "number"))
    }

    /// Where C takes an `int`, the caller casts it, and so keeps the low 32 bits as C does.
    #[inline]
    pub fn integer_argument(&mut self, position: usize) -> Result<i64> {
        self.number_argument(position).map(truncate)
    }

    #[inline]
    pub fn integer_argument_or(&mut self, position: usize, default: i64) -> Result<i64> {
        if self.argument(position).is_nil() { Ok(default) } else { self.integer_argument(position) }
    }

    /// A number is turned into a string where it stands, which keeps that from the collector.
    #[inline(always)]
    pub fn string_argument(&mut self, position: usize) -> Result<StrRef> {
        self.argument(position).as_string().map_or_else(|| self.printed_number(position), Ok)
    }

    #[inline(never)]
    fn printed_number(&mut self, position: usize) -> Result<StrRef> {
        let number = self.argument(position).as_number();
        let number = number.ok_or_else(|| self.wrong_type(position, "string"))?;
        let string = self.heap.new_string(&NumberText::new(number));
        self.set_argument(position, string.into());
        Ok(string)
    }

    pub fn optional_string_argument(&mut self, position: usize) -> Result<Option<StrRef>> {
        (!self.argument(position).is_nil()).then(|| self.string_argument(position)).transpose()
    }

    /// The index of the option that the argument names, if it is given.
    pub fn option_argument(&mut self, position: usize, options: &[&str]) -> Result<Option<usize>> {
        let Some(name) = self.optional_string_argument(position)? else { return Ok(None) };
        let name = until_zero(self.bytes(name));
        match options.iter().position(|option| option.as_bytes() == name) {
            None => Err(Error::argument(position, quoting("invalid option ", name, ""))),
            found => Ok(found),
        }
    }
}
