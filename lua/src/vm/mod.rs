//! The state of one Lua, and running code in it.

mod arguments;
mod calls;
mod collector;
mod coroutines;
mod dispatch;
mod metamethods;
mod objects;
mod places;
mod steps;
mod text;

pub use arguments::MAX_NATIVE_VALUES;
pub use calls::MAX_NATIVE_DEPTH;
use collector::Pacing;
pub use metamethods::{Arithmetic, Event};
pub use places::{Place, short_chunk_name};
pub use text::TextStart;

use crate::code::Proto;
use crate::error::Fault;
use crate::heap::{Arena, Heap, Key, Shape, Status, Thread};
use crate::library::{self, Shared};
use crate::{Cutoff, Error, Result, Returned, TableRef, Value};

/// About ten microseconds' worth. Most calls end sooner, and so never make their host read a clock.
const STEPS_PER_CHECKPOINT: i64 = 4096;
const MAIN_THREAD: u32 = 0;

/// What running code needs of whoever started it.
pub trait Host {
    /// Called every so often. An error ends the call.
    fn keep_running(&mut self) -> std::result::Result<(), &'static str>;

    /// Runs the function that was made as [`Native::Hosted`](crate::Native::Hosted) with `number`.
    fn call(&mut self, number: usize, lua: &mut Lua) -> Returned;
}

/// A host with no functions and no end to its patience.
pub struct Unattended;

impl Host for Unattended {
    fn keep_running(&mut self) -> std::result::Result<(), &'static str> {
        Ok(())
    }

    fn call(&mut self, _: usize, _: &mut Lua) -> Returned {
        Err(Error::new("this function needs a host"))
    }
}

pub struct Lua {
    pub(crate) heap: Heap,
    /// Apart from the heap, so that code stays borrowed while its instructions allocate.
    pub(crate) protos: Arena<Proto>,
    /// The running thread, which is out of its slot in the heap meanwhile.
    pub(crate) thread: Thread,
    pub(crate) running: u32,
    /// The threads that wait for it, the main one first.
    resumers: Vec<u32>,
    /// Where the arguments of the running native function start.
    pub(crate) base: usize,
    /// How many calls are nested on the native stack.
    pub(crate) depth: u32,
    is_handling_error: bool,
    /// Strings in the making, the innermost last.
    text: Vec<u8>,
    pub(crate) globals: TableRef,
    pub(crate) has_fixed_globals: bool,
    /// The globals that change from call to call.
    pub(crate) inputs: Vec<Key>,
    /// Its keys are kept from the collector.
    anchors: TableRef,
    /// By [`Event`].
    events: [Key; Event::NAMES.len()],
    pub(crate) pacing: Pacing,
    pub(crate) shared: Shared,
}

/// A Lua together with its host, which is what it takes to run code.
pub struct Vm<'a> {
    pub lua: &'a mut Lua,
    host: &'a mut dyn Host,
}

impl Lua {
    /// It has the base functions, `string`, `table`, `math` and `coroutine`, and no memory limit.
    pub fn new() -> Self {
        let mut heap = Heap::default();
        let [globals, anchors] = [(); 2].map(|()| heap.new_table(Shape::new(0, 0)));
        heap.threads.allocate();
        let mut lua = Self {
            events: Event::NAMES.map(|name| heap.intern(name.as_bytes())),
            heap,
            protos: Arena::default(),
            thread: Thread { status: Status::Active, ..Thread::default() },
            running: MAIN_THREAD,
            resumers: Vec::new(),
            base: 0,
            depth: 0,
            is_handling_error: false,
            text: Vec::new(),
            globals,
            has_fixed_globals: false,
            inputs: Vec::new(),
            anchors,
            pacing: Pacing::default(),
            shared: Shared::new(globals),
        };
        lua.anchor(globals.into());
        lua.events.into_iter().for_each(|event| lua.anchor(event.value));
        library::open(&mut lua);
        lua.collect_garbage();
        lua.heap.has_escapes = true;
        lua.end_call();
        lua
    }

    #[inline]
    pub fn hosted_by<'a>(&'a mut self, host: &'a mut dyn Host) -> Vm<'a> {
        Vm { lua: self, host }
    }

    pub fn globals(&self) -> TableRef {
        self.globals
    }

    /// Has all code find its globals in another table, which must be anchored. Returns the old one.
    pub fn replace_globals(&mut self, globals: TableRef) -> TableRef {
        std::mem::replace(&mut self.globals, globals)
    }

    /// Promises that the globals, which are frozen, are the only ones that there will be. From now
    /// on the compiler looks them up, and the fields of those that are frozen tables.
    pub fn fix_globals(&mut self) {
        self.has_fixed_globals = true;
    }

    /// Declares a global that is exempt from that promise, and returns its number.
    pub fn add_input(&mut self, name: &str) -> usize {
        let name = self.name(name);
        self.heap.define(self.globals, name, Value::FALSE);
        self.inputs.push(name);
        self.inputs.len() - 1
    }

    /// The value lasts until [`end_call`](Self::end_call).
    #[inline]
    pub fn set_input(&mut self, number: usize, value: Value) {
        let globals = &mut self.heap.tables[self.globals.0];
        if let Some(at) = globals.find_field(self.inputs[number]) {
            globals.nodes[at].value = value;
        }
    }

    /// Makes `math.random` start afresh.
    pub fn seed_random(&mut self, seed: u32) {
        self.shared.random.seed(seed);
    }

    /// Counts a native function's work, as so many instructions.
    #[inline]
    pub fn spend(&mut self, steps: usize) {
        self.heap.meter.spend(steps);
    }

    /// For work that cannot ask the host whether to go on: compiling, and a [`Leaf`](crate::Leaf).
    /// That may take as long as filling the memory a few times over, and no longer.
    pub(crate) fn check_debt(&self) -> Result {
        let allowance = 2 * self.memory_limit() as i64;
        if -self.heap.meter.fuel > allowance { Err(Error::memory()) } else { Ok(()) }
    }
}

impl Default for Lua {
    fn default() -> Self {
        Self::new()
    }
}

impl Vm<'_> {
    /// As [`Lua::spend`], but the call may be ended, or garbage collected, here and now.
    #[inline]
    pub fn spend(&mut self, steps: usize) -> Result {
        self.lua.spend(steps);
        if self.lua.heap.meter.fuel < 0 { self.checkpoint() } else { Ok(()) }
    }

    #[cold]
    #[inline(never)]
    fn checkpoint(&mut self) -> Result {
        self.lua.collect_if_due();
        self.lua.heap.meter.fuel = STEPS_PER_CHECKPOINT;
        if !self.lua.has_room_for(0) {
            return Err(Error::memory());
        }
        self.host.keep_running().map_err(|why| Fault::Cutoff(Cutoff::Interrupted(why)).into())
    }
}
