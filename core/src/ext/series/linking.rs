//! Keeping the targets of a series' rules up with it.
//!
//! A source names its targets, and a target its source. Either may be deleted or replaced without the
//! other's hearing of it, so a tie counts only while both ends name each other. A target has no rules.

use super::fold::Aggregator;
use super::rule::{Bucket, Rule};
use super::samples::Sample;
use super::value::{Policy, Series, SeriesMut};
use crate::config::EventClass;
use crate::keyspace::Db;

pub fn peek<'a>(db: &'a mut Db, key: &[u8]) -> Option<&'a Series> {
    db.peek(key)?.view().ok()
}

fn edit<'a>(db: &'a mut Db, key: &[u8]) -> Option<SeriesMut<'a>> {
    db.edit(key).ok()?
}

fn is_fed_by(db: &mut Db, target: &[u8], source: &[u8]) -> bool {
    peek(db, target).is_some_and(|series| series.source.as_deref() == Some(source))
}

/// The rules of the series at `key` that count.
pub fn rules_of(db: &mut Db, key: &[u8]) -> Vec<Rule> {
    let mut rules = peek(db, key).map(|series| series.rules.clone()).unwrap_or_default();
    rules.retain(|rule| *rule.target != *key && is_fed_by(db, &rule.target, key));
    rules
}

/// The series that feeds the one at `key`, and the rule by which it does.
pub fn source_of(db: &mut Db, key: &[u8]) -> Option<(Box<[u8]>, Rule)> {
    let source = peek(db, key)?.source.clone()?;
    let rule = peek(db, &source)?.rules.iter().find(|rule| *rule.target == *key)?.clone();
    Some((source, rule))
}

/// The bucket that its source has yet to close.
pub fn latest_of(db: &mut Db, key: &[u8]) -> Option<Sample> {
    let rule = source_of(db, key)?.1;
    let is_zero = rule.fold.aggregator.counts() || rule.fold.aggregator == Aggregator::Sum;
    rule.result(None)
        .or(rule.open_ms.filter(|_| is_zero).map(|time_ms| Sample { time_ms, value: 0.0 }))
}

pub fn set_rules(db: &mut Db, key: &[u8], rules: Vec<Rule>) {
    if let Some(mut series) = edit(db, key) {
        series.change().rules = rules;
    }
}

pub fn set_source(db: &mut Db, key: &[u8], source: Option<&[u8]>) {
    if let Some(mut series) = edit(db, key) {
        series.change().source = source.map(Box::from);
    }
}

/// Gives a target the buckets that a new sample of its source has closed. Says whether it is one still.
pub fn deliver(db: &mut Db, source: &[u8], target: &[u8], closed: Sample) -> bool {
    let is_tied = target != source && is_fed_by(db, target, source);
    if is_tied && peek(db, target).is_some_and(|series| closed.time_ms >= series.horizon_ms()) {
        put(db, target, closed);
        db.announce((EventClass::Module, "ts.add:dest"), target);
    }
    is_tied
}

fn put(db: &mut Db, target: &[u8], mut sample: Sample) {
    let Some(mut series) = edit(db, target) else { return };
    let old = series.get().samples.get(sample.time_ms);
    sample.value =
        old.and_then(|old| Policy::Last.merge(old, sample.value)).unwrap_or(sample.value);
    series.change().set(sample);
}

fn remove(db: &mut Db, target: &[u8], from_ms: i64, to_ms: i64) {
    if let Some(mut series) = edit(db, target).filter(|_| from_ms <= to_ms) {
        series.change().samples.remove(from_ms, to_ms);
    }
}

fn recompute(db: &mut Db, key: &[u8], rule: &Rule, bucket: Bucket) {
    match peek(db, key).and_then(|source| rule.recompute(source, bucket)) {
        Some(sample) => put(db, &rule.target, sample),
        None => remove(db, &rule.target, bucket.start_ms, bucket.start_ms),
    }
}

fn refill(db: &mut Db, key: &[u8], rule: &mut Rule, bucket: Bucket) {
    if let Some(source) = peek(db, key) {
        *rule = rule.refilled(source, bucket);
    }
}

/// Follows a sample that is not later than `last_ms`.
pub fn follow_late_sample(db: &mut Db, key: &[u8], time_ms: i64, last_ms: i64) {
    let mut rules = rules_of(db, key);
    for rule in &mut rules {
        match rule.grid.bucket_of(time_ms) {
            bucket if bucket.contains(last_ms) => refill(db, key, rule, bucket),
            bucket => recompute(db, key, rule, bucket),
        }
    }
    set_rules(db, key, rules);
}

/// Follows the removal of the samples between two times, from a series that ended at `last_ms`.
pub fn follow_removal(db: &mut Db, key: &[u8], (from_ms, to_ms): (i64, i64), last_ms: i64) {
    let mut rules = rules_of(db, key);
    for rule in &mut rules {
        let [first, last, open] =
            [from_ms, to_ms.min(last_ms), last_ms].map(|ms| rule.grid.bucket_of(ms));
        remove(db, &rule.target, first.end_ms(), last.start_ms - 1);
        for edge in [first, last].into_iter().filter(|edge| edge.start_ms < open.start_ms) {
            recompute(db, key, rule, edge);
        }
        if last != open {
            continue;
        }
        let newest = peek(db, key).and_then(|source| source.samples.last());
        match newest.map(|newest| rule.grid.bucket_of(newest.time_ms)) {
            Some(bucket) => {
                // If that is an earlier one, it is open again.
                remove(db, &rule.target, bucket.start_ms, bucket.start_ms);
                refill(db, key, rule, bucket);
            }
            None => *rule = Rule::new(&rule.target, rule.fold.aggregator, rule.grid),
        }
    }
    set_rules(db, key, rules);
}

/// The series has its new name already.
pub fn follow_rename(db: &mut Db, from: &[u8], to: &[u8]) {
    let Some(series) = peek(db, to) else { return };
    let (source, rules) = (series.source.clone(), series.rules.clone());
    for rule in rules {
        if is_fed_by(db, &rule.target, from) {
            set_source(db, &rule.target, Some(to));
        }
    }
    if let Some(mut source) = source.and_then(|source| edit(db, &source))
        && source.get().rules.iter().any(|rule| *rule.target == *from)
    {
        let rules = &mut source.change().rules;
        // That was to the series which has been replaced.
        rules.retain(|rule| *rule.target != *to);
        rules
            .iter_mut()
            .filter(|rule| *rule.target == *from)
            .for_each(|rule| rule.target = to.into());
    }
}
