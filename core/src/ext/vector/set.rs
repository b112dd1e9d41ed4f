//! Named vectors, each with optional attributes.
//!
//! An element has the same slot in `graph` and in `elements`, and `slots` finds that by its name.
//! All three share their memory with their clones, so a frozen set is simply a clone.
//!
//! An element's level in the graph comes from a hash of its name, and nothing else is left to chance.
//! So a replica, or a set that has been saved and loaded, gives the same answers for ever after.

use std::ops::Bound;
use std::sync::Arc;

use ruddle_vector::{Graph, Projection, Rows, Space, Vector};
use xxhash_rust::xxh3::xxh3_64;

use crate::types::allocation::{Pieces, footprint};
use crate::types::shared_map::SharedMap;

pub const DEGREES: std::ops::RangeInclusive<usize> = 4..=4096;
pub const DEFAULT_DEGREE: usize = 16;

pub type Text = Arc<[u8]>;

#[derive(Clone)]
pub struct VectorSet {
    pub graph: Graph,
    pub names: Names,
    /// What a vector goes through on its way in.
    pub projection: Option<Arc<Projection>>,
}

#[derive(Clone, Default)]
struct Element {
    name: Text,
    /// Never empty.
    attributes: Option<Text>,
}

#[derive(Clone)]
pub struct Names {
    elements: Rows<Element>,
    slots: SharedMap<Text, u32>,
    with_attributes: usize,
    text_bytes: usize,
}

fn text_bytes(text: &Text) -> usize {
    footprint(2 * size_of::<usize>() + text.len())
}

impl Default for Names {
    fn default() -> Self {
        let (elements, slots) = (Rows::new(1, 4 << 10), SharedMap::default());
        Self { elements, slots, with_attributes: 0, text_bytes: 0 }
    }
}

impl Names {
    pub fn slot(&self, name: &[u8]) -> Option<u32> {
        self.slots.get(name).copied()
    }

    pub fn name(&self, slot: u32) -> &[u8] {
        &self.elements.row(slot)[0].name
    }

    pub fn attributes(&self, slot: u32) -> Option<&[u8]> {
        self.elements.row(slot)[0].attributes.as_deref()
    }

    pub fn count_with_attributes(&self) -> usize {
        self.with_attributes
    }

    /// In the order of their bytes.
    pub fn between(&self, start: Bound<Text>, end: Bound<Text>) -> impl Iterator<Item = &[u8]> {
        self.slots.range((start, end)).map(|(name, _)| &**name)
    }

    /// Gives the next slot to a name that has none.
    pub fn push(&mut self, name: &[u8]) {
        let name = Text::from(name);
        self.text_bytes += text_bytes(&name);
        self.slots.insert(Arc::clone(&name), self.elements.len() as u32);
        self.elements.push()[0].name = name;
    }

    /// Empty ones are none.
    pub fn set_attributes(&mut self, slot: u32, attributes: &[u8]) {
        let held = &mut self.elements.row_mut(slot)[0].attributes;
        if let Some(old) = held.take() {
            self.text_bytes -= text_bytes(&old);
            self.with_attributes -= 1;
        }
        if !attributes.is_empty() {
            self.text_bytes += text_bytes(held.insert(attributes.into()));
            self.with_attributes += 1;
        }
    }

    fn swap_remove(&mut self, slot: u32) {
        self.set_attributes(slot, b"");
        let [gone, last] = [slot, self.elements.len() as u32 - 1]
            .map(|slot| Arc::clone(&self.elements.row(slot)[0].name));
        self.text_bytes -= text_bytes(&gone);
        self.slots.insert(last, slot);
        self.slots.remove(&gone);
        self.elements.swap_remove(slot);
    }
}

impl VectorSet {
    pub fn new(space: Space, degree: usize, projection: Option<Arc<Projection>>) -> Self {
        Self { graph: Graph::new(space, degree), names: Names::default(), projection }
    }

    pub fn len(&self) -> usize {
        self.graph.vectors().len()
    }

    pub fn space(&self) -> Space {
        self.graph.vectors().space()
    }

    /// Adds an element or moves it. It keeps its attributes, unless there are new ones.
    pub fn put(&mut self, name: &[u8], vector: &Vector, attributes: Option<&[u8]>, breadth: usize) {
        let (old, mut kept) = (self.names.slot(name), None);
        let slot = old.filter(|&slot| self.graph.vectors().get(slot) == *vector);
        let slot = slot.unwrap_or_else(|| {
            if let Some(old) = old {
                kept = self.names.elements.row(old)[0].attributes.clone();
                self.remove(old);
            }
            self.names.push(name);
            self.graph.insert(vector, xxh3_64(name), breadth)
        });
        if let Some(attributes) = attributes.or(kept.as_deref()) {
            self.names.set_attributes(slot, attributes);
        }
    }

    pub fn remove(&mut self, slot: u32) {
        self.graph.swap_remove(slot);
        self.names.swap_remove(slot);
    }

    pub fn heap_bytes(&self) -> usize {
        let Names { elements, slots, text_bytes, .. } = &self.names;
        let weights = self.projection.as_ref().map_or(0, |it| it.inputs() * it.outputs());
        self.graph.heap_bytes(footprint)
            + (elements.heap_bytes(footprint) + slots.heap_bytes() + text_bytes)
            + footprint(weights * size_of::<f32>())
    }

    pub fn into_pieces(self) -> impl Pieces {
        let names = self.names.slots.into_unshared().map(|(name, _)| text_bytes(&name));
        names.chain(self.names.elements.into_pieces()).chain(self.graph.into_pieces())
    }
}
