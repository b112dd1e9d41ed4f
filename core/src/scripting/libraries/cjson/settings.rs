//! cjson's settings. Each has a function that changes it if given a value, and returns it.
//!
//! They outlive the script that changes them, as in Redis. `cjson.new()` gives a private set.

use rilua::vm::value::Userdata;
use rilua::{LuaResult, Val, runtime_error};

use crate::scripting::libraries::support::{STACK_SLOTS, finish};
use crate::scripting::values::{self, Returned, State, argument, arguments};

/// What becomes of NaN and the infinities, which JSON cannot spell.
#[derive(Clone, Copy, PartialEq)]
pub enum InvalidNumbers {
    Refuse,
    Write,
    WriteNull,
}

#[derive(Clone, Copy)]
pub struct Settings {
    /// Whether an array that is too sparse becomes an object, or else an error.
    pub converts_sparse: bool,
    /// An array is too sparse if its highest index is over this many times its count, unless 0,
    pub sparse_ratio: u32,
    /// and over this.
    pub sparse_safe: u32,
    pub encode_max_depth: u32,
    pub decode_max_depth: u32,
    pub precision: u32,
    pub invalid_numbers: InvalidNumbers,
    pub decodes_invalid_numbers: bool,
    pub marks_arrays: bool,
    /// Only reported: no buffer is kept between calls.
    keeps_buffer: bool,
}

impl Settings {
    /// The defaults, as the upvalue that the functions of one library share.
    pub fn allocate(state: &mut State) -> Val {
        let defaults = Self {
            converts_sparse: false,
            sparse_ratio: 2,
            sparse_safe: 10,
            encode_max_depth: 1000,
            decode_max_depth: 1000,
            precision: 14,
            invalid_numbers: InvalidNumbers::Refuse,
            decodes_invalid_numbers: true,
            marks_arrays: false,
            keeps_buffer: true,
        };
        Val::Userdata(state.gc.alloc_userdata(Userdata::new(Box::new(defaults))))
    }

    /// Those of the running function.
    pub fn of(state: &mut State) -> LuaResult<&mut Self> {
        let settings = match values::upvalue(state) {
            Val::Userdata(settings) => state.gc.userdata.get_mut(settings),
            _ => None,
        };
        settings.and_then(Userdata::downcast_mut).ok_or_else(|| runtime_error("settings are lost"))
    }
}

/// Whether tables may nest `depth` deep. No setting lets them outgrow the stack that Lua has in C.
pub fn allows_depth(max_depth: u32, depth: usize) -> bool {
    depth <= STACK_SLOTS.min(max_depth as usize)
}

const MAX_INTEGER: u32 = i32::MAX as u32;

pub fn encode_sparse_array(state: &mut State) -> Returned {
    check_at_most(state, 3)?;
    let results = [
        switch(state, |settings| &mut settings.converts_sparse)?,
        integer(state, 2, 0, MAX_INTEGER, |settings| &mut settings.sparse_ratio)?,
        integer(state, 3, 0, MAX_INTEGER, |settings| &mut settings.sparse_safe)?,
    ];
    finish(state, &results)
}

pub fn encode_max_depth(state: &mut State) -> Returned {
    only(state, |state| integer(state, 1, 1, MAX_INTEGER, |all| &mut all.encode_max_depth))
}

pub fn decode_max_depth(state: &mut State) -> Returned {
    only(state, |state| integer(state, 1, 1, MAX_INTEGER, |all| &mut all.decode_max_depth))
}

pub fn encode_number_precision(state: &mut State) -> Returned {
    only(state, |state| integer(state, 1, 1, 14, |all| &mut all.precision))
}

pub fn encode_keep_buffer(state: &mut State) -> Returned {
    only(state, |state| switch(state, |all| &mut all.keeps_buffer))
}

pub fn decode_invalid_numbers(state: &mut State) -> Returned {
    only(state, |state| switch(state, |all| &mut all.decodes_invalid_numbers))
}

pub fn decode_array_with_array_mt(state: &mut State) -> Returned {
    only(state, |state| switch(state, |all| &mut all.marks_arrays))
}

pub fn encode_invalid_numbers(state: &mut State) -> Returned {
    use InvalidNumbers::{Refuse, Write, WriteNull};
    only(state, |state| {
        let chosen = choice(state, &[("off", Refuse), ("on", Write), ("null", WriteNull)])?;
        let setting = &mut Settings::of(state)?.invalid_numbers;
        *setting = chosen.unwrap_or(*setting);
        Ok(match *setting {
            WriteNull => values::string(state, b"null"),
            setting => Val::Bool(setting == Write),
        })
    })
}

/// Runs a function that has one setting.
fn only(state: &mut State, setting: fn(&mut State) -> LuaResult<Val>) -> Returned {
    check_at_most(state, 1)?;
    let value = setting(state)?;
    finish(state, &[value])
}

fn check_at_most(state: &State, count: usize) -> LuaResult<()> {
    if arguments(state).len() > count {
        return Err(state.arg_error(count + 1, "found too many arguments"));
    }
    Ok(())
}

fn integer(
    state: &mut State,
    position: usize,
    min: u32,
    max: u32,
    setting: fn(&mut Settings) -> &mut u32,
) -> LuaResult<Val> {
    if !argument(state, position).is_nil() {
        let given = u32::try_from(state.check_integer(position)?).ok();
        // Redis blames the first argument, whichever it was.
        let refusal = || state.arg_error(1, &format!("expected integer between {min} and {max}"));
        let value = given.filter(|value| (min..=max).contains(value)).ok_or_else(refusal)?;
        *setting(Settings::of(state)?) = value;
    }
    Ok(Val::Num((*setting(Settings::of(state)?)).into()))
}

fn switch(state: &mut State, setting: fn(&mut Settings) -> &mut bool) -> LuaResult<Val> {
    let chosen = choice(state, &[("off", false), ("on", true)])?;
    let setting = setting(Settings::of(state)?);
    *setting = chosen.unwrap_or(*setting);
    Ok(Val::Bool(*setting))
}

/// What the first argument names, if there is one. False and true stand for the first two options.
fn choice<T: Copy>(state: &State, options: &[(&str, T)]) -> LuaResult<Option<T>> {
    let name = match argument(state, 1) {
        Val::Nil => return Ok(None),
        Val::Bool(is_on) => return Ok(Some(options[usize::from(is_on)].1)),
        _ => state.check_string(1)?,
    };
    let name = String::from_utf8_lossy(&name);
    match options.iter().find(|option| option.0 == name) {
        Some(&(_, chosen)) => Ok(Some(chosen)),
        None => Err(state.arg_error(1, &format!("invalid option '{name}'"))),
    }
}
