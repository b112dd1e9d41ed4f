//! Finding out which keys there are.

use crate::commands::args::is_keyword;
use crate::commands::scan::{ScanOptions, Scanned, parse_cursor, reply_page};
use crate::commands::spec::*;
use crate::commands::{Args, Context, Handler, Outcome};
use crate::text::glob_matches;

pub const ROWS: &[Row<Handler>] = &[
    command("keys", 2, READONLY)
        .syntax("pattern:pattern")
        .summary("Returns every key that matches a pattern.")
        .categories(acl::KEYSPACE | acl::DANGEROUS)
        .run(keys),
    command("scan", -2, READONLY)
        .syntax("cursor:int [MATCH pattern:pattern] [COUNT count:int] [TYPE type]")
        .summary("Returns some keys, and a cursor for the next ones.")
        .run(scan),
    command("randomkey", 1, READONLY).summary("Returns a random key.").run(randomkey),
];

fn keys(cx: &mut Context, args: Args) -> Outcome {
    let (start, mut len) = (cx.reply.mark(), 0);
    for record in cx.db.records().filter(|record| glob_matches(args[1], record.key())) {
        cx.reply.bulk(record.key());
        len += 1;
    }
    cx.reply.insert_at(start, |reply| reply.array(len));
    Ok(())
}

fn scan(cx: &mut Context, args: Args) -> Outcome {
    let cursor = parse_cursor(args[1])?;
    let options = ScanOptions::parse(&args[2..], Scanned::Keys)?;
    reply_page(cx.reply, |emit| {
        cx.db.scan(cursor, options.count, |record| {
            let has_type = |name| is_keyword(name, record.value_type().name());
            if options.type_name.is_none_or(has_type) && options.matches(record.key()) {
                emit(record.key());
            }
        })
    });
    Ok(())
}

fn randomkey(cx: &mut Context, _: Args) -> Outcome {
    cx.reply.bulk_or_null(cx.db.random(cx.rng).map(|record| record.key()));
    Ok(())
}
