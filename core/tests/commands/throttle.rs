//! The reply is: refused, capacity, units free, seconds until a retry, seconds until empty.

use crate::support::{START_MS, Session, check, check_events};

#[test]
fn allows_a_burst_and_then_the_rate() {
    check(
        r#"
        CL.THROTTLE user 15 30 60 => [0, 16, 15, -1, 2]
        CL.THROTTLE user 15 30 60 15 => [0, 16, 0, -1, 32]
        CL.THROTTLE user 15 30 60 => [1, 16, 0, 2, 32]
        +1999ms
        CL.THROTTLE user 15 30 60 => [1, 16, 0, 1, 31]
        +1ms
        CL.THROTTLE user 15 30 60 => [0, 16, 0, -1, 32]
        +7000ms
        CL.THROTTLE user 15 30 60 5 => [1, 16, 3, 3, 25]
        CL.THROTTLE user 15 30 60 3 => [0, 16, 0, -1, 31]
        "#,
    );
}

#[test]
fn the_state_is_a_string_that_expires_when_the_funnel_is_empty() {
    check(
        r#"
        CL.THROTTLE k 0 3 1 => [0, 1, 0, -1, 1]
        GET k => "1700000000333333333"
        PTTL k => 334
        CL.THROTTLE k 0 3 1 => [1, 1, 0, 1, 1]
        effects => SET k 1700000000333333333 PXAT 1700000000334
        +335ms
        EXISTS k => 0
        SET k 1 => OK
        CL.THROTTLE k 0 3 1 => [0, 1, 0, -1, 1]
        "#,
    );
}

#[test]
fn nothing_is_a_look_and_too_much_never_fits() {
    check(
        r#"
        CL.THROTTLE k 4 1 1 0 => [0, 5, 5, -1, 0]
        CL.THROTTLE k 4 1 1 6 => [1, 5, 5, -1, 0]
        CL.THROTTLE k 4 1 1 9223372036854775807 => [1, 5, 5, -1, 0]
        EXISTS k => 0
        "#,
    );
}

#[test]
fn the_limit_may_change_between_calls() {
    check(
        r#"
        CL.THROTTLE k 9 1 1 10 => [0, 10, 0, -1, 10]
        CL.THROTTLE k 1 1 1 => [1, 2, 0, 9, 10]
        CL.THROTTLE k 19 1 1 => [0, 20, 9, -1, 11]
        "#,
    );
}

#[test]
fn bad_arguments_and_states_are_refused() {
    check(
        r#"
        CL.THROTTLE k 1 x 1 => (error) Cell error: Store error: Couldn't parse as integer: x
        CL.THROTTLE k 1 0 1 => (error) Cell error: Store error: Zero rates are not supported
        CL.THROTTLE k 1 1 0 => (error) Cell error: Store error: Zero rates are not supported
        CL.THROTTLE k 1 1000000001 1 => (error) Cell error: Store error: Zero rates are not supported
        CL.THROTTLE k 1 1 1 -1 => (error) ERR value is out of range, must be positive
        CL.THROTTLE k 9223372036854775807 1000000000 1 => (error) ERR the burst or the period is too large
        CL.THROTTLE k 0 1 9223372036854775807 => (error) ERR the burst or the period is too large
        CL.THROTTLE k 1 1 1 1 1 => (error) ERR wrong number of arguments for 'cl.throttle' command
        SET k text => OK
        CL.THROTTLE k 1 1 1 => (error) ERR value is not an integer or out of range
        SET k 18446744073709551615 => OK
        CL.THROTTLE k 1 1 1 => [1, 2, 0, 16746744073, 16746744074]
        BF.ADD f x => true
        CL.THROTTLE f 1 1 1 => (error) WRONGTYPE Operation against a key holding the wrong kind of value
        "#,
    );
}

#[test]
fn raises_the_events_of_the_set_that_it_logs() {
    check_events(&[("CL.THROTTLE k 0 1 1", "new set expire"), ("CL.THROTTLE k 0 1 1", "")]);
}

#[test]
fn a_rate_above_one_a_millisecond_needs_no_burst() {
    let mut session = Session::new();
    let mut is_allowed_at = |us: &u64| {
        session.engine.set_time(ruddle_core::Now::new(START_MS * 1000 + us, *us));
        session.strings("CL.THROTTLE k 0 10000 1")[0] == "0"
    };
    assert_eq!((0..5_000).step_by(50).filter(&mut is_allowed_at).count(), 50);
}
