//! Loading ahead the members that a batch of commands will look up in large collections.
//!
//! Such a lookup misses the cache twice more than its key's does, and the misses of a batch overlap
//! in the same way. It is all guesswork: a wrong guess wastes a load, and changes nothing.

use super::Database;
use super::values::Large;
use super::values::hash::LargeHash;

/// A member whose bucket is on its way.
#[derive(Clone, Copy)]
pub struct AwaitedMember<'a> {
    collection: &'a Large,
    hash: u64,
}

impl Database {
    /// Starts loading the bucket of a member of the key that has `key_hash`. Of the arguments
    /// after a key, a field is usually the first, and a member the last.
    #[inline]
    pub fn prefetch_member_bucket(
        &self,
        key_hash: u64,
        rest: &[&[u8]],
    ) -> Option<AwaitedMember<'_>> {
        let collection = self.table.guess(key_hash)?.as_boxed()?;
        let hash = match collection {
            Large::Hash(LargeHash(dict)) => dict.prefetch_bucket(rest.first()?),
            Large::Set(set) => set.prefetch_bucket(rest.last()?),
            Large::SortedSet(set) => set.prefetch_bucket(rest.last()?),
            _ => return None,
        };
        Some(AwaitedMember { collection, hash })
    }
}

impl AwaitedMember<'_> {
    /// Starts loading the member itself.
    #[inline]
    pub fn prefetch(self) {
        match self.collection {
            Large::Hash(LargeHash(dict)) => dict.prefetch_field(self.hash),
            Large::Set(set) => set.prefetch_member(self.hash),
            Large::SortedSet(set) => set.prefetch_member(self.hash),
            _ => {}
        }
    }
}
