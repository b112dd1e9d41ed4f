//! Calls, their frames, and catching their errors.

use super::dispatch::STEPS_PER_CALL;
use super::{Event, Lua, TextStart, Vm};
use crate::code::{ALL, Capture, Source, Varargs};
use crate::error::Fault;
use crate::heap::{
    Arena, Body, Cell, Frame, Heap, NATIVE, Native, OpenCell, Shape, Thread, WINDOW,
};
use crate::{Error, Result, Value};

pub const MAX_NATIVE_DEPTH: u32 = 200;
const MAX_FRAMES: usize = 20_000;
/// So that the handler of `xpcall` can run after a stack overflow.
const FRAMES_FOR_HANDLERS: usize = 200;
const DEPTH_FOR_HANDLERS: u32 = 25;

impl Thread {
    /// Moves the shared variables from `slot` on into their cells.
    #[inline(always)]
    pub(super) fn close_cells(&mut self, cells: &mut Arena<Cell>, slot: usize) {
        while let Some(open) = self.open_cells.pop_if(|open| open.slot as usize >= slot) {
            let (value, cell) = (self.stack[open.slot as usize], &mut cells[open.cell]);
            let is_old = matches!(cell, Cell::Open { is_old: true, .. });
            *cell = Cell::Closed { value, is_old };
        }
    }

    /// Moves `count` values from `from` to `to`, which is not above it, and makes them `wanted`.
    #[inline(always)]
    pub(super) fn deliver(&mut self, from: usize, count: usize, to: usize, wanted: u32) {
        if wanted == 1 {
            self.stack[to] = if count == 0 { Value::NIL } else { self.stack[from] };
            self.top = to + 1;
            return;
        }
        let wanted = if wanted == ALL { count } else { wanted as usize };
        self.top = to + wanted;
        for offset in 0..wanted {
            // There are few, so this keeps the loop from being made into one of vectors.
            let offset = std::hint::black_box(offset);
            self.stack[to + offset] =
                if offset < count { self.stack[from + offset] } else { Value::NIL };
        }
    }
}

/// What a new closure captures from: a frame, and the function that runs in it.
pub(super) struct Scope<'a> {
    pub registers: &'a mut [Value; WINDOW],
    pub open_cells: &'a mut Vec<OpenCell>,
    pub thread: u32,
    pub base: u32,
    pub function: u32,
}

impl Scope<'_> {
    #[inline(never)]
    pub fn make_closure(mut self, heap: &mut Heap, to: u8, proto: u32, captures: &[Capture]) {
        let function = heap.new_function(Body::Lua(proto), captures.len());
        // This comes first, since a local function may capture itself.
        self.registers[usize::from(to)] = Value::function(function);
        for capture in captures {
            let value = match capture.source {
                Source::Copied(register) => self.registers[usize::from(register)],
                Source::Shared(register) => self.cell(heap, self.base + u32::from(register)),
                Source::Captured(index) => {
                    heap.functions[self.function].captures[usize::from(index)]
                }
            };
            heap.functions[function].captures.push(value);
        }
    }

    fn cell(&mut self, heap: &mut Heap, slot: u32) -> Value {
        let at = self.open_cells.iter().rposition(|it| it.slot < slot).map_or(0, |below| below + 1);
        if self.open_cells.get(at).is_none_or(|it| it.slot != slot) {
            heap.meter.charge(Arena::<Cell>::SLOT_BYTES);
            let (cell, new) = heap.cells.allocate();
            *new = Cell::Open { thread: self.thread, slot, is_old: false };
            self.open_cells.insert(at, OpenCell { slot, cell });
        }
        Value::cell(self.open_cells[at].cell)
    }
}

impl Lua {
    #[inline]
    pub(super) fn need_stack(&mut self, len: usize) -> Result {
        if len > self.thread.stack.len() {
            self.reserve((len - self.thread.stack.len()) * size_of::<Value>())?;
            self.grow_stack(len);
        }
        Ok(())
    }

    #[cold]
    pub(super) fn grow_stack(&mut self, len: usize) {
        let left = self.memory_limit().saturating_sub(self.memory_used()) / size_of::<Value>();
        let stack = &mut self.thread.stack;
        let more = (len - stack.len()).max((stack.len() / 2).min(left / 2)).max(8);
        stack.reserve_exact(more);
        stack.resize(stack.len() + more, Value::NIL);
        self.heap.meter.charge(more * size_of::<Value>());
    }

    #[inline(always)]
    fn push_frame(&mut self, frame: Frame) -> Result {
        if self.thread.frames.len() >= self.thread.frame_room {
            self.add_frame_room()?;
        }
        self.thread.frames.push(frame);
        Ok(())
    }

    #[cold]
    fn add_frame_room(&mut self) -> Result {
        let (len, room) = (self.thread.frames.len(), self.thread.frame_room);
        if len >= MAX_FRAMES {
            let is_excused = self.is_handling_error && len < MAX_FRAMES + FRAMES_FOR_HANDLERS;
            return if is_excused { Ok(()) } else { Err(Error::runtime("stack overflow")) };
        }
        self.thread.frame_room = (len * 2).clamp(4, MAX_FRAMES);
        self.heap.meter.charge((self.thread.frame_room - room) * size_of::<Frame>());
        Ok(())
    }

    /// Starts a Lua function, which lies at `slot` with its arguments up to the top.
    #[inline]
    pub(super) fn enter(
        &mut self,
        slot: usize,
        proto: u32,
        wanted: u32,
        tail_calls: u32,
    ) -> Result {
        let (parameters, varargs) = (self.protos[proto].parameters, self.protos[proto].varargs);
        let (first, end) = (slot + 1, self.thread.top.max(slot + 1 + usize::from(parameters)));
        let base = if varargs == Varargs::None { first } else { end };
        self.need_stack(base + WINDOW)?;
        let Thread { stack, top, .. } = &mut self.thread;
        (*top..end).for_each(|missing| stack[missing] = Value::NIL);
        let function = stack[slot].handle();
        *top = base + usize::from(parameters);
        if varargs != Varargs::None {
            let extras = first + usize::from(parameters)..end;
            (0..parameters.into()).for_each(|at: usize| stack[base + at] = stack[first + at]);
            self.spend(extras.len());
            let arg =
                if varargs == Varargs::Table { self.list_with_count(extras) } else { Value::NIL };
            self.push(arg);
        }
        let (slot, base) = (slot as u32, base as u32);
        self.spend(STEPS_PER_CALL);
        self.push_frame(Frame { function, proto, slot, base, pc: 0, wanted, tail_calls })
    }

    fn list_with_count(&mut self, slots: std::ops::Range<usize>) -> Value {
        let table = self.heap.new_table(Shape::new(slots.len(), 1));
        self.define_named(table, "n", slots.len().into());
        self.heap.tables[table.0].array.copy_from_slice(&self.thread.stack[slots]);
        table.into()
    }

    /// The body of what lies at `slot`. Anything but a function makes way for its `__call`.
    #[inline]
    pub(super) fn callee(&mut self, slot: usize) -> Result<Body> {
        if !self.thread.stack[slot].is_function() {
            self.insert_call_handler(slot)?;
        }
        Ok(self.heap.functions[self.thread.stack[slot].handle()].body)
    }

    #[cold]
    fn insert_call_handler(&mut self, slot: usize) -> Result {
        let callee = self.thread.stack[slot];
        let handler = self.handler(callee, Event::Call);
        if !handler.is_function() {
            return Err(self.type_error("call", callee, Some(slot)));
        }
        self.push(Value::NIL);
        self.thread.stack.copy_within(slot..self.thread.top - 1, slot + 1);
        self.thread.stack[slot] = handler;
        Ok(())
    }

    #[inline]
    pub(super) fn close_cells(&mut self, slot: usize) {
        self.thread.close_cells(&mut self.heap.cells, slot);
    }
}

fn native_frame(function: Value, slot: usize, wanted: u32) -> Frame {
    let (function, slot) = (function.handle(), slot as u32);
    Frame { function, proto: NATIVE, slot, base: slot + 1, pc: 0, wanted, tail_calls: 0 }
}

impl Vm<'_> {
    /// Runs a native function, which lies at `slot` with its arguments up to the top.
    #[inline(always)]
    pub(super) fn call_native(&mut self, native: Native, slot: usize, wanted: u32) -> Result {
        self.lua.base = slot + 1;
        let returned = match native {
            Native::Leaf(function) => function(self.lua),
            Native::Hosted(number) => self.host.call(number, self.lua),
            Native::Reentrant(function) => {
                self.lua.push_frame(native_frame(self.lua.thread.stack[slot], slot, wanted))?;
                let count = function(self)?;
                self.lua.thread.frames.pop();
                Ok(count)
            }
        };
        let thread = &mut self.lua.thread;
        // Only an error can tell that a function which calls no other has no frame.
        let frame = |thread: &Thread| native_frame(thread.stack[slot], slot, wanted);
        let count = returned.inspect_err(|_| thread.frames.push(frame(thread)))?;
        thread.deliver(thread.top - count, count, slot, wanted);
        self.spend(1 + count)
    }

    /// Calls what lies at `slot` with the values above it, which its results replace.
    #[inline(never)]
    pub(crate) fn call_at(&mut self, slot: usize, wanted: u32) -> Result {
        self.call_nested(slot, wanted)
    }

    #[inline(always)]
    pub(super) fn call_nested(&mut self, slot: usize, wanted: u32) -> Result {
        let (base, depth) = (self.lua.base, self.lua.depth + 1);
        if depth >= MAX_NATIVE_DEPTH
            && !(self.lua.is_handling_error && depth < MAX_NATIVE_DEPTH + DEPTH_FOR_HANDLERS)
        {
            return Err(Error::runtime("C stack overflow"));
        }
        self.lua.depth = depth;
        let outcome = match self.lua.callee(slot) {
            Ok(Body::Native(native)) => self.call_native(native, slot, wanted),
            Ok(Body::Lua(proto)) => self.run(slot, proto, wanted),
            Err(error) => Err(error),
        };
        (self.lua.base, self.lua.depth) = (base, depth - 1);
        outcome
    }

    #[inline]
    fn run(&mut self, slot: usize, proto: u32, wanted: u32) -> Result {
        let floor = self.lua.thread.frames.len();
        self.lua.enter(slot, proto, wanted, 0)?;
        self.spend(0)?;
        self.execute(floor)
    }

    /// Calls a function for its first result. After an error the frames stay, for [`Lua::place`].
    #[inline]
    pub fn call(&mut self, function: Value, arguments: &[Value]) -> Result<Value> {
        let slot = self.lua.thread.top;
        self.lua.push(function);
        arguments.iter().for_each(|&argument| self.lua.push(argument));
        self.call_at(slot, 1).map(|()| self.lua.pop())
    }

    /// Calls the argument at `position` with those after it, and says whether that went well. They
    /// are replaced by its results, or else by its error, or by what `handler` makes of that.
    #[inline]
    pub fn protected_call(&mut self, position: usize, handler: Option<Value>) -> Result<bool> {
        let slot = self.lua.base + position - 1;
        self.catching(slot, handler, |vm| vm.call_at(slot, ALL))
    }

    /// If `work` fails, its error is left at `slot`, as the top of the stack.
    #[inline]
    pub(crate) fn catching(
        &mut self,
        slot: usize,
        handler: Option<Value>,
        work: impl FnOnce(&mut Self) -> Result,
    ) -> Result<bool> {
        let (frames, text) = (self.lua.thread.frames.len(), self.lua.start_text());
        work(self).map(|()| true).or_else(|error| self.recover(error, slot, handler, frames, text))
    }

    #[cold]
    fn recover(
        &mut self,
        error: Error,
        slot: usize,
        handler: Option<Value>,
        frames: usize,
        text: TextStart,
    ) -> Result<bool> {
        let mut value = self.lua.error_value(error)?;
        if let Some(handler) = handler {
            value = self.handle(handler, value)?;
        }
        self.lua.close_cells(slot);
        self.lua.thread.frames.truncate(frames);
        self.lua.drop_text(text);
        self.lua.thread.top = slot;
        self.lua.push(value);
        Ok(false)
    }

    /// A handler that fails is called again for its own error, as long as Lua would have the depth.
    #[cold]
    fn handle(&mut self, handler: Value, mut value: Value) -> Result<Value> {
        let was_handling = std::mem::replace(&mut self.lua.is_handling_error, true);
        let mut outcome = None;
        let attempts = (MAX_NATIVE_DEPTH + DEPTH_FOR_HANDLERS).saturating_sub(self.lua.depth);
        for _ in 0..if handler.is_function() { attempts } else { 0 } {
            match self.call(handler, &[value]) {
                Ok(result) => outcome = Some(Ok(result)),
                Err(error) => match self.lua.error_value(error) {
                    Ok(next) => value = next,
                    Err(cutoff) => outcome = Some(Err(cutoff)),
                },
            }
            if outcome.is_some() {
                break;
            }
        }
        self.lua.is_handling_error = was_handling;
        outcome.unwrap_or_else(|| Ok(self.lua.string("error in error handling")))
    }
}

impl Lua {
    /// What a program gets that catches the error. The frames must be as the error left them.
    /// A cutoff is given back.
    #[cold]
    pub fn error_value(&mut self, error: Error) -> Result<Value> {
        let text = match &*error.0 {
            Fault::Thrown(value) => return Ok(*value),
            Fault::Raised { text, level } => {
                let start = self.start_text();
                self.write(&self.with_place(*level, b""))?;
                self.write_value(*text)?;
                return self.finish_text(start);
            }
            Fault::Cutoff(_) | Fault::Yield => return Err(error),
            Fault::Message { text, level } => self.with_place(*level, text),
            Fault::Argument { position, complaint } => {
                self.with_place(1, &self.argument_complaint(*position, complaint))
            }
        };
        self.push_string(&text).map(|()| self.pop())
    }
}
