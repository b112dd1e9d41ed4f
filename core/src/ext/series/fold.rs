//! The aggregators, and what each has made of the values so far.
//!
//! Values are taken strictly in order, so that the last digit of a sum is the same as in Redis.

use crate::commands::args::is_keyword;

/// In the order of their numbers in a snapshot, which begin at one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Aggregator {
    Min,
    Max,
    Sum,
    Avg,
    Count,
    First,
    Last,
    Range,
    StdP,
    StdS,
    VarP,
    VarS,
    /// The time-weighted average, which takes an [`Area`](super::area::Area) besides.
    Twa,
    CountNan,
    CountAll,
}

use Aggregator::*;

const NAMES: [(&str, Aggregator); 15] = [
    ("MIN", Min),
    ("MAX", Max),
    ("SUM", Sum),
    ("AVG", Avg),
    ("COUNT", Count),
    ("FIRST", First),
    ("LAST", Last),
    ("RANGE", Range),
    ("STD.P", StdP),
    ("STD.S", StdS),
    ("VAR.P", VarP),
    ("VAR.S", VarS),
    ("TWA", Twa),
    ("COUNTNAN", CountNan),
    ("COUNTALL", CountAll),
];

impl Aggregator {
    pub fn parse(word: &[u8]) -> Option<Self> {
        NAMES.iter().find(|(name, _)| is_keyword(word, name)).map(|known| known.1)
    }

    pub fn name(self) -> &'static str {
        NAMES[self as usize].0
    }

    pub fn number(self) -> u64 {
        self as u64 + 1
    }

    pub fn of_number(number: u64) -> Option<Self> {
        NAMES.iter().map(|known| known.1).find(|known| known.number() == number)
    }

    pub fn counts(self) -> bool {
        matches!(self, Count | CountNan | CountAll)
    }

    #[inline]
    pub fn takes(self, value: f64) -> bool {
        self == CountAll || value.is_nan() == (self == CountNan)
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Fold {
    pub aggregator: Aggregator,
    /// Of the values that it has taken.
    pub count: u64,
    /// The sum, the greatest, the first or the last.
    pub main: f64,
    /// The sum of squares, or the least.
    pub other: f64,
    /// The sum of an average would have overflowed, so `main` is the average itself.
    pub is_mean: bool,
}

impl Fold {
    pub fn new(aggregator: Aggregator) -> Self {
        let (main, other) = match aggregator {
            Min | Max | Range => (f64::MIN, f64::MAX),
            Last => (f64::NAN, 0.0),
            _ => (0.0, 0.0),
        };
        Self { aggregator, count: 0, main, other, is_mean: false }
    }

    /// For the next bucket. If that is empty, its last value is this one's.
    pub fn reset(&mut self) {
        let (last, fresh) = (self.main, Self::new(self.aggregator));
        *self = if self.aggregator == Last { Self { main: last, ..fresh } } else { fresh };
    }

    /// Passes over those that it does not [take](Aggregator::takes).
    #[inline]
    pub fn add(&mut self, values: &[f64]) {
        if matches!(self.aggregator, Sum | Avg) && !self.is_mean {
            let sum = values.iter().fold(self.main, |sum, value| sum + value);
            // Any NaN or overflow on the way shows at the end.
            if sum.is_finite() {
                (self.main, self.count) = (sum, self.count.saturating_add(values.len() as u64));
                return;
            }
        }
        self.add_each(values);
    }

    fn add_each(&mut self, values: &[f64]) {
        let mut fold = *self;
        match self.aggregator {
            Min | Max | Range => fold.each(values, |fold, value| {
                fold.main = if value > fold.main { value } else { fold.main };
                fold.other = if value < fold.other { value } else { fold.other };
            }),
            Sum => fold.each(values, |fold, value| fold.main += value),
            Avg => fold.each(values, Self::add_to_average),
            First => fold.each(values, |fold, value| {
                fold.main = if fold.count == 1 { value } else { fold.main }
            }),
            Last => fold.each(values, |fold, value| fold.main = value),
            StdP | StdS | VarP | VarS => fold.each(values, |fold, value| {
                (fold.main, fold.other) = (fold.main + value, fold.other + value * value);
            }),
            Count | CountNan | CountAll | Twa => fold.each(values, |_, _| {}),
        }
        *self = fold;
    }

    #[inline(always)]
    fn each(&mut self, values: &[f64], take: impl Fn(&mut Self, f64)) {
        for &value in values {
            if self.aggregator.takes(value) {
                self.count = self.count.saturating_add(1);
                take(self, value);
            }
        }
    }

    fn add_to_average(&mut self, value: f64) {
        let count = self.count as f64;
        if self.is_mean {
            self.main += value / count - self.main / count;
        } else if (self.main + value).is_infinite() {
            (self.main, self.is_mean) = (self.main / count + value / count, true);
        } else {
            self.main += value;
        }
    }

    /// With no values, that of an empty bucket.
    pub fn value(&self) -> f64 {
        let (count, sum) = (self.count as f64, self.main);
        let of_population = || {
            let mean = sum / count;
            // Rounding can take it below zero, where its root would be no number.
            let variance = (self.other - 2.0 * sum * sum / count + mean * mean * count) / count;
            if variance < 0.0 { 0.0 } else { variance }
        };
        let of_sample =
            || if self.count == 1 { 0.0 } else { of_population() * count / (count - 1.0) };
        match self.aggregator {
            Count | CountNan | CountAll => count,
            Sum | Last => self.main,
            _ if self.count == 0 => f64::NAN,
            Avg if !self.is_mean => sum / count,
            Avg | Max | First | Twa => self.main,
            Min => self.other,
            Range => self.main - self.other,
            VarP => of_population(),
            VarS => of_sample(),
            StdP => of_population().sqrt(),
            StdS => of_sample().sqrt(),
        }
    }
}
