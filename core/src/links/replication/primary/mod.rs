//! Serving replicas: passing the stream on, and hearing how far they have come.

mod attaching;
mod transfer;

use std::collections::BTreeMap;
use std::mem;

use attaching::{Offer, Software};
pub use attaching::{psync, replconf, sync};
use transfer::Transfer;

use super::history::parse_offset;
use super::role::Audience;
use super::{Replication, with_state};
use crate::commands::Args;
use crate::commands::args::is_keyword;
use crate::config::replication::Address;
use crate::engine::{Acknowledged, AddField, ClientId, Engine, LinkEvent};
use crate::keyspace::{Needs, Reader};
use crate::resp::{Broadcast, Frame, Writer, parse_request};

const PING: &[u8] = b"*1\r\n$4\r\nping\r\n";
const GETACK: &[u8] = b"*3\r\n$8\r\nREPLCONF\r\n$6\r\nGETACK\r\n$1\r\n*\r\n";
/// A replica sends nothing but acknowledgements, which are far shorter.
const MAX_REQUEST_BYTES: usize = 1024;
/// How often replicas are checked for silence, and kept from thinking that of us.
const TICK_MS: u64 = 1000;
const OVER_LIMIT: &str = "it is further behind than client-output-buffer-limit allows";

#[derive(Default)]
pub struct Downstream {
    replicas: Vec<Replica>,
    /// What clients have said with REPLCONF, until they ask to sync.
    offers: BTreeMap<ClientId, Offer>,
    transfer: Option<Transfer>,
    /// Up to which offset the stream may hold commands with each of these needs.
    needed_until: BTreeMap<Needs, u64>,
    /// The stream may hold commands of Ruddle 0.1.0's, so replicas are answered as that would.
    pub relays_first_release: bool,
    /// On the monotonic clock, as are all times here.
    last_ping_ms: u64,
    last_tick_ms: u64,
    /// When there last was a replica, or the stream began.
    last_used_ms: u64,
}

pub struct Replica {
    id: ClientId,
    /// Where it says that it listens.
    pub address: Address,
    offer: Offer,
    stage: Stage,
    /// The stream since its snapshot began, until it can be sent.
    withheld: Writer,
    /// The start of a request.
    input: Vec<u8>,
    pub acknowledged: Acknowledged,
    /// The stream's offset when another attached from the same address. This may be the dead link
    /// of that same replica, unless it acknowledges more.
    doubted_at: Option<u64>,
    /// When it last acknowledged, or took some of its snapshot.
    heard_ms: u64,
    /// How much of its output had been taken at the last tick.
    delivered: u64,
    over_soft_limit_since_ms: Option<u64>,
}

enum Stage {
    /// For a snapshot to begin.
    Waiting { since_ms: u64 },
    Receiving {
        /// The snapshot so far, for a replica that must be told its length first.
        whole: Vec<u8>,
    },
    /// It finds the snapshot's end only at the end of a read, so nothing may follow until it
    /// acknowledges.
    Loading,
    Streaming {
        /// Where, among all the bytes that it has been given, those that count against its limit
        /// begin.
        start: u64,
    },
}

impl Replica {
    pub fn is_online(&self) -> bool {
        matches!(self.stage, Stage::Loading | Stage::Streaming { .. })
    }

    fn lag_seconds(&self, engine: &Engine) -> u64 {
        engine.now.monotonic_ms().saturating_sub(self.heard_ms) / 1000
    }

    fn unsent_bytes(&self, engine: &Engine) -> usize {
        engine.clients.get(self.id).map_or(0, |client| client.reply.pending_len())
    }

    /// Has it take the stream from here on. What it has been given so far is not held against it.
    fn start_streaming(&mut self, engine: &mut Engine) {
        let delivered = engine.clients[self.id].pending.delivered;
        self.stage = Stage::Streaming { start: delivered + self.unsent_bytes(engine) as u64 };
        engine.send_with(self.id, |output| output.append(mem::take(&mut self.withheld)));
    }

    /// Whether it has taken some of its snapshot since the last call, or had none to take.
    fn note_progress(&mut self, engine: &Engine) -> bool {
        let before = mem::replace(&mut self.delivered, engine.clients[self.id].pending.delivered);
        match self.stage {
            Stage::Waiting { .. } => true,
            Stage::Receiving { .. } => before < self.delivered || self.unsent_bytes(engine) == 0,
            Stage::Loading => before < self.delivered,
            Stage::Streaming { start } => before < self.delivered.min(start),
        }
    }

    fn is_over_limit(&mut self, engine: &Engine) -> bool {
        let behind = match self.stage {
            Stage::Streaming { start } => {
                let exempt = start.saturating_sub(engine.clients[self.id].pending.delivered);
                self.unsent_bytes(engine).saturating_sub(exempt as usize)
            }
            _ => self.withheld.pending_len(),
        };
        let (limit, now_ms) =
            (engine.config.clients.output_limits.replica, engine.now.monotonic_ms());
        let since = &mut self.over_soft_limit_since_ms;
        *since = (behind >= limit.soft).then(|| since.unwrap_or(now_ms));
        // Or else a replica that the backlog could serve would be cut off again and again.
        behind >= limit.hard.max(engine.config.replication.backlog_bytes)
            || since.is_some_and(|since| (now_ms - since) / 1000 > limit.soft_seconds)
    }

    /// False if it has sent what no replica does.
    fn hear(&mut self, engine: &mut Engine, bytes: &[u8]) -> bool {
        let mut input = mem::take(&mut self.input);
        input.extend_from_slice(bytes);
        let (mut used, mut words) = (0, Vec::new());
        loop {
            words.clear();
            match parse_request(&input[used..], MAX_REQUEST_BYTES, &mut words) {
                Ok(Frame::Array { len }) if self.obey(engine, &words) => used += len,
                Ok(Frame::Inline { len, words })
                    if self.obey(engine, &words.iter().map(Vec::as_slice).collect::<Vec<_>>()) =>
                {
                    used += len
                }
                Ok(Frame::Incomplete(_)) if input.len() - used <= MAX_REQUEST_BYTES => break,
                _ => return false,
            }
        }
        input.drain(..used);
        self.input = input;
        true
    }

    fn obey(&mut self, engine: &mut Engine, request: Args) -> bool {
        match *request {
            // A replica sends empty lines while it loads.
            [] => self.heard_ms = engine.now.monotonic_ms(),
            [name, option, offset, ref rest @ ..]
                if is_keyword(name, "REPLCONF") && is_keyword(option, "ACK") =>
            {
                if !self.is_online() {
                    return true;
                }
                let Acknowledged { applied, synced } = &mut self.acknowledged;
                *applied = parse_offset(offset).max(*applied);
                if let [option, offset] = *rest
                    && is_keyword(option, "FACK")
                {
                    *synced = parse_offset(offset).max(*synced);
                }
                self.heard_ms = engine.now.monotonic_ms();
                if matches!(self.stage, Stage::Loading) {
                    self.start_streaming(engine);
                }
            }
            [name, ..] => return is_keyword(name, "PING") || is_keyword(name, "REPLCONF"),
        }
        true
    }
}

fn handle_link(engine: &mut Engine, id: ClientId, event: LinkEvent) {
    with_state(engine, |state, engine| {
        let replicas = &mut state.downstream.replicas;
        let Some(replica) = replicas.iter_mut().find(|replica| replica.id == id) else { return };
        let cause = match event {
            LinkEvent::Input(bytes) if replica.hear(engine, bytes) => {
                return state.publish_acks(engine);
            }
            LinkEvent::Input(_) => "it sent something other than an acknowledgement",
            LinkEvent::Connected => return,
            LinkEvent::Error(cause) => cause,
            LinkEvent::Closed => "its connection has closed",
        };
        state.drop_replicas_if(engine, |replica, _| (replica.id == id).then_some(cause));
    });
}

impl Replication {
    pub(super) fn has_replicas(&self) -> bool {
        !self.downstream.replicas.is_empty()
    }

    pub(super) fn replicas(&self) -> impl Iterator<Item = &Replica> {
        self.downstream.replicas.iter()
    }

    pub(super) fn audience(&self) -> Audience {
        if self
            .replicas()
            .any(|replica| matches!(replica.offer.software, Software::Redis7 | Software::Redis8))
        {
            return Audience::IncludesRedis;
        }
        self.newest_replica().map_or(Audience::Nobody, Audience::Newest)
    }

    pub(super) fn newest_replica(&self) -> Option<ClientId> {
        let served = self.replicas().filter(|it| !matches!(it.stage, Stage::Waiting { .. }));
        served.map(|replica| replica.id).max()
    }

    /// One that has come back before its old link was seen to be dead is given once.
    pub(super) fn online_replicas(&self) -> impl Iterator<Item = &Replica> {
        let is_alive =
            |it: &Replica| it.doubted_at.is_none() || it.acknowledged.applied > it.doubted_at;
        self.replicas().filter(move |it| it.is_online() && is_alive(it))
    }

    fn add_replica(&mut self, engine: &mut Engine, new: Replica) {
        for old in self.downstream.replicas.iter_mut().filter(|old| old.address == new.address) {
            old.doubted_at = Some(self.history.offset());
            // The question moves the stream on, so that one that is alive can show it.
            engine.holds.replicas.are_awaited = true;
        }
        self.downstream.replicas.push(new);
        self.publish_acks(engine);
    }

    /// `None` unless `min-replicas-to-write` is in force.
    pub(super) fn good_replicas(&self, engine: &Engine) -> Option<usize> {
        let config = &engine.config.replication;
        let is_good = |replica: &&Replica| replica.lag_seconds(engine) <= config.max_lag_seconds;
        (config.min_to_write > 0 && config.max_lag_seconds > 0)
            .then(|| self.online_replicas().filter(is_good).count())
    }

    pub(super) fn publish_acks(&self, engine: &mut Engine) {
        let leads = !engine.is_replica();
        let replicas = self.online_replicas().filter(|_| leads);
        engine.holds.replicas.update(replicas.map(|replica| replica.acknowledged));
    }

    /// Has this primary's effects counted and kept from now on.
    pub(super) fn start_stream(&mut self, engine: &mut Engine) {
        self.history.keep();
        engine.keyspace.effects.set_on(Reader::Replicas, true);
        engine.keyspace.effects.needs = Needs::Nothing;
        let replicas = &mut engine.holds.replicas;
        (replicas.taken, replicas.last_effect) = (self.history.offset(), self.history.offset());
        self.downstream.last_used_ms = engine.now.monotonic_ms();
        self.downstream.last_ping_ms = engine.now.monotonic_ms();
    }

    /// Moves a primary's effects so far into the stream, and asks who has them if somebody waits.
    pub(super) fn pass_on_effects(&mut self, engine: &mut Engine) {
        if engine.is_replica() {
            return;
        }
        let mut feed = mem::take(&mut engine.keyspace.effects.streamed);
        feed.end_unit();
        if !feed.pending().is_empty() {
            self.pass_on(engine, feed.pending());
            engine.holds.replicas.last_effect = self.history.offset();
            feed.consume(usize::MAX);
        }
        engine.keyspace.effects.streamed = feed;
        if self.has_replicas() && mem::take(&mut engine.holds.replicas.are_awaited) {
            self.pass_on(engine, GETACK);
        }
    }

    /// Adds whole units to the stream.
    pub(super) fn pass_on(&mut self, engine: &mut Engine, bytes: &[u8]) {
        self.history.append(bytes);
        engine.holds.replicas.taken = self.history.offset();
        let needs = mem::take(&mut engine.keyspace.effects.needs).max(attaching::needs(engine));
        if needs != Needs::Nothing {
            self.downstream.needed_until.insert(needs, self.history.offset());
        }
        let mut broadcast = Broadcast::new(bytes, self.downstream.replicas.len());
        self.drop_replicas_if(engine, |replica, engine| {
            let obstacle = replica.offer.software.lacks(needs);
            match replica.stage {
                Stage::Waiting { .. } => return None,
                _ if obstacle.is_some() => return obstacle,
                _ if replica.offer.wants_only_snapshot => {}
                Stage::Streaming { .. } => engine.send_with(replica.id, |it| broadcast.give_to(it)),
                _ => broadcast.give_to(&mut replica.withheld),
            }
            replica.is_over_limit(engine).then_some(OVER_LIMIT)
        });
    }

    /// For data that has come whole from another history.
    pub(super) fn restart_downstream(&mut self, engine: &mut Engine) {
        self.downstream.needed_until.clear();
        self.drop_replicas(engine);
    }

    pub(super) fn drop_replicas(&mut self, engine: &mut Engine) {
        self.drop_replicas_if(engine, |_, _| Some("this server's history has changed"));
    }

    /// `cause` may also serve the replica that it is asked about.
    fn drop_replicas_if<'a>(
        &mut self,
        engine: &mut Engine,
        mut cause: impl FnMut(&mut Replica, &mut Engine) -> Option<&'a str>,
    ) {
        let count = self.downstream.replicas.len();
        self.downstream.replicas.retain_mut(|replica| {
            let Some(cause) = cause(replica, engine) else { return true };
            let Address { host, port } = &replica.address;
            log::warn!("The replica at {host}:{port} is dropped: {cause}");
            if cause == OVER_LIMIT {
                engine.stats.output_overflows += 1;
            }
            engine.drop_link(replica.id);
            false
        });
        if self.downstream.replicas.len() < count {
            self.downstream.last_used_ms = engine.now.monotonic_ms();
            self.publish_acks(engine);
        }
    }

    pub(super) fn downstream_deadline_ms(&self, engine: &Engine) -> Option<u64> {
        if !engine.keyspace.effects.streamed.pending().is_empty() {
            return Some(0);
        }
        let upkeep = match self.has_replicas() {
            true if engine.holds.replicas.are_awaited && !engine.is_replica() => Some(0),
            true => Some(self.downstream.last_tick_ms + TICK_MS),
            false => self.backlog_expiry_ms(engine),
        };
        upkeep.into_iter().chain(self.transfer_deadline_ms(engine)).min()
    }

    fn backlog_expiry_ms(&self, engine: &Engine) -> Option<u64> {
        let seconds = engine.config.replication.backlog_ttl_seconds;
        (seconds > 0 && self.history.is_kept() && !engine.is_replica())
            .then(|| self.downstream.last_used_ms.saturating_add(seconds.saturating_mul(1000)))
    }

    pub(super) fn work_downstream(&mut self, engine: &mut Engine) {
        let now_ms = engine.now.monotonic_ms();
        self.pass_on_effects(engine);
        self.work_on_transfer(engine);
        if self.has_replicas() {
            if self.downstream.last_tick_ms + TICK_MS <= now_ms {
                self.tick(engine, now_ms);
            }
        } else if self.backlog_expiry_ms(engine).is_some_and(|ms| ms <= now_ms) {
            log::info!("The backlog is freed, since no replica has come");
            self.history.forget(&mut engine.rng);
            engine.keyspace.effects.set_on(Reader::Replicas, false);
        }
    }

    fn tick(&mut self, engine: &mut Engine, now_ms: u64) {
        self.downstream.last_tick_ms = now_ms;
        let config = &engine.config.replication;
        let (timeout, ping_ms) = (config.timeout_seconds, config.ping_period_seconds * 1000);
        // A failover, a pause and a shutdown all need the stream to stand still.
        let may_ping = !engine.is_replica()
            && self.failover.is_none()
            && !engine.is_paused()
            && engine.is_in_service();
        if may_ping && self.downstream.last_ping_ms + ping_ms <= now_ms + TICK_MS / 2 {
            self.downstream.last_ping_ms = now_ms;
            self.pass_on(engine, PING);
        }
        self.drop_replicas_if(engine, |replica, engine| {
            let must_answer = match replica.stage {
                Stage::Waiting { .. } => false,
                Stage::Receiving { .. } => replica.offer.takes_end_mark,
                Stage::Loading => true,
                Stage::Streaming { .. } => replica.offer.acknowledges,
            };
            if !must_answer && !replica.is_online() {
                // It is waiting for a line, and skips empty ones.
                engine.send(replica.id, b"\n");
            }
            if replica.note_progress(engine) {
                replica.heard_ms = now_ms;
            }
            let is_silent = must_answer && replica.lag_seconds(engine) > timeout;
            let over_limit = || replica.is_over_limit(engine).then_some(OVER_LIMIT);
            is_silent.then_some("it has been silent for repl-timeout").or_else(over_limit)
        });
    }

    pub(super) fn bytes_for_replicas(&self, engine: &Engine) -> usize {
        self.replicas()
            .map(|replica| replica.withheld.pending_len() + replica.unsent_bytes(engine))
            .sum()
    }

    pub(super) fn report_replicas(&self, engine: &Engine, add: AddField) {
        add("connected_slaves", &self.downstream.replicas.len());
        self.good_replicas(engine).iter().for_each(|good| add("min_slaves_good_slaves", good));
        for (number, replica) in self.replicas().enumerate() {
            let (state, lag) = match replica.stage {
                Stage::Waiting { .. } => ("wait_bgsave", 0),
                Stage::Receiving { .. } => ("send_bulk", 0),
                _ => ("online", replica.lag_seconds(engine)),
            };
            let Address { host, port } = &replica.address;
            let offset = replica.acknowledged.applied.unwrap_or(0);
            let line = format!("ip={host},port={port},state={state},offset={offset},lag={lag}");
            add(&format!("slave{number}"), &line);
        }
    }
}
