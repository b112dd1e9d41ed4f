//! The types of a vector's components, and their bytes.

use half::{bf16, f16};
use ruddle_vector::Plain;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Element {
    Float32,
    Float64,
    BrainFloat16,
    Float16,
    Int8,
    Uint8,
}

impl Element {
    /// In the order of their numbers in Redis's snapshots.
    pub const ALL: [Self; 6] =
        [Self::Float32, Self::Float64, Self::BrainFloat16, Self::Float16, Self::Int8, Self::Uint8];

    pub fn name(self) -> &'static str {
        ["FLOAT32", "FLOAT64", "BFLOAT16", "FLOAT16", "INT8", "UINT8"][self as usize]
    }

    pub fn is_integer(self) -> bool {
        matches!(self, Self::Int8 | Self::Uint8)
    }

    pub fn bytes(self) -> usize {
        self.plain().map_or(4, Plain::bytes)
    }

    pub(super) fn plain(self) -> Option<Plain> {
        match self {
            Self::Float32 => None,
            Self::Float64 => Some(Plain::Float64),
            Self::BrainFloat16 => Some(Plain::BrainFloat16),
            Self::Float16 => Some(Plain::Float16),
            Self::Int8 => Some(Plain::Signed8),
            Self::Uint8 => Some(Plain::Unsigned8),
        }
    }

    pub(super) fn read(self, blob: &[u8]) -> Vec<f64> {
        fn each<const N: usize>(blob: &[u8], read: impl Fn([u8; N]) -> f64) -> Vec<f64> {
            blob.as_chunks().0.iter().map(|&bytes| read(bytes)).collect()
        }
        match self {
            Self::Float32 => each(blob, |bytes| f32::from_le_bytes(bytes).into()),
            Self::Float64 => each(blob, f64::from_le_bytes),
            Self::BrainFloat16 => each(blob, |bytes| bf16::from_le_bytes(bytes).into()),
            Self::Float16 => each(blob, |bytes| f16::from_le_bytes(bytes).into()),
            Self::Int8 => each(blob, |[byte]| (byte as i8).into()),
            Self::Uint8 => each(blob, |[byte]| byte.into()),
        }
    }

    /// Floats are rounded to the nearest.
    pub(super) fn write(self, numbers: &[f64]) -> Vec<u8> {
        fn each<const N: usize>(numbers: &[f64], write: impl Fn(f64) -> [u8; N]) -> Vec<u8> {
            numbers.iter().map(|&number| write(number)).collect::<Vec<_>>().into_flattened()
        }
        match self {
            Self::Float32 => each(numbers, |it| (it as f32).to_le_bytes()),
            Self::Float64 => each(numbers, f64::to_le_bytes),
            Self::BrainFloat16 => each(numbers, |it| bf16::from_f32(it as f32).to_le_bytes()),
            Self::Float16 => each(numbers, |it| f16::from_f32(it as f32).to_le_bytes()),
            Self::Int8 => each(numbers, |it| (it as i8).to_le_bytes()),
            Self::Uint8 => each(numbers, |it| [it as u8]),
        }
    }
}
