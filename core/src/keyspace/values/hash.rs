//! Not built yet.

use super::LargeValue;

#[derive(Clone)]
pub enum LargeHash {}

impl LargeValue for LargeHash {
    fn heap_bytes(&self) -> usize {
        match *self {}
    }

    fn is_spent(&self) -> bool {
        match *self {}
    }
}

/// A time before which no field of `record` expires, in constant time. `record` may be of any type.
pub(super) fn field_deadline_hint(_record: &super::Record) -> Option<u64> {
    None
}

/// Removes, logs and announces the fields whose deadline is before now, stopping soon after
/// `budget` of them, and returns how many went.
pub(in crate::keyspace) fn expire_due_fields(
    _entry: crate::keyspace::Entry,
    _budget: usize,
) -> usize {
    0
}
