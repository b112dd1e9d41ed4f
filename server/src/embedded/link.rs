//! One connection to another process's engine: a guest, and whichever socket it has at the moment.
//!
//! Its caller moves the bytes, on its own thread. Only after a handover does the standby step in, for
//! a subscriber that nobody is waiting on. The lock is never held during a wait.

use std::sync::{Arc, Mutex, MutexGuard};
use std::thread;
use std::time::{Duration, Instant};

use ruddle_core::sharing::Guest;

use super::enter;
use super::site::{Dialed, Site, silence_of};
use crate::door::{Stream, Vigil};

const READ_BYTES: usize = 32 * 1024;
/// Between two holders there is no socket to wait for.
const REDIAL: Duration = Duration::from_millis(2);
const MAX_WAIT: Duration = Duration::from_secs(1);

pub struct Link {
    pub site: Arc<Site>,
    line: Mutex<Line>,
}

pub struct Line {
    pub guest: Guest,
    socket: Option<Arc<Stream>>,
    /// `None` for a parent's private socket, which has no pulse.
    vigil: Option<Vigil>,
    buffer: Box<[u8]>,
    /// Its caller may be waiting on the socket until then, and must find there whatever comes.
    attended_until: Option<Instant>,
    pub is_closed: bool,
}

/// What to wait for before [`Line::advance`] is due again.
pub struct Pause {
    pub socket: Option<Arc<Stream>>,
    pub has_output: bool,
    pub at_most: Duration,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Moved {
    Nothing,
    Something,
}

impl Link {
    /// It connects when it is first used.
    pub fn new(site: Arc<Site>, guest: Guest) -> Arc<Self> {
        let vigil = site.request.as_ref().map(|request| Vigil::new(&request.snapshot()));
        let buffer = vec![0; READ_BYTES].into();
        let line =
            Line { guest, socket: None, vigil, buffer, attended_until: None, is_closed: false };
        let link = Arc::new(Self { site, line: line.into() });
        link.site.add_link(&link);
        link
    }

    #[inline]
    pub fn line(&self) -> MutexGuard<'_, Line> {
        let mut line = enter(&self.line);
        line.attended_until = None;
        line
    }

    /// Has a subscriber follow its holder. True once there is no more to do for that.
    pub fn tend(&self) -> bool {
        let mut line = enter(&self.line);
        if line.is_closed || !line.guest.listens() {
            return true;
        } else if line.attended_until.is_some_and(|until| Instant::now() < until) {
            return false;
        }
        line.advance(&self.site);
        line.guest.is_ready()
    }

    pub fn end_watch(&self, number: u64) {
        enter(&self.line).guest.end_watch(number);
    }

    pub fn close(&self) {
        let mut line = enter(&self.line);
        line.is_closed = true;
        line.socket.take().inspect(|socket| socket.hang_up());
    }
}

impl Line {
    /// Sends what the guest has to say, and begins a wait for the answer.
    #[inline]
    pub fn send(&mut self, site: &Site) {
        self.vigil.iter_mut().for_each(Vigil::reset);
        match &self.socket {
            Some(socket) => _ = flush(&mut self.guest, socket),
            None => self.advance(site),
        }
    }

    /// Does all that can be done without waiting.
    pub fn advance(&mut self, site: &Site) {
        let mut moved = self.exchange();
        if self.guest.needs_socket() && !self.is_closed {
            self.redial(site);
            moved = self.exchange();
        }
        let is_waiting = self.socket.is_some() && self.guest.is_in_call();
        let Some(vigil) = &mut self.vigil else { return };
        if moved == Moved::Something {
            vigil.reset();
        } else if is_waiting && vigil.due_in().is_zero() {
            let holder = self.guest.holder().filter(|_| self.guest.is_ready());
            if holder.is_some_and(|holder| site.has_left_behind(holder)) {
                // Some child of that one has kept its end open.
                self.guest.handle_loss();
            } else if vigil.is_silent() {
                self.give_up(&silence_of(site.holder_pid()));
            }
            self.socket.take_if(|_| self.guest.needs_socket());
        }
    }

    /// Ends the call, and drops the socket so that the holder need not run it.
    pub fn give_up(&mut self, cause: &str) {
        self.guest.give_up(cause);
        self.socket = None;
    }

    /// Only the part of [`Line::advance`] that is quick. True if anything has come or gone.
    #[inline]
    pub fn has_news(&mut self) -> bool {
        self.exchange() == Moved::Something || self.socket.is_none()
    }

    #[inline]
    fn exchange(&mut self) -> Moved {
        let Some(socket) = &self.socket else { return Moved::Nothing };
        let moved = exchange(&mut self.guest, socket, &mut self.buffer);
        self.socket.take_if(|_| self.guest.needs_socket() || self.guest.ending().is_some());
        moved
    }

    fn redial(&mut self, site: &Site) {
        if !self.guest.is_in_call() && !self.guest.listens() {
            return;
        }
        match site.dial(self.guest.departed_holder()) {
            Dialed::Socket(socket) => {
                self.socket = Some(socket.into());
                self.guest.handle_connected();
            }
            Dialed::Later => {}
            Dialed::Failed(cause) => self.guest.give_up(&cause),
            Dialed::Gone => self.is_closed = true,
        }
    }

    pub fn pause(&mut self) -> Pause {
        let at_most = match (&self.socket, &self.vigil) {
            (Some(_), Some(vigil)) if self.guest.is_in_call() => vigil.due_in(),
            (None, _) if self.guest.is_in_call() || self.guest.listens() => REDIAL,
            _ => MAX_WAIT,
        };
        self.attended_until = Some(Instant::now() + at_most);
        Pause { socket: self.socket.clone(), has_output: !self.guest.output().is_empty(), at_most }
    }
}

impl Pause {
    pub fn wait(&self, limit: Duration) {
        match &self.socket {
            Some(socket) => socket.wait(self.has_output, self.at_most.min(limit)),
            None => thread::sleep(self.at_most.min(limit)),
        }
    }
}

/// Moves bytes both ways until the socket has no more to give or take, or has ended.
#[inline]
pub fn exchange(guest: &mut Guest, socket: &Stream, buffer: &mut [u8]) -> Moved {
    let mut moved = flush(guest, socket);
    loop {
        let Some(count) = socket.read(buffer) else {
            guest.handle_loss();
            return Moved::Something;
        };
        if count == 0 {
            return moved;
        }
        moved = Moved::Something;
        guest.handle_input(&buffer[..count]);
        flush(guest, socket);
        // A short read has drained the socket. A flood of messages is taken a piece at a time.
        if guest.needs_socket() || count < buffer.len() || guest.has_pushes() {
            return moved;
        }
    }
}

/// A failure is left for the next read, which first takes what the holder has sent.
#[inline]
fn flush(guest: &mut Guest, socket: &Stream) -> Moved {
    let mut moved = Moved::Nothing;
    while !guest.output().is_empty()
        && let Some(count @ 1..) = socket.write(guest.output())
    {
        guest.consume_output(count);
        moved = Moved::Something;
    }
    moved
}
