//! Partitions, crashes, failovers and resharding at random, while clients write.

use std::collections::BTreeSet;

use super::operator::{Move, Progress, fix};
use super::writers::Writers;
use super::{await_equal_replicas, form, obeys, owner, settle, view};
use crate::trace::for_seeds;
use crate::world::{Node, World};

struct Scenario {
    shards: usize,
    /// Of each shard.
    replicas: usize,
    required_acks: usize,
    timeout_ms: u64,
    rounds: usize,
}

const SIX_NODES: Scenario =
    Scenario { shards: 3, replicas: 1, required_acks: 1, timeout_ms: 1000, rounds: 14 };

/// What runs have come to, so that a test can tell that they were eventful.
#[derive(Debug, Default)]
struct Tally {
    acknowledged: usize,
    lost: usize,
    moved: usize,
    interrupted: usize,
    promoted: usize,
}

impl Scenario {
    fn play(&self, seed: u64, tally: &mut Tally) {
        let Self { shards, required_acks, timeout_ms, .. } = *self;
        let (world, size) = (&mut World::new(seed), shards * (1 + self.replicas));
        let settings = format!(
            "appendonly yes; appendfsync always; cluster-node-timeout {timeout_ms}; \
             min-replicas-to-ack {required_acks}; min-replicas-ack-timeout 700; repl-timeout 3; \
             repl-ping-replica-period 1; cluster-require-full-coverage {}",
            if world.rng.bool() { "yes" } else { "no" }
        );
        form(world, shards, size, &settings);
        world.roughen();
        let mut writers = Writers::new(world, 5 + shards / 2);
        let (mut closed, mut moving, mut touched) = (writers.slots(), None, BTreeSet::new());
        for _ in 0..self.rounds {
            for step in 0..12 {
                // The first few steps go in peace, so that there are keys to lose.
                if step == 4 {
                    (0..size.div_ceil(20)).for_each(|_| self.disturb(world));
                }
                (0..3 + size / 5).for_each(|_| writers.write(world));
                match moving.as_mut().map(|it: &mut Move| (it.step(world, ""), it.slot)) {
                    Some((Progress::Going, _)) => {}
                    Some((Progress::Done, slot)) => {
                        closed.insert(slot);
                        (moving, tally.moved) = (None, tally.moved + 1);
                    }
                    Some((Progress::Interrupted, _)) => {
                        (moving, tally.interrupted) = (None, tally.interrupted + 1);
                    }
                    None if world.rng.usize(..size) >= 5 => moving = plan(world, &mut closed),
                    None => {}
                }
                touched.extend(moving.as_ref().map(|it| it.slot));
                let pause_ms = world.rng.u64(..4).pow(3) * timeout_ms / 60;
                world.advance(pause_ms);
            }
        }

        world.mend();
        // A manual failover may still be under way.
        world.advance(5000);
        let healed = settle(world);
        // A primary may have been left without a replica.
        (0..size).for_each(|node| _ = world.call(node, "CONFIG SET min-replicas-to-ack 0"));
        touched.into_iter().for_each(|slot| fix(world, &healed, slot));
        let view = settle(world);
        let lost = writers.lost(world, &view);
        assert!(
            lost.is_empty() || required_acks < self.replicas,
            "acknowledged and lost: {lost:?}"
        );

        let primaries: Vec<_> = view.iter().filter(|(_, it)| it.flags == "master").collect();
        let epochs: BTreeSet<_> = primaries.iter().map(|(_, it)| it.epoch).collect();
        assert_eq!(epochs.len(), primaries.len(), "two primaries have one epoch");
        await_equal_replicas(world, &view);
        tally.promoted += primaries.iter().filter(|(node, _)| **node >= shards).count();
        tally.acknowledged += writers.acknowledged();
        tally.lost += lost.len();
    }

    fn disturb(&self, world: &mut World) {
        let mut nodes: Vec<Node> = (0..world.machines.len()).collect();
        world.rng.shuffle(&mut nodes);
        match world.rng.u8(..10) {
            0 => _ = obeys(world, nodes[0], "CLUSTER FAILOVER"),
            1 => {
                let count = world.rng.usize(1..=nodes.len() / 2);
                world.isolate(&nodes[..count]);
            }
            2 | 3 if world.is_running(nodes[0]) => world.cut_power(nodes[0]),
            4 => world.mend(),
            _ => world.disturb(&nodes),
        }
    }

    #[track_caller]
    fn loses_nothing(&self, seeds: u64) {
        let mut tally = Tally::default();
        for_seeds(seeds, |seed| self.play(seed, &mut tally));
        println!("{tally:?}");
        let Tally { acknowledged, moved, promoted, .. } = tally;
        assert!(acknowledged > 0 && moved > 0 && promoted > 0, "too little has happened");
    }
}

/// Like redis-cli, it leaves alone a slot that is open, or that two nodes disagree about.
fn plan(world: &mut World, closed: &mut BTreeSet<super::Slot>) -> Option<Move> {
    let (node, slot) = (world.rng.usize(..world.machines.len()), *world.rng.choice(closed.iter())?);
    let seen = view(world, node)?;
    let primaries: Vec<_> = seen.iter().filter(|(_, it)| it.flags == "master").collect();
    let (source, target) = (owner(&seen, slot)?, *world.rng.choice(primaries)?.0);
    for node in [source, target] {
        owner(&view(world, node)?, slot).filter(|&owner| owner == source)?;
    }
    Move::new(&seen, slot, target).inspect(|_| _ = closed.remove(&slot))
}

#[test]
fn six_nodes_heal_and_lose_no_acknowledged_write() {
    SIX_NODES.loses_nothing(12);
}

#[test]
fn so_do_shards_of_three() {
    Scenario { replicas: 2, required_acks: 2, ..SIX_NODES }.loses_nothing(3);
}

#[test]
fn so_do_thirty_nodes() {
    Scenario { shards: 15, timeout_ms: 2000, rounds: 5, ..SIX_NODES }.loses_nothing(1);
}

#[test]
fn so_do_a_hundred() {
    Scenario { shards: 50, timeout_ms: 4000, rounds: 2, ..SIX_NODES }.loses_nothing(1);
}

/// This shows that the tests above can fail.
#[test]
fn without_acknowledgements_they_heal_but_some_writes_are_lost() {
    let (scenario, mut tally) = (Scenario { required_acks: 0, ..SIX_NODES }, Tally::default());
    assert!((0..100).any(|seed| {
        scenario.play(seed, &mut tally);
        tally.lost > 0
    }));
}
