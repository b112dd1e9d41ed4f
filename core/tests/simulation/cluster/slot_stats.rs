//! CLUSTER SLOT-STATS, and HOTKEYS on a cluster's node.

use super::three_shards;
use crate::world::World;

const OF_BAR: &str = "CLUSTER SLOT-STATS SLOTSRANGE 5061 5061";

#[test]
fn keys_are_always_counted_and_slots_can_be_ranked() {
    three_shards(4, "").run(
        r#"a MSET bar 1 {bar}2 2; SET early 1 => OK; OK
        a CLUSTER SLOT-STATS SLOTSRANGE 5459 5470 => [[5459, ["key-count", 0]], [5460, ["key-count", 0]]]
        d CLUSTER SLOT-STATS ORDERBY key-count LIMIT 3 => [[5061, ["key-count", 2]], […, ["key-count", 1]], [0, ["key-count", 0]]]
        a CLUSTER SLOT-STATS ORDERBY key-count ASC LIMIT 1 => [[0, ["key-count", 0]]]
        a CLUSTER SLOT-STATS ORDERBY cpu-usec => (error) ERR Unrecognized sort metric for ORDERBY."#,
    );
}

#[test]
fn traffic_is_counted_until_the_slot_moves_or_the_counts_are_reset() {
    let counts = |input, output| format!(r#"…-in", {input}, "network-bytes-out", {output}]]]"#);
    three_shards(4, "cluster-slot-stats-enabled net").run(&format!(
        r#"a SET bar 1; PING => OK; PONG
        a {OF_BAR} => {}
        a/listener SSUBSCRIBE bar => …
        d/listener SSUBSCRIBE bar => …
        d CONFIG RESETSTAT => OK
        a CONFIG RESETSTAT; SPUBLISH bar x => OK; 1
        a {OF_BAR} => {}
        d {OF_BAR} => {}
        b CLUSTER MIGRATION IMPORT 5061 5061 => …
        +200ms
        b {OF_BAR} => {}"#,
        // The replica is sent a SELECT too.
        counts(29, 5 + 23 + 29),
        counts(34, 4 + 34),
        counts(0, 34),
        counts(0, 0),
    ));
}

#[test]
fn transactions_waits_and_scripts_count_as_a_whole() {
    let counts = |input, output| format!(r#"…-in", {input}, "network-bytes-out", {output}]]]"#);
    let none = counts(0, 0);
    three_shards(3, "cluster-slot-stats-enabled net").run(&format!(
        r#"a MULTI; GET bar; EXEC => OK; QUEUED; [nil]
        a {OF_BAR} => {}
        a CONFIG RESETSTAT => OK
        a/waiter BLPOP bar 1 =>
        a {OF_BAR} => {none}
        +1100ms
        a {OF_BAR} => {}
        a CONFIG RESETSTAT; EVAL "return redis.call('EXISTS', 'early')" 1 bar => OK; 0
        a {OF_BAR} => {none}"#,
        counts(15 + 22 + 14, 5 + 9 + 4 + 5),
        counts(31, 5),
    ));
}

#[test]
fn the_memory_of_a_slot_is_that_of_its_keys() {
    let check = |world: &mut World, keys: &[&str]| {
        let usage = |key| world.call(0, &format!("MEMORY USAGE {key}")).to_string();
        let expected: usize = keys.iter().map(usage).map(|it| it.parse::<usize>().unwrap()).sum();
        let reply = world.call(0, OF_BAR).to_string();
        let bytes: usize = reply.trim_end_matches(']').rsplit(' ').next().unwrap().parse().unwrap();
        // MEMORY USAGE adds each key's share of the table.
        assert!(bytes.abs_diff(expected) <= 64 * keys.len(), "{bytes} is not near {expected}");
    };
    let world = &mut three_shards(3, "appendonly yes");
    world.run("a SETRANGE bar 9000 x; CONFIG SET cluster-slot-stats-enabled mem => 9001; OK");
    check(world, &["bar"]);
    world.run("a SETRANGE {bar}2 70000 x; SET early 1; APPEND bar x => 70001; OK; 9002");
    check(world, &["bar", "{bar}2"]);
    world.run("a DEL bar; DEBUG RELOAD => 1; OK");
    check(world, &["{bar}2"]);
    world.run("a FLUSHALL => OK");
    check(world, &[]);
    world.run("a SETRANGE bar 500 x => 501");
    check(world, &["bar"]);
}

#[test]
fn hot_keys_can_be_sought_in_some_slots() {
    three_shards(3, "").run(
        r#"a HOTKEYS START METRICS 1 NET SLOTS 1 9000 => (error) ERR slot 9000 not handled by this node
        a HOTKEYS START METRICS 1 NET SLOTS 3 5061 1 2; SET bar 1; SET early 1 => OK; OK; OK
        a HOTKEYS GET => …"selected-slots", [[1, 2], [5061]], "net-bytes-all-commands-selected-slots", 34, "net-bytes-all-commands-all-slots", 70, …"by-net-bytes", ["bar", 34]]]
        a HOTKEYS STOP; HOTKEYS START METRICS 1 NET; HOTKEYS GET => OK; OK; …"selected-slots", [[0, 5460]]…"#,
    );
}
