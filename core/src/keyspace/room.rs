//! How much a command may ask for outright.
//!
//! Room is made between commands, which is enough for one that brings its data with it. But a few
//! bytes of SETBIT or BF.RESERVE can ask for gigabytes, so those look here before they allocate.

use super::values::Record;
use super::{Database, Db, Entry};

/// So much is like any other write, which may take the data past the limit.
pub const SMALL_ASK_BYTES: usize = 64 << 10;

/// Why a command does not get the memory that it asks for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum NoMemory {
    /// It would not fit under `maxmemory`.
    OverLimit,
    /// The allocator has refused it.
    Refused,
}

impl Db<'_> {
    /// The most that the data may grow by at once: what `maxmemory` leaves once all that the policy
    /// allows has been evicted. What has been accepted once, by a log or a primary, has no limit.
    pub fn room(&self) -> usize {
        self.room_besides(0)
    }

    /// What the data of every database takes.
    pub fn all_data_bytes(&self) -> usize {
        self.space.data_bytes()
    }

    /// `kept` bytes will stay, although they are not counted or may be evicted.
    fn room_besides(&self, kept: usize) -> usize {
        let (limit, policy) = (self.config.memory.limit, self.config.memory.policy);
        if limit == 0 || self.is_replaying() {
            return usize::MAX;
        }
        let data = self.space.data_bytes();
        let evictable = match policy.order {
            None => 0,
            Some(_) if policy.is_volatile => {
                self.space.databases.iter().map(Database::expiring_bytes).sum()
            }
            Some(_) => data,
        };
        // Nothing is evicted during a transaction or a script, so earlier asks are still owed for.
        let owed = data.saturating_sub(limit);
        limit.saturating_sub(data - evictable + kept + owed).max(SMALL_ASK_BYTES)
    }

    fn may_evict(&self, record: &Record) -> bool {
        let policy = self.config.memory.policy;
        policy.order.is_some() && (!policy.is_volatile || record.deadline().is_some())
    }
}

impl Entry<'_> {
    /// As [`Db::room`], for this key to grow by.
    #[cold]
    pub fn room(&self) -> usize {
        let is_counted = !self.is_changed() && !self.db.may_evict(self.record());
        self.db.room_besides(if is_counted { 0 } else { self.record().heap_bytes() })
    }
}
