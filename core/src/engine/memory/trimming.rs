//! Giving memory back to the system, when much more is resident than the data needs.
//!
//! Deletions, or a shift in the sizes of values, leave a few live blocks on many pages. One pass
//! moves the records off such pages, which frees them for blocks of any size. Huge pages make
//! lookups faster, and go back to the system only whole. So if most of what is resident is still
//! not data, a second pass copies every record to new pages, which the allocator takes from its
//! lowest ones. Huge pages are broken up last, and only if much waste is left.
//!
//! A purge of many pages takes tens of milliseconds, so the host does it aside while commands run.
//!
//! Waste that a pass could not reduce is taken as unavoidable, and only more calls for another. So
//! memory that is not the keyspace's cannot keep passes running.

use super::STEP_BYTES;
use crate::engine::client::Client;
use crate::engine::{Allocator, Engine, Purge};
use crate::keyspace::Compaction;

/// New waste is worth a pass once it is more than this, and than a sixteenth of the data.
const MIN_WASTE_BYTES: usize = 4 << 20;
/// Waste is worth breaking huge pages up for once it is more than this, and than an eighth of the
/// data.
const MAX_KEPT_BYTES: usize = 16 << 20;
/// Freeing this much besides the data is a reason for a check.
const MIN_FREED_BYTES: usize = 256 << 10;
/// While the data changes, the resident size is read this often.
const CHECK_MS: u64 = 100;
/// Deletions come in bursts, and the space of a flush is often wanted again at once.
const SHRINKING_CHECK_MS: u64 = 1_000;

#[derive(Clone, Copy, PartialEq)]
enum Pass {
    OffSparsePages,
    ToNewPages,
}

/// A purge that is under way is asked about this often.
const PURGE_POLL_MS: u64 = 2;

#[derive(Clone, Copy)]
enum Stage {
    /// Whole pages that are free need no pass.
    FirstPurge,
    Moving(Pass, Compaction),
    PurgeAfter(Pass),
    LastPurge,
}

#[derive(Default)]
pub(crate) struct Trimming {
    running: Option<Stage>,
    /// Whether there is reason for another check.
    wants_check: bool,
    /// On the monotonic clock.
    next_check_ms: u64,
    /// The data at the last check.
    checked_bytes: usize,
    /// Whether that was more than at the check before.
    is_growing: bool,
    is_shrinking: bool,
    /// The waste at the last check.
    checked_waste_bytes: usize,
    unavoidable_bytes: usize,
}

impl Trimming {
    fn is_check_due(&mut self, used: usize, now_ms: u64) -> bool {
        self.wants_check |= used != self.checked_bytes;
        self.wants_check && now_ms >= self.next_check_ms
    }

    fn note_check(&mut self, used: usize, now_ms: u64) {
        self.is_shrinking = used < self.checked_bytes - self.checked_bytes / 64;
        self.is_growing = used > self.checked_bytes + self.checked_bytes / 512;
        (self.checked_bytes, self.wants_check) = (used, self.is_shrinking || self.is_growing);
        self.next_check_ms = now_ms + if self.is_shrinking { SHRINKING_CHECK_MS } else { CHECK_MS };
    }
}

impl Engine {
    /// A snapshot's buffers would pass for waste, and its slices take a turn's time already.
    fn may_trim(&self) -> bool {
        !self.keyspace.is_snapshotting()
    }

    /// Says that memory has been freed which was not data.
    pub(crate) fn note_freed(&mut self, bytes: usize) {
        self.memory.trimming.wants_check |=
            bytes >= MIN_FREED_BYTES && self.host.allocator.is_some();
    }

    pub(crate) fn trimming_deadline_ms(&self) -> Option<u64> {
        let Trimming { running, wants_check, next_check_ms, .. } = self.memory.trimming;
        let deadline_ms = match running {
            Some(Stage::Moving(..)) => Some(0),
            Some(_) => Some(self.now.monotonic_ms() + PURGE_POLL_MS),
            None => wants_check.then_some(next_check_ms),
        };
        deadline_ms.filter(|_| self.may_trim())
    }

    /// Takes a step, if one is due. `used` is what the data takes now.
    pub(crate) fn trim(&mut self, used: usize) {
        let Some(allocator) = self.host.allocator.filter(|_| self.may_trim()) else { return };
        if (allocator.is_purging)() && self.memory.trimming.running.is_some() {
            return;
        }
        let trimming = &mut self.memory.trimming;
        // Once data goes from under a pass, its work is undone.
        trimming.running.take_if(|_| used < trimming.checked_bytes - trimming.checked_bytes / 8);
        let mut next = match trimming.running {
            Some(stage) => self.advance_trimming(allocator, stage, used),
            None => self.check_waste(allocator, used),
        };
        while let Some(stage) = next.filter(|stage| !matches!(stage, Stage::Moving(..)))
            && !(allocator.is_purging)()
        {
            next = self.advance_trimming(allocator, stage, used);
        }
        self.memory.trimming.running = next;
    }

    fn check_waste(&mut self, allocator: Allocator, used: usize) -> Option<Stage> {
        let (trimming, now_ms) = (&mut self.memory.trimming, self.now.monotonic_ms());
        if !trimming.is_check_due(used, now_ms) {
            return None;
        }
        // If the data shrinks for long, the allocator would purge by itself, and on this thread.
        let has_just_begun_to_shrink = !trimming.is_shrinking;
        trimming.note_check(used, now_ms);
        if trimming.is_shrinking && has_just_begun_to_shrink || !self.has_new_waste(used) {
            return None;
        }
        (allocator.begin_purge)(Purge::KeepingHugePages);
        Some(Stage::FirstPurge)
    }

    fn has_new_waste(&mut self, used: usize) -> bool {
        let waste = self.waste_bytes(used);
        let trimming = &mut self.memory.trimming;
        trimming.checked_waste_bytes = waste;
        trimming.unavoidable_bytes = waste.min(trimming.unavoidable_bytes);
        // Growing data soon uses what tables and buffers have outgrown.
        let bearable = if trimming.is_growing {
            MAX_KEPT_BYTES.max(used / 4)
        } else {
            MIN_WASTE_BYTES.max(used / 16)
        };
        waste - trimming.unavoidable_bytes > bearable
    }

    /// If `stage` is a purge, that has ended.
    fn advance_trimming(
        &mut self,
        allocator: Allocator,
        stage: Stage,
        used: usize,
    ) -> Option<Stage> {
        match stage {
            Stage::FirstPurge => (!self.memory.trimming.is_shrinking && self.has_new_waste(used))
                .then(|| Stage::Moving(Pass::OffSparsePages, Compaction::default())),
            Stage::Moving(pass, at) => Some(match self.continue_pass(allocator, pass, at) {
                Some(at) => Stage::Moving(pass, at),
                None => {
                    (allocator.begin_purge)(Purge::KeepingHugePages);
                    Stage::PurgeAfter(pass)
                }
            }),
            Stage::PurgeAfter(pass) => {
                let waste = self.waste_bytes(used);
                // With more waste than data, the copies fit in memory that is resident already.
                if pass == Pass::OffSparsePages && waste > used + MAX_KEPT_BYTES {
                    return Some(Stage::Moving(Pass::ToNewPages, Compaction::default()));
                }
                if waste > MAX_KEPT_BYTES.max(used / 8) {
                    (allocator.begin_purge)(Purge::Everything);
                }
                Some(Stage::LastPurge)
            }
            Stage::LastPurge => {
                // Under load the waste at the end includes some that is new, so that at the start counts.
                let waste_before = self.memory.trimming.checked_waste_bytes;
                if self.waste_bytes(used) + MIN_WASTE_BYTES > waste_before {
                    self.memory.trimming.unavoidable_bytes = waste_before;
                }
                None
            }
        }
    }

    fn continue_pass(
        &mut self,
        allocator: Allocator,
        pass: Pass,
        at: Compaction,
    ) -> Option<Compaction> {
        let must_move = match pass {
            Pass::OffSparsePages => allocator.is_page_sparse,
            Pass::ToNewPages => |_| true,
        };
        let mut next = None;
        let mut step = || next = self.keyspace.compact(at, STEP_BYTES, must_move);
        match pass {
            Pass::OffSparsePages => step(),
            Pass::ToNewPages => (allocator.on_new_pages)(&mut step),
        }
        next
    }

    /// What is resident and is neither data nor a client's. Zero where the system does not say.
    fn waste_bytes(&self, used: usize) -> usize {
        let resident = self.host.facts().resident_bytes.and_then(|bytes| bytes.try_into().ok());
        let clients: usize = self.clients.iter().map(Client::heap_bytes).sum();
        resident.map_or(0, |resident: usize| resident.saturating_sub(used + clients))
    }
}
