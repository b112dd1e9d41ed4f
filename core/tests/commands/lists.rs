use crate::support::{Session, check, check_events};

/// Runs a transcript on inline lists, on small chunks, and on compressed ones.
#[track_caller]
fn check_each_form(transcript: &str) {
    for (size, depth) in [(-2, 0), (2, 0), (1, 1)] {
        let mut session = Session::new();
        session.call(&format!("CONFIG SET list-max-listpack-size {size}"));
        session.call(&format!("CONFIG SET list-compress-depth {depth}"));
        session.run(transcript);
    }
}

#[test]
fn pushes_and_pops_at_both_ends() {
    check_each_form(
        r#"
        LPUSHX q a => 0
        RPUSH q c 007 -12 => 3
        LPUSH q b a => 5
        RPUSHX q "" => 6
        LRANGE q 0 -1 => ["a", "b", "c", "007", "-12", ""]
        LPOP q => "a"
        RPOP q 2 => ["", "-12"]
        LPOP q 0 => []
        LLEN q => 3
        LPOP q 9223372036854775807 => ["b", "c", "007"]
        EXISTS q => 0
        LPOP q => nil
        LPOP q -1 => (error) ERR value is out of range, must be positive
        RPOP q 1 2 => (error) ERR wrong number of arguments for 'rpop' command
        "#,
    );
}

#[test]
fn reads_by_index() {
    check_each_form(
        r#"
        RPUSH l a b c d e => 5
        LINDEX l 3 => "d"
        LINDEX l -5 => "a"
        LINDEX l 5 => nil
        LINDEX l -9223372036854775808 => nil
        LINDEX l x => (error) ERR value is not an integer or out of range
        LINDEX missing x => nil
        LRANGE l 1 -2 => ["b", "c", "d"]
        LRANGE l -100 0 => ["a"]
        LRANGE l 3 1 => []
        LRANGE missing 0 -1 => []
        "#,
    );
}

#[test]
fn lpos_finds_elements() {
    check_each_form(
        r#"
        RPUSH l a 1 c 1 e 1 => 6
        LPOS l 1 => 1
        LPOS l 01 => nil
        LPOS l 1 RANK 2 => 3
        LPOS l 1 COUNT 0 => [1, 3, 5]
        LPOS l 1 RANK -2 COUNT 5 => [3, 1]
        LPOS l 1 RANK -1 COUNT 0 MAXLEN 3 => [5, 3]
        LPOS missing a COUNT 1 => []
        LPOS l a COUNT -1 => (error) ERR COUNT can't be negative
        LPOS l a MAXLEN -1 => (error) ERR MAXLEN can't be negative
        LPOS l a RANK => (error) ERR syntax error
        "#,
    );
}

#[test]
fn edits_the_inside() {
    check_each_form(
        r#"
        RPUSH l x a x b x => 5
        LINSERT l BEFORE x first => 6
        LINSERT l AFTER b x => 7
        LINSERT l AFTER nowhere x => -1
        LINSERT missing AFTER a x => 0
        LSET l -3 B => OK
        LSET l 7 v => (error) ERR index out of range
        LSET missing 0 v => (error) ERR no such key
        LRANGE l 0 -1 => ["first", "x", "a", "x", "B", "x", "x"]
        LREM l -1 x => 1
        LREM l 2 x => 2
        LRANGE l 0 -1 => ["first", "a", "B", "x"]
        LTRIM l 1 -2 => OK
        LREM l 0 a => 1
        LRANGE l 0 -1 => ["B"]
        LTRIM l 1 0 => OK
        EXISTS l => 0
        "#,
    );
}

#[test]
fn moves_between_lists_and_within_one() {
    check_each_form(
        r#"
        RPUSH from a b c 4 => 4
        LMOVE from from LEFT RIGHT => "a"
        RPOPLPUSH from to => "a"
        LMOVE from to RIGHT RIGHT => "4"
        LRANGE to 0 -1 => ["a", "4"]
        SET text v => OK
        RPOPLPUSH from text => (error) WRONGTYPE Operation against a key holding the wrong kind of value
        RPOPLPUSH missing text => nil
        LMOVE from to UP LEFT => (error) ERR syntax error
        LMPOP 3 missing from text RIGHT COUNT 5 => ["from", ["c", "b"]]
        LMPOP 1 from LEFT => nil
        "#,
    );
}

#[test]
fn rotating_a_single_element_keeps_the_deadline() {
    check(
        r#"
        RPUSH l a => 1
        PEXPIRE l 500 => 1
        RPOPLPUSH l l => "a"
        PTTL l => 500
        "#,
    );
}

#[test]
fn changes_form_at_the_limit_and_back_at_half_of_it() {
    check(
        r#"
        CONFIG SET list-max-listpack-size 4 => OK
        RPUSH l a b c d => 4
        PEXPIRE l 500 => 1
        RPOPLPUSH l l => "d"
        OBJECT ENCODING l => "listpack"
        RPUSH l e => 5
        OBJECT ENCODING l => "quicklist"
        COPY l copy => 1
        RPOP l 2 => ["e", "c"]
        OBJECT ENCODING l => "quicklist"
        RPOP l => "b"
        OBJECT ENCODING l => "listpack"
        PTTL l => 500
        LRANGE copy 0 -1 => ["d", "a", "b", "c", "e"]
        "#,
    );
}

#[test]
fn a_huge_element_needs_the_large_form_only_while_it_is_there() {
    let huge = "x".repeat(100_000);
    check(&format!(
        r#"
        RPUSH l a b c => 3
        LSET l 1 {huge} => OK
        OBJECT ENCODING l => "quicklist"
        LRANGE l 0 -1 => ["a", "{huge}", "c"]
        LSET l 1 b => OK
        OBJECT ENCODING l => "listpack"
        "#
    ));
}

#[test]
fn one_push_may_bring_more_elements_than_an_inline_list_counts() {
    let empty_strings = r#""" "#.repeat(70_000);
    check(&format!("LPUSH l {empty_strings} => 70000\nLINDEX l 69999 => \"\""));
}

#[test]
fn waiters_are_served_in_order_of_arrival() {
    check(
        r#"
        @ann BLPOP other q 0 =>
        @bob BLMPOP 0 1 q RIGHT COUNT 2 =>
        @cat BRPOP q 0 =>
        RPUSH q a b c => 3
        @ann => ["q", "a"]
        @bob => ["q", ["c", "b"]]
        @cat =>
        effects => RPUSH q a b c; LPOP q; RPOP q 2
        "#,
    );
}

#[test]
fn a_served_move_wakes_the_next_waiter() {
    check(
        r#"
        @ann BRPOPLPUSH first second 0 =>
        @bob BLMOVE second third LEFT RIGHT 0 =>
        LPUSH first job => 1
        @ann => "job"
        @bob => "job"
        KEYS * => ["third"]
        effects => LPUSH first job; RPOPLPUSH first second; LMOVE second third LEFT RIGHT
        "#,
    );
}

#[test]
fn a_move_to_the_wrong_type_leaves_the_element_to_the_next_waiter() {
    check(
        r#"
        SET text v => OK
        @ann BRPOPLPUSH q text 0 =>
        @bob BLPOP q 0 =>
        LPUSH q job => 1
        @ann => (error) WRONGTYPE Operation against a key holding the wrong kind of value
        @bob => ["q", "job"]
        "#,
    );
}

#[test]
fn waits_end_at_their_timeout_and_never_begin_in_a_transaction() {
    check(
        r#"
        @ann BLPOP q 1.5 =>
        +1499ms
        @ann =>
        +2ms
        @ann => nil
        BLPOP q -1 => (error) ERR timeout is negative
        MULTI => OK
        BRPOP q 0 => QUEUED
        BLMOVE q r LEFT LEFT 0 => QUEUED
        EXEC => [nil, nil]
        "#,
    );
}

#[test]
fn what_changes_nothing_is_not_logged_and_only_ltrim_trips_watch() {
    check(
        r#"
        RPUSH l a => 1
        WATCH l => OK
        LREM l 0 b => 0
        LINSERT l BEFORE b c => -1
        LPOP l 0 => []
        MULTI => OK
        EXEC => []
        WATCH l => OK
        LTRIM l 0 -1 => OK
        MULTI => OK
        EXEC => nil
        effects => RPUSH l a
        "#,
    );
}

#[test]
fn changes_are_announced() {
    check_events(&[
        ("RPUSH l a b c d", "new rpush"),
        ("LPUSHX l e", "lpush"),
        ("LINSERT l AFTER a f", "linsert"),
        ("LSET l 0 g", "lset"),
        ("LREM l 0 g", "lrem"),
        ("LREM l 0 g", ""),
        ("LTRIM l 0 -1", "ltrim"),
        ("RPOPLPUSH l l", "lpush rpop"),
        ("BLMPOP 0 1 l RIGHT COUNT 4", "rpop"),
        ("LMOVE l other LEFT RIGHT", "new rpush lpop del"),
        ("BLPOP other 0", "lpop del"),
    ]);
}
