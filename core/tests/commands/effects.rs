use ruddle_core::Peer;

use crate::support::{Session, check};

#[test]
fn only_changes_are_logged() {
    check(
        r#"
        SADD s a => 1
        SADD s a => 0
        GET s => (error) WRONGTYPE Operation against a key holding the wrong kind of value
        DEL none => 0
        SELECT 3 => OK
        SET k v => OK
        effects => SADD s a; SELECT 3; SET k v
        "#,
    );
}

#[test]
fn a_transaction_is_logged_as_one() {
    check(
        r#"
        MULTI => OK
        INCR a => QUEUED
        GET a => QUEUED
        SELECT 1 => QUEUED
        INCR b => QUEUED
        EXEC => [1, "1", OK, 1]
        effects => MULTI; INCR a; SELECT 1; INCR b; EXEC
        "#,
    );
}

#[test]
fn nothing_expires_while_a_log_is_replayed() {
    let mut primary = Session::new();
    primary.run("SET n 5 PX 10 => OK \n INCR n => 6 \n PERSIST n => 1");
    let mut replica = Session::new();
    replica.skip(60_000);
    let source = replica.engine.connect(Peer::replay());
    replica.engine.handle_input(source, primary.engine.effects());
    replica.run(r#"GET n => "6""#);
}

#[test]
fn a_replayed_field_deadline_past_the_limit_becomes_the_limit() {
    let mut session = Session::new();
    let valkey = session.engine.connect(Peer::replay());
    let stream = "HSETEX h PXAT 9000000000000000 FIELDS 2 a 1 b 2\r\n\
                  HPEXPIREAT h 9000000000000001 FIELDS 1 b\r\n";
    session.engine.handle_input(valkey, stream.as_bytes());
    session.run("HPEXPIRETIME h FIELDS 2 a b => [70368744177663, 70368744177663]");
}

#[test]
fn what_only_another_server_accepts_is_replayed() {
    let mut session = Session::new();
    let primary = session.engine.connect(Peer::replay());
    let stream = "HSET h a 1 b 2\r\nHGETDEL h FEILDS 1 a\r\nVADD v VALUES 2 inf 1 far\r\n";
    session.engine.handle_input(primary, stream.as_bytes());
    session.run(r#"HKEYS h => ["b"]"#);
    session.run("VCARD v => 1");
}

#[test]
fn the_log_is_empty_while_it_is_off() {
    let mut session = Session::new();
    session.engine.record_effects(false);
    session.run("SET k v => OK \n effects =>");
}
