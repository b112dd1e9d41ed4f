//! Clients, dispatch, transactions, blocking, pub/sub and timers, behind the interface of a host.
//!
//! It names nothing that is built on it: each such [`Part`] is passed in.

mod backlog;
mod batch;
mod blocking;
pub(crate) mod client;
mod command_keys;
mod congestion;
pub(crate) mod description;
mod dispatch;
pub(crate) mod gate;
mod giving_back;
pub(crate) mod help;
pub(crate) mod holds;
mod host;
mod input;
pub(crate) mod keeping;
mod limits;
pub(crate) mod link;
pub(crate) mod login;
pub(crate) mod memory;
pub(crate) mod metering;
mod notifying;
mod observers;
mod part;
pub(crate) mod pause;
pub(crate) mod pubsub;
mod pubsub_commands;
mod pushes;
mod recent_messages;
mod redaction;
mod renames;
pub(crate) mod script;
#[cfg(feature = "links")]
mod sharding;
pub(crate) mod slow;
mod stand_in;
pub(crate) mod stats;
mod strangers;
mod table;
#[cfg(feature = "testing")]
mod testing;
pub(crate) mod timers;
mod timing;
pub(crate) mod tracking;
mod transaction;

use std::collections::VecDeque;
use std::ops::Range;

use fastrand::Rng;

use blocking::Blocked;
use client::Clients;
pub use client::{ClientId, Peer};
use gate::Gates;
pub(crate) use gate::{Demands, Origin, Request};
pub(crate) use holds::Stored;
pub use host::{Allocator, Files, HostInfo, Now, ProcessFacts, Purge};
pub(crate) use host::{Lead, REDIS_VERSION};
pub use link::DialTarget;
pub(crate) use part::{
    AddField, Builtin, Field, Gate, Guests, LoadedFields, Logins, Module, Part, Scripts, Setup,
    Slot, Timer,
};
use pubsub::PubSub;
pub(crate) use renames::check_last_rename;
use stats::Stats;
pub use table::Command;
pub(crate) use table::CommandTable;
#[cfg(feature = "links")]
pub(crate) use {
    batch::Batch,
    holds::Acknowledged,
    link::{LinkEvent, LinkRole},
    part::{Finish, Membership},
};

use crate::commands::spec::Family;
use crate::config::Config;
use crate::keyspace::Keyspace;
use crate::resp::{Protocol, Span};
use crate::types::hasher::Hasher;

/// The data commands, and those that are the engine's own.
pub(crate) static PART: Part = Part {
    commands: &[
        (Family::Transactions, transaction::ROWS),
        (Family::PubSub, pubsub_commands::ROWS),
        (Family::Connection, giving_back::ROWS),
        (Family::Generic, &[help::row("object|help")]),
        (Family::Stream, &[help::row("xgroup|help"), help::row("xinfo|help")]),
    ],
    data_commands: crate::commands::FAMILIES,
    ..Part::NONE
};

/// Something that the host has to act on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Event {
    /// The client has new [`Engine::output`], or [`Engine::is_closing`].
    Output(ClientId),
    /// A shutdown has ended, whether a client or the host asked for it.
    Shutdown,
    /// The engine has added a client of its own, a link to another server. The host connects to its
    /// [`Engine::dial_target`] and calls [`Engine::handle_connected`], or else
    /// [`Engine::handle_link_error`] and [`Engine::disconnect`].
    ///
    /// The engine keeps the time limit. An [`Event::Output`] that comes before the connection is
    /// made means that the link [is closing](Engine::is_closing): give up, and disconnect it.
    Dial(ClientId),
}

/// A set of databases and the clients that use them.
///
/// A host's loop goes like this:
///
/// 1. Wait for input, but no longer than [`poll_timeout`](Self::poll_timeout).
/// 2. Call [`set_time`](Self::set_time). The engine's clock stands still between such calls.
/// 3. Pass on input with [`handle_input`](Self::handle_input) or
///    [`handle_command`](Self::handle_command), and call [`handle_timeout`](Self::handle_timeout).
/// 4. Act on each [`poll_event`](Self::poll_event): any call may give any client output.
///
/// A [`ClientId`] that has been disconnected is ignored.
pub struct Engine {
    pub(crate) config: Config,
    pub(crate) keyspace: Keyspace,
    pub(crate) memory: memory::Memory,
    pub(crate) table: &'static CommandTable,
    pub(crate) parts: part::Parts,
    files: Option<Box<dyn Files>>,
    pub(crate) clients: Clients,
    pub(crate) blocked: Blocked,
    returns: giving_back::Returns,
    pub(crate) pubsub: PubSub,
    pub(crate) script: script::Script,
    pub(crate) events: VecDeque<Event>,
    pub(crate) rng: Rng,
    pub(crate) now: Now,
    pub(crate) lead: host::Lead,
    pub(crate) started: Now,
    /// The expiry sweep rests until this monotonic millisecond.
    next_sweep_ms: u64,
    pub(crate) run_id: String,
    pub(crate) host: HostInfo,
    pub(crate) stats: Stats,
    pub(crate) slow_log: slow::SlowLog,
    pub(crate) spikes: slow::Spikes,
    limits: limits::Limits,
    pub(crate) pauses: pause::Pauses,
    pub(crate) observers: observers::Observers,
    pub(crate) tracking: tracking::Tracking,
    pub(crate) pushes: pushes::Pushes,
    pub(crate) gates: Gates,
    /// False after DEBUG SET-ACTIVE-EXPIRE 0.
    pub(crate) sweeps: bool,
    pub(crate) holds: holds::Holds,
    pub(crate) stored: Stored,
    /// When a client last spoke HTTP and was warned of.
    http_warning: Option<Now>,
}

/// One of several words that do not give each other away. Replies reveal the generator's state, and
/// a client that knew any word of the hash key could make keys collide.
fn secret(seed: u128, purpose: u8) -> u64 {
    let digest = sha1_smol::Sha1::from([&seed.to_le_bytes()[..], &[purpose]].concat()).digest();
    u64::from_le_bytes(std::array::from_fn(|at| digest.bytes()[at]))
}

impl Engine {
    /// An engine with the parts and the commands of `table`.
    pub(crate) fn assemble(
        table: &'static CommandTable,
        mut config: Config,
        seed: u128,
        now: Now,
    ) -> Self {
        if config.is_cluster_node() {
            config.databases = 1;
        }
        let hasher = Hasher::new([0, 1, 2, 3].map(|purpose| secret(seed, purpose)));
        let mut rng = Rng::with_seed(secret(seed, 4));
        let mut engine = Self {
            parts: part::Parts::new(&Setup { config: &config, table, seed }),
            keyspace: Keyspace::new(config.databases, hasher.clone(), table.kinds()),
            config,
            files: None,
            memory: Default::default(),
            table,
            clients: Clients::default(),
            blocked: Blocked::new(&hasher),
            returns: Default::default(),
            pubsub: PubSub::new(&hasher),
            script: Default::default(),
            events: VecDeque::new(),
            run_id: (0..40).map(|_| rng.digit(16)).collect(),
            rng,
            now,
            lead: Default::default(),
            started: now,
            next_sweep_ms: 0,
            host: HostInfo::default(),
            stats: Stats::new(table),
            slow_log: Default::default(),
            spikes: Default::default(),
            limits: Default::default(),
            pauses: Default::default(),
            observers: Default::default(),
            tracking: Default::default(),
            pushes: Default::default(),
            gates: Gates::empty(),
            sweeps: true,
            holds: Default::default(),
            stored: Stored::default(),
            http_warning: None,
        };
        engine.set_time(now);
        engine.tell_parts_of_settings();
        engine
    }

    pub fn config(&self) -> &Config {
        &self.config
    }

    #[inline]
    pub fn set_time(&mut self, now: Now) {
        self.move_clocks_to(self.lead.added_to(now));
    }

    #[inline]
    pub(crate) fn move_clocks_to(&mut self, now: Now) {
        self.now = now;
        (self.keyspace.now_ms, self.keyspace.now_us) = (now.unix_ms(), now.unix_us());
        self.stats.note_time(now);
    }

    /// Adds a client. One over `maxclients`, or kept out by protected mode, is given an error and is
    /// closing from the start.
    pub fn connect(&mut self, peer: Peer) -> ClientId {
        let is_full = peer.is_remote() && self.clients.len() >= self.config.clients.max_clients;
        let refusal = is_full.then_some("ERR max number of clients reached");
        let id = self.clients.add(peer, self.now);
        self.limits.note_activity(&mut self.clients[id], self.now);
        self.reset_login(id);
        if let Some(refusal) = refusal.or_else(|| (self.parts.logins?.refusal)(self, id)) {
            self.stats.rejected_connections += 1;
            self.clients[id].reply.error(refusal.as_bytes());
            self.close(id);
        } else {
            self.stats.connections += 1;
        }
        id
    }

    /// Adds a client that has the peer, protocol, database and user that `id` has now. A host with
    /// one thread runs a blocking command on it, which leaves `id` free for others.
    pub fn connect_like(&mut self, id: ClientId) -> Option<ClientId> {
        let model = self.clients.get(id)?;
        let protocol = if model.reply.is_resp3() { Protocol::Resp3 } else { Protocol::Resp2 };
        let (peer, db) = (model.peer.clone().speaking(protocol), model.db);
        let twin = self.connect(peer);
        self.clients[twin].db = db;
        self.clients[twin].login = self.clients[id].login.clone();
        self.clients[twin].refresh_gates();
        Some(twin)
    }

    /// What blocking commands have taken for replies that are not yet sent is put back.
    pub fn disconnect(&mut self, id: ClientId) {
        if let Some(client) = self.clients.get_mut(id) {
            client.receipts.note_discard();
            self.return_discarded(id);
            self.release(id);
            self.forget_soft_limit(id);
            if let Some(guests) = self.parts.guests.filter(|_| self.clients[id].is_guest) {
                (guests.leave)(self, id);
            }
            let link = self.clients.remove(id).link;
            link.inspect(|link| self.end_link(id, link));
            self.make_due_returns();
        }
    }

    /// Ends all that ties a client to keys and channels.
    pub(crate) fn release(&mut self, id: ClientId) {
        self.unpark(id);
        self.clients[id].pending.stop_waiting();
        self.end_transaction(id);
        self.unsubscribe_all(id);
        self.stop_observing(id);
        self.clients[id].postponed = None;
    }

    /// Takes no more requests from a client, and has the host drop it once its output is sent.
    pub(crate) fn close(&mut self, id: ClientId) {
        self.return_discarded(id);
        self.release(id);
        let client = &mut self.clients[id];
        (client.is_closing, client.input) = (true, Default::default());
        self.announce_output(id);
    }

    /// Only the client whose command this is keeps its replies.
    pub(crate) fn kill_client(&mut self, victim: ClientId, caller: Option<ClientId>) {
        if Some(victim) != caller {
            // One that has stopped reading would otherwise never be closed.
            self.clients[victim].discard_output();
        }
        self.close(victim);
    }

    pub(crate) fn is_replaying(&self, id: ClientId) -> bool {
        self.clients[id].peer.kind == client::PeerKind::Replay
    }

    #[inline]
    pub(crate) fn announce_output(&mut self, id: ClientId) {
        self.clients[id].announce_output(&mut self.events);
    }

    #[inline]
    pub fn poll_event(&mut self) -> Option<Event> {
        loop {
            let event = self.events.pop_front()?;
            let Event::Output(id) = event else { return Some(event) };
            if let Some(client) = self.clients.get_mut(id) {
                client.is_announced = false;
                return Some(event);
            }
        }
    }

    /// The RESP bytes that a client is owed. For a [gathering](Peer::gathering) one, they may be only
    /// the first of several spans.
    #[inline]
    pub fn output(&self, id: ClientId) -> &[u8] {
        self.clients.get(id).map_or(&[], |client| {
            let first = client.reply.first_pending();
            &first[..first.len().min(client.released_len())]
        })
    }

    /// How many bytes a client is owed, in all spans.
    #[inline]
    pub fn output_len(&self, id: ClientId) -> usize {
        self.clients.get(id).map_or(0, |client| client.released_len())
    }

    /// What there is of this part of a client's output, for a vectored write.
    #[inline]
    pub fn output_spans(&self, id: ClientId, part: Range<usize>) -> impl Iterator<Item = Span<'_>> {
        self.clients.get(id).into_iter().flat_map(move |client| {
            let end = part.end.min(client.released_len());
            client.reply.spans(part.start.min(end)..end)
        })
    }

    /// Drops the first `count` bytes of a client's output, which have been delivered.
    #[inline]
    pub fn consume_output(&mut self, id: ClientId, count: usize) {
        if let Some(client) = self.clients.get_mut(id) {
            let count = count.min(client.released_len());
            client.reply.consume(count);
            client.pending.delivered += count as u64;
            if !client.receipts.is_empty() {
                client.receipts.note_sent(count, !client.peer.is_on_port());
            }
            self.stats.output_bytes += count as u64;
            self.stats.writes += 1;
            self.limits.note_activity(client, self.now);
            self.limits.spare.note_use(client, count, self.now);
            if client.soft_deadline_us.is_some() {
                self.limit_output(id);
            }
        }
    }

    /// Whether the host should disconnect the client once its output is delivered.
    #[inline]
    pub fn is_closing(&self, id: ClientId) -> bool {
        self.clients
            .get(id)
            .is_none_or(|client| client.is_closing && !client.pending.is_owed_reply())
    }

    /// Whether the client waits in a blocking command or a pause. Its reply will be an [`Event::Output`].
    #[inline]
    pub fn is_blocked(&self, id: ClientId) -> bool {
        self.clients.get(id).is_some_and(|client| {
            client.parked.is_some() || client.pending.is_blocked() || client.postponed.is_some()
        })
    }

    /// Ends a client's blocking command as its timeout would. False if it was in none.
    pub fn unblock(&mut self, id: ClientId) -> bool {
        let was_blocked =
            self.is_blocked(id) && (self.abandon_wait(id, None) || self.refuse_postponed(id));
        self.resume_woken_clients();
        was_blocked
    }
}
