//! A hierarchical navigable small world (Malkov and Yashunin, 2016), whose links go both ways.
//!
//! Every node is in the bottom layer, and one in `degree` of a layer's nodes is also in the next.
//! A search starts at the lowest slot of the top layer, goes down greedily, and widens at the
//! bottom. A node makes up to `degree` links, and accepts up to twice as many at the bottom.
//!
//! Links that go both ways let a node really be removed. But dropping one then costs both ends, so
//! [`linking`] drops only a link whose ends stay connected without it.

mod frontier;
mod layers;
mod linking;
mod loading;
mod mending;
mod search;

pub use loading::Loader;
pub use search::Search;

use crate::rows::Footprint;
use crate::space::{Space, Vector};
use crate::vectors::Vectors;
use layers::Layers;

pub const MAX_LEVEL: usize = 16;
/// No node has more in one layer.
pub const MAX_LINKS: usize = 1 << 14;

#[derive(Clone)]
pub struct Graph {
    vectors: Vectors,
    layers: Layers,
    degree: usize,
    /// Where a search starts.
    entry: Option<u32>,
}

/// How many links a node accepts in a layer.
fn capacity(degree: usize, layer: usize) -> usize {
    if layer == 0 { 2 * degree } else { degree }
}

impl Graph {
    /// `degree` is HNSW's *M*, from 2 to a quarter of [`MAX_LINKS`].
    pub fn new(space: Space, degree: usize) -> Self {
        assert!((2..=MAX_LINKS / 4).contains(&degree));
        Self { vectors: Vectors::new(space), layers: Layers::default(), degree, entry: None }
    }

    pub fn vectors(&self) -> &Vectors {
        &self.vectors
    }

    pub fn degree(&self) -> usize {
        self.degree
    }

    pub fn top_level(&self) -> usize {
        self.layers.count().saturating_sub(1)
    }

    /// The highest layer that a node is in.
    pub fn level(&self, slot: u32) -> usize {
        self.layers.level(slot)
    }

    /// A node's neighbours in one of its layers, in rising order.
    pub fn links(&self, slot: u32, layer: usize) -> &[u32] {
        self.layers.links(slot, layer)
    }

    /// How many links a node accepts in a layer. It has more only where the graph needs them to
    /// hold together, or was loaded so.
    pub fn capacity(&self, layer: usize) -> usize {
        capacity(self.degree, layer)
    }

    /// Returns the new slot. `seed` decides the node's level, and should look random: a hash of its
    /// name will do. Its neighbours are chosen from `breadth` candidates.
    pub fn insert(&mut self, vector: &Vector, mut seed: u64, breadth: usize) -> u32 {
        let mut level = 0;
        while level < MAX_LEVEL && seed.is_multiple_of(self.degree as u64) {
            (level, seed) = (level + 1, seed / self.degree as u64);
        }
        let highest = level.min(self.top_level());
        let start = self.descend(vector, highest);
        let slot = self.push(vector, level);
        let Some(mut start) = start else { return slot };
        for layer in (0..=highest).rev() {
            let candidates = self.explore(vector, start, layer, breadth.max(self.degree));
            start = candidates[0];
            self.attach(slot, layer, &candidates);
        }
        slot
    }

    /// Adds a node with no links.
    fn push(&mut self, vector: &Vector, level: usize) -> u32 {
        let slot = self.vectors.push(vector);
        if level >= self.layers.count() {
            self.entry = Some(slot);
        }
        self.layers.push(slot, level, |layer| capacity(self.degree, layer));
        slot
    }

    /// Removes a node, and links its neighbours to each other. The last node takes its slot.
    pub fn swap_remove(&mut self, slot: u32) {
        for layer in 0..=self.level(slot) {
            self.detach(slot, layer);
        }
        self.layers.swap_remove(slot);
        self.vectors.swap_remove(slot);
        if self.entry == Some(slot) {
            self.entry = self.layers.first_on_top();
        } else if (slot as usize) < self.vectors.len() && self.level(slot) == self.top_level() {
            self.entry = self.entry.min(Some(slot));
        }
    }

    pub fn heap_bytes(&self, footprint: Footprint) -> usize {
        self.vectors.heap_bytes(footprint) + self.layers.heap_bytes(footprint)
    }

    /// As [`Rows::into_pieces`](crate::Rows::into_pieces).
    pub fn into_pieces(self) -> impl Iterator<Item = usize> {
        self.vectors.into_pieces().chain(self.layers.into_pieces())
    }
}
