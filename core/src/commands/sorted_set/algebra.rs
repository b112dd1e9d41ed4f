//! Unions, intersections and differences, of sorted sets and of plain ones.

use super::inputs::{self, Aggregate, Input, Members};
use super::{Destination, Listing, store};
use crate::commands::args::{Keyword, Options, count_from, int, to_usize};
use crate::commands::copying::{Operation, ensure_memory_to_combine};
use crate::commands::probing::Source;
use crate::commands::spec::*;
use crate::commands::{Args, Context, Error, Handler, Outcome};
use crate::keyspace::Db;
use crate::keyspace::values::sorted_set::Scored;
use crate::text::parse_float;
use crate::types::hasher::Hasher;

const WEIGHTED_LISTING: &str =
    "numkeys:count key... [WEIGHTS weight:float...] [AGGREGATE (SUM|MIN|MAX|COUNT)] [WITHSCORES]";
const WEIGHTED_STORING: &str = "destination:key numkeys:count key... [WEIGHTS weight:float...] \
                                [AGGREGATE (SUM|MIN|MAX|COUNT)]";

pub const ROWS: &[Row<Handler>] = &[
    reading("zunion")
        .syntax(WEIGHTED_LISTING)
        .summary("Returns the members that are in any of the sets, with their scores combined.")
        .run(|cx, args| list(cx, args, Operation::Union)),
    reading("zinter")
        .syntax(WEIGHTED_LISTING)
        .summary("Returns the members that are in all of the sets, with their scores combined.")
        .run(|cx, args| list(cx, args, Operation::Intersection)),
    reading("zdiff")
        .syntax("numkeys:count key... [WITHSCORES]")
        .summary("Returns the members of the first set that are in none of the others.")
        .run(|cx, args| list(cx, args, Operation::Difference)),
    reading("zintercard")
        .syntax("numkeys:count key... [LIMIT limit:int]")
        .summary("Counts the members that are in all of the sets.")
        .run(zintercard),
    storing("zunionstore")
        .syntax(WEIGHTED_STORING)
        .summary("Stores the members that are in any of the sets, with their scores combined.")
        .run(|cx, args| keep(cx, args, Operation::Union, "zunionstore")),
    storing("zinterstore")
        .syntax(WEIGHTED_STORING)
        .summary("Stores the members that are in all of the sets, with their scores combined.")
        .run(|cx, args| keep(cx, args, Operation::Intersection, "zinterstore")),
    storing("zdiffstore")
        .syntax("destination:key numkeys:count key...")
        .summary("Stores the members of the first set that are in none of the others.")
        .run(|cx, args| keep(cx, args, Operation::Difference, "zdiffstore")),
];

const fn reading(name: &'static str) -> Spec {
    command(name, -3, READONLY).counted_keys(1, 1, RO | ACCESS)
}

const fn storing(name: &'static str) -> Spec {
    command(name, -4, WRITE | DENY_OOM).key(1, OW | UPDATE).counted_keys(2, 1, RO | ACCESS)
}

#[derive(Clone, Copy, PartialEq)]
enum Output {
    List,
    Key,
    Count,
}

struct Request<'a> {
    operation: Operation,
    inputs: Vec<Input<'a>>,
    aggregate: Aggregate,
    listing: Listing,
    limit: usize,
    hasher: Hasher,
}

impl<'a> Request<'a> {
    /// The keys are read between `numkeys` and the options, as a wrong type is reported there.
    fn read(db: &'a mut Db, args: Args, operation: Operation, output: Output) -> Outcome<Self> {
        let count_at = if output == Output::Key { 2 } else { 1 };
        let count = to_usize(int(args[count_at])?);
        if count == 0 {
            let before = "ERR at least 1 input key is needed for '";
            return Err(Error::quoting(before, &args[0].to_ascii_lowercase(), "' command"));
        }
        let (keys, rest) = args[count_at + 1..].split_at_checked(count).ok_or(Error::SYNTAX)?;
        if output != Output::Count {
            ensure_memory_to_combine(db, keys, operation)?;
        }
        let mut request = Self {
            operation,
            hasher: db.new_hasher(),
            inputs: db.read_records(keys).into_iter().map(Input::new).collect::<Result<_, _>>()?,
            aggregate: Aggregate::Sum,
            listing: Listing { with_scores: false },
            limit: usize::MAX,
        };
        request.parse_options(Options::new(rest), output)?;
        Ok(request)
    }

    fn parse_options(&mut self, mut options: Options, output: Output) -> Outcome {
        let combines_scores = self.operation != Operation::Difference && output != Output::Count;
        while let Some(option) = options.keyword() {
            match &*option {
                "WEIGHTS" if combines_scores && options.rest.len() >= self.inputs.len() => {
                    for input in &mut self.inputs {
                        input.weight = parse_float(options.value()?)
                            .ok_or(Error::fixed("ERR weight value is not a float"))?;
                    }
                }
                "AGGREGATE" if combines_scores => {
                    self.aggregate = match &*Keyword::new(options.value()?) {
                        "SUM" => Aggregate::Sum,
                        "MIN" => Aggregate::Min,
                        "MAX" => Aggregate::Max,
                        "COUNT" => Aggregate::Count,
                        _ => return Err(Error::SYNTAX),
                    };
                }
                "WITHSCORES" if output == Output::List => self.listing.with_scores = true,
                "LIMIT" if output == Output::Count => {
                    let refusal = Error::fixed("ERR LIMIT can't be negative");
                    let limit = count_from(options.value()?, 0, refusal)?;
                    self.limit = if limit == 0 { usize::MAX } else { limit };
                }
                _ => return Err(Error::SYNTAX),
            }
        }
        Ok(())
    }

    fn members(&mut self) -> Members<'a> {
        match self.operation {
            Operation::Union => inputs::union(&mut self.inputs, self.aggregate, &self.hasher),
            Operation::Intersection => {
                inputs::intersection(&mut self.inputs, self.aggregate, Source::iter, &self.hasher)
                    .collect()
            }
            Operation::Difference => inputs::difference(&self.inputs, &self.hasher),
        }
    }
}

fn borrowed<'a>(members: &'a Members) -> Vec<Scored<'a>> {
    members.iter().map(|(member, score)| (&**member, *score)).collect()
}

fn list(cx: &mut Context, args: Args, operation: Operation) -> Outcome {
    let mut request = Request::read(&mut cx.db, args, operation, Output::List)?;
    let members = request.members();
    let mut members = borrowed(&members);
    store::sort(&mut members);
    request.listing.header(cx.reply, members.len());
    members.into_iter().for_each(|scored| request.listing.item(cx.reply, scored));
    Ok(())
}

fn keep(cx: &mut Context, args: Args, operation: Operation, event: &'static str) -> Outcome {
    let destination = Destination::new(&mut cx.db, args[1]);
    let mut request = Request::read(&mut cx.db, args, operation, Output::Key)?;
    let filled = destination.fill(borrowed(&request.members()))?;
    if request.aggregate == Aggregate::Count {
        filled.log(&mut cx.db);
    }
    filled.store(cx, event);
    Ok(())
}

fn zintercard(cx: &mut Context, args: Args) -> Outcome {
    let mut request = Request::read(&mut cx.db, args, Operation::Intersection, Output::Count)?;
    let walk = if request.limit == usize::MAX { Source::iter } else { Source::scattered };
    let common =
        inputs::intersection(&mut request.inputs, request.aggregate, walk, &request.hasher);
    cx.reply.count(common.take(request.limit).count());
    Ok(())
}
