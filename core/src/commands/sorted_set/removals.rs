//! Removing members by name or by range.

use super::interval::{By, Interval};
use crate::commands::spec::*;
use crate::commands::{Args, Context, Handler, Outcome};
use crate::config::EventClass;
use crate::keyspace::values::sorted_set::SortedSetMut;

pub const ROWS: &[Row<Handler>] = &[
    command("zrem", -3, WRITE | FAST)
        .key(1, RW | DELETE)
        .syntax("key member...")
        .summary("Removes members from a sorted set.")
        .run(zrem),
    range_remover("zremrangebyrank")
        .syntax("key start:int stop:int")
        .summary("Removes the members in a range of ranks.")
        .run(|cx, args| remove_range(cx, args, By::Rank, "zremrangebyrank")),
    range_remover("zremrangebyscore")
        .syntax("key min max")
        .summary("Removes the members in a range of scores.")
        .run(|cx, args| remove_range(cx, args, By::Score, "zremrangebyscore")),
    range_remover("zremrangebylex")
        .syntax("key min max")
        .summary("Removes the members in a range of names, where all scores are equal.")
        .run(|cx, args| remove_range(cx, args, By::Lex, "zremrangebylex")),
];

const fn range_remover(name: &'static str) -> Spec {
    command(name, 4, WRITE).key(1, RW | DELETE)
}

fn zrem(cx: &mut Context, args: Args) -> Outcome {
    remove(cx, args[1], "zrem", |set| args[2..].iter().filter(|member| set.remove(member)).count())
}

fn remove_range(cx: &mut Context, args: Args, by: By, event: &'static str) -> Outcome {
    let interval = Interval::parse(by, args[2], args[3])?;
    remove(cx, args[1], event, |set| {
        let ranks = interval.ranks(set.view());
        set.remove_range(ranks.clone());
        ranks.len()
    })
}

/// Announces and replies for `removal`, which returns how many members it removed.
fn remove(
    cx: &mut Context,
    key: &[u8],
    event: &'static str,
    removal: impl FnOnce(&mut SortedSetMut) -> usize,
) -> Outcome {
    let mut removed = 0;
    if let Some(mut set) = cx.db.edit::<SortedSetMut>(key)? {
        removed = removal(&mut set);
        if removed > 0 {
            set.entry.announce((EventClass::SortedSet, event));
        }
    }
    cx.reply.count(removed);
    Ok(())
}
