//! The libraries that Redis adds to Lua, with its behaviour at the edges and its error texts.
//!
//! Whatever is half built or being read lies on Lua's stack, where the collector finds it.
//! Nesting of more than a few levels is walked with a stack on the heap: wasm has little other.

mod bit;
mod cjson;
mod cmsgpack;
mod structs;
mod support;

use ruddle_lua::Lua;

/// Defines each library as a global.
pub fn open(lua: &mut Lua) {
    let libraries = [
        ("cjson", cjson::library(lua)),
        ("struct", structs::library(lua)),
        ("cmsgpack", cmsgpack::library(lua)),
        ("bit", bit::library(lua)),
    ];
    for (name, library) in libraries {
        lua.define_named(lua.globals(), name, library.into());
    }
}
