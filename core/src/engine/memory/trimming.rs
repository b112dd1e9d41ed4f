//! Giving memory back to the system after much of the data has gone.
//!
//! A pass copies what is left, which is at most twice what was freed, so its cost stays in
//! proportion to the deletions that called for it.

use super::STEP_BYTES;
use crate::engine::Engine;
use crate::keyspace::Compaction;

/// Less than this is not worth a pass.
const MIN_FREED_BYTES: usize = 4 << 20;
/// Deletions come in bursts, and the space of a flush is often wanted again at once.
const DELAY_MS: u64 = 1_000;

#[derive(Default)]
pub(super) struct Trimming {
    /// The most data since the last pass.
    high_bytes: usize,
    /// When the next step is due, on the monotonic clock, and where it starts.
    next: Option<(u64, Option<Compaction>)>,
}

impl Trimming {
    pub fn deadline_ms(&self) -> Option<u64> {
        self.next.map(|(deadline_ms, _)| deadline_ms)
    }
}

impl Engine {
    /// Takes a step, if one is due. `used` is what the data takes now.
    pub(super) fn trim(&mut self, used: usize) {
        let Some(allocator) = self.host.allocator else { return };
        let (Trimming { high_bytes, next }, now_ms) =
            (&mut self.memory.trimming, self.now.monotonic_ms());
        *high_bytes = used.max(*high_bytes);
        let is_sparse = *high_bytes - used > MIN_FREED_BYTES.max(used / 2);
        *next = match *next {
            None => is_sparse.then_some((now_ms + DELAY_MS, None)),
            Some((deadline_ms, _)) if now_ms < deadline_ms => return,
            Some((_, None)) if !is_sparse => None,
            Some((_, None)) => {
                *high_bytes = used;
                Some((now_ms, Some(Compaction::default())))
            }
            Some((_, Some(at))) => match self.keyspace.compact(at, STEP_BYTES) {
                Some(at) => Some((now_ms, Some(at))),
                None => {
                    (allocator.purge)();
                    is_sparse.then_some((now_ms + DELAY_MS, None))
                }
            },
        };
    }
}
