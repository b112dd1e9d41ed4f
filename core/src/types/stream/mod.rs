//! A stream: a log of entries in the order of their IDs, the consumer groups that read it, and
//! what its idempotent producers have sent.
//!
//! The [`Log`] is a queue of packed chunks, found by binary search. A [`Group`] holds IDs only, so
//! an entry can be deleted while it is pending. The two are separate fields so that a group can
//! change while entries are borrowed.

mod chunk;
mod group;
mod id;
mod listpack;
mod log;
mod producers;
mod progress;
#[cfg(test)]
mod tests;
mod trim;

pub use chunk::{Chunk, ChunkLimits, MAX_ENTRY_BYTES, StreamEntry};
pub use group::{Consumer, ConsumerId, Delivery, Group, Groups};
pub use id::{IdText, StreamId};
pub use log::{FrozenLog, Log};
pub use producers::{Producers, Retention, Totals, content_name};
pub use progress::Progress;
pub use trim::{Cut, Threshold, Trim};

#[derive(Clone, Default)]
pub struct Stream<L = Log> {
    pub log: L,
    pub groups: Groups,
    pub producers: Producers,
}

impl<L> Stream<L> {
    /// Whether it has had idempotent producers, or has released entries.
    #[inline]
    pub fn needs_redis_8(&self) -> bool {
        self.producers.is_used() || self.groups.has_released()
    }

    /// Forgets its producers, and gives released entries to a consumer with the empty name, which is
    /// how XPENDING shows them anyway.
    pub fn fit_redis_7(&mut self, now_ms: u64) {
        self.producers = Producers::default();
        self.groups.adopt_released(b"", now_ms);
    }
}

/// A stream as it was at one moment.
pub type FrozenStream = Stream<FrozenLog>;

impl Stream {
    pub fn freeze(&mut self) -> FrozenStream {
        let (groups, producers) = (self.groups.clone(), self.producers.clone());
        Stream { log: self.log.freeze(), groups, producers }
    }
}

impl FrozenStream {
    pub fn thaw(self) -> Stream {
        Stream { log: self.log.thaw(), groups: self.groups, producers: self.producers }
    }
}
