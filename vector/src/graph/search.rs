//! Finding the nodes that are nearest to a query.

use super::Graph;
use super::frontier::{Beam, Frontier, Sieve};
use crate::hit::Hit;
use crate::space::Vector;

/// A walk measures about this many nodes for each that it keeps. In a graph that has no more, a scan
/// is as quick, and exact.
const MEASURED_PER_KEPT: usize = 6;

#[derive(Clone, Copy, Debug)]
pub struct Search {
    /// How many results are wanted.
    pub count: usize,
    /// How many candidates are kept on the way, if that is more: HNSW's *ef*.
    pub breadth: usize,
}

impl Search {
    fn kept(self) -> usize {
        self.breadth.max(self.count).max(1)
    }
}

impl Graph {
    /// The nearest nodes that can be found, nearest first.
    pub fn search(&self, query: &Vector, search: Search) -> Vec<Hit> {
        let Some(start) = self.start(query, search) else {
            return self.vectors.scan(query, search.count, &mut |_| true);
        };
        self.vectors.settled(query, self.explore(query, start, 0, search.kept()), search.count)
    }

    /// The same among those that `accepts`. It gives up after about `patience` nodes.
    pub fn search_among(
        &self,
        query: &Vector,
        search: Search,
        patience: usize,
        accepts: &mut dyn FnMut(u32) -> bool,
    ) -> Vec<Hit> {
        let Some(start) = self.start(query, search) else {
            return self.vectors.scan(query, search.count, accepts);
        };
        let found = self.walk(query, start, 0, Sieve::new(search.kept(), patience, accepts));
        self.vectors.settled(query, found, search.count)
    }

    /// Where to start in the bottom layer, if a walk is worth it.
    fn start(&self, query: &Vector, search: Search) -> Option<Hit> {
        let is_large = self.vectors.len() / MEASURED_PER_KEPT > search.kept();
        is_large.then(|| self.descend(query, 0))?
    }

    /// Goes greedily through the layers above `layer`. `None` if there are no nodes.
    pub(super) fn descend(&self, query: &Vector, layer: usize) -> Option<Hit> {
        let mut nearest = self.vectors.estimate(query, self.entry?);
        for above in (layer + 1..=self.top_level()).rev() {
            let (mut from, mut fresh) = (Hit::FARTHEST, Vec::new());
            let mut known: &[u32] = &[];
            while nearest < from {
                let links = self.links(nearest.slot(), above);
                fresh.clear();
                fresh.extend(links.iter().filter(|&&it| it != from.slot() && !known.contains(&it)));
                (from, known) = (nearest, links);
                self.vectors.estimate_each(query, &fresh, |hit| nearest = nearest.min(hit));
            }
        }
        Some(nearest)
    }

    /// Estimates for the `breadth` nearest nodes of a layer, in order. There is at least one.
    pub(super) fn explore(
        &self,
        query: &Vector,
        start: Hit,
        layer: usize,
        breadth: usize,
    ) -> Vec<Hit> {
        if breadth <= Beam::MAX_BREADTH {
            self.walk(query, start, layer, Beam::new(breadth))
        } else {
            self.walk(query, start, layer, Sieve::new(breadth, usize::MAX, &mut |_| true))
        }
    }

    fn walk(
        &self,
        query: &Vector,
        start: Hit,
        layer: usize,
        mut frontier: impl Frontier,
    ) -> Vec<Hit> {
        let (mut seen, mut fresh) = (Seen::new(self.vectors.len()), Vec::new());
        seen.sift(&[start.slot()], &mut fresh);
        frontier.offer(start);
        while let Some(slot) = frontier.next() {
            fresh.clear();
            seen.sift(self.links(slot, layer), &mut fresh);
            // One node has too few new neighbours to keep the memory busy.
            if let Some(second) = frontier.next() {
                seen.sift(self.links(second, layer), &mut fresh);
            }
            self.vectors.estimate_each(query, &fresh, |hit| {
                if frontier.offer(hit) {
                    self.layers.prefetch(hit.slot());
                }
            });
        }
        frontier.into_hits()
    }
}

/// A bit for each slot.
struct Seen(Vec<u32>);

impl Seen {
    fn new(len: usize) -> Self {
        Self(vec![0; len.div_ceil(32)])
    }

    /// Adds the slots that are new to `fresh`. That is a toss-up, so it is done with no branch.
    #[inline(always)]
    fn sift(&mut self, slots: &[u32], fresh: &mut Vec<u32>) {
        let mut count = fresh.len();
        fresh.resize(count + slots.len(), 0);
        for &slot in slots {
            let (word, bit) = (&mut self.0[slot as usize / 32], 1 << (slot % 32));
            fresh[count] = slot;
            count += usize::from(*word & bit == 0);
            *word |= bit;
        }
        fresh.truncate(count);
    }
}
