//! Looking into a list.

use std::ops::ControlFlow;

use super::{directed_count, or_unlimited, position};
use crate::commands::args::{Options, count_from, index_range, int};
use crate::commands::spec::*;
use crate::commands::{Args, Context, Error, Handler, Outcome};
use crate::keyspace::values::list::List;
use crate::types::list::End;

pub const ROWS: &[Row<Handler>] = &[
    command("llen", 2, READONLY | FAST)
        .syntax("key")
        .summary("Returns the length of a list.")
        .key(1, RO)
        .run(llen),
    command("lindex", 3, READONLY)
        .syntax("key index:int")
        .summary("Returns the element of a list at an index.")
        .key(1, RO | ACCESS)
        .run(lindex),
    command("lrange", 4, READONLY)
        .syntax("key start:int stop:int")
        .summary("Returns the elements of a list between two indexes.")
        .key(1, RO | ACCESS)
        .run(lrange),
    command("lpos", -3, READONLY)
        .syntax("key element [RANK rank:int] [COUNT num-matches:int] [MAXLEN len:int]")
        .summary("Returns the indexes at which a list has an element.")
        .key(1, RO | ACCESS)
        .run(lpos),
];

const ZERO_RANK: Error = Error::fixed(
    "ERR RANK can't be zero: use 1 to start from the first match, 2 from the second ... or use \
     negative to start from the end of the list",
);

fn llen(cx: &mut Context, args: Args) -> Outcome {
    cx.reply.count(cx.db.read::<List>(args[1])?.map_or(0, List::len));
    Ok(())
}

fn lindex(cx: &mut Context, args: Args) -> Outcome {
    if let Some(list) = cx.db.read::<List>(args[1])?
        && let Some(at) = position(int(args[2])?, list.len())
    {
        list.for_each(at..at + 1, End::Front, |element| cx.reply.bulk(element));
    } else {
        cx.reply.null();
    }
    Ok(())
}

fn lrange(cx: &mut Context, args: Args) -> Outcome {
    let (start, stop) = (int(args[2])?, int(args[3])?);
    let list = cx.db.read::<List>(args[1])?;
    let range = index_range(start, stop, list.map_or(0, List::len));
    cx.reply.array(range.len());
    if let Some(list) = list {
        list.for_each(range, End::Front, |element| cx.reply.bulk(element));
    }
    Ok(())
}

/// The options of LPOS.
struct Search {
    from: End,
    /// The first match to report, counting from 1.
    rank: usize,
    /// With a count, the positions come in an array.
    count: Option<usize>,
    /// How many elements to look at.
    reach: usize,
}

impl Search {
    fn parse(mut options: Options) -> Outcome<Self> {
        let limit =
            |argument, refusal| count_from(argument, 0, Error::fixed(refusal)).map(or_unlimited);
        let mut search = Self { from: End::Front, rank: 1, count: None, reach: usize::MAX };
        while let Some(option) = options.keyword() {
            let value = options.value()?;
            match &*option {
                "RANK" => (search.from, search.rank) = directed_count(value)?,
                "COUNT" => search.count = Some(limit(value, "ERR COUNT can't be negative")?),
                "MAXLEN" => search.reach = limit(value, "ERR MAXLEN can't be negative")?,
                _ => return Err(Error::SYNTAX),
            }
            if search.rank == 0 {
                return Err(ZERO_RANK);
            }
        }
        Ok(search)
    }
}

fn lpos(cx: &mut Context, args: Args) -> Outcome {
    let Search { from, rank, count, reach } = Search::parse(Options::new(&args[3..]))?;
    let (start, mut matches, mut reported) = (cx.reply.mark(), 0, 0);
    if let Some(list) = cx.db.read::<List>(args[1])? {
        list.search(args[2], from, reach, |position| {
            matches += 1;
            if matches >= rank {
                cx.reply.count(position);
                reported += 1;
            }
            if reported < count.unwrap_or(1) {
                ControlFlow::Continue(())
            } else {
                ControlFlow::Break(())
            }
        });
    }
    if count.is_some() {
        cx.reply.insert_at(start, |reply| reply.array(reported));
    } else if reported == 0 {
        cx.reply.null();
    }
    Ok(())
}
