//! The commands of count-min sketches.

use super::grid::CountMin;
use crate::commands::args::is_keyword;
use crate::commands::spec::*;
use crate::commands::{Args, Context, Error, Handler, Outcome};
use crate::ext::bloom::requests::{adder, describe, maker, reader};
use crate::text::{IntText, parse_float, parse_int};

pub const ROWS: &[Row<Handler>] = &[
    maker("cms.initbydim", 4)
        .syntax("key width:int depth:int")
        .summary("Makes an empty count-min sketch with rows of counters.")
        .run(|cx, args| create(cx, args, given_shape)),
    maker("cms.initbyprob", 4)
        .syntax("key error:float probability:float")
        .summary("Makes an empty count-min sketch for an error, and a chance of exceeding it.")
        .run(|cx, args| create(cx, args, needed_shape)),
    adder("cms.incrby", -4)
        .syntax("key (item increment:int)...")
        .summary("Counts items in a count-min sketch, and returns their new counts.")
        .run(increment),
    command("cms.merge", -4, WRITE | DENY_OOM)
        .syntax("destination:key numkeys:count source:key... [WEIGHTS weight:int...]")
        .summary("Sets a count-min sketch to the weighted sum of others of its shape.")
        .key(1, RW | UPDATE)
        .counted_keys(2, 1, RO | ACCESS)
        .run(merge),
    reader("cms.query", -3)
        .syntax("key item...")
        .summary("Returns at least the count of each item in a count-min sketch.")
        .run(query),
    reader("cms.info", 2)
        .syntax("key")
        .summary("Returns the width, the depth and the total count of a count-min sketch.")
        .run(info),
];

const MISSING: Error = Error::fixed("CMS: key does not exist");
const NO_MEMORY: &str = "CMS: Insufficient memory to create the key";

fn given_shape(args: Args) -> Outcome<[i64; 2]> {
    let size = |word, error| parse_int(word).filter(|&size| size > 0).ok_or(Error::fixed(error));
    Ok([size(args[2], "CMS: invalid width")?, size(args[3], "CMS: invalid depth")?])
}

fn needed_shape(args: Args) -> Outcome<[i64; 2]> {
    let share = |word, error| {
        parse_float(word).filter(|&share| 0.0 < share && share < 1.0).ok_or(Error::fixed(error))
    };
    let error = share(args[2], "CMS: invalid overestimation value")?;
    // In single precision, as in RedisBloom: sketches merge only if their depths agree.
    let chance = share(args[3], "CMS: invalid prob value")? as f32;
    let depth = libm::log10f(chance) / libm::log10f(0.5);
    Ok([libm::ceil(2.0 / error) as i64, libm::ceilf(depth) as i64])
}

fn create(cx: &mut Context, args: Args, shape: fn(Args) -> Outcome<[i64; 2]>) -> Outcome {
    if cx.db.peek(args[1]).is_some() {
        return Err(Error::fixed("CMS: key already exists"));
    }
    let [width, depth] = shape(args)?;
    if width.checked_mul(depth).is_none_or(|cells| cells == 0 || cells == i64::MAX) {
        return Err(Error::fixed("CMS: invalid init arguments"));
    }
    let narrow = |size: i64| size.try_into().unwrap_or(u32::MAX);
    let sketch = CountMin::new((narrow(width), narrow(depth)), cx.db.room());
    sketch.map_err(|cause| cause.or(NO_MEMORY))?.store(&mut cx.db, args[1]);
    cx.db.log(&[b"CMS.INITBYDIM", args[1], &IntText::new(width), &IntText::new(depth)]);
    cx.reply.ok();
    Ok(())
}

fn increment(cx: &mut Context, args: Args) -> Outcome {
    let (pairs, []) = args[2..].as_chunks() else { return Err(Error::arity("cms.incrby")) };
    let mut entry = CountMin::open(&mut cx.db, args[1])?.ok_or(MISSING)?;
    let amount = |word| {
        let amount = parse_int(word).ok_or(Error::fixed("CMS: Cannot parse number"))?;
        u64::try_from(amount).map_err(|_| Error::fixed("CMS: Number cannot be negative"))
    };
    pairs.iter().try_for_each(|&[_, word]| amount(word).map(drop))?;
    let sketch = CountMin::change(&mut entry);
    cx.reply.array(pairs.len());
    for &[item, word] in pairs {
        match sketch.add(item, amount(word)?) {
            u32::MAX => cx.reply.error(b"CMS: INCRBY overflow"),
            count => cx.reply.int(count.into()),
        }
    }
    Ok(())
}

fn merge(cx: &mut Context, args: Args) -> Outcome {
    let shape = CountMin::of(cx.db.peek(args[1]).ok_or(MISSING)?)?.head.shape;
    let count = parse_int(args[2]).ok_or(Error::fixed("CMS: invalid numkeys"))?;
    let rest = &args[3..];
    let (keys, weights) = match rest.iter().position(|word| is_keyword(word, "WEIGHTS")) {
        _ if count <= 0 => return Err(Error::fixed("CMS: Number of keys must be positive")),
        _ if count == rest.len() as i64 => (rest, &[][..]),
        Some(at) if count == at as i64 && rest.len() == 2 * at + 1 => {
            (&rest[..at], &rest[at + 1..])
        }
        Some(_) => return Err(Error::fixed("CMS: wrong number of keys/weights")),
        None => return Err(Error::fixed("CMS: wrong number of keys")),
    };
    let mut terms = Vec::new();
    for (at, record) in cx.db.read_records(keys).into_iter().enumerate() {
        let weight = weights.get(at).map_or(Some(1), |word| parse_int(word));
        let weight = weight.ok_or(Error::fixed("CMS: invalid weight value"))?;
        let term = CountMin::of(record.ok_or(MISSING)?)?;
        if term.head.shape != shape {
            return Err(Error::fixed("CMS: width/depth is not equal"));
        }
        terms.push((term, weight));
    }
    // It takes the place of as much.
    let mut sum = CountMin::new(shape, usize::MAX).map_err(|cause| cause.or(NO_MEMORY))?;
    sum.set_to_sum(&terms).ok_or(Error::fixed("CMS: MERGE overflow"))?;
    *CountMin::change(&mut CountMin::open(&mut cx.db, args[1])?.ok_or(MISSING)?) = sum;
    cx.reply.ok();
    Ok(())
}

fn query(cx: &mut Context, args: Args) -> Outcome {
    let sketch = CountMin::read(&mut cx.db, args[1])?.ok_or(MISSING)?;
    cx.reply.array(args.len() - 2);
    args[2..].iter().for_each(|item| cx.reply.int(sketch.count(item).into()));
    Ok(())
}

fn info(cx: &mut Context, args: Args) -> Outcome {
    let head = CountMin::read(&mut cx.db, args[1])?.ok_or(MISSING)?.head;
    let (width, depth) = (head.shape.0.into(), head.shape.1.into());
    describe(cx.reply, &[("width", width), ("depth", depth), ("count", head.total)], 0);
    Ok(())
}
