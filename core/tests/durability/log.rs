//! The log while all goes well: its files, when replies leave, and rewrites.

use std::time::Duration;

use ruddle_core::Peer;
use ruddle_core::storage::{Lane, Step};

use crate::disk::Disk;
use crate::host::*;

fn syncs(host: &Host) -> usize {
    host.performed.iter().filter(|step| **step == Step::Sync { file: INCREMENT.into() }).count()
}

#[test]
fn the_log_is_plain_resp_in_the_layout_of_redis() {
    let mut host = Host::fresh(LOG);
    host.run("SET k v; GET k => OK; \"v\"");
    assert_eq!(host.disk.names(), [BASE, INCREMENT, MANIFEST]);
    let manifest = "file appendonly.aof.1.base.rdb seq 1 type b\n\
                    file appendonly.aof.1.incr.aof seq 1 type i\n\
                    #SNAPSHOT: dump.rdb\n#PLACED: 1700000000000\n#XXH3:";
    assert!(host.disk.text(MANIFEST).starts_with(manifest));
    let commands = resp("SELECT 0; SET k v");
    let sum = xxhash_rust::xxh3::xxh3_64(commands.as_bytes());
    assert_eq!(host.disk.text(INCREMENT), format!("{commands}#XXH3:{sum:016x}\r\n"));
}

#[test]
fn databases_deadlines_scripts_and_functions_come_back() {
    let mut host = Host::fresh(LOG);
    host.run(
        r##"
        SET short v PX 100; PEXPIRE short 60000; SET gone v PX 100 => OK; 1; OK
        SELECT 3; EVAL "redis.call('incr', 'a') return redis.call('incr', 'a')" 0 => OK; 2
        FUNCTION LOAD "#!lua name=lib\nredis.register_function('f', function() return 7 end)" => "lib"
        "##,
    );
    let checks = "PTTL short; EXISTS gone; SELECT 3; GET a; FCALL f 0 => 59000; 0; OK; \"2\"; 7";
    host.skip(1000);
    let mut host = host.restart(LOG);
    host.run(checks).run("BGREWRITEAOF => Background append only file rewriting started");
    host.restart(LOG).run(checks);
}

#[test]
fn with_everysec_a_reply_waits_for_its_append_but_not_for_a_sync() {
    let mut host = Host::fresh(LOG);
    host.paused = vec![Lane::Log, Lane::LogSync];
    host.run("PING; SET k v; PING => PONG \n @ann GET k =>");
    let id = host.client("");
    assert!(host.engine.is_awaiting_storage(id) && !host.engine.is_blocked(id));
    host.paused = vec![Lane::LogSync];
    host.run("=> OK; PONG \n @ann => \"v\" \n SET k w => OK");
}

#[test]
fn a_push_waits_for_the_writes_of_its_unit() {
    let script = "EVAL \"redis.call('publish', 'c', 'm') redis.call('incr', 'n')\" 0";
    for (settings, lane) in [(LOG, Lane::Log), (ALWAYS, Lane::LogSync)] {
        for (write, push) in [
            ("SET k v", r#">["message", "__keyspace@0__:k", "set"]"#),
            ("SET other v", r#">["invalidate", ["other"]]"#),
            ("INCR n; PUBLISH c m", r#">["message", "c", "m"]"#),
            ("MULTI; PUBLISH c m; INCR n; EXEC", r#">["message", "c", "m"]"#),
            (script, r#">["message", "c", "m"]"#),
            ("+200ms", r#">["message", "__keyspace@0__:short", "expired"]"#),
        ] {
            let mut host = Host::fresh(settings);
            host.run("CONFIG SET notify-keyspace-events KA; SET short v PX 100 => OK; OK");
            host.run("@ear HELLO 3; CLIENT TRACKING ON; GET other => …");
            host.run("@ear SUBSCRIBE c __keyspace@0__:k __keyspace@0__:short => …");
            host.paused = vec![lane];
            host.run(&if write.starts_with('+') {
                write.into()
            } else {
                format!("{write} => …")
            });
            host.run("@ear =>").paused.clear();
            host.run(&format!("@ear => {push}"));
        }
    }
}

#[test]
fn a_message_that_follows_no_write_is_not_held() {
    let mut host = Host::fresh(ALWAYS);
    host.run("@ear SUBSCRIBE c => …").paused = vec![Lane::Log, Lane::LogSync];
    host.run(r#"MULTI; PUBLISH c m; EXEC => OK; QUEUED; [1]"#);
    host.run(r#"@ear => ["message", "c", "m"]"#);
}

#[test]
fn a_lone_client_is_answered_through_every_rewrite() {
    for policy in ["everysec", "always", "no"] {
        for seed in 0..20 {
            let mut rng = fastrand::Rng::with_seed(seed);
            let settings = format!("{LOG}, appendfsync={policy}, auto-aof-rewrite-min-size=300");
            let mut host = Host::fresh(&settings);
            for _ in 0..100 {
                host.send("", "SET k 0123456789");
                host.turn();
                while host.take_replies("").is_empty() {
                    if !host.tasks.is_empty() {
                        host.perform(rng.usize(..host.tasks.len()));
                    } else {
                        assert_eq!(host.engine.poll_timeout(), Some(Duration::ZERO), "{seed}");
                    }
                    host.turn();
                }
            }
            assert_ne!(host.info("aof_rewrites"), "1");
        }
    }
}

#[test]
fn a_value_is_lent_only_once_a_reply_could_show_it() {
    for (settings, lane) in [(LOG, Lane::Log), (ALWAYS, Lane::LogSync)] {
        let mut host = Host::fresh(settings);
        let reader = host.engine.connect(Peer::embedded());
        host.paused = vec![lane];
        host.run("SET k v =>");
        assert_eq!(host.engine.lend_string(reader, b"k", 0), None);
        host.paused.clear();
        host.run("=> OK");
        assert_eq!(host.engine.lend_string(reader, b"k", 0), Some(Some(&b"v"[..])));
    }
}

#[test]
fn everysec_syncs_once_a_second_and_no_only_when_asked() {
    let mut host = Host::fresh(LOG);
    host.run("SET k 1 => OK \n SET k 2 => OK \n SET k 3 => OK \n +999ms");
    assert_eq!(syncs(&host), 1);
    host.run("+5000ms");
    assert_eq!((syncs(&host), host.engine.poll_timeout()), (2, None));
    host.run("CONFIG SET appendfsync no; SET k 4 => OK; OK \n +5000ms");
    assert_eq!(syncs(&host), 2);
    host.close();
    assert_eq!(syncs(&host), 3);
}

#[test]
fn with_always_one_sync_releases_every_waiting_client() {
    let mut host = Host::fresh(ALWAYS);
    host.run("@waiter BLPOP list 0 =>");
    host.paused = vec![Lane::LogSync];
    host.send("@ann", "SET a 1; SET b 2; QUIT");
    host.run("@bob RPUSH list x => \n @ann => \n @waiter =>");
    let ann = host.client("@ann");
    assert!(!host.engine.is_closing(ann));
    host.paused.clear();
    host.run("@ann => OK; OK; OK \n @bob => 1 \n @waiter => [\"list\", \"x\"]");
    assert_eq!(syncs(&host), 1);
    assert!(host.engine.is_closing(ann));
}

#[test]
fn waitaof_waits_for_the_sync() {
    let mut host = Host::fresh(LOG);
    host.run("WAITAOF 1 0 0 => [1, 0]").paused = vec![Lane::LogSync];
    host.run(
        "
        SET k v; WAITAOF 0 0 0; WAITAOF 1 0 50 => OK; [0, 0]
        +50ms
        MULTI; WAITAOF 1 0 0; EXEC => [0, 0]; OK; QUEUED; [[0, 0]]
        WAITAOF 1 0 0 =>
        @ann CLIENT UNBLOCK 1 ERROR => 1
        WAITAOF 1 0 0; PING => (error) UNBLOCKED…
        ",
    );
    host.paused.clear();
    host.run(
        "
        => [1, 0]; PONG
        WAITAOF 1 1 10 =>
        +10ms
        WAITAOF 1 1 0 => [1, 0]
        @ann CONFIG SET appendonly no => OK
        => (error) ERR WAITAOF cannot be used when numlocal is set but appendonly is disabled.
        WAITAOF 2 0 0 => (error) ERR value is out of range, value must between 0 and 1
        ",
    );
}

#[test]
fn writes_go_on_during_a_rewrite_which_leaves_two_files() {
    let mut host = Host::fresh(ALWAYS);
    host.run("INCR n; INCR n => 1; 2").paused = vec![Lane::Background];
    host.run(
        "
        BGREWRITEAOF; BGREWRITEAOF => …started; (error) ERR …already in progress
        BGSAVE; BGSAVE SCHEDULE => (error) ERR Another child…; Background saving scheduled
        info aof_rewrite_in_progress => 1
        ",
    );
    let mut count = 2;
    while !host.tasks.is_empty() {
        host.perform(0);
        count += 1;
        host.run(&format!("INCR n => {count}"));
    }
    let parts =
        ["appendonlydir/appendonly.aof.2.base.rdb", "appendonlydir/appendonly.aof.2.incr.aof"];
    assert_eq!(host.disk.names(), [parts[0], parts[1], MANIFEST, "dump.rdb"]);
    let len: usize = parts.iter().map(|part| host.disk.read(part).len()).sum();
    assert_eq!(host.info("aof_current_size"), len.to_string());
    assert_eq!(host.info("aof_buffer_length"), "0");
    host.restart(LOG).run(&format!("GET n => \"{count}\""));
}

#[test]
fn a_log_that_has_grown_enough_is_rewritten() {
    let mut host = Host::fresh("appendonly=yes, auto-aof-rewrite-min-size=1kb");
    let set = format!("SET k {} => OK", "v".repeat(600));
    host.run(&set).run("info aof_rewrites => 1").run(&set).run("info aof_rewrites => 2");
    host.run("CONFIG SET auto-aof-rewrite-percentage 0 => OK");
    host.run(&set).run(&set).run(&set).run("info aof_rewrites => 2");
}

#[test]
fn turning_the_log_on_keeps_the_data_and_turning_it_off_keeps_the_log() {
    let mut host = Host::fresh("save=");
    host.run("SET a 1 => OK").paused = vec![Lane::Background];
    host.run("CONFIG SET appendonly yes; SET b 2; WAITAOF 1 0 0 => OK; OK").paused.clear();
    host.run(
        "
        => [1, 0]
        SET c 3 => OK
        CONFIG SET appendonly no => OK
        SET d 4 => OK
        info aof_enabled => 0
        ",
    );
    host.restart("").run("DBSIZE => 3");
    host.run("CONFIG SET appendonly yes => OK").restart("").run("DBSIZE => 4");
}

#[test]
fn a_mistaken_flush_is_undone_by_deleting_it_from_the_log() {
    for mistake in ["SET b 2; flushall; SET c 3", "MULTI; SET b 2; flushall; SET c 3; EXEC"] {
        // The flush takes the log past the size at which any other write would have it rewritten.
        let settings = "appendonly=yes, save=, auto-aof-rewrite-min-size=200";
        let mut host = Host::fresh(settings);
        host.run("SET a 1 => OK").call(mistake);
        let mut disk = Host::open(host.close(), settings).run("DBSIZE => 1").close();
        disk.write(INCREMENT, disk.text(INCREMENT).replace(&resp("flushall"), "") + "\n\n");
        Host::open(disk, settings).run(r#"MGET a b c => ["1", "2", "3"]"#);
    }
}

#[test]
fn a_log_and_a_command_may_be_larger_than_a_piece() {
    let value = "v".repeat(1_500_000);
    let log = resp(&format!("SET big {value}")) + &resp("INCR n").repeat(30_000);
    let mut host = Host::open(Disk::with(&[("appendonly.aof", log.as_bytes())]), "");
    host.run("STRLEN big; GET n => 1500000; \"30000\"");
}

#[test]
fn a_filter_is_replayed_as_it_was_made_whatever_the_settings_are_now() {
    for (made, capacity, replayed) in [("", 100, "bf-initial-size=7"), ("bf-initial-size=7", 7, "")]
    {
        let mut host = Host::fresh(made).run("BF.ADD f a => 1").restart(replayed);
        host.run(&format!("BF.INFO f CAPACITY => [{capacity}]"));
    }
}

/// The first batch is longer than what is read at once.
#[test]
fn a_filter_has_the_hashing_of_whoever_logged_it() {
    let commands = resp(&format!("BF.ADD f a; SET big {}", "v".repeat(1_500_000)));
    for (checksum, answer) in [("", "[0, \"\"]"), ("#XXH3:-\r\n", "(error) …of Ruddle 0.1.0…")]
    {
        let log = commands.clone() + checksum;
        let mut host = Host::open(Disk::with(&[("appendonly.aof", log.as_bytes())]), "");
        host.run(&format!("BF.EXISTS f a; BF.SCANDUMP f 999 => 1; {answer}"));
    }
    let mut host = Host::fresh(LOG).run("BF.ADD f a => 1").restart(LOG);
    host.run("BF.EXISTS f a; BF.SCANDUMP f 999 => 1; [0, \"\"]");
}
