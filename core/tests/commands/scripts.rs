//! EVAL and SCRIPT.

mod busy;
mod language;
mod sandbox;
mod undo;

use std::cell::Cell;

use ruddle_core::Reply;

use crate::support::{Session, check};

/// An engine whose script clock gains a millisecond each time it is read.
pub fn timed_session() -> Session {
    thread_local!(static READINGS: Cell<u64> = const { Cell::new(0) });
    let mut session = Session::new();
    session.engine.set_script_clock(|| READINGS.replace(READINGS.get() + 1) * 1_000_000);
    session
}

/// A script's reply. In an error, only the line is left of where it happened.
#[track_caller]
fn eval(session: &mut Session, script: &str) -> String {
    let id = session.client("");
    session.engine.handle_command(id, &[b"EVAL", script.as_bytes(), b"0"]);
    let reply = Reply::read(&mut session.engine.output(id)).unwrap().to_string();
    session.engine.consume_output(id, session.engine.output(id).len());
    match (reply.rsplit_once(" script: "), reply.rsplit_once(", on @user_script")) {
        (Some((message, _)), Some((_, line))) => {
            format!("{message} @{}", line.trim_matches([':', '.']))
        }
        _ => reply,
    }
}

/// Each line is a script, an arrow and its reply.
#[track_caller]
fn check_scripts(session: &mut Session, lines: &str) {
    for line in lines.lines().map(str::trim).filter(|line| !line.is_empty()) {
        let (script, expected) = line.split_once(" => ").expect("a line has an arrow");
        assert_eq!(eval(session, script), expected, "\n  at: {line}");
    }
}

#[test]
fn a_lock_is_released_only_by_its_holder() {
    check(
        r#"
        SCRIPT LOAD "if redis.call('GET', KEYS[1]) == ARGV[1] then return server.call('DEL', KEYS[1]) end" => "47fd033c4d0932df1bbc4235af55006174acbdad"
        SET lock ann => OK
        EVALSHA 47fd033c4d0932df1bbc4235af55006174acbdad 1 lock bob => nil
        EVALSHA 47FD033C4D0932DF1BBC4235AF55006174ACBDAD 1 lock ann => 1
        EXISTS lock => 0
    "#,
    );
}

#[test]
fn keys_are_counted_and_scripts_are_flushed() {
    check(
        r#"
        EVAL "return {KEYS, ARGV}" 1 a b c => [["a"], ["b", "c"]]
        EVAL "return 1" 1 => (error) ERR Number of keys can't be greater than number of args
        EVAL "return 1" -1 => (error) ERR Number of keys can't be negative
        EVAL "return 1" x => (error) ERR value is not an integer or out of range
        EVAL "return 1" 0 => 1
        COMMAND GETKEYS EVAL "return 1" 0 => []
        SCRIPT EXISTS e0e1f9fabfc9d4800c877a703b823ac0578ff8db other => [1, 0]
        SCRIPT FLUSH ASYNC => OK
        EVALSHA e0e1f9fabfc9d4800c877a703b823ac0578ff8db 0 => (error) NOSCRIPT No matching script. Please use EVAL.
        SCRIPT DEBUG YES => (error) ERR the Lua debugger is not supported
        SCRIPT KILL => (error) NOTBUSY No scripts in execution right now.
    "#,
    );
}

#[test]
fn only_scripts_from_eval_give_way_and_the_least_recent_first() {
    let mut session = Session::new();
    let digest = |session: &mut Session, number: usize| {
        session
            .strings(&format!("EVAL_RO 'return redis.sha1hex(ARGV[1])' 0 'return {number}'"))
            .remove(0)
    };
    let [loaded, used, unused] = [0, 1, 2].map(|number| digest(&mut session, number));
    session.call("SCRIPT LOAD 'return 0'");
    for number in [1, 2].into_iter().chain(3..400).chain([1]).chain(400..600) {
        assert_eq!(eval(&mut session, &format!("return {number}")), number.to_string());
    }
    session.run(&format!("SCRIPT EXISTS {loaded} {used} {unused} => [1, 1, 0]"));
    let info = session.strings("INFO").remove(0);
    assert!(
        info.contains("number_of_cached_scripts:501\r") && info.contains("evicted_scripts:100\r")
    );
}

#[test]
fn lua_values_become_replies() {
    let mut session = Session::new();
    check_scripts(
        &mut session,
        r#"
        return {1, 2.9, -2.9, 'a', true, false, {}, nil, 'lost'} => [1, 2, -2, "a", 1, nil, []]
        return {1e300, 0/0} => [-9223372036854775808, -9223372036854775808]
        return {{ok = 'a\r\nb'}, {err = 'E x'}, {double = 1.5}} => [a  b, (error) E x, 1.5]
        return {{map = {a = 1}}, {set = {a = 1}}} => [{"a": 1}, ~["a"]]
        return {{big_number = '12'}, {verbatim_string = {format = 'md', string = 'x'}}} => ["12", ="x"]
        redis.setresp(3) return {true, false} => [true, false]
        return {redis.status_reply('A'), redis.error_reply('b'), redis.error_reply('-C d')} => [A, (error) ERR b, (error) C d]
        return setmetatable({}, {__index = error}) => []
    "#,
    );
    session.call("HELLO 2");
    check_scripts(
        &mut session,
        r#"
        return {{double = 1.5}, {map = {a = 1}}, {set = {a = 1}}} => ["1.5", ["a", 1], ["a"]]
        redis.setresp(3) return {true, false} => [1, 0]
    "#,
    );
}

#[test]
fn replies_become_lua_values() {
    let mut session = Session::new();
    session.run("HSET h a b => 1\nSADD s a => 1\nZADD z 1.5 a => 1");
    check_scripts(
        &mut session,
        r#"
        return {redis.call('GET', 'none') == false, redis.call('PING').ok} => [1, "PONG"]
        return {redis.call('HGETALL', 'h'), redis.call('ZSCORE', 'z', 'a')} => [["a", "b"], "1.5"]
        redis.setresp(3) return redis.call('GET', 'none') == nil => true
        redis.setresp(3) return {redis.call('HGETALL', 'h').map.a, redis.call('SMEMBERS', 's').set.a} => ["b", true]
        redis.setresp(3) return redis.call('ZSCORE', 'z', 'a').double * 2 => 3
        redis.setresp(3) return redis.call('INFO', 'cluster').verbatim_string.format => "txt"
        return redis.call('GET', 'none') == false => 1
        redis.call('RPUSH', 'l', 1, 'a b', 0.1 + 0.2, 1e17, 1e100, -0, 7, 8, 9, 10, 11) return redis.call('LRANGE', 'l', 0, 5) => ["1", "a b", "0.30000000000000004", "100000000000000000", "1e+100", "0"]
    "#,
    );
}

#[test]
fn errors_name_the_script_and_the_line() {
    let mut session = Session::new();
    session.run(r#"EVAL "error()" 0 => (error) ERR nil script: aca90d914519fdb9825352bdc0befb59f7c8510f, on @user_script:1."#);
    assert_eq!(
        eval(&mut session, "#!lua\nlocal x\n\nreturn #x"),
        "(error) ERR user_script:4: attempt to get length of local 'x' (a nil value) @4"
    );
    check_scripts(
        &mut session,
        r#"
        error('a\r\n+OK') => (error) ERR user_script:1: a  +OK @1
        error({err = 'MINE x'}) => (error) MINE x @1
        return select(2, pcall(error, '\255')) => "\xff"
        redis.call('SELECT', 99) => (error) ERR DB index is out of range @1
        return redis.pcall('SELECT', 99) => (error) ERR DB index is out of range
        return select(2, pcall(redis.call, 'GET')) => "ERR Wrong number of args calling Redis command from script"
        redis.call('NOPE') => (error) ERR Unknown Redis command called from script @1
        redis.call('EXEC') => (error) ERR This Redis command is not allowed from script @1
        redis.call('GET', {}) => (error) ERR Lua redis lib command arguments must be strings or integers @1
        return ( => (error) ERR Error compiling script (new function): user_script:1: unexpected symbol near '<eof>'
    "#,
    );
}

#[test]
fn an_error_is_counted_once_and_made_up_codes_are_bounded() {
    let mut session = Session::new();
    eval(&mut session, "redis.call('SELECT', 99)");
    let info = session.strings("INFO all").remove(0);
    assert!(info.contains("errorstat_ERR:count=1\r"), "{info}");
    assert_eq!(info.matches("failed_calls=1").count(), 2, "{info}");
    for code in 0..200 {
        session.call(&format!("EVAL 'return {{err = ARGV[1]}}' 0 E{code}"));
    }
    assert_eq!(session.strings("INFO errorstats")[0].matches("errorstat_").count(), 128);
}

#[test]
fn a_header_declares_flags() {
    let mut session = Session::new();
    session.run(r##"
        EVAL "#!lua flags=no-writes,allow-oom\nreturn redis.pcall('DEL', 'k')" 0 => (error) ERR Write commands are not allowed from read-only scripts.
        EVAL_RO "return redis.pcall('PUBLISH', 'c', 'm')" 0 => (error) ERR Write commands are not allowed from read-only scripts.
        EVAL_RO "#!lua flags=\nreturn 1" 0 => (error) ERR Can not execute a script with write flag using *_ro command.
        EVAL "#!lua flags=odd\n" 0 => (error) ERR Unexpected flag in script shebang: odd
        EVAL "#!lua odd\n" 0 => (error) ERR Unknown lua shebang option: odd
        EVAL "#!js\n" 0 => (error) ERR Unexpected engine in script shebang: #!js
        EVAL "#!lua" 0 => (error) ERR Invalid script shebang
    "##);
}

#[test]
fn a_script_is_one_unit_and_waiters_come_after_it() {
    check(
        r#"
        @ann BLPOP q 0 =>
        EVAL "redis.call('RPUSH', 'q', 'a') redis.call('LPUSH', 'q', 'b') return redis.call('LLEN', 'q')" 0 => 2
        @ann => ["q", "b"]
        effects => MULTI; RPUSH q a; LPUSH q b; EXEC; LPOP q
        EVAL "return redis.call('BLPOP', 'none', 0)" 0 => nil
        EVAL "redis.call('SELECT', 1) redis.call('SET', 'k', 1) return redis.pcall('NOPE') and 0" 0 => 0
        GET k => nil
        effects => SELECT 1; SET k 1
        EVAL "redis.set_repl(redis.REPL_NONE) redis.call('SET', 'a', 1) redis.set_repl(redis.REPL_AOF) return redis.call('SET', 'b', 1)" 0 => OK
        effects => SET b 1
    "#,
    );
}

#[test]
fn a_message_to_the_caller_follows_the_whole_reply() {
    check(
        r#"
        SUBSCRIBE c => >["subscribe", "c", 1]
        MULTI => OK
        EVAL "return redis.call('PUBLISH', 'c', 'm')" 0 => QUEUED
        EXEC => [1]; >["message", "c", "m"]
    "#,
    );
}

#[test]
fn a_set_is_sorted_even_by_nosort() {
    check(
        r#"
        SADD s c a b => 3
        EVAL "return redis.call('SORT', 's', 'BY', 'nosort')" 0 => ["a", "b", "c"]
    "#,
    );
}

#[test]
fn the_client_of_scripts_is_not_listed() {
    let mut session = Session::new();
    eval(&mut session, "return redis.call('PING')");
    assert_eq!(session.strings("CLIENT LIST")[0].lines().count(), 1);
    assert!(session.strings("INFO clients")[0].contains("connected_clients:1\r"));
}

/// Not among the shared scripts, since the order of a large hash is random in Redis.
#[test]
fn a_map_is_filled_in_the_order_of_its_reply() {
    let script = "redis.setresp(3) redis.call('HSET', 'h', 'a', 1, 'i', 1, 'q', 1, 'y', 1, 'e', 1) \
                  local names = '' \
                  for name in pairs(redis.call('HGETALL', 'h').map) do names = names .. name end \
                  return names";
    assert_eq!(eval(&mut Session::new(), script), "\"aeiyq\"");
}
