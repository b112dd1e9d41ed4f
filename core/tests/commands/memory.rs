//! The memory limit, eviction, and freeing in steps.

use crate::allocator::{self, FULL_PURGES, IS_PURGING, PURGES, RESIDENT_BYTES, STEPS_ON_NEW_PAGES};
use crate::support::{Session, check};

const OOM: &str = "OOM command not allowed when used memory > 'maxmemory'.";
const NO_FIT: &str =
    "(error) OOM command not allowed when it needs more memory than 'maxmemory' leaves.";

impl Session {
    #[track_caller]
    fn figure(&mut self, name: &str) -> usize {
        let (info, prefix) = (self.strings("INFO memory stats").concat(), format!("{name}:"));
        info.lines().find_map(|line| line.strip_prefix(&prefix)).unwrap().parse().unwrap()
    }

    fn counted(&mut self) -> usize {
        let info = self.strings("MEMORY STATS");
        let field = |name| -> usize {
            info[info.iter().position(|word| word == name).unwrap() + 1].parse().unwrap()
        };
        field("total.allocated") - field("clients.normal") - field("lazyfree.bytes")
    }

    /// Sends a command for each number, which stands where it has `#`.
    fn repeat(&mut self, numbers: std::ops::Range<usize>, command: &str) {
        for number in numbers {
            self.strings(&command.replace('#', &format!("{number:06}")));
        }
    }

    fn count(&mut self, pattern: &str) -> usize {
        self.strings(&format!("KEYS {pattern}")).len()
    }

    /// Sets the limit to so many hundredths of what is in use, and lets the timers work.
    fn limit_to(&mut self, percent: usize) -> usize {
        let limit = self.counted() * percent / 100;
        self.strings(&format!("CONFIG SET maxmemory {limit}"));
        self.advance(0);
        limit
    }
}

fn with_policy(policy: &str) -> Session {
    let mut session = Session::new();
    session.strings(&format!("CONFIG SET maxmemory-policy {policy}"));
    session
}

#[test]
fn over_the_limit_only_what_needs_memory_is_refused() {
    check(&format!(
        r#"
        MSET a 1 b 2 => OK
        @early MULTI => OK
        @early SET c 3 => QUEUED
        CONFIG SET maxmemory 1 => OK
        SET a 2 => (error) {OOM}
        GET a => "1"
        DEL b => 1
        @early EXEC => (error) EXECABORT Transaction discarded because of: {OOM}
        MULTI => OK
        GET a => QUEUED
        EXEC => ["1"]
        MULTI => OK
        INCR a => (error) {OOM}
        EXEC => (error) EXECABORT Transaction discarded because of previous errors.
        CONFIG SET maxmemory 0 => OK
        INCR a => 2
        "#
    ));
}

#[test]
fn a_script_is_refused_by_its_flags_or_at_its_first_write() {
    let mut session = Session::new();
    session.strings(
        r##"FUNCTION LOAD "#!lua name=l\nredis.register_function('f', function() return 1 end)""##,
    );
    session.run(&format!(
        r##"
        CONFIG SET maxmemory 1 => OK
        EVAL "return redis.pcall('set', 'a', 1)" 0 => (error) {OOM}
        EVAL "redis.call('del', 'a') return redis.call('incr', 'a')" 0 => 1
        EVAL "#!lua\nreturn 1" 0 => (error) {OOM}
        EVAL "#!lua flags=no-writes\nreturn 1" 0 => 1
        EVAL "#!lua flags=allow-oom\nreturn redis.call('incr', 'a')" 0 => 2
        FCALL f 0 => (error) {OOM}
        "##
    ));
}

#[test]
fn an_eviction_is_announced_logged_and_seen_by_watch() {
    check(&format!(
        r#"
        CONFIG SET notify-keyspace-events Ee maxmemory-policy volatile-lru => OK
        @ear SUBSCRIBE __keyevent@0__:evicted => >["subscribe", "__keyevent@0__:evicted", 1]
        SET kept 1 => OK
        SET k 1 PXAT 1800000000000 => OK
        effects => SET kept 1; SET k 1 PXAT 1800000000000
        @watcher WATCH k => OK
        @watcher MULTI => OK
        CONFIG SET maxmemory 1 => OK
        SET other 1 => (error) {OOM}
        @ear => >["message", "__keyevent@0__:evicted", "k"]
        effects => DEL k
        @watcher EXEC => nil
        KEYS * => ["kept"]
        "#
    ));
}

#[test]
fn every_policy_keeps_to_the_limit_and_volatile_ones_spare_other_keys() {
    let orders = ["lru", "lfu", "lrm", "random"];
    let policies = orders.iter().flat_map(|by| [format!("allkeys-{by}"), format!("volatile-{by}")]);
    for policy in policies.chain(["volatile-ttl".into()]) {
        let mut session = with_policy(&policy);
        session.repeat(0..1_500, "SET plain:# value");
        let limit = session.limit_to(120);
        session.strings("SELECT 3");
        session.repeat(0..1_500, "SET timed:# value EX 1000");
        session.strings("SWAPDB 3 5");
        session.strings("SELECT 0");
        session.repeat(0..1_500, "SET timed:# value EX 1000");
        assert!((limit * 9 / 10..=limit).contains(&session.counted()), "{policy}");
        assert!(session.figure("evicted_keys") > 2_000, "{policy}");
        assert_eq!(session.count("plain:*") == 1_500, policy.starts_with("volatile"), "{policy}");
    }
}

#[test]
fn each_order_keeps_the_keys_that_it_favours() {
    for (policy, favour) in [
        ("allkeys-lru", "GET good:#"),
        ("allkeys-lfu", "GET good:#"),
        ("allkeys-lrm", "INCR good:#"),
        ("volatile-ttl", "EXPIRE good:# 2000"),
    ] {
        let mut session = with_policy(policy);
        session.repeat(0..1_000, "SET good:# 1 EX 1000");
        session.repeat(0..3_000, "SET poor:# 1 EX 1000");
        session.advance(5_000);
        session.repeat(0..1_000, favour);
        if policy == "allkeys-lrm" {
            session.advance(5_000);
            session.repeat(0..3_000, "GET poor:#");
        }
        session.limit_to(60);
        let (good, poor) = (session.count("good:*"), session.count("poor:*"));
        assert!(good >= 990 && poor < 1_600, "{policy}: {good} and {poor}");
    }
}

#[test]
fn a_lowered_limit_is_reached_in_steps_that_writes_cannot_outrun() {
    let mut session = with_policy("allkeys-lru");
    session.repeat(0..10_000, "SET key:# value");
    session.strings("CONFIG SET maxmemory 100kb");
    let start = session.counted();
    assert!((1..1_000).contains(&session.figure("evicted_keys")));
    session.repeat(0..100, &format!("SET large:# {}", "x".repeat(1_000)));
    assert!((200 << 10..start).contains(&session.counted()));
    session.advance(0);
    assert!(session.figure("evicted_keys") > 8_000 && session.counted() <= 100 << 10);
    session.advance(200);
    assert_eq!(session.engine.poll_timeout(), None);
}

#[test]
fn a_size_is_granted_if_it_fits_once_the_policy_has_evicted_what_it_may() {
    for (policy, lasting, expiring) in [
        ("noeviction", NO_FIT, NO_FIT),
        ("volatile-lru", NO_FIT, "6000001"),
        ("allkeys-lru", "6000001", "6000001"),
    ] {
        for (ttl, expected) in [("PERSIST old => 0", lasting), ("EXPIRE old 99 => 1", expiring)] {
            with_policy(policy).run(&format!(
                "
                CONFIG SET maxmemory 10000000 => OK
                SETRANGE old 6000000 x => 6000001
                {ttl}
                SETRANGE old 12000000 x => {NO_FIT}
                SETRANGE new 6000000 x => {expected}
                "
            ));
        }
    }
}

#[test]
fn sizes_add_up_within_a_transaction_and_a_refusal_is_not_logged() {
    with_policy("allkeys-lru").run(&format!(
        "
        CONFIG SET maxmemory 10000000 => OK
        SETBIT a 800000000 1 => {NO_FIT}
        BF.INSERT a CAPACITY 100000000 ITEMS x => {NO_FIT}
        effects =>
        MULTI => OK
        SETBIT a 64000000 1 => QUEUED
        SETBIT b 64000000 1 => QUEUED
        SETBIT c 64000000 1 => QUEUED
        SETBIT d 64 1 => QUEUED
        EXEC => [0, 0, {NO_FIT}, 0]
        "
    ));
}

#[test]
fn a_growing_string_keeps_its_spare_room_within_the_limit() {
    let mut session = Session::new();
    session.run("CONFIG SET maxmemory 10000000 => OK \n SETRANGE k 9500000 x => 9500001");
    session.run("SETRANGE k 9600000 x => 9600001");
    assert!(session.counted() < 10_100_000);
}

#[test]
fn a_replayed_log_gets_any_size() {
    let mut session = Session::new();
    session.strings("CONFIG SET maxmemory 1mb");
    let log = session.engine.connect(ruddle_core::Peer::replay());
    let script = r#"EVAL "redis.call('SETBIT', 'c', 20000000, 1)" 0"#;
    let commands = format!("SETRANGE a 2000000 x\r\nBF.RESERVE b 0.01 2000000\r\n{script}\r\n");
    session.engine.handle_input(log, commands.as_bytes());
    session.run("EXISTS a b c => 3");
}

#[test]
fn a_replayed_log_is_neither_refused_nor_evicted_from() {
    let mut session = with_policy("allkeys-lru");
    session.strings("CONFIG SET maxmemory 1");
    let log = session.engine.connect(ruddle_core::Peer::replay());
    session.engine.handle_input(log, b"SET a 1\r\nSET b 1\r\nDBSIZE\r\n");
    assert_eq!(session.engine.effects().windows(3).filter(|word| word == b"SET").count(), 2);
    assert!(!session.engine.effects().windows(3).any(|word| word == b"DEL"));
}

#[test]
fn frequency_rises_slowly_decays_and_survives_overwrites() {
    let mut session = with_policy("allkeys-lfu");
    session.run(
        r#"
        SET k 1 => OK
        OBJECT FREQ k => 5
        SADD s a => 1
        OBJECT FREQ s => 5
        CONFIG SET lfu-log-factor 0 => OK
        GET k => "1"
        SET k 2 => OK
        SUNIONSTORE k s => 1
        OBJECT FREQ k => 8
        +180000ms
        OBJECT FREQ k => 5
        CONFIG SET lfu-decay-time 0 lfu-log-factor 10 => OK
        OBJECT FREQ k => 8
        RESTORE r 0 "\x00\xc0\x01\x09\x00\xf6\x8a\xb6\x7a\x85\x87\x72\x4d" FREQ 100 => OK
        OBJECT FREQ r => 100
        "#,
    );
    assert!(session.call("OBJECT IDLETIME k").to_string().contains("idle time not tracked"));
    session.repeat(0..1_000, "SCARD s");
    let frequency: u8 = session.strings("OBJECT FREQ s")[0].parse().unwrap();
    assert!((12..30).contains(&frequency), "{frequency}");
}

#[test]
fn every_way_to_lose_a_large_value_frees_it_in_steps() {
    let fills = ["SADD k m#", "HSET k f# v", "ZADD k 1 m#", "RPUSH k e#", "XADD k * f v"];
    let losses = ["UNLINK k", "DEL k", "SET k 1", "RENAME o k", "SUNIONSTORE k o", "PEXPIRE k 1"];
    for fill in fills {
        let mut session = Session::new();
        session.strings("CONFIG SET list-max-listpack-size 8 stream-node-max-entries 8");
        session.repeat(0..3_000, &fill.replace(" k ", " model "));
        for (done, loss) in losses.into_iter().enumerate() {
            session.strings("COPY model k REPLACE");
            session.strings("SADD o x");
            session.strings(loss);
            session.skip(2);
            session.strings("EXISTS k");
            assert_eq!(session.figure("lazyfree_pending_objects"), 1, "{fill}, {loss}");
            session.advance(0);
            assert_eq!(session.figure("lazyfree_pending_objects"), 0, "{fill}, {loss}");
            assert_eq!(session.figure("lazyfreed_objects"), done + 1, "{fill}, {loss}");
        }
    }
}

#[test]
fn a_flush_frees_in_steps_if_it_is_asked_to() {
    for (flush, pending) in [("FLUSHALL ASYNC", 1_001), ("FLUSHALL", 0), ("FLUSHDB SYNC", 0)] {
        let mut session = Session::new();
        session.repeat(0..1_000, "SET key:# value");
        session.repeat(0..1_000, "SADD set m#");
        session.strings(flush);
        assert_eq!(session.figure("lazyfree_pending_objects"), pending, "{flush}");
        session.advance(0);
        assert_eq!(session.figure("lazyfreed_objects"), pending, "{flush}");
        assert!(session.figure("used_memory") < 20_000, "{flush}");
    }
}

#[test]
fn garbage_does_not_pile_up_though_no_timer_runs() {
    let mut session = Session::new();
    session.repeat(0..2_000, "HSET model f# v");
    let one = session.figure("used_memory");
    session.repeat(0..100, "COPY model copy REPLACE");
    assert!(session.figure("used_memory_peak") < 5 * one);
    session.run("MEMORY PURGE => OK");
    assert_eq!(session.figure("lazyfree_pending_objects"), 0);
}

#[test]
fn the_doctor_names_what_is_wrong() {
    let mut session = Session::new();
    assert!(session.strings("MEMORY DOCTOR")[0].starts_with("No memory problem"));
    session.strings("SETRANGE k 20000000 x");
    assert!(session.figure("used_memory_dataset") > 20_000_000);
    session.strings("DEL k");
    session.strings("CONFIG SET maxmemory 1");
    let report = session.strings("MEMORY DOCTOR").concat();
    assert!(report.contains("at the peak") && report.contains("writes fail"), "{report}");
}

#[test]
fn a_pass_is_put_off_when_the_data_shrinks_under_it() {
    let mut session = Session::new();
    session.repeat(0..20_000, "SET key:# value");
    allocator::install(&mut session.engine, |_| false);
    session.engine.handle_timeout();
    assert!(session.engine.poll_timeout().is_some_and(|timeout| timeout.is_zero()));
    session.repeat(0..15_000, "DEL key:#");
    session.advance(999);
    assert_eq!(FULL_PURGES.get(), 0);
    session.advance(60_000);
    assert_eq!(FULL_PURGES.get(), 1);
}

#[test]
fn trimming_rests_while_a_purge_is_under_way() {
    let mut session = Session::new();
    session.repeat(0..20_000, "SET key:# value");
    allocator::install(&mut session.engine, |_| false);
    IS_PURGING.set(true);
    session.engine.handle_timeout();
    session.advance(500);
    assert_eq!((PURGES.get(), FULL_PURGES.get()), (1, 0));
    assert!(session.engine.poll_timeout().is_some_and(|timeout| !timeout.is_zero()));
    IS_PURGING.set(false);
    session.advance(60_000);
    assert_eq!(FULL_PURGES.get(), 1);
}

#[test]
fn buffers_are_waste_only_once_their_clients_are_idle() {
    let mut session = Session::new();
    session.run("SETRANGE k 60000 x => 60001");
    (0..540).for_each(|client| _ = session.send(&client.to_string(), "GET k"));
    allocator::install(&mut session.engine, |_| false);
    session.engine.handle_timeout();
    session.advance(150);
    assert_eq!(PURGES.get(), 0);
    session.advance(500);
    assert!(PURGES.get() > 0 && session.engine.poll_timeout().is_none());
}

#[test]
fn records_are_moved_when_waste_grows_and_not_while_it_stays() {
    let mut session = Session::new();
    allocator::install(&mut session.engine, |address| address % 3 == 0);
    let passes = || (FULL_PURGES.get(), STEPS_ON_NEW_PAGES.get() > 0);
    session.repeat(0..3_000, "SET key:# value EX 1000");
    session.repeat(0..600, "HSET hash f# value");
    session.strings("SETRANGE medium 5000 x");
    session.strings("SETRANGE large 32000000 x");
    session.engine.handle_timeout();
    session.advance(1_000);
    assert_eq!(passes(), (0, false));

    session.strings("DEL large");
    session.engine.handle_timeout();
    let before = (session.counted(), session.strings("DUMP hash"));
    session.advance(999);
    assert_eq!(passes(), (0, false));
    session.advance(60_000);
    assert_eq!(passes(), (1, true));
    assert_eq!((session.counted(), session.strings("DUMP hash")), before);
    session.run("TTL key:000007 => 938 \n OBJECT IDLETIME key:000007 => 61 \n DBSIZE => 3002");

    // The waste that those passes could not reduce is no reason for more, but new waste is.
    for (resident, expected) in [(32 << 20, 1), (40 << 20, 2)] {
        RESIDENT_BYTES.set(resident);
        session.strings(&format!("SET key:{resident} value"));
        session.engine.handle_timeout();
        session.advance(5_000);
        assert_eq!(passes().0, expected);
    }

    // Growing data may yet use it.
    RESIDENT_BYTES.set(50 << 20);
    session.strings("SETRANGE medium 100000 x");
    session.engine.handle_timeout();
    session.advance(50);
    assert_eq!(passes().0, 2);
    session.advance(5_000);
    assert_eq!(passes().0, 3);
}

#[test]
fn a_volatile_policy_finds_a_few_deadlines_among_many_keys() {
    let mut session = with_policy("volatile-lru");
    session.repeat(0..5_000, "SET key:# value");
    session.repeat(0..2_000, "EXPIRE key:# 1000");
    session.repeat(3..2_000, "PERSIST key:#");
    session.strings("HSETEX hash EX 1000 FIELDS 1 f v");
    session.limit_to(50);
    session.run("DBSIZE => 4998 \n EXISTS key:000000 key:000001 key:000002 => 0");
}
