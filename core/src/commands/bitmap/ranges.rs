//! Counting and finding bits in a range.

use std::ops::Range;

use crate::commands::args::{Keyword, int};
use crate::commands::spec::*;
use crate::commands::{Args, Context, Error, Handler, Outcome};
use crate::keyspace::values::string::Str;
use crate::types::bits;

pub const ROWS: &[Row<Handler>] = &[
    command("bitcount", -2, READONLY)
        .syntax("key [start:int end:int [BYTE|BIT]]")
        .summary("Counts the set bits in a string, or in a range of its bytes or bits.")
        .key(1, RO | ACCESS)
        .run(bitcount),
    command("bitpos", -3, READONLY)
        .syntax("key bit:int [start:int [end:int [BYTE|BIT]]]")
        .summary("Finds the first set or clear bit in a string, or in a range of it.")
        .key(1, RO | ACCESS)
        .run(bitpos),
];

/// An inclusive range of bytes or bits. Negative ends count from the back.
struct Span {
    start: i64,
    end: i64,
    unit_bits: u64,
}

impl Span {
    const ALL: Self = Self { start: 0, end: -1, unit_bits: 8 };

    /// As with GETRANGE, a span that ends before the string begins still has the first unit.
    fn offsets(&self, bytes: &[u8]) -> Range<u64> {
        let len = bytes.len() as u64 * 8 / self.unit_bits;
        let resolve = |index| u64::try_from(index).unwrap_or(len.saturating_add_signed(index));
        let end = len.min(resolve(self.end) + 1);
        resolve(self.start).min(end) * self.unit_bits..end * self.unit_bits
    }
}

fn unit_bits(argument: &[u8]) -> Outcome<u64> {
    match &*Keyword::new(argument) {
        "BIT" => Ok(1),
        "BYTE" => Ok(8),
        _ => Err(Error::SYNTAX),
    }
}

fn bitcount(cx: &mut Context, args: Args) -> Outcome {
    let span = match args[2..] {
        [] => Span::ALL,
        [start, end] => Span { start: int(start)?, end: int(end)?, ..Span::ALL },
        [start, end, unit] => {
            Span { start: int(start)?, end: int(end)?, unit_bits: unit_bits(unit)? }
        }
        _ => return Err(Error::SYNTAX),
    };
    let is_backwards = span.start < 0 && span.end < span.start;
    let count = match cx.db.read::<Str>(args[1])? {
        Some(Str(bytes)) if !is_backwards => bits::count_ones(bytes, span.offsets(bytes)),
        _ => 0,
    };
    cx.reply.int(count as i64);
    Ok(())
}

fn bitpos(cx: &mut Context, args: Args) -> Outcome {
    let bit = match int(args[2])? {
        0 => false,
        1 => true,
        _ => return Err(Error::fixed("ERR The bit argument must be 1 or 0.")),
    };
    let span = match args[3..] {
        [] => Span::ALL,
        [start] => Span { start: int(start)?, ..Span::ALL },
        [start, end] => Span { start: int(start)?, end: int(end)?, ..Span::ALL },
        [start, end, unit] => {
            Span { start: int(start)?, unit_bits: unit_bits(unit)?, end: int(end)? }
        }
        _ => return Err(Error::SYNTAX),
    };
    let position = match cx.db.read::<Str>(args[1])? {
        None => (!bit).then_some(0),
        Some(Str(bytes)) => {
            let offsets = span.offsets(bytes);
            // A search with no end runs on into the zeros that follow the string.
            let is_open = args.len() < 5 && !offsets.is_empty();
            let beyond = (is_open && !bit).then_some(offsets.end);
            bits::find(bytes, offsets, bit).or(beyond)
        }
    };
    cx.reply.int(position.map_or(-1, |offset| offset as i64));
    Ok(())
}
