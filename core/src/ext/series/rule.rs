//! A compaction rule: what the samples of the newest bucket add up to, until a later one closes it.

use std::ops::ControlFlow;

use super::area::Area;
use super::fold::{Aggregator, Fold};
use super::samples::Sample;
use super::value::Series;

/// Buckets of one length, one of which begins at `origin_ms`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Grid {
    /// Above zero.
    pub step_ms: i64,
    pub origin_ms: i64,
}

/// The first begins at zero, and so may be shorter than the others.
#[derive(Clone, Copy, PartialEq)]
pub struct Bucket {
    pub start_ms: i64,
    pub last_ms: i64,
}

#[derive(Clone)]
pub struct Rule {
    pub target: Box<[u8]>,
    pub grid: Grid,
    /// The start of the bucket that is being filled.
    pub open_ms: Option<i64>,
    pub fold: Fold,
    pub area: Area,
}

impl Grid {
    #[inline]
    pub fn bucket_of(self, time_ms: i64) -> Bucket {
        let start_ms = time_ms - (time_ms - self.origin_ms).rem_euclid(self.step_ms);
        Bucket { start_ms: start_ms.max(0), last_ms: start_ms.saturating_add(self.step_ms - 1) }
    }
}

impl Bucket {
    pub fn end_ms(self) -> i64 {
        self.last_ms.saturating_add(1)
    }

    #[inline]
    pub fn contains(self, time_ms: i64) -> bool {
        (self.start_ms..=self.last_ms).contains(&time_ms)
    }
}

impl Rule {
    pub fn new(target: &[u8], aggregator: Aggregator, grid: Grid) -> Self {
        let (fold, area) = (Fold::new(aggregator), Area::default());
        Self { target: target.into(), grid, open_ms: None, fold, area }
    }

    /// Takes a sample that is later than all before it, and returns the bucket that this has closed.
    pub fn advance(&mut self, sample: Sample) -> Option<Sample> {
        let (bucket, mut closed) = (self.grid.bucket_of(sample.time_ms), None);
        if self.open_ms.is_none_or(|open_ms| open_ms < bucket.start_ms) {
            closed = self.result(Some(sample));
            self.open(bucket, self.area.last());
        }
        self.take(&[sample.time_ms], &[sample.value]);
        closed
    }

    /// What the open bucket comes to, if it has anything, given the sample after it.
    pub fn result(&self, next: Option<Sample>) -> Option<Sample> {
        let value = match self.fold.aggregator {
            Aggregator::Twa => self.area.average(next)?,
            _ => Some(self.fold.value()).filter(|_| self.fold.count > 0)?,
        };
        Some(Sample { time_ms: self.open_ms?, value })
    }

    fn open(&mut self, bucket: Bucket, before: Option<Sample>) {
        self.fold.reset();
        self.area = Area::new(bucket.start_ms, bucket.end_ms(), before);
        self.open_ms = Some(bucket.start_ms);
    }

    fn take(&mut self, times: &[i64], values: &[f64]) {
        self.fold.add(values);
        if self.fold.aggregator == Aggregator::Twa {
            let samples =
                times.iter().zip(values).map(|(&time_ms, &value)| Sample { time_ms, value });
            samples.filter(|sample| !sample.value.is_nan()).for_each(|it| self.area.add(it));
        }
    }

    /// This rule with `bucket` open, and filled from the samples that `source` has now.
    pub fn refilled(&self, source: &Series, bucket: Bucket) -> Self {
        let (mut rule, is_twa) = (self.clone(), self.fold.aggregator == Aggregator::Twa);
        rule.open(bucket, is_twa.then(|| source.number_before(bucket.start_ms)).flatten());
        let span = (bucket.start_ms.max(source.horizon_ms()), bucket.last_ms);
        _ = source.samples.scan(span, false, &mut |times, values| {
            rule.take(times, values);
            ControlFlow::Continue(())
        });
        rule
    }

    /// What a closed bucket comes to now.
    pub fn recompute(&self, source: &Series, bucket: Bucket) -> Option<Sample> {
        let is_twa = self.fold.aggregator == Aggregator::Twa;
        let next = is_twa.then(|| source.number_after(bucket.last_ms)).flatten();
        self.refilled(source, bucket).result(next)
    }
}
