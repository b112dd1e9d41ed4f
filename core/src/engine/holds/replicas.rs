//! How far replicas have come, as held replies, WAIT and a shutdown need to know it.
//!
//! The replication layer keeps this current. Without it, there are never any.

use crate::engine::Engine;
use crate::types::sorting::Sorting;

/// Offsets in the stream. One that a replica has not reported is `None`.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Acknowledged {
    pub applied: Option<u64>,
    /// To the replica's log.
    pub synced: Option<u64>,
}

#[derive(Default)]
pub struct Replicas {
    /// One for each that is online, the furthest first.
    acknowledged: Vec<Acknowledged>,
    /// The offset of the first effect that has not been taken for them.
    pub taken: u64,
    /// Where the last effect that was taken ends. Pings may have followed it.
    pub last_effect: u64,
    /// Somebody waits for them, so they should be asked how far they are.
    pub are_awaited: bool,
    /// Holds and waits have yet to be checked against them.
    pub(crate) have_news: bool,
}

impl Replicas {
    pub fn update(&mut self, acknowledged: impl Iterator<Item = Acknowledged>) {
        self.have_news |= !self.acknowledged.is_empty();
        self.acknowledged.clear();
        self.acknowledged.extend(acknowledged);
        self.acknowledged.sort_seldom_by_key(|replica| std::cmp::Reverse(replica.applied));
        self.have_news |= !self.acknowledged.is_empty();
    }

    pub fn count(&self) -> usize {
        self.acknowledged.len()
    }

    /// How many have the stream up to `offset`, in memory or else in their logs.
    pub(crate) fn count_at(&self, offset: u64, in_logs: bool) -> usize {
        let reached =
            |replica: &Acknowledged| if in_logs { replica.synced } else { replica.applied };
        self.acknowledged.iter().filter(|replica| reached(replica) >= Some(offset)).count()
    }

    /// Whether at least `count` have the stream up to `offset`.
    #[inline]
    pub(crate) fn have(&self, count: usize, offset: u64) -> bool {
        let Some(last) = count.checked_sub(1) else { return true };
        self.acknowledged.get(last).is_some_and(|replica| replica.applied >= Some(offset))
    }
}

impl Engine {
    #[inline]
    pub(crate) fn is_replica(&self) -> bool {
        self.config.replication.primary.is_some()
    }

    /// To be called when a reason to leave due keys in place may have come or gone.
    pub(crate) fn refresh_expiry(&mut self) {
        self.keyspace.hides_expired = self.is_replica();
    }

    /// To be called when `min-replicas-to-ack` or the role may have changed.
    pub(crate) fn follow_required_acks(&mut self) {
        self.refresh_gates();
        self.holds.replicas.have_news |= self.holds.holds_for_replicas;
    }

    /// How many replicas a write's reply waits for.
    #[inline]
    pub(crate) fn required_acks(&self) -> usize {
        if self.is_replica() { 0 } else { self.config.replication.min_to_ack }
    }

    /// A replica that has reached this offset has every write so far.
    #[inline]
    pub(crate) fn stream_offset(&self) -> u64 {
        match self.keyspace.effects.streamed.pending().len() {
            0 => self.holds.replicas.last_effect,
            len => self.holds.replicas.taken + len as u64,
        }
    }

    pub(crate) fn have_replicas_caught_up(&self) -> bool {
        let replicas = &self.holds.replicas;
        replicas.have(replicas.count(), self.stream_offset())
    }
}
