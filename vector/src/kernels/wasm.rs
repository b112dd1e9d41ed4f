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

/// Only pairs of 16 bits can be multiplied and added, so even and odd bytes are widened in place.
#[target_feature(enable = "simd128")]
fn dot_bytes(one: &[Line], other: &[Line]) -> i32 {
    let even = |bytes| i16x8_shr(i16x8_shl(bytes, 8), 8);
    let odd = |bytes| i16x8_shr(bytes, 8);
    let mut sums = [i32x4_splat(0); 4];
    for (&one, &other) in one.iter().zip(other) {
        // SAFETY: the sizes are equal, and any bits are valid.
        let [one, other] = unsafe { transmute::<[Line; 2], [[v128; 4]; 2]>([one, other]) };
        for at in 0..4 {
            let evens = i32x4_dot_i16x8(even(one[at]), even(other[at]));
            let odds = i32x4_dot_i16x8(odd(one[at]), odd(other[at]));
            sums[at] = i32x4_add(sums[at], i32x4_add(evens, odds));
        }
    }
    let sum = i32x4_add(i32x4_add(sums[0], sums[1]), i32x4_add(sums[2], sums[3]));
    // SAFETY: as above.
    unsafe { transmute::<v128, [i32; 4]>(sum) }.iter().sum()
}
