//! Atomic slot migration: whole slots change hands at one moment, by Redis 8's protocol.
//!
//! The destination dials the source twice. On one channel it is sent the slots' keys, as commands,
//! and on the other the writes that follow. When it has caught up the source holds back writes to
//! those slots and ends the stream. The destination then claims them under a new epoch, and the
//! source deletes its keys once it hears that claim.
//!
//! | module | its job |
//! |---|---|
//! | `commands`, `task` | CLUSTER MIGRATION and SYNCSLOTS, and what they report |
//! | `import`, `applying` | the destination's side of an attempt |
//! | `export`, `contents` | the source's side |
//! | `standing`, `pledges` | what outlives a crash or a failover, so that no write is lost |
//! | `trimming` | deleting the keys that a move leaves behind |
//! | `channel`, `inquiry` | connections |

mod applying;
mod channel;
pub mod commands;
mod contents;
mod export;
mod import;
mod inquiry;
mod pledges;
mod standing;
mod task;
pub mod trimming;

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::mem;

use channel::Channel;
use export::Export;
use import::Import;
use pledges::Doubt;
use standing::Word;
pub use standing::{Standing, note_full_sync};
use task::{Direction, Task};
use trimming::Trimming;

use super::node::NodeId;
use super::{Cluster, STATE};
use crate::engine::{AddField, ClientId, Engine};
use crate::keyspace::slots::{Slot, SlotSet};

/// A failed import rests for this long, and after each further failure for as much again.
const RETRY_MS: u64 = 1000;
const MAX_RETRY_MS: u64 = 5000;

/// Why an attempt has failed.
type Step<T = ()> = Result<T, String>;

/// A node takes part in one move at a time. Times are on the monotonic clock.
#[derive(Default)]
pub struct Moves {
    /// There unless the attempt is [`Attempt::Idle`].
    task: Option<Task>,
    attempt: Attempt,
    /// The newest first.
    archive: VecDeque<Task>,
    /// What destinations have said of themselves, until they ask for slots.
    offers: BTreeMap<ClientId, Offer>,
    /// The slots that no client may write to just now.
    pub hold: Option<Hold>,
    word: Word,
    /// After a claim: the nodes that have yet to show that they know of it.
    awaited: Option<BTreeSet<NodeId>>,
    /// The source's shard has claimed the slots again, without knowing that they have moved.
    is_outbid: bool,
    trimming: Trimming,
    /// The client that runs a source's commands.
    runner: Option<ClientId>,
    peak_input_bytes: usize,
    was_primary: bool,
    was_flushed: bool,
    is_due: bool,
}

#[derive(Default)]
enum Attempt {
    #[default]
    Idle,
    /// An import that has yet to start, or to start again.
    Resting {
        until_ms: u64,
        has_failed: bool,
    },
    Importing(Box<Import>),
    /// An import that is whole, and will claim its slots once the shard cannot forget that.
    Pledged,
    Exporting(Box<Export>),
    /// An export that has ended its stream, and has yet to learn what came of that.
    Doubting(Box<Doubt>),
    /// An export that has failed. Its destination may try again.
    Abandoned,
}

#[derive(Clone, Copy, Default)]
struct Offer {
    node: Option<NodeId>,
    is_ruddle: bool,
}

#[derive(PartialEq)]
pub struct Hold {
    pub slots: SlotSet,
    /// Writes have waited for as long as they may, and are refused.
    pub is_overdue: bool,
}

impl Attempt {
    /// As CLUSTER MIGRATION STATUS gives it.
    fn state(&self) -> &'static str {
        match self {
            Self::Idle | Self::Resting { has_failed: false, .. } => "none",
            Self::Resting { .. } | Self::Abandoned => task::FAILED,
            Self::Importing(import) => import.state(),
            Self::Pledged => task::TAKEOVER,
            Self::Exporting(export) => export.state(),
            Self::Doubting(_) => task::STREAM_EOF,
        }
    }

    fn channels(&mut self) -> [Option<&mut Channel>; 3] {
        match self {
            Self::Importing(import) => import.channels(),
            Self::Exporting(export) => export.channels(),
            Self::Doubting(doubt) => doubt.channels(),
            _ => [None, None, None],
        }
    }

    /// Whether it is too late for this node to call the move off by itself.
    fn is_binding(&self) -> bool {
        matches!(self, Self::Pledged | Self::Doubting(_))
    }
}

impl Moves {
    fn replace_attempt(&mut self, engine: &mut Engine, next: Attempt) {
        let mut old = mem::replace(&mut self.attempt, next);
        old.channels().into_iter().flatten().for_each(|channel| channel.close(engine));
        if let Attempt::Exporting(export) = &mut old {
            export.stop(engine);
        }
        self.is_due = true;
    }

    fn archive(&mut self, engine: &mut Engine, state: &'static str) {
        self.replace_attempt(engine, Attempt::Idle);
        if let Some(mut task) = self.task.take() {
            task.end(engine, state);
            self.archive.push_front(task);
            self.archive.truncate(engine.config.cluster.max_archived_moves);
        }
    }

    pub fn is_moving(&self, slot: Slot) -> bool {
        self.task.as_ref().is_some_and(|task| task.brief.slots.contains(slot))
            && !matches!(self.attempt, Attempt::Abandoned)
    }

    /// The fields of CLUSTER INFO.
    pub fn report(&self, add: AddField) {
        let is_active = !matches!(self.attempt, Attempt::Idle | Attempt::Abandoned);
        add("cluster_slot_migration_active_tasks", &u8::from(is_active));
        self.trimming.report(add);
    }

    /// The fields of INFO's memory section.
    pub fn report_memory(&self, engine: &Engine, add: AddField) {
        let (output, input) = match &self.attempt {
            Attempt::Exporting(export) => (export.unsent_bytes(engine), 0),
            Attempt::Importing(import) => (0, import.unread_bytes()),
            _ => (0, 0),
        };
        add("mem_cluster_slot_migration_output_buffer", &output);
        add("mem_cluster_slot_migration_input_buffer", &input);
        add("mem_cluster_slot_migration_input_buffer_peak", &self.peak_input_bytes);
    }
}

/// The keys that have been sent or taken in so far are no longer the data.
pub fn note_flush(engine: &mut Engine, _: Option<usize>) {
    if let Some(cluster) = &mut engine.parts[STATE].0
        && cluster.moves.task.is_some()
    {
        (cluster.moves.was_flushed, cluster.moves.is_due) = (true, true);
    }
}

impl Cluster {
    /// Whatever depends on time alone is left to the ticks.
    pub(super) fn has_move_due(&self, engine: &Engine) -> bool {
        let is_ready = || match &self.moves.attempt {
            Attempt::Importing(import) => import.is_due(self, engine),
            Attempt::Exporting(export) => export.is_due(self, engine),
            Attempt::Pledged => self.may_claim(engine),
            _ => false,
        };
        !engine.is_paused()
            && (self.moves.is_due
                || self.moves.trimming.is_running()
                || self.must_tell_replicas(engine)
                || is_ready())
    }

    /// Nothing happens in a pause, since the data and the replicas' stream must stand still.
    pub(super) fn advance_moves(&mut self, engine: &mut Engine) {
        if engine.is_paused() {
            return;
        }
        self.settle_moves(engine);
        self.moves.is_due = false;
        self.tell_replicas(engine);
        let step = match self.moves.attempt {
            Attempt::Resting { until_ms, .. } if until_ms <= self.now_ms => {
                self.start_import(engine)
            }
            Attempt::Importing(_) => self.advance_import(engine),
            Attempt::Exporting(_) => self.advance_export(engine),
            _ => Ok(()),
        };
        if let Err(cause) = step {
            self.fail_attempt(engine, &cause);
        }
        self.honour_pledge(engine);
        self.trim(engine);
        self.guard_slots(engine);
    }

    /// Brings the move into line with the topology.
    pub(super) fn settle_moves(&mut self, engine: &mut Engine) {
        self.end_pledge_if_void(engine);
        let is_primary = self.topology.me.is_primary();
        if is_primary != self.moves.was_primary && engine.is_in_service() {
            self.moves.was_primary = is_primary;
            if is_primary { self.adopt_standing(engine) } else { self.resign_standing(engine) }
        }
        let was_flushed = mem::take(&mut self.moves.was_flushed);
        if let Some(Task { brief, .. }) = &self.moves.task
            && !self.moves.attempt.is_binding()
        {
            let source = self.topology.get(brief.source);
            let has_lost = source.is_none_or(|source| !source.slots.covers(&brief.slots));
            let is_running =
                matches!(self.moves.attempt, Attempt::Importing(_) | Attempt::Exporting(_));
            if was_flushed {
                self.cancel_move(engine, "a flush");
            } else if source.and(self.topology.get(brief.dest)).is_none() {
                self.cancel_move(engine, "node deleted");
            } else if has_lost && brief.direction == Direction::Export {
                self.cancel_move(engine, "slots configuration updated");
            } else if has_lost && is_running {
                self.fail_attempt(engine, "The source no longer has the slots");
            }
        }
        self.guard_slots(engine);
    }

    /// Holds back the writes, and hides the keys, that the move's state calls for.
    fn guard_slots(&mut self, engine: &mut Engine) {
        let (topology, moves) = (&self.topology, &mut self.moves);
        let doubted = topology.standing.as_ref().filter(|it| it.is_doubt()).map(|it| &it.brief);
        let (held, is_overdue) = match &moves.attempt {
            Attempt::Exporting(export) if export.holds_writes() => {
                (moves.task.as_ref().map(|task| &task.brief), false)
            }
            Attempt::Doubting(doubt) => (doubted, doubt.is_overdue),
            _ => (doubted.filter(|_| topology.me.is_primary()), false),
        };
        let hold = held.map(|brief| Hold { slots: brief.slots.clone(), is_overdue });
        if hold != moves.hold {
            moves.hold = hold;
            engine.wake_postponed();
        }
        engine.keyspace.hide_slots(topology.hidden_slots());
    }

    fn note_failure(&mut self, cause: &str) {
        let state = self.moves.attempt.state();
        if let Some(task) = &mut self.moves.task {
            task.error = format!("{cause} (state: {state})");
            log::warn!("The {} has stopped: {}", task.brief, task.error);
        }
    }

    fn fail_attempt(&mut self, engine: &mut Engine, cause: &str) {
        self.note_failure(cause);
        let Some(task) = &self.moves.task else { return };
        let rest_ms = RETRY_MS.saturating_mul(task.retries + 1).min(MAX_RETRY_MS);
        let next = match task.brief.direction {
            Direction::Import => {
                Attempt::Resting { until_ms: self.now_ms + rest_ms, has_failed: true }
            }
            Direction::Export => Attempt::Abandoned,
        };
        self.moves.replace_attempt(engine, next);
        self.end_standing(task::FAILED);
    }

    fn cancel_move(&mut self, engine: &mut Engine, reason: &str) {
        if self.moves.task.is_some() {
            self.note_failure(&format!("Cancelled due to {reason}"));
            self.moves.archive(engine, task::CANCELED);
            // An earlier import's claim may still be waiting to be known.
            if self.moves.awaited.is_none() {
                self.end_standing(task::FAILED);
            }
        }
    }
}
