//! `redis.register_function`, by which a library names its functions while it is loaded.

use ruddle_lua::{Lua, Returned, TableRef, Value};

use super::catalog::Function;
use super::header::{INVALID_NAME, valid_name};
use super::interpreter::Callable;
use super::run::Run;
use super::{Flags, api};

/// The text of an error reply.
type Refusal = &'static str;

const NOT_A_TABLE: Refusal = "ERR calling redis.register_function with a single argument is only \
                              applicable to Lua table (representing named arguments).";

#[derive(Default)]
struct Request {
    name: Option<Vec<u8>>,
    callback: Option<Value>,
    description: Option<Vec<u8>>,
    flags: Flags,
}

pub fn register_function(lua: &mut Lua, run: &mut Run) -> Returned {
    let registered = run
        .registered
        .as_mut()
        .ok_or("ERR redis.register_function can only be called on FUNCTION LOAD command");
    let outcome = registered.and_then(|registered| register(lua, registered));
    let copied_bytes = outcome.map_err(|refusal| api::throw(lua, run, refusal))?;
    lua.hold(copied_bytes).map(|()| 0)
}

/// Returns how many bytes that takes.
fn register(lua: &mut Lua, registered: &mut Vec<Function>) -> Result<usize, Refusal> {
    let request = match *lua.arguments() {
        [only] => only.as_table().ok_or(NOT_A_TABLE).and_then(|table| named(lua, table)),
        [name, callback] => positional(lua, name, callback),
        _ => Err("ERR wrong number of arguments to redis.register_function"),
    }?;
    let name =
        request.name.ok_or("ERR redis.register_function must get a function name argument")?;
    let callback =
        request.callback.ok_or("ERR redis.register_function must get a callback argument")?;
    let name = valid_name(&name).ok_or(INVALID_NAME)?;
    lua.spend(registered.len());
    let bytes =
        size_of::<Function>() + name.len() + request.description.as_ref().map_or(0, Vec::len);
    if registered.iter().any(|function| *function.name == *name) {
        return Err("ERR Function already exists in the library");
    }
    registered.push(Function {
        name: name.into(),
        description: request.description.map(Into::into),
        flags: request.flags,
        code: Callable::anchor(lua, callback),
    });
    Ok(bytes)
}

fn owned_text(lua: &Lua, value: Value) -> Option<Vec<u8>> {
    lua.text_of(value).map(Into::into)
}

fn positional(lua: &Lua, name: Value, callback: Value) -> Result<Request, Refusal> {
    let name = owned_text(lua, name)
        .ok_or("ERR first argument to redis.register_function must be a string")?;
    if !callback.is_function() {
        return Err("ERR second argument to redis.register_function must be a function");
    }
    Ok(Request { name: Some(name), callback: Some(callback), ..Request::default() })
}

fn named(lua: &mut Lua, table: TableRef) -> Result<Request, Refusal> {
    let (mut request, mut position) = (Request::default(), 0);
    while let Some((key, value)) = lua.next_entry(table, &mut position) {
        let key = lua
            .text_of(key)
            .ok_or("ERR named argument key given to redis.register_function is not a string")?;
        match (&*key.to_ascii_lowercase(), value.as_table()) {
            (b"function_name", _) => {
                request.name = Some(owned_text(lua, value).ok_or(
                    "ERR function_name argument given to redis.register_function must be a string",
                )?);
            }
            (b"description", _) => {
                request.description = Some(owned_text(lua, value).ok_or(
                    "ERR description argument given to redis.register_function must be a string",
                )?);
            }
            (b"callback", _) if value.is_function() => request.callback = Some(value),
            (b"callback", _) => {
                return Err(
                    "ERR callback argument given to redis.register_function must be a function",
                );
            }
            (b"flags", Some(list)) => {
                request.flags = flags(lua, list).ok_or("ERR unknown flag given")?;
            }
            (b"flags", _) => {
                return Err("ERR flags argument to redis.register_function must be a table \
                            representing function flags");
            }
            _ => return Err("ERR unknown argument given to redis.register_function"),
        }
    }
    Ok(request)
}

fn flags(lua: &Lua, list: TableRef) -> Option<Flags> {
    let items = (1..).map(|index| lua.item(list, index));
    items.take_while(|item| !item.is_nil()).try_fold(Flags::default(), |flags, name| {
        flags.with(&lua.bytes_of(name)?.to_ascii_lowercase())
    })
}
