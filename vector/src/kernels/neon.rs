//! NEON, with and without its instruction for dot products.

use std::arch::aarch64::*;
use std::arch::{asm, is_aarch64_feature_detected};
use std::mem::transmute;

use super::{Kernels, Line, compiled_for, portable};

/// Slowest first.
pub fn supported() -> Vec<Kernels> {
    let mut found = Vec::new();
    if is_aarch64_feature_detected!("neon") {
        found.push(compiled_for!("neon", dot_bytes_widening));
    }
    if is_aarch64_feature_detected!("dotprod") {
        found.push(Kernels { dot_bytes: dot_bytes_sdot, ..found[0] });
    }
    found
}

#[inline(always)]
pub fn prefetch<T>(place: &T) {
    let place = std::ptr::from_ref(place);
    // SAFETY: it is only a hint.
    unsafe {
        asm!("prfm pldl1keep, [{}]", in(reg) place, options(nostack, readonly, preserves_flags))
    }
}

#[inline]
#[target_feature(enable = "neon")]
fn dot(
    one: &[Line],
    other: &[Line],
    add: impl Fn(int32x4_t, int8x16_t, int8x16_t) -> int32x4_t,
) -> i32 {
    let mut sums = [vdupq_n_s32(0); 4];
    for (&one, &other) in one.iter().zip(other) {
        // SAFETY: the sizes are equal, and any bits are valid.
        let [one, other] = unsafe { transmute::<[Line; 2], [[int8x16_t; 4]; 2]>([one, other]) };
        for at in 0..4 {
            sums[at] = add(sums[at], one[at], other[at]);
        }
    }
    vaddvq_s32(vaddq_s32(vaddq_s32(sums[0], sums[1]), vaddq_s32(sums[2], sums[3])))
}

/// Two products fit in 16 bits.
#[target_feature(enable = "neon")]
fn dot_bytes_widening(one: &[Line], other: &[Line]) -> i32 {
    dot(one, other, |sum, one, other| {
        vpadalq_s16(sum, vmlal_high_s8(vmull_s8(vget_low_s8(one), vget_low_s8(other)), one, other))
    })
}

#[target_feature(enable = "neon,dotprod")]
fn dot_bytes_sdot(one: &[Line], other: &[Line]) -> i32 {
    dot(one, other, |mut sum, one, other| {
        // SAFETY: it touches only these registers. Stable Rust has no intrinsic for it.
        unsafe {
            asm!(
                "sdot {:v}.4s, {:v}.16b, {:v}.16b",
                inout(vreg) sum, in(vreg) one, in(vreg) other,
                options(pure, nomem, nostack, preserves_flags),
            );
        }
        sum
    })
}
