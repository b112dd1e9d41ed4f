//! The 80-bit floats that Redis on x86 uses for INCRBYFLOAT, in software so that every host gets
//! the same digits. The extra precision is why 0.1 + 0.2 is 0.3 there.

use std::fmt::{self, Write};

use rustc_apfloat::{Float, Round, ieee::X87DoubleExtended};

use super::float::{is_out_of_range, parse_hex};

/// Redis's limit, which is room for the largest value in full.
const MAX_TEXT_BYTES: usize = 5 * 1024 - 1;
const DECIMALS: usize = 17;

#[derive(Clone, Copy)]
pub struct LongDouble(X87DoubleExtended);

impl LongDouble {
    pub const ZERO: Self = Self(X87DoubleExtended::ZERO);

    pub fn parse(bytes: &[u8]) -> Option<Self> {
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
        Some(Self((self.0 + other.0).value)).filter(|sum| sum.is_finite())
    }

    /// Seconds as whole milliseconds, rounded up, or `None` when those do not fit an `i64`.
    pub fn seconds_to_millis(self) -> Option<i64> {
        let millis = (self.0 * X87DoubleExtended::from_u128(1000).value).value;
        millis.to_i128_r(128, Round::TowardPositive, &mut false).value.try_into().ok()
    }

    pub fn is_negative(self) -> bool {
        self.0.is_negative()
    }
}

/// Prints a finite value as `%.17Lf` does, less trailing zeros.
impl fmt::Display for LongDouble {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        const BIAS: i32 = 16_383 + 63;
        let bits = self.0.to_bits();
        let (mantissa, exponent) = (bits as u64, (bits >> 64 & 0x7fff) as i32 - BIAS);
        let text = match u32::try_from(exponent) {
            Ok(doublings) => whole_number(mantissa, doublings)?,
            Err(_) => fraction(mantissa, exponent.unsigned_abs()),
        };
        let sign = if self.0.is_negative() && text != "0" { "-" } else { "" };
        write!(out, "{sign}{text}")
    }
}

/// `mantissa * 2^doublings`, by long multiplication in base 10^18.
fn whole_number(mantissa: u64, doublings: u32) -> Result<String, fmt::Error> {
    const BASE: u128 = 10u128.pow(18);
    let mut limbs = vec![u128::from(mantissa) % BASE, u128::from(mantissa) / BASE];
    for done in (0..doublings).step_by(32) {
        let mut carry = 0;
        for limb in &mut limbs {
            let product = (*limb << (doublings - done).min(32)) + carry;
            (*limb, carry) = (product % BASE, product / BASE);
        }
        limbs.extend((carry > 0).then_some(carry));
    }
    let mut text = String::new();
    limbs.iter().rev().try_for_each(|limb| write!(text, "{limb:018}"))?;
    Ok(text.trim_start_matches('0').to_owned())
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
    fn refuses_what_is_not_a_finite_number() {
        for text in ["", " 1", "nan", "inf", "1e5000", "1e-5000", "1e99999999999999999999", "."] {
            assert_eq!(sum(text, "1"), None, "{text}");
        }
    }
}
