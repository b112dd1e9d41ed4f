//! Reading a Bloom filter, in the layout that [`module::BLOOM_FILTER`] describes.

use std::num::NonZeroU16;

use super::input::{Input, Parsed, damaged, require};
use super::value::{Begun, ValueReader};
use crate::formats::rdb::format::module;
use crate::keyspace::Db;
use crate::keyspace::values::{Large, Record};
use crate::types::bloom::{PartialFilter, Plan};

const MALFORMED: &str = "a Bloom filter is malformed";

struct BloomReader {
    filter: PartialFilter,
    layers_left: u64,
}

pub fn begin(input: &mut Input) -> Begun {
    let capacity = unsigned(input)?;
    tag(input, module::DOUBLE)?;
    let error_rate = f64::from_le_bytes(input.array()?);
    let expansion = u16::try_from(unsigned(input)?).map_err(|_| damaged(MALFORMED))?;
    let plan = Plan { capacity, error_rate, expansion: NonZeroU16::new(expansion) };
    let filter = PartialFilter::new(plan, unsigned(input)?).ok_or(damaged(MALFORMED))?;
    Ok(Box::new(BloomReader { filter, layers_left: unsigned(input)? }))
}

impl ValueReader for BloomReader {
    fn is_whole(&self) -> bool {
        self.layers_left == 0
    }

    fn step(&mut self, input: &mut Input, _: &mut Db) -> Parsed {
        let (slices, slice_bits) = (unsigned(input)?, unsigned(input)?);
        tag(input, module::STRING)?;
        let bits = input.string()?;
        if self.layers_left == 1 {
            tag(input, module::END)?;
        }
        self.layers_left -= 1;
        self.filter.add_layer(slices, slice_bits, &bits).ok_or(damaged(MALFORMED))
    }

    fn finish(self: Box<Self>, key: &[u8], _: &mut Db) -> Parsed<Option<Record>> {
        let filter = self.filter.finish().ok_or(damaged(MALFORMED))?;
        Ok(Some(Record::boxed(key, Large::Bloom(filter), None)))
    }
}

fn tag(input: &mut Input, expected: u64) -> Parsed {
    require(input.length()? == expected, MALFORMED)
}

fn unsigned(input: &mut Input) -> Parsed<u64> {
    tag(input, module::UNSIGNED)?;
    input.length()
}
