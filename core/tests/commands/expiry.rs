use crate::support::{Session, check};

#[test]
fn deadlines_are_set_and_read_in_any_unit() {
    check(
        r#"
        TTL k => -2
        SET k v => OK
        TTL k => -1
        PEXPIRE k 1500 => 1
        TTL k => 2
        PEXPIRETIME k => 1700000001500
        EXPIREAT k 1700000100 => 1
        PTTL k => 100000
        PERSIST k => 1
        PERSIST k => 0
        EXPIRE k 9223372036854775807 => (error) ERR invalid expire time in 'expire' command
        EXPIRE k -1 => 1
        effects => SET k v; PEXPIREAT k 1700000001500; PEXPIREAT k 1700000100000; PERSIST k; DEL k
        "#,
    );
}

#[test]
fn conditions_treat_no_deadline_as_the_latest() {
    check(
        r#"
        SET k v => OK
        EXPIRE k 10 XX => 0
        EXPIRE k 10 GT => 0
        EXPIRE k 10 LT => 1
        EXPIRE k 20 NX => 0
        EXPIRE k 20 XX GT => 1
        EXPIRE k 5 GT LT => (error) ERR GT and LT options at the same time are not compatible
        EXPIRE k 5 SOON => (error) ERR Unsupported option SOON
        "#,
    );
}

#[test]
fn a_key_expires_when_it_is_touched() {
    let mut session = Session::new();
    session.run("SET a 5 PX 10 => OK \n SET b v PX 10 => OK");
    session.skip(10);
    session
        .run("GET a => \"5\" \n effects => SET a 5 PXAT 1700000000010; SET b v PXAT 1700000000010");
    session.skip(1);
    session.run(
        r#"
        DBSIZE => 2
        KEYS * => []
        INCR a => 1
        effects => MULTI; DEL a; INCR a; EXEC
        SCAN 0 => ["0", ["a"]]
        effects => DEL b
        "#,
    );
}

#[test]
fn the_sweep_removes_what_nobody_touches_and_then_rests() {
    let mut session = Session::new();
    for db in [0, 15] {
        session.call(&format!("SELECT {db}"));
        for n in 0..10_000 {
            session.call(&format!("SET k{n} v PX {}", if n % 2 == 0 { 100 } else { 1_000 + n }));
        }
    }
    session.run(
        "+300ms \n DBSIZE => 5000 \n +11000ms \n DBSIZE => 0 \n SELECT 0 => OK \n DBSIZE => 0",
    );
    assert_eq!(session.engine.poll_timeout(), None);
}

#[test]
fn a_deadline_that_was_taken_away_does_not_fire() {
    let mut session = Session::new();
    session.run("SET k v PX 10 => OK \n SET k w => OK \n +1000ms \n GET k => \"w\"");
    assert_eq!(session.engine.poll_timeout(), None);
}

#[test]
fn one_step_of_the_sweep_is_short_however_many_hashes_are_due() {
    let mut session = Session::new();
    let fields: String = (0..200).map(|field| format!(" {field} v")).collect();
    for key in 0..100 {
        session.call(&format!("HSETEX {key} PX 5 FIELDS 200{fields}"));
    }
    session.skip(10);
    session.engine.handle_timeout();
    // The step ends with the hash that uses up its 4,096 fields.
    session.run("DBSIZE => 79 \n +1ms \n DBSIZE => 0");
}

#[test]
fn a_read_does_without_the_clock_only_if_the_time_cannot_matter() {
    let is_plain = |setup: &str, command: &str| {
        let mut session = Session::new();
        session.run(setup);
        let id = session.client("");
        let args: Vec<_> = command.split(' ').map(str::as_bytes).collect();
        let has_run = session.engine.handle_plain_read(id, &args, 100);
        assert_eq!(session.engine.output(id).is_empty(), !has_run, "{command}");
        has_run
    };
    assert!(is_plain("SET k v => OK", "GET k"));
    assert!(is_plain("SET k v PX 60000 => OK", "GET k"));
    assert!(is_plain("HSET h f v => 1", "HGET h f"));
    assert!(!is_plain("SET k v PX 100 => OK", "GET k"));
    assert!(!is_plain("HSETEX h PX 100 FIELDS 1 f v => 1", "HGET h f"));
    assert!(!is_plain("@eye MONITOR => OK", "GET k"));
    for command in ["TTL k", "HTTL h FIELDS 1 f", "HPTTL h FIELDS 1 f", "SET k v", "GETEX k", "NO"]
    {
        assert!(!is_plain("", command), "{command}");
    }
}
