//! One caller's conversation with an embedded database.

use std::time::{Duration, Instant};

use ruddle_core::session::{Mailbox, Progress, Session};
use ruddle_core::{Engine, Reply};

use super::{Database, Error};

pub struct Connection {
    pub(super) database: Database,
    pub(super) session: Session,
    /// Frames are copied, so that a caller reads them without the engine's lock.
    mailbox: Mailbox,
}

impl Connection {
    pub(super) fn new(database: Database) -> Result<Self, Error> {
        let session = Session::open(&mut database.shared().lock()?.engine);
        Ok(Self::of_session(database, session))
    }

    pub(super) fn of_session(database: Database, session: Session) -> Self {
        Self { database, session, mailbox: Mailbox::default() }
    }

    pub(super) fn has_pushes(&self) -> bool {
        self.mailbox.has_pushes()
    }

    /// Runs a command, and waits for its reply if it blocks or needs the disk. A command that answers
    /// only with pushes, as SUBSCRIBE does, returns [`Reply::Null`]: see
    /// [`Connection::next_push`].
    pub fn call(&mut self, args: &[impl AsRef<[u8]>]) -> Result<Reply, Error> {
        match self.start(args)? {
            Some(reply) => Ok(reply),
            None => Ok(self.finish(Duration::MAX)?.unwrap_or(Reply::Null)),
        }
    }

    /// As [`Connection::call`], but returns `None` rather than wait. Then [`Connection::finish`]
    /// or [`Connection::cancel`] must end the command before another is started.
    pub fn start(&mut self, args: &[impl AsRef<[u8]>]) -> Result<Option<Reply>, Error> {
        let args: Vec<&[u8]> = args.iter().map(AsRef::as_ref).collect();
        let reply = self.start_raw(&args)?.map(parse);
        self.release_frame();
        Ok(reply)
    }

    /// As [`Connection::start`], but allocates nothing: it lends the reply as one frame of RESP3,
    /// for [`read_token`](crate::read_token).
    #[inline]
    pub fn start_raw(&mut self, args: &[&[u8]]) -> Result<Option<&[u8]>, Error> {
        let (shared, session) = (self.database.shared(), &mut self.session);
        let has_replied = shared.guard(|| {
            let mut state = shared.lock()?;
            shared.run(&mut state, session, args);
            has_replied(self.mailbox.take_reply(&mut state.engine, session))
        })?;
        Ok(has_replied.then_some(self.mailbox.frame()))
    }

    /// As [`Connection::start_raw`], for commands that run between MULTI and EXEC. The reply is
    /// EXEC's, or else the error of the first command that is refused, and then none has run.
    pub fn start_transaction_raw<'a>(
        &mut self,
        commands: impl IntoIterator<Item = &'a [&'a [u8]]>,
    ) -> Result<Option<&[u8]>, Error> {
        self.drive(|session, engine| session.start_transaction(engine, commands, &[]))?;
        self.finish_raw(Duration::ZERO)
    }

    /// Frees the frame that was lent last, if it is large. Otherwise the next call does.
    #[inline]
    pub fn release_frame(&mut self) {
        self.mailbox.release_frame();
    }

    /// A shortcut for GET, which lends `read` the value where it lies, if the key has one. `read`
    /// runs under the database's lock, so it must be brief, and must not use the database.
    ///
    /// `None` means that nothing was done, and that the caller must run GET itself. That is so at
    /// least every few milliseconds, and whenever the command would do more than reply.
    #[inline]
    pub fn lend_string<T>(&self, key: &[u8], read: impl FnOnce(Option<&[u8]>) -> T) -> Option<T> {
        self.database.shared().lend_string(self.session.id(), key, read)
    }

    /// Waits up to `timeout` for the reply to a command that was started.
    pub fn finish(&mut self, timeout: Duration) -> Result<Option<Reply>, Error> {
        let reply = self.finish_raw(timeout)?.map(parse);
        self.release_frame();
        Ok(reply)
    }

    /// As [`Connection::finish`], with the reply as [`Connection::start_raw`] gives it.
    pub fn finish_raw(&mut self, timeout: Duration) -> Result<Option<&[u8]>, Error> {
        self.wait(timeout, |mailbox, engine, session| {
            mailbox.take_reply(engine, session) == Progress::Replied
        })
    }

    /// Ends a blocked command as its timeout would, and returns its reply: a real one, if that
    /// came first. A command that waits for the disk cannot be taken back, and is waited for.
    pub fn cancel(&mut self) -> Result<Reply, Error> {
        self.drive(|session, engine| _ = session.cancel(engine))?;
        Ok(self.finish(Duration::MAX)?.unwrap_or(Reply::Null))
    }

    /// As [`Connection::cancel`], for a caller that will not use the reply: whatever the blocking
    /// command has taken is put back. It may also follow [`Connection::finish`] straight away.
    pub fn give_back(&mut self) -> Result<(), Error> {
        self.cancel()?;
        self.drive(Session::give_back)
    }

    /// Waits up to `timeout` for a published message, or the confirmation of a subscription.
    pub fn next_push(&mut self, timeout: Duration) -> Result<Option<Reply>, Error> {
        let push = self.next_push_raw(timeout)?.map(parse);
        self.release_frame();
        Ok(push)
    }

    /// As [`Connection::next_push`], with the push as [`Connection::start_raw`] gives a reply.
    pub fn next_push_raw(&mut self, timeout: Duration) -> Result<Option<&[u8]>, Error> {
        self.wait(timeout, |mailbox, engine, session| mailbox.take_push(engine, session))
    }

    fn drive(&mut self, work: impl FnOnce(&mut Session, &mut Engine)) -> Result<(), Error> {
        let (shared, session) = (self.database.shared(), &mut self.session);
        shared.guard(|| {
            shared.drive(&mut *shared.lock()?, Some(session.id()), |engine| work(session, engine));
            Ok(())
        })
    }

    fn wait(
        &mut self,
        timeout: Duration,
        take: impl Fn(&mut Mailbox, &mut Engine, &mut Session) -> bool,
    ) -> Result<Option<&[u8]>, Error> {
        let (shared, id, started) = (self.database.shared(), self.session.id(), Instant::now());
        let is_found = shared.guard(|| {
            let mut state = shared.lock_even_if_closed()?;
            loop {
                // Taking may run the rest of a transaction, which a closed database must not.
                let (mut is_found, may_take) = (false, !state.is_closed || self.session.is_sent());
                shared.drive(&mut state, Some(id), |engine| {
                    is_found = may_take && take(&mut self.mailbox, engine, &mut self.session);
                });
                let left = timeout.saturating_sub(started.elapsed());
                if is_found {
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
        })?;
        Ok(is_found.then_some(self.mailbox.frame()))
    }
}

#[inline]
fn has_replied(progress: Progress) -> Result<bool, Error> {
    match progress {
        Progress::Closed => Err(Error::Closed),
        progress => Ok(progress == Progress::Replied),
    }
}

/// The engine's frames are well formed, so only their depth can be refused.
pub(super) fn parse(mut frame: &[u8]) -> Reply {
    Reply::read(&mut frame)
        .unwrap_or_else(|_| Reply::Error(b"ERR the reply is nested too deeply".to_vec()))
}

/// What a blocking command has taken is put back, unless its reply has been collected.
impl Drop for Connection {
    fn drop(&mut self) {
        _ = self.drive(Session::close);
    }
}
