//! Finding the documents that match a query, one after another, and scoring them.

mod best;
mod cursor;
mod plan;
mod proximity;
mod scoring;

pub use best::Best;
use cursor::{Cursor, Walk};
use plan::Planner;
use scoring::Scoring;
pub use scoring::{Explanation, Scorer};

use crate::fields::Neighbor;
use crate::index::Index;
use crate::index::postings::END;
use crate::query::Node;
use crate::schema::{ALL_FIELDS, FieldMask};
use crate::{DocId, Effort, Result};

type Hides<'a> = Option<&'a dyn Fn(&[u8]) -> bool>;

/// What a request says about matching, outside the text of its query.
#[derive(Clone, Copy)]
pub struct Settings<'a> {
    /// INFIELDS.
    pub fields: FieldMask,
    pub slop: Option<u32>,
    pub in_order: bool,
    /// A shorter prefix matches nothing.
    pub min_prefix: usize,
    pub scorer: Scorer,
    pub tanh_factor: u64,
    pub payload: &'a [u8],
    /// False where tags only filter, as in FT.HYBRID.
    pub scores_tags: bool,
    /// Says which keys are to be treated as if they were not there.
    pub hides: Hides<'a>,
}

impl Default for Settings<'_> {
    fn default() -> Self {
        Self {
            fields: ALL_FIELDS,
            slop: None,
            in_order: false,
            min_prefix: 2,
            scorer: Scorer::default(),
            tanh_factor: 4,
            payload: b"",
            scores_tags: true,
            hides: None,
        }
    }
}

/// What one vector clause has measured, under the name that results give it.
pub struct Distances {
    pub name: Vec<u8>,
    /// By document.
    neighbors: Vec<Neighbor>,
}

impl Distances {
    pub fn of(&self, doc: DocId) -> Option<f64> {
        let at = self.neighbors.binary_search_by_key(&doc, |neighbor| neighbor.doc).ok()?;
        Some(self.neighbors[at].distance)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Hit {
    pub doc: DocId,
    /// Zero unless it was asked for.
    pub score: f64,
}

/// A query that is ready to run. It only goes forward.
pub struct Matches<'a> {
    index: &'a Index,
    root: Cursor<'a>,
    walk: Walk<'a>,
    scoring: Scoring<'a>,
    hides: Hides<'a>,
    /// The highest score so far.
    best_score: f64,
    pub distances: Vec<Distances>,
}

#[inline]
fn is_shown(index: &Index, hides: Hides, doc: DocId) -> bool {
    index.documents.has(doc) && hides.is_none_or(|hides| !hides(index.key(doc)))
}

impl<'a> Matches<'a> {
    pub fn new(
        index: &'a Index,
        query: &Node,
        settings: Settings<'a>,
        effort: &'a Effort,
    ) -> Result<Self> {
        let (documents, Settings { scorer, tanh_factor, payload, hides, .. }) =
            (&index.documents, settings);
        let walk = Walk { end: documents.end(), effort };
        let mut planner = Planner::new(index, settings, walk);
        let root = planner.plan(query)?;
        let mean_length = documents.mean_length();
        let scoring = Scoring { scorer, documents, mean_length, tanh_factor, payload };
        Ok(Self {
            index,
            root,
            walk,
            scoring,
            hides,
            best_score: 0.0,
            distances: planner.distances,
        })
    }

    /// Visits every match by rising id, and returns how many there were. Each score has yet to be
    /// [`Matches::finished`].
    #[inline]
    pub fn each(&mut self, is_scored: bool, mut visit: impl FnMut(Hit) -> Result) -> Result<usize> {
        let mut count = 0;
        while self.root.doc != END {
            let doc = self.root.doc;
            self.walk.effort.spend(1)?;
            if is_shown(self.index, self.hides, doc) {
                let score = if is_scored { self.scoring.score(&self.root, &mut ()) } else { 0.0 };
                self.best_score = self.best_score.max(score);
                count += 1;
                visit(Hit { doc, score })?;
            }
            self.root.seek(doc + 1, self.walk);
        }
        self.walk.effort.check().map(|()| count)
    }

    pub fn count(&mut self) -> Result<usize> {
        match self.root.is_everything() && self.hides.is_none() {
            true => Ok(self.index.count()),
            false => self.each(false, |_| Ok(())),
        }
    }

    /// Every match, by rising id.
    pub fn all(&mut self, is_scored: bool) -> Result<Vec<Hit>> {
        let mut hits = Vec::new();
        self.each(is_scored, |hit| {
            hits.push(hit);
            Ok(())
        })?;
        Ok(hits.into_iter().map(|hit| self.finished(hit)).collect())
    }

    /// How many match, and the `count` with the highest scores. Of equals, the older comes first.
    pub fn best(&mut self, count: usize) -> Result<(usize, Vec<Hit>)> {
        let order = |one: &Hit, other: &Hit| {
            other.score.total_cmp(&one.score).then(one.doc.cmp(&other.doc))
        };
        let mut best = Best::new(count, order);
        let total = self.each(true, |hit| {
            best.offer(hit);
            Ok(())
        })?;
        Ok((total, best.into_sorted().into_iter().map(|hit| self.finished(hit)).collect()))
    }

    /// Applies what a score owes to the other matches, once all have been seen.
    pub fn finished(&self, hit: Hit) -> Hit {
        let is_relative = self.scoring.scorer == Scorer::Bm25StdNorm && self.best_score > 0.0;
        Hit { score: if is_relative { hit.score / self.best_score } else { hit.score }, ..hit }
    }

    /// Moves to a document that is known to match, to see how it does.
    pub fn inspect(&mut self, doc: DocId) -> Result<Match<'_, 'a>> {
        self.root.seek(doc, self.walk);
        self.walk.effort.check().map(|()| Match(self))
    }
}

pub struct Match<'m, 'a>(&'m Matches<'a>);

impl Match<'_, '_> {
    pub fn explanation(&self) -> Explanation {
        let mut notes = Vec::new();
        self.0.scoring.score(&self.0.root, &mut notes);
        notes.pop().expect("every scorer concludes")
    }

    /// Visits each term that accounts for it, with its rarity and its positions in the document.
    pub fn each_term(&self, mut visit: impl FnMut(&[u8], f64, &[u32])) {
        let mut positions = Vec::new();
        self.0.root.each_term(false, &mut |term| {
            positions.clear();
            term.reader.add_positions(&mut positions);
            visit(term.reader.list().text(), term.rarity, &positions);
        });
    }
}
