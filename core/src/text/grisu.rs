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
const LEAST_POWER: i32 = -348;
const POWER_STEP: usize = 8;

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
    (LEAST_POWER..=340).step_by(POWER_STEP).map(power).collect()
});

/// The least power that scales a number with this binary exponent to few enough fraction bits.
fn power_for(exponent: i32) -> &'static Power {
    // 78,913 / 2^18 is close enough to log10(2) for every exponent of a double.
    let least = -(((exponent + 1 + MAX_FRACTION_BITS) * 78_913) >> 18);
    &POWERS[((least - LEAST_POWER) as usize).div_ceil(POWER_STEP)]
}

/// For a positive, finite `value`, returns `(digits, scale)`: it reads as `digits * 10^scale`.
pub fn decimal_digits(value: f64) -> (u64, i32) {
    const HIDDEN_BIT: u64 = 1 << 52;
    let (fraction, biased) = (value.to_bits() % HIDDEN_BIT, (value.to_bits() >> 52) as i32);
    let mantissa = if biased == 0 { fraction } else { fraction + HIDDEN_BIT };

    // In quarters of the last place. The gap below a power of two is half the gap above it.
    let (middle, gap_below) = (mantissa * 4, if mantissa == HIDDEN_BIT { 1 } else { 2 });
    let shift = (middle + 2).leading_zeros();
    let exponent = biased.max(1) - 1075 - 2 - shift as i32;
    let power = power_for(exponent);
    let fraction_bits = -(exponent + power.binary + 64);
    let scale = |quarters: u64| {
        ((u128::from(quarters << shift) * u128::from(power.mantissa) + (1 << 63)) >> 64) as u64
    };
    // Scaling may be off by one, so the interval is narrowed by that much.
    let upper = scale(middle + 2) - 1;
    let (mut width, mut above_value) =
        (upper - scale(middle - gap_below) - 1, upper - scale(middle));

    // `unit` is the weight of the last digit so far, and `rest` what the digits leave of `upper`.
    let (mut unit, mut place) = (1u64 << fraction_bits, 0);
    let (mut digits, mut rest) = (upper >> fraction_bits, upper & (unit - 1));
    if rest <= width {
        while digits >= 10 && digits % 10 * unit + rest <= width {
            (digits, rest, unit, place) =
                (digits / 10, digits % 10 * unit + rest, unit * 10, place + 1);
        }
    } else {
        while rest >= width {
            (rest, width, above_value) = (rest * 10, width * 10, above_value * 10);
            (digits, rest, place) =
                (digits * 10 + (rest >> fraction_bits), rest & (unit - 1), place - 1);
        }
    }
    // Step the last digit down while that stays inside and comes closer to the value.
    while unit <= width - rest && (rest + unit).abs_diff(above_value) < rest.abs_diff(above_value) {
        (digits, rest) = (digits - 1, rest + unit);
    }
    (digits, place - power.decimal)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_exponent_gets_the_least_power_that_will_do() {
        for exponent in -1140..=970 {
            let will_do = |power: &&Power| -(exponent + power.binary + 64) <= MAX_FRACTION_BITS;
            assert_eq!(power_for(exponent).decimal, POWERS.iter().find(will_do).unwrap().decimal);
        }
    }
}
