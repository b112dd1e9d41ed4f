//! Numbers, which remember whether they were written as integers.

use std::cmp::Ordering;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Number {
    Int(i64),
    /// Above `i64::MAX`.
    Unsigned(u64),
    /// Finite, and exact in that precision.
    Float(f64, Precision),
}

/// How a float is stored. Only an array's elements are ever narrower than a double, and then all of
/// them are alike.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Precision {
    Half,
    /// `bfloat16`: a single's range, with eight bits of precision.
    Brain,
    Single,
    Double,
}

/// A half's bits, moved to where a single has them, are a single this many times smaller.
const HALF_SCALE: f32 = f32::from_bits((127 + 112) << 23);

impl Precision {
    /// The nearest number that it holds, unless `value` is out of its range.
    pub fn round(self, value: f64) -> Option<f64> {
        let single = f64::from(value as f32);
        let (fraction_bits, min_exponent, max) = match self {
            Self::Half => (10, -14, 65504.0),
            Self::Brain => (7, -126, f32::MAX.into()),
            Self::Single => return single.is_finite().then_some(single),
            Self::Double => return value.is_finite().then_some(value),
        };
        let exponent = ((single.to_bits() >> 52 & 0x7ff) as i64 - 1023).max(min_exponent);
        let gap = f64::from_bits(((exponent - fraction_bits + 1023) as u64) << 52);
        Some(libm::rint(single / gap) * gap).filter(|rounded| rounded.abs() <= max)
    }

    pub(crate) fn holds(self, value: f64) -> bool {
        self.round(value) == Some(value)
    }

    pub fn width(self) -> usize {
        match self {
            Self::Half | Self::Brain => 2,
            Self::Single => 4,
            Self::Double => 8,
        }
    }

    /// The IEEE 754 bits of a number that it holds.
    #[inline]
    pub(crate) fn encode(self, value: f64) -> u64 {
        let single = value as f32;
        match self {
            Self::Half => {
                let sign = single.to_bits() >> 31 << 15;
                (sign | (single.abs() / HALF_SCALE).to_bits() >> 13).into()
            }
            Self::Brain => (single.to_bits() >> 16).into(),
            Self::Single => single.to_bits().into(),
            Self::Double => value.to_bits(),
        }
    }

    /// Bits that stand for no finite number give a value that [`Precision::round`] refuses.
    #[inline]
    pub fn decode(self, bits: u64) -> f64 {
        let low = bits as u32;
        match self {
            Self::Half => {
                (f32::from_bits((low & 0x8000) << 16 | (low & 0x7fff) << 13) * HALF_SCALE).into()
            }
            Self::Brain => f32::from_bits(low << 16).into(),
            Self::Single => f32::from_bits(low).into(),
            Self::Double => f64::from_bits(bits),
        }
    }

    /// The double with the fewest digits that a 16-bit precision would round to `value`.
    fn shorten(self, value: f64) -> f64 {
        if libm::trunc(value) == value {
            return value;
        }
        let magnitude = libm::floor(libm::log10(value.abs()));
        let mut shorter = (0..5).map(|decimals| {
            let scale = libm::pow(10.0, f64::from(decimals) - magnitude);
            libm::round(value * scale) / scale
        });
        shorter.find(|&short| self.round(short) == Some(value)).unwrap_or(value)
    }
}

impl Number {
    pub fn from_u64(value: u64) -> Self {
        i64::try_from(value).map_or(Self::Unsigned(value), Self::Int)
    }

    /// The nearest in that precision, unless `value` is out of its range.
    pub fn rounded(value: f64, precision: Precision) -> Option<Self> {
        Some(Self::Float(precision.round(value)?, precision))
    }

    #[inline]
    pub fn as_f64(self) -> f64 {
        match self {
            Self::Int(value) => value as f64,
            Self::Unsigned(value) => value as f64,
            Self::Float(value, _) => value,
        }
    }

    /// The same number, as it is outside an array.
    #[inline]
    pub fn widened(self) -> Self {
        if let Self::Float(value, _) = self { Self::Float(value, Precision::Double) } else { self }
    }

    pub(crate) fn compare(self, other: Self) -> Option<Ordering> {
        match (self, other) {
            (Self::Int(left), Self::Int(right)) => Some(left.cmp(&right)),
            (Self::Unsigned(left), Self::Unsigned(right)) => Some(left.cmp(&right)),
            _ => self.as_f64().partial_cmp(&other.as_f64()),
        }
    }

    /// Writes the fewest digits that give it back in its own precision.
    pub fn print(self, out: &mut Vec<u8>) {
        let (mut ints, mut floats) = (itoa::Buffer::new(), ryu::Buffer::new());
        let text = match self {
            Self::Int(value) => ints.format(value),
            Self::Unsigned(value) => ints.format(value),
            Self::Float(value, Precision::Double) => floats.format_finite(value),
            Self::Float(value, Precision::Single) => floats.format_finite(value as f32),
            Self::Float(value, narrow) => floats.format_finite(narrow.shorten(value)),
        };
        out.extend_from_slice(text.as_bytes());
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_16_bit_float_survives_its_encoding_and_its_text() {
        for (precision, finite) in [(Precision::Half, 63_488), (Precision::Brain, 65_280)] {
            let all = (0..=0xffff).map(|bits| (bits, precision.decode(bits)));
            let held: Vec<_> = all.filter(|&(_, value)| precision.holds(value)).collect();
            assert_eq!(held.len(), finite);
            for (bits, value) in held {
                assert_eq!(precision.encode(value), bits);
                assert_eq!(precision.round(precision.shorten(value)), Some(value));
            }
        }
    }

    #[test]
    fn rounds_to_the_nearest_and_then_to_even() {
        let half = |value| Precision::Half.round(value);
        assert_eq!([2049.0, 2051.0, 0.1].map(half), [2048.0, 2052.0, 0.0999755859375].map(Some));
        assert_eq!([65519.0, 65520.0, 1e-9].map(half), [Some(65504.0), None, Some(0.0)]);
        assert_eq!(Precision::Brain.round(0.1), Some(0.10009765625));
        assert_eq!(Precision::Brain.round(1e39), None);
    }
}
