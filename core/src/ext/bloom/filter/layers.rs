//! A Bloom filter that can grow: Almeida, Baquero, Preguiça and Hutchison's "Scalable Bloom
//! Filters" (2007).
//!
//! A filter is a list of layers, each with a table of bits. Items go into the last, and when that
//! holds its capacity a larger one is added. Layer `i` is allowed `1 / 2^(i + 1)` of the error rate,
//! so that any number of layers stay within it. A filter that may not grow has the whole rate.
//!
//! Which bits an item sets is a format, and is RedisBloom's. With sums that wrap at 64 bits:
//!
//! ```text
//! first  = MurmurHash64A(item, SEED)
//! second = MurmurHash64A(item, first)
//! bit(j) = (first + j * second) mod the layer's bits
//! ```
//!
//! Bit `b` of a layer is the bit of value `1 << (b % 8)` in its byte `b / 8`.

use std::num::NonZeroU16;

use super::{KIND, SLICED_KIND, sliced, stored};
use crate::ext::bloom::murmur::{hash32, hash64a};
use crate::ext::bloom::sketch::{Head, NoRoom, Sketch, Tables};
use crate::ext::bloom::stored::Field;
use crate::keyspace::values::extension::Kind;
use crate::types::allocation::footprint;
use crate::types::prefetch::prefetch;

const SEED: u64 = 0xc6a4_a793_5bd1_e995;
const NARROW_SEED: u32 = 0x9747_b28c;

/// These have RedisBloom's fifteen digits, since it checks a stored filter against them.
#[expect(clippy::approx_constant)]
const LN_2: f64 = 0.693_147_180_559_945;
const LN_2_SQUARED: f64 = 0.480_453_013_918_201;

/// RedisBloom's options. Without the first two, which its early versions lacked, a layer has a power
/// of two of bits, and the hash has 32.
pub const IS_EXACTLY_SIZED: u32 = 1;
pub const IS_WIDELY_HASHED: u32 = 4;
pub const IS_FIXED: u32 = 8;

/// Twice what the least error rate takes in the deepest layer. Each one slows every lookup.
pub const MAX_HASHES: u32 = 4096;

/// A layer up to this size stays so near the processor that loading it ahead is not worth a hash.
const CACHED_BYTES: usize = 256 << 10;

pub type Filter = Sketch<Layers>;

/// What a filter is asked to do.
#[derive(Clone, Copy, PartialEq)]
pub struct Plan {
    /// Of the first layer. At least 1.
    pub capacity: u64,
    /// Above 0, and at most [`Plan::MAX_ERROR_RATE`].
    pub error_rate: f64,
    /// Each layer holds this many times the last. `None` keeps to one layer.
    pub expansion: Option<NonZeroU16>,
}

impl Plan {
    pub const MAX_ERROR_RATE: f64 = 0.25;
}

#[derive(Clone, Default)]
pub struct Layers {
    /// The oldest is the first.
    pub all: Vec<Layer>,
    pub options: u32,
    pub expansion: u32,
    /// That of a filter which is [`sliced`].
    pub sliced: Option<Plan>,
}

#[derive(Clone, Copy, Default)]
pub struct Layer {
    pub capacity: u64,
    pub items: u64,
    pub error_rate: f64,
    pub bits_per_item: f64,
    /// How many bits an item sets.
    pub hashes: u32,
    /// Unless it is 0, only the first two to the power of this many bits are used.
    pub log2_span: u8,
    /// The bits that a hash chooses among. At least 1.
    pub span: u64,
    /// `u64::MAX / span`, which turns a division into a product.
    pub reciprocal: u64,
    pub bytes: u64,
}

impl Layer {
    fn new(capacity: u64, error_rate: f64, options: u32) -> Option<Self> {
        let bits_per_item = -libm::log(error_rate) / LN_2_SQUARED;
        let needed = capacity as f64 * bits_per_item;
        let (mut bits, mut capacity, mut log2_span) = ((needed as u64).max(1), capacity, 0);
        if options & IS_EXACTLY_SIZED == 0 {
            log2_span = bits.ilog2() + 1;
            bits = 1u64.checked_shl(log2_span)?;
            capacity += (libm::trunc(bits as f64 - needed) / bits_per_item) as u64;
        }
        let (hashes, bytes) = (hashes_for(bits_per_item), bits.div_ceil(64) * 8);
        let log2_span = log2_span as u8;
        Self { capacity, error_rate, bits_per_item, hashes, log2_span, bytes, ..Self::default() }
            .checked()
    }

    /// Completes a layer of RedisBloom's, unless no layer can be like it.
    pub fn checked(self) -> Option<Self> {
        let bits = self.bytes.checked_mul(8)?;
        let span =
            if self.log2_span == 0 { bits } else { 1u64.checked_shl(self.log2_span.into())? };
        let is_sound = (1..=bits).contains(&span)
            && self.capacity > 0
            && (self.error_rate > 0.0 && self.error_rate < 1.0)
            && (1..=MAX_HASHES).contains(&self.hashes)
            && self.hashes == hashes_for(self.bits_per_item);
        is_sound.then(|| Self { span, reciprocal: u64::MAX / span, ..self })
    }

    /// The bit that is number `index` of those of an item with these hashes.
    #[inline]
    fn bit(&self, (first, second): (u64, u64), index: u64) -> u64 {
        let spot = first.wrapping_add(index.wrapping_mul(second));
        // The quotient is short by at most one.
        let rest =
            spot - ((u128::from(spot) * u128::from(self.reciprocal)) >> 64) as u64 * self.span;
        rest.min(rest.wrapping_sub(self.span))
    }
}

fn hashes_for(bits_per_item: f64) -> u32 {
    libm::ceil(LN_2 * bits_per_item) as u32
}

impl Layers {
    /// It has no layer yet.
    pub fn planned(plan: Plan, is_sliced: bool) -> Self {
        let fixed = if plan.expansion.is_some() { 0 } else { IS_FIXED };
        Self {
            all: Vec::new(),
            options: IS_EXACTLY_SIZED | IS_WIDELY_HASHED | fixed,
            expansion: plan.expansion.map_or(0, |factor| factor.get().into()),
            sliced: is_sliced.then_some(plan),
        }
    }

    pub fn items(&self) -> u64 {
        self.all.iter().fold(0, |sum, layer| sum.wrapping_add(layer.items))
    }

    /// How many items it holds before it next has to grow.
    pub fn capacity(&self) -> u64 {
        self.all.iter().fold(0, |sum, layer| sum.saturating_add(layer.capacity))
    }

    pub fn push(&mut self, layer: Layer) {
        self.all.reserve_exact(1);
        self.all.push(layer);
    }

    /// The layer to follow the last. In the end the error rate is too small to halve.
    fn next(&self, last: &Layer) -> Option<Layer> {
        let capacity = last.capacity.checked_mul(self.expansion.into())?;
        match self.sliced {
            Some(plan) => sliced::layer(plan, self.all.len(), capacity),
            None if self.all.len() as u64 >= stored::MAX_LAYERS => None,
            None => Layer::new(capacity, last.error_rate / 2.0, self.options),
        }
    }
}

impl Head for Layers {
    const IS_COPIED: bool = true;

    fn kind(&self) -> &'static Kind {
        if self.sliced.is_some() { &SLICED_KIND } else { &KIND }
    }

    fn heap_bytes(&self) -> usize {
        footprint(self.all.capacity() * size_of::<Layer>())
    }

    /// The last layer is the largest, and the one that is written to.
    fn prefetch(filter: &Filter, item: &[u8]) {
        let last = filter.head.all.len() - 1;
        let (layer, table) = (&filter.head.all[last], &filter.tables.all[last][..]);
        if table.len() > CACHED_BYTES {
            for (at, _) in bits(layer, filter.head.sliced.is_some(), filter.hashes(item)) {
                prefetch(table.as_ptr().wrapping_add(at));
            }
        }
    }

    fn fields(&self) -> Vec<Field> {
        self.sliced.map_or_else(|| stored::fields(self), |plan| sliced::fields(plan, self))
    }
}

/// An item that a filter lacks, with any layer that has been allocated for it.
pub struct Newcomer {
    hashes: (u64, u64),
    growth: Option<Box<(Layer, Vec<u8>)>>,
}

impl Filter {
    /// It may take up to `room` bytes.
    pub fn new(plan: Plan, is_sliced: bool, room: usize) -> Result<Self, NoRoom> {
        let mut head = Layers::planned(plan, is_sliced);
        let share = if plan.expansion.is_some() { 0.5 } else { 1.0 };
        let first = match is_sliced {
            true => sliced::layer(plan, 0, plan.capacity),
            false => Layer::new(plan.capacity, plan.error_rate * share, head.options),
        };
        head.push(first.ok_or(NoRoom::TooLarge)?);
        Ok(Self { tables: Tables::new(head.all[0].bytes, room)?, head })
    }

    #[inline]
    fn hashes(&self, item: &[u8]) -> (u64, u64) {
        if self.head.sliced.is_some() {
            sliced::hashes(item)
        } else if self.head.options & IS_WIDELY_HASHED == 0 {
            let first = hash32(item, NARROW_SEED);
            (first.into(), hash32(item, first).into())
        } else {
            let first = hash64a(item, SEED);
            (first, hash64a(item, first))
        }
    }

    /// The last layer holds the most, so it goes first.
    #[inline]
    fn has(&self, hashes: (u64, u64)) -> bool {
        let is_sliced = self.head.sliced.is_some();
        self.head.all.iter().zip(&self.tables.all).rev().any(|(layer, table)| {
            let table = &table[..];
            bits(layer, is_sliced, hashes).all(|(at, mask)| table[at] & mask != 0)
        })
    }

    /// Whether the item may have been inserted.
    #[inline]
    pub fn contains(&self, item: &[u8]) -> bool {
        self.has(self.hashes(item))
    }

    /// The half of an insertion that can fail, and changes nothing. It gives `None` for an item
    /// that the filter contains. A new layer may take up to `room` bytes.
    #[inline]
    pub fn admit(
        &self,
        item: &[u8],
        room: impl FnOnce() -> usize,
    ) -> Result<Option<Newcomer>, NoRoom> {
        let (hashes, last) = (self.hashes(item), &self.head.all[self.head.all.len() - 1]);
        if self.has(hashes) {
            return Ok(None);
        }
        let growth = (last.items >= last.capacity).then(|| self.growth(last, room()));
        Ok(Some(Newcomer { hashes, growth: growth.transpose()? }))
    }

    #[cold]
    fn growth(&self, last: &Layer, room: usize) -> Result<Box<(Layer, Vec<u8>)>, NoRoom> {
        if self.head.options & IS_FIXED != 0 {
            return Err(NoRoom::Full);
        }
        let layer = self.head.next(last).ok_or(NoRoom::TooLarge)?;
        Ok(Box::new((layer, self.tables.allocate(layer.bytes, room)?)))
    }

    #[inline]
    pub fn insert(&mut self, Newcomer { hashes, growth }: Newcomer) {
        if let Some(growth) = growth {
            self.head.push(growth.0);
            self.tables.push(growth.1);
        }
        let last = self.head.all.len() - 1;
        let layer = self.head.all[last];
        let bits = bits(&layer, self.head.sliced.is_some(), hashes);
        let mut table = self.tables.all[last].open_ranges(bits.clone().map(|(at, _)| at..at + 1));
        let table = &mut table[..];
        bits.for_each(|(at, mask)| table[at] |= mask);
        self.head.all[last].items += 1;
    }
}

/// The byte and the mask of each of an item's bits.
#[inline]
fn bits(
    layer: &Layer,
    is_sliced: bool,
    hashes: (u64, u64),
) -> impl Iterator<Item = (usize, u8)> + Clone {
    (0..layer.hashes.into()).map(move |index| {
        let bit =
            if is_sliced { sliced::bit(layer, hashes, index) } else { layer.bit(hashes, index) };
        ((bit / 8) as usize, 1 << (bit % 8))
    })
}

#[cfg(test)]
mod tests {
    use fastrand::Rng;

    use super::*;

    fn filter(capacity: u64, error_rate: f64, expansion: u16, is_sliced: bool) -> Filter {
        let plan = Plan { capacity, error_rate, expansion: NonZeroU16::new(expansion) };
        Filter::new(plan, is_sliced, usize::MAX).unwrap()
    }

    fn add(filter: &mut Filter, item: u64) -> Result<(), NoRoom> {
        let newcomer = filter.admit(&item.to_le_bytes(), || usize::MAX)?;
        newcomer.into_iter().for_each(|newcomer| filter.insert(newcomer));
        Ok(())
    }

    #[test]
    fn has_all_that_a_set_has_and_little_else() {
        let mut rng = Rng::with_seed(1);
        let plans =
            [(20_000, 0.1, 0, 1), (20_000, 0.01, 0, 1), (1_000, 0.01, 2, 4), (1_000, 0.05, 1, 12)];
        for (is_sliced, (capacity, rate, expansion, layers)) in
            [false, true].into_iter().flat_map(|is_sliced| plans.map(|plan| (is_sliced, plan)))
        {
            let (mut filter, mut model) =
                (filter(capacity, rate, expansion, is_sliced), Vec::new());
            while filter.head.all.len() < layers || filter.head.items() < filter.head.capacity() {
                model.push(rng.u64(..));
                add(&mut filter, model[model.len() - 1]).unwrap();
            }
            assert!(model.iter().all(|item| filter.contains(&item.to_le_bytes())));
            let trials = (1_000.0 / rate) as u64;
            let wrong = (0..trials).filter(|item| filter.contains(&item.to_le_bytes())).count();
            // RedisBloom's sizes aim at the rate itself, and rounding takes them a little past it.
            let most = if is_sliced { 1_000 } else { 1_200 };
            assert!(wrong <= most, "{wrong} of {trials} at capacity {capacity}");
        }
    }

    #[test]
    fn the_product_gives_the_remainder() {
        let mut rng = Rng::with_seed(1);
        for _ in 0..10_000 {
            let span = (rng.u64(..) >> rng.u32(1..64)).max(1);
            let layer = Layer { span, reciprocal: u64::MAX / span, ..Layer::default() };
            for spot in [rng.u64(..), u64::MAX, span, span - 1, u64::MAX / span * span] {
                assert_eq!(layer.bit((spot, 0), 0), spot % span);
            }
        }
    }

    #[test]
    fn a_sliced_layout_is_fixed() {
        let mut small = filter(2, 0.1, 0, true);
        small.insert(small.admit(b"ruddle", || 0).unwrap().unwrap());
        let Layer { hashes, span, .. } = small.head.all[0];
        assert_eq!((hashes, span, &small.tables.all[0][..]), (3, 9, &[64, 4, 0, 4][..]));
        let plan = Plan { capacity: 1 << 30, error_rate: 0.005, expansion: None };
        let Layer { hashes, span, .. } = sliced::layer(plan, 0, plan.capacity).unwrap();
        assert_eq!((hashes, span), (8, 1_513_736_641));
    }

    #[test]
    fn stops_growing_at_its_limits() {
        for (is_sliced, layers) in [(false, 1_072), (true, 1_024)] {
            let mut flat = filter(1, 0.25, 1, is_sliced);
            assert_eq!((0..).try_for_each(|item| add(&mut flat, item)), Err(NoRoom::TooLarge));
            assert_eq!(flat.head.all.len(), layers);

            let mut steep = filter(2, 0.01, 32_768, is_sliced);
            assert_eq!((0..).try_for_each(|item| add(&mut steep, item)), Err(NoRoom::TooLarge));
            assert_eq!((steep.head.all.len(), steep.head.items()), (2, 2 + 65_536));
        }
    }
}
