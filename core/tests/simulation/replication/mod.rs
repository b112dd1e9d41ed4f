//! Primaries and replicas, with the test itself in the place of Sentinel.

mod acknowledgements;
mod chaos;
mod roles;
mod syncing;

use crate::world::{Node, World};

const QUICK: &str = "repl-diskless-sync-delay 0";

/// The primary `a`, and its replicas `b` and so on. All have these settings.
fn group(replicas: usize, settings: &str) -> World {
    let mut world = World::new(1);
    world.add("a", &format!("{QUICK}; {settings}"));
    for name in &["b", "c", "d"][..replicas] {
        world.add(name, &format!("{QUICK}; replicaof a 6379; {settings}"));
    }
    world.advance(100);
    world
}

/// Waits until every machine has the whole stream, and checks that they then have the same data.
#[track_caller]
fn converge(world: &mut World, primary: Node) {
    // Deadlines that are close pass, on every clock.
    world.advance(1000);
    world.wait_until("the replicas have caught up", |world| {
        let fields = ["master_replid", "master_repl_offset"];
        let mut place = |node| fields.map(|field| world.info(node, "replication", field));
        let (end, nodes) = (place(primary), 0..world.machines.len());
        nodes.into_iter().all(|node| {
            fields.map(|field| world.info(node, "replication", field)) == end
                && (node == primary || is_up(world, node))
        })
    });
    let expected = world.call(primary, "DEBUG DIGEST");
    for node in 0..world.machines.len() {
        assert_eq!(world.call(node, "DEBUG DIGEST"), expected, "{}", world.machines[node].name);
    }
}

fn is_up(world: &mut World, node: Node) -> bool {
    world.info(node, "replication", "master_link_status").is_some_and(|status| status == "up")
}
