//! `cjson`: JSON to and from Lua values. Strings are bytes, and need not be UTF-8.

mod decode;
mod encode;
mod settings;
mod tokens;

use ruddle_lua::Native::{self, Leaf, Reentrant};
use ruddle_lua::{Error, Lua, Result, Returned, TableRef, Value, Vm};

use super::support;
use settings::Settings;

/// The field of a metatable which says that its table is an array, even when empty.
const ARRAY_MARK: &str = "__is_cjson_array";

const FUNCTIONS: &[(&str, Native)] = &[
    ("encode", Reentrant(encode)),
    ("decode", Leaf(decode)),
    ("decode_array_with_array_mt", Leaf(settings::decode_array_with_array_mt)),
    ("encode_sparse_array", Leaf(settings::encode_sparse_array)),
    ("encode_max_depth", Leaf(settings::encode_max_depth)),
    ("decode_max_depth", Leaf(settings::decode_max_depth)),
    ("encode_number_precision", Leaf(settings::encode_number_precision)),
    ("encode_keep_buffer", Leaf(settings::encode_keep_buffer)),
    ("encode_invalid_numbers", Leaf(settings::encode_invalid_numbers)),
    ("decode_invalid_numbers", Leaf(settings::decode_invalid_numbers)),
    ("new", Leaf(new)),
];

/// A copy of the library, with settings of its own.
pub fn library(lua: &mut Lua) -> TableRef {
    let settings = Settings::allocate(lua);
    let library = support::library(lua, FUNCTIONS, &[settings]);
    lua.define_named(library, "null", Value::NULL);
    support::set_name(lua, library, "cjson", "2.1.0");
    library
}

fn new(lua: &mut Lua) -> Returned {
    let library = library(lua);
    lua.give(library)
}

fn encode(vm: &mut Vm) -> Returned {
    check_one_argument(vm.lua)?;
    let (settings, start) = (Settings::of(vm.lua), vm.lua.start_text());
    encode::encode(vm, settings, vm.lua.argument(1))?;
    vm.lua.give_text(start)
}

/// It reads a copy, since the strings that it makes may move the original.
fn decode(lua: &mut Lua) -> Returned {
    check_one_argument(lua)?;
    let json = lua.string_argument(1)?;
    lua.hold(lua.bytes(json).len())?;
    let json = lua.bytes(json).to_vec();
    lua.spend(json.len() / 2);
    let outcome = decode::decode(lua, Settings::of(lua), &json);
    lua.let_go(json.len());
    outcome.map(|()| 1)
}

fn check_one_argument(lua: &Lua) -> Result {
    if lua.argument_count() == 1 { Ok(()) } else { Err(Error::argument(1, "expected 1 argument")) }
}
