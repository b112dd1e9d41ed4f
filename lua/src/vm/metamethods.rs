//! The operators in full: with coercions, metamethods and errors.

use std::cmp::Ordering;

use super::{Lua, Vm};
use crate::code::Op;
use crate::number::{NumberText, modulo};
use crate::{Error, Result, TableRef, Value};

/// How many `__index` or `__newindex` tables one access may pass through.
const MAX_CHAIN: usize = 100;

#[derive(Clone, Copy)]
pub enum Event {
    Add,
    Subtract,
    Multiply,
    Divide,
    Modulo,
    Power,
    Negate,
    Index,
    NewIndex,
    Equal,
    Less,
    LessOrEqual,
    Concatenate,
    Call,
    Mode,
    ToString,
    Metatable,
}

impl Event {
    pub const NAMES: [&str; 17] = [
        "__add",
        "__sub",
        "__mul",
        "__div",
        "__mod",
        "__pow",
        "__unm",
        "__index",
        "__newindex",
        "__eq",
        "__lt",
        "__le",
        "__concat",
        "__call",
        "__mode",
        "__tostring",
        "__metatable",
    ];
}

#[derive(Clone, Copy, PartialEq)]
pub enum Arithmetic {
    Add,
    Subtract,
    Multiply,
    Divide,
    Modulo,
    Power,
    Negate,
}

/// In the order of [`Arithmetic`]: the instruction for registers, and that for a constant.
const ARITHMETIC: [(Arithmetic, Event, Op, Option<Op>); 7] = [
    (Arithmetic::Add, Event::Add, Op::Add, Some(Op::AddConstant)),
    (Arithmetic::Subtract, Event::Subtract, Op::Subtract, Some(Op::SubtractConstant)),
    (Arithmetic::Multiply, Event::Multiply, Op::Multiply, Some(Op::MultiplyConstant)),
    (Arithmetic::Divide, Event::Divide, Op::Divide, Some(Op::DivideConstant)),
    (Arithmetic::Modulo, Event::Modulo, Op::Modulo, Some(Op::ModuloConstant)),
    (Arithmetic::Power, Event::Power, Op::Power, None),
    (Arithmetic::Negate, Event::Negate, Op::Negate, None),
];

impl Arithmetic {
    pub fn instructions(self) -> (Op, Option<Op>) {
        let (_, _, with_register, with_constant) = ARITHMETIC[self as usize];
        (with_register, with_constant)
    }

    /// What an instruction computes, and whether with a constant.
    pub(super) fn of(op: Op) -> Option<(Self, bool)> {
        let row = ARITHMETIC.iter().find(|row| row.2 == op || row.3 == Some(op))?;
        Some((row.0, row.2 != op))
    }

    pub fn apply(self, left: f64, right: f64) -> f64 {
        // Of two NaNs x86-64 gives the first, but the compiler may swap the operands.
        match self {
            Self::Negate => -left,
            Self::Power => left.powf(right),
            _ if left.is_nan() => left,
            Self::Add => left + right,
            Self::Subtract => left - right,
            Self::Multiply => left * right,
            Self::Divide => left / right,
            Self::Modulo => modulo(left, right),
        }
    }
}

/// A value, and its slot if it has one, by which an error can name it.
#[derive(Clone, Copy)]
pub struct Operand {
    pub value: Value,
    slot: Option<usize>,
}

impl Operand {
    #[inline]
    pub fn at(lua: &Lua, slot: usize) -> Self {
        Self { value: lua.thread.stack[slot], slot: Some(slot) }
    }
}

impl From<Value> for Operand {
    fn from(value: Value) -> Self {
        Self { value, slot: None }
    }
}

impl Lua {
    #[inline]
    pub(crate) fn handler_in(&self, metatable: TableRef, event: Event) -> Value {
        self.field(metatable, self.events[event as usize])
    }

    #[inline]
    pub(crate) fn handler(&self, value: Value, event: Event) -> Value {
        self.metatable(value).map_or(Value::NIL, |metatable| self.handler_in(metatable, event))
    }

    /// The handler that both values have.
    fn common_handler(&mut self, left: Value, right: Value, event: Event) -> Option<Value> {
        let (handler, other) = (self.handler(left, event), self.handler(right, event));
        (!handler.is_nil() && self.raw_equal(handler, other)).then_some(handler)
    }

    /// The handler of the first value, or else of the second.
    fn either_handler(&self, left: Value, right: Value, event: Event) -> Option<Value> {
        [self.handler(left, event), self.handler(right, event)].into_iter().find(|it| !it.is_nil())
    }

    /// Of two numbers or two strings. The inner `None` is for NaN.
    #[inline]
    fn natural_order(&mut self, left: Value, right: Value) -> Option<Option<Ordering>> {
        if left.is_number() && right.is_number() {
            return Some(left.float().partial_cmp(&right.float()));
        }
        let strings = &self.heap.strings;
        let (left, right) = (strings.bytes(left.as_string()?), strings.bytes(right.as_string()?));
        self.heap.meter.spend_on_bytes(left.len().min(right.len()));
        Some(Some(left.cmp(right)))
    }

    /// Joins the strings and numbers in the slots `first..=last`.
    fn join(&mut self, first: usize, last: usize) -> Result<Value> {
        let (start, parts) = (self.start_text(), &self.thread.stack[first..=last]);
        let len = |&part| self.bytes_of(part).map_or(NumberText::MAX_LEN, <[u8]>::len);
        self.room_for_text(parts.iter().map(len).fold(0, usize::saturating_add))?;
        for slot in first..=last {
            self.write_value(self.thread.stack[slot])?;
        }
        self.finish_text(start)
    }
}

impl Vm<'_> {
    /// `object[key]`, with metamethods.
    pub fn get(&mut self, object: Value, key: Value) -> Result<Value> {
        self.index(object.into(), key)
    }

    pub(super) fn index(&mut self, mut object: Operand, key: Value) -> Result<Value> {
        for _ in 0..MAX_CHAIN {
            let own = object.value.as_table().map(|table| self.lua.get(table, key));
            let handler = self.lua.handler(object.value, Event::Index);
            match own {
                Some(own) if !own.is_nil() || handler.is_nil() => return Ok(own),
                _ if handler.is_function() => return self.call(handler, &[object.value, key]),
                _ if handler.is_nil() => {
                    return Err(self.lua.type_error("index", object.value, object.slot));
                }
                _ => object = handler.into(),
            }
        }
        Err(Error::runtime("loop in gettable"))
    }

    pub(super) fn assign(&mut self, mut object: Operand, key: Value, value: Value) -> Result {
        for _ in 0..MAX_CHAIN {
            let handler = self.lua.handler(object.value, Event::NewIndex);
            match object.value.as_table() {
                Some(table) if handler.is_nil() || !self.lua.get(table, key).is_nil() => {
                    return self.lua.set(table, key, value);
                }
                // The key is checked, and gets a node, even though the value goes elsewhere.
                Some(table) => {
                    self.lua.push(handler);
                    self.lua.set(table, key, Value::NIL)?;
                    self.lua.pop();
                }
                None if handler.is_nil() => {
                    return Err(self.lua.type_error("index", object.value, object.slot));
                }
                None => {}
            }
            if handler.is_function() {
                return self.call(handler, &[object.value, key, value]).map(drop);
            }
            object = handler.into();
        }
        Err(Error::runtime("loop in settable"))
    }

    pub(super) fn arithmetic(
        &mut self,
        operator: Arithmetic,
        left: Operand,
        right: Operand,
    ) -> Result<Value> {
        let culprit = match (self.lua.number_of(left.value), self.lua.number_of(right.value)) {
            (Some(left), Some(right)) => return Ok(operator.apply(left, right).into()),
            (Some(_), None) => right,
            (None, _) => left,
        };
        match self.lua.either_handler(left.value, right.value, ARITHMETIC[operator as usize].1) {
            Some(handler) => self.call(handler, &[left.value, right.value]),
            None => Err(self.lua.type_error("perform arithmetic on", culprit.value, culprit.slot)),
        }
    }

    /// Joins the slots `first..=last` from the right, and leaves the result in the first.
    pub(super) fn concatenate(&mut self, first: usize, mut last: usize) -> Result {
        while last > first {
            let parts = &self.lua.thread.stack[first..=last];
            let texts = parts.iter().rev().take_while(|part| part.is_text()).count();
            let start = last + 1 - texts.max(2);
            let (left, right) = (self.lua.thread.stack[start], self.lua.thread.stack[last]);
            let joined = if texts >= 2 {
                self.lua.join(start, last)?
            } else if let Some(handler) = self.lua.either_handler(left, right, Event::Concatenate) {
                self.call(handler, &[left, right])?
            } else {
                let culprit = Operand::at(self.lua, if left.is_text() { last } else { start });
                return Err(self.lua.type_error("concatenate", culprit.value, culprit.slot));
            };
            (self.lua.thread.stack[start], last) = (joined, start);
        }
        Ok(())
    }

    /// `None` if the two have no handler in common.
    fn ask(&mut self, left: Value, right: Value, event: Event) -> Result<Option<bool>> {
        let handler = self.lua.common_handler(left, right, event);
        let Some(handler) = handler.filter(|_| left.type_index() == right.type_index()) else {
            return Ok(None);
        };
        self.call(handler, &[left, right]).map(|answer| Some(answer.is_truthy()))
    }

    pub(super) fn equal(&mut self, left: Value, right: Value) -> Result<bool> {
        Ok(self.lua.raw_equal(left, right) || self.ask(left, right, Event::Equal)? == Some(true))
    }

    #[inline]
    pub(crate) fn less(&mut self, left: Value, right: Value) -> Result<bool> {
        match self.lua.natural_order(left, right) {
            Some(order) => Ok(order == Some(Ordering::Less)),
            None => self.ask(left, right, Event::Less)?.ok_or_else(|| incomparable(left, right)),
        }
    }

    pub(super) fn less_or_equal(&mut self, left: Value, right: Value) -> Result<bool> {
        if let Some(order) = self.lua.natural_order(left, right) {
            return Ok(order.is_some_and(Ordering::is_le));
        }
        match self.ask(left, right, Event::LessOrEqual)? {
            Some(answer) => Ok(answer),
            None => {
                let is_greater = self.ask(right, left, Event::Less)?;
                is_greater.map(|it| !it).ok_or_else(|| incomparable(left, right))
            }
        }
    }
}

#[cold]
fn incomparable(left: Value, right: Value) -> Error {
    let (left, right) = (left.type_name(), right.type_name());
    // Lua tells types apart here by their third letters, so "string" and "thread" count as one.
    Error::runtime(match left.as_bytes()[2] == right.as_bytes()[2] {
        true => format!("attempt to compare two {left} values"),
        false => format!("attempt to compare {left} with {right}"),
    })
}
