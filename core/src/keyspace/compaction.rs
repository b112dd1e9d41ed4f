//! Moving records together, so that the allocator's pages can go back to the system.
//!
//! Deletions leave a few live blocks on every page. An allocator that fills one page before it
//! turns to the next puts copies side by side, so copying each record once empties the rest. A copy
//! is the same value with the same stamp and epoch, so it need not pass the write gate.

use super::Keyspace;

/// How far a pass has come. No change to the databases makes it invalid.
#[derive(Clone, Copy, Default)]
pub struct Compaction {
    db: usize,
    next_hash: u64,
}

impl Keyspace {
    /// Copies about `budget` bytes. `None` ends the pass.
    pub fn compact(&mut self, mut at: Compaction, mut budget: usize) -> Option<Compaction> {
        while budget > 0 {
            at = match self.databases.get_mut(at.db)?.relocate(at.next_hash, &mut budget) {
                Some(next_hash) => Compaction { next_hash, ..at },
                None => Compaction { db: at.db + 1, next_hash: 0 },
            };
        }
        Some(at)
    }
}
