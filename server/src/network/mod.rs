//! The event loop's body: moving bytes between sockets and an engine.
//!
//! A turn waits, reads once from each ready socket, runs the timers, then writes. Readiness is
//! edge-triggered, so a socket that may have more to give is remembered for the next turn: no
//! client can starve the others.
//!
//! A long script takes turns of its own from inside one, through the engine's pump. So the sockets
//! are shared with the pump, and are never locked while the engine runs a command.
//!
//! The wait needs neither the sockets nor the engine, so the callers of an embedded database use
//! both meanwhile. They may write to a connection or drop it, but only a turn adds one, after it has
//! looked at its events. So no event reaches a newer connection in the same slot.
//!
//! A server may leave its clients' sockets to [`workers`], whose input a turn takes in the same way.

mod connection;
mod dialer;
mod hosting;
pub mod listeners;
mod reconfiguring;
mod socket;
#[cfg(unix)]
mod socket_file;
mod sockets;
#[cfg_attr(not(feature = "tls"), path = "tls/absent.rs")]
mod tls;
mod workers;

use std::io::{self, ErrorKind};
use std::mem;
use std::ops::ControlFlow;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use mio::{Events, Poll, Token, Waker};
use ruddle_core::{ClientId, Engine, Event};

use crate::clock;
pub use hosting::FAREWELL_PATIENCE;
pub use reconfiguring::reload_tls;
pub use socket::Socket;
pub use sockets::Sockets;
pub use tls::Tls;
use workers::Workers;

/// A connection's token is its client's slot.
const WAKER: Token = Token(usize::MAX - 1);
const LISTENERS: Token = Token(usize::MAX - 2);

const READ_BYTES: usize = 64 * 1024;
/// This much output is written at once, while it is in the processor's cache. Less waits for the end
/// of the turn, since writes that come together wake a client's process less often.
const PROMPT_WRITE_BYTES: usize = 16 * 1024;
const MAX_EVENTS: usize = 1024;

pub struct Network {
    poller: Poller,
    sockets: Arc<Mutex<Sockets>>,
    waker: Arc<Waker>,
    read_buffer: Box<[u8]>,
}

/// The half of a network that waits.
#[derive(Clone)]
pub struct Poller(Arc<Mutex<(Poll, Events)>>);

impl Poller {
    pub fn wait(&self, timeout: Option<Duration>) -> io::Result<()> {
        let (poll, events) = &mut *lock(&self.0);
        match poll.poll(events, timeout) {
            Err(error) if error.kind() != ErrorKind::Interrupted => Err(error),
            _ => Ok(()),
        }
    }

    /// Whether the last wait has found anything.
    pub fn has_events(&self) -> bool {
        !lock(&self.0).1.is_empty()
    }
}

impl Network {
    pub fn new() -> io::Result<Self> {
        let poll = Poll::new()?;
        let waker = Arc::new(Waker::new(poll.registry(), WAKER)?);
        let sockets = Sockets::new(poll.registry().try_clone()?, Arc::clone(&waker));
        Ok(Self {
            poller: Poller(Arc::new(Mutex::new((poll, Events::with_capacity(MAX_EVENTS))))),
            sockets: Arc::new(Mutex::new(sockets)),
            waker,
            read_buffer: vec![0; READ_BYTES].into(),
        })
    }

    /// Has `engine` serve the other clients during a long script, and CONFIG SET move the listeners.
    pub fn attach(&self, engine: &mut Engine) {
        let mut inner = Self {
            poller: self.poller(),
            sockets: Arc::clone(&self.sockets),
            waker: self.waker(),
            // A buffer of its own, since the script's request is still in this one.
            read_buffer: vec![0; READ_BYTES].into(),
        };
        engine.set_script_pump(move |engine, caller| inner.turn_during_script(engine, caller));
        let sockets = Arc::clone(&self.sockets);
        engine.on_reconfigure(move |old, new| lock(&sockets).reconfigure(old, new));
    }

    /// Starts the threads that `io-threads` asks for. The engine's thread must then do all turns.
    pub fn start_workers(&self, engine: &mut Engine) -> io::Result<()> {
        let count = engine.config().io_threads() - 1;
        if count > 0 && cfg!(not(unix)) {
            log::warn!(
                "io-threads is not built for this system, so one thread serves every client"
            );
        } else if count > 0 {
            self.sockets().start_workers(count, self.waker())?;
            engine.host_info_mut().io_threads = count;
        }
        Ok(())
    }

    /// Ends a turn's wait from another thread.
    pub fn waker(&self) -> Arc<Waker> {
        Arc::clone(&self.waker)
    }

    pub fn poller(&self) -> Poller {
        self.poller.clone()
    }

    pub fn sockets(&self) -> MutexGuard<'_, Sockets> {
        lock(&self.sockets)
    }

    /// Waits for no longer than `timeout`, and handles what is ready. Breaks at a shutdown.
    pub fn turn(
        &mut self,
        engine: &mut Engine,
        timeout: Option<Duration>,
        before_writing: impl FnOnce(&mut Engine),
    ) -> io::Result<ControlFlow<()>> {
        let has_slice_to_run = timeout == Some(Duration::ZERO);
        let timeout = self.sockets().shorten(timeout);
        self.poller.wait(timeout)?;
        self.receive(engine, |engine| engine.set_time(clock::now()));
        if has_slice_to_run {
            // No reply need wait for it. A shutdown is reported again below.
            _ = self.send(engine);
        }
        engine.handle_timeout();
        before_writing(engine);
        Ok(self.send(engine))
    }

    /// No time passes in this turn, and it has no timers or storage.
    fn turn_during_script(&mut self, engine: &mut Engine, caller: ClientId) {
        // A failure that lasts will end the next ordinary turn.
        if self.poller.wait(Some(Duration::ZERO)).is_err() {
            return;
        }
        self.sockets().paused = Some(caller.slot());
        self.receive(engine, |_| {});
        // The ordinary turn around this one ends the loop.
        _ = self.send(engine);
        self.sockets().paused = None;
        // This turn may have used up a wake-up that was meant for an ordinary one.
        self.waker.wake().ok();
    }

    /// Acts on what the last wait found, and gives the engine its input. False if no socket had any.
    pub fn receive(&mut self, engine: &mut Engine, mut set_time: impl FnMut(&mut Engine)) -> bool {
        set_time(engine);
        let mut sockets = self.sockets();
        let mut reader_count = sockets.note_readiness(engine, &mut lock(&self.poller.0).1);
        let has_workers = sockets.workers.is_some();
        if sockets.workers.as_mut().is_some_and(Workers::collect)
            && self.poller.wait(Some(Duration::ZERO)).is_ok()
        {
            reader_count = sockets.note_readiness(engine, &mut lock(&self.poller.0).1);
        }
        drop(sockets);
        for _ in 0..reader_count {
            let input = lock(&self.sockets).read_next(engine, &mut self.read_buffer);
            if let Some((id, count)) = input {
                set_time(engine);
                engine.handle_input(id, &self.read_buffer[..count]);
                if engine.is_blocked(id) && self.sockets().has_hung_up(id) {
                    // It left before its request was read, and the next reader may be a producer.
                    engine.handle_end_of_input(id);
                }
                if engine.output_len(id) >= PROMPT_WRITE_BYTES {
                    self.sockets().write(engine, id.slot());
                }
            }
        }
        if has_workers {
            self.receive_from_workers(engine, set_time);
        }
        reader_count > 0
    }

    fn receive_from_workers(&mut self, engine: &mut Engine, mut set_time: impl FnMut(&mut Engine)) {
        let mut last: Option<ClientId> = None;
        loop {
            let mut sockets = lock(&self.sockets);
            let Sockets { workers: Some(workers), paused, .. } = &mut *sockets else { return };
            if let Some(id) = last {
                workers.follow_blocking(engine, id.slot());
            }
            let Some((id, count)) = workers.next_input(engine, &mut self.read_buffer, *paused)
            else {
                return;
            };
            drop(sockets);
            set_time(engine);
            engine.handle_input(id, &self.read_buffer[..count]);
            last = Some(id);
        }
    }

    fn send(&self, engine: &mut Engine) -> ControlFlow<()> {
        let mut sockets = self.sockets();
        while let Some(event) = engine.poll_event() {
            sockets.has_shut_down |= event == Event::Shutdown;
            sockets.handle(engine, event);
        }
        sockets.workers.iter_mut().for_each(Workers::post);
        if mem::take(&mut sockets.is_reconfigured) {
            sockets.announce_port(engine);
        }
        if sockets.has_shut_down { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    }
}

/// After a panic it is the engine that nobody may use. The sockets can still be closed.
fn lock<T>(shared: &Mutex<T>) -> MutexGuard<'_, T> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}
