//! Strings as numbers.

use crate::commands::args::int;
use crate::commands::spec::*;
use crate::commands::{Args, Context, Error, Handler, Outcome};
use crate::config::EventClass;
use crate::keyspace::values::string::StrMut;
use crate::text::{IntText, LongDouble};

pub const ROWS: &[Row<Handler>] = &[
    counter("incr", 2)
        .syntax("key")
        .summary("Adds one to an integer, which starts at zero.")
        .run(|cx, args| add(cx, args[1], 1)),
    counter("decr", 2)
        .syntax("key")
        .summary("Subtracts one from an integer, which starts at zero.")
        .run(|cx, args| add(cx, args[1], -1)),
    counter("incrby", 3)
        .syntax("key increment:int")
        .summary("Adds to an integer, which starts at zero.")
        .run(|cx, args| add(cx, args[1], int(args[2])?)),
    counter("decrby", 3)
        .syntax("key decrement:int")
        .summary("Subtracts from an integer, which starts at zero.")
        .run(decrby),
    counter("incrbyfloat", 3)
        .syntax("key increment:float")
        .summary("Adds to a decimal number, which starts at zero.")
        .run(incrbyfloat),
];

const fn counter(name: &'static str, arity: i32) -> Spec {
    command(name, arity, WRITE | DENY_OOM | FAST).key(1, RW | ACCESS | UPDATE)
}

fn add(cx: &mut Context, key: &[u8], increment: i64) -> Outcome {
    let mut string = cx.db.edit_or_create::<StrMut>(key)?;
    let old = if string.entry.is_new() { 0 } else { int(string.get())? };
    let sum = old.checked_add(increment).ok_or(Error::OVERFLOW)?;
    string.set(&IntText::new(sum));
    string.entry.announce((EventClass::String, "incrby"));
    cx.reply.int(sum);
    Ok(())
}

fn decrby(cx: &mut Context, args: Args) -> Outcome {
    let increment = int(args[2])?.checked_neg();
    add(cx, args[1], increment.ok_or(Error::fixed("ERR decrement would overflow"))?)
}

fn incrbyfloat(cx: &mut Context, args: Args) -> Outcome {
    let parse = |text: &[u8]| LongDouble::parse(text).ok_or(Error::NOT_FLOAT);
    let mut string = cx.db.edit_or_create::<StrMut>(args[1])?;
    let old = if string.entry.is_new() { LongDouble::ZERO } else { parse(string.get())? };
    let sum = old.checked_add(parse(args[2])?).ok_or(Error::NOT_FINITE)?.to_string();
    string.set_text(sum.as_bytes());
    string.entry.announce((EventClass::String, "incrbyfloat"));
    // A replica's floating point may round otherwise.
    string.entry.log(&[b"SET", args[1], sum.as_bytes(), b"KEEPTTL"]);
    cx.reply.bulk(sum);
    Ok(())
}
