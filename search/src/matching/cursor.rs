//! A tree of places in lists of documents, which move forward together.
//!
//! Every cursor is always at a document that it matches, or at [`END`]. So the cursors that account for
//! a match are those that are at the same document as the root. Documents that are gone still match
//! here, and whoever drives the root passes over them.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::proximity::Proximity;
use crate::index::postings::{END, Reader, gallop};
use crate::schema::FieldMask;
use crate::{DocId, Effort};

/// With more alternatives than this, a heap finds the next one sooner than a scan does.
const MAX_SCANNED: usize = 12;

/// What all the cursors of a query share.
#[derive(Clone, Copy)]
pub struct Walk<'a> {
    /// No document has this id, or a higher one.
    pub end: DocId,
    /// Once it is spent, cursors end early. The driver then reports that, and no result.
    pub effort: &'a Effort,
}

pub struct Cursor<'a> {
    pub doc: DocId,
    pub weight: f64,
    /// About how many documents it matches.
    pub estimate: usize,
    pub kind: Kind<'a>,
}

pub enum Kind<'a> {
    Nothing,
    /// `frequency` is what it counts as in a score.
    Everything {
        frequency: u32,
    },
    Term(Term<'a>),
    List(List),
    All(All<'a>),
    Any(Any<'a>),
    Not(Box<Cursor<'a>>),
    /// Matches everything, and scores what its child matches.
    Optional(Box<Cursor<'a>>),
    /// Some of what a filter matches, scored as the filter is.
    Nearest(List, Box<Cursor<'a>>),
}

pub struct Term<'a> {
    pub reader: Reader<'a>,
    pub fields: FieldMask,
    /// How rare it is, as the query's scorer measures that.
    pub rarity: f64,
}

pub struct List {
    /// In rising order.
    docs: Vec<DocId>,
    at: usize,
    pub frequency: u32,
}

pub struct All<'a> {
    pub children: Vec<Cursor<'a>>,
    proximity: Option<Proximity>,
}

pub struct Any<'a> {
    children: Vec<Cursor<'a>>,
    /// The children that are at its document, in order.
    matched: Vec<usize>,
    /// The others, if there are many.
    waiting: BinaryHeap<Reverse<(DocId, usize)>>,
    /// It stands for one word, as a prefix does, so only the first child that matches is scored.
    pub is_one_word: bool,
}

impl<'a> Cursor<'a> {
    pub const NOTHING: Self = Self { doc: END, weight: 0.0, estimate: 0, kind: Kind::Nothing };

    pub fn new(kind: Kind<'a>, weight: f64, walk: Walk) -> Self {
        let estimate = match &kind {
            Kind::Nothing => 0,
            Kind::Term(term) => term.reader.list().len(),
            Kind::List(list) | Kind::Nearest(list, _) => list.docs.len(),
            Kind::All(all) => all.children.iter().map(|it| it.estimate).min().unwrap_or(0),
            Kind::Any(any) => {
                any.children.iter().fold(0, |sum, it| it.estimate.saturating_add(sum))
            }
            Kind::Everything { .. } | Kind::Not(_) | Kind::Optional(_) => walk.end as usize,
        };
        let mut cursor = Self { doc: 0, weight, estimate, kind };
        cursor.doc = cursor.find(0, walk);
        cursor
    }

    pub fn is_nothing(&self) -> bool {
        matches!(self.kind, Kind::Nothing)
    }

    pub fn is_everything(&self) -> bool {
        matches!(self.kind, Kind::Everything { .. })
    }

    /// Moves to the first match from `target` on, if it is not there or beyond already.
    #[inline(always)]
    pub fn seek(&mut self, target: DocId, walk: Walk) -> DocId {
        if self.doc < target {
            self.doc = match &mut self.kind {
                Kind::Term(term) => term.find(target, walk),
                Kind::Any(any) => any.find(target, walk),
                _ => self.find(target, walk),
            };
        }
        self.doc
    }

    fn find(&mut self, mut target: DocId, walk: Walk) -> DocId {
        if target >= walk.end {
            return END;
        }
        match &mut self.kind {
            Kind::Nothing => END,
            Kind::Everything { .. } => target,
            Kind::Term(term) => term.find(target, walk),
            Kind::List(list) => list.find(target),
            Kind::All(all) => all.find(target, walk),
            Kind::Any(any) => any.find(target, walk),
            Kind::Not(child) => {
                while child.seek(target, walk) == target {
                    target += 1;
                    if target == walk.end || walk.effort.spend(1).is_err() {
                        return END;
                    }
                }
                target
            }
            Kind::Optional(child) => {
                child.seek(target, walk);
                target
            }
            Kind::Nearest(list, filter) => {
                let doc = list.find(target);
                filter.seek(doc, walk);
                doc
            }
        }
    }

    /// Visits the children that account for its match. With `only_scored`, one word counts once.
    #[inline]
    pub fn each_reason<'s>(&'s self, only_scored: bool, mut visit: impl FnMut(&'s Self)) {
        match &self.kind {
            Kind::All(all) => all.children.iter().for_each(visit),
            Kind::Any(any) => {
                let count = if only_scored && any.is_one_word { 1 } else { any.matched.len() };
                any.matched[..count].iter().for_each(|&at| visit(&any.children[at]));
            }
            Kind::Optional(child) | Kind::Nearest(_, child) if child.doc == self.doc => {
                visit(child);
            }
            _ => {}
        }
    }

    /// Visits the terms that account for its match.
    pub fn each_term<'s>(&'s self, only_scored: bool, visit: &mut impl FnMut(&'s Term<'a>)) {
        match &self.kind {
            Kind::Term(term) => visit(term),
            _ => self.each_reason(only_scored, |child| child.each_term(only_scored, visit)),
        }
    }

    /// Replaces `positions` with those of its terms in the document, in order.
    pub fn list_positions(&self, only_scored: bool, positions: &mut Vec<u32>) {
        positions.clear();
        self.each_term(only_scored, &mut |term| term.reader.add_positions(positions));
        if !matches!(self.kind, Kind::Term(_)) {
            positions.sort_unstable();
        }
    }
}

impl Term<'_> {
    #[inline]
    fn find(&mut self, target: DocId, walk: Walk) -> DocId {
        self.reader.seek(target);
        while self.reader.fields & self.fields == 0 && self.reader.doc != END {
            self.reader.advance();
            if walk.effort.spend(1).is_err() {
                return END;
            }
        }
        self.reader.doc
    }
}

impl List {
    pub fn new(docs: Vec<DocId>, frequency: u32) -> Self {
        debug_assert!(docs.is_sorted());
        Self { docs, at: 0, frequency }
    }

    fn find(&mut self, target: DocId) -> DocId {
        self.at += gallop(&self.docs[self.at..], |&doc| doc < target);
        self.docs.get(self.at).copied().unwrap_or(END)
    }
}

impl<'a> All<'a> {
    pub fn new(children: Vec<Cursor<'a>>, proximity: Option<Proximity>) -> Self {
        Self { children, proximity }
    }

    fn find(&mut self, mut target: DocId, walk: Walk) -> DocId {
        'candidates: while target != END && walk.effort.spend(self.children.len()).is_ok() {
            for child in &mut self.children {
                if child.seek(target, walk) > target {
                    target = child.doc;
                    continue 'candidates;
                }
            }
            if self.proximity.as_mut().is_none_or(|it| it.holds(&self.children, walk.effort)) {
                return target;
            }
            target += 1;
        }
        END
    }
}

impl<'a> Any<'a> {
    pub fn new(children: Vec<Cursor<'a>>, is_one_word: bool) -> Self {
        let matched = (0..children.len()).collect();
        Self { children, matched, waiting: BinaryHeap::new(), is_one_word }
    }

    fn find(&mut self, target: DocId, walk: Walk) -> DocId {
        if self.children.len() > MAX_SCANNED {
            return self.find_among_many(target, walk);
        }
        let mut doc = END;
        for (at, child) in self.children.iter_mut().enumerate() {
            if child.seek(target, walk) < doc {
                doc = child.doc;
                self.matched.clear();
            }
            if child.doc == doc && doc != END {
                self.matched.push(at);
            }
        }
        if walk.effort.spend(self.children.len()).is_ok() { doc } else { END }
    }

    fn find_among_many(&mut self, target: DocId, walk: Walk) -> DocId {
        const STEPS_PER_MOVE: usize = 4;
        let Self { children, matched, waiting, .. } = self;
        let mut moves = matched.len();
        waiting.extend(matched.drain(..).map(|at| Reverse((children[at].seek(target, walk), at))));
        while let Some(mut first) = waiting.peek_mut().filter(|first| first.0.0 < target) {
            first.0.0 = children[first.0.1].seek(target, walk);
            moves += 1;
        }
        let doc = waiting.peek().map_or(END, |first| first.0.0);
        while doc != END && waiting.peek().is_some_and(|first| first.0.0 == doc) {
            matched.extend(waiting.pop().map(|first| first.0.1));
        }
        if walk.effort.spend(STEPS_PER_MOVE * moves).is_ok() { doc } else { END }
    }
}
