//! The embedded handle in a folder.

use std::path::Path;
use std::{fs, thread};

use ruddle_server::{Database, Error, config_from_flags};

use crate::files::{copy_all, read_all};
use crate::support::{Server, folder};

pub fn open(folder: &Path, flags: &[&str]) -> Database {
    Database::open(folder, config_from_flags(flags).unwrap()).unwrap()
}

pub fn call(database: &Database, line: &str) -> String {
    database.connect().unwrap().call(&line.split(' ').collect::<Vec<_>>()).unwrap().to_string()
}

#[test]
fn it_takes_turns_with_the_server_on_one_folder() {
    let outer = folder();
    let folder = outer.path().join("made/on/demand");
    for round in [0, 2] {
        let database = open(&folder, &[]);
        assert_eq!(call(&database, "INCR n"), (round + 1).to_string());
        assert!(Server::refusal(&folder, &[]).contains("another writer"));
        drop(database);

        let server = Server::open(&folder, &[]);
        assert_eq!(server.call("INCR n"), (round + 2).to_string());
        assert_eq!(call(&open(&folder, &[]), "GET n"), server.call("GET n"));
        server.shut_down();
    }
}

#[test]
fn a_write_is_in_the_log_when_its_call_returns() {
    let (folder, crashed) = (folder(), folder());
    let database = open(folder.path(), &[]);
    call(&database, "SET a 1");
    copy_all(folder.path(), crashed.path());
    assert_eq!(call(&open(crashed.path(), &[]), "GET a"), r#""1""#);
    database.close().unwrap();
    assert!(!folder.path().join("dump.rdb").exists(), "the log is all that it needs");
}

#[test]
fn threads_wait_together_for_their_syncs() {
    let folder = folder();
    let database = open(folder.path(), &["--appendfsync", "always"]);
    let count = || (0..20).for_each(|_| assert!(call(&database, "INCR n").parse::<u8>().is_ok()));
    thread::scope(|scope| (0..4).for_each(|_| _ = scope.spawn(count)));
    drop(database);
    assert_eq!(call(&open(folder.path(), &[]), "GET n"), r#""80""#);
}

#[test]
fn storage_goes_on_while_the_program_is_elsewhere() {
    let folder = folder();
    let database = open(folder.path(), &["--save", "1", "1"]);
    call(&database, "SET a 1");
    crate::support::wait_until("the rule has fired", || folder.path().join("dump.rdb").exists());
}

#[test]
fn a_close_reports_a_failure_and_can_be_tried_again() {
    let folder = folder();
    let database = open(folder.path(), &["--appendonly", "no"]);
    call(&database, "SET a 1");
    let mut waiter = database.connect().unwrap();
    assert!(waiter.start(&["BLPOP", "q", "0"]).unwrap().is_none());

    let obstacle = folder.path().join("dump.rdb");
    fs::create_dir(&obstacle).unwrap();
    assert!(matches!(database.close(), Err(Error::Storage(_))));
    assert_eq!(call(&database, "GET a"), r#""1""#);
    fs::remove_dir(obstacle).unwrap();
    database.close().unwrap();

    assert!(matches!(waiter.finish(std::time::Duration::MAX), Err(Error::Closed)));
    assert!(matches!(database.connect(), Err(Error::Closed)));
    assert_eq!(call(&open(folder.path(), &[]), "GET a"), r#""1""#);
}

#[test]
fn in_memory_it_touches_no_file() {
    let folder = folder();
    let flags = ["--dir", folder.path().to_str().unwrap()];
    let database = Database::in_memory(config_from_flags(&flags).unwrap()).unwrap();
    assert_eq!(call(&database, "SET a 1"), "OK");
    assert_eq!(call(&database, "SAVE"), "OK");
    database.close().unwrap();
    assert!(read_all(folder.path()).is_empty());
}
