//! AVX2, and AVX-512 with its instructions for bytes and for counting bits.

use std::arch::x86_64::*;
use std::mem::transmute;

use super::{Kernels, Line, compiled_for, portable};

/// Slowest first.
pub fn supported() -> Vec<Kernels> {
    let mut found = Vec::new();
    if is_x86_feature_detected!("avx2") && is_x86_feature_detected!("popcnt") {
        found.push(compiled_for!("avx2,popcnt", dot_bytes_avx2));
    }
    if is_x86_feature_detected!("avx512vnni") && is_x86_feature_detected!("avx512vpopcntdq") {
        found.push(compiled_for!("avx512vnni,avx512vpopcntdq", dot_bytes_avx512));
    }
    found
}

#[inline(always)]
pub fn prefetch<T>(place: &T) {
    // SAFETY: every x86-64 processor has it, and it is only a hint.
    unsafe { _mm_prefetch::<_MM_HINT_T0>(std::ptr::from_ref(place).cast()) }
}

/// The instruction multiplies unsigned bytes by signed ones, so one side gives its signs to the
/// other. Two products then fit in 16 bits.
#[target_feature(enable = "avx2")]
fn dot_bytes_avx2(one: &[Line], other: &[Line]) -> i32 {
    let mut sums = [_mm256_setzero_si256(); 2];
    for (&one, &other) in one.iter().zip(other) {
        // SAFETY: the sizes are equal, and any bits are valid.
        let [one, other] = unsafe { transmute::<[Line; 2], [[__m256i; 2]; 2]>([one, other]) };
        for half in 0..2 {
            let signed = _mm256_sign_epi8(other[half], one[half]);
            let pairs = _mm256_maddubs_epi16(_mm256_abs_epi8(one[half]), signed);
            sums[half] =
                _mm256_add_epi32(sums[half], _mm256_madd_epi16(pairs, _mm256_set1_epi16(1)));
        }
    }
    // SAFETY: as above.
    unsafe { transmute::<__m256i, [i32; 8]>(_mm256_add_epi32(sums[0], sums[1])) }.iter().sum()
}

/// Here one side is made unsigned by adding 128, and what that adds to the sum is taken off again.
#[target_feature(enable = "avx512vnni")]
fn dot_bytes_avx512(one: &[Line], other: &[Line]) -> i32 {
    let bias = _mm512_set1_epi8(i8::MIN);
    let (mut sum, mut excess) = (_mm512_setzero_si512(), _mm512_setzero_si512());
    for (&one, &other) in one.iter().zip(other) {
        // SAFETY: the sizes are equal, and any bits are valid.
        let [one, other] = unsafe { transmute::<[Line; 2], [__m512i; 2]>([one, other]) };
        sum = _mm512_dpbusd_epi32(sum, _mm512_xor_si512(other, bias), one);
        excess = _mm512_dpbusd_epi32(excess, bias, one);
    }
    _mm512_reduce_add_epi32(_mm512_sub_epi32(sum, excess))
}
