//! The commands of cuckoo filters.

use super::nests::{Cuckoo, Egg, Nests, Plan};
use super::stored::{HEADER_BYTES, header, parse_header};
use crate::commands::args::{Keyword, Options};
use crate::commands::spec::*;
use crate::commands::{Args, Context, Error, Handler, Outcome};
use crate::ext::bloom::requests::*;
use crate::ext::bloom::settings::*;
use crate::ext::bloom::sketch::{NoRoom, Tables};
use crate::keyspace::Db;
use crate::text::{IntText, parse_int};

const INSERT_SYNTAX: &str = "key [CAPACITY capacity:int] [NOCREATE] ITEMS item...";

pub const ROWS: &[Row<Handler>] = &[
    maker("cf.reserve", -3)
        .syntax(
            "key capacity:int [BUCKETSIZE bucket-size:int] [MAXITERATIONS max-iterations:int] \
             [EXPANSION expansion:int]",
        )
        .summary("Makes an empty cuckoo filter for a number of items.")
        .run(reserve),
    adder("cf.add", 3)
        .syntax("key item")
        .summary("Adds an item to a cuckoo filter, even if it is there already.")
        .run(|cx, args| add(cx, args, false)),
    adder("cf.addnx", 3)
        .syntax("key item")
        .summary("Adds an item to a cuckoo filter unless it may be there, and says whether it did.")
        .run(|cx, args| add(cx, args, true)),
    adder("cf.insert", -4)
        .syntax(INSERT_SYNTAX)
        .summary("Adds items to a cuckoo filter, and says of each whether there was room.")
        .run(|cx, args| insert(cx, args, false)),
    adder("cf.insertnx", -4)
        .syntax(INSERT_SYNTAX)
        .summary(
            "Adds the items that a cuckoo filter lacks. Each gets 1, 0, or -1 if there is no room.",
        )
        .run(|cx, args| insert(cx, args, true)),
    command("cf.del", 3, WRITE | FAST)
        .syntax("key item")
        .summary(
            "Removes one copy of an item from a cuckoo filter, and says whether there was one.",
        )
        .key(1, RW | ACCESS | DELETE)
        .run(delete),
    command("cf.compact", 2, WRITE)
        .syntax("key")
        .summary(
            "Moves the items of a cuckoo filter to its older tables, and frees those left empty.",
        )
        .key(1, RW | UPDATE)
        .run(compact),
    command("cf.loadchunk", 4, WRITE | DENY_OOM)
        .syntax("key iterator:int data")
        .summary("Restores a piece of a cuckoo filter that CF.SCANDUMP gave.")
        .key(1, RW | UPDATE)
        .run(load_chunk),
    reader("cf.exists", 3)
        .syntax("key item")
        .summary("Says whether an item may be in a cuckoo filter.")
        .run(exists),
    reader("cf.mexists", -3)
        .syntax("key item...")
        .summary("Says of each item whether it may be in a cuckoo filter.")
        .run(|cx, args| {
            cx.reply.array(args.len() - 2);
            exists(cx, args)
        }),
    reader("cf.count", 3)
        .syntax("key item")
        .summary("Returns at least the number of copies of an item in a cuckoo filter.")
        .run(count),
    reader("cf.info", 2)
        .syntax("key")
        .summary("Describes the size and the growth of a cuckoo filter.")
        .run(info),
    reader("cf.debug", 2)
        .syntax("key")
        .summary("Describes a cuckoo filter in one line.")
        .run(debug),
    reader("cf.scandump", 3)
        .syntax("key iterator:int")
        .summary("Returns the next iterator and a piece of a cuckoo filter, for CF.LOADCHUNK.")
        .run(scan_dump),
];

/// `cf-max-expansions` is looked at only as a request starts. This limits the request itself, since
/// each item searches every table.
const TABLES_IN_ONE_REQUEST: u64 = 1024;
const BAD_CAPACITY: Error = Error::fixed("Bad capacity");
const BAD_POSITION: Error = Error::fixed("Invalid position");

fn default_plan(db: &Db) -> Plan {
    let config = db.config.extension::<BloomConfig>();
    Plan {
        capacity: config.cuckoo_capacity,
        bucket_size: config.cuckoo_bucket_size,
        iterations: config.cuckoo_iterations,
        expansion: config.cuckoo_expansion,
    }
}

fn has_sound_capacity(plan: Plan) -> bool {
    (2 * plan.bucket_size..=*CUCKOO_CAPACITIES.end() as u64).contains(&plan.capacity)
}

/// The plan is logged in full, since the settings may differ where it is replayed.
fn create(db: &mut Db, key: &[u8], plan: Plan) -> Outcome {
    if !has_sound_capacity(plan) {
        return Err(Error::fixed("ERR Could not create filter"));
    }
    let filter = Cuckoo::new(plan, db.room());
    filter.map_err(|cause| cause.or("ERR Insufficient memory to create filter"))?.store(db, key);
    let [capacity, size, moves, factor] =
        [plan.capacity, plan.bucket_size, plan.iterations, plan.expansion].map(IntText::new);
    db.log(&[
        b"CF.RESERVE",
        key,
        &capacity,
        b"BUCKETSIZE",
        &size,
        b"MAXITERATIONS",
        &moves,
        b"EXPANSION",
        &factor,
    ]);
    Ok(())
}

fn reserve(cx: &mut Context, args: Args) -> Outcome {
    let (options, []) = args[3..].as_chunks() else { return Err(Error::arity("cf.reserve")) };
    let capacity = parse_int(args[2]).ok_or(BAD_CAPACITY)? as u64;
    let mut plan = Plan { capacity, ..default_plan(&cx.db) };
    // The first of two that are alike counts.
    for [option, value] in options.iter().rev() {
        let option = &*Keyword::new(option);
        let (field, range) = match option {
            "BUCKETSIZE" => (&mut plan.bucket_size, BUCKET_SIZES),
            "MAXITERATIONS" => (&mut plan.iterations, ITERATIONS),
            "EXPANSION" => (&mut plan.expansion, EXPANSIONS),
            _ if cx.db.is_replaying() => continue,
            _ => return Err(Error::SYNTAX),
        };
        let value =
            parse_int(value).ok_or_else(|| Error::new(format!("Couldn't parse {option}")))?;
        if !range.contains(&value) {
            let (min, max) = range.into_inner();
            return Err(Error::new(format!("{option}: value must be in the range [{min}, {max}]")));
        }
        *field = value as u64;
    }
    if !has_sound_capacity(plan) {
        return Err(Error::fixed("Capacity must be in the range [2 * BUCKETSIZE, 1073741824]"));
    } else if Cuckoo::open(&mut cx.db, args[1])?.is_some() {
        return Err(EXISTS);
    }
    create(&mut cx.db, args[1], plan)?;
    cx.reply.ok();
    Ok(())
}

/// Adds `items`, which end the request, and tells `answer` whether each went in. With a `plan`, a
/// missing filter is made.
fn add_all(
    db: &mut Db,
    args: Args,
    (plan, items): (Option<Plan>, Args),
    is_unique: bool,
    answer: &mut dyn FnMut(Result<bool, NoRoom>),
) -> Outcome {
    let max_tables = db.config.extension::<BloomConfig>().cuckoo_tables;
    if db.peek(args[1]).is_none() {
        create(db, args[1], plan.ok_or(NOT_FOUND)?)?;
    }
    let mut entry = Cuckoo::open(db, args[1])?.ok_or(NOT_FOUND)?;
    if Cuckoo::within(&entry).head.tables >= max_tables && !entry.is_replaying() {
        return Err(Error::fixed("Maximum expansions reached"));
    }
    let mut accepted = Accepted::new(&entry, args, items);
    for item in items {
        let egg = Egg::of(item);
        if is_unique && Cuckoo::within(&entry).find(egg).is_some() {
            answer(Ok(false));
            continue;
        }
        // Finding how much room there is costs more than most insertions.
        let mut outcome = Cuckoo::change(&mut entry).insert(egg, 0);
        let may_grow = Cuckoo::within(&entry).head.tables < max_tables.max(TABLES_IN_ONE_REQUEST);
        if outcome == Err(NoRoom::OverLimit) && (may_grow || entry.is_replaying()) {
            let room = entry.room();
            outcome = Cuckoo::change(&mut entry).insert(egg, room);
        }
        answer(outcome.map(|()| accepted.push(item)).map(|()| true));
    }
    accepted.log(&mut entry);
    drop(entry);
    db.log_nothing_more();
    Ok(())
}

fn add(cx: &mut Context, args: Args, is_unique: bool) -> Outcome {
    let (mut outcome, request) = (Ok(false), (Some(default_plan(&cx.db)), &args[2..]));
    add_all(&mut cx.db, args, request, is_unique, &mut |answer| outcome = answer)?;
    cx.reply.boolean(outcome.map_err(|cause| {
        cause.or(if cause == NoRoom::Full { "Filter is full" } else { "ERR Insufficient memory" })
    })?);
    Ok(())
}

fn insert(cx: &mut Context, args: Args, is_unique: bool) -> Outcome {
    const KEYWORDS: &[(&str, usize)] = &[("ITEMS", 1), ("NOCREATE", 1), ("CAPACITY", 1)];
    let too_few = || Error::arity(if is_unique { "cf.insertnx" } else { "cf.insert" });
    let (mut options, mut plan, mut creates) =
        (Options::new(&args[2..]), default_plan(&cx.db), true);
    loop {
        let mut value = || options.value().map_err(|_| too_few());
        match keyword(value()?, KEYWORDS, cx.db.is_replaying()) {
            "ITEMS" => break,
            "NOCREATE" => creates = false,
            "CAPACITY" => {
                plan.capacity = parse_int(value()?).ok_or(BAD_CAPACITY)? as u64;
                if !has_sound_capacity(plan) && !cx.db.is_replaying() {
                    let text = "Capacity must be in the range [cf-bucket-size * 2, 1073741824]";
                    return Err(Error::fixed(text));
                }
            }
            _ => return Err(Error::fixed("Unknown argument received")),
        }
    }
    if options.rest.is_empty() {
        return Err(too_few());
    }
    let (reply, request) = (&mut *cx.reply, (creates.then_some(plan), options.rest));
    reply.array(options.rest.len());
    add_all(&mut cx.db, args, request, is_unique, &mut |outcome| match reply.is_resp3()
        && !is_unique
    {
        true => reply.boolean(outcome.is_ok()),
        false => reply.int(outcome.map_or(-1, i64::from)),
    })
}

fn delete(cx: &mut Context, args: Args) -> Outcome {
    let entry = Cuckoo::open(&mut cx.db, args[1]).unwrap_or(None);
    let mut entry = entry.ok_or(Error::fixed("Not found"))?;
    let slot = Cuckoo::within(&entry).find(Egg::of(args[2]));
    cx.reply.boolean(slot.map(|slot| Cuckoo::change(&mut entry).remove(slot)).is_some());
    Ok(())
}

fn compact(cx: &mut Context, args: Args) -> Outcome {
    let entry = Cuckoo::open(&mut cx.db, args[1]).unwrap_or(None);
    Cuckoo::change(&mut entry.ok_or(Error::fixed("Cuckoo filter was not found"))?).compact(true);
    cx.reply.ok();
    Ok(())
}

/// As in RedisBloom, a key of another type has no items, and is no error.
fn exists(cx: &mut Context, args: Args) -> Outcome {
    let filter = Cuckoo::read(&mut cx.db, args[1]).unwrap_or(None);
    for item in &args[2..] {
        cx.reply.boolean(filter.and_then(|filter| filter.find(Egg::of(item))).is_some());
    }
    Ok(())
}

fn count(cx: &mut Context, args: Args) -> Outcome {
    let filter = Cuckoo::read(&mut cx.db, args[1]).unwrap_or(None);
    cx.reply.count(filter.map_or(0, |filter| filter.count(Egg::of(args[2]))));
    Ok(())
}

fn info(cx: &mut Context, args: Args) -> Outcome {
    let filter = Cuckoo::read(&mut cx.db, args[1])?.ok_or(NOT_FOUND)?;
    let facts = [
        ("Size", filter.size()),
        ("Number of buckets", filter.head.buckets),
        ("Number of filters", filter.head.tables),
        ("Number of items inserted", filter.head.items),
        ("Number of items deleted", filter.head.deletions),
        ("Bucket size", filter.head.bucket_size),
        ("Expansion rate", filter.head.expansion),
        ("Max iterations", filter.head.iterations),
    ];
    describe(cx.reply, &facts, 0);
    Ok(())
}

fn debug(cx: &mut Context, args: Args) -> Outcome {
    let Nests { buckets, bucket_size, iterations, expansion, tables, items, deletions } =
        Cuckoo::read(&mut cx.db, args[1])?.ok_or(NOT_FOUND)?.head;
    cx.reply.bulk(format!(
        "bktsize:{bucket_size} buckets:{buckets} items:{items} deletes:{deletions} \
         filters:{tables} max_iterations:{iterations} expansion:{expansion}"
    ));
    Ok(())
}

/// As in RedisBloom, a filter without items has no pieces.
fn scan_dump(cx: &mut Context, args: Args) -> Outcome {
    let position = parse_int(args[2]).filter(|&position| position >= 0).ok_or(BAD_POSITION)?;
    let filter = Cuckoo::read(&mut cx.db, args[1])?.ok_or(NOT_FOUND)?;
    let header = header(&filter.head);
    let piece =
        if position == 0 { Some((1, &header[..])) } else { filter.tables.chunk_at(position) };
    let (next, bytes) = piece.filter(|_| filter.head.items > 0).unzip();
    cx.reply.array(2);
    cx.reply.int(next.unwrap_or(0));
    cx.reply.bulk_or_null(bytes);
    Ok(())
}

fn load_chunk(cx: &mut Context, args: Args) -> Outcome {
    const BAD_HEADER: &str = "Couldn't create filter!";
    let (end, chunk) = (parse_int(args[2]).filter(|&end| end != 0).ok_or(BAD_POSITION)?, args[3]);
    cx.reply.ok();
    if end == 1 {
        if Cuckoo::open(&mut cx.db, args[1])?.is_some() {
            return Err(EXISTS);
        } else if chunk.len() != HEADER_BYTES {
            return Err(Error::fixed("Invalid header"));
        }
        let head = parse_header(chunk).ok_or(Error::fixed(BAD_HEADER))?;
        let lengths: Vec<_> = (0..head.tables as usize).map(|at| head.bytes_at(at)).collect();
        let tables =
            Tables::with_lengths(&lengths, cx.db.room()).map_err(|it| it.or(BAD_HEADER))?;
        Cuckoo { head, tables }.store(&mut cx.db, args[1]);
        return Ok(());
    }
    let mut entry = Cuckoo::open(&mut cx.db, args[1])?.ok_or(NOT_FOUND)?;
    let tables = &Cuckoo::within(&entry).tables;
    let place = tables.locate(end.saturating_sub(chunk.len() as i64));
    let place = place.filter(|&place| !chunk.is_empty() && tables.fits(place, chunk));
    let (table, at) = place.ok_or(Error::fixed("Couldn't load chunk!"))?;
    Cuckoo::change(&mut entry).tables.write(table, at, chunk);
    Ok(())
}
