//! Where the value of an expression is, and how it gets to where it is needed.

use super::Compiler;
use super::jumps::Jumps;
use crate::code::{Instruction, Op};
use crate::heap::Guard;
use crate::{Result, StrRef, TableRef, Value};

#[derive(Clone, Copy, PartialEq)]
pub enum Operand {
    Register(u8),
    Constant(Value),
}

#[derive(Clone, Copy)]
pub enum Form {
    Constant(Value),
    /// These four have not been read yet, so they can be assigned to.
    Local(u8),
    Capture(u8),
    Global(StrRef),
    Indexed {
        table: u8,
        key: Operand,
    },
    Register(u8),
    /// The instruction at this place makes it, but has no register to put it in yet.
    Pending(usize),
    /// These two have no number of results yet.
    Call(usize),
    Varargs(usize),
    /// The instruction at this place jumps if it is true.
    Comparison(usize),
}

/// `form` is the last operand of `and` and `or`. The others have left by exits, if they decided it.
pub struct Expression {
    pub form: Form,
    /// The jumps that are taken when it is false, and those when it is true.
    pub exits: [Jumps; 2],
}

impl From<Form> for Expression {
    fn from(form: Form) -> Self {
        Self { form, exits: Default::default() }
    }
}

impl Expression {
    pub fn has_exits(&self) -> bool {
        self.exits.iter().any(|jumps| !jumps.is_empty())
    }

    pub fn as_number(&self) -> Option<f64> {
        match self.form {
            Form::Constant(constant) if !self.has_exits() => constant.as_number(),
            _ => None,
        }
    }

    pub fn has_many_values(&self) -> bool {
        matches!(self.form, Form::Call(_) | Form::Varargs(_))
    }
}

impl Compiler<'_> {
    /// Reads a variable, or cuts a list of values down to one.
    pub(super) fn read(&mut self, expression: &mut Expression) {
        expression.form = match expression.form {
            Form::Local(register) => Form::Register(register),
            Form::Capture(index) => Form::Pending(self.emit(Op::GetCapture.with(0, index, 0))),
            Form::Global(name) => {
                let known = self.lua.fixed_global(name).map(|value| load_known(value, name, 0));
                let get = known.unwrap_or_else(|| self.named(Op::GetGlobal.with(0, 0, 0), name));
                Form::Pending(self.emit(get))
            }
            Form::Indexed { table, key } => Form::Pending(self.read_entry(table, key)),
            Form::Call(at) => Form::Register(self.instruction(at).a),
            Form::Varargs(at) => Form::Pending(at),
            other => other,
        };
    }

    fn read_entry(&mut self, table: u8, key: Operand) -> usize {
        let get = match key {
            Operand::Constant(key) if key.is_string() => {
                let name = StrRef(key.handle());
                if self.note_constant(key)
                    && let Some(value) = self.frozen_field(table, name)
                {
                    self.give_up(table);
                    *self.instruction(self.here() - 1) = load_known(value, name, 1);
                    return self.here() - 1;
                }
                self.get_by_name(Op::GetField, 0, table, name)
            }
            Operand::Constant(key) => {
                let offset = u32::try_from(key.array_offset()).unwrap_or(u32::MAX);
                Op::GetItem.with(0, table, 0).word(offset).constant(key)
            }
            Operand::Register(key) => Op::GetIndex.with(0, table, key),
        };
        self.give_up_operand(key);
        self.give_up(table);
        self.emit(get)
    }

    /// The value of a field, if the latest instruction has just loaded its table, which is frozen.
    fn frozen_field(&mut self, register: u8, name: StrRef) -> Option<Value> {
        let latest = *self.draft.proto.code.last()?;
        let is_only_source = latest.op == Op::LoadKnown
            && latest.a == register
            && register >= self.draft.active
            && self.draft.last_target < self.here();
        let table = latest.k.as_table().filter(|&it| is_only_source && it != self.lua.globals)?;
        self.lua.frozen_field(table, name)
    }

    pub(super) fn get_by_name(&mut self, op: Op, to: u8, table: u8, name: StrRef) -> Instruction {
        let is_nameless = !self.note_constant(name.into());
        self.named(op.with(to, table, is_nameless.into()), name)
    }

    fn named(&mut self, instruction: Instruction, name: StrRef) -> Instruction {
        instruction.constant(name.into()).word(self.lua.heap.key(name.into()).hash)
    }

    /// Has a call or `...` give `count` values, from the first free register on. It keeps that one.
    pub(super) fn spread(&mut self, expression: &Expression, count: u32) -> Result {
        match expression.form {
            Form::Call(at) => self.instruction(at).x = count,
            Form::Varargs(at) => {
                let register = self.take_registers(1)?;
                *self.instruction(at) = Op::LoadVarargs.with(register, 0, 0).word(count);
            }
            _ => {}
        }
        Ok(())
    }

    fn place_last_operand(&mut self, expression: &mut Expression, register: u8) {
        self.read(expression);
        match expression.form {
            Form::Constant(constant) => {
                let constant =
                    if constant.is_text() { self.use_constant(constant) } else { constant };
                self.emit(Op::Load.with(register, 0, 0).constant(constant));
            }
            Form::Pending(at) => self.instruction(at).a = register,
            Form::Register(from) if from != register => {
                _ = self.emit(Op::Move.with(register, from, 0))
            }
            Form::Comparison(_) => return,
            _ => {}
        }
        expression.form = Form::Register(register);
    }

    /// Puts the last operand in some register. The exits stay open.
    pub(super) fn hold_last_operand(&mut self, expression: &mut Expression) -> Result<u8> {
        if let Form::Register(register) = expression.form {
            return Ok(register);
        }
        let register = self.take_registers(1)?;
        self.place_last_operand(expression, register);
        Ok(register)
    }

    pub(super) fn place(&mut self, expression: &mut Expression, register: u8) {
        self.place_last_operand(expression, register);
        self.join_exits(expression, register);
        expression.form = Form::Register(register);
    }

    /// Puts it in the first free register, which may be the one that it had.
    pub(super) fn stack(&mut self, expression: &mut Expression) -> Result<u8> {
        self.read(expression);
        self.give_up_expression(expression);
        let register = self.take_registers(1)?;
        self.place(expression, register);
        Ok(register)
    }

    /// Puts it in some register. A local variable stays in its own.
    pub(super) fn hold(&mut self, expression: &mut Expression) -> Result<u8> {
        self.read(expression);
        match expression.form {
            Form::Register(register) if !expression.has_exits() => Ok(register),
            _ => self.stack(expression),
        }
    }

    /// Leaves it with one value and no exits.
    pub(super) fn settle(&mut self, expression: &mut Expression) -> Result {
        self.read(expression);
        if expression.has_exits() { self.hold(expression).map(drop) } else { Ok(()) }
    }

    pub(super) fn operand(&mut self, expression: &mut Expression) -> Result<Operand> {
        self.settle(expression)?;
        match expression.form {
            Form::Constant(constant) => Ok(Operand::Constant(self.use_constant(constant))),
            _ => self.hold(expression).map(Operand::Register),
        }
    }

    /// For the very next instruction. A constant is loaded `spare` registers above those in use.
    pub(super) fn register_for(&mut self, operand: Operand, spare: u8) -> u8 {
        match operand {
            Operand::Register(register) => register,
            Operand::Constant(constant) => {
                let register = self.draft.free + spare;
                self.draft.proto.registers = self.draft.proto.registers.max(register + 1);
                self.emit(Op::Load.with(register, 0, 0).constant(constant));
                register
            }
        }
    }

    pub(super) fn give_up_operand(&mut self, operand: Operand) {
        if let Operand::Register(register) = operand {
            self.give_up(register);
        }
    }

    fn give_up_expression(&mut self, expression: &Expression) {
        if let Form::Register(register) = expression.form {
            self.give_up(register);
        }
    }

    /// The registers of the target stay in use.
    pub(super) fn assign(&mut self, target: Form, value: &mut Expression) -> Result {
        self.note_assignment(target);
        let set = match target {
            Form::Local(register) => {
                self.read(value);
                self.give_up_expression(value);
                self.place(value, register);
                return Ok(());
            }
            Form::Capture(index) => Op::SetCapture.with(self.hold(value)?, index, 0),
            Form::Global(name) => {
                let value = self.hold(value)?;
                self.named(Op::SetGlobal.with(0, value, 0), name)
            }
            Form::Indexed { table, key } => {
                let value = self.operand(value)?;
                let value = self.register_for(value, 0);
                match key {
                    Operand::Constant(key) if key.is_string() => {
                        self.named(Op::SetField.with(table, value, 0), StrRef(key.handle()))
                    }
                    _ => Op::SetIndex.with(table, value, self.register_for(key, 1)),
                }
            }
            _ => return Err(self.error("syntax error")),
        };
        self.emit(set);
        self.give_up_expression(value);
        Ok(())
    }
}

fn load_known(value: Value, name: StrRef, is_field: u8) -> Instruction {
    Op::LoadKnown.with(0, 0, is_field).word(name.0).constant(value)
}

impl crate::Lua {
    fn fixed_global(&mut self, name: StrRef) -> Option<Value> {
        let is_input = self.inputs.iter().any(|input| input.value == name.into());
        (self.has_fixed_globals && !is_input).then(|| self.frozen_field(self.globals, name))?
    }

    fn frozen_field(&mut self, table: TableRef, name: StrRef) -> Option<Value> {
        let (key, table) = (self.heap.key(name.into()), &self.heap.tables[table.0]);
        Some(table.field(key)).filter(|value| table.guard == Guard::Frozen && !value.is_nil())
    }
}
