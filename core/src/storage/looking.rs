//! Opening a folder for a look, which leaves it as it is unless a write comes.
//!
//! What an opening would change is put off, and writes are paused, so nothing expires either. The
//! first request that meets the pause has the opening finished, and then runs.

use super::job::{Goal, Plan};
use super::{Fallible, LogState, STORAGE};
use crate::engine::Engine;
use crate::engine::pause::{Cause, Scope};

impl Engine {
    pub(super) fn put_off(&mut self, preparation: Plan) {
        self.parts[STORAGE].preparation = Some(preparation);
        self.pause(Cause::Look, Scope::Writes, u64::MAX);
    }

    /// Whether the folder has yet to be made ready for writes.
    pub(super) fn is_looking(&self) -> bool {
        self.parts[STORAGE].preparation.is_some() || self.is_pursuing(&Goal::Prepare)
    }

    pub(super) fn has_to_prepare(&self) -> bool {
        let storage = &self.parts[STORAGE];
        storage.preparation.is_some()
            && (self.pauses.has_postponed()
                || !storage.goals.is_empty()
                || !self.holds.waiters.is_empty() && storage.closing.is_none()
                || self.is_replica())
    }

    pub(super) fn plan_preparation(&mut self) -> Plan {
        self.parts[STORAGE].preparation.take().unwrap_or_default()
    }

    pub(super) fn end_preparation(&mut self, outcome: Fallible) {
        if let Err(error) = outcome {
            self.parts[STORAGE].warn(format!("Writes are refused until there is a log: {error}"));
            self.drop_log(LogState::Wanted, Some(error));
        }
        self.unpause(Cause::Look);
        self.end_sync_waits();
    }
}
