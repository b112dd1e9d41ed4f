use std::collections::BTreeSet;

use crate::support::{Session, check};

#[test]
fn existence_type_and_deletion() {
    check(
        r#"
        SET s v => OK
        RPUSH l v => 1
        TYPE l => list
        TYPE none => none
        GET l => (error) WRONGTYPE Operation against a key holding the wrong kind of value
        EXISTS s s none => 2
        DBSIZE => 2
        DEL s none => 1
        UNLINK l => 1
        RANDOMKEY => nil
        "#,
    );
}

#[test]
fn renaming_and_copying_keep_the_deadline() {
    check(
        r#"
        SET a 1 EX 50 => OK
        SET b 2 => OK
        RENAMENX a b => 0
        RENAME a b => OK
        RENAME a b => (error) ERR no such key
        COPY b c => 1
        COPY b c => 0
        COPY b b => (error) ERR source and destination objects are the same
        INCR c => 2
        MGET a b c => [nil, "1", "2"]
        TTL c => 50
        +50001ms
        DBSIZE => 0
        "#,
    );
}

#[test]
fn databases_are_apart() {
    check(
        r#"
        MSET a 0 b 0 => OK
        MOVE a 1 => 1
        COPY b b DB 1 => 1
        MOVE b 1 => 0
        MOVE b 16 => (error) ERR DB index is out of range
        @other SELECT 1 => OK
        @other DBSIZE => 2
        SWAPDB 0 1 => OK
        @other KEYS * => ["b"]
        @other FLUSHDB => OK
        DBSIZE => 2
        FLUSHALL ASYNC => OK
        DBSIZE => 0
        "#,
    );
}

#[test]
fn scan_filters_by_pattern_and_type() {
    check(
        r#"
        MSET user:1 a other b => OK
        SADD user:2 a => 1
        SCAN 0 MATCH user:* TYPE set => ["0", ["user:2"]]
        KEYS o[a-z]?e\r => ["other"]
        SCAN x => (error) ERR invalid cursor
        SCAN 0 COUNT 0 => (error) ERR syntax error
        "#,
    );
}

#[test]
fn scan_returns_every_key_that_lives_through_it() {
    let mut session = Session::new();
    let names = |prefix: &'static str, count| (0..count).map(move |n| format!("{prefix}{n}"));
    let store =
        |prefix, count| format!("MSET {} v", names(prefix, count).collect::<Vec<_>>().join(" v "));
    session.call(&store("stays", 500));
    let (mut cursor, mut seen) = (String::from("0"), BTreeSet::new());
    for round in 0.. {
        let mut page = session.strings(&format!("SCAN {cursor} COUNT 100 MATCH stays*"));
        cursor = page.remove(0);
        seen.extend(page);
        if cursor == "0" {
            break;
        }
        session.call(&match round % 2 {
            0 => store("passes", 4_000),
            _ => format!("DEL {}", names("passes", 4_000).collect::<Vec<_>>().join(" ")),
        });
    }
    assert_eq!(seen, names("stays", 500).collect());
}

#[test]
fn idle_time_counts_from_the_last_use() {
    check(
        r#"
        SET k v => OK
        +5000ms
        TYPE k => string
        OBJECT IDLETIME k => 5
        TOUCH k => 1
        OBJECT IDLETIME k => 0
        OBJECT ENCODING none => nil
        OBJECT NOPE k => (error) ERR unknown subcommand 'NOPE'. Try OBJECT HELP.
        "#,
    );
}
