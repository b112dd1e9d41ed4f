//! Integers of any width at any bit offset, highest bit first.
//!
//! A field touches at most nine bytes, so it is shifted in and out of one `u128`.

use std::ops::{Range, RangeInclusive};

use super::{byte_index, len_to_hold};

/// Its values fit an `i64`: it has 1 to 64 bits if it is signed, and 1 to 63 if not.
#[derive(Clone, Copy, Debug)]
pub struct Field {
    pub offset: u64,
    pub width: u32,
    pub is_signed: bool,
}

impl Field {
    /// The indexes of the bytes that it touches.
    pub fn bytes(self) -> Range<usize> {
        byte_index(self.offset)..len_to_hold(self.offset + u64::from(self.width) - 1)
    }

    pub fn values(self) -> RangeInclusive<i128> {
        let min = if self.is_signed { -1 << (self.width - 1) } else { 0 };
        min..=min + (1 << self.width) - 1
    }

    /// The value that has the same low bits as `value`.
    pub fn wrap(self, value: i128) -> i64 {
        let min = *self.values().start();
        (min + (value.wrapping_sub(min) & self.mask() as i128)) as i64
    }

    pub fn get(self, bytes: &[u8]) -> i64 {
        self.wrap((self.window(bytes) >> self.shift()) as i128)
    }

    /// The field is within `bytes`.
    pub fn set(self, bytes: &mut [u8], value: i64) {
        let around = self.window(bytes) & !(self.mask() << self.shift());
        let window = around | (value as u128 & self.mask()) << self.shift();
        bytes[self.bytes()].copy_from_slice(&window.to_be_bytes()[..self.bytes().len()]);
    }

    /// The bytes that it touches, at the top of a word.
    fn window(self, bytes: &[u8]) -> u128 {
        let Range { start, end } = self.bytes();
        let present = &bytes[start.min(bytes.len())..end.min(bytes.len())];
        let mut window = [0; 16];
        window[..present.len()].copy_from_slice(present);
        u128::from_be_bytes(window)
    }

    fn shift(self) -> u32 {
        u128::BITS - (self.offset % 8) as u32 - self.width
    }

    fn mask(self) -> u128 {
        (1 << self.width) - 1
    }
}

#[cfg(test)]
mod tests {
    use fastrand::Rng;

    use super::*;
    use crate::types::bits;

    #[test]
    fn agrees_with_setting_each_bit() {
        let mut rng = Rng::with_seed(1);
        let (mut bytes, mut model) = ([0; 24], [0; 24]);
        for _ in 0..5_000 {
            let is_signed = rng.bool();
            let width = rng.u32(1..=63 + u32::from(is_signed));
            let field = Field { offset: rng.u64(..=128), width, is_signed };
            let value = rng.i128(field.values());
            assert_eq!(field.wrap(value + (rng.i128(-2..=2) << width)), value as i64);
            field.set(&mut bytes, value as i64);
            for (offset, bit) in (field.offset..).zip((0..width).rev()) {
                bits::set(&mut model, offset, value >> bit & 1 == 1);
            }
            assert_eq!((bytes, field.get(&bytes)), (model, value as i64));
        }
    }
}
