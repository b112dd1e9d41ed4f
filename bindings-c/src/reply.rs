//! Replies, and C's ways to look into them.

use std::ffi::c_char;
use std::ptr;

use ruddle_server::Reply as Answer;

use crate::status::{Failure, Status};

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
    value: Value,
}

enum Value {
    Null,
    Integer(i64),
    Double(f64),
    Boolean(bool),
    /// With a zero byte added, so that C can print it.
    Terminated(Vec<u8>),
    Elements(Vec<Reply>),
    Pairs(Vec<(Reply, Reply)>),
}

impl Reply {
    pub fn new(answer: Answer) -> Result<Self, Failure> {
        use ReplyType::*;
        let terminated = |mut bytes: Vec<u8>| {
            bytes.reserve_exact(1);
            bytes.push(0);
            Value::Terminated(bytes)
        };
        let elements = |items: Vec<Answer>| {
            items.into_iter().map(Self::new).collect::<Result<_, _>>().map(Value::Elements)
        };
        let pair = |(key, value)| Ok::<_, Failure>((Self::new(key)?, Self::new(value)?));
        let (kind, value) = match answer {
            Answer::Null => (RuddleTypeNull, Value::Null),
            Answer::Status(text) => (RuddleTypeStatus, terminated(text)),
            Answer::Error(text) => (RuddleTypeError, terminated(text)),
            Answer::Integer(value) => (RuddleTypeInteger, Value::Integer(value)),
            Answer::Double(value) => (RuddleTypeDouble, Value::Double(value)),
            Answer::Boolean(value) => (RuddleTypeBoolean, Value::Boolean(value)),
            Answer::Bulk(bytes) => (RuddleTypeString, terminated(bytes)),
            Answer::Verbatim(text) => (RuddleTypeVerbatim, terminated(text)),
            Answer::Array(items) => (RuddleTypeArray, elements(items)?),
            Answer::Set(items) => (RuddleTypeSet, elements(items)?),
            Answer::Push(items) => (RuddleTypePush, elements(items)?),
            Answer::Map(pairs) => {
                let pairs = pairs.into_iter().map(pair).collect::<Result<_, _>>()?;
                (RuddleTypeMap, Value::Pairs(pairs))
            }
            other => {
                let message = format!("the reply {other} has no type in C");
                return Err(Failure::new(Status::RuddleUnsupported, message));
            }
        };
        Ok(Self { kind, value })
    }
}

// `Option<&Reply>` and `Option<Box<Reply>>` are guaranteed to be passed as nullable pointers.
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
    let (start, size) = match value(reply) {
        Value::Terminated(bytes) => (bytes.as_ptr().cast(), bytes.len() - 1),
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
    match value(reply) {
        Value::Elements(elements) => elements.len(),
        Value::Pairs(pairs) => pairs.len(),
        _ => 0,
    }
}

/// An element of an array, set or push, or the value of a map's pair. NULL past the end.
#[unsafe(no_mangle)]
pub extern "C" fn ruddle_reply_element(reply: Option<&Reply>, index: usize) -> Option<&Reply> {
    match value(reply) {
        Value::Elements(elements) => elements.get(index),
        Value::Pairs(pairs) => pairs.get(index).map(|(_, value)| value),
        _ => None,
    }
}

/// The key of a map's pair. NULL past the end.
#[unsafe(no_mangle)]
pub extern "C" fn ruddle_reply_key(reply: Option<&Reply>, index: usize) -> Option<&Reply> {
    match value(reply) {
        Value::Pairs(pairs) => pairs.get(index).map(|(key, _)| key),
        _ => None,
    }
}

/// Frees a reply that `ruddle_call` stored, and all its parts. Never pass a part. Any thread may
/// call this, once no other reads the reply. Freeing NULL does nothing.
#[unsafe(no_mangle)]
pub extern "C" fn ruddle_reply_free(reply: Option<Box<Reply>>) {
    drop(reply);
}
