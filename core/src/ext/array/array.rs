//! Strings under 64-bit indices, which take memory only where there are some.
//!
//! The indices are divided among [`Slice`]s, each of which has those from its *bound* up to the
//! next one's. The first has the bound zero, lies inline and may be empty. The others are never
//! empty, and lie in a shared map by their bounds, so a clone takes constant time, and a later
//! write copies one path and one slice.
//!
//! A full slice is cut at the roundest index within it. So a run ends up in full, dense slices in
//! whatever order it is written.

use std::ops::{ControlFlow, RangeInclusive};

use super::element::Element;
use super::slice::{Slice, SliceSize};
use crate::types::allocation::Pieces;
use crate::types::shared_map::SharedMap;

pub const MAX_INDEX: u64 = u64::MAX - 1;

#[derive(Clone, Default)]
pub struct Array {
    first: Slice,
    others: SharedMap<u64, Slice>,
    count: u64,
    /// The sum of the slices' memory.
    slice_bytes: usize,
    /// Where ARINSERT and ARRING write next. Past [`MAX_INDEX`], there is no more room.
    pub cursor: u64,
}

impl Array {
    /// How many elements it has.
    #[inline]
    pub fn count(&self) -> u64 {
        self.count
    }

    /// One more than its highest index.
    #[inline]
    pub fn len(&self) -> u64 {
        let last = self.others.last_key_value().map_or(&self.first, |(_, slice)| slice);
        if last.is_empty() { 0 } else { last.extent().end() + 1 }
    }

    #[inline]
    pub fn heap_bytes(&self) -> usize {
        self.slice_bytes + self.others.heap_bytes()
    }

    pub fn slice_count(&self) -> usize {
        self.others.len() + usize::from(!self.first.is_empty())
    }

    /// Whether a clone has all of it.
    pub fn is_shared(&self) -> bool {
        self.others.is_shared()
    }

    /// What a clone shares is let go whole.
    pub fn into_pieces(self) -> impl Pieces {
        self.others.into_unshared().map(|(_, slice)| slice.heap_bytes())
    }

    /// The slice that an index belongs to, and its bound.
    #[inline]
    fn slice_for(&self, index: u64) -> (u64, &Slice) {
        self.others.floor(index).unwrap_or((0, &self.first))
    }

    /// The slices that are not empty, from the one that `index` belongs to, with their bounds.
    pub fn slices_from(&self, index: u64) -> impl Iterator<Item = (u64, &Slice)> {
        let (bound, _) = self.slice_for(index);
        let first = (bound == 0 && !self.first.is_empty()).then_some((0, &self.first));
        first.into_iter().chain(self.others.range(bound..).map(|(&bound, slice)| (bound, slice)))
    }

    #[inline]
    pub fn get(&self, index: u64) -> Option<Element<'_>> {
        let (_, slice) = self.slice_for(index);
        slice.prefetch(index);
        slice.find(index).ok().map(|at| slice.element(at))
    }

    /// Starts to load what a read or a write of this index will need.
    #[inline]
    pub fn prefetch(&self, index: u64) {
        self.slice_for(index).1.prefetch_for_write(index);
    }

    /// Visits the elements from `start` through `end`, downwards if that is the lower.
    #[inline]
    pub fn scan<'a>(
        &'a self,
        start: u64,
        end: u64,
        mut visit: impl FnMut(u64, Element<'a>) -> ControlFlow<()>,
    ) {
        let (indices, mut visit) = (between(start, end), |(index, it)| visit(index, it));
        _ = if start <= end {
            let mut slices = self.slices_from(start).take_while(|&(bound, _)| bound <= end);
            slices.try_for_each(|(_, it)| it.elements(it.places(&indices)).try_for_each(&mut visit))
        } else {
            let below = |&(bound, _): &(u64, _)| (bound > end).then(|| self.slice_for(bound - 1));
            std::iter::successors(Some(self.slice_for(start)), below).try_for_each(|(_, it)| {
                it.elements(it.places(&indices)).rev().try_for_each(&mut visit)
            })
        };
    }

    /// As [`Array::scan`], to the end.
    #[inline]
    pub fn for_each<'a>(&'a self, start: u64, end: u64, mut visit: impl FnMut(u64, Element<'a>)) {
        self.scan(start, end, |index, element| {
            visit(index, element);
            ControlFlow::Continue(())
        });
    }

    /// How many elements there are in a range, counted by the slice.
    pub fn count_in(&self, indices: &RangeInclusive<u64>) -> u64 {
        let slices = self.slices_from(*indices.start());
        let slices = slices.take_while(|(bound, _)| bound <= indices.end());
        slices.map(|(_, slice)| slice.places(indices).len() as u64).sum()
    }

    /// Changes the slice that an index belongs to, and keeps the totals.
    #[inline]
    fn edit<R>(&mut self, index: u64, change: impl FnOnce(&mut Slice) -> R) -> R {
        let slice = match self.others.near_floor_mut(index) {
            Some(slice) => slice,
            None => match self.others.floor(index) {
                Some((bound, _)) => self.others.get_mut(&bound).expect("it has just been found"),
                None => &mut self.first,
            },
        };
        self.slice_bytes -= slice.heap_bytes();
        self.count -= slice.len() as u64;
        let result = change(slice);
        self.slice_bytes += slice.heap_bytes();
        self.count += slice.len() as u64;
        result
    }

    fn add_slice(&mut self, bound: u64, slice: Slice) {
        self.slice_bytes += slice.heap_bytes();
        self.count += slice.len() as u64;
        self.others.insert(bound, slice);
    }

    fn take_slice(&mut self, bound: u64) -> Slice {
        let slice = self.edit(bound, std::mem::take);
        if bound > 0 {
            self.others.remove(&bound);
        }
        slice
    }

    /// Says whether the index is new.
    #[inline]
    pub fn set(&mut self, index: u64, element: Element, size: SliceSize) -> bool {
        loop {
            match self.edit(index, |slice| slice.set(index, element, size)) {
                Some(is_new) => return is_new,
                None => self.split(index),
            }
        }
    }

    /// If this leaves a half empty, that is the one for `index`.
    #[inline(never)]
    fn split(&mut self, index: u64) {
        let (cut, upper) = self.edit(index, |slice| {
            let (low, high) = slice.extent().into_inner();
            let (low, high) = (low.min(index), high.max(index));
            let cut = high & u64::MAX << (low ^ high).ilog2();
            (cut, slice.split_off(cut))
        });
        self.add_slice(cut, upper);
    }

    /// Removes the elements in a range, and counts them.
    pub fn remove(&mut self, indices: &RangeInclusive<u64>, size: SliceSize) -> u64 {
        let (before, mut high) = (self.count, *indices.end());
        loop {
            let (bound, slice) = self.slice_for(high);
            match slice.places(indices) {
                places if places.is_empty() => {}
                places if places.len() == slice.len() => _ = self.take_slice(bound),
                places => self.edit(bound, |slice| slice.remove(places)),
            }
            if bound <= *indices.start() {
                break;
            }
            high = bound - 1;
        }
        if self.count < before {
            self.join_around(*indices.start(), size);
            if high != *indices.end() {
                self.join_around(*indices.end(), size);
            }
        }
        before - self.count
    }

    /// Joins the slice of `index` with a neighbour, if it is nearly empty and they make half of one.
    fn join_around(&mut self, index: u64, size: SliceSize) {
        let (bound, slice) = self.slice_for(index);
        if !size.holds(4 * slice.len(), 4 * slice.value_bytes()) {
            return;
        }
        let lower = bound.checked_sub(1).map(|below| self.slice_for(below));
        let upper = self.others.range(bound + 1..).next().map(|(&bound, slice)| (bound, slice));
        let neighbour = [lower, upper].into_iter().flatten().find(|(_, other)| {
            let (len, bytes) =
                (slice.len() + other.len(), slice.value_bytes() + other.value_bytes());
            size.holds(2 * len, 2 * bytes)
        });
        if let Some((other, _)) = neighbour {
            let upper = self.take_slice(bound.max(other));
            self.edit(bound.min(other), |lower| *lower = Slice::of(lower.all().chain(upper.all())));
        }
    }
}

/// The indices from one through the other, whichever is the lower.
#[inline]
pub fn between(one: u64, other: u64) -> RangeInclusive<u64> {
    one.min(other)..=one.max(other)
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use fastrand::Rng;

    use super::*;

    fn listed(array: &Array, start: u64, end: u64) -> Vec<(u64, Vec<u8>)> {
        let mut all = Vec::new();
        array.for_each(start, end, |index, it| all.push((index, it.with_text(<[u8]>::to_vec))));
        all
    }

    fn text(rng: &mut Rng) -> Vec<u8> {
        match rng.u16(..400) {
            0 => vec![b'x'; rng.usize(30_000..40_000)],
            1..20 => vec![b'y'; rng.usize(..600)],
            20..200 => (rng.i64(..) >> rng.u32(..64)).to_string().into(),
            _ => (0..rng.usize(..12)).map(|_| rng.u8(..)).collect(),
        }
    }

    #[test]
    fn matches_a_plain_map_and_so_does_each_clone() {
        for (seed, stride) in [1, 1, 1, 3, 1_000, 1 << 33, MAX_INDEX / 600].into_iter().enumerate()
        {
            let mut rng = Rng::with_seed(seed as u64);
            let (mut array, mut model, mut clones) =
                (Array::default(), BTreeMap::new(), Vec::new());
            let mut near = 0u64;
            for step in 0..4_000 {
                let size = SliceSize([256, 4096, 65_536][(seed + step / 3_000) % 3]);
                near = [near + 1, near + 1, near + 599, rng.u64(..600)][rng.usize(..4)] % 600;
                let (index, other) = (near * stride, (near + rng.u64(..40)) % 600 * stride);
                let writes_in_100 = if step / 1_000 == 2 { 30 } else { 90 };
                if rng.u8(..100) < writes_in_100 {
                    let text = text(&mut rng);
                    let is_new = array.set(index, Element::new(&text), size);
                    assert_eq!(is_new, model.insert(index, text).is_none());
                } else {
                    let indices = between(index, if rng.u8(..20) == 0 { other } else { index });
                    let before = model.len();
                    model.retain(|index, _| !indices.contains(index));
                    assert_eq!(array.remove(&indices, size), (before - model.len()) as u64);
                }
                assert_eq!(array.get(other), model.get(&other).map(|text| Element::new(text)));
                assert_eq!(array.len(), model.last_key_value().map_or(0, |(last, _)| last + 1));
                assert_eq!(array.count(), model.len() as u64);
                if step % 100 == 0 {
                    let indices = between(index, other);
                    let within = model.range(indices.clone()).map(|(&at, it)| (at, it.clone()));
                    assert_eq!(array.count_in(&indices), within.clone().count() as u64);
                    assert!(within.rev().eq(listed(&array, *indices.end(), *indices.start())));
                    clones.push((array.clone(), model.clone()));
                }
            }
            for (array, model) in clones {
                assert!(model.into_iter().eq(listed(&array, 0, MAX_INDEX)));
                let bytes = array.slices_from(0).map(|(_, slice)| slice.heap_bytes());
                assert_eq!(array.slice_bytes, bytes.sum::<usize>());
            }
        }
    }

    #[test]
    fn a_run_ends_up_in_full_dense_slices_in_any_order() {
        let mut shuffled: Vec<u64> = (0..1_024).collect();
        Rng::with_seed(1).shuffle(&mut shuffled);
        for order in [(0..1_024).collect(), (0..1_024).rev().collect(), shuffled] {
            let mut array = Array::default();
            order.iter().for_each(|&at| _ = array.set(at, Element::Int(7), SliceSize::DEFAULT));
            assert_eq!(array.slice_count(), 8);
            assert!(array.slices_from(0).all(|(_, slice)| slice.is_dense()));
        }
    }

    #[test]
    fn thinning_out_gives_memory_back() {
        let (mut array, size) = (Array::default(), SliceSize::DEFAULT);
        (0..12_800).for_each(|at| _ = array.set(at, Element::Text(b"sixteen letters."), size));
        (0..12_800).filter(|at| at % 128 != 0).for_each(|at| _ = array.remove(&(at..=at), size));
        assert!(array.heap_bytes() < 100 * 40, "{} bytes for 100 elements", array.heap_bytes());
    }
}
