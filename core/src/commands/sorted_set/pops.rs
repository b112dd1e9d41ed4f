//! Taking the members with the lowest or highest scores, with or without waiting for some.

use super::TakenMembers;
use crate::commands::args::{MultiPop, count_from, timeout_seconds};
use crate::commands::spec::*;
use crate::commands::{Args, Context, Error, Handler, Outcome, Taken, Wait};
use crate::config::EventClass;
use crate::keyspace::values::ValueType;
use crate::keyspace::values::sorted_set::Order::{self, Ascending, Descending};
use crate::keyspace::values::sorted_set::SortedSetMut;
use crate::text::IntText;

const POPPED: u32 = RW | ACCESS | DELETE;

pub const ROWS: &[Row<Handler>] = &[
    command("zpopmin", -2, WRITE | FAST)
        .key(1, POPPED)
        .syntax("key [count:int]")
        .summary("Removes and returns the members with the lowest scores.")
        .run(|cx, args| zpop(cx, args, Ascending)),
    command("zpopmax", -2, WRITE | FAST)
        .key(1, POPPED)
        .syntax("key [count:int]")
        .summary("Removes and returns the members with the highest scores.")
        .run(|cx, args| zpop(cx, args, Descending)),
    command("zmpop", -4, WRITE)
        .counted_keys(1, 1, POPPED)
        .syntax("numkeys:count key... (MIN|MAX) [COUNT count:int]")
        .summary("Pops members from the first sorted set that has any.")
        .run(zmpop),
    command("bzpopmin", -3, WRITE | BLOCKING | FAST)
        .keys(1, -2, 1, POPPED)
        .syntax("key... timeout:float")
        .summary("Pops the lowest member of the first sorted set that has one, or waits for one.")
        .run(|cx, args| bzpop(cx, args, Ascending)),
    command("bzpopmax", -3, WRITE | BLOCKING | FAST)
        .keys(1, -2, 1, POPPED)
        .syntax("key... timeout:float")
        .summary("Pops the highest member of the first sorted set that has one, or waits for one.")
        .run(|cx, args| bzpop(cx, args, Descending)),
    command("bzmpop", -5, WRITE | BLOCKING)
        .counted_keys(2, 1, POPPED)
        .syntax("timeout:float numkeys:count key... (MIN|MAX) [COUNT count:int]")
        .summary("Pops members from the first sorted set that has any, or waits for some.")
        .run(bzmpop),
];

#[derive(Clone, Copy)]
enum Layout {
    /// `[member, score, …]`
    Flat,
    /// `[[member, score], …]`
    Nested,
    /// `[key, member, score]`
    KeyAndFlat,
    /// `[key, [[member, score], …]]`
    KeyAndNested,
}

struct Pop<'a> {
    keys: Args<'a>,
    order: Order,
    count: usize,
    layout: Layout,
}

impl<'a> Pop<'a> {
    fn parse_multi(args: Args<'a>) -> Outcome<Self> {
        let MultiPop { keys, is_first_end, count } = MultiPop::parse(args, ["MIN", "MAX"])?;
        let order = if is_first_end { Ascending } else { Descending };
        Ok(Self { keys, order, count, layout: Layout::KeyAndNested })
    }

    /// Pops from the first key that exists and replies, or says that none does.
    fn attempt(&self, cx: &mut Context, may_block: bool) -> Outcome<bool> {
        let reply = &mut *cx.reply;
        for &key in self.keys {
            let Some(mut set) = cx.db.edit::<SortedSetMut>(key)? else { continue };
            let len = set.view().len();
            let count = self.count.min(len);
            let (ranks, command, event) = match self.order {
                Ascending => (0..count, b"ZPOPMIN", "zpopmin"),
                Descending => (len - count..len, b"ZPOPMAX", "zpopmax"),
            };
            let taken = may_block.then(|| TakenMembers::new(&set, ranks.clone()));
            match self.layout {
                Layout::Flat => reply.array(2 * count),
                Layout::Nested => reply.array(count),
                Layout::KeyAndFlat => {
                    reply.array(3);
                    reply.bulk(key);
                }
                Layout::KeyAndNested => {
                    reply.array(2);
                    reply.bulk(key);
                    reply.array(count);
                }
            }
            set.view().visit(ranks.clone(), self.order, |(member, score)| {
                if matches!(self.layout, Layout::Nested | Layout::KeyAndNested) {
                    reply.array(2);
                }
                reply.bulk(member);
                reply.double(score);
            });
            if count > 0 {
                set.remove_range(ranks);
                set.entry.announce((EventClass::SortedSet, event));
                match self.layout {
                    Layout::Flat | Layout::Nested => {}
                    Layout::KeyAndFlat => set.entry.log(&[command, key]),
                    Layout::KeyAndNested => set.entry.log(&[command, key, &IntText::new(count)]),
                }
            }
            drop(set);
            cx.keep_receipt(taken.map(Taken::Members));
            return Ok(true);
        }
        Ok(false)
    }

    fn attempt_or_wait(&self, cx: &mut Context, args: Args, timeout: &[u8]) -> Outcome {
        let timeout_ms = timeout_seconds(timeout, cx.db.now_ms())?;
        match self.attempt(cx, cx.may_block)? {
            true => {}
            false if cx.may_block => {
                cx.wait = Some(Wait::new(args, self.keys, ValueType::SortedSet, timeout_ms));
            }
            false => cx.reply.null_array(),
        }
        Ok(())
    }
}

fn zpop(cx: &mut Context, args: Args, order: Order) -> Outcome {
    let count = match args[2..] {
        [] => None,
        [count] => Some(count_from(count, 0, Error::NOT_POSITIVE)?),
        _ => return Err(Error::SYNTAX),
    };
    let layout = if count.is_some() && cx.reply.is_resp3() { Layout::Nested } else { Layout::Flat };
    if !(Pop { keys: &args[1..2], order, count: count.unwrap_or(1), layout }).attempt(cx, false)? {
        cx.reply.array(0);
    }
    Ok(())
}

fn zmpop(cx: &mut Context, args: Args) -> Outcome {
    if !Pop::parse_multi(&args[1..])?.attempt(cx, false)? {
        cx.reply.null_array();
    }
    Ok(())
}

fn bzpop(cx: &mut Context, args: Args, order: Order) -> Outcome {
    let last = args.len() - 1;
    let pop = Pop { keys: &args[1..last], order, count: 1, layout: Layout::KeyAndFlat };
    pop.attempt_or_wait(cx, args, args[last])
}

fn bzmpop(cx: &mut Context, args: Args) -> Outcome {
    Pop::parse_multi(&args[2..])?.attempt_or_wait(cx, args, args[1])
}
