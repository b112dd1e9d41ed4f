//! The embedded handle, from several threads.

use std::thread;
use std::time::{Duration, Instant};

use ruddle_server::{Config, Connection, Database, Error};

fn open() -> Database {
    Database::in_memory(Config::default()).unwrap()
}

fn call(connection: &mut Connection, line: &str) -> String {
    connection.call(&line.split(' ').collect::<Vec<_>>()).unwrap().to_string()
}

#[test]
fn threads_share_data_but_not_connection_state() {
    let database = open();
    let mut elsewhere = database.connect().unwrap();
    call(&mut elsewhere, "SELECT 1");
    thread::scope(|scope| {
        for _ in 0..8 {
            let mut connection = database.connect().unwrap();
            scope.spawn(move || (0..500).for_each(|_| _ = call(&mut connection, "INCR n")));
        }
    });
    assert_eq!(call(&mut database.connect().unwrap(), "GET n"), "\"4000\"");
    assert_eq!(call(&mut elsewhere, "GET n"), "nil");
}

#[test]
fn a_blocking_command_blocks_only_its_caller() {
    let database = open();
    let (mut waiter, mut producer) = (database.connect().unwrap(), database.connect().unwrap());
    assert_eq!(call(&mut waiter, "BLPOP q 0.01"), "nil");
    assert!(waiter.start(&["BLPOP", "q", "0"]).unwrap().is_none());
    assert_eq!(waiter.cancel().unwrap().to_string(), "nil");
    let waiting = thread::spawn(move || call(&mut waiter, "BLPOP q 0"));
    assert_eq!(call(&mut producer, "RPUSH q job"), "1");
    assert_eq!(waiting.join().unwrap(), r#"["q", "job"]"#);
}

#[test]
fn pushes_are_kept_apart_from_replies() {
    let mut connection = open().connect().unwrap();
    assert_eq!(call(&mut connection, "SUBSCRIBE news"), "nil");
    assert_eq!(call(&mut connection, "PUBLISH news hi"), "1");
    let pushes = std::iter::from_fn(|| connection.next_push(Duration::ZERO).unwrap());
    let pushes: Vec<_> = pushes.map(|push| push.to_string()).collect();
    assert_eq!(pushes, [r#">["subscribe", "news", 1]"#, r#">["message", "news", "hi"]"#]);
}

#[test]
fn a_connection_that_has_quit_says_so() {
    let mut connection = open().connect().unwrap();
    assert_eq!(call(&mut connection, "QUIT"), "OK");
    assert!(matches!(connection.call(&["PING"]), Err(Error::Closed)));
}

#[test]
fn a_raw_reply_is_one_frame_without_the_pushes_around_it() {
    let mut connection = open().connect().unwrap();
    assert_eq!(connection.start_raw(&[b"SUBSCRIBE", b"a"]).unwrap().unwrap(), b"_\r\n");
    assert_eq!(connection.start_raw(&[b"PUBLISH", b"a", b"hi"]).unwrap().unwrap(), b":1\r\n");
    let push = connection.next_push_raw(Duration::ZERO).unwrap().unwrap();
    assert_eq!(push, b">3\r\n$9\r\nsubscribe\r\n$1\r\na\r\n:1\r\n");
}

#[test]
fn a_value_is_lent_until_it_expires_or_the_database_closes() {
    let database = open();
    let mut connection = database.connect().unwrap();
    // A loan is refused whenever the clock is due a reading, which a command gives it.
    let mut borrow = || {
        (0..10_000).find_map(|_| {
            _ = connection.call(&["PING"]);
            connection.lend_string(b"k", |value| value.map(<[u8]>::to_vec))
        })
    };
    call(&mut database.connect().unwrap(), "SET k v EX 600");
    assert_eq!(borrow(), cfg!(target_os = "linux").then(|| Some(b"v".to_vec())));
    database.advance(Duration::from_secs(601)).unwrap();
    assert_eq!(borrow(), cfg!(target_os = "linux").then_some(None));
    database.close().unwrap();
    assert_eq!(borrow(), None);
}

#[test]
fn reads_in_quick_succession_see_a_key_expire() {
    let database = open();
    let mut connection = database.connect().unwrap();
    call(&mut connection, "SET far v EX 60");
    assert_eq!(call(&mut connection, "GET far"), "\"v\"");
    database.advance(Duration::from_secs(61)).unwrap();
    assert_eq!(call(&mut connection, "GET far"), "nil");

    call(&mut connection, "SET near v PX 150");
    let past_deadline = Instant::now() + Duration::from_millis(152);
    while Instant::now() < past_deadline {
        call(&mut connection, "GET near");
    }
    assert_eq!(call(&mut connection, "GET near"), "nil");
}
