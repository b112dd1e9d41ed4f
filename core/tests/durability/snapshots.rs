//! SAVE and its kin, exports and shutdowns.

use ruddle_core::storage::{ExportFor, Lane, Notice};

use crate::allocator::{self, PURGES};
use crate::disk::Disk;
use crate::host::*;

#[test]
fn save_replies_when_the_file_is_safe_and_others_go_on() {
    let mut host = Host::fresh(NO_LOG);
    host.paused = vec![Lane::Background];
    host.run("SET k old; SAVE; PING => OK \n @ann SET k new => OK \n +2000ms").paused.clear();
    host.run("=> OK; PONG \n LASTSAVE => 1700000002 \n info rdb_changes_since_last_save => 1");
    assert_eq!(host.disk.names(), ["dump.rdb"]);
    host.restart("").run("GET k => \"old\" \n info rdb_last_load_keys_loaded => 1");
}

#[test]
fn a_client_that_has_sent_its_last_is_still_served_after_a_save() {
    let mut host = Host::fresh(NO_LOG);
    host.send("", "SAVE; SET k v; SAVE");
    let id = host.client("");
    host.engine.handle_end_of_input(id);
    assert!(!host.engine.is_closing(id));
    host.run("@ann PING => PONG");
    assert_eq!(
        (host.engine.output(id), host.engine.is_closing(id)),
        (&b"+OK\r\n+OK\r\n+OK\r\n"[..], true)
    );
}

#[test]
fn bgsave_shows_the_moment_of_the_command() {
    let mut host = Host::fresh(NO_LOG);
    host.run(
        "
        SET k old; BGSAVE; SET k new; BGSAVE; SAVE => OK; Background saving started; OK; (error) ERR Background save already in progress; (error) ERR Background save already in progress
        info rdb_bgsave_in_progress => 0
        ",
    );
    host.restart("").run("GET k => \"old\"");
    host.run("MULTI; BGSAVE; SET k last; EXEC => …[Background saving scheduled, OK]");
    host.restart("").run("GET k => \"last\"");
}

#[test]
fn a_rule_needs_both_its_time_and_its_changes() {
    Host::fresh(NO_LOG).run("CONFIG GET save => [\"save\", \"3600 1 300 100 60 10000\"]");
    Host::fresh("save=10 2 100 1").run(
        "
        XADD s 1-1 f v; XGROUP CREATE s g 0 => \"1-1\"; OK
        +9999ms
        info rdb_saves => 0
        +1ms
        info rdb_saves => 1
        XREADGROUP GROUP g c STREAMS s > => …
        +99999ms
        info rdb_saves => 1
        +1000000ms
        info rdb_saves => 2
        CONFIG SET save 1 => (error) ERR CONFIG SET failed …Invalid save parameters
        CONFIG SET dbfilename other.rdb => (error) ERR CONFIG SET failed …protected config
        ",
    );
}

#[test]
fn flushall_cancels_a_bgsave_and_saves_only_under_rules() {
    for (settings, files) in [(NO_LOG, &["dump.rdb"][..]), ("save=", &[])] {
        let mut host = Host::fresh(settings);
        host.paused = vec![Lane::Background];
        host.run("SET k v; BGSAVE => OK; Background saving started");
        let early = host.call("FLUSHALL");
        assert_eq!(early.is_empty(), !files.is_empty());
        host.paused.clear();
        assert_eq!(early + &host.call(""), "OK");
        assert_eq!(host.disk.names(), files);
        host.restart("").run("DBSIZE => 0");
        host.run("SET a 1; SAVE => OK; OK").restart("").run("KEYS * => [\"a\"]");
    }
}

#[test]
fn shutdown_saves_if_asked_or_configured() {
    for (settings, command, keys) in [
        (NO_LOG, "SHUTDOWN", 1),
        (NO_LOG, "SHUTDOWN NOSAVE", 0),
        ("", "SHUTDOWN NOSAVE", 1),
        ("save=", "SHUTDOWN", 0),
        ("save=", "SHUTDOWN SAVE", 1),
    ] {
        let mut host = Host::fresh(settings);
        host.run(&format!("BGSAVE; SET k v; {command} => Background saving started; OK"));
        assert_eq!(host.outcome(), Ok(()));
        assert!(host.has_shut_down);
        host.restart("").run(&format!("DBSIZE => {keys}"));
    }
}

#[test]
fn no_write_is_taken_during_a_shutdown_until_it_is_aborted() {
    let mut host = Host::fresh(NO_LOG);
    host.paused = vec![Lane::Background];
    host.run(
        "
        SHUTDOWN =>
        @ann SET k v; GET k => (error) ERR the server is shutting down; nil
        @ann SHUTDOWN ABORT; SET k v => OK; OK
        => (error) ERR Errors trying to SHUTDOWN. Check logs.
        ",
    );
}

#[test]
fn debug_reload_needs_permission() {
    Host::fresh(NO_LOG).run("DEBUG RELOAD => (error) ERR DEBUG command not allowed…");
    let mut host = Host::fresh("appendonly=yes, enable-debug-command=local");
    host.run(
        "
        RPUSH l a b; DEBUG RELOAD; RPUSH l c => 2; OK; 3
        info rdb_last_load_keys_loaded => 1
        DEBUG NOPE => (error) ERR unknown subcommand…
        ",
    );
    host.restart("").run("LLEN l => 3");
}

#[test]
fn an_export_for_an_older_reader_leaves_out_what_came_with_redis_8() {
    for entries in [1, 2_000] {
        let mut host = Host::fresh(NO_LOG);
        let entry = format!("f {}", "v".repeat(50));
        (1..=entries).for_each(|id| _ = host.run(&format!("XADD s {id} {entry} => …")));
        host.run(
            "ARSET a 0 x; XCFGSET s IDMP-MAXSIZE 7; XGROUP CREATE s g 0; XNACK s g FAIL IDS 1 1 FORCE \
             => 1; OK; OK; 1",
        );
        let older =
            ["the array \"a\" in database 0", "the producers and releases of \"s\" in database 0"];
        for (reader, expected, version, keys) in [
            (ExportFor::Redis, &[][..], "REDIS0014", 2),
            (ExportFor::Redis7, &older, "REDIS0011", 1),
            (ExportFor::Valkey, &older, "REDIS0011", 1),
        ] {
            assert_eq!(export(&mut host, reader), expected);
            assert!(host.disk.read("out.rdb").starts_with(version.as_bytes()));
            host.restart("dbfilename=out.rdb").run(&format!("DBSIZE; XACK s g 1 => {keys}; 1"));
        }
    }
}

/// Writes `out.rdb`, and lists what it leaves out.
fn export(host: &mut Host, reader: ExportFor) -> Vec<String> {
    host.engine.export("out.rdb", reader);
    host.settle();
    let Some(Notice::Exported(Ok(left_out))) = host.notices.pop() else { panic!("no export") };
    let mut listed: Vec<_> = left_out.iter().map(ToString::to_string).collect();
    listed.sort();
    listed
}

#[test]
fn an_export_lists_what_it_leaves_out() {
    let mut host = Host::fresh(NO_LOG);
    host.run(&format!("RESTORE b 0 {} => OK", include_str!("../filter-of-0.1.0.txt")));
    host.run("HSET h f v; HEXPIRE h 100 FIELDS 1 f => 1; [1]");
    let bloom = "the old Bloom filter \"b\" in database 0";
    let ttls = "the field TTLs of \"h\" in database 0";
    for (reader, expected, ttl) in
        [(ExportFor::Valkey, &[ttls, bloom][..], -1), (ExportFor::Redis, &[bloom], 100)]
    {
        assert_eq!(export(&mut host, reader), expected);
        host.restart("dbfilename=out.rdb").run(&format!("DBSIZE; HTTL h FIELDS 1 f => 1; [{ttl}]"));
    }
    host.engine.export("dump.rdb", ExportFor::Redis);
    host.settle();
    assert!(matches!(host.notices.pop(), Some(Notice::Exported(Err(_)))));
}

#[test]
fn an_engine_without_storage_says_so() {
    let mut host = Host::new(Disk::default(), "");
    let before = host.call("LASTSAVE");
    host.run(
        "+2000ms
        SAVE; BGSAVE; BGREWRITEAOF => OK; Background saving started; Background append only…",
    );
    assert_ne!(host.call("LASTSAVE"), before);
    assert!(matches!(&host.notices[..], [Notice::Warning(it)] if it.contains("written nothing")));
    for command in ["SHUTDOWN SAVE", "CONFIG SET appendonly yes"] {
        host.run(&format!("{command} => (error) ERR …kept in memory only…"));
    }
    host.run("SET k v; FLUSHALL => OK; OK");
    assert_eq!(host.engine.poll_timeout(), None);
    host.close();
    assert_eq!(host.performed, []);
}

#[test]
fn memory_goes_back_to_the_system_only_after_a_snapshot() {
    let mut host = Host::fresh(NO_LOG);
    host.paused = vec![Lane::Background];
    host.run("SET k v; BGSAVE => OK; Background saving started");
    allocator::install(&mut host.engine, |_| false);
    host.run("SET other v => OK \n +5000ms");
    assert_eq!(PURGES.get(), 0);
    host.paused.clear();
    host.run("+5000ms \n info rdb_bgsave_in_progress => 0");
    assert!(PURGES.get() > 0);
}

#[test]
fn a_script_that_is_undone_leaves_a_running_snapshot_whole() {
    let mut host = Host::fresh("save=, maxmemory=50mb");
    let fill = "for i = 1, 3000 do redis.call('hset', 'h', i, i) redis.call('set', i, i) end";
    host.run(&format!("EVAL \"{fill}\" 0 => nil")).paused = vec![Lane::Background];
    let before = host.run("BGSAVE => Background saving started").call("DBSIZE; HLEN h; GET 7");
    let script = "redis.call('hdel', 'h', 1) redis.call('del', 7) redis.call('swapdb', 0, 1) \
                  redis.call('select', 1) redis.call('flushdb') redis.call('setrange', 'k', 9e7, 1)";
    host.run(&format!("EVAL \"{script}\" 0 => (error) OOM…")).paused.clear();
    assert_eq!(host.call("DBSIZE; HLEN h; GET 7"), before);
    assert_eq!(host.restart("").call("DBSIZE; HLEN h; GET 7"), before);
}
