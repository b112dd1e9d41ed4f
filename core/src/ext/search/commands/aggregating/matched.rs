//! The documents that a query has found, as the source of a pipeline's rows.

use std::ops::Range;

use ruddle_search::document::Property;
use ruddle_search::index::Index;
use ruddle_search::matching::{Distances, Hit};
use ruddle_search::pipeline::{Origin, Source, Value};
use ruddle_search::query::Node;
use ruddle_search::schema::{Name, Schema};
use ruddle_search::{DocId, Effort, Result};

use crate::ext::search::commands::finding::{
    Finder, STEPS_PER_LOAD, distance_names, nearest_count,
};

pub struct Matched {
    pub hits: Vec<Hit>,
    /// Once it has been [kept](Matched::keep), the key of each hit. Ids do not outlast a command.
    keys: Vec<Name>,
    /// Each origin of the plan, with what reads it from a document.
    loaders: Vec<(Origin, Option<Property>)>,
    /// For each name that the query yields.
    distances: Vec<Option<Distances>>,
    /// For each hit, if the plan asks for them.
    terms: Vec<Value>,
    /// What the keys and the terms take.
    text_bytes: usize,
}

pub struct Reader<'a> {
    pub finder: Finder<'a>,
    pub matched: &'a Matched,
    pub effort: &'a Effort,
}

impl Matched {
    pub fn new(schema: &Schema, origins: &[Origin], hits: Vec<Hit>) -> Self {
        let property = |origin: &Origin| match origin {
            Origin::Field(at) => Some(Property::of_field(schema, *at)),
            Origin::Path(path) => Some(Property::new(schema, path)),
            _ => None,
        };
        let loaders = origins.iter().map(|origin| (origin.clone(), property(origin))).collect();
        Self {
            hits,
            keys: Vec::new(),
            loaders,
            distances: Vec::new(),
            terms: Vec::new(),
            text_bytes: 0,
        }
    }

    /// Every match: the nearest first for KNN, and otherwise the oldest.
    pub fn find(finder: Finder, root: &Node, origins: &[Origin], effort: &Effort) -> Result<Self> {
        let (hits, mut distances) = finder.find(root, effort, |matches| {
            Ok((
                matches.all(origins.contains(&Origin::Score))?,
                std::mem::take(&mut matches.distances),
            ))
        })?;
        let mut matched = Self::new(finder.index.schema(), origins, hits);
        let take = |name| Some(distances.remove(distances.iter().position(|it| it.name == name)?));
        matched.distances = distance_names(root).into_iter().map(take).collect();
        if let (Some(_), [Some(distances), ..]) = (nearest_count(root), &matched.distances[..]) {
            let distance = |hit: &Hit| distances.of(hit.doc).unwrap_or_default();
            matched.hits.sort_by(|one, other| distance(one).total_cmp(&distance(other)));
        }
        matched.note_terms(finder, root, effort)?;
        Ok(matched)
    }

    /// Finds which of a query's terms each hit has, if the plan asks for them.
    pub fn note_terms(&mut self, finder: Finder, root: &Node, effort: &Effort) -> Result {
        if self.loaders.iter().all(|(origin, _)| *origin != Origin::Terms) {
            return Ok(());
        }
        self.terms = vec![Value::Null; self.hits.len()];
        finder.find(root, effort, |matches| {
            // Matching only goes forward.
            let mut by_doc: Vec<_> = self.hits.iter().map(|hit| hit.doc).zip(0..).collect();
            by_doc.sort_unstable();
            for (doc, place) in by_doc {
                let mut terms = Vec::new();
                matches.inspect(doc)?.each_term(|term, _, _| terms.push(Value::text(term)));
                effort.spend(STEPS_PER_LOAD * terms.len())?;
                self.terms[place] = terms.into_iter().collect();
                self.text_bytes += Value::bytes(&self.terms[place]);
            }
            Ok(())
        })
    }

    /// Must precede the end of the command that found it, if it is to be read after that.
    pub fn keep(&mut self, index: &Index) {
        self.keys = self.hits.iter().map(|hit| index.key(hit.doc).into()).collect();
        self.text_bytes += self.keys.iter().map(|key| size_of_val(key) + key.len()).sum::<usize>();
    }

    pub fn heap_bytes(&self) -> usize {
        // A distance takes as much as a hit.
        size_of_val(&*self.hits) * (1 + self.distances.len())
            + size_of_val(&*self.loaders)
            + self.text_bytes
    }
}

impl Reader<'_> {
    /// A hit's present id.
    fn doc(&self, place: usize) -> Option<DocId> {
        match self.matched.keys.get(place) {
            Some(key) => self.finder.index.find(key),
            None => Some(self.matched.hits[place].doc),
        }
    }
}

impl Source for Reader<'_> {
    fn count(&self) -> usize {
        self.matched.hits.len()
    }

    fn has(&mut self, place: usize) -> bool {
        self.doc(place).is_some()
    }

    fn load(
        &mut self,
        place: usize,
        origins: Range<usize>,
        values: &mut Vec<Option<Value>>,
    ) -> Result {
        let Self { finder, matched, effort } = *self;
        let (hit, doc, loaders) = (matched.hits[place], self.doc(place), &matched.loaders[origins]);
        let is_stored = |it: &&(_, Option<_>)| it.1.is_some() || it.0 == Origin::Everything;
        let stored_count = loaders.iter().filter(is_stored).count();
        effort.spend(loaders.len() + STEPS_PER_LOAD * stored_count)?;
        let key = doc.map(|doc| finder.index.key(doc));
        let stored = key.filter(|_| stored_count > 0).and_then(|key| finder.stored(key));
        let loaded = loaders.iter().map(|(origin, property)| match origin {
            Origin::Key => key.map(Value::text),
            Origin::Score => Some(hit.score.into()),
            Origin::Payload => finder.index.payload(doc?).map(Value::text),
            Origin::SortKey(field) => finder.sort_key(*field, doc?).cloned(),
            Origin::Field(_) | Origin::Path(_) => {
                finder.load(property.as_ref()?, doc?, stored.as_ref()?)
            }
            Origin::Everything => {
                let mut fields = Vec::new();
                finder
                    .load_all(stored.as_ref()?, |name, it| fields.extend([Value::text(name), it]));
                Some(Value::Map(fields.into()))
            }
            Origin::Yield(at) => matched.distances.get(*at)?.as_ref()?.of(hit.doc).map(Value::from),
            Origin::Terms => matched.terms.get(place).cloned(),
        });
        for value in loaded {
            // LOAD may ask for one long value under any number of names.
            effort.spend(value.as_ref().map_or(0, Value::bytes) / Effort::BYTES_PER_STEP)?;
            values.push(value);
        }
        Ok(())
    }
}
