//! `bit`: operations on numbers as 32-bit integers. Every result is signed.

use rilua::vm::state::{Gc, LuaState};
use rilua::{LuaResult, RustFn, Val};

use super::support::{self, TableRef, arguments, give_string};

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

pub fn library(gc: &mut Gc) -> LuaResult<TableRef> {
    support::library(gc, FUNCTIONS, &[])
}

/// Adding 2^52 + 2^51 rounds to an integer, and leaves it in the low bits of the mantissa.
fn operand(state: &LuaState, position: usize) -> LuaResult<u32> {
    Ok((state.check_number(position)? + (3u64 << 51) as f64).to_bits() as u32)
}

fn unary(state: &mut LuaState, operation: fn(u32) -> u32) -> LuaResult<u32> {
    let bits = operation(operand(state, 1)?);
    give_bits(state, bits)
}

fn shift(state: &mut LuaState, operation: fn(u32, u32) -> u32) -> LuaResult<u32> {
    let bits = operation(operand(state, 1)?, operand(state, 2)?);
    give_bits(state, bits)
}

fn fold(state: &mut LuaState, operation: fn(u32, u32) -> u32) -> LuaResult<u32> {
    let mut bits = operand(state, 1)?;
    // Of several bad arguments, Redis names the last.
    for position in (2..=arguments(state).len()).rev() {
        bits = operation(bits, operand(state, position)?);
    }
    give_bits(state, bits)
}

fn give_bits(state: &mut LuaState, bits: u32) -> LuaResult<u32> {
    state.push(Val::Num((bits as i32).into()));
    Ok(1)
}

/// The second argument is how many digits, and asks for capitals if it is negative.
fn to_hex(state: &mut LuaState) -> LuaResult<u32> {
    let bits = operand(state, 1)?;
    let width = if arguments(state).len() < 2 { 8 } else { operand(state, 2)? as i32 };
    let digits = if width < 0 { format!("{bits:08X}") } else { format!("{bits:08x}") };
    give_string(state, &digits.as_bytes()[8 - width.unsigned_abs().min(8) as usize..])
}
