//! The libraries that Redis adds to Lua.

mod bit;
mod support;

use rilua::vm::state::LuaState;
use rilua::{LuaResult, Val};

/// Defines each library as a global.
pub fn open(state: &mut LuaState) -> LuaResult<()> {
    let gc = &mut state.gc;
    let libraries = [("bit", bit::library(gc)?)];
    for (name, library) in libraries {
        support::set_field(gc, state.global, name, Val::Table(library))?;
    }
    Ok(())
}
