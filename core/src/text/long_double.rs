//! The 80-bit floats that Redis on x86 uses for INCRBYFLOAT, in software so that every host gets
//! the same digits. The extra precision is why 0.1 + 0.2 is 0.3 there.

use std::fmt;
use std::ops::{Add, Neg};

use rustc_apfloat::ieee::{Double, X87DoubleExtended};
use rustc_apfloat::{Float, FloatConvert, Round};

use super::float::{is_out_of_range, parse_hex};

/// Redis's limit, which is room for the largest value in full.
const MAX_TEXT_BYTES: usize = 5 * 1024 - 1;
const DECIMALS: usize = 17;
/// A value is its 64 bits of mantissa, times two to the power of its exponent less this.
const BIAS: i32 = 16_383 + 63;

#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub struct LongDouble(X87DoubleExtended);

impl LongDouble {
    pub const ZERO: Self = Self(X87DoubleExtended::ZERO);

    pub fn largest() -> Self {
        Self(X87DoubleExtended::largest())
    }

    pub fn from_whole(value: i128) -> Self {
        Self(X87DoubleExtended::from_i128(value).value)
    }

    pub fn parse(bytes: &[u8]) -> Option<Self> {
        Self::parse_short(bytes).or_else(|| Self::parse_any(bytes))
    }

    /// Up to 19 digits around a point, not all zero. One exact division is enough for those.
    fn parse_short(bytes: &[u8]) -> Option<Self> {
        let unsigned =
            Some(bytes.strip_prefix(b"-").unwrap_or(bytes)).filter(|it| it.len() <= 20)?;
        let point = unsigned.iter().position(|&byte| byte == b'.')?;
        let (whole, decimals) = (&unsigned[..point], &unsigned[point + 1..]);
        let add_digit =
            |sum: u64, &byte| Some(sum * 10 + u64::from(char::from(byte).to_digit(10)?));
        let digits = whole.iter().chain(decimals).try_fold(0, add_digit).filter(|&sum| sum > 0)?;
        let divisor = u128::from(10u64.pow(decimals.len() as u32));
        // So that the quotient has 64 bits, or else one fewer.
        let mut shift = 63 + divisor.ilog2() - digits.ilog2();
        shift += u32::from((u128::from(digits) << shift) / divisor < 1 << 63);
        let scaled = u128::from(digits) << shift;
        let (quotient, twice_rest) = (scaled / divisor, scaled % divisor * 2);
        let rounded = quotient + u128::from(twice_rest + quotient % 2 > divisor);
        let mantissa = u64::try_from(rounded).ok()?;
        let top = u128::from(unsigned.len() < bytes.len()) << 15 | (BIAS as u32 - shift) as u128;
        Some(Self(X87DoubleExtended::from_bits(top << 64 | u128::from(mantissa))))
    }

    fn parse_any(bytes: &[u8]) -> Option<Self> {
        if bytes.len() > MAX_TEXT_BYTES {
            return None;
        }
        let text = str::from_utf8(bytes).ok()?;
        // Rust's parser has C's syntax, so it decides what is a number.
        let value = match text.parse::<f64>() {
            Ok(rough) if rough.is_nan() => return None,
            Ok(rough) if !text.contains(|c: char| c.is_ascii_digit()) => {
                if rough < 0.0 {
                    -X87DoubleExtended::INFINITY
                } else {
                    X87DoubleExtended::INFINITY
                }
            }
            Ok(_) => X87DoubleExtended::from_str_r(text, Round::NearestTiesToEven).ok()?.value,
            Err(_) => parse_hex(text)?,
        };
        (!is_out_of_range(bytes, value.is_infinite(), value.is_zero())).then_some(Self(value))
    }

    pub fn is_finite(self) -> bool {
        self.0.is_finite()
    }

    /// The sum, unless it is infinite or NaN.
    pub fn checked_add(self, other: Self) -> Option<Self> {
        Some(self + other).filter(|sum| sum.is_finite())
    }

    /// Seconds as whole milliseconds, rounded up, or `None` when those do not fit an `i64`.
    pub fn seconds_to_millis(self) -> Option<i64> {
        let millis = (self.0 * X87DoubleExtended::from_u128(1000).value).value;
        millis.to_i128_r(128, Round::TowardPositive, &mut false).value.try_into().ok()
    }

    pub fn is_negative(self) -> bool {
        self.0.is_negative()
    }

    /// Its whole part, if it lies within the range of an `i64`.
    pub fn truncated(self) -> Option<i64> {
        let range = Self::from_whole(i64::MIN.into())..=Self::from_whole(i64::MAX.into());
        range.contains(&self).then(|| self.0.to_i128(64).value as i64)
    }

    /// A finite value's magnitude is the first, times two to the power of the second.
    fn parts(self) -> (u64, i32) {
        let bits = self.0.to_bits();
        (bits as u64, ((bits >> 64 & 0x7fff) as i32).max(1) - BIAS)
    }

    /// As `%.17Lg` prints it.
    pub fn to_17_digits(self) -> String {
        let sign = if self.is_negative() { "-" } else { "" };
        match () {
            () if self.0.is_nan() => return "nan".into(),
            () if self.0.is_infinite() => return format!("{sign}inf"),
            () if self.0.is_zero() => return format!("{sign}0"),
            () => {}
        }
        // To halve is to multiply by five and move the point.
        let (mantissa, exponent) = self.parts();
        let exact = product(mantissa, if exponent < 0 { 5 } else { 2 }, exponent.unsigned_abs());
        let (kept, rest) = exact.split_at(exact.len().min(DECIMALS));
        let number: u64 = kept.parse().expect("it is 17 digits at most");
        let rest = rest.trim_end_matches('0');
        let rounded =
            (number + u64::from(rest > "5" || rest == "5" && number % 2 == 1)).to_string();
        let power = (exact.len() + rounded.len() - kept.len()) as i32 - 1 + exponent.min(0);
        let digits = rounded.trim_end_matches('0');
        let pointed = |digits: &str, whole: usize| match digits.get(whole..) {
            None | Some("") => format!("{sign}{digits:0<whole$}"),
            Some(decimals) => format!("{sign}{}.{decimals}", &digits[..whole]),
        };
        match power {
            -4..0 => pointed(&("0".repeat(-power as usize) + digits), 1),
            0..17 => pointed(digits, power as usize + 1),
            _ => format!("{}e{power:+03}", pointed(digits, 1)),
        }
    }
}

impl From<f64> for LongDouble {
    fn from(value: f64) -> Self {
        Self(Double::from_bits(value.to_bits().into()).convert(&mut false).value)
    }
}

impl Add for LongDouble {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self((self.0 + other.0).value)
    }
}

impl Neg for LongDouble {
    type Output = Self;

    fn neg(self) -> Self {
        Self(-self.0)
    }
}

/// Prints a finite value as `%.17Lf` does, less trailing zeros.
impl fmt::Display for LongDouble {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let (mantissa, exponent) = self.parts();
        let text = match u32::try_from(exponent) {
            Ok(doublings) => product(mantissa, 2, doublings),
            Err(_) => fraction(mantissa, exponent.unsigned_abs()),
        };
        let sign = if self.0.is_negative() && text != "0" { "-" } else { "" };
        write!(out, "{sign}{text}")
    }
}

/// The digits of `mantissa * factor^times`, by long multiplication in base 10^18. The factor is 2 or 5.
fn product(mantissa: u64, factor: u128, times: u32) -> String {
    const BASE: u128 = 10u128.pow(18);
    let mut limbs = vec![u128::from(mantissa) % BASE, u128::from(mantissa) / BASE];
    for done in (0..times).step_by(25) {
        let mut carry = 0;
        for limb in &mut limbs {
            let product = *limb * factor.pow((times - done).min(25)) + carry;
            (*limb, carry) = (product % BASE, product / BASE);
        }
        limbs.extend((carry > 0).then_some(carry));
    }
    let text: String = limbs.iter().rev().map(|limb| format!("{limb:018}")).collect();
    text.trim_start_matches('0').to_owned()
}

/// `mantissa / 2^halvings`, rounded half to even at the last decimal.
fn fraction(mantissa: u64, halvings: u32) -> String {
    const SCALE: u128 = 10u128.pow(DECIMALS as u32);
    // The product has at most 121 bits, so any longer shift gives zero as well.
    let (product, halvings) = (u128::from(mantissa) * SCALE, halvings.min(127));
    let is_odd = product >> halvings & 1;
    let scaled = (product + (1 << (halvings - 1)) - 1 + is_odd) >> halvings;
    let text = format!("{}.{:0DECIMALS$}", scaled / SCALE, scaled % SCALE);
    text.trim_end_matches('0').trim_end_matches('.').to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sum(left: &str, right: &str) -> Option<String> {
        let (left, right) =
            (LongDouble::parse(left.as_bytes())?, LongDouble::parse(right.as_bytes())?);
        Some(left.checked_add(right)?.to_string())
    }

    #[test]
    fn adds_with_redis_digits() {
        for (left, right, total) in [
            ("0.1", "0.2", "0.3"),
            ("10.5", "0.1", "10.6"),
            ("5.0e3", "2.0e2", "5200"),
            ("1000", "0.1", "1000.09999999999999998"),
            ("-1e-30", "0", "0"),
            ("0x10", "-.5", "15.5"),
            ("-1e30", "0", "-1000000000000000000024696061952"),
        ] {
            assert_eq!(sum(left, right).as_deref(), Some(total));
        }
        assert_eq!(sum("1e4000", "0").map(|text| text.len()), Some(4000));
    }

    #[test]
    fn a_short_decimal_is_read_as_any_other_is() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..2_000 {
            let mut text: Vec<u8> = (0..rng.usize(..19)).map(|_| rng.u8(b'0'..=b'9')).collect();
            text.insert(rng.usize(..=text.len()), rng.u8(b'1'..=b'9'));
            text.insert(rng.usize(..=text.len()), b'.');
            text.splice(..0, rng.bool().then_some(b'-'));
            let (short, any) = (LongDouble::parse_short(&text), LongDouble::parse_any(&text));
            assert!(short == any, "{}", text.escape_ascii());
        }
    }

    #[test]
    fn prints_17_digits_as_c_does() {
        for (text, printed) in [
            ("0.1", "0.1"),
            ("-1200", "-1200"),
            ("0.000123", "0.000123"),
            ("0.00001", "1e-05"),
            ("99999999999999999", "99999999999999999"),
            ("99999999999999999.5", "1e+17"),
            ("10000000000000000.5", "10000000000000000"),
            ("9223372036854775807", "9.2233720368547758e+18"),
            ("-1.5e4000", "-1.5e+4000"),
            ("-inf", "-inf"),
        ] {
            assert_eq!(LongDouble::parse(text.as_bytes()).unwrap().to_17_digits(), printed);
        }
    }

    #[test]
    fn refuses_what_is_not_a_finite_number() {
        for text in ["", " 1", "nan", "inf", "1e5000", "1e-5000", "1e99999999999999999999", "."] {
            assert_eq!(sum(text, "1"), None, "{text}");
        }
    }
}
