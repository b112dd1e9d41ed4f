//! Replacing a primary, and moving replicas.

use super::{run, settle, three_shards, view};
use crate::world::World;

fn is_primary(world: &mut World, node: usize) -> bool {
    world.info(node, "replication", "role").is_some_and(|role| role == "master")
}

#[test]
fn the_replica_with_the_most_writes_is_elected_and_the_others_follow() {
    let world = &mut three_shards(7, "");
    world.block(0, 3);
    world.run(
        r#"a SET bar 1 => OK
        !power a
        +5000ms
        b GET bar => (error) MOVED 5061 10.0.0.7:6379
        g GET bar => "1"
        !heal
        !start a
        a SET bar 2 => (error) …"#,
    );
    let view = settle(world);
    assert_eq!([&view[&0].primary, &view[&3].primary], [&view[&6].id; 2]);
    world.run(r#"a READONLY; GET bar => OK; "1""#);
}

#[test]
fn a_vote_is_on_disk_before_it_is_counted() {
    let world = &mut three_shards(4, "");
    world.disk_ms = 100..=100;
    world.kill(0);
    world.wait_until("it is elected", |world| is_primary(world, 3));
    let epoch = view(world, 3).unwrap()[&3].epoch;
    for voter in [1, 2] {
        world.cut_power(voter);
        let file = world.machines[voter].disk.text("nodes.conf");
        assert!(file.ends_with(&format!("lastVoteEpoch {epoch}\n")), "{file}");
    }
}

#[test]
fn a_minority_stops_writing_and_elects_nobody() {
    three_shards(6, "").run(
        "!isolate a e
        +4000ms
        a SET bar 1 => (error) CLUSTERDOWN The cluster is down
        +10000ms
        e info role => slave
        d SET bar 1 => OK",
    );
}

#[test]
fn a_primary_that_was_frozen_takes_no_write_until_it_has_heard_the_news() {
    three_shards(6, "").run(
        "a/early PING => PONG
        !freeze a
        +5000ms
        !isolate a
        a/early SET bar 1 =>
        !thaw a
        a/early => (error) CLUSTERDOWN The cluster is down
        !heal
        a SET bar 1 => (error) MOVED 5061 10.0.0.4:6379",
    );
}

#[test]
fn a_replica_does_not_stand_if_it_is_told_not_to_or_its_data_is_old() {
    three_shards(4, "cluster-replica-no-failover yes").run(
        "!kill a
        +10000ms
        d info role => slave
        +30000ms
        d CONFIG SET cluster-replica-no-failover no => OK
        +5000ms
        d info role => slave
        d CONFIG SET cluster-replica-validity-factor 0 => OK
        +2000ms
        d info role => master",
    );
}

#[test]
fn a_manual_failover_holds_writes_back_until_the_replica_has_them_all() {
    let world = &mut three_shards(4, "");
    world.run("a CLUSTER FAILOVER => (error) ERR You should send CLUSTER FAILOVER to a replica");
    world.block(0, 3);
    world.run(
        r#"a INCR bar => 1
        d CLUSTER FAILOVER => OK
        a INCR bar =>
        !heal
        a => (error) MOVED 5061 10.0.0.4:6379
        d INCR bar => 2"#,
    );
    let view = settle(world);
    assert_eq!(view[&0].primary, view[&3].id);
}

#[test]
fn one_that_cannot_finish_lets_the_writes_go_on() {
    let world = &mut three_shards(4, "");
    world.block(0, 3);
    world.run(
        "d CLUSTER FAILOVER => OK
        a INCR bar =>
        +10000ms
        a => 1",
    );
}

#[test]
fn a_replica_that_has_yet_to_sync_does_not_take_over() {
    run(
        &mut three_shards(4, ""),
        r#"b SET c 1; CONFIG SET repl-diskless-sync-delay 60 => OK; OK
        d CLUSTER REPLICATE $b => OK
        +2000ms
        d CLUSTER FAILOVER => OK
        +11000ms
        d info role => slave
        b GET c => "1""#,
    );
}

#[test]
fn force_does_without_the_primary_and_takeover_without_the_voters() {
    let world = &mut three_shards(6, "cluster-replica-no-failover yes");
    world.run(
        "!kill a
        d CLUSTER FAILOVER => (error) ERR Master is down or failed…
        d CLUSTER FAILOVER FORCE => OK
        d info role => master
        !isolate e
        e CLUSTER FAILOVER FORCE => OK
        +6000ms
        e info role => slave
        e CLUSTER BUMPEPOCH; CLUSTER FAILOVER TAKEOVER => BUMPED …; OK
        e info role => master
        !heal
        !start a",
    );
    let view = settle(world);
    assert_eq!([&view[&0].primary, &view[&1].primary], [&view[&3].id, &view[&4].id]);
}

#[test]
fn a_primary_that_has_lost_its_replica_is_sent_a_spare_one() {
    let world = &mut three_shards(7, "");
    run(world, "!kill e\n+12000ms\nb info connected_slaves => 1\na info connected_slaves => 1");
    // Now none is spare.
    run(world, "!kill f\n+12000ms\nc info connected_slaves => 0");
}

#[test]
fn no_replica_is_spare_while_writes_wait_for_them() {
    let world = &mut three_shards(7, "min-replicas-to-ack 2");
    world.run("!kill e\n+12000ms\nb info connected_slaves => 0\na SET bar 1 => OK");
}

#[test]
fn after_a_failover_writes_wait_for_the_required_replicas() {
    three_shards(6, "min-replicas-to-ack 1").run(
        r#"a SET bar 1 => OK
        !isolate a
        a SET bar 2 =>
        +15000ms
        a => (error) NOREPLICAS …
        d GET bar; SET bar 3 => "1"; (error) NOREPLICAS …
        !heal
        +3000ms
        d SET bar 3 => OK"#,
    );
}
