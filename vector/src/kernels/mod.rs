//! The inner loops, and all of this crate's `unsafe`.
//!
//! Every processor's kernels give the same bits. Integer sums are exact. Floats are summed in 32
//! lanes and then in a fixed tree, with no fused multiply-add, which WebAssembly lacks: that is
//! written once, in [`portable`], and compiled for each instruction set.
//!
//! Vectors are padded with zeros to whole [`Line`]s, so no loop has a tail.

#![allow(unsafe_code, reason = "vector loads, and calls of code for one kind of processor")]

pub mod portable;

#[cfg_attr(target_arch = "x86_64", path = "x86.rs")]
#[cfg_attr(all(target_arch = "aarch64", target_endian = "little"), path = "neon.rs")]
#[cfg_attr(target_arch = "wasm32", path = "wasm.rs")]
mod native;

use std::sync::LazyLock;

pub use native::prefetch;

pub const LINE_BYTES: usize = 64;

/// A cache line of a vector. Its numbers are little-endian.
#[derive(Clone, Copy, PartialEq)]
#[repr(C, align(64))]
pub struct Line(pub [u8; LINE_BYTES]);

impl Default for Line {
    fn default() -> Self {
        Self([0; LINE_BYTES])
    }
}

type Pair<T> = unsafe fn(&[Line], &[Line]) -> T;
type Split = unsafe fn(&[Line], &[Line], &[Line]) -> f32;

/// One is only ever made of functions that this processor can run, which is all that they require.
/// [`portable`] says what each computes.
#[derive(Clone, Copy)]
pub struct Kernels {
    dot_bytes: Pair<i32>,
    differing_bits: Pair<u32>,
    dot_high: Pair<f32>,
    dot_split: Split,
    squares_split: Split,
}

/// The kernels for a set of target features, given one for bytes. The caller checks for those.
macro_rules! compiled_for {
    ($features:literal, $dot_bytes:expr) => {{
        #[target_feature(enable = $features)]
        fn differing_bits(one: &[Line], other: &[Line]) -> u32 {
            portable::differing_bits(one, other)
        }
        #[target_feature(enable = $features)]
        fn dot_high(floats: &[Line], high: &[Line]) -> f32 {
            portable::dot_high(floats, high)
        }
        #[target_feature(enable = $features)]
        fn dot_split(floats: &[Line], high: &[Line], low: &[Line]) -> f32 {
            portable::dot_split(floats, high, low)
        }
        #[target_feature(enable = $features)]
        fn squares_split(floats: &[Line], high: &[Line], low: &[Line]) -> f32 {
            portable::squares_split(floats, high, low)
        }
        Kernels { dot_bytes: $dot_bytes, differing_bits, dot_high, dot_split, squares_split }
    }};
}
use compiled_for;

const PORTABLE: Kernels = Kernels {
    dot_bytes: portable::dot_bytes,
    differing_bits: portable::differing_bits,
    dot_high: portable::dot_high,
    dot_split: portable::dot_split,
    squares_split: portable::squares_split,
};

impl Kernels {
    pub fn fastest() -> &'static Self {
        static FASTEST: LazyLock<Kernels> =
            LazyLock::new(|| native::supported().pop().unwrap_or(PORTABLE));
        &FASTEST
    }

    #[inline(always)]
    pub fn dot_bytes(&self, one: &[Line], other: &[Line]) -> i32 {
        // SAFETY: this processor can run it.
        unsafe { (self.dot_bytes)(one, other) }
    }

    #[inline(always)]
    pub fn differing_bits(&self, one: &[Line], other: &[Line]) -> u32 {
        // SAFETY: this processor can run it.
        unsafe { (self.differing_bits)(one, other) }
    }

    #[inline(always)]
    pub fn dot_high(&self, floats: &[Line], high: &[Line]) -> f32 {
        // SAFETY: this processor can run it.
        unsafe { (self.dot_high)(floats, high) }
    }

    #[inline(always)]
    pub fn dot_split(&self, floats: &[Line], high: &[Line], low: &[Line]) -> f32 {
        // SAFETY: this processor can run it.
        unsafe { (self.dot_split)(floats, high, low) }
    }

    #[inline(always)]
    pub fn squares_split(&self, floats: &[Line], high: &[Line], low: &[Line]) -> f32 {
        // SAFETY: this processor can run it.
        unsafe { (self.squares_split)(floats, high, low) }
    }
}

#[cfg(test)]
mod tests {
    use std::array;

    use fastrand::Rng;

    use super::*;

    fn lines(count: usize, mut word: impl FnMut() -> [u8; 4]) -> Vec<Line> {
        let mut line = || array::from_fn::<_, 16, _>(|_| word()).as_flattened().try_into().unwrap();
        (0..count).map(|_| Line(line())).collect()
    }

    fn results(kernels: &Kernels, rng: &mut Rng, count: usize) -> [u32; 5] {
        let [a, b] = [(); 2].map(|()| lines(count, || [(); 4].map(|()| rng.i8(-127..) as u8)));
        let [x, y] = [(); 2].map(|()| lines(2 * count, || (rng.f32() - 0.5).to_le_bytes()));
        let (mut high, mut low) = (a.clone(), a.clone());
        portable::split(&y, &mut high, &mut low);
        assert!(portable::join(&high, &low) == y);
        [
            kernels.dot_bytes(&a, &b) as u32,
            kernels.differing_bits(&a, &b),
            kernels.dot_high(&x, &high).to_bits(),
            kernels.dot_split(&x, &high, &low).to_bits(),
            kernels.squares_split(&x, &high, &low).to_bits(),
        ]
    }

    #[test]
    fn every_instruction_set_gives_the_same_bits() {
        for kernels in native::supported() {
            for count in 1..40 {
                let run = |kernels| results(kernels, &mut Rng::with_seed(count), count as usize);
                assert_eq!(run(&kernels), run(&PORTABLE));
            }
        }
    }

    #[test]
    fn the_largest_sums_do_not_overflow() {
        let full = |byte: i8| vec![Line([byte as u8; 64]); crate::MAX_DIMENSIONS / 64];
        for kernels in native::supported().into_iter().chain([PORTABLE]) {
            for (one, other) in [(127, 127), (127, -127), (-127, 127), (-127, -127)] {
                let expected = i32::from(one) * i32::from(other) * crate::MAX_DIMENSIONS as i32;
                assert_eq!(kernels.dot_bytes(&full(one), &full(other)), expected);
            }
        }
    }
}
