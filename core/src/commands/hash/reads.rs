//! Getting, listing and sampling fields.

use fastrand::Rng;

use crate::commands::sampling::{Population, parse_count, reply_sample};
use crate::commands::scan::{ScanOptions, Scanned, parse_cursor, reply_page};
use crate::commands::spec::*;
use crate::commands::{Args, Context, Handler, Outcome};
use crate::keyspace::Db;
use crate::keyspace::values::hash::{Field, Hash};
use crate::resp::Writer;

pub const ROWS: &[Row<Handler>] = &[
    command("hget", 3, READONLY | FAST)
        .syntax("key field")
        .summary("Returns the value of a field.")
        .key(1, RO | ACCESS)
        .run(hget),
    command("hmget", -3, READONLY | FAST)
        .syntax("key field...")
        .summary("Returns the values of several fields, with null for a missing one.")
        .key(1, RO | ACCESS)
        .run(hmget),
    command("hexists", 3, READONLY | FAST)
        .syntax("key field")
        .summary("Says whether a hash has a field.")
        .key(1, RO)
        .run(hexists),
    command("hstrlen", 3, READONLY | FAST)
        .syntax("key field")
        .summary("Returns the length of a field's value in bytes.")
        .key(1, RO)
        .run(hstrlen),
    command("hlen", 2, READONLY | FAST)
        .syntax("key")
        .summary("Returns how many fields a hash has.")
        .key(1, RO)
        .run(hlen),
    listing("hkeys")
        .summary("Returns the names of all fields.")
        .run(|cx, args| list(cx, args[1], Writer::array, write_name)),
    listing("hvals")
        .summary("Returns the values of all fields.")
        .run(|cx, args| list(cx, args[1], Writer::array, |reply, field| reply.bulk(field.value))),
    listing("hgetall")
        .summary("Returns all fields with their values.")
        .run(|cx, args| list(cx, args[1], Writer::map, write_both)),
    command("hrandfield", -2, READONLY)
        .syntax("key [count:int [WITHVALUES]]")
        .summary("Returns random fields, which may repeat if the count is negative.")
        .key(1, RO | ACCESS)
        .run(hrandfield),
    command("hscan", -3, READONLY)
        .syntax("key cursor:int [MATCH pattern:pattern] [COUNT count:int] [NOVALUES]")
        .summary("Returns the fields of a hash, a page at a time.")
        .key(1, RO | ACCESS)
        .run(hscan),
];

const fn listing(name: &'static str) -> Spec {
    command(name, 2, READONLY).syntax("key").key(1, RO | ACCESS)
}

fn value<'a>(db: &'a mut Db, key: &[u8], name: &[u8]) -> Outcome<Option<&'a [u8]>> {
    let cutoff = db.fields_hidden_before();
    Ok(db.read::<Hash>(key)?.and_then(|hash| hash.shown(name, cutoff)).map(|field| field.value))
}

fn hget(cx: &mut Context, args: Args) -> Outcome {
    cx.reply.bulk_or_null(value(&mut cx.db, args[1], args[2])?);
    Ok(())
}

pub fn reply_values(reply: &mut Writer, hash: Option<Hash>, names: Args, cutoff: u64) {
    reply.array(names.len());
    for name in names {
        reply.bulk_or_null(hash.and_then(|hash| hash.shown(name, cutoff)).map(|field| field.value));
    }
}

fn hmget(cx: &mut Context, args: Args) -> Outcome {
    let cutoff = cx.db.fields_hidden_before();
    reply_values(cx.reply, cx.db.read(args[1])?, &args[2..], cutoff);
    Ok(())
}

fn hexists(cx: &mut Context, args: Args) -> Outcome {
    cx.reply.flag(value(&mut cx.db, args[1], args[2])?.is_some());
    Ok(())
}

fn hstrlen(cx: &mut Context, args: Args) -> Outcome {
    cx.reply.count(value(&mut cx.db, args[1], args[2])?.map_or(0, <[u8]>::len));
    Ok(())
}

fn hlen(cx: &mut Context, args: Args) -> Outcome {
    cx.reply.count(cx.db.read::<Hash>(args[1])?.map_or(0, Hash::len));
    Ok(())
}

fn write_name(reply: &mut Writer, field: Field) {
    reply.bulk(field.name);
}

fn write_both(reply: &mut Writer, field: Field) {
    reply.bulk(field.name);
    reply.bulk(field.value);
}

fn list(
    cx: &mut Context,
    key: &[u8],
    header: impl FnOnce(&mut Writer, usize),
    write: impl Fn(&mut Writer, Field),
) -> Outcome {
    let cutoff = cx.db.fields_hidden_before();
    let hash = cx.db.read::<Hash>(key)?;
    let fields = || hash.into_iter().flat_map(Hash::iter).filter(|field| field.is_shown(cutoff));
    header(cx.reply, if cutoff == 0 { hash.map_or(0, Hash::len) } else { fields().count() });
    fields().for_each(|field| write(cx.reply, field));
    Ok(())
}

impl<'a> Population for Hash<'a> {
    type Element = Field<'a>;

    fn size(&self) -> usize {
        self.len()
    }

    fn elements(&self) -> impl Iterator<Item = Field<'a>> {
        self.iter()
    }

    fn pick(&self, rng: &mut Rng) -> Option<(usize, Field<'a>)> {
        let Hash::Large(dict) = *self else { return None };
        let field = Field::from(dict.random(rng)?);
        Some((field.name.as_ptr().addr(), field))
    }
}

fn hrandfield(cx: &mut Context, args: Args) -> Outcome {
    let sample = (args.len() > 2).then(|| parse_count(&args[2..], "WITHVALUES")).transpose()?;
    match (sample, cx.db.read::<Hash>(args[1])?) {
        (None, None) => cx.reply.null(),
        (None, Some(hash)) => {
            let picked = hash.pick(cx.rng).map(|(_, field)| field);
            let field = picked.or_else(|| hash.iter().nth(cx.rng.usize(..hash.len())));
            cx.reply.bulk_or_null(field.map(|field| field.name));
        }
        (Some(_), None) => cx.reply.array(0),
        (Some((count, false)), Some(hash)) => {
            reply_sample(&hash, count, cx.rng, cx.reply, Writer::array, write_name)?;
        }
        (Some((count, true)), Some(hash)) => {
            reply_sample(&hash, count, cx.rng, cx.reply, Writer::pairs, |reply, field| {
                reply.pair();
                write_both(reply, field);
            })?;
        }
    }
    Ok(())
}

fn hscan(cx: &mut Context, args: Args) -> Outcome {
    let (cursor, cutoff) = (parse_cursor(args[2])?, cx.db.fields_hidden_before());
    let Some(hash) = cx.db.read::<Hash>(args[1])? else {
        reply_page(cx.reply, |_| 0);
        return Ok(());
    };
    let options = ScanOptions::parse(&args[3..], Scanned::Fields)?;
    reply_page(cx.reply, |emit| {
        hash.scan(cursor, options.count, |field| {
            if field.is_shown(cutoff) && options.matches(field.name) {
                emit(field.name);
                if !options.omits_values {
                    emit(field.value);
                }
            }
        })
    });
    Ok(())
}
