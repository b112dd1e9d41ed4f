//! Opening and closing, and the database's clock.

use std::ffi::{CStr, CString, OsStr, c_char};
use std::os::unix::ffi::OsStrExt;
use std::ptr;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use ruddle_server::{Database, OpenOptions, SharedConnection};

use crate::arguments;
use crate::status::{Failure, Status, report, report_into};

/// A connection to a database, with its own SELECT, MULTI, WATCH and subscriptions. A database is
/// open as long as it has a connection.
///
/// Threads may share a connection, and then share that state. While one of them is blocked, the
/// others go on, but a command about the connection itself, such as SELECT or MULTI, waits.
pub struct Connection {
    pub(crate) line: SharedConnection,
    pub(crate) opened: Arc<Opened>,
}

/// What the connections to one database share.
pub struct Opened {
    pub database: Database,
    pub socket_path: OnceLock<CString>,
    pub port_password: OnceLock<CString>,
}

impl Connection {
    fn create(opened: Arc<Opened>) -> Result<*mut Self, Failure> {
        Ok(Box::into_raw(Box::new(Self { line: opened.database.connect()?.into(), opened })))
    }

    /// # Safety
    /// `pointer` must be null, or a connection that stays open for `'a`.
    #[inline]
    pub unsafe fn at<'a>(pointer: *mut Self) -> Result<&'a Self, Failure> {
        // SAFETY: an open connection is only ever shared.
        unsafe { pointer.as_ref() }.ok_or_else(|| Failure::null("connection"))
    }
}

/// Opens a database, and stores a connection to it in `*connection`, or NULL on failure. The
/// caller owns the connection, and ends it with `ruddle_close`. Any thread may call this.
///
/// A `path` of NULL or ":memory:" makes a new database in memory. Any other names a folder, which
/// is made if it is missing. If that is open already, in any process, the two share its database.
///
/// `settings` is NULL, or names and values as in redis.conf, by turns and ending with NULL:
/// `{"maxmemory", "64mb", NULL}`. The library keeps none of the strings. Four more names are for
/// a folder: "exclusive" and "read-only", which take "yes" or "no", and the "username" and
/// "password" for a server that holds it.
///
/// # Safety
/// Each pointer is NULL or valid, and each string ends with a zero byte.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ruddle_open(
    path: *const c_char,
    settings: *const *const c_char,
    connection: *mut *mut Connection,
) -> Status {
    let open = || {
        // SAFETY: the caller passes null, or C strings that end with a null pointer.
        let (config, options) = unsafe { arguments::config(settings) }?;
        // SAFETY: the caller passes null or a C string.
        let path = (!path.is_null()).then(|| unsafe { CStr::from_ptr(path) }.to_bytes());
        let database = match path {
            None | Some(b":memory:") if options != OpenOptions::default() => {
                return Err(Failure::invalid("exclusive, read-only and a login need a folder"));
            }
            None | Some(b":memory:") => Database::in_memory(config)?,
            Some(b"") => return Err(Failure::invalid("path is empty: pass a folder, or NULL")),
            Some(folder) => Database::open_with(OsStr::from_bytes(folder), config, options)?,
        };
        let (socket_path, port_password) = Default::default();
        Connection::create(Arc::new(Opened { database, socket_path, port_password }))
    };
    // SAFETY: the caller passes null, or a place for a pointer.
    unsafe { report_into(connection, "connection", ptr::null_mut(), open) }
}

/// Stores in `*other` a new connection to the same database, or NULL on failure. It starts in
/// database 0. The caller owns it, and may close the two in any order. Any thread may call this.
///
/// # Safety
/// Each pointer is NULL or valid.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ruddle_connect(
    connection: *mut Connection,
    other: *mut *mut Connection,
) -> Status {
    // SAFETY: the caller passes null or an open connection.
    let connect = || Connection::create(Arc::clone(&unsafe { Connection::at(connection) }?.opened));
    // SAFETY: the caller passes null, or a place for a pointer.
    unsafe { report_into(other, "other", ptr::null_mut(), connect) }
}

/// Ends a connection and frees it, whatever the status. Replies stay valid, and closing NULL does
/// nothing. Any thread may call this.
///
/// Closing a database's last connection makes its data durable, closes its sockets and hands
/// its folder over. A failure then means that the latest changes may be lost.
///
/// # Safety
/// No other thread is using the connection, and none uses it afterwards.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ruddle_close(connection: *mut Connection) -> Status {
    report(|| {
        if connection.is_null() {
            return Ok(());
        }
        // SAFETY: `create` made this pointer from a box, and the caller gives it up.
        let connection = unsafe { Box::from_raw(connection) };
        let Connection { line, opened } = *connection;
        drop(line);
        Ok(Arc::into_inner(opened).map_or(Ok(()), |last| last.database.close())?)
    })
}

/// Moves the database's clock forward for good, so that a test need not sleep: keys expire and
/// blocked commands time out. In all it can move by a thousand years. Any thread may call this.
///
/// A folder keeps the real time of day, and has every deadline brought forward instead.
///
/// # Safety
/// `connection` is NULL or valid.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ruddle_advance(connection: *mut Connection, milliseconds: u64) -> Status {
    report(|| {
        // SAFETY: the caller passes null or an open connection.
        let database = &unsafe { Connection::at(connection) }?.opened.database;
        Ok(database.advance(Duration::from_millis(milliseconds))?)
    })
}
