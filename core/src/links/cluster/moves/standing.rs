//! What a shard must remember of a move through a crash or a failover.
//!
//! A [`Standing`] is in nodes.conf before it goes to the replicas, and goes to them in the stream, in
//! order with the keys, as Redis's `CLUSTER SYNCSLOTS CONF ASM-TASK`. Whoever leads the shard next
//! takes it up. Beside it are the *strays*: the slots whose keys here are mere copies, unless this
//! shard owns them.

use super::task::{self, Brief, Direction};
use crate::engine::{ClientId, Engine, LoadedFields};
use crate::keyspace::slots::SlotSet;
use crate::links::cluster::{Cluster, STATE};
use crate::links::replication::role;

/// Where Redis's snapshots describe a move that is under way.
const SNAPSHOT_FIELD: &[u8] = b"cluster-asm-task";

pub struct Standing {
    pub brief: Brief,
    /// A destination has all of the data, and will claim the slots. A source may have ended its
    /// stream, and has no standing until then.
    pub is_pledged: bool,
}

impl Standing {
    /// Whether this shard cannot tell if some of its slots are still its own.
    pub fn is_doubt(&self) -> bool {
        self.brief.direction == Direction::Export
    }

    /// Whether this shard is bound to claim the slots.
    pub fn is_claim(&self) -> bool {
        self.is_pledged && !self.is_doubt()
    }

    pub fn describe(&self) -> String {
        self.brief.describe(match self.is_pledged {
            _ if self.is_doubt() => task::STREAM_EOF,
            true => task::TAKEOVER,
            false => task::CONNECTING,
        })
    }

    /// Reads what [`Standing::describe`] gives.
    pub fn parse(text: &str) -> Option<Self> {
        let (brief, state) = Brief::parse(text)?;
        let is_pledged = brief.direction == Direction::Export || state == task::TAKEOVER;
        Some(Self { brief, is_pledged })
    }
}

/// What this primary's replicas have to be told of its latest move.
#[derive(Default)]
pub struct Word {
    text: Option<String>,
    /// There once they have been, with the newest of them at that time.
    told: Option<(Barrier, Option<ClientId>)>,
}

/// A moment in the log and in the replicas' stream.
pub struct Barrier {
    log_offset: u64,
    stream_offset: u64,
    patience_ends_ms: u64,
}

impl Barrier {
    /// Has all that is written so far synced, and the replicas asked for it.
    pub fn raise(engine: &mut Engine) -> Self {
        engine.sync_log_soon();
        engine.holds.replicas.are_awaited = true;
        let config = &engine.config;
        let limits_ms = [config.cluster.max_hold_ms, config.replication.timeout_seconds * 1000];
        let patience_ms = limits_ms.into_iter().fold(config.cluster.timeout_ms, u64::min) / 2;
        Self {
            log_offset: engine.effects_offset(),
            stream_offset: engine.stream_offset(),
            patience_ends_ms: engine.now.monotonic_ms() + patience_ms,
        }
    }

    pub fn is_logged(&self, engine: &Engine) -> bool {
        engine.stored.synced.is_none_or(|offset| offset >= self.log_offset)
    }

    /// A replica that `min-replicas-to-ack` does not call for is waited for only for a time.
    pub fn is_passed(&self, engine: &Engine) -> bool {
        let replicas = &engine.holds.replicas;
        let is_patient = engine.now.monotonic_ms() < self.patience_ends_ms;
        let wanted = engine.required_acks().max(if is_patient { replicas.count() } else { 0 });
        self.is_logged(engine) && replicas.have(wanted, self.stream_offset)
    }
}

/// A replica's data has been replaced, and with it what was known of that data.
pub fn note_full_sync(engine: &mut Engine, fields: LoadedFields) {
    if let Some(cluster) = &mut engine.parts[STATE].0 {
        (cluster.topology.standing, cluster.topology.strays) = Default::default();
        cluster.saving.note_change();
        let described = fields.iter().filter(|(name, _)| name == SNAPSHOT_FIELD);
        described.for_each(|(_, text)| cluster.hear_of_move(text));
        cluster.moves.is_due = true;
    }
}

impl Cluster {
    pub(super) fn mark_strays(&mut self, slots: &SlotSet) {
        if !self.topology.strays.covers(slots) {
            self.topology.strays = self.topology.strays.union(slots);
            self.saving.note_change();
        }
    }

    pub(super) fn take_standing(&mut self, standing: Standing) {
        self.mark_strays(&standing.brief.slots);
        self.moves.word = Word { text: Some(standing.describe()), told: None };
        self.topology.standing = Some(standing);
        self.saving.note_change();
        self.saving.promise();
    }

    /// Makes a pledge of the standing that this node has.
    pub(super) fn pledge(&mut self) {
        if let Some(standing) = self.topology.standing.take() {
            self.take_standing(Standing { is_pledged: true, ..standing });
        }
    }

    pub(super) fn end_standing(&mut self, state: &str) {
        let Some(standing) = self.topology.standing.take() else { return };
        self.moves.word = Word { text: Some(standing.brief.describe(state)), told: None };
        (self.moves.awaited, self.moves.is_due) = (None, true);
        self.saving.note_change();
        self.saving.promise();
    }

    /// For a node that has become a replica. Its new primary says how things stand.
    pub(super) fn resign_standing(&mut self, engine: &mut Engine) {
        self.cancel_move(engine, "switching to replica");
        self.end_standing(task::FAILED);
    }

    /// Once no trace of the last move is left, a new replica need not hear of it.
    pub(super) fn forget_word(&mut self) {
        let is_owed = self.moves.word.told.is_none() && self.topology.me.is_primary();
        if self.topology.standing.is_none() && !is_owed {
            self.moves.word = Word::default();
        }
    }

    fn is_word_told(&self, engine: &Engine) -> bool {
        let told = self.moves.word.told.as_ref();
        told.is_some_and(|(_, newest)| role::newest_replica(engine) <= *newest)
    }

    pub(super) fn must_tell_replicas(&self, engine: &Engine) -> bool {
        self.moves.word.text.is_some()
            && self.topology.me.is_primary()
            && !self.saving.is_owing()
            && !self.is_word_told(engine)
    }

    pub(super) fn tell_replicas(&mut self, engine: &mut Engine) {
        if let Some(text) =
            self.moves.word.text.as_ref().filter(|_| self.must_tell_replicas(engine))
        {
            let words = [&b"CLUSTER"[..], b"SYNCSLOTS", b"CONF", b"ASM-TASK", text.as_bytes()];
            engine.keyspace.effects.tell_replicas(0, &words);
            engine.keyspace.effects.end_unit();
            self.moves.word.told = Some((Barrier::raise(engine), role::newest_replica(engine)));
        }
    }

    /// Whether whoever leads this shard next will have its standing.
    pub(super) fn is_word_secure(&self, engine: &Engine) -> bool {
        let told = self.moves.word.told.as_ref();
        self.is_word_told(engine) && told.is_some_and(|(barrier, _)| barrier.is_passed(engine))
    }

    /// Takes the primary's word. It is called from within replication, and so settles nothing.
    pub(super) fn hear_of_move(&mut self, text: &[u8]) {
        let Some((brief, state)) = str::from_utf8(text).ok().and_then(Brief::parse) else { return };
        let is_pledged = match (brief.direction, state) {
            (Direction::Import, task::COMPLETED) => {
                // The bus may not have shown yet that they are this shard's.
                self.topology.strays = self.topology.strays.without(&brief.slots);
                None
            }
            (Direction::Import, task::FAILED) => {
                self.mark_strays(&brief.slots);
                None
            }
            (Direction::Import, state) => Some(state == task::TAKEOVER),
            // This replica stays in doubt until the bus shows that they have left.
            (Direction::Export, task::STREAM_EOF | task::COMPLETED) => Some(true),
            (Direction::Export, _) => None,
        };
        match is_pledged {
            Some(is_pledged) => self.take_standing(Standing { brief, is_pledged }),
            None => self.end_standing(state),
        }
        self.moves.is_due = true;
    }
}
