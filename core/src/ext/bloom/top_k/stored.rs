//! A top-k sketch as RedisBloom stores it.
//!
//! ```text
//! UNSIGNED  k, width, depth
//! DOUBLE    decay
//! STRING    the table
//! STRING    the heap, with a C struct of 24 little-endian bytes for each place
//! STRING    for each place, its item and a zero byte
//! ```
//!
//! A struct is a fingerprint and a length of four bytes, a pointer that means nothing, a count of
//! four, and four of padding. Ruddle keeps its number of draws in the padding of the first.

use std::sync::Arc;

use super::keeper::{Keeper, Leader, TopK, is_decay, table_bytes};
use crate::ext::bloom::stored::Field::{self, Double, Table, Text, Unsigned};
use crate::ext::bloom::stored::{dimension, in_parts, put_numbers, read_table};
use crate::keyspace::values::extension::{Loading, ModuleIn};

/// Of four bytes, in a struct.
const WORDS: usize = 6;
/// The table and the heap come before the items.
const EARLIER_PARTS: usize = 2;

pub fn fields(keeper: &Keeper) -> Vec<Field> {
    let (mut heap, mut items, mut draws) = (Vec::new(), Vec::new(), keeper.draws);
    for Leader { fingerprint, count, item } in keeper.heap.iter() {
        let bytes = item.as_deref().unwrap_or_default();
        let words = [*fingerprint, bytes.len() as u32, 0, 0, *count, std::mem::take(&mut draws)];
        put_numbers(&mut heap, &words.map(|word| (word.into(), 4)));
        // RedisBloom takes one zero for a free place, so an empty item has two.
        let zeros = if item.is_some() && bytes.is_empty() { 2 } else { 1 };
        items.push(Text([bytes, &[0; 2][..zeros]].concat()));
    }
    let (k, (width, depth)) = (keeper.heap.len() as u64, keeper.shape);
    let mut fields = Vec::from([k, width.into(), depth.into()].map(Unsigned));
    fields.extend([Double(keeper.decay), Table(0), Text(heap)]);
    fields.append(&mut items);
    fields
}

pub fn begin(input: &mut dyn ModuleIn) -> Option<Box<dyn Loading>> {
    let (k, shape) = (dimension(input)?, (dimension(input)?, dimension(input)?));
    let decay = input.double().filter(|&decay| is_decay(decay))?;
    // Until the heap has been read, `draws` says how long it should be.
    let head = Keeper { shape, decay, draws: k, heap: Arc::default(), item_bytes: 0 };
    let parts = EARLIER_PARTS as u64 + u64::from(k);
    in_parts(TopK { head, tables: Default::default() }, parts, |sketch, part, input| match part {
        0 => read_table(sketch, table_bytes(sketch.head.shape), input),
        1 => read_heap(&mut sketch.head, &input.string()?),
        _ => read_item(&mut sketch.head, part - EARLIER_PARTS, &input.string()?),
    })
}

fn read_heap(keeper: &mut Keeper, bytes: &[u8]) -> Option<()> {
    if bytes.len() as u64 != u64::from(keeper.draws) * 4 * WORDS as u64 {
        return None;
    }
    let structs = bytes.as_chunks().0.as_chunks::<WORDS>().0.iter();
    let structs = structs.map(|words| words.map(u32::from_le_bytes));
    keeper.draws = structs.clone().next()?[WORDS - 1];
    let leader = |[fingerprint, len, _, _, count, _]: [u32; WORDS]| {
        // What has a fingerprint and no length is the empty item. Any other is yet to come.
        let item = (len == 0 && (fingerprint, count) != (0, 0)).then(Arc::default);
        Leader { fingerprint, count, item }
    };
    keeper.heap = Arc::new(structs.map(leader).collect());
    Some(())
}

fn read_item(keeper: &mut Keeper, at: usize, bytes: &[u8]) -> Option<()> {
    let (leader, item) = (&mut Arc::make_mut(&mut keeper.heap)[at], bytes.split_last()?.1);
    if leader.item.is_none() && (!item.is_empty() || leader.count > 0) {
        leader.item = Some(item.into());
    }
    keeper.item_bytes += leader.item_bytes();
    Some(())
}
