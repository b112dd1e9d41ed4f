//! The thread that serves an embedded database's sockets, and runs its timers while nobody calls.
//!
//! Waking it is a system call, which a command cannot afford. So while there are callers it looks in
//! by itself, ten times a second. Once they have stopped it sleeps until the engine's next deadline,
//! and the first to come back wakes it.

use std::io;
use std::mem;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread::{self, JoinHandle, Thread};
use std::time::Duration;

use mio::Waker;
use ruddle_core::Engine;

use super::Error;
use super::shared::{Shared, State};
use super::spinner::Spinner;
use crate::network::Poller;

/// A caller may set an earlier deadline and then stay away, so nobody sleeps for longer.
pub const MAX_NAP: Duration = Duration::from_millis(100);
/// Lets callers have the lock between the slices of long work, such as a snapshot.
pub const MIN_NAP: Duration = Duration::from_micros(50);

#[derive(Default)]
pub struct Keeper {
    pub thread: Option<JoinHandle<()>>,
    /// It will look in within [`MAX_NAP`].
    is_attentive: bool,
    has_had_caller: bool,
    /// The engine's count of changes when it was last found to have no timer.
    changes_seen: u64,
}

/// Where the keeper waits next, and for how long.
struct Rest {
    poller: Option<Poller>,
    timeout: Option<Duration>,
    /// More is then likely to come at once.
    has_had_input: bool,
}

/// Ends the keeper's wait, without the database's lock.
#[derive(Default)]
pub struct Alarm(Mutex<Sleeper>);

#[derive(Default)]
struct Sleeper {
    thread: Option<Thread>,
    /// With sockets, the keeper waits in their poll.
    waker: Option<Arc<Waker>>,
}

impl Alarm {
    fn sleeper(&self) -> MutexGuard<'_, Sleeper> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn ring(&self) {
        let sleeper = self.sleeper();
        sleeper.thread.iter().for_each(Thread::unpark);
        sleeper.waker.iter().for_each(|waker| _ = waker.wake());
    }

    pub fn connect_to(&self, waker: Arc<Waker>) {
        self.sleeper().waker = Some(waker);
        self.ring();
    }

    fn disconnect(&self) {
        *self.sleeper() = Sleeper::default();
    }
}

impl Shared {
    /// After a call, sees to it that any timer which the call has set will run.
    #[inline]
    pub(super) fn mind_timers(&self, state: &mut State, is_tick: bool) {
        let State { keeper, engine, .. } = state;
        keeper.has_had_caller = true;
        if keeper.is_attentive {
            return;
        }
        if is_tick || keeper.thread.is_some() || keeper.changes_seen != engine.change_count() {
            self.rouse_keeper(state);
        }
    }

    fn rouse_keeper(&self, state: &mut State) {
        if state.keeper.thread.is_some() {
            state.keeper.is_attentive = true;
            return self.alarm.ring();
        }
        state.keeper.changes_seen = state.engine.change_count();
        if state.engine.poll_timeout().is_some() && !state.is_closed {
            // Without a thread the callers still run the timers, and a later one tries again.
            _ = self.start_keeper(state);
        }
    }

    pub(super) fn start_keeper(&self, state: &mut State) -> io::Result<()> {
        if state.keeper.thread.is_none() {
            let shared = self.this.upgrade().expect("a handle is in use");
            let builder = thread::Builder::new().name("ruddle-keeper".into());
            let keeper = builder.spawn(move || shared.keep())?;
            self.alarm.sleeper().thread = Some(keeper.thread().clone());
            (state.keeper.thread, state.keeper.is_attentive) = (Some(keeper), true);
        }
        Ok(())
    }

    fn keep(&self) {
        let mut spinner = Spinner::default();
        while let Ok(Rest { poller, timeout, has_had_input }) = self.guard(|| self.take_turn()) {
            let Some(poller) = poller else {
                thread::park_timeout(timeout.unwrap_or(Duration::MAX).max(MIN_NAP));
                continue;
            };
            if timeout == Some(Duration::ZERO) {
                thread::sleep(MIN_NAP);
            } else if has_had_input
                && spinner
                    .spin(|| poller.wait(Some(Duration::ZERO)).is_err() || poller.has_events())
            {
                continue;
            }
            if let Err(error) = poller.wait(timeout) {
                log::error!("Cannot wait for sockets: {error}");
                thread::sleep(MAX_NAP);
            }
        }
        self.alarm.disconnect();
    }

    fn take_turn(&self) -> Result<Rest, Error> {
        let state = &mut *self.lock()?;
        if let Err(error) = self.follow_lock(state) {
            log::warn!("No other process can attach: {error}");
        }
        let State { engine, clock, listening, .. } = state;
        let mut set_time = |engine: &mut Engine| engine.set_time(clock.read().0);
        let mut has_had_input = false;
        match listening {
            Some(open) => {
                has_had_input = open.network.receive(engine, set_time);
                open.has_served = open.network.sockets().has_served();
            }
            None => set_time(engine),
        }
        engine.handle_timeout();
        self.settle(state, None);

        state.keeper.is_attentive = mem::take(&mut state.keeper.has_had_caller);
        let look_in = state.keeper.is_attentive.then_some(MAX_NAP);
        let timeout = state.engine.poll_timeout().into_iter().chain(look_in).min();
        let (poller, timeout) = match &state.listening {
            Some(open) => (Some(open.network.poller()), open.network.sockets().shorten(timeout)),
            None => (None, timeout),
        };
        Ok(Rest { poller, timeout, has_had_input })
    }
}
