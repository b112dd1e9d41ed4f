//! The globals that Redis gives a script: Lua's own, its libraries, and the `redis` table.

use ruddle_lua::{Error, Lua, Native, Returned, TableRef, Value, Vm, until_zero};

use super::replies::Tags;
use super::{Kind, api, libraries, run};

/// Adds to Lua's own globals, and makes them read-only.
pub fn complete(lua: &mut Lua, kind: Kind, tags: &Tags) {
    let (globals, os) = (lua.globals(), lua.table(0, 1));
    libraries::open(lua);
    run::define(lua, os, &["clock"]);
    lua.define_named(globals, "os", os.into());
    lua.define_all(globals, &[("pcall", Native::Reentrant(pcall))], &[tags.err.value()]);
    let api = match kind {
        Kind::Script => api::for_scripts(lua),
        Kind::Function => api::for_functions(lua),
    };
    seal(lua, globals, api);
}

/// All that a library sees while it is loaded.
pub fn for_loading(lua: &mut Lua) -> TableRef {
    let (globals, api) = (lua.table(0, 0), api::for_loading(lua));
    forbid_unknown_names(lua, api);
    seal(lua, globals, api);
    lua.anchor(globals.into());
    globals
}

fn seal(lua: &mut Lua, globals: TableRef, api: TableRef) {
    lua.define_named(globals, "redis", api.into());
    lua.define_named(globals, "server", api.into());
    forbid_unknown_names(lua, globals);
    lua.freeze(globals);
}

/// Makes it an error to read a field that `table` lacks.
fn forbid_unknown_names(lua: &mut Lua, table: TableRef) {
    let metatable = lua.table(0, 1);
    lua.define_all(metatable, &[("__index", Native::Leaf(unknown_name))], &[]);
    lua.set_metatable(table, Some(metatable)).expect("it is not frozen yet");
}

fn unknown_name(lua: &mut Lua) -> Returned {
    Err(match lua.text_of(lua.argument(2)) {
        _ if lua.argument_count() != 2 => {
            Error::new("Wrong number of arguments to luaProtectedTableError")
        }
        None => Error::new("Second argument to luaProtectedTableError must be a string or number"),
        Some(name) => {
            let start = b"Script attempted to access nonexistent global variable '";
            Error::new([start, until_zero(&name), b"'"].concat())
        }
    })
}

/// Redis's gives the text of an error reply rather than its table. After any other table it gives
/// that table's `err` too.
fn pcall(vm: &mut Vm) -> Returned {
    if vm.lua.argument_count() == 0 {
        vm.lua.push(Value::TRUE);
    }
    let is_ok = vm.protected_call(1, None)?;
    if !is_ok && vm.lua.argument(1).as_table().is_some() {
        let text = vm.get(vm.lua.argument(1), vm.lua.captured()[0])?;
        vm.lua.keep_arguments(usize::from(!text.is_text()));
        vm.lua.push(text);
    }
    vm.lua.give_all_after(is_ok)
}
