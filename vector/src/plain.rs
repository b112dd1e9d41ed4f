//! Vectors whose components are kept as they were given, in a type other than a 32-bit float.
//!
//! Sums of integers are exact. Floats are summed in fixed lanes, so every processor gives the same
//! bits. Under the cosine metric, floats must have a length of one, and integers their `norm`.

use multiversion::multiversion;

use crate::kernels::Line;
use crate::space::Metric;

/// The type of a component. It is little-endian, and finite.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Plain {
    Float64,
    Float16,
    BrainFloat16,
    Signed8,
    Unsigned8,
}

impl Plain {
    pub fn bytes(self) -> usize {
        match self {
            Self::Float64 => 8,
            Self::Float16 | Self::BrainFloat16 => 2,
            Self::Signed8 | Self::Unsigned8 => 1,
        }
    }

    /// `norms` is the product of the two vectors' norms.
    pub(crate) fn distance(self, metric: Metric, one: &[Line], other: &[Line], norms: f32) -> f64 {
        let sum = sum_of_terms(self, metric == Metric::Euclidean, one, other);
        let distance = match (self, metric) {
            (Self::Float64, Metric::Euclidean) => sum,
            (Self::Float64, _) => 1.0 - sum,
            (_, Metric::Euclidean) => (sum as f32).into(),
            (_, Metric::InnerProduct) => ((1.0 - sum) as f32).into(),
            (_, Metric::Cosine) => (1.0 - sum as f32 / norms).into(),
        };
        if metric == Metric::Cosine { distance.clamp(0.0, 2.0) } else { distance }
    }
}

/// The value of a finite half-precision float.
#[inline(always)]
fn widen_half(bits: u16) -> f32 {
    const REBIAS: u32 = (127 - 15) << 23;
    const SUBNORMAL_STEP: f32 = 1.0 / (1 << 24) as f32;
    let size = u32::from(bits & 0x7fff);
    let subnormal = (size as i32 as f32 * SUBNORMAL_STEP).to_bits();
    let size = if size < 0x400 { subnormal } else { (size << 13) + REBIAS };
    f32::from_bits(size | u32::from(bits & 0x8000) << 16)
}

/// The sum of the squared differences, or else of the products.
#[multiversion(targets("x86_64+avx2"))]
fn sum_of_terms(plain: Plain, is_squares: bool, one: &[Line], other: &[Line]) -> f64 {
    macro_rules! sum {
        ($lane:ty, $lanes:literal, $read:expr) => {{
            let mut lanes = [<$lane>::default(); $lanes];
            if is_squares {
                accumulate(&mut lanes, one, other, $read, |sum, a, b| sum + (a - b) * (a - b));
            } else {
                accumulate(&mut lanes, one, other, $read, |sum, a, b| sum + a * b);
            }
            lanes.into_iter().map(f64::from).sum()
        }};
    }
    match plain {
        Plain::Float64 => sum!(f64, 8, f64::from_le_bytes),
        Plain::Float16 => sum!(f32, 32, |bytes| widen_half(u16::from_le_bytes(bytes))),
        Plain::BrainFloat16 => {
            sum!(f32, 32, |bytes| f32::from_bits(u32::from(u16::from_le_bytes(bytes)) << 16))
        }
        // A lane has at most 4,096 terms, each below 2^16.
        Plain::Signed8 => sum!(i32, 16, |[byte]: [u8; 1]| i32::from(byte as i8)),
        Plain::Unsigned8 => sum!(i32, 16, |[byte]: [u8; 1]| i32::from(byte)),
    }
}

#[inline(always)]
fn accumulate<T: Copy, const LANES: usize, const BYTES: usize>(
    lanes: &mut [T; LANES],
    one: &[Line],
    other: &[Line],
    read: impl Fn([u8; BYTES]) -> T,
    add: impl Fn(T, T, T) -> T,
) {
    for (one, other) in one.iter().zip(other) {
        let [one, other] = [one, other].map(|it| it.0.as_chunks().0.as_chunks::<LANES>().0);
        for (one, other) in one.iter().zip(other) {
            for lane in 0..LANES {
                lanes[lane] = add(lanes[lane], read(one[lane]), read(other[lane]));
            }
        }
    }
}
