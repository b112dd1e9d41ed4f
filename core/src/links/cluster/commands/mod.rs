//! The rows of CLUSTER and of the commands that choose how a client is routed.

mod membership;
mod reports;
pub mod slot_stats;
pub mod slots;

use super::node::{Node, NodeId};
use super::{Cluster, cluster, moves, with_cluster};
use crate::commands::spec::*;
use crate::commands::{Args, Error, Outcome};
use crate::engine::{Builtin, ClientId, Engine, help};
use crate::links::replication::role;

const CHANGING: u32 = ADMIN | STALE | NO_ASYNC_LOADING;

/// A row whose command changes the cluster, and answers with a status once that is on disk.
macro_rules! change {
    ($change:expr) => {
        |engine, id, args| change(engine, id, args, $change)
    };
}

/// A row whose command only writes a reply.
macro_rules! report {
    ($report:expr) => {
        |engine, id, args| report(engine, id, args, $report)
    };
}

pub const ROWS: &[Row<Builtin>] = &[
    command("asking", 1, FAST)
        .summary("Lets the next command use a slot that is being imported, as ASK has said to.")
        .categories(acl::CONNECTION)
        .run(|engine, id, _| require_cluster(engine).map(|()| engine.clients[id].reply.ok())),
    command("readonly", 1, LOADING | STALE | FAST)
        .summary("Has a cluster's replica answer this client's reads, instead of redirecting them.")
        .categories(acl::CONNECTION)
        .run(|engine, id, _| read_replicas(engine, id, true)),
    command("readwrite", 1, LOADING | STALE | FAST)
        .summary("Undoes READONLY.")
        .categories(acl::CONNECTION)
        .run(|engine, id, _| read_replicas(engine, id, false)),
    command("cluster|addslots", -3, CHANGING)
        .syntax("slot:int...")
        .summary("Takes slots that have no owner.")
        .run(change!(|cluster, _, args| slots::add(cluster, slots::listed(args)?))),
    command("cluster|addslotsrange", -4, CHANGING)
        .syntax("(start:int end:int)...")
        .summary("Takes ranges of slots that have no owner.")
        .run(change!(|cluster, _, args| slots::add(cluster, slots::paired(args)?))),
    command("cluster|delslots", -3, CHANGING)
        .syntax("slot:int...")
        .summary("Forgets who owns some slots.")
        .run(change!(|cluster, _, args| slots::delete(cluster, slots::listed(args)?))),
    command("cluster|delslotsrange", -4, CHANGING)
        .syntax("(start:int end:int)...")
        .summary("Forgets who owns ranges of slots.")
        .run(change!(|cluster, _, args| slots::delete(cluster, slots::paired(args)?))),
    command("cluster|flushslots", 2, CHANGING)
        .summary("Gives up all the slots of a node that has no keys.")
        .run(change!(slots::flush)),
    command("cluster|setslot", -4, CHANGING)
        .syntax("slot:int (IMPORTING node|MIGRATING node|NODE node|STABLE)")
        .summary("Opens a slot for migration, closes it, or gives it to a node.")
        .run(|engine, id, args| match engine.is_replaying(id) {
            true => slots::follow(engine, args),
            false => change(engine, id, args, slots::set),
        }),
    command("cluster|migration", -4, CHANGING)
        .syntax("(IMPORT (start:int end:int)...|CANCEL (ID task|ALL)|STATUS (ID task|ALL))")
        .summary("Moves slots to this node at one moment, calls such a move off, or reports on it.")
        .run(moves::commands::migration),
    command("cluster|syncslots", -3, CHANGING)
        .syntax("(SYNC task (start:int end:int)...|RDBCHANNEL task|CONF (option value)...)")
        .summary("Is what the two nodes of a CLUSTER MIGRATION send each other.")
        .run(moves::commands::syncslots),
    command("cluster|bumpepoch", 2, CHANGING)
        .summary("Makes this node's claims the latest, without asking the others.")
        .run(change!(slots::bump_epoch)),
    command("cluster|set-config-epoch", 3, CHANGING)
        .syntax("epoch:int")
        .summary("Gives a new node its epoch.")
        .run(change!(slots::set_epoch)),
    command("cluster|meet", -4, CHANGING)
        .syntax("ip port:int [bus-port:int]")
        .summary("Joins another node, and so its cluster.")
        .run(change!(membership::meet)),
    command("cluster|forget", 3, CHANGING)
        .syntax("node")
        .summary("Removes a node from the cluster.")
        .run(change!(membership::forget)),
    command("cluster|replicate", 3, CHANGING)
        .syntax("node")
        .summary("Makes this node a replica of a primary.")
        .run(change!(membership::replicate)),
    command("cluster|failover", -2, CHANGING)
        .syntax("[FORCE|TAKEOVER]")
        .summary("Has this replica take the place of its primary.")
        .run(change!(membership::failover)),
    command("cluster|reset", -2, ADMIN | NO_SCRIPT | STALE)
        .syntax("[HARD|SOFT]")
        .summary("Forgets the cluster, and with HARD this node's id too. A replica is emptied.")
        .run(change!(membership::reset)),
    command("cluster|saveconfig", 2, CHANGING)
        .summary("Writes nodes.conf.")
        .run(change!(|_, _, _| Ok(ok()))),
    command("cluster|info", 2, LOADING | STALE)
        .summary("Returns the state of the cluster as this node sees it, and counts of messages.")
        .run(report!(reports::info)),
    command("cluster|nodes", 2, LOADING | STALE)
        .summary("Describes each node in a line, as nodes.conf does.")
        .run(report!(reports::nodes)),
    listing_replicas("cluster|replicas")
        .summary("Describes the replicas of a primary.")
        .run(report!(reports::replicas)),
    listing_replicas("cluster|slaves")
        .summary("Is CLUSTER REPLICAS's older name.")
        .run(report!(reports::replicas)),
    command("cluster|slots", 2, LOADING | STALE)
        .summary("Lists the ranges of slots, each with the nodes that serve it.")
        .run(report!(reports::slots)),
    command("cluster|shards", 2, LOADING | STALE)
        .summary("Lists the shards, each with its slots and its nodes.")
        .run(report!(reports::shards)),
    command("cluster|links", 2, LOADING | STALE)
        .summary("Lists this node's connections on the bus.")
        .run(report!(reports::links)),
    command("cluster|myid", 2, LOADING | STALE)
        .summary("Returns this node's id.")
        .run(report!(|it| reports::id(it, |me| me.id))),
    command("cluster|myshardid", 2, LOADING | STALE)
        .summary("Returns the id of this node's shard.")
        .run(report!(|it| reports::id(it, |me| me.shard))),
    command("cluster|count-failure-reports", 3, ADMIN | LOADING | STALE)
        .syntax("node")
        .summary("Counts the other primaries that have lately found a node silent.")
        .run(report!(reports::failure_reports)),
    command("cluster|keyslot", 3, LOADING | STALE)
        .syntax("name")
        .summary("Returns the slot of a key.")
        .run(report!(slots::of_key)),
    command("cluster|countkeysinslot", 3, STALE)
        .syntax("slot:int")
        .summary("Counts this node's keys in a slot.")
        .run(report!(slots::count_keys)),
    command("cluster|getkeysinslot", 4, STALE)
        .syntax("slot:int count:int")
        .summary("Lists some of this node's keys in a slot.")
        .run(report!(slots::list_keys)),
    command("cluster|slot-stats", -4, LOADING | STALE)
        .syntax("(SLOTSRANGE start:int end:int|ORDERBY metric [LIMIT limit:int] [ASC|DESC])")
        .summary("Returns the keys, the memory, the time and the traffic of this shard's slots.")
        .run(report!(slot_stats::report)),
    help::row("cluster|help"),
];

pub const SERVER_ROWS: &[Row<Builtin>] = &[command("trimslots", -5, WRITE)
    .syntax("RANGES numranges:count (start:int end:int)...")
    .summary("Deletes a cluster node's keys in slots that it does not serve.")
    .categories(acl::KEYSPACE | acl::DANGEROUS)
    .run(moves::trimming::trimslots)];

const fn listing_replicas(name: &'static str) -> Spec {
    command(name, 3, ADMIN | LOADING | STALE).syntax("node")
}

pub fn require_cluster(engine: &Engine) -> Outcome {
    let disabled = Error::fixed("ERR This instance has cluster support disabled");
    if engine.config.is_cluster_node() { Ok(()) } else { Err(disabled) }
}

fn read_replicas(engine: &mut Engine, id: ClientId, is_wanted: bool) -> Outcome {
    require_cluster(engine)?;
    engine.clients[id].reads_replicas = is_wanted;
    engine.clients[id].reply.ok();
    Ok(())
}

type Status = String;

fn ok() -> Status {
    "OK".into()
}

fn change(
    engine: &mut Engine,
    id: ClientId,
    args: Args,
    change: fn(&mut Cluster, &mut Engine, Args) -> Outcome<Status>,
) -> Outcome {
    require_cluster(engine)?;
    with_cluster(engine, |cluster, engine| {
        let offset = role::offset(engine);
        let status = change(cluster, engine, args)?;
        cluster.settle(engine);
        let is_write = role::offset(engine) != offset;
        if engine.has_storage() && engine.may_suspend(id) {
            engine.suspend(id);
            cluster.saving.reply_when_saved(id, status, is_write);
        } else {
            engine.count_as_write(is_write);
            engine.clients[id].reply.status(&status);
        }
        Ok(())
    })
}

/// What a command that only reports has to go on.
pub struct Inquiry<'a> {
    cluster: &'a Cluster,
    engine: &'a Engine,
    args: Args<'a>,
    /// Whether the client is to be given TLS ports.
    uses_tls: bool,
    reply: &'a mut crate::resp::Writer,
}

fn report(
    engine: &mut Engine,
    id: ClientId,
    args: Args,
    report: fn(Inquiry) -> Outcome,
) -> Outcome {
    require_cluster(engine)?;
    let mut reply = std::mem::take(&mut engine.clients[id].reply);
    let uses_tls = super::routing::uses_tls(engine, id);
    let outcome =
        report(Inquiry { cluster: cluster(engine), engine, args, uses_tls, reply: &mut reply });
    engine.clients[id].reply = reply;
    outcome
}

impl Cluster {
    fn find_node(&self, id: &[u8]) -> Option<&Node> {
        self.topology.get(NodeId::parse(id)?)
    }

    fn known_node(&self, id: &[u8]) -> Outcome<&Node> {
        self.find_node(id).ok_or_else(|| Error::quoting("ERR Unknown node ", id, ""))
    }
}
