//! The decimal digits of a double, by Loitsch's Grisu2.
//!
//! Better algorithms exist, but Redis uses this one, and about one value in 600 comes out
//! differently with them. Every result still reads back as the same double.
//!
//! The value and the two ends of its rounding interval are scaled by a power of ten into 64-bit
//! fixed point. Digits of the upper end are then emitted until they fall inside the interval.

use std::sync::LazyLock;

use rustc_apfloat::{Float, ieee::X87DoubleExtended};

/// Scaling leaves at most this many fraction bits, and at least 32.
const MAX_FRACTION_BITS: i32 = 60;

/// `10^decimal` as `mantissa * 2^binary`, rounded to 64 bits.
struct Power {
    mantissa: u64,
    binary: i32,
    decimal: i32,
}

static POWERS: LazyLock<Vec<Power>> = LazyLock::new(|| {
    let power = |decimal| {
        let exact: X87DoubleExtended = format!("1e{decimal}").parse().expect("a valid literal");
        Power { mantissa: exact.to_bits() as u64, binary: exact.ilogb() - 63, decimal }
    };
    (-348..=340).step_by(8).map(power).collect()
});

/// For a positive, finite `value`, returns `(digits, scale)`: it reads as `digits * 10^scale`.
pub fn decimal_digits(value: f64) -> (u64, i32) {
    const HIDDEN_BIT: u64 = 1 << 52;
    let (fraction, biased) = (value.to_bits() % HIDDEN_BIT, (value.to_bits() >> 52) as i32);
    let mantissa = if biased == 0 { fraction } else { fraction + HIDDEN_BIT };

    // In quarters of the last place. The gap below a power of two is half the gap above it.
    let (middle, gap_below) = (mantissa * 4, if mantissa == HIDDEN_BIT { 1 } else { 2 });
    let shift = (middle + 2).leading_zeros();
    let exponent = biased.max(1) - 1075 - 2 - shift as i32;
    let fraction_bits = |power: &Power| -(exponent + power.binary + 64);
    let power = &POWERS[POWERS.partition_point(|power| fraction_bits(power) > MAX_FRACTION_BITS)];
    let scale = |quarters: u64| {
        (u128::from(quarters << shift) * u128::from(power.mantissa) + (1 << 63)) >> 64
    };
    // Scaling may be off by one, so the interval is narrowed by that much.
    let upper = scale(middle + 2) - 1;
    let (mut width, mut above_value) =
        (upper - scale(middle - gap_below) - 1, upper - scale(middle));

    // `unit` is the weight of the last digit so far, and `rest` what the digits leave of `upper`.
    let mut place = 10;
    let (mut digits, mut rest) = (0, upper);
    let mut unit = 10u128.pow(place as u32) << fraction_bits(power);
    while rest > width || digits == 0 || rest == width && place < 0 {
        place -= 1;
        if place >= 0 {
            unit /= 10;
        } else {
            (rest, width, above_value) = (rest * 10, width * 10, above_value * 10);
        }
        (digits, rest) = (digits * 10 + (rest / unit) as u64, rest % unit);
    }
    // Step the last digit down while that stays inside and comes closer to the value.
    while rest + unit <= width && (rest + unit).abs_diff(above_value) < rest.abs_diff(above_value) {
        (digits, rest) = (digits - 1, rest + unit);
    }
    (digits, place - power.decimal)
}
