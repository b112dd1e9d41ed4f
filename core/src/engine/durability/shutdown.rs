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
    /// Until when to wait for replicas that are behind.
    pub patience_ms: Option<u64>,
    has_left_note: bool,
    /// How many had begun before it. A log that has failed to start gets one more try.
    pub earlier_rewrites: u64,
}

impl Engine {
    pub(super) fn begin_closing(
        &mut self,
        save: FinalSave,
        is_forced: bool,
        awaits_replicas: bool,
    ) {
        if self.durability.phase == Phase::Closed {
            return;
        }
        let has_rules = !self.config.storage.save_rules.is_empty();
        let saves = self.durability.phase == Phase::Serving
            && (save == FinalSave::Always || save == FinalSave::AsConfigured && has_rules);
        let is_forced = is_forced || save == FinalSave::Never;
        let patience_ms = (awaits_replicas && !self.scripts.is_busy()).then(|| {
            self.now.monotonic_ms() + self.config.replication.shutdown_timeout_seconds * 1000
        });
        let earlier_rewrites = self.durability.rewrites.begun;
        self.durability.closing =
            Some(Closing { saves, is_forced, patience_ms, has_left_note: false, earlier_rewrites });
        self.durability.replicas.are_awaited |= !self.have_replicas_caught_up();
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
            self.continue_closing();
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
        let (has_caught_up, now_ms) = (self.have_replicas_caught_up(), self.now.monotonic_ms());
        let Some(closing) = &mut self.durability.closing else { return };
        closing.patience_ms.take_if(|ms| has_caught_up || *ms <= now_ms);
        let Closing { saves, is_forced, patience_ms: None, .. } = *closing else { return };
        if self.durability.job.is_none() && !std::mem::replace(&mut closing.has_left_note, true) {
            self.append_closing_note();
            self.demand_audit();
        }
        let durability = &mut self.durability;
        durability.log.appender.sync_soon(durability.log.taken);
        let has_jobs = durability.job.is_some() || saves && durability.goals.contains(&Goal::Save);
        if has_jobs || !durability.replacement.is_at_rest() || !durability.log.appender.is_at_rest()
        {
            return;
        }
        let loss = if saves { durability.saves.error.as_ref() } else { durability.log.error() };
        let outcome = loss.cloned().filter(|_| !is_forced).map_or(Ok(()), Err);
        self.end_closing(outcome);
    }

    fn end_closing(&mut self, outcome: Fallible) {
        self.durability.closing = None;
        if outcome.is_ok() {
            self.abandon_held_replies();
            self.durability.phase = Phase::Closed;
            self.events.push_back(Event::Shutdown);
        }
        let reply = outcome.clone().map_err(|_| FAILED);
        self.durability.notices.push_back(Notice::Closed(outcome));
        self.refresh_gates();
        self.end_waits(|_, _, wait| (*wait == Wait::Shutdown).then(|| reply.clone()));
    }
}
