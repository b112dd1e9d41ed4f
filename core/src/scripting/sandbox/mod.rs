//! Lua's standard library, less all that reaches outside, and with a bound on all that could
//! exhaust the host's memory, stack or time.
//!
//! What is not here is rilua's own. A function here adds a bound, or replaces one that differs
//! from Lua 5.1.5 in a way that scripts would meet.

mod base;
mod conversions;
mod coroutines;
mod format;
mod matcher;
mod patterns;
mod random;
pub mod readonly;
mod strings;
mod tables;
pub mod watchdog;

use rilua::stdlib::open_libs_selective;
use rilua::{LuaResult, StdLib, Val};

pub use base::throw_from;

use super::values::{self, Returned, State};
use super::{libraries, loan};

const REMOVED: [&str; 6] = ["dofile", "loadfile", "print", "getfenv", "setfenv", "newproxy"];
/// The most values that a native function returns, as in Lua.
const MAX_RESULTS: i64 = 8000;

/// Fills the globals, which stay writable.
pub fn open(state: &mut State, seed: u32) -> LuaResult<()> {
    let wanted = StdLib::BASE | StdLib::STRING | StdLib::TABLE | StdLib::MATH | StdLib::COROUTINE;
    open_libs_selective(state, wanted)?;
    libraries::open(state);
    let (globals, os) = (state.global, values::new_table(state, 0, 1));
    values::set_field(state, globals, "os", Val::Table(os));
    for name in REMOVED {
        values::set_field(state, globals, name, Val::Nil);
    }
    for (library, functions) in [
        ("_G", base::FUNCTIONS),
        ("_G", conversions::FUNCTIONS),
        ("_G", readonly::FUNCTIONS),
        ("coroutine", coroutines::FUNCTIONS),
        ("math", random::FUNCTIONS),
        ("os", &[("clock", clock)]),
        ("string", strings::FUNCTIONS),
        ("string", patterns::FUNCTIONS),
        ("table", tables::FUNCTIONS),
    ] {
        if let Val::Table(library) = values::field(state, globals, library) {
            values::define(state, library, functions);
        }
    }
    base::define_iterators(state);
    random::seed(state, seed);
    watchdog::install(state);
    Ok(())
}

fn clock(state: &mut State) -> Returned {
    loan::borrow(state, |state, run| values::give(state, Val::Num(run.host.seconds())))
}
