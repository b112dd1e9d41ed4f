//! What Redis 8 added to streams: idempotent producers, releasing, and claiming while reading.

use ruddle_core::{Peer, Reply};

use crate::support::{Session, check};

fn with_three_pending() -> Session {
    let mut session = Session::new();
    (1..=4).for_each(|n| _ = session.call(&format!("XADD s {n} n {n}")));
    session.call("XGROUP CREATE s g 0");
    session.call("XREADGROUP GROUP g ann COUNT 3 STREAMS s >");
    session.engine.consume_effects(session.engine.effects().len());
    session
}

fn counts(session: &mut Session, key: &str) -> String {
    let fields = session.strings(&format!("XINFO STREAM {key}"));
    fields[14..26].iter().skip(1).step_by(2).cloned().collect::<Vec<_>>().join(" ")
}

#[test]
fn a_message_that_is_sent_again_is_added_once() {
    let mut session = Session::new();
    session.run(
        r#"
        XADD s IDMP p one * a 1 => "1700000000000-0"
        XADD s IDMP p one * a 2 => "1700000000000-0"
        XADD s IDMP q one MAXLEN 0 * a 3 => "1700000000000-1"
        effects => MULTI; XADD s 1700000000000-0 a 1; XIDMPRECORD s p one 1700000000000-0; EXEC; MULTI; XADD s 1700000000000-1 a 3; XIDMPRECORD s q one 1700000000000-1; XTRIM s MAXLEN 0; EXEC
        XADD s IDMP q one * a 3 => "1700000000000-1"
        XADD s IDMPAUTO p * a 1 b 2 => "1700000000000-2"
        XADD s IDMPAUTO p * b 2 a 1 => "1700000000000-2"
        XADD s IDMPAUTO p * a 2 b 1 => "1700000000000-3"
        XADD s IDMP p two 5-0 a 1 => (error) ERR syntax error, IDMP/IDMPAUTO can be used only with auto-generated IDs
        XIDMPRECORD s p one 1700000000000-2 => (error) ERR IID already exists for this producer with a different stream ID
        "#,
    );
    assert_eq!(counts(&mut session, "s"), "100 100 2 4 4 3");
}

#[test]
fn messages_are_forgotten_by_age_and_by_number() {
    let mut session = Session::new();
    session.run(
        r#"
        CONFIG SET stream-idmp-duration 5 => OK
        XADD s IDMP p a * f v => "1700000000000-0"
        CONFIG SET stream-idmp-duration 50 => OK
        +4999ms
        XADD s IDMP p a * f v => "1700000000000-0"
        +1ms
        XADD s IDMP p a * f v => "1700000005000-0"
        XCFGSET s IDMP-MAXSIZE 2 => OK
        XADD s IDMP p a * f v => "1700000005000-1"
        XADD s IDMP p b * f v => "1700000005000-2"
        XADD s IDMP p c * f v => "1700000005000-3"
        XADD s IDMP p b * f v => "1700000005000-2"
        XADD s IDMP p a * f v => "1700000005000-4"
        +5000ms
        "#,
    );
    assert_eq!(counts(&mut session, "s"), "5 2 0 0 6 2");
}

#[test]
fn producers_that_have_gone_are_freed() {
    let mut session = Session::new();
    let bytes =
        |session: &mut Session| session.strings("MEMORY USAGE s")[0].parse::<u64>().unwrap();
    (0..400).for_each(|n| _ = session.call(&format!("XADD s IDMP p{n} m MAXLEN 1 * f v")));
    let before = bytes(&mut session);
    session.advance(100_000);
    (0..200).for_each(|_| _ = session.call("XADD s MAXLEN 1 * f v"));
    assert!(bytes(&mut session) < before / 20);
}

#[test]
fn the_log_of_redis_adds_exactly_what_redis_added() {
    let mut session = Session::new();
    let log = session.engine.connect(Peer::replay());
    session.engine.handle_input(
        log,
        b"XADD s IDMP p old 5-0 f v\nXADD s IDMP p old * f v\n\
          XADD s IDMP p new 1700000000000-0 f v\nXADD s IDMP p new 1700000000000-1 f v\n",
    );
    session.run("XLEN s => 3\n XADD s IDMP p new * f v => \"1700000000000-1\"");
}

#[test]
fn a_released_entry_is_pending_for_nobody_and_can_be_claimed_at_once() {
    with_three_pending().run(
        r#"
        XNACK s g SILENT IDS 2 1 9 => 1
        XNACK s g FATAL IDS 1 2 => 1
        XNACK s g FAIL IDS 1 4 => 0
        XNACK s g FAIL IDS 1 4 FORCE RETRYCOUNT 7 => 1
        effects => XNACK s g SILENT IDS 2 1 9; XNACK s g FATAL IDS 1 2; XNACK s g FAIL IDS 1 4 FORCE RETRYCOUNT 7
        XPENDING s g => [4, "1-0", "4-0", [["ann", "1"]]]
        XPENDING s g IDLE 60000 - + 2 => [["1-0", "", -1, 0], ["2-0", "", -1, 9223372036854775807]]
        XAUTOCLAIM s g bob 60000 0 COUNT 1 JUSTID => ["2-0", ["1-0"], []]
        XACK s g 2 => 1
        XGROUP DELCONSUMER s g ann => 1
        XPENDING s g - + 9 => [["1-0", "bob", 0, 0], ["4-0", "", -1, 7]]
        "#,
    );
}

#[test]
fn reading_claims_the_released_then_the_idle_and_then_takes_the_new() {
    with_three_pending().run(
        r#"
        XNACK s g FAIL IDS 1 3 => 1
        +500ms
        XCLAIM s g ann 0 1 JUSTID => ["1-0"]
        +500ms
        XREADGROUP GROUP g bob CLAIM 1000 STREAMS s > => {"s": [["3-0", ["n", "3"], 1700000001000, 1], ["2-0", ["n", "2"], 1000, 1], ["4-0", ["n", "4"], 0, 0]]}
        XDEL s 1 => 1
        XREADGROUP GROUP g cy COUNT 1 CLAIM 0 STREAMS s > => {"s": [["3-0", ["n", "3"], 0, 2]]}
        XREADGROUP GROUP g cy CLAIM 0 STREAMS s 0 => {"s": [["3-0", ["n", "3"]]]}
        XREADGROUP GROUP g cy CLAIM -1 STREAMS s > => (error) ERR min-idle-time must be a positive integer
        "#,
    );
}

#[test]
fn a_blocked_reader_claims_an_entry_the_moment_it_is_due() {
    let mut session = with_three_pending();
    session.run(
        r#"
        XGROUP SETID s g $ => OK
        XACK s g 2 3 => 2
        @bob XREADGROUP GROUP g bob BLOCK 0 CLAIM 1000 STREAMS s > =>
        @cy XREADGROUP GROUP g cy BLOCK 0 CLAIM 1000 STREAMS s > =>
        @di XREADGROUP GROUP g di BLOCK 2500 CLAIM 1000 STREAMS s > =>
        +999ms
        @bob =>
        +1ms
        @bob => {"s": [["1-0", ["n", "1"], 1000, 1]]}
        @cy =>
        +1000ms
        @cy => {"s": [["1-0", ["n", "1"], 1000, 2]]}
        +500ms
        @di => nil
        XACK s g 1 => 1
        @bob XREADGROUP GROUP g bob BLOCK 0 CLAIM 1000 STREAMS s > =>
        XCLAIM s g ann 0 2 FORCE IDLE 900 JUSTID => ["2-0"]
        +100ms
        @bob => {"s": [["2-0", ["n", "2"], 1000, 1]]}
        @bob XREADGROUP GROUP g bob BLOCK 0 CLAIM 1000 STREAMS s > =>
        XNACK s g FAIL IDS 1 2 => 1
        @bob => {"s": [["2-0", ["n", "2"], 1700000002600, 2]]}
        "#,
    );
    assert_eq!(session.engine.poll_timeout(), None);
}

#[test]
fn a_claim_is_logged_as_any_server_can_follow_it() {
    with_three_pending().run(
        r#"
        XREADGROUP GROUP g ann COUNT 1 CLAIM 0 STREAMS s > => {"s": [["1-0", ["n", "1"], 0, 1]]}
        effects => XCLAIM s g ann 0 1-0 TIME 1700000000000 RETRYCOUNT 2 FORCE JUSTID LASTID 3-0
        "#,
    );
}

#[test]
fn a_dump_has_the_newer_form_only_while_the_stream_needs_it() {
    let form = |session: &mut Session| match session.call("DUMP s") {
        Reply::Bulk(bytes) => (bytes[0], bytes[bytes.len() - 10]),
        other => panic!("{other}"),
    };
    let mut session = with_three_pending();
    session.call("XNACK s g FAIL IDS 2 3 1");
    assert_eq!(form(&mut session), (27, 14));
    session.call("XREADGROUP GROUP g bob CLAIM 5 STREAMS s >");
    assert_eq!(form(&mut session), (21, 11));

    session.call("XNACK s g FAIL IDS 2 3 1");
    session.call("XCFGSET s IDMP-DURATION 7");
    session.call("XADD s IDMP p m * f v");
    let payload = session.call("DUMP s");
    session.run(&format!(
        r#"RESTORE t 0 {payload} => OK
        XADD t IDMP p m * f v => "1700000000000-0"
        XREADGROUP GROUP g cy COUNT 2 CLAIM 5 STREAMS t > => {{"t": [["3-0", ["n", "3"], 1700000000000, 2], ["1-0", …]]}}"#
    ));
    assert_eq!(counts(&mut session, "t"), "7 100 1 1 1 1");
}

#[test]
fn bad_settings_are_refused() {
    check(
        r#"
        XCFGSET s IDMP-DURATION 5 => (error) ERR no such key
        XADD s 1 f v => "1-0"
        XCFGSET s => (error) ERR At least one parameter must be specified
        XCFGSET s IDMP-MAXSIZE 5 IDMP-DURATION 0 => (error) ERR IDMP-DURATION must be between 1 and 86400 seconds
        XCFGSET s IDMP-MAXSIZE 100 => OK
        effects => XADD s 1-0 f v
        "#,
    );
}
