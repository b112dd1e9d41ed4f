//! VSIM.

use ruddle_vector::{Hit, Search, Vector};

use super::arguments::{self, encode, number, project};
use crate::commands::args::{Options, is_keyword};
use crate::commands::spec::*;
use crate::commands::{Args, Context, Error, Handler, Outcome};
use crate::ext::vector::filter::Filter;
use crate::ext::vector::set::VectorSet;
use crate::resp::Writer;
use crate::text::parse_float;

pub const ROWS: &[Row<Handler>] = &[command("vsim", -4, READONLY)
    .syntax(
        "key (ELE element|FP32 vector|VALUES dimensions:count component:float...) [WITHSCORES] \
         [WITHATTRIBS] [COUNT count:int] [EPSILON distance:float] [EF breadth:int] \
         [FILTER expression] [FILTER-EF effort:int] [TRUTH] [NOTHREAD]",
    )
    .summary("Returns the elements of a vector set that are most like a vector or an element.")
    .key(1, RO | ACCESS)
    .run(similar)];

/// FILTER-EF, for each result that is wanted.
const DEFAULT_EFFORT: usize = 100;

struct Request<'a> {
    search: Search,
    /// The most that a score may fall short of one.
    epsilon: f32,
    filter: Option<Filter<'a>>,
    /// About how many elements' neighbours a filtered search may look at.
    effort: Option<usize>,
    is_exact: bool,
    with_scores: bool,
    with_attributes: bool,
}

impl<'a> Request<'a> {
    fn parse(mut options: Options<'a>) -> Outcome<Self> {
        let mut this = Self {
            search: Search { count: 10, breadth: 100 },
            epsilon: f32::INFINITY,
            filter: None,
            effort: None,
            is_exact: false,
            with_scores: false,
            with_attributes: false,
        };
        while let Some(option) = options.keyword() {
            let positive = |value| number(&option, value, 1..=usize::MAX);
            match (&*option, options.rest) {
                ("WITHSCORES", _) => this.with_scores = true,
                ("WITHATTRIBS", _) => this.with_attributes = true,
                ("TRUTH", _) => this.is_exact = true,
                ("NOTHREAD", _) => {}
                ("COUNT", [_, ..]) => this.search.count = positive(options.value()?)?,
                ("EF", [_, ..]) => this.search.breadth = arguments::breadth(options.value()?)?,
                ("FILTER-EF", [_, ..]) => this.effort = Some(positive(options.value()?)?),
                ("FILTER", [_, ..]) => this.filter = Some(Filter::parse(options.value()?)?),
                ("EPSILON", [_, ..]) => {
                    let epsilon = parse_float(options.value()?).filter(|&epsilon| epsilon > 0.0);
                    this.epsilon = epsilon.ok_or(Error::fixed("ERR invalid EPSILON"))? as f32;
                }
                _ => return Err(Error::fixed("ERR syntax error in VSIM command")),
            }
        }
        Ok(this)
    }

    fn find(&self, VectorSet { graph, names, .. }: &VectorSet, query: &Vector) -> Vec<Hit> {
        let count = self.search.count;
        let mut hits = match &self.filter {
            None if self.is_exact => graph.vectors().scan(query, count, &mut |_| true),
            None => graph.search(query, self.search),
            Some(filter) => {
                let mut matcher = filter.matcher();
                let accepts = &mut |slot| names.attributes(slot).is_some_and(|it| matcher.test(it));
                let effort = self.effort.unwrap_or(count.saturating_mul(DEFAULT_EFFORT));
                let patience = effort.saturating_mul(graph.degree());
                match self.is_exact {
                    true => graph.vectors().scan(query, count, accepts),
                    false => graph.search_among(query, self.search, patience, accepts),
                }
            }
        };
        hits.retain(|hit| hit.distance() / 2.0 <= self.epsilon);
        hits
    }

    fn write(&self, set: &VectorSet, hits: &[Hit], reply: &mut Writer) {
        let extras = usize::from(self.with_scores) + usize::from(self.with_attributes);
        match reply.is_resp3() && extras > 0 {
            true => reply.map(hits.len()),
            false => reply.array(hits.len() * (1 + extras)),
        }
        for hit in hits {
            reply.bulk(set.names.name(hit.slot()));
            if extras == 2 {
                reply.pair();
            }
            if self.with_scores {
                reply.double(score(hit.distance()));
            }
            if self.with_attributes {
                reply.bulk_or_null(set.names.attributes(hit.slot()));
            }
        }
    }
}

/// From 1 for the same direction to 0 for the opposite.
pub fn score(distance: f32) -> f64 {
    1.0 - f64::from(distance) / 2.0
}

fn query(set: &VectorSet, options: &mut Options) -> Outcome<Vector<'static>> {
    let space = set.space();
    if is_keyword(options.rest[0], "ELE") {
        let (_, name) = (options.value()?, options.value()?);
        let slot = set.names.slot(name).ok_or(Error::fixed("ERR element not found in set"))?;
        return encode(space, &space.decode(&set.graph.vectors().get(slot)));
    }
    let components = arguments::components(options)?;
    // One of the reduced size is taken as it is, unless nothing tells the two sizes apart.
    let is_reduced = |inputs| components.len() == space.dimensions() && components.len() != inputs;
    match set.projection.as_ref().filter(|projection| !is_reduced(projection.inputs())) {
        Some(projection) => encode(space, &project(projection, &components)?),
        None => encode(space, &components),
    }
}

fn similar(cx: &mut Context, args: Args) -> Outcome {
    let Some(set) = cx.db.read::<&VectorSet>(args[1])? else {
        cx.reply.array(0);
        return Ok(());
    };
    let mut options = Options::new(&args[2..]);
    let query = query(set, &mut options)?;
    let request = Request::parse(options)?;
    request.write(set, &request.find(set, &query), cx.reply);
    Ok(())
}
