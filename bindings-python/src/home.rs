//! An open database, and the connections that lead to it.
//!
//! Each connection sits in a `Slot` or a `Wire`, which its thread or its Python object owns. The
//! database can empty them all, so that closing it frees its memory whoever still holds a slot. An empty slot
//! connects when it is next used. The locks of a `Home` are held only under the GIL, so a fork never
//! finds one taken.

use std::cell::RefCell;
use std::ptr;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

use pyo3::intern;
use pyo3::prelude::*;
use ruddle_server::{Connection, Database};

use crate::bell::{Alarm, Waiters};
use crate::errors::{database_closed, database_offline, from_engine};
use crate::interpreter;
use crate::line::Wire;
use crate::slot::Slot;

/// One thread's or greenlet's slot in each database that it has used.
type OwnSlots = Vec<(Weak<Home>, Arc<Slot>)>;

pub struct Home {
    engine: Mutex<Option<Database>>,
    slots: Mutex<Vec<Weak<Slot>>>,
    wires: Mutex<Vec<Weak<Wire>>>,
    /// Greenlets that wait with a slot in their hands.
    sleepers: Waiters,
    pub decodes: bool,
    is_in_memory: bool,
    has_false_time: AtomicBool,
    is_offline: AtomicBool,
}

thread_local! {
    static THREAD_SLOTS: RefCell<OwnSlots> = const { RefCell::new(Vec::new()) };
}

/// An attribute of a greenlet.
#[pyclass(module = "ruddle._native")]
#[derive(Default)]
struct GreenletSlots(OwnSlots);

pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

fn remember<T>(all: &Mutex<Vec<Weak<T>>>, new: &Arc<T>) {
    let mut all = lock(all);
    if all.len() == all.capacity() {
        all.retain(|old| old.strong_count() > 0);
    }
    all.push(Arc::downgrade(new));
}

impl Home {
    pub fn new(engine: Database, is_in_memory: bool, decodes: bool) -> Arc<Self> {
        Arc::new(Self {
            engine: Mutex::new(Some(engine)),
            slots: Mutex::default(),
            wires: Mutex::default(),
            sleepers: Waiters::default(),
            decodes,
            is_in_memory,
            has_false_time: AtomicBool::new(false),
            is_offline: AtomicBool::new(false),
        })
    }

    pub fn engine(&self) -> PyResult<Database> {
        self.engine_if_open().ok_or_else(database_closed)
    }

    pub fn engine_if_open(&self) -> Option<Database> {
        lock(&self.engine).clone()
    }

    pub fn connect(&self, py: Python) -> PyResult<Connection> {
        self.check_online()?;
        let engine = self.engine()?;
        py.detach(move || engine.connect()).map_err(from_engine)
    }

    pub fn check_online(&self) -> PyResult<()> {
        self.engine()?;
        if self.is_offline() { Err(database_offline()) } else { Ok(()) }
    }

    pub fn is_offline(&self) -> bool {
        self.is_offline.load(Relaxed)
    }

    pub fn set_offline(&self, py: Python, is_offline: bool) {
        self.is_offline.store(is_offline, Relaxed);
        if is_offline {
            self.cut_connections(py);
        }
    }

    /// Gives a database in memory the time that a test has set, or takes that back. It may run any
    /// Python code.
    #[inline]
    pub fn follow_clock(&self, py: Python) -> PyResult<()> {
        match self.is_in_memory && interpreter::loaded(py)?.clock_setter {
            true => self.read_clock(py).map(drop),
            false => Ok(()),
        }
    }

    /// Returns whether the time is false.
    #[inline(never)]
    pub fn read_clock(&self, py: Python) -> PyResult<bool> {
        let time = interpreter::false_time(py)?;
        let was_false = self.has_false_time.load(Relaxed);
        if (time.is_some() || was_false)
            && let Some(engine) = self.engine_if_open()
        {
            self.has_false_time.store(time.is_some(), Relaxed);
            _ = engine.set_time_of_day(time);
            if !was_false {
                py.import("ruddle._clock")?.call_method0("follow_for_sockets")?;
            }
        }
        Ok(time.is_some())
    }

    pub fn add_wire(&self, wire: &Arc<Wire>) {
        remember(&self.wires, wire);
    }

    pub fn wake_when_cut(&self, alarm: &Alarm) {
        self.sleepers.add(alarm);
    }

    pub fn new_slot(&self) -> Arc<Slot> {
        let slot = Arc::default();
        remember(&self.slots, &slot);
        slot
    }

    /// The slot of the calling thread, or under gevent of the calling greenlet.
    #[inline]
    pub fn own_slot(self: &Arc<Self>, py: Python) -> PyResult<Arc<Slot>> {
        if interpreter::loaded(py)?.gevent
            && let Some(greenlet) = interpreter::greenlet(py)?
        {
            return self.slot_of_greenlet(&greenlet);
        }
        Ok(THREAD_SLOTS.with_borrow_mut(|own| self.find_or_add_slot(own)))
    }

    #[cold]
    fn slot_of_greenlet(self: &Arc<Self>, greenlet: &Bound<PyAny>) -> PyResult<Arc<Slot>> {
        let name = intern!(greenlet.py(), "_ruddle_slots");
        if !greenlet.hasattr(name)? {
            greenlet.setattr(name, GreenletSlots::default())?;
        }
        let own = greenlet.getattr(name)?.cast_into::<GreenletSlots>()?;
        Ok(self.find_or_add_slot(&mut own.borrow_mut().0))
    }

    #[inline]
    fn find_or_add_slot(self: &Arc<Self>, own: &mut OwnSlots) -> Arc<Slot> {
        if let Some(slot) = self.slot_among(own) {
            return Arc::clone(slot);
        }
        let slot = self.new_slot();
        own.retain(|(home, _)| home.strong_count() > 0);
        own.push((Arc::downgrade(self), Arc::clone(&slot)));
        slot
    }

    /// [`Connection::lend_string`] on this thread's connection, if it has one that is not in use.
    #[inline]
    pub fn lend_string<T>(
        &self,
        py: Python,
        key: &[u8],
        read: impl FnOnce(Option<&[u8]>) -> T,
    ) -> PyResult<Option<T>> {
        let loaded = interpreter::loaded(py)?;
        if loaded.gevent || loaded.clock_setter && self.is_in_memory && self.read_clock(py)? {
            return Ok(None);
        }
        Ok(THREAD_SLOTS
            .with_borrow(|own| self.slot_among(own)?.take(py)?.as_ref()?.lend_string(key, read)))
    }

    #[inline]
    fn slot_among<'a>(&self, own: &'a OwnSlots) -> Option<&'a Arc<Slot>> {
        own.iter().find(|(home, _)| ptr::eq(home.as_ptr(), self)).map(|(_, slot)| slot)
    }

    /// After a failure the database stays open.
    pub fn close(&self, py: Python) -> PyResult<()> {
        let Some(engine) = self.engine_if_open() else { return Ok(()) };
        match py.detach(|| engine.close()) {
            Ok(()) | Err(ruddle_server::Error::Panicked | ruddle_server::Error::Forked) => {}
            Err(error) => return Err(from_engine(error)),
        }
        lock(&self.engine).take();
        self.cut_connections(py);
        py.detach(|| drop(engine));
        Ok(())
    }

    /// One that is in use is ended by its user, who is told why.
    fn cut_connections(&self, py: Python) {
        for slot in lock(&self.slots).iter().filter_map(Weak::upgrade) {
            if let Some(mut connection) = slot.take(py) {
                *connection = None;
            }
        }
        lock(&self.wires).drain(..).filter_map(|wire| wire.upgrade()).for_each(|it| _ = it.cut());
        self.sleepers.wake_all();
    }
}

impl Drop for Home {
    fn drop(&mut self) {
        // It fails only at the exit, where `process.rs` closes the database.
        Python::try_attach(|py| self.cut_connections(py));
    }
}
