//! Keeping the data in a host's storage: see [`Engine::open_storage`].
//!
//! Two things go on at once. The log takes the effects of each turn and appends them, while the
//! replies that depend on them are held. And one job at a time works through a plan in the
//! background: opening, checking, a save, a rewrite, an export.
//!
//! A log holds all that the snapshot does which its manifest names. So a snapshot counts only once
//! the manifest names it or, if the log is not being written, once it has retired the log.

mod appender;
mod audit;
mod checking;
mod commands;
mod displacing;
mod folder;
#[cfg(feature = "links")]
mod following;
mod host;
mod info;
mod job;
mod loading;
mod logging;
mod looking;
mod moving;
mod opening;
mod part_file;
mod precedence;
mod restoring;
mod rewriting;
mod saving;
mod shutdown;
pub(crate) mod step;
mod surveying;
mod waiting;

use std::collections::VecDeque;

use job::{Goal, Job};
use logging::{Log, LogState};
use shutdown::Closing;

use crate::commands::spec::Family;
use crate::commands::{Error, Outcome};
use crate::config::Config;
use crate::engine::timers::earlier;
use crate::engine::{Demands, Engine, Gate, Now, Origin, Part, Request, Slot, Stored, Timer};
use crate::formats::rdb::write::Snapshot;
pub use step::*;

pub(crate) static PART: Part = Part {
    commands: &[(Family::Server, commands::ROWS), (Family::Generic, commands::WAIT_ROWS)],
    state: Some(|_| Box::new(Storage::default())),
    gate: Some(Gate {
        is_raised: |engine| engine.parts[STORAGE].restricts(),
        admit: Engine::admit_to_storage,
    }),
    timer: Some(Timer {
        deadline_ms: Engine::storage_deadline_ms,
        work: Engine::handle_storage_timeout,
    }),
    report: |engine, section, add| {
        if section == "Persistence" {
            engine.report_persistence(add);
        }
    },
    note_flush: Engine::store_flush,
    stored: Some(Engine::stored_state),
    ..Part::NONE
};

const STORAGE: Slot<Storage> = Slot::NEW;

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
struct Storage {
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
    replacement: part_file::Replacement,
    rewrites: History,
    saves: History,
    /// When the last save ended, and `Keyspace::changes` when it began.
    last_save: Option<(Now, u64)>,
}

impl Storage {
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

    fn inform(&mut self, text: impl Into<String>) {
        self.notices.push_back(Notice::Info(text.into()));
    }

    fn warn(&mut self, text: impl Into<String>) {
        self.notices.push_back(Notice::Warning(text.into()));
    }
}

impl Engine {
    fn stored_state(&self) -> Stored {
        let storage = &self.parts[STORAGE];
        let (secured, secured_for_writes) = storage.log.secured(self.config.storage.sync_policy);
        let is_on = storage.log.state == LogState::On;
        Stored {
            is_loading: storage.is_loading(),
            is_closing: storage.closing.is_some(),
            holds_output: is_on && !storage.is_troubled(),
            secured,
            secured_for_writes,
            synced: is_on.then(|| storage.log.appender.synced()),
        }
    }

    fn admit_to_storage(&self, request: &Request) -> Outcome {
        let &Request { origin, command, demands, .. } = request;
        if origin == Origin::Retry {
            // What has fed the blocked command was let in.
            return Ok(());
        }
        if demands.contains(Demands::DATA) && self.parts[STORAGE].is_loading() {
            return Err(LOADING_ERROR);
        }
        if !demands.contains(Demands::WRITES) {
            return Ok(());
        }
        let makes_room = self.host.flushes_when_full && command.name() == "flushall";
        self.admit_write().or_else(|refusal| {
            if makes_room && refusal != CLOSING_ERROR { Ok(()) } else { Err(refusal) }
        })
    }

    /// Refuses a write that could not be kept.
    pub(crate) fn admit_write(&self) -> Outcome {
        let (storage, config) = (&self.parts[STORAGE], &self.config.storage);
        let stops = config.stops_writes_on_save_error && !config.save_rules.is_empty();
        if storage.closing.is_some() || storage.phase == Phase::Closed {
            Err(CLOSING_ERROR)
        } else if let Some(error) = storage.log.error() {
            Err(logging::refusal(error))
        } else if stops && storage.saves.error.is_some() {
            Err(SAVE_ERROR)
        } else {
            Ok(())
        }
    }

    /// Refuses new settings that promise what an engine without storage cannot do. The error is the
    /// name of the setting, and the cause.
    pub(crate) fn admit_settings(&self, new: &Config) -> Result<(), (&'static str, &'static str)> {
        let (old, new) = (&self.config.storage, &new.storage);
        if self.parts[STORAGE].phase != Phase::InMemory {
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
        if self.parts[STORAGE].phase == Phase::Serving && !self.is_looking() {
            self.follow_log_setting();
            if self.parts[STORAGE].log.appender.wants_batch(self.config.storage.sync_policy) {
                self.take_effects();
            }
        }
        while self.parts[STORAGE].job.is_none()
            && let Some(goal) = self.next_goal()
        {
            self.begin(goal);
        }
        self.continue_closing();
    }

    /// For when no job is running. A script that a shutdown has cut short leaves data that no
    /// snapshot may show, and a layer may have the one snapshot that there can be.
    fn may_begin_job(&self) -> bool {
        self.parts[STORAGE].phase == Phase::Serving
            && !self.script.is_paused()
            && !self.keyspace.is_snapshotting()
    }

    /// Whether no job runs or waits, so that a snapshot could start now.
    pub(crate) fn is_storage_idle(&self) -> bool {
        let Storage { job, goals, .. } = &self.parts[STORAGE];
        job.is_none() && goals.is_empty() && !self.keyspace.is_snapshotting() && !self.is_looking()
    }

    fn next_goal(&mut self) -> Option<Goal> {
        let is_due = |due_ms: Option<u64>| due_ms.is_some_and(|ms| ms <= self.now.monotonic_ms());
        if !self.may_begin_job() {
            None
        } else if self.is_looking() {
            self.has_to_prepare().then_some(Goal::Prepare)
        } else if is_due(self.rewrite_due_ms()) && self.parts[STORAGE].goals.is_empty() {
            Some(Goal::Rewrite)
        } else if is_due(self.save_due_ms()) && self.parts[STORAGE].goals.is_empty() {
            Some(Goal::BackgroundSave)
        } else {
            self.parts[STORAGE].goals.pop_front()
        }
    }

    /// The monotonic millisecond at which the host has to call, even if nothing else happens.
    fn storage_deadline_ms(&self) -> Option<u64> {
        let storage = &self.parts[STORAGE];
        if storage.phase == Phase::InMemory && storage.closing.is_none() {
            // A host in WebAssembly asks after every call.
            return None;
        }
        let job = match &storage.job {
            Some(job) => job.has_work().then_some(0),
            None if !self.may_begin_job() => None,
            None if self.is_looking() => self.has_to_prepare().then_some(0),
            None if !storage.goals.is_empty() => Some(0),
            None => self.save_due_ms().into_iter().chain(self.rewrite_due_ms()).min(),
        };
        let log = storage.log.appender.deadline_ms(self.config.storage.sync_policy);
        let closing = storage.closing.as_ref().and_then(|closing| closing.patience_ms);
        earlier(earlier(job, log), closing)
    }

    fn handle_storage_timeout(&mut self) {
        self.bound_snapshot_backlog();
        self.work_on_job();
        if self.parts[STORAGE].closing.as_ref().is_some_and(|closing| closing.patience_ms.is_some())
        {
            self.advance_storage();
        }
    }
}
