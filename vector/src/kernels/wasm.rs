//! SIMD128. A module that has it does not load without it, so there is nothing to detect.

use std::arch::wasm32::*;
use std::mem::{MaybeUninit, transmute};

use super::{Kernels, Line, compiled_for, portable};

pub fn supported() -> Vec<Kernels> {
    vec![compiled_for!("simd128", dot_bytes)]
}

/// WebAssembly has no hint, but a load that nothing waits for does much the same.
#[inline(always)]
pub fn prefetch<T>(place: &T) {
    const { assert!(size_of::<T>() > 0) };
    // SAFETY: the first byte of a value can be read, as one that may be padding.
    unsafe { std::ptr::from_ref(place).cast::<MaybeUninit<u8>>().read_volatile() };
}

/// Only pairs of 16 bits can be multiplied and added, so bytes are widened as they are loaded.
#[target_feature(enable = "simd128")]
fn dot_bytes(one: &[Line], other: &[Line]) -> i32 {
    // SAFETY: it reads eight bytes, at any alignment.
    let widened = |bytes: &[u8; 8]| unsafe { i16x8_load_extend_i8x8(bytes.as_ptr().cast()) };
    let mut sums = [i32x4_splat(0); 4];
    for (one, other) in one.iter().zip(other) {
        let (one, other) = (one.0.as_chunks().0, other.0.as_chunks().0);
        for at in 0..8 {
            let products = i32x4_dot_i16x8(widened(&one[at]), widened(&other[at]));
            sums[at % 4] = i32x4_add(sums[at % 4], products);
        }
    }
    let sum = i32x4_add(i32x4_add(sums[0], sums[1]), i32x4_add(sums[2], sums[3]));
    // SAFETY: the sizes are equal, and any bits are valid.
    unsafe { transmute::<v128, [i32; 4]>(sum) }.iter().sum()
}
