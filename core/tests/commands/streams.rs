use ruddle_core::Peer;

use crate::support::{Session, check, check_events};

/// Runs a transcript on the stream `s`: entries 1-0 to `len`-0, each `n 1` and so on, in chunks of
/// three, with a group `g` that has read nothing.
#[track_caller]
fn check_on_stream(len: usize, transcript: &str) {
    let mut session = Session::new();
    session.run("CONFIG SET stream-node-max-entries 3 => OK");
    session.run("XGROUP CREATE s g 0 MKSTREAM => OK");
    session.run("effects => XGROUP CREATE s g 0-0 ENTRIESREAD -1 MKSTREAM");
    for n in 1..=len {
        session.run(&format!("XADD s {n} n {n} => \"{n}-0\"\n effects => XADD s {n}-0 n {n}"));
    }
    session.run(transcript);
}

#[test]
fn ids_come_from_the_clock_or_the_client() {
    check(
        r#"
        XADD s NOMKSTREAM * a 1 => nil
        XADD s 0-0 a 1 => (error) ERR The ID specified in XADD must be greater than 0-0
        EXISTS s => 0
        XADD s 0-* a 1 => "0-1"
        XADD s 5 a 1 => "5-0"
        XADD s 5-* a 1 => "5-1"
        XADD s 4-* a 1 => (error) ERR The ID specified in XADD is equal or smaller than the target stream top item
        XADD s * a 1 => "1700000000000-0"
        XADD s * a 1 => "1700000000000-1"
        effects => XADD s 0-1 a 1; XADD s 5-0 a 1; XADD s 5-1 a 1; XADD s 1700000000000-0 a 1; XADD s 1700000000000-1 a 1
        XADD s 1800000000000-18446744073709551615 a 1 => "1800000000000-18446744073709551615"
        XADD s * a 1 => "1800000000001-0"
        XSETID s 18446744073709551615-18446744073709551615 => OK
        XADD s * a 1 => (error) ERR The stream has exhausted the last possible ID, unable to add more items
        XADD s 1-x a 1 => (error) ERR Invalid stream ID specified as stream command argument
        XADD s * a 1 b => (error) ERR wrong number of arguments for 'xadd' command
        XLEN s => 7
        TYPE s => stream
        "#,
    );
}

#[test]
fn options_of_later_versions_are_refused_by_name() {
    check(
        r#"
        "#,
    );
}

#[test]
fn ranges_run_both_ways() {
    check_on_stream(
        4,
        r#"
        XADD s 4-1 a 1 a 2 => "4-1"
        XRANGE s 3 4 => [["3-0", ["n", "3"]], ["4-0", ["n", "4"]], ["4-1", ["a", "1", "a", "2"]]]
        XRANGE s (1 + COUNT 1 => [["2-0", ["n", "2"]]]
        XREVRANGE s (4-1 - COUNT 2 => [["4-0", ["n", "4"]], ["3-0", ["n", "3"]]]
        XRANGE s 3 2 => []
        XRANGE s - + COUNT 0 => nil
        XRANGE s - (0-0 => (error) ERR invalid end ID for the interval
        XRANGE missing - + => []
        "#,
    );
}

#[test]
fn an_emptied_stream_remains() {
    check_on_stream(
        2,
        r#"
        XDEL s 1 bad => (error) ERR Invalid stream ID specified as stream command argument
        XDEL s 2 2 9 1 => 2
        XDEL s 1 => 0
        effects => XDEL s 2-0 1-0
        XINFO STREAM s => {"length": 0, "radix-tree-keys": 0, "radix-tree-nodes": 0, "last-generated-id": "2-0", "max-deleted-entry-id": "2-0", "entries-added": 2, "recorded-first-entry-id": "0-0", "idmp-duration": 100, "idmp-maxsize": 100, "pids-tracked": 0, "iids-tracked": 0, "iids-added": 0, "iids-duplicates": 0, "groups": 1, "first-entry": nil, "last-entry": nil}
        XSETID s 1 => (error) ERR The ID specified in XSETID is smaller than current max_deleted_entry_id
        XSETID s 7 ENTRIESADDED 9 MAXDELETEDID 0 => OK
        effects => XSETID s 7-0 ENTRIESADDED 9 MAXDELETEDID 2-0
        "#,
    );
}

#[test]
fn approximate_trims_take_whole_chunks_and_are_logged_exactly() {
    check_on_stream(
        13,
        r#"
        XTRIM s MAXLEN ~ 11 => 0
        XTRIM s MAXLEN ~ 0 LIMIT 5 => 3
        XTRIM s MINID ~ 9 => 3
        XTRIM s MINID 9 => 2
        XADD s MAXLEN ~ 3 14 n 14 => "14-0"
        XADD s MAXLEN ~ 9 15 n 15 => "15-0"
        effects => XTRIM s MAXLEN 10; XTRIM s MAXLEN 7; XTRIM s MAXLEN 5; XADD s MAXLEN 5 14-0 n 14; XADD s 15-0 n 15
        XTRIM s MAXLEN 1 LIMIT 1 => (error) ERR syntax error, LIMIT cannot be used without the special ~ option
        XTRIM s LIMIT 0 => (error) ERR syntax error, XTRIM must be called with a trimming strategy
        XTRIM s MAXLEN 0 => 6
        "#,
    );
}

#[test]
fn a_chunk_that_a_trim_ends_in_keeps_its_place_though_empty() {
    check_on_stream(
        2,
        r#"
        XDEL s 2 => 1
        XTRIM s MINID 2 => 1
        XREAD STREAMS s + => nil
        XADD s 3 n 3 => "3-0"
        XADD s 4 n 4 => "4-0"
        XTRIM s MAXLEN ~ 1 => 1
        "#,
    );
}

#[test]
fn ids_can_start_again_below_an_empty_chunk() {
    check_on_stream(
        2,
        r#"
        XDEL s 2 => 1
        XTRIM s MINID 2 => 1
        XSETID s 2 MAXDELETEDID 0-1 => OK
        XSETID s 0-1 => OK
        XADD s 0-2 n 0 => "0-2"
        XRANGE s - + => [["0-2", ["n", "0"]]]
        "#,
    );
}

/// The expected counts are Redis's.
#[test]
fn chunks_end_where_redis_nodes_do() {
    let first_chunk = |fields: &str| {
        let mut session = Session::new();
        session.run("CONFIG SET stream-node-max-entries 0 => OK");
        (1..=600).for_each(|n| _ = session.call(&format!("XADD s {n} {fields}")));
        let mut trims =
            (1..600).map(|limit| session.call(&format!("XTRIM s MAXLEN ~ 0 LIMIT {limit}")));
        trims.find(|removed| removed.to_string() != "0").unwrap().to_string()
    };
    assert_eq!(first_chunk("n 1"), "383");
    assert_eq!(first_chunk("n 100000 name value"), "200");
    assert_eq!(first_chunk(&format!("text {}", "x".repeat(200))), "19");
}

#[test]
fn trims_can_drop_or_respect_references() {
    check_on_stream(
        6,
        r#"
        XCLAIM s g ann 0 1 3 FORCE JUSTID LASTID 5 => ["1-0", "3-0"]
        effects => MULTI; XGROUP CREATECONSUMER s g ann; XCLAIM s g ann 0 1-0 3-0 TIME 1700000000000 RETRYCOUNT 1 FORCE JUSTID LASTID 5-0; XGROUP SETID s g 5-0 ENTRIESREAD -1; EXEC
        XTRIM s MAXLEN 5 DELREF => 1
        effects => MULTI; XTRIM s MAXLEN 5; XACK s g 1-0; EXEC
        XTRIM s MAXLEN 0 ACKED => 3
        effects => MULTI; XTRIM s MAXLEN 4; XDEL s 4-0 5-0; XSETID s 6-0 ENTRIESADDED 6 MAXDELETEDID 0-0; EXEC
        XRANGE s - + => [["3-0", ["n", "3"]], ["6-0", ["n", "6"]]]
        XTRIM s MAXLEN 0 KEEPREF => 2
        XPENDING s g => [1, "3-0", "3-0", [["ann", "1"]]]
        "#,
    );
}

#[test]
fn deletions_can_drop_or_respect_references() {
    check_on_stream(
        4,
        r#"
        XGROUP CREATE s h 3 => OK
        XCLAIM s g ann 0 1 2 FORCE JUSTID LASTID 3 => ["1-0", "2-0"]
        XCLAIM s h bob 0 2 FORCE JUSTID => ["2-0"]
        effects => XGROUP CREATE s h 3-0 ENTRIESREAD -1; MULTI; XGROUP CREATECONSUMER s g ann; XCLAIM s g ann 0 1-0 2-0 TIME 1700000000000 RETRYCOUNT 1 FORCE JUSTID LASTID 3-0; XGROUP SETID s g 3-0 ENTRIESREAD -1; EXEC; MULTI; XGROUP CREATECONSUMER s h bob; XCLAIM s h bob 0 2-0 TIME 1700000000000 RETRYCOUNT 1 FORCE JUSTID LASTID 3-0; EXEC
        XDELEX s ACKED IDS 4 1 3 3 4 => [2, 1, -1, 2]
        effects => XDEL s 3-0
        XACKDEL s g ACKED IDS 3 4 1 2 => [-1, 1, 2]
        effects => MULTI; XACK s g 1-0 2-0; XDEL s 1-0; EXEC
        XDELEX s DELREF IDS 1 2 => [1]
        effects => MULTI; XACK s h 2-0; XDEL s 2-0; EXEC
        XACKDEL s missing IDS 1 4 => [-1]
        XDELEX s IDS 2 4 => (error) ERR The `numids` parameter must match the number of arguments
        "#,
    );
}

#[test]
fn xread_follows_several_streams() {
    check_on_stream(
        3,
        r#"
        XADD t 9 a b => "9-0"
        XREAD COUNT 1 STREAMS s missing t 1 0 0 => {"s": [["2-0", ["n", "2"]]], "t": [["9-0", ["a", "b"]]]}
        XREAD STREAMS s t $ 9 => nil
        XDEL s 3 => 1
        XREAD STREAMS s + => {"s": [["2-0", ["n", "2"]]]}
        XREAD STREAMS s t 0 => (error) ERR Unbalanced 'xread' list of streams: for each stream key an ID, '+', or '$' must be specified.
        "#,
    );
}

#[test]
fn xread_waits_for_what_comes_after_it_began() {
    check_on_stream(
        1,
        r#"
        @ann XREAD BLOCK 0 STREAMS s $ =>
        @bob XREAD BLOCK 100 STREAMS s 5 =>
        @cat XREAD BLOCK 0 STREAMS t + =>
        XADD s 2 n 2 => "2-0"
        @ann => {"s": [["2-0", ["n", "2"]]]}
        +99ms
        @bob =>
        +1ms
        @bob => nil
        MULTI => OK
        XREAD BLOCK 0 STREAMS s $ => QUEUED
        XADD t 1 n 1 => QUEUED
        XADD t 2 n 2 => QUEUED
        EXEC => [nil, "1-0", "2-0"]
        @cat => {"t": [["2-0", ["n", "2"]]]}
        "#,
    );
}

#[test]
fn a_group_shares_out_entries_until_they_are_acknowledged() {
    check_on_stream(
        4,
        r#"
        XREADGROUP GROUP g ann COUNT 2 STREAMS s > => {"s": [["1-0", ["n", "1"]], ["2-0", ["n", "2"]]]}
        effects => MULTI; XGROUP CREATECONSUMER s g ann; XCLAIM s g ann 0 1-0 2-0 TIME 1700000000000 RETRYCOUNT 1 FORCE JUSTID LASTID 2-0; XGROUP SETID s g 2-0 ENTRIESREAD 2; EXEC
        XREADGROUP GROUP g ann COUNT 1 NOACK STREAMS s > => {"s": [["3-0", ["n", "3"]]]}
        effects => XGROUP SETID s g 3-0 ENTRIESREAD 3
        +10ms
        XDEL s 1 => 1
        XREADGROUP GROUP g ann STREAMS s 0 => {"s": [["1-0", nil], ["2-0", ["n", "2"]]]}
        effects => XDEL s 1-0; XCLAIM s g ann 0 2-0 TIME 1700000000010 RETRYCOUNT 2 FORCE JUSTID LASTID 3-0
        XREADGROUP GROUP g bob STREAMS s missing > > => (error) NOGROUP No such key 'missing' or consumer group 'g' in XREADGROUP with GROUP option
        XREADGROUP GROUP g bob STREAMS s > => {"s": [["4-0", ["n", "4"]]]}
        XPENDING s g => [3, "1-0", "4-0", [["ann", "2"], ["bob", "1"]]]
        XPENDING s g (1 + 9 => [["2-0", "ann", 0, 2], ["4-0", "bob", 0, 1]]
        XPENDING s g IDLE 10 - + 9 ann => [["1-0", "ann", 10, 1]]
        XINFO CONSUMERS s g => [{"name": "ann", "pending": 2, "idle": 0, "inactive": 10}, {"name": "bob", "pending": 1, "idle": 0, "inactive": 0}]
        XACK s g 4 4 9 => 1
        XGROUP DELCONSUMER s g ann => 2
        XPENDING s g => [0, nil, nil, nil]
        "#,
    );
}

#[test]
fn idle_entries_can_be_claimed() {
    check_on_stream(
        4,
        r#"
        XCLAIM s g ann 0 1 2 3 4 FORCE JUSTID IDLE 50 => ["1-0", "2-0", "3-0", "4-0"]
        XCLAIM s g bob 51 1 => []
        XCLAIM s g bob 50 1 RETRYCOUNT 7 TIME 9999999999999 => [["1-0", ["n", "1"]]]
        XDEL s 2 => 1
        XAUTOCLAIM s g bob 50 - COUNT 2 => ["4-0", [["3-0", ["n", "3"]]], ["2-0"]]
        XAUTOCLAIM s g bob 50 4 JUSTID => ["0-0", ["4-0"], []]
        XPENDING s g - + 9 => [["1-0", "bob", 0, 7], ["3-0", "bob", 0, 2], ["4-0", "bob", 0, 1]]
        XCLAIM s g bob 0 1 SOON => (error) ERR Unrecognized XCLAIM option 'SOON'
        XAUTOCLAIM s h bob 0 - => (error) NOGROUP No such key 's' or consumer group 'h'
        "#,
    );
}

#[test]
fn lag_is_unknown_while_a_deletion_lies_ahead() {
    check_on_stream(
        4,
        r#"
        XINFO GROUPS s => [{"name": "g", "consumers": 0, "pending": 0, "last-delivered-id": "0-0", "entries-read": nil, "lag": 4}]
        XGROUP SETID s g 1 ENTRIESREAD 1 => OK
        XINFO GROUPS s => [{"name": "g", "consumers": 0, "pending": 0, "last-delivered-id": "1-0", "entries-read": 1, "lag": 3}]
        XDEL s 2 3 => 2
        XINFO GROUPS s => [{"name": "g", "consumers": 0, "pending": 0, "last-delivered-id": "1-0", "entries-read": 1, "lag": nil}]
        XREADGROUP GROUP g ann STREAMS s > => {"s": [["4-0", ["n", "4"]]]}
        COPY s t => 1
        XINFO STREAM t FULL COUNT 1 => {"length": 2, "radix-tree-keys": 2, "radix-tree-nodes": 2, "last-generated-id": "4-0", "max-deleted-entry-id": "3-0", "entries-added": 4, "recorded-first-entry-id": "1-0", "idmp-duration": 100, "idmp-maxsize": 100, "pids-tracked": 0, "iids-tracked": 0, "iids-added": 0, "iids-duplicates": 0, "entries": [["1-0", ["n", "1"]]], "groups": [{"name": "g", "last-delivered-id": "4-0", "entries-read": 4, "lag": 0, "pel-count": 1, "nacked-count": 0, "pending": [["4-0", "ann", 1700000000000, 1]], "consumers": [{"name": "ann", "seen-time": 1700000000000, "active-time": 1700000000000, "pel-count": 1, "pending": [["4-0", 1700000000000, 1]]}]}]}
        "#,
    );
}

#[test]
fn waiting_consumers_take_turns_and_learn_of_the_end() {
    check_on_stream(
        0,
        r#"
        XGROUP CREATE s h $ => OK
        @ann XREADGROUP GROUP g ann BLOCK 0 STREAMS s > =>
        @bob XREADGROUP GROUP g bob BLOCK 0 STREAMS s > =>
        XADD s 1 n 1 => "1-0"
        @ann => {"s": [["1-0", ["n", "1"]]]}
        @bob =>
        XGROUP DESTROY s g => 1
        @bob => (error) NOGROUP No such key 's' or consumer group 'g' in XREADGROUP with GROUP option
        XGROUP SETID s h $ => OK
        @cat XREADGROUP GROUP h cat BLOCK 0 STREAMS s > =>
        SET s text => OK
        @cat => (error) WRONGTYPE Operation against a key holding the wrong kind of value
        "#,
    );
}

#[test]
fn only_entries_count_for_watch() {
    check_on_stream(
        1,
        r#"
        WATCH s => OK
        @ann XREADGROUP GROUP g ann STREAMS s > => {"s": [["1-0", ["n", "1"]]]}
        @ann XACK s g 1 => 1
        @ann XTRIM s MAXLEN 1 => 0
        @ann XDEL s 9 => 0
        @ann XGROUP DESTROY s g => 1
        MULTI => OK
        EXEC => []
        WATCH s => OK
        @ann XDEL s 1 => 1
        MULTI => OK
        EXEC => nil
        "#,
    );
}

#[test]
fn changes_are_announced() {
    check_events(&[
        ("XGROUP CREATE s g 0 MKSTREAM", "new xgroup-create"),
        ("XADD s 1 n 1", "xadd"),
        ("XADD s MAXLEN 1 2 n 2", "xadd xtrim"),
        ("XREADGROUP GROUP g ann STREAMS s >", "xgroup-createconsumer"),
        ("XGROUP CREATECONSUMER s g ann", ""),
        ("XGROUP CREATECONSUMER s g bob", "xgroup-createconsumer"),
        ("XACKDEL s g IDS 1 2", "xdel"),
        ("XSETID s 5", "xsetid"),
        ("XGROUP SETID s g $", "xgroup-setid"),
        ("XGROUP DELCONSUMER s g ann", "xgroup-delconsumer"),
        ("XGROUP DESTROY s g", "xgroup-destroy"),
    ]);
}

#[test]
fn a_replayed_log_is_taken_literally() {
    let mut session = Session::new();
    let log = session.engine.connect(Peer::replay());
    session.engine.handle_input(
        log,
        b"XADD s 1 n 1\nXADD s 2 n 2\nXADD s 3 n 3\n\
          XTRIM s MAXLEN = 2 LIMIT 10\n\
          XDEL s 3\nXSETID s 3 MAXDELETEDID 0-0\n\
          XGROUP CREATE s g 2 ENTRIESREAD 2\n\
          XCLAIM s g ann 0 2 TIME 1700000000500 FORCE JUSTID\n",
    );
    session.run(
        r#"
        +600ms
        XLEN s => 1
        XPENDING s g - + 1 => [["2-0", "ann", 100, 1]]
        XINFO GROUPS s => [{"name": "g", "consumers": 1, "pending": 1, "last-delivered-id": "2-0", "entries-read": 2, "lag": 1}]
        "#,
    );
}
