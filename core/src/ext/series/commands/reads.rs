//! Reading one series.

use super::ranges::{self, range_syntax};
use super::{Words, read, refusal, replies};
use crate::commands::spec::*;
use crate::commands::{Args, Context, Handler, Outcome};
use crate::ext::series::linking;
use crate::ext::series::value::Series;
use crate::keyspace::values::LargeValue;
use crate::resp::Writer;

pub const ROWS: &[Row<Handler>] = &[
    reader("ts.get", -2, FAST)
        .syntax("key [LATEST]")
        .summary("Gives the last sample of a time series.")
        .run(get),
    reader("ts.range", -4, 0)
        .syntax(range_syntax!("key ", "", ""))
        .summary("Gives the samples between two times, or their aggregates.")
        .run(|cx, args| range(cx, args, false)),
    reader("ts.revrange", -4, 0)
        .syntax(range_syntax!("key ", "", ""))
        .summary("As TS.RANGE, with the latest first.")
        .run(|cx, args| range(cx, args, true)),
    reader("ts.info", -2, FAST).syntax("key [DEBUG]").summary("Describes a time series.").run(info),
];

const fn reader(name: &'static str, arity: i32, flags: u32) -> Spec {
    command(name, arity, READONLY | flags).key(1, RO | ACCESS)
}

/// The words of a command that takes a key and at most one more.
fn one_option(args: Args<'_>) -> Outcome<Words<'_>> {
    let words = Words::new(args, 2);
    if words.rest.len() > 1 { Err(words.arity()) } else { Ok(words) }
}

fn get(cx: &mut Context, args: Args) -> Outcome {
    let (words, last) = (one_option(args)?, read(&mut cx.db, args[1])?.samples.last());
    let latest = match words.rest {
        [] => None,
        _ if words.has("LATEST") => linking::latest_of(&mut cx.db, args[1]),
        _ => return Err(refusal("wrong 3rd argument")),
    };
    replies::sample(cx.reply, latest.or(last));
    Ok(())
}

fn range(cx: &mut Context, args: Args, is_reverse: bool) -> Outcome {
    let query = ranges::query(args, 2, is_reverse);
    let wants_latest = query.as_ref().is_ok_and(|query| query.wants_latest);
    let latest = wants_latest.then(|| linking::latest_of(&mut cx.db, args[1])).flatten();
    let series = read(&mut cx.db, args[1])?;
    replies::rows(cx.reply, &query?.run(series, latest)?);
    Ok(())
}

fn info(cx: &mut Context, args: Args) -> Outcome {
    let (is_debug, key) = (one_option(args)?.has("DEBUG"), args[1]);
    let (source, rules) = (linking::source_of(&mut cx.db, key), linking::rules_of(&mut cx.db, key));
    let (series, reply) = (read(&mut cx.db, key)?, &mut *cx.reply);
    let (samples, terms, horizon_ms) = (&series.samples, series.terms, series.horizon_ms());
    let first = samples.first_within(horizon_ms, i64::MAX, false, |_| true);
    reply.map(if is_debug { 16 } else { 14 });
    for (name, number) in [
        ("totalSamples", (samples.len() - samples.count_before(horizon_ms)) as i64),
        ("memoryUsage", (size_of::<Series>() + series.heap_bytes()) as i64),
        ("firstTimestamp", first.map_or(0, |first| first.time_ms)),
        ("lastTimestamp", samples.last().map_or(0, |last| last.time_ms)),
        ("retentionTime", terms.retention_ms),
        ("chunkCount", samples.blocks().len() as i64 + 1),
        ("chunkSize", terms.chunk_bytes),
    ] {
        reply.status(name);
        reply.int(number);
    }
    reply.status("chunkType");
    reply.status(if terms.is_compressed { "compressed" } else { "uncompressed" });
    reply.status("duplicatePolicy");
    match terms.policy {
        Some(policy) => reply.status(policy.name()),
        None => reply.null(),
    }
    reply.status("labels");
    replies::labels(
        reply,
        series.card.labels().iter().map(|[name, value]| (&**name, Some(&**value))),
    );
    reply.status("sourceKey");
    reply.bulk_or_null(source.map(|(source, _)| source));
    reply.status("rules");
    replies::named(reply, rules.len());
    for rule in rules {
        replies::name(reply, &rule.target, 3);
        reply.int(rule.grid.step_ms);
        reply.status(rule.fold.aggregator.name());
        reply.int(rule.grid.origin_ms);
    }
    reply.status("ignoreMaxTimeDiff");
    reply.int(terms.ignored_ms);
    reply.status("ignoreMaxValDiff");
    reply.double(terms.ignored_change);
    if is_debug {
        reply.status("keySelfName");
        reply.bulk(key);
        reply.status("Chunks");
        describe_chunks(reply, series);
    }
    Ok(())
}

fn describe_chunks(reply: &mut Writer, Series { samples, .. }: &Series) {
    let (blocks, times) = (samples.blocks(), &samples.tail().times);
    let ends = [times.first(), times.last()].map(|end| end.map_or(-1, |ms| *ms));
    let packed = blocks.iter().map(|it| ([it.first_ms, it.last_ms], it.len(), it.heap_bytes()));
    reply.array(blocks.len() + 1);
    for ([first_ms, last_ms], count, bytes) in
        packed.chain([(ends, times.len(), samples.tail_bytes())])
    {
        reply.map(5);
        let names = ["startTimestamp", "endTimestamp", "samples", "size"];
        for (name, number) in names.into_iter().zip([first_ms, last_ms, count as i64, bytes as i64])
        {
            reply.status(name);
            reply.int(number);
        }
        reply.status("bytesPerSample");
        reply.double(bytes as f64 / count.max(1) as f64);
    }
}
