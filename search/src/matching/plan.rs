//! From the tree of a query to a tree of cursors.
//!
//! What cannot match is left out, and a node with one child is that child. RediSearch does the same,
//! and the weights and the order that remain decide the scores.

use super::cursor::{All, Any, Cursor, Kind, List, Term, Walk};
use super::proximity::Proximity;
use super::{Distances, Settings};
use crate::fields::{Neighbor, Point, Probe, Shape, Tuning};
use crate::index::Index;
use crate::index::column::Values;
use crate::index::dictionary::{Dictionary, TermId};
use crate::index::postings::{END, Reader};
use crate::query::{self, Node, NumberRange, Reach, TagChoice, VectorQuery};
use crate::schema::{ALL_FIELDS, FieldKind, FieldMask};
use crate::text::{Pattern, PatternKind, is_derived};
use crate::{Code, DocId, Error, Result};

/// How many lists of terms and tags a query may read at once.
pub const MAX_LISTS: usize = 1_000_000;
const STEPS_PER_LIST: usize = 20;
const STEPS_PER_REWRITE: usize = 2;

pub struct Planner<'a> {
    index: &'a Index,
    settings: Settings<'a>,
    walk: Walk<'a>,
    lists: usize,
    pub distances: Vec<Distances>,
}

impl<'a> Planner<'a> {
    pub fn new(index: &'a Index, settings: Settings<'a>, walk: Walk<'a>) -> Self {
        Self { index, settings, walk, lists: 0, distances: Vec::new() }
    }

    pub fn plan(&mut self, node: &Node) -> Result<Cursor<'a>> {
        let (index, weight, effort) = (self.index, node.weight(), self.walk.effort);
        let fields = match index.schema().flags.no_fields {
            true => ALL_FIELDS,
            false => node.fields & self.settings.fields,
        };
        let values = |field: &usize| &index.columns[*field].values;
        Ok(match &node.kind {
            query::Kind::Nothing => Cursor::NOTHING,
            query::Kind::Everything => self.cursor(Kind::Everything { frequency: 1 }, weight),
            query::Kind::Term { term, .. } => self.term(&index.terms, term, fields, weight)?,
            query::Kind::Pattern(pattern) => self.pattern(&index.terms, pattern, fields, weight)?,
            query::Kind::Intersection { children, is_exact } => {
                self.intersection(node, children, *is_exact)?
            }
            query::Kind::Union(children) => {
                let children = children.iter().map(|it| self.plan(it)).collect::<Result<_>>()?;
                self.union(children, weight == 0.0, weight)
            }
            query::Kind::Not(child) => match self.plan(child)? {
                child if child.is_everything() => Cursor::NOTHING,
                child if child.is_nothing() => {
                    self.cursor(Kind::Everything { frequency: 0 }, weight)
                }
                child => self.cursor(Kind::Not(child.into()), weight),
            },
            query::Kind::Optional(child) => match self.plan(child)? {
                child if child.is_everything() => Cursor { weight, ..child },
                child if child.is_nothing() => self.cursor(Kind::Everything { frequency: 1 }, 0.0),
                child => self.cursor(Kind::Optional(child.into()), weight),
            },
            query::Kind::Tag { field, choices } => self.tags(values(field), choices, weight)?,
            query::Kind::Numeric { field, range } => self.numbers(values(field), range)?,
            query::Kind::Geo { field, circle } => {
                let Values::Points(points) = values(field) else { return Ok(Cursor::NOTHING) };
                let center = Point { longitude: circle.longitude, latitude: circle.latitude };
                self.list(points.within(center, circle.meters(), effort)?, 1, 1.0)
            }
            query::Kind::Shape { field, relation, wkt } => {
                let Values::Shapes(shapes) = values(field) else { return Ok(Cursor::NOTHING) };
                let kind = &index.schema().fields[*field].kind;
                let shape = Shape::query(wkt, matches!(kind, FieldKind::Shape { is_flat: true }))?;
                self.list(shapes.find(*relation, &shape, effort)?, 0, 0.0)
            }
            query::Kind::Vector(query) => self.vectors(query)?,
            query::Kind::Missing { field } => {
                let docs = &index.columns[*field].missing;
                effort.spend(docs.len() / 4)?;
                self.list(docs.clone(), 1, 0.0)
            }
            query::Kind::Keys(keys) => self.list(
                self.in_order(keys.iter().filter_map(|key| index.find(key)).collect()),
                0,
                1.0,
            ),
        })
    }

    fn cursor(&self, kind: Kind<'a>, weight: f64) -> Cursor<'a> {
        Cursor::new(kind, weight, self.walk)
    }

    fn list(&self, docs: Vec<DocId>, frequency: u32, weight: f64) -> Cursor<'a> {
        self.cursor(Kind::List(List::new(docs, frequency)), weight)
    }

    fn term(
        &mut self,
        terms: &'a Dictionary,
        text: &[u8],
        fields: FieldMask,
        weight: f64,
    ) -> Result<Cursor<'a>> {
        terms.find(text).map_or(Ok(Cursor::NOTHING), |id| self.open(terms, id, fields, weight))
    }

    fn open(
        &mut self,
        terms: &'a Dictionary,
        id: TermId,
        fields: FieldMask,
        weight: f64,
    ) -> Result<Cursor<'a>> {
        self.lists += 1;
        if self.lists > MAX_LISTS {
            return Err(Error::new(
                Code::Limit,
                format!("The query matches over {MAX_LISTS} terms"),
            ));
        }
        self.walk.effort.spend(STEPS_PER_LIST + STEPS_PER_REWRITE * terms.stale_len(id))?;
        let reader = Reader::new(terms.postings(id));
        let rarity = self.settings.scorer.rarity(self.index.count(), reader.list().len());
        let cursor = self.cursor(Kind::Term(Term { reader, fields, rarity }), weight);
        Ok(if cursor.doc == END { Cursor::NOTHING } else { cursor })
    }

    fn pattern(
        &mut self,
        terms: &'a Dictionary,
        pattern: &Pattern,
        fields: FieldMask,
        weight: f64,
    ) -> Result<Cursor<'a>> {
        // Where RediSearch would use its trie of suffixes, it finds no stems, since that has only words.
        let skips_derived = std::ptr::eq(terms, &self.index.terms)
            && matches!(
                pattern.kind,
                PatternKind::Suffix | PatternKind::Infix | PatternKind::Wildcard
            )
            && self.index.schema().text_fields(ALL_FIELDS).any(|(field, _)| field.has_suffix_trie);
        let mut children = Vec::new();
        if !pattern.is_too_short(self.settings.min_prefix) {
            terms.each_match(pattern, self.walk.effort, |id, text| {
                if !(skips_derived && is_derived(text)) {
                    children.push(self.open(terms, id, fields, 1.0)?);
                }
                Ok(())
            })?;
        }
        Ok(self.union(children, true, weight))
    }

    fn union(&self, mut children: Vec<Cursor<'a>>, is_one_word: bool, weight: f64) -> Cursor<'a> {
        children.retain(|child| !child.is_nothing());
        match children.len() {
            0 | 1 => children.pop().unwrap_or(Cursor::NOTHING),
            _ => self.cursor(Kind::Any(Any::new(children, is_one_word)), weight),
        }
    }

    fn intersection(
        &mut self,
        node: &Node,
        children: &[Node],
        is_exact: bool,
    ) -> Result<Cursor<'a>> {
        let mut children = children.iter().map(|it| self.plan(it)).collect::<Result<Vec<_>>>()?;
        if children.iter().any(Cursor::is_nothing) {
            return Ok(Cursor::NOTHING);
        }
        let everything = children.extract_if(.., |child| child.is_everything()).last();
        if children.len() < 2 {
            return Ok(children.pop().or(everything).unwrap_or(Cursor::NOTHING));
        }
        let is_ordered = is_exact || self.settings.in_order || node.in_order == Some(true);
        let slop = if is_exact { Some(0) } else { node.slop.or(self.settings.slop) };
        if !is_ordered {
            // The rarest leads, and the others jump to it.
            children.sort_by_key(|child| match &child.kind {
                Kind::All(all) => child.estimate / all.children.len(),
                _ => child.estimate,
            });
        }
        let all = All::new(children, Proximity::new(slop, is_ordered));
        Ok(self.cursor(Kind::All(all), node.weight()))
    }

    fn tags(
        &mut self,
        values: &'a Values,
        choices: &[TagChoice],
        weight: f64,
    ) -> Result<Cursor<'a>> {
        let Values::Tags(tags) = values else { return Ok(Cursor::NOTHING) };
        let own_weight = if self.settings.scores_tags { weight } else { 0.0 };
        let children = choices.iter().map(|choice| match choice {
            TagChoice::Exact { tag, .. } => self.term(tags, tag, ALL_FIELDS, own_weight),
            TagChoice::Pattern(pattern) => self.pattern(tags, pattern, ALL_FIELDS, own_weight),
        });
        let children = children.collect::<Result<_>>()?;
        Ok(self.union(children, weight == 0.0, weight))
    }

    fn numbers(&self, values: &Values, range: &NumberRange) -> Result<Cursor<'a>> {
        let Values::Numbers(order) = values else { return Ok(Cursor::NOTHING) };
        let NumberRange { min, max, includes_min, includes_max } = *range;
        let from_min = order.from(&|&(it, _)| it < min || it == min && !includes_min);
        let within = from_min.take_while(|&(it, _)| it < max || it == max && includes_max);
        let docs: Vec<_> = within.map(|(_, doc)| doc).collect();
        self.walk.effort.spend(docs.len())?;
        Ok(self.list(self.in_order(docs), 1, 1.0))
    }

    /// Sorts ids and drops repeats. Many are sorted by setting a bit for each.
    fn in_order(&self, mut docs: Vec<DocId>) -> Vec<DocId> {
        let word_count = (self.walk.end as usize).div_ceil(64);
        if docs.len() < word_count / 8 {
            docs.sort_unstable();
            docs.dedup();
            return docs;
        }
        let mut words = vec![0_u64; word_count];
        docs.drain(..).for_each(|doc| words[doc as usize / 64] |= 1 << (doc % 64));
        for (first, mut word) in (0..).step_by(64).zip(words) {
            while word != 0 {
                docs.push(first + word.trailing_zeros());
                word &= word - 1;
            }
        }
        docs
    }

    fn vectors(&mut self, query: &VectorQuery) -> Result<Cursor<'a>> {
        let (FieldKind::Vector(options), Some(vectors)) =
            (&self.index.schema().fields[query.field].kind, self.index.vectors(query.field))
        else {
            return Ok(Cursor::NOTHING);
        };
        let probe = match (query.reach, &query.filter) {
            (Reach::Within(_), _) => Probe::Range,
            (_, Some(_)) => Probe::FilteredNearest,
            (_, None) => Probe::Nearest,
        };
        // Its place is kept now, since a reply shows it before the distances of its filter.
        let place = self.distances.len();
        let name = query.distance_name.clone();
        self.distances.extend(name.map(|name| Distances { name, neighbors: Vec::new() }));
        let embedding = options.query(&query.blob)?;
        let attributes = query.attributes.iter().map(|(name, value)| (&name[..], &value[..]));
        let (tuning, effort) = (Tuning::parse(options, probe, attributes)?, self.walk.effort);
        let mut neighbors = match query.reach {
            Reach::Within(radius) => vectors.within(&embedding, radius, tuning, effort)?,
            Reach::Nearest(count) => {
                let among = self.candidates(query.filter.as_ref())?;
                let count = count.try_into().unwrap_or(usize::MAX);
                vectors.nearest(&embedding, count, among.as_deref(), tuning, effort)?
            }
        };
        neighbors.sort_unstable_by_key(|neighbor: &Neighbor| neighbor.doc);
        let list = List::new(neighbors.iter().map(|neighbor| neighbor.doc).collect(), 0);
        if query.distance_name.is_some() {
            self.distances[place].neighbors = neighbors;
        }
        Ok(match &query.filter {
            Some(filter) => {
                let filter = self.plan(filter)?;
                self.cursor(Kind::Nearest(list, filter.into()), 1.0)
            }
            None => self.cursor(Kind::List(list), 1.0),
        })
    }

    /// The documents that a search for the nearest may find, or `None` for all.
    fn candidates(&mut self, filter: Option<&Node>) -> Result<Option<Vec<DocId>>> {
        let (index, hides, known) = (self.index, self.settings.hides, self.distances.len());
        let everything = query::Kind::Everything.into();
        let mut cursor = self.plan(filter.unwrap_or(&everything))?;
        self.distances.truncate(known);
        if cursor.is_everything() && hides.is_none() {
            return Ok(None);
        }
        let mut docs = Vec::new();
        while cursor.doc != END {
            self.walk.effort.spend(1)?;
            docs.extend(Some(cursor.doc).filter(|&doc| super::is_shown(index, hides, doc)));
            cursor.seek(cursor.doc + 1, self.walk);
        }
        Ok(Some(docs))
    }
}
