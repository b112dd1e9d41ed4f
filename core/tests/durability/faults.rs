//! Steps that fail.

use ruddle_core::Peer;
use ruddle_core::storage::{FinalSave, Lane, Step, StorageErrorKind};

use crate::disk::Disk;
use crate::host::*;

fn is_append(step: &Step) -> bool {
    matches!(step, Step::Append { .. })
}

#[test]
fn a_full_disk_refuses_writes_and_serves_reads_until_there_is_room() {
    for (settings, at_once, later) in [(LOG, "2", ""), (ALWAYS, "", "2")] {
        let mut host = Host::fresh(settings);
        host.run("SET a 1 => OK \n @ann MULTI; SET c 3 => OK; QUEUED").fails = is_append;
        host.run(&format!("@first INCRBY b 2 => {at_once}")).run(
            r##"
            +1000ms
            SET c 3; GET a => (error) MISCONF Errors writing to the AOF file: …no room; "1"
            EVAL "return redis.call('set', 'c', 3)" 0 => (error) MISCONF…
            EVAL "#!lua\nreturn 1" 0 => (error) MISCONF…
            EVAL "#!lua flags=no-writes\nreturn 1" 0 => 1
            @ann EXEC => (error) EXECABORT …MISCONF…
            info aof_last_write_status => err
            "##,
        );
        host.restart(settings).run("KEYS * => [\"a\"]");
        host.fails = |_| false;
        host.run(&format!("+100ms \n @first => {later}"));
        host.run("SET d 4 => OK \n info aof_last_write_status => ok");
        host.restart(settings).run(r#"MGET a b c d => ["1", "2", nil, "4"]"#);
    }
}

#[test]
fn a_pop_that_meets_a_full_disk_gives_its_element() {
    let mut host = Host::fresh(LOG);
    host.run("RPUSH q a b => 2 \n @ann BLPOP other 0 =>").fails = is_append;
    host.run(
        r#"
        LPOP q; RPUSH other x => "a"; 1
        @ann => ["other", "x"]
        LPOP q; LRANGE q 0 -1 => (error) MISCONF…; ["b"]
        "#,
    );
}

#[test]
fn closing_fails_while_an_answered_write_is_not_logged() {
    let mut host = Host::fresh(LOG);
    host.fails = is_append;
    host.run("SET k v => OK \n SHUTDOWN => (error) ERR Errors trying to SHUTDOWN. Check logs.");
    host.fails = |_| false;
    host.run("+100ms");
    Host::open(host.close(), LOG).run("GET k => \"v\"");
}

#[test]
fn a_forced_shutdown_gives_no_answer_to_a_write_that_it_loses() {
    let mut host = Host::fresh(ALWAYS);
    host.fails = is_append;
    host.run("@ann PING; SET k v => PONG \n SHUTDOWN NOSAVE => \n @ann =>");
    let ann = host.client("@ann");
    assert!(host.engine.is_closing(ann));
}

#[test]
fn after_a_failed_sync_the_log_is_written_anew() {
    let mut host = Host::fresh(ALWAYS);
    host.run("SET a 1 => OK").fails = |step| matches!(step, Step::Sync { .. });
    host.run("@ann SET b 2 => \n +3000ms \n SET c 3; GET a => (error) MISCONF…; \"1\" \n @ann =>");
    host.fails = |_| false;
    host.run("+5000ms \n @ann => OK \n SET d 4 => OK");
    assert_eq!(host.disk.names().len(), 3);
    host.restart(ALWAYS).run(r#"MGET a b c d => ["1", "2", nil, "4"]"#);
}

#[test]
fn turning_the_log_off_ends_its_refusals() {
    let mut host = Host::fresh(ALWAYS);
    host.fails = is_append;
    host.run("@ann SET a 1 => \n CONFIG SET appendonly no => OK \n @ann => OK \n SET b 2 => OK");
    host.run("CONFIG SET appendonly yes => OK \n SET c 3 => (error) MISCONF…").fails = |_| false;
    host.run("+1000ms \n SET d 4 => OK").restart("").run("DBSIZE => 3");
}

#[test]
fn a_failed_save_keeps_the_old_snapshot_and_stops_writes_until_one_succeeds() {
    let mut host = Host::fresh(NO_LOG);
    host.run("SET k old; SAVE; SET k new => OK; OK; OK").fails = is_append;
    host.run(
        r#"
        SAVE => (error) ERR 'temp-dump.rdb': cannot write to it: no room
        SET k newer; GET k => (error) MISCONF Redis is configured to save RDB snapshots…; "new"
        info rdb_last_bgsave_status => err
        SHUTDOWN => (error) ERR Errors trying to SHUTDOWN. Check logs.
        CONFIG SET stop-writes-on-bgsave-error no; SET k newer => OK; OK
        CONFIG SET stop-writes-on-bgsave-error yes => OK
        "#,
    );
    assert_eq!(host.disk.names(), ["dump.rdb"]);
    host.restart("").run("GET k => \"old\"");
    host.fails = |_| false;
    host.run("+5000ms \n SET other v => OK").restart("").run("GET k => \"newer\"");
}

#[test]
fn a_failed_save_stops_no_write_of_a_primarys_script() {
    let mut host = Host::fresh("appendonly=no");
    host.fails = is_append;
    host.run("SAVE => (error) ERR… \n SET k v => (error) MISCONF…");
    let primary = host.engine.connect(Peer::replay());
    host.engine.handle_command(primary, &[b"EVAL", b"redis.call('set', 'k', 'v')", b"0"]);
    host.run("GET k => \"v\"");
}

#[test]
fn a_shutdown_that_would_lose_data_fails_unless_it_is_forced() {
    let mut host = Host::fresh(NO_LOG);
    host.run("SET k v => OK").fails = is_append;
    host.engine.shut_down(FinalSave::AsConfigured);
    assert_eq!(host.outcome().map_err(|error| error.kind()), Err(StorageErrorKind::Io));
    host.run("GET k; SHUTDOWN FORCE => \"v\"");
    assert_eq!(host.outcome(), Ok(()));
}

#[test]
fn a_failed_rewrite_leaves_the_log_working() {
    let mut host = Host::fresh(ALWAYS);
    host.fails = |step| matches!(step, Step::Append { file, .. } if file.ends_with(".rdb"));
    host.run(
        "SET a 1; BGREWRITEAOF => OK; … \n info aof_last_bgrewrite_status => err \n SET b 2 => OK",
    );
    assert!(!host.disk.names().iter().any(|name| name.ends_with("2.base.rdb")));
    host.restart(ALWAYS).run("DBSIZE => 2");
}

#[test]
fn a_folder_that_cannot_be_read_is_not_taken_for_an_empty_one() {
    let mut host = Host::new(Disk::default(), "");
    host.fails = |step| matches!(step, Step::List { .. });
    host.engine.open_storage();
    assert_eq!(host.outcome().unwrap_err().to_string(), "'.': cannot list it: no room");
    host.run("SET k v => (error) LOADING…");
}

#[test]
fn a_snapshot_is_given_up_when_a_stalled_disk_costs_too_much_memory() {
    let mut host = Host::fresh("save=");
    let for_each_key =
        |call| format!("EVAL \"for key = 1, 5000 do redis.call({call}) end\" 0 => nil");
    host.run(&for_each_key("'setrange', key, 60000, 'v'")).paused = vec![Lane::Background];
    host.run("BGSAVE => Background saving started").run(&for_each_key("'set', key, 'v'"));
    host.run("+10000ms \n PING => PONG").paused.clear();
    assert!(host.run("PING => PONG \n info rdb_last_bgsave_status => err").has_warned("too slow"));
    host.run("SAVE => OK").restart("").run("DBSIZE; GET 1 => 5000; \"v\"");
}
