//! `string`, but for patterns and formats.

use std::ops::Range;

use super::{format, patterns};
use crate::Native::{self, Leaf, Reentrant};
use crate::{Error, Lua, MAX_NATIVE_VALUES, Returned};

pub const FUNCTIONS: &[(&str, Native)] = &[
    ("byte", Leaf(byte)),
    ("char", Leaf(char)),
    ("dump", Leaf(dump)),
    ("find", Reentrant(patterns::find)),
    ("format", Leaf(format::format)),
    ("gfind", Leaf(patterns::gmatch)),
    ("gmatch", Leaf(patterns::gmatch)),
    ("gsub", Reentrant(patterns::gsub)),
    ("len", Leaf(|lua| lua.string_argument(1).and_then(|text| lua.give(lua.bytes(text).len())))),
    ("lower", Leaf(|lua| transform(lua, <[u8]>::make_ascii_lowercase))),
    ("match", Reentrant(patterns::match_once)),
    ("rep", Leaf(rep)),
    ("reverse", Leaf(|lua| transform(lua, <[u8]>::reverse))),
    ("sub", Leaf(sub)),
    ("upper", Leaf(|lua| transform(lua, <[u8]>::make_ascii_uppercase))),
];

/// Lua's positions count from one, or back from the end.
#[inline]
pub fn absolute(position: i64, len: usize) -> i64 {
    if position < 0 { (position + len as i64 + 1).max(0) } else { position }
}

/// Both positions are absolute, and the last is included.
#[inline]
fn slice(len: usize, first: i64, last: i64) -> Range<usize> {
    let end = last.min(len as i64);
    (first.max(1) - 1).min(end) as usize..end as usize
}

fn sub(lua: &mut Lua) -> Returned {
    let text = lua.string_argument(1)?;
    let (len, first) = (lua.bytes(text).len(), lua.integer_argument(2)?);
    let last = lua.integer_argument_or(3, -1)?;
    let part = lua.substring(text, slice(len, absolute(first, len), absolute(last, len)))?;
    lua.give(part)
}

fn byte(lua: &mut Lua) -> Returned {
    let text = lua.string_argument(1)?;
    let len = lua.bytes(text).len();
    let first = absolute(lua.integer_argument_or(2, 1)?, len);
    let range = slice(len, first, absolute(lua.integer_argument_or(3, first)?, len));
    if range.len() + lua.argument_count() > MAX_NATIVE_VALUES {
        return Err(Error::new("stack overflow (string slice too long)"));
    }
    for at in range.clone() {
        lua.push(i32::from(lua.bytes(text)[at]));
    }
    Ok(range.len())
}

fn char(lua: &mut Lua) -> Returned {
    let start = lua.start_text();
    for position in 1..=lua.argument_count() {
        let byte = u8::try_from(lua.integer_argument(position)? as i32);
        lua.write(&[byte.map_err(|_| Error::argument(position, "invalid value"))?])?;
    }
    lua.give_text(start)
}

/// Nothing loads bytecode, so all that a dump can be used for is to tell that it is one.
fn dump(lua: &mut Lua) -> Returned {
    let function = lua.function_argument(1)?;
    if !lua.is_lua_function(function) {
        return Err(Error::new("unable to dump given function"));
    }
    lua.give_string(b"\x1bLuaQ\0\x01\x04\x08\x04\x08\0")
}

fn transform(lua: &mut Lua, change: fn(&mut [u8])) -> Returned {
    let (source, start) = (lua.string_argument(1)?, lua.start_text());
    let (text, strings) = lua.room_for_text(lua.bytes(source).len())?;
    let at = text.len();
    text.extend_from_slice(strings.bytes(source));
    change(&mut text[at..]);
    lua.give_text(start)
}

fn rep(lua: &mut Lua) -> Returned {
    let (piece, start) = (lua.string_argument(1)?, lua.start_text());
    let count = (lua.integer_argument(2)? as i32).max(0) as usize;
    let len = lua.bytes(piece).len().saturating_mul(count);
    let (text, strings) = lua.room_for_text(len)?;
    let at = text.len();
    text.extend_from_slice(if count > 0 { strings.bytes(piece) } else { b"" });
    while text.len() < at + len {
        let done = text.len() - at;
        text.extend_from_within(at..at + done.min(len - done));
    }
    lua.give_text(start)
}
