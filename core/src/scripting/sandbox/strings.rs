//! The plain `string` functions. Scripts call some once for each byte, so none copies its subject.

use std::ops::Range;

use rilua::{LuaError, LuaResult, RustFn, Val, runtime_error};

use super::MAX_RESULTS;
use crate::scripting::memory;
use crate::scripting::values::{self, Returned, State, argument, give, text_argument};

pub const FUNCTIONS: &[(&str, RustFn)] = &[
    ("byte", byte),
    ("char", char),
    ("format", super::format::format),
    ("len", |state| give(state, Val::Num(text_argument(state, 1)?.len() as f64))),
    ("lower", |state| give_string(state, &text_argument(state, 1)?.to_ascii_lowercase())),
    ("upper", |state| give_string(state, &text_argument(state, 1)?.to_ascii_uppercase())),
    ("rep", rep),
    ("reverse", reverse),
    ("sub", sub),
];

/// A string in the making, which cannot outgrow the memory limit.
pub struct Buffer {
    bytes: Vec<u8>,
    max_len: usize,
}

impl Buffer {
    pub fn new(state: &State) -> Self {
        Self { bytes: Vec::new(), max_len: memory::limit(state) }
    }

    pub fn len(&self) -> usize {
        self.bytes.len()
    }

    pub fn add(&mut self, bytes: &[u8]) -> LuaResult<()> {
        if bytes.len() > self.max_len - self.len() {
            return Err(LuaError::Memory);
        }
        self.bytes.extend_from_slice(bytes);
        Ok(())
    }

    pub fn give(self, state: &mut State) -> Returned {
        give_string(state, &self.bytes)
    }
}

fn give_string(state: &mut State, bytes: &[u8]) -> Returned {
    memory::reserve(state, bytes.len())?;
    let string = values::string(state, bytes);
    give(state, string)
}

/// A number is turned into a string where it stands, which keeps that from the collector.
pub fn string_argument(state: &mut State, position: usize) -> LuaResult<Val> {
    if let string @ Val::Str(_) = argument(state, position) {
        return Ok(string);
    }
    let string = values::string(state, state.check_string(position)?);
    state.stack_set(state.base + position - 1, string);
    Ok(string)
}

fn char(state: &mut State) -> Returned {
    let byte = |position| {
        let number = state.check_integer(position)?;
        u8::try_from(number).map_err(|_| state.arg_error(position, "invalid value"))
    };
    let bytes = (1..=values::arguments(state).len()).map(byte).collect::<LuaResult<Vec<_>>>()?;
    give_string(state, &bytes)
}

/// Lua's positions count from one, or back from the end, and include the last.
fn slice(len: usize, first: i64, last: i64) -> Range<usize> {
    let len = len as i64;
    let absolute = |position: i64| if position < 0 { position + len + 1 } else { position };
    let end = absolute(last).clamp(0, len);
    (absolute(first).max(1) - 1).min(end) as usize..end as usize
}

fn sub(state: &mut State) -> Returned {
    let text = text_argument(state, 1)?;
    let range = slice(text.len(), state.check_integer(2)?, state.opt_integer(3, -1)?);
    let part = text[range].to_vec();
    give_string(state, &part)
}

fn byte(state: &mut State) -> Returned {
    let (text, first) = (text_argument(state, 1)?, state.opt_integer(2, 1)?);
    let part = &text[slice(text.len(), first, state.opt_integer(3, first)?)];
    if let [only] = *part {
        return give(state, Val::Num(only.into()));
    }
    if part.len() as i64 >= MAX_RESULTS {
        return Err(runtime_error("stack overflow (string slice too long)"));
    }
    let part = part.to_vec();
    part.iter().for_each(|&byte| state.push(Val::Num(byte.into())));
    Ok(part.len() as u32)
}

fn reverse(state: &mut State) -> Returned {
    let mut text = state.check_string(1)?;
    text.reverse();
    give_string(state, &text)
}

fn rep(state: &mut State) -> Returned {
    let text = state.check_string(1)?;
    let count = usize::try_from(state.check_integer(2)?.max(0)).unwrap_or(usize::MAX);
    memory::reserve(state, text.len().saturating_mul(count))?;
    let repeated = values::string(state, text.repeat(count));
    give(state, repeated)
}
