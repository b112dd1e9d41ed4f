//! Boolean operations on whole bitmaps.
//!
//! The result is built a block at a time. A block stays in the nearest cache while each source is
//! folded into it, so main memory sees one pass over each source and one over the result.

use std::collections::TryReserveError;

use multiversion::multiversion;

const BLOCK_BYTES: usize = 4096;

/// When a bit of the result is set.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Operator {
    And,
    Or,
    Xor,
    /// Not in the first source.
    Not,
    /// In the first source and in no other.
    OnlyFirst,
    /// In another source but not in the first.
    OnlyOthers,
    /// In the first source and in another.
    FirstAndOther,
    ExactlyOne,
}

/// The result is as long as the longest source. Shorter ones count as padded with zeros.
#[multiversion(targets("x86_64+avx2"))]
pub fn combine(
    operator: Operator,
    first: &[u8],
    mut others: Vec<&[u8]>,
) -> Result<Vec<u8>, TryReserveError> {
    let lengths = others.iter().map(|other| other.len());
    let len = lengths.clone().fold(first.len(), usize::max);
    let zeros_from =
        if operator == Operator::And { lengths.fold(first.len(), usize::min) } else { len };
    let mut result = Vec::new();
    result.try_reserve_exact(len)?;
    for start in (0..zeros_from).step_by(BLOCK_BYTES) {
        let end = zeros_from.min(start + BLOCK_BYTES);
        result.extend_from_slice(&first[start.min(first.len())..end.min(first.len())]);
        result.resize(end, 0);
        others.retain(|other| other.len() > start);
        combine_block(operator, &mut result[start..], others.iter().map(|other| &other[start..]));
    }
    result.resize(len, 0);
    Ok(result)
}

/// `block` comes holding the first source. Inlined, to be compiled for the caller's processor.
#[inline(always)]
fn combine_block<'a>(operator: Operator, block: &mut [u8], others: impl Iterator<Item = &'a [u8]>) {
    match operator {
        Operator::And => fold(block, others, |all, other| all & other),
        Operator::Or => fold(block, others, |any, other| any | other),
        Operator::Xor => fold(block, others, |odd, other| odd ^ other),
        Operator::Not => block.iter_mut().for_each(|byte| *byte = !*byte),
        Operator::OnlyFirst => fold(block, others, |first, other| first & !other),
        Operator::OnlyOthers | Operator::FirstAndOther => {
            let any = &mut [0; BLOCK_BYTES][..block.len()];
            fold(any, others, |any, other| any | other);
            let flip = if operator == Operator::OnlyOthers { 0xff } else { 0 };
            fold(block, [&*any], |first, any| (first ^ flip) & any);
        }
        Operator::ExactlyOne => {
            let mut several = [0; BLOCK_BYTES];
            for other in others {
                for ((any, several), other) in block.iter_mut().zip(&mut several).zip(other) {
                    *several |= *any & other;
                    *any |= other;
                }
            }
            fold(block, [&several[..]], |any, several| any & !several);
        }
    }
}

#[inline(always)]
fn fold<'a>(
    block: &mut [u8],
    sources: impl IntoIterator<Item = &'a [u8]>,
    merge: impl Fn(u8, u8) -> u8,
) {
    for source in sources {
        for (byte, &other) in block.iter_mut().zip(source) {
            *byte = merge(*byte, other);
        }
    }
}

#[cfg(test)]
mod tests {
    use fastrand::Rng;

    use super::Operator::*;
    use super::*;
    use crate::types::bits::get;

    #[test]
    fn agrees_with_counting_each_bit() {
        let mut rng = Rng::with_seed(1);
        let operators = [And, Or, Xor, Not, OnlyFirst, OnlyOthers, FirstAndOther, ExactlyOne];
        for operator in operators.repeat(20) {
            let mut sources = vec![Vec::new(); if operator == Not { 1 } else { rng.usize(1..5) }];
            for source in &mut sources {
                source.resize(rng.usize(..3) * BLOCK_BYTES + rng.usize(..3) * rng.usize(..99), 0);
                rng.fill(source);
            }
            let (first, others) = sources.split_first().unwrap();
            let result = combine(operator, first, others.iter().map(Vec::as_slice).collect());
            let result = result.unwrap();
            assert_eq!(Some(result.len()), sources.iter().map(Vec::len).max());
            for offset in (0..result.len() as u64 * 8).step_by(7) {
                let in_first = get(first, offset);
                let in_others = others.iter().filter(|other| get(other, offset)).count();
                let in_all = in_others + usize::from(in_first);
                let expected = match operator {
                    And => in_all == sources.len(),
                    Or => in_all > 0,
                    Xor => in_all % 2 == 1,
                    Not => !in_first,
                    OnlyFirst => in_first && in_others == 0,
                    OnlyOthers => !in_first && in_others > 0,
                    FirstAndOther => in_first && in_others > 0,
                    ExactlyOne => in_all == 1,
                };
                assert_eq!(get(&result, offset), expected, "{operator:?} at {offset}");
            }
        }
    }
}
