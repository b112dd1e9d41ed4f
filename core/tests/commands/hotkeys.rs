//! HOTKEYS, and the histograms of INFO.

use std::cell::Cell;

use crate::support::{Session, check};

thread_local!(static STOPWATCH_NS: Cell<u64> = const { Cell::new(0) });

/// The reply to HOTKEYS GET, for a count of traffic alone that began at the start.
fn by_traffic(is_active: u8, ms: u64, bytes: u64, ranking: &str) -> String {
    format!(
        r#"[{{"tracking-active": {is_active}, "sample-ratio": 1, "selected-slots": [[0, 16383]], "net-bytes-all-commands-all-slots": {bytes}, "collection-start-time-unix-ms": 1700000000000, "collection-duration-ms": {ms}, "total-net-bytes": {bytes}, "by-net-bytes": [{ranking}]}}]"#
    )
}

#[test]
fn the_traffic_of_a_command_is_shared_among_its_keys() {
    check(&format!(
        r#"
        HOTKEYS GET => nil
        HOTKEYS START METRICS 1 CPU => (error) ERR an embedded database does not time commands
        HOTKEYS START METRICS 1 NET COUNT 2 DURATION 5 => OK
        SET a 1 => OK
        MGET a b c => ["1", nil, nil]
        PING => PONG
        PUBLISH a 1 => 0
        HOTKEYS GET => {}
        +5000ms
        SET b 1 => OK
        HOTKEYS STOP => nil
        HOTKEYS GET => {}
        HOTKEYS RESET => OK
        HOTKEYS GET => nil
        "#,
        by_traffic(1, 0, 32 + 52, r#""a", 49, "b", 17"#),
        by_traffic(0, 5000, 32 + 52, r#""a", 49, "b", 17"#),
    ));
}

#[test]
fn a_transaction_counts_by_its_commands_and_a_script_as_itself() {
    check(&format!(
        r#"
        HOTKEYS START METRICS 1 NET => OK
        MULTI => OK
        INCR a => QUEUED
        EXEC => [1]
        EVAL "redis.call('INCR','a')" 1 b => nil
        HOTKEYS GET => {}
        "#,
        by_traffic(1, 0, 34 + 60, r#""b", 60, "a", 34"#),
    ));
}

#[test]
fn time_is_read_from_the_hosts_stopwatch() {
    let mut session = Session::new();
    session.engine.host_info_mut().stopwatch = Some(|| {
        STOPWATCH_NS.set(STOPWATCH_NS.get() + 1000);
        STOPWATCH_NS.get()
    });
    session.run("HOTKEYS START METRICS 1 CPU => OK\nGET a => nil");
    let once = session.call("HOTKEYS GET").to_string();
    let (_, micros) = once.split_once(r#""by-cpu-time-us": ["a", "#).unwrap();
    let micros: u64 = micros.trim_end_matches([']', '}']).parse().unwrap();
    session.run("GET b => nil\nGET b => nil");
    let ranking = format!(r#"["b", {}, "a", {micros}]}}]"#, 2 * micros);
    assert!(micros > 0 && session.call("HOTKEYS GET").to_string().ends_with(&ranking));
}

#[test]
fn keys_are_counted_by_size_once_that_is_asked_for() {
    let mut session = Session::new();
    let lengths = |session: &mut Session| {
        let info = session.strings("INFO keysizes").concat();
        let lines = info.lines().filter(|it| it.contains("_items") || it.contains("strings"));
        lines.collect::<Vec<_>>().join(" ")
    };
    session.run("MSET a '' b xyz => OK\nSETRANGE c 2047 x => 2048\nRPUSH l 1 2 => 2");
    assert_eq!(lengths(&mut session), "");
    session.run("CONFIG SET key-memory-histograms yes => OK\nRPUSH l 3 4 => 4\nSREM s 1 => 0");
    let expected = "db0_distrib_strings_sizes:0=1,2=1,2K=1 db0_distrib_lists_items:4=1";
    assert_eq!(lengths(&mut session), expected);
    session
        .run("FLUSHALL => OK\nHSET h f v => 1\nSADD s 1 => 1\nSPOP s => \"1\"\nSWAPDB 0 1 => OK");
    assert_eq!(lengths(&mut session), "db1_distrib_hashes_items:1=1");
}
