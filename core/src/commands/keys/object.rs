//! OBJECT and MEMORY USAGE: how a value is kept.

use crate::commands::args::{Options, int};
use crate::commands::spec::*;
use crate::commands::{Args, Context, Error, Handler, Outcome};

pub const ROWS: &[Row<Handler>] = &[
    object("object|encoding")
        .summary("Returns Redis's name for the form that a value is kept in.")
        .run(encoding),
    object("object|idletime")
        .summary("Returns the seconds since a key was last used.")
        .run(idletime),
    object("object|refcount")
        .summary("Returns 1 for a key that exists: values are never shared.")
        .run(refcount),
    object("object|freq")
        .summary("Returns how often a key is used, on a logarithmic scale. Needs an LFU policy.")
        .run(freq),
];

pub const MEMORY_ROWS: &[Row<Handler>] = &[command("memory|usage", -3, READONLY)
    .syntax("key [SAMPLES count:int]")
    .summary("Returns the bytes that a key and its value take. Nothing needs sampling.")
    .key(2, RO)
    .run(memory_usage)];

const fn object(name: &'static str) -> Spec {
    command(name, 3, READONLY).syntax("key").key(2, RO)
}

fn encoding(cx: &mut Context, args: Args) -> Outcome {
    cx.reply.bulk_or_null(cx.db.inspect(args[2]).map(|record| record.encoding()));
    Ok(())
}

fn idletime(cx: &mut Context, args: Args) -> Outcome {
    match cx.db.inspect(args[2]).map(|record| record.access()) {
        Some(_) if cx.db.counts_uses() => return Err(untracked("selected, idle time")),
        Some(access) => cx.reply.int(cx.db.idle_seconds(access).into()),
        None => cx.reply.null(),
    }
    Ok(())
}

fn refcount(cx: &mut Context, args: Args) -> Outcome {
    match cx.db.inspect(args[2]) {
        Some(_) => cx.reply.int(1),
        None => cx.reply.null(),
    }
    Ok(())
}

fn memory_usage(cx: &mut Context, args: Args) -> Outcome {
    let mut options = Options::new(&args[3..]);
    while let Some(option) = options.keyword() {
        if &*option != "SAMPLES" || int(options.value()?)? < 0 {
            return Err(Error::SYNTAX);
        }
    }
    match cx.db.peek(args[2]) {
        Some(record) => cx.reply.count(record.heap_bytes()),
        None => cx.reply.null(),
    }
    Ok(())
}

fn freq(cx: &mut Context, args: Args) -> Outcome {
    match cx.db.inspect(args[2]).map(|record| record.access()) {
        Some(access) if cx.db.counts_uses() => cx.reply.int(cx.db.frequency(access).into()),
        Some(_) => return Err(untracked("not selected, access frequency")),
        None => cx.reply.null(),
    }
    Ok(())
}

fn untracked(what: &str) -> Error {
    Error::new(format!(
        "ERR An LFU maxmemory policy is {what} not tracked. Please note that when switching between \
         policies at runtime LRU and LFU data will take some time to adjust."
    ))
}
