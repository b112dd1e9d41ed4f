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
pub use log::Log;
pub use progress::Progress;
pub use trim::{Cut, Threshold, Trim};

#[derive(Clone, Default)]
pub struct Stream {
    pub log: Log,
    pub groups: Groups,
}

impl Stream {
    /// Lets clones share the chunks and the groups.
    pub fn share(&mut self) {
        self.log.share();
        self.groups.share();
    }
}
