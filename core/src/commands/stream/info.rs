//! XINFO: describing a stream, its groups and their consumers.

use super::{no_group, reply};
use crate::commands::args::{int, is_keyword};
use crate::commands::spec::*;
use crate::commands::{Args, Context, Error, Handler, Outcome};
use crate::keyspace::Db;
use crate::resp::Writer;
use crate::types::stream::{Consumer, Group, Log, Progress, Stream, StreamId};

pub const ROWS: &[Row<Handler>] = &[
    info("xinfo|stream", -3)
        .syntax("key [FULL [COUNT count:int]]")
        .summary("Describes a stream; with FULL, down to each consumer's pending entries.")
        .run(stream),
    info("xinfo|groups", 3)
        .syntax("key")
        .summary("Lists a stream's groups, with their places and their lag.")
        .run(groups),
    info("xinfo|consumers", 4)
        .syntax("key group")
        .summary("Lists a group's consumers, with their pending counts and idle times.")
        .run(consumers),
];

/// How many items each list of FULL has, unless COUNT says.
const DEFAULT_COUNT: usize = 10;

const fn info(name: &'static str, arity: i32) -> Spec {
    command(name, arity, READONLY).key(2, RO | ACCESS)
}

fn read<'a>(db: &'a mut Db, key: &[u8]) -> Outcome<&'a Stream> {
    db.read(key)?.ok_or(Error::NO_SUCH_KEY)
}

/// Writes the name of a map's field, ready for its value.
fn field<'a>(out: &'a mut Writer, name: &str) -> &'a mut Writer {
    out.bulk(name);
    out
}

fn stream(cx: &mut Context, args: Args) -> Outcome {
    let now_ms = cx.db.now_ms();
    let (stream, out) = (read(&mut cx.db, args[2])?, &mut *cx.reply);
    let full_count = match &args[3..] {
        [] => None,
        [full] if is_keyword(full, "FULL") => Some(DEFAULT_COUNT),
        [full, option, count] if is_keyword(full, "FULL") && is_keyword(option, "COUNT") => {
            Some(int(count).map(|n| if n < 0 { DEFAULT_COUNT } else { reply::count_or_all(n) })?)
        }
        _ => return Err(Error::subcommand_syntax(args)),
    };
    let Stream { log, groups, .. } = stream;
    if let Some(count) = full_count {
        start_description(out, stream, now_ms, 2);
        reply::each(field(out, "entries"), log.ascending(StreamId::ZERO).take(count), reply::entry);
        field(out, "groups").array(groups.iter().len());
        groups.iter().for_each(|(name, group)| write_full_group(out, name, group, log, count));
        return Ok(());
    }
    start_description(out, stream, now_ms, 3);
    field(out, "groups").count(groups.iter().len());
    for (name, entry) in [("first-entry", log.first()), ("last-entry", log.last())] {
        match entry {
            Some(entry) => reply::entry(field(out, name), entry),
            None => field(out, name).null(),
        }
    }
    Ok(())
}

/// Opens the map of XINFO STREAM, leaving room for `more` fields.
fn start_description(out: &mut Writer, stream: &Stream, now_ms: u64, more: usize) {
    let Stream { log, producers, .. } = stream;
    out.map(13 + more);
    field(out, "length").count(log.len());
    // There is no tree: each chunk is both a key of the index and a node of it.
    field(out, "radix-tree-keys").count(log.chunk_count());
    field(out, "radix-tree-nodes").count(log.chunk_count());
    reply::id(field(out, "last-generated-id"), log.last_id);
    reply::id(field(out, "max-deleted-entry-id"), log.max_deleted_id);
    field(out, "entries-added").int(log.entries_added);
    reply::id(field(out, "recorded-first-entry-id"), log.first_id());
    field(out, "idmp-duration").int(producers.retention().seconds.into());
    field(out, "idmp-maxsize").int(producers.retention().messages.into());
    field(out, "pids-tracked").count(producers.counts(now_ms).count());
    field(out, "iids-tracked").count(producers.counts(now_ms).sum());
    field(out, "iids-added").int(producers.totals().added as i64);
    field(out, "iids-duplicates").int(producers.totals().duplicates as i64);
}

/// Three fields of a group's map.
fn write_progress(out: &mut Writer, progress: Progress, log: &Log) {
    reply::id(field(out, "last-delivered-id"), progress.last_delivered);
    for (name, count) in [("entries-read", progress.entries_read), ("lag", progress.lag(log))] {
        match count {
            Some(count) => field(out, name).int(count),
            None => field(out, name).null(),
        }
    }
}

fn write_full_group(out: &mut Writer, name: &[u8], group: &Group, log: &Log, count: usize) {
    out.map(8);
    field(out, "name").bulk(name);
    write_progress(out, group.progress, log);
    field(out, "pel-count").count(group.pending().len());
    field(out, "nacked-count").count(group.released_count());
    reply::each(
        field(out, "pending"),
        group.pending().iter().take(count),
        |out, (id, delivery)| {
            out.array(4);
            reply::id(out, *id);
            out.bulk(group.owner_name(delivery));
            out.int(delivery.time_ms as i64);
            out.int(delivery.count);
        },
    );
    field(out, "consumers").array(group.consumers().len());
    group.consumers().for_each(|consumer| write_full_consumer(out, consumer, group, count));
}

fn write_full_consumer(out: &mut Writer, consumer: &Consumer, group: &Group, count: usize) {
    out.map(5);
    field(out, "name").bulk(&consumer.name);
    field(out, "seen-time").int(consumer.seen_ms as i64);
    field(out, "active-time").int(consumer.active_ms.map_or(-1, |time| time as i64));
    field(out, "pel-count").count(consumer.pending().len());
    reply::each(field(out, "pending"), consumer.pending().iter().take(count), |out, id| {
        let delivery = group.pending()[id];
        out.array(3);
        reply::id(out, *id);
        out.int(delivery.time_ms as i64);
        out.int(delivery.count);
    });
}

fn groups(cx: &mut Context, args: Args) -> Outcome {
    let (stream, out) = (read(&mut cx.db, args[2])?, &mut *cx.reply);
    out.array(stream.groups.iter().len());
    for (name, group) in stream.groups.iter() {
        out.map(6);
        field(out, "name").bulk(name);
        field(out, "consumers").count(group.consumers().len());
        field(out, "pending").count(group.pending().len());
        write_progress(out, group.progress, &stream.log);
    }
    Ok(())
}

fn consumers(cx: &mut Context, args: Args) -> Outcome {
    let now_ms = cx.db.now_ms();
    let since = |time_ms: u64| now_ms.saturating_sub(time_ms) as i64;
    let (stream, out) = (read(&mut cx.db, args[2])?, &mut *cx.reply);
    let group = stream.groups.get(args[3]).ok_or_else(|| no_group(args[2], args[3]))?;
    out.array(group.consumers().len());
    for consumer in group.consumers() {
        out.map(4);
        field(out, "name").bulk(&consumer.name);
        field(out, "pending").count(consumer.pending().len());
        field(out, "idle").int(since(consumer.seen_ms));
        field(out, "inactive").int(consumer.active_ms.map_or(-1, since));
    }
    Ok(())
}
