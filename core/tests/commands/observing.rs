//! MONITOR, SLOWLOG, LATENCY, DEBUG and LOLWUT.

use std::cell::Cell;

use ruddle_core::{Config, Engine, Now};

use crate::support::{START_MS, Session, check};

thread_local!(static STOPWATCH_NS: Cell<u64> = const { Cell::new(0) });

/// A session in which DEBUG SLEEP is all that takes any time.
fn timed() -> Session {
    let (mut session, mut config) = (Session::new(), Config::default());
    config.set("enable-debug-command", "yes").unwrap();
    session.engine = Engine::new(config, 1, Now::new(START_MS * 1000, 0));
    let host = session.engine.host_info_mut();
    host.stopwatch = Some(|| STOPWATCH_NS.get());
    host.sleep = Some(|time| STOPWATCH_NS.set(STOPWATCH_NS.get() + time.as_nanos() as u64));
    session
}

#[test]
fn a_monitor_sees_each_command_once_and_on_one_line() {
    check(
        r#"
        @eye MONITOR => OK
        SET k "a\r\n+\"\xff" => OK
        @eye => 1700000000.000000 [0 embedded:0] "SET" "k" "a\r\n+\"\xff"
        CONFIG SET timeout 0 => OK
        NOPE => (error) ERR unknown command 'NOPE'
        @eye =>
        EVAL "redis.call('DEL', 'k')" 0 => nil
        @eye => 1700000000.000000 [0 embedded:0] "EVAL" "redis.call('DEL', 'k')" "0"; 1700000000.000000 [0 lua] "DEL" "k"
        @ann BLPOP q 0 =>
        RPUSH q x => 1
        @eye => 1700000000.000000 [0 embedded:0] "BLPOP" "q" "0"; 1700000000.000000 [0 embedded:0] "RPUSH" "q" "x"
        AUTH default secret => OK
        @eye => 1700000000.000000 [0 embedded:0] "AUTH" "(redacted)" "(redacted)"
        @eye RESET => RESET
        PING => PONG
        @eye =>
        "#,
    );
}

#[test]
fn the_slow_log_keeps_the_latest_of_what_was_slow() {
    timed().run(
        r#"
        CLIENT SETNAME app => OK
        CONFIG SET slowlog-max-len 2 => OK
        DEBUG SLEEP 0.009 => OK
        SLOWLOG LEN => 0
        DEBUG SLEEP 1 => OK
        DEBUG SLEEP 2 => OK
        MULTI => OK
        DEBUG SLEEP 3 => QUEUED
        EXEC => [OK]
        SLOWLOG GET => [[2, 1700000000, 3000000, ["DEBUG", "SLEEP", "3"], "embedded:0", "app"], [1, 1700000000, 2000000, ["DEBUG", "SLEEP", "2"], "embedded:0", "app"]]
        SLOWLOG RESET => OK
        SLOWLOG GET -1 => []
        "#,
    );
    check("SLOWLOG LEN => (error) ERR an embedded database does not time commands");
}

#[test]
fn the_slow_log_holds_no_password_and_no_long_request() {
    let mut session = timed();
    session.run("CONFIG SET slowlog-log-slower-than 0 => OK");
    session.call("HELLO 3 AUTH default secret SETNAME app");
    let words = ["HELLO", "3", "AUTH", "(redacted)", "(redacted)", "SETNAME", "app"];
    assert_eq!(session.strings("SLOWLOG GET 1")[3..10], words);
    for name in ["requirepass", "masterauth", "TLS-KEY-FILE-PASS"] {
        session.call(&format!("CONFIG SET {name} secret nope 1"));
        assert_eq!(session.strings("SLOWLOG GET 1")[5..8], [name, "(redacted)", "nope"]);
    }
    session.call(&format!("RPUSH {} {}", "k".repeat(130), "x ".repeat(40)));
    let entry = session.strings("SLOWLOG GET 1");
    assert_eq!(entry[4], "k".repeat(128) + "... (2 more bytes)");
    assert_eq!(entry[34], "... (11 more arguments)");
}

#[test]
fn latency_keeps_the_worst_spike_of_each_second() {
    let mut session = timed();
    session.run(
        r#"
        DEBUG SLEEP 8 => OK
        LATENCY LATEST => []
        CONFIG SET latency-monitor-threshold 200 => OK
        DEBUG SLEEP 0.5 => OK
        DEBUG SLEEP 0.25 => OK
        +2000ms
        DEBUG SLEEP 0.25 => OK
        DEBUG SLEEP 0.125 => OK
        LATENCY HISTORY command => [[1700000000, 500], [1700000002, 250]]
        LATENCY LATEST => [["command", 1700000002, 250, 500]]
        LATENCY GRAPH nope => (error) ERR No samples available for event 'nope'
        "#,
    );
    let graph = session.strings("LATENCY GRAPH command").concat();
    assert!(graph.starts_with("command - high 500 ms, low 250 ms"), "{graph}");
    assert!(graph.ends_with("\n# \n# \n##\n##\n\n20\nss\n"), "{graph}");
    let advice = session.strings("LATENCY DOCTOR").concat();
    assert!(advice.starts_with("command: 2 spikes, mean 375 ms, worst 500 ms."), "{advice}");
    session.run("LATENCY RESET nope => 0 \n LATENCY RESET => 1 \n LATENCY LATEST => []");
}

#[test]
fn the_time_of_each_command_is_summed_and_sorted_into_buckets() {
    let mut session = timed();
    session.run(
        r#"
        DEBUG SLEEP 0.001 => OK
        DEBUG SLEEP 0.001 => OK
        DEBUG SLEEP 0.004 => OK
        LATENCY HISTOGRAM debug nope => {"debug": {"calls": 3, "histogram_usec": {1048: 2, 4194: 3}}}
        "#,
    );
    let totals = "calls=3,usec=6000,usec_per_call=2000.00,rejected_calls=0,failed_calls=0";
    assert_eq!(session.info("cmdstat_debug"), totals);
    let percentiles = session.info("latency_percentiles_usec_debug");
    assert_eq!(percentiles, "p50=1003.519,p99=4014.079,p99.9=4014.079");
}

#[test]
fn rates_follow_the_traffic_and_fall_to_zero_without_ticks() {
    let mut session = Session::new();
    for _ in 0..200 {
        session.run("PING => PONG \n +10ms");
    }
    assert_eq!(session.info("instantaneous_ops_per_sec"), "100");
    session.advance(5_000);
    assert_eq!(session.info("instantaneous_ops_per_sec"), "0");
    assert_eq!(session.info("uptime_in_seconds"), "7");
}

#[test]
fn no_touch_leaves_a_key_idle() {
    check(
        r#"
        SET k v => OK
        CLIENT NO-TOUCH ON => OK
        +60000ms
        GET k => "v"
        OBJECT IDLETIME k => 60
        TOUCH k => 1
        OBJECT IDLETIME k => 0
        "#,
    );
}

#[test]
fn debug_makes_and_describes_data() {
    let mut session = timed();
    session.run(
        r#"
        DEBUG DIGEST => 0000000000000000000000000000000000000000
        SET k:1 mine PX 10 => OK
        DEBUG POPULATE 3 k 8 => OK
        MGET k:1 k:2 => ["mine", "value:2\x00"]
        DEBUG SET-ACTIVE-EXPIRE 0 => OK
        +1000ms
        DBSIZE => 3
        DEBUG SET-ACTIVE-EXPIRE 1 => OK
        +1000ms
        DBSIZE => 2
        DEBUG OBJECT k:1 => (error) ERR no such key
        DEBUG ERROR "MINE a\r\n+OK" => (error) MINE a  +OK
        DEBUG SLEEP => (error) ERR unknown subcommand or wrong number of arguments for 'SLEEP'. Try DEBUG HELP.
        "#,
    );
    let description = session.strings("DEBUG OBJECT k:2").concat();
    assert!(description.contains(" encoding:embstr serializedlength:9 "), "{description}");
}

#[test]
fn lolwut_marks_one_sheep_at_any_size() {
    let mut session = Session::new();
    for sizes in ["", "VERSION 5", "-1 0", "9999999999 9999999999"] {
        let picture = session.strings(&format!("LOLWUT {sizes}")).concat();
        assert_eq!(picture.matches('#').count(), 1);
        assert!(picture.ends_with("Redis ver. 8.8.0\n") && picture.len() < 250_000);
    }
}

#[test]
fn every_container_has_help() {
    let mut session = timed();
    let containers = ruddle_core::commands().iter().filter(|it| !it.subcommands().is_empty());
    for name in containers.map(|it| it.name()).chain(["debug"]).filter(|&name| name != "sentinel") {
        let help = session.strings(&format!("{name} HELP"));
        assert!(help[0].starts_with(&name.to_uppercase()) && help.len() >= 5, "{name}");
    }
}
