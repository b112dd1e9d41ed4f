//! Giving memory back to the system, when much more is resident than the data needs.
//!
//! Deletions, or a shift in the sizes of values, leave a few live blocks on many pages. One pass
//! moves the records off such pages, which frees them for blocks of any size. Huge pages make
//! lookups faster, and go back to the system only whole. So if most of what is resident is still
//! not data, a second pass copies every record to new pages, which the allocator takes from its
//! lowest ones. Huge pages are broken up last, and only if much waste is left.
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

#[derive(Default)]
pub(crate) struct Trimming {
    running: Option<(Pass, Compaction)>,
    /// Whether there is reason for another check.
    wants_check: bool,
    /// On the monotonic clock.
    next_check_ms: u64,
    /// The data at the last check.
    checked_bytes: usize,
    /// Whether that was more than at the check before.
    is_growing: bool,
    /// The waste at the last check.
    checked_waste_bytes: usize,
    unavoidable_bytes: usize,
}

impl Trimming {
    /// Whether to check now. If so, it counts as done.
    fn takes_check(&mut self, used: usize, now_ms: u64) -> bool {
        self.wants_check |= used != self.checked_bytes;
        if !self.wants_check || now_ms < self.next_check_ms {
            return false;
        }
        let is_shrinking = used < self.checked_bytes - self.checked_bytes / 64;
        self.is_growing = used > self.checked_bytes + self.checked_bytes / 512;
        (self.checked_bytes, self.wants_check) = (used, is_shrinking || self.is_growing);
        self.next_check_ms = now_ms + if is_shrinking { SHRINKING_CHECK_MS } else { CHECK_MS };
        !is_shrinking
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
        running.map(|_| 0).or(wants_check.then_some(next_check_ms)).filter(|_| self.may_trim())
    }

    /// Takes a step, if one is due. `used` is what the data takes now.
    pub(crate) fn trim(&mut self, used: usize) {
        let Some(allocator) = self.host.allocator.filter(|_| self.may_trim()) else { return };
        let trimming = &mut self.memory.trimming;
        // Once data goes from under a pass, its work is undone, and its last purge would be a long one.
        trimming.running.take_if(|_| used < trimming.checked_bytes - trimming.checked_bytes / 8);
        if let Some((pass, at)) = trimming.running {
            self.memory.trimming.running = self.continue_pass(allocator, pass, at, used);
        } else if self.memory.trimming.takes_check(used, self.now.monotonic_ms()) {
            if !self.has_new_waste(used) {
                return;
            }
            // Whole pages that are free need no pass.
            (allocator.purge)(Purge::KeepingHugePages);
            if self.has_new_waste(used) {
                self.memory.trimming.running = Some((Pass::OffSparsePages, Compaction::default()));
            }
        }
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

    fn continue_pass(
        &mut self,
        allocator: Allocator,
        pass: Pass,
        at: Compaction,
        used: usize,
    ) -> Option<(Pass, Compaction)> {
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
        if let Some(at) = next {
            return Some((pass, at));
        }
        (allocator.purge)(Purge::KeepingHugePages);
        let waste = self.waste_bytes(used);
        // With more waste than data, the copies fit in memory that is resident already.
        if pass == Pass::OffSparsePages && waste > used + MAX_KEPT_BYTES {
            return Some((Pass::ToNewPages, Compaction::default()));
        }
        if waste > MAX_KEPT_BYTES.max(used / 8) {
            (allocator.purge)(Purge::Everything);
        }
        // Under load the waste at the end includes some that is new, so that at the start counts.
        let waste_before = self.memory.trimming.checked_waste_bytes;
        if self.waste_bytes(used) + MIN_WASTE_BYTES > waste_before {
            self.memory.trimming.unavoidable_bytes = waste_before;
        }
        None
    }

    /// What is resident and is neither data nor a client's. Zero where the system does not say.
    fn waste_bytes(&self, used: usize) -> usize {
        let resident = self.host.facts().resident_bytes.and_then(|bytes| bytes.try_into().ok());
        let clients: usize = self.clients.iter().map(Client::heap_bytes).sum();
        resident.map_or(0, |resident: usize| resident.saturating_sub(used + clients))
    }
}
