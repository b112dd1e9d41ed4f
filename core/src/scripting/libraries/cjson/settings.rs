//! cjson's settings. Each has a function that changes it if given a value, and returns it.
//!
//! They outlive the script that changes them, as in Redis. `cjson.new()` gives a private set.

use ruddle_lua::{Error, Lua, MAX_NATIVE_VALUES, Result, Returned, Value};

const MAX_INTEGER: i32 = i32::MAX;
const SWITCH: &[&str] = &["off", "on"];

#[derive(Clone, Copy)]
pub enum Setting {
    /// Whether an array that is too sparse becomes an object, or else an error.
    ConvertsSparse,
    /// An array is too sparse if its highest index is over this many times its count, unless 0,
    SparseRatio,
    /// and over this.
    SparseSafe,
    EncodeMaxDepth,
    DecodeMaxDepth,
    Precision,
    /// What becomes of NaN and the infinities, which JSON cannot spell: see [`REFUSE`].
    InvalidNumbers,
    DecodesInvalidNumbers,
    MarksArrays,
    /// Only reported: it is about memory that Redis keeps between calls.
    KeepsBuffer,
}

/// In the order of [`Setting`].
const DEFAULTS: [i32; 10] = [0, 2, 10, 1000, 1000, 14, 0, 1, 0, 1];

/// Between these two is 1, which writes them as C does.
pub const REFUSE: u32 = 0;
pub const WRITE_NULL: u32 = 2;

/// They are kept as the items of a table, which the functions of one library capture.
#[derive(Clone, Copy)]
pub struct Settings([u32; DEFAULTS.len()]);

impl Settings {
    pub fn allocate(lua: &mut Lua) -> Value {
        let table = lua.table(DEFAULTS.len(), 0);
        for (index, default) in (1..).zip(DEFAULTS) {
            lua.set(table, i32::into(index), default.into()).expect("the table has room");
        }
        table.into()
    }

    /// Those of the running function.
    pub fn of(lua: &Lua) -> Self {
        let table = lua.captured()[0].as_table();
        let item = |at: usize| lua.item(table?, at as i64 + 1).as_number();
        Self(std::array::from_fn(|at| item(at).map_or(0, |number| number as u32)))
    }

    pub fn get(&self, setting: Setting) -> u32 {
        self.0[setting as usize]
    }

    pub fn is_on(&self, setting: Setting) -> bool {
        self.get(setting) != 0
    }

    /// Whether tables may nest `depth` deep. No setting lets them outgrow Lua's stack in C.
    pub fn allows_depth(&self, max_depth: Setting, depth: usize) -> bool {
        depth <= MAX_NATIVE_VALUES.min(self.get(max_depth) as usize)
    }
}

pub fn encode_sparse_array(lua: &mut Lua) -> Returned {
    expect_at_most(lua, 3)?;
    Ok(choice(lua, Setting::ConvertsSparse, SWITCH)?
        + integer(lua, 2, Setting::SparseRatio, 0, MAX_INTEGER)?
        + integer(lua, 3, Setting::SparseSafe, 0, MAX_INTEGER)?)
}

pub fn encode_max_depth(lua: &mut Lua) -> Returned {
    only_integer(lua, Setting::EncodeMaxDepth, MAX_INTEGER)
}

pub fn decode_max_depth(lua: &mut Lua) -> Returned {
    only_integer(lua, Setting::DecodeMaxDepth, MAX_INTEGER)
}

pub fn encode_number_precision(lua: &mut Lua) -> Returned {
    only_integer(lua, Setting::Precision, 14)
}

pub fn encode_keep_buffer(lua: &mut Lua) -> Returned {
    only_choice(lua, Setting::KeepsBuffer, SWITCH)
}

pub fn decode_invalid_numbers(lua: &mut Lua) -> Returned {
    only_choice(lua, Setting::DecodesInvalidNumbers, SWITCH)
}

pub fn decode_array_with_array_mt(lua: &mut Lua) -> Returned {
    only_choice(lua, Setting::MarksArrays, SWITCH)
}

pub fn encode_invalid_numbers(lua: &mut Lua) -> Returned {
    only_choice(lua, Setting::InvalidNumbers, &["off", "on", "null"])
}

fn only_integer(lua: &mut Lua, setting: Setting, max: i32) -> Returned {
    expect_at_most(lua, 1)?;
    integer(lua, 1, setting, 1, max)
}

fn only_choice(lua: &mut Lua, setting: Setting, options: &[&str]) -> Returned {
    expect_at_most(lua, 1)?;
    choice(lua, setting, options)
}

/// Those that are missing become nils, so that results can be pushed after them.
fn expect_at_most(lua: &mut Lua, count: usize) -> Result {
    if lua.argument_count() > count {
        return Err(Error::argument(count + 1, "found too many arguments"));
    }
    lua.keep_arguments(count);
    Ok(())
}

/// Changes a setting if there is a new value, and returns what it then is.
fn update(lua: &mut Lua, setting: Setting, value: Option<usize>) -> Result<usize> {
    if let (Some(table), Some(value)) = (lua.captured()[0].as_table(), value) {
        lua.set(table, (setting as usize + 1).into(), value.into())?;
    }
    Ok(Settings::of(lua).get(setting) as usize)
}

fn integer(lua: &mut Lua, position: usize, setting: Setting, min: i32, max: i32) -> Returned {
    let given = (!lua.argument(position).is_nil()).then(|| lua.integer_argument(position));
    let given = given.transpose()?.map(|given| given as i32);
    if given.is_some_and(|given| !(min..=max).contains(&given)) {
        // Redis blames the first argument, whichever it was.
        return Err(Error::argument(1, format!("expected integer between {min} and {max}")));
    }
    let value = update(lua, setting, given.map(|given| given as usize))?;
    lua.give(value)
}

/// The first argument names an option. False and true stand for the first two.
fn choice(lua: &mut Lua, setting: Setting, options: &[&str]) -> Returned {
    let given = match lua.argument(1) {
        switch @ (Value::FALSE | Value::TRUE) => Some(switch.is_truthy().into()),
        _ => lua.option_argument(1, options)?,
    };
    match update(lua, setting, given)? {
        switch @ (0 | 1) => lua.give(switch == 1),
        other => lua.give_string(options[other].as_bytes()),
    }
}
