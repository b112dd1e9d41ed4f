//! The standard library, less all that reaches outside.

mod base;
mod coroutine;
mod format;
mod matcher;
mod math;
mod patterns;
mod sort;
mod string;
mod table;

use crate::{Lua, Native, TableRef, Value};

/// What the libraries keep, and what the VM knows of them. The values are anchored.
pub struct Shared {
    /// Both are frozen, so that a method of a string takes one look.
    pub string_metatable: TableRef,
    pub string_methods: TableRef,
    /// The iterator of `pairs`, and `next`. A loop over one of these or the next calls nothing.
    pub next_entry: [Value; 2],
    /// The iterator of `ipairs`.
    pub next_item: Value,
    type_names: [Value; Value::TYPE_NAMES.len()],
    matchers: patterns::Cache,
    pub random: math::Random,
}

impl Shared {
    /// To be filled by [`open`].
    pub fn new(placeholder: TableRef) -> Self {
        Self {
            string_metatable: placeholder,
            string_methods: placeholder,
            next_entry: [Value::NIL; 2],
            next_item: Value::NIL,
            type_names: Default::default(),
            matchers: Default::default(),
            random: Default::default(),
        }
    }
}

pub fn open(lua: &mut Lua) {
    base::open(lua);
    add(lua, "coroutine", coroutine::FUNCTIONS);
    add(lua, "table", table::FUNCTIONS);

    let strings = add(lua, "string", string::FUNCTIONS);
    alias(lua, strings, "gfind", "gmatch");
    let metatable = lua.table(0, 1);
    lua.define_named(metatable, "__index", strings.into());
    lua.anchor(metatable.into());
    lua.freeze(metatable);
    (lua.shared.string_metatable, lua.shared.string_methods) = (metatable, strings);

    let math = add(lua, "math", math::FUNCTIONS);
    lua.define_named(math, "pi", std::f64::consts::PI.into());
    lua.define_named(math, "huge", f64::INFINITY.into());
    alias(lua, math, "mod", "fmod");
}

fn add(lua: &mut Lua, name: &str, functions: &[(&str, Native)]) -> TableRef {
    let library = lua.table(0, functions.len());
    lua.define_all(library, functions, &[]);
    lua.define_named(lua.globals, name, library.into());
    library
}

fn alias(lua: &mut Lua, library: TableRef, old_name: &str, name: &str) {
    let name = lua.key(name.as_bytes());
    lua.define_named(library, old_name, lua.field(library, name));
}
