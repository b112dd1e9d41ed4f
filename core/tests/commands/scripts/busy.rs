//! Other clients' turns in the middle of a long script.

use std::sync::mpsc;

use ruddle_core::{Event, Peer, Protocol, Reply, split_words};

use super::{eval, timed_session};
use crate::support::Session;

/// Has another client send one request in each pause, and expect the reply after its arrow.
/// The returned function checks that all were sent.
fn interject(session: &mut Session, transcript: &'static str) -> impl FnOnce() + use<> {
    session.run("CONFIG SET busy-reply-threshold 5 => OK");
    let other = session
        .engine
        .connect(Peer::remote("127.0.0.1:2", "127.0.0.1:1").speaking(Protocol::Resp3));
    let mut lines = transcript.trim().lines();
    let (finished, has_finished) = mpsc::channel();
    session.engine.set_script_pump(move |engine, _| {
        let Some(line) = lines.next() else { return };
        let (request, expected) = line.split_once("=>").unwrap();
        let words = split_words(request.as_bytes()).unwrap();
        engine.handle_command(other, &words.iter().map(Vec::as_slice).collect::<Vec<_>>());
        let reply =
            Reply::read(&mut engine.output(other)).map_or(String::new(), |it| it.to_string());
        engine.consume_output(other, engine.output(other).len());
        assert!(reply.starts_with(expected.trim()), "{line} gave {reply}");
        if lines.clone().next().is_none() {
            finished.send(()).unwrap();
        }
    });
    move || has_finished.try_recv().expect("the script ended too soon")
}

#[test]
fn a_script_that_has_not_written_can_be_killed() {
    let mut session = timed_session();
    let finish = interject(&mut session, "
        GET k => (error) BUSY Redis is busy running a script. You can only call SCRIPT KILL or SHUTDOWN NOSAVE.
        MULTI => OK
        GET k => (error) BUSY
        EXEC => (error) EXECABORT Transaction discarded because of: BUSY
        SHUTDOWN => (error) BUSY
        FUNCTION STATS => (error) BUSY
        FUNCTION KILL => (error) BUSY
        SCRIPT KILL => OK
    ");
    let reply = eval(&mut session, "while true do pcall(function() while true do end end) end");
    assert_eq!(reply, "(error) ERR Script killed by user with SCRIPT KILL... @1");
    finish();
    session.run("PING => PONG");
}

#[test]
fn a_function_is_described_and_killed_by_its_own_commands() {
    let mut session = timed_session();
    let finish = interject(
        &mut session,
        r#"
        SCRIPT KILL => (error) BUSY Redis is busy running a script. You can only call FUNCTION KILL
        FUNCTION STATS => {"running_script": {"name": "f", "command": ["FCALL", "f", "0"], "duration_ms": 6}
        FUNCTION KILL => OK
    "#,
    );
    session.run(r##"
        FUNCTION LOAD "#!lua name=l\nredis.register_function('f', function() while true do end end)" => "l"
        FCALL f 0 => (error) ERR Script killed by user with SCRIPT KILL... script: f, on @user_function:2.
    "##);
    finish();
}

#[test]
fn a_claim_that_falls_due_waits_for_the_end_of_the_script() {
    let mut session = timed_session();
    session.run(
        r#"
        CONFIG SET busy-reply-threshold 5 => OK
        XGROUP CREATE s g 0 MKSTREAM => OK
        XADD s 1 f v => "1-0"
        XCLAIM s g ann 0 1 FORCE JUSTID LASTID 1 => ["1-0"]
        @bob XREADGROUP GROUP g bob BLOCK 0 CLAIM 10 STREAMS s > =>
        "#,
    );
    let (bob, (paused, has_paused)) = (session.client("bob"), mpsc::channel());
    session.skip(10);
    session.engine.set_script_pump(move |engine, _| {
        engine.handle_timeout();
        paused.send(engine.output(bob).is_empty()).unwrap();
    });
    eval(&mut session, "for i = 1, 1e5 do end");
    assert_eq!(has_paused.try_iter().min(), Some(true));
    session.run("+0ms\n @bob => {\"s\": [[\"1-0\", …]]}");
}

#[test]
fn a_pause_leaves_the_script_atomic() {
    let mut session = timed_session();
    let finish = interject(&mut session, "UNWATCH => OK\nSCRIPT KILL => (error) UNKILLABLE");
    session.run(r#"
        @ann BLPOP q 0 =>
        EVAL "redis.call('RPUSH', 'q', 'a') for i = 1, 1e5 do end return redis.call('LPUSH', 'q', 'b')" 0 => 2
        @ann => ["q", "b"]
        effects => MULTI; RPUSH q a; LPUSH q b; EXEC; LPOP q
    "#);
    finish();
}

#[test]
fn a_shutdown_lets_none_of_the_script_out() {
    let mut session = timed_session();
    let finish = interject(&mut session, "SHUTDOWN NOSAVE =>");
    session.run(
        r#"
        SET before 1 => OK
        @ann BLPOP q 0 =>
        MULTI => OK
        SET first 1 => QUEUED
        EVAL "redis.call('RPUSH', 'q', 'a') redis.call('PEXPIRE', 'before', 1) while true do end" 0 => QUEUED
        SET last 1 => QUEUED
    "#,
    );
    let caller = session.client("");
    session.engine.handle_input(caller, b"EXEC\r\nSET after 1\r\n");
    finish();
    session.run("+100ms\n@ann =>\neffects => SET before 1");
    assert!(session.engine.is_closing(caller));
    assert!(std::iter::from_fn(|| session.engine.poll_event()).any(|it| it == Event::Shutdown));
}
