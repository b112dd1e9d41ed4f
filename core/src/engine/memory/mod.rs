//! Keeping within `maxmemory`, and freeing garbage, in steps short enough to hold nobody up.
//!
//! The limit covers the data. It leaves out clients' buffers, which have limits of their own, so a
//! stalled reader cannot empty the cache.
//!
//! Room is made before each command. When there is much to do, as after the limit is lowered,
//! timers do it a step at a time, and a command only makes up for what earlier ones have added.
//! So neither data nor garbage can outgrow the steps, even under a host that runs no timers.

mod spare;
mod trimming;

use std::cell::Cell;

pub use spare::Spare;

use super::Engine;
use super::gate::{Demands, Origin, Request};
use crate::commands::{Error, Outcome};
use crate::config::memory::Policy;
use crate::keyspace::Database;

pub const OVER_LIMIT: Error =
    Error::fixed("OOM command not allowed when used memory > 'maxmemory'.");
/// EXEC has been refused for any other, so this is a script whose flags were not known then.
const SCRIPT_OVER_LIMIT: Error = Error::fixed(
    "OOM allow-oom flag is not set on the script, can not run it when used memory > 'maxmemory'",
);

/// A step evicts this many keys, or frees this much garbage, in well under a millisecond.
const STEP_KEYS: usize = 512;
const STEP_BYTES: usize = 256 << 10;
/// What a command frees beyond its share, so that the work ends even if no timer runs.
const COMMAND_BYTES: usize = 256;

#[derive(Default)]
pub struct Memory {
    /// The running command began over the limit, with nothing left to evict.
    is_exhausted: bool,
    /// A step ended over the limit, so the next is due.
    is_behind: bool,
    /// The limit and policy that were last enforced.
    enforced: (usize, Policy),
    /// While behind, what counted against the limit after the last eviction.
    level: usize,
    /// Sampled at each turn of the host's loop, and by each report.
    peak_bytes: Cell<usize>,
    trimming: trimming::Trimming,
}

impl Memory {
    pub(crate) fn note_peak(&self, used: usize) -> usize {
        self.peak_bytes.update(|peak| peak.max(used));
        self.peak_bytes.get()
    }
}

impl Engine {
    /// Whether keys are this engine's to remove just now. If not, no command is refused for memory.
    pub(crate) fn may_remove_keys(&self) -> bool {
        self.pauses.scope.is_none() && !self.is_replica() && !self.stored.suspends_expiry()
    }

    /// The memory that an engine has with no keys and no clients.
    pub(crate) fn base_bytes(&self) -> usize {
        size_of::<Self>() + self.config.databases * size_of::<Database>()
    }

    pub(crate) fn counted_bytes(&self) -> usize {
        self.base_bytes() + self.keyspace.data_bytes()
    }

    /// Whether a request would find nothing to evict.
    #[inline]
    pub(crate) fn is_within_memory_limit(&self) -> bool {
        self.counted_bytes() <= self.config.memory.limit
    }

    /// Makes room for a client's request, and refuses any that needs some if there is none.
    ///
    /// Within a transaction or a script, memory counts as it was at the start.
    pub(crate) fn admit_to_memory(&mut self, request: &Request) -> Outcome {
        if request.origin == Origin::Client {
            self.make_room(if self.memory.is_behind { 0 } else { STEP_KEYS });
        }
        if !self.is_out_of_memory() || !request.demands.contains(Demands::GROWS) {
            return Ok(());
        }
        Err(if request.origin == Origin::Exec { SCRIPT_OVER_LIMIT } else { OVER_LIMIT })
    }

    /// As it was when the outermost command began, unless that has set another limit.
    pub(crate) fn is_out_of_memory(&self) -> bool {
        self.memory.is_exhausted && self.memory.enforced.0 == self.config.memory.limit
    }

    /// To be called for each request.
    #[inline]
    pub(crate) fn free_share_of_garbage(&mut self) {
        if self.keyspace.garbage.bytes() != 0 {
            self.free_garbage(COMMAND_BYTES);
        }
    }

    /// Evicts up to `budget` keys, and beyond that only what has been added since the last time.
    fn make_room(&mut self, mut budget: usize) {
        let (limit, policy) = (self.config.memory.limit, self.config.memory.policy);
        let mut used = self.counted_bytes();
        if self.memory.enforced != (limit, policy) {
            (self.memory.enforced, self.memory.level) = ((limit, policy), used);
        }
        (self.memory.is_exhausted, self.memory.is_behind) = (false, false);
        if limit == 0 || used <= limit || !self.may_remove_keys() {
            self.memory.level = usize::MAX;
            return;
        }
        self.memory.note_peak(used);
        while used > limit {
            if budget == 0 && used.saturating_add(COMMAND_BYTES) <= self.memory.level {
                self.memory.is_behind = true;
                break;
            }
            if !self.keyspace.evict(&self.config) {
                self.memory.is_exhausted = true;
                break;
            }
            self.follow_changes();
            (used, budget) = (self.counted_bytes(), budget.saturating_sub(1));
        }
        self.memory.level = if self.memory.is_behind { used } else { usize::MAX };
        self.publish_notifications(None);
        self.serve_ready_keys();
    }

    #[inline(never)]
    pub(crate) fn free_garbage(&mut self, budget: usize) {
        if self.keyspace.garbage.bytes() == 0 {
            return;
        }
        self.memory.note_peak(self.counted_bytes() + self.keyspace.garbage.bytes());
        self.keyspace.free_garbage(budget);
    }

    /// When [`Engine::handle_memory_timeout`] is next due, on the monotonic clock.
    pub(crate) fn memory_deadline_ms(&self) -> Option<u64> {
        if self.is_memory_step_due() { Some(0) } else { self.trimming_deadline_ms() }
    }

    fn is_memory_step_due(&self) -> bool {
        let limits = (self.config.memory.limit, self.config.memory.policy);
        let has_work = self.memory.is_behind || self.memory.enforced != limits;
        (has_work || self.keyspace.garbage.bytes() != 0) && !self.script.is_paused()
    }

    pub(crate) fn handle_memory_timeout(&mut self) {
        if self.is_memory_step_due() {
            self.timed("eviction-cycle", |engine| engine.make_room(STEP_KEYS));
            self.free_garbage(STEP_BYTES);
        }
        let used = self.counted_bytes() + self.keyspace.garbage.bytes();
        self.memory.note_peak(used);
        self.trim(used);
    }
}
