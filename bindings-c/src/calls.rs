//! Running commands, and receiving messages.

use std::ffi::c_char;
use std::ptr;
use std::time::{Duration, Instant};

use ruddle_server::{Token, read_token};

use crate::arguments;
use crate::connection::Connection;
use crate::reply::Reply;
use crate::status::{Failure, Status, report, report_into};

/// Runs the command whose `argc` words are in `argv`, and waits for it if it blocks. Stores its
/// reply in `*reply`, or NULL on failure. The caller owns the reply, and frees it with
/// `ruddle_reply_free`. The library keeps none of the arguments. Any thread may call this.
///
/// `lengths` gives each word's size in bytes. If it is NULL, the words are C strings.
///
/// A command that Redis would refuse gives `RUDDLE_OK`, and a reply of type `RUDDLE_TYPE_ERROR`.
/// SUBSCRIBE and its kin take effect at once, and give a reply of type `RUDDLE_TYPE_NULL`.
///
/// # Safety
/// Each pointer is NULL or valid, and both arrays have `argc` entries.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ruddle_call(
    connection: *mut Connection,
    argc: usize,
    argv: *const *const c_char,
    lengths: *const usize,
    reply: *mut *mut Reply,
) -> Status {
    let call = || {
        // SAFETY: the caller passes null or an open connection.
        let line = &unsafe { Connection::at(connection) }?.line;
        let run = |words: &[&[u8]]| Ok(line.call_raw(words, Reply::from_frame)?);
        // SAFETY: the caller passes arrays of `argc` entries.
        unsafe { arguments::with_words(argc, argv, lengths, run) }
    };
    // SAFETY: the caller passes null, or a place for a pointer.
    unsafe { report_into(reply, "reply", ptr::null_mut(), call) }
}

/// GET, with no reply to free. Copies the value into the caller's `buffer`, adds no zero byte, and
/// stores its size in `*length`. Any thread may call this.
///
/// A missing key gives `RUDDLE_NOT_FOUND` and a length of 0. A value of more than `capacity` bytes
/// gives `RUDDLE_TOO_SMALL` and its length, and leaves the buffer as it was.
///
/// # Safety
/// Each pointer is NULL or valid, and has as many bytes as its size says.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ruddle_get(
    connection: *mut Connection,
    key: *const c_char,
    key_length: usize,
    buffer: *mut c_char,
    capacity: usize,
    length: *mut usize,
) -> Status {
    let mut size = 0;
    let copy_if_room = |value: Option<&[u8]>| {
        let value = value?;
        if value.len() <= capacity {
            // SAFETY: the buffer has room, and is null only if there is nothing to copy.
            unsafe { ptr::copy_nonoverlapping(value.as_ptr(), buffer.cast(), value.len()) };
        }
        Some(value.len())
    };
    let from_frame = |mut frame: &[u8]| match read_token(&mut frame) {
        Ok(Token::Bulk(value)) => Ok(copy_if_room(Some(value))),
        Ok(Token::Null) => Ok(None),
        other => Err(refusal(other.ok())),
    };
    let status = report(|| {
        // SAFETY: the caller passes null or an open connection, and a key of that length.
        let (connection, key) =
            unsafe { (Connection::at(connection)?, arguments::bytes(key, key_length, "key")?) };
        if length.is_null() {
            return Err(Failure::null("length"));
        } else if buffer.is_null() && capacity > 0 {
            return Err(Failure::null("buffer"));
        }
        let found = match connection.line.lend_string(key, copy_if_room) {
            Some(found) => found,
            None => connection.line.call_raw(&[b"GET", key], from_frame)??,
        };
        size = found.ok_or(Failure::fixed(Status::RuddleNotFound, c"there is no such key"))?;
        if size > capacity {
            return Err(Failure::fixed(Status::RuddleTooSmall, c"the buffer is too small"));
        }
        Ok(())
    });
    if !length.is_null() {
        // SAFETY: `length` is not null, and so is writable.
        unsafe { length.write(size) };
    }
    status
}

/// SET, with no reply to free. The key expires after `ttl_ms` milliseconds, or never if that is 0.
/// The library copies the key and the value. Any thread may call this.
///
/// # Safety
/// Each pointer is NULL or valid, and has as many bytes as its length says.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ruddle_set(
    connection: *mut Connection,
    key: *const c_char,
    key_length: usize,
    value: *const c_char,
    value_length: usize,
    ttl_ms: i64,
) -> Status {
    report(|| {
        // SAFETY: the caller passes null or an open connection.
        let line = &unsafe { Connection::at(connection) }?.line;
        // SAFETY: the caller passes null, or that many bytes.
        let key = unsafe { arguments::bytes(key, key_length, "key") }?;
        // SAFETY: the same.
        let value = unsafe { arguments::bytes(value, value_length, "value") }?;
        let mut digits = itoa::Buffer::new();
        let words: &[&[u8]] = match ttl_ms {
            0 => &[b"SET", key, value],
            _ => &[b"SET", key, value, b"PX", digits.format(ttl_ms).as_bytes()],
        };
        line.call_raw(words, |mut frame| match frame {
            // Under CLIENT REPLY OFF there is no reply.
            b"+OK\r\n" | b"_\r\n" => Ok(()),
            _ => Err(refusal(read_token(&mut frame).ok())),
        })?
    })
}

#[cold]
fn refusal(reply: Option<Token>) -> Failure {
    match reply {
        Some(Token::Error(text)) => {
            Failure::new(Status::RuddleCommandError, String::from_utf8_lossy(text))
        }
        _ => Failure::fixed(Status::RuddleQueued, c"the command is queued, and will reply at EXEC"),
    }
}

/// Waits for a message on the channels that this connection has subscribed to with `ruddle_call`:
/// up to `timeout_ms` milliseconds, or without limit if that is negative. Stores it in `*message`,
/// or NULL on failure, which includes `RUDDLE_TIMED_OUT`. The caller owns the message, and frees it
/// with `ruddle_reply_free`. Any thread may call this, and each message goes to one of them.
///
/// It is a push, as in RESP3: "message" or "smessage", the channel and the payload; "pmessage",
/// the pattern, the channel and the payload; or after CLIENT TRACKING, "invalidate" and the keys.
/// Confirmations of subscriptions are left out.
///
/// # Safety
/// Each pointer is NULL or valid.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ruddle_next_message(
    connection: *mut Connection,
    timeout_ms: i64,
    message: *mut *mut Reply,
) -> Status {
    let receive = || {
        // SAFETY: the caller passes null or an open connection.
        let line = &unsafe { Connection::at(connection) }?.line;
        let timeout = u64::try_from(timeout_ms).map_or(Duration::MAX, Duration::from_millis);
        let keep = |frame: &[u8]| (!is_confirmation(frame)).then(|| Reply::from_frame(frame));
        let started = Instant::now();
        while let Some(push) =
            line.next_push_raw(timeout.saturating_sub(started.elapsed()), keep)?
        {
            if let Some(message) = push {
                return Ok(message);
            }
        }
        Err(Failure::fixed(Status::RuddleTimedOut, c"no message came in time"))
    };
    // SAFETY: the caller passes null, or a place for a pointer.
    unsafe { report_into(message, "message", ptr::null_mut(), receive) }
}

fn is_confirmation(mut frame: &[u8]) -> bool {
    let kind = read_token(&mut frame).and_then(|_| read_token(&mut frame));
    matches!(kind, Ok(Token::Bulk(kind)) if kind.ends_with(b"subscribe"))
}
