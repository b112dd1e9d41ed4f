//! Moving an element from the end of one list to the end of another.

use super::pops::{POPPED_KEY, popped};
use super::pushes::{push_onto, pushed};
use super::{LEFT_RIGHT, TakenElements, parse_end};
use crate::commands::args::timeout_seconds;
use crate::commands::spec::*;
use crate::commands::{Args, Context, Handler, Outcome, Taken, Wait};
use crate::keyspace::values::ValueType;
use crate::keyspace::values::list::ListMut;
use crate::types::list::End;

const fn move_command(name: &'static str, arity: i32, flags: u32) -> Spec {
    command(name, arity, WRITE | DENY_OOM | flags).key(1, POPPED_KEY).key(2, RW | INSERT)
}

pub const ROWS: &[Row<Handler>] = &[
    move_command("lmove", 5, 0)
        .syntax("source:key destination:key (LEFT|RIGHT) (LEFT|RIGHT)")
        .summary("Pops an element from one list, pushes it onto another, and returns it.")
        .run(|cx, args| move_or_null(cx, args, parse_ends(args)?)),
    move_command("rpoplpush", 3, 0)
        .syntax("source:key destination:key")
        .summary("The old way to write LMOVE with RIGHT and LEFT.")
        .run(|cx, args| move_or_null(cx, args, RIGHT_TO_LEFT)),
    move_command("blmove", 6, BLOCKING)
        .syntax("source:key destination:key (LEFT|RIGHT) (LEFT|RIGHT) timeout:float")
        .summary("As LMOVE, but waits if the source is empty.")
        .run(|cx, args| move_or_wait(cx, args, parse_ends(args)?, b"LMOVE")),
    move_command("brpoplpush", 4, BLOCKING)
        .syntax("source:key destination:key timeout:float")
        .summary("The old way to write BLMOVE with RIGHT and LEFT.")
        .run(|cx, args| move_or_wait(cx, args, RIGHT_TO_LEFT, b"RPOPLPUSH")),
];

/// The end to pop from, and the end to push onto.
type Ends = (End, End);

const RIGHT_TO_LEFT: Ends = (End::Back, End::Front);

fn parse_ends(args: Args) -> Outcome<Ends> {
    Ok((parse_end(args[3], LEFT_RIGHT)?, parse_end(args[4], LEFT_RIGHT)?))
}

/// Moves an element and replies with it. False, with no reply, if the source is missing.
fn move_element(cx: &mut Context, args: Args, (from, to): Ends) -> Outcome<bool> {
    let (source, destination) = (args[1], args[2]);
    let Some(mut list) = cx.db.edit::<ListMut>(source)? else { return Ok(false) };
    // Only one key is open at a time, so the element travels as the copy that is in the reply.
    let (start, mut len) = (cx.reply.mark(), 0);
    list.view().for_each(from.range(1, list.len()), from, |element| {
        cx.reply.bulk(element);
        len = element.len();
    });
    let written = cx.reply.since(start);
    let element = &written[written.len() - "\r\n".len() - len..][..len];

    if source == destination {
        list.rotate(from, to, element);
        list.entry.announce(pushed(to));
        list.entry.announce(popped(from));
        return Ok(true);
    }
    drop(list);
    // The push goes first, as it is the half that can fail.
    push_onto(cx.db.edit_or_create(destination)?, to, &[element])?;
    let mut list = cx.db.edit::<ListMut>(source)?.expect("no key expires during a command");
    list.discard(from, 1);
    list.entry.announce(popped(from));
    Ok(true)
}

fn move_or_null(cx: &mut Context, args: Args, ends: Ends) -> Outcome {
    if !move_element(cx, args, ends)? {
        cx.reply.null();
    }
    Ok(())
}

/// `plain_name` is the command that takes the same arguments but for the timeout.
fn move_or_wait(cx: &mut Context, args: Args, ends: Ends, plain_name: &[u8]) -> Outcome {
    let last = args.len() - 1;
    let timeout_ms = timeout_seconds(args[last], cx.db.now_ms())?;
    let source = if cx.may_block { cx.db.edit::<ListMut>(args[1])? } else { None };
    let mut taken = source.map(|list| TakenElements::new(&list, ends.0, 1));
    taken.iter_mut().for_each(|taken| taken.moved_to = Some((args[2].into(), ends.1)));
    match move_element(cx, args, ends)? {
        true if cx.db.is_logging() => cx.db.log(&[&[plain_name], &args[1..last]].concat()),
        true => {}
        false if cx.may_block => {
            cx.wait = Some(Wait::new(args, &args[1..2], ValueType::List, timeout_ms));
        }
        false => cx.reply.null(),
    }
    cx.keep_receipt(taken.map(Taken::Elements));
    Ok(())
}
