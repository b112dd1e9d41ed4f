//! Primaries and replicas, with the test itself in the place of Sentinel.

mod acknowledgements;
mod chaos;
mod indexes;
mod roles;
mod syncing;

use std::collections::BTreeSet;

use ruddle_core::Reply;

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
        if world.call(node, "DEBUG DIGEST") != expected {
            let [ours, theirs] = [node, primary].map(|node| digests(world, node));
            let keys: Vec<_> = ours.symmetric_difference(&theirs).collect();
            panic!("{} differs from its primary: {keys:#?}", world.machines[node].name);
        }
    }
}

/// A line for each key in the databases that the tests use.
fn digests(world: &mut World, node: Node) -> BTreeSet<String> {
    let (client, mut lines) = (world.connect(node), BTreeSet::new());
    let mut ask = |line: String| {
        world.send(client, &line);
        world.advance(20);
        world.replies(client).remove(0)
    };
    for db in 0..6 {
        ask(format!("SELECT {db}"));
        let Reply::Array(keys) = ask("KEYS *".into()) else { panic!("KEYS gives an array") };
        for key in keys {
            lines.insert(format!("{db} {key} {}", ask(format!("DEBUG DIGEST-VALUE {key}"))));
        }
    }
    lines
}

fn is_up(world: &mut World, node: Node) -> bool {
    world.info(node, "replication", "master_link_status").is_some_and(|status| status == "up")
}
