//! A connection whose engine is in another process.

use std::sync::Arc;
use std::time::{Duration, Instant};

use ruddle_core::sharing::{Bearing, Guest, Outcome};

use super::Error;
use super::connection::Wait;
use super::link::{Line, Link};
use super::site::Site;
use super::spinner::Spinner;
use crate::door::Stream;

/// A holder that has not confirmed a cancellation by then is hung up on, which gives back as much.
const GIVE_BACK_PATIENCE: Duration = Duration::from_millis(500);
/// The wait for room in a socket, for a caller that can only wait for input.
const ROOM_RETRY: Duration = Duration::from_millis(1);
/// A frame that needed more room than this gives it back once it has been used.
const KEPT_FRAME_BYTES: usize = 1 << 20;

pub struct Remote {
    pub link: Arc<Link>,
    /// As of the last reply, for a fork, which may not take the link's lock.
    pub bearing: Bearing,
    pub frame: Vec<u8>,
    spinner: Spinner,
    /// The one that a caller has been told to wait on, which must stay open meanwhile.
    registered: Option<Arc<Stream>>,
}

impl Remote {
    pub fn new(site: Arc<Site>, guest: Guest) -> Self {
        let (bearing, link) = (guest.bearing(), Link::new(site, guest));
        Self { link, bearing, frame: Vec::new(), spinner: Spinner::default(), registered: None }
    }

    /// Tells the guest something, and sends what follows from that.
    #[inline]
    pub fn tell(&mut self, word: impl FnOnce(&mut Guest)) -> Result<(), Error> {
        let mut line = self.link.line();
        if line.is_closed {
            return Err(Error::Closed);
        } else if let Some(ending) = line.guest.ending() {
            return Err(self.failure(ending));
        }
        word(&mut line.guest);
        line.send(&self.link.site);
        Ok(())
    }

    /// True if the call has ended, and `frame` has its reply.
    pub fn finish(&mut self, timeout: Duration) -> Result<bool, Error> {
        self.wait(timeout, true, |guest| match guest.poll() {
            Outcome::Pending | Outcome::Blocked => None,
            outcome => Some(outcome),
        })
    }

    /// True if `frame` has a push.
    pub fn next_push(&mut self, timeout: Duration) -> Result<bool, Error> {
        self.wait(timeout, false, |guest| match guest.take_push() {
            true => Some(Outcome::Replied),
            false => guest.ending().cloned(),
        })
    }

    pub fn give_back(&mut self) -> Result<(), Error> {
        self.tell(Guest::cancel)?;
        if !self.finish(GIVE_BACK_PATIENCE)? {
            let mut line = self.link.line();
            line.give_up("it was cancelled");
            line.guest.poll();
        }
        self.tell(Guest::give_back)
    }

    pub fn release_frame(&mut self) {
        if self.frame.capacity() > KEPT_FRAME_BYTES {
            self.frame = Vec::new();
        }
    }

    pub fn register(&mut self) -> Wait {
        let mut line = self.link.line();
        let pause = line.pause();
        let at_most = match () {
            () if line.is_closed || line.guest.has_news() => Duration::ZERO,
            () if pause.has_output => ROOM_RETRY,
            () => pause.at_most,
        };
        self.registered = pause.socket;
        Wait { socket: self.registered.as_ref().map(|it| it.descriptor() as _), at_most }
    }

    fn wait(
        &mut self,
        timeout: Duration,
        mut is_brief: bool,
        take: impl Fn(&mut Guest) -> Option<Outcome>,
    ) -> Result<bool, Error> {
        self.release_frame();
        let (started, mut has_advanced) = (Instant::now(), false);
        loop {
            let mut line = self.link.line();
            match take(&mut line.guest) {
                Some(Outcome::Replied) => {
                    line.guest.take_frame(&mut self.frame);
                    self.bearing = line.guest.bearing();
                    return Ok(true);
                }
                Some(outcome) => return Err(self.failure(&outcome)),
                None if line.is_closed => return Err(Error::Closed),
                None => {}
            }
            is_brief &= !timeout.is_zero() && line.guest.is_ready() && !line.guest.is_blocked();
            is_brief = is_brief && self.spinner.spin(|| Line::has_news(&mut line));
            if is_brief {
                continue;
            } else if !std::mem::replace(&mut has_advanced, true) {
                line.advance(&self.link.site);
                continue;
            }
            let left = timeout.saturating_sub(started.elapsed());
            if left.is_zero() {
                return Ok(false);
            }
            let pause = line.pause();
            drop(line);
            pause.wait(left);
            has_advanced = false;
        }
    }

    fn failure(&self, outcome: &Outcome) -> Error {
        match outcome {
            Outcome::Interrupted(text) => self.link.site.interruption(text),
            Outcome::Refused(text) => self.link.site.refusal(text),
            _ => Error::Closed,
        }
    }

    /// What a blocking command has taken is put back, unless its reply has been collected.
    pub fn end(&mut self) {
        _ = self.tell(|guest| {
            if guest.is_in_call() {
                guest.cancel();
                guest.give_back();
            }
        });
    }
}
