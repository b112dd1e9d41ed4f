//! What the threads of an embedded database share, and how they take turns at it.
//!
//! A command runs on its caller's thread, under one lock, and that thread writes whatever it gives
//! to sockets. A caller that has to wait gives the lock up, and is woken by whoever produces its
//! output. Timers run every few milliseconds while somebody calls, and on the keeper thread otherwise.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, ErrorKind};
use std::panic::{self, AssertUnwindSafe};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError, Weak};
use std::task::Waker;
use std::thread;
use std::time::{Duration, Instant, SystemTime};

use ruddle_core::session::Session;
use ruddle_core::storage::{FinalSave, Notice};
use ruddle_core::{AdvanceError, ClientId, Engine, Event};

use super::keeper::{Alarm, Keeper, MAX_NAP, MIN_NAP};
use super::listening::Listening;
use super::{Error, settings};
use crate::clock::{Clock, RECENT_MS};
use crate::network::FAREWELL_PATIENCE;
use crate::process::Process;
use crate::storage::{self, Storage};

/// Enough to expire some millions of keys. The keeper sees to any that are left.
const MAX_CATCH_UP_STEPS: usize = 1000;
/// For a caller that waits in an event loop.
const MIN_WAIT: Duration = Duration::from_millis(1);
const MAX_WAIT: Duration = Duration::from_secs(1);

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
    /// Those that wait in an event loop.
    wakers: BTreeMap<ClientId, Waker>,
}

impl Shared {
    /// Also starts whatever the settings and the loaded data call for.
    pub fn start(
        mut engine: Engine,
        storage: Option<Storage>,
        alarm: Arc<Alarm>,
    ) -> Result<Arc<Self>, Error> {
        engine.on_reconfigure(settings::check_change);
        let state = Mutex::new(State {
            engine,
            is_closed: false,
            clock: Clock::default(),
            storage,
            listening: None,
            keeper: Keeper::default(),
            waiters: 0,
            wakers: BTreeMap::new(),
        });
        let (output_ready, opener) = (Condvar::new(), Process::current());
        let shared =
            Arc::new_cyclic(|this| Self { state, output_ready, opener, alarm, this: this.clone() });
        shared.begin().inspect_err(|_| shared.abandon()).map(|()| shared)
    }

    fn begin(&self) -> Result<(), Error> {
        let mut state = self.lock()?;
        if state.storage.is_some() {
            self.start_keeper(&mut state).map_err(Error::Io)?;
            self.follow_lock(&mut state).map_err(Error::Io)?;
        }
        self.drive(&mut state, None, |_| {});
        Ok(())
    }

    /// False once it is closed, or its folder has been removed or replaced.
    pub fn still_holds(&self) -> bool {
        self.lock().is_ok_and(|state| state.storage.as_ref().is_some_and(Storage::has_its_locks))
    }

    #[inline]
    pub fn lock(&self) -> Result<MutexGuard<'_, State>, Error> {
        let state = self.lock_even_if_closed()?;
        if state.is_closed { Err(Error::Closed) } else { Ok(state) }
    }

    #[inline]
    pub fn lock_even_if_closed(&self) -> Result<MutexGuard<'_, State>, Error> {
        // A forked child has the descriptors but not the threads, one of which may have held the lock.
        if !self.opener.is_current() {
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
        if state.listening.as_ref().is_some_and(|it| it.has_served)
            && state.engine.change_count() != changes
        {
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
        }
        storage::outcomes(&mut state.engine).for_each(drop);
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
            Event::Shutdown => self.end(state, true),
            Event::Dial(id) => {
                if let Err(error) = self.open_network(state) {
                    state.engine.handle_link_error(id, &error.to_string());
                    state.engine.disconnect(id);
                }
            }
            _ => {}
        }
        let State { engine, listening, wakers, .. } = state;
        if let Event::Output(id) = event {
            wakers.remove(&id).into_iter().for_each(Waker::wake);
        }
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

    /// Has `waker` woken by the client's next output, and says how long its caller may wait for that.
    /// `None` if there is something to find already.
    pub fn wake_on_output(&self, id: ClientId, waker: &Waker) -> Option<Duration> {
        let state = &mut *self.lock().ok()?;
        if !state.engine.output(id).is_empty() || state.engine.is_closing(id) {
            return None;
        }
        state.wakers.insert(id, waker.clone());
        self.mind_timers(state, true);
        // The keeper may look in later than a timeout is due.
        Some(state.engine.poll_timeout().unwrap_or(Duration::MAX).clamp(MIN_WAIT, MAX_WAIT))
    }

    pub fn forget_waker(&self, id: ClientId) {
        let _dropped_outside_the_lock = self.lock().map(|mut state| state.wakers.remove(&id));
    }

    /// Ends the clients of a handle that is closed while others are not.
    pub fn disconnect(&self, ids: &BTreeSet<ClientId>) {
        _ = self.guard(|| {
            let state = &mut *self.lock()?;
            self.drive(state, None, |engine| ids.iter().for_each(|&id| engine.disconnect(id)));
            ids.iter().filter_map(|id| state.wakers.remove(id)).for_each(Waker::wake);
            self.output_ready.notify_all();
            Ok(())
        });
    }

    pub fn set_time_of_day(&self, time: Option<SystemTime>) -> Result<(), Error> {
        let state = &mut *self.lock()?;
        let since_epoch = |time: SystemTime| time.duration_since(SystemTime::UNIX_EPOCH);
        let unix_us = time.map(|time| since_epoch(time).unwrap_or_default().as_micros() as u64);
        if state.storage.is_none() && state.clock.pinned_unix_us != unix_us {
            state.clock.pinned_unix_us = unix_us;
            state.clock.end_tick();
        }
        Ok(())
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
            self.end(&mut state, true);
            Ok(())
        })?;
        self.abandon();
        Ok(())
    }

    /// For a program that is exiting. Its own threads may go on until the lock ends with it.
    pub fn see_guests_off(&self) {
        let started = Instant::now();
        // The thread that is exiting may have the lock itself.
        while started.elapsed() < FAREWELL_PATIENCE {
            if let Ok(mut state) = self.state.try_lock() {
                self.settle(&mut state, None);
                let State { engine, listening: Some(open), .. } = &mut *state else { return };
                open.network.sockets().close_door();
                if engine.bid_farewell() {
                    return open.network.sockets().see_guests_off(engine);
                }
            }
            thread::sleep(MIN_WAIT);
        }
    }

    /// Gives up the files as they are, even after a panic, and ends every wait and the keeper.
    pub fn abandon(&self) {
        let mut state = self.state.lock().unwrap_or_else(PoisonError::into_inner);
        self.end(&mut state, false);
        let keeper = state.keeper.thread.take();
        drop(state);
        keeper.into_iter().for_each(|keeper| _ = keeper.join());
    }

    /// Only after an orderly end are guests told that what is unanswered has not run.
    fn end(&self, state: &mut State, is_orderly: bool) {
        let listening = state.listening.take();
        listening.iter().for_each(|open| _ = open.network.sockets().close_door());
        (state.is_closed, state.storage) = (true, None);
        if let Some(open) = listening.filter(|_| is_orderly) {
            open.network.sockets().see_guests_off(&mut state.engine);
        }
        std::mem::take(&mut state.wakers).into_values().for_each(Waker::wake);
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
            self.end(&mut self.state.lock().unwrap_or_else(PoisonError::into_inner), false);
            Err(Error::Panicked)
        })
    }
}
