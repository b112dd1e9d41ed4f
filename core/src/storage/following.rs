//! What a replica needs of storage: taking a primary's data whole, and knowing how much would outlive
//! a restart.

use super::job::Goal;
use super::step::StorageError;
use super::{LogState, Phase, STORAGE};
use crate::commands::Outcome;
use crate::engine::Engine;
use crate::keyspace::Keyspace;

/// Offsets of the log.
pub struct LogProgress {
    /// Where the effects so far end.
    pub written: u64,
    /// As far as a reply could leave. `None` while a restart would find none of the data.
    pub secured: Option<u64>,
    /// `None` without a log.
    pub synced: Option<u64>,
}

impl Engine {
    /// Whether the data is loaded and whole, and not about to be left as it is.
    pub(crate) fn is_in_service(&self) -> bool {
        matches!(self.parts[STORAGE].phase, Phase::InMemory | Phase::Serving)
            && self.parts[STORAGE].closing.is_none()
            && !self.script.is_paused()
    }

    pub(crate) fn log_progress(&self) -> LogProgress {
        let (log, policy) = (&self.parts[STORAGE].log, self.config.storage.sync_policy);
        let written = self.effects_offset();
        let (secured, synced) = match log.state {
            LogState::On => (Some(log.appender.secured(policy)), Some(log.appender.synced())),
            LogState::Off => (Some(written), None),
            LogState::Wanted | LogState::Starting => (None, None),
        };
        LogProgress { written, secured, synced }
    }

    /// Why effects are piling up in memory, if they are.
    pub(crate) fn log_stall(&self) -> Option<&StorageError> {
        self.parts[STORAGE].log.appender.stall()
    }

    /// Puts a primary's data in place of all that is here. After an error nothing has changed.
    pub(crate) fn replace_data(&mut self, data: Keyspace, libraries: &[Vec<u8>]) -> Outcome {
        self.load_libraries(&libraries.iter().map(Vec::as_slice).collect::<Vec<_>>(), true)?;
        self.keyspace.replace_databases(data, &self.config);
        if self.parts[STORAGE].phase == Phase::Serving {
            // What is stored stays, whole, until the new data is stored too.
            self.cancel(&Goal::BackgroundSave);
            if self.parts[STORAGE].log.state != LogState::Off {
                self.drop_log(LogState::Wanted, None);
                self.cancel(&Goal::Rewrite);
                self.refresh_gates();
            } else if !self.config.storage.save_rules.is_empty() {
                self.schedule(Goal::BackgroundSave);
            }
        }
        self.serve_ready_keys();
        Ok(())
    }
}
