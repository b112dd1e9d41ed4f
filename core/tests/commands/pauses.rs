//! CLIENT PAUSE.

use crate::support::check;

#[test]
fn a_pause_of_writes_lets_reads_through_and_keeps_the_order() {
    check(
        r#"
        CLIENT PAUSE 1000 WRITE => OK
        @ann RPUSH l ann =>
        @bob RPUSH l bob =>
        @ann PING =>
        LLEN l => 0
        EVAL_RO "return 1" 0 => 1
        CLIENT UNPAUSE => OK
        @ann => 1; PONG
        LRANGE l 0 -1 => ["ann", "bob"]
        "#,
    );
}

#[test]
fn a_pause_gets_neither_shorter_nor_narrower() {
    check(
        r#"
        MULTI => OK
        CLIENT PAUSE 1000 ALL => QUEUED
        CLIENT PAUSE 10 WRITE => QUEUED
        SET k v => QUEUED
        EXEC => [OK, OK, OK]
        GET k =>
        +999ms
        @ =>
        +1ms
        @ => "v"
        CLIENT PAUSE -1 => (error) ERR timeout is negative
        CLIENT PAUSE 1 READ => (error) ERR CLIENT PAUSE mode must be WRITE or ALL
        "#,
    );
}

#[test]
fn nothing_reaches_the_log_during_a_pause() {
    check(
        r#"
        SET k v PX 10 => OK
        effects => SET k v PXAT 1700000000010
        @ann MULTI => OK
        @ann INCR n => QUEUED
        CLIENT PAUSE 1000 WRITE => OK
        @ann EXEC =>
        @bob EVAL "return 1" 0 =>
        +500ms
        GET k => nil
        effects =>
        +500ms
        @ann => [1]
        @bob => 1
        DBSIZE => 1
        "#,
    );
}

#[test]
fn a_client_that_is_killed_while_it_waits_writes_nothing() {
    check(
        r#"
        CLIENT PAUSE 1000 WRITE => OK
        @ann SET k v =>
        CLIENT UNBLOCK 2 => 0
        CLIENT KILL ID 2 => 1
        +1000ms
        GET k => nil
        "#,
    );
}
