//! An index keeps up with the keys, whatever changes them.

use ruddle_core::{Peer, Reply};

use super::{fact, library};
use crate::scripts::timed_session;
use crate::support::Session;

fn add_books(session: &mut Session, count: usize) {
    for number in 0..count {
        session.call(&format!("HSET book:x{number} title \"common words and word{number}\""));
    }
}

fn used_memory(session: &mut Session) -> usize {
    session.info("used_memory_dataset").parse().unwrap()
}

#[test]
fn a_search_sees_the_writes_of_its_own_transaction_or_script() {
    library().run(
        r#"
        MULTI => OK
        HSET book:4 title fresh => QUEUED
        FT.SEARCH books fresh NOCONTENT => QUEUED
        RENAME film:1 book:4 => QUEUED
        FT.SEARCH books fresh NOCONTENT => QUEUED
        EXEC => [1, [1, "book:4"], OK, [0]]
        EVAL "redis.call('DEL', 'book:1') return redis.call('FT.SEARCH', 'books', 'running', 'NOCONTENT')" 0 => [1, "book:4"]
        "#,
    );
}

#[test]
fn what_has_expired_is_not_found_though_nothing_has_swept_it() {
    let mut session = library();
    session.run(
        r#"
        PEXPIRE book:1 100 => 1
        HPEXPIRE book:2 100 FIELDS 1 blurb => [1]
        HPEXPIRE book:3 200 FIELDS 2 title year => [1, 1]
        "#,
    );
    session.skip(101);
    session.run(
        r#"
        FT.SEARCH books water => [0]
        FT.SEARCH books * NOCONTENT SORTBY year => [2, "book:3", "book:2"]
        "#,
    );
    session.skip(100);
    assert_eq!(fact(&mut session, "books", "num_docs"), "1");
}

#[test]
fn a_flush_takes_the_indexes_and_a_swap_refills_them() {
    library().run(
        r#"
        @other SELECT 1 => OK
        @other FLUSHDB => OK
        @other HSET book:9 title elsewhere => 1
        FT.SEARCH books elsewhere => [0]
        SWAPDB 0 1 => OK
        FT.SEARCH books * NOCONTENT => [1, "book:9"]
        FLUSHDB => OK
        FT._LIST => []
        "#,
    );
}

#[test]
fn a_script_that_is_undone_leaves_the_indexes_as_they_were() {
    let mut session = timed_session();
    session.run(
        r#"
        HELLO 2 => […]
        FT.CREATE kept SCHEMA t TEXT => OK
        FT.ALIASADD alias kept => OK
        HSET a t old => 1
        CONFIG SET busy-reply-threshold 20 => OK
        "#,
    );
    for calls in ["'HSET', 'a', 't', 'new'", "'FLUSHALL'", "'FT.DROPINDEX', 'kept', 'DD'"] {
        let script =
            format!("redis.call({calls}) redis.call('FT.CREATE', 'new', 'SCHEMA', 't', 'TAG')");
        let reply = session.call(&format!("EVAL \"{script} while true do end\" 0"));
        assert!(matches!(reply, Reply::Error(_)), "{reply}");
        session.run("FT._LIST => [kept]\nFT.SEARCH alias old NOCONTENT => [1, \"a\"]");
    }
}

#[test]
fn a_query_never_sees_part_of_a_scan() {
    let mut session = Session::new();
    add_books(&mut session, 5000);
    session.run("HELLO 2 => […]\nFT.CREATE books SCHEMA title TEXT => OK");
    assert_eq!(fact(&mut session, "books", "indexing"), "1");

    // A client on a socket waits, while others are served.
    let remote = session.engine.connect(Peer::remote("127.0.0.1:1", "127.0.0.1:2"));
    session.engine.handle_input(remote, b"FT.SEARCH books common LIMIT 0 0\r\nPING\r\n");
    session.run("DEL book:x0 book:x1 book:x2 => 3\nHSET late title common => 1");
    assert_eq!(session.engine.output(remote), b"");
    session.advance(0);
    assert_eq!(session.engine.output(remote), b"*1\r\n:4998\r\n+PONG\r\n");
    assert_eq!(fact(&mut session, "books", "percent_indexed"), "1");

    session
        .run("FT.CREATE again SCHEMA title TEXT => OK\nFT.SEARCH again common LIMIT 0 0 => [4998]");
}

#[test]
fn a_temporary_index_goes_with_its_documents_once_it_is_idle() {
    library().run(
        r#"
        FT.CREATE films PREFIX 1 film: TEMPORARY 10 SCHEMA title TEXT => OK
        +9000ms
        FT.SEARCH films water LIMIT 0 0 => [1]
        +9000ms
        EXISTS film:1 => 1
        effects => …
        +1000ms
        effects => MULTI; DEL film:1; …; EXEC
        FT._LIST => [books]
        "#,
    );
}

#[test]
fn time_as_a_replica_does_not_count_as_idle() {
    let mut session = library();
    session.run("FT.CREATE films PREFIX 1 film: TEMPORARY 10 SCHEMA title TEXT => OK");
    // Nothing here answers a request to dial.
    session.run("REPLICAOF 127.0.0.1 1 => OK");
    session.engine.handle_timeout();
    session.skip(60_000);
    session.run("REPLICAOF NO ONE => OK\n+9000ms\nEXISTS film:1 => 1\n+1000ms\nEXISTS film:1 => 0");
}

#[test]
fn an_index_counts_as_memory_and_gives_it_back() {
    let mut session = Session::new();
    add_books(&mut session, 4000);
    let of_keys = used_memory(&mut session);
    session.run("HELLO 2 => […]\nFT.CREATE books SCHEMA title TEXT => OK\n+0ms");
    let with_index = used_memory(&mut session);
    assert!(with_index > of_keys + 4000 * 50, "{of_keys} {with_index}");

    // With half the memory, about half the documents stay.
    let limit = session.info("used_memory").parse::<usize>().unwrap() - with_index / 2;
    session
        .run(&format!("CONFIG SET maxmemory-policy allkeys-random maxmemory {limit} => OK\n+0ms"));
    let kept: usize = session.call("DBSIZE").to_string().parse().unwrap();
    assert!((1000..2300).contains(&kept), "{kept}");
    session.run(&format!(
        "FT.SEARCH books common LIMIT 0 0 => [{kept}]\nFT.DROPINDEX books => OK\n+0ms"
    ));
    assert!(used_memory(&mut session) < of_keys * 2 / 3);
}

#[test]
fn a_query_that_takes_too_long_fails() {
    let mut session = library();
    add_books(&mut session, 3000);
    let query = ["*ord*"; 20].join(" ");
    session.run(&format!(
        "FT.SEARCH books \"{query}\" LIMIT 0 0 TIMEOUT 1 => (error) SEARCH_TIMEOUT Timeout limit was reached
        FT.SEARCH books \"{query}\" LIMIT 0 0 TIMEOUT 0 => [3000]"
    ));

    session.call(&format!("HSET book:1 cover {}", "x".repeat(100_000)));
    let names: String = (0..50).map(|number| format!(" cover AS c{number}")).collect();
    session.run(&format!(
        "FT.SEARCH books running TIMEOUT 1 RETURN 150{names} => (error) SEARCH_TIMEOUT …"
    ));
}
