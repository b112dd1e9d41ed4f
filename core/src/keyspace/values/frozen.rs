//! A key's value at one moment, which later writes leave as it was.
//!
//! A small value is copied. A large one shares its chunks, so freezing it takes a step for each
//! chunk and none for each element, and a write copies only the chunk that it changes.

use super::hash::{self, LargeHash};
use super::{Large, Record};
use crate::types::dict::Field;
use crate::types::table::Segment;
use crate::types::{member_set, sorted_set};

/// Copying or encoding a value of this size holds nobody up.
pub const MAX_COPIED_BYTES: usize = 64 << 10;

pub enum Frozen {
    Record(Record),
    Members(Box<Members>),
}

/// The contents of a large hash, set or sorted set, without its index.
pub struct Members {
    pub key: Box<[u8]>,
    pub deadline: Option<u64>,
    pub len: usize,
    pub chunks: Chunks,
}

pub enum Chunks {
    Hash {
        segments: Vec<Segment<Field>>,
        /// As [`hash::field_deadline_floor`].
        deadline_floor: Option<u64>,
    },
    Set(Vec<member_set::Page>),
    SortedSet(Vec<sorted_set::Page>),
}

impl Frozen {
    /// Changes neither the value nor its size.
    pub fn of(record: &mut Record) -> Self {
        if record.heap_bytes() <= MAX_COPIED_BYTES {
            return Self::Record(record.clone());
        }
        let deadline_floor = hash::field_deadline_floor(record);
        let (len, chunks) = match record.as_boxed_mut() {
            Some(Large::Hash(LargeHash(dict))) => {
                (dict.len(), Chunks::Hash { segments: dict.lend(), deadline_floor })
            }
            Some(Large::Set(set)) => (set.len(), Chunks::Set(set.lend())),
            Some(Large::SortedSet(set)) => (set.len(), Chunks::SortedSet(set.lend())),
            other => {
                match other {
                    Some(Large::String(bytes)) => bytes.share(),
                    Some(Large::List(list)) => list.share(),
                    Some(Large::Stream(stream)) => stream.share(),
                    Some(Large::Bloom(filter)) => filter.share(),
                    _ => {}
                }
                return Self::Record(record.clone());
            }
        };
        let (key, deadline) = (record.key().into(), record.deadline());
        Self::Members(Box::new(Members { key, deadline, len, chunks }))
    }
}
