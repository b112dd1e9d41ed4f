//! What every kind of query does with an index: parsing, matching, and loading from the documents.

use ruddle_search::document::{Format, Property};
use ruddle_search::index::Index;
use ruddle_search::matching::{Matches, Scorer, Settings};
use ruddle_search::pipeline::Value;
use ruddle_search::query::{self, Context, Expander, Kind, Node, Reach};
use ruddle_search::schema::{ALL_FIELDS, Source};
use ruddle_search::text::Language;
use ruddle_search::{Code, DocId, Effort, Error, Result};

use super::options::Options;
use crate::engine::{ClientId, Engine};
use crate::ext::search::catalog::IndexId;
use crate::ext::search::records::Stored;
use crate::ext::search::{DATABASE, SEARCH};
use crate::keyspace::Keyspace;

/// Looking a key up and reading a field takes about as long as so many steps of matching.
pub const STEPS_PER_LOAD: usize = 15;

/// An index that is whole and current, with the keys that it is of.
#[derive(Clone, Copy)]
pub struct Finder<'a> {
    pub index: &'a Index,
    keyspace: &'a Keyspace,
    pub options: &'a Options<'a>,
}

impl<'a> Finder<'a> {
    /// `id` is from `resolve_whole`.
    pub fn new(
        engine: &'a mut Engine,
        client: ClientId,
        id: IndexId,
        options: &'a Options,
    ) -> Result<Self> {
        engine.parts[SEARCH].catalog.note_dialect(id, options.dialect);
        let finder = Self::of(engine, id, options);
        let refusal = |message| Err(Error::fixed(Code::BadValue, message));
        if options.is_expanded && !engine.clients[client].reply.is_resp3() {
            return refusal("EXPAND format is only supported with RESP3");
        } else if options.is_expanded && finder.index.schema().source != Source::Json {
            return refusal("EXPAND format is only supported with JSON");
        }
        Ok(finder)
    }

    /// For a later part of a query that [`Finder::new`] has checked.
    pub fn of(engine: &'a Engine, id: IndexId, options: &'a Options) -> Self {
        Self { index: &engine.parts[SEARCH].catalog[id].index, keyspace: &engine.keyspace, options }
    }

    pub fn context(&self) -> Result<Context<'a>> {
        let (schema, options) = (self.index.schema(), self.options);
        let language = options.language.map_or(Some(schema.language), Language::from_name);
        Ok(Context {
            schema,
            stop_words: (!options.keeps_stop_words).then_some(&schema.stop_words),
            synonyms: &self.index.definition().synonyms,
            language: language.ok_or(Error::fixed(Code::BadQuery, "No such language"))?,
            dialect: options.dialect,
            parameters: &options.parameters,
            is_verbatim: options.is_verbatim,
            expander: options.expander.map(Expander::from_name).unwrap_or_default(),
            has_slop_or_order: options.slop.is_some() || options.in_order,
        })
    }

    /// A tree that is ready to run. `filters` are conditions from outside the text.
    pub fn parse(&self, text: &[u8], filters: Vec<Kind>) -> Result<Node> {
        let context = self.context()?;
        self.scorer()?;
        let mut root = query::parse(text, &context)?;
        let keys = self.options.in_keys.map(|keys| keys.iter().map(|&key| key.into()).collect());
        filters.into_iter().chain(keys.map(Kind::Keys)).for_each(|filter| root.add_filter(filter));
        query::prepare(&mut root, &context)?;
        if let Some(name) =
            distance_names(&root).iter().find(|it| context.schema.field(it).is_some())
        {
            let after = "` already exists in schema";
            return Err(Error::quoting(Code::IndexExists, "Property `", name, after));
        }
        Ok(root)
    }

    fn scorer(&self) -> Result<Scorer> {
        let Some(name) = self.options.scorer else { return Ok(self.options.default_scorer) };
        Scorer::named(name)
            .ok_or_else(|| Error::quoting(Code::BadQuery, "No such scorer ", name, ""))
    }

    /// Gives `read` the matches of a query.
    pub fn find<R>(
        &self,
        root: &Node,
        effort: &Effort,
        read: impl FnOnce(&mut Matches) -> Result<R>,
    ) -> Result<R> {
        let (schema, options) = (self.index.schema(), self.options);
        let masks =
            options.in_fields.iter().map(|name| schema.field(name).map_or(0, |it| it.1.mask()));
        let hides = |key: &[u8]| self.keyspace.hides_key(key);
        let settings = Settings {
            fields: masks.reduce(|all, mask| all | mask).unwrap_or(ALL_FIELDS),
            slop: options.slop,
            in_order: options.in_order,
            min_prefix: options.min_prefix,
            scorer: self.scorer()?,
            tanh_factor: options.tanh_factor,
            payload: options.payload,
            scores_tags: options.scores_tags,
            hides: self.keyspace.hides_any().then_some(&hides),
        };
        read(&mut Matches::new(self.index, root, settings, effort)?)
    }

    /// What a key holds now, if that is a hash or JSON.
    pub fn stored(&self, key: &[u8]) -> Option<Stored<'a>> {
        Stored::of(self.keyspace.databases()[DATABASE].record(key)?, self.keyspace.now_ms)
    }

    /// What a SORTABLE field sorts a document by. For a text, that is folded unless the field is UNF.
    pub fn sort_key(&self, field: usize, doc: DocId) -> Option<&'a Value> {
        let key = self.index.sort_key(field, doc)?;
        Some(if self.options.format() == Format::First { key.plain() } else { key })
    }

    /// As RETURN and LOAD show it. `stored` is the document's.
    pub fn load(&self, property: &Property, doc: DocId, stored: &Stored) -> Option<Value> {
        let (fields, format) = (&self.index.schema().fields, self.options.format());
        match property.field {
            Some(at) if fields[at].is_unnormalized && format != Format::Expanded => {
                self.sort_key(at, doc).cloned()
            }
            _ => property.load(self.index.key(doc), stored.document(), format),
        }
    }

    /// Visits every field of a hash, or the root of a JSON document as `$`. It leaves out the fields
    /// that give a document its language, its score and its payload.
    pub fn load_all(&self, stored: &Stored, mut visit: impl FnMut(&[u8], Value)) {
        let schema = self.index.schema();
        let special = [&schema.language_field, &schema.score_field, &schema.payload_field];
        match stored {
            Stored::Hash(fields) => fields
                .iter()
                .filter(|field| special.iter().all(|name| name.as_deref() != Some(field.name)))
                .for_each(|field| visit(field.name, Value::text(field.value))),
            Stored::Json(root) => {
                Property::whole(*root, self.options.format())
                    .into_iter()
                    .for_each(|it| visit(b"$", it));
            }
        }
    }
}

/// The K of a KNN query, whose distance is the first that it yields.
pub fn nearest_count(root: &Node) -> Option<usize> {
    let Kind::Vector(query) = &root.kind else { return None };
    let Reach::Nearest(count) = query.reach else { return None };
    Some(count.try_into().unwrap_or(usize::MAX))
}

/// In the order in which a row has them.
pub fn distance_names(node: &Node) -> Vec<&[u8]> {
    let own =
        if let Kind::Vector(query) = &node.kind { query.distance_name.as_deref() } else { None };
    own.into_iter().chain(node.children().iter().flat_map(distance_names)).collect()
}
