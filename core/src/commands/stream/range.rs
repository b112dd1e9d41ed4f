//! Reading entries by their IDs.

use super::{ids, reply};
use crate::commands::args::{Options, int, to_usize};
use crate::commands::spec::*;
use crate::commands::{Args, Context, Error, Handler, Outcome};
use crate::types::stream::Stream;

pub const ROWS: &[Row<Handler>] = &[
    command("xlen", 2, READONLY | FAST)
        .key(1, RO)
        .syntax("key")
        .summary("Returns the number of entries in a stream.")
        .run(xlen),
    command("xrange", -4, READONLY)
        .key(1, RO | ACCESS)
        .syntax("key start end [COUNT count:int]")
        .summary("Returns the entries between two IDs, oldest first.")
        .run(|cx, args| range(cx, args, false)),
    command("xrevrange", -4, READONLY)
        .key(1, RO | ACCESS)
        .syntax("key end start [COUNT count:int]")
        .summary("Returns the entries between two IDs, newest first.")
        .run(|cx, args| range(cx, args, true)),
];

fn xlen(cx: &mut Context, args: Args) -> Outcome {
    cx.reply.count(cx.db.read::<&Stream>(args[1])?.map_or(0, |stream| stream.log.len()));
    Ok(())
}

fn range(cx: &mut Context, args: Args, is_reversed: bool) -> Outcome {
    let (start, end) = if is_reversed { (args[3], args[2]) } else { (args[2], args[3]) };
    let (start, end) = (ids::range_start(start)?, ids::range_end(end)?);
    let (mut options, mut count) = (Options::new(&args[4..]), usize::MAX);
    while let Some(option) = options.keyword() {
        match &*option {
            "COUNT" => count = to_usize(int(options.value()?)?),
            _ => return Err(Error::SYNTAX),
        }
    }
    match cx.db.read::<&Stream>(args[1])? {
        None => cx.reply.array(0),
        Some(_) if count == 0 => cx.reply.null_array(),
        Some(stream) if is_reversed => {
            let entries = stream.log.descending(end).take_while(|entry| entry.id >= start);
            reply::each(cx.reply, entries.take(count), reply::entry);
        }
        Some(stream) => {
            let entries = stream.log.ascending(start).take_while(|entry| entry.id <= end);
            reply::each(cx.reply, entries.take(count), reply::entry);
        }
    }
    Ok(())
}
