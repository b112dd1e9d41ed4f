//! Read-only tables.
//!
//! Lua lets anybody overwrite a field that exists. So scripts get a view: an empty table whose
//! metatable reads from the real one and refuses writes. The functions that ignore metatables are
//! replaced by ones that know views.

use rilua::stdlib::base;
use rilua::{LuaResult, RustFn, Val, runtime_error};

use crate::scripting::memory;
use crate::scripting::values::{self, Returned, State, TableRef, argument};

const REFUSAL: &str = "Attempt to modify a readonly table";
/// The key of the real table in a view's metatable. No script can make this value.
const REAL: Val = Val::LightUserdata(usize::MAX);

pub const FUNCTIONS: &[(&str, RustFn)] = &[
    ("next", |state| values::table_argument(state, 1).and_then(|_| reading(state, base::lua_next))),
    ("rawget", |state| reading(state, base::lua_rawget)),
    ("getmetatable", |state| reading(state, base::lua_getmetatable)),
    ("rawset", |state| writing(state, base::lua_rawset)),
    ("setmetatable", |state| writing(state, base::lua_setmetatable)),
];

pub fn view(state: &mut State, real: TableRef) -> TableRef {
    let refuse = values::closure(state, |_| Err(runtime_error(REFUSAL)), &[]);
    let (view, metatable) =
        (values::new_table(state, 0, 0), values::tagged(state, "__newindex", refuse));
    values::set_metatable(state, view, metatable);
    show(state, view, real);
    view
}

/// Points a view at another table.
pub fn show(state: &mut State, view: TableRef, real: TableRef) {
    if let Some(metatable) = values::metatable(state, view) {
        values::set_field(state, metatable, "__index", Val::Table(real));
        values::set(state, metatable, REAL, Val::Table(real));
    }
}

fn behind(state: &State, value: Val) -> Option<Val> {
    let Val::Table(table) = value else { return None };
    Some(values::get(state, values::metatable(state, table)?, REAL)).filter(|real| !real.is_nil())
}

/// Replaces each table among the fields of `table` with a view of it.
fn seal_fields(state: &mut State, table: TableRef) {
    for (name, value) in values::entries(state, table) {
        if let (Val::Table(real), None) = (value, behind(state, value)) {
            let view = view(state, real);
            values::set(state, table, name, Val::Table(view));
        }
    }
}

/// Has `getmetatable` give a view of the metatable.
fn seal_metatable(state: &mut State, metatable: TableRef) {
    let view = view(state, metatable);
    values::set_field(state, metatable, "__metatable", Val::Table(view));
}

/// Makes the globals, the libraries among them and the methods of strings read-only.
pub fn seal_globals(state: &mut State) {
    let globals = state.global;
    seal_fields(state, globals);
    if let Val::Table(view) = values::field(state, globals, "_G") {
        state.global = view;
    }
    let strings = values::field(state, globals, "string");
    for metatable in state.gc.type_metatables.into_iter().flatten() {
        values::set_field(state, metatable, "__index", strings);
        seal_metatable(state, metatable);
    }
}

/// Makes it an error to read a field that `table` lacks.
pub fn forbid_unknown_names(state: &mut State, table: TableRef) {
    let complain = values::closure(state, unknown_name, &[]);
    let metatable = values::tagged(state, "__index", complain);
    seal_metatable(state, metatable);
    values::set_metatable(state, table, metatable);
}

fn unknown_name(state: &mut State) -> Returned {
    let name = values::text_argument(state, 2)?;
    let name = String::from_utf8_lossy(&name);
    Err(runtime_error(format!("Script attempted to access nonexistent global variable '{name}'")))
}

fn reading(state: &mut State, function: RustFn) -> Returned {
    if let Some(real) = behind(state, argument(state, 1)) {
        state.stack_set(state.base, real);
    }
    function(state)
}

/// Runs a function that changes its first argument, and counts what that grows by.
pub fn writing(state: &mut State, function: RustFn) -> Returned {
    let table = writable(state)?;
    let size = |state: &State| state.gc.tables.get(table).map_or(0, |it| it.estimated_memory());
    let before = size(state);
    let returned = function(state)?;
    memory::charge(state, size(state).saturating_sub(before))?;
    Ok(returned)
}

fn writable(state: &mut State) -> LuaResult<TableRef> {
    if behind(state, argument(state, 1)).is_some() {
        let refusal = values::string(state, REFUSAL);
        return Err(values::throw(state, refusal));
    }
    values::table_argument(state, 1)
}
