//! Setting and reading the deadlines of fields.
//!
//! As in Redis, a key of the wrong type is reported before any mistake in the arguments.

use super::effects::{Change, reply_value};
use super::field_args::{Access, Expire, WithExpiry, only_fields};
use super::reads::reply_values;
use crate::commands::args::TimeUnit;
use crate::commands::spec::*;
use crate::commands::{Args, Context, Handler, Outcome};
use crate::keyspace::values::hash::{Hash, HashMut};
use crate::keyspace::{Db, Ttl};

pub const ROWS: &[Row<Handler>] = &[
    setter("hexpire")
        .syntax("key seconds:int [NX|XX|GT|LT] FIELDS numfields:count field...")
        .summary("Makes fields expire after some seconds.")
        .run(|cx, args| hexpire(cx, args, TimeUnit::Seconds)),
    setter("hpexpire")
        .syntax("key milliseconds:int [NX|XX|GT|LT] FIELDS numfields:count field...")
        .summary("Makes fields expire after some milliseconds.")
        .run(|cx, args| hexpire(cx, args, TimeUnit::Millis)),
    setter("hexpireat")
        .syntax("key unix-seconds:time [NX|XX|GT|LT] FIELDS numfields:count field...")
        .summary("Makes fields expire at a Unix time in seconds.")
        .run(|cx, args| hexpire(cx, args, TimeUnit::UnixSeconds)),
    setter("hpexpireat")
        .syntax("key unix-ms:time [NX|XX|GT|LT] FIELDS numfields:count field...")
        .summary("Makes fields expire at a Unix time in milliseconds.")
        .run(|cx, args| hexpire(cx, args, TimeUnit::UnixMillis)),
    command("hpersist", -5, WRITE | FAST)
        .syntax("key FIELDS numfields:count field...")
        .summary("Takes away the deadlines of fields.")
        .key(1, RW | UPDATE)
        .run(hpersist),
    command("hgetex", -5, WRITE | FAST)
        .syntax(
            "key \
             [EX seconds:int|PX milliseconds:int|EXAT unix-seconds:time|PXAT unix-ms:time|PERSIST] \
             FIELDS numfields:count field...",
        )
        .summary("Returns the values of fields and changes their deadlines.")
        .key(1, RW | ACCESS | UPDATE)
        .run(hgetex),
    getter("httl")
        .summary("Returns the seconds that fields have left.")
        .run(|cx, args| httl(cx, args, TimeUnit::Seconds)),
    getter("hpttl")
        .summary("Returns the milliseconds that fields have left.")
        .run(|cx, args| httl(cx, args, TimeUnit::Millis)),
    getter("hexpiretime")
        .summary("Returns the deadlines of fields as Unix times in seconds.")
        .run(|cx, args| httl(cx, args, TimeUnit::UnixSeconds)),
    getter("hpexpiretime")
        .summary("Returns the deadlines of fields as Unix times in milliseconds.")
        .run(|cx, args| httl(cx, args, TimeUnit::UnixMillis)),
];

const fn setter(name: &'static str) -> Spec {
    command(name, -6, WRITE | FAST).key(1, RW | UPDATE)
}

const fn getter(name: &'static str) -> Spec {
    let spec = command(name, -5, READONLY | FAST);
    spec.syntax("key FIELDS numfields:count field...").key(1, RO | ACCESS)
}

// What the reply says of each field.
const NO_FIELD: i64 = -2;
const NO_DEADLINE: i64 = -1;
const REFUSED: i64 = 0;
const CHANGED: i64 = 1;
const DELETED: i64 = 2;

/// Puts the error for a wrong type in place of one in `request`.
fn after_type_check<T>(db: &mut Db, key: &[u8], request: Outcome<T>) -> Outcome<T> {
    if request.is_err() {
        db.edit::<HashMut>(key)?;
    }
    request
}

/// Opens a hash in a form that holds deadlines, which OBJECT ENCODING shows even if none is set.
fn open<'a>(db: &'a mut Db, key: &[u8]) -> Outcome<Option<HashMut<'a>>> {
    let mut hash = db.edit::<HashMut>(key)?;
    hash.iter_mut().for_each(HashMut::allow_deadlines);
    Ok(hash)
}

fn hexpire(cx: &mut Context, args: Args, unit: TimeUnit) -> Outcome {
    let request = Expire::parse(args, unit, &cx.db);
    let request = after_type_check(&mut cx.db, args[1], request)?;
    let change = Change::expiry(&cx.db, request.deadline);
    let mut hash = open(&mut cx.db, args[1])?;
    change.apply(hash.as_mut(), args[1], request.names, cx.reply, |reply, field| {
        let code = match field {
            None => NO_FIELD,
            Some(field) if !request.allows(field.deadline) => REFUSED,
            Some(_) if change == Change::Delete => DELETED,
            Some(_) => CHANGED,
        };
        reply.int(code);
        code != REFUSED
    });
    Ok(())
}

fn hpersist(cx: &mut Context, args: Args) -> Outcome {
    let names = only_fields(args, cx.db.is_replaying());
    let mut hash = cx.db.edit::<HashMut>(args[1])?;
    Change::Persist.apply(hash.as_mut(), args[1], names?, cx.reply, |reply, field| {
        reply.int(field.map_or(NO_FIELD, |field| field.deadline.map_or(NO_DEADLINE, |_| CHANGED)));
        true
    });
    Ok(())
}

fn hgetex(cx: &mut Context, args: Args) -> Outcome {
    let request = WithExpiry::parse(args, Access::Get, &cx.db);
    let WithExpiry { ttl, fields: names, .. } = after_type_check(&mut cx.db, args[1], request)?;
    let change = match ttl {
        Some(Ttl::At(deadline)) => Change::expiry(&cx.db, deadline),
        Some(_) => Change::Persist,
        None => {
            let cutoff = cx.db.fields_hidden_before();
            let hash = cx.db.edit::<HashMut>(args[1])?;
            reply_values(cx.reply, hash.as_ref().map(HashMut::view), names, cutoff);
            return Ok(());
        }
    };
    change.apply(open(&mut cx.db, args[1])?.as_mut(), args[1], names, cx.reply, reply_value);
    Ok(())
}

fn httl(cx: &mut Context, args: Args, unit: TimeUnit) -> Outcome {
    let (now_ms, cutoff) = (cx.db.now_ms(), cx.db.fields_hidden_before());
    let in_unit = |deadline: u64| match unit {
        TimeUnit::Seconds => deadline.saturating_sub(now_ms).div_ceil(1000),
        TimeUnit::Millis => deadline.saturating_sub(now_ms),
        TimeUnit::UnixSeconds => deadline.div_ceil(1000),
        TimeUnit::UnixMillis => deadline,
    };
    let hash = cx.db.read::<Hash>(args[1])?;
    let names = only_fields(args, false)?;
    cx.reply.array(names.len());
    for name in names {
        cx.reply.int(match hash.and_then(|hash| hash.shown(name, cutoff)) {
            Some(field) => field.deadline.map_or(NO_DEADLINE, |deadline| in_unit(deadline) as i64),
            None => NO_FIELD,
        });
    }
    Ok(())
}
