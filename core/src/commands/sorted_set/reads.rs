//! Reading members by name or at random.

use fastrand::Rng;

use super::ranges::reader;
use super::{Listing, read, reply_score};
use crate::commands::args::is_keyword;
use crate::commands::sampling::{self, Population};
use crate::commands::spec::*;
use crate::commands::{Args, Context, Error, Handler, Outcome};
use crate::keyspace::values::sorted_set::{Order, Scored, SortedSet};

pub const ROWS: &[Row<Handler>] = &[
    command("zcard", 2, READONLY | FAST)
        .key(1, RO)
        .syntax("key")
        .summary("Counts the members of a sorted set.")
        .run(zcard),
    reader("zscore", 3, FAST).syntax("key member").summary("Returns a member's score.").run(zscore),
    reader("zmscore", -3, FAST)
        .syntax("key member...")
        .summary("Returns the scores of several members.")
        .run(zmscore),
    reader("zrank", -3, FAST)
        .syntax("key member [WITHSCORE]")
        .summary("Returns how many members come before this one.")
        .run(|cx, args| zrank(cx, args, Order::Ascending)),
    reader("zrevrank", -3, FAST)
        .syntax("key member [WITHSCORE]")
        .summary("Returns how many members come after this one.")
        .run(|cx, args| zrank(cx, args, Order::Descending)),
    reader("zrandmember", -2, 0)
        .syntax("key [count:int [WITHSCORES]]")
        .summary("Returns random members, which may repeat if the count is negative.")
        .run(zrandmember),
];

fn zcard(cx: &mut Context, args: Args) -> Outcome {
    cx.reply.count(read(&mut cx.db, args[1])?.len());
    Ok(())
}

fn zscore(cx: &mut Context, args: Args) -> Outcome {
    reply_score(cx.reply, read(&mut cx.db, args[1])?.score(args[2]));
    Ok(())
}

fn zmscore(cx: &mut Context, args: Args) -> Outcome {
    let set = read(&mut cx.db, args[1])?;
    cx.reply.array(args.len() - 2);
    args[2..].iter().for_each(|member| reply_score(cx.reply, set.score(member)));
    Ok(())
}

fn zrank(cx: &mut Context, args: Args, order: Order) -> Outcome {
    let with_score = match (&args[3..], order) {
        ([], _) => false,
        ([option], _) if is_keyword(option, "WITHSCORE") => true,
        ([_], _) => return Err(Error::SYNTAX),
        (_, Order::Ascending) => return Err(Error::arity("zrank")),
        (_, Order::Descending) => return Err(Error::arity("zrevrank")),
    };
    let set = read(&mut cx.db, args[1])?;
    let in_order = |rank| if order == Order::Ascending { rank } else { set.len() - 1 - rank };
    match set.rank(args[2]) {
        Some((rank, score)) if with_score => {
            cx.reply.array(2);
            cx.reply.count(in_order(rank));
            cx.reply.double(score);
        }
        Some((rank, _)) => cx.reply.count(in_order(rank)),
        None if with_score => cx.reply.null_array(),
        None => cx.reply.null(),
    }
    Ok(())
}

impl<'a> Population for SortedSet<'a> {
    type Element = Scored<'a>;

    fn size(&self) -> usize {
        self.len()
    }

    fn elements(&self) -> impl Iterator<Item = Scored<'a>> {
        self.iter()
    }

    fn pick(&self, rng: &mut Rng) -> Option<(usize, Scored<'a>)> {
        if matches!(self, Self::Large(_)) { random(*self, rng) } else { None }
    }
}

/// A random member, with its rank.
fn random<'a>(set: SortedSet<'a>, rng: &mut Rng) -> Option<(usize, Scored<'a>)> {
    let rank = rng.choice(0..set.len())?;
    Some((rank, set.range(rank..rank + 1).next()?))
}

fn zrandmember(cx: &mut Context, args: Args) -> Outcome {
    if args.len() == 2 {
        let picked = random(read(&mut cx.db, args[1])?, cx.rng);
        cx.reply.bulk_or_null(picked.map(|(_, (member, _))| member));
        return Ok(());
    }
    let (count, with_scores) = sampling::parse_count(&args[2..], "WITHSCORES")?;
    let Some(set) = cx.db.read::<SortedSet>(args[1])? else {
        cx.reply.array(0);
        return Ok(());
    };
    let listing = Listing { with_scores };
    let header = |reply: &mut _, len| listing.header(reply, len);
    sampling::reply_sample(&set, count, cx.rng, cx.reply, header, |reply, scored| {
        listing.item(reply, scored);
    })
}
