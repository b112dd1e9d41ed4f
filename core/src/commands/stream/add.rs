//! Adding entries, and setting the ID that the next one must exceed.

use super::idempotence::{Sender, count_duplicate};
use super::trim::{self, TrimOptions};
use super::{effects, ids, reply};
use crate::commands::args::{Keyword, Options, int};
use crate::commands::spec::*;
use crate::commands::{Args, Context, Error, Handler, Outcome};
use crate::keyspace::values::MAX_ELEMENTS;
use crate::keyspace::values::stream::StreamMut;
use crate::text::IntText;
use crate::types::buffer::total_len;
use crate::types::stream::{Log, MAX_ENTRY_BYTES, StreamId};

pub const ROWS: &[Row<Handler>] = &[
    command("xadd", -5, WRITE | DENY_OOM | FAST)
        .key(1, RW | UPDATE)
        .syntax(
            "key [NOMKSTREAM] [KEEPREF|DELREF|ACKED] [IDMPAUTO pid|IDMP pid iid] \
             [(MAXLEN [=|~] length:int|MINID [=|~] min-id) [LIMIT limit:int]] \
             (*|id) (field value)...",
        )
        .summary("Appends an entry to a stream and returns its ID, trimming the stream if asked.")
        .run(xadd),
    command("xsetid", -3, WRITE | DENY_OOM | FAST)
        .key(1, RW | UPDATE)
        .syntax("key last-id [ENTRIESADDED entries-added:int] [MAXDELETEDID max-deleted-id]")
        .summary("Sets a stream's last ID and its counters, as when it is restored.")
        .run(xsetid),
];

/// How much of a new entry's ID the client chose.
#[derive(Clone, Copy, PartialEq)]
enum NewId {
    Auto,
    Millis(u64),
    Exact(StreamId),
}

impl NewId {
    fn parse(argument: &[u8]) -> Outcome<Self> {
        match ids::split(argument)? {
            (ms, Some(b"*")) => Ok(Self::Millis(ms)),
            _ => ids::exact(argument).map(Self::Exact),
        }
    }

    #[inline]
    fn resolve(self, last: StreamId, now_ms: u64) -> Outcome<StreamId> {
        let next = last.next().ok_or(Error::fixed(
            "ERR The stream has exhausted the last possible ID, unable to add more items",
        ))?;
        let id = match self {
            Self::Auto => next.max(StreamId { ms: now_ms, seq: 0 }),
            Self::Millis(ms) if ms == next.ms => next,
            Self::Millis(ms) => StreamId { ms, seq: 0 },
            Self::Exact(id) => id,
        };
        (id > last).then_some(id).ok_or(Error::fixed(
            "ERR The ID specified in XADD is equal or smaller than the target stream top item",
        ))
    }
}

fn xadd(cx: &mut Context, args: Args) -> Outcome {
    let (key, mut options) = (args[1], Options::new(&args[2..]));
    let (mut trimming, mut may_create, mut sender) = (TrimOptions::default(), true, None);
    let new_id = loop {
        let argument = match options.value() {
            Ok(b"*") | Err(_) => break NewId::Auto,
            Ok(argument) => argument,
        };
        match &*Keyword::new(argument) {
            "NOMKSTREAM" => may_create = false,
            option if Sender::accept(&mut sender, option, &mut options)? => {}
            option if trimming.accept(option, &mut options)? => {}
            _ => break NewId::parse(argument)?,
        }
    };
    let is_replaying = cx.db.is_replaying();
    if sender.is_some() && new_id != NewId::Auto && !is_replaying {
        return Err(Error::fixed(
            "ERR syntax error, IDMP/IDMPAUTO can be used only with auto-generated IDs",
        ));
    }
    let (trimming, fields) = (trimming.finish(&cx.db)?, options.rest);
    if fields.is_empty() || !fields.len().is_multiple_of(2) {
        return Err(Error::arity("xadd"));
    }
    if new_id == NewId::Exact(StreamId::ZERO) {
        return Err(Error::fixed("ERR The ID specified in XADD must be greater than 0-0"));
    }

    let mut stream = cx.db.edit_or_create::<StreamMut>(key)?;
    if stream.entry.is_new() && !may_create {
        cx.reply.null();
        return Ok(());
    }
    let message = sender.map(|sender| sender.message(fields));
    // Redis logs a new message with its ID, and a duplicate as it came.
    if let Some(message) = message.as_ref().filter(|_| new_id == NewId::Auto)
        && let Some(id) = message.find(&stream).or(is_replaying.then_some(StreamId::ZERO))
    {
        count_duplicate(&mut stream);
        reply::id(cx.reply, id);
        return Ok(());
    }
    let log = &stream.get().log;
    let id = new_id.resolve(log.last_id, stream.entry.now_ms())?;
    if total_len(fields) > MAX_ENTRY_BYTES {
        return Err(Error::fixed("ERR Elements are too large to be stored"));
    }
    if log.len() == MAX_ELEMENTS {
        return Err(Error::TOO_MANY_ELEMENTS);
    }
    stream.push(id, fields);
    stream.announce("xadd");

    let id_text = id.text();
    let cut = trimming.map(|trimming| trimming.plan(stream.get())).unwrap_or_default();
    if stream.entry.is_logging() {
        let len = IntText::new(stream.get().log.len() - cut.head);
        // A message can be recorded only while its entry is there.
        let trims = cut.head > 0 && message.is_none();
        let trim: &[&[u8]] = if trims { &[b"MAXLEN", &len] } else { &[] };
        stream.entry.log(&[&[b"XADD", key], trim, &[&id_text], fields].concat());
    }
    if let Some(message) = message {
        message.remember(&mut stream, key, id);
        trim::log_head(&mut stream, key, &cut);
    }
    if let Some(trimming) = trimming {
        trim::apply(&mut stream, key, &cut, trimming.references);
    }
    cx.reply.bulk(&*id_text);
    Ok(())
}

fn xsetid(cx: &mut Context, args: Args) -> Outcome {
    let last_id = ids::exact(args[2])?;
    let (mut entries_added, mut max_deleted_id) = (None, None);
    let mut options = Options::new(&args[3..]);
    while let Some(option) = options.keyword() {
        match &*option {
            "ENTRIESADDED" => match int(options.value()?)? {
                ..0 => return Err(Error::fixed("ERR entries_added must be positive")),
                count => entries_added = Some(count),
            },
            "MAXDELETEDID" => match ids::exact(options.value()?)? {
                id if id > last_id => {
                    return Err(too_small("ID", "the provided max_deleted_entry_id"));
                }
                // From a client, zero means "as it is". From the log it undoes an XDEL that stood
                // for a trim.
                id => max_deleted_id = (id != StreamId::ZERO || cx.db.is_replaying()).then_some(id),
            },
            _ => return Err(Error::SYNTAX),
        }
    }
    let mut stream = cx.db.edit::<StreamMut>(args[1])?.ok_or(Error::NO_SUCH_KEY)?;
    check_counters(&stream.get().log, last_id, entries_added)?;
    stream.housekeep(|stream| {
        let log = &mut stream.log;
        log.last_id = last_id;
        log.entries_added = entries_added.unwrap_or(log.entries_added);
        log.max_deleted_id = max_deleted_id.unwrap_or(log.max_deleted_id);
    });
    stream.announce("xsetid");
    effects::log_counters(&mut stream, args[1]);
    cx.reply.ok();
    Ok(())
}

fn check_counters(log: &Log, last_id: StreamId, entries_added: Option<i64>) -> Outcome {
    if last_id < log.max_deleted_id {
        Err(too_small("ID", "current max_deleted_entry_id"))
    } else if log.last().is_some_and(|last| last_id < last.id) {
        Err(too_small("ID", "the target stream top item"))
    } else if entries_added.is_some_and(|added| added < log.len() as i64) {
        Err(too_small("entries_added", "the target stream length"))
    } else {
        Ok(())
    }
}

fn too_small(what: &str, bound: &str) -> Error {
    Error::new(format!("ERR The {what} specified in XSETID is smaller than {bound}"))
}
