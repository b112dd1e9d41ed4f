//! `math.random` by POSIX's `lrand48`, so that a seed gives the numbers that it gives in Redis.

use rilua::{RustFn, Val, runtime_error};

use crate::scripting::values::{self, Returned, State};

const MULTIPLIER: u64 = 0x5_deec_e66d;
const INCREMENT: u64 = 0xb;
const SEED_LOW_BITS: u64 = 0x330e;
const RANGE: u64 = i32::MAX as u64;

pub const FUNCTIONS: &[(&str, RustFn)] = &[("random", random), ("randomseed", randomseed)];

pub fn seed(state: &mut State, seed: u32) {
    state.rng_state = u64::from(seed) << 16 | SEED_LOW_BITS;
}

fn randomseed(state: &mut State) -> Returned {
    seed(state, state.check_integer(1)? as u32);
    Ok(0)
}

fn random(state: &mut State) -> Returned {
    state.rng_state = state.rng_state.wrapping_mul(MULTIPLIER).wrapping_add(INCREMENT) % (1 << 48);
    let fraction = ((state.rng_state >> 17) % RANGE) as f64 / RANGE as f64;
    let bound = |position| state.check_integer(position).map(|bound| f64::from(bound as i32));
    let count = values::arguments(state).len();
    let (low, high) = match count {
        0 => return values::give(state, Val::Num(fraction)),
        1 => (1.0, bound(1)?),
        2 => (bound(1)?, bound(2)?),
        _ => return Err(runtime_error("wrong number of arguments")),
    };
    if low > high {
        return Err(state.arg_error(count, "interval is empty"));
    }
    values::give(state, Val::Num((fraction * (high - low + 1.0)).floor() + low))
}
