//! Roles, slots and epochs: what this node makes of the claims of others.

use super::Cluster;
use super::message::{Body, Header, Kind};
use super::node::{Node, NodeId, Role};
use crate::engine::{ClientId, Engine};
use crate::keyspace::Database;
use crate::keyspace::slots::{SLOT_COUNT, Slot, SlotSet};

/// The one database of a cluster's node.
pub fn database(engine: &Engine) -> &Database {
    &engine.keyspace.databases()[0]
}

impl Cluster {
    /// Takes in what a known node says of itself. False if it has said something later already, as
    /// it may have on its other link.
    pub(super) fn hear(&mut self, engine: &mut Engine, header: &Header) -> bool {
        let (sender, role) = (header.sender, header.primary.map_or(Role::Primary, replica_of));
        let Some(node) = self.topology.peers.get_mut(&sender) else { return false };
        let own_epoch =
            if role == Role::Primary { header.config_epoch } else { header.current_epoch };
        if own_epoch < node.config_epoch {
            return false;
        }
        let old_role = node.role;
        (node.offset, node.never_stands) = (header.offset, header.never_stands);
        node.is_in_doubt = header.is_in_doubt;
        let epoch = header.current_epoch.max(header.config_epoch);
        if epoch > self.topology.current_epoch {
            self.topology.current_epoch = epoch;
            self.saving.note_change();
        }
        self.hear_of_pause(header);
        self.hear_agreement(header);
        match header.primary {
            None => {
                let is_sure = !header.is_in_doubt;
                self.weigh_claim(engine, sender, header.config_epoch, &header.slots, is_sure);
                if old_role != Role::Primary && header.slots.is_empty() {
                    // It has been reset. One from before Redis 7.2 will not say to which shard.
                    self.topology.set_shard(sender, NodeId::random(&mut engine.rng));
                }
                self.part_epochs(sender);
            }
            Some(primary) if old_role != role => {
                if old_role == Role::Primary {
                    // It may be the first to tell of the failover that has deposed it.
                    self.hear_of_claim(engine, primary, header.config_epoch, &header.slots);
                }
                let known = self.topology.get(primary).map(|node| node.id);
                if old_role != Role::Replica(known) {
                    self.topology.set_role(sender, Role::Replica(known));
                    self.rearranged();
                }
            }
            Some(_) => {}
        }
        true
    }

    /// For a claim that a third node reports.
    pub(super) fn hear_of_claim(
        &mut self,
        engine: &mut Engine,
        owner: NodeId,
        epoch: u64,
        slots: &SlotSet,
    ) {
        let node = self.topology.peers.get(&owner);
        if node.is_some_and(|node| !node.is_stranger() && node.config_epoch < epoch) {
            self.topology.current_epoch = self.topology.current_epoch.max(epoch);
            self.weigh_claim(engine, owner, epoch, slots, false);
        }
    }

    /// `owner` is a primary with just these slots, as of an epoch no lower than it was known to have.
    fn weigh_claim(
        &mut self,
        engine: &mut Engine,
        owner: NodeId,
        epoch: u64,
        slots: &SlotSet,
        is_sure: bool,
    ) {
        let topology = &mut self.topology;
        let Some(node) = topology.peers.get_mut(&owner) else { return };
        let is_same_node = node.is_primary() && node.config_epoch == epoch;
        if is_same_node && node.slots == *slots && !topology.disowned.overlaps(slots) {
            return;
        }
        node.config_epoch = epoch;
        let (dropped, mut won) = (node.slots.without(slots), slots.without(&node.slots));
        topology.disowned = topology.disowned.without(&node.slots).union(&dropped);
        if !node.is_primary() {
            topology.set_role(owner, Role::Primary);
        }
        for rival in topology.voters().filter(|rival| rival.config_epoch >= epoch) {
            if won.overlaps(&rival.slots) {
                won = won.without(&rival.slots.without(&topology.disowned));
            }
        }
        let won = self.defend_claim(owner, is_sure, won);
        if !won.is_empty() {
            self.transfer(engine, &won, owner);
        }
        if !is_same_node || !won.is_empty() {
            self.rearranged();
        }
    }

    fn transfer(&mut self, engine: &mut Engine, slots: &SlotSet, winner: NodeId) {
        let topology = &mut self.topology;
        let (shard, lost) = (topology.peers[&winner].shard, topology.me.slots.intersection(slots));
        let was_my_shards = topology.head_of(&topology.me).slots.overlaps(slots);
        let losers = topology.nodes().filter(|node| node.slots.overlaps(slots));
        let deposed: Vec<_> = losers.filter(|it| it.shard == shard).map(|it| it.id).collect();
        topology.assign(slots, winner);

        // A migration goes on with whoever has taken the place of its other end.
        let ended = if shard == topology.me.shard {
            &mut topology.importing
        } else {
            &mut topology.migrating
        };
        ended.retain(|&slot, _| !slots.contains(slot));
        let targets = topology.migrating.values_mut().filter(|target| deposed.contains(target));
        targets.for_each(|target| *target = winner);
        let sources = topology.importing.iter_mut().filter(|(slot, _)| slots.contains(**slot));
        sources.for_each(|(_, source)| *source = winner);

        if was_my_shards {
            self.find_my_place();
            self.leave_if_bare(engine, winner);
        }
        if self.topology.me.is_primary() && !lost.is_empty() {
            self.give_up(engine, &lost, winner);
        }
    }

    /// Deals with the keys of slots that this primary has lost.
    fn give_up(&mut self, engine: &mut Engine, lost: &SlotSet, winner: NodeId) {
        self.commit();
        self.topology.migrating.retain(|&slot, _| !lost.contains(slot));
        let was_my_replica = self.topology.peers[&winner].shard == self.topology.me.shard;
        if was_my_replica {
            // It never heard of the slots that this node still has, so the shard has become two.
            self.topology.set_shard(self.topology.me.id, NodeId::random(&mut engine.rng));
        }
        let winner = &self.topology.peers[&winner];
        let lost = lost.without(&self.topology.strays);
        let held: Vec<_> =
            lost.iter().filter(|&slot| database(engine).slot_len(slot) > 0).collect();
        if held.is_empty() {
            return;
        }
        if was_my_replica {
            log::warn!("Deleting the keys of {} slots that node {winner} took over", held.len());
            for slot in held {
                let keys: Vec<Box<[u8]>> =
                    database(engine).slot_keys(slot).map(Box::from).collect();
                engine.delete_moved_keys(0, &keys);
                engine.keyspace.effects.end_unit();
            }
        } else {
            // These may be the only copies. An open slot is what `redis-cli --cluster fix` mends.
            log::warn!("Node {winner} has taken {} slots that still have keys here", held.len());
            self.topology.importing.extend(held.into_iter().map(|slot| (slot, winner.id)));
        }
    }

    fn is_bare(&self, node: &Node) -> bool {
        node.slots.len() <= self.topology.disowned.len()
            && node.slots.without(&self.topology.disowned).is_empty()
    }

    /// Follows the node that has taken the last slot of this one's shard, unless keys would be lost.
    pub(super) fn leave_if_bare(&mut self, engine: &Engine, winner: NodeId) {
        let (me, database) = (&self.topology.me, database(engine));
        let strays = || self.topology.hidden_slots().iter().map(|it| database.slot_len(it)).sum();
        if self.is_bare(self.topology.head_of(me))
            && engine.config.cluster.migrates_replicas
            && (me.is_replica() || database.len() == strays())
        {
            self.follow(winner, "it has the last slots of this shard");
        }
    }

    /// Follows whoever leads this node's shard now.
    pub(super) fn find_my_place(&mut self) {
        let topology = &self.topology;
        let head = topology.head_of(&topology.me);
        let has_succeeded = |node: &&Node| {
            node.shard == head.shard && node.is_voter() && node.config_epoch > head.config_epoch
        };
        if let Some(successor) = topology.peers.values().find(has_succeeded)
            && self.is_bare(head)
        {
            self.follow(successor.id, "it leads this shard now");
        } else if let Some(above) = head.primary().and_then(|id| topology.peers.get(&id))
            && above.is_primary()
        {
            self.follow(above.id, "this node's primary does");
        }
    }

    pub(super) fn follow(&mut self, primary: NodeId, reason: &str) {
        log::info!("Following node {}, since {reason}", self.topology.peers[&primary]);
        self.topology.set_role(self.topology.me.id, replica_of(primary));
        self.election = None;
        self.end_taking_over();
        self.commit();
    }

    /// Two primaries with one epoch could not settle a dispute, so the lower id takes a new one.
    fn part_epochs(&mut self, other: NodeId) {
        let (me, other) = (&self.topology.me, &self.topology.peers[&other]);
        if me.is_primary() && me.config_epoch == other.config_epoch && me.id < other.id {
            self.topology.me.config_epoch = self.topology.next_epoch();
            self.saving.note_change();
            self.saving.promise();
        }
    }

    /// Tells the sender of the later claims to slots that it speaks for.
    pub(super) fn correct(&mut self, engine: &mut Engine, link: ClientId, header: &Header) {
        let head = self.topology.get(header.primary.unwrap_or(header.sender));
        let agrees =
            |head: &Node| head.config_epoch == header.config_epoch && head.slots == header.slots;
        if header.slots.is_empty() || head.is_some_and(agrees) {
            return;
        }
        let owners = self.topology.overruling(&header.slots, header.config_epoch);
        let claim = |owner: &Node| Body::Claim {
            owner: owner.id,
            epoch: owner.config_epoch,
            slots: owner.slots.without(&self.topology.disowned),
        };
        for claim in owners.into_iter().map(claim).collect::<Vec<_>>() {
            self.send(engine, link, Kind::Update, claim);
        }
    }

    /// Makes sure that no key of a primary's is out of reach: it takes a slot that has keys here and
    /// no owner, and opens one that has another owner.
    pub(super) fn account_for_keys(&mut self, engine: &mut Engine) {
        if !self.topology.me.is_primary() || database(engine).is_empty() {
            return;
        }
        let (mut unowned, mut opened) = (SlotSet::default(), 0);
        for slot in (0..SLOT_COUNT as Slot).filter(|&slot| database(engine).slot_len(slot) > 0) {
            let topology = &mut self.topology;
            match topology.owner(slot).map(|owner| owner.id) {
                Some(owner) if owner == topology.me.id => {}
                _ if topology.importing.contains_key(&slot) || topology.strays.contains(slot) => {}
                Some(owner) => {
                    opened += usize::from(topology.importing.insert(slot, owner).is_none())
                }
                None => _ = unowned.insert(slot),
            }
        }
        if opened + unowned.len() > 0 {
            let taken = unowned.len();
            log::warn!(
                "For the keys that are here: {taken} slots taken, {opened} marked as importing"
            );
            self.topology.assign(&unowned, self.topology.me.id);
            self.commit();
        }
    }
}

fn replica_of(primary: NodeId) -> Role {
    Role::Replica(Some(primary))
}
