//! Adding places, and reading them by name.

use super::{parse_point, parse_unit, reply_distance, reply_point};
use crate::commands::sorted_set::{AddOptions, add_all, read};
use crate::commands::spec::*;
use crate::commands::{Args, Context, Error, Handler, Outcome};
use crate::resp::Writer;
use crate::types::geohash::Point;

pub const ROWS: &[Row<Handler>] = &[
    command("geoadd", -5, WRITE | DENY_OOM)
        .key(1, RW | UPDATE)
        .syntax("key [NX|XX] [CH] (longitude:float latitude:float member)...")
        .summary("Adds places to a sorted set, or moves them.")
        .run(geoadd),
    command("geopos", -2, READONLY)
        .key(1, RO | ACCESS)
        .syntax("key [member...]")
        .summary("Returns the longitudes and latitudes of places.")
        .run(|cx, args| describe(cx, args, reply_point, Writer::null_array)),
    command("geohash", -2, READONLY)
        .key(1, RO | ACCESS)
        .syntax("key [member...]")
        .summary("Returns the standard geohash strings of places.")
        .run(|cx, args| describe(cx, args, |reply, point| reply.bulk(point.text()), Writer::null)),
    command("geodist", -4, READONLY)
        .key(1, RO | ACCESS)
        .syntax("key member1 member2 [M|KM|FT|MI]")
        .summary("Returns the distance between two places.")
        .run(geodist),
];

fn geoadd(cx: &mut Context, args: Args) -> Outcome {
    let mut options = AddOptions::default();
    match options.parse(&args[2..], false).as_chunks() {
        (places, []) if !(options.only_new && options.only_existing) => {
            add_all(cx, args[1], options, places, |[longitude, latitude, _]| {
                parse_point(longitude, latitude).map(Point::score)
            })
        }
        _ => Err(Error::SYNTAX),
    }
}

fn describe(
    cx: &mut Context,
    args: Args,
    found: fn(&mut Writer, Point),
    missing: fn(&mut Writer),
) -> Outcome {
    let set = read(&mut cx.db, args[1])?;
    cx.reply.array(args.len() - 2);
    for member in &args[2..] {
        match set.score(member) {
            Some(score) => found(cx.reply, Point::from_score(score)),
            None => missing(cx.reply),
        }
    }
    Ok(())
}

fn geodist(cx: &mut Context, args: Args) -> Outcome {
    let unit_meters = match args[4..] {
        [] => 1.0,
        [unit] => parse_unit(unit)?,
        _ => return Err(Error::SYNTAX),
    };
    let set = read(&mut cx.db, args[1])?;
    match [args[2], args[3]].map(|member| set.score(member).map(Point::from_score)) {
        [Some(from), Some(to)] => reply_distance(cx.reply, from.meters_to(to) / unit_meters),
        _ => cx.reply.null(),
    }
    Ok(())
}
