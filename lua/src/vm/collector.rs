//! Freeing garbage, and the limit on memory.
//!
//! A call that writes to nothing older than itself can leave nothing behind, so all that it made is
//! freed at its end without a look at the rest. Otherwise what it made becomes old. Whenever the
//! heap has doubled or would pass its limit, a whole collection marks and sweeps, in one go.

use super::{Event, Lua, STEPS_PER_CHECKPOINT};
use crate::code::Op;
use crate::heap::{Body, Cell, Object, Thread};
use crate::{Error, Result, StrRef, Value, until_zero};

/// The least that is allocated between two collections.
const MIN_HEADROOM_BYTES: usize = 256 << 10;
/// Under this, no count of objects or of stack slots can outgrow 32 bits.
const MAX_LIMIT_BYTES: u64 = 31 << 30;
const MAX_IDLE_STACK_BYTES: usize = 32 << 10;
const MAX_IDLE_TEXT_BYTES: usize = 16 << 10;
/// How much of a `__mode` is looked at, once for each table in each collection.
const MAX_MODE_LEN: usize = 64;
const DEFAULT_PERCENT: i32 = 200;

pub struct Pacing {
    limit: usize,
    /// What the latest collection left.
    live_bytes: usize,
    /// What native functions have [outside the heap](Lua::hold).
    held_bytes: usize,
    /// Whether enough has been freed that the arenas may have much to give back.
    needs_trim: bool,
    /// What `collectgarbage` has set for the rest of the call.
    is_stopped: bool,
    pub pause_percent: i32,
    /// Only reported, since a collection has no steps.
    pub step_percent: i32,
}

impl Default for Pacing {
    fn default() -> Self {
        Self {
            limit: usize::try_from(MAX_LIMIT_BYTES).unwrap_or(usize::MAX / 4),
            live_bytes: 0,
            held_bytes: 0,
            needs_trim: false,
            is_stopped: false,
            pause_percent: DEFAULT_PERCENT,
            step_percent: DEFAULT_PERCENT,
        }
    }
}

#[derive(Default)]
struct Marking {
    /// Marked, but not yet looked into.
    objects: Vec<Value>,
    protos: Vec<u32>,
    /// Tables that hold something without keeping it alive.
    weak_tables: Vec<u32>,
}

impl Lua {
    /// Garbage included.
    pub fn memory_used(&self) -> usize {
        self.heap.meter.bytes
    }

    pub fn memory_limit(&self) -> usize {
        self.pacing.limit
    }

    #[inline]
    pub fn set_memory_limit(&mut self, bytes: usize) {
        self.pacing.limit = bytes.min(Pacing::default().limit);
        self.plan_collection();
    }

    pub(crate) fn set_collector_stopped(&mut self, is_stopped: bool) {
        self.pacing.is_stopped = is_stopped;
        self.plan_collection();
    }

    #[inline]
    fn plan_collection(&mut self) {
        let Pacing { limit, live_bytes, pause_percent, is_stopped, .. } = self.pacing;
        let paced = (live_bytes / 100).saturating_mul(pause_percent.max(0) as usize);
        let due = paced.max(live_bytes + MIN_HEADROOM_BYTES);
        self.heap.meter.threshold = if is_stopped { limit } else { due.min(limit) };
    }

    #[inline]
    pub(crate) fn has_room_for(&self, bytes: usize) -> bool {
        self.heap.meter.bytes.saturating_add(bytes) <= self.pacing.limit
    }

    /// Makes sure that `bytes` more would fit.
    #[inline]
    pub fn reserve(&mut self, bytes: usize) -> Result {
        if self.has_room_for(bytes) { Ok(()) } else { self.collect_for(bytes) }
    }

    #[cold]
    fn collect_for(&mut self, bytes: usize) -> Result {
        self.check_debt()?;
        self.collect_garbage();
        if self.has_room_for(bytes) { Ok(()) } else { Err(Error::memory()) }
    }

    #[inline]
    pub(crate) fn collect_if_due(&mut self) {
        if self.heap.meter.bytes > self.heap.meter.threshold {
            self.collect_garbage();
        }
    }

    /// Counts memory of the caller's own, until it [lets go](Self::let_go) or the call ends.
    pub fn hold(&mut self, bytes: usize) -> Result {
        self.reserve(bytes)?;
        self.heap.meter.charge(bytes);
        self.pacing.held_bytes += bytes;
        Ok(())
    }

    #[inline]
    pub fn let_go(&mut self, bytes: usize) {
        self.heap.meter.refund(bytes);
        self.pacing.held_bytes -= bytes;
    }

    /// Keeps a value alive until it is [released](Self::release).
    pub fn anchor(&mut self, value: Value) {
        if value.is_object() {
            let key = self.heap.key(value);
            self.heap.define(self.anchors, key, value);
        }
    }

    pub fn release(&mut self, value: Value) {
        let key = self.heap.key(value);
        self.heap.tables[self.anchors.0].try_set(key, Value::NIL);
    }

    /// Must follow each call from outside, failed or not, once its result has been used. It also
    /// ends the life of all values made since the last one that are not anchored or stored.
    pub fn end_call(&mut self) {
        self.close_cells(0);
        self.thread.frames.clear();
        (self.thread.top, self.base) = (0, 0);
        self.text.clear();
        self.let_go(self.pacing.held_bytes);
        for number in 0..self.inputs.len() {
            self.set_input(number, Value::FALSE);
        }
        if std::mem::take(&mut self.heap.has_escapes) {
            self.heap.age_young();
            self.protos.age_young();
        } else {
            let freed = self.heap.free_young() + self.protos.free_young(|_, _| ());
            self.heap.meter.refund(freed);
            self.pacing.needs_trim |= freed > MIN_HEADROOM_BYTES;
        }
        if self.thread.owned_bytes() > MAX_IDLE_STACK_BYTES {
            self.heap.meter.refund(self.thread.owned_bytes());
            self.thread = Thread { status: self.thread.status, ..Thread::default() };
        }
        if self.text.capacity() > MAX_IDLE_TEXT_BYTES {
            self.heap.meter.refund(std::mem::take(&mut self.text).capacity());
        }
        let pacing = &mut self.pacing;
        pacing.live_bytes = pacing.live_bytes.min(self.heap.meter.bytes);
        (pacing.pause_percent, pacing.step_percent) = (DEFAULT_PERCENT, DEFAULT_PERCENT);
        self.set_collector_stopped(false);
        self.collect_if_due();
        if self.pacing.needs_trim {
            self.trim();
        }
        self.heap.meter.fuel = STEPS_PER_CHECKPOINT;
    }

    #[cold]
    fn trim(&mut self) {
        self.pacing.needs_trim = false;
        self.heap.trim();
        self.protos.trim();
    }

    #[inline(never)]
    pub fn collect_garbage(&mut self) {
        self.heap.start_marking();
        self.protos.start_marking();
        let mut marking = Marking::default();
        for at in 0..self.resumers.len() {
            self.mark(Value::thread(self.resumers[at]), &mut marking);
        }
        self.mark(self.anchors.into(), &mut marking);
        self.mark(Value::thread(self.running), &mut marking);
        while let Some(object) = marking.objects.pop() {
            self.mark_contents(object, &mut marking);
            while let Some(proto) = marking.protos.pop() {
                self.mark_code(proto, &mut marking);
            }
        }
        marking.weak_tables.into_iter().for_each(|table| self.clear_garbage_from(table));
        if self.text.is_empty() && self.text.capacity() > MAX_IDLE_TEXT_BYTES {
            self.text = Vec::new();
        }
        let objects = self.heap.sweep() + self.protos.sweep(|_, _| ());
        let live_bytes =
            objects + self.thread.owned_bytes() + self.text.capacity() + self.pacing.held_bytes;
        let freed = self.heap.meter.bytes.saturating_sub(live_bytes);
        self.heap.meter.spend_on_bytes(self.heap.meter.bytes);
        (self.heap.meter.bytes, self.pacing.live_bytes) = (live_bytes, live_bytes);
        self.pacing.needs_trim = true;
        // A call that makes little garbage at a time will want the same slots again.
        if freed > self.pacing.limit / 8 {
            self.trim();
        }
        self.plan_collection();
    }

    #[inline]
    fn mark(&mut self, value: Value, marking: &mut Marking) {
        if self.heap.mark(value) {
            marking.objects.push(value);
        }
    }

    fn mark_proto(&mut self, proto: u32, marking: &mut Marking) {
        if self.protos.mark(proto) {
            marking.protos.push(proto);
        }
    }

    fn mark_contents(&mut self, object: Value, marking: &mut Marking) {
        let handle = object.handle();
        if object.as_table().is_some() {
            self.mark_table(handle, marking);
        } else if object.is_function() {
            if let Body::Lua(proto) = self.heap.functions[handle].body {
                self.mark_proto(proto, marking);
            }
            for at in 0..self.heap.functions[handle].captures.len() {
                self.mark(self.heap.functions[handle].captures[at], marking);
            }
        } else if object.as_cell().is_some() {
            match self.heap.cells[handle] {
                Cell::Open { thread, .. } => self.mark(Value::thread(thread), marking),
                Cell::Closed { value, .. } => self.mark(value, marking),
            }
        } else {
            // It is taken out so that it can be read while the heap changes.
            let thread = std::mem::take(self.thread_mut(handle));
            thread.stack[..thread.top].iter().for_each(|&value| self.mark(value, marking));
            thread.open_cells.iter().for_each(|open| self.mark(Value::cell(open.cell), marking));
            *self.thread_mut(handle) = thread;
        }
    }

    fn mark_table(&mut self, handle: u32, marking: &mut Marking) {
        let (mut has_weak_keys, mut has_weak_values) = (false, false);
        if let Some(metatable) = self.heap.tables[handle].metatable() {
            self.mark(metatable.into(), marking);
            let mode = self.bytes_of(self.handler_in(metatable, Event::Mode));
            let mode = mode.map(|mode| until_zero(&mode[..mode.len().min(MAX_MODE_LEN)]));
            [has_weak_keys, has_weak_values] =
                [b'k', b'v'].map(|letter| mode.is_some_and(|mode| mode.contains(&letter)));
        }
        let mut is_weak = has_weak_keys || has_weak_values;
        for at in 0..self.heap.tables[handle].array.len() {
            let item = self.heap.tables[handle].array[at];
            if !has_weak_values || item.is_string() {
                self.mark(item, marking);
            }
        }
        for at in 0..self.heap.tables[handle].nodes.len() {
            let node = self.heap.tables[handle].nodes[at];
            if node.value.is_nil() {
                is_weak |= node.key.is_object();
                continue;
            }
            for (part, is_weak) in [(node.key, has_weak_keys), (node.value, has_weak_values)] {
                if !is_weak || part.is_string() {
                    self.mark(part, marking);
                }
            }
        }
        if is_weak {
            marking.weak_tables.push(handle);
        }
    }

    fn mark_code(&mut self, handle: u32, marking: &mut Marking) {
        let proto = std::mem::take(&mut self.protos[handle]);
        self.mark(proto.chunk_name, marking);
        let names =
            proto.locals.iter().map(|it| it.name).chain(proto.captures.iter().map(|it| it.name));
        names.for_each(|name| self.mark(name.into(), marking));
        for instruction in &proto.code {
            self.mark(instruction.k, marking);
            match instruction.op {
                Op::Closure => self.mark_proto(instruction.x, marking),
                Op::LoadKnown => self.mark(StrRef(instruction.x).into(), marking),
                _ => {}
            }
        }
        self.protos[handle] = proto;
    }

    fn clear_garbage_from(&mut self, handle: u32) {
        let mut table = std::mem::take(&mut self.heap.tables[handle]);
        for item in table.array.iter_mut().filter(|item| self.heap.is_garbage(**item)) {
            *item = Value::NIL;
        }
        for node in &mut table.nodes {
            if self.heap.is_garbage(node.key) {
                (node.key, node.value) = (Value::DEAD_KEY, Value::NIL);
            } else if self.heap.is_garbage(node.value) {
                node.value = Value::NIL;
            }
        }
        self.heap.tables[handle] = table;
    }
}
