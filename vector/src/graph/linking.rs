//! Giving a new node its links, without cutting any other node off.

use super::Graph;
use crate::hit::Hit;
use crate::space::Metric;

/// How much nearer a candidate must be to a chosen neighbour than to the new node, to be ruled out.
/// Above one it leaves some longer links, which shorten a search (Subramanya and others, 2019).
const SLACK: f32 = 1.1;
const MAX_FLOOR: usize = 16;

impl Graph {
    /// A node with no more links than this is given more, and none of its own is taken.
    pub(super) fn floor(&self) -> usize {
        self.degree.div_ceil(4).min(MAX_FLOOR)
    }

    pub(super) fn room(&self, slot: u32, layer: usize) -> usize {
        self.capacity(layer).saturating_sub(self.links(slot, layer).len())
    }

    /// Links a node to some of `candidates`, which are in order of their distance from it.
    pub(super) fn attach(&mut self, slot: u32, layer: usize, candidates: &[Hit]) {
        for hit in self.spread(candidates) {
            self.introduce(slot, hit, layer);
        }
        for &hit in candidates {
            if self.links(slot, layer).len() >= self.floor() {
                break;
            } else if self.room(hit.slot(), layer) > 0 {
                self.introduce(slot, hit, layer);
            }
        }
    }

    /// Chooses up to `degree` candidates that lie in different directions. Each that is chosen rules
    /// out its twins, and those that are much nearer to it than to the new node.
    fn spread(&self, candidates: &[Hit]) -> Vec<Hit> {
        let has_origin = self.vectors.space().metric() != Metric::InnerProduct;
        let slack = if has_origin { SLACK } else { 1.0 };
        let (mut chosen, mut left) = (Vec::new(), candidates.to_vec());
        while chosen.len() < self.degree && !left.is_empty() {
            let next = left.remove(0);
            let vector = self.vectors.get(next.slot());
            let of_twin = self.vectors.estimate(&vector, next.slot()).distance();
            left.retain(|other| {
                let between = self.vectors.estimate(&vector, other.slot()).distance();
                between != of_twin && between * slack >= other.distance()
            });
            chosen.push(next);
        }
        chosen
    }

    /// Links a node to `host`, if that has room or can make some.
    fn introduce(&mut self, slot: u32, host: Hit, layer: usize) {
        let (host, distance) = (host.slot(), host.distance());
        if self.room(slot, layer) == 0 || self.layers.are_linked(slot, host, layer) {
            return;
        }
        if self.room(host, layer) > 0 {
            return self.layers.link(slot, host, layer);
        }
        let mut links = self.measured_links(host, layer);
        links.push(Hit::new(slot, distance));
        links.sort_unstable();
        match self.redundant_link(&links, layer) {
            Some(dropped) if dropped == slot => {}
            Some(dropped) => {
                self.layers.unlink(host, dropped, layer);
                self.layers.link(slot, host, layer);
            }
            None if self.room(slot, layer) >= 2 => self.splice(slot, host, &links, layer),
            None => {}
        }
    }

    fn measured_links(&self, slot: u32, layer: usize) -> Vec<Hit> {
        let (vector, links) = (self.vectors.get(slot), self.links(slot, layer));
        let mut hits = Vec::with_capacity(links.len() + 1);
        self.vectors.estimate_each(&vector, links, |hit| hits.push(hit));
        hits
    }

    /// Of one node's links in order, the longest that is the longest side of a triangle. A search
    /// gets round that by the other two.
    fn redundant_link(&self, links: &[Hit], layer: usize) -> Option<u32> {
        let is_redundant = |&at: &usize| {
            let (far, its_links) = (links[at], self.links(links[at].slot(), layer));
            let mut vector = None;
            its_links.len() > self.floor()
                && links[..at].iter().any(|near| {
                    its_links.binary_search(&near.slot()).is_ok() && {
                        let vector = vector.get_or_insert_with(|| self.vectors.get(far.slot()));
                        self.vectors.estimate(vector, near.slot()).distance() <= far.distance()
                    }
                })
        };
        (1..links.len()).rev().find(is_redundant).map(|at| links[at].slot())
    }

    /// Puts a node in the middle of the link of `host` for which that is the least detour.
    fn splice(&mut self, slot: u32, host: u32, links: &[Hit], layer: usize) {
        let vector = self.vectors.get(slot);
        let detours = links.iter().filter(|link| link.slot() != slot).map(|link| {
            let onward = self.vectors.estimate(&vector, link.slot()).distance();
            Hit::new(link.slot(), onward - link.distance())
        });
        let other = detours.min().expect("the host is full").slot();
        self.layers.unlink(host, other, layer);
        self.layers.link(slot, host, layer);
        if !self.layers.are_linked(slot, other, layer) {
            self.layers.link(slot, other, layer);
        }
    }
}
