//! Keeping the data in a host's storage.
//!
//! Two things go on at once. The log takes the effects of each turn and appends them, while the
//! replies that depend on them are held. And one job at a time works through a plan in the
//! background: opening, checking, a save, a rewrite, an export.
//!
//! A log holds all that the snapshot does which its manifest names. So a snapshot counts only once
//! the manifest names it or, if the log is not being written, once it has retired the log.

mod checking;
mod commands;
mod displacing;
#[cfg(feature = "links")]
mod following;
mod host;
mod info;
mod job;
#[cfg_attr(not(feature = "links"), allow(dead_code))]
mod layer_file;
mod loading;
mod logging;
mod looking;
mod moving;
mod opening;
#[cfg_attr(not(feature = "links"), allow(dead_code))]
mod replicas;
mod replies;
mod restoring;
mod rewriting;
mod saving;
mod shutdown;
mod surveying;
#[cfg(feature = "links")]
mod suspending;

use std::collections::VecDeque;

pub use commands::{ROWS, WAIT_ROWS};
use job::{Goal, Job};
use logging::{Log, LogState};
#[cfg(feature = "links")]
pub use replicas::Acknowledged;
use replicas::Replicas;
pub use replies::Pending;
use shutdown::Closing;

use super::timers::earlier;
use super::{ClientId, Demands, Engine, Now};
use crate::commands::{Error, Outcome};
use crate::config::Config;
use crate::persistence::rdb::write::Snapshot;
use crate::persistence::step::{Notice, StorageError};

type Fallible<T = ()> = Result<T, StorageError>;

const IN_MEMORY: &str = "this database is kept in memory only: its host gave it no storage";
const LOADING_ERROR: Error = Error::fixed("LOADING Redis is loading the dataset in memory");
const CLOSING_ERROR: Error = Error::fixed("ERR the server is shutting down");
const SAVE_ERROR: Error = Error::fixed(
    "MISCONF Redis is configured to save RDB snapshots, but it's currently unable to persist to \
     disk. Commands that may modify the data set are disabled, because this instance is configured \
     to report errors during writes if RDB snapshotting fails (stop-writes-on-bgsave-error option). \
     Please check the Redis logs for details about the RDB error.",
);

#[derive(Clone, Copy, Default, PartialEq)]
enum Phase {
    #[default]
    InMemory,
    /// Also where an engine stays when loading has failed.
    Loading,
    Serving,
    Closed,
}

/// How saves, or rewrites, have gone.
#[derive(Default)]
struct History {
    begun: u64,
    /// Since the last success.
    failures: u64,
    error: Option<StorageError>,
    last_seconds: Option<u64>,
    /// On the monotonic clock.
    ended_ms: u64,
}

impl History {
    fn record(&mut self, outcome: &Fallible, began: Now, now: Now) {
        self.failures = if outcome.is_ok() { 0 } else { self.failures + 1 };
        self.error = outcome.clone().err();
        (self.last_seconds, self.ended_ms) = (Some(now.seconds_since(began)), now.monotonic_ms());
    }

    /// When to try again after a failure: `pause_ms` later for each, up to `max_pauses` of them.
    fn retry_ms(&self, pause_ms: u64, max_pauses: u64) -> u64 {
        self.ended_ms + pause_ms * self.failures.min(max_pauses)
    }
}

#[derive(Default)]
pub struct Durability {
    phase: Phase,
    closing: Option<Closing>,
    notices: VecDeque<Notice>,
    locked_files: Vec<String>,

    job: Option<Job>,
    goals: VecDeque<Goal>,
    /// The one that the job is writing.
    snapshot: Option<Snapshot>,
    loaded: loading::Tally,
    /// What an opening that was only for a look has left to do.
    preparation: Option<job::Plan>,
    snapshots: surveying::OwnSnapshots,

    log: Log,
    replacement: layer_file::Replacement,
    rewrites: History,
    saves: History,
    /// When the last save ended, and `Keyspace::changes` when it began.
    last_save: Option<(Now, u64)>,
    /// The running command has emptied every database.
    has_flushed_all: bool,
    /// The running command is a write or has run one, whether or not that changed anything.
    pub has_run_write: bool,

    pub replicas: Replicas,
    /// A hold may be waiting for them.
    holds_for_replicas: bool,

    /// Clients with held replies, and clients in a command that waits. Some may be gone.
    holders: Vec<ClientId>,
    waiters: Vec<ClientId>,
}

impl Durability {
    pub fn is_loading(&self) -> bool {
        self.phase == Phase::Loading
    }

    /// Whether some commands may have to be refused.
    pub fn restricts(&self) -> bool {
        self.is_troubled()
            || self.saves.error.is_some()
            || matches!(self.phase, Phase::Loading | Phase::Closed)
    }

    fn is_troubled(&self) -> bool {
        self.log.error().is_some() || self.closing.is_some()
    }

    #[inline]
    fn holds_for_log(&self) -> bool {
        self.log.state == LogState::On && !self.is_troubled()
    }

    /// Whether the sweep must leave the data alone.
    pub fn suspends_expiry(&self) -> bool {
        self.is_loading() || self.closing.is_some()
    }

    fn inform(&mut self, text: impl Into<String>) {
        self.notices.push_back(Notice::Info(text.into()));
    }

    fn warn(&mut self, text: impl Into<String>) {
        self.notices.push_back(Notice::Warning(text.into()));
    }
}

impl Engine {
    pub(super) fn admit_to_storage(&self, demands: Demands) -> Outcome {
        if demands.contains(Demands::DATA) && self.durability.is_loading() {
            return Err(LOADING_ERROR);
        }
        if demands.contains(Demands::WRITES) { self.admit_write() } else { Ok(()) }
    }

    /// Refuses a write that could not be kept.
    pub(super) fn admit_write(&self) -> Outcome {
        let (durability, config) = (&self.durability, &self.config.storage);
        let stops = config.stops_writes_on_save_error && !config.save_rules.is_empty();
        if durability.closing.is_some() || durability.phase == Phase::Closed {
            Err(CLOSING_ERROR)
        } else if let Some(error) = durability.log.error() {
            Err(logging::refusal(error))
        } else if stops && durability.saves.error.is_some() {
            Err(SAVE_ERROR)
        } else {
            Ok(())
        }
    }

    pub(super) fn may_hold_replies(&self) -> bool {
        let durability = &self.durability;
        durability.holds_for_log() || self.required_acks() > 0 || durability.has_flushed_all
    }

    /// Refuses new settings that promise what an engine without storage cannot do. The error is the
    /// name of the setting, and the cause.
    pub(super) fn admit_settings(&self, new: &Config) -> Result<(), (&'static str, &'static str)> {
        let (old, new) = (&self.config.storage, &new.storage);
        if self.durability.phase != Phase::InMemory {
            Ok(())
        } else if new.logs == Some(true) && old.logs != new.logs {
            Err(("appendonly", IN_MEMORY))
        } else if !new.save_rules.is_empty() && old.save_rules != new.save_rules {
            Err(("save", IN_MEMORY))
        } else {
            Ok(())
        }
    }

    /// Does what time or the commands since the last call have made due.
    fn advance_storage(&mut self) {
        if self.durability.phase == Phase::Serving && !self.is_looking() {
            self.follow_log_setting();
            if self.durability.log.appender.wants_batch(self.config.storage.sync_policy) {
                self.take_effects();
            }
        }
        while self.durability.job.is_none()
            && let Some(goal) = self.next_goal()
        {
            self.begin(goal);
        }
        self.continue_closing();
    }

    /// For when no job is running. A script that a shutdown has cut short leaves data that no
    /// snapshot may show, and a layer may have the one snapshot that there can be.
    fn may_begin_job(&self) -> bool {
        self.durability.phase == Phase::Serving
            && !self.scripts.is_busy()
            && !self.keyspace.is_snapshotting()
    }

    /// Whether no job runs or waits, so that a snapshot could start now.
    pub(crate) fn is_storage_idle(&self) -> bool {
        let Durability { job, goals, .. } = &self.durability;
        job.is_none() && goals.is_empty() && !self.keyspace.is_snapshotting() && !self.is_looking()
    }

    fn next_goal(&mut self) -> Option<Goal> {
        let is_due = |due_ms: Option<u64>| due_ms.is_some_and(|ms| ms <= self.now.monotonic_ms());
        if !self.may_begin_job() {
            None
        } else if self.is_looking() {
            self.has_to_prepare().then_some(Goal::Prepare)
        } else if is_due(self.rewrite_due_ms()) && self.durability.goals.is_empty() {
            Some(Goal::Rewrite)
        } else if is_due(self.save_due_ms()) && self.durability.goals.is_empty() {
            Some(Goal::BackgroundSave)
        } else {
            self.durability.goals.pop_front()
        }
    }

    /// The monotonic millisecond at which the host has to call, even if nothing else happens.
    pub(super) fn storage_deadline_ms(&self) -> Option<u64> {
        let durability = &self.durability;
        let job = match &durability.job {
            Some(job) => job.has_work().then_some(0),
            None if !self.may_begin_job() => None,
            None if self.is_looking() => self.has_to_prepare().then_some(0),
            None if !durability.goals.is_empty() => Some(0),
            None => self.save_due_ms().into_iter().chain(self.rewrite_due_ms()).min(),
        };
        let log = durability.log.appender.deadline_ms(self.config.storage.sync_policy);
        let closing = durability.closing.as_ref().and_then(|closing| closing.patience_ms);
        earlier(earlier(job, log), earlier(closing, self.wait_deadline_ms()))
    }

    pub(super) fn handle_storage_timeout(&mut self) {
        self.bound_snapshot_backlog();
        self.work_on_job();
        self.settle_replicated_writes();
        self.end_sync_waits();
        if self.durability.closing.as_ref().is_some_and(|closing| closing.patience_ms.is_some()) {
            self.advance_storage();
        }
    }
}
