//! Functions in the making: their variables, blocks and registers.
//!
//! The variables in scope have the lowest registers, in order. Those above are a stack of
//! intermediate values, which is empty between statements.

use super::Compiler;
use super::jumps::Jumps;
use super::operands::Form;
use crate::code::{Capture, Local, Op, Proto, Source};
use crate::heap::{Arena, Shape};
use crate::{Lua, Result, StrRef, TableRef, Value};

const MAX_LOCALS: usize = 200;
const MAX_CAPTURES: usize = 60;
/// One more than Lua has. A few remain, for constants that are loaded just before their use.
pub const MAX_REGISTERS: usize = 250;
/// Lua's messages name a field only if its instruction has room for the constant's index.
const NAMED_CONSTANTS: usize = 256;

#[derive(Clone, Copy, Default)]
struct Usage {
    is_captured: bool,
    /// After its declaration.
    is_assigned: bool,
}

/// A variable, by how many functions are around its own and by its index in that one's `locals`.
#[derive(Clone, Copy, PartialEq)]
struct Origin {
    level: usize,
    local: usize,
}

/// A capture that can become a copy, if its variable turns out never to be assigned.
struct Candidate {
    proto: u32,
    capture: usize,
    local: usize,
}

pub struct LoopExit {
    /// How many variables are in scope outside the loop.
    level: u8,
    breaks: Jumps,
}

pub struct Draft {
    pub proto: Proto,
    /// Where it is defined, or 0 for a whole chunk.
    pub line: u32,
    /// Beside `proto.locals`.
    usage: Vec<Usage>,
    /// Beside `proto.captures`.
    origins: Vec<Origin>,
    candidates: Vec<Candidate>,
    /// By register, the index in `proto.locals` of each variable that has been declared.
    declared: Vec<usize>,
    /// How many of those are in scope.
    pub active: u8,
    /// The first register that is not in use.
    pub free: u8,
    pub loops: Vec<LoopExit>,
    /// The latest instruction that a jump goes to.
    pub last_target: usize,
    /// The set of the constants that appear first.
    constants: TableRef,
    constant_count: usize,
    first_zero: Option<Value>,
}

impl Draft {
    pub fn new(lua: &mut Lua, line: u32) -> Self {
        Self {
            proto: Proto { registers: 2, ..Proto::default() },
            line,
            usage: Vec::new(),
            origins: Vec::new(),
            candidates: Vec::new(),
            declared: Vec::new(),
            active: 0,
            free: 0,
            loops: Vec::new(),
            last_target: 0,
            constants: lua.heap.new_table(Shape::new(0, 0)),
            constant_count: 0,
            first_zero: None,
        }
    }

    fn register_of(&self, name: StrRef) -> Option<usize> {
        let in_scope = &self.declared[..self.active.into()];
        in_scope.iter().rposition(|&local| self.proto.locals[local].name == name)
    }

    fn usage_from(&self, level: u8) -> impl Iterator<Item = Usage> {
        self.declared[level.into()..self.active.into()].iter().map(|&local| self.usage[local])
    }
}

impl Compiler<'_> {
    #[inline(never)]
    pub(super) fn start_function(&mut self, line: u32) {
        let inner = Draft::new(self.lua, line);
        self.outer.push(std::mem::replace(&mut self.draft, inner));
    }

    /// Returns the handle of its prototype, and goes back to the function around it.
    #[inline(never)]
    pub(super) fn finish_function(&mut self) -> u32 {
        self.end_variables(0);
        self.emit(Op::Return.with(0, 0, 0));
        for &Candidate { proto, capture, local } in &self.draft.candidates {
            if !self.draft.usage[local].is_assigned {
                let register = self.draft.proto.locals[local].register;
                self.lua.protos[proto].captures[capture].source = Source::Copied(register);
            }
        }
        let (handle, proto) = self.lua.protos.allocate();
        *proto = std::mem::take(&mut self.draft.proto);
        proto.chunk_name = self.chunk_name;
        proto.code.shrink_to_fit();
        proto.lines.shrink_to_fit();
        proto.locals.shrink_to_fit();
        self.lua.heap.meter.charge(Arena::<Proto>::SLOT_BYTES + size_of_val(&*proto.captures));
        if let Some(outer) = self.outer.pop() {
            let inner = std::mem::replace(&mut self.draft, outer);
            for (capture, &Origin { level, local }) in inner.origins.iter().enumerate() {
                if level == self.outer.len() {
                    self.draft.candidates.push(Candidate { proto: handle, capture, local });
                }
            }
        }
        handle
    }

    /// The variable has no scope until it is activated.
    pub(super) fn declare(&mut self, name: StrRef) -> Result {
        if self.draft.declared.len() == MAX_LOCALS {
            return Err(self.too_many(&self.draft, MAX_LOCALS, "local variables"));
        }
        self.lua.heap.meter.charge(size_of::<Local>());
        let draft = &mut self.draft;
        let register = draft.declared.len() as u8;
        draft.declared.push(draft.proto.locals.len());
        draft.proto.locals.push(Local { name, register, start: 0, end: 0 });
        draft.usage.push(Usage::default());
        Ok(())
    }

    pub(super) fn declare_named(&mut self, name: &str) -> Result {
        let name = self.lua.heap.intern(name.as_bytes()).value;
        self.declare(StrRef(name.handle()))
    }

    pub(super) fn activate(&mut self, count: usize) {
        for _ in 0..count {
            let local = self.draft.declared[usize::from(self.draft.active)];
            self.draft.proto.locals[local].start = self.here() as u32;
            self.draft.active += 1;
        }
    }

    fn end_variables(&mut self, level: u8) {
        let (end, draft) = (self.here() as u32, &mut self.draft);
        for local in draft.declared.drain(usize::from(level)..) {
            draft.proto.locals[local].end = end;
        }
        (draft.active, draft.free) = (level, level);
    }

    /// For where the scope ends of all variables but the first `level`.
    pub(super) fn close_variables(&mut self, level: u8) {
        if self.draft.usage_from(level).any(|usage| usage.is_captured && usage.is_assigned) {
            self.emit(Op::Close.with(level, 0, 0));
        }
    }

    pub(super) fn leave_scope(&mut self, level: u8) {
        self.close_variables(level);
        self.end_variables(level);
    }

    pub(super) fn enter_loop(&mut self) {
        self.draft.loops.push(LoopExit { level: self.draft.active, breaks: Jumps::new() });
    }

    pub(super) fn leave_loop(&mut self) {
        if let Some(LoopExit { level, breaks }) = self.draft.loops.pop() {
            self.end_variables(level);
            self.land_here(breaks);
        }
    }

    pub(super) fn break_loop(&mut self) -> Result {
        let Some(mut exit) = self.draft.loops.pop() else {
            return Err(self.error("no loop to break"));
        };
        // An assignment further on may yet make a captured variable a shared one.
        if self.draft.usage_from(exit.level).any(|usage| usage.is_captured) {
            self.emit(Op::Close.with(exit.level, 0, 0));
        }
        exit.breaks.push(self.jump());
        self.draft.loops.push(exit);
        Ok(())
    }

    fn draft_at(&mut self, level: usize) -> &mut Draft {
        self.outer.get_mut(level).unwrap_or(&mut self.draft)
    }

    pub(super) fn resolve(&mut self, name: StrRef) -> Result<Form> {
        if let Some(register) = self.draft.register_of(name) {
            return Ok(Form::Local(register as u8));
        }
        self.lua.spend(self.outer.iter().map(|draft| 1 + usize::from(draft.active)).sum());
        let mut outer = self.outer.iter().enumerate().rev();
        let Some((level, register)) = outer.find_map(|(at, it)| Some((at, it.register_of(name)?)))
        else {
            self.note_constant(name.into());
            return Ok(Form::Global(name));
        };
        let origin = Origin { level, local: self.outer[level].declared[register] };
        self.outer[level].usage[origin.local].is_captured = true;
        let (mut source, mut index) = (Source::Shared(register as u8), 0);
        for level in level + 1..=self.outer.len() {
            let draft = self.draft_at(level);
            index = draft.origins.iter().position(|&it| it == origin).unwrap_or_else(|| {
                draft.origins.push(origin);
                draft.proto.captures.push(Capture { source, name });
                draft.origins.len() - 1
            });
            if index == MAX_CAPTURES {
                let draft = self.outer.get(level).unwrap_or(&self.draft);
                return Err(self.too_many(draft, MAX_CAPTURES, "upvalues"));
            }
            source = Source::Captured(index as u8);
        }
        Ok(Form::Capture(index as u8))
    }

    pub(super) fn note_assignment(&mut self, target: Form) {
        let Origin { level, local } = match target {
            Form::Local(register) => Origin {
                level: self.outer.len(),
                local: self.draft.declared[usize::from(register)],
            },
            Form::Capture(index) => self.draft.origins[usize::from(index)],
            _ => return,
        };
        self.draft_at(level).usage[local].is_assigned = true;
    }

    /// Makes sure that there are `count` registers beyond those in use.
    pub(super) fn need_registers(&mut self, count: usize) -> Result {
        let end = usize::from(self.draft.free) + count;
        if end > MAX_REGISTERS {
            return Err(self.error("function or expression too complex"));
        }
        self.draft.proto.registers = self.draft.proto.registers.max(end as u8);
        Ok(())
    }

    /// Returns the first.
    pub(super) fn take_registers(&mut self, count: usize) -> Result<u8> {
        self.need_registers(count)?;
        self.draft.free += count as u8;
        Ok(self.draft.free - count as u8)
    }

    /// Intermediate values are given up in no particular order, but all before the next is made.
    pub(super) fn give_up(&mut self, register: u8) {
        if register >= self.draft.active {
            self.draft.free -= 1;
        }
    }

    /// Whether it would be among the first in Lua's table of the function's constants.
    pub(super) fn note_constant(&mut self, constant: Value) -> bool {
        let (heap, draft) = (&mut self.lua.heap, &mut self.draft);
        let key = heap.key(if constant.is_nil() { Value::NULL } else { constant });
        let is_new = heap.tables[draft.constants.0].get(key).is_nil();
        if is_new && draft.constant_count == NAMED_CONSTANTS {
            return false;
        } else if is_new {
            heap.define(draft.constants, key, Value::TRUE);
            draft.constant_count += 1;
        }
        true
    }

    /// That table has one entry for 0 and -0, so a function has whichever it used first.
    pub(super) fn use_constant(&mut self, constant: Value) -> Value {
        self.note_constant(constant);
        if constant.float() == 0.0 {
            *self.draft.first_zero.get_or_insert(constant)
        } else {
            constant
        }
    }
}
