//! What TS.RANGE and its kin ask of one series, and the rows that they get.

use std::ops::ControlFlow;

use super::buckets::Buckets;
use super::fold::Aggregator;
use super::rule::Grid;
use super::samples::Sample;
use super::value::Series;
use crate::commands::Outcome;

#[derive(Clone)]
pub struct Query {
    /// Both are included.
    pub from_ms: i64,
    pub to_ms: i64,
    pub is_reverse: bool,
    /// Whether a rule's target shows the bucket that is still open.
    pub wants_latest: bool,
    pub max_rows: usize,
    /// In order.
    pub only_times: Option<Vec<i64>>,
    pub only_values: Option<(f64, f64)>,
    pub grouping: Option<Grouping>,
}

#[derive(Clone)]
pub struct Grouping {
    pub aggregators: Vec<Aggregator>,
    pub grid: Grid,
    pub reports_empty: bool,
    /// What is added to a bucket's start, to give its row's time.
    pub offset_ms: i64,
}

/// Each has a time, and the same number of values.
#[derive(Default)]
pub struct Rows {
    pub times: Vec<i64>,
    pub values: Vec<f64>,
}

type Visit<'a> = &'a mut dyn FnMut(&[i64], &[f64]) -> ControlFlow<()>;

impl Query {
    /// `latest` is the bucket that the source of `series` has yet to close.
    pub fn run(&self, series: &Series, latest: Option<Sample>) -> Outcome<Rows> {
        if let Some(grouping) = &self.grouping {
            let mut buckets = Buckets::new(self, grouping, series);
            let is_whole =
                self.scan(series, latest, &mut |times, values| buckets.take(times, values));
            return buckets.finish(is_whole.is_continue());
        }
        let mut rows = Rows::default();
        _ = self.scan(series, latest, &mut |times, values| {
            let count = times.len().min(self.max_rows - rows.times.len());
            rows.times.extend(&times[..count]);
            rows.values.extend(&values[..count]);
            if rows.times.len() < self.max_rows {
                ControlFlow::Continue(())
            } else {
                ControlFlow::Break(())
            }
        });
        Ok(rows)
    }

    fn scan(&self, series: &Series, latest: Option<Sample>, visit: Visit) -> ControlFlow<()> {
        let (mut from_ms, mut to_ms) = (self.from_ms.max(series.horizon_ms()), self.to_ms);
        if let Some([first, .., last] | [first @ last]) = self.only_times.as_deref() {
            (from_ms, to_ms) = (from_ms.max(*first), to_ms.min(*last));
        }
        let mut kept = Rows::default();
        let mut sift = |times: &[i64], values: &[f64]| {
            if self.only_times.is_none() && self.only_values.is_none() {
                return visit(times, values);
            }
            kept.times.clear();
            kept.values.clear();
            for (&time_ms, &value) in times.iter().zip(values).filter(|it| self.keeps(*it.0, *it.1))
            {
                kept.times.push(time_ms);
                kept.values.push(value);
            }
            visit(&kept.times, &kept.values)
        };
        let is_shown =
            |it: &Sample| (from_ms..=to_ms).contains(&it.time_ms) && series.is_later(it.time_ms);
        let latest = latest.filter(is_shown);
        if let Some(latest) = latest.filter(|_| self.is_reverse) {
            sift(&[latest.time_ms], &[latest.value])?;
        }
        series.samples.scan((from_ms, to_ms), self.is_reverse, &mut sift)?;
        match latest.filter(|_| !self.is_reverse) {
            Some(latest) => sift(&[latest.time_ms], &[latest.value]),
            None => ControlFlow::Continue(()),
        }
    }

    #[inline]
    fn keeps(&self, time_ms: i64, value: f64) -> bool {
        self.only_values.is_none_or(|(least, most)| least <= value && value <= most)
            && self.only_times.as_ref().is_none_or(|times| times.binary_search(&time_ms).is_ok())
    }
}
