//! Telling replicas which slots are open, so that a migration outlives a failover at either end.
//!
//! The news goes as CLUSTER SETSLOT in the replication stream, as Valkey sends it, and so comes in
//! order with the keys. Redis would log it as an error, so a shard with a Redis replica goes without.

use std::collections::BTreeMap;

use super::Cluster;
use super::claims::database;
use super::node::NodeId;
use crate::engine::{ClientId, Engine};
use crate::keyspace::slots::Slot;
use crate::links::replication::role::{self, Audience};
use crate::text::IntText;

/// What CLUSTER SETSLOT says of a slot.
#[derive(Clone, Copy, PartialEq)]
pub enum Mark {
    Migrating(NodeId),
    Importing(NodeId),
    Owner(NodeId),
    Stable,
}

/// What this primary's replicas have been told.
#[derive(Default)]
pub struct Told {
    marks: BTreeMap<Slot, Mark>,
    /// The newest of them. `None` if they would not understand.
    newest: Option<ClientId>,
}

impl Cluster {
    /// The newest replica, or what it last was while there is none.
    fn listener(&self, engine: &Engine) -> Option<ClientId> {
        match role::audience(engine) {
            Audience::Nobody => self.told.newest,
            Audience::IncludesRedis => None,
            Audience::Newest(id) => Some(id),
        }
    }

    /// A snapshot does not say which slots are open, so each new replica has to be told.
    pub(super) fn has_new_replica(&self, engine: &Engine) -> bool {
        self.listener(engine) != self.told.newest
    }

    pub(super) fn tell_open_slots(&mut self, engine: &mut Engine) {
        let (topology, newest) = (&self.topology, self.listener(engine));
        let leaving = topology.migrating.iter().map(|(&slot, &id)| (slot, Mark::Migrating(id)));
        let arriving = topology.importing.iter().map(|(&slot, &id)| (slot, Mark::Importing(id)));
        let marks = leaving.chain(arriving).collect();
        let before = std::mem::replace(&mut self.told, Told { marks, newest });
        if newest.is_none() || !topology.me.is_primary() {
            return;
        }
        for (&slot, mark) in before.marks.iter().filter(|it| !self.told.marks.contains_key(it.0)) {
            let closing = match (mark, topology.owner(slot).map(|owner| owner.id)) {
                (Mark::Migrating(_), Some(owner)) if owner != topology.me.id => Mark::Owner(owner),
                (Mark::Importing(_), Some(owner)) if owner == topology.me.id => Mark::Owner(owner),
                _ => Mark::Stable,
            };
            tell(engine, slot, closing);
        }
        for (&slot, &mark) in &self.told.marks {
            if before.newest != newest || before.marks.get(&slot) != Some(&mark) {
                tell(engine, slot, mark);
            }
        }
    }

    /// Takes the primary's word. Owners are learnt from the bus alone, where claims have epochs, and
    /// a slot stays open here until the bus shows that it has moved.
    pub(super) fn hear_of_open_slot(&mut self, engine: &Engine, slot: Slot, mark: Mark) {
        let topology = &mut self.topology;
        let (Some(primary), Some(owner)) = (topology.me.primary(), topology.owner(slot)) else {
            return;
        };
        let (owner, is_known) = (owner.id, |id| topology.get(id).is_some());
        match mark {
            Mark::Migrating(id) if owner == primary && is_known(id) => {
                topology.migrating.insert(slot, id);
            }
            Mark::Importing(id) if is_known(id) => _ = topology.importing.insert(slot, id),
            Mark::Owner(id) if id == owner && owner == primary => {
                topology.importing.remove(&slot);
                if database(engine).slot_len(slot) == 0 {
                    topology.migrating.remove(&slot);
                }
            }
            Mark::Stable => {
                topology.migrating.remove(&slot);
                topology.importing.remove(&slot);
            }
            _ => return,
        }
        self.saving.note_change();
    }
}

fn tell(engine: &mut Engine, slot: Slot, mark: Mark) {
    let (word, id) = match &mark {
        Mark::Migrating(id) => ("MIGRATING", id.as_ref()),
        Mark::Importing(id) => ("IMPORTING", id.as_ref()),
        Mark::Owner(id) => ("NODE", id.as_ref()),
        Mark::Stable => ("STABLE", &[][..]),
    };
    let command: [&[u8]; 5] =
        [b"CLUSTER", b"SETSLOT", &IntText::new(u64::from(slot)), word.as_bytes(), id];
    engine.keyspace.effects.tell_replicas(0, &command[..4 + usize::from(!id.is_empty())]);
}
