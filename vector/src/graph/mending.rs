//! Closing the hole that a removed node leaves.
//!
//! Its neighbours are paired off, nearest pairs first, so that each gets back the link that it has
//! lost and the graph does not thin out. Any pair that joins two groups of them is linked as well, so
//! that what was connected through the node still is.

use super::Graph;

/// All pairs of this many neighbours are measured. More are taken in groups that overlap by one.
const GROUP: usize = 64;
/// Of the search for a node that is left with too few links.
const BREADTH: usize = 64;

impl Graph {
    pub(super) fn detach(&mut self, slot: u32, layer: usize) {
        let orphans = self.links(slot, layer).to_vec();
        orphans.iter().for_each(|&orphan| self.layers.unlink(slot, orphan, layer));
        for start in (0..orphans.len()).step_by(GROUP - 1) {
            self.mend(&orphans[start..orphans.len().min(start + GROUP)], layer);
        }
        for orphan in orphans {
            if self.links(orphan, layer).len() < self.floor() {
                let vector = self.vectors.get(orphan);
                let start = self.vectors.estimate(&vector, orphan);
                let mut candidates = self.explore(&vector, start, layer, BREADTH);
                candidates.retain(|hit| hit.slot() != orphan);
                self.attach(orphan, layer, &candidates);
            }
        }
    }

    fn mend(&mut self, orphans: &[u32], layer: usize) {
        // Those that are connected among themselves have the same number here.
        let mut groups: Vec<usize> = (0..orphans.len()).collect();
        let mut pairs = Vec::new();
        orphans.iter().for_each(|&orphan| self.vectors.prefetch(orphan));
        for (one, &orphan) in orphans.iter().enumerate() {
            let vector = self.vectors.get(orphan);
            for (other, &earlier) in orphans[..one].iter().enumerate() {
                if self.layers.are_linked(orphan, earlier, layer) {
                    merge(&mut groups, one, other);
                } else {
                    pairs.push((self.vectors.estimate(&vector, earlier), one, other));
                }
            }
        }
        pairs.sort_unstable();

        let mut is_paired = vec![false; orphans.len()];
        // The second round joins what the first could not, by going over a node's capacity.
        for limit in [self.capacity(layer), 2 * self.capacity(layer)] {
            for &(_, one, other) in &pairs {
                let has_room = |at: usize| self.links(orphans[at], layer).len() < limit;
                let are_single =
                    limit == self.capacity(layer) && !is_paired[one] && !is_paired[other];
                if (are_single || groups[one] != groups[other]) && has_room(one) && has_room(other)
                {
                    self.layers.link(orphans[one], orphans[other], layer);
                    (is_paired[one], is_paired[other]) = (true, true);
                    merge(&mut groups, one, other);
                }
            }
        }
    }
}

fn merge(groups: &mut [usize], one: usize, other: usize) {
    let (kept, gone) = (groups[one], groups[other]);
    groups.iter_mut().filter(|group| **group == gone).for_each(|group| *group = kept);
}
