//! The engine inside a program, safe to use from any number of threads.

mod bridge;
mod connection;
mod desk;
mod handle;
mod keeper;
mod link;
mod listening;
mod local;
mod opening;
mod ports;
mod registry;
mod remote;
mod settings;
mod shared;
mod site;
mod spinner;
mod standby;
mod watching;

use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, SystemTime};
use std::{fmt, io};

use ruddle_core::storage::StorageError;
use ruddle_core::{Config, ConfigError, Reply};

use connection::Route;
pub use connection::{Connection, Wait};
pub use desk::SharedConnection;
use handle::Handle;
pub use opening::OpenOptions;
use opening::Request;
use shared::Shared;
use site::Site;
pub use watching::Watch;

/// A failure of the database itself. A command's own error is a [`Reply::Error`](crate::Reply).
#[derive(Debug)]
#[non_exhaustive]
pub enum Error {
    /// The connection has ended, by QUIT, CLIENT KILL or [`Database::close`].
    Closed,
    /// The engine has panicked, and its data can no longer be trusted.
    Panicked,
    /// This process is a fork of the one that opened the database, which has no shared folder, and had
    /// not called [`Database::listen`] before the fork.
    Forked,
    /// The process that holds the folder has been killed or is suspended, or none can take it over.
    /// The text says whether the call may have run. The connection is still of use.
    Interrupted(String),
    /// The data could not be loaded, or could not be saved at the close.
    Storage(StorageError),
    /// A setting asks for what this database cannot do.
    Config(ConfigError),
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
pub struct Database(Arc<Handle>);

impl Database {
    /// A database that uses no file. It starts a thread when it first has a deadline or a socket.
    pub fn in_memory(config: Config) -> Result<Self, Error> {
        settings::check_in_memory(&config)?;
        let engine = crate::new_engine(config).map_err(Error::Io)?;
        Ok(Self::at(Site::alone(Shared::start(engine, None, Arc::default())?)))
    }

    fn at(site: Arc<Site>) -> Self {
        Self(Arc::new(Handle::new(site)))
    }

    /// Loads the data in `folder`, which is made if it is missing, and keeps it there. It is what
    /// the server calls `dir`, and either can open what the other wrote. A leading `~/` is the home
    /// folder.
    ///
    /// If the folder is open already, in this process or another, this is one more handle on that
    /// database, and a setting that conflicts with it is refused. When the process that holds the
    /// folder goes, another takes over.
    ///
    /// Unless `appendonly` is set to `no`, each write is in the log before its call returns, and
    /// threads of the database's own sync that as `appendfsync` says. Warnings, such as that of a
    /// log cut short, go to the `log` crate.
    ///
    /// ```
    /// use ruddle_server::{Config, Database, Reply};
    /// # let folder = tempfile::tempdir().unwrap();
    ///
    /// let database = Database::open(&folder, Config::default())?;
    /// database.connect()?.call(&["INCR", "visits"])?;
    /// database.close()?;
    ///
    /// let database = Database::open(&folder, Config::default())?;
    /// assert_eq!(database.connect()?.call(&["INCR", "visits"])?, Reply::Integer(2));
    /// # Ok::<(), ruddle_server::Error>(())
    /// ```
    pub fn open(folder: impl AsRef<Path>, config: Config) -> Result<Self, Error> {
        Self::open_with(folder, config, OpenOptions::default())
    }

    /// As [`Database::open`], to have the folder alone, only to read it, or to log in to a server.
    pub fn open_with(
        path: impl AsRef<Path>,
        config: Config,
        options: OpenOptions,
    ) -> Result<Self, Error> {
        let request = Arc::new(Request::new(path.as_ref(), config, options)?);
        registry::find(&request, false).map(Self::at)
    }

    /// Opens a connection with its own database number, transaction and subscriptions. It speaks
    /// RESP3.
    pub fn connect(&self) -> Result<Connection, Error> {
        Connection::new(self.clone())
    }

    /// Moves this database's clocks forward, for good: keys expire, and blocked commands time out.
    /// They move by one more millisecond, so that a key whose TTL was exactly `by` is gone. In all
    /// they can be moved by a thousand years.
    ///
    /// A folder keeps the real time of day. There every deadline is brought forward instead, so
    /// that what is stored is right when it is next opened.
    ///
    /// ```
    /// use std::time::Duration;
    /// use ruddle_server::{Config, Database, Reply};
    ///
    /// let database = Database::in_memory(Config::default())?;
    /// let mut connection = database.connect()?;
    /// connection.call(&["SET", "session", "ann", "EX", "600"])?;
    /// database.advance(Duration::from_secs(600))?;
    /// assert_eq!(connection.call(&["GET", "session"])?, Reply::Null);
    /// # Ok::<(), ruddle_server::Error>(())
    /// ```
    pub fn advance(&self, by: Duration) -> Result<(), Error> {
        let mut connection = self.connect()?;
        match connection.route()? {
            Route::Local(local) => return local.shared.advance(by),
            Route::Remote(remote) => remote.tell(|guest| guest.start_advance(by))?,
        }
        match connection.finish(Duration::MAX)? {
            Some(Reply::Error(text)) => {
                Err(Error::Io(io::Error::other(String::from_utf8_lossy(&text))))
            }
            _ => Ok(()),
        }
    }

    /// Pins the time of day of a database in memory, which may move it backwards, or with `None` goes
    /// back to the system's. Timeouts keep real time, and so does a folder.
    pub fn set_time_of_day(&self, time: Option<SystemTime>) -> Result<(), Error> {
        self.0.site()?.held.get().map_or(Ok(()), |shared| shared.set_time_of_day(time))
    }

    /// Ends this handle, with its clones: each of their connections fails with [`Error::Closed`].
    ///
    /// The last handle of the process that holds a folder syncs the log, takes a snapshot if there are
    /// `save` rules, closes every socket, and hands the folder over or frees it. After an error the
    /// database stays open, so that the caller can make room and try again.
    ///
    /// Dropping the last clone does the same, but can only log an error.
    pub fn close(&self) -> Result<(), Error> {
        self.0.close(false)
    }
}

/// Only the engine's own lock guards something that a panic can leave half changed.
fn enter<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Closed => out.write_str("the connection is closed"),
            Self::Panicked => {
                out.write_str("the engine has panicked, and this database is unusable")
            }
            Self::Forked => out.write_str(
                "a fork reaches its parent's database only if that is in a shared folder, or was \
                 listening before the fork",
            ),
            Self::Interrupted(text) => out.write_str(text),
            Self::Storage(error) => error.fmt(out),
            Self::Config(error) => error.fmt(out),
            Self::Io(error) => error.fmt(out),
        }
    }
}

impl std::error::Error for Error {}
