//! HyperLogLog commands, which work on strings.

use super::args::Keyword;
use super::spec::*;
use super::{Args, Context, Error, Outcome};
use crate::config::EventClass;
use crate::keyspace::values::string::{Str, StrMut};
use crate::keyspace::{Db, Event};
use crate::types::buffer::Buffer;
use crate::types::hyperloglog::{EMPTY, Invalid, Sketch, SketchMut, Union, self_test};

pub const ROWS: super::Rows = &[&[
    command("pfadd", -2, WRITE | DENY_OOM | FAST)
        .syntax("key [element]...")
        .summary("Adds elements to a HyperLogLog, and says whether that changed it.")
        .key(1, RW | INSERT)
        .run(pfadd),
    command("pfcount", -2, READONLY | MAY_REPLICATE)
        .syntax("key...")
        .summary("Estimates the number of distinct elements in the union of some HyperLogLogs.")
        .keys(1, -1, 1, RW | ACCESS)
        .run(pfcount),
    command("pfmerge", -2, WRITE | DENY_OOM)
        .syntax("destination:key [source:key]...")
        .summary("Adds the elements of some HyperLogLogs to another.")
        .key(1, RW | ACCESS | INSERT)
        .keys(2, -1, 1, RO | ACCESS)
        .key_finder(pfmerge_keys)
        .run(pfmerge),
    command("pfdebug", 3, WRITE | DENY_OOM | ADMIN)
        .syntax("(GETREG|DECODE|ENCODING|TODENSE) key")
        .summary("Shows the registers or the encoding of a HyperLogLog, or makes it dense.")
        .key(2, RW | ACCESS)
        .run(pfdebug),
    command("pfselftest", 1, ADMIN)
        .summary("Checks the encodings and the accuracy of HyperLogLogs on this machine.")
        .run(pfselftest),
]];

const ADDED: Event = (EventClass::String, "pfadd");

impl From<Invalid> for Error {
    fn from(invalid: Invalid) -> Self {
        Self::fixed(match invalid {
            Invalid::NotASketch => "WRONGTYPE Key is not a valid HyperLogLog string value.",
            Invalid::Damaged => "INVALIDOBJ Corrupted HLL object detected",
        })
    }
}

/// The key specs alone would insist on a source.
fn pfmerge_keys(args: Args) -> Vec<(usize, u32)> {
    let sources = (2..args.len()).map(|at| (at, RO | ACCESS));
    [(1, RW | ACCESS | INSERT)].into_iter().chain(sources).collect()
}

/// Opens a string as a sketch, which is an empty one if the key is new.
#[inline]
fn open<'a, 'b>(string: &'a mut StrMut<'b>) -> Outcome<SketchMut<'a, StrMut<'b>>> {
    if string.entry.is_new() {
        string.replace(0..0, &[EMPTY]);
    }
    let max_sparse_bytes = string.entry.config().hll_sparse_max_bytes;
    Ok(SketchMut::new(string, max_sparse_bytes)?)
}

fn include_all(union: &mut Union, db: &mut Db, keys: Args) -> Outcome {
    for key in keys {
        if let Some(Str(string)) = db.read(key)? {
            union.include(Sketch::new(string)?)?;
        }
    }
    Ok(())
}

fn pfadd(cx: &mut Context, args: Args) -> Outcome {
    let mut string = cx.db.edit_or_create::<StrMut>(args[1])?;
    let mut is_changed = string.entry.is_new();
    let mut sketch = open(&mut string)?;
    for (at, element) in args.iter().enumerate().skip(2) {
        match sketch.add(element) {
            Ok(is_raised) => is_changed |= is_raised,
            Err(damage) => {
                // The elements before this one stay, and replaying them must not fail.
                if is_changed {
                    string.entry.log(&args[..at]);
                }
                return Err(damage.into());
            }
        }
    }
    if is_changed {
        string.entry.announce(ADDED);
    }
    cx.reply.flag(is_changed);
    Ok(())
}

fn pfcount(cx: &mut Context, args: Args) -> Outcome {
    let count = match args[1..] {
        [key] => count_one(&mut cx.db, key)?,
        _ => {
            let mut union = Union::new();
            include_all(&mut union, &mut cx.db, &args[1..])?;
            union.estimate()
        }
    };
    cx.reply.int(count);
    Ok(())
}

/// The cached count is part of the string, so to refresh it is a change like any other.
/// A replica leaves that to its primary.
fn count_one(db: &mut Db, key: &[u8]) -> Outcome<i64> {
    let Some(Str(string)) = db.read(key)? else { return Ok(0) };
    match Sketch::new(string)?.cached_count() {
        Some(count) => Ok(count),
        None if db.is_copy() => {
            let mut union = Union::new();
            include_all(&mut union, db, &[key])?;
            Ok(union.estimate())
        }
        None => Ok(open(&mut db.edit_or_create(key)?)?.recount()?),
    }
}

fn pfmerge(cx: &mut Context, args: Args) -> Outcome {
    let mut union = Union::new();
    include_all(&mut union, &mut cx.db, &args[1..])?;
    let mut string = cx.db.edit_or_create::<StrMut>(args[1])?;
    open(&mut string)?.assign(&union)?;
    string.entry.announce(ADDED);
    cx.reply.ok();
    Ok(())
}

fn pfdebug(cx: &mut Context, args: Args) -> Outcome {
    let subcommand = Keyword::new(args[1]);
    if &*subcommand == "SIMD" {
        // There is no second code path to switch to. A Redis without one answers in the same way.
        if !matches!(&*Keyword::new(args[2]), "ON" | "OFF") {
            return Err(Error::fixed("ERR Argument must be ON or OFF"));
        }
        cx.reply.status("disabled");
        return Ok(());
    }
    let string = cx.db.edit::<StrMut>(args[2])?;
    let mut string = string.ok_or(Error::fixed("ERR The specified key does not exist"))?;
    let mut sketch = open(&mut string)?;
    match &*subcommand {
        "ENCODING" => cx.reply.status(if sketch.view().is_dense() { "dense" } else { "sparse" }),
        "TODENSE" => cx.reply.flag(sketch.make_dense()?),
        "DECODE" => {
            let opcodes = sketch.view().describe_opcodes();
            cx.reply.bulk(opcodes.ok_or(Error::fixed("ERR HLL encoding is not sparse"))?);
        }
        "GETREG" => {
            sketch.make_dense()?;
            let mut union = Union::new();
            union.include(sketch.view())?;
            cx.reply.array(union.ranks().len());
            union.ranks().for_each(|rank| cx.reply.int(rank.into()));
        }
        _ => return Err(Error::quoting("ERR Unknown PFDEBUG subcommand '", args[1], "'")),
    }
    Ok(())
}

fn pfselftest(cx: &mut Context, _: Args) -> Outcome {
    self_test().map_err(|failure| Error::new(format!("ERR TESTFAILED {}", failure.0)))?;
    cx.reply.ok();
    Ok(())
}
