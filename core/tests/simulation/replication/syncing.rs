//! Full and partial syncs, and links that fail.

use super::{QUICK, converge, group};

#[test]
fn a_cut_link_resumes_unless_the_backlog_has_moved_on() {
    let mut world = group(1, "repl-backlog-size 16kb");
    world.run(
        r#"!isolate b
        a SELECT 3; SET k 1 => OK; OK
        !reset a b
        !heal
        a info sync_partial_ok => 1
        a CLIENT KILL TYPE replica; INCR k => 1; 2
        b SELECT 3; GET k => OK; "2"
        a info sync_full => 1
        !freeze b
        a CLIENT KILL TYPE replica; DEBUG POPULATE 100 key 1000 => 1; OK
        !thaw b
        a info sync_partial_err => 1
        a info sync_full => 2"#,
    );
    converge(&mut world, 0);
}

#[test]
fn after_a_promotion_the_others_go_on_unless_they_have_diverged() {
    let mut world = group(2, "");
    world.run(
        r#"a SET k 1 => OK
        b REPLICAOF NO ONE; INCR k => OK; 2
        c REPLICAOF b 6379 => OK
        b info sync_partial_ok => 1
        a SET stray 1; REPLICAOF b 6379 => OK; OK
        b info sync_full => 1
        a MGET k stray => ["2", nil]"#,
    );
    converge(&mut world, 1);
}

#[test]
fn either_end_resumes_after_a_clean_restart() {
    for storage in ["appendonly no; save 3600 1", "appendonly yes", "appendonly yes; save 3600 1"] {
        let mut world = group(1, storage);
        world.run(
            r#"a SELECT 2; SET k 1; SET brief 1 PX 100 => OK; OK; OK
            b SHUTDOWN => closed
            +200ms
            a INCR k => 2
            !start b
            a info sync_partial_ok => 1
            a SET brief 1 PX 100; SHUTDOWN => OK; closed
            +200ms
            !start a
            +1100ms
            a info sync_partial_ok => 1
            a info sync_full => 0
            b SELECT 2; DBSIZE => OK; 1"#,
        );
        converge(&mut world, 0);
    }
}

#[test]
fn a_chain_passes_on_the_very_stream() {
    let mut world = group(1, "");
    world.run("a SELECT 5; SET k 1 => OK; OK");
    world.add("c", &format!("{QUICK}; replicaof b 6379"));
    world.run(
        r#"+100ms
        a SELECT 5; INCR k => OK; 2
        c SELECT 5; GET k => OK; "2"
        c REPLICAOF a 6379 => OK
        a info sync_partial_ok => 1"#,
    );
    converge(&mut world, 0);
}

#[test]
fn replicas_that_come_together_share_a_snapshot_that_writes_do_not_disturb() {
    let mut world = group(0, "repl-diskless-sync-delay 60; repl-diskless-sync-max-replicas 2");
    world.network.window_bytes = 16 << 10;
    world.run("a CONFIG SET rdbcompression no; DEBUG POPULATE 4000 key 1000 => OK; OK");
    world.add("b", "");
    world.add("c", "replicaof a 6379");
    world.run(
        r#"+5000ms
        a info slave0 => …state=wait_bgsave…
        b SET old 1; REPLICAOF a 6379 => OK; OK
        a APPEND key:1 x; DEL key:2; RENAME key:3 moved; SWAPDB 0 1 => 1001; 1; OK; OK
        a info slave1 => …state=send_bulk…
        b info master_sync_in_progress => 1
        b GET old => "1""#,
    );
    converge(&mut world, 0);
    world.run("b SELECT 1; DBSIZE => OK; 3999");
}

#[test]
fn a_snapshot_that_is_cut_short_leaves_the_old_data() {
    let mut world = group(0, "rdbcompression no");
    world.network.window_bytes = 4 << 10;
    world.add("b", "");
    world.run(
        r#"a DEBUG POPULATE 1000 key 1000 => OK
        b SET old 1; REPLICAOF a 6379 => OK; OK
        b info master_sync_in_progress => 1
        !kill a
        b KEYS * => ["old"]"#,
    );
}

#[test]
fn a_slow_replica_is_cut_off_at_its_limit() {
    let mut world = group(1, "repl-backlog-size 16kb; client-output-buffer-limit replica 1mb 0 0");
    world.run(
        r#"!freeze b
        a DEBUG POPULATE 900 key 1000 => OK
        a info connected_slaves => 1
        a DEBUG POPULATE 900 more 1000 => OK
        a info connected_slaves => 0
        a info client_output_buffer_limit_disconnections => 1
        !thaw b"#,
    );
    converge(&mut world, 0);
}

#[test]
fn both_ends_give_up_on_a_silent_link_but_not_on_an_idle_one() {
    group(1, "repl-timeout 5; repl-ping-replica-period 2; repl-backlog-ttl 30; timeout 1").run(
        r#"+20000ms
        a info sync_partial_ok => 0
        !isolate b
        +7000ms
        a info connected_slaves => 0
        b info master_link_status => down
        a info repl_backlog_active => 1
        +30000ms
        a info repl_backlog_active => 0"#,
    );
}

#[test]
fn a_replica_logs_in() {
    group(1, "user copier on >secret +psync +replconf").run(
        r#"a CONFIG SET requirepass other; CLIENT KILL TYPE replica; SET k 1 => OK; 1; OK
        b info master_link_error => it answered: NOAUTH…
        b CONFIG SET masteruser copier masterauth wrong => OK
        +1000ms
        b info master_link_error => it answered: WRONGPASS…
        b CONFIG SET masterauth secret => OK
        +1000ms
        b GET k => "1""#,
    );
}

#[test]
fn a_replica_that_cannot_follow_stops_and_says_so() {
    let mut world = group(0, "");
    world.add("b", "databases 2; replicaof a 6379");
    world.run(
        r#"+100ms
        a SET k 1; SELECT 5; SET k 2 => OK; OK; OK
        +5000ms
        b info master_link_error => its 'select' command fails here: ERR DB index is out of range
        b info slave_priority => 0
        a info sync_full => 1
        b REPLICAOF a 6379 => OK
        b info master_link_error => its snapshot cannot be loaded: …
        b GET k => "1"
        a FLUSHDB => OK
        b REPLICAOF a 6379 => OK
        b info master_link_status => up"#,
    );
}

#[test]
fn a_replica_that_could_not_load_the_data_is_told_why() {
    let old = include_str!("../../filter-of-0.1.0.txt");
    group(0, "").run(&format!(
        r#"a HSET h f v; HEXPIRE h 100 FIELDS 1 f => 1; [1]
        a/valkey REPLCONF version 9.1.0; PSYNC ? -1 => OK; (error) NOMASTERLINK …fields with TTLs…
        a RESTORE seen 0 {old} => OK
        a/redis PSYNC ? -1 => (error) NOMASTERLINK …Bloom filters…
        a DEL seen => 1
        a/redis PSYNC ? -1 => FULLRESYNC …
        a info connected_slaves => 1
        a RESTORE seen 0 {old} => OK
        a info connected_slaves => 0
        a DEL seen => 1
        a/redis PSYNC ? -1 => FULLRESYNC …
        a SET k 1 => OK
        a info connected_slaves => 1
        a MULTI; RESTORE seen 0 {old}; DEL seen; EXEC => OK; QUEUED; QUEUED; [OK, 1]
        a info connected_slaves => 0"#,
    ));
}

#[test]
fn only_redis_8_may_follow_what_came_with_it() {
    for write in [
        "ARSET a 0 x => 1",
        "BF.ADD a x => 1",
        "TDIGEST.CREATE a => OK",
        "XADD a IDMP p m * f v => …",
        "XCFGSET a IDMP-MAXSIZE 5 => OK",
        "XNACK a g FAIL IDS 1 1 FORCE => 1",
    ] {
        let made = if write.starts_with('X') {
            "XADD a 1 f v; XGROUP CREATE a g 0 => …"
        } else {
            "PING => PONG"
        };
        group(0, "").run(&format!(
            "a {made}
            a/old PSYNC ? -1 => FULLRESYNC …
            a/new REPLCONF capa rdb-channel-repl; PSYNC ? -1 => OK; FULLRESYNC …
            a INCREX n => [1, 1]
            a info connected_slaves => 2
            a {write}
            a info connected_slaves => 1
            a/late PSYNC ? -1 => (error) NOMASTERLINK …came with Redis 8…"
        ));
    }
}

#[test]
fn a_log_that_has_been_edited_has_no_place_in_the_stream() {
    let mut world = group(1, "appendonly yes");
    world.run("a SET k 1 => OK\n a FLUSHDB => OK\n a SHUTDOWN => closed");
    let disk = &mut world.machines[0].disk;
    let file =
        disk.names().into_iter().find(|name| name.ends_with(".incr.aof")).unwrap().to_owned();
    let text = disk.text(&file);
    let (flush, note) = (text.find("*1\r\n$7\r\nFLUSHDB").unwrap(), text.find("#CLOSED").unwrap());
    disk.write(&file, [&text[..flush], &text[note..]].concat());
    world.run(
        r#"!start a
        +1100ms
        a info sync_full => 1
        b GET k => "1""#,
    );
}
