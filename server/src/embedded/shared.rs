//! What the threads of an embedded database share, and how they take turns at it.
//!
//! A command runs on its caller's thread, under one lock, and that thread writes whatever it gives
//! to sockets. A caller that has to wait gives the lock up, and is woken by whoever produces its
//! output. Timers run every few milliseconds while somebody calls, and on the keeper thread otherwise.

use std::io::{self, ErrorKind};
use std::panic::{self, AssertUnwindSafe};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError, Weak};
use std::time::Duration;

use ruddle_core::session::Session;
use ruddle_core::storage::{FinalSave, Notice};
use ruddle_core::{AdvanceError, ClientId, Engine, Event};

use super::Error;
use super::keeper::{Alarm, Keeper, MAX_NAP, MIN_NAP};
use super::listening::Listening;
use crate::clock::{Clock, RECENT_MS};
use crate::storage::{self, Storage};
use crate::system::Process;

/// Enough to expire some millions of keys. The keeper sees to any that are left.
const MAX_CATCH_UP_STEPS: usize = 1000;

pub struct Shared {
    state: Mutex<State>,
    /// Signalled when a caller other than the one that runs has output.
    pub(super) output_ready: Condvar,
    opener: Process,
    pub(super) alarm: Arc<Alarm>,
    /// For the keeper thread, once there is one.
    pub(super) this: Weak<Self>,
}

pub struct State {
    pub engine: Engine,
    pub is_closed: bool,
    pub(super) clock: Clock,
    pub(super) storage: Option<Storage>,
    pub(super) listening: Option<Listening>,
    pub(super) keeper: Keeper,
    /// Callers that wait on `output_ready`. Signalling it is a system call even without any.
    waiters: usize,
}

impl Shared {
    pub fn new(engine: Engine, storage: Option<Storage>, alarm: Arc<Alarm>) -> Arc<Self> {
        let state = Mutex::new(State {
            engine,
            is_closed: false,
            clock: Clock::default(),
            storage,
            listening: None,
            keeper: Keeper::default(),
            waiters: 0,
        });
        let (output_ready, opener) = (Condvar::new(), Process::current());
        Arc::new_cyclic(|this| Self { state, output_ready, opener, alarm, this: this.clone() })
    }

    /// Starts whatever the settings and the loaded data call for.
    pub fn begin(&self) -> Result<(), Error> {
        let mut state = self.lock()?;
        if state.storage.is_some() {
            self.start_keeper(&mut state).map_err(Error::Io)?;
        }
        self.drive(&mut state, None, |_| {});
        Ok(())
    }

    /// A forked child has the descriptors but not the threads, one of which may have held the lock.
    #[inline]
    pub fn is_inherited(&self) -> bool {
        !self.opener.is_current()
    }

    #[inline]
    pub fn lock(&self) -> Result<MutexGuard<'_, State>, Error> {
        let state = self.lock_even_if_closed()?;
        if state.is_closed { Err(Error::Closed) } else { Ok(state) }
    }

    #[inline]
    pub fn lock_even_if_closed(&self) -> Result<MutexGuard<'_, State>, Error> {
        if self.is_inherited() {
            return Err(Error::Forked);
        }
        self.state.lock().map_err(|_| Error::Panicked)
    }

    /// Runs `work` at the present time, with the timers before it, and storage and output after it.
    #[inline]
    pub fn drive(
        &self,
        state: &mut State,
        caller: Option<ClientId>,
        work: impl FnOnce(&mut Engine),
    ) {
        let (now, is_tick) = state.clock.read();
        state.engine.set_time(now);
        if is_tick {
            state.engine.handle_timeout();
        }
        let changes = state.engine.change_count();
        work(&mut state.engine);
        if state.listening.is_some() && state.engine.change_count() != changes {
            // This is what passes a change on to replicas.
            state.engine.handle_timeout();
        }
        self.settle(state, caller);
        self.mind_timers(state, is_tick);
    }

    /// As [`Shared::drive`], for one command. A plain read can mostly do without the clock.
    #[inline]
    pub fn run(&self, state: &mut State, session: &mut Session, args: &[&[u8]]) {
        let caller = session.id();
        if state.clock.was_read_recently()
            && state.engine.handle_plain_read(caller, args, RECENT_MS)
        {
            self.settle(state, Some(caller));
            return self.mind_timers(state, false);
        }
        self.drive(state, Some(caller), |engine| session.start(engine, args));
    }

    /// See [`Connection::lend_string`](super::Connection::lend_string).
    #[inline]
    pub fn lend_string<T>(
        &self,
        caller: ClientId,
        key: &[u8],
        read: impl FnOnce(Option<&[u8]>) -> T,
    ) -> Option<T> {
        let lend = || {
            let mut state = self.lock()?;
            if !state.clock.was_read_recently() {
                return Ok(None);
            }
            self.mind_timers(&mut state, false);
            Ok(state.engine.lend_string(caller, key, RECENT_MS).map(read))
        };
        // The command will meet the same error.
        self.guard(lend).ok()?
    }

    /// Starts the storage tasks, and delivers the output of everyone but `caller`.
    #[inline(always)]
    pub(super) fn settle(&self, state: &mut State, caller: Option<ClientId>) {
        if let Some(storage) = &mut state.storage {
            storage.advance(&mut state.engine);
            storage::outcomes(&mut state.engine).for_each(drop);
        }
        let mut is_news = false;
        while let Some(event) = state.engine.poll_event() {
            if Some(event) != caller.map(Event::Output) {
                is_news |= self.deliver(state, event);
            }
        }
        if is_news && state.waiters > 0 {
            self.output_ready.notify_all();
        }
    }

    /// True if the event is left for a caller that may be waiting.
    fn deliver(&self, state: &mut State, event: Event) -> bool {
        match event {
            Event::Shutdown => self.abandon_locked(state),
            Event::Dial(id) => {
                if let Err(error) = self.open_network(state) {
                    state.engine.handle_link_error(id, &error.to_string());
                    state.engine.disconnect(id);
                }
            }
            _ => {}
        }
        let State { engine, listening, .. } = state;
        !listening.as_ref().is_some_and(|open| open.network.sockets().handle(engine, event))
    }

    /// Gives the lock up until there is output or a timer is due, but for no longer than `limit`.
    pub fn nap<'a>(
        &self,
        mut state: MutexGuard<'a, State>,
        limit: Duration,
    ) -> Result<MutexGuard<'a, State>, Error> {
        let nap = state.engine.poll_timeout().unwrap_or(MAX_NAP).clamp(MIN_NAP, MAX_NAP);
        state.waiters += 1;
        let woken = self.output_ready.wait_timeout(state, nap.min(limit));
        let mut state = woken.map_err(|_| Error::Panicked)?.0;
        state.waiters -= 1;
        state.clock.end_tick();
        Ok(state)
    }

    pub fn advance(&self, by: Duration) -> Result<(), Error> {
        self.guard(|| {
            let mut state = self.lock()?;
            let now = state.clock.read().0;
            state.engine.set_time(now);
            state.engine.advance(by).map_err(|error| {
                let is_too_far = error == AdvanceError::TooFar;
                let kind = if is_too_far { ErrorKind::InvalidInput } else { ErrorKind::Other };
                Error::Io(io::Error::new(kind, error))
            })?;
            for _ in 0..MAX_CATCH_UP_STEPS {
                state.clock.end_tick();
                self.drive(&mut state, None, |_| {});
                if state.engine.poll_timeout() != Some(Duration::ZERO) {
                    break;
                }
            }
            Ok(())
        })
    }

    /// Makes everything durable, and then abandons the database. After a failure it stays open.
    pub fn close(&self) -> Result<(), Error> {
        self.guard(|| {
            let mut state = self.lock_even_if_closed()?;
            if let State { engine, storage: Some(storage), clock, .. } = &mut *state {
                engine.set_time(clock.read().0);
                engine.shut_down_now(FinalSave::AsConfigured);
                let closed =
                    |notice| if let Notice::Closed(end) = notice { Some(end) } else { None };
                let outcome = storage.run_until(engine, closed);
                self.drive(&mut state, None, |_| {});
                outcome.map_err(Error::Storage)?;
            }
            Ok(())
        })?;
        self.abandon();
        Ok(())
    }

    /// Gives up the files as they are, even after a panic, and ends every wait and the keeper.
    pub fn abandon(&self) {
        let mut state = self.state.lock().unwrap_or_else(PoisonError::into_inner);
        self.abandon_locked(&mut state);
        let keeper = state.keeper.thread.take();
        drop(state);
        keeper.into_iter().for_each(|keeper| _ = keeper.join());
    }

    pub(super) fn abandon_locked(&self, state: &mut State) {
        (state.is_closed, state.storage, state.listening) = (true, None, None);
        self.alarm.ring();
        if state.waiters > 0 {
            self.output_ready.notify_all();
        }
    }

    /// Turns a panic into an error. The lock that it unwinds through is poisoned, so that nobody
    /// else uses the engine either.
    #[inline]
    pub fn guard<T>(&self, work: impl FnOnce() -> Result<T, Error>) -> Result<T, Error> {
        panic::catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|_| {
            // Clients on sockets would wait for ever.
            self.abandon_locked(&mut self.state.lock().unwrap_or_else(PoisonError::into_inner));
            Err(Error::Panicked)
        })
    }
}
