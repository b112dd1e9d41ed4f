use std::time::Duration;

use crate::support::{Session, check};

#[test]
fn waiters_are_served_in_order_of_arrival() {
    check(
        r#"
        @ann BLPOP other q 0 =>
        @bob BLPOP q q 0 =>
        @cyd BLPOP q 0 =>
        RPUSH q 1 2 => 2
        @ann => ["q", "1"]
        @bob => ["q", "2"]
        @cyd =>
        @ann BLPOP q 0 =>
        RPUSH q 3 => 1
        @cyd => ["q", "3"]
        @ann =>
        "#,
    );
}

#[test]
fn nobody_is_served_inside_a_transaction() {
    check(
        r#"
        @ann BLPOP q 0 =>
        MULTI => OK
        RPUSH q gone => QUEUED
        DEL q => QUEUED
        BLPOP q 0 => QUEUED
        RPUSH q kept => QUEUED
        LLEN q => QUEUED
        EXEC => [1, 1, nil, 1, 1]
        @ann => ["q", "kept"]
        effects => MULTI; RPUSH q gone; DEL q; RPUSH q kept; EXEC; LPOP q
        "#,
    );
}

#[test]
fn a_key_of_another_type_wakes_nobody_and_any_arrival_does() {
    check(
        r#"
        @ann BLPOP q 0 =>
        SET q text => OK
        @ann =>
        SELECT 1 => OK
        RPUSH q swapped => 1
        SWAPDB 0 1 => OK
        @ann => ["q", "swapped"]
        "#,
    );
}

#[test]
fn a_timeout_lets_the_pipeline_go_on() {
    check(
        r#"
        @ann BLPOP q 1.5 =>
        @ann PING =>
        +1499ms
        @ann =>
        +1ms
        @ann => nil; PONG
        BLPOP q -1 => (error) ERR timeout is negative
        "#,
    );
}

#[test]
fn a_client_that_has_left_takes_nothing() {
    let mut session = Session::new();
    session.run("@ann BLPOP q 5 => \n @bob BLPOP q 0 => \n @cyd BLPOP q 0 =>");
    let (ann, bob) = (session.client("ann"), session.client("bob"));
    session.engine.disconnect(ann);
    session.engine.handle_end_of_input(bob);
    session.run("RPUSH q 1 2 => 2 \n @bob => \n @cyd => [\"q\", \"1\"] \n LLEN q => 1");
    assert_eq!(session.engine.poll_timeout(), None);
}

#[test]
fn waiters_need_no_ticks() {
    let mut session = Session::new();
    session.run("@ann BLPOP q 0 =>");
    assert_eq!(session.engine.poll_timeout(), None);
    session.run("@bob BLPOP q 60 =>");
    assert_eq!(session.engine.poll_timeout(), Some(Duration::from_secs(60)));
}

#[test]
fn client_unblock() {
    check(
        r#"
        @ann BLPOP q 0 =>
        CLIENT UNBLOCK 1 => 1
        CLIENT UNBLOCK 1 => 0
        @ann BLPOP q 0 => nil
        CLIENT UNBLOCK 1 ERROR => 1
        @ann => (error) UNBLOCKED client unblocked via CLIENT UNBLOCK
        "#,
    );
}
