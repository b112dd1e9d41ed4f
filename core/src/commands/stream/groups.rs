//! XGROUP: managing groups and their consumers.

use super::consumer::Visitor;
use super::effects::log_progress;
use super::{ids, no_group};
use crate::commands::args::{Options, int};
use crate::commands::spec::*;
use crate::commands::{Args, Context, Error, Handler, Outcome};
use crate::keyspace::Db;
use crate::keyspace::values::stream::StreamMut;
use crate::types::stream::{Log, Progress, StreamId};

pub const ROWS: &[Row<Handler>] = &[
    command("xgroup|create", -5, WRITE | DENY_OOM)
        .key(2, RW | INSERT)
        .syntax("key group (id|$) [MKSTREAM] [ENTRIESREAD entries-read:int]")
        .summary("Creates a consumer group that will read what comes after an ID.")
        .run(create),
    command("xgroup|setid", -5, WRITE)
        .key(2, RW | UPDATE)
        .syntax("key group (id|$) [ENTRIESREAD entries-read:int]")
        .summary("Moves a group, so that it will read what comes after an ID.")
        .run(setid),
    command("xgroup|destroy", 4, WRITE)
        .key(2, RW | DELETE)
        .syntax("key group")
        .summary("Deletes a group, with its consumers and its pending list.")
        .run(destroy),
    command("xgroup|createconsumer", 5, WRITE | DENY_OOM)
        .key(2, RW | INSERT)
        .syntax("key group consumer")
        .summary("Adds a consumer to a group.")
        .run(createconsumer),
    command("xgroup|delconsumer", 5, WRITE)
        .key(2, RW | DELETE)
        .syntax("key group consumer")
        .summary("Removes a consumer from a group, and counts the pending entries that it drops.")
        .run(delconsumer),
];

const NO_KEY: Error = Error::fixed(
    "ERR The XGROUP subcommand requires the key to exist. Note that for CREATE you may want to use \
     the MKSTREAM option to create an empty stream automatically.",
);

/// Opens the stream of a request whose group must exist.
fn with_group<'a>(db: &'a mut Db, args: Args) -> Outcome<StreamMut<'a>> {
    let stream = db.edit::<StreamMut>(args[2])?.ok_or(NO_KEY)?;
    stream.get().groups.get(args[3]).ok_or_else(|| no_group(args[2], args[3]))?;
    Ok(stream)
}

/// The options of CREATE and SETID.
struct Placement {
    makes_stream: bool,
    entries_read: Option<i64>,
    is_replayed: bool,
}

impl Placement {
    fn parse(db: &Db, args: Args, is_create: bool) -> Outcome<Self> {
        let (mut makes_stream, mut entries_read) = (false, None);
        let mut options = Options::new(&args[5..]);
        while let Some(option) = options.keyword() {
            match (&*option, options.rest) {
                ("MKSTREAM", _) if is_create => makes_stream = true,
                ("ENTRIESREAD", [_, ..]) => {
                    entries_read = match int(options.value()?)? {
                        -1 => None,
                        count @ 0.. => Some(count),
                        _ => Err(Error::fixed("ERR value for ENTRIESREAD must be positive or -1"))?,
                    };
                }
                _ => return Err(Error::subcommand_syntax(args)),
            }
        }
        Ok(Self { makes_stream, entries_read, is_replayed: db.is_replaying() })
    }

    /// No client can have read more than was added. A replayed count is taken as it was.
    fn at(&self, last_delivered: StreamId, log: &Log) -> Progress {
        let most = if self.is_replayed { i64::MAX } else { log.entries_added };
        Progress { last_delivered, entries_read: self.entries_read.map(|read| read.min(most)) }
    }
}

fn create(cx: &mut Context, args: Args) -> Outcome {
    let (key, name, placement) = (args[2], args[3], Placement::parse(&cx.db, args, true)?);
    let mut stream = cx.db.edit_or_create::<StreamMut>(key)?;
    let is_new = stream.entry.is_new();
    if is_new && !placement.makes_stream {
        return Err(NO_KEY);
    }
    if args.len() > 8 {
        return Err(Error::subcommand_syntax(args));
    }
    let log = &stream.get().log;
    let id = if args[4] == b"$" { log.last_id } else { ids::exact(args[4])? };
    let progress = placement.at(id, log);
    if is_new {
        // The change that makes the empty stream a key.
        stream.open();
    }
    if !stream.housekeep(|stream| stream.groups.create(name, progress)) {
        return Err(Error::fixed("BUSYGROUP Consumer Group name already exists"));
    }
    stream.announce("xgroup-create");
    let more: Args = if is_new { &[b"MKSTREAM"] } else { &[] };
    log_progress(&mut stream, &[b"XGROUP", b"CREATE", key, name], progress, more);
    cx.reply.ok();
    Ok(())
}

fn setid(cx: &mut Context, args: Args) -> Outcome {
    let placement = Placement::parse(&cx.db, args, false)?;
    let mut stream = with_group(&mut cx.db, args)?;
    if args.len() > 7 {
        return Err(Error::subcommand_syntax(args));
    }
    let log = &stream.get().log;
    let id = if args[4] == b"$" { log.last_id } else { ids::inclusive(args[4], 0)? };
    let progress = placement.at(id, log);
    stream.update_group(args[3], |group, _| group.progress = progress);
    stream.announce("xgroup-setid");
    log_progress(&mut stream, &[b"XGROUP", b"SETID", args[2], args[3]], progress, &[]);
    cx.reply.ok();
    Ok(())
}

fn destroy(cx: &mut Context, args: Args) -> Outcome {
    let mut stream = cx.db.edit::<StreamMut>(args[2])?.ok_or(NO_KEY)?;
    let existed = stream.housekeep(|stream| stream.groups.remove(args[3]));
    if existed {
        stream.announce("xgroup-destroy");
        stream.entry.log(args);
        // Those who wait in the group must be told that it is gone.
        stream.entry.wake_waiters();
    }
    cx.reply.flag(existed);
    Ok(())
}

fn createconsumer(cx: &mut Context, args: Args) -> Outcome {
    let mut stream = with_group(&mut cx.db, args)?;
    let visitor = Visitor { key: args[2], group: args[3], consumer: args[4] };
    let group = stream.get().groups.get(visitor.group);
    let is_new = group.and_then(|group| group.consumer_id(visitor.consumer)).is_none();
    if is_new {
        visitor.visit(&mut stream, |_| ());
    }
    cx.reply.flag(is_new);
    Ok(())
}

fn delconsumer(cx: &mut Context, args: Args) -> Outcome {
    let mut stream = with_group(&mut cx.db, args)?;
    let dropped = stream.update_group(args[3], |group, _| group.remove_consumer(args[4])).flatten();
    if dropped.is_some() {
        stream.announce("xgroup-delconsumer");
        stream.entry.log(args);
    }
    cx.reply.count(dropped.unwrap_or(0));
    Ok(())
}
