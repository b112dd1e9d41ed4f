//! Faults at the moment of the handover, which must lose no acknowledged write.

use std::collections::BTreeMap;

use super::{A, B, IMPORT, await_state, status};
use crate::cluster::writers::Writers;
use crate::cluster::{await_equal_replicas, fact, form, obeys, owner, run, settle};
use crate::cluster::{text, three_shards, view};
use crate::trace::for_seeds;
use crate::world::{Node, World};

const DURABLE: &str = "appendonly yes; appendfsync always; repl-timeout 3; \
     repl-ping-replica-period 1; cluster-slot-migration-write-pause-timeout 1500";

/// A state of the source, which is 0, or of the destination.
const MOMENTS: [(usize, &str); 5] =
    [(0, "send-stream"), (0, "handoff"), (0, "stream-eof"), (1, "takeover"), (1, "completed")];

/// `a` has just ended its stream, and that has yet to reach `b`.
fn in_doubt(size: usize) -> World {
    let mut world = three_shards(size, &format!("{DURABLE}; cluster-node-timeout 5000"));
    world.run("a SET bar 1 => OK");
    world.network.delay_ms = 3..=3;
    world.call(B, IMPORT);
    await_state(&mut world, A, "stream-eof");
    world
}

#[test]
fn only_writes_to_the_slot_wait_for_the_handover() {
    let world = &mut in_doubt(3);
    world.freeze(B, true);
    world.run(
        r#"a/writer INCR bar =>
        a/transaction MULTI; INCR bar; EXEC => OK; QUEUED
        a GET bar; SET early 1 => "1"; OK
        a EVAL "return redis.call('INCR', 'bar')" 1 early => (error) ERR Script attempted to access a non local key…
        !thaw b
        +100ms
        a/writer => (error) MOVED 5061 10.0.0.2:6379
        a/transaction => (error) MOVED 5061 10.0.0.2:6379"#,
    );
}

#[test]
fn a_source_that_cannot_hear_the_claim_takes_no_write_however_long_it_lasts() {
    let world = &mut in_doubt(3);
    world.block(B, A);
    world.block(2, A);
    world.run(
        r#"a/writer INCR bar =>
        +1600ms
        a/writer => (error) TRYAGAIN The slot is being handed over to another node
        b INCR bar => 2
        a CLUSTER MIGRATION CANCEL ALL; INCR bar => 0; (error) TRYAGAIN …
        !kill a
        !start a
        +1600ms
        !heal
        +3000ms
        a INCR bar => (error) MOVED 5061 10.0.0.2:6379
        a info db0 =>"#,
    );
}

#[test]
fn it_takes_them_again_once_the_destination_says_that_it_will_not_claim() {
    let world = &mut in_doubt(3);
    world.cut_power(B);
    world.run("+1600ms\na INCR bar => (error) TRYAGAIN …\n!start b\n+2000ms\na INCR bar => 2");
    assert_eq!(status(world, A, "state").unwrap(), "failed");
    world.run("b info db0 =>");
}

#[test]
fn or_once_the_destination_is_forgotten() {
    let world = &mut in_doubt(3);
    let forget = format!("CLUSTER FORGET {}", crate::cluster::id(world, B));
    world.cut_power(B);
    world.call(A, "CONFIG SET cluster-require-full-coverage no");
    world.call(A, &forget);
    world.run("+2500ms\na INCR bar => 2");
}

#[test]
fn a_successor_of_the_source_does_not_take_the_slot_back() {
    let world = &mut in_doubt(6);
    for node in [0, 2, 3, 4, 5] {
        world.block(B, node);
    }
    world.network.cuts.remove(&(B, 4));
    [0, 2, 3, 5].into_iter().for_each(|node| world.block(4, node));
    world.advance(100);
    world.kill(A);
    world.run(
        r#"b INCR bar => 2
        d CLUSTER FAILOVER TAKEOVER => OK
        +100ms
        d CLUSTER BUMPEPOCH => …
        d/writer INCR bar =>
        b GET bar => "2"
        !heal
        +1000ms
        d/writer => (error) MOVED 5061 10.0.0.2:6379
        c GET bar => (error) MOVED 5061 10.0.0.2:6379
        d info db0 =>"#,
    );
}

#[test]
fn a_successor_of_the_destination_claims_what_was_pledged() {
    let world = &mut in_doubt(6);
    await_state(world, B, "takeover");
    // The pledge reaches its replica, and the answer to that never comes.
    world.block(4, B);
    world.advance(50);
    assert_eq!(status(world, B, "state").unwrap(), "takeover");
    world.cut_power(B);
    run(
        world,
        "!heal\n+10000ms\ne GET bar => \"1\"\na GET bar => (error) MOVED 5061 10.0.0.5:6379",
    );
}

/// Begins a move of a slot that clients write to, and says between which nodes.
fn begin_move(world: &mut World, writers: &Writers) -> Option<[Node; 2]> {
    let (node, slot) = (world.rng.usize(..6), world.rng.choice(writers.slots())?);
    let seen = view(world, node)?;
    let source = owner(&seen, slot)?;
    let others = seen.iter().filter(|&(&node, it)| it.flags == "master" && node != source);
    let dest = *world.rng.choice(others.collect::<Vec<_>>())?.0;
    let order = format!("CLUSTER MIGRATION IMPORT {slot} {slot}");
    world.note(dest, &order);
    obeys(world, dest, &order).then_some([source, dest])
}

fn strike(world: &mut World, ends: [Node; 2]) {
    let [victim, other] = if world.rng.bool() { ends } else { [ends[1], ends[0]] };
    // Its replica, or its old primary.
    let twin = (victim + 3) % 6;
    match world.rng.u8(..11) {
        0 if world.is_running(victim) => world.kill(victim),
        1 | 2 if world.is_running(victim) => world.cut_power(victim),
        3 => world.freeze(victim, true),
        4 => world.isolate(&[victim]),
        5 => world.isolate(&[victim, twin]),
        6 => world.block(victim, other),
        7 => world.reset_connections(victim, other),
        8 => _ = obeys(world, twin, "CLUSTER FAILOVER"),
        9 => _ = obeys(world, victim, "CLUSTER MIGRATION CANCEL ALL"),
        _ => world.disturb(&[victim, other, twin]),
    }
}

fn keep_writing(world: &mut World, writers: &mut Writers, steps: usize, pause_ms: u64) {
    for _ in 0..steps {
        (0..3).for_each(|_| writers.write(world));
        world.advance(pause_ms);
    }
}

/// Returns the states that moves were in when they were struck.
fn play(seed: u64) -> Vec<String> {
    let (world, mut struck) = (&mut World::new(seed), Vec::new());
    let acks = "min-replicas-to-ack 1; min-replicas-ack-timeout 700; cluster-node-timeout 1000";
    form(world, 3, 6, &format!("{DURABLE}; {acks}; cluster-require-full-coverage no"));
    world.roughen();
    let mut writers = Writers::new(world, 3);
    for _ in 0..5 {
        keep_writing(world, &mut writers, 4, 20);
        let Some(ends) = begin_move(world, &writers) else { continue };
        let (end, state) = world.rng.choice(MOMENTS).unwrap();
        for step in 0..700 {
            if status(world, ends[end], "state").is_some_and(|it| it == state) {
                struck.push(state.to_owned());
                break;
            }
            keep_writing(world, &mut writers, usize::from(step % 16 == 0), 0);
            world.advance(1);
        }
        for _ in 0..world.rng.u8(1..3) {
            let pause_ms = world.rng.u64(..4).pow(3);
            world.advance(pause_ms);
            strike(world, ends);
        }
        let pause_ms = [10, 100, 250][world.rng.usize(..3)];
        keep_writing(world, &mut writers, 16, pause_ms);
        world.mend();
        keep_writing(world, &mut writers, 16, 200);
    }
    check_outcome(world, &writers);
    struck
}

/// Each key must be with its owner alone, with no operator's help.
fn check_outcome(world: &mut World, writers: &Writers) {
    world.advance(5000);
    settle(world);
    // A primary may have been left without a replica.
    (0..6).for_each(|node| _ = world.call(node, "CONFIG SET min-replicas-to-ack 0"));
    world.wait_until("no move is left", |world| {
        (0..6).all(|node| fact(world, node, "cluster_slot_migration_active_tasks").unwrap() == "0")
    });
    let view = settle(world);
    assert_eq!(writers.lost(world, &view), []);
    assert!(writers.acknowledged() > 0);
    await_equal_replicas(world, &view);
    for (&node, _) in view.iter().filter(|(_, it)| it.flags == "master") {
        assert!(!text(world.call(node, "CLUSTER NODES")).unwrap().contains('['), "a slot is open");
        let owned = writers.slots().into_iter().filter(|&slot| owner(&view, slot) == Some(node));
        let count = |slot| world.call(node, &format!("CLUSTER COUNTKEYSINSLOT {slot}")).to_string();
        let keys: usize = owned.map(count).map(|count| count.parse::<usize>().unwrap()).sum();
        let all = world.info(node, "keyspace", "db0").unwrap_or("keys=0,".into());
        assert!(all.starts_with(&format!("keys={keys},")), "node {node} has strays");
    }
}

#[test]
fn no_acknowledged_write_is_lost_whatever_fails_at_whichever_step() {
    let (mut struck, mut runs) = (BTreeMap::<_, usize>::new(), 0);
    for_seeds(8, |seed| {
        play(seed).into_iter().for_each(|state| *struck.entry(state).or_default() += 1);
        runs += 1;
    });
    println!("{struck:?}");
    assert!(struck.len() >= runs.min(3), "too little has happened");
}
