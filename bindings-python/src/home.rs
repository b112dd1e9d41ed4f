//! An open database, and the connections that lead to it.
//!
//! Each connection sits in a `Slot`, which its thread or its Python object owns. The database can
//! empty them all, so that closing it frees its memory whoever still holds a slot. An empty slot
//! connects when it is next used. The locks of a `Home` are held only under the GIL, so a fork never
//! finds one taken.

use std::cell::RefCell;
use std::ptr;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

use pyo3::prelude::*;
use ruddle_server::{Connection, Database};

use crate::errors::{database_closed, from_engine};

pub type Slot = Mutex<Option<Connection>>;

pub struct Home {
    engine: Mutex<Option<Database>>,
    slots: Mutex<Vec<Weak<Slot>>>,
    pub decodes: bool,
}

thread_local! {
    /// This thread's slot in each database that it has used.
    static OWN_SLOTS: RefCell<Vec<(Weak<Home>, Arc<Slot>)>> = const { RefCell::new(Vec::new()) };
}

pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Home {
    pub fn new(engine: Database, decodes: bool) -> Arc<Self> {
        Arc::new(Self { engine: Mutex::new(Some(engine)), slots: Mutex::default(), decodes })
    }

    pub fn engine(&self) -> PyResult<Database> {
        self.engine_if_open().ok_or_else(database_closed)
    }

    pub fn engine_if_open(&self) -> Option<Database> {
        lock(&self.engine).clone()
    }

    pub fn new_slot(&self) -> Arc<Slot> {
        let (slot, mut slots) = (Arc::default(), lock(&self.slots));
        if slots.len() == slots.capacity() {
            slots.retain(|slot| slot.strong_count() > 0);
        }
        slots.push(Arc::downgrade(&slot));
        slot
    }

    #[inline]
    pub fn thread_slot(self: &Arc<Self>) -> Arc<Slot> {
        OWN_SLOTS.with_borrow_mut(|own| {
            if let Some(slot) = self.slot_among(own) {
                return Arc::clone(slot);
            }
            let slot = self.new_slot();
            own.retain(|(home, _)| home.strong_count() > 0);
            own.push((Arc::downgrade(self), Arc::clone(&slot)));
            slot
        })
    }

    /// [`Connection::lend_string`] on this thread's connection, if it has one that is not in use.
    #[inline]
    pub fn lend_string<T>(&self, key: &[u8], read: impl FnOnce(Option<&[u8]>) -> T) -> Option<T> {
        OWN_SLOTS.with_borrow(|own| {
            self.slot_among(own)?.try_lock().ok()?.as_ref()?.lend_string(key, read)
        })
    }

    #[inline]
    fn slot_among<'a>(&self, own: &'a [(Weak<Self>, Arc<Slot>)]) -> Option<&'a Arc<Slot>> {
        own.iter().find(|(home, _)| ptr::eq(home.as_ptr(), self)).map(|(_, slot)| slot)
    }

    /// After a failure the database stays open. In a fork it only lets go of the parent's.
    pub fn close(&self, py: Python) -> PyResult<()> {
        let Some(engine) = self.engine_if_open() else { return Ok(()) };
        if !engine.is_inherited() {
            match py.detach(|| engine.close()) {
                Ok(()) | Err(ruddle_server::Error::Panicked) => {}
                Err(error) => return Err(from_engine(error)),
            }
        }
        self.let_go();
        py.detach(|| drop(engine));
        Ok(())
    }

    fn let_go(&self) {
        let _engine = lock(&self.engine).take();
        for slot in lock(&self.slots).drain(..).filter_map(|slot| slot.upgrade()) {
            // One that is in use is emptied by its user, who is told that it is closed.
            if let Ok(mut connection) = slot.try_lock() {
                *connection = None;
            }
        }
    }
}

impl Drop for Home {
    fn drop(&mut self) {
        self.let_go();
    }
}
