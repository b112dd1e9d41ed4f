//! The improved raw estimator of Otmar Ertl's "New cardinality estimation algorithms for
//! HyperLogLog sketches" (2017), which is unbiased at every count with no table of corrections.
//!
//! It uses only operations that IEEE 754 rounds exactly, so every host gets the same count.

use std::f64::consts::LOG2_E;

use super::{MAX_RANK, REGISTERS};

/// Six bits can spell ranks that no hash gives. Those count for nothing.
const SPELLABLE_RANKS: usize = 64;

/// How many registers hold each rank.
pub struct Histogram([u16; SPELLABLE_RANKS]);

impl Default for Histogram {
    fn default() -> Self {
        Self([0; SPELLABLE_RANKS])
    }
}

impl Histogram {
    pub fn of_groups(groups: impl Iterator<Item = [u8; 4]>) -> Self {
        // Neighbours often have one rank. With a tally each, they need not wait for one another.
        let mut tallies = <[Self; 4]>::default();
        for group in groups {
            tallies.iter_mut().zip(group).for_each(|(tally, rank)| tally.add(rank, 1));
        }
        Self(std::array::from_fn(|rank| tallies.iter().map(|tally| tally.0[rank]).sum()))
    }

    #[inline]
    pub fn add(&mut self, rank: u8, registers: usize) {
        self.0[usize::from(rank) % SPELLABLE_RANKS] += registers as u16;
    }

    /// Never negative. Registers that are all full give `i64::MAX`.
    pub fn estimate(&self) -> i64 {
        let registers = REGISTERS as f64;
        let holding = |rank: u8| f64::from(self.0[usize::from(rank)]);
        let full = registers * tau(1.0 - holding(MAX_RANK) / registers);
        let used = (1..MAX_RANK).rev().fold(full, |sum, rank| (sum + holding(rank)) / 2.0);
        let empty = registers * sigma(holding(0) / registers);
        (LOG2_E / 2.0 * registers * registers / (used + empty)).round() as i64
    }
}

/// The correction for empty registers: x + Σ x^(2^k) 2^(k-1), from k = 1.
fn sigma(x: f64) -> f64 {
    if x == 1.0 {
        return f64::INFINITY;
    }
    let terms =
        std::iter::successors(Some((x * x, 1.0)), |(x, weight)| Some((x * x, weight * 2.0)));
    converge(x, terms.map(|(power, weight)| power * weight))
}

/// The correction for full registers: (1 - x - Σ (1 - x^(2^-k))² 2^-k) / 3, from k = 1.
fn tau(x: f64) -> f64 {
    if x == 0.0 {
        return 0.0;
    }
    let terms =
        std::iter::successors(Some((x.sqrt(), 0.5)), |(x, weight)| Some((x.sqrt(), weight / 2.0)));
    converge(1.0 - x, terms.map(|(root, weight)| -(1.0 - root) * (1.0 - root) * weight)) / 3.0
}

/// Adds terms until one is too small to change the sum.
fn converge(mut sum: f64, terms: impl Iterator<Item = f64>) -> f64 {
    for term in terms {
        if sum + term == sum {
            break;
        }
        sum += term;
    }
    sum
}
