//! Whole instructions, for the cases that [`dispatch`](super::dispatch) leaves.

use std::hint::black_box;

use super::dispatch::steps_before;
use super::metamethods::Operand;
use super::{Arithmetic, Lua, Vm};
use crate::code::{ALL, Instruction, Op};
use crate::heap::{Body, Frame};
use crate::{Error, Result, Value};

impl Lua {
    /// There is one while an instruction runs.
    #[inline]
    fn frame(&mut self) -> &mut Frame {
        let innermost = self.thread.frames.len() - 1;
        &mut self.thread.frames[innermost]
    }

    /// Puts the top above the registers, for the collector and for the calls of metamethods.
    #[inline]
    fn cover_registers(&mut self) {
        let Frame { base, proto, .. } = *self.frame();
        self.thread.top = base as usize + usize::from(self.protos[proto].registers);
    }

    fn load_varargs(&mut self, to: usize, wanted: u32) -> Result {
        let Frame { slot, base, proto, .. } = *self.frame();
        let extras = slot as usize + 1 + usize::from(self.protos[proto].parameters)..base as usize;
        let count = if wanted == ALL { extras.len() } else { wanted as usize };
        self.need_stack(to + count)?;
        let given = count.min(extras.len());
        self.thread.stack.copy_within(extras.start..extras.start + given, to);
        self.thread.stack[to + given..to + count].fill(Value::NIL);
        if wanted == ALL {
            self.thread.top = to + count;
        }
        self.spend(count);
        Ok(())
    }

    /// The table lies at `slot`, with the items after it up to the top.
    fn store_items(&mut self, slot: usize, offset: usize) -> Result {
        let Some(table) = self.thread.stack[slot].as_table() else { return Ok(()) };
        let (items, entries) = (slot + 1..self.thread.top, &self.heap.tables[table.0]);
        let end = offset + items.len();
        if end > entries.array.len() {
            self.reshape(table, entries.shape_with_items(end), [Value::NIL; 2])?;
        }
        self.heap.tables[table.0].array[offset..end].copy_from_slice(&self.thread.stack[items]);
        Ok(())
    }

    fn prepare_loop(&mut self, slot: usize) -> Result {
        let mut numbers = [0.0; 3];
        for (offset, part) in ["initial value", "limit", "step"].into_iter().enumerate() {
            let number = self.number_of(self.thread.stack[slot + offset]);
            numbers[offset] =
                number.ok_or_else(|| Error::runtime(format!("'for' {part} must be a number")))?;
        }
        numbers[0] -= numbers[2];
        self.thread.stack[slot..slot + 3].copy_from_slice(&numbers.map(Value::from));
        Ok(())
    }
}

impl Vm<'_> {
    #[cold]
    pub(super) fn checkpoint_in_frame(&mut self) -> Result {
        self.lua.cover_registers();
        self.checkpoint()
    }

    /// An interruption gets the line of the jump, not of whatever lies before its target.
    #[cold]
    pub(super) fn checkpoint_and_jump(&mut self, target: usize) -> Result {
        self.checkpoint_in_frame()?;
        self.lua.frame().pc = target as u32;
        Ok(())
    }

    /// The frame's `pc` is already past the instruction.
    #[inline(never)]
    pub(super) fn step(&mut self, i: Instruction, base: usize) -> Result {
        let slot = |register: u8| base + usize::from(register);
        let a = slot(i.a);
        match i.op {
            Op::Call | Op::TailCall | Op::SetItems if i.b == 0 => {}
            Op::Call | Op::TailCall => self.lua.thread.top = a + usize::from(i.b),
            Op::SetItems => self.lua.thread.top = a + 1 + usize::from(i.b),
            Op::Return if i.x == ALL => {}
            _ => self.lua.cover_registers(),
        }
        match i.op {
            Op::Call | Op::TailCall => self.call_from_code(i, a, base)?,
            // It is here only for a checkpoint, and then runs again.
            Op::Return => return self.checkpoint().map(|()| self.lua.frame().pc -= 1),
            Op::Close => self.lua.close_cells(a),
            Op::LoadVarargs => self.lua.load_varargs(a, i.x)?,
            Op::SetItems => self.lua.store_items(a, i.x as usize)?,
            _ => self.operate(i, [a, slot(i.b), slot(i.c)])?,
        }
        self.spend(0)
    }

    #[inline(never)]
    pub(super) fn concatenate_into(&mut self, to: usize, first: usize, last: usize) -> Result {
        self.lua.cover_registers();
        self.concatenate(first, last)?;
        self.lua.thread.stack[to] = self.lua.thread.stack[first];
        self.spend(0)
    }

    /// The instructions that a metamethod may have a say in, and others that seldom get here.
    #[inline]
    fn operate(&mut self, i: Instruction, slots: [usize; 3]) -> Result {
        let operand = |at: usize| Operand::at(self.lua, slots[at]);
        let (a, b, c) = (operand(0), operand(1), operand(2));
        let (k, globals) = (Operand::from(i.k), Value::from(self.lua.globals).into());
        let result = match i.op {
            Op::GetGlobal => self.index(globals, i.k)?,
            Op::GetField | Op::GetItem => self.index(b, i.k)?,
            Op::GetIndex => self.index(b, c.value)?,
            Op::GetMethod => {
                self.lua.thread.stack[slots[0] + 1] = b.value;
                self.index(b, i.k)?
            }
            Op::SetGlobal => return self.assign(globals, i.k, b.value),
            Op::SetField => return self.assign(a, i.k, b.value),
            Op::SetIndex => return self.assign(a, c.value, b.value),
            Op::NewTable => {
                self.lua.reserve(i.shape().bytes())?;
                self.lua.heap.new_table(i.shape()).into()
            }
            // Only strings and tables have metatables, and Lua 5.1 asks for the `__len` of neither.
            Op::Length => match b.value.as_table() {
                Some(table) => self.lua.length(table).into(),
                None => return Err(self.lua.type_error("get length of", b.value, Some(slots[1]))),
            },
            Op::Negate => self.arithmetic(Arithmetic::Negate, b, b)?,
            Op::ForPrepare => {
                self.lua.prepare_loop(slots[0])?;
                self.lua.frame().pc = i.x;
                return Ok(());
            }
            op => match Arithmetic::of(op) {
                Some((operator, false)) => self.arithmetic(operator, b, c)?,
                Some((operator, true)) if i.c == 0 => self.arithmetic(operator, b, k)?,
                Some((operator, true)) => self.arithmetic(operator, k, b)?,
                None => return self.branch(i, a.value, b.value),
            },
        };
        self.lua.thread.stack[slots[0]] = result;
        Ok(())
    }

    fn branch(&mut self, i: Instruction, a: Value, b: Value) -> Result {
        let truth = match i.op {
            Op::Less => self.less(a, b)?,
            Op::LessOrEqual => self.less_or_equal(a, b)?,
            Op::LessConstant => self.less(a, i.k)?,
            Op::LessOrEqualConstant => self.less_or_equal(a, i.k)?,
            Op::GreaterConstant => self.less(i.k, a)?,
            Op::GreaterOrEqualConstant => self.less_or_equal(i.k, a)?,
            _ => self.equal(a, b)?,
        };
        if truth == (i.c != 0) {
            self.lua.frame().pc = i.x;
        }
        Ok(())
    }

    /// In a tail call a native function is called as usual, and the next instruction returns.
    fn call_from_code(&mut self, i: Instruction, slot: usize, base: usize) -> Result {
        let proto = match self.lua.callee(slot)? {
            Body::Lua(proto) => proto,
            Body::Native(native) => return self.call_native(native, slot, i.x),
        };
        let steps = steps_before(self.lua.frame().pc as usize);
        self.spend(steps)?;
        if i.op == Op::Call {
            return self.lua.enter(slot, proto, i.x, 0);
        }
        self.lua.close_cells(base);
        let (replaced, thread) = (*self.lua.frame(), &mut self.lua.thread);
        thread.deliver(slot, thread.top - slot, replaced.slot as usize, ALL);
        thread.frames.pop();
        let tail_calls = replaced.tail_calls.saturating_add(1);
        self.lua.enter(replaced.slot as usize, proto, replaced.wanted, tail_calls)
    }

    #[inline(never)]
    pub(super) fn iterate(&mut self, i: Instruction, slot: usize) -> Result {
        let first_variable = slot + 3;
        let slots = &mut self.lua.thread.stack[slot..slot + 6];
        // One by one, since a wider load would wait for the store of the key.
        (slots[5], slots[4], slots[3]) = (slots[2], black_box(slots[1]), slots[0]);
        self.lua.thread.top = first_variable + 3;
        self.call_nested(first_variable, i.c.into())?;
        let key = self.lua.thread.stack[first_variable];
        if !key.is_nil() {
            self.lua.thread.stack[slot + 2] = key;
            let length = self.lua.frame().pc - i.x;
            self.spend(length as usize)?;
            self.lua.frame().pc = i.x;
        }
        Ok(())
    }
}
