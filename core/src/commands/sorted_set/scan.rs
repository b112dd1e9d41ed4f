//! ZSCAN, which has its own way to print a score.

use super::ranges::reader;
use crate::commands::scan::{ScanOptions, Scanned, parse_cursor, reply_page};
use crate::commands::spec::*;
use crate::commands::{Args, Context, Handler, Outcome};
use crate::keyspace::values::sorted_set::SortedSet;
use crate::text::FloatText;

pub const ROWS: &[Row<Handler>] = &[reader("zscan", -3, 0)
    .syntax("key cursor:int [MATCH pattern:pattern] [COUNT count:int]")
    .summary("Returns a page of members with their scores, and the next cursor.")
    .run(zscan)];

fn zscan(cx: &mut Context, args: Args) -> Outcome {
    let cursor = parse_cursor(args[2])?;
    let Some(record) = cx.db.read_record(args[1]) else {
        reply_page(cx.reply, |_| 0);
        return Ok(());
    };
    let (set, is_large) = (record.view::<SortedSet>()?, record.counts_as_table());
    let options = ScanOptions::parse(&args[3..], Scanned::Members)?;
    reply_page(cx.reply, |emit| {
        set.scan(cursor, options.count, |(member, score)| {
            if options.matches(member) {
                emit(member);
                match is_large && !is_plain(score) {
                    true => emit(with_17_digits(score).as_bytes()),
                    false => emit(&FloatText::new(score)),
                }
            }
        })
    });
    Ok(())
}

/// Whether both notations spell the score alike, as an integer or as infinity.
fn is_plain(score: f64) -> bool {
    score.is_infinite() || score.fract() == 0.0 && score.abs() < 1e17
}

/// C's `%.17g`, which Redis uses for the scores of a large set here and nowhere else.
fn with_17_digits(score: f64) -> String {
    let scientific = format!("{score:.16e}");
    let (mantissa, exponent) = scientific.split_once('e').expect("the format has an exponent");
    let exponent: i32 = exponent.parse().expect("an exponent is an integer");
    let trim = |digits: &str| digits.trim_end_matches('0').trim_end_matches('.').to_owned();
    match exponent {
        -4..16 => trim(&format!("{score:.*}", (16 - exponent) as usize)),
        _ => format!("{}e{exponent:+03}", trim(mantissa)),
    }
}
