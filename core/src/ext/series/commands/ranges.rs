//! The arguments that choose and aggregate samples.

use super::options::parse_time;
use super::{Words, refusal};
use crate::commands::args::{is_keyword, to_usize};
use crate::commands::{Args, Outcome};
use crate::ext::series::fold::Aggregator;
use crate::ext::series::query::{Grouping, Query};
use crate::ext::series::rule::Grid;
use crate::text::{parse_float, parse_int};
use crate::types::sorting::Sorting;

const MAX_AGGREGATORS: usize = 16;

macro_rules! range_syntax {
    ($before:literal, $labels:literal, $after:literal) => {
        concat!(
            $before,
            "from-timestamp to-timestamp [LATEST] [FILTER_BY_TS timestamp:int...] \
             [FILTER_BY_VALUE min:float max:float] ",
            $labels,
            "[COUNT count:int] [ALIGN align] \
             [AGGREGATION aggregator bucket-duration:int [BUCKETTIMESTAMP bucket-timestamp] [EMPTY]]",
            $after
        )
    };
}
pub(super) use range_syntax;

pub fn span(from: &[u8], to: &[u8]) -> Outcome<(i64, i64)> {
    let from_ms = if from == b"-" { Some(0) } else { parse_time(from) };
    let to_ms = if to == b"+" { Some(i64::MAX) } else { parse_time(to) };
    Ok((
        from_ms.ok_or_else(|| refusal("wrong fromTimestamp"))?,
        to_ms.ok_or_else(|| refusal("wrong toTimestamp"))?,
    ))
}

/// `args[at]` is the first of the two times.
pub fn query(args: Args, at: usize, is_reverse: bool) -> Outcome<Query> {
    let (words, (from_ms, to_ms)) = (Words::new(args, at + 2), span(args[at], args[at + 1])?);
    let (max_rows, mut grouping) = (count(words)?, grouping(words)?);
    if let Some(after) = words.after("ALIGN") {
        let word = *after.first().ok_or_else(|| words.arity())?;
        let (origin_ms, lack) = match word {
            _ if word == b"-" || is_keyword(word, "START") => {
                (from_ms, (args[at] == b"-").then_some("start"))
            }
            _ if word == b"+" || is_keyword(word, "END") => {
                (to_ms, (args[at + 1] == b"+").then_some("end"))
            }
            _ => (parse_time(word).ok_or_else(|| refusal("unknown ALIGN parameter"))?, None),
        };
        let grouping = grouping.as_mut();
        grouping
            .ok_or_else(|| refusal("ALIGN parameter can only be used with AGGREGATION"))?
            .grid
            .origin_ms = origin_ms;
        if let Some(end) = lack {
            return Err(refusal(&format!(
                "{end} alignment can only be used with explicit {end} timestamp"
            )));
        }
    }
    let only_values = words.after("FILTER_BY_VALUE").map(values).transpose()?;
    let only_times = words.after("FILTER_BY_TS").map(times).transpose()?;
    let wants_latest = words.has("LATEST");
    Ok(Query {
        from_ms,
        to_ms,
        is_reverse,
        wants_latest,
        max_rows,
        only_times,
        only_values,
        grouping,
    })
}

fn count(words: Words) -> Outcome<usize> {
    let names_aggregator = |at: usize| {
        let before = words.rest[..at].last();
        before.is_some_and(|word| is_keyword(word, "AGGREGATION") || is_keyword(word, "REDUCE"))
    };
    let mut places = 0..words.rest.len();
    let Some(at) = places.find(|&at| is_keyword(words.rest[at], "COUNT") && !names_aggregator(at))
    else {
        return Ok(usize::MAX);
    };
    match words.rest.get(at + 1).map(|word| parse_int(word)) {
        Some(Some(count @ 1..)) => Ok(to_usize(count)),
        Some(Some(_)) => Err(refusal("Invalid COUNT value")),
        Some(None) => Err(refusal("Couldn't parse COUNT")),
        None => Err(refusal("COUNT argument is missing")),
    }
}

/// The aggregators and the length of a bucket, from the words after AGGREGATION.
pub fn aggregation(after: Args) -> Outcome<(Vec<Aggregator>, i64)> {
    let both = after.first_chunk().and_then(|[names, step]| Some((*names, parse_int(step)?)));
    let (names, step_ms) = both.ok_or_else(|| refusal("Couldn't parse AGGREGATION"))?;
    let parse = |(at, name): (usize, &[u8])| match name {
        [] if !names.is_empty() => Err(refusal("Empty aggregation type in list")),
        _ if at >= MAX_AGGREGATORS => Err(refusal("Too many aggregation types")),
        _ => Aggregator::parse(name).ok_or_else(|| refusal("Unknown aggregation type")),
    };
    let aggregators =
        names.split(|&byte| byte == b',').enumerate().map(parse).collect::<Outcome<_>>()?;
    if step_ms > 0 {
        Ok((aggregators, step_ms))
    } else {
        Err(refusal("bucketDuration must be greater than zero"))
    }
}

fn grouping(words: Words) -> Outcome<Option<Grouping>> {
    let Some(at) = words.position("AGGREGATION") else { return Ok(None) };
    let (aggregators, step_ms) = aggregation(&words.rest[at + 1..])?;
    let is_misplaced = |keyword, places: [usize; 2]| {
        words
            .position(keyword)
            .is_some_and(|found| !places.map(|place| at + place).contains(&found))
    };
    if is_misplaced("EMPTY", [3, 5]) {
        return Err(refusal("EMPTY flag should be the 3rd or 5th flag after AGGREGATION flag"));
    } else if is_misplaced("BUCKETTIMESTAMP", [3, 4]) {
        return Err(refusal(
            "BUCKETTIMESTAMP flag should be the 3rd or 4th flag after AGGREGATION flag",
        ));
    }
    let is = |word: &[u8], name, sign: &[u8]| word == sign || is_keyword(word, name);
    let offset_ms = match words.after("BUCKETTIMESTAMP") {
        Some([]) => return Err(words.arity()),
        Some([word, ..]) if is(word, "END", b"+") => step_ms,
        Some([word, ..]) if is(word, "MID", b"~") => step_ms / 2,
        Some([word, ..]) if !is(word, "START", b"-") => {
            return Err(refusal("unknown BUCKETTIMESTAMP parameter"));
        }
        _ => 0,
    };
    let grid = Grid { step_ms, origin_ms: 0 };
    Ok(Some(Grouping { aggregators, grid, reports_empty: words.has("EMPTY"), offset_ms }))
}

fn values(after: Args) -> Outcome<(f64, f64)> {
    let [least, most, ..] = after else {
        return Err(refusal("FILTER_BY_VALUE one or more arguments are missing"));
    };
    let least = parse_float(least).ok_or_else(|| refusal("Couldn't parse MIN"))?;
    Ok((least, parse_float(most).ok_or_else(|| refusal("Couldn't parse MAX"))?))
}

fn times(after: Args) -> Outcome<Vec<i64>> {
    let mut times: Vec<_> = after.iter().map_while(|word| parse_time(word)).collect();
    times.sort_seldom_by(Ord::cmp);
    if times.is_empty() {
        Err(refusal("FILTER_BY_TS one or more arguments are missing"))
    } else {
        Ok(times)
    }
}
