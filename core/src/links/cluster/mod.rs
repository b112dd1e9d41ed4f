//! Redis Cluster, on Redis's own bus.
//!
//! Each node keeps a [`Topology`] and tells the others of its own part in it with every message.
//! Nobody coordinates: of two claims to a slot the one with the higher epoch wins, and a replica
//! gets a higher epoch than its failed primary's from a majority of the primaries that have slots.
//!
//! | module | its job |
//! |---|---|
//! | `bus`, `message` | links, and the bytes on them |
//! | `gossip` | meeting, heartbeats, and learning of other nodes |
//! | `claims` | roles, slots and epochs, as messages give them |
//! | `health` | which nodes have failed, and whether this one may serve |
//! | `election`, `handover`, `orphans` | replacing a primary, and moving a replica |
//! | `saving`, `nodes_file` | nodes.conf, and what has to wait for it |
//! | `open_slots` | what replicas know of a migration |
//! | `moves` | atomic slot migration |
//! | `routing`, `commands`, `migrate` | clients |
//!
//! Those change the topology and set `is_rearranged`. [`Cluster::settle`] then brings replication
//! and the clients into line, in one place.

mod bus;
mod claims;
mod commands;
mod election;
pub mod gathering;
mod gossip;
mod handover;
mod health;
mod message;
pub mod migrate;
mod moves;
mod node;
mod nodes_file;
mod open_slots;
mod orphans;
mod routing;
mod saving;
mod topology;

use std::collections::BTreeMap;
use std::mem;

use bus::Bus;
use election::Election;
use handover::Handover;
use message::{Body, Kind};
use moves::Moves;
use node::NodeId;
use open_slots::Told;
use saving::Saving;
use topology::Topology;

use crate::commands::spec::Family;
use crate::engine::{AddField, Engine, Gate, Membership, Part, Slot, Timer};
use crate::keyspace::slots::SlotSet;
use crate::links::replication::role;

pub static PART: Part = Part {
    commands: &[(Family::Cluster, commands::ROWS), (Family::Server, commands::SERVER_ROWS)],
    state: Some(|setup| Box::new(State(None, NodeId::secret(setup.seed)))),
    gate: Some(Gate { is_raised: |engine| engine.config.is_cluster_node(), admit: routing::admit }),
    timer: Some(Timer {
        deadline_ms: |engine| engine.parts[STATE].0.as_ref()?.deadline_ms(engine),
        work: |engine| {
            let due_ms = engine.parts[STATE].0.as_ref().and_then(|it| it.deadline_ms(engine));
            if due_ms.is_some_and(|ms| ms <= engine.now.monotonic_ms()) {
                with_cluster(engine, Cluster::work);
            }
        },
    }),
    follow_settings,
    file: |engine| engine.config.is_cluster_node().then(|| engine.config.cluster.file.clone()),
    load_file: |engine, text| with_cluster(engine, |cluster, engine| cluster.load(engine, text)),
    open: |engine, _| {
        if engine.config.is_cluster_node() {
            with_cluster(engine, Cluster::account_for_keys);
        }
    },
    spread,
    report,
    note_flush: moves::note_flush,
    note_full_sync: moves::note_full_sync,
    membership: Some(Membership {
        slots: |engine| {
            let topology = &engine.parts[STATE].0.as_ref()?.topology;
            Some(&topology.head_of(&topology.me).slots)
        },
        secret: |engine| Some(engine.parts[STATE].0.as_ref()?.secret.as_ref()),
    }),
    ..Part::NONE
};

const STATE: Slot<State> = Slot::NEW;

const TICK_MS: u64 = 100;

/// The first is there in cluster mode, except while it works on the engine. The second is the secret
/// that it starts with.
struct State(Option<Box<Cluster>>, NodeId);

/// Times are on the monotonic clock.
struct Cluster {
    topology: Topology,
    bus: Bus,
    saving: Saving,
    /// Nodes that have been forgotten, and until when gossip may not bring them back.
    banned: BTreeMap<NodeId, u64>,
    election: Option<Election>,
    handover: Option<Handover>,
    /// A primary without a sound replica, and since when it has been the one to help.
    orphan: Option<(NodeId, u64)>,
    /// The primary that replication has been told to follow.
    followed: Option<NodeId>,
    told: Told,
    moves: Moves,
    /// What nodes log in to each other with. Each takes the lowest that it hears of.
    secret: NodeId,
    /// The shard's slots, as they were when statistics were last reset for those that had moved.
    counted_slots: SlotSet,

    now_ms: u64,
    /// `cluster-node-timeout`.
    timeout_ms: u64,
    last_tick_ms: Option<u64>,
    next_round_ms: u64,
    /// As CLUSTER INFO's `cluster_state` has it.
    is_up: bool,
    /// Until then this node may have been replaced without knowing it.
    doubt_ends_ms: u64,

    is_rearranged: bool,
    /// Shard channels may have subscribers here that belong elsewhere.
    has_lost_slots: bool,
    /// This node has changed, which the next tick tells everybody.
    has_news: bool,
}

const NOT_REENTERED: &str = "a cluster node's state is asked for by nothing that it calls";

#[inline]
fn cluster(engine: &Engine) -> &Cluster {
    engine.parts[STATE].0.as_ref().expect(NOT_REENTERED)
}

fn with_cluster<T>(engine: &mut Engine, work: impl FnOnce(&mut Cluster, &mut Engine) -> T) -> T {
    let mut cluster = engine.parts[STATE].0.take().expect(NOT_REENTERED);
    cluster.now_ms = engine.now.monotonic_ms();
    cluster.timeout_ms = engine.config.cluster.timeout_ms;
    let result = work(&mut cluster, engine);
    cluster.settle(engine);
    engine.parts[STATE].0 = Some(cluster);
    result
}

fn follow_settings(engine: &mut Engine) {
    if !engine.config.is_cluster_node() {
        return;
    }
    commands::slot_stats::follow_settings(engine);
    if engine.parts[STATE].0.is_none() {
        let topology = Topology::lone(&mut engine.rng);
        engine.parts[STATE].0 = Some(Box::new(Cluster::new(topology, engine.parts[STATE].1)));
        return;
    }
    with_cluster(engine, |cluster, engine| {
        cluster.describe_myself(engine);
        // `dir` may be another, and so may what counts as the cluster being down.
        cluster.rearranged();
    });
}

/// Passes on what a client has published.
fn spread(engine: &mut Engine, is_for_shard: bool, channel: &[u8], payload: &[u8]) {
    with_cluster(engine, |cluster, engine| {
        let kind = if is_for_shard { Kind::ShardPublish } else { Kind::Publish };
        let shard = cluster.topology.me.shard;
        let body = Body::Published { channel, payload };
        cluster.broadcast(engine, kind, body, |node| !is_for_shard || node.shard == shard);
    });
}

fn report(engine: &Engine, section: &str, add: AddField) {
    let Some(cluster) = &engine.parts[STATE].0 else { return };
    match section {
        "Clients" => add("cluster_connections", &cluster.bus.links.len()),
        "Memory" => {
            add("mem_cluster_links", &cluster.bus.heap_bytes(engine));
            cluster.moves.report_memory(engine, add);
        }
        _ => {}
    }
}

impl Cluster {
    fn new(topology: Topology, secret: NodeId) -> Self {
        Self {
            topology,
            bus: Bus::default(),
            saving: Saving::default(),
            banned: BTreeMap::new(),
            election: None,
            handover: None,
            orphan: None,
            followed: None,
            told: Told::default(),
            moves: Moves::default(),
            secret,
            counted_slots: SlotSet::default(),
            now_ms: 0,
            timeout_ms: 0,
            last_tick_ms: None,
            next_round_ms: 0,
            is_up: false,
            doubt_ends_ms: 0,
            is_rearranged: false,
            has_lost_slots: false,
            has_news: false,
        }
    }

    fn next_tick_ms(&self) -> u64 {
        self.last_tick_ms.map_or(0, |ms| ms + TICK_MS)
    }

    /// While data is loaded or saved for the last time, the node is as good as down.
    fn deadline_ms(&self, engine: &Engine) -> Option<u64> {
        if self.saving.has_work(engine) {
            return Some(0);
        }
        let is_due = || {
            self.bus.has_unread_input
                || self.has_lost_slots
                || self.has_caught_up(engine)
                || self.has_new_replica(engine)
                || self.has_move_due(engine)
        };
        engine.is_in_service().then(|| if is_due() { 0 } else { self.next_tick_ms() })
    }

    fn work(&mut self, engine: &mut Engine) {
        if engine.is_in_service() {
            self.read_postponed_input(engine);
            if self.next_tick_ms() <= self.now_ms {
                self.tick(engine);
            }
            self.advance_handover(engine);
            self.advance_moves(engine);
            self.settle(engine);
            if self.has_new_replica(engine) {
                self.tell_open_slots(engine);
            }
            if mem::take(&mut self.has_lost_slots) {
                self.dismiss_subscribers(engine);
            }
        }
        self.save(engine);
    }

    fn tick(&mut self, engine: &mut Engine) {
        if self.has_been_away(self.now_ms) {
            self.come_back();
        }
        self.last_tick_ms = Some(self.now_ms);
        self.describe_myself(engine);
        self.tend_links(engine);
        self.ping_the_overdue(engine);
        self.ping_the_unconvinced(engine);
        self.suspect_the_silent(engine);
        if self.next_round_ms <= self.now_ms {
            self.next_round_ms = self.now_ms + 1000;
            self.ping_at_random(engine);
            self.help_orphans(engine);
            self.banned.retain(|_, until_ms| *until_ms > self.now_ms);
        }
        self.stand_for_election(engine);
        self.remind_successor(engine);
        self.judge_cluster(engine);
        if self.has_news {
            self.announce(engine);
        }
        self.saving.allow_background();
    }

    /// Says that the topology has changed.
    fn rearranged(&mut self) {
        self.is_rearranged = true;
        self.saving.note_change();
    }

    /// Says that this node's own place in it has, which nobody may hear before it is on disk.
    fn commit(&mut self) {
        self.rearranged();
        self.saving.promise();
        self.has_news = true;
    }

    fn settle(&mut self, engine: &mut Engine) {
        if !self.is_rearranged {
            return;
        }
        self.find_my_place();
        (self.is_rearranged, self.has_lost_slots) = (false, true);
        self.judge_cluster(engine);
        self.redirect_blocked(engine, |_| false);
        self.direct_replication(engine);
        self.tell_open_slots(engine);
        self.settle_moves(engine);
        self.reset_stats_of_moved_slots(engine);
    }

    fn direct_replication(&mut self, engine: &mut Engine) {
        let Some(primary) = self.topology.my_primary() else {
            if self.followed.take().is_some() {
                role::lead(engine);
            }
            return;
        };
        let port = primary.address.client_port(engine.config.replication.uses_tls);
        let host = &primary.address.ip;
        let has_moved = primary.address.is_known()
            && role::primary(engine).is_none_or(|it| (&it.host, it.port) != (host, port));
        if self.followed.replace(primary.id) != Some(primary.id) || has_moved {
            role::follow(engine, host, port);
        }
        self.end_yielding(engine);
    }

    /// How far this node is in its shard's stream. A replica that has yet to join it is nowhere.
    fn my_offset(&self, engine: &Engine) -> u64 {
        let is_in_stream = role::link(engine).is_none_or(|link| link.age_ms.is_some());
        if is_in_stream { role::offset(engine) } else { 0 }
    }

    /// Zero for no time at all, as the bus and CLUSTER NODES have it.
    fn unix_ms(engine: &Engine, monotonic_ms: Option<u64>) -> u64 {
        let age = |ms| engine.now.monotonic_ms().saturating_sub(ms);
        monotonic_ms.map_or(0, |ms| engine.now.unix_ms().saturating_sub(age(ms)))
    }
}

/// Changes, drops or adds a few bytes, as the tests of both readers do.
#[cfg(test)]
fn damage(bytes: &mut Vec<u8>, rng: &mut fastrand::Rng) {
    const TELLING: &[u8] = b"\0\x01\x08\xff09a ,-:@=[]\n";
    for _ in 0..rng.u8(1..4) {
        let at = rng.usize(..=bytes.len());
        let end = bytes.len().min(at + rng.usize(1..12));
        match rng.u8(..8) {
            0 => bytes.truncate(at),
            1 => _ = bytes.drain(at..end),
            2 => _ = bytes.splice(at..at, bytes[at..end].to_vec()),
            _ if at == end => {}
            3 | 4 => bytes[at] ^= 1 << rng.u8(..8),
            _ => bytes[at] = TELLING[rng.usize(..TELLING.len())],
        }
    }
}
