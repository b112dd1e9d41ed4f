//! The commands of arrays, and the arguments and replies that they share.

mod aggregate;
mod grep;
mod reads;
mod writes;

use super::array::MAX_INDEX;
use super::element::Element;
use crate::commands::args::int;
use crate::commands::spec::*;
use crate::commands::{Args, Error, Outcome, Rows};
use crate::resp::Writer;
use crate::text::{IntText, parse_unsigned_lenient};

pub const ROWS: Rows = &[writes::ROWS, reads::ROWS, grep::ROWS, aggregate::ROWS];

const INVALID_INDEX: Error = Error::fixed("ERR invalid array index");

const fn reading(name: &'static str, arity: i32, flags: u32) -> Spec {
    command(name, arity, READONLY | flags).key(1, RO | ACCESS)
}

#[inline]
fn index(argument: &[u8]) -> Outcome<u64> {
    parse_unsigned_lenient(argument).filter(|&index| index <= MAX_INDEX).ok_or(INVALID_INDEX)
}

fn indices(arguments: Args) -> Outcome<Vec<u64>> {
    arguments.iter().map(|argument| index(argument)).collect()
}

fn limit(argument: &[u8]) -> Outcome<u64> {
    match int(argument)? {
        ..=0 => Err(Error::fixed("ERR LIMIT must be positive")),
        limit => Ok(limit as u64),
    }
}

/// RESP's integers have a sign, so a higher number is a big number, or a string.
#[inline]
fn write_unsigned(out: &mut Writer, number: u64) {
    match i64::try_from(number) {
        Ok(number) => out.int(number),
        Err(_) if out.is_resp3() => out.safe_line(b'(', &IntText::new(number)),
        Err(_) => out.bulk_int(number),
    }
}

#[inline]
fn write_element(out: &mut Writer, element: Option<Element>) {
    match element {
        Some(element) => element.with_text(|text| out.bulk(text)),
        None => out.null(),
    }
}

#[inline]
fn write_pair(out: &mut Writer, index: u64, element: Element) {
    out.array(2);
    write_unsigned(out, index);
    write_element(out, Some(element));
}
