//! Output and clients that wait for storage or for replicas.
//!
//! The parts that store and replicate say how far they have come, in [`Stored`] and [`Replicas`].

mod replicas;
mod replies;
mod suspending;

#[cfg(feature = "links")]
pub use replicas::Acknowledged;
use replicas::Replicas;
pub use replies::{NO_LOG, Pending, Sync, Wait};

use super::{ClientId, Engine};

/// The state of storage, as far as clients feel it. Offsets are in the stream of stored effects.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Stored {
    pub is_loading: bool,
    pub is_closing: bool,
    /// New output waits for the log.
    pub holds_output: bool,
    /// Output may leave that depends on no effect past this.
    pub secured: u64,
    /// The same for the reply to a write. With `None`, every such reply stays.
    pub secured_for_writes: Option<u64>,
    /// `None` without a log.
    pub synced: Option<u64>,
}

#[derive(Default)]
pub struct Holds {
    /// The running command is a write or has run one, whether or not that changed anything.
    pub has_run_write: bool,
    /// What the running command's reply must wait for, once it is written.
    pub next_wait: Option<Wait>,
    pub replicas: Replicas,
    /// A hold may be waiting for them.
    holds_for_replicas: bool,
    /// Clients with held replies, and clients in a command that waits. Some may be gone.
    holders: Vec<ClientId>,
    pub waiters: Vec<ClientId>,
}

impl Stored {
    /// Whether the sweep must leave the data alone.
    pub fn suspends_expiry(&self) -> bool {
        self.is_loading || self.is_closing
    }

    #[inline]
    fn keeps_back(&self, offset: u64, acknowledges_write: bool) -> bool {
        Some(offset) > if acknowledges_write { self.secured_for_writes } else { Some(self.secured) }
    }
}

impl Engine {
    pub(super) fn may_hold_replies(&self) -> bool {
        self.stored.holds_output || self.required_acks() > 0 || self.holds.next_wait.is_some()
    }

    /// The offset at which the stored effects so far end.
    #[inline]
    pub(crate) fn effects_offset(&self) -> u64 {
        let effects = &self.keyspace.effects;
        effects.taken + effects.stored.pending().len() as u64
    }
}
