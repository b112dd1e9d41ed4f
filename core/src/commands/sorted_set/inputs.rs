//! The inputs of ZUNION and its kin, and the three ways to combine them.
//!
//! Sums of doubles depend on their order. As in Redis, inputs are added from the smallest on.

use crate::commands::probing::{Probed, Source, Walk};
use crate::keyspace::WrongType;
use crate::keyspace::values::Record;
use crate::keyspace::values::set::Member;
use crate::keyspace::values::sorted_set::SortedSet;
use crate::types::hasher::Hasher;
use crate::types::sorting::Sorting;

/// In no particular order.
pub type Members<'a> = Vec<(Member<'a>, f64)>;

#[derive(Clone, Copy)]
pub struct Input<'a> {
    source: Source<'a>,
    pub weight: f64,
}

impl<'a> Input<'a> {
    pub fn new(record: Option<&'a Record>) -> Result<Self, WrongType> {
        let source = match record {
            Some(record) => {
                record.view().map(Source::Sorted).or_else(|_| record.view().map(Source::Plain))?
            }
            None => Source::Sorted(SortedSet::default()),
        };
        Ok(Self { source, weight: 1.0 })
    }

    fn len(&self) -> usize {
        self.source.len()
    }

    fn iter(self) -> Walk<'a> {
        self.source.iter()
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Aggregate {
    Sum,
    Min,
    Max,
    /// Sums the weights, whatever the scores are.
    Count,
}

impl Aggregate {
    fn term(self, score: f64, input: &Input) -> f64 {
        if self == Self::Count { input.weight } else { score * input.weight }
    }

    fn fold(self, total: f64, term: f64) -> f64 {
        match self {
            Self::Sum | Self::Count => zero_if_nan(total + term),
            Self::Min if term < total => term,
            Self::Max if term > total => term,
            Self::Min | Self::Max => total,
        }
    }
}

/// Zero times infinity, and infinity minus itself, count as zero.
fn zero_if_nan(score: f64) -> f64 {
    if score.is_nan() { 0.0 } else { score }
}

pub fn union<'a>(inputs: &mut [Input<'a>], aggregate: Aggregate, hasher: &Hasher) -> Members<'a> {
    inputs.sort_seldom_by_key(Input::len);
    let mut totals = hasher.map();
    totals.reserve(inputs.last().map_or(0, Input::len));
    for input in inputs {
        for (member, score) in input.iter() {
            let term = zero_if_nan(aggregate.term(score, input));
            totals
                .entry(member)
                .and_modify(|total| *total = aggregate.fold(*total, term))
                .or_insert(term);
        }
    }
    totals.into_iter().collect()
}

/// There is at least one input. `walk` gives the members of the smallest.
pub fn intersection<'a>(
    inputs: &mut [Input<'a>],
    aggregate: Aggregate,
    walk: fn(Source<'a>) -> Walk<'a>,
    hasher: &Hasher,
) -> impl Iterator<Item = (Member<'a>, f64)> {
    inputs.sort_seldom_by_key(Input::len);
    let (smallest, rest) = (inputs[0], &inputs[1..]);
    let probed = Probed::all(rest.iter().map(|input| input.source), hasher);
    let mut others: Vec<_> = rest.iter().copied().zip(probed).collect();
    walk(smallest.source).filter_map(move |(member, score)| {
        let first = zero_if_nan(aggregate.term(score, &smallest));
        let total = others.iter_mut().try_fold(first, |total, (input, set)| {
            Some(aggregate.fold(total, aggregate.term(set.score(&member)?, input)))
        });
        Some((member, total?))
    })
}

/// There is at least one input. Inputs much smaller than the first are pooled and the rest are
/// probed, so that the time follows their total size however many they are.
pub fn difference<'a>(inputs: &[Input<'a>], hasher: &Hasher) -> Members<'a> {
    let first = inputs[0];
    let (small, large): (Vec<Input>, Vec<Input>) =
        inputs[1..].iter().partition(|input| input.len() < first.len() / 4);
    let mut pooled = hasher.set();
    pooled.extend(small.into_iter().flat_map(Input::iter).map(|(member, _)| member));
    let mut large = Probed::all(large.iter().map(|input| input.source), hasher);
    let mut is_elsewhere = |member: &Member<'a>| {
        pooled.contains(member) || large.iter_mut().any(|set| set.contains(member))
    };
    first.iter().filter(|(member, _)| !is_elsewhere(member)).collect()
}
