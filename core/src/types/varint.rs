//! Unsigned integers in seven-bit groups, least significant first: one byte up to 127.

use std::ops::Deref;

/// An encoded integer.
pub struct Varint {
    bytes: [u8; 10],
    len: u8,
}

impl Varint {
    #[inline]
    pub fn new(mut value: u64) -> Self {
        let mut encoded = Self { bytes: [0; 10], len: 1 };
        for byte in &mut encoded.bytes {
            *byte = value as u8 & 0x7f;
            value >>= 7;
            if value == 0 {
                break;
            }
            *byte |= 0x80;
            encoded.len += 1;
        }
        encoded
    }
}

impl Deref for Varint {
    type Target = [u8];

    #[inline]
    fn deref(&self) -> &[u8] {
        &self.bytes[..self.len.into()]
    }
}

/// Decodes the integer that `bytes` starts with, and gives its width too. For our own data only.
#[inline]
pub fn read(bytes: &[u8]) -> (u64, usize) {
    let (mut value, mut width) = (0, 0);
    loop {
        let byte = bytes[width];
        value |= u64::from(byte & 0x7f) << (7 * width);
        width += 1;
        if byte < 0x80 {
            return (value, width);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn round_trips_at_every_width() {
        assert_eq!(*Varint::new(300), [0xac, 0x02]);
        for value in (0..64).flat_map(|bit| [1 << bit, u64::MAX >> bit, (1 << bit) - 1]) {
            let encoded = Varint::new(value);
            assert_eq!(read(&encoded), (value, encoded.len()));
        }
    }
}
