//! What the threads of an embedded database share, and how they take turns at it.
//!
//! A command runs on its caller's thread, under one lock. A caller that has to wait gives the lock
//! up, and is woken by whoever produces its output. Timers run whenever somebody calls or waits;
//! a database in a folder also has a keeper thread, which runs them while nobody does.

use std::panic::{self, AssertUnwindSafe};
use std::sync::{Condvar, Mutex, MutexGuard};
use std::time::Duration;
use std::{process, thread};

use ruddle_core::storage::{FinalSave, Notice};
use ruddle_core::{ClientId, Engine, Event};

use super::Error;
use crate::clock;
use crate::storage::{self, Storage};

/// Another caller may set an earlier deadline and then stay away, so nobody sleeps for longer.
const MAX_NAP: Duration = Duration::from_millis(100);
/// Lets callers have the lock between the slices of long work, such as a snapshot.
const MIN_NAP: Duration = Duration::from_micros(50);

pub struct Shared {
    state: Mutex<State>,
    /// Signalled when a client other than the caller has output.
    output_ready: Condvar,
    /// The process that has the files, if there are any.
    opener: Option<u32>,
}

pub struct State {
    pub engine: Engine,
    pub is_closed: bool,
    storage: Option<Storage>,
}

impl State {
    fn nap(&self) -> Duration {
        self.engine.poll_timeout().unwrap_or(MAX_NAP).clamp(MIN_NAP, MAX_NAP)
    }
}

impl Shared {
    pub fn new(engine: Engine, storage: Option<Storage>) -> Self {
        let opener = storage.is_some().then(process::id);
        let state = Mutex::new(State { engine, is_closed: false, storage });
        Self { state, output_ready: Condvar::new(), opener }
    }

    /// A forked child has the files but not the threads, one of which may have held the lock.
    pub fn is_inherited(&self) -> bool {
        self.opener.is_some_and(|opener| opener != process::id())
    }

    pub fn lock(&self) -> Result<MutexGuard<'_, State>, Error> {
        let state = self.lock_even_if_closed()?;
        if state.is_closed { Err(Error::Closed) } else { Ok(state) }
    }

    pub fn lock_even_if_closed(&self) -> Result<MutexGuard<'_, State>, Error> {
        if self.is_inherited() {
            return Err(Error::Forked);
        }
        self.state.lock().map_err(|_| Error::Panicked)
    }

    /// Runs `work` at the present time, with the timers before it, and storage and waking after it.
    pub fn drive(
        &self,
        state: &mut State,
        caller: Option<ClientId>,
        work: impl FnOnce(&mut Engine),
    ) {
        let engine = &mut state.engine;
        engine.set_time(clock::now());
        engine.handle_timeout();
        work(engine);
        if let Some(storage) = &mut state.storage {
            storage.advance(engine);
            storage::outcomes(engine).for_each(drop);
        }
        let events = std::iter::from_fn(|| engine.poll_event());
        if events.filter(|event| Some(*event) != caller.map(Event::Output)).count() > 0 {
            self.output_ready.notify_all();
        }
    }

    /// Gives the lock up until there is output or a timer is due, but for no longer than `limit`.
    pub fn nap<'a>(
        &self,
        state: MutexGuard<'a, State>,
        limit: Duration,
    ) -> Result<MutexGuard<'a, State>, Error> {
        let nap = state.nap().min(limit);
        Ok(self.output_ready.wait_timeout(state, nap).map_err(|_| Error::Panicked)?.0)
    }

    /// The life of the keeper thread, which is unparked whenever a storage task has finished.
    pub fn keep(&self) {
        let turn = || {
            let mut state = self.lock()?;
            self.drive(&mut state, None, |_| {});
            Ok(state.nap())
        };
        while let Ok(nap) = self.guard(turn) {
            thread::park_timeout(nap);
        }
    }

    /// Makes everything durable, and then abandons the database. After a failure it stays open.
    pub fn close(&self) -> Result<(), Error> {
        self.guard(|| {
            let mut state = self.lock_even_if_closed()?;
            if let State { engine, storage: Some(storage), .. } = &mut *state {
                engine.set_time(clock::now());
                engine.shut_down(FinalSave::AsConfigured);
                let closed =
                    |notice| if let Notice::Closed(end) = notice { Some(end) } else { None };
                storage.run_until(engine, closed).map_err(Error::Storage)?;
            }
            self.abandon_locked(&mut state);
            Ok(())
        })
    }

    /// Gives up the files as they are, even after a panic, and ends every wait.
    pub fn abandon(&self) {
        self.abandon_locked(&mut self.state.lock().unwrap_or_else(|poison| poison.into_inner()));
    }

    fn abandon_locked(&self, state: &mut State) {
        (state.is_closed, state.storage) = (true, None);
        self.output_ready.notify_all();
    }

    /// Turns a panic into an error. The lock that it unwinds through is poisoned, so that nobody
    /// else uses the engine either.
    pub fn guard<T>(&self, work: impl FnOnce() -> Result<T, Error>) -> Result<T, Error> {
        panic::catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|_| {
            self.output_ready.notify_all();
            Err(Error::Panicked)
        })
    }
}
