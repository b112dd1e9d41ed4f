//! Putting a stored graph together again, from numbers that cannot be trusted.
//!
//! A link is listed at both of its ends, and is made when the second of them comes. So the graph is
//! sound at every step whatever the input says, and nothing is left to do at the end. That both ends
//! agreed is checked by a sum of hashes.

use std::collections::BTreeMap;

use super::{Graph, MAX_LEVEL, MAX_LINKS};
use crate::space::{Space, Vector};
use crate::vectors::MAX_LEN;

pub struct Loader {
    graph: Graph,
    /// So many of the first nodes had the IDs 1, 2, 3 and so on.
    counted: u64,
    /// The slots of the others.
    slots: BTreeMap<u64, u32>,
    /// Over the links of which only the first end has come.
    unmatched: u64,
}

impl Loader {
    /// As [`Graph::new`].
    pub fn new(space: Space, degree: usize) -> Self {
        Self { graph: Graph::new(space, degree), counted: 0, slots: BTreeMap::new(), unmatched: 0 }
    }

    fn slot_of(&self, id: u64) -> Option<u32> {
        let is_counted = (1..=self.counted).contains(&id);
        if is_counted { Some(id as u32 - 1) } else { self.slots.get(&id).copied() }
    }

    /// Adds a node, with the IDs of its neighbours in each layer from the bottom up, and returns its
    /// slot. It is quickest if IDs count up from one. After `None`, the loader is of no more use.
    pub fn push(&mut self, id: u64, vector: &Vector, layers: &[Vec<u64>]) -> Option<u32> {
        let level = layers.len().checked_sub(1).filter(|&level| level <= MAX_LEVEL)?;
        if self.slot_of(id).is_some() || self.graph.vectors.len() == MAX_LEN {
            return None;
        }
        let slot = self.graph.push(vector, level);
        for (layer, ids) in layers.iter().enumerate() {
            for &other_id in ids {
                let Some(other) = self.slot_of(other_id) else {
                    self.unmatched = self.unmatched.wrapping_add(hash(id, other_id, layer));
                    continue;
                };
                let links = &mut self.graph.layers;
                if links.level(other) < layer
                    || links.are_linked(slot, other, layer)
                    || ids.len().max(links.links(other, layer).len() + 1) > MAX_LINKS
                {
                    return None;
                }
                links.link(slot, other, layer);
                self.unmatched = self.unmatched.wrapping_sub(hash(other_id, id, layer));
            }
        }
        if self.slots.is_empty() && id == self.counted + 1 {
            self.counted = id;
        } else {
            self.slots.insert(id, slot);
        }
        Some(slot)
    }

    /// `None` if some link was listed at one end only.
    pub fn finish(self) -> Option<Graph> {
        (self.unmatched == 0).then_some(self.graph)
    }
}

fn hash(first: u64, second: u64, layer: usize) -> u64 {
    [first, second, layer as u64].into_iter().fold(1, |state: u64, word| {
        let mixed = (state ^ word).wrapping_add(1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        mixed ^ mixed >> 29
    })
}
