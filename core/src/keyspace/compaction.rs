//! Moving records and their table, so that the allocator's pages can go back to the system.
//!
//! A record moves by being copied. The copy is the same value with the same stamp and epoch, so it
//! need not pass the write gate.

use std::{mem, ptr};

use super::Keyspace;
use super::values::frozen::MAX_COPIED_BYTES;
use super::values::{Large, Record};
use crate::types::versioned::Versioned;

/// Passing over a record takes about as long as copying this much.
const VISIT_BYTES: usize = 128;
/// mimalloc cannot tell that a page of larger blocks is sparse, so those follow their record.
const MAX_JUDGED_BYTES: usize = 20 << 10;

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
                let moved = relocate(record, must_move);
                budget = budget.saturating_sub(VISIT_BYTES + moved.map_or(0, |moved| moved.copied));
                moved.map(|moved| moved.old_bytes)
            });
            at = match next_hash {
                Some(next_hash) => Compaction { next_hash, ..at },
                None => Compaction { db: at.db + 1, next_hash: 0 },
            };
        }
        Some(at)
    }
}

#[derive(Clone, Copy)]
struct Moved {
    copied: usize,
    /// What the record took before. A copy has no spare room.
    old_bytes: usize,
}

/// `None` if all of the record stays.
fn relocate(record: &mut Record, must_move: impl Fn(usize) -> bool) -> Option<Moved> {
    let record_moves = addresses(record).any(&must_move);
    // A string's bytes go by their own page. Taken from a full one, they would leave a hole in it.
    let text_moves = text_of(record).is_some_and(|text| {
        let follows = record_moves && text.capacity() > MAX_JUDGED_BYTES;
        text.capacity() <= MAX_COPIED_BYTES && (follows || must_move(text.as_ptr().addr()))
    });
    if !record_moves && !text_moves {
        return None;
    }
    let old_bytes = record.heap_bytes();
    let text = text_of(record).map(mem::take);
    let mut copied = if record_moves { record.heap_bytes() } else { 0 };
    if copied > MAX_COPIED_BYTES {
        copied = 0;
    } else if record_moves {
        *record = record.clone();
    }
    if let Some((text, place)) = text.zip(text_of(record)) {
        copied += if text_moves { text.len() } else { 0 };
        *place = if text_moves { text.clone() } else { text };
    }
    Some(Moved { copied, old_bytes })
}

fn text_of(record: &mut Record) -> Option<&mut Versioned<Vec<u8>>> {
    if let Some(Large::String(text)) = record.as_boxed_mut() { Some(text) } else { None }
}

/// The record's block, and its box, which speaks for the blocks that a collection holds.
fn addresses(record: &Record) -> impl Iterator<Item = usize> {
    let large = record.as_boxed().map(|large| ptr::from_ref(large).addr());
    large.into_iter().chain([record.key().as_ptr().addr()])
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::keyspace::values::string::{self, Str};

    /// Which of a record and its string move, if only the page of the one at `sparse` is so.
    fn moved(len: usize, sparse: usize) -> [bool; 2] {
        let value = vec![7; len];
        let mut record = string::record(b"key", &value, Some(99));
        let blocks = |record: &Record| {
            [record.key(), record.view::<Str>().unwrap().0].map(|bytes| bytes.as_ptr().addr())
        };
        let before = blocks(&record);
        relocate(&mut record, |address| address == before[sparse]);
        assert!(record.view::<Str>().unwrap().0 == value && record.deadline() == Some(99));
        [0, 1].map(|block| blocks(&record)[block] != before[block])
    }

    #[test]
    fn a_string_and_its_record_move_apart() {
        assert_eq!([moved(9_000, 0), moved(9_000, 1)], [[true, false], [false, true]]);
        assert_eq!([moved(50_000, 0), moved(50_000, 1)], [[true, true], [false, true]]);
        assert_eq!([moved(100_000, 0), moved(100_000, 1)], [[true, false], [false, false]]);
    }
}
