//! Finding the places in a circle or a box.

use super::query::{Center, Dialect, Query};
use super::{reply_distance, reply_point};
use crate::commands::args::Keyword;
use crate::commands::sorted_set::{Destination, read};
use crate::commands::spec::*;
use crate::commands::{Args, Context, Handler, Outcome};
use crate::keyspace::values::View;
use crate::keyspace::values::sorted_set::{Order, SortedSet};
use crate::resp::Writer;
use crate::types::geohash::{Point, Region};
use crate::types::prefetch::prefetch;
use crate::types::sorting::Sorting;

macro_rules! radius_syntax {
    ($center:literal, $storing:literal) => {
        concat!(
            "key ",
            $center,
            " radius:float (M|KM|FT|MI) [WITHCOORD] [WITHDIST] [WITHHASH] [COUNT count:int [ANY]] \
             [ASC|DESC]",
            $storing
        )
    };
}

macro_rules! search_syntax {
    ($keys:literal, $output:literal) => {
        concat!(
            $keys,
            " (FROMMEMBER member|FROMLONLAT longitude:float latitude:float) \
             (BYRADIUS radius:float (M|KM|FT|MI)|BYBOX width:float height:float (M|KM|FT|MI)) \
             [ASC|DESC] [COUNT count:int [ANY]] ",
            $output
        )
    };
}

pub const ROWS: &[Row<Handler>] = &[
    command("geosearch", -7, READONLY)
        .key(1, RO | ACCESS)
        .syntax(search_syntax!("key", "[WITHCOORD] [WITHDIST] [WITHHASH]"))
        .summary("Returns the places in a circle or a box.")
        .run(|cx, args| search(cx, args, Dialect::Search)),
    command("geosearchstore", -8, WRITE | DENY_OOM)
        .key(1, OW | UPDATE)
        .key(2, RO | ACCESS)
        .syntax(search_syntax!("destination:key source:key", "[STOREDIST]"))
        .summary("Stores the places in a circle or a box, or their distances.")
        .run(|cx, args| search(cx, args, Dialect::SearchStore)),
    storing_radius("georadius", 6)
        .syntax(radius_syntax!(
            "longitude:float latitude:float",
            " [STORE destination:key|STOREDIST destination:key]"
        ))
        .summary("Returns or stores the places around a point.")
        .run(|cx, args| search(cx, args, Dialect::Radius { may_store: true })),
    command("georadius_ro", -6, READONLY)
        .key(1, RO | ACCESS)
        .syntax(radius_syntax!("longitude:float latitude:float", ""))
        .summary("Returns the places around a point.")
        .run(|cx, args| search(cx, args, Dialect::Radius { may_store: false })),
    storing_radius("georadiusbymember", 5)
        .syntax(radius_syntax!("member", " [STORE destination:key|STOREDIST destination:key]"))
        .summary("Returns or stores the places around a member.")
        .run(|cx, args| search(cx, args, Dialect::RadiusByMember { may_store: true })),
    command("georadiusbymember_ro", -5, READONLY)
        .key(1, RO | ACCESS)
        .syntax(radius_syntax!("member", ""))
        .summary("Returns the places around a member.")
        .run(|cx, args| search(cx, args, Dialect::RadiusByMember { may_store: false })),
];

const fn storing_radius(name: &'static str, options_at: isize) -> Spec {
    command(name, -(options_at as i32), WRITE | DENY_OOM)
        .key(1, RO | ACCESS)
        .key_spec(KeyStart::After("STORE", options_at), KeySpec::ONE, OW | UPDATE)
        .key_spec(KeyStart::After("STOREDIST", options_at), KeySpec::ONE, OW | UPDATE)
        .key_finder(if options_at == 6 { radius_keys::<6> } else { radius_keys::<5> })
}

/// Every destination. The key specs find only the first STORE, and it is the last that is written.
fn radius_keys<const OPTIONS_AT: usize>(args: Args) -> Vec<(usize, u32)> {
    let (mut keys, mut at) = (vec![(1, RO | ACCESS)], OPTIONS_AT);
    while at + 1 < args.len() {
        let is_store = matches!(&*Keyword::new(args[at]), "STORE" | "STOREDIST");
        keys.extend(is_store.then_some((at + 1, OW | UPDATE)));
        at += 1 + usize::from(is_store);
    }
    keys
}

struct Hit<'a> {
    member: &'a [u8],
    score: f64,
    meters: f64,
    /// How many were found before it, which decides between equal distances.
    sequence: usize,
}

fn search(cx: &mut Context, args: Args, dialect: Dialect) -> Outcome {
    let source = args[dialect.source_index()];
    let set = read(&mut cx.db, source)?;
    let query = Query::parse(args, dialect, set)?;
    let Some(key) = query.destination else {
        reply_hits(cx.reply, &find(set, &query), &query);
        return Ok(());
    };
    let destination = Destination::new(&mut cx.db, key);
    let set = cx.db.peek(source).map(SortedSet::new).unwrap_or_default();
    let scored = find(set, &query).into_iter().map(|hit| {
        (
            hit.member,
            if query.stores_distances { hit.meters / query.unit_meters } else { hit.score },
        )
    });
    let filled = destination.fill(scored.collect())?;
    filled.log(&mut cx.db);
    filled.store(cx, if dialect.is_search() { "geosearchstore" } else { "georadiusstore" });
    Ok(())
}

fn find<'a>(set: SortedSet<'a>, query: &Query) -> Vec<Hit<'a>> {
    let (Some(Center::Given(center) | Center::OfMember(center)), Some(shape)) =
        (query.center, query.shape)
    else {
        return Vec::new();
    };
    let region = Region::new(center, shape);
    let candidates = region.score_ranges().flat_map(|scores| {
        let start = set.count_by_score(|score| score < scores.start);
        set.range(start..set.len()).take_while(move |&(_, score)| score < scores.end)
    });
    let inside = candidates.filter_map(|(member, score)| {
        Some((member, score, region.meters_within(Point::from_score(score))?))
    });
    let count = query.count.unwrap_or(usize::MAX);
    let mut hits: Vec<_> = (inside.take(if query.takes_any { count } else { usize::MAX }))
        .enumerate()
        .map(|(sequence, (member, score, meters))| Hit { member, score, meters, sequence })
        .collect();
    let wants_nearest = query.count.is_some() && !query.takes_any;
    if let Some(order) = query.order.or(wants_nearest.then_some(Order::Ascending)) {
        keep_first(&mut hits, count, order);
    }
    hits.iter().for_each(|hit| prefetch(hit.member.as_ptr()));
    hits
}

/// Sorts by distance, but only the `count` that stay.
fn keep_first(hits: &mut Vec<Hit>, count: usize, order: Order) {
    // The bits of doubles that are not negative are in the order of their values.
    let flip = if order == Order::Ascending { 0 } else { u64::MAX };
    let key = |hit: &Hit| (hit.meters.to_bits() ^ flip, hit.sequence);
    let compare = |left: &Hit, right: &Hit| key(left).cmp(&key(right));
    if count < hits.len() {
        hits.select_by(count, compare);
        hits.truncate(count);
    }
    hits.sort_often_by(compare);
}

fn reply_hits(reply: &mut Writer, hits: &[Hit], query: &Query) {
    let detail_count = query.detail_count();
    reply.array(hits.len());
    for hit in hits {
        if detail_count > 0 {
            reply.array(1 + detail_count);
        }
        reply.bulk(hit.member);
        if query.with_distance {
            reply_distance(reply, hit.meters / query.unit_meters);
        }
        if query.with_hash {
            reply.int(hit.score as i64);
        }
        if query.with_point {
            reply_point(reply, Point::from_score(hit.score));
        }
    }
}
