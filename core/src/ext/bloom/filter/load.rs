//! Putting a stored filter together again, from numbers that cannot be trusted.

use super::{Filter, Growth, Layer, MAX_BYTES, MAX_LAYERS, Plan, Shape};

/// Twice what the least error rate takes in the deepest layer. Each one slows every lookup.
const MAX_SLICES: u64 = 4096;

/// A filter that lacks some of its layers. Each method gives `None` for what no filter can be.
pub struct PartialFilter(Filter);

impl PartialFilter {
    pub fn new(plan: Plan, items: u64) -> Option<Self> {
        (plan.capacity > 0 && plan.error_rate > 0.0 && plan.error_rate <= Plan::MAX_ERROR_RATE)
            .then(|| Self(Filter { plan, layers: Vec::new(), items, capacity: 0, bit_bytes: 0 }))
    }

    pub fn add_layer(&mut self, slices: u64, slice_bits: u64, bytes: &[u8]) -> Option<()> {
        let Self(filter) = self;
        let (shape, depth) = (Shape { slices, slice_bits }, filter.layers.len());
        let factor = match filter.plan.expansion {
            Some(expansion) => u64::from(expansion.get()).checked_pow(depth as u32)?,
            None => (depth == 0).then_some(1)?,
        };
        let capacity = filter.plan.capacity.checked_mul(factor)?;
        let is_sound = depth < MAX_LAYERS
            && slices <= MAX_SLICES
            && capacity <= slices.checked_mul(slice_bits)?
            && shape.bytes() == bytes.len() as u64
            && bytes.len() <= MAX_BYTES - filter.bit_bytes;
        is_sound.then(|| {
            let bytes = bytes.to_vec().into();
            filter.grow(Growth { layer: Layer { shape, bytes }, capacity });
        })
    }

    pub fn finish(self) -> Option<Filter> {
        Some(self.0).filter(|filter| !filter.layers.is_empty() && filter.items <= filter.capacity)
    }
}
