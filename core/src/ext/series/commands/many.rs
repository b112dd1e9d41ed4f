//! Reading every series whose labels match. In a cluster, that is on every shard.

use std::collections::BTreeMap;

use super::filters::Filters;
use super::ranges::{self, range_syntax};
use super::shards::{self, Found};
use super::{Words, refusal, replies};
use crate::commands::args::is_keyword;
use crate::commands::spec::*;
use crate::commands::{Args, Error, Outcome};
use crate::engine::{Builtin, ClientId, Engine};
use crate::ext::series::fold::{Aggregator, Fold};
use crate::ext::series::linking;
use crate::ext::series::query::{Query, Rows};
use crate::ext::series::samples::Sample;
use crate::keyspace::catalog::Label;
use crate::resp::Writer;

const MANY_RANGES: &str = range_syntax!(
    "",
    "[WITHLABELS|SELECTED_LABELS label...] ",
    " FILTER filter... [GROUPBY label REDUCE reducer]"
);

pub const ROWS: &[Row<Builtin>] = &[
    command("ts.queryindex", -2, READONLY)
        .syntax("filter...")
        .summary("Lists the time series whose labels match.")
        .run(run),
    command("ts.mget", -3, READONLY)
        .syntax("[LATEST] [WITHLABELS|SELECTED_LABELS label...] FILTER filter...")
        .summary("Gives the last sample of each time series whose labels match.")
        .run(run),
    command("ts.mrange", -4, READONLY)
        .syntax(MANY_RANGES)
        .summary("As TS.RANGE, for each time series whose labels match, or for groups of them.")
        .run(run),
    command("ts.mrevrange", -4, READONLY)
        .syntax(MANY_RANGES)
        .summary("As TS.MRANGE, with the latest first.")
        .run(run),
    command("ts.shard", -3, READONLY | NO_SCRIPT)
        .syntax("command argument...")
        .summary("Gives another node this shard's part of a query over labels. It is Ruddle's own.")
        .run(shards::answer),
];

const FORBIDDEN: Error = Error::fixed(
    "NOPERM TSDB: current user doesn't have read permission to one or more keys that match the \
     specified filter",
);
/// They end the list of SELECTED_LABELS.
const KEYWORDS: [&str; 9] = [
    "WITHLABELS",
    "AGGREGATION",
    "LIMIT",
    "GROUPBY",
    "REDUCE",
    "FILTER",
    "FILTER_BY_VALUE",
    "FILTER_BY_TS",
    "COUNT",
];

pub struct Request<'a> {
    filters: Filters<'a>,
    wanted: Wanted,
    shown: Shown<'a>,
    group: Option<(&'a [u8], Aggregator)>,
}

enum Wanted {
    Keys,
    Last { wants_latest: bool },
    Range(Query),
}

#[derive(Clone, Copy)]
enum Shown<'a> {
    All,
    Selected(Args<'a>),
}

fn run(engine: &mut Engine, id: ClientId, args: Args) -> Outcome {
    let request = Request::parse(args)?;
    let found = request.find(engine, id)?;
    match engine.config.is_cluster_node() {
        true => shards::ask(engine, id, args, found),
        false => request.reply(engine, id, found),
    }
}

impl<'a> Request<'a> {
    pub fn parse(args: Args<'a>) -> Outcome<Self> {
        let (mut shown, mut group) = (Shown::Selected(&[]), None);
        let is_reverse = is_keyword(args[0], "TS.MREVRANGE");
        let (filters, wanted) = if is_keyword(args[0], "TS.QUERYINDEX") {
            (Filters::parse(&args[1..])?, Wanted::Keys)
        } else if is_keyword(args[0], "TS.MGET") {
            let words = Words::new(args, 1);
            let filters = words.after("FILTER").ok_or_else(|| words.arity())?;
            shown = Shown::parse(words)?;
            (Filters::parse(filters)?, Wanted::Last { wants_latest: words.has("LATEST") })
        } else if args.len() >= 4 && (is_reverse || is_keyword(args[0], "TS.MRANGE")) {
            let (query, words) = (ranges::query(args, 1, is_reverse)?, Words::new(args, 3));
            let start =
                words.position("FILTER").ok_or_else(|| refusal("missing FILTER argument"))? + 1;
            shown = Shown::parse(words)?;
            let end = words.position("GROUPBY").unwrap_or(words.rest.len());
            let filters = match words.rest.get(start..end) {
                None => return Err(refusal("GROUPBY should always come after filter")),
                Some([]) => return Err(refusal("missing labels for filter argument")),
                Some(filters) => Filters::parse(filters)?,
            };
            group = words
                .after("GROUPBY")
                .map(|after| parse_group(words, after, &query))
                .transpose()?;
            (filters, Wanted::Range(query))
        } else {
            return Err(Error::SYNTAX);
        };
        Ok(Self { filters, wanted, shown, group })
    }

    /// In this engine, in the order of their keys.
    pub fn find(&self, engine: &mut Engine, id: ClientId) -> Outcome<Vec<Found>> {
        let mut db = engine.keyspace.db(engine.clients[id].db, &engine.config);
        let mut found = Vec::new();
        // A group is made from its members' rows in order of time, and is cut short only then.
        let whole =
            |query: &Query| Query { is_reverse: false, max_rows: usize::MAX, ..query.clone() };
        let of_member = self.query().filter(|_| self.group.is_some()).map(whole);
        let query = of_member.as_ref().or(self.query());
        let wants_latest = query.is_some_and(|query| query.wants_latest)
            || matches!(self.wanted, Wanted::Last { wants_latest: true });
        for key in self.filters.keys(db.database().catalog()) {
            if db.hides_key(&key) {
                // Its slot is moving, and the shard that owns it has the later copy.
                continue;
            }
            let latest = wants_latest.then(|| linking::latest_of(&mut db, &key)).flatten();
            let Some(series) = linking::peek(&mut db, &key) else { continue };
            let last = latest
                .or(series.samples.last())
                .filter(|_| matches!(self.wanted, Wanted::Last { .. }));
            let (times, values) = last.into_iter().map(|last| (last.time_ms, last.value)).unzip();
            let rows =
                query.map_or(Ok(Rows { times, values }), |query| query.run(series, latest))?;
            found.push(Found { key, labels: series.card.labels().clone(), rows });
        }
        Ok(found)
    }

    fn query(&self) -> Option<&Query> {
        if let Wanted::Range(query) = &self.wanted { Some(query) } else { None }
    }

    pub fn authorize(&self, engine: &Engine, id: ClientId, found: &[Found]) -> Outcome {
        let may_read = |found: &Found| engine.may_read(id, &found.key);
        if matches!(self.wanted, Wanted::Keys) || found.iter().all(may_read) {
            Ok(())
        } else {
            Err(FORBIDDEN)
        }
    }

    pub fn reply(&self, engine: &mut Engine, id: ClientId, found: Vec<Found>) -> Outcome {
        self.authorize(engine, id, &found)?;
        let reply = &mut engine.clients[id].reply;
        match (&self.wanted, self.group) {
            (Wanted::Keys, _) => {
                reply.set(found.len());
                found.iter().for_each(|found| reply.bulk(&found.key));
            }
            (Wanted::Range(query), Some(group)) => {
                self.reply_in_groups(reply, query, group, &found)
            }
            _ => {
                replies::named(reply, found.len());
                found.iter().for_each(|found| self.reply_with(reply, found));
            }
        }
        Ok(())
    }

    fn reply_with(&self, reply: &mut Writer, Found { key, labels, rows }: &Found) {
        let has_note = self.query().is_some() && reply.is_resp3();
        replies::name(reply, key, 2 + usize::from(has_note));
        self.shown.write(reply, labels, labels.len());
        let Some(query) = self.query() else {
            let last = rows.times.first().zip(rows.values.first());
            return replies::sample(
                reply,
                last.map(|(&time_ms, &value)| Sample { time_ms, value }),
            );
        };
        if has_note {
            let aggregators = query.grouping.as_ref().map_or(&[][..], |it| &it.aggregators);
            note(reply, "aggregators", aggregators.iter().map(|it| it.name().to_lowercase()));
        }
        replies::rows(reply, rows);
    }

    fn reply_in_groups(
        &self,
        reply: &mut Writer,
        query: &Query,
        (by, reducer): (&[u8], Aggregator),
        found: &[Found],
    ) {
        let mut groups = BTreeMap::<_, Vec<_>>::new();
        for found in found {
            if let Some([_, value]) = found.labels.iter().find(|[name, _]| **name == *by) {
                groups.entry(&**value).or_default().push(found);
            }
        }
        let (name, is_resp3) = (reducer.name().to_lowercase(), reply.is_resp3());
        replies::named(reply, groups.len());
        for (value, members) in groups {
            let keys: Vec<_> = members.iter().map(|member| &*member.key).collect();
            let labels = [
                [by, value],
                [b"__reducer__", name.as_bytes()],
                [b"__source__", &keys.join(&b',')],
            ];
            replies::name(reply, &[by, value].join(&b'='), if is_resp3 { 4 } else { 2 });
            self.shown.write(
                reply,
                &labels.map(|label| label.map(Box::from)),
                if is_resp3 { 1 } else { 3 },
            );
            if is_resp3 {
                note(reply, "reducers", [&name].into_iter());
                note(reply, "sources", keys.into_iter());
            }
            replies::rows(reply, &reduce(&members, reducer, query));
        }
    }
}

fn note<T: AsRef<[u8]>>(reply: &mut Writer, name: &str, words: impl ExactSizeIterator<Item = T>) {
    reply.map(1);
    reply.bulk(name);
    reply.bulk_array(words);
}

fn parse_group<'a>(
    words: Words,
    after: Args<'a>,
    query: &Query,
) -> Outcome<(&'a [u8], Aggregator)> {
    let ([label, _, _], Some([reducer, ..])) = (after, words.after("REDUCE")) else {
        return Err(words.arity());
    };
    let needs_no_order =
        |it: &Aggregator| !matches!(it, Aggregator::First | Aggregator::Last | Aggregator::Twa);
    let reducer = Aggregator::parse(reducer)
        .filter(needs_no_order)
        .ok_or_else(|| refusal("Invalid reducer type"))?;
    if query.grouping.as_ref().is_some_and(|grouping| grouping.aggregators.len() > 1) {
        return Err(refusal("GROUPBY is not allowed when multiple aggregators are specified"));
    }
    Ok((label, reducer))
}

/// One row for each time at which any member has one.
fn reduce(members: &[&Found], reducer: Aggregator, query: &Query) -> Rows {
    let rows = members.iter().map(|member| &member.rows);
    let mut all: Vec<_> =
        rows.flat_map(|it| it.times.iter().copied().zip(it.values.iter().copied())).collect();
    // It merges runs that are in order already.
    all.sort_by_key(|(time_ms, _)| *time_ms);
    let of_time = |same: &[(i64, f64)]| {
        let mut fold = Fold::new(reducer);
        same.iter().for_each(|(_, value)| fold.add(&[*value]));
        (same[0].0, if fold.count > 0 || reducer.counts() { fold.value() } else { f64::NAN })
    };
    let mut by_time = all.chunk_by(|one, other| one.0 == other.0);
    let ordered =
        std::iter::from_fn(|| if query.is_reverse { by_time.next_back() } else { by_time.next() });
    let (times, values) = ordered.take(query.max_rows).map(of_time).unzip();
    Rows { times, values }
}

impl<'a> Shown<'a> {
    fn parse(words: Words<'a>) -> Outcome<Self> {
        match (words.has("WITHLABELS"), words.after("SELECTED_LABELS")) {
            (true, None) => Ok(Self::All),
            (false, None) => Ok(Self::Selected(&[])),
            (true, Some(_)) => Err(refusal("cannot accept WITHLABELS and SELECT_LABELS together")),
            (false, Some(after)) => {
                let is_label =
                    |word: &&&[u8]| !KEYWORDS.iter().any(|keyword| is_keyword(word, keyword));
                match after.iter().take_while(is_label).count() {
                    0 => Err(refusal("SELECT_LABELS should have at least 1 parameter")),
                    count => Ok(Self::Selected(&after[..count])),
                }
            }
        }
    }

    /// Past the first `listed`, a label is shown only if it is selected.
    fn write(self, reply: &mut Writer, labels: &[Label], listed: usize) {
        let find = |wanted: &&'a [u8]| match labels
            .iter()
            .find(|[name, _]| name.eq_ignore_ascii_case(wanted))
        {
            Some([name, value]) => (&**name, Some(&**value)),
            None => (*wanted, None),
        };
        match self {
            Self::All => replies::labels(
                reply,
                labels[..listed].iter().map(|[name, value]| (&**name, Some(&**value))),
            ),
            Self::Selected(names) => replies::labels(reply, names.iter().map(find)),
        }
    }
}
