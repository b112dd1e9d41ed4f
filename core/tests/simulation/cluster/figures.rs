//! The figures of docs/cluster.md.

use super::{fact, form, settle};
use crate::world::World;

const SEEDS: u64 = 5;
const IDLE_SECONDS: u64 = 60;

/// Messages and bytes that all nodes have sent so far.
fn sent(world: &mut World) -> [u64; 2] {
    let mut sum = [0; 2];
    for node in 0..world.machines.len() {
        let messages = fact(world, node, "cluster_stats_messages_sent");
        let counts = [messages, world.info(node, "stats", "total_net_output_bytes")];
        sum = [0, 1].map(|at| sum[at] + counts[at].as_ref().unwrap().parse::<u64>().unwrap());
    }
    sum
}

/// From a power cut at the first primary until its replica takes a write.
fn failover_ms(world: &mut World) -> u64 {
    let (start_ms, replica) = (world.now_ms, world.machines.len() / 2);
    world.cut_power(0);
    // The empty key is in slot 0.
    world.wait_until("it writes", |world| super::obeys(world, replica, "SET '' 1"));
    world.now_ms - start_ms
}

#[test]
#[ignore = "measures, which takes minutes"]
fn failover_time_and_gossip_traffic() {
    for size in [6, 30, 100] {
        let (mut times, mut traffic) = (Vec::new(), [0; 2]);
        for seed in 0..SEEDS {
            let world = &mut World::new(seed);
            form(world, size / 2, size, "cluster-node-timeout 15000");
            world.advance(30_000);
            settle(world);
            let before = sent(world);
            world.advance(IDLE_SECONDS * 1000);
            let after = sent(world);
            traffic = [0, 1].map(|at| traffic[at] + after[at] - before[at]);
            times.push(failover_ms(world) as f64 / 1000.0);
        }
        times.sort_by(f64::total_cmp);
        let [messages, bytes] = traffic.map(|it| it as f64 / (SEEDS * IDLE_SECONDS) as f64);
        let [messages, kilobytes] = [messages, bytes / 1000.0].map(|it| it / size as f64);
        println!("{size} nodes: {times:.1?} s; {messages:.1} messages/s, {kilobytes:.1} kB/s each");
    }
}
