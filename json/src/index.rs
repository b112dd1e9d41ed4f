//! Where each member of a large object is: a trie of the hashes of their names, which clones share.
//!
//! An entry is a hash and a position, in the upper and lower half of a word. A bucket is a sorted
//! list of them. One that grows past [`MAX_BUCKET`] becomes a fork on the next four bits, so there is
//! never a pause to rebuild the whole.

use std::sync::Arc;

use ahash::RandomState;

use crate::document::Part;

const MAX_BUCKET: usize = 256;
const FORK_BITS: u32 = 4;
const FORK_WIDTH: usize = 1 << FORK_BITS;
/// A node, with its reference counts and its place in a fork.
const NODE_BYTES: usize = 56;

/// Keys the hash of names. Where documents are not trusted it should be secret, or their authors can
/// make lookups slow. It has no effect on any result.
#[derive(Clone, Copy)]
pub struct Seed(pub u64);

#[derive(Clone)]
pub struct Index {
    root: Arc<Trie>,
    seed: Seed,
    heap_bytes: usize,
}

#[derive(Clone)]
pub enum Trie {
    Bucket(Vec<u64>),
    Fork(Box<[Arc<Trie>; FORK_WIDTH]>),
}

fn branch(entry: u64, depth: u32) -> usize {
    (entry << (depth * FORK_BITS) >> (u64::BITS - FORK_BITS)) as usize
}

impl Index {
    pub fn new(seed: Seed) -> Self {
        Self { root: Arc::new(Trie::Bucket(Vec::new())), seed, heap_bytes: NODE_BYTES }
    }

    pub fn heap_bytes(&self) -> usize {
        self.heap_bytes
    }

    fn entry(&self, name: &[u8], position: usize) -> u64 {
        let [a, b, c, d] = [0, 16, 32, 48].map(|bits| self.seed.0.rotate_left(bits));
        let hash = RandomState::with_seeds(a, b, c, d).hash_one(name);
        let position = u32::try_from(position).expect("an object has fewer than 2^32 members");
        hash >> 32 << 32 | u64::from(position)
    }

    /// The positions of the members that may have this name.
    pub fn candidates(&self, name: &[u8]) -> impl Iterator<Item = usize> + use<'_> {
        let (first, mut trie, mut depth) = (self.entry(name, 0), &*self.root, 0);
        let bucket = loop {
            match trie {
                Trie::Bucket(bucket) => break bucket,
                Trie::Fork(children) => {
                    (trie, depth) = (&children[branch(first, depth)], depth + 1)
                }
            }
        };
        let from = bucket[bucket.partition_point(|&entry| entry < first)..].iter();
        from.take_while(move |&&entry| entry >> 32 == first >> 32)
            .map(|&entry| entry as u32 as usize)
    }

    /// Adds a member that is not there, or removes one that is.
    pub fn toggle(&mut self, name: &[u8], position: usize) {
        let entry = self.entry(name, position);
        let (mut trie, mut depth) = (Arc::make_mut(&mut self.root), 0);
        while let Trie::Fork(children) = trie {
            (trie, depth) = (Arc::make_mut(&mut children[branch(entry, depth)]), depth + 1);
        }
        let Trie::Bucket(bucket) = trie else { unreachable!() };
        // Buckets grow in small steps, so each entry is counted with a little to spare.
        let entry_bytes = size_of::<u64>() + 2;
        match bucket.binary_search(&entry) {
            Ok(at) => {
                bucket.remove(at);
                bucket.shrink_to(bucket.len().next_multiple_of(8));
                self.heap_bytes -= entry_bytes;
            }
            Err(at) => {
                bucket.reserve_exact(8 - bucket.len() % 8);
                bucket.insert(at, entry);
                self.heap_bytes += entry_bytes;
            }
        }
        if bucket.len() > MAX_BUCKET && depth < u32::BITS / FORK_BITS {
            let start = |child| bucket.partition_point(|&entry| branch(entry, depth) < child);
            let part =
                |child| Arc::new(Trie::Bucket(bucket[start(child)..start(child + 1)].into()));
            *trie = Trie::Fork(Box::new(std::array::from_fn(part)));
            self.heap_bytes += FORK_WIDTH * NODE_BYTES;
        }
    }

    pub fn into_part(self) -> Part {
        Part::Trie(self.root)
    }
}

impl Trie {
    /// As [`Rope::dismantle`](crate::rope::Rope::dismantle).
    pub fn dismantle(self: Arc<Self>, parts: &mut Vec<Part>) -> usize {
        match Arc::into_inner(self) {
            Some(Self::Bucket(bucket)) => return NODE_BYTES + size_of_val(&bucket[..]),
            Some(Self::Fork(children)) => parts.extend(children.map(Part::Trie)),
            None => {}
        }
        NODE_BYTES
    }
}
