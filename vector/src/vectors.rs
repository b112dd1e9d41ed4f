//! Vectors by slot, their distances from a query, and exact search.
//!
//! A vector is a row of whole cache lines, and a row of [`Scales`]. Floats are split between `lines`
//! and `low_halves`. Under the cosine metric a search reads only the first of those, for an
//! *estimate* whose error is bounded, and then *settles* the few results that the error could
//! affect. For every other kind of vector the estimate is the distance.

use crate::hit::{Hit, Nearest};
use crate::kernels::{Kernels, LINE_BYTES, Line, portable, prefetch};
use crate::rows::{Footprint, Rows};
use crate::space::{Encoding, FULL_SCALE, Metric, Space, Vector};

/// A slot has 31 bits.
pub const MAX_LEN: usize = i32::MAX as usize;

const PAGE_BYTES: usize = 32 << 10;
/// How much memory is on its way while a distance is computed.
const LINES_AHEAD: usize = 128;
/// How far rounding to high halves can move a vector of length one, with a little to spare.
const ROUNDING_SHIFT: f32 = 1.01 / 256.0;
/// Between vectors as close as this, that shift would hide which is the nearer.
const MIN_ESTIMATE: f32 = 1.0 / 1024.0;

#[derive(Clone, Copy, Default)]
struct Scales {
    norm: f32,
    peak: f32,
    /// What a dot product with the vector's `lines` is multiplied by.
    factor: f32,
}

#[derive(Clone)]
pub struct Vectors {
    space: Space,
    kernels: &'static Kernels,
    lines: Rows<Line>,
    low_halves: Rows<Line>,
    scales: Rows<Scales>,
}

impl Vectors {
    pub fn new(space: Space) -> Self {
        let halves = if space.encoding() == Encoding::Float { 2 } else { 1 };
        let lines = Rows::new(space.line_count() / halves, PAGE_BYTES);
        let (kernels, scales) = (Kernels::fastest(), Rows::new(1, 4 << 10));
        Self { space, kernels, low_halves: lines.clone(), lines, scales }
    }

    pub fn space(&self) -> Space {
        self.space
    }

    pub fn len(&self) -> usize {
        self.lines.len()
    }

    pub fn is_empty(&self) -> bool {
        self.lines.is_empty()
    }

    /// Returns its slot. There must be fewer than [`MAX_LEN`].
    pub fn push(&mut self, vector: &Vector) -> u32 {
        assert!(self.len() < MAX_LEN && vector.lines.len() == self.space.line_count());
        let factor = if self.space.encoding() == Encoding::Float {
            let (high, low) = (self.lines.push(), self.low_halves.push());
            portable::split(&vector.lines, high, low);
            // With the length put right, rounding hardly changes the distance of a near vector.
            let whole = self.kernels.dot_split(&vector.lines, high, low);
            let rounded = self.kernels.dot_high(&portable::rounded(&vector.lines), high);
            if rounded > 0.0 { (whole / rounded).sqrt() } else { 1.0 }
        } else {
            self.lines.push().copy_from_slice(&vector.lines);
            vector.peak / FULL_SCALE
        };
        self.scales.push()[0] = Scales { norm: vector.norm, peak: vector.peak, factor };
        self.len() as u32 - 1
    }

    /// The last vector takes the slot.
    pub fn swap_remove(&mut self, slot: u32) {
        self.lines.swap_remove(slot);
        self.scales.swap_remove(slot);
        if self.space.encoding() == Encoding::Float {
            self.low_halves.swap_remove(slot);
        }
    }

    pub fn get(&self, slot: u32) -> Vector<'_> {
        let (lines, Scales { norm, peak, .. }) = (self.lines.row(slot), self.scales.row(slot)[0]);
        let lines = match self.space.encoding() {
            Encoding::Float => portable::join(lines, self.low_halves.row(slot)).into(),
            Encoding::Byte | Encoding::Bit => lines.into(),
        };
        Vector { lines, norm, peak }
    }

    pub fn distance(&self, query: &Vector, slot: u32) -> f32 {
        self.exact(query, slot, self.lines.row(slot), &self.scales.row(slot)[0])
    }

    /// The same, with all the digits that vectors of 64-bit floats give.
    pub fn full_distance(&self, query: &Vector, slot: u32) -> f64 {
        let Some(plain) = self.space.plain else { return self.distance(query, slot).into() };
        let norms = query.norm * self.scales.row(slot)[0].norm;
        plain.distance(self.space.metric(), &query.lines, self.lines.row(slot), norms)
    }

    #[inline(always)]
    fn exact(&self, query: &Vector, slot: u32, lines: &[Line], scales: &Scales) -> f32 {
        let angular = match self.space.encoding() {
            Encoding::Byte if self.space.plain.is_some() => {
                return self.full_distance(query, slot) as f32;
            }
            Encoding::Byte => {
                let factor = query.peak / FULL_SCALE * scales.factor;
                (1.0 - self.kernels.dot_bytes(&query.lines, lines) as f32 * factor).clamp(0.0, 2.0)
            }
            Encoding::Bit => {
                let opposed = self.kernels.differing_bits(&query.lines, lines);
                opposed as f32 * 2.0 / self.space.dimensions() as f32
            }
            Encoding::Float => return self.between_floats(query, lines, self.low_halves.row(slot)),
        };
        let (one, other) = (query.norm, scales.norm);
        match self.space.metric() {
            Metric::Cosine => angular,
            Metric::InnerProduct => 1.0 - (1.0 - angular) * one * other,
            Metric::Euclidean => (one - other) * (one - other) + 2.0 * angular * one * other,
        }
    }

    fn between_floats(&self, query: &Vector, high: &[Line], low: &[Line]) -> f32 {
        let inner = || 1.0 - self.kernels.dot_split(&query.lines, high, low);
        match self.space.metric() {
            Metric::Cosine => inner().clamp(0.0, 2.0),
            Metric::InnerProduct => inner(),
            Metric::Euclidean => self.kernels.squares_split(&query.lines, high, low),
        }
    }

    #[inline(always)]
    fn has_estimates(&self) -> bool {
        self.space.encoding() == Encoding::Float && self.space.metric() == Metric::Cosine
    }

    #[inline(always)]
    pub(crate) fn estimate(&self, query: &Vector, slot: u32) -> Hit {
        let (lines, scales) = (self.lines.row(slot), &self.scales.row(slot)[0]);
        if self.has_estimates() {
            let estimate = 1.0 - self.kernels.dot_high(&query.lines, lines) * scales.factor;
            if estimate >= MIN_ESTIMATE {
                return Hit::new(slot, estimate);
            }
        }
        Hit::new(slot, self.exact(query, slot, lines, scales))
    }

    #[inline(always)]
    pub(crate) fn prefetch(&self, slot: u32) {
        prefetch(&self.scales.row(slot)[0]);
        let lines = self.lines.row(slot);
        let (fours, rest) = lines[..lines.len().min(LINES_AHEAD)].as_chunks::<4>();
        fours.iter().for_each(|four| four.iter().for_each(prefetch));
        rest.iter().for_each(prefetch);
    }

    /// Estimates each, with the next few on their way from memory.
    #[inline(always)]
    pub(crate) fn estimate_each(&self, query: &Vector, slots: &[u32], mut visit: impl FnMut(Hit)) {
        // In WebAssembly a prefetch is a load, which holds up what follows, so many go together.
        if cfg!(target_arch = "wasm32") {
            for batch in slots.chunks((4 * LINES_AHEAD).div_ceil(self.lines.width())) {
                batch.iter().for_each(|&slot| self.prefetch(slot));
                batch.iter().for_each(|&slot| visit(self.estimate(query, slot)));
            }
            return;
        }
        let ahead = LINES_AHEAD.div_ceil(self.lines.width());
        slots.iter().take(ahead).for_each(|&slot| self.prefetch(slot));
        for (at, &slot) in slots.iter().enumerate() {
            if let Some(&later) = slots.get(at + ahead) {
                self.prefetch(later);
            }
            visit(self.estimate(query, slot));
        }
    }

    /// Offers the exact distance, unless the estimate shows that it would be refused.
    #[inline(always)]
    fn settle(&self, query: &Vector, estimate: Hit, nearest: &mut Nearest) {
        if !self.has_estimates() {
            return nearest.offer(estimate);
        }
        // A distance is half the square of a chord, and chords obey the triangle inequality.
        let noise = (self.space.packed_len() / LINE_BYTES + 32) as f32 * f32::EPSILON;
        let is_too_far = |worst: Hit| {
            let chord = (2.0 * (worst.distance() + noise)).sqrt() + ROUNDING_SHIFT;
            estimate.distance() > chord * chord / 2.0 + noise
        };
        if !nearest.worst().is_some_and(is_too_far) {
            nearest.offer(Hit::new(estimate.slot(), self.distance(query, estimate.slot())));
        }
    }

    /// The `count` that are truly the nearest, of some estimates in order.
    pub(crate) fn settled(&self, query: &Vector, mut hits: Vec<Hit>, count: usize) -> Vec<Hit> {
        if !self.has_estimates() {
            hits.truncate(count);
            return hits;
        }
        let mut nearest = Nearest::new(count);
        for (at, &hit) in hits.iter().enumerate() {
            if let Some(next) = hits.get(at + 1).filter(|_| at < count) {
                self.low_halves.row(next.slot()).iter().take(LINES_AHEAD).for_each(prefetch);
            }
            self.settle(query, hit, &mut nearest);
        }
        nearest.into_sorted()
    }

    /// The `count` nearest of those that `accepts`, nearest first, by looking at every one.
    pub fn scan(
        &self,
        query: &Vector,
        count: usize,
        accepts: &mut dyn FnMut(u32) -> bool,
    ) -> Vec<Hit> {
        const BATCH: usize = 1024;
        let (mut nearest, mut slots) = (Nearest::new(count), Vec::new());
        for start in (0..self.len()).step_by(BATCH) {
            slots.clear();
            let batch = start as u32..self.len().min(start + BATCH) as u32;
            slots.extend(batch.filter(|&slot| accepts(slot)));
            let mut settle = |hit| self.settle(query, hit, &mut nearest);
            // The processor foresees rows in order, which beats WebAssembly's stand-in for a hint.
            if cfg!(target_arch = "wasm32") && slots.len() == BATCH {
                slots.iter().for_each(|&slot| settle(self.estimate(query, slot)));
            } else {
                self.estimate_each(query, &slots, settle);
            }
        }
        nearest.into_sorted()
    }

    pub fn heap_bytes(&self, footprint: Footprint) -> usize {
        self.lines.heap_bytes(footprint)
            + self.low_halves.heap_bytes(footprint)
            + self.scales.heap_bytes(footprint)
    }

    /// As [`Rows::into_pieces`].
    pub fn into_pieces(self) -> impl Iterator<Item = usize> {
        let lines = self.lines.into_pieces().chain(self.low_halves.into_pieces());
        lines.chain(self.scales.into_pieces())
    }
}
