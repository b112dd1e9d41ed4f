//! `cjson`: JSON to and from Lua values. Strings are bytes, and need not be UTF-8.

mod decode;
mod encode;
mod number;
mod settings;
mod tokens;

use rilua::{LuaResult, RustFn, Val};

use super::support::{self, finish, finish_with_string};
use crate::scripting::values::{self, Returned, State, TableRef, argument, arguments};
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
pub fn library(state: &mut State) -> TableRef {
    let settings = Settings::allocate(state);
    let library = support::library(state, FUNCTIONS, &[settings]);
    values::set_field(state, library, "null", NULL);
    support::set_name(state, library, "cjson", "2.1.0");
    library
}

fn new(state: &mut State) -> Returned {
    let library = library(state);
    finish(state, &[Val::Table(library)])
}

fn encode(state: &mut State) -> Returned {
    check_one_argument(state)?;
    let settings = *Settings::of(state)?;
    let array_mark = values::string(state, ARRAY_MARK);
    let json = encode::encode(state, settings, array_mark, argument(state, 1))?;
    finish_with_string(state, json.bytes())
}

fn decode(state: &mut State) -> Returned {
    check_one_argument(state)?;
    let settings = *Settings::of(state)?;
    let json = state.check_string(1)?;
    let value = decode::decode(state, settings, &json)?;
    finish(state, &[value])
}

fn check_one_argument(state: &State) -> LuaResult<()> {
    match arguments(state) {
        [_] => Ok(()),
        _ => Err(state.arg_error(1, "expected 1 argument")),
    }
}
