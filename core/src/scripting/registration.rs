//! `redis.register_function`, by which a library names its functions while it is loaded.

use rilua::Val;

use super::catalog::Function;
use super::header::{INVALID_NAME, valid_name};
use super::interpreter::Callable;
use super::values::{self, Returned, State, TableRef};
use super::{Flags, api, loan};

/// The text of an error reply.
type Refusal = &'static str;

#[derive(Default)]
struct Request {
    name: Option<Vec<u8>>,
    callback: Option<Val>,
    description: Option<Vec<u8>>,
    flags: Flags,
}

pub fn register_function(state: &mut State) -> Returned {
    loan::borrow(state, |state, run| {
        let registered = run
            .registered
            .as_mut()
            .ok_or("ERR redis.register_function can only be called on FUNCTION LOAD command");
        let outcome = registered.and_then(|registered| register(state, registered));
        outcome.map(|()| 0).map_err(|refusal| api::throw(state, refusal))
    })
}

fn register(state: &mut State, registered: &mut Vec<Function>) -> Result<(), Refusal> {
    let request = match *values::arguments(state) {
        [Val::Table(table)] => named(state, table),
        [_] => Err("ERR calling redis.register_function with a single argument is only \
                    applicable to Lua table (representing named arguments)."),
        [name, callback] => positional(state, name, callback),
        _ => Err("ERR wrong number of arguments to redis.register_function"),
    }?;
    let name =
        request.name.ok_or("ERR redis.register_function must get a function name argument")?;
    let callback =
        request.callback.ok_or("ERR redis.register_function must get a callback argument")?;
    let name = valid_name(&name).ok_or(INVALID_NAME)?;
    if registered.iter().any(|function| *function.name == *name) {
        return Err("ERR Function already exists in the library");
    }
    registered.push(Function {
        name: name.into(),
        description: request.description.map(Into::into),
        flags: request.flags,
        code: Callable::anchor(state, callback),
    });
    Ok(())
}

fn owned_text(state: &State, value: Val) -> Option<Vec<u8>> {
    values::text(state, value).map(Into::into)
}

fn positional(state: &State, name: Val, callback: Val) -> Result<Request, Refusal> {
    let name = owned_text(state, name)
        .ok_or("ERR first argument to redis.register_function must be a string")?;
    let Val::Function(_) = callback else {
        return Err("ERR second argument to redis.register_function must be a function");
    };
    Ok(Request { name: Some(name), callback: Some(callback), ..Request::default() })
}

fn named(state: &State, table: TableRef) -> Result<Request, Refusal> {
    let mut request = Request::default();
    for (key, value) in values::entries(state, table) {
        let key = values::text(state, key)
            .ok_or("ERR named argument key given to redis.register_function is not a string")?;
        match (&*key.to_ascii_lowercase(), value) {
            (b"function_name", _) => {
                request.name = Some(owned_text(state, value).ok_or(
                    "ERR function_name argument given to redis.register_function must be a string",
                )?);
            }
            (b"description", _) => {
                request.description = Some(owned_text(state, value).ok_or(
                    "ERR description argument given to redis.register_function must be a string",
                )?);
            }
            (b"callback", Val::Function(_)) => request.callback = Some(value),
            (b"callback", _) => {
                return Err(
                    "ERR callback argument given to redis.register_function must be a function",
                );
            }
            (b"flags", Val::Table(list)) => {
                request.flags = flags(state, list).ok_or("ERR unknown flag given")?;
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

fn flags(state: &State, list: TableRef) -> Option<Flags> {
    let items = (1..).map(|index| values::item(state, list, index));
    items.take_while(|item| !item.is_nil()).try_fold(Flags::default(), |flags, name| {
        flags.with(&values::bytes(state, name)?.to_ascii_lowercase())
    })
}
