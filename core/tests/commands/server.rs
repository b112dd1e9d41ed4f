use crate::support::{Session, check};

#[test]
fn settings_change_together_or_not_at_all() {
    check(
        r#"
        CONFIG SET hash-max-ziplist-entries 7 proto-max-bulk-len 1mb => OK
        CONFIG SET hash-max-listpack-entries 9 maxclients none => (error) ERR CONFIG SET failed (possibly related to argument 'maxclients') - argument couldn't be parsed into an integer
        CONFIG GET HASH-MAX-*-ENTRIES => {"hash-max-listpack-entries": "7", "hash-max-ziplist-entries": "7"}
        CONFIG SET databases 1 => (error) ERR CONFIG SET failed (possibly related to argument 'databases') - can't set immutable config
        CONFIG SET nope 1 => (error) ERR Unknown option or number of arguments for CONFIG SET - 'nope'
        "#,
    );
}

#[test]
fn info_counts_what_happened() {
    let mut session = Session::new();
    session.run("SET a v EX 10 => OK \n SET b v => OK \n MGET a c d => [\"v\", nil, nil]");
    session.call("INCR a");
    session.call("INCR");
    assert_eq!(session.info("db0"), "keys=2,expires=1,avg_ttl=10000,subexpiry=0");
    assert_eq!(session.info("keyspace_misses"), "2");
    assert_eq!(session.info("errorstat_ERR"), "count=2");
    assert_eq!(session.info("cmdstat_incr"), "calls=1,rejected_calls=1,failed_calls=1");
    session.run("CONFIG RESETSTAT => OK");
    assert_eq!(session.info("cmdstat_incr"), "(absent)");
}

#[test]
fn memory_is_counted_in_and_out() {
    let mut session = Session::new();
    let words = (0..600).map(|n| format!("{n} member{n}")).collect::<Vec<_>>().join(" ");
    for command in ["RPUSH list", "SADD set", "HSET hash", "ZADD zset", "XADD stream *"] {
        let before: usize = session.info("used_memory_dataset").parse().unwrap();
        session.call(&format!("{command} {words}"));
        let after: usize = session.info("used_memory_dataset").parse().unwrap();
        assert!((words.len() / 2..words.len() * 8).contains(&(after - before)), "{command}");
    }
    session.run("SET small value => OK \n MEMORY USAGE small => 16 \n DEL small => 1");
    session.run("SETRANGE string 5000 x => 5001 \n DEL list set hash zset stream string => 6");
    assert_eq!(session.info("used_memory_dataset"), "0");
}

#[test]
fn the_table_describes_itself() {
    check(
        r#"
        COMMAND GETKEYS MSETEX 2 a 1 b 2 NX => ["a", "b"]
        COMMAND GETKEYSANDFLAGS SET k v GET => [["k", ~[RW, access, update]]]
        COMMAND GETKEYS PING => (error) ERR The command has no key arguments
        COMMAND LIST FILTERBY PATTERN getr* => ["getrange"]
        COMMAND DOCS get => {"get": {"summary": "Returns a string.", "group": "string", "arguments": [{"name": "key", "type": "key"}]}}
        COMMAND INFO nope => [nil]
        "#,
    );
    assert_eq!(Session::new().strings("OBJECT HELP")[1], "ENCODING key");
}
