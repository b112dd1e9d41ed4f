//! A caller in the host's own process, which makes one call at a time and waits for its reply.
//!
//! Every embedded host drives a [`Session`], and adds only its locks, its way of waiting and the
//! conversion of values. A call is started, polled until it has ended, and then its reply is read.
//!
//! ```
//! use ruddle_core::session::{Progress, Session};
//! use ruddle_core::{Config, Engine, Now};
//!
//! let engine = &mut Engine::new(Config::default(), 42, Now::new(1_700_000_000_000_000, 0));
//! let mut session = Session::open(engine);
//! session.start(engine, &[b"INCR", b"visits"]);
//! assert_eq!(session.poll(engine, |_push| ()), Progress::Replied);
//! assert_eq!(session.reply(engine), b":1\r\n");
//! session.consume_output(engine);
//! ```

mod lending;
mod mailbox;
mod stand_in;
mod transaction;
mod watches;

use std::collections::BTreeMap;

pub use mailbox::Mailbox;
pub(crate) use mailbox::{PUSH, split_frame};
pub(crate) use stand_in::concerns_its_client;
pub use stand_in::takes_when_served;
use transaction::Transaction;
pub(crate) use watches::MAX_NUMBERED_WATCHES;
pub use watches::Watch;

use crate::engine::{ClientId, Engine, Peer};
use crate::resp::Protocol;

/// The reply to a call that gave none, as SUBSCRIBE does.
pub(crate) const NULL: &[u8] = b"_\r\n";

/// How far a call has come. Any change to it is told by an `Event::Output`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Progress {
    /// It has ended, and [`Session::reply`] has its reply.
    Replied,
    /// It waits in a blocking command or a pause. It has done nothing, and can be cancelled.
    Blocked,
    /// It has run, and its reply waits for storage or for replicas.
    Storing,
    /// The connection has ended with no reply, by QUIT, CLIENT KILL or a limit.
    Closed,
}

/// One connection, and the call that it is in. It holds a client until [`Session::close`].
pub struct Session {
    id: ClientId,
    sequel: Option<Sequel>,
    /// By the caller's numbers, so that the oldest is first. They outlast a change of client.
    watches: BTreeMap<u64, Watch>,
}

/// What a call has left to do once the command that it has sent is answered.
enum Sequel {
    KeepWatch(u64),
    Transaction(Transaction),
}

impl Session {
    /// It speaks RESP3.
    pub fn open(engine: &mut Engine) -> Self {
        Self::of_client(connect(engine))
    }

    pub(crate) fn of_client(id: ClientId) -> Self {
        Self { id, sequel: None, watches: BTreeMap::new() }
    }

    /// Only [`Session::reconnect`] and [`Session::step_aside`] change it.
    #[inline]
    pub fn id(&self) -> ClientId {
        self.id
    }

    /// Begins a call of one command. The call before it must have ended.
    #[inline]
    pub fn start(&mut self, engine: &mut Engine, args: &[&[u8]]) {
        engine.handle_command(self.id, args);
    }

    /// Takes the call as far as it can go, which may run commands. `on_push` is given each push that
    /// has come ahead of the reply.
    #[inline]
    pub fn poll(&mut self, engine: &mut Engine, mut on_push: impl FnMut(&[u8])) -> Progress {
        if self.sequel.is_some() {
            return self.poll_sequel(engine, &mut on_push);
        }
        self.poll_command(engine, &mut on_push)
    }

    #[inline]
    fn poll_command(&self, engine: &mut Engine, on_push: &mut dyn FnMut(&[u8])) -> Progress {
        match engine.output(self.id) {
            [] | [mailbox::PUSH, ..] => self.poll_past_pushes(engine, on_push),
            _ => Progress::Replied,
        }
    }

    #[cold]
    fn poll_past_pushes(&self, engine: &mut Engine, on_push: &mut dyn FnMut(&[u8])) -> Progress {
        mailbox::take_leading_pushes(engine, self.id, on_push);
        if !engine.output(self.id).is_empty() {
            Progress::Replied
        } else if engine.is_blocked(self.id) {
            Progress::Blocked
        } else if engine.is_awaiting_storage(self.id) {
            Progress::Storing
        } else if engine.is_closing(self.id) {
            Progress::Closed
        } else {
            Progress::Replied
        }
    }

    #[inline(never)]
    fn poll_sequel(&mut self, engine: &mut Engine, on_push: &mut dyn FnMut(&[u8])) -> Progress {
        loop {
            let progress = self.poll_command(engine, on_push);
            if progress != Progress::Replied {
                return progress;
            }
            let is_refused = self.reply(engine).starts_with(b"-");
            match self.sequel.take() {
                None => return progress,
                Some(Sequel::KeepWatch(_)) if is_refused => {}
                Some(Sequel::KeepWatch(number)) => self.keep_watch_as(engine, number),
                Some(Sequel::Transaction(rest)) => self.go_on(engine, rest, is_refused, on_push),
            }
        }
    }

    /// After [`Progress::Replied`], output that begins with the reply. Pushes may follow it, which
    /// a [`Mailbox`] keeps.
    #[inline]
    pub fn reply<'a>(&self, engine: &'a Engine) -> &'a [u8] {
        match engine.output(self.id) {
            [] => NULL,
            output => output,
        }
    }

    /// Says that [`Session::reply`] has been read.
    #[inline]
    pub fn consume_output(&mut self, engine: &mut Engine) {
        engine.consume_output(self.id, usize::MAX);
    }

    /// Ends a blocked call as its timeout would, and a transaction without running it. False if the
    /// call was not blocked, so that its real reply stands. Either way that is still to be read.
    pub fn cancel(&mut self, engine: &mut Engine) -> bool {
        if let Some(Sequel::Transaction(transaction)) = &mut self.sequel {
            transaction.may_block = false;
        }
        engine.unblock(self.id)
    }

    /// Says that the reply which was read last has reached nobody. If it is a blocking command's,
    /// what that took is put back.
    pub fn give_back(&mut self, engine: &mut Engine) {
        engine.give_back(self.id);
    }

    /// Starts again after [`Progress::Closed`], with no SELECT, login or MULTI.
    pub fn reconnect(&mut self, engine: &mut Engine) {
        engine.disconnect(self.id);
        (self.id, self.sequel) = (connect(engine), None);
    }

    /// Ends its client and its watches. What a blocking command has taken is put back, unless its
    /// reply has been read. Any later call is [`Progress::Closed`].
    pub fn close(&mut self, engine: &mut Engine) {
        std::mem::take(&mut self.watches).into_values().for_each(|watch| watch.end(engine));
        self.sequel = None;
        engine.disconnect(self.id);
    }
}

fn connect(engine: &mut Engine) -> ClientId {
    engine.connect(Peer::embedded().speaking(Protocol::Resp3))
}
