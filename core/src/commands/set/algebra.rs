//! Intersection, union and difference.

use super::integers;
use crate::commands::args::{Options, count_from};
use crate::commands::copying::{Operation, ensure_memory_to_combine};
use crate::commands::probing::{Probed, Source};
use crate::commands::spec::*;
use crate::commands::{Args, Context, Error, Handler, Outcome};
use crate::config::{Config, EventClass};
use crate::keyspace::values::set::MAX_MEMBERS;
use crate::keyspace::values::set::{self, Member, Set};
use crate::text::parse_int;
use crate::types::hasher::Hasher;
use crate::types::sorting::Sorting;

pub const ROWS: &[Row<Handler>] = &[
    replying("sinter")
        .summary("Returns the members that are in every set.")
        .run(|cx, args| reply(cx, args, Operation::Intersection)),
    replying("sunion")
        .summary("Returns the members that are in any of the sets.")
        .run(|cx, args| reply(cx, args, Operation::Union)),
    replying("sdiff")
        .summary("Returns the members of the first set that are in none of the others.")
        .run(|cx, args| reply(cx, args, Operation::Difference)),
    storing("sinterstore")
        .summary("Stores the members that are in every set.")
        .run(|cx, args| store(cx, args, Operation::Intersection, "sinterstore")),
    storing("sunionstore")
        .summary("Stores the members that are in any of the sets.")
        .run(|cx, args| store(cx, args, Operation::Union, "sunionstore")),
    storing("sdiffstore")
        .summary("Stores the members of the first set that are in none of the others.")
        .run(|cx, args| store(cx, args, Operation::Difference, "sdiffstore")),
    command("sintercard", -3, READONLY)
        .syntax("numkeys:count key... [LIMIT limit:int]")
        .summary("Counts the members that are in every set.")
        .counted_keys(1, 1, RO | ACCESS)
        .run(sintercard),
];

const fn replying(name: &'static str) -> Spec {
    command(name, -2, READONLY).syntax("key...").keys(1, -1, 1, RO | ACCESS)
}

const fn storing(name: &'static str) -> Spec {
    let spec = command(name, -3, WRITE | DENY_OOM).syntax("destination:key key...");
    spec.key(1, OW | UPDATE).keys(2, -1, 1, RO | ACCESS)
}

/// The sets that a request names, with `None` for a missing key.
type Operands<'a> = Vec<Option<Set<'a>>>;

impl Operation {
    fn apply<'a>(self, sets: Operands<'a>, config: &Config, hasher: &Hasher) -> Vec<Member<'a>> {
        let mut members = match self {
            Self::Intersection => return intersection(sets, Set::iter, hasher).collect(),
            Self::Union => union(sets, hasher),
            Self::Difference => difference(sets, hasher),
        };
        // Redis gathers these two in a sorted array of integers for as long as it can, and small
        // results show that in their order.
        let candidates = members.iter().take(config.set_max_intset_entries);
        let mut leading: Vec<_> =
            candidates.map_while(|member| Some((parse_int(member)?, *member))).collect();
        leading.sort_often_by(|left, right| left.0.cmp(&right.0));
        members.iter_mut().zip(leading).for_each(|(place, (_, member))| *place = member);
        members
    }
}

/// Walks only the smallest set, and asks first the sets that are likeliest to say no.
fn intersection<'a, I: Iterator<Item = Member<'a>>>(
    sets: Operands<'a>,
    walk: impl FnMut(Set<'a>) -> I,
    hasher: &Hasher,
) -> impl Iterator<Item = Member<'a>> {
    let mut sets: Vec<_> = sets.into_iter().collect::<Option<_>>().unwrap_or_default();
    sets.sort_seldom_by_key(|set| set.len());
    let mut others = Probed::all(sets.iter().skip(1).copied().map(Source::Plain), hasher);
    let candidates = sets.first().copied().into_iter().flat_map(walk);
    candidates.filter(move |member| others.iter_mut().all(|set| set.contains(member)))
}

fn union<'a>(sets: Operands<'a>, hasher: &Hasher) -> Vec<Member<'a>> {
    let mut seen = hasher.set();
    seen.reserve(sets.iter().flatten().map(|set| set.len()).max().unwrap_or(0));
    sets.into_iter().flatten().flat_map(Set::iter).filter(|&member| seen.insert(member)).collect()
}

/// Each subtracted set costs about its own size or that of the first, whichever is less.
fn difference<'a>(sets: Operands<'a>, hasher: &Hasher) -> Vec<Member<'a>> {
    let Some(first) = sets[0] else { return Vec::new() };
    let (small, mut large): (Vec<Set>, _) =
        sets[1..].iter().flatten().partition(|set| set.len() < first.len() / 4);
    // Pooled, any number of small sets answer in one lookup.
    let mut pooled = hasher.set();
    pooled.extend(small.into_iter().flat_map(Set::iter));
    large.sort_seldom_by_key(|set| std::cmp::Reverse(set.len()));
    let mut large = Probed::all(large.into_iter().map(Source::Plain), hasher);
    first
        .iter()
        .filter(|member| {
            !pooled.contains(member) && !large.iter_mut().any(|set| set.contains(member))
        })
        .collect()
}

fn reply(cx: &mut Context, args: Args, operation: Operation) -> Outcome {
    ensure_memory_to_combine(&mut cx.db, &args[1..], operation)?;
    let (config, hasher) = (cx.db.config, cx.db.new_hasher());
    let sets = cx.db.read_many(&args[1..])?;
    if let Some(sets) = integers::operands(&sets) {
        let values = integers::combine(operation, sets);
        cx.reply.set(values.len());
        values.into_iter().for_each(|value| cx.reply.bulk_int(value));
        return Ok(());
    }
    let members = operation.apply(sets, config, &hasher);
    cx.reply.set(members.len());
    members.iter().for_each(|member| cx.reply.bulk(&**member));
    Ok(())
}

fn store(cx: &mut Context, args: Args, operation: Operation, event: &'static str) -> Outcome {
    ensure_memory_to_combine(&mut cx.db, &args[2..], operation)?;
    let (destination, config, hasher) = (args[1], cx.db.config, cx.db.new_hasher());
    let sets = cx.db.read_many(&args[2..])?;
    let (len, record) = if let Some(sets) = integers::operands(&sets) {
        let values = integers::combine(operation, sets);
        (storable(values.len())?, set::record_of_ints(destination, &values, config, hasher))
    } else {
        let members = operation.apply(sets, config, &hasher);
        (storable(members.len())?, set::record(destination, &members, config, hasher))
    };
    match len {
        0 => _ = cx.db.delete(destination),
        _ => cx.db.put(record).announce((EventClass::Set, event)),
    }
    cx.reply.count(len);
    Ok(())
}

fn storable(len: usize) -> Outcome<usize> {
    if len <= MAX_MEMBERS { Ok(len) } else { Err(Error::TOO_MANY_ELEMENTS) }
}

fn sintercard(cx: &mut Context, args: Args) -> Outcome {
    let key_count = count_from(args[1], 1, Error::fixed("ERR numkeys should be greater than 0"))?;
    let (keys, rest) = args[2..]
        .split_at_checked(key_count)
        .ok_or(Error::fixed("ERR Number of keys can't be greater than number of args"))?;
    let (mut options, mut limit) = (Options::new(rest), 0);
    while let Some(option) = options.keyword() {
        if &*option != "LIMIT" {
            return Err(Error::SYNTAX);
        }
        limit = count_from(options.value()?, 0, Error::fixed("ERR LIMIT can't be negative"))?;
    }
    let limit = if limit == 0 { usize::MAX } else { limit };
    let (hasher, sets) = (cx.db.new_hasher(), cx.db.read_many(keys)?);
    cx.reply.count(match integers::operands(&sets) {
        Some(sets) => integers::intersection(sets).take(limit).count(),
        None if limit == usize::MAX => intersection(sets, Set::iter, &hasher).count(),
        None => intersection(sets, Set::scattered, &hasher).take(limit).count(),
    });
    Ok(())
}
