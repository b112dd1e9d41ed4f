//! Turning a query's samples into a row for each bucket, in the order in which they come.

use std::ops::ControlFlow;

use super::area::{Area, average_of_empty};
use super::fold::{Aggregator, Fold};
use super::query::{Grouping, Query, Rows};
use super::rule::Bucket;
use super::samples::Sample;
use super::value::Series;
use crate::commands::{Error, Outcome};

/// Two samples can be any number of buckets apart.
const MAX_EMPTY_VALUES: u64 = 10_000_000;
const TOO_MANY_EMPTY: Error = Error::fixed(
    "ERR TSDB: EMPTY would report over ten million values: use longer buckets, a shorter range or COUNT",
);

pub struct Buckets<'a> {
    query: &'a Query,
    grouping: &'a Grouping,
    series: &'a Series,
    folds: Vec<Fold>,
    /// Only if an aggregator is TWA.
    area: Option<Area>,
    open: Option<Bucket>,
    rows: Rows,
    empty_values: u64,
}

/// The two nearest samples that are no NaN, before and after some time.
type Neighbours = ([Option<Sample>; 2], [Option<Sample>; 2]);

impl<'a> Buckets<'a> {
    pub fn new(query: &'a Query, grouping: &'a Grouping, series: &'a Series) -> Self {
        let folds = grouping.aggregators.iter().copied().map(Fold::new).collect();
        let area = grouping.aggregators.contains(&Aggregator::Twa).then(Area::default);
        Self {
            query,
            grouping,
            series,
            folds,
            area,
            open: None,
            rows: Rows::default(),
            empty_values: 0,
        }
    }

    pub fn take(&mut self, mut times: &[i64], mut values: &[f64]) -> ControlFlow<()> {
        while let Some(&time_ms) = times.first() {
            let bucket = match self.open.filter(|open| open.contains(time_ms)) {
                Some(open) => open,
                None => self.move_to(Sample { time_ms, value: values[0] })?,
            };
            let count = times.partition_point(|&time_ms| bucket.contains(time_ms));
            self.folds.iter_mut().for_each(|fold| fold.add(&values[..count]));
            if let Some(area) = &mut self.area {
                let numbers =
                    times.iter().zip(&values[..count]).filter(|(_, value)| !value.is_nan());
                numbers.for_each(|(&time_ms, &value)| area.add(Sample { time_ms, value }));
            }
            (times, values) = (&times[count..], &values[count..]);
        }
        ControlFlow::Continue(())
    }

    /// `is_whole` unless [`Buckets::take`] has had enough.
    pub fn finish(mut self, is_whole: bool) -> Outcome<Rows> {
        if is_whole {
            let last = self.area.and_then(|area| area.last());
            let next = last.and_then(|last| self.beyond(last.time_ms, self.query.is_reverse));
            if self.close(next).is_continue() && self.area.is_some() {
                _ = self.report_gap(None);
            }
        }
        if self.empty_values > MAX_EMPTY_VALUES { Err(TOO_MANY_EMPTY) } else { Ok(self.rows) }
    }

    fn move_to(&mut self, first: Sample) -> ControlFlow<(), Bucket> {
        let (bucket, is_reverse) =
            (self.grouping.grid.bucket_of(first.time_ms), self.query.is_reverse);
        let outside = match (self.area, self.open) {
            (Some(_), None) => self.beyond(first.time_ms, !is_reverse),
            (area, _) => area.and_then(|area| area.last()),
        };
        self.close(Some(first))?;
        if self.open.is_some() || self.area.is_some() {
            self.report_gap(Some(bucket))?;
        }
        let (from_ms, to_ms) = self.edges(bucket);
        let (entry_ms, exit_ms) = if is_reverse { (to_ms, from_ms) } else { (from_ms, to_ms) };
        self.area = self.area.map(|_| Area::new(entry_ms, exit_ms, outside));
        self.open = Some(bucket);
        ControlFlow::Continue(bucket)
    }

    fn close(&mut self, next: Option<Sample>) -> ControlFlow<()> {
        let Some(bucket) = self.open else { return ControlFlow::Continue(()) };
        if !self.grouping.reports_empty && self.folds.iter().all(|fold| fold.count == 0) {
            return ControlFlow::Continue(());
        }
        let twa = self.area.map(|area| {
            let (before, after) = (self.edges(bucket).0, self.edges(bucket).1);
            area.average(next).unwrap_or_else(|| {
                average_of_empty(
                    (before, after),
                    self.neighbours(before).0,
                    self.neighbours(after).1,
                )
            })
        });
        self.report(bucket, twa)
    }

    fn report(&mut self, bucket: Bucket, twa: Option<f64>) -> ControlFlow<()> {
        self.rows.times.push(bucket.start_ms.saturating_add(self.grouping.offset_ms));
        for fold in &mut self.folds {
            let weighted = twa.filter(|_| fold.aggregator == Aggregator::Twa);
            self.rows.values.push(weighted.unwrap_or_else(|| fold.value()));
            fold.reset();
        }
        if self.rows.times.len() < self.query.max_rows {
            ControlFlow::Continue(())
        } else {
            ControlFlow::Break(())
        }
    }

    /// Reports the empty buckets after the open one and before `until`. Where either is missing, the
    /// query's own end stands for it. With TWA, a gap counts only if it has samples on both sides.
    fn report_gap(&mut self, until: Option<Bucket>) -> ControlFlow<()> {
        let (&Query { from_ms, to_ms, is_reverse, .. }, grid) = (self.query, self.grouping.grid);
        let step = |bucket: Bucket| {
            let time_ms =
                if is_reverse { bucket.start_ms - 1 } else { bucket.last_ms.checked_add(1)? };
            (from_ms..=to_ms).contains(&time_ms).then(|| grid.bucket_of(time_ms))
        };
        let start =
            || (from_ms <= to_ms).then(|| grid.bucket_of(if is_reverse { to_ms } else { from_ms }));
        let first = self.open.map_or_else(start, step).filter(|first| Some(*first) != until);
        let Some(first) = first.filter(|_| self.grouping.reports_empty) else {
            return ControlFlow::Continue(());
        };
        let neighbours = self.area.map(|_| self.neighbours(self.edges(first).0));
        if neighbours.is_some_and(|(before, after)| before[0].is_none() || after[0].is_none()) {
            return ControlFlow::Continue(());
        }
        let end_ms = until.map_or(if is_reverse { from_ms } else { to_ms }, |until| until.start_ms);
        let count = end_ms.abs_diff(first.start_ms) / grid.step_ms as u64;
        let wanted = count.min((self.query.max_rows - self.rows.times.len()) as u64);
        self.empty_values =
            self.empty_values.saturating_add(wanted.saturating_mul(self.folds.len() as u64));
        if self.empty_values > MAX_EMPTY_VALUES {
            return ControlFlow::Break(());
        }
        for bucket in
            std::iter::successors(Some(first), |it| step(*it)).take_while(|it| Some(*it) != until)
        {
            let twa = neighbours
                .map(|(before, after)| average_of_empty(self.edges(bucket), before, after));
            self.report(bucket, twa)?;
        }
        ControlFlow::Continue(())
    }

    /// As far as they lie within the query.
    fn edges(&self, bucket: Bucket) -> (i64, i64) {
        (bucket.start_ms.max(self.query.from_ms), bucket.end_ms().min(self.query.to_ms))
    }

    fn beyond(&self, time_ms: i64, is_earlier: bool) -> Option<Sample> {
        if is_earlier {
            self.series.number_before(time_ms)
        } else {
            self.series.number_after(time_ms)
        }
    }

    /// One at that very time counts as after it.
    fn neighbours(&self, time_ms: i64) -> Neighbours {
        let two = |near: Option<Sample>, is_earlier| {
            [near, near.and_then(|it| self.beyond(it.time_ms, is_earlier))]
        };
        (two(self.beyond(time_ms, true), true), two(self.beyond(time_ms - 1, false), false))
    }
}
