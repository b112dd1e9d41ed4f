//! A filter as RedisBloom stores it. A field's version is the first that has it.
//!
//! ```text
//! UNSIGNED  items; layers; 2: options; 4: expansion
//! for each layer, oldest first:
//!     UNSIGNED capacity, DOUBLE error rate, UNSIGNED hashes, DOUBLE bits for each item
//!     1: UNSIGNED bits, and their logarithm if a power of two of them is used
//!     STRING the bits, UNSIGNED items
//! ```
//!
//! The header that BF.SCANDUMP gives has the same numbers, in packed little-endian C structs.

use super::layers::{Filter, IS_EXACTLY_SIZED, IS_FIXED, IS_WIDELY_HASHED, Layer, Layers};
use crate::ext::bloom::stored::Field::{self, Double, Table, Unsigned};
use crate::ext::bloom::stored::{ReadPart, in_parts, put_numbers, take_number};
use crate::keyspace::values::extension::{Loading, ModuleIn};

/// No error rate can be halved so often.
pub const MAX_LAYERS: u64 = 1100;

pub fn fields(layers: &Layers) -> Vec<Field> {
    let head =
        [layers.items(), layers.all.len() as u64, layers.options.into(), layers.expansion.into()];
    let mut fields = Vec::from(head.map(Unsigned));
    for (at, layer) in layers.all.iter().enumerate() {
        fields.extend([
            Unsigned(layer.capacity),
            Double(layer.error_rate),
            Unsigned(layer.hashes.into()),
            Double(layer.bits_per_item),
            Unsigned(layer.bytes * 8),
            Unsigned(layer.log2_span.into()),
            Table(at),
            Unsigned(layer.items),
        ]);
    }
    fields
}

/// What is to have `count` layers, unless no filter can be like it.
fn empty(count: u64, options: u64, expansion: u64) -> Option<Layers> {
    let (options, expansion) = (u32::try_from(options).ok()?, expansion.try_into().ok()?);
    let is_sound = (1..=MAX_LAYERS).contains(&count)
        && options & !(IS_EXACTLY_SIZED | IS_WIDELY_HASHED | IS_FIXED) == 0;
    is_sound.then(|| Layers { options, expansion, ..Layers::default() })
}

pub fn begin(version: u8, input: &mut dyn ModuleIn) -> Option<Box<dyn Loading>> {
    let (_items, count) = (input.unsigned()?, input.unsigned()?);
    let options = if version >= 2 { input.unsigned()? } else { 0 };
    let head = empty(count, options, if version >= 4 { input.unsigned()? } else { 2 })?;
    let read: ReadPart<Layers> = match version {
        0 => |filter, _, input| read_layer(filter, false, input),
        _ => |filter, _, input| read_layer(filter, true, input),
    };
    in_parts(Filter { head, tables: Default::default() }, count, read)
}

fn read_layer(filter: &mut Filter, has_bits: bool, input: &mut dyn ModuleIn) -> Option<()> {
    let (capacity, error_rate) = (input.unsigned()?, input.double()?);
    let (hashes, bits_per_item) = (input.unsigned()?.try_into().ok()?, input.double()?);
    let (bits, log2_span) = match has_bits {
        true => (input.unsigned()?, input.unsigned()?.try_into().ok()?),
        false => ((capacity as f64 * bits_per_item) as u64, 0),
    };
    let (table, items) = (input.string()?, input.unsigned()?);
    let bytes = table.len() as u64;
    let layer = Layer {
        capacity,
        items,
        error_rate,
        bits_per_item,
        hashes,
        log2_span,
        bytes,
        ..Layer::default()
    };
    // Early versions gave only the logarithm.
    filter.head.push(layer.checked().filter(|_| bits == bytes * 8 || bits == 0 && log2_span > 0)?);
    filter.tables.push(table.into_owned());
    Some(())
}

pub fn header(layers: &Layers) -> Vec<u8> {
    let (mut header, count) = (Vec::new(), layers.all.len() as u64);
    let (options, expansion) = (layers.options.into(), layers.expansion.into());
    put_numbers(&mut header, &[(layers.items(), 8), (count, 4), (options, 4), (expansion, 4)]);
    for layer in &layers.all {
        let numbers = [
            (layer.bytes, 8),
            (layer.bytes * 8, 8),
            (layer.items, 8),
            (layer.error_rate.to_bits(), 8),
            (layer.bits_per_item.to_bits(), 8),
            (layer.hashes.into(), 4),
            (layer.capacity, 8),
            (layer.log2_span.into(), 1),
        ];
        put_numbers(&mut header, &numbers);
    }
    header
}

pub fn parse_header(mut header: &[u8]) -> Option<Layers> {
    let mut take = |len| take_number(&mut header, len);
    let (items, count) = (take(8)?, take(4)?);
    let mut layers = empty(count, take(4)?, take(4)?)?;
    for _ in 0..count {
        let (bytes, bits) = (take(8)?, take(8)?);
        let layer = Layer {
            items: take(8)?,
            error_rate: f64::from_bits(take(8)?),
            bits_per_item: f64::from_bits(take(8)?),
            hashes: take(4)? as u32,
            capacity: take(8)?,
            log2_span: take(1)? as u8,
            bytes,
            ..Layer::default()
        };
        layers.push(layer.checked().filter(|_| bits == bytes * 8)?);
    }
    (header.is_empty() && layers.items() == items).then_some(layers)
}
