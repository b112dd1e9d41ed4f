//! WAIT, WAITAOF, `min-replicas-to-write` and `min-replicas-to-ack`.

use super::group;

#[test]
fn wait_counts_the_replicas_that_have_the_writes() {
    group(2, "").run(
        r#"a SET k 1; WAIT 2 0 => OK; 2
        !freeze c
        a SET k 2; WAIT 1 0 => OK; 1
        a WAIT 2 500 =>
        +500ms
        a => 1
        a MULTI; WAIT 2 0; EXEC => OK; QUEUED; [1]
        a WAIT 2 0; GET k =>
        !thaw c
        a => 2; "2"
        b WAIT 1 0 => (error) ERR WAIT cannot be used with replica instances.…"#,
    );
}

#[test]
fn waitaof_counts_the_replicas_that_have_synced_them() {
    group(2, "appendonly yes").run(
        r#"c CONFIG SET appendonly no => OK
        a SET k 1; WAITAOF 1 1 0 => OK…
        +1100ms
        a => …
        a WAITAOF 1 2 3000 =>
        +3000ms
        a => [1, 1]
        c CONFIG SET appendonly yes => OK
        +1100ms
        a WAITAOF 1 2 0 => [1, 2]"#,
    );
}

#[test]
fn writes_are_refused_while_too_few_replicas_are_in_touch() {
    group(1, "min-replicas-to-write 1; min-replicas-max-lag 2").run(
        r#"a SET k 1 => OK
        a/tx MULTI; SET k 2 => OK; QUEUED
        !isolate b
        +4100ms
        a SET k 3; GET k => (error) NOREPLICAS Not enough good replicas to write.; "1"
        a EVAL "return redis.call('SET', 'k', 4)" 0 => (error) NOREPLICAS…
        a/tx EXEC => (error) EXECABORT …NOREPLICAS…
        a info min_slaves_good_slaves => 0
        !heal
        a SET k 5 => OK"#,
    );
}

#[test]
fn a_reply_waits_for_its_replicas_and_keeps_its_place_in_a_pipeline() {
    group(2, "min-replicas-to-ack 2").run(
        r#"a SET k 1; INCR k => OK; 2
        !freeze c
        a GET k; INCR k; GET k; MULTI; INCR k; EXEC => "2"
        a/script EVAL "return redis.call('INCR', 'k')" 0 =>
        a/reader GET k => "5"
        a/retry SET k 0 NX =>
        !thaw c
        a => 3; "3"; OK; QUEUED; [4]
        a/script => 5
        a/retry => nil"#,
    );
}

#[test]
fn a_blocked_client_that_is_served_waits_too() {
    group(1, "min-replicas-to-ack 1").run(
        r#"a/worker BLPOP jobs 0 =>
        !freeze b
        a RPUSH jobs x =>
        a/worker =>
        !thaw b
        a/worker => ["jobs", "x"]
        b EXISTS jobs => 0"#,
    );
}

#[test]
fn a_timeout_turns_each_write_into_an_error_and_leaves_the_reads() {
    group(1, "min-replicas-to-ack 1; min-replicas-ack-timeout 300").run(
        r#"!freeze b
        a SET k 1; GET k; INCR k; PING =>
        +300ms
        a => (error) NOREPLICAS Not enough replicas acknowledged…; "1"; (error) NOREPLICAS…; PONG
        !thaw b
        a INCR k => 3
        !kill b
        a INCR k; GET k => (error) NOREPLICAS Not enough good replicas to write.; "3"
        a CONFIG SET min-replicas-to-ack 0; INCR k => OK; 4"#,
    );
}

#[test]
fn a_write_that_waits_is_not_acknowledged_by_a_server_that_steps_down() {
    group(1, "min-replicas-to-ack 1").run(
        r#"!isolate b
        a/writer SET k 1 =>
        b REPLICAOF NO ONE => OK
        b SET k 2 => (error) NOREPLICAS Not enough good replicas to write.
        a REPLICAOF b 6379 => OK
        a/writer => (error) NOREPLICAS Not enough replicas acknowledged…
        !heal
        b SET other 1; GET k => OK; nil
        a GET k => nil"#,
    );
}

#[test]
fn after_a_full_sync_a_replica_acknowledges_only_what_a_restart_would_find() {
    let mut world = group(0, "");
    world.add("b", "appendonly yes");
    world.machines[1].is_disk_full = true;
    world.run(
        "b REPLICAOF a 6379 => OK
        a SET k 1; WAIT 1 2000 => OK
        +2000ms
        a => 0",
    );
    world.machines[1].is_disk_full = false;
    world.run("+30000ms\na SET k 2; WAIT 1 0 => OK; 1");
}

#[test]
fn a_replica_that_cannot_write_its_log_leaves_the_stream_until_it_can() {
    let mut world = group(1, "appendonly yes");
    world.machines[1].is_disk_full = true;
    world.run(
        r#"a SET k 1 => OK
        +3000ms
        b info master_link_error => this server's log cannot be written…
        a SET k 2 => OK
        b GET k => "1""#,
    );
    world.machines[1].is_disk_full = false;
    world.run("+3000ms\nb GET k => \"2\"\na info sync_full => 1");
}

#[test]
fn replicas_behind_one_address_each_count() {
    group(2, "replica-announce-ip nat; min-replicas-to-ack 2").run("+1100ms\na SET k 1 => OK");
}

#[test]
fn a_silent_link_from_the_address_of_a_newer_one_does_not_count() {
    group(2, "replica-announce-ip nat").run(
        "a SET k 1; WAIT 2 0 => OK; 2
        !freeze b
        !reset a c
        a info connected_slaves => 2
        a MULTI; WAIT 2 0; EXEC => OK; QUEUED; [1]
        !thaw b
        a WAIT 2 0 => 2",
    );
}

#[test]
fn a_shutdown_waits_for_replicas_but_not_for_ever() {
    group(1, "shutdown-timeout 2").run(
        r#"!freeze b
        a SET k 1; SHUTDOWN => OK
        +1000ms
        a =>
        !thaw b
        a => closed
        b GET k => "1"
        !start a
        +1100ms
        !freeze b
        a SET k 2; SHUTDOWN => OK
        +2000ms
        a => closed"#,
    );
}
