//! Who is in the cluster, in which role, with which slots: what nodes.conf holds.
//!
//! No slot is in the sets of two nodes, and only a primary has any. A replica whose primary is known
//! has that primary's shard. `disowned` is within the slots of other nodes. A slot is open only
//! towards a node that is known. A replica's open slots are its primary's.

use std::collections::BTreeMap;

use fastrand::Rng;

use super::moves::Standing;
use super::node::{Address, Node, NodeId, Role};
use crate::keyspace::slots::{Slot, SlotSet};

/// More than one for each slot would serve nobody.
pub const MAX_NODES: usize = 16_384;

pub struct Topology {
    pub me: Node,
    pub peers: BTreeMap<NodeId, Node>,
    /// The highest epoch that this node has heard of.
    pub current_epoch: u64,
    pub last_vote_epoch: u64,
    /// Slots whose keys are leaving, and for where.
    pub migrating: BTreeMap<Slot, NodeId>,
    /// Slots of others for which this node takes or holds keys, and whose they are.
    pub importing: BTreeMap<Slot, NodeId>,
    /// Slots that their last known owner no longer claims. Clients are still sent there, since it
    /// knows better, but any claim to them wins.
    pub disowned: SlotSet,
    /// This shard's part in an atomic move.
    pub standing: Option<Standing>,
    /// Slots whose keys here are mere copies, unless this shard owns or imports them.
    pub strays: SlotSet,
}

impl Topology {
    pub fn new(me: Node) -> Self {
        Self {
            me,
            peers: BTreeMap::new(),
            current_epoch: 0,
            last_vote_epoch: 0,
            migrating: BTreeMap::new(),
            importing: BTreeMap::new(),
            disowned: SlotSet::default(),
            standing: None,
            strays: SlotSet::default(),
        }
    }

    /// A new primary that knows nobody.
    pub fn lone(rng: &mut Rng) -> Self {
        let (id, shard) = (NodeId::random(rng), NodeId::random(rng));
        Self::new(Node::new(id, shard, Role::Primary, Address::default()))
    }

    pub fn get(&self, id: NodeId) -> Option<&Node> {
        if id == self.me.id { Some(&self.me) } else { self.peers.get(&id) }
    }

    pub fn get_mut(&mut self, id: NodeId) -> Option<&mut Node> {
        if id == self.me.id { Some(&mut self.me) } else { self.peers.get_mut(&id) }
    }

    pub fn nodes(&self) -> impl Iterator<Item = &Node> {
        std::iter::once(&self.me).chain(self.peers.values())
    }

    fn nodes_mut(&mut self) -> impl Iterator<Item = &mut Node> {
        std::iter::once(&mut self.me).chain(self.peers.values_mut())
    }

    pub fn voters(&self) -> impl Iterator<Item = &Node> {
        self.nodes().filter(|node| node.is_voter())
    }

    pub fn quorum(&self) -> usize {
        self.voters().count() / 2 + 1
    }

    pub fn replicas_of(&self, primary: NodeId) -> impl Iterator<Item = &Node> {
        self.nodes().filter(move |node| node.primary() == Some(primary))
    }

    pub fn my_primary(&self) -> Option<&Node> {
        self.peers.get(&self.me.primary()?)
    }

    /// The node whose slots and epoch `node` speaks for: its primary, or else itself.
    pub fn head_of<'a>(&'a self, node: &'a Node) -> &'a Node {
        node.primary().and_then(|primary| self.get(primary)).unwrap_or(node)
    }

    pub fn owner(&self, slot: Slot) -> Option<&Node> {
        self.nodes().find(|node| node.slots.contains(slot))
    }

    /// The strays that are no client's business.
    pub fn hidden_slots(&self) -> SlotSet {
        let open = self.importing.keys().copied().collect();
        self.strays.without(&self.head_of(&self.me).slots).without(&open)
    }

    /// The nodes that hold some of `slots` by a later claim than one at `epoch`.
    pub fn overruling(&self, slots: &SlotSet, epoch: u64) -> Vec<&Node> {
        let contested = slots.without(&self.disowned);
        let later = self.nodes().filter(|node| node.config_epoch > epoch);
        later.filter(|node| node.slots.overlaps(&contested)).collect()
    }

    pub fn unassign(&mut self, slots: &SlotSet) {
        for node in self.nodes_mut().filter(|node| node.slots.overlaps(slots)) {
            node.slots = node.slots.without(slots);
        }
        self.disowned = self.disowned.without(slots);
    }

    /// Gives `slots` to a primary, whoever had them.
    pub fn assign(&mut self, slots: &SlotSet, id: NodeId) {
        self.unassign(slots);
        let are_others_replicated = self.nodes().any(Node::is_replica);
        if let Some(node) = self.get_mut(id) {
            node.merits_replica |= node.slots.is_empty() && are_others_replicated;
            node.slots = node.slots.union(slots);
        }
    }

    pub fn set_role(&mut self, id: NodeId, role: Role) {
        let Some(node) = self.get_mut(id) else { return };
        let (old_primary, old_shard, slots) = (node.primary(), node.shard, node.slots.clone());
        node.role = role;
        node.merits_replica = old_primary.is_some() && node.is_primary();
        if let Role::Replica(primary) = role {
            self.unassign(&slots);
            if let Some(shard) = primary.and_then(|id| self.get(id)).map(|node| node.shard) {
                self.set_shard(id, shard);
            }
            if id == self.me.id && self.me.shard != old_shard {
                self.migrating.clear();
                self.importing.clear();
            }
        }
        // A primary that has been left without replicas on purpose is not to be sent others.
        let deserted = old_primary.filter(|&old| self.replicas_of(old).next().is_none());
        if let Some(deserted) = deserted.and_then(|id| self.get_mut(id)) {
            deserted.merits_replica = false;
        }
    }

    /// Its replicas go with it.
    pub fn set_shard(&mut self, id: NodeId, shard: NodeId) {
        let members = self.nodes_mut().filter(|node| node.id == id || node.primary() == Some(id));
        members.for_each(|node| node.shard = shard);
    }

    pub fn remove(&mut self, id: NodeId) -> Option<Node> {
        let node = self.peers.remove(&id)?;
        self.disowned = self.disowned.without(&node.slots);
        self.migrating.retain(|_, other| *other != id);
        self.importing.retain(|_, other| *other != id);
        for other in self.nodes_mut() {
            other.reports.remove(&id);
            if other.primary() == Some(id) {
                other.role = Role::Replica(None);
            }
        }
        Some(node)
    }

    pub fn next_epoch(&mut self) -> u64 {
        self.current_epoch = self.current_epoch.saturating_add(1);
        self.current_epoch
    }

    /// Makes this node's claims the latest without asking anybody. False if they were.
    pub fn bump_epoch(&mut self) -> bool {
        let is_behind = self.me.config_epoch == 0 || self.me.config_epoch < self.current_epoch;
        if is_behind {
            self.me.config_epoch = self.next_epoch();
        }
        is_behind
    }
}
