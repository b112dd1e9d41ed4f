//! Feeding effects to the log, turning it on and off, and riding out its failures.

use std::io;

use super::STORAGE;
use super::appender::{Appender, Setback};
use super::job::Goal;
use super::step::{Answer, StorageError, Task};
use crate::commands::Error;
use crate::config::storage::SyncPolicy;
use crate::engine::Engine;
use crate::formats::log::{Manifest, Note, seal, seal_around_flushes};
use crate::keyspace::Reader;

#[derive(Clone, Copy, Default, PartialEq)]
pub enum LogState {
    #[default]
    Off,
    /// It should be on, and needs a rewrite to give it a base.
    Wanted,
    /// Effects are appended, but count for nothing until that base is written.
    Starting,
    On,
}

#[derive(Default)]
pub struct Log {
    pub state: LogState,
    pub appender: Appender,
    /// The files of the log, while it is on.
    pub manifest: Manifest,
    /// The folder may hold a log that this engine has loaded or written.
    pub is_stored: bool,
    /// It holds one that this engine has retired.
    pub is_retired: bool,
    /// Its files are gone, and the first try to write them anew has not ended.
    pub is_being_restored: bool,
    /// Why the log is not on, although it should be.
    pub failure: Option<StorageError>,
    /// How often the appender has been abandoned.
    pub drops: u64,
    /// Of all its files, now and after it was last opened or rewritten.
    pub len: u64,
    pub rewritten_len: u64,
    pub is_overgrown: bool,
    /// How much of the effects' `rework_bytes` its base has, or nothing needs.
    pub rework_bytes: u64,
    /// There is a flush among the effects that have not been taken.
    has_flush: bool,
}

impl Log {
    pub fn error(&self) -> Option<&StorageError> {
        self.failure.as_ref().or(self.appender.stall())
    }

    /// As [`Stored::secured`](crate::engine::Stored::secured), and the same for writes.
    pub fn secured(&self, policy: SyncPolicy) -> (u64, Option<u64>) {
        let secured = self.appender.secured(policy);
        match self.error() {
            None => (secured, Some(secured)),
            // After a failure the appender counts for nothing, until there is a new base.
            Some(_) if policy == SyncPolicy::Always || self.is_being_restored => {
                (u64::MAX, self.failure.is_none().then_some(secured))
            }
            Some(_) => (u64::MAX, Some(u64::MAX)),
        }
    }

    /// A rewrite would put what was flushed beyond rescue, so none is to start because of it.
    pub fn note_flush(&mut self, rework_bytes: u64) {
        (self.has_flush, self.is_overgrown, self.rework_bytes) = (true, false, rework_bytes);
    }

    fn is_appending(&self) -> bool {
        matches!(self.state, LogState::Starting | LogState::On)
    }
}

pub fn refusal(error: &StorageError) -> Error {
    Error::new(format!("MISCONF Errors writing to the AOF file: {error}"))
}

impl Engine {
    /// Makes a batch of the effects so far.
    pub(super) fn take_effects(&mut self) {
        let (log, effects) = (&mut self.parts[STORAGE].log, self.keyspace.effects.stored.pending());
        if effects.is_empty() || !log.is_appending() {
            return;
        }
        let (has_flush, mut sealed) = (std::mem::take(&mut log.has_flush), Vec::new());
        if has_flush {
            seal_around_flushes(effects, &mut sealed);
        } else {
            seal(effects, &mut sealed);
        }
        self.keyspace.effects.taken += effects.len() as u64;
        log.len += sealed.len() as u64;
        log.appender.push(sealed, self.keyspace.effects.taken);
        self.keyspace.effects.stored.consume(effects.len());

        let config = &self.config.storage;
        let growth = (log.len - log.rewritten_len).saturating_mul(100) / log.rewritten_len.max(1);
        log.is_overgrown = !has_flush
            && log.len > config.rewrite_min_bytes
            && (1..=growth).contains(&config.rewrite_percentage);
    }

    /// Ends the log with what a snapshot would hold for the layers, if that is anything.
    pub(super) fn append_closing_note(&mut self) {
        if self.parts[STORAGE].log.state != LogState::On || self.script.is_paused() {
            return;
        }
        let fields = self.fields_of_parts();
        if !fields.is_empty() {
            self.take_effects();
            let log = &mut self.parts[STORAGE].log;
            let line = Note::line(log.len, &fields);
            self.keyspace.effects.taken += line.len() as u64;
            log.len += line.len() as u64;
            log.appender.push(line, self.keyspace.effects.taken);
        }
    }

    /// Sends the effects from now on to `file`, which has this length, or nowhere.
    pub(super) fn switch_log_to(&mut self, file: Option<(String, u64)>) {
        self.take_effects();
        // Starting afresh has the next effect name its database, as each file must.
        self.keyspace.effects.set_on(Reader::Storage, false);
        self.keyspace.effects.set_on(Reader::Storage, file.is_some());
        self.parts[STORAGE].log.appender.switch_to(file);
    }

    /// Stops appending at once, and forgets what has not been appended.
    pub(super) fn drop_log(&mut self, state: LogState, failure: Option<StorageError>) {
        let offset = self.effects_offset();
        self.keyspace.effects.set_on(Reader::Storage, false);
        let log = &mut self.parts[STORAGE].log;
        log.appender.abandon(offset);
        log.drops += 1;
        (log.state, log.failure, self.keyspace.effects.taken) = (state, failure, offset);
        self.refresh_gates();
        self.release_replies();
    }

    /// Acts on a change of `appendonly`.
    pub(super) fn follow_log_setting(&mut self) {
        let log = &mut self.parts[STORAGE].log;
        match (self.config.storage.logs == Some(true), log.state) {
            (true, LogState::Off) => log.state = LogState::Wanted,
            (true, _) | (false, LogState::Off) => return,
            (false, LogState::On) if log.error().is_none() => {
                self.switch_log_to(None);
                self.parts[STORAGE].log.state = LogState::Off;
                self.cancel(&Goal::Rewrite);
            }
            (false, _) => {
                self.drop_log(LogState::Off, None);
                self.cancel(&Goal::Rewrite);
            }
        }
        self.refresh_gates();
    }

    /// For a job that has failed or been cancelled. If it was to give the log its first base, what
    /// has been appended is of no use.
    pub(super) fn give_up_starting_log(&mut self, error: Option<&StorageError>) {
        let is_starting =
            matches!(self.parts[STORAGE].log.state, LogState::Wanted | LogState::Starting);
        if is_starting && self.is_pursuing(&Goal::Rewrite) {
            self.drop_log(LogState::Wanted, error.or(self.parts[STORAGE].log.error()).cloned());
        }
    }

    pub(super) fn handle_log_answer(&mut self, task: Task, result: io::Result<Answer>) {
        let log = &mut self.parts[STORAGE].log;
        let was_stalled = log.appender.stall().is_some();
        match log.appender.handle(task, result, self.now.monotonic_ms()) {
            None if was_stalled && log.appender.stall().is_none() => {
                self.parts[STORAGE].inform("The log can be written again");
            }
            None => {}
            Some(Setback::Stalled(error) | Setback::Lost(error) | Setback::Gone(error))
                if !log.is_appending() =>
            {
                let (state, failure) = (log.state, log.failure.take());
                self.parts[STORAGE].warn(format!("The end of the old log is lost: {error}"));
                self.drop_log(state, Some(error));
                self.parts[STORAGE].log.failure = failure;
            }
            Some(Setback::Stalled(error)) => {
                self.parts[STORAGE].warn(format!("Writes are refused until this passes: {error}"));
            }
            Some(Setback::Lost(error)) => {
                self.parts[STORAGE]
                    .warn(format!("Writes are refused until the log is rewritten: {error}"));
                self.drop_log(LogState::Wanted, Some(error));
                self.cancel(&Goal::Rewrite);
            }
            Some(Setback::Gone(error)) => {
                self.restore_log(error);
                self.cancel(&Goal::Rewrite);
            }
        }
        self.refresh_gates();
        self.release_replies();
        self.end_sync_waits();
    }
}
