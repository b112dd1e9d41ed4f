//! The filters that Ruddle 0.1.0 made. Their items are not known, so they keep its hashing for life.
//!
//! A layer is `hashes` slices of `span` bits, and an item sets one bit in each. With arithmetic that
//! wraps at 64 bits except in the last product:
//!
//! ```text
//! high, low = the halves of XXH3-128(item), with seed SEED
//! spot(j)   = the SplitMix64 finaliser of low + j * (high | 1)
//! bit(j)    = j * span + (spot(j) * span >> 64)
//! ```
//!
//! They are stored in this form:
//!
//! ```text
//! UNSIGNED  capacity of the first layer
//! DOUBLE    error rate
//! UNSIGNED  expansion, or 0 if the filter may not grow
//! UNSIGNED  items inserted
//! UNSIGNED  layers, and then for each, oldest first:
//!     UNSIGNED  slices
//!     UNSIGNED  bits in a slice
//!     STRING    the bits, in the fewest bytes that hold them
//! ```

use std::num::NonZeroU16;

use xxhash_rust::xxh3::xxh3_128_with_seed;

use super::layers::{Filter, Layer, Layers, MAX_HASHES, Plan};
use crate::ext::bloom::stored::Field::{self, Double, Table, Unsigned};
use crate::ext::bloom::stored::{dimension, in_parts, read_table};
use crate::keyspace::values::extension::{Loading, ModuleIn};

const SEED: u64 = u64::from_be_bytes(*b"ruddlebf");
const MAX_LAYERS: usize = 1024;
/// A layer is sized for this share of its error rate.
const HEADROOM: f64 = 0.9;

/// What a request left unsaid, since 0.1.0 had no settings.
pub const DEFAULT_PLAN: Plan =
    Plan { capacity: 100, error_rate: 0.01, expansion: NonZeroU16::new(2) };

#[inline(never)]
pub fn hashes(item: &[u8]) -> (u64, u64) {
    let hash = xxh3_128_with_seed(item, SEED);
    (hash as u64, (hash >> 64) as u64 | 1)
}

#[inline]
pub fn bit(layer: &Layer, (first, step): (u64, u64), slice: u64) -> u64 {
    let spot = first.wrapping_add(slice.wrapping_mul(step));
    let spot = (spot ^ spot >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let spot = (spot ^ spot >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    slice * layer.span + ((u128::from(spot ^ spot >> 31) * u128::from(layer.span)) >> 64) as u64
}

/// The layer that has `depth` others before it. The functions are `libm`'s, whose results do not
/// depend on the host.
pub fn layer(plan: Plan, depth: usize, capacity: u64) -> Option<Layer> {
    let halvings = if plan.expansion.is_some() { depth + 1 } else { 0 };
    let log2_rate = libm::log2(plan.error_rate) - halvings as f64;
    let log2_target = log2_rate + libm::log2(HEADROOM);
    let slices = libm::round(-log2_target);
    // A false positive is not counted as an item, so a layer sees more than its capacity. And a
    // small layer's fill varies: two square roots of extra items cover four deviations.
    let error_rate = libm::exp2(log2_rate);
    let items = capacity as f64 / (1.0 - error_rate / 2.0);
    let items = items + 2.0 * libm::sqrt(items);
    // Solves (1 - (1 - 1 / span)^items)^slices = target.
    let fill = libm::exp2(log2_target / slices);
    let span = libm::ceil(-1.0 / libm::expm1(libm::log1p(-fill) / items)) as u64;
    let bytes = span.checked_mul(slices as u64)?.div_ceil(8);
    let layer =
        Layer { capacity, error_rate, hashes: slices as u32, span, bytes, ..Layer::default() };
    (depth < MAX_LAYERS).then_some(layer)
}

pub fn fields(plan: Plan, layers: &Layers) -> Vec<Field> {
    let mut fields = vec![
        Unsigned(plan.capacity),
        Double(plan.error_rate),
        Unsigned(layers.expansion.into()),
        Unsigned(layers.items()),
        Unsigned(layers.all.len() as u64),
    ];
    for (at, layer) in layers.all.iter().enumerate() {
        fields.extend([Unsigned(layer.hashes.into()), Unsigned(layer.span), Table(at)]);
    }
    fields
}

pub fn begin(input: &mut dyn ModuleIn) -> Option<Box<dyn Loading>> {
    let (capacity, error_rate) = (input.unsigned()?, input.double()?);
    let expansion = NonZeroU16::new(input.unsigned()?.try_into().ok()?);
    let (mut items, count) = (input.unsigned()?, dimension(input)?);
    if !(error_rate > 0.0 && error_rate <= Plan::MAX_ERROR_RATE) {
        return None;
    }
    let plan = Plan { capacity, error_rate, expansion };
    let mut head = Layers::planned(plan, true);
    for depth in 0..count {
        let capacity = capacity.checked_mul(u64::from(head.expansion).checked_pow(depth)?)?;
        let layer = layer(plan, depth as usize, Some(capacity).filter(|&it| it > 0)?)?;
        head.push(Layer { items: items.min(capacity), ..layer });
        items = items.saturating_sub(capacity);
    }
    let filter = Filter { head, tables: Default::default() };
    in_parts(Some(filter).filter(|_| items == 0)?, count.into(), read_layer)
}

fn read_layer(filter: &mut Filter, depth: usize, input: &mut dyn ModuleIn) -> Option<()> {
    let (hashes, span) = (dimension(input).filter(|&it| it <= MAX_HASHES)?, input.unsigned()?);
    let planned = filter.head.all[depth];
    let bytes = span.checked_mul(hashes.into()).filter(|&it| it >= planned.capacity)?.div_ceil(8);
    read_table(filter, bytes, input)?;
    filter.head.all[depth] = Layer { hashes, span, bytes, ..planned };
    Some(())
}
