//! `cmsgpack`: MessagePack to and from Lua values, without the binary and extension types.

mod pack;
mod unpack;

use ruddle_lua::Native::{self, Leaf, Reentrant};
use ruddle_lua::{Error, Lua, Returned, TableRef, Vm};

use super::support::{self, Input};

const FUNCTIONS: &[(&str, Native)] = &[
    ("pack", Reentrant(pack)),
    ("unpack", Leaf(|lua| unpack(lua, 0, 0))),
    ("unpack_one", Leaf(|lua| lua.integer_argument_or(2, 0).and_then(|at| unpack(lua, 1, at)))),
    ("unpack_limit", Leaf(unpack_limit)),
];

pub fn library(lua: &mut Lua) -> TableRef {
    let library = support::library(lua, FUNCTIONS, &[]);
    support::set_name(lua, library, "cmsgpack", "lua-cmsgpack 0.4.0");
    library
}

fn pack(vm: &mut Vm) -> Returned {
    if vm.lua.argument_count() == 0 {
        return Err(Error::argument(0, "MessagePack pack needs input."));
    }
    let start = vm.lua.start_text();
    for position in 1..=vm.lua.argument_count() {
        pack::pack(vm, vm.lua.argument(position), 0)?;
    }
    vm.lua.give_text(start)
}

fn unpack_limit(lua: &mut Lua) -> Returned {
    let (limit, offset) = (lua.integer_argument(2)?, lua.integer_argument_or(3, 0)?);
    unpack(lua, limit, offset)
}

/// Gives the offset to go on from, or -1 at the end, and then up to `limit` values. With neither
/// a limit nor an offset, it gives every value and nothing else.
fn unpack(lua: &mut Lua, limit: i64, offset: i64) -> Returned {
    let mut input = Input { string: lua.string_argument(1)?, offset: 0 };
    let len = input.rest(lua).map_or(0, <[u8]>::len);
    if offset < 0 || limit < 0 {
        // Redis shows the length where it speaks of the limit.
        return Err(Error::new(format!(
            "Invalid request to unpack with offset of {offset} and limit of {len}."
        )));
    }
    if offset > len as i64 {
        return Err(Error::new(format!("Start offset {offset} greater than input length {len}.")));
    }
    input.offset = offset as usize;
    let takes_all = limit == 0 && offset == 0;
    let mut count = 0;
    while input.offset < len && (takes_all || (count as i64) < limit) {
        unpack::unpack(lua, &mut input, count)?;
        count += 1;
    }
    lua.spend(input.offset - offset as usize);
    if !takes_all {
        let next = if input.offset == len { -1.0 } else { input.offset as f64 };
        lua.insert_argument(lua.argument_count() + 1 - count, next.into());
    }
    Ok(count + usize::from(!takes_all))
}
