//! Storing everything again from memory, when somebody has removed or replaced the log's files.
//!
//! It is noticed by the host at an append, by the audit that follows a sync, or by a job's survey.

use super::audit::gone;
use super::folder::Survey;
use super::step::StorageError;
use super::{LogState, STORAGE};
use crate::engine::Engine;

impl Engine {
    /// Gives the log up for a new one. What is left of it is no longer taken for this engine's own.
    pub(super) fn restore_log(&mut self, error: StorageError) {
        self.parts[STORAGE].warn(format!("Writes are refused until all is stored again: {error}"));
        let log = &mut self.parts[STORAGE].log;
        (log.is_stored, log.is_being_restored) = (false, true);
        self.drop_log(LogState::Wanted, Some(error));
    }

    /// Has whatever a job's survey shows to be missing stored again.
    pub(super) fn check_files(&mut self, found: &Survey) {
        self.parts[STORAGE].replacement.restore(&found.dir);
        let log = &self.parts[STORAGE].log;
        let is_intact = self.owns_log(found) && log.appender.has_expected(&found.log_folder);
        if log.state == LogState::On && !is_intact {
            self.restore_log(gone(&self.config.storage.log_folder));
        }
    }

    /// Has an audit come before the effects so far count as synced, even if they were long ago.
    pub(super) fn demand_audit(&mut self) {
        let (offset, log) = (self.effects_offset(), &mut self.parts[STORAGE].log);
        if log.state == LogState::On && log.appender.synced() == offset && !self.script.is_paused()
        {
            // An empty batch, which takes up an offset so that it can be waited for.
            self.keyspace.effects.taken += 1;
            log.appender.push(Vec::new(), self.keyspace.effects.taken);
        }
    }
}
