//! Finding one page of FT.SEARCH's results, and loading what the reply shows of them.

use std::borrow::Cow;
use std::cmp::Ordering;

use ruddle_search::document::Property;
use ruddle_search::highlight::Matched;
use ruddle_search::matching::{Best, Distances, Explanation, Hit, Match, Matches};
use ruddle_search::pipeline::Value;
use ruddle_search::query::Node;
use ruddle_search::{Code, DocId, Effort, Error, Result};

use super::request::{Order, Request};
use crate::ext::search::commands::finding::{Finder, STEPS_PER_LOAD};
use crate::ext::search::commands::profile::Profile;

pub struct Page {
    pub total: usize,
    pub rows: Vec<Row>,
}

#[derive(Default)]
pub struct Row {
    pub key: Vec<u8>,
    pub score: f64,
    /// The first that the query yields.
    pub distance: Option<f64>,
    pub explanation: Option<Explanation>,
    pub payload: Option<Vec<u8>>,
    pub sort_key: Option<Value>,
    pub fields: Vec<(Vec<u8>, Value)>,
}

/// Where the values come from that results are sorted by.
enum Sorter {
    /// By its place among the distances of the query.
    Distance(usize),
    Sortable(usize),
    Loaded(Box<Property>),
}

/// A document, and what it is sorted by.
type Ranked<'a> = (Hit, Option<Cow<'a, Value>>);

/// Those that lack the key come last, in either direction.
pub fn compare_keys(one: Option<&Value>, other: Option<&Value>, is_descending: bool) -> Ordering {
    match (one, other) {
        (Some(one), Some(other)) if is_descending => other.cmp(one),
        (Some(one), Some(other)) => one.cmp(other),
        _ => one.is_none().cmp(&other.is_none()),
    }
}

impl Page {
    /// The results from `offset` up to the end of what the request asks for.
    pub fn find(
        finder: Finder,
        request: &Request,
        root: &Node,
        offset: usize,
        profile: &mut Profile,
    ) -> Result<Self> {
        let effort = request.options.effort();
        let returned =
            request.returned.as_ref().map(|list| list.iter().map(|it| (it.name, it.path)));
        request.highlighting.check(finder.index.schema(), returned)?;
        let mut docs = Vec::new();
        let mut page = finder.find(root, &effort, |matches| {
            let (total, ranked) = rank(finder, request, matches, &effort)?;
            profile.end_stage("Index", total);
            let loader = Loader::new(finder, request, &matches.distances);
            docs.extend(ranked.iter().skip(offset).map(|(hit, _)| hit.doc));
            let rows = ranked.into_iter().skip(offset).map(|ranked| loader.row(ranked, &effort));
            Ok(Self { total, rows: rows.collect::<Result<_>>()? })
        })?;
        let highlights = request.has_content && !request.highlighting.is_empty();
        if request.has_explanations || highlights {
            // Matching only goes forward, so the few that are shown are visited again, in order.
            let mut by_doc: Vec<(DocId, &mut Row)> = docs.into_iter().zip(&mut page.rows).collect();
            by_doc.sort_unstable_by_key(|(doc, _)| *doc);
            finder.find(root, &effort, |matches| {
                for (doc, row) in by_doc {
                    let found = matches.inspect(doc)?;
                    row.explanation = request.has_explanations.then(|| found.explanation());
                    if highlights {
                        row.highlight(finder, request, &found, &effort)?;
                    }
                }
                Ok(())
            })?;
        }
        profile.end_stage("Loader", page.rows.len());
        Ok(page)
    }
}

impl Row {
    fn highlight(
        &mut self,
        finder: Finder,
        request: &Request,
        found: &Match,
        effort: &Effort,
    ) -> Result {
        let Some(stored) = finder.stored(&self.key) else { return Ok(()) };
        let matched = Matched::new(finder.index, &self.key, stored.document(), found);
        for (name, value) in &mut self.fields {
            if request.returned.is_none() && request.highlighting.passes_over(name) {
                continue;
            }
            let mut returned = request.returned.iter().flatten();
            let path = returned.find(|it| it.name == &name[..]).map_or(&name[..], |it| it.path);
            let Some(text) = value.as_text() else { continue };
            effort.spend(text.len() + request.returned.as_ref().map_or(0, Vec::len))?;
            if let Some(marked) = request.highlighting.apply([name, path], text, &matched)? {
                effort.spend(marked.len() / Effort::BYTES_PER_STEP)?;
                *value = Value::text(&marked);
            }
        }
        Ok(())
    }
}

/// How many match, and the first of them, up to the end of the page.
fn rank<'a>(
    finder: Finder<'a>,
    request: &Request,
    matches: &mut Matches,
    effort: &Effort,
) -> Result<(usize, Vec<Ranked<'a>>)> {
    let wanted = request.offset.saturating_add(request.count);
    let Some(Order { name, is_descending }) = request.order.filter(|_| wanted > 0) else {
        let (total, hits) =
            if wanted > 0 { matches.best(wanted)? } else { (matches.count()?, Vec::new()) };
        return Ok((total, hits.into_iter().map(|hit| (hit, None)).collect()));
    };
    let distances = std::mem::take(&mut matches.distances);
    let sorter = Sorter::new(finder, name, &distances)?;
    let mut best = Best::new(wanted, |(one, its_key): &Ranked, (other, other_key): &Ranked| {
        let by_age = if is_descending { other.doc.cmp(&one.doc) } else { one.doc.cmp(&other.doc) };
        compare_keys(its_key.as_deref(), other_key.as_deref(), is_descending).then(by_age)
    });
    let total = matches.each(request.has_scores, |hit| {
        let key = match &sorter {
            Sorter::Distance(at) => distances[*at].of(hit.doc).map(|it| Cow::Owned(it.into())),
            Sorter::Sortable(field) => finder.sort_key(*field, hit.doc).map(Cow::Borrowed),
            Sorter::Loaded(property) => {
                effort.spend(STEPS_PER_LOAD)?;
                let stored = finder.stored(finder.index.key(hit.doc));
                stored.and_then(|it| finder.load(property, hit.doc, &it)).map(Cow::Owned)
            }
        };
        best.offer((hit, key));
        Ok(())
    })?;
    matches.distances = distances;
    Ok((
        total,
        best.into_sorted().into_iter().map(|(hit, key)| (matches.finished(hit), key)).collect(),
    ))
}

impl Sorter {
    fn new(finder: Finder, name: &[u8], distances: &[Distances]) -> Result<Self> {
        if let Some(at) = distances.iter().position(|it| it.name == name) {
            return Ok(Self::Distance(at));
        }
        let schema = finder.index.schema();
        match schema.field(name) {
            Some((at, field)) if field.is_sortable => Ok(Self::Sortable(at)),
            Some((at, _)) => Ok(Self::Loaded(Property::of_field(schema, at).into())),
            None => Err(Error::quoting(
                Code::NoProperty,
                "Property `",
                name,
                "` not loaded nor in schema",
            )),
        }
    }
}

/// A row has its distances first, then the field that it is sorted by, and then the others.
struct Loader<'a> {
    finder: Finder<'a>,
    request: &'a Request<'a>,
    first_distances: Option<&'a Distances>,
    /// Those that are shown.
    distances: Vec<&'a Distances>,
    /// Each with its name in the reply.
    properties: Vec<(&'a [u8], Property)>,
}

impl<'a> Loader<'a> {
    fn new(finder: Finder<'a>, request: &'a Request, distances: &'a [Distances]) -> Self {
        let (schema, sorted_by) = (finder.index.schema(), request.order.map(|order| order.name));
        let (first_distances, mut distances) = (distances.first(), Vec::from_iter(distances));
        let mut wanted: Vec<(&[u8], &[u8])> = match &request.returned {
            Some(list) => {
                distances.retain(|it| list.iter().any(|returned| *returned.name == *it.name));
                list.iter().map(|returned| (returned.name, returned.path)).collect()
            }
            None => sorted_by.map(|name| (name, name)).into_iter().collect(),
        };
        wanted.retain(|(name, _)| distances.iter().all(|it| it.name != *name));
        if let Some(at) = wanted.iter().position(|(name, _)| Some(*name) == sorted_by) {
            wanted[..=at].rotate_right(1);
        }
        let properties = wanted.into_iter().map(|(name, path)| (name, Property::new(schema, path)));
        Self { finder, request, first_distances, distances, properties: properties.collect() }
    }

    fn row(&self, (Hit { doc, score }, sort_key): Ranked, effort: &Effort) -> Result<Row> {
        let (finder, request, key) = (self.finder, self.request, self.finder.index.key(doc));
        let mut row = Row {
            key: key.into(),
            score,
            sort_key: sort_key.map(Cow::into_owned),
            ..Row::default()
        };
        row.distance = self.first_distances.and_then(|distances| distances.of(doc));
        row.payload = finder.index.payload(doc).filter(|_| request.has_payloads).map(Vec::from);
        let Some(stored) = request.has_content.then(|| finder.stored(key)).flatten() else {
            return Ok(row);
        };
        effort.spend(STEPS_PER_LOAD + self.properties.len() + self.distances.len())?;
        let fields = &mut row.fields;
        fields.extend(
            self.distances.iter().filter_map(|it| Some((it.name.clone(), it.of(doc)?.into()))),
        );
        for (name, property) in &self.properties {
            if let Some(value) = finder.load(property, doc, &stored) {
                // RETURN may ask for one long value under any number of names.
                effort.spend((name.len() + value.bytes()) / Effort::BYTES_PER_STEP)?;
                fields.push((name.to_vec(), value));
            }
        }
        if request.returned.is_none() {
            let known = fields.len();
            finder.load_all(&stored, |name, value| {
                if fields[..known].iter().all(|(other, _)| other != name) {
                    fields.push((name.into(), value));
                }
            });
            let bytes = fields[known..].iter().map(|(name, value)| name.len() + value.bytes());
            effort.spend(bytes.sum::<usize>() / Effort::BYTES_PER_STEP)?;
        }
        Ok(row)
    }
}
