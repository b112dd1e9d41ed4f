//! How far a group has read, and how far behind that leaves it.
//!
//! The lag is the entries ever added less the entries read, so it takes no counting. But a deletion
//! ahead of the group, or a jump to an arbitrary ID, makes the second number unknown until the
//! group reaches a place whose rank the log can tell. Which cases are unknown follows Redis.

use super::{Log, StreamId};

#[derive(Clone, Copy, Default, PartialEq)]
pub struct Progress {
    pub last_delivered: StreamId,
    /// The rank of `last_delivered` among all the entries ever added.
    pub entries_read: Option<i64>,
}

impl Progress {
    /// Moves on to `id`, which is the next entry in `log`.
    pub fn advance(&mut self, id: StreamId, log: &Log) {
        let counted = self.trusted_count(log).filter(|_| self.last_delivered >= log.first_id());
        self.entries_read = counted.map(|read| read.saturating_add(1)).or_else(|| log.rank(id));
        self.last_delivered = id;
    }

    /// How many entries have yet to be delivered, if that can be told.
    pub fn lag(&self, log: &Log) -> Option<i64> {
        if log.is_empty() || self.last_delivered.max(log.max_deleted_id) < log.first_id() {
            return Some(log.len() as i64);
        }
        let read = self.trusted_count(log).or_else(|| log.rank(self.last_delivered))?;
        Some(log.entries_added - read)
    }

    fn trusted_count(&self, log: &Log) -> Option<i64> {
        let deleted = log.max_deleted_id;
        self.entries_read.filter(|_| deleted == StreamId::ZERO || deleted < self.last_delivered)
    }
}

impl Log {
    /// How many entries were ever added up to `id`, which is known at the two ends of a log that is
    /// not empty: at the front, only if nothing behind it was deleted.
    fn rank(&self, id: StreamId) -> Option<i64> {
        let first = self.first_id();
        if id == self.last_id {
            Some(self.entries_added)
        } else if id == first && self.max_deleted_id < first {
            Some(self.entries_added - self.len() as i64 + 1)
        } else {
            None
        }
    }
}
