//! Dictionaries, and FT.SPELLCHECK.

use ruddle_search::Words;
use std::collections::BTreeMap;

use ruddle_search::pipeline::{MALFORMED, Value};
use ruddle_search::query::{self, Context};
use ruddle_search::spelling::{Dictionaries, MAX_DISTANCE, SpellCheck, Verdict};

use super::finding::Finder;
use super::options::Options;
use super::shards::{self, Inquiry};
use super::{log_change, resolve_whole};
use crate::commands::spec::*;
use crate::commands::{Args, Error, Outcome};
use crate::engine::{Builtin, ClientId, Engine};
use crate::ext::search::{SEARCH, following};
use crate::resp::Writer;

pub const ROWS: &[Row<Builtin>] = &[
    command("ft.dictadd", -3, WRITE | DENY_OOM | NO_CATEGORY)
        .syntax("dictionary term...")
        .summary("Adds words to a dictionary, and gives how many were new.")
        .run(shards::change),
    command("ft.dictdel", -3, WRITE | NO_CATEGORY)
        .syntax("dictionary term...")
        .summary("Removes words from a dictionary, and gives how many it had.")
        .run(shards::change),
    command("ft.dictdump", 2, READONLY | NO_CATEGORY)
        .syntax("dictionary")
        .summary("Gives the words of a dictionary.")
        .run(dump),
    command("ft.spellcheck", -3, READONLY | NO_CATEGORY)
        .syntax("index query [option...]")
        .summary("Offers corrections for the words of a query that an index does not have.")
        .run(|engine, client, args| shards::run(&INQUIRY, engine, client, args)),
];

pub const INQUIRY: Inquiry = Inquiry {
    alone: |engine, client, args, _| {
        check(engine, client, args).map(|report| report.write(&mut engine.clients[client].reply))
    },
    own_part: |engine, client, args, _| Ok(check(engine, client, args)?.pack()),
    merge: |engine, client, _, parts, _| {
        Report::merge(parts).ok_or(MALFORMED)?.write(&mut engine.clients[client].reply);
        Ok(())
    },
};

pub type Change = fn(&mut Dictionaries, &[u8], &[&[u8]]) -> usize;

pub fn change(engine: &mut Engine, client: ClientId, args: Args, change: Change) -> Outcome {
    following::before_redefining(engine);
    let count = change(&mut engine.parts[SEARCH].catalog.dictionaries, args[1], &args[2..]);
    following::follow_catalog(engine);
    if count > 0 {
        log_change(engine, args);
    }
    engine.clients[client].reply.count(count);
    Ok(())
}

fn dump(engine: &mut Engine, client: ClientId, args: Args) -> Outcome {
    let words = engine.parts[SEARCH].catalog.dictionaries.words(args[1]);
    let reply = &mut engine.clients[client].reply;
    reply.set(words.len());
    words.into_iter().for_each(|word| reply.bulk(word));
    Ok(())
}

/// What FT.SPELLCHECK found in one index.
pub struct Report {
    pub documents: usize,
    pub verdicts: Vec<Verdict>,
    /// FULLSCOREINFO: counts are shown in place of shares, and so are the words that are right.
    pub is_full: bool,
}

pub fn check(engine: &mut Engine, client: ClientId, args: Args) -> Outcome<Report> {
    let id = resolve_whole(engine, client, args[1])?;
    let (mut options, mut words) = (Options::new(&engine.config), Words(&args[3..]));
    let (mut distance, mut is_full) = (1, false);
    let (mut included, mut excluded) = (Vec::new(), Vec::new());
    while !words.is_empty() {
        if words.take("DISTANCE") {
            distance = read_distance(&mut words)?;
        } else if words.take("TERMS") {
            if words.0.len() < 2 {
                return Err(Error::fixed("TERM arg is given but no TERM params comes after"));
            } else if words.take("INCLUDE") {
                included.extend(words.word());
            } else if words.take("EXCLUDE") {
                excluded.extend(words.word());
            } else {
                return Err(Error::fixed("bad format, exclude/include operation was not given"));
            }
        } else if words.take("FULLSCOREINFO") {
            is_full = true;
        } else if !options.take(&mut words)? {
            // Redis passes over what it does not know.
            _ = words.word();
        }
    }
    let dictionaries = engine.parts[SEARCH].catalog.dictionaries.clone();
    let (finder, effort) = (Finder::new(engine, client, id, &options)?, options.effort());
    let root = query::parse(args[2], &Context { stop_words: None, ..finder.context()? })?;
    let lists = [&included[..], &excluded];
    let mut verdicts = Vec::new();
    SpellCheck::new(finder.index, distance, &dictionaries, lists, &effort)?
        .check(&root, &mut verdicts)?;
    Ok(Report { documents: finder.index.count(), verdicts, is_full })
}

fn read_distance(words: &mut Words) -> Outcome<u8> {
    if words.is_empty() {
        return Err(Error::fixed("DISTANCE arg is given but no DISTANCE comes after"));
    }
    let distance = words.count().ok().and_then(|it| u8::try_from(it).ok());
    let distance = distance.filter(|it| (1..=MAX_DISTANCE).contains(it));
    distance
        .ok_or(Error::fixed("bad distance given, distance must be a natural number between 1 to 4"))
}

impl Report {
    /// For each verdict, its word, and then null or each correction with its count.
    fn pack(&self) -> Value {
        let verdicts = self.verdicts.iter().flat_map(|Verdict { word, corrections }| {
            let pairs = corrections
                .iter()
                .flatten()
                .flat_map(|(it, count)| [Value::text(it), (*count).into()]);
            [Value::text(word), if corrections.is_some() { pairs.collect() } else { Value::Null }]
        });
        Value::from_iter([self.documents.into(), self.is_full.into(), verdicts.collect()])
    }

    /// A word is right if any shard has it.
    fn merge(parts: &[Value]) -> Option<Self> {
        let mut report = Self { documents: 0, verdicts: Vec::new(), is_full: false };
        let (mut words, mut counts) = (Vec::new(), BTreeMap::new());
        for part in parts {
            let [documents, is_full, verdicts] = part.items() else { return None };
            report.documents = report.documents.checked_add(documents.to_count()?)?;
            report.is_full = is_full.is_true();
            let verdicts = verdicts.items().as_chunks().0;
            if verdicts.len() > words.len() {
                words = verdicts.iter().map(|[word, _]| word).collect();
            }
            // A query may have a word twice.
            for (word, corrections) in
                BTreeMap::from_iter(verdicts.iter().map(|[word, it]| (word, it)))
            {
                let all = counts.entry(word).or_insert_with(|| Some(BTreeMap::new()));
                all.take_if(|_| corrections.is_null());
                for [correction, count] in corrections.items().as_chunks().0 {
                    let Some(all) = all else { break };
                    let sum: &mut usize = all.entry(correction.as_text()?).or_default();
                    *sum = sum.checked_add(count.to_count()?)?;
                }
            }
        }
        for word in words {
            let corrections = counts[word].as_ref().map(|all| {
                let mut all: Vec<_> = all.iter().map(|(it, &count)| (it.to_vec(), count)).collect();
                all.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
                all
            });
            report.verdicts.push(Verdict { word: word.as_text()?.into(), corrections });
        }
        Some(report)
    }

    pub fn write(&self, reply: &mut Writer) {
        let shown = self.verdicts.iter().filter(|it| self.is_full || it.corrections.is_some());
        let (count, extra) = (shown.clone().count(), usize::from(self.is_full));
        if reply.is_resp3() {
            reply.map(1 + extra);
            if self.is_full {
                reply.status("total_docs");
                reply.count(self.documents);
            }
            reply.status("results");
            reply.map(count);
        } else {
            reply.array(count + extra);
            if self.is_full {
                reply.count(self.documents);
            }
        }
        shown.for_each(|verdict| self.write_verdict(verdict, reply));
    }

    fn write_verdict(&self, Verdict { word, corrections }: &Verdict, reply: &mut Writer) {
        const IS_KNOWN: &str = "term exists in index";
        if !reply.is_resp3() {
            reply.array(3);
            reply.status("TERM");
        }
        reply.bulk(word);
        let Some(corrections) = corrections else {
            return if reply.is_resp3() {
                reply.error(IS_KNOWN.as_bytes())
            } else {
                reply.status(IS_KNOWN)
            };
        };
        reply.array(corrections.len());
        for (correction, count) in corrections {
            let score =
                *count as f64 / if self.is_full { 1.0 } else { self.documents.max(1) as f64 };
            reply.map(1);
            if reply.is_resp3() {
                reply.bulk(correction);
                reply.double(score);
            } else {
                reply.double(score);
                reply.bulk(correction);
            }
        }
    }
}
