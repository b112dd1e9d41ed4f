//! Tying a series to one that keeps its aggregates.

use super::options::parse_time;
use super::{Words, ranges, read, refusal, writes};
use crate::commands::spec::*;
use crate::commands::{Args, Context, Handler, Outcome};
use crate::config::EventClass;
use crate::ext::series::linking;
use crate::ext::series::rule::{Grid, Rule};
use crate::ext::series::settings::{Compaction, SeriesConfig};
use crate::ext::series::value::Terms;
use crate::keyspace::Db;
use crate::keyspace::catalog::Labels;
use crate::keyspace::slots::key_slot;
use crate::text::IntText;

pub const ROWS: &[Row<Handler>] = &[
    command("ts.createrule", -5, WRITE | FAST)
        .syntax("source:key destination:key AGGREGATION aggregator bucket-duration:int [align-timestamp:int]")
        .summary("Has the aggregates of a time series kept in another, as its buckets close.")
        .keys(1, 2, 1, RW | ACCESS | UPDATE)
        .run(create),
    command("ts.deleterule", 3, WRITE)
        .syntax("source:key destination:key")
        .summary("Ends a compaction rule. Both series stay.")
        .keys(1, 2, 1, RW | UPDATE)
        .run(delete),
];

fn create(cx: &mut Context, args: Args) -> Outcome {
    let (source, target, words, db) = (args[1], args[2], Words::new(args, 3), &mut cx.db);
    let after = words.after("AGGREGATION").filter(|_| matches!(args.len(), 6 | 7));
    let after = after.ok_or_else(|| words.arity())?;
    let (aggregators, step_ms) = ranges::aggregation(after)?;
    let origin_ms =
        if args.len() == 7 { after.get(2).and_then(|word| parse_time(word)) } else { Some(0) };
    let origin_ms = origin_ms.ok_or_else(|| refusal("Couldn't parse alignTimestamp"))?;
    let [aggregator] = aggregators[..] else {
        return Err(refusal("CREATERULE requires exactly one aggregation type"));
    };
    if source == target {
        return Err(refusal("the source key and destination key should be different"));
    }
    read(db, source)?;
    if linking::source_of(db, source).is_some() {
        return Err(refusal("the source key already has a source rule"));
    }
    read(db, target)?;
    if !linking::rules_of(db, target).is_empty() {
        return Err(refusal("the destination key already has a dst rule"));
    } else if linking::source_of(db, target).is_some() {
        return Err(refusal("the destination key already has a src rule"));
    }
    tie(db, source, Rule::new(target, aggregator, Grid { step_ms, origin_ms }));
    db.announce((EventClass::Module, "ts.createrule:src"), source);
    db.announce((EventClass::Module, "ts.createrule:dest"), target);
    cx.reply.ok();
    Ok(())
}

/// What is left of earlier ties goes, so that none can come to count again.
fn tie(db: &mut Db, source: &[u8], rule: Rule) {
    let mut rules = linking::rules_of(db, source);
    linking::set_source(db, source, None);
    linking::set_source(db, &rule.target, Some(source));
    linking::set_rules(db, &rule.target, Vec::new());
    rules.push(rule);
    linking::set_rules(db, source, rules);
}

fn delete(cx: &mut Context, args: Args) -> Outcome {
    let (source, target, db) = (args[1], args[2], &mut cx.db);
    read(db, source)?;
    let mut rules = linking::rules_of(db, source);
    let at = rules.iter().position(|rule| *rule.target == *target);
    rules.remove(at.ok_or_else(|| refusal("compaction rule does not exist"))?);
    linking::set_rules(db, source, rules);
    linking::set_source(db, target, None);
    db.announce((EventClass::Module, "ts.deleterule:src"), source);
    db.announce((EventClass::Module, "ts.deleterule:dest"), target);
    cx.reply.ok();
    Ok(())
}

/// Gives a new series the rules of `ts-compaction-policy`. As in Redis, one is left out if the name of
/// its target is taken, or would be in another slot.
pub fn make_by_policy(db: &mut Db, key: &[u8], labels: &Labels) {
    let config: &SeriesConfig = db.config.extension();
    for &Compaction { aggregator, grid, retention_ms } in &config.compactions {
        let (name, step, origin) =
            (aggregator.name(), IntText::new(grid.step_ms), IntText::new(grid.origin_ms));
        let parts = [key, name.as_bytes(), &step, &origin];
        let target = parts[..if grid.origin_ms == 0 { 3 } else { 4 }].join(&b'_');
        if db.config.is_cluster_node() && key_slot(&target) != key_slot(key)
            || db.peek(&target).is_some()
        {
            continue;
        }
        let own = [[b"aggregation", name.as_bytes()], [b"time_bucket", &step]];
        let labels = labels.iter().cloned().chain(own.map(|label| label.map(Box::from))).collect();
        let terms = Terms { retention_ms, ignored_ms: 0, ignored_change: 0.0, ..config.terms() };
        writes::make(db, &target, terms, labels);
        tie(db, key, Rule::new(&target, aggregator, grid));
        db.log(&[b"TS.CREATERULE", key, &target, b"AGGREGATION", name.as_bytes(), &step, &origin]);
    }
}
