//! A stream: a log of entries in the order of their IDs, and the consumer groups that read it.
//!
//! The [`Log`] is a queue of packed chunks, found by binary search. A [`Group`] holds IDs only, so
//! an entry can be deleted while it is pending. The two are separate fields so that a group can
//! change while entries are borrowed.

mod chunk;
mod group;
mod id;
mod listpack;
mod log;
mod progress;
#[cfg(test)]
mod tests;
mod trim;

pub use chunk::{Chunk, ChunkLimits, MAX_ENTRY_BYTES, StreamEntry};
pub use group::{Consumer, ConsumerId, Delivery, Group, Groups};
pub use id::{IdText, StreamId};
pub use log::{FrozenLog, Log};
pub use progress::Progress;
pub use trim::{Cut, Threshold, Trim};

#[derive(Clone, Default)]
pub struct Stream<L = Log> {
    pub log: L,
    pub groups: Groups,
}

/// A stream as it was at one moment.
pub type FrozenStream = Stream<FrozenLog>;

impl Stream {
    pub fn freeze(&mut self) -> FrozenStream {
        Stream { log: self.log.freeze(), groups: self.groups.clone() }
    }
}

impl FrozenStream {
    pub fn thaw(self) -> Stream {
        Stream { log: self.log.thaw(), groups: self.groups }
    }
}
