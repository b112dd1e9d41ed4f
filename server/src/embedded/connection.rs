//! One caller's conversation with an embedded database.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use ruddle_core::{ClientId, Engine, Peer, Protocol, Reply};

use super::{Database, Error};

pub struct Connection {
    database: Database,
    id: ClientId,
    /// Pushes that have been read from the engine but not asked for.
    inbox: VecDeque<Reply>,
}

impl Connection {
    pub(super) fn new(database: Database) -> Result<Self, Error> {
        let id =
            database.shared().lock()?.engine.connect(Peer::embedded().speaking(Protocol::Resp3));
        Ok(Self { database, id, inbox: VecDeque::new() })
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
        let (shared, id) = (self.database.shared(), self.id);
        shared.guard(|| {
            let mut state = shared.lock()?;
            if state.engine.is_closing(id) {
                return Err(Error::Closed);
            }
            shared.drive(&mut state, Some(id), |engine| engine.handle_command(id, &args));
            Ok(take_reply(&mut state.engine, id, &mut self.inbox))
        })
    }

    /// Waits up to `timeout` for the reply to a command that was started.
    pub fn finish(&mut self, timeout: Duration) -> Result<Option<Reply>, Error> {
        self.wait(timeout, take_reply)
    }

    /// Ends a blocked command as its timeout would, and returns its reply: a real one, if that
    /// came first. A command that waits for the disk cannot be taken back, and is waited for.
    pub fn cancel(&mut self) -> Result<Reply, Error> {
        let shared = self.database.shared();
        shared.guard(|| shared.lock().map(|mut state| state.engine.unblock(self.id)))?;
        Ok(self.finish(Duration::MAX)?.unwrap_or(Reply::Null))
    }

    /// Waits up to `timeout` for a published message, or the confirmation of a subscription.
    pub fn next_push(&mut self, timeout: Duration) -> Result<Option<Reply>, Error> {
        self.wait(timeout, |engine, id, inbox| {
            let reply = take_output(engine, id, inbox);
            inbox.extend(reply);
            inbox.pop_front()
        })
    }

    fn wait(
        &mut self,
        timeout: Duration,
        take: impl Fn(&mut Engine, ClientId, &mut VecDeque<Reply>) -> Option<Reply>,
    ) -> Result<Option<Reply>, Error> {
        let (shared, id, started) = (self.database.shared(), self.id, Instant::now());
        shared.guard(|| {
            let mut state = shared.lock_even_if_closed()?;
            loop {
                shared.drive(&mut state, Some(id), |_| {});
                let found = take(&mut state.engine, id, &mut self.inbox);
                let left = timeout.saturating_sub(started.elapsed());
                if found.is_none() && (state.is_closed || state.engine.is_closing(id)) {
                    return Err(Error::Closed);
                } else if found.is_some() || left.is_zero() {
                    return Ok(found);
                }
                state = shared.nap(state, left)?;
            }
        })
    }
}

/// As [`take_output`], with [`Reply::Null`] for a command that has ended without a reply.
fn take_reply(engine: &mut Engine, id: ClientId, inbox: &mut VecDeque<Reply>) -> Option<Reply> {
    take_output(engine, id, inbox).or_else(|| {
        let is_owed = engine.is_blocked(id) || engine.is_awaiting_storage(id);
        (!is_owed && !engine.is_closing(id)).then_some(Reply::Null)
    })
}

/// Moves a client's pushes to `inbox`, and returns its reply if it has one.
fn take_output(engine: &mut Engine, id: ClientId, inbox: &mut VecDeque<Reply>) -> Option<Reply> {
    let (mut output, mut reply) = (engine.output(id), None);
    let len = output.len();
    while let Ok(frame) = Reply::read(&mut output) {
        match frame {
            _ if reply.is_some() || matches!(frame, Reply::Push(_)) => inbox.push_back(frame),
            _ => reply = Some(frame),
        }
    }
    engine.consume_output(id, len);
    reply
}

impl Drop for Connection {
    fn drop(&mut self) {
        if let Ok(mut state) = self.database.shared().lock() {
            state.engine.disconnect(self.id);
        }
    }
}
