//! Moving records and their table, so that the allocator's pages can go back to the system.
//!
//! A record moves by being copied. The copy is the same value with the same stamp and epoch, so it
//! need not pass the write gate.

use std::ptr;

use super::Keyspace;
use super::values::frozen::MAX_COPIED_BYTES;
use super::values::{Large, Record};

/// Passing over a record takes about as long as copying this much.
const VISIT_BYTES: usize = 128;

/// How far a pass has come. No change to the databases makes it invalid.
#[derive(Clone, Copy, Default)]
pub struct Compaction {
    db: usize,
    next_hash: u64,
}

impl Keyspace {
    /// Does about as much work as copying `budget` bytes, on the records that have a block at an
    /// address that `must_move`. Very large values stay. `None` ends the pass.
    pub fn compact(
        &mut self,
        mut at: Compaction,
        mut budget: usize,
        must_move: fn(usize) -> bool,
    ) -> Option<Compaction> {
        while budget > 0 {
            let database = self.databases.get_mut(at.db)?;
            // Segments grow at about the same time, and the last few pin the pages of the old size.
            database.table.relocate_segment(at.next_hash, must_move);
            let next_hash = database.relocate(at.next_hash, |record| {
                let bytes = record.heap_bytes();
                let moves = bytes <= MAX_COPIED_BYTES && addresses(record).any(must_move);
                budget = budget.saturating_sub(VISIT_BYTES + if moves { bytes } else { 0 });
                moves
            });
            at = match next_hash {
                Some(next_hash) => Compaction { next_hash, ..at },
                None => Compaction { db: at.db + 1, next_hash: 0 },
            };
        }
        Some(at)
    }
}

/// One in each of a record's blocks. A collection's box speaks for the blocks that it holds.
fn addresses(record: &Record) -> impl Iterator<Item = usize> {
    let large = record.as_boxed();
    let text = if let Some(Large::String(text)) = large { Some(text.as_ptr()) } else { None };
    let blocks =
        [Some(record.key().as_ptr()), large.map(|large| ptr::from_ref(large).cast()), text];
    blocks.into_iter().flatten().map(<*const u8>::addr)
}
