//! Asking about items and filters.

use super::NOT_FOUND;
use crate::commands::args::is_keyword;
use crate::commands::spec::*;
use crate::commands::{Args, Context, Error, Handler, Outcome};
use crate::ext::bloom::filter::{Filter, Fingerprint};
use crate::resp::Writer;

pub const ROWS: &[Row<Handler>] = &[
    reader("bf.exists", 3)
        .syntax("key item")
        .summary("Says whether an item may have been added to a Bloom filter.")
        .run(exists),
    reader("bf.mexists", -3)
        .syntax("key item...")
        .summary("Says of each item whether it may have been added to a Bloom filter.")
        .run(mexists),
    reader("bf.card", 2)
        .syntax("key")
        .summary("Returns how many items were new when they were added to a Bloom filter.")
        .run(card),
    reader("bf.info", -2)
        .syntax("key [CAPACITY|SIZE|FILTERS|ITEMS|EXPANSION]")
        .summary("Describes the size and the growth of a Bloom filter.")
        .run(info),
];

const fn reader(name: &'static str, arity: i32) -> Spec {
    command(name, arity, READONLY | FAST).key(1, RO | ACCESS)
}

/// As in RedisBloom, a key of another type has no items, and is no error.
fn exists(cx: &mut Context, args: Args) -> Outcome {
    let filter = cx.db.read::<&Filter>(args[1]).unwrap_or(None);
    for item in &args[2..] {
        cx.reply.boolean(filter.is_some_and(|filter| filter.contains(Fingerprint::of(item))));
    }
    Ok(())
}

fn mexists(cx: &mut Context, args: Args) -> Outcome {
    cx.reply.array(args.len() - 2);
    exists(cx, args)
}

fn card(cx: &mut Context, args: Args) -> Outcome {
    cx.reply.int(cx.db.read::<&Filter>(args[1])?.map_or(0, Filter::items) as i64);
    Ok(())
}

fn info(cx: &mut Context, args: Args) -> Outcome {
    if args.len() > 3 {
        return Err(Error::arity("bf.info"));
    }
    let filter = cx.db.read::<&Filter>(args[1])?.ok_or(NOT_FOUND)?;
    let facts = [
        ("CAPACITY", "Capacity", Some(filter.capacity())),
        ("SIZE", "Size", Some((size_of::<Filter>() + filter.heap_bytes()) as u64)),
        ("FILTERS", "Number of filters", Some(filter.layer_count() as u64)),
        ("ITEMS", "Number of items inserted", Some(filter.items())),
        ("EXPANSION", "Expansion rate", filter.expansion().map(|factor| factor.get().into())),
    ];
    let write = |reply: &mut Writer, value: Option<u64>| match value {
        Some(value) => reply.int(value as i64),
        None => reply.null(),
    };
    let Some(wanted) = args.get(2) else {
        cx.reply.map(facts.len());
        for (_, label, value) in facts {
            cx.reply.status(label);
            write(cx.reply, value);
        }
        return Ok(());
    };
    let fact = facts.into_iter().find(|(keyword, ..)| is_keyword(wanted, keyword));
    let (_, label, value) = fact.ok_or(Error::fixed("Invalid information value"))?;
    if cx.reply.is_resp3() {
        cx.reply.map(1);
        cx.reply.status(label);
    } else {
        cx.reply.array(1);
    }
    write(cx.reply, value);
    Ok(())
}
