//! VECTOR fields: the vectors of each document, in a flat table or an HNSW graph.
//!
//! Vectors lie in dense slots. `nodes` has each slot's document, and chains the slots of one
//! document, starting from `first_slots`. Removing a vector moves the last into its slot.

mod element;
mod options;
mod outline;
mod searching;
#[cfg(test)]
mod tests;
mod tuning;

use std::iter;

pub use element::Element;
pub use options::{Embedding, GraphOptions, InfoValue, VectorOptions};
pub use outline::{FrozenGraph, Outline};
pub use ruddle_vector::Metric;
pub use searching::Neighbor;
pub use tuning::{Probe, Tuning};

use ruddle_vector::{Graph, Vector, Vectors};
use xxhash_rust::xxh3::xxh3_64;

use crate::DocId;

const NO_SLOT: u32 = u32::MAX;
/// How many of a document's old vectors a new one is compared with.
const MAX_COMPARED: usize = 32;

#[derive(Clone, Copy)]
struct Node {
    doc: DocId,
    next_slot: u32,
}

enum Store {
    /// With an outline, it is a graph whose vectors are still arriving.
    Flat(Vectors, Option<Outline>),
    Graph(Graph),
}

pub struct VectorField {
    options: VectorOptions,
    store: Store,
    nodes: Vec<Node>,
    /// By document.
    first_slots: Vec<u32>,
    documents: usize,
    insertions: u64,
}

/// A graph needs two links for each node to hold together.
fn degree(options: GraphOptions) -> usize {
    options.degree.max(2)
}

impl VectorField {
    pub fn new(options: &VectorOptions) -> Self {
        let store = match options.graph {
            Some(graph) => Store::Graph(Graph::new(options.space(), degree(graph))),
            None => Store::Flat(Vectors::new(options.space()), None),
        };
        let (nodes, first_slots) = Default::default();
        Self { options: options.clone(), store, nodes, first_slots, documents: 0, insertions: 0 }
    }

    /// How many vectors it has.
    pub fn count(&self) -> usize {
        self.nodes.len()
    }

    /// How many vectors have been linked into the graph by a search, since it was last asked.
    pub fn take_insertions(&mut self) -> u64 {
        std::mem::take(&mut self.insertions)
    }

    /// Gives vectors to a document that has none.
    pub fn insert(&mut self, doc: DocId, embeddings: &[Embedding]) {
        for Embedding(vector) in embeddings {
            self.push(doc, vector);
        }
    }

    /// As `remove(old)` and then `insert(new, …)`, but a vector that both have stays where it is.
    pub fn replace(&mut self, old: DocId, new: DocId, embeddings: &[Embedding]) {
        let (mut spare, mut fresh) = (self.unchain(old), Vec::new());
        for Embedding(vector) in embeddings {
            // Slots come last first, so an unchanged vector is near the end, if it is anywhere.
            let mut near = (0..spare.len()).rev().take(MAX_COMPARED);
            match near.find(|&at| self.vectors().get(spare[at]) == *vector) {
                Some(at) => self.chain(new, spare.remove(at)),
                None => fresh.push(vector),
            }
        }
        self.free(spare);
        fresh.into_iter().for_each(|vector| self.push(new, vector));
    }

    pub fn remove(&mut self, doc: DocId) {
        let slots = self.unchain(doc);
        self.free(slots);
    }

    pub fn renumber(&mut self, new_id: &dyn Fn(DocId) -> DocId) {
        for (doc, slot) in (0..).zip(std::mem::take(&mut self.first_slots)) {
            if slot != NO_SLOT {
                *self.first_slot_mut(new_id(doc)) = slot;
            }
        }
        self.nodes.iter_mut().for_each(|node| node.doc = new_id(node.doc));
        self.nodes.shrink_to_fit();
    }

    pub fn heap_bytes(&self) -> usize {
        let store = match &self.store {
            Store::Flat(vectors, outline) => {
                vectors.heap_bytes(|it| it) + outline.as_ref().map_or(0, Outline::heap_bytes)
            }
            Store::Graph(graph) => graph.heap_bytes(|it| it),
        };
        store + self.nodes.capacity() * size_of::<Node>() + self.first_slots.capacity() * 4
    }

    fn vectors(&self) -> &Vectors {
        match &self.store {
            Store::Flat(vectors, _) => vectors,
            Store::Graph(graph) => graph.vectors(),
        }
    }

    fn slots(&self, doc: DocId) -> impl Iterator<Item = u32> {
        let real = |slot: u32| (slot != NO_SLOT).then_some(slot);
        let first = self.first_slots.get(doc as usize).copied().and_then(real);
        iter::successors(first, move |&slot| real(self.nodes[slot as usize].next_slot))
    }

    fn first_slot_mut(&mut self, doc: DocId) -> &mut u32 {
        if self.first_slots.len() <= doc as usize {
            self.first_slots.resize(doc as usize + 1, NO_SLOT);
        }
        &mut self.first_slots[doc as usize]
    }

    fn push(&mut self, doc: DocId, vector: &Vector) {
        let slot = match &mut self.store {
            Store::Flat(vectors, _) => vectors.push(vector),
            Store::Graph(graph) => {
                self.insertions += 1;
                let seed = xxh3_64(&(self.nodes.len() as u64 | u64::from(doc) << 32).to_le_bytes());
                graph.insert(vector, seed, self.options.graph.unwrap_or_default().building_breadth)
            }
        };
        self.nodes.push(Node { doc, next_slot: NO_SLOT });
        self.chain(doc, slot);
    }

    fn chain(&mut self, doc: DocId, slot: u32) {
        let next_slot = std::mem::replace(self.first_slot_mut(doc), slot);
        self.documents += usize::from(next_slot == NO_SLOT);
        self.nodes[slot as usize] = Node { doc, next_slot };
    }

    /// Takes its slots from a document.
    fn unchain(&mut self, doc: DocId) -> Vec<u32> {
        let slots: Vec<_> = self.slots(doc).collect();
        if !slots.is_empty() {
            self.first_slots[doc as usize] = NO_SLOT;
            self.documents -= 1;
        }
        slots
    }

    /// Removes slots that are in no chain. From the highest down, none of them is ever moved.
    fn free(&mut self, mut slots: Vec<u32>) {
        slots.sort_unstable();
        for slot in slots.into_iter().rev() {
            match &mut self.store {
                Store::Flat(vectors, _) => vectors.swap_remove(slot),
                Store::Graph(graph) => graph.swap_remove(slot),
            }
            let last = self.nodes.len() as u32 - 1;
            if slot != last {
                let doc = self.nodes[last as usize].doc;
                let before = self.slots(doc).take_while(|&it| it != last).last();
                match before {
                    Some(before) => self.nodes[before as usize].next_slot = slot,
                    None => self.first_slots[doc as usize] = slot,
                }
            }
            self.nodes.swap_remove(slot as usize);
        }
    }
}
