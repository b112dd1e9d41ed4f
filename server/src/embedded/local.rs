//! A connection whose engine is in this process. Its commands run on the caller's thread.

use std::sync::Arc;
use std::task::Waker;
use std::time::{Duration, Instant};

use ruddle_core::Engine;
use ruddle_core::session::{Mailbox, Progress, Session};
use ruddle_core::sharing::Bearing;

use super::Error;
use super::connection::Wait;
use super::shared::Shared;

pub struct Local {
    pub shared: Arc<Shared>,
    pub session: Session,
    /// Frames are copied, so that a caller reads them without the engine's lock.
    pub mailbox: Mailbox,
    /// As of the last call, for a fork, which may not take that lock.
    pub bearing: Bearing,
}

impl Local {
    pub fn new(shared: Arc<Shared>, session: Session, bearing: Bearing) -> Self {
        Self { shared, session, mailbox: Mailbox::default(), bearing }
    }

    /// True if the mailbox has the reply already.
    #[inline]
    pub fn start(&mut self, args: &[&[u8]]) -> Result<bool, Error> {
        let Self { shared, session, mailbox, bearing } = self;
        shared.guard(|| {
            let mut state = shared.lock()?;
            shared.run(&mut state, session, args);
            *bearing = session.bearing(&state.engine).unwrap_or(*bearing);
            match mailbox.take_reply(&mut state.engine, session) {
                Progress::Closed => Err(Error::Closed),
                progress => Ok(progress == Progress::Replied),
            }
        })
    }

    pub fn finish(&mut self, timeout: Duration) -> Result<bool, Error> {
        self.wait(timeout, |mailbox, engine, session| {
            mailbox.take_reply(engine, session) == Progress::Replied
        })
    }

    pub fn next_push(&mut self, timeout: Duration) -> Result<bool, Error> {
        self.wait(timeout, |mailbox, engine, session| mailbox.take_push(engine, session))
    }

    pub fn drive(&mut self, work: impl FnOnce(&mut Session, &mut Engine)) -> Result<(), Error> {
        let Self { shared, session, .. } = self;
        shared.guard(|| {
            shared.drive(&mut *shared.lock()?, Some(session.id()), |engine| work(session, engine));
            Ok(())
        })
    }

    pub fn register(&self, waker: &Waker) -> Wait {
        let at_most = self.shared.wake_on_output(self.session.id(), waker);
        Wait { socket: None, at_most: at_most.unwrap_or_default() }
    }

    fn wait(
        &mut self,
        timeout: Duration,
        take: impl Fn(&mut Mailbox, &mut Engine, &mut Session) -> bool,
    ) -> Result<bool, Error> {
        let (shared, id, started) = (&self.shared, self.session.id(), Instant::now());
        shared.guard(|| {
            let mut state = shared.lock_even_if_closed()?;
            loop {
                // Taking may run the rest of a transaction, which a closed database must not.
                let (mut is_found, may_take) = (false, !state.is_closed || self.session.is_sent());
                shared.drive(&mut state, Some(id), |engine| {
                    is_found = may_take && take(&mut self.mailbox, engine, &mut self.session);
                });
                let left = timeout.saturating_sub(started.elapsed());
                if is_found {
                    self.bearing = self.session.bearing(&state.engine).unwrap_or(self.bearing);
                    return Ok(true);
                } else if may_take && !state.engine.output(id).is_empty() {
                    // Storage has just let it go.
                    continue;
                } else if state.is_closed || state.engine.is_closing(id) {
                    return Err(Error::Closed);
                } else if left.is_zero() {
                    return Ok(false);
                }
                state = shared.nap(state, left)?;
            }
        })
    }
}
