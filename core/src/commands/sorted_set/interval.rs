//! The three ways to name a run of members: by rank, by score, and by their bytes.

use std::ops::Range;

use crate::commands::args::{index_range, int};
use crate::commands::{Error, Outcome};
use crate::keyspace::values::sorted_set::SortedSet;
use crate::text::parse_float_lenient;

#[derive(Clone, Copy, PartialEq)]
pub enum By {
    Rank,
    Score,
    /// Means something only where the members' bytes rise with their ranks.
    Lex,
}

/// A place between two members.
#[derive(Clone, Copy)]
pub enum Cut<'a> {
    Start,
    End,
    BeforeScore(f64),
    AfterScore(f64),
    BeforeMember(&'a [u8]),
    AfterMember(&'a [u8]),
}

impl<'a> Cut<'a> {
    fn at_score(bound: &[u8], is_max: bool) -> Outcome<Self> {
        let exclusive = bound.strip_prefix(b"(");
        let score = parse_float_lenient(exclusive.unwrap_or(bound));
        let score = score.ok_or(Error::fixed("ERR min or max is not a float"))?;
        Ok(if exclusive.is_some() == is_max {
            Self::BeforeScore(score)
        } else {
            Self::AfterScore(score)
        })
    }

    fn at_member(bound: &'a [u8], is_max: bool) -> Outcome<Self> {
        match (bound, is_max) {
            (b"-", _) => Ok(Self::Start),
            (b"+", _) => Ok(Self::End),
            ([b'[', member @ ..], false) | ([b'(', member @ ..], true) => {
                Ok(Self::BeforeMember(member))
            }
            ([b'(', member @ ..], false) | ([b'[', member @ ..], true) => {
                Ok(Self::AfterMember(member))
            }
            _ => Err(Error::fixed("ERR min or max not valid string range item")),
        }
    }

    /// How many members come before it.
    fn rank(self, set: SortedSet) -> usize {
        match self {
            Self::Start => 0,
            Self::End => set.len(),
            Self::BeforeScore(bound) => set.count_by_score(|score| score < bound),
            Self::AfterScore(bound) => set.count_by_score(|score| score <= bound),
            Self::BeforeMember(bound) => set.count_by_member(|member| member < bound),
            Self::AfterMember(bound) => set.count_by_member(|member| member <= bound),
        }
    }
}

#[derive(Clone, Copy)]
pub enum Interval<'a> {
    /// Inclusive, and from the back if negative.
    Indices(i64, i64),
    Between(Cut<'a>, Cut<'a>),
}

impl<'a> Interval<'a> {
    pub fn parse(by: By, min: &'a [u8], max: &'a [u8]) -> Outcome<Self> {
        Ok(match by {
            By::Rank => Self::Indices(int(min)?, int(max)?),
            By::Score => Self::Between(Cut::at_score(min, false)?, Cut::at_score(max, true)?),
            By::Lex => Self::Between(Cut::at_member(min, false)?, Cut::at_member(max, true)?),
        })
    }

    pub fn ranks(self, set: SortedSet) -> Range<usize> {
        match self {
            Self::Indices(start, stop) => index_range(start, stop, set.len()),
            Self::Between(min, max) => {
                let start = min.rank(set);
                start..max.rank(set).max(start)
            }
        }
    }
}
