//! Switching between threads.
//!
//! Resuming runs the coroutine's frames in a nested loop, and yielding returns from that loop with
//! the frames intact. Lua 5.1 cannot yield across a native call, so no native state needs keeping.

use std::mem;

use super::{Lua, MAIN_THREAD, MAX_NATIVE_DEPTH, Vm};
use crate::code::ALL;
use crate::error::Fault;
use crate::heap::{Arena, Body, Object, Status, Thread};
use crate::{Error, Result, Value};

impl Lua {
    pub(crate) fn new_coroutine(&mut self, function: Value) -> Value {
        let (handle, thread) = self.heap.threads.allocate();
        (thread.stack, thread.top, thread.status) = (vec![function], 1, Status::Suspended);
        self.heap.meter.charge(Arena::<Thread>::SLOT_BYTES + thread.owned_bytes());
        Value::thread(handle)
    }

    pub(crate) fn running_coroutine(&self) -> Option<Value> {
        (self.running != MAIN_THREAD).then(|| Value::thread(self.running))
    }

    pub(crate) fn status(&self, thread: u32) -> &'static str {
        match self.heap.threads[thread].status {
            _ if thread == self.running => "running",
            Status::Suspended => "suspended",
            Status::Active => "normal",
            Status::Dead => "dead",
        }
    }

    /// What a native function fails with in order to yield its arguments.
    pub(crate) fn yielding(&self) -> Error {
        if self.depth == self.thread.yield_depth {
            Fault::Yield.into()
        } else {
            Error::runtime("attempt to yield across metamethod/C-call boundary")
        }
    }

    pub(super) fn thread_mut(&mut self, handle: u32) -> &mut Thread {
        if handle == self.running { &mut self.thread } else { &mut self.heap.threads[handle] }
    }

    fn switch_to(&mut self, handle: u32) {
        mem::swap(&mut self.thread, &mut self.heap.threads[self.running]);
        mem::swap(&mut self.thread, &mut self.heap.threads[handle]);
        self.running = handle;
    }

    /// Moves the values from `start` on of a thread that is not running to the one that is.
    fn take_values(&mut self, from: u32, start: usize) {
        for slot in start..mem::replace(&mut self.heap.threads[from].top, start) {
            self.push(self.heap.threads[from].stack[slot]);
        }
    }
}

impl Vm<'_> {
    /// Passes the arguments from `position` on to a coroutine, and says whether it went well. They
    /// are replaced by what it yields or returns, or else by its error.
    pub(crate) fn resume(&mut self, coroutine: u32, position: usize) -> Result<bool> {
        let lua = &mut *self.lua;
        let (resumer, base, text) = (lua.running, lua.base, lua.start_text());
        let refusal = match lua.status(coroutine) {
            "suspended" if lua.depth < MAX_NATIVE_DEPTH => None,
            "suspended" => Some("C stack overflow".into()),
            status => Some(format!("cannot resume {status} coroutine")),
        };
        if let Some(refusal) = refusal {
            lua.keep_arguments(position - 1);
            return lua.give_string(refusal.as_bytes()).map(|_| false);
        }
        lua.resumers.push(resumer);
        lua.switch_to(coroutine);
        lua.heap.has_escapes |= lua.thread.is_old;
        lua.depth += 1;
        (lua.thread.status, lua.thread.yield_depth) = (Status::Active, lua.depth);
        lua.take_values(resumer, base + position - 1);

        let outcome = self.run_coroutine();
        let lua = &mut *self.lua;
        let mut start = 0;
        lua.thread.status = Status::Dead;
        let outcome = match outcome {
            Ok(()) => Ok(true),
            Err(error) if matches!(*error.0, Fault::Yield) => {
                start = lua.thread.frames.last().map_or(0, |frame| frame.base as usize);
                lua.thread.status = Status::Suspended;
                Ok(true)
            }
            Err(error) => {
                let value = lua.error_value(error);
                lua.close_cells(0);
                lua.thread.top = 0;
                value.map(|value| lua.push(value)).map(|()| false)
            }
        };
        lua.switch_to(resumer);
        lua.resumers.pop();
        (lua.base, lua.depth) = (base, lua.depth - 1);
        lua.drop_text(text);
        lua.take_values(coroutine, start);
        let thread = &mut lua.heap.threads[coroutine];
        if thread.status == Status::Dead {
            lua.heap.meter.refund(mem::take(thread).owned_bytes());
        }
        outcome
    }

    fn run_coroutine(&mut self) -> Result {
        let thread = &mut self.lua.thread;
        if let Some(yielded) = thread.frames.pop() {
            let (slot, base) = (yielded.slot as usize, yielded.base as usize);
            thread.deliver(base, thread.top - base, slot, yielded.wanted);
        } else if let Body::Lua(proto) = self.lua.callee(0)? {
            self.lua.enter(0, proto, ALL, 0)?;
        }
        self.execute(0)
    }
}
