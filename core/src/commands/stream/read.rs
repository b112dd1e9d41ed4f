//! Following streams, alone or in a group, and waiting for them.

use std::ops::Bound::{Excluded, Unbounded};

use super::consumer::{Visit, Visitor};
use super::{TakenEntries, ids, no_key_or_group, read_group, reply};
use crate::commands::args::{Keyword, Options, int, timeout_millis};
use crate::commands::spec::*;
use crate::commands::{Args, Context, Error, Handler, Outcome, Taken, Wait};
use crate::keyspace::values::ValueType;
use crate::keyspace::values::stream::StreamMut;
use crate::resp::Writer;
use crate::text::parse_int;
use crate::types::stream::{Log, Stream, StreamId};

pub const ROWS: &[Row<Handler>] = &[
    command("xread", -4, READONLY | BLOCKING)
        .key_spec(KeyStart::After("STREAMS", 1), FIRST_HALF, RO | ACCESS)
        .syntax("[COUNT count:int] [BLOCK milliseconds:int] STREAMS key... id...")
        .summary("Returns the entries after an ID in each of some streams, or waits for one.")
        .run(xread),
    command("xreadgroup", -7, WRITE | BLOCKING)
        .key_spec(KeyStart::After("STREAMS", 4), FIRST_HALF, RO | ACCESS)
        .key_finder(xreadgroup_keys)
        .syntax(
            "GROUP group consumer [COUNT count:int] [BLOCK milliseconds:int] \
             [CLAIM min-idle-time:int] [NOACK] STREAMS key... id...",
        )
        .summary("Gives a consumer entries that are new to its group, or its pending ones again.")
        .run(xreadgroup),
];

const FIRST_HALF: KeyExtent = KeyExtent::Range { last: -1, step: 1, limit: 2 };

#[derive(Default)]
struct Request<'a> {
    keys: Args<'a>,
    ids: Args<'a>,
    count: usize,
    /// With BLOCK, its timeout.
    block: Option<Option<u64>>,
    group_and_consumer: Option<[&'a [u8]; 2]>,
    /// With CLAIM, how long an entry must have been idle.
    claim_ms: Option<u64>,
    is_noack: bool,
}

impl<'a> Request<'a> {
    fn parse(args: Args<'a>, in_group: bool, now_ms: u64) -> Outcome<Self> {
        let mut request = Self { count: usize::MAX, ..Self::default() };
        let mut options = Options::new(&args[1..]);
        loop {
            let option = options.keyword().ok_or(Error::SYNTAX)?;
            match (&*option, options.rest) {
                ("STREAMS", [_, ..]) => break,
                ("COUNT", _) => request.count = reply::count_or_all(int(options.value()?)?),
                ("BLOCK", _) => request.block = Some(timeout_millis(options.value()?, now_ms)?),
                ("GROUP", [_, _, ..]) | ("CLAIM", [_, ..]) | ("NOACK", _) if !in_group => {
                    return Err(Error::new(format!(
                        "ERR The {} option is only supported by XREADGROUP. You called XREAD \
                         instead.",
                        &*option
                    )));
                }
                ("GROUP", _) => {
                    request.group_and_consumer = Some([options.value()?, options.value()?]);
                }
                ("CLAIM", [_, ..]) => request.claim_ms = Some(min_idle_ms(options.value()?)?),
                ("NOACK", _) => request.is_noack = true,
                _ => return Err(Error::SYNTAX),
            }
        }
        (request.keys, request.ids) = options.rest.split_at(options.rest.len() / 2);
        if request.keys.len() != request.ids.len() {
            let (name, ids) =
                if in_group { ("xreadgroup", "ID or '>'") } else { ("xread", "ID, '+', or '$'") };
            return Err(Error::new(format!(
                "ERR Unbalanced '{name}' list of streams: for each stream key an {ids} must be \
                 specified."
            )));
        }
        Ok(request)
    }

    fn streams(&self) -> impl Iterator<Item = (&'a [u8], &'a [u8])> {
        self.keys.iter().copied().zip(self.ids.iter().copied())
    }

    /// Replies with the entries that `read` writes for each key and ID, leaving out the keys for
    /// which it returns false. If that is all of them, this returns the client's wait, if any.
    fn serve(
        &self,
        cx: &mut Context,
        mut read: impl FnMut(&mut Context, &[u8], &[u8]) -> Outcome<bool>,
    ) -> Outcome<Option<Option<u64>>> {
        let (start, mut served) = (cx.reply.mark(), 0);
        for (key, id) in self.streams() {
            let key_start = cx.reply.mark();
            if !cx.reply.is_resp3() {
                cx.reply.array(2);
            }
            cx.reply.bulk(key);
            match read(cx, key, id)? {
                true => served += 1,
                false => cx.reply.rewind(key_start),
            }
        }
        match served {
            0 if cx.may_block && self.block.is_some() => return Ok(self.block),
            0 => cx.reply.null_array(),
            _ if cx.reply.is_resp3() => cx.reply.insert_at(start, |reply| reply.map(served)),
            _ => cx.reply.insert_at(start, |reply| reply.array(served)),
        }
        Ok(None)
    }
}

fn min_idle_ms(argument: &[u8]) -> Outcome<u64> {
    let malformed = Error::fixed("ERR min-idle-time is not an integer or out of range");
    let negative = Error::fixed("ERR min-idle-time must be a positive integer");
    parse_int(argument).ok_or(malformed)?.try_into().or(Err(negative))
}

/// The ID after which XREAD reads.
fn read_position(argument: &[u8], stream: Option<&Stream>) -> Outcome<StreamId> {
    let log = stream.map(|stream| &stream.log);
    match argument {
        b"$" => Ok(log.map_or(StreamId::ZERO, |log| log.last_id)),
        b"+" => Ok(log.and_then(Log::last).and_then(|last| last.id.previous()).unwrap_or_default()),
        b">" => Err(Error::fixed(
            "ERR The > ID can be specified only when calling XREADGROUP using the GROUP <group> \
             <consumer> option.",
        )),
        _ => ids::exact(argument),
    }
}

fn xread(cx: &mut Context, args: Args) -> Outcome {
    let request = Request::parse(args, false, cx.db.now_ms())?;
    let wait = request.serve(cx, |cx, key, id| {
        let stream = cx.db.read::<&Stream>(key)?;
        let position = read_position(id, stream)?;
        let Some(stream) = stream else { return Ok(false) };
        let mut entries = stream.log.after(position).take(request.count).peekable();
        let has_entries = entries.peek().is_some();
        reply::each(cx.reply, entries, reply::entry);
        Ok(has_entries)
    })?;
    let Some(timeout_ms) = wait else { return Ok(()) };

    // `$` is the last ID as of now. `+` stays: it asks for the last entry, whenever there is one.
    let mut last_ids = Vec::new();
    for (at, (key, id)) in (args.len() - request.ids.len()..).zip(request.streams()) {
        if id == b"$" {
            let stream = cx.db.peek(key).map(|record| record.view()).transpose()?;
            last_ids.push((at, read_position(id, stream)?.text()));
        }
    }
    let mut command = args.to_vec();
    last_ids.iter().for_each(|(at, id)| command[*at] = id);
    cx.wait = Some(Wait::new(&command, request.keys, ValueType::Stream, timeout_ms));
    Ok(())
}

/// The ID after which XREADGROUP reads the consumer's pending entries, or `None` for new ones.
fn history_position(argument: &[u8]) -> Outcome<Option<StreamId>> {
    match argument {
        b">" => Ok(None),
        &[sign @ (b'$' | b'+')] => Err(Error::new(format!(
            "ERR The {sign} ID is meaningless in the context of XREADGROUP: you want to read the \
             history of this consumer by specifying a proper ID, or use the > ID to get new \
             messages. The {sign} ID would just return an empty result set.",
            sign = char::from(sign)
        ))),
        _ => ids::exact(argument).map(Some),
    }
}

/// The key spec would take a group or a consumer that is named `streams` for the keyword.
fn xreadgroup_keys(args: Args) -> Vec<(usize, u32)> {
    let mut at = 1;
    while let Some(option) = args.get(at) {
        at += match &*Keyword::new(option) {
            "STREAMS" => break,
            "GROUP" => 3,
            _ => 1,
        };
    }
    let count = args.len().saturating_sub(at + 1) / 2;
    (at + 1..=at + count).map(|at| (at, RO | ACCESS)).collect()
}

fn xreadgroup(cx: &mut Context, args: Args) -> Outcome {
    let request = Request::parse(args, true, cx.db.now_ms())?;
    let [group, consumer] = request
        .group_and_consumer
        .ok_or(Error::fixed("ERR Missing GROUP option for XREADGROUP"))?;
    // Nothing is delivered from one stream if the command will fail on another.
    for (key, id) in request.streams() {
        read_group(&mut cx.db, key, group)?
            .ok_or_else(|| no_key_or_group(key, group, " in XREADGROUP with GROUP option"))?;
        history_position(id)?;
    }
    let (may_block, mut taken) = (cx.may_block && request.block.is_some(), Vec::new());
    let mut claimable_in_ms = Vec::new();
    let wait = request.serve(cx, |cx, key, id| {
        let position = history_position(id)?;
        let Some(mut stream) = cx.db.edit::<StreamMut>(key)? else { return Ok(false) };
        let is_served = Visitor { key, group, consumer }.visit(&mut stream, |visit| {
            if let Some(position) = position {
                deliver_again(visit, cx.reply, position, request.count);
                return true;
            }
            let (start, mut served) = (cx.reply.mark(), 0);
            if let Some(min_idle_ms) = request.claim_ms {
                served = claim_idle(visit, cx.reply, min_idle_ms, request.count);
                claimable_in_ms.extend(until_claimable(visit, min_idle_ms));
            }
            let (before, pending) = (visit.group.progress, visit.group.pending().len());
            served += deliver_new(visit, cx.reply, &request, request.count - served);
            cx.reply.insert_at(start, |out| out.array(served));
            if may_block && visit.group.progress != before {
                let (key, group, consumer) = (key.into(), group.into(), consumer.into());
                let (after, pending) =
                    (visit.group.progress, visit.group.pending().len() - pending);
                taken.push(TakenEntries { key, group, consumer, before, after, pending });
            }
            served > 0
        });
        Ok(is_served == Some(true))
    })?;
    cx.keep_receipt((!taken.is_empty()).then_some(Taken::Entries(taken)));
    if let Some(timeout_ms) = wait {
        let wait = cx.wait.insert(Wait::new(args, request.keys, ValueType::Stream, timeout_ms));
        wait.wakes_on_any_change = true;
        wait.retry_in_ms = claimable_in_ms.into_iter().min();
    }
    Ok(())
}

/// Writes up to `count` of the pending entries that have been idle for long enough, and counts them.
fn claim_idle(visit: &mut Visit, out: &mut Writer, min_idle_ms: u64, count: usize) -> usize {
    visit.group.keep_queue();
    let (log, now_ms) = (visit.log, visit.now_ms);
    let queue = visit.group.queue().map(|id| (id, visit.group.pending()[&id]));
    let idle = queue.take_while(|(_, delivery)| delivery.idle_ms(now_ms) >= min_idle_ms);
    let present = idle.filter_map(|(id, delivery)| Some((log.get(id)?, delivery)));
    let claimed: Vec<_> = present.take(count).collect();
    let claimed_count = claimed.len();
    for (entry, earlier) in claimed {
        visit.deliver(entry.id, now_ms, earlier.count.saturating_add(1));
        visit.note_activity();
        reply::entry_with_history(out, entry, earlier.idle_ms(now_ms), earlier.count);
    }
    claimed_count
}

/// How long it is until the next pending entry has been idle for long enough.
fn until_claimable(visit: &Visit, min_idle_ms: u64) -> Option<u64> {
    let id = visit.group.queue().find(|&id| visit.log.get(id).is_some())?;
    let time_ms = visit.group.pending()[&id].time_ms;
    Some(time_ms.saturating_add(min_idle_ms).saturating_sub(visit.now_ms))
}

/// Writes up to `count` of the entries that are new to the group, and counts them.
fn deliver_new(visit: &mut Visit, out: &mut Writer, request: &Request, count: usize) -> usize {
    let (log, start) = (visit.log, visit.group.progress.last_delivered);
    let deliveries = log.after(start).take(count).map(|entry| {
        visit.group.progress.advance(entry.id, log);
        if !request.is_noack {
            visit.deliver(entry.id, visit.now_ms, 1);
            visit.note_activity();
        }
        match request.claim_ms {
            Some(_) => reply::entry_with_history(out, entry, 0, 0),
            None => reply::entry(out, entry),
        }
    });
    deliveries.count()
}

fn deliver_again(visit: &mut Visit, out: &mut Writer, after: StreamId, count: usize) {
    let pending = visit.group.consumer(visit.consumer).pending();
    let ids: Vec<_> = pending.range((Excluded(after), Unbounded)).take(count).copied().collect();
    out.array(ids.len());
    for id in ids {
        if let Some(entry) = visit.log.get(id) {
            visit.deliver(id, visit.now_ms, visit.group.pending()[&id].count.saturating_add(1));
            reply::entry(out, entry);
        } else {
            out.array(2);
            reply::id(out, id);
            out.null_array();
        }
    }
}
