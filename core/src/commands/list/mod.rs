//! List commands.

mod edits;
mod moves;
mod pops;
mod pushes;
mod reads;
mod taken;

pub use taken::TakenElements;

use super::args::{Keyword, int_within, to_usize};
use super::{Error, Outcome};
use crate::types::list::End;

pub const ROWS: super::Rows = &[pushes::ROWS, pops::ROWS, moves::ROWS, reads::ROWS, edits::ROWS];

/// Reads one of two keywords, of which the first means the front.
fn parse_end(argument: &[u8], [front, back]: [&str; 2]) -> Outcome<End> {
    match &*Keyword::new(argument) {
        word if word == front => Ok(End::Front),
        word if word == back => Ok(End::Back),
        _ => Err(Error::SYNTAX),
    }
}

const LEFT_RIGHT: [&str; 2] = ["LEFT", "RIGHT"];

/// The position that an index names among `len` elements. A negative one counts from the back.
fn position(index: i64, len: usize) -> Option<usize> {
    let resolved = if index < 0 { index + len as i64 } else { index };
    usize::try_from(resolved).ok().filter(|&position| position < len)
}

/// Reads a count whose sign chooses the end to start from.
fn directed_count(argument: &[u8]) -> Outcome<(End, usize)> {
    let count = int_within(argument, -i64::MAX..=i64::MAX)?;
    Ok((if count < 0 { End::Back } else { End::Front }, to_usize(count.abs())))
}

/// A count for which zero means no limit.
fn or_unlimited(count: usize) -> usize {
    if count == 0 { usize::MAX } else { count }
}
