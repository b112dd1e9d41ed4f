//! Byte strings as arrays of bits.
//!
//! Bit 0 is the highest bit of byte 0, and a string reads as zeros past its end. Offsets are `u64`
//! because a 512 MB string has more bits than a 32-bit `usize` can count.
//!
//! The bulk loops are plain Rust that the compiler vectorises. They are compiled once for each
//! generation of x86-64, whose baseline cannot even count bits, and chosen at run time.

mod combine;
mod field;

use std::ops::Range;

pub use combine::{Operator, combine};
pub use field::Field;
use multiversion::multiversion;
use multiversion::target::target_cfg_f;

const CACHE_LINE_BYTES: usize = 64;

/// The length of the shortest string that has the bit at `offset`.
#[inline]
pub fn len_to_hold(offset: u64) -> usize {
    byte_index(offset).saturating_add(1)
}

#[inline]
fn byte_index(offset: u64) -> usize {
    usize::try_from(offset / 8).unwrap_or(usize::MAX)
}

#[inline]
fn mask(offset: u64) -> u8 {
    0x80 >> (offset % 8)
}

#[inline]
pub fn get(bytes: &[u8], offset: u64) -> bool {
    bytes.get(byte_index(offset)).is_some_and(|byte| byte & mask(offset) != 0)
}

/// `offset` is within `bytes`.
#[inline]
pub fn set(bytes: &mut [u8], offset: u64, bit: bool) {
    let byte = &mut bytes[byte_index(offset)];
    *byte = if bit { *byte | mask(offset) } else { *byte & !mask(offset) };
}

/// Splits a range into the offsets before its first whole byte, the indexes of its whole bytes,
/// and the offsets after them.
fn split(range: Range<u64>) -> (Range<u64>, Range<usize>, Range<u64>) {
    let start = range.start.next_multiple_of(8).min(range.end);
    let end = (range.end / 8 * 8).max(start);
    (range.start..start, byte_index(start)..byte_index(end), end..range.end)
}

/// `range` is within `bytes`.
pub fn count_ones(bytes: &[u8], range: Range<u64>) -> u64 {
    let (head, whole, tail) = split(range);
    let at_edges = head.chain(tail).filter(|&offset| get(bytes, offset)).count();
    at_edges as u64 + count_all_ones(&bytes[whole])
}

#[multiversion(targets(
    "x86_64+avx512f+avx512vpopcntdq+popcnt",
    "x86_64+avx2+popcnt",
    "x86_64+popcnt"
))]
fn count_all_ones(bytes: &[u8]) -> u64 {
    // A vector that straddles two cache lines costs two loads.
    let unaligned = bytes.as_ptr().align_offset(CACHE_LINE_BYTES).min(bytes.len());
    let (head, body) = bytes.split_at(unaligned);
    let counts_a_vector_at_once = target_cfg_f!(target_feature = "avx512vpopcntdq");
    let block = 7 * CACHE_LINE_BYTES;
    let striped_len = if counts_a_vector_at_once { 0 } else { body.len() / block * block };
    let (striped, tail) = body.split_at(striped_len);
    let mut count = count_in_seven_stripes(striped.as_chunks().0);
    for part in [head, tail] {
        let (words, rest) = part.as_chunks();
        for word in words {
            count += u64::from(u64::from_ne_bytes(*word).count_ones());
        }
        for byte in rest {
            count += u64::from(byte.count_ones());
        }
    }
    count
}

/// Where counting costs several times more than adding, seven words are first added into three.
#[inline(always)]
fn count_in_seven_stripes(words: &[[u8; 8]]) -> u64 {
    let len = words.len() / 7;
    let stripe = |number: usize| &words[number * len..][..len];
    let (a, b, c, d) = (stripe(0), stripe(1), stripe(2), stripe(3));
    let (e, f, g) = (stripe(4), stripe(5), stripe(6));
    let word = u64::from_ne_bytes;
    let mut count = 0;
    for at in 0..len {
        let (left, left_twos) = add_each_bit(word(a[at]), word(b[at]), word(c[at]));
        let (right, right_twos) = add_each_bit(word(d[at]), word(e[at]), word(f[at]));
        let (units, more_twos) = add_each_bit(left, right, word(g[at]));
        let (twos, fours) = add_each_bit(left_twos, right_twos, more_twos);
        count += u64::from(units.count_ones())
            + 2 * u64::from(twos.count_ones())
            + 4 * u64::from(fours.count_ones());
    }
    count
}

/// The sum and the carry at each of the 64 positions.
#[inline(always)]
fn add_each_bit(a: u64, b: u64, c: u64) -> (u64, u64) {
    (a ^ b ^ c, (a & b) | (c & (a ^ b)))
}

/// The first offset in `range`, which is within `bytes`, that holds `bit`.
pub fn find(bytes: &[u8], range: Range<u64>, bit: bool) -> Option<u64> {
    let (head, whole, tail) = split(range);
    let search = |mut offsets: Range<u64>| offsets.find(|&offset| get(bytes, offset) == bit);
    let in_whole_bytes = || {
        let index = whole.start + first_other_byte(&bytes[whole], if bit { 0 } else { 0xff })?;
        search(index as u64 * 8..(index as u64 + 1) * 8)
    };
    search(head).or_else(in_whole_bytes).or_else(|| search(tail))
}

fn first_other_byte(bytes: &[u8], filler: u8) -> Option<usize> {
    // A line is tested with no early exit, which lets it be done in a few vectors.
    let is_filled = |line: &&[u8; CACHE_LINE_BYTES]| {
        line.iter().fold(0, |differences, byte| differences | (byte ^ filler)) == 0
    };
    let skipped = bytes.as_chunks().0.iter().take_while(is_filled).count() * CACHE_LINE_BYTES;
    bytes[skipped..].iter().position(|&byte| byte != filler).map(|index| skipped + index)
}

#[cfg(test)]
mod tests {
    use fastrand::Rng;

    use super::*;

    #[test]
    fn counts_random_bytes_at_any_length_and_alignment() {
        let mut rng = Rng::with_seed(1);
        let bytes: Vec<u8> = (0..4096).map(|_| rng.u8(..)).collect();
        for len in 0..2000 {
            let part = &bytes[rng.usize(..64)..][..len];
            let ones: u32 = part.iter().map(|byte| byte.count_ones()).sum();
            assert_eq!(count_all_ones(part), u64::from(ones));
            // Some processors never take this path.
            if len % 56 == 0 {
                assert_eq!(count_in_seven_stripes(part.as_chunks().0), u64::from(ones));
            }
        }
    }

    #[test]
    fn behaves_like_a_vector_of_booleans() {
        let mut rng = Rng::with_seed(1);
        for _ in 0..300 {
            let (len, background) = (rng.usize(1..400), rng.bool());
            let mut bytes = vec![if background { 0xff } else { 0 }; len];
            let mut model = vec![background; len * 8];
            for _ in 0..1 << rng.u32(..10) {
                let (offset, bit) = (rng.usize(..model.len()), rng.bool());
                set(&mut bytes, offset as u64, bit);
                model[offset] = bit;
            }
            for _ in 0..10 {
                let start = rng.usize(..=model.len());
                let end = model.len().min(start + rng.usize(..1 << 12) / (1 << rng.u32(..10)));
                let (range, part) = (start as u64..end as u64, &model[start..end]);
                let ones = part.iter().filter(|&&bit| bit).count();
                assert_eq!(count_ones(&bytes, range.clone()), ones as u64);
                for bit in [false, true] {
                    let first = part.iter().position(|&other| other == bit);
                    assert_eq!(
                        find(&bytes, range.clone(), bit),
                        first.map(|at| (start + at) as u64)
                    );
                }
                assert_eq!(get(&bytes, end as u64), model.get(end) == Some(&true));
            }
        }
    }
}
