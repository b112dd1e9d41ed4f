//! A primary, its replicas, and the other sentinels that watch them.
//!
//! `nodes[PRIMARY]` is the primary of the configuration with the highest epoch that is known. A
//! change of primary swaps two nodes, which keep their links and what is known of them.

use log::Level::{Info, Warn};

use super::Context;
use super::contact::ContactId;
use super::election::{Opinion, Vote};
use super::failover::Failover;
use super::greeting::Epochs;
use super::node::Node;
use crate::config::replication::Address;
use crate::config::sentinel::{GroupConfig, Rules};

pub const PRIMARY: usize = 0;
/// Of replicas, and of other sentinels. Whoever can reach a node can make some up.
const MAX_MEMBERS: usize = 1000;

pub struct Group {
    pub name: String,
    pub rules: Rules,
    pub config_epoch: u64,
    pub nodes: Vec<Node>,
    pub peers: Vec<Peer>,
    /// Since when a quorum has found the primary down.
    pub agreed_down_ms: Option<u64>,
    pub vote: Vote,
    /// It does not stand for election before this.
    pub stands_from_ms: u64,
    /// The one that this sentinel leads, or wants to.
    pub failover: Option<Failover>,
}

/// What nodes and peers have in common.
pub struct Member {
    pub address: Address,
    pub contact: ContactId,
    /// Since when this sentinel has found it down.
    pub down_ms: Option<u64>,
    pub greeted_ms: Option<u64>,
}

/// Another sentinel.
pub struct Peer {
    pub member: Member,
    pub id: String,
    pub heard_ms: u64,
    /// From its last greeting.
    pub epochs: Option<Epochs>,
    pub asked_ms: Option<u64>,
    pub opinion: Option<Opinion>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Who {
    Node(usize),
    Peer(usize),
}

pub const THE_PRIMARY: Who = Who::Node(PRIMARY);

impl Member {
    pub fn new(cx: &mut Context, address: Address, is_node: bool) -> Self {
        Self { contact: cx.acquire(&address, is_node), address, down_ms: None, greeted_ms: None }
    }
}

impl Group {
    pub fn new(cx: &mut Context, name: String, primary: Address, config: GroupConfig) -> Self {
        let mut group = Self {
            name,
            rules: config.rules,
            config_epoch: config.config_epoch,
            nodes: vec![Node::new(cx, primary, true)],
            peers: Vec::new(),
            agreed_down_ms: None,
            vote: Vote::forgotten(config.vote_epoch),
            stands_from_ms: 0,
            failover: None,
        };
        config.replicas.into_iter().for_each(|address| _ = group.add_replica(cx, address));
        for (address, id) in config.peers {
            // A sentinel that is listed twice would vote twice.
            let is_twin =
                |peer: &Peer| peer.id == id || cx.me.is_same(&peer.member.address, &address);
            if id != cx.me.id && !group.peers.iter().any(is_twin) {
                group.add_peer(cx, address, id);
            }
        }
        group
    }

    pub fn to_config(&self) -> GroupConfig {
        let addresses = self.nodes.iter().map(|node| node.member.address.clone());
        GroupConfig {
            primary: Some(self.primary().member.address.clone()),
            rules: self.rules.clone(),
            config_epoch: self.config_epoch,
            vote_epoch: self.vote.epoch,
            replicas: addresses.skip(1).collect(),
            peers: self.peers.iter().map(|it| (it.member.address.clone(), it.id.clone())).collect(),
        }
    }

    pub fn primary(&self) -> &Node {
        &self.nodes[PRIMARY]
    }

    pub fn replicas(&self) -> std::ops::Range<usize> {
        PRIMARY + 1..self.nodes.len()
    }

    pub fn everyone(&self) -> impl Iterator<Item = Who> + use<> {
        (0..self.nodes.len()).map(Who::Node).chain((0..self.peers.len()).map(Who::Peer))
    }

    pub fn member(&self, who: Who) -> &Member {
        match who {
            Who::Node(at) => &self.nodes[at].member,
            Who::Peer(at) => &self.peers[at].member,
        }
    }

    pub fn member_mut(&mut self, who: Who) -> &mut Member {
        match who {
            Who::Node(at) => &mut self.nodes[at].member,
            Who::Peer(at) => &mut self.peers[at].member,
        }
    }

    /// Of all the sentinels that it knows, itself included.
    pub fn majority(&self) -> usize {
        self.peers.len().div_ceil(2) + 1
    }

    pub fn find_node(&self, cx: &Context, address: &Address) -> Option<usize> {
        self.nodes.iter().position(|node| cx.me.is_same(&node.member.address, address))
    }

    pub fn node_with(&self, contact: ContactId) -> Option<usize> {
        self.nodes.iter().position(|node| node.member.contact == contact)
    }

    /// `None` if it is known already, or there is no room.
    pub fn add_replica(&mut self, cx: &mut Context, address: Address) -> Option<usize> {
        (self.replicas().len() < MAX_MEMBERS && self.find_node(cx, &address).is_none()).then(|| {
            self.nodes.push(Node::new(cx, address, false));
            self.nodes.len() - 1
        })
    }

    pub fn add_peer(&mut self, cx: &mut Context, address: Address, id: String) -> Option<usize> {
        (self.peers.len() < MAX_MEMBERS).then(|| {
            let (member, heard_ms) = (Member::new(cx, address, false), cx.now_ms);
            self.peers.push(Peer {
                member,
                id,
                heard_ms,
                epochs: None,
                asked_ms: None,
                opinion: None,
            });
            self.peers.len() - 1
        })
    }

    /// Lets go of all its links.
    pub fn disband(&self, cx: &mut Context) {
        self.everyone().for_each(|who| cx.release(self.member(who).contact));
    }

    /// Forgets its replicas and peers, and any failover. Its epochs stay.
    pub fn reset(&mut self, cx: &mut Context) {
        let config = GroupConfig { replicas: Vec::new(), peers: Vec::new(), ..self.to_config() };
        self.disband(cx);
        *self = Self::new(cx, self.name.clone(), self.primary().member.address.clone(), config);
        self.emit(cx, Warn, "+reset-master", THE_PRIMARY, "");
    }

    /// Takes up the configuration of `epoch`. `part` is what the client-reconfig-script is told.
    pub fn switch_primary(&mut self, cx: &mut Context, address: Address, epoch: u64, part: &str) {
        let at = self.find_node(cx, &address).unwrap_or_else(|| {
            if self.replicas().len() >= MAX_MEMBERS {
                self.nodes.pop().inspect(|last| cx.release(last.member.contact));
            }
            self.nodes.push(Node::new(cx, address, true));
            self.nodes.len() - 1
        });
        let [old, new] = [PRIMARY, at].map(|at| &self.nodes[at].member.address);
        let text = format!("{} {} {}", self.name, cx.me.place(old), cx.me.place(new));
        let mut arguments = vec![self.name.clone(), part.into(), "start".into()];
        arguments
            .extend([old, new].into_iter().flat_map(|it| [cx.me.shown(it), it.port.to_string()]));
        self.announce(cx, Warn, "+switch-master", &text);
        cx.schedule_script(&self.rules.reconfig_script, arguments);

        self.nodes.swap(PRIMARY, at);
        (self.config_epoch, self.agreed_down_ms, self.stands_from_ms) = (epoch, None, 0);
        self.failover = None;
        self.forget_opinions();
        for (index, node) in self.nodes.iter_mut().enumerate() {
            let misses_it = index == at || node.member.down_ms.is_some();
            node.begin_configuration(cx, misses_it);
        }
        // What was known of it is from its time as a replica, so it starts with a clean record.
        let primary = &mut self.nodes[PRIMARY];
        (primary.is_primary, primary.role_ms) = (true, cx.now_ms);
        cx.me.contacts[primary.member.contact]
            .silent_since_ms
            .iter_mut()
            .for_each(|ms| *ms = cx.now_ms);
        self.replicas().for_each(|at| self.emit(cx, Info, "+slave", Who::Node(at), ""));
        self.everyone().for_each(|who| self.member_mut(who).greeted_ms = None);
        cx.note_change();
    }
}
