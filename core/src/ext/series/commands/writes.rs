//! Making series, and adding and removing samples.
//!
//! The log gets every term of a new series and the time of every sample, so that neither the settings
//! nor the clock of whoever replays it have a say.

use super::options::{self, parse_value, terms_and_labels};
use super::{WRONG_TYPE, Words, edit, ranges, refusal, rules};
use crate::commands::spec::*;
use crate::commands::{Args, Context, Error, Handler, Outcome};
use crate::config::EventClass;
use crate::ext::series::linking;
use crate::ext::series::samples::Sample;
use crate::ext::series::settings::SeriesConfig;
use crate::ext::series::value::{Policy, Series, SeriesMut, Terms};
use crate::keyspace::Db;
use crate::keyspace::catalog::Labels;
use crate::text::{FloatText, IntText, parse_float, parse_int};

macro_rules! with_terms {
    ($before:literal, $after:literal) => {
        concat!(
            $before,
            " [RETENTION retention:int] [ENCODING (COMPRESSED|UNCOMPRESSED)] [CHUNK_SIZE size:int] \
             [DUPLICATE_POLICY policy] ",
            $after,
            "[IGNORE max-time-diff:int max-value-diff:float] [LABELS (label value)...]"
        )
    };
}

pub const ROWS: &[Row<Handler>] = &[
    writer("ts.create", -2)
        .syntax(with_terms!("key", ""))
        .summary("Makes an empty time series.")
        .run(create),
    writer("ts.alter", -2)
        .syntax(
            "key [RETENTION retention:int] [CHUNK_SIZE size:int] [DUPLICATE_POLICY policy] \
             [IGNORE max-time-diff:int max-value-diff:float] [LABELS (label value)...]",
        )
        .summary("Changes the retention, the policies or the labels of a time series.")
        .run(alter),
    writer("ts.add", -4)
        .syntax(with_terms!("key timestamp value:float", "[ON_DUPLICATE on-duplicate] "))
        .summary("Adds a sample to a time series, and makes that if it is missing.")
        .run(add),
    command("ts.madd", -4, WRITE | DENY_OOM)
        .syntax("(key timestamp value:float)...")
        .summary("Adds samples to time series that exist.")
        .keys(1, -1, 3, RW | ACCESS | INSERT)
        .run(add_many),
    writer("ts.incrby", -3)
        .syntax(with_terms!("key addend:float [TIMESTAMP timestamp]", ""))
        .summary("Adds a sample that is so much more than the last.")
        .run(|cx, args| increase(cx, args, 1.0, "ts.incrby")),
    writer("ts.decrby", -3)
        .syntax(with_terms!("key subtrahend:float [TIMESTAMP timestamp]", ""))
        .summary("Adds a sample that is so much less than the last.")
        .run(|cx, args| increase(cx, args, -1.0, "ts.decrby")),
    command("ts.del", 4, WRITE)
        .syntax("key from-timestamp to-timestamp")
        .summary("Removes the samples between two times.")
        .key(1, RW | DELETE)
        .run(delete),
];

const fn writer(name: &'static str, arity: i32) -> Spec {
    command(name, arity, WRITE | DENY_OOM).key(1, RW | ACCESS | INSERT)
}

const NOT_A_SERIES: Error = Error::fixed("ERR TSDB: the key is not a TSDB key");
const TAKEN: Error = Error::fixed(
    "ERR TSDB: Error at upsert, update is not supported when DUPLICATE_POLICY is set to BLOCK mode, \
     or either current or new value is NaN and DUPLICATE_POLICY is MAX/MIN/SUM",
);

/// What became of a sample that was not refused.
enum Added {
    /// With the policy, if the log must say which that was.
    Stored(Option<Policy>),
    /// It was too like the last, which is at this time.
    Ignored(i64),
}

fn defaults(db: &Db) -> Terms {
    db.config.extension::<SeriesConfig>().terms()
}

/// `key` is free.
pub fn make(db: &mut Db, key: &[u8], terms: Terms, labels: Labels) {
    let [retention, chunk, ignored] =
        [terms.retention_ms, terms.chunk_bytes, terms.ignored_ms].map(IntText::new);
    let change = FloatText::new(terms.ignored_change);
    let encoding: &[u8] = if terms.is_compressed { b"COMPRESSED" } else { b"UNCOMPRESSED" };
    let policy = terms.policy.unwrap_or(Policy::Block).name().as_bytes();
    let mut words: Vec<&[u8]> =
        vec![b"TS.CREATE", key, b"RETENTION", &retention, b"CHUNK_SIZE", &chunk];
    words.extend([
        b"ENCODING",
        encoding,
        b"DUPLICATE_POLICY",
        policy,
        b"IGNORE",
        &ignored,
        &change,
        b"LABELS",
    ]);
    words.extend(labels.iter().flatten().map(|word| &**word));
    db.put(Series::new(terms, labels.clone()).into_record(key));
    db.log(&words);
}

/// As a sample makes one.
#[cold]
fn make_with_rules(db: &mut Db, key: &[u8], words: Words) -> Outcome {
    let (terms, labels) = terms_and_labels(words, defaults(db))?;
    let labels = labels.unwrap_or_default();
    make(db, key, terms, labels.clone());
    rules::make_by_policy(db, key, &labels);
    Ok(())
}

fn create(cx: &mut Context, args: Args) -> Outcome {
    let (terms, labels) = terms_and_labels(Words::new(args, 2), defaults(&cx.db))?;
    if cx.db.peek(args[1]).is_some() {
        return Err(refusal("key already exists"));
    }
    make(&mut cx.db, args[1], terms, labels.unwrap_or_default());
    cx.db.announce((EventClass::Module, "ts.create"), args[1]);
    cx.reply.ok();
    Ok(())
}

fn alter(cx: &mut Context, args: Args) -> Outcome {
    let old = linking::peek(&mut cx.db, args[1]).map(|series| series.terms);
    let old = old.unwrap_or_else(|| defaults(&cx.db));
    let (terms, labels) = terms_and_labels(Words::new(args, 2), old)?;
    let mut series = edit(&mut cx.db, args[1])?;
    series.change().terms = Terms { is_compressed: old.is_compressed, ..terms };
    labels.into_iter().for_each(|labels| series.change().card.set_labels(labels));
    series.entry.announce((EventClass::Module, "ts.alter"));
    cx.reply.ok();
    Ok(())
}

fn parse_sample(db: &Db, time: &[u8], value: &[u8]) -> Outcome<Sample> {
    let value = parse_value(value).ok_or_else(|| refusal("invalid value"))?;
    match if time == b"*" { Some(db.now_ms() as i64) } else { parse_int(time) } {
        Some(time_ms @ 0..) => Ok(Sample { time_ms, value }),
        Some(_) => Err(refusal("invalid timestamp, must be a nonnegative integer")),
        None => Err(refusal("invalid timestamp")),
    }
}

fn add(cx: &mut Context, args: Args) -> Outcome {
    let (key, words, db) = (args[1], Words::new(args, 4), &mut cx.db);
    let sample = parse_sample(db, args[2], args[3])?;
    // As in Redis, it is not even read for a new series.
    let has_policy = !words.rest.is_empty() && db.peek(key).is_some();
    let policy = if has_policy { options::policy(words, "ON_DUPLICATE")? } else { None };
    let (added, is_new) = match store(db, key, sample, policy) {
        Err(error) if error == NOT_A_SERIES && db.peek(key).is_none() => {
            make_with_rules(db, key, words)?;
            (store(db, key, sample, policy)?, true)
        }
        added => (added?, false),
    };
    // Otherwise the request is logged as it is.
    if let Added::Stored(policy) = added
        && (is_new || policy.is_some() || args[2] == b"*")
    {
        log_sample(db, key, sample.time_ms, args[3], policy);
    }
    db.announce((EventClass::Module, "ts.add"), key);
    cx.reply.int(added.time_ms(sample));
    Ok(())
}

fn add_many(cx: &mut Context, args: Args) -> Outcome {
    let (samples, []) = args[1..].as_chunks() else { return Err(Error::arity("ts.madd")) };
    cx.reply.array(samples.len());
    for [key, time, value] in samples {
        let db = &mut cx.db;
        let stored =
            parse_sample(db, time, value).and_then(|it| Ok((it, store(db, key, it, None)?)));
        match stored {
            Ok((sample, added)) => {
                if let Added::Stored(policy) = added {
                    log_sample(db, key, sample.time_ms, value, policy);
                }
                db.announce((EventClass::Module, "ts.add"), key);
                cx.reply.int(added.time_ms(sample));
            }
            Err(error) => cx.reply.error(error.text()),
        }
    }
    Ok(())
}

fn log_sample(db: &mut Db, key: &[u8], time_ms: i64, value: &[u8], policy: Option<Policy>) {
    let time = IntText::new(time_ms);
    match policy.map(Policy::name) {
        Some(name) => db.log(&[b"TS.ADD", key, &time, value, b"ON_DUPLICATE", name.as_bytes()]),
        None => db.log(&[b"TS.ADD", key, &time, value]),
    }
}

fn increase(cx: &mut Context, args: Args, sign: f64, event: &'static str) -> Outcome {
    let (key, words, db) = (args[1], Words::new(args, 3), &mut cx.db);
    let found = db.peek(key).map(|record| record.view::<&Series>().map(|it| it.samples.last()));
    let found = found.transpose().map_err(|_| WRONG_TYPE)?;
    let amount = parse_float(args[2]).ok_or_else(|| refusal("invalid increase/decrease value"))?;
    let parse =
        |word: &[u8]| if word == b"*" { Some(None) } else { options::parse_time(word).map(Some) };
    let time_ms = words.value("TIMESTAMP", parse, "invalid timestamp")?.flatten();
    let time_ms = time_ms.unwrap_or(db.now_ms() as i64);
    let last = found.flatten().unwrap_or(Sample { time_ms: 0, value: 0.0 });
    if time_ms < last.time_ms {
        return Err(Error::fixed(
            "TSDB: timestamp must be equal to or higher than the maximum existing timestamp",
        ));
    } else if last.value.is_nan() {
        return Err(refusal("cannot increment/decrement NaN value"));
    } else if found.is_none() {
        make_with_rules(db, key, words)?;
    }
    let sample = Sample { time_ms, value: last.value + sign * amount };
    let added = store(db, key, sample, Some(Policy::Last))?;
    if let Added::Stored(_) = added {
        db.log(&[args[0], key, args[2], b"TIMESTAMP", &IntText::new(time_ms)]);
    }
    db.announce((EventClass::Generic, event), key);
    cx.reply.int(added.time_ms(sample));
    Ok(())
}

#[inline]
fn store(db: &mut Db, key: &[u8], mut sample: Sample, asked: Option<Policy>) -> Outcome<Added> {
    let config = db.config;
    let mut entry: SeriesMut = db.edit(key).ok().flatten().ok_or(NOT_A_SERIES)?;
    let series = entry.get();
    let own = series.terms.policy;
    let policy = asked.or(own).unwrap_or_else(|| config.extension::<SeriesConfig>().policy);
    let added = Added::Stored(Some(policy).filter(|_| Some(policy) != own));
    let last = series.samples.last();
    if let Some(last) =
        last.filter(|last| policy == Policy::Last && is_ignored(series.terms, *last, sample))
    {
        return Ok(Added::Ignored(last.time_ms));
    }
    let Some(last) = last.filter(|last| sample.time_ms <= last.time_ms) else {
        let series = entry.change();
        series.set(sample);
        if !series.rules.is_empty() {
            let rules = series.rules.iter_mut();
            let closed: Vec<_> = rules
                .filter_map(|rule| Some((rule.advance(sample)?, rule.target.clone())))
                .collect();
            drop(entry);
            deliver(db, key, closed);
        }
        return Ok(added);
    };
    if sample.time_ms < series.horizon_ms() {
        return Err(refusal("Timestamp is older than retention"));
    } else if let Some(old) = series.samples.get(sample.time_ms) {
        sample.value = policy.merge(old, sample.value).ok_or(TAKEN)?;
    }
    entry.change().set(sample);
    if !entry.get().rules.is_empty() {
        drop(entry);
        linking::follow_late_sample(db, key, sample.time_ms, last.time_ms);
    }
    Ok(added)
}

fn is_ignored(terms: Terms, last: Sample, sample: Sample) -> bool {
    (0..=terms.ignored_ms).contains(&(sample.time_ms - last.time_ms))
        && (sample.value - last.value).abs() <= terms.ignored_change
}

fn deliver(db: &mut Db, key: &[u8], closed: Vec<(Sample, Box<[u8]>)>) {
    let mut are_all_tied = true;
    for (sample, target) in closed {
        are_all_tied &= linking::deliver(db, key, &target, sample);
    }
    if !are_all_tied {
        let rules = linking::rules_of(db, key);
        linking::set_rules(db, key, rules);
    }
}

impl Added {
    fn time_ms(&self, sample: Sample) -> i64 {
        if let Self::Ignored(last_ms) = self { *last_ms } else { sample.time_ms }
    }
}

fn delete(cx: &mut Context, args: Args) -> Outcome {
    let (key, db, (from_ms, to_ms)) = (args[1], &mut cx.db, ranges::span(args[2], args[3])?);
    let rules = linking::rules_of(db, key);
    let mut series = edit(db, key)?;
    let horizon_ms = series.get().horizon_ms();
    if rules.iter().any(|rule| rule.grid.bucket_of(from_ms).start_ms < horizon_ms) {
        return Err(refusal(
            "When a series has compactions, deleting samples or compaction buckets beyond the series \
             retention period is not possible",
        ));
    }
    let samples = &series.get().samples;
    let (mut count, last) =
        (0, samples.first_within(from_ms, to_ms, false, |_| true).and(samples.last()));
    if last.is_some() {
        count = series.change().samples.remove(from_ms, to_ms);
    }
    drop(series);
    if let Some(last) = last.filter(|_| !rules.is_empty()) {
        linking::follow_removal(db, key, (from_ms, to_ms), last.time_ms);
    }
    db.announce((EventClass::Module, "ts.del"), key);
    cx.reply.count(count);
    Ok(())
}
