//! Sockets into a database, for hiredis and for other processes.

use std::ffi::{CString, c_char, c_int};
use std::os::fd::IntoRawFd;
use std::os::unix::ffi::OsStrExt;
use std::ptr;

use crate::connection::Connection;
use crate::status::{Failure, Status, report_into};

/// Stores in `*fd` a blocking socket that is connected to the database, or -1 on failure. It is a
/// new connection that speaks RESP2 at first and needs no password. Any thread may call this.
///
/// The caller owns it, and so does hiredis after `redisConnectFd`. It does not keep the database
/// open. Never pass that context to `redisReconnect`, which may dial a default TCP address, or to
/// `redisEnableKeepAlive`, which can break it.
///
/// # Safety
/// Each pointer is NULL or valid.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ruddle_connect_fd(connection: *mut Connection, fd: *mut c_int) -> Status {
    let connect = || {
        // SAFETY: the caller passes null or an open connection.
        let database = &unsafe { Connection::at(connection) }?.opened.database;
        Ok(database.connect_socket()?.into_raw_fd())
    };
    // SAFETY: the caller passes null, or a place for a number.
    unsafe { report_into(fd, "fd", -1, connect) }
}

/// Listens on a unix socket in a temporary folder that only this user can enter, and stores its
/// path in `*path`, or NULL on failure. Its clients need no password. Any thread may call this,
/// and later calls give the same path.
///
/// The database owns the string and the socket, which last until its last connection is closed.
///
/// # Safety
/// Each pointer is NULL or valid.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ruddle_listen(
    connection: *mut Connection,
    path: *mut *const c_char,
) -> Status {
    let listen = || {
        // SAFETY: the caller passes null or an open connection.
        let opened = &unsafe { Connection::at(connection) }?.opened;
        let path = CString::new(opened.database.socket_path()?.as_os_str().as_bytes());
        let path = path.map_err(|error| Failure::new(Status::RuddleSystemError, error))?;
        Ok(opened.socket_path.get_or_init(|| path).as_ptr())
    };
    // SAFETY: the caller passes null, or a place for a pointer.
    unsafe { report_into(path, "path", ptr::null(), listen) }
}

/// Listens on `port` of 127.0.0.1, or on any free one for 0, until the database is closed. Stores
/// the port in `*bound_port`, or 0 on failure. Any thread may call this.
///
/// Every user of the machine can reach it, so its clients are asked for `requirepass`, or without
/// one for the password that `ruddle_port_password` gives.
///
/// # Safety
/// Each pointer is NULL or valid.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ruddle_listen_tcp(
    connection: *mut Connection,
    port: c_int,
    bound_port: *mut c_int,
) -> Status {
    let listen = || {
        // SAFETY: the caller passes null or an open connection.
        let database = &unsafe { Connection::at(connection) }?.opened.database;
        let out_of_range = |_| Failure::invalid(format!("port is {port}, and not 0 to 65535"));
        let url = database.listen_tcp(port.try_into().map_err(out_of_range)?)?;
        let bound = url.rsplit(':').next().and_then(|port| port.parse().ok());
        Ok(bound.expect("the URL ends with the port"))
    };
    // SAFETY: the caller passes null, or a place for a number.
    unsafe { report_into(bound_port, "bound_port", 0, listen) }
}

/// Stores in `*password` the one that is made up for clients of `ruddle_listen_tcp`. That is NULL if
/// the database has a password of its own or `protected-mode no`, and on failure. Any thread may
/// call this.
///
/// The database owns the string, which lasts until its last connection is closed.
///
/// # Safety
/// Each pointer is NULL or valid.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ruddle_port_password(
    connection: *mut Connection,
    password: *mut *const c_char,
) -> Status {
    let find = || {
        // SAFETY: the caller passes null or an open connection.
        let opened = &unsafe { Connection::at(connection) }?.opened;
        let Some(digits) = opened.database.port_password()? else { return Ok(ptr::null()) };
        let text = || CString::new(digits).expect("it is hexadecimal");
        Ok(opened.port_password.get_or_init(text).as_ptr())
    };
    // SAFETY: the caller passes null, or a place for a pointer.
    unsafe { report_into(password, "password", ptr::null(), find) }
}
