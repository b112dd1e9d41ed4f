//! MessagePack to Lua values. Tables grow as elements arrive, so a stated length costs nothing.

use rmp::Marker;
use ruddle_lua::{Error, Lua, MAX_NATIVE_VALUES, Result, TableRef, Value};

use crate::scripting::libraries::support::Input;

/// What a marker and the bytes that belong to it say.
enum Head {
    Value(Value),
    Array(u32),
    Map(u32),
}

/// A table that still lacks entries. What it has so far is on the stack: an array's items, or a
/// map's table, and after that a key that waits for its value.
struct Open {
    /// `None` for an array.
    map: Option<TableRef>,
    /// How many values it has had, and how many it takes, keys included.
    count: u64,
    len: u64,
}

/// Takes one value off `input`, and pushes it. The caller holds `earlier` values already.
pub fn unpack(lua: &mut Lua, input: &mut Input, earlier: usize) -> Result {
    let mut open: Vec<Open> = Vec::new();
    loop {
        check_room(earlier, &open)?;
        lua.reserve(0)?;
        let value = match head(lua, input)? {
            Head::Value(value) => value,
            Head::Array(0) | Head::Map(0) => lua.table(0, 0).into(),
            Head::Array(len) => {
                open.push(Open { map: None, count: 0, len: len.into() });
                continue;
            }
            Head::Map(len) => {
                let table = lua.table(0, 0);
                lua.push(table);
                open.push(Open { map: Some(table), count: 0, len: 2 * u64::from(len) });
                continue;
            }
        };
        lua.push(value);
        loop {
            let Some(innermost) = open.last_mut() else { return Ok(()) };
            if !innermost.add(lua)? {
                break;
            }
            open.pop();
        }
    }
}

/// Redis holds the input, the results, and each open table with its key on Lua's stack.
fn check_room(earlier: usize, open: &[Open]) -> Result {
    let reason = match open.last() {
        _ if 1 + earlier + 2 * open.len() < MAX_NATIVE_VALUES => return Ok(()),
        Some(Open { map: None, .. }) => "in function mp_decode_to_lua_array",
        _ => "too many return values at once; use unpack_one or unpack_limit instead.",
    };
    Err(Error::new(format!("stack overflow ({reason})")))
}

impl Open {
    /// Takes the value on top of the stack. If that completes the table, it is then there instead.
    #[inline]
    fn add(&mut self, lua: &mut Lua) -> Result<bool> {
        self.count += 1;
        match self.map {
            Some(table) if self.count.is_multiple_of(2) => {
                let (value, key) = (lua.pop(), lua.pop());
                lua.set(table, key, value)?;
            }
            None if self.count == self.len => {
                let list = lua.pop_list(self.len as usize)?;
                lua.push(list);
            }
            _ => {}
        }
        Ok(self.count == self.len)
    }
}

#[inline]
fn head(lua: &mut Lua, input: &mut Input) -> Result<Head> {
    let number = |number: f64| Head::Value(number.into());
    let [marker] = take(lua, input)?;
    Ok(match Marker::from_u8(marker) {
        Marker::Null => Head::Value(Value::NIL),
        Marker::False => Head::Value(Value::FALSE),
        Marker::True => Head::Value(Value::TRUE),
        Marker::FixPos(value) => number(value.into()),
        Marker::FixNeg(value) => number(value.into()),
        Marker::U8 => number(unsigned::<1>(lua, input)?.into()),
        Marker::U16 => number(unsigned::<2>(lua, input)?.into()),
        Marker::U32 => number(unsigned::<4>(lua, input)?.into()),
        Marker::I8 => number(i8::from_be_bytes(take(lua, input)?).into()),
        Marker::I16 => number(i16::from_be_bytes(take(lua, input)?).into()),
        Marker::I32 => number(i32::from_be_bytes(take(lua, input)?).into()),
        // From 2^63 on, an unsigned integer comes out negative in Redis too.
        Marker::U64 | Marker::I64 => number(i64::from_be_bytes(take(lua, input)?) as f64),
        Marker::F32 => number(f32::from_be_bytes(take(lua, input)?).into()),
        Marker::F64 => number(f64::from_be_bytes(take(lua, input)?)),
        Marker::FixStr(len) => string(len.into(), lua, input)?,
        Marker::Str8 => string(unsigned::<1>(lua, input)?, lua, input)?,
        Marker::Str16 => string(unsigned::<2>(lua, input)?, lua, input)?,
        Marker::Str32 => string(unsigned::<4>(lua, input)?, lua, input)?,
        Marker::FixArray(len) => Head::Array(len.into()),
        Marker::Array16 => Head::Array(unsigned::<2>(lua, input)?),
        Marker::Array32 => Head::Array(unsigned::<4>(lua, input)?),
        Marker::FixMap(len) => Head::Map(len.into()),
        Marker::Map16 => Head::Map(unsigned::<2>(lua, input)?),
        Marker::Map32 => Head::Map(unsigned::<4>(lua, input)?),
        _ => return Err(Error::new("Bad data format in input.")),
    })
}

fn string(len: u32, lua: &mut Lua, input: &mut Input) -> Result<Head> {
    input.take_string(lua, len as usize).ok_or_else(missing_bytes)?.map(Head::Value)
}

fn unsigned<const LEN: usize>(lua: &Lua, input: &mut Input) -> Result<u32> {
    Ok(take::<LEN>(lua, input)?.iter().fold(0, |value, &byte| value << 8 | u32::from(byte)))
}

fn take<const LEN: usize>(lua: &Lua, input: &mut Input) -> Result<[u8; LEN]> {
    input.take(lua, LEN).and_then(|bytes| bytes.try_into().ok()).ok_or_else(missing_bytes)
}

fn missing_bytes() -> Error {
    Error::new("Missing bytes in input.")
}
