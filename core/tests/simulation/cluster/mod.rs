//! Clusters, with the test itself in the place of their clients and of redis-cli.

mod chaos;
mod failovers;
mod figures;
mod membership;
mod migrating;
mod moving;
mod operator;
mod routing;
mod searching;
mod slot_stats;
mod writers;

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use ruddle_core::Reply;

use crate::machine::{PORT, Program, SERVER};
use crate::world::{Node, World};

type Slot = u16;
const SLOT_COUNT: usize = 16_384;

const NODE: Program = Program {
    accept: |engine, port, peer| match port {
        16_379 => Some(engine.connect_to_bus(peer)),
        _ => (SERVER.accept)(engine, port, peer),
    },
    ..SERVER
};

/// Starts a node that knows no other. They are called `a` to `z`, then `a1` and so on.
fn add(world: &mut World, settings: &str) -> Node {
    let (round, letter) = (world.machines.len() / 26, world.machines.len() % 26);
    let name = format!("{}{round}", char::from(b'a' + letter as u8)).replace('0', "");
    let basics = "save \"\"; enable-debug-command yes; repl-diskless-sync-delay 0";
    let cluster = format!("port {PORT}; cluster-enabled yes; cluster-node-timeout 2000");
    world.add_program(name.leak(), NODE, &format!("{basics}; {cluster}; {settings}"))
}

/// The first machines are the primaries, with equal shares of the slots. The rest are dealt to them
/// in turn.
fn form(world: &mut World, shards: usize, size: usize, settings: &str) {
    for node in 0..size {
        add(world, settings);
        world.call(node, &format!("CLUSTER SET-CONFIG-EPOCH {}", node + 1));
        if node < shards {
            let [start, end] = [node, node + 1].map(|share| share * SLOT_COUNT / shards);
            world.call(node, &format!("CLUSTER ADDSLOTSRANGE {start} {}", end - 1));
        }
    }
    (1..size).for_each(|node| _ = world.call(node, &format!("CLUSTER MEET 10.0.0.1 {PORT}")));
    for node in shards..size {
        let order = format!("CLUSTER REPLICATE {}", id(world, node % shards));
        world.wait_until("it knows its primary", |world| obeys(world, node, &order));
    }
    settle(world);
}

/// `a`, `b` and `c` have the slots of the keys `bar`, `c` and `foo`: 5061, 7365 and 12182. `d`
/// follows `a`, and so on.
fn three_shards(size: usize, settings: &str) -> World {
    let mut world = World::new(1);
    form(&mut world, 3, size, settings);
    world
}

/// As [`World::run`], where `$a` is the id of `a`.
#[track_caller]
fn run(world: &mut World, transcript: &str) {
    let mut transcript = transcript.to_owned();
    for node in 0..world.machines.len() {
        let name = format!("${}", world.machines[node].name);
        if transcript.contains(&name) {
            transcript = transcript.replace(&name, &id(world, node));
        }
    }
    world.run(&transcript);
}

fn text(reply: Reply) -> Option<String> {
    if let Reply::Bulk(text) = reply { String::from_utf8(text).ok() } else { None }
}

fn texts(reply: Reply) -> Option<Vec<String>> {
    if let Reply::Array(items) = reply { items.into_iter().map(text).collect() } else { None }
}

fn obeys(world: &mut World, node: Node, order: &str) -> bool {
    world.try_call(node, order).is_some_and(|reply| !matches!(reply, Reply::Error(_)))
}

fn id(world: &mut World, node: Node) -> String {
    text(world.call(node, "CLUSTER MYID")).unwrap()
}

/// A field of CLUSTER INFO.
fn fact(world: &mut World, node: Node, field: &str) -> Option<String> {
    let info = text(world.try_call(node, "CLUSTER INFO")?)?;
    info.lines().find_map(|line| Some(line.strip_prefix(field)?.strip_prefix(':')?.to_owned()))
}

/// The part of a line of CLUSTER NODES that all nodes should agree on.
#[derive(PartialEq)]
struct Member {
    id: String,
    flags: String,
    primary: String,
    epoch: u64,
    slots: Vec<RangeInclusive<Slot>>,
}

type View = BTreeMap<Node, Member>;

fn view(world: &mut World, node: Node) -> Option<View> {
    let lines = text(world.try_call(node, "CLUSTER NODES")?)?;
    let range = |word: &&str| {
        let (first, last) = word.split_once('-').unwrap_or((word, word));
        Some(first.parse().ok()?..=last.parse().ok()?)
    };
    let member = |line: &str| {
        let words: Vec<_> = line.split(' ').collect();
        let [id, flags, primary] =
            [0, 2, 3].map(|at| words[at].replace("myself,", "").replace(",nofailover", ""));
        let (epoch, slots) = (words[6].parse().unwrap(), words[8..].iter().filter_map(range));
        let machine = world.find(words[1].split(':').next()?)?;
        Some((machine, Member { id, flags, primary, epoch, slots: slots.collect() }))
    };
    lines.lines().map(member).collect()
}

fn owner(view: &View, slot: Slot) -> Option<Node> {
    let mut members = view.iter();
    members.find(|(_, it)| it.slots.iter().any(|range| range.contains(&slot))).map(|it| *it.0)
}

/// Waits until all nodes serve, agree on one owner for each slot, and have their replicas in step.
#[track_caller]
fn settle(world: &mut World) -> View {
    let mut agreed = None;
    world.wait_until("the nodes agree", |world| {
        world.advance(200);
        let size = world.machines.len();
        agreed = view(world, size - 1).filter(|view| view.len() == size);
        let Some(agreed) = &agreed else { return false };
        let owned: usize = agreed.values().flat_map(|it| &it.slots).map(|it| it.len()).sum();
        let is_ready = |world: &mut World, node: Node| {
            fact(world, node, "cluster_state").is_some_and(|state| state == "ok")
                && world.info(node, "replication", "master_link_status") != Some("down".into())
        };
        owned == SLOT_COUNT
            && agreed.values().all(|it| it.flags == "master" || it.primary != "-")
            && agreed.values().all(|it| !it.flags.split(',').any(|flag| flag.starts_with("fail")))
            && (0..size).all(|node| is_ready(world, node))
            && (0..size).all(|node| view(world, node).as_ref() == Some(agreed))
    });
    agreed.unwrap()
}

#[track_caller]
fn await_equal_replicas(world: &mut World, view: &View) {
    for (&primary, member) in view {
        for (&replica, _) in view.iter().filter(|(_, it)| it.primary == member.id) {
            world.wait_until("a replica has its primary's data", |world| {
                world.call(replica, "DEBUG DIGEST") == world.call(primary, "DEBUG DIGEST")
            });
        }
    }
}
