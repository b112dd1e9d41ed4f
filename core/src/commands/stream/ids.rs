//! IDs as arguments.

use crate::commands::{Args, Error, Outcome};
use crate::text::parse_unsigned_lenient;
use crate::types::stream::StreamId;

pub const INVALID: Error =
    Error::fixed("ERR Invalid stream ID specified as stream command argument");

/// Leading zeros could make an ID of any length. Redis reads up to this one.
const MAX_ID_BYTES: usize = 127;

/// The milliseconds of an ID, and what follows its dash if it has one.
#[inline]
pub fn split(argument: &[u8]) -> Outcome<(u64, Option<&[u8]>)> {
    if argument.len() > MAX_ID_BYTES {
        return Err(INVALID);
    }
    let mut halves = argument.splitn(2, |&byte| byte == b'-');
    let ms = halves.next().and_then(parse_unsigned_lenient).ok_or(INVALID)?;
    Ok((ms, halves.next()))
}

#[inline]
fn with_default_seq(argument: &[u8], default: u64) -> Outcome<StreamId> {
    let (ms, seq) = split(argument)?;
    Ok(StreamId { ms, seq: seq.map_or(Some(default), parse_unsigned_lenient).ok_or(INVALID)? })
}

/// `ms-seq`, or `ms` for `ms-0`.
#[inline]
pub fn exact(argument: &[u8]) -> Outcome<StreamId> {
    with_default_seq(argument, 0)
}

/// Checks every ID before it gives the first.
pub fn list(arguments: Args) -> Outcome<impl Iterator<Item = StreamId> + Clone> {
    arguments.iter().try_for_each(|argument| exact(argument).map(drop))?;
    Ok(arguments.iter().flat_map(|argument| exact(argument)))
}

/// An ID, or `-` or `+` for the lowest and the highest that there can be.
pub fn inclusive(argument: &[u8], default_seq: u64) -> Outcome<StreamId> {
    match argument {
        b"-" => Ok(StreamId::ZERO),
        b"+" => Ok(StreamId::MAX),
        _ => with_default_seq(argument, default_seq),
    }
}

/// The lowest ID of a range. A `(` in front leaves out the ID that is written.
pub fn range_start(argument: &[u8]) -> Outcome<StreamId> {
    let Some(excluded) = argument.strip_prefix(b"(") else { return inclusive(argument, 0) };
    exact(excluded)?.next().ok_or(Error::fixed("ERR invalid start ID for the interval"))
}

/// The highest ID of a range.
pub fn range_end(argument: &[u8]) -> Outcome<StreamId> {
    let Some(excluded) = argument.strip_prefix(b"(") else { return inclusive(argument, u64::MAX) };
    let end = with_default_seq(excluded, u64::MAX)?.previous();
    end.ok_or(Error::fixed("ERR invalid end ID for the interval"))
}
