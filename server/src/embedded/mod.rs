//! The engine inside a program, safe to use from any number of threads.

mod connection;
mod keeper;
mod listening;
mod settings;
mod shared;
mod sharing;
mod watching;

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;
use std::{fmt, io, mem};

use ruddle_core::storage::StorageError;
use ruddle_core::{Config, ConfigError, Engine};

use crate::home;
use crate::storage::{self, Storage};
pub use connection::Connection;
use keeper::Alarm;
use shared::Shared;
pub use sharing::SharedConnection;
pub use watching::Watch;

/// A failure of the database itself. A command's own error is a [`Reply::Error`](crate::Reply).
#[derive(Debug)]
#[non_exhaustive]
pub enum Error {
    /// The connection has ended, by QUIT, CLIENT KILL or [`Database::close`].
    Closed,
    /// The engine has panicked, and its data can no longer be trusted.
    Panicked,
    /// This process is a fork of the one that opened the database. It can still reach that one
    /// through [`Database::listen`].
    Forked,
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
pub struct Database(Arc<Owner>);

/// Held by handles but not by the keeper thread, so that it is dropped with the last handle.
struct Owner(Arc<Shared>);

impl Database {
    /// A database that uses no file. It starts a thread when it first has a deadline or a socket.
    pub fn in_memory(config: Config) -> Result<Self, Error> {
        settings::check_in_memory(&config)?;
        Self::start(crate::new_engine(config).map_err(Error::Io)?, None, Arc::default())
    }

    fn start(
        mut engine: Engine,
        storage: Option<Storage>,
        alarm: Arc<Alarm>,
    ) -> Result<Self, Error> {
        engine.on_reconfigure(settings::check_change);
        let database = Self(Arc::new(Owner(Shared::new(engine, storage, alarm))));
        database.shared().begin().map(|()| database)
    }

    /// Loads the data in `folder`, which is made if it is missing, and keeps it there. It is what
    /// the server calls `dir`, and either can open what the other wrote. A leading `~/` is the home
    /// folder.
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
    pub fn open(folder: impl AsRef<Path>, mut config: Config) -> Result<Self, Error> {
        settings::check(&config)?;
        let folder = home::expand(folder.as_ref()).map_err(Error::Io)?;
        storage::make_folder(folder.as_ref()).map_err(Error::Io)?;
        let root = storage::settle_in(folder.as_ref(), &mut config).map_err(Error::Io)?;
        home::warn_if_unexpanded(&root);
        config.default_to_log();
        let mut engine = crate::new_engine(config).map_err(Error::Io)?;

        let alarm = Arc::<Alarm>::default();
        let ringing = Arc::clone(&alarm);
        let mut storage = Storage::new(root, move || ringing.ring());
        engine.open_storage();
        storage.run_until(&mut engine, storage::opened).map_err(Error::Storage)?;
        Self::start(engine, Some(storage), alarm)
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
        self.shared().advance(by)
    }

    /// Whether this process is a fork of the one that opened the database, so that every use of it
    /// fails with [`Error::Forked`]. It makes no system call.
    #[inline]
    pub fn is_inherited(&self) -> bool {
        self.shared().is_inherited()
    }

    /// Syncs the log, takes a snapshot if there are `save` rules, and frees the folder. Every
    /// socket is closed, and every connection fails with [`Error::Closed`]. After an error the
    /// database stays open, so that the caller can make room and try again.
    ///
    /// Dropping the last handle does the same, but can only log an error.
    pub fn close(&self) -> Result<(), Error> {
        self.shared().close()
    }

    fn shared(&self) -> &Shared {
        &self.0.0
    }
}

impl Drop for Owner {
    fn drop(&mut self) {
        if self.0.is_inherited() {
            // The files, the sockets and their names are the parent's.
            return mem::forget(Arc::clone(&self.0));
        }
        if let Err(error) = self.0.close() {
            log::error!("A database was dropped, and its last changes may be lost: {error}");
            self.0.abandon();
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
            Self::Forked => {
                out.write_str("only the process that opened a database may use it, not a fork")
            }
            Self::Storage(error) => error.fmt(out),
            Self::Config(error) => error.fmt(out),
            Self::Io(error) => error.fmt(out),
        }
    }
}

impl std::error::Error for Error {}
