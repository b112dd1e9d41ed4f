//! Getting whole strings.

use super::write_options::{self, Expiry, WriteOptions, Writing};
use crate::commands::expire;
use crate::commands::spec::*;
use crate::commands::{Args, Context, Handler, Outcome};
use crate::keyspace::WrongType;
use crate::keyspace::values::string::Str;

pub const ROWS: &[Row<Handler>] = &[
    command("get", 2, READONLY | FAST)
        .syntax("key")
        .summary("Returns a string.")
        .key(1, RO | ACCESS)
        .run(get),
    command("mget", -2, READONLY | FAST)
        .syntax("key...")
        .summary("Returns several strings, with null for a key that holds none.")
        .keys(1, -1, 1, RO | ACCESS)
        .run(mget),
    command("getdel", 2, WRITE | FAST)
        .syntax("key")
        .summary("Returns a string and deletes it.")
        .key(1, RW | ACCESS | DELETE)
        .run(getdel),
    command("getex", -2, WRITE | FAST)
        .syntax(
            "key \
             [EX seconds:int|PX milliseconds:int|EXAT unix-seconds:time|PXAT unix-ms:time|PERSIST]",
        )
        .summary("Returns a string and changes its deadline.")
        .key(1, RW | ACCESS | UPDATE)
        .run(getex),
    command("strlen", 2, READONLY | FAST)
        .syntax("key")
        .summary("Returns the length of a string in bytes.")
        .key(1, RO)
        .run(strlen),
    command("digest", 2, READONLY | FAST)
        .syntax("key")
        .summary("Returns the XXH3 hash of a string, for IFDEQ and IFDNE.")
        .key(1, RO | ACCESS)
        .run(digest),
];

/// Replies with a string or null, and says which. For another type it writes nothing.
#[inline(always)]
fn reply_with(cx: &mut Context, key: &[u8]) -> Result<bool, WrongType> {
    let Some(value) = cx.db.read_to_send(key, cx.reply.gathers)? else {
        cx.reply.null();
        return Ok(false);
    };
    let whole = 0..value.len();
    value.send_part(whole, cx.reply);
    Ok(true)
}

fn get(cx: &mut Context, args: Args) -> Outcome {
    reply_with(cx, args[1])?;
    Ok(())
}

fn mget(cx: &mut Context, args: Args) -> Outcome {
    cx.reply.array(args.len() - 1);
    for key in &args[1..] {
        if reply_with(cx, key).is_err() {
            cx.reply.null();
        }
    }
    Ok(())
}

fn getdel(cx: &mut Context, args: Args) -> Outcome {
    get(cx, args)?;
    if cx.db.delete(args[1]) {
        cx.db.log(&[b"DEL", args[1]]);
    }
    Ok(())
}

fn getex(cx: &mut Context, args: Args) -> Outcome {
    let (key, expiry) = (args[1], WriteOptions::parse(&args[2..], Writing::GetEx)?.expiry);
    if !reply_with(cx, key)? {
        return Ok(());
    }
    if let Some(deadline) = expiry.deadline(&cx.db, args[0])? {
        expire::set_deadline(&mut cx.db, key, deadline);
    } else if expiry == Expiry::Persist {
        expire::clear_deadline(&mut cx.db, key);
    }
    Ok(())
}

fn strlen(cx: &mut Context, args: Args) -> Outcome {
    cx.reply.count(cx.db.read::<Str>(args[1])?.map_or(0, |value| value.0.len()));
    Ok(())
}

fn digest(cx: &mut Context, args: Args) -> Outcome {
    cx.reply.bulk_or_null(cx.db.read::<Str>(args[1])?.map(|value| write_options::digest(value.0)));
    Ok(())
}
