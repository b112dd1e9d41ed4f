use crate::support::{Session, check};

#[test]
fn commands_are_isolated_and_never_rolled_back() {
    check(
        r#"
        MULTI => OK
        SET k text => QUEUED
        INCR k => QUEUED
        APPEND k ! => QUEUED
        @other GET k => nil
        EXEC => [OK, (error) ERR value is not an integer or out of range, 5]
        EXEC => (error) ERR EXEC without MULTI
        "#,
    );
}

#[test]
fn a_queueing_error_aborts() {
    check(
        r#"
        MULTI => OK
        SET k v => QUEUED
        GET => (error) ERR wrong number of arguments for 'get' command
        EXEC => (error) EXECABORT Transaction discarded because of previous errors.
        MULTI => OK
        MULTI => (error) ERR MULTI calls can not be nested
        WATCH k => (error) ERR WATCH inside MULTI is not allowed
        SET k v => QUEUED
        DISCARD => OK
        MULTI => OK
        EXEC now => (error) EXECABORT Transaction discarded because of: wrong number of arguments for 'exec' command
        GET k => nil
        "#,
    );
}

/// Watches `k`, a set of one member that expires in a second, while `meanwhile` happens.
fn is_disturbed_by(meanwhile: &str) -> bool {
    let mut session = Session::new();
    session.run("SADD k a => 1 \n EXPIRE k 1 => 1 \n WATCH k missing => OK");
    session.run(meanwhile);
    session.run("MULTI => OK");
    session.call("EXEC").to_string() == "nil"
}

#[test]
fn watch_sees_every_kind_of_change() {
    for change in [
        "@other SADD k b => 1",
        "SREM k a => 1",
        "@other PERSIST k => 1",
        "@other RENAME k j => OK",
        "@other MOVE k 1 => 1",
        "@other FLUSHALL => OK",
        "@other SWAPDB 0 1 => OK",
        "@other SET missing v => OK \n @other DEL missing => 1",
        "+1001ms",
    ] {
        assert!(is_disturbed_by(change), "{change}");
    }
}

#[test]
fn watch_ignores_what_changes_nothing() {
    for no_change in [
        "@other SADD k a => 0",
        "@other SMEMBERS k => ~[\"a\"]",
        "@other SETRANGE missing 0 \"\" => 0",
        "@other SELECT 1 => OK \n @other SET k v => OK \n @other FLUSHDB => OK",
        "UNWATCH => OK \n DEL k => 1",
    ] {
        assert!(!is_disturbed_by(no_change), "{no_change}");
    }
}

#[test]
fn watch_sees_an_expiry_that_no_sweep_has_reached() {
    let mut session = Session::new();
    session.run("SET early v PX 5 => OK \n SET late v PX 50 => OK");
    session.skip(10);
    session.run("WATCH early => OK \n MULTI => OK \n EXEC => [] \n WATCH late => OK");
    session.skip(50);
    session.run("MULTI => OK \n EXEC => nil");
}

#[test]
fn exec_answers_for_each_command_even_one_that_silences_replies() {
    check(
        r#"
        MULTI => OK
        CLIENT REPLY SKIP => QUEUED
        INCR n => QUEUED
        EXEC => [OK, 1]
        INCR n =>
        INCR n => 3
        "#,
    );
}
