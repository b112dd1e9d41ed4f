//! Random faults among nodes and sentinels, while clients write wherever a sentinel sends them.

use std::collections::BTreeMap;

use super::*;
use crate::trace::for_seeds;
use crate::workload::Ledger;

const ROUNDS: usize = 14;

/// Reads the sentinels' events, and checks each against all that came before.
#[derive(Default)]
struct Witness {
    listeners: BTreeMap<Node, Client>,
    /// By voter and epoch.
    votes: BTreeMap<(Node, u64), String>,
    leaders: BTreeMap<u64, Node>,
    switch_count: usize,
}

impl Witness {
    /// To be called after anything that may have started a sentinel.
    fn check(&mut self, world: &mut World) {
        for sentinel in sentinels(world) {
            let listener = self.listeners.get(&sentinel).copied();
            for event in listener.map(|it| events(world, it)).unwrap_or_default() {
                self.take(sentinel, &event);
            }
            if listener.is_none_or(|it| world.is_closed(it)) && world.is_running(sentinel) {
                self.listeners.insert(sentinel, listen(world, sentinel));
            }
        }
    }

    fn take(&mut self, sentinel: Node, event: &str) {
        match event.split(' ').collect::<Vec<_>>()[..] {
            ["+vote-for-leader", leader, epoch] => {
                let earlier = self.votes.insert((sentinel, epoch.parse().unwrap()), leader.into());
                assert_eq!(earlier, None, "machine {sentinel} has voted twice in epoch {epoch}");
            }
            ["+elected-leader", ..] => {
                let mut own_votes = self.votes.range((sentinel, 0)..(sentinel + 1, 0));
                let (&(_, epoch), _) = own_votes.next_back().expect("a leader has voted");
                let rival = self.leaders.insert(epoch, sentinel);
                assert_eq!(rival, None, "machine {sentinel} is a second leader of epoch {epoch}");
            }
            ["+promoted-slave", ..] => self.switch_count += 1,
            _ => {}
        }
    }
}

/// Returns the acknowledged writes that were lost, and how many replicas were promoted.
fn survive(seed: u64, required: usize) -> (Vec<u64>, usize) {
    let mut world = World::new(seed);
    let safety = "appendonly yes; appendfsync always; min-replicas-ack-timeout 700";
    add_nodes(
        &mut world,
        &format!(
            "{safety}; min-replicas-to-ack {required}; repl-timeout 3; repl-ping-replica-period 1"
        ),
    );
    let (count, quorum) = [(3, 2), (3, 1), (3, 2), (4, 2)][seed as usize % 4];
    let timing = "sentinel down-after-milliseconds m 600; sentinel failover-timeout m 1500";
    add_sentinels(
        &mut world,
        count,
        &format!("sentinel monitor m 10.0.0.1 6379 {quorum}; {timing}"),
    );
    world.roughen();
    let everyone: Vec<_> = (0..world.machines.len()).collect();
    let (mut witness, mut ledger, mut primary) = (Witness::default(), Ledger::new("ledger"), 0);
    for _ in 0..ROUNDS {
        let sentinel = world.rng.usize(sentinels(&world));
        match world.rng.u8(..10) {
            0 => world.kill(primary),
            1 => world.freeze(primary, true),
            2 => world.isolate(&[primary]),
            3 => world.isolate(&[primary, sentinel]),
            4 => world.mend(),
            _ => world.disturb(&everyone),
        }
        for _ in 0..6 {
            witness.check(&mut world);
            let (sentinel, old) = (world.rng.usize(sentinels(&world)), primary);
            primary = primary_by(&mut world, sentinel).unwrap_or(primary);
            [old, primary].into_iter().for_each(|node| ledger.write(&mut world, node));
            let pause_ms = world.rng.u64(..500);
            world.advance(pause_ms);
            // A quick restart, which may come in the middle of an election.
            if world.rng.u8(..10) == 0 && world.is_running(sentinel) {
                world.cut_power(sentinel);
                world.start(sentinel);
                world.advance(0);
            }
        }
    }
    world.mend();
    witness.check(&mut world);
    let before = ledger.acknowledged.len();
    world.wait_until("writes are acknowledged, and the replicas have them", |world| {
        primary = agreed_primary(world);
        ledger.write(world, primary);
        world.advance(500);
        let digests = NODES.map(|node| world.try_call(node, "DEBUG DIGEST"));
        ledger.acknowledged.len() > before
            && digests.iter().all(|digest| *digest == digests[0])
            && agreed_primary(world) == primary
    });
    witness.check(&mut world);
    let lost = ledger.lost(&mut world, primary);
    assert!(lost.is_empty() || required < 2, "these were acknowledged, and are lost: {lost:?}");
    (lost, witness.switch_count)
}

#[test]
fn an_epoch_has_one_leader_and_the_group_heals_with_every_acknowledged_write() {
    let (mut runs, mut promotions) = (0, 0);
    for_seeds(60, |seed| (runs, promotions) = (runs + 1, promotions + survive(seed, 2).1));
    assert!(runs < 20 || promotions > runs / 2, "{runs} runs had only {promotions} promotions");
}

/// This shows that the test above can fail.
#[test]
fn writes_that_need_no_replica_can_be_lost() {
    assert!((0..50).any(|seed| !survive(seed, 0).0.is_empty()));
}
