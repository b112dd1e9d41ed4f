//! `math`.

use std::f64::consts::PI;

use crate::Native::{self, Leaf};
use crate::number::floor;
use crate::{Error, Lua, Returned};

const RADIANS_PER_DEGREE: f64 = PI / 180.0;

pub const FUNCTIONS: &[(&str, Native)] = &[
    ("abs", Leaf(|lua| unary(lua, f64::abs))),
    ("acos", Leaf(|lua| unary(lua, |x| within(x.abs() > 1.0, x, f64::acos)))),
    ("asin", Leaf(|lua| unary(lua, |x| within(x.abs() > 1.0, x, f64::asin)))),
    ("atan2", Leaf(|lua| binary(lua, f64::atan2))),
    ("atan", Leaf(|lua| unary(lua, f64::atan))),
    ("ceil", Leaf(|lua| unary(lua, |x| -floor(-x)))),
    ("cosh", Leaf(|lua| unary(lua, f64::cosh))),
    ("cos", Leaf(|lua| unary(lua, f64::cos))),
    ("deg", Leaf(|lua| unary(lua, |x| x / RADIANS_PER_DEGREE))),
    ("exp", Leaf(|lua| unary(lua, f64::exp))),
    ("floor", Leaf(|lua| unary(lua, floor))),
    ("fmod", Leaf(|lua| binary(lua, fmod))),
    ("frexp", Leaf(frexp)),
    ("ldexp", Leaf(ldexp)),
    ("log10", Leaf(|lua| unary(lua, |x| within(x < 0.0, x, f64::log10)))),
    ("log", Leaf(|lua| unary(lua, |x| within(x < 0.0, x, f64::ln)))),
    ("max", Leaf(|lua| extreme(lua, |next, best| next > best))),
    ("min", Leaf(|lua| extreme(lua, |next, best| next < best))),
    ("modf", Leaf(modf)),
    ("pow", Leaf(|lua| binary(lua, f64::powf))),
    ("rad", Leaf(|lua| unary(lua, |x| x * RADIANS_PER_DEGREE))),
    ("random", Leaf(random)),
    ("randomseed", Leaf(randomseed)),
    ("sinh", Leaf(|lua| unary(lua, f64::sinh))),
    ("sin", Leaf(|lua| unary(lua, f64::sin))),
    ("sqrt", Leaf(|lua| unary(lua, f64::sqrt))),
    ("tanh", Leaf(|lua| unary(lua, f64::tanh))),
    ("tan", Leaf(|lua| unary(lua, f64::tan))),
];

#[inline]
fn unary(lua: &mut Lua, function: fn(f64) -> f64) -> Returned {
    let number = lua.number_argument(1)?;
    lua.give(function(number))
}

/// Of two bad arguments, the second is named, as by C compilers that evaluate from the right.
#[inline]
fn binary(lua: &mut Lua, function: fn(f64, f64) -> f64) -> Returned {
    let second = lua.number_argument(2)?;
    let first = lua.number_argument(1)?;
    lua.give(function(first, second))
}

/// Libraries differ in the sign of the NaN outside a domain, and `tostring` shows it.
fn within(is_outside: bool, number: f64, function: fn(f64) -> f64) -> f64 {
    if is_outside { f64::NAN.abs() } else { function(number) }
}

fn fmod(dividend: f64, divisor: f64) -> f64 {
    const MAX_EXACT: i64 = 1 << 53;
    match [dividend as i64, divisor as i64] {
        [a @ 1..MAX_EXACT, b @ 1..MAX_EXACT] if a as f64 == dividend && b as f64 == divisor => {
            (a % b) as f64
        }
        _ => dividend % divisor,
    }
}

#[inline]
fn extreme(lua: &mut Lua, is_better: fn(f64, f64) -> bool) -> Returned {
    let mut best = lua.number_argument(1)?;
    for position in 2..lua.argument_count() + 1 {
        let next = lua.number_argument(position)?;
        best = if is_better(next, best) { next } else { best };
    }
    lua.give(best)
}

fn give_two(lua: &mut Lua, first: f64, second: f64) -> Returned {
    lua.push(first);
    lua.push(second);
    Ok(2)
}

fn frexp(lua: &mut Lua) -> Returned {
    let (fraction, exponent) = libm::frexp(lua.number_argument(1)?);
    give_two(lua, fraction, exponent.into())
}

fn modf(lua: &mut Lua) -> Returned {
    let (fraction, whole) = libm::modf(lua.number_argument(1)?);
    give_two(lua, whole, fraction)
}

fn ldexp(lua: &mut Lua) -> Returned {
    let exponent = lua.integer_argument(2)? as i32;
    let fraction = lua.number_argument(1)?;
    lua.give(libm::ldexp(fraction, exponent))
}

/// POSIX's `lrand48`, so that a seed gives the same numbers on every host.
#[derive(Default)]
pub struct Random(u64);

impl Random {
    const MULTIPLIER: u64 = 0x5_deec_e66d;
    const INCREMENT: u64 = 0xb;
    const SEED_LOW_BITS: u64 = 0x330e;
    const RANGE: u64 = i32::MAX as u64;

    pub fn seed(&mut self, seed: u32) {
        self.0 = u64::from(seed) << 16 | Self::SEED_LOW_BITS;
    }

    fn fraction(&mut self) -> f64 {
        self.0 = self.0.wrapping_mul(Self::MULTIPLIER).wrapping_add(Self::INCREMENT) % (1 << 48);
        ((self.0 >> 17) % Self::RANGE) as f64 / Self::RANGE as f64
    }
}

fn randomseed(lua: &mut Lua) -> Returned {
    let seed = lua.integer_argument(1)?;
    lua.seed_random(seed as u32);
    Ok(0)
}

fn random(lua: &mut Lua) -> Returned {
    let (fraction, count) = (lua.shared.random.fraction(), lua.argument_count());
    let (low, high) = match count {
        0 => return lua.give(fraction),
        1 => (1, lua.integer_argument(1)? as i32),
        2 => (lua.integer_argument(1)? as i32, lua.integer_argument(2)? as i32),
        _ => return Err(Error::new("wrong number of arguments")),
    };
    if low > high {
        return Err(Error::argument(count, "interval is empty"));
    }
    let (low, high) = (f64::from(low), f64::from(high));
    lua.give(floor(fraction * (high - low + 1.0)) + low)
}
