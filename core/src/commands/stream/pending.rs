//! Listing and acknowledging a group's pending entries.

use super::{ids, no_key_or_group, read_group, reply};
use crate::commands::args::{int, is_keyword, to_usize};
use crate::commands::spec::*;
use crate::commands::{Args, Context, Error, Handler, Outcome};
use crate::keyspace::values::stream::StreamMut;
use crate::resp::Writer;
use crate::types::stream::{Delivery, Group, StreamId};

pub const ROWS: &[Row<Handler>] = &[
    command("xack", -4, WRITE | FAST)
        .key(1, RW | UPDATE)
        .syntax("key group id...")
        .summary("Removes entries from a group's pending list and counts them.")
        .run(xack),
    command("xpending", -3, READONLY)
        .key(1, RO | ACCESS)
        .syntax("key group [[IDLE min-idle-time:int] start end count:int [consumer]]")
        .summary("Sums up or lists the entries that a group has read but not acknowledged.")
        .run(xpending),
];

fn xack(cx: &mut Context, args: Args) -> Outcome {
    let mut acknowledged = 0;
    if read_group(&mut cx.db, args[1], args[2])?.is_some()
        && let Some(mut stream) = cx.db.edit::<StreamMut>(args[1])?
    {
        let ids = ids::list(&args[3..])?;
        stream.update_group(args[2], |group, _| {
            acknowledged = ids.filter(|&id| group.acknowledge(id)).count();
        });
    }
    if acknowledged > 0 {
        cx.db.log(args);
    }
    cx.reply.count(acknowledged);
    Ok(())
}

struct Listing<'a> {
    min_idle_ms: u64,
    start: StreamId,
    end: StreamId,
    count: usize,
    consumer: Option<&'a [u8]>,
}

impl<'a> Listing<'a> {
    fn parse(arguments: Args<'a>) -> Outcome<Self> {
        let (min_idle, rest) = match arguments {
            _ if !(3..=6).contains(&arguments.len()) => return Err(Error::SYNTAX),
            [option, min_idle, rest @ ..] if is_keyword(option, "IDLE") => (int(min_idle)?, rest),
            _ => (0, arguments),
        };
        let [start, end, count, rest @ ..] = rest else { return Err(Error::SYNTAX) };
        Ok(Self {
            min_idle_ms: min_idle.max(0) as u64,
            count: to_usize(int(count)?),
            start: ids::range_start(start)?,
            end: ids::range_end(end)?,
            consumer: rest.first().copied(),
        })
    }

    fn write(&self, out: &mut Writer, group: &Group, now_ms: u64) {
        let pending = group.pending();
        match self.consumer.map(|name| group.consumer_id(name)) {
            None => self.write_from(out, group, pending.range(self.start..), now_ms),
            Some(Some(consumer)) => {
                let ids = group.consumer(consumer).pending().range(self.start..);
                self.write_from(out, group, ids.map(|id| (id, &pending[id])), now_ms);
            }
            Some(None) => out.array(0),
        }
    }

    fn write_from<'g>(
        &self,
        out: &mut Writer,
        group: &Group,
        pending: impl Iterator<Item = (&'g StreamId, &'g Delivery)>,
        now_ms: u64,
    ) {
        let in_range = pending.take_while(|(id, _)| **id <= self.end);
        let idle =
            in_range.filter(|(_, delivery)| delivery.has_been_idle(self.min_idle_ms, now_ms));
        reply::each(out, idle.take(self.count), |out, (id, delivery)| {
            out.array(4);
            reply::id(out, *id);
            out.bulk(group.owner_name(delivery));
            out.int(delivery.consumer.map_or(-1, |_| delivery.idle_ms(now_ms) as i64));
            out.int(delivery.count);
        });
    }
}

fn xpending(cx: &mut Context, args: Args) -> Outcome {
    let listing = (args.len() > 3).then(|| Listing::parse(&args[3..])).transpose()?;
    let now_ms = cx.db.now_ms();
    let group = read_group(&mut cx.db, args[1], args[2])?;
    let group = group.ok_or_else(|| no_key_or_group(args[1], args[2], ""))?;
    match listing {
        Some(listing) => listing.write(cx.reply, group, now_ms),
        None => write_summary(cx.reply, group),
    }
    Ok(())
}

fn write_summary(out: &mut Writer, group: &Group) {
    let pending = group.pending();
    out.array(4);
    out.count(pending.len());
    for end in [pending.first_key_value(), pending.last_key_value()] {
        out.bulk_or_null(end.map(|(id, _)| id.text()).as_deref());
    }
    if pending.is_empty() {
        return out.null_array();
    }
    let owners = group.consumers().filter(|consumer| !consumer.pending().is_empty());
    reply::each(out, owners, |out, consumer| {
        out.array(2);
        out.bulk(&consumer.name);
        out.bulk_int(consumer.pending().len());
    });
}
