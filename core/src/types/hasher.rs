//! The seeded hash function behind every table, so that a client cannot aim keys at one bucket.

use std::collections::{HashMap, HashSet};
use std::hash::{BuildHasher, Hasher as _};

use ahash::RandomState;

pub type SeededMap<K, V> = HashMap<K, V, RandomState>;
pub type SeededSet<T> = HashSet<T, RandomState>;

#[derive(Clone, Debug)]
pub struct Hasher(RandomState);

impl Hasher {
    pub fn new(seeds: [u64; 4]) -> Self {
        Self(RandomState::with_seeds(seeds[0], seeds[1], seeds[2], seeds[3]))
    }

    /// A hasher whose order is unrelated to this one's. Copying one table into another with the
    /// same hash would insert in hash order, which piles every item onto the first buckets.
    pub fn derive(&self, salt: u64) -> Self {
        Self::new([0, 1, 2, 3].map(|lane: u8| self.0.hash_one((salt, lane))))
    }

    #[inline]
    pub fn hash(&self, bytes: &[u8]) -> u64 {
        let mut state = self.0.build_hasher();
        state.write(bytes);
        state.finish()
    }

    /// A standard map, for bookkeeping off the hot path.
    pub fn map<K, V>(&self) -> SeededMap<K, V> {
        HashMap::with_hasher(self.0.clone())
    }

    pub fn set<T>(&self) -> SeededSet<T> {
        HashSet::with_hasher(self.0.clone())
    }
}
