//! ZRANGE, its older spellings, and counting what they would return.

use std::ops::Range;

use super::interval::{By, Interval};
use super::{Destination, Listing, read};
use crate::commands::args::{Options, int, to_usize};
use crate::commands::spec::*;
use crate::commands::{Args, Context, Error, Handler, Outcome};
use crate::keyspace::values::sorted_set::Order::{self, Ascending, Descending};
use crate::keyspace::values::sorted_set::SortedSet;

pub const ROWS: &[Row<Handler>] = &[
    reader("zrange", -4, 0)
        .syntax("key start stop [BYSCORE|BYLEX] [REV] [LIMIT offset:int count:int] [WITHSCORES]")
        .summary("Returns the members in a range of ranks, scores or names.")
        .run(|cx, args| zrange(cx, args, None)),
    reader("zrevrange", -4, 0)
        .syntax("key start:int stop:int [WITHSCORES]")
        .summary("Returns the members in a range of ranks, counted from the highest score.")
        .run(|cx, args| zrange(cx, args, Some((By::Rank, Descending)))),
    reader("zrangebyscore", -4, 0)
        .syntax("key min max [WITHSCORES] [LIMIT offset:int count:int]")
        .summary("Returns the members in a range of scores, lowest first.")
        .run(|cx, args| zrange(cx, args, Some((By::Score, Ascending)))),
    reader("zrevrangebyscore", -4, 0)
        .syntax("key max min [WITHSCORES] [LIMIT offset:int count:int]")
        .summary("Returns the members in a range of scores, highest first.")
        .run(|cx, args| zrange(cx, args, Some((By::Score, Descending)))),
    reader("zrangebylex", -4, 0)
        .syntax("key min max [LIMIT offset:int count:int]")
        .summary("Returns the members in a range of names, where all scores are equal.")
        .run(|cx, args| zrange(cx, args, Some((By::Lex, Ascending)))),
    reader("zrevrangebylex", -4, 0)
        .syntax("key max min [LIMIT offset:int count:int]")
        .summary("Returns the members in a range of names backwards, where all scores are equal.")
        .run(|cx, args| zrange(cx, args, Some((By::Lex, Descending)))),
    reader("zcount", 4, FAST)
        .syntax("key min max")
        .summary("Counts the members in a range of scores.")
        .run(|cx, args| count(cx, args, By::Score)),
    reader("zlexcount", 4, FAST)
        .syntax("key min max")
        .summary("Counts the members in a range of names, where all scores are equal.")
        .run(|cx, args| count(cx, args, By::Lex)),
    command("zrangestore", -5, WRITE | DENY_OOM)
        .key(1, OW | UPDATE)
        .key(2, RO | ACCESS)
        .syntax(
            "destination:key source:key start stop [BYSCORE|BYLEX] [REV] \
             [LIMIT offset:int count:int]",
        )
        .summary("Stores the members in a range of ranks, scores or names.")
        .run(zrangestore),
];

pub const fn reader(name: &'static str, arity: i32, flags: u32) -> Spec {
    command(name, arity, READONLY | flags).key(1, RO | ACCESS)
}

struct Query<'a> {
    interval: Interval<'a>,
    order: Order,
    /// How many members to pass over, in that order.
    offset: usize,
    limit: usize,
    listing: Listing,
}

impl<'a> Query<'a> {
    /// Parses what follows the key. The older commands have their kind and order `preset`.
    fn parse(args: Args<'a>, preset: Option<(By, Order)>, may_list_scores: bool) -> Outcome<Self> {
        let (mut by, mut order) = preset.unzip();
        let (mut offset, mut limit, mut with_scores) = (0, -1, false);
        let mut options = Options::new(&args[2..]);
        while let Some(option) = options.keyword() {
            match &*option {
                "WITHSCORES" if may_list_scores => with_scores = true,
                "LIMIT" if options.rest.len() >= 2 => {
                    (offset, limit) = (int(options.value()?)?, int(options.value()?)?);
                }
                "REV" if order.is_none() => order = Some(Descending),
                "BYSCORE" if by.is_none() => by = Some(By::Score),
                "BYLEX" if by.is_none() => by = Some(By::Lex),
                _ => return Err(Error::SYNTAX),
            }
        }
        let (by, order) = (by.unwrap_or(By::Rank), order.unwrap_or(Ascending));
        if by == By::Rank && limit != -1 {
            return Err(Error::fixed(
                "ERR syntax error, LIMIT is only supported in combination with either BYSCORE or \
                 BYLEX",
            ));
        }
        if by == By::Lex && with_scores {
            let text = "ERR syntax error, WITHSCORES not supported in combination with BYLEX";
            return Err(Error::fixed(text));
        }
        let interval = match (by, order) {
            (By::Score | By::Lex, Descending) => Interval::parse(by, args[1], args[0])?,
            _ => Interval::parse(by, args[0], args[1])?,
        };
        let all_if_negative = |count| if count < 0 { usize::MAX } else { to_usize(count) };
        let offset = if by == By::Rank { 0 } else { all_if_negative(offset) };
        let (limit, listing) = (all_if_negative(limit), Listing { with_scores });
        Ok(Self { interval, order, offset, limit, listing })
    }

    fn ranks(&self, set: SortedSet) -> Range<usize> {
        let mut ranks = self.interval.ranks(set);
        if self.order == Descending && matches!(self.interval, Interval::Indices(..)) {
            ranks = set.len() - ranks.end..set.len() - ranks.start;
        }
        let offset = self.offset.min(ranks.len());
        let len = self.limit.min(ranks.len() - offset);
        match self.order {
            Ascending => ranks.start + offset..ranks.start + offset + len,
            Descending => ranks.end - offset - len..ranks.end - offset,
        }
    }
}

fn zrange(cx: &mut Context, args: Args, preset: Option<(By, Order)>) -> Outcome {
    let query = Query::parse(&args[2..], preset, true)?;
    let set = read(&mut cx.db, args[1])?;
    let ranks = query.ranks(set);
    query.listing.header(cx.reply, ranks.len());
    set.visit(ranks, query.order, |scored| query.listing.item(cx.reply, scored));
    Ok(())
}

fn zrangestore(cx: &mut Context, args: Args) -> Outcome {
    let query = Query::parse(&args[3..], None, false)?;
    let destination = Destination::new(&mut cx.db, args[1]);
    let set = read(&mut cx.db, args[2])?;
    destination.fill(set.range(query.ranks(set)).collect())?.store(cx, "zrangestore");
    Ok(())
}

fn count(cx: &mut Context, args: Args, by: By) -> Outcome {
    let interval = Interval::parse(by, args[2], args[3])?;
    cx.reply.count(interval.ranks(read(&mut cx.db, args[1])?).len());
    Ok(())
}
