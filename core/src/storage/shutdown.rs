//! Shutting down: writes are refused from the start, so what is then saved and synced is all there is.

use super::job::Goal;
use super::step::{FinalSave, Notice, StorageError, StorageErrorKind};
use super::{Fallible, LogState, Phase, STORAGE, Storage};
use crate::commands::Error;
use crate::engine::holds::Wait;
use crate::engine::{Engine, Event};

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
        if self.parts[STORAGE].phase == Phase::Closed {
            return;
        }
        let has_rules = !self.config.storage.save_rules.is_empty();
        let saves = self.parts[STORAGE].phase == Phase::Serving
            && (save == FinalSave::Always || save == FinalSave::AsConfigured && has_rules);
        let is_forced = is_forced || save == FinalSave::Never;
        let patience_ms = (awaits_replicas && !self.script.is_paused()).then(|| {
            self.now.monotonic_ms() + self.config.replication.shutdown_timeout_seconds * 1000
        });
        let earlier_rewrites = self.parts[STORAGE].rewrites.begun;
        self.parts[STORAGE].closing =
            Some(Closing { saves, is_forced, patience_ms, has_left_note: false, earlier_rewrites });
        self.holds.replicas.are_awaited |= !self.have_replicas_caught_up();
        self.cancel(&Goal::Open);
        self.cancel(&Goal::BackgroundSave);
        // The rewrite that starts a log is the only way for the data to get there.
        let is_starting = !matches!(self.parts[STORAGE].log.state, LogState::Off | LogState::On);
        let spares_next_opening = self.parts[STORAGE].phase == Phase::Serving
            && self.parts[STORAGE].log.state == LogState::On
            && self.parts[STORAGE].log.error().is_none()
            && !is_forced
            && self.is_slow_to_replay(1);
        if !is_starting && !spares_next_opening || self.script.is_paused() {
            self.cancel(&Goal::Rewrite);
        } else if spares_next_opening && !self.is_pursuing(&Goal::Rewrite) {
            self.schedule(Goal::Rewrite);
        }
        if saves {
            self.request_save();
        }
        self.refresh_gates();
        if self.parts[STORAGE].phase == Phase::InMemory {
            self.continue_closing();
        }
    }

    pub(crate) fn is_shutting_down(&self) -> bool {
        self.parts[STORAGE].closing.is_some() || self.parts[STORAGE].phase == Phase::Closed
    }

    /// False if there was no shutdown to abort.
    pub(super) fn abort_closing(&mut self) -> bool {
        let was_closing = self.parts[STORAGE].closing.is_some();
        if was_closing {
            let cause = "the shutdown was aborted";
            self.end_closing(Err(StorageError::new(StorageErrorKind::Io, "", cause)));
        }
        was_closing
    }

    pub(super) fn continue_closing(&mut self) {
        let (has_caught_up, now_ms) = (self.have_replicas_caught_up(), self.now.monotonic_ms());
        let Storage { closing: Some(closing), job, goals, log, .. } = &mut self.parts[STORAGE]
        else {
            return;
        };
        closing.patience_ms.take_if(|ms| has_caught_up || *ms <= now_ms);
        let Closing { saves, is_forced, patience_ms: None, .. } = *closing else { return };
        if goals.contains(&Goal::Rewrite) && log.state == LogState::On {
            return;
        } else if job.is_none() && !std::mem::replace(&mut closing.has_left_note, true) {
            self.append_closing_note();
            self.demand_audit();
        }
        let storage = &mut self.parts[STORAGE];
        storage.log.appender.sync_soon(self.keyspace.effects.taken);
        let has_jobs = storage.job.is_some() || saves && storage.goals.contains(&Goal::Save);
        if has_jobs || !storage.replacement.is_at_rest() || !storage.log.appender.is_at_rest() {
            return;
        }
        let loss = if saves { storage.saves.error.as_ref() } else { storage.log.error() };
        let outcome = loss.cloned().filter(|_| !is_forced).map_or(Ok(()), Err);
        self.end_closing(outcome);
    }

    fn end_closing(&mut self, outcome: Fallible) {
        self.parts[STORAGE].closing = None;
        if outcome.is_ok() {
            self.abandon_held_replies();
            self.parts[STORAGE].phase = Phase::Closed;
            self.events.push_back(Event::Shutdown);
        } else {
            self.wake_postponed();
        }
        let reply = outcome.clone().map_err(|_| FAILED);
        self.parts[STORAGE].notices.push_back(Notice::Closed(outcome));
        self.refresh_gates();
        self.end_waits(|_, _, wait| (*wait == Wait::Shutdown).then(|| reply.clone()));
    }
}
