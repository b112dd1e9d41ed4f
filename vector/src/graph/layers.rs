//! The links of a graph, which know nothing of distances.
//!
//! Each layer is a table with a row for each of its nodes. In the bottom layer, the row's number is
//! the slot.
//!
//! ```text
//! count | the node's row in the layer above | its slot | the slots that it is linked to…
//! ```
//!
//! Links go both ways, so a node can be removed or moved without a search for who points at it.
//! They are kept in rising order, so that a graph's behaviour does not depend on its history. When
//! there are too many for the row, they are all in `spilled` instead. No layer is empty.

use std::sync::Arc;

use crate::kernels::{LINE_BYTES, prefetch};
use crate::rows::{Footprint, Rows};

const COUNT: usize = 0;
const ABOVE: usize = 1;
const SLOT: usize = 2;
const HEAD: usize = 3;
const NO_ROW: u32 = u32::MAX;

/// Few nodes have more, however many they may have.
const MAX_INLINE_LINKS: usize = 96;
/// An insertion writes to a few dozen pages, which are copied if a clone shares them.
const PAGE_BYTES: usize = 4 << 10;

#[derive(Clone)]
struct Layer {
    rows: Rows<u32>,
    spilled: Rows<Option<Arc<[u32]>>>,
}

#[derive(Clone, Default)]
pub struct Layers {
    layers: Vec<Layer>,
    spilled_links: usize,
}

impl Layers {
    pub fn count(&self) -> usize {
        self.layers.len()
    }

    /// Adds a node with no links. `usual` says how many to make room for in a new layer.
    pub fn push(&mut self, slot: u32, level: usize, usual: impl Fn(usize) -> usize) {
        for layer in self.layers.len()..=level {
            let rows = Rows::new(HEAD + usual(layer).min(MAX_INLINE_LINKS), PAGE_BYTES);
            self.layers.push(Layer { rows, spilled: Rows::new(1, PAGE_BYTES) });
        }
        let mut above = NO_ROW;
        for Layer { rows, spilled } in self.layers[..=level].iter_mut().rev() {
            rows.push()[..HEAD].copy_from_slice(&[0, above, slot]);
            spilled.push();
            above = rows.len() as u32 - 1;
        }
    }

    /// Removes a node that has no links. The last node takes its slot.
    pub fn swap_remove(&mut self, slot: u32) {
        for layer in (1..=self.level(slot)).rev() {
            let row = self.row_of(slot, layer);
            let Layer { rows, spilled } = &mut self.layers[layer];
            let moved = rows.row(rows.len() as u32 - 1)[SLOT];
            rows.swap_remove(row);
            spilled.swap_remove(row);
            self.set_field(moved, layer - 1, ABOVE, row);
        }
        let Layer { rows, spilled } = &mut self.layers[0];
        rows.swap_remove(slot);
        spilled.swap_remove(slot);
        let last = rows.len() as u32;
        self.layers.retain(|layer| !layer.rows.is_empty());
        if slot != last {
            for layer in 0..=self.level(slot) {
                self.set_field(slot, layer, SLOT, slot);
                for other in self.links(slot, layer).to_vec() {
                    self.remove_half(other, layer, last);
                    self.add_half(other, layer, slot);
                }
            }
        }
    }

    /// The highest layer that the node is in.
    pub fn level(&self, slot: u32) -> usize {
        let mut row = slot;
        let is_top = |layer: &Layer| {
            row = layer.rows.row(row)[ABOVE];
            row == NO_ROW
        };
        self.layers.iter().position(is_top).expect("the top layer has nothing above it")
    }

    /// The lowest slot in the top layer.
    pub fn first_on_top(&self) -> Option<u32> {
        match &self.layers[..] {
            [] => None,
            [_] => Some(0),
            [.., Layer { rows, .. }] => (0..rows.len() as u32).map(|row| rows.row(row)[SLOT]).min(),
        }
    }

    #[inline(always)]
    fn row_of(&self, slot: u32, layer: usize) -> u32 {
        self.layers[..layer].iter().fold(slot, |row, below| below.rows.row(row)[ABOVE])
    }

    fn set_field(&mut self, slot: u32, layer: usize, field: usize, value: u32) {
        let row = self.row_of(slot, layer);
        self.layers[layer].rows.row_mut(row)[field] = value;
    }

    #[inline(always)]
    pub fn links(&self, slot: u32, layer: usize) -> &[u32] {
        let (at, Layer { rows, spilled }) = (self.row_of(slot, layer), &self.layers[layer]);
        let row = rows.row(at);
        let inline = row[HEAD..].get(..row[COUNT] as usize);
        inline.unwrap_or_else(|| spilled.row(at)[0].as_deref().unwrap_or_default())
    }

    /// For the bottom layer.
    #[inline(always)]
    pub fn prefetch(&self, slot: u32) {
        self.layers[0].rows.row(slot).iter().step_by(LINE_BYTES / 4).for_each(prefetch);
    }

    pub fn are_linked(&self, one: u32, other: u32, layer: usize) -> bool {
        self.links(one, layer).binary_search(&other).is_ok()
    }

    /// They must be two nodes of that layer, and not linked.
    pub fn link(&mut self, one: u32, other: u32, layer: usize) {
        self.add_half(one, layer, other);
        self.add_half(other, layer, one);
    }

    pub fn unlink(&mut self, one: u32, other: u32, layer: usize) {
        self.remove_half(one, layer, other);
        self.remove_half(other, layer, one);
    }

    fn add_half(&mut self, slot: u32, layer: usize, other: u32) {
        let links = self.links(slot, layer);
        let (before, after) = links.split_at(links.partition_point(|&link| link < other));
        debug_assert!(slot != other && after.first() != Some(&other));
        self.set_links(slot, layer, &[before, &[other], after].concat());
    }

    fn remove_half(&mut self, slot: u32, layer: usize, other: u32) {
        let links = self.links(slot, layer);
        let at = links.binary_search(&other).expect("links go both ways");
        self.set_links(slot, layer, &[&links[..at], &links[at + 1..]].concat());
    }

    fn set_links(&mut self, slot: u32, layer: usize, links: &[u32]) {
        let at = self.row_of(slot, layer);
        let Layer { rows, spilled } = &mut self.layers[layer];
        let (head, inline) = rows.row_mut(at).split_at_mut(HEAD);
        if head[COUNT] as usize > inline.len() {
            self.spilled_links -= head[COUNT] as usize;
            spilled.row_mut(at)[0] = None;
        }
        head[COUNT] = links.len() as u32;
        if let Some(inline) = inline.get_mut(..links.len()) {
            inline.copy_from_slice(links);
        } else {
            self.spilled_links += links.len();
            spilled.row_mut(at)[0] = Some(links.into());
        }
    }

    pub fn heap_bytes(&self, footprint: Footprint) -> usize {
        let bytes = |Layer { rows, spilled }: &Layer| {
            size_of::<Layer>() + rows.heap_bytes(footprint) + spilled.heap_bytes(footprint)
        };
        // A spilled link takes four bytes, and its share of an allocation's overhead.
        self.layers.iter().map(bytes).sum::<usize>() + 5 * self.spilled_links
    }

    pub fn into_pieces(self) -> impl Iterator<Item = usize> {
        let pieces = |layer: Layer| layer.rows.into_pieces().chain(layer.spilled.into_pieces());
        self.layers.into_iter().flat_map(pieces)
    }
}
