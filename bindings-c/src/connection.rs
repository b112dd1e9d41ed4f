//! Opening, calling and closing.

use std::ffi::c_char;
use std::ptr;
use std::sync::Mutex;

use ruddle_server::{Database, Error};

use crate::arguments;
use crate::reply::Reply;
use crate::status::{Failure, Status, report};

/// A connection to a database, with its own SELECT, MULTI and WATCH. A database lives as long as
/// it has a connection.
///
/// Threads may share a connection. Their calls then take turns, so one that blocks holds up the
/// others, and they share its SELECT, MULTI and WATCH.
pub struct Connection(Mutex<ruddle_server::Connection>);

/// Opens a database, and stores a connection to it in `*connection`, or NULL on failure. The
/// caller owns the connection, and ends it with `ruddle_close`. Any thread may call this.
///
/// A NULL `path` makes a new database in memory. A folder gives `RUDDLE_UNSUPPORTED`.
///
/// `settings` is NULL, or names and values as in redis.conf, by turns and ending with NULL:
/// `{"databases", "4", NULL}`. The library keeps none of the strings.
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
        if !path.is_null() {
            let message = "saving to a folder is not supported: pass a NULL path";
            return Err(Failure::new(Status::RuddleUnsupported, message));
        }
        // SAFETY: the caller passes null, or C strings that end with a null pointer.
        let config = unsafe { arguments::config(settings) }?;
        Ok(Connection(Mutex::new(Database::in_memory(config)?.connect()?)))
    };
    // SAFETY: the caller passes null, or a place for a pointer.
    unsafe { hand_over(connection, "connection", open) }
}

/// Runs the command whose `argc` words are in `argv`, and waits for it if it blocks. Stores its
/// reply in `*reply`, or NULL on failure. The caller owns the reply, and frees it with
/// `ruddle_reply_free`. The library keeps none of the arguments. Any thread may call this.
///
/// `lengths` gives each word's size in bytes. If it is NULL, the words are C strings.
///
/// A command that Redis would refuse gives `RUDDLE_OK`, and a reply of type `RUDDLE_TYPE_ERROR`.
///
/// # Safety
/// Each pointer is NULL or valid, and both arrays have `argc` entries.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ruddle_call(
    connection: *mut Connection,
    argc: usize,
    argv: *const *const c_char,
    lengths: *const usize,
    reply: *mut *mut Reply,
) -> Status {
    let call = || {
        // SAFETY: the caller passes null or an open connection, which is only ever shared.
        let connection = unsafe { connection.as_ref() };
        let connection = connection.ok_or_else(|| Failure::null("connection"))?;
        // SAFETY: the caller passes arrays of `argc` entries, which outlive this call.
        let words = unsafe { arguments::words(argc, argv, lengths) }?;
        let answer = connection.0.lock().map_err(|_| Error::Panicked)?.call(&words)?;
        Reply::new(answer)
    };
    // SAFETY: the caller passes null, or a place for a pointer.
    unsafe { hand_over(reply, "reply", call) }
}

/// Ends a connection and frees it, and its database with it if it was the last. Replies stay
/// valid. It is freed whatever the status, and closing NULL does nothing.
///
/// # Safety
/// No other thread is using the connection, and none uses it afterwards.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ruddle_close(connection: *mut Connection) -> Status {
    report(|| {
        if !connection.is_null() {
            // SAFETY: `hand_over` made this pointer from a box, and the caller gives it up.
            drop(unsafe { Box::from_raw(connection) });
        }
        Ok(())
    })
}

/// Gives C the value that `make` returns, or a null pointer if it fails.
///
/// # Safety
/// `place` must be null or writable. It need not be initialised.
unsafe fn hand_over<T>(
    place: *mut *mut T,
    parameter: &str,
    make: impl FnOnce() -> Result<T, Failure>,
) -> Status {
    if place.is_null() {
        return report(|| Err(Failure::null(parameter)));
    }
    let mut made = ptr::null_mut();
    let status = report(|| make().map(|value| made = Box::into_raw(Box::new(value))));
    // SAFETY: `place` is not null, and so is writable.
    unsafe { place.write(made) };
    status
}
