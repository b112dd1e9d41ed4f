//! A series as the value of a key: its samples, its terms, and its ties to other series.

use std::ops::ControlFlow;

use super::rule::Rule;
use super::samples::{Sample, Samples};
use super::settings::SeriesConfig;
use super::{KIND, linking, stored};
use crate::commands::args::is_keyword;
use crate::keyspace::Entry;
use crate::keyspace::catalog::{Card, Labels};
use crate::keyspace::values::extension::{AfterRename, ModuleOut, Still, Value};
use crate::keyspace::values::{Editor, LargeValue, Record, ValueType, View};
use crate::types::allocation::{Pieces, footprint};

const MAX_BLOCKS_FREED_AT_ONCE: usize = 64;

/// What becomes of a sample whose time is taken. In the order of their numbers in a snapshot.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Policy {
    Block = 1,
    Last,
    First,
    Min,
    Max,
    Sum,
}

pub const POLICIES: &[(&str, Policy)] = &[
    ("block", Policy::Block),
    ("last", Policy::Last),
    ("first", Policy::First),
    ("min", Policy::Min),
    ("max", Policy::Max),
    ("sum", Policy::Sum),
];

/// What a series is made with, and TS.ALTER changes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Terms {
    /// Zero is for ever.
    pub retention_ms: i64,
    /// These two matter only to a Redis that loads the series.
    pub chunk_bytes: i64,
    pub is_compressed: bool,
    /// `None` follows `ts-duplicate-policy`.
    pub policy: Option<Policy>,
    /// Under [`Policy::Last`], a sample that is within both of the last is dropped.
    pub ignored_ms: i64,
    pub ignored_change: f64,
}

#[derive(Clone)]
pub struct Series {
    pub card: Card,
    pub terms: Terms,
    pub samples: Samples,
    /// A tie counts only while the other series names this one too: see [`linking`].
    pub source: Option<Box<[u8]>>,
    pub rules: Vec<Rule>,
}

impl Policy {
    pub fn parse(word: &[u8]) -> Option<Self> {
        let is_named = |name: &str| is_keyword(word, &name.to_ascii_uppercase());
        POLICIES.iter().find(|(name, _)| is_named(name)).map(|known| known.1)
    }

    pub fn name(self) -> &'static str {
        POLICIES[self as usize - 1].0
    }

    /// `None` refuses the new value.
    pub fn merge(self, old: f64, new: f64) -> Option<f64> {
        Some(match self {
            Self::Block => return None,
            Self::Min | Self::Max | Self::Sum if old.is_nan() != new.is_nan() => return None,
            _ if new.is_nan() => old,
            _ if old.is_nan() => new,
            Self::Last => new,
            Self::First => old,
            Self::Min => old.min(new),
            Self::Max => old.max(new),
            Self::Sum => old + new,
        })
    }
}

impl Series {
    pub fn new(terms: Terms, labels: Labels) -> Self {
        let (card, samples) = (Card::new(labels), Samples::default());
        Self { card, terms, samples, source: None, rules: Vec::new() }
    }

    /// Earlier samples are past their retention. No query sees them, though some may be left.
    #[inline]
    pub fn horizon_ms(&self) -> i64 {
        match (self.terms.retention_ms, self.samples.last()) {
            (1.., Some(last)) => (last.time_ms - self.terms.retention_ms).max(0),
            _ => 0,
        }
    }

    #[inline]
    pub fn is_later(&self, time_ms: i64) -> bool {
        self.samples.last().is_none_or(|last| last.time_ms < time_ms)
    }

    /// Adds a sample, or replaces the one at its time.
    #[inline]
    pub fn set(&mut self, sample: Sample) {
        if !self.is_later(sample.time_ms) {
            self.samples.set(sample);
        } else if self.samples.push(sample) {
            self.samples.trim(self.horizon_ms());
        }
    }

    /// The nearest earlier sample that is no NaN.
    pub fn number_before(&self, time_ms: i64) -> Option<Sample> {
        self.samples.first_within(self.horizon_ms(), time_ms - 1, true, |value| !value.is_nan())
    }

    pub fn number_after(&self, time_ms: i64) -> Option<Sample> {
        let from_ms = time_ms.checked_add(1)?.max(self.horizon_ms());
        self.samples.first_within(from_ms, i64::MAX, false, |value| !value.is_nan())
    }

    /// Of what a query can see, however that is packed.
    pub fn digest(&self) -> [u8; 20] {
        let mut hash = sha1_smol::Sha1::new();
        hash.update(&self.terms.retention_ms.to_le_bytes());
        self.card.labels().iter().flatten().for_each(|word| hash.update(word));
        _ = self.samples.scan((self.horizon_ms(), i64::MAX), false, &mut |times, values| {
            for (time, value) in times.iter().zip(values) {
                hash.update(&time.to_le_bytes());
                hash.update(&if value.is_nan() { f64::NAN } else { *value }.to_le_bytes());
            }
            ControlFlow::Continue(())
        });
        hash.digest().bytes()
    }
}

impl LargeValue for Series {
    #[inline]
    fn heap_bytes(&self) -> usize {
        let names = self.rules.iter().map(|rule| &rule.target).chain(&self.source);
        let ties: usize = names.map(|name| footprint(name.len())).sum();
        let rules = footprint(self.rules.capacity() * size_of::<Rule>());
        self.samples.heap_bytes() + self.card.heap_bytes() + rules + ties
    }

    fn is_spent(&self) -> bool {
        false
    }
}

impl Value for Series {
    fn duplicate(&self) -> Box<dyn Value> {
        Box::new(self.clone())
    }

    /// As in Redis, a copy has no ties.
    fn after_copy(&mut self) {
        (self.source, self.rules) = (None, Vec::new());
    }

    fn freeze(&mut self) -> Box<dyn Still> {
        Box::new(StillSeries { series: self.clone(), saving: stored::Saving::default() })
    }

    fn save(&self, out: &mut dyn ModuleOut) {
        let mut saving = stored::Saving::default();
        while !saving.save_more(self, out) {}
    }

    fn is_slow_to_free(&self) -> bool {
        self.samples.blocks().len() > MAX_BLOCKS_FREED_AT_ONCE
    }

    fn into_pieces(self: Box<Self>) -> Box<dyn Pieces> {
        Box::new(self.samples.into_blocks().into_iter().map(|block| block.heap_bytes()))
    }

    fn card(&mut self) -> Option<&mut Card> {
        Some(&mut self.card)
    }

    fn after_rename(&self) -> Option<AfterRename> {
        Some(linking::follow_rename)
    }
}

struct StillSeries {
    series: Series,
    saving: stored::Saving,
}

impl Still for StillSeries {
    fn save_more(&mut self, out: &mut dyn ModuleOut) -> bool {
        self.saving.save_more(&self.series, out)
    }

    fn thaw(self: Box<Self>) -> Box<dyn Value> {
        Box::new(self.series)
    }

    fn into_remains(self: Box<Self>) -> Option<Box<dyn Value>> {
        self.series.is_slow_to_free().then(|| self.thaw())
    }
}

impl<'a> View<'a> for &'a Series {
    const TYPE: ValueType = ValueType::Extension(&KIND);

    #[inline]
    fn new(record: &'a Record) -> Self {
        record.extension()
    }
}

pub struct SeriesMut<'a> {
    pub entry: Entry<'a>,
}

impl<'a> Editor<'a> for SeriesMut<'a> {
    const TYPE: ValueType = ValueType::Extension(&KIND);

    #[inline]
    fn new(entry: Entry<'a>) -> Self {
        Self { entry }
    }

    fn empty(key: &[u8]) -> Record {
        Series::new(SeriesConfig::default().terms(), Labels::default()).into_record(key)
    }
}

impl Series {
    pub fn into_record(self, key: &[u8]) -> Record {
        Record::of_extension(key, &KIND, Box::new(self))
    }
}

impl SeriesMut<'_> {
    #[inline]
    pub fn get(&self) -> &Series {
        self.entry.record().extension()
    }

    /// This is what changes the key.
    #[inline]
    pub fn change(&mut self) -> &mut Series {
        self.entry.record_mut().extension_mut()
    }
}
