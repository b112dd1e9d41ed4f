//! Loading ahead the members that a batch of commands will look up in large collections.
//!
//! It is all guesswork: a wrong guess wastes a load, and changes nothing.

use super::Database;
use super::values::Large;
use super::values::hash::LargeHash;

impl Database {
    /// Starts loading the bucket of a member of the key that has `key_hash`, and returns the member's
    /// hash. Of the arguments after a key, a field is usually the first, and a member the last.
    #[inline]
    pub fn prefetch_member_bucket(&self, key_hash: u64, rest: &[&[u8]]) -> Option<u64> {
        match self.table.guess(key_hash)?.as_boxed()? {
            Large::Hash(LargeHash(dict)) => Some(dict.prefetch_bucket(rest.first()?)),
            Large::Set(set) => Some(set.prefetch_bucket(rest.last()?)),
            Large::SortedSet(set) => Some(set.prefetch_bucket(rest.last()?)),
            Large::Extension(held) => {
                held.value.prefetch(rest.first()?);
                None
            }
            Large::String(_) | Large::List(_) | Large::Stream(_) => None,
        }
    }

    /// Starts loading the member itself.
    #[inline]
    pub fn prefetch_member(&self, key_hash: u64, hash: u64) {
        match self.table.guess(key_hash).and_then(|record| record.as_boxed()) {
            Some(Large::Hash(LargeHash(dict))) => dict.prefetch_field(hash),
            Some(Large::Set(set)) => set.prefetch_member(hash),
            Some(Large::SortedSet(set)) => set.prefetch_member(hash),
            Some(Large::String(_) | Large::List(_) | Large::Stream(_) | Large::Extension(_))
            | None => {}
        }
    }
}
