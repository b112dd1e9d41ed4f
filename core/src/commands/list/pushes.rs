//! Adding at the ends.

use crate::commands::spec::*;
use crate::commands::{Args, Context, Error, Handler, Outcome};
use crate::config::EventClass;
use crate::keyspace::Event;
use crate::keyspace::values::MAX_ELEMENTS;
use crate::keyspace::values::list::ListMut;
use crate::types::list::End;

const fn push_command(name: &'static str) -> Spec {
    command(name, -3, WRITE | DENY_OOM | FAST).syntax("key element...").key(1, RW | INSERT)
}

pub const ROWS: &[Row<Handler>] = &[
    push_command("lpush")
        .summary("Adds elements to the front of a list, one by one, and returns its length.")
        .run(|cx, args| push(cx, args, End::Front)),
    push_command("rpush")
        .summary("Adds elements to the back of a list, and returns its length.")
        .run(|cx, args| push(cx, args, End::Back)),
    push_command("lpushx")
        .summary("As LPUSH, but only if the list exists.")
        .run(|cx, args| push_if_exists(cx, args, End::Front)),
    push_command("rpushx")
        .summary("As RPUSH, but only if the list exists.")
        .run(|cx, args| push_if_exists(cx, args, End::Back)),
];

pub fn pushed(end: End) -> Event {
    (EventClass::List, if end == End::Front { "lpush" } else { "rpush" })
}

/// The length that a list would have with `added` more elements, if it may have that many.
#[inline]
pub fn grown_len(list: &ListMut, added: usize) -> Outcome<usize> {
    let len = list.len();
    if added <= MAX_ELEMENTS - len { Ok(len + added) } else { Err(Error::TOO_MANY_ELEMENTS) }
}

/// Pushes, announces it, and returns the new length.
#[inline]
pub fn push_onto(mut list: ListMut, end: End, elements: Args) -> Outcome<usize> {
    let len = grown_len(&list, elements.len())?;
    list.push(end, elements);
    list.entry.announce(pushed(end));
    Ok(len)
}

fn push(cx: &mut Context, args: Args, end: End) -> Outcome {
    cx.reply.count(push_onto(cx.db.edit_or_create(args[1])?, end, &args[2..])?);
    Ok(())
}

fn push_if_exists(cx: &mut Context, args: Args, end: End) -> Outcome {
    let list = cx.db.edit(args[1])?;
    cx.reply.count(list.map_or(Ok(0), |list| push_onto(list, end, &args[2..]))?);
    Ok(())
}
