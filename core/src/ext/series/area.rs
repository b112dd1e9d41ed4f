//! The time-weighted average of a bucket: the area under the line through its samples, over its width.
//!
//! Where a sample is known beyond an edge of the bucket, the line is followed as far as that edge.
//! Samples may come in either order of time.

use super::samples::Sample;

#[derive(Clone, Copy, Debug, Default)]
pub struct Area {
    pub total: f64,
    /// The edges at which it enters and leaves the bucket.
    pub entry_ms: i64,
    pub exit_ms: i64,
    /// The last that it has taken, or before any, the one outside.
    pub previous: Option<Sample>,
    pub count: u64,
    /// What `total` covers.
    pub first_ms: i64,
    pub last_ms: i64,
}

impl Area {
    pub fn new(entry_ms: i64, exit_ms: i64, outside: Option<Sample>) -> Self {
        Self { entry_ms, exit_ms, previous: outside, ..Self::default() }
    }

    /// It is no NaN.
    pub fn add(&mut self, sample: Sample) {
        match self.previous {
            Some(previous) if self.count > 0 => self.total += trapezium(previous, sample),
            Some(outside) => {
                self.total += trapezium(between(outside, sample, self.entry_ms), sample);
                self.first_ms = self.entry_ms;
            }
            None => self.first_ms = sample.time_ms,
        }
        (self.previous, self.last_ms) = (Some(sample), sample.time_ms);
        self.count = self.count.saturating_add(1);
    }

    /// The last of its own.
    pub fn last(&self) -> Option<Sample> {
        self.previous.filter(|_| self.count > 0)
    }

    /// `None` if it has no sample.
    pub fn average(&self, next: Option<Sample>) -> Option<f64> {
        let (last, mut total, mut last_ms) = (self.last()?, self.total, self.last_ms);
        if let Some(next) = next.filter(|next| !next.value.is_nan()) {
            total += trapezium(between(last, next, self.exit_ms), last);
            last_ms = self.exit_ms;
        }
        let width = last_ms.abs_diff(self.first_ms);
        Some(if width == 0 { last.value } else { total / width as f64 })
    }
}

fn trapezium(one: Sample, other: Sample) -> f64 {
    (one.value + other.value) * one.time_ms.abs_diff(other.time_ms) as f64 / 2.0
}

/// The point at a time on the line through two samples.
fn between(one: Sample, other: Sample, time_ms: i64) -> Sample {
    let (early, late) = if one.time_ms < other.time_ms { (one, other) } else { (other, one) };
    let rise = time_ms.saturating_sub(early.time_ms) as f64 * (late.value - early.value);
    Sample { time_ms, value: early.value + rise / late.time_ms.abs_diff(early.time_ms) as f64 }
}

/// The average of a bucket that has no sample, from the two nearest on each side. With samples on one
/// side only, the nearest holds for half of the distance between the two.
pub fn average_of_empty(
    (from_ms, to_ms): (i64, i64),
    before: [Option<Sample>; 2],
    after: [Option<Sample>; 2],
) -> f64 {
    let reaches = |near: Sample, far: Sample, edge_ms: i64| {
        near.time_ms.abs_diff(edge_ms) < near.time_ms.abs_diff(far.time_ms) / 2
    };
    match (before, after) {
        ([Some(before), _], [Some(after), _]) => {
            (between(before, after, from_ms).value + between(before, after, to_ms).value) / 2.0
        }
        (_, [Some(near), Some(far)]) if reaches(near, far, to_ms) => near.value,
        ([Some(near), Some(far)], _) if reaches(near, far, from_ms) => near.value,
        _ => f64::NAN,
    }
}
