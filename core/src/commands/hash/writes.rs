//! Setting, incrementing and deleting fields.

use super::effects::{Change, log_stored, reply_value};
use super::field_args::{Access, WithExpiry, only_fields};
use crate::commands::args::int;
use crate::commands::spec::*;
use crate::commands::{Args, Context, Error, Handler, Outcome};
use crate::keyspace::values::MAX_ELEMENTS;
use crate::keyspace::values::hash::HashMut;
use crate::keyspace::{Db, Ttl};
use crate::text::{IntText, LongDouble, parse_int};

pub const ROWS: &[Row<Handler>] = &[
    command("hset", -4, WRITE | DENY_OOM | FAST)
        .syntax("key (field value)...")
        .summary("Sets fields, and returns how many were new.")
        .key(1, RW | UPDATE)
        .run(hset),
    command("hmset", -4, WRITE | DENY_OOM | FAST)
        .syntax("key (field value)...")
        .summary("Sets fields.")
        .key(1, RW | UPDATE)
        .run(hmset),
    command("hsetnx", 4, WRITE | DENY_OOM | FAST)
        .syntax("key field value")
        .summary("Sets a field unless it exists.")
        .key(1, RW | INSERT)
        .run(hsetnx),
    command("hsetex", -6, WRITE | DENY_OOM | FAST)
        .syntax(
            "key [FNX|FXX] \
             [EX seconds:int|PX milliseconds:int|EXAT unix-seconds:time|PXAT unix-ms:time|KEEPTTL] \
             FIELDS numfields:count (field value)...",
        )
        .summary("Sets fields with one deadline, optionally only if none or all of them exist.")
        .key(1, RW | UPDATE)
        .run(hsetex),
    command("hincrby", 4, WRITE | DENY_OOM | FAST)
        .syntax("key field increment:int")
        .summary("Adds to the integer in a field, which starts at zero.")
        .key(1, RW | ACCESS | UPDATE)
        .run(hincrby),
    command("hincrbyfloat", 4, WRITE | DENY_OOM | FAST)
        .syntax("key field increment:float")
        .summary("Adds to the decimal number in a field, which starts at zero.")
        .key(1, RW | ACCESS | UPDATE)
        .run(hincrbyfloat),
    command("hdel", -3, WRITE | FAST)
        .syntax("key field...")
        .summary("Deletes fields, and returns how many were there.")
        .key(1, RW | DELETE)
        .run(hdel),
    command("hgetdel", -5, WRITE | FAST)
        .syntax("key FIELDS numfields:count field...")
        .summary("Returns the values of fields and deletes them.")
        .key(1, RW | ACCESS | DELETE)
        .run(hgetdel),
];

/// Sets fields, announces that as `event`, and returns how many were new.
#[inline]
fn store(
    hash: &mut HashMut,
    pairs: &[[&[u8]; 2]],
    ttl: Ttl,
    event: &'static str,
) -> Outcome<usize> {
    if pairs.len() > MAX_ELEMENTS - hash.view().len() {
        return Err(Error::TOO_MANY_ELEMENTS);
    }
    let added = hash.put(pairs, ttl);
    hash.entry.announce_fields(event, pairs.iter().map(|[name, _]| name));
    Ok(added)
}

#[inline]
fn store_arguments(db: &mut Db, args: Args, name: &str) -> Outcome<usize> {
    let (pairs, []) = args[2..].as_chunks() else { return Err(Error::arity(name)) };
    store(&mut db.edit_or_create(args[1])?, pairs, Ttl::Clear, "hset")
}

fn hset(cx: &mut Context, args: Args) -> Outcome {
    cx.reply.count(store_arguments(&mut cx.db, args, "hset")?);
    Ok(())
}

fn hmset(cx: &mut Context, args: Args) -> Outcome {
    store_arguments(&mut cx.db, args, "hmset")?;
    cx.reply.ok();
    Ok(())
}

fn hsetnx(cx: &mut Context, args: Args) -> Outcome {
    let mut hash = cx.db.edit_or_create::<HashMut>(args[1])?;
    let is_new = hash.view().get(args[2]).is_none();
    if is_new {
        store(&mut hash, &[[args[2], args[3]]], Ttl::Clear, "hset")?;
    }
    cx.reply.flag(is_new);
    Ok(())
}

fn hsetex(cx: &mut Context, args: Args) -> Outcome {
    let request = WithExpiry::parse(args, Access::Set, &cx.db)?;
    let (key, pairs) = (args[1], request.fields.as_chunks().0);
    let ttl = request.ttl.unwrap_or(Ttl::Clear);
    let expiry = if let Ttl::At(at) = ttl { Some(Change::expiry(&cx.db, at)) } else { None };
    let mut hash = cx.db.edit_or_create::<HashMut>(key)?;
    let proceeds = request
        .must_exist
        .is_none_or(|must| pairs.iter().all(|[name, _]| hash.view().get(name).is_some() == must));
    if proceeds {
        store(&mut hash, pairs, ttl, "hset")?;
        if expiry == Some(Change::Delete) {
            pairs.iter().for_each(|[name, _]| _ = hash.remove(name));
            Change::Delete.log(&mut hash.entry, key, pairs.iter().map(|&[name, _]| name));
        } else {
            log_stored(&mut hash, key, pairs);
        }
        if let Some(expiry) = expiry {
            expiry.announce(&mut hash.entry, pairs.iter().map(|&[name, _]| name));
        }
    }
    cx.reply.flag(proceeds);
    Ok(())
}

fn hincrby(cx: &mut Context, args: Args) -> Outcome {
    let (name, increment) = (args[2], int(args[3])?);
    let mut hash = cx.db.edit_or_create::<HashMut>(args[1])?;
    let old = hash.view().get(name).map_or(Some(0), parse_int);
    let old = old.ok_or(Error::fixed("ERR hash value is not an integer"))?;
    let sum = old.checked_add(increment).ok_or(Error::OVERFLOW)?;
    store(&mut hash, &[[name, &IntText::new(sum)]], Ttl::Keep, "hincrby")?;
    cx.reply.int(sum);
    Ok(())
}

fn hincrbyfloat(cx: &mut Context, args: Args) -> Outcome {
    let (name, increment) = (args[2], LongDouble::parse(args[3]).ok_or(Error::NOT_FLOAT)?);
    if !increment.is_finite() {
        return Err(Error::fixed("ERR value is NaN or Infinity"));
    }
    let mut hash = cx.db.edit_or_create::<HashMut>(args[1])?;
    let old = hash.view().get(name).map_or(Some(LongDouble::ZERO), LongDouble::parse);
    let old = old.ok_or(Error::fixed("ERR hash value is not a float"))?;
    let sum = old.checked_add(increment).ok_or(Error::NOT_FINITE)?.to_string();
    let pairs = [[name, sum.as_bytes()]];
    store(&mut hash, &pairs, Ttl::Keep, "hincrbyfloat")?;
    // A replica's floating point may round otherwise.
    log_stored(&mut hash, args[1], &pairs);
    cx.reply.bulk(sum);
    Ok(())
}

fn hdel(cx: &mut Context, args: Args) -> Outcome {
    let mut removed = 0;
    if let Some(mut hash) = cx.db.edit::<HashMut>(args[1])? {
        let (is_named, mut named) = (hash.entry.config().events.names_fields(), Vec::new());
        for &name in args[2..].iter().filter(|name| hash.remove(name)) {
            removed += 1;
            named.extend(is_named.then_some(name));
        }
        if removed > 0 {
            Change::Delete.announce(&mut hash.entry, named.into_iter());
        }
    }
    cx.reply.count(removed);
    Ok(())
}

fn hgetdel(cx: &mut Context, args: Args) -> Outcome {
    let names = only_fields(args, cx.db.is_replaying());
    let mut hash = cx.db.edit::<HashMut>(args[1])?;
    Change::Delete.apply(hash.as_mut(), args[1], names?, cx.reply, reply_value);
    Ok(())
}
