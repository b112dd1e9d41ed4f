//! Atomic slot migration.

mod data;
mod faults;

use ruddle_core::Reply;

use super::{add, fact, run, settle, text, three_shards};
use crate::machine::PORT;
use crate::world::{Node, World};

/// Brings the slot of `bar` from `a` to whichever node is told.
const IMPORT: &str = "CLUSTER MIGRATION IMPORT 5061 5061";
const A: Node = 0;
const B: Node = 1;

/// A field of the status of a node's latest move.
fn status(world: &mut World, node: Node, name: &str) -> Option<String> {
    let Reply::Array(tasks) = world.try_call(node, "CLUSTER MIGRATION STATUS ALL")? else {
        return None;
    };
    let Some(Reply::Array(fields)) = tasks.first() else { return None };
    let field = fields.chunks(2).find(|field| field[0] == Reply::Bulk(name.into()))?;
    text(field[1].clone()).or(Some(field[1].to_string()))
}

/// Stops in the millisecond in which the state is reached.
#[track_caller]
fn await_state(world: &mut World, node: Node, state: &str) {
    for _ in 0..20_000 {
        if status(world, node, "state").is_some_and(|it| it == state) {
            return;
        }
        world.advance(1);
    }
    panic!("the move is not {state}: {}", world.call(node, "CLUSTER MIGRATION STATUS ALL"));
}

/// `b` is part of the way through the keys of the slot of `bar`, of which more keep coming.
fn half_copied(size: usize, settings: &str) -> World {
    let mut world = three_shards(size, settings);
    world.call(A, "DEBUG POPULATE 3000 {bar} 1000");
    world.advance(100);
    world.network.window_bytes = 4 << 10;
    world.call(B, IMPORT);
    await_state(&mut world, B, "accumulate-buffer");
    world.advance(20);
    assert!(world.info(B, "keyspace", "db0").is_some());
    world
}

#[test]
fn a_slot_changes_hands_and_both_ends_say_so() {
    run(
        &mut three_shards(6, ""),
        &format!(
            r#"a MSET bar 1 {{bar}}2 2 => OK
            a/waiter BLPOP {{bar}}list 0 =>
            a/listener SSUBSCRIBE bar => …
            b {IMPORT} => "…"
            +200ms
            b MGET bar {{bar}}2 => ["1", "2"]
            c GET bar => (error) MOVED 5061 10.0.0.2:6379
            a/waiter => (error) MOVED 5061 10.0.0.2:6379
            a/listener => ["sunsubscribe", "bar", 0]
            e READONLY; GET bar => OK; "1"
            a info db0 =>
            d info db0 =>
            b CLUSTER MIGRATION STATUS ALL => [["id", …, "slots", "5061-5061", "source", "$a", "dest", "$b", "operation", "import", "state", "completed", "last_error", "", "retries", 0, …]]
            a CLUSTER MIGRATION STATUS ALL => [[…"operation", "migrate", "state", "completed", …]]
            a CLUSTER INFO => …active_tasks:0…current_job_keys:2…current_job_trimmed:2…trim_completed:1…
            a {IMPORT} => "…"
            +200ms
            a GET bar => "1"
            b info db0 =>"#
        ),
    );
}

#[test]
fn what_cannot_move_is_refused() {
    run(
        &mut three_shards(4, ""),
        &format!(
            r#"a {IMPORT} => (error) ERR this node is already the owner of the slot range
            d {IMPORT} => (error) ERR slot migration not allowed on replica.
            c CLUSTER MIGRATION IMPORT 5000 6000 => (error) ERR slots belong to different source nodes
            b CLUSTER SETSLOT 1 IMPORTING $a; {IMPORT} => OK; (error) ERR all slot states must be STABLE…
            b CLUSTER SETSLOT 1 STABLE => OK
            !freeze a
            b {IMPORT} => "…"
            b CLUSTER MIGRATION IMPORT 5000 5100 => (error) ERR overlapping import exists for slot range: 5000-5100
            b CLUSTER MIGRATION IMPORT 1 1 => (error) ERR another ASM task is already in progress
            b CLUSTER SETSLOT 5061 NODE $b => (error) ERR Slot 5061 is currently in an active atomic slot migration…
            b TRIMSLOTS RANGES 1 5061 5061 => (error) ERR the slot 5061 is served by this node
            b CLUSTER MIGRATION CANCEL ID x; CLUSTER MIGRATION CANCEL ALL => 0; 1
            b TRIMSLOTS RANGES 1 5061 5061 => OK"#
        ),
    );
}

#[test]
fn nodes_log_in_by_their_secret_and_no_client_passes_for_one() {
    let world = &mut three_shards(3, "");
    world.run(
        r#"a SET bar 1; CLUSTER SYNCSLOTS CONF CAPA x => OK; (error) ERR CLUSTER SYNCSLOTS subcommands are only allowed for internal clients; closed
        a AUTH "internal connection" 0123456789012345678901234567890123456789 => (error) WRONGPASS invalid internal password
        a CONFIG SET requirepass secret => OK"#,
    );
    world.call(B, IMPORT);
    await_state(world, B, "completed");
    world.run("b GET bar => \"1\"");
}

#[test]
fn keys_on_their_way_are_hidden_and_go_when_the_move_is_cancelled() {
    run(
        &mut half_copied(6, ""),
        r#"b SET c 1; KEYS *; SCAN 0 COUNT 9999; RANDOMKEY => OK; ["c"]; ["0", ["c"]]; "c"
        b CLUSTER COUNTKEYSINSLOT 5061; CLUSTER GETKEYSINSLOT 5061 9 => 0; []
        e KEYS *; DBSIZE => ["c"]; 1
        b CLUSTER MIGRATION CANCEL ALL => 1
        +1000ms
        b CLUSTER MIGRATION STATUS ALL => …"state", "canceled", "last_error", "Cancelled due to user request…
        b info db0 => keys=1,…
        e info db0 => keys=1,…
        a SET bar 1; DBSIZE => OK; 3001"#,
    );
}

#[test]
fn a_query_over_labels_gets_the_owners_copy_of_a_series() {
    let world = &mut three_shards(3, "");
    world.run("a TS.ADD early 1 1 LABELS kind t; DEBUG POPULATE 3000 {bar} 1000 => 1; OK");
    world.network.window_bytes = 4 << 10;
    world.call(B, "CLUSTER MIGRATION IMPORT 0 5061");
    let query = r#"b TS.MGET FILTER kind=t => [["early", [], [2, 5]]]"#;
    world.run(&format!("+100ms\na TS.ADD early 2 5 => 2\n{query}"));
    assert_eq!(status(world, B, "state").unwrap(), "accumulate-buffer");
    await_state(world, A, "completed");
    world.run(query);
}

#[test]
fn keys_on_their_way_are_not_evicted() {
    let world = &mut half_copied(3, "maxmemory-policy allkeys-lru");
    world
        .run("b SET c 1; CONFIG SET maxmemory 1 => OK; OK\nb GET c; SET c 1 => nil; (error) OOM …");
    world.run("b CONFIG SET maxmemory 0 => OK");
    await_state(world, B, "completed");
    world.run("b DBSIZE => 3000");
}

#[test]
fn nor_do_they_expire_before_the_source_says_so() {
    let world = &mut three_shards(3, "");
    world.run("a SET early 1 PX 300; DEBUG POPULATE 3000 {bar} 1000 => OK; OK");
    world.network.window_bytes = 4 << 10;
    world.call(B, "CLUSTER MIGRATION IMPORT 0 5061");
    world.run("+100ms\na PERSIST early => 1");
    await_state(world, B, "completed");
    world.run("b TTL early => -1");
}

#[test]
fn a_flush_at_either_end_ends_the_attempt() {
    let world = &mut half_copied(3, "");
    world.run("b FLUSHALL => OK\n+500ms\nb info db0 =>");
    assert_eq!(status(world, B, "state").unwrap(), "canceled");

    let world = &mut half_copied(3, "");
    world.run("a FLUSHALL; SET bar 1 => OK; OK");
    await_state(world, B, "completed");
    world.run("b KEYS * => [\"bar\"]");
}

#[test]
fn a_broken_link_or_a_new_source_starts_it_again() {
    for fault in ["!reset a b", "!kill a"] {
        let world = &mut half_copied(6, "");
        world.run(fault);
        world.network.window_bytes = 256 << 10;
        await_state(world, B, "completed");
        assert_ne!(status(world, B, "retries").unwrap(), "0");
        world.run("b DBSIZE => 3000");
    }
}

#[test]
fn whoever_follows_a_crashed_destination_deletes_its_half_of_the_keys() {
    for (faults, heir) in [("!kill b\n!start b", "b"), ("!kill b", "e")] {
        let world = &mut half_copied(6, "appendonly yes");
        world.run(&format!("{faults}\n+6000ms\n{heir} SET c 1 => OK\n{heir} info db0 => keys=1,…"));
        let nodes = text(world.call(world.find(heir).unwrap(), "CLUSTER NODES")).unwrap();
        assert!(!nodes.contains('['), "a slot is open: {nodes}");
    }
}

#[test]
fn a_source_that_gives_away_its_last_slot_becomes_a_replica() {
    let world = &mut three_shards(3, "");
    world.run("a SET bar 1 => OK");
    let new = add(world, "");
    world.call(new, &format!("CLUSTER MEET 10.0.0.1 {PORT}"));
    settle(world);
    world.call(new, "CLUSTER MIGRATION IMPORT 0 5460");
    await_state(world, A, "completed");
    settle(world);
    world.run("a info role => slave\na READONLY; GET bar => OK; \"1\"");
    assert_eq!(fact(world, new, "cluster_size").unwrap(), "3");
}

#[test]
fn a_destination_that_is_too_far_behind_is_dropped() {
    let world = &mut half_copied(3, "client-output-buffer-limit replica 100000 0 0");
    world.run("!freeze b");
    for _ in 0..20 {
        world.call(A, &format!("SET {{bar}}:0 {}", "x".repeat(10_000)));
    }
    assert!(status(world, A, "last_error").unwrap().contains("client-output-buffer-limit"));
}
