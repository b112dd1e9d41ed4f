//! A Bloom filter that can grow: Almeida, Baquero, Preguiça and Hutchison's "Scalable Bloom
//! Filters" (2007).
//!
//! A filter is a list of layers. Items go into the last, and when that holds its capacity a larger
//! one is added. Layer `i` is allowed `1 / 2^(i + 1)` of the error rate, so that any number of
//! layers stay within it. A filter that may not grow has one layer, with the whole rate.
//!
//! A layer is `slices` runs of `slice_bits` bits, and an item sets one bit in each. Filters are
//! stored and replicated, so which bit is a format, the same on every host. With arithmetic that
//! wraps at 64 bits except in the last product:
//!
//! ```text
//! high, low = the halves of XXH3-128(item), with seed HASH_SEED
//! spot(j)   = the SplitMix64 finaliser of low + j * (high | 1)
//! bit(j)    = j * slice_bits + (spot(j) * slice_bits >> 64)
//! ```
//!
//! Bit `b` of a layer is the bit of value `1 << (b % 8)` in its byte `b / 8`. Without the
//! finaliser, items with close hashes would share every bit, and a small layer would miss its rate.

mod load;

use std::num::NonZeroU16;

pub use load::PartialFilter;
use xxhash_rust::xxh3::xxh3_128_with_seed;

use crate::types::versioned::{Version, Versioned};

const HASH_SEED: u64 = u64::from_be_bytes(*b"ruddlebf");

/// The most that the bits of all layers take. The largest capacity fits at the default error rate.
const MAX_BYTES: usize = i32::MAX as usize;
/// Only a filter whose layers do not grow gets this far, and each one slows every lookup.
const MAX_LAYERS: usize = 1024;
/// A layer is sized for this share of its error rate, so that a measurement, with its own noise,
/// finds it within the rate rather than around it.
const HEADROOM: f64 = 0.9;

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
    pub const DEFAULT: Self =
        Self { capacity: 100, error_rate: 0.01, expansion: NonZeroU16::new(2) };
    pub const MAX_ERROR_RATE: f64 = 0.25;
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum NoRoom {
    /// The filter holds its capacity and may not grow.
    Full,
    /// A new layer would pass a limit, or the allocator refused it.
    TooLarge,
    /// A new layer would take more memory than the caller allows.
    OverLimit,
}

/// An item, as far as a filter can tell it from others.
#[derive(Clone, Copy)]
pub struct Fingerprint(u128);

impl Fingerprint {
    #[inline]
    pub fn of(item: &[u8]) -> Self {
        Self(xxh3_128_with_seed(item, HASH_SEED))
    }

    #[inline]
    fn spot(self, slice: u64) -> u64 {
        let (high, low) = ((self.0 >> 64) as u64, self.0 as u64);
        let spot = low.wrapping_add(slice.wrapping_mul(high | 1));
        let spot = (spot ^ spot >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let spot = (spot ^ spot >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        spot ^ spot >> 31
    }
}

#[derive(Clone, Copy)]
pub struct Shape {
    pub slices: u64,
    pub slice_bits: u64,
}

impl Shape {
    /// The rate is given as its logarithm, which cannot underflow however often it is halved. The
    /// functions are `libm`'s, whose results do not depend on the host.
    fn new(capacity: u64, log2_rate: f64) -> Self {
        let log2_target = log2_rate + libm::log2(HEADROOM);
        let slices = libm::round(-log2_target);
        // A false positive is not counted as an item, so a layer sees more than its capacity. And
        // a small layer's fill varies: two square roots of extra items cover four deviations.
        let items = capacity as f64 / (1.0 - libm::exp2(log2_rate) / 2.0);
        let items = items + 2.0 * libm::sqrt(items);
        // Solves (1 - (1 - 1 / slice_bits)^items)^slices = target.
        let fill = libm::exp2(log2_target / slices);
        let slice_bits = -1.0 / libm::expm1(libm::log1p(-fill) / items);
        Self { slices: slices as u64, slice_bits: libm::ceil(slice_bits) as u64 }
    }

    fn bytes(self) -> u64 {
        self.slices.saturating_mul(self.slice_bits).div_ceil(8)
    }

    /// The byte and the mask of each of an item's bits.
    #[inline]
    fn bits(self, item: Fingerprint) -> impl Iterator<Item = (usize, u8)> + Clone {
        (0..self.slices).map(move |slice| {
            let within = (u128::from(item.spot(slice)) * u128::from(self.slice_bits)) >> 64;
            let bit = slice * self.slice_bits + within as u64;
            ((bit / 8) as usize, 1 << (bit % 8))
        })
    }
}

type Bits = Versioned<Vec<u8>>;

#[derive(Clone)]
struct Layer<B = Bits> {
    shape: Shape,
    bytes: B,
}

#[derive(Clone)]
pub struct Filter<B = Bits> {
    plan: Plan,
    layers: Vec<Layer<B>>,
    items: u64,
    /// Of all layers together, as is `bit_bytes`.
    capacity: u64,
    bit_bytes: usize,
}

/// A layer that is allocated but is not yet part of its filter.
pub struct Growth {
    layer: Layer,
    capacity: u64,
}

impl Filter {
    /// It may take up to `room` bytes.
    pub fn new(plan: Plan, room: usize) -> Result<Self, NoRoom> {
        let mut filter = Self { plan, layers: Vec::new(), items: 0, capacity: 0, bit_bytes: 0 };
        filter.grow(filter.next_layer(room)?);
        Ok(filter)
    }

    fn next_layer(&self, room: usize) -> Result<Growth, NoRoom> {
        let depth = self.layers.len() as u32;
        let (factor, halvings) = match self.plan.expansion {
            Some(expansion) => (u64::from(expansion.get()).saturating_pow(depth), depth + 1),
            None if depth == 0 => (1, 0),
            None => return Err(NoRoom::Full),
        };
        let capacity = self.plan.capacity.saturating_mul(factor);
        let shape = Shape::new(capacity, libm::log2(self.plan.error_rate) - f64::from(halvings));
        if self.layers.len() == MAX_LAYERS || shape.bytes() > (MAX_BYTES - self.bit_bytes) as u64 {
            return Err(NoRoom::TooLarge);
        }
        let (mut bytes, len) = (Vec::new(), shape.bytes() as usize);
        if len > room {
            return Err(NoRoom::OverLimit);
        }
        bytes.try_reserve_exact(len).map_err(|_| NoRoom::TooLarge)?;
        bytes.resize(len, 0);
        Ok(Growth { layer: Layer { shape, bytes: bytes.into() }, capacity })
    }

    fn grow(&mut self, Growth { layer, capacity }: Growth) {
        self.capacity += capacity;
        self.bit_bytes += layer.bytes.len();
        self.layers.reserve_exact(1);
        self.layers.push(layer);
    }

    /// Whether the item may have been inserted. The last layer holds the most, so it goes first.
    #[inline]
    pub fn contains(&self, item: Fingerprint) -> bool {
        let has =
            |layer: &Layer| layer.shape.bits(item).all(|(at, bit)| layer.bytes[at] & bit != 0);
        self.layers.iter().rev().any(has)
    }

    /// The half of an insertion that can fail, and changes nothing: any layer that it needs,
    /// of up to `room` bytes.
    #[inline]
    pub fn prepare_insert(&self, room: impl FnOnce() -> usize) -> Result<Option<Growth>, NoRoom> {
        (self.items == self.capacity).then(|| self.next_layer(room())).transpose()
    }

    /// Inserts an item that the filter does not contain.
    #[inline]
    pub fn insert(&mut self, item: Fingerprint, prepared: Option<Growth>) {
        if let Some(growth) = prepared {
            self.grow(growth);
        }
        let layer = self.layers.last_mut().expect("a filter has a layer");
        let bits = layer.shape.bits(item);
        let mut bytes = layer.bytes.open_ranges(bits.clone().map(|(at, _)| at..at + 1));
        bits.for_each(|(at, bit)| bytes[at] |= bit);
        self.items += 1;
    }

    pub fn heap_bytes(&self) -> usize {
        self.bit_bytes + self.layers.capacity() * size_of::<Layer>()
    }

    pub fn freeze(&mut self) -> FrozenFilter {
        let Self { plan, items, capacity, bit_bytes, .. } = *self;
        let freeze = |layer: &mut Layer| Layer { shape: layer.shape, bytes: layer.bytes.version() };
        let layers = self.layers.iter_mut().map(freeze).collect();
        Filter { plan, layers, items, capacity, bit_bytes }
    }
}

/// A filter as it was at one moment.
pub type FrozenFilter = Filter<Version<Vec<u8>>>;

impl FrozenFilter {
    pub fn thaw(self) -> Filter {
        let Self { plan, layers, items, capacity, bit_bytes } = self;
        let thaw = |layer: Layer<Version<Vec<u8>>>| Layer {
            shape: layer.shape,
            bytes: layer.bytes.restore().into(),
        };
        Filter { plan, layers: layers.into_iter().map(thaw).collect(), items, capacity, bit_bytes }
    }
}

impl<B> Filter<B> {
    /// How many items were inserted.
    pub fn items(&self) -> u64 {
        self.items
    }

    /// How many items it holds before it next has to grow.
    pub fn capacity(&self) -> u64 {
        self.capacity
    }

    pub fn layer_count(&self) -> usize {
        self.layers.len()
    }

    /// The shape and the bits of a layer. The oldest is the first.
    pub fn layer(&self, at: usize) -> (Shape, &B) {
        (self.layers[at].shape, &self.layers[at].bytes)
    }

    pub fn plan(&self) -> Plan {
        self.plan
    }

    pub fn expansion(&self) -> Option<NonZeroU16> {
        self.plan.expansion
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use fastrand::Rng;

    use super::*;

    fn filter(capacity: u64, error_rate: f64, expansion: u16) -> Filter {
        Filter::new(
            Plan { capacity, error_rate, expansion: NonZeroU16::new(expansion) },
            usize::MAX,
        )
        .unwrap()
    }

    fn add(filter: &mut Filter, item: u64) -> Result<(), NoRoom> {
        let item = Fingerprint::of(&item.to_le_bytes());
        if !filter.contains(item) {
            filter.insert(item, filter.prepare_insert(|| usize::MAX)?);
        }
        Ok(())
    }

    fn contains(filter: &Filter, item: u64) -> bool {
        filter.contains(Fingerprint::of(&item.to_le_bytes()))
    }

    #[test]
    fn has_all_that_a_set_has_and_little_else() {
        let mut rng = Rng::with_seed(1);
        for (capacity, rate, expansion, layers) in [
            (1, 0.25, 0, 1),
            (3, 0.01, 0, 1),
            (100, 0.001, 0, 1),
            (20_000, 0.25, 0, 1),
            (20_000, 0.01, 0, 1),
            (100, 0.01, 2, 7),
            (1, 0.1, 3, 8),
            (1_000, 0.05, 1, 12),
        ] {
            let (mut filter, mut model) = (filter(capacity, rate, expansion), BTreeSet::new());
            while filter.layer_count() < layers || filter.items() < filter.capacity() {
                let item = rng.u64(..);
                add(&mut filter, item).unwrap();
                model.insert(item);
            }
            assert!(model.iter().all(|&item| contains(&filter, item)));
            let trials = (1_000.0 / rate) as u64;
            let wrong = (0..trials).filter(|&item| contains(&filter, item)).count();
            assert!(wrong <= 1_000, "{wrong} of {trials} at capacity {capacity}");
        }
    }

    #[test]
    fn is_close_to_the_least_size_for_its_rate() {
        let least_bits = -1e6 * libm::log2(0.01) * std::f64::consts::LOG2_E;
        assert!((filter(1_000_000, 0.01, 0).heap_bytes() * 8) as f64 / least_bits < 1.04);
    }

    #[test]
    fn the_layout_is_fixed() {
        let mut filter = filter(2, 0.1, 0);
        filter.insert(Fingerprint::of(b"ruddle"), None);
        let Layer { shape, bytes } = &filter.layers[0];
        assert_eq!((shape.slices, shape.slice_bits, &bytes[..]), (3, 9, &[64, 4, 0, 4][..]));
        let Shape { slices, slice_bits } = Shape::new(1 << 30, libm::log2(0.005));
        assert_eq!((slices, slice_bits), (8, 1_513_736_641));
    }

    #[test]
    fn stops_growing_at_its_limits() {
        let mut flat = filter(1, 0.25, 1);
        assert_eq!((0..).try_for_each(|item| add(&mut flat, item)), Err(NoRoom::TooLarge));
        assert_eq!((flat.layer_count(), flat.items()), (MAX_LAYERS, MAX_LAYERS as u64));

        let mut steep = filter(2, 0.01, 32_768);
        assert_eq!((0..).try_for_each(|item| add(&mut steep, item)), Err(NoRoom::TooLarge));
        assert_eq!((steep.layer_count(), steep.items()), (2, 2 + 65_536));
    }
}
