//! `cjson`: JSON to and from Lua values. Strings are bytes, and need not be UTF-8.

mod decode;
mod encode;
mod number;
mod settings;
mod tokens;

use rilua::vm::state::{Gc, LuaState};
use rilua::{LuaResult, RustFn, Val};

use super::support::{self, TableRef, argument, arguments, give, give_string};
use settings::Settings;

/// JSON's null, since a table cannot hold nil.
const NULL: Val = Val::LightUserdata(0);

/// The field of a metatable which says that its table is an array, even when empty.
const ARRAY_MARK: &str = "__is_cjson_array";

const FUNCTIONS: &[(&str, RustFn)] = &[
    ("encode", encode),
    ("decode", decode),
    ("decode_array_with_array_mt", settings::decode_array_with_array_mt),
    ("encode_sparse_array", settings::encode_sparse_array),
    ("encode_max_depth", settings::encode_max_depth),
    ("decode_max_depth", settings::decode_max_depth),
    ("encode_number_precision", settings::encode_number_precision),
    ("encode_keep_buffer", settings::encode_keep_buffer),
    ("encode_invalid_numbers", settings::encode_invalid_numbers),
    ("decode_invalid_numbers", settings::decode_invalid_numbers),
    ("new", new),
];

/// A copy of the library, with settings of its own.
pub fn library(gc: &mut Gc) -> LuaResult<TableRef> {
    let settings = Settings::allocate(gc);
    let library = support::library(gc, FUNCTIONS, &[settings])?;
    support::set_field(gc, library, "null", NULL)?;
    support::set_text(gc, library, "_NAME", "cjson")?;
    support::set_text(gc, library, "_VERSION", "2.1.0")?;
    Ok(library)
}

fn new(state: &mut LuaState) -> LuaResult<u32> {
    let library = library(&mut state.gc)?;
    give(state, &[Val::Table(library)])
}

fn encode(state: &mut LuaState) -> LuaResult<u32> {
    check_one_argument(state)?;
    let settings = *Settings::of(state)?;
    let array_mark = support::string(&mut state.gc, ARRAY_MARK.as_bytes());
    let json = encode::encode(&state.gc, settings, array_mark, argument(state, 1))?;
    give_string(state, json.bytes())
}

fn decode(state: &mut LuaState) -> LuaResult<u32> {
    check_one_argument(state)?;
    let settings = *Settings::of(state)?;
    let json = state.check_string(1)?;
    let value = decode::decode(&mut state.gc, settings, &json)?;
    give(state, &[value])
}

fn check_one_argument(state: &LuaState) -> LuaResult<()> {
    match arguments(state) {
        [_] => Ok(()),
        _ => Err(state.arg_error(1, "expected 1 argument")),
    }
}
