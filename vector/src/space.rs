//! What kind of vectors an index holds, and one such vector.

use std::borrow::Cow;

use crate::kernels::{LINE_BYTES, Line};
use crate::plain::Plain;

/// With no more, the dot product of two vectors of bytes fits in 32 bits.
pub const MAX_DIMENSIONS: usize = 1 << 16;

/// The byte that stands for a vector's largest component.
pub(crate) const FULL_SCALE: f32 = 127.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Encoding {
    /// 32 bits for each component.
    Float,
    /// A signed byte for each, scaled to the largest.
    Byte,
    /// A bit for each, which says whether it is positive.
    Bit,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Metric {
    /// One less the cosine of the angle, from 0 to 2.
    Cosine,
    /// One less the dot product.
    InnerProduct,
    /// The square of the distance.
    Euclidean,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Space {
    dimensions: usize,
    encoding: Encoding,
    metric: Metric,
    /// If there is one, it is what the bytes of [`Encoding::Byte`] spell.
    pub(crate) plain: Option<Plain>,
}

/// A vector in the encoding of some [`Space`], and for use in that one only.
#[derive(Clone, PartialEq)]
pub struct Vector<'a> {
    pub(crate) lines: Cow<'a, [Line]>,
    /// Its length, if it was scaled to a length of one before it was encoded. Otherwise one.
    pub norm: f32,
    /// For bytes, the size of the largest component after that scaling. Otherwise zero.
    pub peak: f32,
}

impl Space {
    /// `None` unless there are from one to [`MAX_DIMENSIONS`].
    pub fn new(dimensions: usize, encoding: Encoding, metric: Metric) -> Option<Self> {
        let space = Self { dimensions, encoding, metric, plain: None };
        (1..=MAX_DIMENSIONS).contains(&dimensions).then_some(space)
    }

    /// A space whose vectors come only from [`Space::unpack`], and are kept as they come.
    pub fn plain(dimensions: usize, plain: Plain, metric: Metric) -> Option<Self> {
        Some(Self { plain: Some(plain), ..Self::new(dimensions, Encoding::Byte, metric)? })
    }

    pub fn dimensions(self) -> usize {
        self.dimensions
    }

    pub fn encoding(self) -> Encoding {
        self.encoding
    }

    pub fn metric(self) -> Metric {
        self.metric
    }

    /// The length of [`Space::pack`]'s bytes. Bits come in words of 64.
    pub fn packed_len(self) -> usize {
        match self.encoding {
            Encoding::Float => 4 * self.dimensions,
            Encoding::Byte => self.dimensions * self.plain.map_or(1, Plain::bytes),
            Encoding::Bit => 8 * self.dimensions.div_ceil(64),
        }
    }

    /// Floats take an even number, since they are stored in halves.
    pub(crate) fn line_count(self) -> usize {
        let count = self.packed_len().div_ceil(LINE_BYTES);
        if self.encoding == Encoding::Float { count.next_multiple_of(2) } else { count }
    }

    /// `None` if there are too few or too many components, or if one of them or the vector's length
    /// is not a finite float.
    pub fn encode(self, components: &[f32]) -> Option<Vector<'static>> {
        let length = length(components);
        if components.len() != self.dimensions || !length.is_finite() {
            return None;
        }
        let is_scaled = self.metric == Metric::Cosine || self.encoding != Encoding::Float;
        let norm = if is_scaled && length > 0.0 { length } else { 1.0 };
        let (mut lines, mut peak) = (vec![Line::default(); self.line_count()], 0.0);
        match self.encoding {
            Encoding::Float => {
                for (line, components) in lines.iter_mut().zip(components.chunks(LINE_BYTES / 4)) {
                    for (bytes, component) in line.0.as_chunks_mut().0.iter_mut().zip(components) {
                        *bytes = (component / norm).to_le_bytes();
                    }
                }
            }
            Encoding::Byte => {
                // Sizes sort as their bits do, and a maximum of integers is vectorised.
                let largest = components.iter().fold(0, |most, it| it.abs().to_bits().max(most));
                peak = f32::from_bits(largest) / norm;
                let scale = if peak > 0.0 { FULL_SCALE / peak } else { 0.0 };
                for (line, components) in lines.iter_mut().zip(components.chunks(LINE_BYTES)) {
                    for (byte, component) in line.0.iter_mut().zip(components) {
                        *byte = nearest_byte(component / norm * scale);
                    }
                }
            }
            Encoding::Bit => {
                let bytes = lines.iter_mut().flat_map(|line| &mut line.0);
                for (byte, components) in bytes.zip(components.chunks(8)) {
                    let bits = components.iter().rev().map(|it| u8::from(it / norm > 0.0));
                    *byte = bits.fold(0, |byte, bit| byte << 1 | bit);
                }
            }
        }
        Some(Vector { lines: lines.into(), norm, peak })
    }

    /// The components, as nearly as the encoding has kept them. A bit is 1 or -1.
    pub fn decode(self, vector: &Vector) -> Vec<f32> {
        let (bytes, &Vector { norm, peak, .. }) = (self.pack(vector), vector);
        let component = |at: usize| match self.encoding {
            Encoding::Float => f32::from_le_bytes(bytes.as_chunks().0[at]) * norm,
            Encoding::Byte => f32::from(bytes[at] as i8) * peak / FULL_SCALE * norm,
            Encoding::Bit => [-1.0, 1.0][usize::from(bytes[at / 8] >> (at % 8) & 1)],
        };
        (0..self.dimensions).map(component).collect()
    }

    /// The encoded components in order, little-endian.
    pub fn pack(self, vector: &Vector) -> Vec<u8> {
        let mut bytes = Vec::with_capacity(vector.lines.len() * LINE_BYTES);
        vector.lines.iter().for_each(|line| bytes.extend_from_slice(&line.0));
        bytes.truncate(self.packed_len());
        bytes
    }

    /// The reverse of [`Space::pack`]. Any bytes of the right length will do.
    pub fn unpack(self, bytes: &[u8], norm: f32, peak: f32) -> Option<Vector<'static>> {
        if bytes.len() != self.packed_len() {
            return None;
        }
        let mut lines = vec![Line::default(); self.line_count()];
        for (line, bytes) in lines.iter_mut().zip(bytes.chunks(LINE_BYTES)) {
            line.0[..bytes.len()].copy_from_slice(bytes);
            if self.encoding == Encoding::Byte && self.plain.is_none() {
                line.0 = line.0.map(|byte| (byte as i8).max(-127) as u8);
            }
        }
        Some(Vector { lines: lines.into(), norm, peak })
    }
}

/// Squares are summed four at a time, in single precision. Other programs that read these vectors
/// do the same, so that both encode a vector to the same bytes.
fn length(components: &[f32]) -> f32 {
    let (fours, rest) = components.as_chunks();
    let fours = fours.iter().map(|[a, b, c, d]| a * a + b * b + c * c + d * d);
    let squares: f32 = fours.chain(rest.iter().map(|it| it * it)).sum();
    if squares.is_normal() {
        return squares.sqrt();
    }
    components.iter().map(|&it| f64::from(it) * f64::from(it)).sum::<f64>().sqrt() as f32
}

/// As `round`, for a value within a byte's range. That and a cast would each stop a loop from being
/// vectorised.
#[inline(always)]
fn nearest_byte(value: f32) -> u8 {
    // Adding this leaves the nearest integer in the low bits, or the even one of two.
    const SHIFT: f32 = (3 << 22) as f32;
    let shifted = value.abs() + SHIFT;
    let size = shifted.to_bits() + u32::from(value.abs() - (shifted - SHIFT) == 0.5);
    (if value < 0.0 { size.wrapping_neg() } else { size }) as u8
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn halves_round_away_from_zero() {
        for half in -254..=254 {
            let value = half as f32 / 2.0;
            for value in [value.next_down(), value, value.next_up()] {
                assert_eq!(nearest_byte(value) as i8, value.round() as i8, "{value}");
            }
        }
    }

    #[test]
    fn any_finite_length_keeps_its_direction() {
        let space = Space::new(2, Encoding::Byte, Metric::Cosine).unwrap();
        let packed = |components: &[f32]| space.encode(components).map(|it| space.pack(&it));
        for scale in [1e-30, 1.0, 1e30] {
            assert_eq!(packed(&[3.0 * scale, -4.0 * scale]), Some(vec![95, -127_i8 as u8]));
        }
        assert_eq!(packed(&[0.0, 0.0]), Some(vec![0, 0]));
        for refused in [&[f32::MAX; 2][..], &[1.0, f32::NAN], &[f32::INFINITY, 1.0], &[1.0]] {
            assert_eq!(packed(refused), None);
        }
    }
}
