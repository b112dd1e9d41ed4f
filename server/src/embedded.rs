//! The engine inside a program, safe to use from any number of threads.
//!
//! A command runs on its caller's thread, under one lock. A caller that has to wait gives the lock
//! up, and is woken by whoever produces its output. Timers run whenever somebody calls or waits.

use std::collections::VecDeque;
use std::panic::{self, AssertUnwindSafe};
use std::sync::{Arc, Condvar, Mutex, MutexGuard};
use std::time::{Duration, Instant};
use std::{fmt, io};

use ruddle_core::{ClientId, Config, Engine, Peer, Protocol, Reply};

use crate::clock;

/// A failure of the database itself. A command's own error is a [`Reply::Error`].
#[derive(Debug)]
#[non_exhaustive]
pub enum Error {
    /// The connection has ended, by QUIT or CLIENT KILL.
    Closed,
    /// The engine has panicked, and its data can no longer be trusted.
    Panicked,
    Io(io::Error),
}

/// A handle on an embedded database. Clones share it, and it lives as long as any of them, or any
/// of its connections.
///
/// ```
/// use ruddle_server::{Config, Database, Reply};
///
/// let database = Database::in_memory(Config::default())?;
/// let mut connection = database.connect()?;
/// connection.call(&["SET", "greeting", "hello"])?;
/// assert_eq!(connection.call(&["GET", "greeting"])?, Reply::Bulk(b"hello".to_vec()));
/// # Ok::<(), ruddle_server::Error>(())
/// ```
#[derive(Clone)]
pub struct Database(Arc<Shared>);

struct Shared {
    engine: Mutex<Engine>,
    /// Signalled when a client other than the caller has output.
    output_ready: Condvar,
}

impl Database {
    pub fn in_memory(config: Config) -> Result<Self, Error> {
        let engine = Mutex::new(crate::new_engine(config).map_err(Error::Io)?);
        Ok(Self(Arc::new(Shared { engine, output_ready: Condvar::new() })))
    }

    /// Opens a connection with its own database number, transaction and subscriptions. It speaks
    /// RESP3.
    pub fn connect(&self) -> Result<Connection, Error> {
        let id = self.0.lock()?.connect(Peer::embedded().speaking(Protocol::Resp3));
        Ok(Connection { shared: Arc::clone(&self.0), id, inbox: VecDeque::new() })
    }
}

impl Shared {
    fn lock(&self) -> Result<MutexGuard<'_, Engine>, Error> {
        self.engine.lock().map_err(|_| Error::Panicked)
    }

    /// Runs `work` at the present time, with the timers before it and the waking after it.
    fn drive(&self, engine: &mut Engine, caller: ClientId, work: impl FnOnce(&mut Engine)) {
        engine.set_time(clock::now());
        engine.handle_timeout();
        work(engine);
        let own = ruddle_core::Event::Output(caller);
        if std::iter::from_fn(|| engine.poll_event()).filter(|event| *event != own).count() > 0 {
            self.output_ready.notify_all();
        }
    }

    /// Turns a panic into an error. The lock that it unwinds through is poisoned, so that nobody
    /// else uses the engine either.
    fn guard<T>(&self, work: impl FnOnce() -> Result<T, Error>) -> Result<T, Error> {
        panic::catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|_| {
            self.output_ready.notify_all();
            Err(Error::Panicked)
        })
    }
}

pub struct Connection {
    shared: Arc<Shared>,
    id: ClientId,
    /// Pushes that have been read from the engine but not asked for.
    inbox: VecDeque<Reply>,
}

impl Connection {
    /// Runs a command, and waits for its reply if it blocks. A command that answers only with
    /// pushes, as SUBSCRIBE does, returns [`Reply::Null`]: see [`Connection::next_push`].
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
        let Self { shared, id, inbox } = self;
        shared.guard(|| {
            let mut engine = shared.lock()?;
            if engine.is_closing(*id) {
                return Err(Error::Closed);
            }
            shared.drive(&mut engine, *id, |engine| engine.handle_command(*id, &args));
            let reply = take_output(&mut engine, *id, inbox);
            Ok(reply.or((!engine.is_blocked(*id)).then_some(Reply::Null)))
        })
    }

    /// Waits up to `timeout` for the reply to a blocked command.
    pub fn finish(&mut self, timeout: Duration) -> Result<Option<Reply>, Error> {
        self.wait(timeout, |reply, _| reply)
    }

    /// Ends a blocked command as its timeout would, and returns its reply: a real one, if that
    /// came first.
    pub fn cancel(&mut self) -> Result<Reply, Error> {
        self.shared.guard(|| self.shared.lock().map(|mut engine| engine.unblock(self.id)))?;
        Ok(self.finish(Duration::ZERO)?.unwrap_or(Reply::Null))
    }

    /// Waits up to `timeout` for a published message, or the confirmation of a subscription.
    pub fn next_push(&mut self, timeout: Duration) -> Result<Option<Reply>, Error> {
        self.wait(timeout, |reply, inbox| {
            inbox.extend(reply);
            inbox.pop_front()
        })
    }

    fn wait(
        &mut self,
        timeout: Duration,
        pick: impl Fn(Option<Reply>, &mut VecDeque<Reply>) -> Option<Reply>,
    ) -> Result<Option<Reply>, Error> {
        let (Self { shared, id, inbox }, started) = (self, Instant::now());
        shared.guard(|| {
            let mut engine = shared.lock()?;
            loop {
                shared.drive(&mut engine, *id, |_| {});
                let found = pick(take_output(&mut engine, *id, inbox), inbox);
                let left = timeout.saturating_sub(started.elapsed());
                if found.is_none() && engine.is_closing(*id) {
                    return Err(Error::Closed);
                } else if found.is_some() || left.is_zero() {
                    return Ok(found);
                }
                // Another caller may set an earlier deadline, and then stay away.
                let nap = left.min(engine.poll_timeout().unwrap_or(left)).min(MAX_NAP);
                engine =
                    shared.output_ready.wait_timeout(engine, nap).map_err(|_| Error::Panicked)?.0;
            }
        })
    }
}

/// A waiting caller looks at the timers at least this often.
const MAX_NAP: Duration = Duration::from_millis(100);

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
        if let Ok(mut engine) = self.shared.lock() {
            engine.disconnect(self.id);
        }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Closed => out.write_str("the connection is closed"),
            Self::Panicked => {
                out.write_str("the engine has panicked, and this database is unusable")
            }
            Self::Io(error) => error.fmt(out),
        }
    }
}

impl std::error::Error for Error {}
