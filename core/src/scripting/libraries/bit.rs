//! `bit`: operations on numbers as 32-bit integers. Every result is signed.

use rilua::{LuaResult, RustFn, Val};

use super::support::{self, finish_with_string};
use crate::scripting::values::{self, Returned, State, TableRef, arguments};

const FUNCTIONS: &[(&str, RustFn)] = &[
    ("tobit", |state| unary(state, |bits| bits)),
    ("bnot", |state| unary(state, |bits| !bits)),
    ("band", |state| fold(state, |left, right| left & right)),
    ("bor", |state| fold(state, |left, right| left | right)),
    ("bxor", |state| fold(state, |left, right| left ^ right)),
    ("lshift", |state| shift(state, u32::wrapping_shl)),
    ("rshift", |state| shift(state, u32::wrapping_shr)),
    ("arshift", |state| shift(state, |bits, by| (bits as i32).wrapping_shr(by) as u32)),
    ("rol", |state| shift(state, u32::rotate_left)),
    ("ror", |state| shift(state, u32::rotate_right)),
    ("bswap", |state| unary(state, u32::swap_bytes)),
    ("tohex", to_hex),
];

pub fn library(state: &mut State) -> TableRef {
    support::library(state, FUNCTIONS, &[])
}

/// Adding 2^52 + 2^51 rounds to an integer, and leaves it in the low bits of the mantissa.
fn operand(state: &State, position: usize) -> LuaResult<u32> {
    Ok((state.check_number(position)? + (3u64 << 51) as f64).to_bits() as u32)
}

fn unary(state: &mut State, operation: fn(u32) -> u32) -> Returned {
    let bits = operation(operand(state, 1)?);
    give_bits(state, bits)
}

fn shift(state: &mut State, operation: fn(u32, u32) -> u32) -> Returned {
    let bits = operation(operand(state, 1)?, operand(state, 2)?);
    give_bits(state, bits)
}

fn fold(state: &mut State, operation: fn(u32, u32) -> u32) -> Returned {
    let mut bits = operand(state, 1)?;
    // Of several bad arguments, Redis names the last.
    for position in (2..=arguments(state).len()).rev() {
        bits = operation(bits, operand(state, position)?);
    }
    give_bits(state, bits)
}

fn give_bits(state: &mut State, bits: u32) -> Returned {
    values::give(state, Val::Num((bits as i32).into()))
}

/// The second argument is how many digits, and asks for capitals if it is negative.
fn to_hex(state: &mut State) -> Returned {
    let bits = operand(state, 1)?;
    let width = if arguments(state).len() < 2 { 8 } else { operand(state, 2)? as i32 };
    let digits = if width < 0 { format!("{bits:08X}") } else { format!("{bits:08x}") };
    finish_with_string(state, &digits.as_bytes()[8 - width.unsigned_abs().min(8) as usize..])
}
