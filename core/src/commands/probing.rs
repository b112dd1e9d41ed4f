//! Asking one set or sorted set about many members.
//!
//! A search of a packed collection reads it from the front, so combining two would take time in the
//! product of their sizes. After a few searches it is indexed instead.

use crate::keyspace::values::set::{Member, Set};
use crate::keyspace::values::sorted_set::SortedSet;
use crate::types::hasher::{Hasher, SeededMap};

/// Indexing costs about as much as this many searches, and pays only for more rows than this.
const SEARCHES_FOR_AN_INDEX: usize = 12;
/// An index takes kilobytes, and a command may name one set any number of times.
const MAX_INDEXES: usize = 32;

pub type Walk<'a> = Box<dyn Iterator<Item = (Member<'a>, f64)> + 'a>;

#[derive(Clone, Copy)]
pub enum Source<'a> {
    Sorted(SortedSet<'a>),
    /// Every member's score is one.
    Plain(Set<'a>),
}

impl<'a> Source<'a> {
    pub fn len(self) -> usize {
        match self {
            Self::Sorted(set) => set.len(),
            Self::Plain(set) => set.len(),
        }
    }

    pub fn iter(self) -> Walk<'a> {
        match self {
            Self::Sorted(set) => {
                Box::new(set.iter().map(|(it, score)| (Member::Stored(it), score)))
            }
            Self::Plain(set) => Box::new(set.iter().map(|member| (member, 1.0))),
        }
    }

    /// See [`Set::scattered`].
    pub fn scattered(self) -> Walk<'a> {
        match self {
            Self::Sorted(set) => {
                Box::new(set.scattered().map(|(it, score)| (Member::Stored(it), score)))
            }
            Self::Plain(set) => Box::new(set.scattered().map(|member| (member, 1.0))),
        }
    }
}

pub struct Probed<'a> {
    source: Source<'a>,
    /// How many more searches come before an index. `None` if there is to be none, or is one.
    searches_left: Option<usize>,
    index: SeededMap<Member<'a>, f64>,
}

impl<'a> Probed<'a> {
    /// One for each operand of a command, in the order in which they will be asked.
    pub fn all(sources: impl Iterator<Item = Source<'a>>, hasher: &Hasher) -> Vec<Self> {
        let mut indexes_left = MAX_INDEXES;
        let probed = |source: Source<'a>| {
            let is_packed = matches!(
                source,
                Source::Sorted(SortedSet::Small(_)) | Source::Plain(Set::Packed(_))
            );
            let may_index = is_packed && source.len() > SEARCHES_FOR_AN_INDEX && indexes_left > 0;
            indexes_left -= usize::from(may_index);
            let searches_left = may_index.then_some(SEARCHES_FOR_AN_INDEX);
            Self { source, searches_left, index: hasher.map() }
        };
        sources.map(probed).collect()
    }

    pub fn contains(&mut self, member: &Member<'a>) -> bool {
        self.score(member).is_some()
    }

    pub fn score(&mut self, member: &Member<'a>) -> Option<f64> {
        if self.searches_left == Some(0) {
            self.index.reserve(self.source.len());
            self.index.extend(self.source.iter());
        }
        self.searches_left = self.searches_left.and_then(|left| left.checked_sub(1));
        match self.source {
            _ if !self.index.is_empty() => self.index.get(member).copied(),
            Source::Sorted(set) => set.score(member),
            Source::Plain(set) => set.contains(member).then_some(1.0),
        }
    }
}
