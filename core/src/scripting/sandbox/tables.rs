//! The `table` functions that write, or whose work an argument could make endless.

use rilua::stdlib::table;
use rilua::{RustFn, Val, runtime_error};

use super::readonly::writing;
use super::strings::Buffer;
use crate::scripting::values::{self, Returned, State};

/// An insertion shifts every index from its position up, whether or not it holds anything.
const MIN_INSERT_POSITION: i64 = -1_000_000;

pub const FUNCTIONS: &[(&str, RustFn)] = &[
    ("concat", concat),
    ("insert", |state| writing(state, insert)),
    ("remove", |state| writing(state, remove)),
    ("sort", |state| writing(state, table::tab_sort)),
];

fn insert(state: &mut State) -> Returned {
    if values::arguments(state).len() == 3 {
        let position = state.check_integer(2)?;
        if position < MIN_INSERT_POSITION {
            return Err(state.arg_error(2, "position out of bounds"));
        }
        state.stack_set(state.base + 1, Val::Num(position as f64));
    }
    table::tab_insert(state)
}

fn remove(state: &mut State) -> Returned {
    let (table, len) =
        values::table_argument(state, 1).map(|it| (it, values::length(state, it)))?;
    let position = state.opt_integer(2, len)?;
    if !(1..=len).contains(&position) {
        return Ok(0);
    }
    let removed = values::item(state, table, position);
    for index in position..=len {
        values::set(state, table, Val::Num(index as f64), values::item(state, table, index + 1));
    }
    values::give(state, removed)
}

fn concat(state: &mut State) -> Returned {
    let table = values::table_argument(state, 1)?;
    let separator = state.opt_string(2)?.unwrap_or_default();
    let first = state.opt_integer(3, 1)?;
    let last = state.opt_integer(4, values::length(state, table))?;
    let mut joined = Buffer::new(state);
    for index in first..=last {
        let item = values::item(state, table, index);
        let text = values::text(state, item).ok_or_else(|| {
            let kind = item.type_name();
            runtime_error(format!("invalid value ({kind}) at index {index} in table for 'concat'"))
        })?;
        joined.add(&text)?;
        if index < last {
            joined.add(&separator)?;
        }
    }
    joined.give(state)
}
