//! Up to a few hundred samples in order of time, packed and never changed.
//!
//! ```text
//! count (2 bytes) | form of the values | a column of times | a column of values | padding
//! ```
//!
//! Most real values are short decimals, so a form below [`BITS`] is a number of decimal places, and
//! the column has each value times that power of ten. It is used only if dividing gives every value
//! back, bit for bit. Any other form is `BITS` plus the number of low bits that are zero in all of the
//! values, and the column has the rest of their bits.

use std::sync::Arc;

use super::column;
use crate::types::allocation::footprint;

pub const MAX_SAMPLES: usize = 512;

pub const POWERS: [f64; 13] = [1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12];
const BITS: u8 = 64;
/// Added to a number below 2^51, it leaves the nearest integer in the low bits. Going by that is
/// vectorised on every processor, where a conversion is not.
const MAGIC: f64 = (3_u64 << 51) as f64;
const MAX_WHOLE: f64 = (1_u64 << 51) as f64;

#[derive(Clone)]
pub struct Block {
    pub first_ms: i64,
    pub last_ms: i64,
    bytes: Arc<[u8]>,
}

/// Samples as two arrays of the same length. The times rise.
#[derive(Clone, Default)]
pub struct Run {
    pub times: Vec<i64>,
    pub values: Vec<f64>,
}

impl Block {
    /// Of one to [`MAX_SAMPLES`] samples.
    pub fn new(times: &[i64], values: &[f64]) -> Self {
        let (form, numbers) = as_decimals(values).unwrap_or_else(|| as_bits(values));
        let mut bytes = Vec::with_capacity(times.len() * 2);
        bytes.extend((times.len() as u16).to_le_bytes());
        bytes.push(form);
        column::write(times, &mut bytes);
        column::write(&numbers, &mut bytes);
        bytes.extend([0; column::PADDING]);
        Self { first_ms: times[0], last_ms: times[times.len() - 1], bytes: bytes.into() }
    }

    pub fn len(&self) -> usize {
        u16::from_le_bytes([self.bytes[0], self.bytes[1]]).into()
    }

    pub fn heap_bytes(&self) -> usize {
        footprint(2 * size_of::<usize>() + self.bytes.len())
    }

    /// Replaces what `run` holds.
    pub fn unpack_into(&self, run: &mut Run) {
        let (form, mut columns) = (self.bytes[2], &self.bytes[3..]);
        run.times.resize(self.len() * 2, 0);
        let (times, numbers) = run.times.split_at_mut(self.len());
        column::read(&mut columns, times);
        column::read(&mut columns, numbers);
        run.values.clear();
        match POWERS.get(usize::from(form)) {
            Some(1.0) => run.values.extend(numbers.iter().map(|&number| widen(number))),
            Some(power) => run.values.extend(numbers.iter().map(|&number| widen(number) / power)),
            None => {
                let restore = |&number: &i64| f64::from_bits((number as u64) << (form - BITS));
                run.values.extend(numbers.iter().map(restore));
            }
        }
        run.times.truncate(self.len());
    }

    pub fn unpack(&self) -> Run {
        let mut run = Run::default();
        self.unpack_into(&mut run);
        run
    }
}

#[inline(always)]
fn widen(number: i64) -> f64 {
    f64::from_bits(MAGIC.to_bits().wrapping_add(number as u64)) - MAGIC
}

#[inline(always)]
fn scale(value: f64, power: f64) -> Option<i64> {
    let number = (value * power + MAGIC).to_bits().wrapping_sub(MAGIC.to_bits()) as i64;
    let is_exact = (widen(number) / power).to_bits() == value.to_bits();
    (is_exact && (value * power).abs() < MAX_WHOLE).then_some(number)
}

fn as_decimals(values: &[f64]) -> Option<(u8, Vec<i64>)> {
    let mut numbers = Vec::with_capacity(values.len());
    for (places, &power) in POWERS.iter().enumerate() {
        numbers.clear();
        numbers.extend(values.iter().map_while(|&value| scale(value, power)));
        if numbers.len() == values.len() {
            return Some((places as u8, numbers));
        }
    }
    None
}

fn as_bits(values: &[f64]) -> (u8, Vec<i64>) {
    let zeros = values.iter().fold(1 << 63, |all, value| all | value.to_bits()).trailing_zeros();
    (BITS + zeros as u8, values.iter().map(|value| (value.to_bits() >> zeros) as i64).collect())
}

impl Run {
    #[inline]
    pub fn len(&self) -> usize {
        self.times.len()
    }

    #[inline]
    pub fn push(&mut self, time_ms: i64, value: f64) {
        self.times.push(time_ms);
        self.values.push(value);
    }

    /// The places of the samples from one time to another, both included.
    #[inline]
    pub fn span(&self, from_ms: i64, to_ms: i64) -> std::ops::Range<usize> {
        let start = self.times.partition_point(|&time| time < from_ms);
        start..start + self.times[start..].partition_point(|&time| time <= to_ms)
    }

    pub fn remove(&mut self, places: std::ops::Range<usize>) -> usize {
        self.times.drain(places.clone());
        self.values.drain(places).count()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_samples_come_back_bit_for_bit() {
        let mut rng = fastrand::Rng::with_seed(1);
        let odd = [0.0, -0.0, f64::NAN, f64::INFINITY, f64::MAX, 5e-324, 1e15, -2251799813685248.0];
        for round in 0..2000 {
            let (mut run, mut time, step_bits) = (Run::default(), 0_i64, rng.u32(0..54));
            let (power, range) = (POWERS[rng.usize(..POWERS.len())], 1_i64 << rng.u32(0..62));
            for _ in 0..rng.usize(1..=if round % 10 == 0 { MAX_SAMPLES } else { 20 }) {
                time += rng.i64(1..=1 << step_bits);
                run.push(
                    time,
                    match round % 4 {
                        0 => f64::from_bits(rng.u64(..)),
                        1 if rng.u8(..8) == 0 => odd[rng.usize(..odd.len())],
                        2 => rng.f32().into(),
                        _ => rng.i64(-range..=range) as f64 / power,
                    },
                );
            }
            let back = Block::new(&run.times, &run.values).unpack();
            let bits = |run: &Run| run.values.iter().map(|it| it.to_bits()).collect::<Vec<_>>();
            assert_eq!((&back.times, bits(&back)), (&run.times, bits(&run)), "round {round}");
        }
    }
}
