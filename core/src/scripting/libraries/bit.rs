//! `bit`: operations on numbers as 32-bit integers. Every result is signed.

use ruddle_lua::Native::{self, Leaf};
use ruddle_lua::{Lua, Result, Returned, TableRef};

use super::support;

const FUNCTIONS: &[(&str, Native)] = &[
    ("tobit", Leaf(|lua| unary(lua, |bits| bits))),
    ("bnot", Leaf(|lua| unary(lua, |bits| !bits))),
    ("band", Leaf(|lua| fold(lua, |left, right| left & right))),
    ("bor", Leaf(|lua| fold(lua, |left, right| left | right))),
    ("bxor", Leaf(|lua| fold(lua, |left, right| left ^ right))),
    ("lshift", Leaf(|lua| shift(lua, u32::wrapping_shl))),
    ("rshift", Leaf(|lua| shift(lua, u32::wrapping_shr))),
    ("arshift", Leaf(|lua| shift(lua, |bits, by| (bits as i32).wrapping_shr(by) as u32))),
    ("rol", Leaf(|lua| shift(lua, u32::rotate_left))),
    ("ror", Leaf(|lua| shift(lua, u32::rotate_right))),
    ("bswap", Leaf(|lua| unary(lua, u32::swap_bytes))),
    ("tohex", Leaf(to_hex)),
];

pub fn library(lua: &mut Lua) -> TableRef {
    support::library(lua, FUNCTIONS, &[])
}

/// Adding 2^52 + 2^51 rounds to an integer, and leaves it in the low bits of the mantissa.
#[inline]
fn operand(lua: &mut Lua, position: usize) -> Result<u32> {
    Ok((lua.number_argument(position)? + (3u64 << 51) as f64).to_bits() as u32)
}

#[inline]
fn unary(lua: &mut Lua, operation: fn(u32) -> u32) -> Returned {
    let bits = operation(operand(lua, 1)?);
    give_bits(lua, bits)
}

#[inline]
fn shift(lua: &mut Lua, operation: fn(u32, u32) -> u32) -> Returned {
    let bits = operation(operand(lua, 1)?, operand(lua, 2)?);
    give_bits(lua, bits)
}

#[inline]
fn fold(lua: &mut Lua, operation: fn(u32, u32) -> u32) -> Returned {
    let mut bits = operand(lua, 1)?;
    // Of several bad arguments, Redis names the last.
    for position in (2..lua.argument_count() + 1).rev() {
        bits = operation(bits, operand(lua, position)?);
    }
    give_bits(lua, bits)
}

fn give_bits(lua: &mut Lua, bits: u32) -> Returned {
    lua.give(bits as i32)
}

/// The second argument is how many digits, and asks for capitals if it is negative.
fn to_hex(lua: &mut Lua) -> Returned {
    let bits = operand(lua, 1)?;
    let width = if lua.argument_count() < 2 { 8 } else { operand(lua, 2)? as i32 };
    let digits = if width < 0 { format!("{bits:08X}") } else { format!("{bits:08x}") };
    lua.give_string(&digits.as_bytes()[8 - width.unsigned_abs().min(8) as usize..])
}
