//! The links of the bus: dialling, framing and sending.
//!
//! Two nodes have two links, one dialled by each. A node speaks on the one that it has dialled, and
//! answers a ping on the link that it came by.

use std::collections::BTreeMap;
use std::mem;

use super::commands::slot_stats;
use super::message::{Body, Header, Kind, Malformed, Message, frame_len};
use super::moves::Standing;
use super::node::{Node, NodeId};
use super::{Cluster, STATE, TICK_MS, with_cluster};
use crate::engine::{ClientId, DialTarget, Engine, LinkEvent, LinkRole, Now, Peer};

const MAX_DIAL_PAUSE_MS: u64 = 1000;

#[derive(Default)]
pub struct Bus {
    pub links: BTreeMap<ClientId, Link>,
    /// Some came during a script, when nothing may change.
    pub has_unread_input: bool,
    /// By kind.
    pub sent: [u64; Kind::ALL.len()],
    pub received: [u64; Kind::ALL.len()],
    pub overflows: u64,
}

pub struct Link {
    /// An inbound link is nobody's until a known node speaks on it.
    pub node: Option<NodeId>,
    pub is_inbound: bool,
    pub is_connected: bool,
    pub created_unix_ms: u64,
    heard_ms: u64,
    /// The start of a message.
    input: Vec<u8>,
    /// Messages that wait for the connection, or for nodes.conf to be synced.
    held: Vec<u8>,
}

impl Link {
    fn new(node: Option<NodeId>, now: Now) -> Self {
        let (is_inbound, input, held) = (node.is_none(), Vec::new(), Vec::new());
        let (created_unix_ms, heard_ms) = (now.unix_ms(), now.monotonic_ms());
        Self { node, is_inbound, is_connected: is_inbound, created_unix_ms, heard_ms, input, held }
    }

    /// The bytes that it has yet to send, and those that it has room for.
    pub fn backlog(&self, engine: &Engine, id: ClientId) -> (usize, usize) {
        let reply = &engine.clients[id].reply;
        (self.held.len() + reply.pending_len(), self.held.capacity() + reply.capacity())
    }
}

impl Bus {
    pub fn heap_bytes(&self, engine: &Engine) -> usize {
        self.links
            .iter()
            .map(|(&id, link)| link.input.capacity() + link.backlog(engine, id).1)
            .sum()
    }

    pub fn is_connected(&self, node: &Node) -> bool {
        node.contact.outbound.is_some_and(|id| self.links[&id].is_connected)
    }
}

impl Engine {
    /// Adds a connection to the port of the cluster bus. From then on the host treats it as any
    /// other. It is closing from the start unless this is a cluster's node.
    pub fn connect_to_bus(&mut self, peer: Peer) -> ClientId {
        let id = self.accept_link(peer, LinkRole::Internal, handle_link);
        match &mut self.parts[STATE].0 {
            Some(cluster) => {
                cluster.bus.links.insert(id, Link::new(None, self.now));
            }
            None => self.drop_link(id),
        }
        id
    }
}

fn handle_link(engine: &mut Engine, id: ClientId, event: LinkEvent) {
    if !engine.config.is_cluster_node() {
        return;
    }
    with_cluster(engine, |cluster, engine| {
        let Some(link) = cluster.bus.links.get_mut(&id) else { return };
        link.heard_ms = cluster.now_ms;
        match event {
            LinkEvent::Connected => {
                link.is_connected = true;
                link.node.into_iter().for_each(|node| cluster.ping(engine, node));
            }
            LinkEvent::Input(bytes) if engine.is_in_service() => cluster.read(engine, id, bytes),
            LinkEvent::Input(bytes)
                if engine.script.is_paused()
                    && link.input.len() < engine.config.clients.query_buffer_limit =>
            {
                link.input.extend_from_slice(bytes);
                cluster.bus.has_unread_input = true;
            }
            LinkEvent::Error(cause) => {
                log::debug!("A link of the cluster bus has failed: {cause}");
                cluster.close_link(engine, id);
            }
            LinkEvent::Input(_) | LinkEvent::Closed => cluster.close_link(engine, id),
        }
    });
}

impl Cluster {
    pub(super) fn close_link(&mut self, engine: &mut Engine, id: ClientId) {
        let Some(link) = self.bus.links.remove(&id) else { return };
        engine.drop_link(id);
        if let Some(node) = link.node.and_then(|node| self.topology.peers.get_mut(&node)) {
            node.contact.outbound.take_if(|known| *known == id);
            node.contact.inbound.take_if(|known| *known == id);
        }
    }

    pub(super) fn read_postponed_input(&mut self, engine: &mut Engine) {
        if mem::take(&mut self.bus.has_unread_input) {
            for id in self.bus.links.keys().copied().collect::<Vec<_>>() {
                self.read(engine, id, &[]);
            }
        }
    }

    fn read(&mut self, engine: &mut Engine, id: ClientId, bytes: &[u8]) {
        let Some(link) = self.bus.links.get_mut(&id) else { return };
        // A long message that is still arriving shows that its sender lives.
        if let Some(node) = link.node.and_then(|node| self.topology.peers.get_mut(&node))
            && !link.input.is_empty()
        {
            node.contact.heard_ms = Some(link.heard_ms);
        }
        let mut kept = mem::take(&mut link.input);
        let input = if kept.is_empty() {
            bytes
        } else {
            kept.extend_from_slice(bytes);
            &kept
        };
        match self.read_frames(engine, id, input) {
            Ok(used) => {
                let rest =
                    if used == 0 && !kept.is_empty() { kept } else { input[used..].to_vec() };
                self.bus.links.entry(id).and_modify(|link| link.input = rest);
            }
            Err(Malformed(cause)) => {
                let address = &engine.clients[id].peer.address;
                log::warn!("Dropping the bus link with {address} for a bad message: {cause}");
                self.close_link(engine, id);
            }
        }
    }

    /// Acts on each whole message, and returns their length.
    fn read_frames(
        &mut self,
        engine: &mut Engine,
        id: ClientId,
        input: &[u8],
    ) -> Result<usize, Malformed> {
        let (mut used, limit) = (0, engine.config.max_bulk_bytes().saturating_mul(2));
        while self.bus.links.contains_key(&id)
            && let Some(len) = frame_len(&input[used..], limit)?
            && let Some(frame) = input[used..].get(..len)
        {
            used += len;
            if let Some(message) = Message::decode(frame, engine.config.cluster.uses_tls)? {
                self.bus.received[message.kind as usize] += 1;
                self.receive(engine, id, message);
            }
        }
        Ok(used)
    }

    fn receive(&mut self, engine: &mut Engine, link: ClientId, message: Message) {
        let Message { kind, header, body } = message;
        if self.recognize(engine, link, kind, &header) {
            let is_current = self.hear(engine, &header);
            match body {
                Body::Heartbeat(heartbeat) => {
                    self.hear_heartbeat(engine, link, kind, &header, heartbeat);
                    self.correct(engine, link, &header);
                }
                Body::Failed(id) => self.hear_of_failure(id),
                Body::Published { channel, payload } => {
                    if kind == Kind::ShardPublish {
                        slot_stats::note_shard_message(engine, channel, payload);
                    }
                    engine.deliver(kind == Kind::ShardPublish, channel, payload);
                }
                Body::Claim { owner, epoch, slots } => {
                    self.hear_of_claim(engine, owner, epoch, &slots);
                }
                Body::Empty => match kind {
                    Kind::VoteRequest if is_current => self.consider_vote(engine, link, &header),
                    Kind::Vote => self.count_vote(engine, &header),
                    Kind::PauseRequest => self.begin_yielding(engine, header.sender),
                    _ => {}
                },
            }
            self.settle(engine);
        }
        if matches!(kind, Kind::Ping | Kind::Meet) {
            self.send_heartbeat(engine, link, Kind::Pong, header.knows_extensions);
        }
    }

    fn encode(&self, engine: &Engine, kind: Kind, body: Body) -> Vec<u8> {
        let (me, config) = (&self.topology.me, &engine.config.cluster);
        let (head, disowned) = (self.topology.head_of(me), &self.topology.disowned);
        let mut address = me.address.clone();
        address.ip.clone_from(&config.announced_ip);
        let header = Header {
            sender: me.id,
            primary: me.primary(),
            address,
            current_epoch: self.topology.current_epoch,
            config_epoch: head.config_epoch,
            slots: if disowned.is_empty() {
                head.slots.clone()
            } else {
                head.slots.without(disowned)
            },
            offset: self.my_offset(engine),
            never_stands: me.never_stands,
            is_cluster_down: !self.is_up,
            is_paused: self.is_yielding(),
            is_forced: kind == Kind::VoteRequest && self.is_taking_over(),
            knows_extensions: true,
            takes_secret: true,
            is_in_doubt: self.topology.standing.as_ref().is_some_and(Standing::is_doubt),
        };
        Message { kind, header, body }.encode(config.uses_tls)
    }

    pub(super) fn send(&mut self, engine: &mut Engine, link: ClientId, kind: Kind, body: Body) {
        let bytes = self.encode(engine, kind, body);
        self.send_bytes(engine, link, kind, &bytes);
    }

    /// Sends one message to each of some nodes that it has a link to.
    pub(super) fn broadcast(
        &mut self,
        engine: &mut Engine,
        kind: Kind,
        body: Body,
        is_meant: impl Fn(&Node) -> bool,
    ) {
        let nodes = self.topology.peers.values().filter(|node| !node.is_stranger());
        let links = nodes.filter(|node| is_meant(node)).filter_map(|node| node.contact.outbound);
        let links: Vec<_> = links.collect();
        if !links.is_empty() {
            let bytes = self.encode(engine, kind, body);
            links.into_iter().for_each(|link| self.send_bytes(engine, link, kind, &bytes));
        }
    }

    fn send_bytes(&mut self, engine: &mut Engine, id: ClientId, kind: Kind, bytes: &[u8]) {
        let Some(link) = self.bus.links.get_mut(&id) else { return };
        self.bus.sent[kind as usize] += 1;
        if link.is_connected && !self.saving.is_owing() {
            engine.send(id, &mem::take(&mut link.held));
            engine.send(id, bytes);
        } else {
            link.held.extend_from_slice(bytes);
        }
        let limit = engine.config.cluster.link_limit;
        if limit != 0 && link.backlog(engine, id).0 > limit {
            let address = &engine.clients[id].peer.address;
            log::warn!(
                "Dropping the bus link with {address}: it is over cluster-link-sendbuf-limit"
            );
            self.bus.overflows += 1;
            self.close_link(engine, id);
        }
    }

    /// For when nodes.conf says all that the messages do.
    pub(super) fn release_messages(&mut self, engine: &mut Engine) {
        for (&id, link) in &mut self.bus.links {
            if link.is_connected && !link.held.is_empty() {
                engine.send(id, &mem::take(&mut link.held));
            }
        }
    }

    /// Dials each node that has no link, and drops links that may be what keeps a node silent.
    pub(super) fn tend_links(&mut self, engine: &mut Engine) {
        let (now_ms, timeout_ms) = (self.now_ms, self.timeout_ms);
        let (mut stale, mut unanswered) = (Vec::new(), Vec::new());
        for node in self.topology.peers.values_mut() {
            let (is_stranger, contact) = (node.is_stranger(), &mut node.contact);
            let waited_ms = contact.asked_ms.map_or(0, |ms| now_ms.saturating_sub(ms));
            if is_stranger && waited_ms > timeout_ms.max(1000) {
                unanswered.push(node.id);
            } else if let Some(id) = contact.outbound {
                let is_silent = || contact.heard_ms.is_none_or(|ms| ms + timeout_ms / 2 < now_ms);
                if waited_ms > timeout_ms / 2 {
                    let link = &self.bus.links[&id];
                    let patience_ms = if is_silent() { timeout_ms / 2 } else { 2 * timeout_ms };
                    stale.extend((link.heard_ms + patience_ms.max(1000) < now_ms).then_some(id));
                }
            } else if contact.next_dial_ms <= now_ms {
                contact.asked_ms.get_or_insert(now_ms);
                contact.next_dial_ms = now_ms + (waited_ms / 4).clamp(TICK_MS, MAX_DIAL_PAUSE_MS);
                if node.address.is_known() {
                    let (host, port) = (node.address.ip.clone(), node.address.bus_port);
                    let target =
                        DialTarget { host, port, uses_tls: engine.config.cluster.uses_tls };
                    let id = engine.dial(target, LinkRole::Internal, handle_link);
                    contact.outbound = Some(id);
                    self.bus.links.insert(id, Link::new(Some(node.id), engine.now));
                }
            }
        }
        let is_idle = |link: &Link| link.heard_ms + timeout_ms.max(1000) < now_ms;
        let nameless = self.bus.links.iter().filter(|(_, link)| link.node.is_none());
        stale.extend(nameless.filter(|(_, link)| is_idle(link)).map(|(id, _)| *id));
        stale.into_iter().for_each(|id| self.close_link(engine, id));
        unanswered.into_iter().for_each(|id| self.remove_node(engine, id));
    }
}
