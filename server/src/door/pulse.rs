//! Telling a holder that is busy, or loading, from one that is suspended.
//!
//! The system accepts a connection for either. But only in a process that runs does a thread which
//! has nothing else to do write a byte to it.

use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use mio::{Events, Interest, Poll, Token, Waker};

use super::{Stream, pulse_of};
use crate::network::listeners::Listener;

const PROBE_INTERVAL: Duration = Duration::from_secs(1);
/// They are counted, and not timed, since the guest may have been suspended too.
const MAX_UNANSWERED: u32 = 10;

/// The holder's side. Dropping it removes the socket.
pub struct Pulse {
    stop: Waker,
    thread: Option<JoinHandle<()>>,
}

impl Pulse {
    /// For one that has just taken the lock on `snapshot`.
    pub fn start(snapshot: &Path) -> io::Result<Self> {
        const CALLERS: Token = Token(0);
        const STOP: Token = Token(1);
        let (mut poll, mut listener) = (Poll::new()?, Listener::pulse(&pulse_of(snapshot))?);
        listener.source().register(poll.registry(), CALLERS, Interest::READABLE)?;
        let stop = Waker::new(poll.registry(), STOP)?;
        let beat = move || {
            let (mut events, mut retry) = (Events::with_capacity(2), None);
            while !events.iter().any(|event| event.token() == STOP) {
                _ = poll.poll(&mut events, retry);
                let error = loop {
                    match listener.accept() {
                        Ok((mut socket, ..)) => _ = socket.write(b"+"),
                        Err(error) => break error,
                    }
                };
                // It may be out of descriptors, and then no event will tell of those who wait.
                retry = (error.kind() != ErrorKind::WouldBlock).then_some(PROBE_INTERVAL / 10);
            }
        };
        let thread = thread::Builder::new().name("ruddle-pulse".into()).spawn(beat)?;
        Ok(Self { stop, thread: Some(thread) })
    }
}

impl Drop for Pulse {
    fn drop(&mut self) {
        if self.stop.wake().is_ok() {
            self.thread.take().map(JoinHandle::join);
        }
    }
}

/// The side of a guest that is waiting.
pub struct Vigil {
    pulse: PathBuf,
    next_probe: Instant,
    probe: Option<Stream>,
    unanswered: u32,
}

impl Vigil {
    pub fn new(snapshot: &Path) -> Self {
        let next_probe = Instant::now() + PROBE_INTERVAL;
        Self { pulse: pulse_of(snapshot), next_probe, probe: None, unanswered: 0 }
    }

    /// Says that the holder has been heard from, or that a wait begins.
    #[inline]
    pub fn reset(&mut self) {
        (self.next_probe, self.probe, self.unanswered) = (Instant::now() + PROBE_INTERVAL, None, 0);
    }

    /// How soon [`Vigil::is_silent`] should be asked.
    pub fn due_in(&self) -> Duration {
        self.next_probe.saturating_duration_since(Instant::now())
    }

    /// Probes if that is due, and says whether the holder is to be taken as suspended.
    pub fn is_silent(&mut self) -> bool {
        if self.due_in().is_zero() {
            self.next_probe = Instant::now() + PROBE_INTERVAL;
            match self.probe.as_ref().map(|probe| probe.read(&mut [0])) {
                Some(Some(0)) => self.unanswered += 1,
                Some(Some(_)) => self.probe_again(0),
                _ => self.probe_again(self.unanswered + 1),
            }
        }
        self.unanswered > MAX_UNANSWERED
    }

    fn probe_again(&mut self, unanswered: u32) {
        (self.probe, self.unanswered) = (Stream::connect(&self.pulse).ok(), unanswered);
    }
}
