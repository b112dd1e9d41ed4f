//! The small form of a set of integers: a sorted array, searched by bisection.
//!
//! ```text
//! width (u8)   value   value   …
//! ```
//!
//! Values are distinct, ascending and little-endian. All have one width, of 1, 2, 4 or 8 bytes:
//! the narrowest that has held every value so far. No values are no bytes, without even a width.

use super::buffer::Buffer;

#[derive(Clone, Copy)]
pub struct IntSet<'a> {
    width: usize,
    values: &'a [u8],
}

impl<'a> IntSet<'a> {
    #[inline]
    pub fn new(bytes: &'a [u8]) -> Self {
        let (&width, values) = bytes.split_first().unwrap_or((&1, &[]));
        Self { width: width.into(), values }
    }

    /// The bytes of a set of `values`, which are distinct and ascending.
    pub fn encode(values: &[i64]) -> Vec<u8> {
        let (Some(&least), Some(&greatest)) = (values.first(), values.last()) else {
            return Vec::new();
        };
        let width = width_of(least).max(width_of(greatest));
        let mut bytes = Vec::with_capacity(size_of::<i64>() + values.len() * width);
        bytes.push(width as u8);
        append_values(&mut bytes, values.iter().copied(), width);
        bytes
    }

    #[inline]
    pub fn len(self) -> usize {
        self.values.len() >> self.width.trailing_zeros()
    }

    /// The value that has `index` smaller ones.
    #[inline]
    pub fn get(self, index: usize) -> i64 {
        match self.width {
            1 => i8::from_le_bytes(self.values.as_chunks().0[index]).into(),
            2 => i16::from_le_bytes(self.values.as_chunks().0[index]).into(),
            4 => i32::from_le_bytes(self.values.as_chunks().0[index]).into(),
            _ => i64::from_le_bytes(self.values.as_chunks().0[index]),
        }
    }

    pub fn iter(self) -> impl Iterator<Item = i64> {
        (0..self.len()).map(move |index| self.get(index))
    }

    /// The index of `value`, or else the index that it would get.
    #[inline]
    pub fn search(self, value: i64) -> Result<usize, usize> {
        match self.width {
            1 => self.bisect(value, i8::from_le_bytes),
            2 => self.bisect(value, i16::from_le_bytes),
            4 => self.bisect(value, i32::from_le_bytes),
            _ => self.bisect(value, i64::from_le_bytes),
        }
    }

    #[inline]
    fn bisect<const WIDTH: usize, T: Into<i64>>(
        self,
        value: i64,
        decode: impl Fn([u8; WIDTH]) -> T,
    ) -> Result<usize, usize> {
        self.values.as_chunks().0.binary_search_by_key(&value, |&bytes| decode(bytes).into())
    }

    /// Says whether `value` is new.
    pub fn insert(buffer: &mut impl Buffer, value: i64) -> bool {
        let set = IntSet::new(buffer.bytes());
        let Err(index) = set.search(value) else { return false };
        if set.values.is_empty() || width_of(value) > set.width {
            let mut values: Vec<_> = set.iter().collect();
            values.insert(index, value);
            buffer.replace(0..buffer.bytes().len(), &[&Self::encode(&values)]);
        } else {
            let at = 1 + index * set.width;
            buffer.replace(at..at, &[&value.to_le_bytes()[..set.width]]);
        }
        true
    }

    pub fn remove_at(buffer: &mut impl Buffer, index: usize) {
        let set = IntSet::new(buffer.bytes());
        let start = if set.len() == 1 { 0 } else { 1 + index * set.width };
        buffer.replace(start..1 + (index + 1) * set.width, &[]);
    }
}

/// Appends the low `width` bytes of each value.
pub fn append_values(bytes: &mut Vec<u8>, values: impl Iterator<Item = i64>, width: usize) {
    for value in values {
        // A copy of a fixed size is one instruction, and one of any size is a call.
        bytes.extend_from_slice(&value.to_le_bytes());
        bytes.truncate(bytes.len() - size_of::<i64>() + width);
    }
}

fn width_of(value: i64) -> usize {
    let magnitude = if value < 0 { !value } else { value };
    let bits_with_sign = i64::BITS + 1 - magnitude.leading_zeros();
    bits_with_sign.div_ceil(8).next_power_of_two() as usize
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use fastrand::Rng;

    use super::*;

    #[test]
    fn takes_the_narrowest_width() {
        let limits = [(i64::from(i8::MAX), 1), (i16::MAX.into(), 2), (i32::MAX.into(), 4)];
        for (greatest, width) in limits {
            assert_eq!([greatest, -greatest - 1].map(width_of), [width; 2]);
            assert_eq!([greatest + 1, -greatest - 2].map(width_of), [width * 2; 2]);
        }
        assert_eq!([0, i64::MIN, i64::MAX].map(width_of), [1, 8, 8]);
        assert_eq!(IntSet::encode(&[-1, 256]), [2, 0xff, 0xff, 0, 1]);
    }

    #[test]
    fn matches_an_ordered_set() {
        let mut rng = Rng::with_seed(1);
        for _ in 0..200 {
            let (mut buffer, mut model) = (Vec::new(), BTreeSet::new());
            for step in 0..64 {
                let value = rng.i64(..) >> rng.u32(63 - step..64);
                let rank = model.range(..value).count();
                let expected = if model.contains(&value) { Ok(rank) } else { Err(rank) };
                assert_eq!(IntSet::new(&buffer).search(value), expected);
                if model.is_empty() || rng.u8(..3) > 0 {
                    assert_eq!(IntSet::insert(&mut buffer, value), model.insert(value));
                } else {
                    let index = rng.usize(..model.len());
                    assert!(model.remove(&IntSet::new(&buffer).get(index)));
                    IntSet::remove_at(&mut buffer, index);
                }
                assert!(IntSet::new(&buffer).iter().eq(model.iter().copied()));
                assert_eq!(buffer.is_empty(), model.is_empty());
            }
        }
    }
}
