//! Giving a value another name or database. Its deadline goes with it.

use super::database_index;
use crate::commands::args::Options;
use crate::commands::copying::ensure_memory_to_copy;
use crate::commands::spec::*;
use crate::commands::{Args, Context, Error, Handler, Outcome};
use crate::config::EventClass::Generic;
use crate::formats::rdb::write::payload;
use crate::keyspace::values::{Large, Record};
use crate::keyspace::{Db, OVERWRITTEN, TYPE_CHANGED};
use crate::text::IntText;

pub const ROWS: &[Row<Handler>] = &[
    command("rename", 3, WRITE)
        .syntax("key newkey:key")
        .summary("Renames a key, replacing any with the new name.")
        .key(1, RW | ACCESS | DELETE)
        .key(2, OW | UPDATE)
        .run(|cx, args| rename(cx, args, true).map(|_| cx.reply.ok())),
    command("renamenx", 3, WRITE | FAST)
        .syntax("key newkey:key")
        .summary("Renames a key unless the new name is taken.")
        .key(1, RW | ACCESS | DELETE)
        .key(2, OW | INSERT)
        .run(|cx, args| rename(cx, args, false).map(|renamed| cx.reply.flag(renamed))),
    command("copy", -3, WRITE | DENY_OOM)
        .syntax("source:key destination:key [DB db:int] [REPLACE]")
        .summary("Copies a key, within a database or to another.")
        .key(1, RO | ACCESS)
        .key(2, OW | UPDATE)
        .run(copy),
    command("move", 3, WRITE | FAST)
        .syntax("key db:int")
        .summary("Moves a key to another database, unless that has one of its name.")
        .key(1, RW | ACCESS | UPDATE)
        .run(move_key),
];

const SAME_OBJECT: Error = Error::fixed("ERR source and destination objects are the same");

/// Stores `record` under `key`. As in Redis the key is announced as new even if it replaces one,
/// and the replacement only after the command's own `events`.
pub fn put_as(db: &mut Db, mut record: Record, key: &[u8], events: &[(&'static str, &[u8])]) {
    let (old_type, new_type) = (db.discard(key), record.value_type());
    record.set_key(key);
    db.put(record);
    events.iter().for_each(|(event, key)| db.announce((Generic, event), key));
    if let Some(old_type) = old_type {
        db.announce(OVERWRITTEN, key);
        if old_type != new_type {
            db.announce(TYPE_CHANGED, key);
        }
    }
}

fn rename(cx: &mut Context, args: Args, replaces: bool) -> Outcome<bool> {
    let (from, to) = (args[1], args[2]);
    cx.db.peek(from).ok_or(Error::NO_SUCH_KEY)?;
    if from == to || !replaces && cx.db.peek(to).is_some() {
        return Ok(false);
    }
    let record = cx.db.take(from).ok_or(Error::NO_SUCH_KEY)?;
    let follow = match record.as_boxed() {
        Some(Large::Extension(held)) => held.value.after_rename(),
        _ => None,
    };
    put_as(&mut cx.db, record, to, &[("rename_from", from), ("rename_to", to)]);
    follow.inspect(|follow| follow(&mut cx.db, from, to));
    Ok(true)
}

fn copy(cx: &mut Context, args: Args) -> Outcome {
    let (from, to, mut target, mut replaces) = (args[1], args[2], cx.db.index(), false);
    let mut options = Options::new(&args[3..]);
    while let Some(option) = options.keyword() {
        match &*option {
            "REPLACE" => replaces = true,
            "DB" => target = database_index(options.value()?, cx.db.config)?,
            _ => return Err(Error::SYNTAX),
        }
    }
    if from == to && target == cx.db.index() {
        return Err(SAME_OBJECT);
    }
    let is_free = replaces || cx.db.other(target).peek(to).is_none();
    if is_free {
        ensure_memory_to_copy(&mut cx.db, from)?;
    }
    let copy = cx.db.read_record(from).filter(|_| is_free);
    if let Some(Large::Extension(held)) = copy.and_then(Record::as_boxed)
        && !held.value.allows_copy()
    {
        return Err(Error::fixed("ERR not supported for this module key"));
    }
    let copy = copy.cloned();
    cx.reply.flag(copy.is_some());
    if let Some(mut record) = copy {
        let db = &mut cx.db.other(target);
        let mut is_whole = false;
        if let Some(Large::Extension(held)) = record.as_boxed_mut() {
            held.value.after_copy();
            is_whole = held.value.logs_copy_whole();
        }
        let bytes =
            (is_whole && db.is_logging()).then(|| payload(&record, db.config.storage.compresses));
        let deadline = IntText::new(record.deadline().unwrap_or(0));
        put_as(db, record, to, &[("copy_to", to)]);
        if let Some(bytes) = bytes {
            db.log(&[b"RESTORE", to, &deadline, &bytes, b"REPLACE", b"ABSTTL"]);
        }
    }
    Ok(())
}

fn move_key(cx: &mut Context, args: Args) -> Outcome {
    if cx.db.config.is_cluster_node() {
        return Err(Error::fixed("ERR MOVE is not allowed in cluster mode"));
    }
    let (key, target) = (args[1], database_index(args[2], cx.db.config)?);
    if target == cx.db.index() {
        return Err(SAME_OBJECT);
    }
    let is_free = cx.db.other(target).peek(key).is_none();
    let moved = if is_free { cx.db.take(key) } else { None };
    cx.reply.flag(moved.is_some());
    if let Some(record) = moved {
        cx.db.other(target).put(record);
        cx.db.announce((Generic, "move_from"), key);
        cx.db.other(target).announce((Generic, "move_to"), key);
    }
    Ok(())
}
