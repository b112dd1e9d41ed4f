//! One caller's conversation with an embedded database.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use ruddle_core::{ClientId, Engine, Peer, Protocol, Reply, Token, read_token};

use super::{Database, Error};

/// A reply that needed more room than this gives it back once it has been used.
const KEPT_CAPACITY: usize = 1 << 20;
pub(super) const NULL: &[u8] = b"_\r\n";

pub struct Connection {
    pub(super) database: Database,
    pub(super) id: ClientId,
    mailbox: Mailbox,
}

/// Whole RESP3 frames that have been taken from the engine. They are copied, so that a caller reads
/// them without the engine's lock.
#[derive(Default)]
struct Mailbox {
    /// The frame that the caller was given last.
    current: Vec<u8>,
    /// Pushes that have not been asked for.
    pushes: VecDeque<Vec<u8>>,
}

impl Connection {
    pub(super) fn new(database: Database) -> Result<Self, Error> {
        let id =
            database.shared().lock()?.engine.connect(Peer::embedded().speaking(Protocol::Resp3));
        Ok(Self::of_client(database, id))
    }

    pub(super) fn of_client(database: Database, id: ClientId) -> Self {
        Self { database, id, mailbox: Mailbox::default() }
    }

    pub(super) fn has_pushes(&self) -> bool {
        !self.mailbox.pushes.is_empty()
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
    /// for [`read_token`].
    #[inline]
    pub fn start_raw(&mut self, args: &[&[u8]]) -> Result<Option<&[u8]>, Error> {
        let (shared, id) = (self.database.shared(), self.id);
        let has_ended = shared.guard(|| {
            let mut state = shared.lock()?;
            if state.engine.is_closing(id) {
                return Err(Error::Closed);
            }
            shared.run(&mut state, id, args);
            Ok(self.mailbox.take_reply(&mut state.engine, id))
        })?;
        Ok(has_ended.then_some(&self.mailbox.current))
    }

    /// Frees the frame that was lent last, if it is large. Otherwise the next call does.
    #[inline]
    pub fn release_frame(&mut self) {
        self.mailbox.release();
    }

    /// A shortcut for GET, which lends `read` the value where it lies, if the key has one. `read`
    /// runs under the database's lock, so it must be brief, and must not use the database.
    ///
    /// `None` means that nothing was done, and that the caller must run GET itself. That is so at
    /// least every few milliseconds, and whenever the command would do more than reply.
    #[inline]
    pub fn lend_string<T>(&self, key: &[u8], read: impl FnOnce(Option<&[u8]>) -> T) -> Option<T> {
        self.database.shared().lend_string(self.id, key, read)
    }

    /// Waits up to `timeout` for the reply to a command that was started.
    pub fn finish(&mut self, timeout: Duration) -> Result<Option<Reply>, Error> {
        let reply = self.finish_raw(timeout)?.map(parse);
        self.release_frame();
        Ok(reply)
    }

    /// As [`Connection::finish`], with the reply as [`Connection::start_raw`] gives it.
    pub fn finish_raw(&mut self, timeout: Duration) -> Result<Option<&[u8]>, Error> {
        self.wait(timeout, Mailbox::take_reply)
    }

    /// Ends a blocked command as its timeout would, and returns its reply: a real one, if that
    /// came first. A command that waits for the disk cannot be taken back, and is waited for.
    pub fn cancel(&mut self) -> Result<Reply, Error> {
        let shared = self.database.shared();
        shared.guard(|| shared.lock().map(|mut state| state.engine.unblock(self.id)))?;
        Ok(self.finish(Duration::MAX)?.unwrap_or(Reply::Null))
    }

    /// As [`Connection::cancel`], for a caller that will not use the reply: whatever the blocking
    /// command has taken is put back. It may also follow [`Connection::finish`] straight away.
    pub fn give_back(&mut self) -> Result<(), Error> {
        self.cancel()?;
        let shared = self.database.shared();
        shared.guard(|| {
            shared.drive(&mut *shared.lock()?, None, |engine| engine.give_back(self.id));
            Ok(())
        })
    }

    /// Waits up to `timeout` for a published message, or the confirmation of a subscription.
    pub fn next_push(&mut self, timeout: Duration) -> Result<Option<Reply>, Error> {
        let push = self.next_push_raw(timeout)?.map(parse);
        self.release_frame();
        Ok(push)
    }

    /// As [`Connection::next_push`], with the push as [`Connection::start_raw`] gives a reply.
    pub fn next_push_raw(&mut self, timeout: Duration) -> Result<Option<&[u8]>, Error> {
        self.wait(timeout, Mailbox::take_push)
    }

    fn wait(
        &mut self,
        timeout: Duration,
        take: impl Fn(&mut Mailbox, &mut Engine, ClientId) -> bool,
    ) -> Result<Option<&[u8]>, Error> {
        let (shared, id, started) = (self.database.shared(), self.id, Instant::now());
        let is_found = shared.guard(|| {
            let mut state = shared.lock_even_if_closed()?;
            loop {
                shared.drive(&mut state, Some(id), |_| {});
                let is_found = take(&mut self.mailbox, &mut state.engine, id);
                let left = timeout.saturating_sub(started.elapsed());
                if !is_found && (state.is_closed || state.engine.is_closing(id)) {
                    return Err(Error::Closed);
                } else if is_found || left.is_zero() {
                    return Ok(is_found);
                }
                state = shared.nap(state, left)?;
            }
        })?;
        Ok(is_found.then_some(&self.mailbox.current))
    }
}

impl Mailbox {
    #[inline]
    fn release(&mut self) {
        if self.current.capacity() > KEPT_CAPACITY {
            self.current = Vec::new();
        }
    }

    /// Whether the command has ended. Its reply is then `current`, and null if it gave none.
    #[inline]
    fn take_reply(&mut self, engine: &mut Engine, id: ClientId) -> bool {
        self.release();
        self.current.clear();
        drain(engine, id, |frame| match frame {
            [kind, ..] if *kind != b'>' && self.current.is_empty() => {
                self.current.extend_from_slice(frame);
            }
            _ => self.pushes.push_back(frame.to_vec()),
        });
        if self.current.is_empty() {
            if engine.is_blocked(id) || engine.is_awaiting_storage(id) || engine.is_closing(id) {
                return false;
            }
            self.current.extend_from_slice(NULL);
        }
        true
    }

    /// Whether there was a push, which is then `current`.
    fn take_push(&mut self, engine: &mut Engine, id: ClientId) -> bool {
        drain(engine, id, |frame| self.pushes.push_back(frame.to_vec()));
        self.pushes.pop_front().map(|push| self.current = push).is_some()
    }
}

/// Hands over each frame of a client's output.
#[inline]
fn drain(engine: &mut Engine, id: ClientId, mut take: impl FnMut(&[u8])) {
    let mut output = engine.output(id);
    let len = output.len();
    while let Some((frame, rest)) = split_frame(output) {
        take(frame);
        output = rest;
    }
    engine.consume_output(id, len);
}

#[inline]
fn split_frame(bytes: &[u8]) -> Option<(&[u8], &[u8])> {
    let (mut rest, mut tokens_left) = (bytes, 1_usize);
    while tokens_left > 0 {
        rest.first()?;
        tokens_left += match read_token(&mut rest).ok()? {
            Token::Array(len) | Token::Set(len) | Token::Push(len) => len,
            Token::Map(pairs) => 2 * pairs,
            _ => 0,
        };
        tokens_left -= 1;
    }
    Some(bytes.split_at(bytes.len() - rest.len()))
}

/// The engine's frames are well formed, so only their depth can be refused.
pub(super) fn parse(mut frame: &[u8]) -> Reply {
    Reply::read(&mut frame)
        .unwrap_or_else(|_| Reply::Error(b"ERR the reply is nested too deeply".to_vec()))
}

/// What a blocking command has taken is put back, unless its reply has been collected.
impl Drop for Connection {
    fn drop(&mut self) {
        let shared = self.database.shared();
        _ = shared.guard(|| {
            shared.drive(&mut *shared.lock()?, None, |engine| engine.disconnect(self.id));
            Ok(())
        });
    }
}
