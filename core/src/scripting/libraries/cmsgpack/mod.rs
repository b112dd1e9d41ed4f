//! `cmsgpack`: MessagePack to and from Lua values, without the binary and extension types.

mod pack;
mod unpack;

use rilua::{RustFn, Val, runtime_error};

use super::support::{self, Input, Output, finish, finish_with_string};
use crate::scripting::values::{Returned, State, TableRef, arguments};

const FUNCTIONS: &[(&str, RustFn)] = &[
    ("pack", pack),
    ("unpack", |state| unpack(state, 0, 0)),
    ("unpack_one", |state| unpack(state, 1, state.opt_integer(2, 0)?)),
    ("unpack_limit", |state| unpack(state, state.check_integer(2)?, state.opt_integer(3, 0)?)),
];

pub fn library(state: &mut State) -> TableRef {
    let library = support::library(state, FUNCTIONS, &[]);
    support::set_name(state, library, "cmsgpack", "lua-cmsgpack 0.4.0");
    library
}

fn pack(state: &mut State) -> Returned {
    if arguments(state).is_empty() {
        return Err(state.arg_error(0, "MessagePack pack needs input."));
    }
    let mut out = Output::new(state);
    for &value in arguments(state) {
        pack::pack(state, value, &mut out)?;
    }
    finish_with_string(state, out.bytes())
}

/// Gives the offset to go on from, or -1 at the end, and then up to `limit` values. With neither
/// a limit nor an offset, it gives every value and nothing else.
fn unpack(state: &mut State, limit: i64, offset: i64) -> Returned {
    let mut input = Input::argument(state, 1)?;
    let len = input.rest(state).map_or(0, <[u8]>::len);
    if offset < 0 || limit < 0 {
        // Redis shows the length where it speaks of the limit.
        return Err(runtime_error(format!(
            "Invalid request to unpack with offset of {offset} and limit of {len}."
        )));
    }
    if offset > len as i64 {
        return Err(runtime_error(format!(
            "Start offset {offset} greater than input length {len}."
        )));
    }
    input.offset = offset as usize;
    let takes_all = limit == 0 && offset == 0;
    let mut values = Vec::new();
    while input.offset < len && (takes_all || (values.len() as i64) < limit) {
        values.push(unpack::unpack(state, &mut input, values.len())?);
    }
    if !takes_all {
        values.insert(0, Val::Num(if input.offset == len { -1.0 } else { input.offset as f64 }));
    }
    finish(state, &values)
}
