//! The libraries that Redis adds to Lua, with its behaviour at the edges and its error texts.
//!
//! None of them calls back into Lua, so the collector cannot run while a value is half built.
//! Nesting of more than a few levels is walked with a stack on the heap: wasm has little other.

mod bit;
mod cjson;
mod cmsgpack;
mod structs;
mod support;

use rilua::vm::state::LuaState;
use rilua::{LuaResult, Val};

/// Defines each library as a global.
pub fn open(state: &mut LuaState) -> LuaResult<()> {
    let gc = &mut state.gc;
    let libraries = [
        ("cjson", cjson::library(gc)?),
        ("struct", structs::library(gc)?),
        ("cmsgpack", cmsgpack::library(gc)?),
        ("bit", bit::library(gc)?),
    ];
    for (name, library) in libraries {
        support::set_field(gc, state.global, name, Val::Table(library))?;
    }
    Ok(())
}
