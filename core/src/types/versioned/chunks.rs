//! Versions of a deque of chunks.
//!
//! The undo holds each old chunk that has been changed or removed, under its old position. The
//! others are still in the deque, in runs that insertions and removals have shifted. Saving a chunk
//! shares its bytes, so they are copied only if they are then written to.

use std::collections::{BTreeMap, VecDeque};
use std::ops::Range;

use super::{Rewind, Version, Versioned};

pub trait Chunk: Clone {
    /// Makes clones cheap.
    fn share(&mut self);
}

/// Chunks as they are, or as they were.
pub trait Chunks<C> {
    fn count(&self) -> usize;

    fn with<R>(&self, at: usize, read: impl FnOnce(&C) -> R) -> R;
}

pub type Deque<C> = Versioned<VecDeque<C>>;
pub type DequeVersion<C> = Version<VecDeque<C>>;

pub struct Undo<C> {
    count: usize,
    saved: BTreeMap<usize, C>,
    /// In order, and none is empty. They cover every old position that is not saved.
    runs: Vec<Run>,
}

/// Neighbours, with where the first of them was and where it is.
#[derive(Clone, Copy)]
struct Run {
    then: usize,
    now: usize,
    len: usize,
}

impl<C: Chunk> Undo<C> {
    fn save(&mut self, chunks: &mut VecDeque<C>, range: Range<usize>) {
        let first = self.runs.partition_point(|run| run.now + run.len <= range.start);
        for run in self.runs[first..].iter().take_while(|run| run.now < range.end) {
            let common = range.start.max(run.now)..range.end.min(run.now + run.len);
            for (at, chunk) in common.clone().zip(chunks.range_mut(common)) {
                self.saved.entry(run.then + at - run.now).or_insert_with(|| {
                    chunk.share();
                    chunk.clone()
                });
            }
        }
    }

    /// Prepares for `inserted` chunks to take the place of those at `range`.
    fn splice(&mut self, chunks: &mut VecDeque<C>, range: Range<usize>, inserted: usize) {
        self.save(chunks, range.clone());
        let parts = self.runs.iter().flat_map(|&run| {
            let before = Run { len: range.start.saturating_sub(run.now).min(run.len), ..run };
            let passed = range.end.saturating_sub(run.now).min(run.len);
            let now = range.end.max(run.now) - range.len() + inserted;
            [before, Run { then: run.then + passed, now, len: run.len - passed }]
        });
        self.runs = parts.filter(|run| run.len > 0).collect();
    }

    /// Where the chunk that was at `then` is, if it is not saved.
    fn position(&self, then: usize) -> usize {
        let run = self.runs[self.runs.partition_point(|run| run.then <= then) - 1];
        run.now + then - run.then
    }
}

impl<C: Chunk> Rewind for VecDeque<C> {
    type Undo = Undo<C>;

    fn start_undo(&self) -> Undo<C> {
        let whole = Some(Run { then: 0, now: 0, len: self.len() }).filter(|run| run.len > 0);
        Undo { count: self.len(), saved: BTreeMap::new(), runs: whole.into_iter().collect() }
    }

    fn rewind(&mut self, mut undo: Undo<C>) {
        let mut present: Vec<_> = self.drain(..).map(Some).collect();
        let count = undo.count;
        let old = |at| undo.saved.remove(&at).or_else(|| present[undo.position(at)].take());
        *self = (0..count).filter_map(old).collect();
    }
}

impl<C: Chunk> Deque<C> {
    #[inline(always)]
    pub fn edit<R>(&mut self, at: usize, change: impl FnOnce(&mut C) -> R) -> R {
        change(&mut self.open(move |chunks, undo| undo.save(chunks, at..at + 1))[at])
    }

    pub fn swap(&mut self, one: usize, other: usize) {
        if one != other {
            let save = |chunks: &mut _, undo: &mut Undo<C>| {
                [one, other].into_iter().for_each(|at| undo.save(chunks, at..at + 1));
            };
            self.open(save).swap(one, other);
        }
    }

    pub fn insert(&mut self, at: usize, chunk: C) {
        self.open(|chunks, undo| undo.splice(chunks, at..at, 1)).insert(at, chunk);
    }

    /// Gives memory back once three quarters of it are unused.
    pub fn remove(&mut self, range: Range<usize>) {
        if !range.is_empty() {
            let mut chunks = self.open(|chunks, undo| undo.splice(chunks, range.clone(), 0));
            chunks.drain(range);
            let count = chunks.len();
            if count < chunks.capacity() / 4 {
                chunks.shrink_to(count * 2);
            }
        }
    }

    pub fn reserve_exact(&mut self, more: usize) {
        self.open(|_, _| {}).reserve_exact(more);
    }
}

impl<C: Chunk> Chunks<C> for Deque<C> {
    fn count(&self) -> usize {
        self.len()
    }

    fn with<R>(&self, at: usize, read: impl FnOnce(&C) -> R) -> R {
        read(&self[at])
    }
}

impl<C: Chunk> Chunks<C> for DequeVersion<C> {
    fn count(&self) -> usize {
        self.read(|_, undo| undo.count)
    }

    fn with<R>(&self, at: usize, read: impl FnOnce(&C) -> R) -> R {
        self.read(|chunks, undo| {
            read(undo.saved.get(&at).unwrap_or_else(|| &chunks[undo.position(at)]))
        })
    }
}

#[cfg(test)]
mod tests {
    use fastrand::Rng;

    use super::*;

    impl Chunk for u32 {
        fn share(&mut self) {}
    }

    #[test]
    fn each_version_matches_a_copy() {
        let mut rng = Rng::with_seed(1);
        let (mut deque, mut versions) = (Deque::<u32>::default(), Vec::new());
        for new in 0..2_000 {
            let (len, at) = (deque.len(), rng.usize(..=deque.len()));
            match rng.u8(..20) {
                0 => versions.push((deque.version(), VecDeque::clone(&deque))),
                1..4 => deque.remove(at..len.min(at + rng.usize(..5))),
                4..7 if at < len => deque.edit(at, |chunk| *chunk = new),
                7..9 if at < len => deque.swap(at, rng.usize(..len)),
                _ => deque.insert([0, at, len][rng.usize(..3)], new),
            }
        }
        for (version, copy) in versions {
            let read = (0..version.count()).map(|at| version.with(at, |chunk| *chunk));
            assert_eq!(read.collect::<VecDeque<_>>(), copy);
            assert_eq!(version.restore(), copy);
        }
    }
}
