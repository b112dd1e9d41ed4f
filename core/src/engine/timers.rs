//! Work that is due with time alone: timeouts and the expiry sweep.

use std::time::Duration;

use super::Engine;

/// One step of the sweep reads about this many records, which takes well under a millisecond.
const SWEEP_BUDGET: usize = 4_096;
/// The rest after a step that left work but found little to expire. It caps the sweep at a few
/// percent of a core while deadlines are spread thinly over many keys.
const SHORT_REST_MS: u64 = 2;
/// The rest after a step that finished, so that close deadlines are swept together.
const LONG_REST_MS: u64 = 50;

/// A host asks for the timeout after every call, and a build for size does not inline iterators.
#[inline(always)]
pub(crate) fn earlier<T: Ord>(one: Option<T>, other: Option<T>) -> Option<T> {
    match (one, other) {
        (Some(one), Some(other)) => Some(one.min(other)),
        (only, None) | (None, only) => only,
    }
}

impl Engine {
    /// How long the host may wait before [`Engine::handle_timeout`]. `None` is for ever: an idle
    /// engine needs no ticks.
    pub fn poll_timeout(&self) -> Option<Duration> {
        if self.is_tracking_behind() || !self.blocked.woken.is_empty() || self.has_returns_due() {
            return Some(Duration::ZERO);
        }
        let wait_us = earlier(self.blocked.next_deadline_us(), self.next_retry_us());
        let timeout_us = earlier(wait_us, self.pauses.next_deadline_us());
        let until_timeout = earlier(timeout_us, self.limits_deadline_us())
            .map(|us| Duration::from_micros(us.saturating_sub(self.now.monotonic_us())));
        let deadline_ms = earlier(self.wait_deadline_ms(), self.parts_deadline_ms());
        let until_deadline = earlier(deadline_ms, self.memory_deadline_ms())
            .map(|ms| ms.saturating_sub(self.now.monotonic_ms()));
        let until_other = earlier(until_deadline, self.ms_until_sweep());
        earlier(until_timeout, until_other.map(Duration::from_millis))
    }

    fn ms_until_sweep(&self) -> Option<u64> {
        if self.script.is_paused() {
            // A deadline may be the work of a script that a shutdown has cut short.
            return None;
        }
        if !self.sweeps || self.pauses.scope.is_some() || self.stored.suspends_expiry() {
            return None;
        }
        let until_due = (self.keyspace.deadline_hint()? + 1).saturating_sub(self.now.unix_ms());
        Some(until_due.max(self.next_sweep_ms.saturating_sub(self.now.monotonic_ms())))
    }

    /// Does whatever is due, in a short step. It may be called at any time.
    pub fn handle_timeout(&mut self) {
        self.end_due_pauses();
        self.make_due_returns();
        self.time_out_waits();
        self.handle_memory_timeout();
        self.work_on_parts();
        self.settle_replicated_writes();
        self.end_sync_waits();
        if self.ms_until_sweep() == Some(0) {
            self.timed("expire-cycle", Self::sweep);
        }
        if self.has_observers() {
            self.settle_tracking(None);
        }
        self.enforce_time_limits();
        self.resume_waiters();
    }

    fn sweep(&mut self) {
        let step = self.keyspace.sweep(&self.config, SWEEP_BUDGET);
        let rest_ms = match step.examined {
            ..SWEEP_BUDGET => LONG_REST_MS,
            examined if step.expired * 10 < examined => SHORT_REST_MS,
            _ => 0,
        };
        self.next_sweep_ms = self.now.monotonic_ms() + rest_ms;
        self.serve_ready_keys();
    }
}
