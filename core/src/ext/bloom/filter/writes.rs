//! Making filters and adding to them.

use super::layers::{Filter, Plan};
use super::options::{Insertion, default_plan, reservation};
use super::stored::{header, parse_header};
use crate::commands::spec::*;
use crate::commands::{Args, Context, Error, Handler, Outcome};
use crate::ext::bloom::requests::{Accepted, EXISTS, NOT_FOUND, adder, maker};
use crate::ext::bloom::sketch::{NoRoom, Tables};
use crate::keyspace::{Db, Entry};
use crate::text::parse_int;

pub const ROWS: &[Row<Handler>] = &[
    maker("bf.reserve", -4)
        .syntax("key error-rate:float capacity:int [EXPANSION expansion:int|NONSCALING]")
        .summary("Makes an empty Bloom filter for a number of items and a rate of false positives.")
        .run(reserve),
    adder("bf.add", 3)
        .syntax("key item")
        .summary("Adds an item to a Bloom filter, and says whether it is new.")
        .run(add),
    adder("bf.madd", -3)
        .syntax("key item...")
        .summary("Adds items to a Bloom filter, and says of each whether it is new.")
        .run(|cx, args| {
            insert(cx, args, Insertion { plan: Some(default_plan(&cx.db)), items: &args[2..] })
        }),
    adder("bf.insert", -4)
        .syntax(
            "key [CAPACITY capacity:int] [ERROR error-rate:float] [EXPANSION expansion:int] \
             [NOCREATE] [NONSCALING] ITEMS item...",
        )
        .summary("Adds items to a Bloom filter, with options for making it if it is missing.")
        .run(|cx, args| insert(cx, args, Insertion::parse(args, &cx.db)?)),
    command("bf.loadchunk", 4, WRITE | DENY_OOM)
        .syntax("key iterator:int data")
        .summary("Restores a piece of a Bloom filter that BF.SCANDUMP gave.")
        .key(1, RW | UPDATE)
        .run(load_chunk),
];

const BAD_DATA: &str = "ERR received bad data";
pub const IS_SLICED: Error =
    Error::fixed("ERR a Bloom filter of Ruddle 0.1.0 has no chunks: use DUMP and RESTORE");

/// A new filter is logged as the header of an empty one, which neither settings nor a host's
/// logarithm can change. So where Ruddle has logged any other command that makes a filter, that was
/// 0.1.0. It left out the items that its hashing took for known, so the filter must have that
/// hashing, and is logged as it came.
fn create(db: &mut Db, key: &[u8], plan: Plan) -> Outcome {
    let is_sliced = db.is_replaying_ruddle();
    let filter = Filter::new(plan, is_sliced, db.room());
    let filter = filter.map_err(|cause| cause.or("ERR Insufficient memory to create filter"))?;
    if !is_sliced && db.is_logging() {
        db.log(&[b"BF.LOADCHUNK", key, b"1", &header(&filter.head)]);
    }
    filter.store(db, key);
    Ok(())
}

fn reserve(cx: &mut Context, args: Args) -> Outcome {
    let plan = reservation(args, &cx.db)?;
    if Filter::open(&mut cx.db, args[1])?.is_some() {
        return Err(EXISTS);
    }
    create(&mut cx.db, args[1], plan)?;
    cx.reply.ok();
    Ok(())
}

/// Returns whether the item is new. Only then is the key changed.
#[inline]
fn add_to(entry: &mut Entry, item: &[u8]) -> Result<bool, NoRoom> {
    let newcomer = Filter::within(entry).admit(item, || entry.room())?;
    Ok(newcomer.map(|newcomer| Filter::change(entry).insert(newcomer)).is_some())
}

fn refusal(cause: NoRoom) -> Error {
    let is_full = cause == NoRoom::Full;
    cause.or(if is_full {
        "ERR non scaling filter is full"
    } else {
        "ERR problem inserting into filter"
    })
}

fn add(cx: &mut Context, args: Args) -> Outcome {
    let outcome = Filter::open(&mut cx.db, args[1])?.map(|mut entry| add_to(&mut entry, args[2]));
    match outcome {
        Some(Ok(is_new)) => cx.reply.boolean(is_new),
        // Redis passes on an item that it had no room for.
        Some(Err(NoRoom::Full)) if cx.db.is_replaying() => cx.reply.boolean(false),
        Some(Err(cause)) => return Err(refusal(cause)),
        None => {
            let plan = default_plan(&cx.db);
            create(&mut cx.db, args[1], plan)?;
            cx.db.log(args);
            return add(cx, args);
        }
    }
    Ok(())
}

/// An item that is refused has an error in its place, and a full filter ends the reply there.
fn insert(cx: &mut Context, args: Args, Insertion { plan, items }: Insertion) -> Outcome {
    if cx.db.peek(args[1]).is_none() {
        create(&mut cx.db, args[1], plan.ok_or(NOT_FOUND)?)?;
    }
    let mut entry = Filter::open(&mut cx.db, args[1])?.ok_or(NOT_FOUND)?;
    let mut accepted = Accepted::new(&entry, args, items);
    let (start, mut answers) = (cx.reply.mark(), 0);
    for item in items {
        let outcome = add_to(&mut entry, item);
        match outcome {
            Ok(is_new) => cx.reply.boolean(is_new),
            Err(cause) => cx.reply.error(refusal(cause).text()),
        }
        answers += 1;
        match outcome {
            Ok(true) => accepted.push(item),
            Err(NoRoom::Full) => break,
            _ => {}
        }
    }
    cx.reply.insert_at(start, |reply| reply.array(answers));
    accepted.log(&mut entry);
    Ok(())
}

fn load_chunk(cx: &mut Context, args: Args) -> Outcome {
    let end = parse_int(args[2]).ok_or(Error::fixed("ERR Second argument must be numeric"))?;
    let (key, chunk) = (args[1], args[3]);
    cx.reply.ok();
    if end == 1 && cx.db.peek(key).is_none() {
        let head = parse_header(chunk).ok_or(Error::fixed(BAD_DATA))?;
        let lengths: Vec<_> = head.all.iter().map(|layer| layer.bytes).collect();
        let tables = Tables::with_lengths(&lengths, cx.db.room()).map_err(|it| it.or(BAD_DATA))?;
        Filter { head, tables }.store(&mut cx.db, key);
        return Ok(());
    }
    let mut entry = Filter::open(&mut cx.db, key)?.ok_or(NOT_FOUND)?;
    let Filter { head, tables } = Filter::within(&entry);
    if head.sliced.is_some() {
        return Err(IS_SLICED);
    } else if end < chunk.len().max(1) as i64 {
        return Err(Error::fixed(BAD_DATA));
    }
    let place = tables.locate(end - chunk.len() as i64);
    let place = place.ok_or(Error::fixed("ERR invalid offset - no link found"))?;
    if !tables.fits(place, chunk) {
        return Err(Error::fixed("ERR invalid chunk - Too big for current filter"));
    }
    Filter::change(&mut entry).tables.write(place.0, place.1, chunk);
    Ok(())
}
