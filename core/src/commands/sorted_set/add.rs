//! Adding members and changing their scores.

use super::reply_score;
use crate::commands::args::{Keyword, float};
use crate::commands::spec::*;
use crate::commands::{Args, Context, Error, Handler, Outcome};
use crate::config::EventClass;
use crate::keyspace::values::sorted_set::SortedSetMut;
use crate::text::FloatText;

pub const ROWS: &[Row<Handler>] = &[
    command("zadd", -4, WRITE | DENY_OOM | FAST)
        .key(1, RW | UPDATE)
        .syntax("key [NX|XX] [GT|LT] [CH] [INCR] (score:float member)...")
        .summary("Adds members to a sorted set, or changes their scores.")
        .run(|cx, args| zadd(cx, args, AddOptions::default())),
    command("zincrby", 4, WRITE | DENY_OOM | FAST)
        .key(1, RW | ACCESS | UPDATE)
        .syntax("key increment:float member")
        .summary("Adds to a member's score, which starts at zero.")
        .run(|cx, args| zadd(cx, args, AddOptions { increments: true, ..AddOptions::default() })),
];

#[derive(Clone, Copy, Default)]
pub struct AddOptions {
    pub only_new: bool,
    pub only_existing: bool,
    pub only_greater: bool,
    pub only_less: bool,
    pub counts_changes: bool,
    pub increments: bool,
}

impl AddOptions {
    /// Takes the options from the front of `args`. GEOADD knows only some of ZADD's.
    #[inline]
    pub fn parse<'a>(&mut self, mut args: Args<'a>, knows_scores: bool) -> Args<'a> {
        while let [option, rest @ ..] = args
            && option.first().is_some_and(u8::is_ascii_alphabetic)
        {
            *match &*Keyword::new(option) {
                "NX" => &mut self.only_new,
                "XX" => &mut self.only_existing,
                "CH" => &mut self.counts_changes,
                "GT" if knows_scores => &mut self.only_greater,
                "LT" if knows_scores => &mut self.only_less,
                "INCR" if knows_scores => &mut self.increments,
                _ => break,
            } = true;
            args = rest;
        }
        args
    }

    /// Whether a member may go from its old score, if it has one, to a new one.
    #[inline]
    fn allow(self, old: Option<f64>, new: f64) -> bool {
        old.map_or(!self.only_existing, |old| {
            !(self.only_new || self.only_greater && new <= old || self.only_less && new >= old)
        })
    }
}

#[inline]
fn zadd(cx: &mut Context, args: Args, mut options: AddOptions) -> Outcome {
    let (pairs @ [_, ..], []) = options.parse(&args[2..], true).as_chunks() else {
        return Err(Error::SYNTAX);
    };
    if options.only_new && options.only_existing {
        return Err(Error::fixed("ERR XX and NX options at the same time are not compatible"));
    }
    if u8::from(options.only_new) + u8::from(options.only_greater) + u8::from(options.only_less) > 1
    {
        let text = "ERR GT, LT, and/or NX options at the same time are not compatible";
        return Err(Error::fixed(text));
    }
    match *pairs {
        [[by, member]] if options.increments => increment(cx, args[1], options, member, float(by)?),
        _ if options.increments => {
            Err(Error::fixed("ERR INCR option supports a single increment-element pair"))
        }
        _ => add_all(cx, args[1], options, pairs, |[score, _]| float(score)),
    }
}

/// Adds the members that `groups` end with, unless `score_of` refuses any group.
#[inline]
pub fn add_all<const N: usize>(
    cx: &mut Context,
    key: &[u8],
    options: AddOptions,
    groups: &[[&[u8]; N]],
    score_of: impl Fn(&[&[u8]; N]) -> Outcome<f64>,
) -> Outcome {
    // The first score is kept apart so that the usual lone one needs no allocation.
    let (first, rest) = groups.split_first().ok_or(Error::SYNTAX)?;
    let (first, rest) = (score_of(first)?, rest.iter().map(score_of).collect::<Outcome<Vec<_>>>()?);
    let mut set = cx.db.edit_or_create::<SortedSetMut>(key)?;
    set.expect(groups.len());
    let (mut added, mut changed) = (0, 0);
    for (group, score) in groups.iter().zip([first].into_iter().chain(rest)) {
        set.update(group[N - 1], |old| {
            (options.allow(old, score) && old != Some(score)).then(|| {
                added += usize::from(old.is_none());
                changed += 1;
                score
            })
        })?;
    }
    if changed > 0 {
        set.entry.announce((EventClass::SortedSet, "zadd"));
    }
    cx.reply.count(if options.counts_changes { changed } else { added });
    Ok(())
}

fn increment(cx: &mut Context, key: &[u8], options: AddOptions, member: &[u8], by: f64) -> Outcome {
    let mut set = cx.db.edit_or_create::<SortedSetMut>(key)?;
    let (mut sum, mut written) = (None, None);
    set.update(member, |old| {
        sum = Some(old.map_or(by, |old| old + by)).filter(|&sum| options.allow(old, sum));
        written = sum.filter(|&sum| !sum.is_nan() && old != Some(sum));
        written
    })?;
    if sum.is_some_and(f64::is_nan) {
        return Err(Error::fixed("ERR resulting score is not a number (NaN)"));
    }
    if let Some(score) = written {
        set.entry.announce((EventClass::SortedSet, "zincr"));
        if set.entry.is_logging() {
            set.entry.log(&[b"ZADD", key, &FloatText::new(score), member]);
        }
    }
    reply_score(cx.reply, sum);
    Ok(())
}
