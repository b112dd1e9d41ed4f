//! A filter in a snapshot or a DUMP. [`filter`](super::filter) says what the numbers mean.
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

use super::filter::{Filter, PartialFilter, Plan};
use crate::keyspace::values::extension::{Loading, ModuleIn, ModuleOut, Value};
use crate::types::paged::Paged;

/// Writes some more of the layer numbered `depth`, and says whether that ended the last.
pub fn save_more(filter: &Filter<impl Paged>, depth: &mut usize, out: &mut dyn ModuleOut) -> bool {
    let (shape, bits) = filter.layer(*depth);
    if !out.is_within_string() {
        if *depth == 0 {
            save_head(filter, out);
        }
        out.unsigned(shape.slices);
        out.unsigned(shape.slice_bits);
    }
    *depth += usize::from(out.string(bits));
    *depth == filter.layer_count()
}

fn save_head<B>(filter: &Filter<B>, out: &mut dyn ModuleOut) {
    let plan = filter.plan();
    out.unsigned(plan.capacity);
    out.double(plan.error_rate);
    out.unsigned(plan.expansion.map_or(0, |expansion| expansion.get().into()));
    out.unsigned(filter.items());
    out.unsigned(filter.layer_count() as u64);
}

struct LoadingFilter {
    filter: PartialFilter,
    layers_left: u64,
}

pub fn begin(input: &mut dyn ModuleIn) -> Option<Box<dyn Loading>> {
    let (capacity, error_rate) = (input.unsigned()?, input.double()?);
    let expansion = NonZeroU16::new(input.unsigned()?.try_into().ok()?);
    let filter = PartialFilter::new(Plan { capacity, error_rate, expansion }, input.unsigned()?)?;
    Some(Box::new(LoadingFilter { filter, layers_left: input.unsigned()? }))
}

impl Loading for LoadingFilter {
    fn is_whole(&self) -> bool {
        self.layers_left == 0
    }

    fn step(&mut self, input: &mut dyn ModuleIn) -> Option<()> {
        let (slices, slice_bits, bits) = (input.unsigned()?, input.unsigned()?, input.string()?);
        self.layers_left -= 1;
        self.filter.add_layer(slices, slice_bits, &bits)
    }

    fn finish(self: Box<Self>) -> Option<Box<dyn Value>> {
        Some(Box::new(self.filter.finish()?))
    }
}

#[cfg(test)]
mod tests {
    use crate::config::Config;
    use crate::ext::bloom::KIND;
    use crate::formats::rdb::read::payload::Payload;
    use crate::formats::rdb::write::payload;
    use crate::keyspace::Keyspace;
    use crate::keyspace::values::Record;
    use crate::keyspace::values::extension::Kind;
    use crate::types::hasher::Hasher;

    /// What 0.1.0 dumps after `BF.RESERVE f 0.1 1` and `BF.MADD f a b`.
    const DUMPED: &[u8] = b"\x07\x81\xae\xe7\x5d\x95\xef\x9b\x7c\x01\
        \x02\x01\x04\x9a\x99\x99\x99\x99\x99\xb9\x3f\x02\x02\x02\x02\x02\x02\
        \x02\x04\x02\x06\x05\x03\x60\x40\x80\
        \x02\x05\x02\x09\x05\x06\x80\x80\x00\x11\x00\x02\
        \x00\x0b\x00\xe9\x5e\x1b\x0c\x43\x63\x05\xbe";

    fn restore(kinds: Vec<&'static Kind>) -> Result<Record, String> {
        let (mut space, config) = (Keyspace::new(1, Hasher::new([0; 4]), kinds), Config::default());
        let record = Payload::verify(DUMPED).unwrap().record(b"f", &mut space.db(0, &config));
        record.map_err(|cause| cause.to_string())
    }

    #[test]
    fn the_stored_form_is_fixed() {
        let record = restore(vec![&KIND]).unwrap();
        let filter: &super::Filter = record.view().unwrap();
        assert_eq!((filter.items(), filter.capacity(), filter.layer_count()), (2, 3, 2));
        assert_eq!(payload(&record, false), DUMPED);
    }

    #[test]
    fn a_build_without_filters_refuses_one_by_name() {
        let refusal = "Ruddle cannot read data of the module type 'ruddle-bf', version 1";
        assert_eq!(restore(Vec::new()).err().unwrap(), refusal);
    }
}
