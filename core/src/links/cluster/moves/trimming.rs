//! Deleting the keys that a move leaves behind: a source's old ones, or a failed import's.
//!
//! They go in steps, and are logged as DEL, which any replica and any reader of the log can run.

use super::commands::slot_ranges;
use crate::commands::args::{int, is_keyword};
use crate::commands::{Args, Error, Outcome};
use crate::engine::{AddField, ClientId, Engine};
use crate::keyspace::slots::{SLOT_COUNT, Slot, SlotSet, key_slot};
use crate::links::cluster::claims::database;
use crate::links::cluster::commands::require_cluster;
use crate::links::cluster::{Cluster, cluster};

/// A step deletes this many keys, in well under a millisecond.
const STEP_KEYS: usize = 1024;

#[derive(Default)]
pub struct Trimming {
    /// What is left of the running job. The last is next.
    slots: Vec<Slot>,
    job_keys: usize,
    job_trimmed: usize,
    started: u64,
    completed: u64,
    cancelled: u64,
    /// Where the last job's deletions end in the log.
    log_offset: u64,
}

impl Trimming {
    pub fn is_running(&self) -> bool {
        !self.slots.is_empty()
    }

    pub fn report(&self, add: AddField) {
        add("cluster_slot_migration_active_trim_running", &u8::from(self.is_running()));
        add("cluster_slot_migration_active_trim_current_job_keys", &self.job_keys);
        add("cluster_slot_migration_active_trim_current_job_trimmed", &self.job_trimmed);
        add("cluster_slot_migration_stats_active_trim_started", &self.started);
        add("cluster_slot_migration_stats_active_trim_completed", &self.completed);
        add("cluster_slot_migration_stats_active_trim_cancelled", &self.cancelled);
    }

    fn step(&mut self, engine: &mut Engine, doomed: &SlotSet) {
        let mut budget = STEP_KEYS;
        while let Some(&slot) = self.slots.last().filter(|_| budget > 0) {
            let count = if doomed.contains(slot) { delete_some(engine, slot, budget) } else { 0 };
            engine.keyspace.effects.end_unit();
            self.job_trimmed += count;
            if count < budget {
                self.slots.pop();
            }
            budget -= count;
        }
        self.log_offset = engine.effects_offset();
        if !self.is_running() {
            self.completed += 1;
            engine.sync_log_soon();
        }
    }
}

/// Returns how many keys it has deleted.
fn delete_some(engine: &mut Engine, slot: Slot, limit: usize) -> usize {
    let keys: Vec<Box<[u8]>> =
        database(engine).slot_keys(slot).take(limit).map(Box::from).collect();
    engine.discard_keys(&keys);
    keys.len()
}

impl Cluster {
    /// Goes on deleting strays, and forgets the slots that have none left.
    pub(super) fn trim(&mut self, engine: &mut Engine) {
        let (topology, trimming) = (&self.topology, &mut self.moves.trimming);
        if topology.strays.is_empty() && !trimming.is_running() {
            return self.forget_word();
        }
        let mut loose = topology.strays.clone();
        if let Some(standing) = &topology.standing {
            loose = loose.without(&standing.brief.slots);
        }
        let hidden = loose.intersection(&topology.hidden_slots());
        let has_keys = |&slot: &Slot| database(engine).slot_len(slot) > 0;
        if !trimming.is_running() {
            let held: SlotSet = hidden.iter().filter(has_keys).collect();
            // After a crash, the log could bring keys back whose deletion it has not synced.
            let is_logged = engine.stored.synced.is_none_or(|it| it >= trimming.log_offset);
            let clean = loose.without(if is_logged { &held } else { &hidden });
            if topology.me.is_primary() && !held.is_empty() {
                trimming.slots = held.iter().collect();
                trimming.job_keys = held.iter().map(|slot| database(engine).slot_len(slot)).sum();
                (trimming.job_trimmed, trimming.started) = (0, trimming.started + 1);
            }
            if !clean.is_empty() {
                self.topology.strays = topology.strays.without(&clean);
                self.saving.note_change();
            }
        } else if topology.me.is_primary() {
            trimming.step(engine, &hidden);
        } else {
            trimming.slots.clear();
            trimming.cancelled += 1;
        }
    }
}

/// Redis's replicas and logs have it in place of a source's deletions.
pub fn trimslots(engine: &mut Engine, id: ClientId, args: Args) -> Outcome {
    let is_replay = engine.is_replaying(id);
    if !is_replay {
        require_cluster(engine)?;
    }
    if !is_keyword(args[1], "RANGES") {
        return Err(Error::fixed("ERR missing ranges argument"));
    }
    let count = int(args[2])?;
    if !(1..=SLOT_COUNT as i64).contains(&count) || args.len() != 3 + 2 * count as usize {
        return Err(Error::fixed("ERR invalid number of ranges"));
    }
    let slots = slot_ranges(&args[3..], "trimslots")?;
    if !is_replay {
        let Cluster { topology, moves, .. } = cluster(engine);
        let is_served = |&slot: &Slot| {
            topology.head_of(&topology.me).slots.contains(slot)
                || topology.importing.contains_key(&slot)
                || moves.is_moving(slot)
        };
        if let Some(slot) = slots.iter().find(is_served) {
            return Err(Error::new(format!("ERR the slot {slot} is served by this node")));
        }
    }
    if engine.config.is_cluster_node() {
        for slot in slots.iter() {
            while delete_some(engine, slot, STEP_KEYS) > 0 {}
        }
    } else {
        // Only a cluster's node keeps its keys by slot.
        let keys = database(engine).keys().filter(|key| slots.contains(key_slot(key)));
        let keys: Vec<Box<[u8]>> = keys.map(Box::from).collect();
        keys.chunks(STEP_KEYS).for_each(|keys| engine.discard_keys(keys));
    }
    engine.clients[id].reply.ok();
    Ok(())
}
