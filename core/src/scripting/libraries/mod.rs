//! The libraries that Redis adds to Lua, with its behaviour at the edges and its error texts.
//!
//! None of them calls back into Lua, so the collector cannot run while a value is half built.
//! Nesting of more than a few levels is walked with a stack on the heap: wasm has little other.

mod bit;
mod cjson;
mod cmsgpack;
mod structs;
mod support;

use rilua::Val;

use super::values::{self, State};

/// Defines each library as a global.
pub fn open(state: &mut State) {
    let libraries = [
        ("cjson", cjson::library(state)),
        ("struct", structs::library(state)),
        ("cmsgpack", cmsgpack::library(state)),
        ("bit", bit::library(state)),
    ];
    for (name, library) in libraries {
        values::set_field(state, state.global, name, Val::Table(library));
    }
}
