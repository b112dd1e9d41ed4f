//! Asking about items and filters.

use super::layers::{Filter, IS_FIXED, IS_WIDELY_HASHED, Layer};
use super::stored::header;
use super::writes::IS_SLICED;
use crate::commands::args::is_keyword;
use crate::commands::spec::*;
use crate::commands::{Args, Context, Error, Handler, Outcome};
use crate::ext::bloom::requests::{NOT_FOUND, reader};
use crate::resp::Writer;
use crate::text::parse_int;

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
    reader("bf.debug", 2)
        .syntax("key")
        .summary("Describes each layer of a Bloom filter.")
        .run(debug),
    reader("bf.scandump", 3)
        .syntax("key iterator:int")
        .summary("Returns the next iterator and a piece of a Bloom filter, for BF.LOADCHUNK.")
        .run(scan_dump),
];

/// As in RedisBloom, a key of another type has no items, and is no error.
fn exists(cx: &mut Context, args: Args) -> Outcome {
    let filter = Filter::read(&mut cx.db, args[1]).unwrap_or(None);
    for item in &args[2..] {
        cx.reply.boolean(filter.is_some_and(|filter| filter.contains(item)));
    }
    Ok(())
}

fn mexists(cx: &mut Context, args: Args) -> Outcome {
    cx.reply.array(args.len() - 2);
    exists(cx, args)
}

fn card(cx: &mut Context, args: Args) -> Outcome {
    cx.reply.int(Filter::read(&mut cx.db, args[1])?.map_or(0, |filter| filter.head.items()) as i64);
    Ok(())
}

fn info(cx: &mut Context, args: Args) -> Outcome {
    if args.len() > 3 {
        return Err(Error::arity("bf.info"));
    }
    let filter = Filter::read(&mut cx.db, args[1])?.ok_or(NOT_FOUND)?;
    let head = &filter.head;
    let expansion = (head.options & IS_FIXED == 0).then_some(head.expansion.into());
    let facts = [
        ("CAPACITY", "Capacity", Some(head.capacity())),
        ("SIZE", "Size", Some(filter.size())),
        ("FILTERS", "Number of filters", Some(head.all.len() as u64)),
        ("ITEMS", "Number of items inserted", Some(head.items())),
        ("EXPANSION", "Expansion rate", expansion),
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

fn debug(cx: &mut Context, args: Args) -> Outcome {
    let head = &Filter::read(&mut cx.db, args[1])?.ok_or(NOT_FOUND)?.head;
    let width = if head.options & IS_WIDELY_HASHED == 0 { 32 } else { 64 };
    cx.reply.array(1 + head.all.len());
    cx.reply.bulk(format!("size:{}", head.items()));
    for &Layer { bytes, hashes, capacity, items, error_rate, .. } in &head.all {
        let (bits, rate) = (bytes * 8, six_digits(error_rate));
        cx.reply.bulk(format!(
            "bytes:{bytes} bits:{bits} hashes:{hashes} hashwidth:{width} capacity:{capacity} \
             size:{items} ratio:{rate}"
        ));
    }
    Ok(())
}

/// As C's `%g` prints a number below 1.
fn six_digits(rate: f64) -> String {
    let text = format!("{rate:.5e}");
    let rounded = |text: &str| text.parse().unwrap_or(rate);
    match text.split_once("e-").filter(|_| rounded(&text) < 1e-4) {
        Some((digits, exponent)) => format!("{}e-{exponent:0>2}", rounded(digits)),
        None => rounded(&text).to_string(),
    }
}

fn scan_dump(cx: &mut Context, args: Args) -> Outcome {
    let filter = Filter::read(&mut cx.db, args[1])?.ok_or(NOT_FOUND)?;
    let position = parse_int(args[2]).ok_or(Error::fixed("Second argument must be numeric"))?;
    if filter.head.sliced.is_some() {
        return Err(IS_SLICED);
    }
    let header = (position == 0).then(|| header(&filter.head));
    let piece = header.as_deref().map(|header| (1, header)).or(filter.tables.chunk_at(position));
    let (next, bytes) = piece.unwrap_or_default();
    cx.reply.array(2);
    cx.reply.int(next);
    cx.reply.bulk(bytes);
    Ok(())
}
