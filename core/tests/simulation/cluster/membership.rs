//! Joining, leaving and restarting.

use super::{add, fact, run, settle, three_shards, view};
use crate::world::World;

fn known(world: &mut World, node: usize) -> String {
    fact(world, node, "cluster_known_nodes").unwrap()
}

#[test]
fn meeting_one_node_is_meeting_all() {
    let world = &mut three_shards(3, "");
    add(world, "");
    world.run("d CLUSTER MEET 10.0.0.2 6379; CLUSTER MEET 10.0.0.99 6379 => OK; OK");
    assert_eq!(settle(world).len(), 4);
    world.run("d GET foo => (error) MOVED 12182 10.0.0.3:6379");
}

#[test]
fn a_node_that_one_forgets_is_forgotten_by_all_and_can_be_reset() {
    let world = &mut three_shards(4, "");
    run(
        world,
        "a SET bar 1; CLUSTER RESET => OK; (error) ERR CLUSTER RESET can't be called with master nodes containing keys
        d CLUSTER FORGET $a => (error) ERR Can't forget my master!
        b CLUSTER FORGET $d => OK
        +70000ms
        d CLUSTER RESET; DBSIZE; CLUSTER MYID => OK; 0; \"$d\"",
    );
    assert_eq!([0, 1, 2, 3].map(|node| known(world, node)), ["3", "3", "3", "1"]);
}

#[test]
fn a_cluster_comes_back_from_a_power_cut_as_it_was() {
    let world = &mut three_shards(6, "appendonly yes; appendfsync always");
    world.run("a SET bar 1 => OK\n+1000ms");
    let before = view(world, 0);
    (0..6).for_each(|node| world.cut_power(node));
    world.mend();
    assert!(Some(settle(world)) == before);
    world.run(r#"a GET bar; CLUSTER COUNTKEYSINSLOT 5061 => "1"; 1"#);
}

#[test]
fn a_node_is_found_again_at_a_new_address() {
    let world = &mut three_shards(3, "");
    world.kill(2);
    world.machines[2].ip = "10.0.0.77".into();
    world.start(2);
    settle(world);
    world.run("a GET foo => (error) MOVED 12182 10.0.0.77:6379");
}

#[test]
fn a_new_node_at_an_old_address_is_a_stranger() {
    let world = &mut three_shards(4, "");
    world.kill(3);
    world.machines[3].disk.remove("nodes.conf");
    world.run("!start d\n+10000ms\na CLUSTER NODES => …slave,fail,noaddr…");
    assert_eq!(known(world, 3), "1");
}

#[test]
fn a_link_that_is_too_far_behind_is_dropped() {
    let world = &mut three_shards(3, "cluster-link-sendbuf-limit 100kb");
    world.network.window_bytes = 10_000;
    world.block(0, 1);
    let overflows = |world: &mut World| fact(world, 0, "total_cluster_links_buffer_limit_exceeded");
    for expected in ["0", "1"] {
        world.call(0, &format!("PUBLISH news {}", "x".repeat(70_000)));
        world.advance(50);
        assert_eq!(overflows(world).unwrap(), expected);
    }
    world.heal();
    settle(world);
}
