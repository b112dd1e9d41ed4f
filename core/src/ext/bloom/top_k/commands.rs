//! The commands of top-k sketches.

use std::cmp::Reverse;

use super::keeper::{TopK, is_decay};
use crate::commands::args::is_keyword;
use crate::commands::spec::*;
use crate::commands::{Args, Context, Error, Handler, Outcome};
use crate::ext::bloom::requests::{adder, describe, maker, reader};
use crate::resp::Writer;
use crate::text::{parse_float, parse_int};
use crate::types::sorting::Sorting;

pub const ROWS: &[Row<Handler>] = &[
    maker("topk.reserve", -3)
        .syntax("key topk:int [width:int depth:int decay:float]")
        .summary("Makes an empty sketch that lists the k most frequent items.")
        .run(reserve),
    adder("topk.add", -3)
        .syntax("key item...")
        .summary(
            "Counts items in a top-k sketch, and returns the item that each drives off the list.",
        )
        .run(add),
    adder("topk.incrby", -4)
        .syntax("key (item increment:int)...")
        .summary(
            "Counts items many times over, and returns the item that each drives off the list.",
        )
        .run(increment),
    reader("topk.query", -3)
        .syntax("key item...")
        .summary("Says of each item whether a top-k sketch lists it.")
        .run(|cx, args| ask(cx, args, |sketch, item, reply| reply.boolean(sketch.is_leader(item)))),
    reader("topk.count", -3)
        .syntax("key item...")
        .summary("Returns the count that a top-k sketch has for each item, which may be too low.")
        .run(|cx, args| ask(cx, args, |sketch, item, reply| reply.int(sketch.count(item).into()))),
    command("topk.list", -2, READONLY)
        .syntax("key [WITHCOUNT]")
        .summary("Returns the items that a top-k sketch lists, the most frequent first.")
        .key(1, RO | ACCESS)
        .run(list),
    reader("topk.info", 2)
        .syntax("key")
        .summary("Returns the k, the width, the depth and the decay of a top-k sketch.")
        .run(info),
];

const MISSING: Error = Error::fixed("TopK: key does not exist");
const MAX_INCREMENT: i64 = 100_000;
/// The spaces are RedisBloom's.
const BAD_INCREMENT: &str = "TopK: increment must be an integer greater or equal to 0                            \
    and smaller or equal to 100,000";

fn reserve(cx: &mut Context, args: Args) -> Outcome {
    let [width, depth, decay] = match args[3..] {
        [] => [&b"8"[..], b"7", b"0.9"],
        [width, depth, decay] => [width, depth, decay],
        _ => return Err(Error::arity("topk.reserve")),
    };
    if cx.db.peek(args[1]).is_some() {
        return Err(Error::fixed("TopK: key already exists"));
    }
    let size = |word, error| {
        let size = parse_int(word).and_then(|size| u32::try_from(size).ok());
        size.filter(|&size| size > 0).ok_or(Error::fixed(error))
    };
    let k = size(args[2], "TopK: invalid k")?;
    let shape = (size(width, "TopK: invalid width")?, size(depth, "TopK: invalid depth")?);
    let decay = parse_float(decay).filter(|&decay| is_decay(decay));
    let decay = decay.ok_or(Error::fixed("TopK: invalid decay value. must be '<= 1' & '> 0'"))?;
    TopK::new(k, shape, decay, cx.db.room())
        .map_err(|cause| cause.or("ERR Insufficient memory to create topk data structure"))?
        .store(&mut cx.db, args[1]);
    cx.reply.ok();
    Ok(())
}

fn add(cx: &mut Context, args: Args) -> Outcome {
    let mut entry = TopK::open(&mut cx.db, args[1])?.ok_or(MISSING)?;
    let sketch = TopK::change(&mut entry);
    cx.reply.array(args.len() - 2);
    args[2..].iter().for_each(|item| cx.reply.bulk_or_null(sketch.add(item, 1)));
    Ok(())
}

/// As in RedisBloom, the items before a bad increment are counted. Its error ends the reply.
fn increment(cx: &mut Context, args: Args) -> Outcome {
    let (pairs, []) = args[2..].as_chunks() else { return Err(Error::arity("topk.incrby")) };
    let mut entry = TopK::open(&mut cx.db, args[1])?.ok_or(MISSING)?;
    let arrivals = |word| parse_int(word).filter(|count| (0..=MAX_INCREMENT).contains(count));
    let bad = pairs.iter().position(|&[_, word]| arrivals(word).is_none());
    cx.reply.array(bad.map_or(pairs.len(), |at| at + 1));
    for &[item, word] in pairs {
        let Some(arrivals) = arrivals(word) else {
            cx.reply.error(BAD_INCREMENT.as_bytes());
            break;
        };
        cx.reply.bulk_or_null(TopK::change(&mut entry).add(item, arrivals as u32));
    }
    Ok(())
}

fn ask(cx: &mut Context, args: Args, answer: fn(&TopK, &[u8], &mut Writer)) -> Outcome {
    let sketch = TopK::read(&mut cx.db, args[1])?.ok_or(MISSING)?;
    cx.reply.array(args.len() - 2);
    args[2..].iter().for_each(|item| answer(sketch, item, cx.reply));
    Ok(())
}

fn list(cx: &mut Context, args: Args) -> Outcome {
    let has_counts = match args[2..] {
        [] => false,
        [word] if is_keyword(word, "WITHCOUNT") => true,
        [_] => return Err(Error::fixed("WITHCOUNT keyword expected")),
        _ => return Err(Error::arity("topk.list")),
    };
    let heap = &TopK::read(&mut cx.db, args[1])?.ok_or(MISSING)?.head.heap;
    let mut leaders: Vec<_> = heap.iter().filter(|leader| leader.count > 0).collect();
    leaders.sort_seldom_by_key(|leader| Reverse(leader.count));
    cx.reply.array(leaders.len() * (1 + usize::from(has_counts)));
    for leader in leaders {
        cx.reply.bulk(leader.item.as_deref().unwrap_or_default());
        if has_counts {
            cx.reply.int(leader.count.into());
        }
    }
    Ok(())
}

fn info(cx: &mut Context, args: Args) -> Outcome {
    let head = &TopK::read(&mut cx.db, args[1])?.ok_or(MISSING)?.head;
    let (width, depth) = (head.shape.0.into(), head.shape.1.into());
    describe(cx.reply, &[("k", head.heap.len() as u64), ("width", width), ("depth", depth)], 1);
    cx.reply.status("decay");
    cx.reply.double(head.decay);
    Ok(())
}
