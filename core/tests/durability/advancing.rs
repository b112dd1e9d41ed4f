//! Skipping time, after which what is stored must still be right by the real clock.

use std::time::Duration;

use ruddle_core::AdvanceError;
use ruddle_core::storage::Step;

use crate::disk::Disk;
use crate::host::*;

const DAY_MS: u64 = 86_400_000;

/// The engine adds a millisecond.
fn skip_exactly(host: &mut Host, ms: u64) {
    host.engine.advance(Duration::from_millis(ms - 1)).unwrap();
    host.settle();
}

/// Runs `checks` now, after a crash with the log, and after a shutdown with only a snapshot.
fn check_stored(prepare: impl Fn(&mut Host), checks: &str) {
    let mut host = Host::fresh(LOG);
    prepare(&mut host);
    host.restart(LOG).run(checks);
    host.run(checks);
    let mut host = Host::fresh("appendonly=no");
    prepare(&mut host);
    Host::open(host.close(), "appendonly=no").run(checks);
}

#[test]
fn what_is_written_afterwards_has_the_real_time() {
    let prepare = |host: &mut Host| {
        skip_exactly(host, DAY_MS);
        host.run(
            r#"
            SET otp 1 EX 60; HSETEX h EX 60 FIELDS 1 f v => OK; 1
            XADD s * a b => "1700000000000-0"
            EVAL "return redis.call('SET', 'seen', redis.call('TIME')[1])" 0 => OK
            "#,
        );
    };
    check_stored(prepare, r#"TTL otp; HTTL h FIELDS 1 f; GET seen => 60; [60]; "1700000000""#);
}

#[test]
fn deadlines_and_deliveries_come_closer() {
    let prepare = |host: &mut Host| {
        host.run(
            r#"
            SET gone v EX 600; SET left v EX 1000; SET kept v => OK; OK; OK
            HSET h a 1 b 2 c 3; HEXPIRE h 10 FIELDS 1 a; HEXPIRE h 700 FIELDS 1 b => 3; [1]; [1]
            XADD s 1 a b; XGROUP CREATE s g 0; XREADGROUP GROUP g ann STREAMS s > => …
            CL.THROTTLE t 1 1 600 2 => [0, 2, 0, -1, 1200]
            SELECT 5; SET other v EX 700; SELECT 0 => OK; OK; OK
            @ann BLPOP q 600 =>
            "#,
        );
        skip_exactly(host, 600_001);
        host.run("@ann => nil");
    };
    let checks = r#"
        EXISTS gone; PTTL left; TTL kept => 0; 399999; -1
        HPTTL h FIELDS 3 a b c => [-2, 99999, -1]
        XPENDING s g - + 9 => [["1-0", "ann", 600001, 1]]
        CL.THROTTLE t 1 1 600 0 => [0, 2, 1, -1, 600]
        SELECT 5; PTTL other => OK; 99999
    "#;
    check_stored(prepare, checks);
}

#[test]
fn the_times_of_the_patterns_come_closer_and_no_other_numbers_do() {
    let prepare = |host: &mut Host| {
        host.run(
            r#"
            ZADD ruddle:{queue:q}:waiting 9000000 job; ZADD board 9000000 ann => 1; 1
            SET ruddle:{rate:r:a} "5 9000000" EX 60; SET ruddle:{rate:r:b} 9000000 => OK; OK
            "#,
        );
        skip_exactly(host, 2000);
    };
    let checks = r#"
        ZSCORE ruddle:{queue:q}:waiting job; ZSCORE board ann => "7000000"; "9000000"
        GET ruddle:{rate:r:a}; TTL ruddle:{rate:r:a} => "5 7000000"; 58
        GET ruddle:{rate:r:b} => "9000000"
    "#;
    check_stored(prepare, checks);
}

#[test]
fn the_longest_skip_expires_everything() {
    let prepare = |host: &mut Host| {
        host.run("SET k v EX 60; HSETEX h EX 60 FIELDS 1 f v => OK; 1");
        skip_exactly(host, 999 * 365 * DAY_MS);
        assert_eq!(
            host.engine.advance(Duration::from_millis(400 * DAY_MS)),
            Err(AdvanceError::TooFar)
        );
    };
    check_stored(prepare, "DBSIZE => 0");
}

#[test]
fn it_is_refused_while_nothing_can_be_stored() {
    let mut host = Host::fresh(LOG);
    host.run("SET k v EX 60 => OK");
    host.fails = |step| matches!(step, Step::Append { .. });
    host.call("SET other v");
    let refusal = host.engine.advance(Duration::from_secs(10)).unwrap_err().to_string();
    assert!(refusal.contains("MISCONF"), "{refusal}");
    host.run("@ann TTL k => 60");
}

#[test]
fn in_memory_the_time_of_day_moves() {
    let mut host = Host::new(Disk::default(), "");
    host.run("SET k v EX 600 => OK");
    host.engine.advance(Duration::from_secs(600)).unwrap();
    host.run("+1000ms\nEXISTS k; TIME => 0; [\"1700000601\", \"1000\"]");
}
