//! Replies, and C's ways to look into them.
//!
//! A reply of any size is at most three blocks: the [`Whole`], which starts with the outermost part;
//! all the other parts, with those of each collection side by side; and a copy of the RESP3 frame,
//! in which a zero byte replaces the line end after each text. Parts point into the last two, which
//! never move or change.

use std::ffi::c_char;
use std::{iter, ptr, slice};

use ruddle_server::{Token, read_token};

/// The types of RESP3. Later versions may add more.
#[repr(C)]
#[derive(Clone, Copy)]
#[allow(clippy::enum_variant_names, reason = "C has one namespace")]
pub enum ReplyType {
    RuddleTypeNull = 0,
    /// A short text, such as "OK".
    RuddleTypeStatus = 1,
    /// Redis's message, which starts with a code such as "ERR" or "WRONGTYPE".
    RuddleTypeError = 2,
    RuddleTypeInteger = 3,
    RuddleTypeDouble = 4,
    RuddleTypeBoolean = 5,
    /// Any bytes.
    RuddleTypeString = 6,
    /// Text for people to read, such as INFO's.
    RuddleTypeVerbatim = 7,
    RuddleTypeArray = 8,
    RuddleTypeSet = 9,
    RuddleTypeMap = 10,
    RuddleTypePush = 11,
}

/// A command's reply, or a part of one. It never changes, so any number of threads may read it.
///
/// An accessor that does not fit the reply's type returns 0, false or NULL. Each one takes a NULL
/// pointer for a reply of `RUDDLE_TYPE_NULL`. A pointer that one returns belongs to the reply.
pub struct Reply {
    kind: ReplyType,
    is_outermost: bool,
    value: Value,
}

enum Value {
    Null,
    Integer(i64),
    Double(f64),
    Boolean(bool),
    Text(*const u8, usize),
    /// In a map, keys and values by turns.
    Parts(*const Reply, usize),
}

#[repr(C)]
struct Whole {
    outermost: Reply,
    /// Only its capacity is used.
    parts: Vec<Reply>,
    frame: Vec<u8>,
}

impl Reply {
    /// Makes a reply for `ruddle_reply_free` from one of the engine's frames. It does not recurse,
    /// since a script chooses the depth.
    pub fn from_frame(frame: &[u8]) -> *mut Self {
        let tokens = || {
            let mut rest = frame;
            iter::from_fn(move || read_token(&mut rest).ok())
        };
        let (count, has_text) = tokens().fold((0, false), |(count, has_text), token| {
            (count + part_count(token), has_text || text(token).is_some())
        });
        let mut parts = Vec::<Self>::with_capacity(count);
        let mut copy = if has_text { frame.to_vec() } else { Vec::new() };
        let (first_part, first_byte) = (parts.as_mut_ptr(), copy.as_mut_ptr());

        let mut claimed = 0;
        let mut describe = |token| {
            let places = claimed..claimed + part_count(token);
            claimed = places.end;
            let value = match (token, text(token)) {
                (_, Some(text)) => {
                    let start =
                        first_byte.wrapping_add(text.as_ptr().addr() - frame.as_ptr().addr());
                    // SAFETY: a line end follows each text in the frame, and so in its copy.
                    unsafe { start.add(text.len()).write(0) };
                    Value::Text(start, text.len())
                }
                (Token::Null, _) => Value::Null,
                (Token::Integer(value), _) => Value::Integer(value),
                (Token::Double(value), _) => Value::Double(value),
                (Token::Boolean(value), _) => Value::Boolean(value),
                _ => Value::Parts(first_part.wrapping_add(places.start), places.len()),
            };
            (Self { kind: kind(token), is_outermost: false, value }, places)
        };
        let mut tokens = tokens();
        let mut next = || describe(tokens.next().unwrap_or(Token::Null));
        let (outermost, mut places) = next();
        let mut unfinished = Vec::new();
        loop {
            if let Some(place) = places.next() {
                let (part, inner) = next();
                // SAFETY: the places that all the tokens claim add up to `count`.
                unsafe { first_part.add(place).write(part) };
                if !inner.is_empty() {
                    unfinished.push(std::mem::replace(&mut places, inner));
                }
            } else if let Some(outer) = unfinished.pop() {
                places = outer;
            } else {
                let outermost = Self { is_outermost: true, ..outermost };
                return Box::into_raw(Box::new(Whole { outermost, parts, frame: copy })).cast();
            }
        }
    }
}

fn kind(token: Token) -> ReplyType {
    use ReplyType::*;
    match token {
        Token::Null => RuddleTypeNull,
        Token::Status(_) => RuddleTypeStatus,
        Token::Error(_) => RuddleTypeError,
        Token::Integer(_) => RuddleTypeInteger,
        Token::Double(_) => RuddleTypeDouble,
        Token::Boolean(_) => RuddleTypeBoolean,
        Token::Bulk(_) => RuddleTypeString,
        Token::Verbatim(_) => RuddleTypeVerbatim,
        Token::Array(_) => RuddleTypeArray,
        Token::Set(_) => RuddleTypeSet,
        Token::Map(_) => RuddleTypeMap,
        Token::Push(_) => RuddleTypePush,
    }
}

fn text(token: Token<'_>) -> Option<&[u8]> {
    match token {
        Token::Status(text) | Token::Error(text) | Token::Bulk(text) | Token::Verbatim(text) => {
            Some(text)
        }
        _ => None,
    }
}

fn part_count(token: Token) -> usize {
    match token {
        Token::Array(len) | Token::Set(len) | Token::Push(len) => len,
        Token::Map(pairs) => 2 * pairs,
        _ => 0,
    }
}

/// The elements of a collection one by one, or the pairs of a map.
fn entries(reply: Option<&Reply>) -> slice::ChunksExact<'_, Reply> {
    let parts = match *value(reply) {
        // SAFETY: `from_frame` has written these parts, and they live as long as `reply`.
        Value::Parts(first, count) => unsafe { slice::from_raw_parts(first, count) },
        _ => &[],
    };
    let is_map = matches!(ruddle_reply_type(reply), ReplyType::RuddleTypeMap);
    parts.chunks_exact(if is_map { 2 } else { 1 })
}

// `Option<&Reply>` is guaranteed to be passed as a nullable pointer.
fn value(reply: Option<&Reply>) -> &Value {
    reply.map_or(&Value::Null, |reply| &reply.value)
}

/// Which type a reply has.
#[unsafe(no_mangle)]
pub extern "C" fn ruddle_reply_type(reply: Option<&Reply>) -> ReplyType {
    reply.map_or(ReplyType::RuddleTypeNull, |reply| reply.kind)
}

/// The value of an integer.
#[unsafe(no_mangle)]
pub extern "C" fn ruddle_reply_integer(reply: Option<&Reply>) -> i64 {
    if let Value::Integer(integer) = value(reply) { *integer } else { 0 }
}

/// The value of a double.
#[unsafe(no_mangle)]
pub extern "C" fn ruddle_reply_double(reply: Option<&Reply>) -> f64 {
    if let Value::Double(double) = value(reply) { *double } else { 0.0 }
}

/// The value of a boolean.
#[unsafe(no_mangle)]
pub extern "C" fn ruddle_reply_boolean(reply: Option<&Reply>) -> bool {
    matches!(value(reply), Value::Boolean(true))
}

/// The bytes of a string, status, error or verbatim text, followed by a zero byte. Stores their
/// number, without that byte, in `*length`.
///
/// # Safety
/// `length` is NULL or writable.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ruddle_reply_string(
    reply: Option<&Reply>,
    length: *mut usize,
) -> *const c_char {
    let (start, size) = match *value(reply) {
        Value::Text(start, size) => (start.cast(), size),
        _ => (ptr::null(), 0),
    };
    if !length.is_null() {
        // SAFETY: `length` is not null, and so is writable.
        unsafe { length.write(size) };
    }
    start
}

/// The number of elements in an array, set or push, or of pairs in a map.
#[unsafe(no_mangle)]
pub extern "C" fn ruddle_reply_count(reply: Option<&Reply>) -> usize {
    entries(reply).len()
}

/// An element of an array, set or push, or the value of a map's pair. NULL past the end.
#[unsafe(no_mangle)]
pub extern "C" fn ruddle_reply_element(reply: Option<&Reply>, index: usize) -> Option<&Reply> {
    entries(reply).nth(index)?.last()
}

/// The key of a map's pair. NULL past the end.
#[unsafe(no_mangle)]
pub extern "C" fn ruddle_reply_key(reply: Option<&Reply>, index: usize) -> Option<&Reply> {
    if let [key, _] = entries(reply).nth(index)? { Some(key) } else { None }
}

/// Frees a reply that the caller owns, and all its parts. Any thread may call this. Freeing NULL,
/// or a part of a reply, does nothing.
///
/// # Safety
/// No other thread is reading the reply, and none reads it afterwards.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ruddle_reply_free(reply: *mut Reply) {
    // SAFETY: the caller passes null or a live reply.
    if unsafe { reply.as_ref() }.is_some_and(|reply| reply.is_outermost) {
        // SAFETY: `from_frame` made this pointer from a box, and the caller gives it up.
        drop(unsafe { Box::from_raw(reply.cast::<Whole>()) });
    }
}
