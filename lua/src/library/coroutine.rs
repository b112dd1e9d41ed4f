//! `coroutine`.

use crate::Native::{self, Leaf, Reentrant};
use crate::{Error, Lua, Result, Returned, Value, Vm};

pub const FUNCTIONS: &[(&str, Native)] = &[
    ("create", Leaf(|lua| create(lua).and_then(|coroutine| lua.give(coroutine)))),
    ("resume", Reentrant(resume)),
    ("running", Leaf(|lua| lua.give(lua.running_coroutine().unwrap_or(Value::NIL)))),
    ("status", Leaf(|lua| lua.give_string(lua.status(coroutine_argument(lua)?).as_bytes()))),
    ("wrap", Leaf(wrap)),
    ("yield", Reentrant(|vm| Err(vm.lua.yielding()))),
];

fn coroutine_argument(lua: &Lua) -> Result<u32> {
    lua.argument(1).as_thread().ok_or_else(|| Error::argument(1, "coroutine expected"))
}

fn create(lua: &mut Lua) -> Result<Value> {
    if !lua.is_lua_function(lua.argument(1)) {
        return Err(Error::argument(1, "Lua function expected"));
    }
    Ok(lua.new_coroutine(lua.argument(1)))
}

fn resume(vm: &mut Vm) -> Returned {
    let is_ok = vm.resume(coroutine_argument(vm.lua)?, 2)?;
    vm.lua.set_argument(1, is_ok.into());
    Ok(vm.lua.argument_count())
}

fn wrap(lua: &mut Lua) -> Returned {
    let coroutine = create(lua)?;
    let function = lua.function(Reentrant(resume_wrapped), &[coroutine]);
    lua.give(function)
}

fn resume_wrapped(vm: &mut Vm) -> Returned {
    if vm.resume(vm.lua.captured()[0].handle(), 1)? {
        Ok(vm.lua.argument_count())
    } else {
        Err(Error::raised(vm.lua.argument(1), 1))
    }
}
