//! FT.HYBRID: a ranking by text and a ranking by vector, made into one.
//!
//! A shard's part is the top of both rankings, with what the steps load of those documents. Outside a
//! cluster there is just one part.

mod request;

use std::ops::Range;

use ruddle_search::fields::Metric;
use ruddle_search::matching::Hit;
use ruddle_search::pipeline::{
    Fused, Gathered, MALFORMED, Origin, Pipeline, Plan, Setting, Source, Value,
};
use ruddle_search::query::{self, Context, Kind, Node, Reach, VectorQuery};
use ruddle_search::schema::{Field, FieldKind};
use ruddle_search::{Code, Effort, Error, Result};

use super::aggregating::matched::{Matched, Reader};
use super::finding::Finder;
use super::profile::Profile;
use super::shards::{self, Inquiry};
use super::values::write_properties;
use super::{find, resolve_whole};
use crate::commands::spec::{READONLY, Row, command};
use crate::commands::{Args, Outcome};
use crate::engine::{Builtin, ClientId, Engine};
use request::Request;

pub const ROWS: &[Row<Builtin>] = &[command("ft.hybrid", -3, READONLY)
    .syntax("index argument...")
    .summary("Ranks documents by a text query and by a vector at once.")
    .run(|engine, client, args| shards::run(&INQUIRY, engine, client, args))];

pub const INQUIRY: Inquiry = Inquiry { alone, own_part, merge };

fn alone(engine: &mut Engine, client: ClientId, args: Args, profile: &mut Profile) -> Outcome {
    let part = own_part(engine, client, args, profile)?;
    merge(engine, client, args, &[part], profile)
}

fn plan(finder: Finder, request: &Request) -> Result<Plan> {
    let setting = Setting {
        schema: finder.index.schema(),
        dialect: request.options.dialect,
        max_rows: request.max_rows,
        counts_all: true,
        is_cursor: false,
        nearest: None,
        extras: &[],
    };
    Plan::new(&request.steps, setting)
}

/// A list of the documents, and then each ranking, as places among them and scores in turn.
fn own_part(
    engine: &mut Engine,
    client: ClientId,
    args: Args,
    profile: &mut Profile,
) -> Outcome<Value> {
    let id = resolve_whole(engine, client, args[1])?;
    let request = Request::parse(&args[2..], &engine.config)?;
    let (finder, effort) =
        (Finder::new(engine, client, id, &request.options)?, &request.options.effort());
    let text = finder.parse(request.text, Vec::new())?;
    refuse_vectors(&text, "SEARCH")?;
    let ((vector, metric), plan) = (vector_query(finder, &request)?, plan(finder, &request)?);
    profile.end_parsing();

    let (text_count, by_text) = finder.find(&text, effort, |it| it.best(request.fusion.window))?;
    profile.end_stage("Index (SEARCH)", text_count);
    let mut by_vector = nearest_first(finder, &vector, metric, effort)?;
    profile.end_stage("Index (VSIM)", by_vector.len());
    by_vector.truncate(request.fusion.window);

    let mut hits = [&by_text[..], &by_vector].concat();
    hits.sort_by_key(|hit| hit.doc);
    hits.dedup_by_key(|hit| hit.doc);
    let matched = &mut Matched::new(finder.index.schema(), plan.origins(), hits);
    matched.note_terms(finder, &text, effort)?;
    let ranking = |ranked: &[Hit]| {
        let place = |hit: &Hit| matched.hits.partition_point(|other| other.doc < hit.doc);
        ranked.iter().flat_map(|hit| [place(hit).into(), hit.score.into()]).collect()
    };
    let places: Vec<_> = (0..matched.hits.len()).collect();
    let documents =
        Gathered::pack(&mut Reader { finder, matched, effort }, &places, &plan, effort)?;
    profile.end_stage("Loader", places.len());
    Ok(Value::from_iter([documents, ranking(&by_text), ranking(&by_vector)]))
}

fn refuse_vectors(root: &Node, place: &str) -> Result {
    if root.any(&|node| matches!(node.kind, Kind::Vector(_))) {
        let message = format!("Vector expressions are not allowed in FT.HYBRID {place}");
        return Err(Error::new(Code::VectorNotAllowed, message));
    }
    Ok(())
}

fn vector_query(finder: Finder, request: &Request) -> Result<(Node, Metric)> {
    let (clause, context) = (&request.vector, finder.context()?);
    let filter = clause.filter.map(|text| parse_filter(text, &context)).transpose()?;
    let mut filter = filter.filter(|filter| filter.kind != Kind::Everything);
    let unfit = |why| Err(Error::quoting(Code::Syntax, why, clause.field, "`"));
    let (field, metric) = match context.schema.field(clause.field) {
        Some((at, Field { kind: FieldKind::Vector(options), .. })) => (at, options.metric),
        Some(_) => return unfit("Expected a VECTOR field `"),
        None => return unfit("Unknown field `"),
    };
    let (reach, own_filter) = match clause.reach {
        Reach::Nearest(count) => {
            (Reach::Nearest(count.min(request.fusion.window as u64)), filter.take())
        }
        within => (within, None),
    };
    // A policy says how to apply a filter, so it means nothing without one.
    let is_policy = |name: &[u8]| matches!(name, b"HYBRID_POLICY" | b"BATCH_SIZE");
    let attributes =
        clause.attributes.iter().filter(|it| own_filter.is_some() || !is_policy(&it.0));
    let attributes = attributes.cloned().collect();
    let query = VectorQuery {
        field,
        reach,
        blob: context.parameters.get(clause.parameter)?.into(),
        blob_name: clause.parameter.into(),
        distance_name: Some([b"__", clause.field, b"_score"].concat()),
        attributes,
        filter: own_filter,
    };
    let mut root = Node::from(Kind::Vector(Box::new(query)));
    if let Some(filter) = filter {
        root = Kind::Intersection { children: vec![root, filter], is_exact: false }.into();
    }
    query::prepare(&mut root, &context)?;
    Ok((root, metric))
}

fn parse_filter(text: &[u8], context: &Context) -> Result<Node> {
    let filter = query::parse(text, context)?;
    refuse_vectors(&filter, "VSIM FILTER")?;
    if filter.any(&|node| node.given_weight.is_some()) {
        let message = "Weight attributes are not allowed in FT.HYBRID VSIM FILTER";
        return Err(Error::fixed(Code::WeightNotAllowed, message));
    }
    Ok(filter)
}

/// Each has a score that is 1 at no distance, and falls from there.
fn nearest_first(finder: Finder, root: &Node, metric: Metric, effort: &Effort) -> Result<Vec<Hit>> {
    let score = |distance: f64| match metric {
        Metric::Euclidean => 1.0 / (1.0 + distance),
        _ => 1.0 - distance / 2.0,
    };
    let mut hits: Vec<_> = finder.find(root, effort, |matches| {
        let hits = matches.all(false)?.into_iter();
        let distance = |hit: &Hit| matches.distances.first()?.of(hit.doc);
        Ok(hits.filter_map(|hit| Some(Hit { score: score(distance(&hit)?), ..hit })).collect())
    })?;
    hits.sort_by(|one, other| other.score.total_cmp(&one.score));
    Ok(hits)
}

/// The documents that are in either window.
struct Ranked {
    fused: Vec<Fused>,
    documents: Gathered,
    origins: Vec<Origin>,
}

impl Source for Ranked {
    fn count(&self) -> usize {
        self.fused.len()
    }

    fn load(
        &mut self,
        place: usize,
        origins: Range<usize>,
        values: &mut Vec<Option<Value>>,
    ) -> Result {
        let (fused, start) = (&self.fused[place], values.len());
        self.documents.load(fused.document, origins.clone(), values)?;
        for (origin, value) in self.origins[origins].iter().zip(&mut values[start..]) {
            match origin {
                Origin::Score => *value = Some(fused.score.into()),
                Origin::Yield(side) => *value = fused.scores[*side].map(Value::from),
                _ => {}
            }
        }
        Ok(())
    }
}

fn gather(parts: &[Value], request: &Request, plan: &Plan) -> Result<Ranked> {
    let (mut documents, mut rankings) = (Gathered::default(), [Vec::new(), Vec::new()]);
    for part in parts {
        let [own, by_text, by_vector] = part.items() else { return Err(MALFORMED) };
        for (ranking, pairs) in rankings.iter_mut().zip([by_text, by_vector]) {
            for [place, score] in pairs.items().as_chunks().0 {
                let place = place.to_count().filter(|&place| place < own.items().len());
                let (place, score) = place.zip(score.to_number()).ok_or(MALFORMED)?;
                ranking.push((documents.0.len() + place, score));
            }
        }
        documents.0.extend_from_slice(own.items());
    }
    rankings.iter_mut().for_each(|it| it.sort_by(|one, other| other.1.total_cmp(&one.1)));
    if let Reach::Nearest(count) = request.vector.reach {
        rankings[1].truncate(count.try_into().unwrap_or(usize::MAX));
    }
    let fused = request.fusion.fuse([&rankings[0], &rankings[1]]);
    Ok(Ranked { fused, documents, origins: plan.origins().into() })
}

fn merge(
    engine: &mut Engine,
    client: ClientId,
    args: Args,
    parts: &[Value],
    profile: &mut Profile,
) -> Outcome {
    let id = find(engine, args[1])?;
    let request = Request::parse(&args[2..], &engine.config)?;
    let plan = plan(Finder::of(engine, id, &request.options), &request)?;
    let source = &mut gather(parts, &request, &plan)?;
    profile.end_stage("Hybrid Merger", source.count());
    let mut pipeline = Pipeline::new(plan, engine.rng.u64(..), profile.stopwatch);
    let (rows, total) = pipeline.read(usize::MAX, source, &request.options.effort())?;
    profile.add_stages(&pipeline);

    let reply = &mut engine.clients[client].reply;
    // A profile is one more entry, which RESP2 gives no name.
    match reply.is_resp3() {
        true => reply.map(4 + usize::from(profile.is_wanted)),
        false => reply.array(8 + usize::from(profile.is_wanted)),
    }
    reply.status("total_results");
    reply.count(total);
    reply.status("results");
    reply.array(rows.len());
    rows.iter()
        .for_each(|row| write_properties(reply, &row.properties, request.options.is_expanded));
    reply.status("warnings");
    reply.array(0);
    reply.status("execution_time");
    reply.double(profile.elapsed_ms());
    Ok(())
}
