//! Deleting entries by ID, and what becomes of the groups' references to them.

use super::effects::log_ids;
use super::{ids, read_group};
use crate::commands::args::{Options, count_from};
use crate::commands::spec::*;
use crate::commands::{Args, Context, Error, Handler, Outcome};
use crate::keyspace::values::stream::StreamMut;
use crate::resp::Writer;
use crate::types::stream::{Group, Stream, StreamId};

pub const ROWS: &[Row<Handler>] = &[
    command("xdel", -3, WRITE | FAST)
        .key(1, RW | DELETE)
        .syntax("key id...")
        .summary("Deletes entries from a stream and counts them.")
        .run(xdel),
    command("xdelex", -5, WRITE | FAST)
        .key(1, RW | DELETE)
        .syntax("key [KEEPREF|DELREF|ACKED] IDS numids:count id...")
        .summary("Deletes entries from a stream, with a choice for those that groups still need.")
        .run(xdelex),
    command("xackdel", -6, WRITE | FAST)
        .key(1, RW | UPDATE | DELETE)
        .syntax("key group [KEEPREF|DELREF|ACKED] IDS numids:count id...")
        .summary("Acknowledges a group's pending entries and deletes them from the stream.")
        .run(xackdel),
];

/// What removing an entry does about the groups that have yet to read or to acknowledge it.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum References {
    /// KEEPREF: its ID stays pending.
    #[default]
    Keep,
    /// DELREF: its ID leaves every pending list.
    Delete,
    /// ACKED: the entry is not removed.
    Respect,
}

impl References {
    /// Makes `option` the choice, if it is one of the three and none was made before.
    pub fn accept(choice: &mut Option<Self>, option: &str) -> bool {
        *choice = Some(match (*choice, option) {
            (None, "KEEPREF") => Self::Keep,
            (None, "DELREF") => Self::Delete,
            (None, "ACKED") => Self::Respect,
            _ => return false,
        });
        true
    }
}

/// Acknowledges, in every group, the pending IDs that `select` picks for it.
pub fn release(
    stream: &mut StreamMut,
    key: &[u8],
    select: impl Fn(&Stream, &Group) -> Vec<StreamId>,
) {
    let groups = stream.get().groups.iter().filter(|(_, group)| !group.pending().is_empty());
    let picked = groups.map(|(name, group)| (name, select(stream.get(), group)));
    let picked = picked.filter(|(_, ids)| !ids.is_empty()).map(|(name, ids)| (name.to_vec(), ids));
    for (name, ids) in picked.collect::<Vec<_>>() {
        stream.update_group(&name, |group, _| ids.iter().for_each(|&id| _ = group.acknowledge(id)));
        log_ids(stream, &[b"XACK", key, &name], ids, &[]);
    }
}

/// What became of one ID, as XDELEX and XACKDEL report it.
#[derive(Clone, Copy, PartialEq)]
enum Fate {
    Missing = -1,
    Deleted = 1,
    StillNeeded = 2,
}

fn delete(stream: &mut StreamMut, key: &[u8], ids: &[StreamId], rule: References) -> Vec<Fate> {
    if rule == References::Delete {
        release(stream, key, |_, group| {
            ids.iter().copied().filter(|id| group.pending().contains_key(id)).collect()
        });
    }
    let delete_one = |&id: &StreamId| {
        if rule == References::Respect && stream.get().groups.need(id) {
            Fate::StillNeeded
        } else if stream.get().log.get(id).is_some() {
            stream.log_mut().delete(id);
            Fate::Deleted
        } else {
            Fate::Missing
        }
    };
    let fates: Vec<_> = ids.iter().map(delete_one).collect();
    if fates.contains(&Fate::Deleted) {
        stream.announce("xdel");
        let deleted = ids.iter().zip(&fates).filter(|(_, fate)| **fate == Fate::Deleted);
        log_ids(stream, &[b"XDEL", key], deleted.map(|(id, _)| *id), &[]);
    }
    fates
}

fn xdel(cx: &mut Context, args: Args) -> Outcome {
    let mut fates = Vec::new();
    if let Some(mut stream) = cx.db.edit::<StreamMut>(args[1])? {
        fates = delete(&mut stream, args[1], &parse_ids(&args[2..])?, References::Keep);
    }
    cx.reply.count(fates.iter().filter(|&&fate| fate == Fate::Deleted).count());
    Ok(())
}

fn parse_ids(arguments: Args) -> Outcome<Vec<StreamId>> {
    arguments.iter().map(|argument| ids::exact(argument)).collect()
}

/// Reads `[KEEPREF|DELREF|ACKED] IDS numids id…`, in either order, but not the IDs themselves.
fn parse_options(arguments: Args) -> Outcome<(References, Args)> {
    let (mut options, mut references, mut ids) = (Options::new(arguments), None, None);
    while let Some(option) = options.keyword() {
        if &*option == "IDS" {
            let refusal = Error::fixed("ERR Number of IDs must be a positive integer");
            let count = count_from(options.value()?, 1, refusal)?;
            ids = Some(options.rest.split_off(..count).ok_or(Error::fixed(
                "ERR The `numids` parameter must match the number of arguments",
            ))?);
        } else if !References::accept(&mut references, &option) {
            return Err(Error::SYNTAX);
        }
    }
    Ok((references.unwrap_or_default(), ids.ok_or(Error::SYNTAX)?))
}

fn reply_fates(reply: &mut Writer, fates: impl ExactSizeIterator<Item = Fate>) -> Outcome {
    reply.array(fates.len());
    fates.for_each(|fate| reply.int(fate as i64));
    Ok(())
}

fn xdelex(cx: &mut Context, args: Args) -> Outcome {
    let stream = cx.db.edit::<StreamMut>(args[1])?;
    let (references, ids) = parse_options(&args[2..])?;
    let fates = match stream {
        Some(mut stream) => delete(&mut stream, args[1], &parse_ids(ids)?, references),
        None => vec![Fate::Missing; ids.len()],
    };
    reply_fates(cx.reply, fates.into_iter())
}

fn xackdel(cx: &mut Context, args: Args) -> Outcome {
    let (key, name) = (args[1], args[2]);
    let has_group = read_group(&mut cx.db, key, name)?.is_some();
    let (references, ids) = parse_options(&args[3..])?;
    let Some(mut stream) = cx.db.edit::<StreamMut>(key)?.filter(|_| has_group) else {
        return reply_fates(cx.reply, ids.iter().map(|_| Fate::Missing));
    };
    let mut ids = parse_ids(ids)?;
    let mut was_pending = Vec::with_capacity(ids.len());
    stream.update_group(name, |group, _| {
        ids.retain(|&id| {
            let is_acknowledged = group.acknowledge(id);
            was_pending.push(is_acknowledged);
            is_acknowledged
        });
    });
    log_ids(&mut stream, &[b"XACK", key, name], ids.iter().copied(), &[]);
    let mut fates = delete(&mut stream, key, &ids, references).into_iter();
    let fate = |was_pending: bool| match was_pending.then(|| fates.next()).flatten() {
        None => Fate::Missing,
        Some(Fate::StillNeeded) => Fate::StillNeeded,
        // A pending entry that was gone already counts as deleted.
        Some(Fate::Deleted | Fate::Missing) => Fate::Deleted,
    };
    reply_fates(cx.reply, was_pending.into_iter().map(fate))
}
