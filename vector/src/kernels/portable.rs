//! What each kernel computes, in loops of a fixed length that compile to vector instructions.
//!
//! A stored float is *split* in two halves of 16 bits, which lie apart. The high half is the float
//! rounded to eight significant bits, so a search can go by that and read half as much memory. The
//! low half is the rest, so nothing is lost. Two lines of floats give a line of each: its word `i`
//! has a half of the first line's float `i` below, and of the second line's above.

use super::Line;

const LANES: usize = 16;
const UPPER: u32 = 0xffff_0000;
/// Added to a float's bits before they are split, so that the high half is rounded to nearest.
const ROUNDING: u32 = 0x8000;

impl Line {
    #[inline(always)]
    fn word(&self, lane: usize) -> u32 {
        u32::from_le_bytes(self.0.as_chunks().0[lane])
    }

    #[inline(always)]
    fn set_word(&mut self, lane: usize, word: u32) {
        self.0.as_chunks_mut().0[lane] = word.to_le_bytes();
    }

    #[inline(always)]
    fn float(&self, lane: usize) -> f32 {
        f32::from_bits(self.word(lane))
    }
}

pub fn split(floats: &[Line], high: &mut [Line], low: &mut [Line]) {
    for (([first, second], high), low) in floats.as_chunks().0.iter().zip(high).zip(low) {
        for lane in 0..LANES {
            let below = first.word(lane).wrapping_add(ROUNDING);
            let above = second.word(lane).wrapping_add(ROUNDING);
            high.set_word(lane, below >> 16 | above & UPPER);
            low.set_word(lane, below & !UPPER | above << 16);
        }
    }
}

#[inline(always)]
fn joined(high: u32, low: u32) -> (u32, u32) {
    let (below, above) = (high << 16 | low & !UPPER, high & UPPER | low >> 16);
    (below.wrapping_sub(ROUNDING), above.wrapping_sub(ROUNDING))
}

pub fn join(high: &[Line], low: &[Line]) -> Vec<Line> {
    let mut floats = vec![Line::default(); 2 * high.len()];
    for (([first, second], high), low) in floats.as_chunks_mut().0.iter_mut().zip(high).zip(low) {
        for lane in 0..LANES {
            let (below, above) = joined(high.word(lane), low.word(lane));
            first.set_word(lane, below);
            second.set_word(lane, above);
        }
    }
    floats
}

/// The floats as their high halves have them.
pub fn rounded(floats: &[Line]) -> Vec<Line> {
    let mut floats = floats.to_vec();
    for line in &mut floats {
        for lane in 0..LANES {
            line.set_word(lane, line.word(lane).wrapping_add(ROUNDING) & UPPER);
        }
    }
    floats
}

/// The sum of `term` over each float and its partner, whose bits `partners` gives.
#[inline(always)]
fn sum<T: Copy>(
    floats: &[Line],
    stored: impl Iterator<Item = T>,
    partners: impl Fn(T, usize) -> (u32, u32),
    term: impl Fn(f32, f32) -> f32,
) -> f32 {
    let (mut firsts, mut seconds) = ([0.0; LANES], [0.0; LANES]);
    for ([first, second], stored) in floats.as_chunks().0.iter().zip(stored) {
        for lane in 0..LANES {
            let (below, above) = partners(stored, lane);
            firsts[lane] += term(first.float(lane), f32::from_bits(below));
            seconds[lane] += term(second.float(lane), f32::from_bits(above));
        }
    }
    total(&std::array::from_fn(|lane| firsts[lane] + seconds[lane]))
}

/// Inlined, this would lead the compiler to narrow the loop before it to the tree's last steps.
#[inline(never)]
fn total(lanes: &[f32; LANES]) -> f32 {
    let quarter = |at: usize| (lanes[at] + lanes[at + 8]) + (lanes[at + 4] + lanes[at + 12]);
    (quarter(0) + quarter(2)) + (quarter(1) + quarter(3))
}

/// The dot product of floats and high halves.
#[inline(always)]
pub fn dot_high(floats: &[Line], high: &[Line]) -> f32 {
    let halves = |line: &Line, lane| (line.word(lane) << 16, line.word(lane) & UPPER);
    sum(floats, high.iter(), halves, |one, other| one * other)
}

#[inline(always)]
fn sum_split(floats: &[Line], high: &[Line], low: &[Line], term: impl Fn(f32, f32) -> f32) -> f32 {
    let wholes = |(high, low): (&Line, &Line), lane| joined(high.word(lane), low.word(lane));
    sum(floats, high.iter().zip(low), wholes, term)
}

/// The dot product of floats and split floats.
#[inline(always)]
pub fn dot_split(floats: &[Line], high: &[Line], low: &[Line]) -> f32 {
    sum_split(floats, high, low, |one, other| one * other)
}

/// The sum of their squared differences.
#[inline(always)]
pub fn squares_split(floats: &[Line], high: &[Line], low: &[Line]) -> f32 {
    sum_split(floats, high, low, |one, other| (one - other) * (one - other))
}

/// The dot product of signed bytes, none of which is -128.
pub fn dot_bytes(one: &[Line], other: &[Line]) -> i32 {
    let pairs = one.iter().zip(other).flat_map(|(one, other)| one.0.iter().zip(&other.0));
    pairs.map(|(&one, &other)| i32::from(one as i8) * i32::from(other as i8)).sum()
}

#[inline(always)]
pub fn differing_bits(one: &[Line], other: &[Line]) -> u32 {
    let mut counts = [0_u64; 8];
    for (one, other) in one.iter().zip(other) {
        for (at, count) in counts.iter_mut().enumerate() {
            let word = |line: &Line| u64::from_le_bytes(line.0.as_chunks().0[at]);
            *count += u64::from((word(one) ^ word(other)).count_ones());
        }
    }
    counts.iter().sum::<u64>() as u32
}
