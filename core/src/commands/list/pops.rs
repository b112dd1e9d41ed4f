//! Taking from the ends, of one list or of the first among several that has anything.

use super::{LEFT_RIGHT, TakenElements};
use crate::commands::args::{MultiPop, count_from, timeout_seconds};
use crate::commands::spec::*;
use crate::commands::{Args, Context, Error, Handler, Outcome, Taken, Wait};
use crate::config::EventClass;
use crate::keyspace::Event;
use crate::keyspace::values::ValueType;
use crate::keyspace::values::list::ListMut;
use crate::resp::Writer;
use crate::text::IntText;
use crate::types::list::End;

pub const POPPED_KEY: u32 = RW | ACCESS | DELETE;

pub const ROWS: &[Row<Handler>] = &[
    command("lpop", -2, WRITE | FAST)
        .syntax("key [count:int]")
        .summary("Removes and returns the first elements of a list.")
        .key(1, POPPED_KEY)
        .run(|cx, args| pop(cx, args, End::Front)),
    command("rpop", -2, WRITE | FAST)
        .syntax("key [count:int]")
        .summary("Removes and returns the last elements of a list.")
        .key(1, POPPED_KEY)
        .run(|cx, args| pop(cx, args, End::Back)),
    command("lmpop", -4, WRITE)
        .syntax("numkeys:count key... (LEFT|RIGHT) [COUNT count:int]")
        .summary("Pops elements from the first of several lists that has any.")
        .counted_keys(1, 1, POPPED_KEY)
        .run(lmpop),
    command("blpop", -3, WRITE | BLOCKING)
        .syntax("key... timeout:float")
        .summary("Pops the first element of the first list that has one, or waits for one.")
        .keys(1, -2, 1, POPPED_KEY)
        .run(|cx, args| blocking_pop(cx, args, End::Front)),
    command("brpop", -3, WRITE | BLOCKING)
        .syntax("key... timeout:float")
        .summary("Pops the last element of the first list that has one, or waits for one.")
        .keys(1, -2, 1, POPPED_KEY)
        .run(|cx, args| blocking_pop(cx, args, End::Back)),
    command("blmpop", -5, WRITE | BLOCKING)
        .syntax("timeout:float numkeys:count key... (LEFT|RIGHT) [COUNT count:int]")
        .summary("As LMPOP, but waits if all of the lists are empty.")
        .counted_keys(2, 1, POPPED_KEY)
        .run(blmpop),
];

/// The event, whose name is also that of the command.
pub fn popped(end: End) -> Event {
    (EventClass::List, if end == End::Front { "lpop" } else { "rpop" })
}

#[derive(Clone, Copy)]
struct Pop {
    end: End,
    /// With a count, the elements come in an array.
    count: Option<usize>,
}

impl Pop {
    fn of_many(request: &MultiPop) -> Self {
        let end = if request.is_first_end { End::Front } else { End::Back };
        Self { end, count: Some(request.count) }
    }

    /// Moves the elements to the reply, and says how many there were.
    #[inline]
    fn take_from(self, mut list: ListMut, reply: &mut Writer) -> usize {
        let range = self.end.range(self.count.unwrap_or(1), list.len());
        let count = range.len();
        if self.count.is_some() {
            reply.array(count);
        }
        if count > 0 {
            list.view().for_each(range, self.end, |element| reply.bulk(element));
            list.discard(self.end, count);
            list.entry.announce(popped(self.end));
        }
        count
    }

    /// Replies with the first of `keys` that exists and its elements. False if none does.
    fn take_from_first(self, cx: &mut Context, keys: Args, may_block: bool) -> Outcome<bool> {
        for &key in keys {
            let Some(list) = cx.db.edit(key)? else { continue };
            let taken =
                may_block.then(|| TakenElements::new(&list, self.end, self.count.unwrap_or(1)));
            cx.reply.array(2);
            cx.reply.bulk(key);
            let count = IntText::new(self.take_from(list, cx.reply));
            let name: &[u8] = if self.end == End::Front { b"LPOP" } else { b"RPOP" };
            match self.count {
                Some(_) => cx.db.log(&[name, key, &count]),
                None => cx.db.log(&[name, key]),
            }
            cx.keep_receipt(taken.map(Taken::Elements));
            return Ok(true);
        }
        Ok(false)
    }

    fn take_or_wait(self, cx: &mut Context, args: Args, keys: Args, timeout: &[u8]) -> Outcome {
        let timeout_ms = timeout_seconds(timeout, cx.db.now_ms())?;
        match self.take_from_first(cx, keys, cx.may_block)? {
            true => {}
            false if cx.may_block => {
                cx.wait = Some(Wait::new(args, keys, ValueType::List, timeout_ms));
            }
            false => cx.reply.null_array(),
        }
        Ok(())
    }
}

fn pop(cx: &mut Context, args: Args, end: End) -> Outcome {
    let count = match args[2..] {
        [] => None,
        [count] => Some(count_from(count, 0, Error::NOT_POSITIVE)?),
        _ => return Err(Error::arity(popped(end).1)),
    };
    match cx.db.edit(args[1])? {
        Some(list) => _ = Pop { end, count }.take_from(list, cx.reply),
        None if count.is_some() => cx.reply.null_array(),
        None => cx.reply.null(),
    }
    Ok(())
}

fn lmpop(cx: &mut Context, args: Args) -> Outcome {
    let request = MultiPop::parse(&args[1..], LEFT_RIGHT)?;
    if !Pop::of_many(&request).take_from_first(cx, request.keys, false)? {
        cx.reply.null_array();
    }
    Ok(())
}

fn blocking_pop(cx: &mut Context, args: Args, end: End) -> Outcome {
    let last = args.len() - 1;
    Pop { end, count: None }.take_or_wait(cx, args, &args[1..last], args[last])
}

fn blmpop(cx: &mut Context, args: Args) -> Outcome {
    let request = MultiPop::parse(&args[2..], LEFT_RIGHT)?;
    Pop::of_many(&request).take_or_wait(cx, args, request.keys, args[1])
}
