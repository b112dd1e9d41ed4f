//! Neighbouring elements of an array, packed in one block that clones share until one writes.
//!
//! ```text
//! values   back to back
//! (spare room)
//! offsets  `width` bytes each: how far the index is from `base`
//! ends     two bytes each: where the value ends, and whether it is an integer
//! ```
//!
//! The offsets and the ends are its *table*, which grows towards the values. So a new element moves
//! only the values after it.
//!
//! Indices rise. A slice whose indices have no gap is *dense*: its `width` is zero, and it begins
//! at `base`. Only a value that is alone in its slice may end past [`MAX_END`].

use std::iter::repeat_n;
use std::ops::{Range, RangeInclusive};
use std::sync::Arc;

use super::element::{Element, bytes_in};
use crate::types::allocation::footprint;
use crate::types::prefetch::prefetch;

const IS_INT: u16 = 1 << 15;
const MAX_END: usize = IS_INT as usize - 1;
const END_BYTES: usize = size_of::<u16>();
const CACHE_LINE_BYTES: usize = 64;
/// The two counts of an `Arc`.
const BLOCK_HEADER_BYTES: usize = 2 * size_of::<usize>();

/// How large a slice grows: `array-slice-size`.
#[derive(Clone, Copy, Debug)]
pub struct SliceSize(pub u32);

impl SliceSize {
    pub const DEFAULT: Self = Self(4096);

    /// Whether so many elements, with so many bytes of values, may be one slice.
    #[inline]
    pub fn holds(self, len: usize, value_bytes: usize) -> bool {
        len <= self.0 as usize / 32 && value_bytes < self.0 as usize / 2
    }
}

#[derive(Clone, Default)]
pub struct Slice {
    block: Arc<[u8]>,
    /// No index is lower.
    base: u64,
    value_bytes: u32,
    len: u16,
    width: u8,
}

impl Slice {
    /// The indices rise, and some [`SliceSize`] holds them all unless there is only one.
    pub fn of<'a>(elements: impl Iterator<Item = (u64, Element<'a>)>) -> Self {
        let elements: Vec<_> = elements.collect();
        let (Some(&(base, _)), Some(&(last, _))) = (elements.first(), elements.last()) else {
            return Self::default();
        };
        let (len, width) = (elements.len(), width_for(base..=last, elements.len()));
        let value_bytes = elements.iter().map(|(_, it)| it.stored_len()).sum::<usize>();
        let mut block = new_block(value_bytes + len * (width + END_BYTES));
        let (bytes, mut end) = (Arc::make_mut(&mut block), 0);
        let (bytes, ends) = bytes.split_at_mut(bytes.len() - len * END_BYTES);
        let (values, offsets) = bytes.split_at_mut(bytes.len() - len * width);
        for (at, (index, element)) in elements.into_iter().enumerate() {
            element.with_stored(|stored| {
                values[end..][..stored.len()].copy_from_slice(stored);
                end += stored.len();
            });
            ends.as_chunks_mut().0[at] = end_mark(end, element);
            let offset = &(index - base).to_le_bytes()[..width];
            offsets[at * width..][..width].copy_from_slice(offset);
        }
        Self { block, base, value_bytes: value_bytes as u32, len: len as u16, width: width as u8 }
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.len.into()
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    #[inline]
    pub fn is_dense(&self) -> bool {
        self.width == 0
    }

    #[inline]
    pub fn heap_bytes(&self) -> usize {
        if self.block.is_empty() { 0 } else { BLOCK_HEADER_BYTES + self.block.len() }
    }

    #[inline]
    pub fn value_bytes(&self) -> usize {
        self.value_bytes as usize
    }

    #[inline]
    fn table_bytes(&self) -> usize {
        self.len() * (usize::from(self.width) + END_BYTES)
    }

    #[inline]
    fn used_bytes(&self) -> usize {
        self.value_bytes() + self.table_bytes()
    }

    #[inline]
    fn offset_at(&self, at: usize) -> usize {
        self.block.len() - self.table_bytes() + at * usize::from(self.width)
    }

    #[inline]
    fn end_at(&self, at: usize) -> usize {
        self.block.len() - (self.len() - at) * END_BYTES
    }

    #[inline]
    fn end(&self, at: usize) -> u16 {
        u16::from_le_bytes(self.block[self.end_at(at)..].as_chunks().0[0])
    }

    #[inline]
    fn start(&self, at: usize) -> usize {
        match at {
            0 => 0,
            _ if at == self.len() => self.value_bytes(),
            _ => (self.end(at - 1) & !IS_INT).into(),
        }
    }

    #[inline]
    fn span(&self, at: usize) -> Range<usize> {
        self.start(at)..self.start(at + 1)
    }

    /// A little-endian number of up to eight bytes.
    #[inline]
    fn number(&self, start: usize, width: usize) -> u64 {
        match self.block[start..].first_chunk() {
            Some(&word) => u64::from_le_bytes(word) & ((1u128 << (8 * width)) - 1) as u64,
            None => {
                let bytes = self.block[start..start + width].iter().rev();
                bytes.fold(0, |number, &byte| number << 8 | u64::from(byte))
            }
        }
    }

    #[inline]
    pub fn index(&self, at: usize) -> u64 {
        match self.width {
            0 => self.base + at as u64,
            width => self.base + self.number(self.offset_at(at), width.into()),
        }
    }

    /// From its lowest index to its highest. It is not empty.
    #[inline]
    pub fn extent(&self) -> RangeInclusive<u64> {
        self.index(0)..=self.index(self.len() - 1)
    }

    #[inline]
    pub fn element(&self, at: usize) -> Element<'_> {
        let span = self.span(at);
        match self.end(at) & IS_INT {
            0 => Element::Text(&self.block[span]),
            _ => Element::from_stored_int(self.number(span.start, span.len())),
        }
    }

    #[inline]
    pub fn elements(
        &self,
        places: Range<usize>,
    ) -> impl DoubleEndedIterator<Item = (u64, Element<'_>)> {
        places.map(|at| (self.index(at), self.element(at)))
    }

    pub fn all(&self) -> impl Iterator<Item = (u64, Element<'_>)> {
        self.elements(0..self.len())
    }

    /// Starts to load what a lookup reads one after another, and in a dense slice the likely place
    /// of the value.
    #[inline]
    pub fn prefetch(&self, index: u64) {
        let load = |at: usize| prefetch(self.block.as_ptr().wrapping_add(at));
        if self.is_dense() {
            let at = index.saturating_sub(self.base).min(self.len.into()) as usize;
            load(self.end_at(at));
            load(at * (self.value_bytes() / self.len().max(1)));
        } else {
            (self.offset_at(0)..self.block.len()).step_by(CACHE_LINE_BYTES).take(8).for_each(load);
        }
    }

    #[inline]
    pub fn prefetch_for_write(&self, index: u64) {
        // The counts before the block tell whether it is shared.
        prefetch(self.block.as_ptr().wrapping_sub(BLOCK_HEADER_BYTES));
        self.prefetch(index);
    }

    /// How many of its indices are below `index`.
    #[inline]
    fn rank(&self, index: u64) -> usize {
        if self.is_dense() || index <= self.base {
            return index.saturating_sub(self.base).min(self.len.into()) as usize;
        }
        let (mut low, mut size) = (0, self.len());
        while size > 1 {
            let half = size / 2;
            low += half * usize::from(self.index(low + half) < index);
            size -= half;
        }
        low + usize::from(self.index(low) < index)
    }

    /// The place of an index, or the place that it would take.
    #[inline]
    pub fn find(&self, index: u64) -> Result<usize, usize> {
        let at = self.rank(index);
        if at < self.len() && self.index(at) == index { Ok(at) } else { Err(at) }
    }

    /// The places of the indices in a range, which ends below `u64::MAX`.
    #[inline]
    pub fn places(&self, indices: &RangeInclusive<u64>) -> Range<usize> {
        self.rank(*indices.start())..self.rank(indices.end() + 1)
    }

    /// Says whether the index is new. `None` changes nothing: there is no room beside the others.
    #[inline]
    pub fn set(&mut self, index: u64, element: Element, size: SliceSize) -> Option<bool> {
        self.prefetch_for_write(index);
        let place = self.find(index);
        let others = self.len() - usize::from(place.is_ok());
        if others == 0 {
            *self = Self::of([(index, element)].into_iter());
            return Some(place.is_err());
        }
        let kept_bytes = self.value_bytes() - place.map_or(0, |at| self.span(at).len());
        if !size.holds(others + 1, kept_bytes + element.stored_len()) {
            return None;
        }
        match place {
            Ok(at) => self.replace(at, element),
            Err(at) => self.insert(at, index, element),
        }
        Some(place.is_err())
    }

    fn replace(&mut self, at: usize, element: Element) {
        let old = self.span(at);
        element.with_stored(|stored| {
            self.reserve(stored.len().saturating_sub(old.len()));
            let (mark, end_at) = (end_mark(old.start + stored.len(), element), self.end_at(at));
            self.splice(old, stored, at + 1)[end_at..][..END_BYTES].copy_from_slice(&mark);
        });
        self.release_spare();
    }

    fn insert(&mut self, at: usize, index: u64, element: Element) {
        let (first, last) = self.extent().into_inner();
        let extent = first.min(index)..=last.max(index);
        if width_for(extent.clone(), self.len() + 1) == 0 {
            if !self.is_dense() {
                return self.rebuild_with(at, index, element);
            }
            self.base = *extent.start();
        } else if index < self.base || bytes_in(extent.end() - self.base) > self.width.into() {
            return self.rebuild_with(at, index, element);
        }
        let start = self.start(at);
        let offset = &(index - self.base).to_le_bytes()[..self.width.into()];
        element.with_stored(|stored| {
            let row_bytes = offset.len() + END_BYTES;
            self.reserve(stored.len() + row_bytes);
            let (table_at, offset_at, end_at) =
                (self.offset_at(0), self.offset_at(at), self.end_at(at));
            let bytes = self.splice(start..start, stored, at);
            bytes.copy_within(table_at..offset_at, table_at - row_bytes);
            bytes.copy_within(offset_at..end_at, offset_at - END_BYTES);
            bytes[offset_at - row_bytes..offset_at - END_BYTES].copy_from_slice(offset);
            let mark = end_mark(start + stored.len(), element);
            bytes[end_at - END_BYTES..end_at].copy_from_slice(&mark);
        });
        self.len += 1;
    }

    /// For an insertion that changes how the indices are written.
    #[inline(never)]
    fn rebuild_with(&mut self, at: usize, index: u64, element: Element) {
        let (before, after) = (self.elements(0..at), self.elements(at..self.len()));
        *self = Self::of(before.chain([(index, element)]).chain(after));
    }

    /// Removes some elements, at least one.
    pub fn remove(&mut self, places: Range<usize>) {
        let len = self.len();
        let opens_gap = self.is_dense() && places.start > 0 && places.end < len;
        if opens_gap || places.len() == len {
            *self = Self::of(self.elements(0..places.start).chain(self.elements(places.end..len)));
            return;
        }
        // What is left of the table lies before the offsets that go, and between those and their ends.
        let head = self.offset_at(0)..self.offset_at(places.start);
        let middle = self.offset_at(places.end)..self.end_at(places.start);
        let middle_at = self.end_at(places.end) - middle.len();
        let bytes = self.splice(self.start(places.start)..self.start(places.end), &[], places.end);
        bytes.copy_within(middle, middle_at);
        bytes.copy_within(head.clone(), middle_at - head.len());
        self.len -= places.len() as u16;
        if self.is_dense() && places.start == 0 {
            self.base += places.len() as u64;
        }
        self.release_spare();
    }

    /// Takes the elements from `index` on.
    pub fn split_off(&mut self, index: u64) -> Self {
        match self.rank(index) {
            0 => std::mem::take(self),
            at if at == self.len() => Self::default(),
            at => {
                let upper = Self::of(self.elements(at..self.len()));
                *self = Self::of(self.elements(0..at));
                upper
            }
        }
    }

    /// Puts `new` in the place of some values, and moves the ends from the place `later` on with
    /// it. There is room. Returns the block, which is now its own.
    #[inline]
    fn splice(&mut self, old: Range<usize>, new: &[u8], later: usize) -> &mut [u8] {
        let (ends_at, new_end) = (self.end_at(later), old.start + new.len());
        let bytes = Arc::make_mut(&mut self.block);
        if new_end != old.end {
            bytes.copy_within(old.end..self.value_bytes as usize, new_end);
            self.value_bytes = self.value_bytes - old.len() as u32 + new.len() as u32;
            let shift = new_end.wrapping_sub(old.end) as u16;
            for end in bytes[ends_at..].as_chunks_mut().0 {
                *end = u16::from_le_bytes(*end).wrapping_add(shift).to_le_bytes();
            }
        }
        bytes[old.start..new_end].copy_from_slice(new);
        bytes
    }

    #[inline]
    fn reserve(&mut self, more: usize) {
        if self.used_bytes() + more > self.block.len() {
            self.move_to_block_of(self.used_bytes() + more);
        }
    }

    #[inline]
    fn release_spare(&mut self) {
        if self.block.len() > 2 * self.used_bytes() + 32 {
            self.move_to_block_of(self.used_bytes());
        }
    }

    fn move_to_block_of(&mut self, len: usize) {
        let (mut block, values) = (new_block(len), ..self.value_bytes());
        let bytes = Arc::make_mut(&mut block);
        let table_at = bytes.len() - self.table_bytes();
        bytes[values].copy_from_slice(&self.block[values]);
        bytes[table_at..].copy_from_slice(&self.block[self.offset_at(0)..]);
        self.block = block;
    }
}

/// A block of at least `len` bytes, and all that the allocator sets aside for those.
fn new_block(len: usize) -> Arc<[u8]> {
    repeat_n(0, footprint(BLOCK_HEADER_BYTES + len) - BLOCK_HEADER_BYTES).collect()
}

#[inline]
fn width_for(extent: RangeInclusive<u64>, len: usize) -> usize {
    let reach = extent.end() - extent.start();
    if reach < len as u64 { 0 } else { bytes_in(reach) }
}

#[inline]
fn end_mark(end: usize, element: Element) -> [u8; END_BYTES] {
    let flag = if let Element::Int(_) = element { IS_INT } else { 0 };
    (end.min(MAX_END) as u16 | flag).to_le_bytes()
}
