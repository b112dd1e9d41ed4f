//! Whether there is memory for a command that copies what is stored.
//!
//! `maxmemory` lets one command go past it. With 32 bits of addresses that may be the end of all
//! memory, where an allocation that fails is a crash. So there such a command asks first.

use std::hint::black_box;

use super::{Args, Error, Outcome};
use crate::keyspace::Db;
use crate::keyspace::values::Record;
use crate::keyspace::values::set::Set;
use crate::keyspace::values::sorted_set::SortedSet;

/// What a member takes while a result is gathered, in tables and lists that double, and sorted.
const WORKING_BYTES_PER_MEMBER: usize = 160;
/// No copy of less data than this comes near the end.
const LITTLE_DATA_BYTES: usize = 32 << 20;
/// No single block can have 2 GB, and no string has more than this.
const MAX_BLOCK_BYTES: usize = 1 << 30;

/// A way to combine sets, or sorted sets.
#[derive(Clone, Copy, PartialEq)]
pub enum Operation {
    Intersection,
    Union,
    Difference,
}

#[inline]
pub fn ensure_memory_to_copy(db: &mut Db, key: &[u8]) -> Outcome {
    if is_roomy(db) { Ok(()) } else { ensure(db.peek(key).map_or(0, bytes_to_copy)) }
}

#[inline]
pub fn ensure_memory_to_combine(db: &mut Db, keys: Args, operation: Operation) -> Outcome {
    if is_roomy(db) {
        return Ok(());
    }
    let mut needs = keys.iter().map(|key| db.peek(key).map_or(0, bytes_to_combine));
    let bytes = match operation {
        Operation::Union => needs.reduce(usize::saturating_add),
        Operation::Intersection => needs.min(),
        Operation::Difference => needs.next(),
    };
    ensure(bytes.unwrap_or(0))
}

#[inline]
fn is_roomy(db: &Db) -> bool {
    usize::BITS == 64 || db.all_data_bytes() < LITTLE_DATA_BYTES
}

/// With a little more for the allocator's own use.
fn bytes_to_copy(record: &Record) -> usize {
    record.heap_bytes().saturating_add(record.heap_bytes() / 8)
}

fn bytes_to_combine(record: &Record) -> usize {
    let members = record.view::<Set>().map(|set| set.len());
    let members = members.or_else(|_| record.view::<SortedSet>().map(|set| set.len())).unwrap_or(0);
    bytes_to_copy(record).saturating_add(members.saturating_mul(WORKING_BYTES_PER_MEMBER))
}

/// Asks the allocator, by trying. That touches no page.
fn ensure(mut bytes: usize) -> Outcome {
    let mut blocks = Vec::new();
    while bytes > 0 {
        let (mut block, len) = (Vec::<u8>::new(), bytes.min(MAX_BLOCK_BYTES));
        block.try_reserve_exact(len).map_err(|_| Error::OUT_OF_MEMORY)?;
        blocks.push(black_box(block));
        bytes -= len;
    }
    Ok(())
}
