//! Changing the inside of a list.

use super::pushes::grown_len;
use super::{directed_count, or_unlimited, parse_end, position};
use crate::commands::args::{index_range, int};
use crate::commands::spec::*;
use crate::commands::{Args, Context, Error, Handler, Outcome};
use crate::config::EventClass;
use crate::keyspace::values::list::ListMut;
use crate::types::list::End;

pub const ROWS: &[Row<Handler>] = &[
    command("lset", 4, WRITE | DENY_OOM)
        .syntax("key index:int element")
        .summary("Replaces the element of a list at an index.")
        .key(1, RW | UPDATE)
        .run(lset),
    command("linsert", 5, WRITE | DENY_OOM)
        .syntax("key (BEFORE|AFTER) pivot element")
        .summary("Adds an element next to the first one that equals the pivot.")
        .key(1, RW | INSERT)
        .run(linsert),
    command("lrem", 4, WRITE)
        .syntax("key count:int element")
        .summary("Removes an element so many times: from the back if negative, everywhere if 0.")
        .key(1, RW | DELETE)
        .run(lrem),
    command("ltrim", 4, WRITE)
        .syntax("key start:int stop:int")
        .summary("Keeps only the elements of a list between two indexes.")
        .key(1, RW | DELETE)
        .run(ltrim),
];

fn lset(cx: &mut Context, args: Args) -> Outcome {
    let mut list = cx.db.edit::<ListMut>(args[1])?.ok_or(Error::NO_SUCH_KEY)?;
    let at = position(int(args[2])?, list.len()).ok_or(Error::fixed("ERR index out of range"))?;
    list.set(at, args[3]);
    list.entry.announce((EventClass::List, "lset"));
    cx.reply.ok();
    Ok(())
}

fn linsert(cx: &mut Context, args: Args) -> Outcome {
    let side = parse_end(args[2], ["BEFORE", "AFTER"])?;
    let Some(mut list) = cx.db.edit::<ListMut>(args[1])? else {
        cx.reply.count(0);
        return Ok(());
    };
    match list.view().find(args[3], End::Front) {
        Some(pivot) => {
            cx.reply.count(grown_len(&list, 1)?);
            list.insert(pivot, side, args[4]);
            list.entry.announce((EventClass::List, "linsert"));
        }
        None => cx.reply.int(-1),
    }
    Ok(())
}

fn lrem(cx: &mut Context, args: Args) -> Outcome {
    let (from, limit) = directed_count(args[2])?;
    let mut removed = 0;
    if let Some(mut list) = cx.db.edit::<ListMut>(args[1])? {
        removed = list.remove_equal(args[3], from, or_unlimited(limit));
        if removed > 0 {
            list.entry.announce((EventClass::List, "lrem"));
        }
    }
    cx.reply.count(removed);
    Ok(())
}

fn ltrim(cx: &mut Context, args: Args) -> Outcome {
    let (start, stop) = (int(args[2])?, int(args[3])?);
    let mut removed = 0;
    if let Some(mut list) = cx.db.edit::<ListMut>(args[1])? {
        let kept = index_range(start, stop, list.len());
        removed = list.len() - kept.len();
        // As in Redis, a trim that removes nothing is still announced, and still trips WATCH.
        list.keep(kept);
        list.entry.announce((EventClass::List, "ltrim"));
    }
    if removed == 0 {
        cx.db.log_nothing_more();
    }
    cx.reply.ok();
    Ok(())
}
