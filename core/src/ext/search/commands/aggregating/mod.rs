//! FT.AGGREGATE.

pub mod cursors;
pub mod matched;
mod request;

use ruddle_search::pipeline::{Extra, Gathered, Pipeline, Shown, Value};
use ruddle_search::query::Node;
use ruddle_search::{Effort, Result};

use super::finding::Finder;
use super::profile::Profile;
use super::resolve_whole;
use super::shards::{self, Inquiry};
use super::values::{write_properties, write_results, write_sort_key};
use crate::commands::spec::{READONLY, Row, command};
use crate::commands::{Args, Error, Outcome};
use crate::engine::{Builtin, ClientId, Engine};
use crate::ext::search::SEARCH;
use crate::ext::search::catalog::IndexId;
use crate::resp::Writer;
use matched::{Matched, Reader};
use request::{Layout, Request};

pub const ROWS: &[Row<Builtin>] = &[command("ft.aggregate", -3, READONLY)
    .syntax("index query [step...]")
    .summary("Groups, calculates, filters and sorts the documents that match a query.")
    .run(|engine, client, args| shards::run(&INQUIRY, engine, client, args))];

pub const INQUIRY: Inquiry = Inquiry { alone, own_part, merge };

/// Where a pipeline's rows come from.
enum Supply {
    Own(Matched),
    Shards(Gathered),
}

/// A command that has been read and planned.
struct Job<'a> {
    index: IndexId,
    request: Request<'a>,
    root: Node,
    pipeline: Pipeline,
    effort: Effort,
}

/// Some rows, and what they add to the total.
type Batch = (Vec<Shown>, usize);

impl<'a> Job<'a> {
    fn new(
        engine: &mut Engine,
        client: ClientId,
        args: Args<'a>,
        profile: &mut Profile,
        is_shared: bool,
    ) -> Outcome<Self> {
        let id = resolve_whole(engine, client, args[1])?;
        let mut request = Request::parse(&args[2..], &engine.config)?;
        if request.paging.is_some() && profile.is_wanted {
            return Err(Error::fixed("FT.PROFILE does not support cursor"));
        }
        let root =
            Finder::new(engine, client, id, &request.options)?.parse(request.query, Vec::new())?;
        let plan = request.plan(&engine.parts[SEARCH].catalog[id].index, &root, is_shared)?;
        let pipeline = Pipeline::new(plan, engine.rng.u64(..), profile.stopwatch);
        profile.end_parsing();
        Ok(Self { index: id, effort: request.options.effort(), request, root, pipeline })
    }

    fn find(&self, engine: &Engine, profile: &mut Profile) -> Result<Matched> {
        let finder = Finder::of(engine, self.index, &self.request.options);
        let matched =
            Matched::find(finder, &self.root, self.pipeline.plan().origins(), &self.effort)?;
        profile.end_stage("Index", matched.hits.len());
        Ok(matched)
    }

    fn finish(
        mut self,
        engine: &mut Engine,
        client: ClientId,
        mut supply: Supply,
        profile: &mut Profile,
    ) -> Outcome {
        let Request { ref options, ref layout, paging, max_rows, .. } = self.request;
        let count = paging.map_or(max_rows, |paging| paging.count);
        let finder = Finder::of(engine, self.index, options);
        let batch = supply.read(&mut self.pipeline, count, finder, &self.effort)?;
        profile.add_stages(&self.pipeline);
        match paging {
            Some(paging) => return cursors::open(engine, client, self, paging, supply, &batch),
            None => write_batch(&mut engine.clients[client].reply, layout, &batch),
        }
        Ok(())
    }
}

impl Supply {
    fn read(
        &mut self,
        pipeline: &mut Pipeline,
        count: usize,
        finder: Finder,
        effort: &Effort,
    ) -> Result<Batch> {
        match self {
            Self::Own(matched) => {
                pipeline.read(count, &mut Reader { finder, matched, effort }, effort)
            }
            Self::Shards(gathered) => pipeline.read(count, gathered, effort),
        }
    }
}

fn alone(engine: &mut Engine, client: ClientId, args: Args, profile: &mut Profile) -> Outcome {
    let job = Job::new(engine, client, args, profile, false)?;
    let matched = job.find(engine, profile)?;
    job.finish(engine, client, Supply::Own(matched), profile)
}

fn own_part(
    engine: &mut Engine,
    client: ClientId,
    args: Args,
    profile: &mut Profile,
) -> Outcome<Value> {
    let mut job = Job::new(engine, client, args, profile, true)?;
    let (matched, effort) = (&job.find(engine, profile)?, &job.effort);
    let finder = Finder::of(engine, job.index, &job.request.options);
    let part = job.pipeline.own_part(&mut Reader { finder, matched, effort }, effort)?;
    profile.add_stages(&job.pipeline);
    Ok(part)
}

fn merge(
    engine: &mut Engine,
    client: ClientId,
    args: Args,
    parts: &[Value],
    profile: &mut Profile,
) -> Outcome {
    let (mut job, mut gathered) =
        (Job::new(engine, client, args, profile, true)?, Gathered::default());
    parts.iter().try_for_each(|part| job.pipeline.add_part(part, &mut gathered))?;
    job.finish(engine, client, Supply::Shards(gathered), profile)
}

fn write_batch(reply: &mut Writer, layout: &Layout, (rows, total): &Batch) {
    let width = layout.extras.len() + usize::from(layout.has_content);
    write_results(reply, *total, rows, width, layout.is_expanded, |reply, row| {
        let label = |reply: &mut Writer, label| reply.is_resp3().then(|| reply.status(label));
        for (extra, value) in layout.extras.iter().zip(&row.extras) {
            label(reply, ["score", "payload", "sortkey"][*extra as usize]);
            match extra {
                Extra::Score => reply.double(value.to_number().unwrap_or_default()),
                Extra::Payload => reply.bulk_or_null(value.as_text()),
                Extra::SortKey => write_sort_key(reply, Some(value)),
            }
        }
        if layout.has_content {
            label(reply, "extra_attributes");
            write_properties(reply, &row.properties, layout.is_expanded);
        }
    });
}
