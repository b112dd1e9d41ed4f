//! Setting whole strings.

use super::write_options::{Comparison, Expiry, WriteOptions, Writing};
use crate::commands::args::{Keyword, TimeUnit, count_from, is_keyword};
use crate::commands::expire::{self, DEADLINE_SET};
use crate::commands::spec::*;
use crate::commands::{Args, Context, Error, Handler, Outcome};
use crate::config::EventClass;
use crate::keyspace::values::string::Str;
use crate::keyspace::{Db, Event, Ttl};
use crate::text::IntText;

pub const ROWS: &[Row<Handler>] = &[
    command("set", -3, WRITE | DENY_OOM)
        .syntax(
            "key value [NX|XX|IFEQ value|IFNE value|IFDEQ digest|IFDNE digest] [GET] \
             [EX seconds:int|PX milliseconds:int|EXAT unix-seconds:time|PXAT unix-ms:time|KEEPTTL]",
        )
        .summary("Stores a string, replacing whatever the key held.")
        .key(1, RW | ACCESS | UPDATE | VARIABLE_FLAGS)
        .key_finder(set_key)
        .run(set),
    command("setnx", 3, WRITE | DENY_OOM | FAST)
        .syntax("key value")
        .summary("Stores a string unless the key exists.")
        .key(1, OW | INSERT)
        .run(msetnx),
    command("setex", 4, WRITE | DENY_OOM)
        .syntax("key seconds:int value")
        .summary("Stores a string that expires after some seconds.")
        .key(1, OW | UPDATE)
        .run(|cx, args| set_expiring(cx, args, TimeUnit::Seconds)),
    command("psetex", 4, WRITE | DENY_OOM)
        .syntax("key milliseconds:int value")
        .summary("Stores a string that expires after some milliseconds.")
        .key(1, OW | UPDATE)
        .run(|cx, args| set_expiring(cx, args, TimeUnit::Millis)),
    command("getset", 3, WRITE | DENY_OOM | FAST)
        .syntax("key value")
        .summary("Stores a string and returns the one that it replaces.")
        .key(1, RW | ACCESS | UPDATE)
        .run(getset),
    command("mset", -3, WRITE | DENY_OOM)
        .syntax("(key value)...")
        .summary("Stores several strings at once.")
        .keys(1, -1, 2, OW | UPDATE)
        .run(mset),
    command("msetnx", -3, WRITE | DENY_OOM)
        .syntax("(key value)...")
        .summary("Stores several strings, unless any of the keys exists.")
        .keys(1, -1, 2, OW | INSERT)
        .run(msetnx),
    command("msetex", -4, WRITE | DENY_OOM)
        .syntax(
            "numkeys:count (key value)... [NX|XX] \
             [EX seconds:int|PX milliseconds:int|EXAT unix-seconds:time|PXAT unix-ms:time|KEEPTTL]",
        )
        .summary("Stores several strings with one deadline.")
        .counted_keys(1, 2, OW | UPDATE)
        .run(msetex),
    command("delex", -2, WRITE | FAST)
        .syntax("key [IFEQ value|IFNE value|IFDEQ digest|IFDNE digest]")
        .summary("Deletes a key if its value or digest meets a condition.")
        .key(1, RW | DELETE | VARIABLE_FLAGS)
        .key_finder(delex_key)
        .run(delex),
];

const STORED: Event = (EventClass::String, "set");

fn set_key(args: Args) -> Vec<(usize, u32)> {
    let reads = args[3..].iter().any(|option| is_keyword(option, "GET"));
    vec![(1, if reads { RW | ACCESS | UPDATE } else { OW | UPDATE })]
}

fn delex_key(args: Args) -> Vec<(usize, u32)> {
    let reads =
        args[2..].iter().any(|option| Comparison::from_option(&Keyword::new(option)).is_some());
    vec![(1, if reads { RW | DELETE } else { RM | DELETE })]
}

/// Stores a string, and logs it as a plain SET with no condition or relative time.
/// `events` are for a string with a deadline: Redis's commands differ in their order.
fn store(
    db: &mut Db,
    [key, value]: [&[u8]; 2],
    expiry: Expiry,
    deadline: Option<i64>,
    events: [Event; 2],
) {
    match deadline {
        Some(deadline) => {
            db.put_string(key, value, Ttl::At(deadline as u64));
            events.into_iter().for_each(|event| db.announce(event, key));
            if db.is_logging() {
                db.log(&[b"SET", key, value, b"PXAT", &IntText::new(deadline)]);
            }
        }
        None if expiry == Expiry::Keep => {
            db.put_string(key, value, Ttl::Keep).announce(STORED);
            db.log(&[b"SET", key, value, b"KEEPTTL"]);
        }
        None => {
            db.put_string(key, value, Ttl::Clear).announce(STORED);
            db.log(&[b"SET", key, value]);
        }
    }
}

fn set(cx: &mut Context, args: Args) -> Outcome {
    if let [_, key, value] = args {
        cx.db.put_string(key, value, Ttl::Clear).announce(STORED);
        cx.reply.ok();
        return Ok(());
    }
    let options = WriteOptions::parse(&args[3..], Writing::Set)?;
    // This form is its own effect, and so is what logs and replicas run.
    if let [_, key, value, option, _] = args
        && option.eq_ignore_ascii_case(b"PXAT")
        && let Some(deadline) = options.expiry.deadline(&cx.db, args[0])?
        && !cx.db.has_come(deadline)
    {
        let mut entry = cx.db.put_string(key, value, Ttl::At(deadline as u64));
        [STORED, DEADLINE_SET].into_iter().for_each(|event| entry.announce(event));
        cx.reply.ok();
        return Ok(());
    }
    set_with(cx, args[0], args[1], args[2], options)
}

fn set_expiring(cx: &mut Context, args: Args, unit: TimeUnit) -> Outcome {
    let options = WriteOptions { expiry: Expiry::After(unit, args[2]), ..Default::default() };
    set_with(cx, args[0], args[1], args[3], options)
}

fn getset(cx: &mut Context, args: Args) -> Outcome {
    set_with(
        cx,
        args[0],
        args[1],
        args[2],
        WriteOptions { returns_old: true, ..Default::default() },
    )
}

fn set_with(
    cx: &mut Context,
    name: &[u8],
    key: &[u8],
    value: &[u8],
    options: WriteOptions,
) -> Outcome {
    let deadline = options.expiry.deadline(&cx.db, name)?;
    if options.returns_old {
        cx.reply.bulk_or_null(cx.db.read::<Str>(key)?);
    }
    let mut proceeds = options.must_exist.is_none_or(|must| cx.db.peek(key).is_some() == must);
    if let Some((comparison, operand)) = options.comparison.filter(|_| proceeds) {
        proceeds = match cx.db.peek(key) {
            Some(record) => comparison.holds(record.view::<Str>()?.0, operand)?,
            None => !comparison.wants_equal,
        };
    }
    if proceeds && let Some(deadline) = deadline.filter(|&deadline| cx.db.has_come(deadline)) {
        expire::set_deadline(&mut cx.db, key, deadline);
    } else if proceeds {
        store(&mut cx.db, [key, value], options.expiry, deadline, [STORED, DEADLINE_SET]);
    }
    match (options.returns_old, proceeds) {
        (true, _) => {}
        (false, true) => cx.reply.ok(),
        (false, false) => cx.reply.null(),
    }
    Ok(())
}

fn pairs<'a>(args: Args<'a>, name: &str) -> Outcome<&'a [[&'a [u8]; 2]]> {
    match args[1..].as_chunks() {
        (pairs, []) => Ok(pairs),
        _ => Err(Error::arity(name)),
    }
}

fn store_all(db: &mut Db, pairs: &[[&[u8]; 2]]) {
    for [key, value] in pairs {
        db.put_string(key, value, Ttl::Clear).announce(STORED);
    }
}

fn mset(cx: &mut Context, args: Args) -> Outcome {
    store_all(&mut cx.db, pairs(args, "mset")?);
    cx.reply.ok();
    Ok(())
}

fn msetnx(cx: &mut Context, args: Args) -> Outcome {
    let pairs = pairs(args, "msetnx")?;
    let proceeds = pairs.iter().all(|[key, _]| cx.db.peek(key).is_none());
    if proceeds {
        store_all(&mut cx.db, pairs);
    }
    cx.reply.flag(proceeds);
    Ok(())
}

fn msetex(cx: &mut Context, args: Args) -> Outcome {
    const INVALID_COUNT: Error = Error::fixed("ERR invalid numkeys value");
    let count = count_from(args[1], 1, INVALID_COUNT)?;
    if count > i32::MAX as usize {
        return Err(INVALID_COUNT);
    }
    let (pairs, options) = args[2..]
        .split_at_checked(count * 2)
        .ok_or(Error::fixed("ERR wrong number of key-value pairs"))?;
    let pairs = pairs.as_chunks().0;
    let options = WriteOptions::parse(options, Writing::MSetEx)?;
    let deadline = options.expiry.deadline(&cx.db, args[0])?;
    let proceeds = options
        .must_exist
        .is_none_or(|must| pairs.iter().all(|[key, _]| cx.db.peek(key).is_some() == must));
    if proceeds {
        for &pair in pairs {
            store(&mut cx.db, pair, options.expiry, deadline, [DEADLINE_SET, STORED]);
        }
    }
    cx.reply.flag(proceeds);
    Ok(())
}

fn delex(cx: &mut Context, args: Args) -> Outcome {
    let key = args[1];
    let proceeds = match (&args[2..], cx.db.peek(key)) {
        ([], found) | ([_, _], found @ None) => found.is_some(),
        ([option, operand], Some(record)) => {
            let value = record.view::<Str>().map_err(|_| {
                Error::fixed("ERR Key should be of string type if conditions are specified")
            })?;
            Comparison::from_option(&Keyword::new(option))
                .ok_or(Error::fixed("ERR Invalid condition. Use IFEQ, IFNE, IFDEQ, or IFDNE"))?
                .holds(value.0, operand)?
        }
        _ => return Err(Error::arity("delex")),
    };
    if proceeds {
        cx.db.delete(key);
        cx.db.log(&[b"DEL", key]);
    }
    cx.reply.flag(proceeds);
    Ok(())
}
