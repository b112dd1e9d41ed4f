//! An embedded database among forks, signals and threads.

#![allow(unsafe_code, reason = "the standard library cannot fork")]

use std::io::Write;
use std::net::Shutdown;
use std::panic::{self, AssertUnwindSafe};

use ruddle_server::Error;

use crate::support::wait_until;
use crate::{call, connect_to, exchange, open};

/// Runs `test` in a forked child, which has one thread and signals of its own.
#[track_caller]
pub fn in_child(test: impl FnOnce()) {
    // What is set up once must not be caught half done by the fork.
    call(&open(), "PING");
    let mut status = 0;
    // SAFETY: the child takes no lock that another test may hold, and it never returns.
    unsafe {
        match libc::fork() {
            0 => libc::_exit(panic::catch_unwind(AssertUnwindSafe(test)).is_err().into()),
            child => assert_eq!(libc::waitpid(child, &mut status, 0), child),
        }
    }
    assert_eq!(status, 0, "the child's wait status");
}

#[test]
fn a_child_reaches_only_the_parent_and_leaves_it_whole() {
    let database = open();
    let path = database.socket_path().unwrap();
    let mut handles = Some((database.connect().unwrap(), database));
    in_child(|| {
        let (mut connection, database) = handles.take().unwrap();
        assert_eq!(connection.call(&["INCR", "n"]).unwrap().to_string(), "1");
        assert_eq!(database.socket_path().unwrap(), path);
        database.close().unwrap();
        drop((connection, database));
        exchange(&mut connect_to(&path), "SET from child\r\n", "+OK\r\n");
        assert_eq!(call(&open(), "GET from"), "nil");
    });
    exchange(&mut connect_to(&path), "GET from\r\nINCR n\r\n", "$5\r\nchild\r\n:2\r\n");
}

#[test]
fn a_child_never_uses_its_copy_of_a_database_that_does_not_listen() {
    let database = open();
    let mut connection = database.connect().unwrap();
    in_child(|| {
        assert!(matches!(connection.call(&["PING"]), Err(Error::Forked)));
        assert!(matches!(database.listen(), Err(Error::Forked)));
    });
}

#[test]
fn a_client_that_has_gone_raises_no_sigpipe() {
    in_child(|| {
        // SAFETY: this is how a C program starts.
        unsafe { libc::signal(libc::SIGPIPE, libc::SIG_DFL) };
        let database = open();
        let mut socket = database.connect_socket().unwrap();
        socket.shutdown(Shutdown::Read).unwrap();
        socket.write_all(b"INCR n\r\n").unwrap();
        wait_until("it was answered", || call(&database, "GET n") != "nil");
    });
}

#[test]
#[cfg(target_os = "linux")]
fn in_memory_a_thread_starts_with_the_first_deadline() {
    let thread_count = || std::fs::read_dir("/proc/self/task").unwrap().count();
    in_child(|| {
        let database = open();
        call(&database, "SET k v");
        assert_eq!(thread_count(), 1);
        call(&database, "EXPIRE k 100");
        assert_eq!(thread_count(), 2);
        drop(database);
        wait_until("it has ended", || thread_count() == 1);
    });
}
