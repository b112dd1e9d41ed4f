//! MessagePack to Lua values. Tables grow as their elements arrive, so a stated length costs nothing.

use rilua::{LuaError, LuaResult, Val, runtime_error};
use rmp::Marker;

use crate::scripting::libraries::support::{self, Input, STACK_SLOTS};
use crate::scripting::values::{self, State, TableRef};

/// What a marker and the bytes that belong to it say.
enum Head {
    Value(Val),
    Array(u32),
    Map(u32),
}

/// A table that still lacks entries.
struct Open {
    table: TableRef,
    is_array: bool,
    missing: u32,
    /// Where the next value goes. `None` in a map whose next key has not been read.
    key: Option<Val>,
}

/// Takes one value off `input`. The caller holds `earlier` values already.
pub fn unpack(state: &mut State, input: &mut Input, earlier: usize) -> LuaResult<Val> {
    let mut open: Vec<Open> = Vec::new();
    loop {
        check_room(earlier, &open)?;
        let mut whole = match head(state, input)? {
            Head::Value(value) => Some(value),
            Head::Array(len) => begin(state, &mut open, true, len),
            Head::Map(len) => begin(state, &mut open, false, len),
        };
        while let Some(value) = whole {
            let Some(innermost) = open.last_mut() else { return Ok(value) };
            innermost.add(state, value)?;
            whole = open.pop_if(|open| open.missing == 0).map(|full| Val::Table(full.table));
        }
    }
}

/// Redis holds the input, the results, and each open table with its key on Lua's stack.
fn check_room(earlier: usize, open: &[Open]) -> LuaResult<()> {
    let reason = match open.last() {
        _ if 1 + earlier + 2 * open.len() < STACK_SLOTS => return Ok(()),
        Some(Open { is_array: true, .. }) => "in function mp_decode_to_lua_array",
        _ => "too many return values at once; use unpack_one or unpack_limit instead.",
    };
    Err(runtime_error(format!("stack overflow ({reason})")))
}

/// Opens a table, or returns it if it is empty and so already whole.
fn begin(state: &mut State, open: &mut Vec<Open>, is_array: bool, len: u32) -> Option<Val> {
    let table = values::new_table(state, 0, 0);
    if len == 0 {
        return Some(Val::Table(table));
    }
    open.push(Open { table, is_array, missing: len, key: is_array.then_some(Val::Num(1.0)) });
    None
}

impl Open {
    fn add(&mut self, state: &mut State, value: Val) -> LuaResult<()> {
        let Some(key) = self.key else {
            self.key = Some(value);
            return Ok(());
        };
        self.missing -= 1;
        self.key = key.as_number().filter(|_| self.is_array).map(|index| Val::Num(index + 1.0));
        support::insert(state, self.table, key, value).map_err(|error| match error {
            // Lua's refusal of a nil or NaN key names no line. Thrown as a value, it is given none.
            LuaError::Runtime(refusal) => {
                let message = values::string(state, refusal.message);
                values::throw(state, message)
            }
            other => other,
        })
    }
}

fn head(state: &mut State, input: &mut Input) -> LuaResult<Head> {
    let number = |number: f64| Head::Value(Val::Num(number));
    let [marker] = take(state, input)?;
    Ok(match Marker::from_u8(marker) {
        Marker::Null => Head::Value(Val::Nil),
        Marker::False => Head::Value(Val::Bool(false)),
        Marker::True => Head::Value(Val::Bool(true)),
        Marker::FixPos(value) => number(value.into()),
        Marker::FixNeg(value) => number(value.into()),
        Marker::U8 => number(unsigned::<1>(state, input)?.into()),
        Marker::U16 => number(unsigned::<2>(state, input)?.into()),
        Marker::U32 => number(unsigned::<4>(state, input)?.into()),
        Marker::I8 => number(i8::from_be_bytes(take(state, input)?).into()),
        Marker::I16 => number(i16::from_be_bytes(take(state, input)?).into()),
        Marker::I32 => number(i32::from_be_bytes(take(state, input)?).into()),
        // From 2^63 on, an unsigned integer comes out negative in Redis too.
        Marker::U64 | Marker::I64 => number(i64::from_be_bytes(take(state, input)?) as f64),
        Marker::F32 => number(f32::from_be_bytes(take(state, input)?).into()),
        Marker::F64 => number(f64::from_be_bytes(take(state, input)?)),
        Marker::FixStr(len) => string(len.into(), state, input)?,
        Marker::Str8 => string(unsigned::<1>(state, input)?, state, input)?,
        Marker::Str16 => string(unsigned::<2>(state, input)?, state, input)?,
        Marker::Str32 => string(unsigned::<4>(state, input)?, state, input)?,
        Marker::FixArray(len) => Head::Array(len.into()),
        Marker::Array16 => Head::Array(unsigned::<2>(state, input)?),
        Marker::Array32 => Head::Array(unsigned::<4>(state, input)?),
        Marker::FixMap(len) => Head::Map(len.into()),
        Marker::Map16 => Head::Map(unsigned::<2>(state, input)?),
        Marker::Map32 => Head::Map(unsigned::<4>(state, input)?),
        _ => return Err(runtime_error("Bad data format in input.")),
    })
}

fn string(len: u32, state: &mut State, input: &mut Input) -> LuaResult<Head> {
    input.take_string(state, len as usize).map(Head::Value).ok_or_else(missing_bytes)
}

fn unsigned<const LEN: usize>(state: &State, input: &mut Input) -> LuaResult<u32> {
    Ok(take::<LEN>(state, input)?.iter().fold(0, |value, &byte| value << 8 | u32::from(byte)))
}

fn take<const LEN: usize>(state: &State, input: &mut Input) -> LuaResult<[u8; LEN]> {
    input.take(state, LEN).and_then(|bytes| bytes.try_into().ok()).ok_or_else(missing_bytes)
}

fn missing_bytes() -> LuaError {
    runtime_error("Missing bytes in input.")
}
