//! What a search has found, and which of that it has yet to look around.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use crate::hit::{Hit, Nearest};

pub trait Frontier {
    /// Says whether the node is near enough to be looked around.
    fn offer(&mut self, hit: Hit) -> bool;

    /// The nearest node that has not been looked around, unless the search is over.
    fn next(&mut self) -> Option<u32>;

    /// Nearest first.
    fn into_hits(self) -> Vec<Hit>;
}

/// One sorted array, in which those that have been looked around are marked. It is the quickest
/// while it is short.
pub struct Beam {
    hits: Vec<Hit>,
    breadth: usize,
    /// What a hit must beat.
    bound: Hit,
    /// All before this are marked.
    cursor: usize,
}

impl Beam {
    pub const MAX_BREADTH: usize = 2048;

    pub fn new(breadth: usize) -> Self {
        Self { hits: Vec::with_capacity(breadth + 1), breadth, bound: Hit::FARTHEST, cursor: 0 }
    }
}

impl Frontier for Beam {
    #[inline(always)]
    fn offer(&mut self, hit: Hit) -> bool {
        if hit >= self.bound {
            return false;
        }
        let at = self.hits.partition_point(|&other| other < hit);
        self.hits.insert(at, hit);
        self.cursor = self.cursor.min(at);
        if self.hits.len() >= self.breadth {
            self.hits.truncate(self.breadth);
            self.bound = self.hits[self.breadth - 1];
        }
        true
    }

    #[inline(always)]
    fn next(&mut self) -> Option<u32> {
        while self.hits.get(self.cursor)?.is_marked() {
            self.cursor += 1;
        }
        let hit = &mut self.hits[self.cursor];
        *hit = hit.with_mark(true);
        Some(hit.slot())
    }

    fn into_hits(self) -> Vec<Hit> {
        self.hits.into_iter().map(|hit| hit.with_mark(false)).collect()
    }
}

/// Two heaps, for a search of any breadth. It goes through nodes that `accepts` refuses, but does
/// not count them as found, and gives up when `patience` nodes have been offered.
pub struct Sieve<'a> {
    open: BinaryHeap<Reverse<Hit>>,
    found: Nearest,
    accepts: &'a mut dyn FnMut(u32) -> bool,
    patience: usize,
}

impl<'a> Sieve<'a> {
    pub fn new(breadth: usize, patience: usize, accepts: &'a mut dyn FnMut(u32) -> bool) -> Self {
        Self { open: BinaryHeap::new(), found: Nearest::new(breadth), accepts, patience }
    }

    fn is_in_reach(&self, hit: Hit) -> bool {
        self.found.worst().is_none_or(|worst| hit <= worst)
    }
}

impl Frontier for Sieve<'_> {
    fn offer(&mut self, hit: Hit) -> bool {
        self.patience = self.patience.saturating_sub(1);
        let is_in_reach = self.is_in_reach(hit);
        if is_in_reach {
            self.open.push(Reverse(hit));
            if (self.accepts)(hit.slot()) {
                self.found.offer(hit);
            }
        }
        is_in_reach
    }

    fn next(&mut self) -> Option<u32> {
        let Reverse(hit) = self.open.pop()?;
        (self.patience > 0 && self.is_in_reach(hit)).then(|| hit.slot())
    }

    fn into_hits(self) -> Vec<Hit> {
        self.found.into_sorted()
    }
}
