//! Meeting nodes, and the heartbeats by which each comes to know all the others.
//!
//! A node believes only nodes that it knows, and comes to know one in two ways: by MEET, or by a
//! rumour from one that it knows. So two clusters never merge because an address was reused.

use core::net::SocketAddr;

use super::Cluster;
use super::message::{Body, Header, Heartbeat, Kind, Rumour};
use super::node::{Address, Health, Node, NodeId, Role};
use super::topology::MAX_NODES;
use crate::engine::{ClientId, Engine};

const BAN_SECONDS: u64 = 60;
const MAX_BAN_SECONDS: u64 = 86_400;
/// A heartbeat tells of a tenth of the nodes, and of no fewer than this.
const MIN_RUMOURS: usize = 3;
/// Each second, the stalest of so many nodes is pinged.
const PING_SAMPLE: usize = 5;
/// How far another node's clock may be ahead, for its hearsay to count.
const MAX_SKEW_MS: u64 = 500;

/// The IP of an address as CLIENT LIST shows it.
fn ip_of(address: &str) -> Option<String> {
    Some(address.parse::<SocketAddr>().ok()?.ip().to_canonical().to_string())
}

impl Cluster {
    /// Brings what this node says of itself into line with the settings.
    pub(super) fn describe_myself(&mut self, engine: &Engine) {
        let (config, me) = (&engine.config.cluster, &mut self.topology.me);
        let or = |announced: u16, actual: u16| if announced == 0 { actual } else { announced };
        let bus_port = engine.config.bus_port().unwrap_or(0);
        let ip = if config.announced_ip.is_empty() { &me.address.ip } else { &config.announced_ip };
        let address = Address {
            ip: ip.clone(),
            port: or(config.announced_port, engine.config.port()),
            tls_port: or(config.announced_tls_port, engine.config.tls_port()),
            bus_port: or(config.announced_bus_port, bus_port),
        };
        let wanted = (&address, &config.announced_hostname, &config.announced_name);
        if (&me.address, &me.hostname, &me.name) != wanted || me.never_stands != config.never_stands
        {
            (me.address, me.never_stands) = (address, config.never_stands);
            me.hostname.clone_from(&config.announced_hostname);
            me.name.clone_from(&config.announced_name);
            self.has_news = true;
            self.saving.note_change();
        }
    }

    /// Begins to find out who is at `address`.
    pub(super) fn meet(&mut self, engine: &mut Engine, address: Address, introduces: bool) {
        let mut strangers = self.topology.peers.values().filter(|node| node.is_stranger());
        if !strangers.any(|node| node.address == address) {
            let id = NodeId::random(&mut engine.rng);
            let mut node = Node::new(id, id, Role::Stranger, address);
            node.contact.needs_introduction = introduces;
            self.add_node(node);
        }
    }

    fn add_node(&mut self, node: Node) {
        if self.topology.peers.len() + 1 < MAX_NODES {
            self.topology.peers.insert(node.id, node);
            self.saving.note_change();
        }
    }

    pub(super) fn remove_node(&mut self, engine: &mut Engine, id: NodeId) {
        let Some(node) = self.topology.remove(id) else { return };
        for link in [node.contact.outbound, node.contact.inbound].into_iter().flatten() {
            self.close_link(engine, link);
        }
        self.rearranged();
    }

    /// Heartbeats spread the ban, so one node's forgetting is everybody's.
    pub(super) fn forget(&mut self, engine: &mut Engine, id: NodeId, seconds: Option<u64>) {
        let seconds = seconds.unwrap_or(BAN_SECONDS).min(MAX_BAN_SECONDS);
        self.banned.insert(id, self.now_ms + seconds * 1000);
        self.remove_node(engine, id);
    }

    /// Ties a link to the sender of a message, and says whether that is a node to believe.
    pub(super) fn recognize(
        &mut self,
        engine: &mut Engine,
        link: ClientId,
        kind: Kind,
        header: &Header,
    ) -> bool {
        let (sender, state) = (header.sender, &self.bus.links[&link]);
        let expected = state.node.and_then(|id| self.topology.peers.get(&id));
        let is_believed = match expected {
            Some(node) if node.id == sender => true,
            _ if state.is_inbound && state.node.is_none() => self.greet(engine, link, kind, header),
            Some(node) if node.is_stranger() => {
                kind == Kind::Pong && self.name_stranger(engine, link, node.id, sender)
            }
            Some(node) if !state.is_inbound => {
                log::warn!("Node {node} is no longer at its address, where {sender} answers");
                self.topology.peers.entry(node.id).and_modify(|node| node.address.ip.clear());
                self.close_link(engine, link);
                self.rearranged();
                false
            }
            _ => {
                self.close_link(engine, link);
                false
            }
        };
        if let Some(node) = self.topology.peers.get_mut(&sender).filter(|_| is_believed) {
            node.contact.heard_ms = Some(self.now_ms);
            node.contact.knows_extensions |= header.knows_extensions;
            node.contact.takes_secret |= header.takes_secret;
        }
        is_believed
    }

    /// For a message on an inbound link that is nobody's yet.
    fn greet(&mut self, engine: &mut Engine, link: ClientId, kind: Kind, header: &Header) -> bool {
        let known = self.topology.peers.get_mut(&header.sender).filter(|node| !node.is_stranger());
        let (peer, me) = (&engine.clients[link].peer, &mut self.topology.me);
        // Only others can show a node which of its machine's addresses they reach it at.
        if let Some(ip) = ip_of(&peer.local_address).filter(|ip| *ip != me.address.ip)
            && engine.config.cluster.announced_ip.is_empty()
            && (kind == Kind::Meet || known.is_some() || !me.address.is_known())
        {
            me.address.ip = ip;
            self.saving.note_change();
        }
        let Some(node) = known else {
            if kind == Kind::Meet && header.sender != me.id {
                self.meet(engine, Self::address_of(engine, link, header), false);
            }
            return false;
        };
        (node.contact.needs_introduction, node.contact.next_dial_ms) = (false, 0);
        let older = node.contact.inbound.replace(link);
        self.bus.links.entry(link).and_modify(|link| link.node = Some(header.sender));
        older.into_iter().for_each(|older| self.close_link(engine, older));
        true
    }

    /// Gives a stranger the id that it has answered with, unless that is a known node's.
    fn name_stranger(
        &mut self,
        engine: &mut Engine,
        link: ClientId,
        stranger: NodeId,
        id: NodeId,
    ) -> bool {
        if self.topology.get(id).is_some() {
            let address = self.topology.peers[&stranger].address.clone();
            self.remove_node(engine, stranger);
            if let Some(node) = self.topology.peers.get_mut(&id) {
                // It may have been reset, or have moved.
                node.contact.needs_introduction = true;
                if !node.is_sound() || !node.address.is_known() {
                    self.move_node(engine, id, address);
                }
            }
            return false;
        }
        let Some(mut node) = self.topology.peers.remove(&stranger) else { return false };
        (node.id, node.role) = (id, Role::Primary);
        log::info!("Met node {node}");
        self.bus.links.entry(link).and_modify(|link| link.node = Some(id));
        self.banned.remove(&id);
        self.add_node(node);
        true
    }

    /// Where the sender of a message is, by its own account or else by its connection.
    fn address_of(engine: &Engine, link: ClientId, header: &Header) -> Address {
        let mut address = header.address.clone();
        if !address.is_known() {
            address.ip = ip_of(&engine.clients[link].peer.address).unwrap_or_default();
        }
        address
    }

    fn move_node(&mut self, engine: &mut Engine, id: NodeId, address: Address) {
        let Some(node) = self.topology.peers.get_mut(&id) else { return };
        if address.is_known() && address != node.address {
            let is_elsewhere =
                (&address.ip, address.bus_port) != (&node.address.ip, node.address.bus_port);
            (node.address, node.contact.next_dial_ms) = (address, 0);
            if let Some(link) = node.contact.outbound.filter(|_| is_elsewhere) {
                log::info!("Node {node} has a new address");
                self.close_link(engine, link);
            }
            self.rearranged();
        }
    }

    pub(super) fn hear_heartbeat(
        &mut self,
        engine: &mut Engine,
        link: ClientId,
        kind: Kind,
        header: &Header,
        heartbeat: Heartbeat,
    ) {
        let sender = header.sender;
        let Some(node) = self.topology.peers.get_mut(&sender) else { return };
        if kind == Kind::Pong {
            // Another program may have taken its place.
            node.contact.takes_secret = header.takes_secret;
        }
        if let Some(secret) = heartbeat.secret {
            (self.secret, node.contact.takes_secret) = (self.secret.min(secret), true);
        }
        // A first ping has no extensions, since its sender cannot tell that they would be read.
        let has_names = heartbeat.shard.is_some() || kind == Kind::Pong;
        if has_names && (&node.hostname, &node.name) != (&heartbeat.hostname, &heartbeat.name) {
            (node.hostname, node.name) = (heartbeat.hostname, heartbeat.name);
            self.saving.note_change();
        }
        let is_outbound = node.contact.outbound == Some(link);
        let new_shard = heartbeat.shard.filter(|&shard| node.is_primary() && shard != node.shard);
        let address = match is_outbound && !header.address.is_known() {
            true => Address { ip: node.address.ip.clone(), ..header.address },
            false => Self::address_of(engine, link, header),
        };
        if let Some(shard) = new_shard {
            self.topology.set_shard(sender, shard);
            self.rearranged();
        }
        if kind == Kind::Pong && is_outbound {
            self.hear_answer(sender);
        }
        self.move_node(engine, sender, address);
        heartbeat.rumours.into_iter().for_each(|rumour| self.hear_rumour(engine, sender, rumour));
        for (id, seconds) in heartbeat.forgotten {
            let is_needed = id == sender || self.topology.me.primary() == Some(id);
            if !is_needed && self.topology.peers.contains_key(&id) {
                self.forget(engine, id, Some(seconds));
            }
        }
    }

    fn hear_rumour(&mut self, engine: &mut Engine, teller: NodeId, rumour: Rumour) {
        let Rumour { id, address, role, health, answered, .. } = rumour;
        let is_teller_a_voter = self.topology.peers.get(&teller).is_some_and(Node::is_voter);
        let Some(node) = self.topology.peers.get_mut(&id) else {
            if id != self.topology.me.id && address.is_known() && !self.banned.contains_key(&id) {
                self.add_node(Node::new(id, NodeId::random(&mut engine.rng), role, address));
            }
            return;
        };
        if health != Health::Sound {
            if is_teller_a_voter {
                node.reports.insert(teller, self.now_ms);
                self.weigh_reports(engine, id);
            }
            return;
        }
        node.reports.remove(&teller);
        if !node.is_sound() || !node.address.is_known() {
            // The teller may reach it because it knows where it has gone.
            if !self.bus.is_connected(node) {
                self.move_node(engine, id, address);
            }
        } else if node.contact.asked_ms.is_none() && node.reports.is_empty() {
            // Its answer to another node spares a ping from this one.
            let age_ms =
                (engine.now.unix_ms() + MAX_SKEW_MS).checked_sub(u64::from(answered) * 1000);
            let when =
                age_ms.and_then(|ms| self.now_ms.checked_sub(ms.saturating_sub(MAX_SKEW_MS)));
            node.contact.answered_ms = node.contact.answered_ms.max(when);
        }
    }

    /// Tells of some nodes at random, and of all whose silence the receiver may have to weigh.
    fn rumours(&self, engine: &mut Engine, receiver: Option<NodeId>) -> Vec<Rumour> {
        let (mut urgent, mut others) = (Vec::new(), Vec::new());
        for node in self.topology.peers.values() {
            if node.is_stranger() || Some(node.id) == receiver {
                continue;
            } else if !node.is_sound() && (node.is_voter() || !node.has_failed()) {
                urgent.push(node);
            } else if node.address.is_known() && node.contact.heard_ms.is_some() {
                others.push(node);
            }
        }
        let wanted = MIN_RUMOURS.max(self.topology.peers.len() / 10).min(others.len());
        urgent.extend((0..wanted).map(|_| others.swap_remove(engine.rng.usize(..others.len()))));
        let seconds = |ms| (Self::unix_ms(engine, ms) / 1000) as u32;
        let tell = |node: &Node| Rumour {
            id: node.id,
            address: node.address.clone(),
            role: node.role,
            health: node.health,
            asked: seconds(node.contact.asked_ms),
            answered: seconds(node.contact.answered_ms),
        };
        urgent.into_iter().map(tell).collect()
    }

    pub(super) fn send_heartbeat(
        &mut self,
        engine: &mut Engine,
        link: ClientId,
        kind: Kind,
        is_extended: bool,
    ) {
        let Some(receiver) = self.bus.links.get(&link).map(|link| link.node) else { return };
        let mut heartbeat = Heartbeat { rumours: self.rumours(engine, receiver), ..<_>::default() };
        if is_extended {
            let me = &self.topology.me;
            (heartbeat.hostname, heartbeat.name) = (me.hostname.clone(), me.name.clone());
            heartbeat.shard = Some(me.shard);
            let node = receiver.and_then(|id| self.topology.peers.get(&id));
            heartbeat.secret = node.filter(|it| it.contact.takes_secret).map(|_| self.secret);
            let seconds_left = |until_ms: u64| until_ms.saturating_sub(self.now_ms) / 1000;
            let bans = self.banned.iter().map(|(&id, &until_ms)| (id, seconds_left(until_ms)));
            heartbeat.forgotten = bans.filter(|ban| ban.1 > 0).take(MAX_NODES).collect();
        }
        self.send(engine, link, kind, Body::Heartbeat(heartbeat));
    }

    pub(super) fn ping(&mut self, engine: &mut Engine, id: NodeId) {
        let Some(contact) = self.topology.peers.get_mut(&id).map(|node| &mut node.contact) else {
            return;
        };
        let Some(link) = contact.outbound else { return };
        contact.asked_ms.get_or_insert(self.now_ms);
        let kind = if contact.needs_introduction { Kind::Meet } else { Kind::Ping };
        let is_extended = contact.knows_extensions;
        self.send_heartbeat(engine, link, kind, is_extended);
    }

    /// Sends some nodes a heartbeat that asks for no answer.
    pub(super) fn tell(&mut self, engine: &mut Engine, is_meant: impl Fn(&Node) -> bool) {
        let nodes = self.topology.peers.values().filter(|node| is_meant(node));
        let nodes = nodes.filter(|node| !node.is_stranger() && self.bus.is_connected(node));
        let links =
            nodes.filter_map(|it| Some((it.contact.outbound?, it.contact.knows_extensions)));
        for (link, is_extended) in links.collect::<Vec<_>>() {
            self.send_heartbeat(engine, link, Kind::Pong, is_extended);
        }
    }

    /// Tells everybody how this node is now.
    pub(super) fn announce(&mut self, engine: &mut Engine) {
        self.has_news = false;
        self.tell(engine, |_| true);
    }

    /// The nodes that owe no answer, with when each last gave one.
    fn at_rest(&self) -> impl Iterator<Item = (Option<u64>, NodeId)> {
        let nodes = self.topology.peers.values().filter(|node| node.contact.asked_ms.is_none());
        nodes.map(|node| (node.contact.answered_ms, node.id))
    }

    pub(super) fn ping_the_overdue(&mut self, engine: &mut Engine) {
        let interval_ms = match engine.config.cluster.ping_interval_ms {
            0 => self.timeout_ms / 2,
            ms => ms,
        };
        let is_overdue =
            |answered_ms: Option<u64>| answered_ms < self.now_ms.checked_sub(interval_ms);
        let overdue: Vec<_> = self.at_rest().filter(|node| is_overdue(node.0)).collect();
        overdue.into_iter().for_each(|(_, id)| self.ping(engine, id));
    }

    /// Keeps news moving while no ping is overdue.
    pub(super) fn ping_at_random(&mut self, engine: &mut Engine) {
        let sample = engine.rng.choose_multiple(self.at_rest(), PING_SAMPLE);
        sample.into_iter().min().into_iter().for_each(|(_, id)| self.ping(engine, id));
    }
}
