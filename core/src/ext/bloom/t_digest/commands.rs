//! The commands of t-digests.

use super::centroids::{Centroid, Centroids, Digest, MAX_WEIGHT};
use super::stored::MAX_UNMERGED_WEIGHT;
use crate::commands::args::{is_keyword, to_usize};
use crate::commands::spec::*;
use crate::commands::{Args, Context, Error, Handler, Outcome};
use crate::ext::bloom::requests::{describe, maker, reader};
use crate::resp::Writer;
use crate::text::{parse_float, parse_int};

pub const ROWS: &[Row<Handler>] = &[
    maker("tdigest.create", -2)
        .syntax("key [COMPRESSION compression:int]")
        .summary("Makes an empty t-digest, which estimates the quantiles of the values that it is given.")
        .run(create),
    maker("tdigest.add", -3).syntax("key value:float...").summary("Adds values to a t-digest.").run(add),
    command("tdigest.reset", 2, WRITE | DENY_OOM)
        .syntax("key")
        .summary("Empties a t-digest.")
        .key(1, RW | DELETE)
        .run(reset),
    command("tdigest.merge", -4, WRITE | DENY_OOM)
        .syntax("destination:key numkeys:count source:key... [COMPRESSION compression:int] [OVERRIDE]")
        .summary("Adds the values of some t-digests to another, which is made if it is missing.")
        .key(1, RW | UPDATE)
        .counted_keys(2, 1, RO | ACCESS)
        .run(merge),
    reader("tdigest.min", 2)
        .syntax("key")
        .summary("Returns the least value of a t-digest.")
        .run(|cx, args| estimate(cx, args[1], &|digest| digest.min)),
    reader("tdigest.max", 2)
        .syntax("key")
        .summary("Returns the greatest value of a t-digest.")
        .run(|cx, args| estimate(cx, args[1], &|digest| digest.max)),
    reader("tdigest.quantile", -3)
        .syntax("key quantile:float...")
        .summary("Estimates the value that each share of a t-digest's values lies below.")
        .run(|cx, args| estimate_each(cx, args, quantile, Centroids::quantile)),
    reader("tdigest.cdf", -3)
        .syntax("key value:float...")
        .summary("Estimates the share of a t-digest's values that lies below each value.")
        .run(cdf),
    reader("tdigest.byrank", -3)
        .syntax("key rank:int...")
        .summary("Estimates the value at each rank of a t-digest, from the least.")
        .run(|cx, args| estimate_each(cx, args, rank, |digest, rank| at_rank(digest, rank, false))),
    reader("tdigest.byrevrank", -3)
        .syntax("key rank:int...")
        .summary("Estimates the value at each rank of a t-digest, from the greatest.")
        .run(|cx, args| estimate_each(cx, args, rank, |digest, rank| at_rank(digest, rank, true))),
    reader("tdigest.rank", -3)
        .syntax("key value:float...")
        .summary("Estimates how many of a t-digest's values are below each value.")
        .run(|cx, args| ranks(cx, args, false)),
    reader("tdigest.revrank", -3)
        .syntax("key value:float...")
        .summary("Estimates how many of a t-digest's values are above each value.")
        .run(|cx, args| ranks(cx, args, true)),
    reader("tdigest.trimmed_mean", 4)
        .syntax("key low-quantile:float high-quantile:float")
        .summary("Estimates the mean of a t-digest's values between two quantiles.")
        .run(trimmed_mean),
    reader("tdigest.info", 2)
        .syntax("key")
        .summary("Describes the size and the centroids of a t-digest.")
        .run(info),
];

const DEFAULT_COMPRESSION: u64 = 100;
const MISSING: Error = Error::fixed("ERR T-Digest: key does not exist");
const WRONG_KEYWORD: Error = Error::fixed("ERR T-Digest: wrong keyword");
const OVERFLOW: Error = Error::fixed("ERR T-Digest: overflow detected");

fn error(text: &str) -> Error {
    Error::new(["ERR T-Digest: ", text].concat())
}

fn unparsed(what: &str) -> Error {
    error(&["error parsing ", what].concat())
}

fn number(word: &[u8], what: &str) -> Outcome<f64> {
    parse_float(word).ok_or_else(|| unparsed(what))
}

fn positive(word: &[u8], what: &str) -> Outcome<i64> {
    match parse_int(word).ok_or_else(|| unparsed(what))? {
        ..=0 => Err(error(&[what, " needs to be a positive integer"].concat())),
        number => Ok(number),
    }
}

fn compression(word: &[u8]) -> Outcome<u64> {
    positive(word, "compression parameter").map(|number| number as u64)
}

fn quantile(word: &[u8]) -> Outcome<f64> {
    let share = Some(number(word, "quantile")?).filter(|share| (0.0..=1.0).contains(share));
    share.ok_or_else(|| error("quantile should be in [0,1]"))
}

fn rank(word: &[u8]) -> Outcome<f64> {
    match parse_int(word).ok_or_else(|| unparsed("rank"))? {
        ..0 => Err(error("rank needs to be non negative")),
        rank => Ok(rank as f64),
    }
}

fn create(cx: &mut Context, args: Args) -> Outcome {
    if args.len() != 2 && args.len() != 4 {
        return Err(Error::arity("tdigest.create"));
    } else if Digest::open(&mut cx.db, args[1])?.is_some() {
        return Err(error("key already exists"));
    }
    let compression = match args[2..] {
        [option, word] if is_keyword(option, "COMPRESSION") => compression(word)?,
        [] => DEFAULT_COMPRESSION,
        _ => return Err(WRONG_KEYWORD),
    };
    let digest = Centroids::new(compression, cx.db.room());
    let digest = digest.map_err(|cause| cause.or("ERR T-Digest: allocation failed"))?;
    digest.into_value().store(&mut cx.db, args[1]);
    cx.reply.ok();
    Ok(())
}

fn add(cx: &mut Context, args: Args) -> Outcome {
    let mut entry = Digest::open(&mut cx.db, args[1])?.ok_or(MISSING)?;
    let value = |word: &&[u8]| {
        // Of two zeros, either could be the least, and a replica might take the other.
        let value = Some(number(word, "val parameter")? + 0.0).filter(|value| value.is_finite());
        value.ok_or_else(|| error("val parameter needs to be a finite number"))
    };
    let values = args[2..].iter().map(value).collect::<Outcome<Vec<_>>>()?;
    let digest = &Digest::within(&entry).head;
    if digest.weight + values.len() as f64 >= MAX_WEIGHT {
        return Err(OVERFLOW);
    }
    if digest.merged_by_read().is_some() && !entry.is_replaying() {
        Digest::change(&mut entry).head.merge();
        entry.log(&[b"TDIGEST.CDF", args[1], b"0"]);
        entry.log(args);
    }
    let digest = &mut Digest::change(&mut entry).head;
    values.into_iter().for_each(|mean| digest.add(Centroid { mean, weight: 1.0 }));
    cx.reply.ok();
    Ok(())
}

/// In a replay, this is the merge that [`add`] has logged. It has the same effect on Redis.
fn cdf(cx: &mut Context, args: Args) -> Outcome {
    if cx.db.is_replaying() {
        Digest::change(&mut Digest::open(&mut cx.db, args[1])?.ok_or(MISSING)?).head.merge();
    }
    estimate_each(cx, args, |word| number(word, "cdf"), Centroids::share_below)
}

fn reset(cx: &mut Context, args: Args) -> Outcome {
    let mut entry = Digest::open(&mut cx.db, args[1])?.ok_or(MISSING)?;
    let digest = &mut Digest::change(&mut entry).head;
    *digest = Centroids::empty(digest.compression);
    cx.reply.ok();
    Ok(())
}

/// As in RedisBloom, the result is a new key, without the old one's TTL.
fn merge(cx: &mut Context, args: Args) -> Outcome {
    let (key, too_few) = (args[1], || Error::arity("tdigest.merge"));
    let old = cx.db.peek(key).map(Digest::of).transpose()?.map(|old| old.head.compression);
    let count = to_usize(positive(args[2], "numkeys")?);
    let (keys, options) = args[3..].split_at_checked(count).ok_or_else(too_few)?;
    let find = |keyword| options.iter().position(|word| is_keyword(word, keyword));
    let given = find("COMPRESSION").map(|at| compression(options.get(at + 1).ok_or_else(too_few)?));
    let (given, overrides) = (given.transpose()?, find("OVERRIDE").is_some());
    if !options.is_empty() && given.is_none() && !overrides {
        return Err(WRONG_KEYWORD);
    }
    let (kept, room) = (old.filter(|_| !overrides), cx.db.room());
    let keys = [kept.map(|_| key).as_slice(), keys].concat();
    let (mut sources, mut finest) = (Vec::new(), 0);
    for record in cx.db.read_records(&keys) {
        let source = &Digest::of(record.ok_or(MISSING)?)?.head;
        finest = finest.max(source.compression);
        sources.push(source);
    }
    let mut sum = Centroids::new(given.or(kept).unwrap_or(finest), room)
        .map_err(|cause| cause.or("ERR T-Digest: allocation of destination digest failed"))?;
    for source in sources {
        if sum.weight + source.weight >= MAX_WEIGHT {
            return Err(OVERFLOW);
        }
        sum.merge();
        source.read().iter().for_each(|&centroid| sum.add(centroid));
    }
    if sum.weight >= MAX_UNMERGED_WEIGHT {
        sum.merge();
    }
    sum.into_value().store(&mut cx.db, key);
    cx.reply.ok();
    Ok(())
}

/// Of an empty digest, every estimate is NaN.
fn reply_with(reply: &mut Writer, digest: &Centroids, estimate: &dyn Fn(&Centroids) -> f64) {
    reply.double(if digest.list.is_empty() { f64::NAN } else { estimate(digest) });
}

fn estimate(cx: &mut Context, key: &[u8], estimate: &dyn Fn(&Centroids) -> f64) -> Outcome {
    reply_with(cx.reply, &Digest::read(&mut cx.db, key)?.ok_or(MISSING)?.head, estimate);
    Ok(())
}

fn estimate_each(
    cx: &mut Context,
    args: Args,
    parse: fn(&[u8]) -> Outcome<f64>,
    estimate: fn(&Centroids, f64) -> f64,
) -> Outcome {
    let digest = &Digest::read(&mut cx.db, args[1])?.ok_or(MISSING)?.head;
    cx.reply.array(args.len() - 2);
    for word in &args[2..] {
        let number = parse(word)?;
        reply_with(cx.reply, digest, &|digest| estimate(digest, number));
    }
    Ok(())
}

fn at_rank(digest: &Centroids, rank: f64, is_reversed: bool) -> f64 {
    let (first, beyond, rank_from_least) = match is_reversed {
        true => (digest.max, f64::NEG_INFINITY, digest.weight - rank - 1.0),
        false => (digest.min, f64::INFINITY, rank),
    };
    match rank {
        0.0 => first,
        _ if rank >= digest.weight => beyond,
        _ => digest.quantile(rank_from_least / digest.weight),
    }
}

/// It is -1 for a value beyond the end that is counted from, and -2 in an empty digest.
fn ranks(cx: &mut Context, args: Args, is_reversed: bool) -> Outcome {
    let digest = &Digest::read(&mut cx.db, args[1])?.ok_or(MISSING)?.head;
    cx.reply.array(args.len() - 2);
    for word in &args[2..] {
        let (value, total) = (number(word, "value")?, digest.weight);
        let is_within = (digest.min..=digest.max).contains(&value);
        // Halves are rounded towards the end that is counted from.
        let rank = match is_reversed {
            _ if digest.list.is_empty() => -2.0,
            true if is_within => total - libm::round(digest.share_below(value) * total),
            false if is_within => libm::ceil(digest.share_below(value) * total - 0.5),
            _ if is_reversed == (value < digest.min) => total,
            _ => -1.0,
        };
        cx.reply.int(rank as i64);
    }
    Ok(())
}

fn trimmed_mean(cx: &mut Context, args: Args) -> Outcome {
    let digest = &Digest::read(&mut cx.db, args[1])?.ok_or(MISSING)?.head;
    let (low, high) =
        (number(args[2], "low_cut_percentile")?, number(args[3], "high_cut_percentile")?);
    if low.min(high) < 0.0 || low.max(high) > 1.0 {
        return Err(error("low_cut_percentile and high_cut_percentile should be in [0,1]"));
    } else if low >= high {
        return Err(error("low_cut_percentile should be lower than high_cut_percentile"));
    }
    reply_with(cx.reply, digest, &|digest| digest.trimmed_mean(low, high));
    Ok(())
}

fn info(cx: &mut Context, args: Args) -> Outcome {
    let value = Digest::read(&mut cx.db, args[1])?.ok_or(MISSING)?;
    let (digest, read) = (&value.head, value.head.merged_by_read());
    let (merged, unmerged) = read.map_or(digest.list.split_at(digest.merged), |read| (read, &[]));
    let unmerged_weight: f64 = unmerged.iter().map(|centroid| centroid.weight).sum();
    let facts = [
        ("Compression", digest.compression),
        ("Capacity", digest.capacity() as u64),
        ("Merged nodes", merged.len() as u64),
        ("Unmerged nodes", unmerged.len() as u64),
        ("Merged weight", (digest.weight - unmerged_weight) as u64),
        ("Unmerged weight", unmerged_weight as u64),
        ("Observations", digest.weight as u64),
        ("Total compressions", digest.merges.wrapping_add(read.is_some().into())),
        ("Memory usage", value.size()),
    ];
    describe(cx.reply, &facts, 0);
    Ok(())
}
