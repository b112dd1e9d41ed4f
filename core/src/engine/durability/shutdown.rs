//! Shutting down: writes are refused from the start, so what is then saved and synced is all there is.

use super::job::Goal;
use super::replies::Wait;
use super::{Fallible, LogState, Phase};
use crate::commands::Error;
use crate::engine::{Engine, Event};
use crate::persistence::step::{FinalSave, Notice, StorageError, StorageErrorKind};

const FAILED: Error = Error::fixed("ERR Errors trying to SHUTDOWN. Check logs.");

pub struct Closing {
    saves: bool,
    /// Go even if data is lost by it.
    is_forced: bool,
}

impl Engine {
    pub(super) fn begin_closing(&mut self, save: FinalSave, is_forced: bool) {
        if self.durability.phase == Phase::Closed {
            return;
        }
        let has_rules = !self.config.storage.save_rules.is_empty();
        let saves = self.durability.phase == Phase::Serving
            && (save == FinalSave::Always || save == FinalSave::AsConfigured && has_rules);
        let is_forced = is_forced || save == FinalSave::Never;
        self.durability.closing = Some(Closing { saves, is_forced });
        self.cancel(&Goal::Open);
        self.cancel(&Goal::BackgroundSave);
        // The rewrite that starts a log is the only way for the data to get there.
        let is_starting = !matches!(self.durability.log.state, LogState::Off | LogState::On);
        if !is_starting || self.scripts.is_busy() {
            self.cancel(&Goal::Rewrite);
        }
        if saves {
            self.request_save();
        }
        self.refresh_gates();
        if self.durability.phase == Phase::InMemory {
            self.end_closing(Ok(()));
        }
    }

    /// False if there was no shutdown to abort.
    pub(super) fn abort_closing(&mut self) -> bool {
        let was_closing = self.durability.closing.is_some();
        if was_closing {
            let cause = "the shutdown was aborted";
            self.end_closing(Err(StorageError::new(StorageErrorKind::Io, "", cause)));
        }
        was_closing
    }

    pub(super) fn continue_closing(&mut self) {
        let Some(Closing { saves, is_forced }) = self.durability.closing else { return };
        let durability = &mut self.durability;
        durability.log.appender.sync_soon(durability.log.taken);
        if durability.job.is_some() || !durability.log.appender.is_at_rest() {
            return;
        }
        // A stalled append is no loss, for its writes were never acknowledged.
        let loss = if saves { &durability.saves.error } else { &durability.log.failure };
        let outcome = loss.clone().filter(|_| !is_forced).map_or(Ok(()), Err);
        self.end_closing(outcome);
    }

    fn end_closing(&mut self, outcome: Fallible) {
        self.durability.closing = None;
        if outcome.is_ok() {
            self.refuse_held_writes(&FAILED);
            self.durability.phase = Phase::Closed;
            self.events.push_back(Event::Shutdown);
        }
        let reply = outcome.clone().map_err(|_| FAILED);
        self.durability.notices.push_back(Notice::Closed(outcome));
        self.refresh_gates();
        self.end_waits(|_, wait| (*wait == Wait::Shutdown).then(|| reply.clone()));
    }
}
