//! Random writes, faults and changes of role.

use ruddle_core::Reply;

use super::{converge, is_up};
use crate::trace::for_seeds;
use crate::workload::{Ledger, random_writes};
use crate::world::{Node, World};

const NODES: [Node; 3] = [0, 1, 2];
const ROUNDS: usize = 25;

fn start(seed: u64, settings: &str) -> World {
    let mut world = World::new(seed);
    for name in ["a", "b", "c"] {
        let primary = if name == "a" { "no one" } else { "a 6379" };
        let delay = world.rng.u8(..4) / 3;
        let timing = "repl-timeout 3; repl-ping-replica-period 1; repl-backlog-size 16kb";
        let role = format!("replicaof {primary}; repl-diskless-sync-delay {delay}");
        world.add(name, &format!("{role}; {timing}; {settings}"));
    }
    world.roughen();
    world
}

/// False if the server did not take the order. If it did, a restart keeps it.
fn assign(world: &mut World, node: Node, primary: Node) -> bool {
    let address = format!("{} 6379", world.machines[primary].name);
    let order = format!("REPLICAOF {}", if node == primary { "NO ONE" } else { &address });
    world.note(node, &order);
    let is_done = world.try_call(node, &order).is_some_and(|it| !matches!(it, Reply::Error(_)));
    is_done && world.call(node, "CONFIG REWRITE").to_string() == "OK"
}

fn settle(world: &mut World, primary: Node) {
    world.mend();
    for node in NODES {
        world.wait_until("it takes its role", |world| assign(world, node, primary));
    }
    converge(world, primary);
}

#[test]
fn replicas_converge_whatever_has_happened() {
    for_seeds(120, |seed| {
        let logging = "appendonly yes; auto-aof-rewrite-min-size 2kb";
        let storage = ["save \"\"", "appendonly no; save 1 1", logging][seed as usize % 3];
        let mut world = start(seed, storage);
        let mut clients = NODES.map(|node| world.connect(node));
        let mut primary = 0;
        for _ in 0..ROUNDS {
            let [node, other] = [(); 2].map(|()| world.rng.usize(..NODES.len()));
            match world.rng.u8(..10) {
                0 if assign(&mut world, node, node) => primary = node,
                1 if node != other => _ = assign(&mut world, node, other),
                2 | 3 => _ = assign(&mut world, node, primary),
                4 => _ = world.try_call(node, "BGSAVE"),
                5 if world.rng.bool() => _ = world.try_call(node, "SHUTDOWN"),
                _ => world.disturb(&NODES),
            }
            for _ in 0..12 {
                // A primary that has been replaced may still have clients.
                let node = if world.rng.u8(..4) == 0 { other } else { primary };
                if world.is_closed(clients[node]) {
                    clients[node] = world.connect(node);
                }
                random_writes(&mut world.rng).iter().for_each(|it| world.send(clients[node], it));
                let pause_ms = world.rng.u64(..4).pow(4);
                world.advance(pause_ms);
            }
        }
        clients.into_iter().for_each(|client| world.disconnect(client));
        settle(&mut world, primary);
        for node in NODES {
            assert_eq!(world.info(node, "replication", "master_link_error"), None);
        }
    });
}

/// Promotes any replica that has ever synced, however far behind, and returns what that has lost.
fn fail_over_at_random(seed: u64, required: usize) -> Vec<u64> {
    let safety = "appendonly yes; appendfsync always; min-replicas-ack-timeout 700";
    let mut world = start(seed, &format!("{safety}; min-replicas-to-ack {required}"));
    let (mut ledger, mut primary) = (Ledger::new("ledger"), 0);
    for _ in 0..3 {
        world.mend();
        for node in NODES {
            world.wait_until("it takes its role", |world| assign(world, node, primary));
        }
        let replicas = NODES.map(|node| (node != primary).then_some(node));
        world.wait_until("it syncs", |world| replicas.iter().flatten().all(|&it| is_up(world, it)));
        let (before, successor) =
            (ledger.acknowledged.len(), (primary + world.rng.usize(1..3)) % 3);
        world.wait_until("a write is acknowledged", |world| {
            ledger.write(world, primary);
            ledger.acknowledged.len() > before
        });
        let (old, switch_round) = (primary, world.rng.usize(..8));
        for round in 0..10 {
            world.disturb(&NODES);
            if round >= switch_round && primary == old && assign(&mut world, successor, successor) {
                primary = successor;
            } else if primary != old && world.rng.bool() {
                let node = world.rng.usize(..NODES.len());
                assign(&mut world, node, primary);
            }
            for _ in 0..4 {
                [old, primary].into_iter().for_each(|node| ledger.write(&mut world, node));
                let pause_ms = world.rng.u64(..4).pow(4);
                world.advance(pause_ms);
            }
        }
    }
    settle(&mut world, primary);
    let lost = ledger.lost(&mut world, primary);
    assert!(lost.is_empty() || required < 2, "these were acknowledged, and are lost: {lost:?}");
    lost
}

#[test]
fn no_acknowledged_write_is_lost_when_every_replica_must_have_it() {
    for_seeds(120, |seed| _ = fail_over_at_random(seed, 2));
}

/// This shows that the test above can fail.
#[test]
fn with_fewer_required_some_are() {
    for required in [0, 1] {
        assert!((0..100).any(|seed| !fail_over_at_random(seed, required).is_empty()));
    }
}
