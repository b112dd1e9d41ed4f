//! Combining bitmaps.

use crate::commands::args::Keyword;
use crate::commands::spec::*;
use crate::commands::{Args, Context, Error, Handler, Outcome};
use crate::config::EventClass;
use crate::keyspace::values::string::{Str, StrMut};
use crate::types::bits::{self, Operator};

pub const ROWS: &[Row<Handler>] = &[command("bitop", -4, WRITE | DENY_OOM)
    .syntax("(AND|OR|XOR|NOT|DIFF|DIFF1|ANDOR|ONE) destination:key key...")
    .summary("Combines strings bit by bit, stores the result and returns its length.")
    .key(2, OW | UPDATE)
    .keys(3, -1, 1, RO | ACCESS)
    .run(bitop)];

fn operator(name: &str, source_count: usize) -> Outcome<Operator> {
    let refusal = |sources| Error::new(format!("ERR BITOP {name} must be called with {sources}."));
    match (name, source_count) {
        ("AND", _) => Ok(Operator::And),
        ("OR", _) => Ok(Operator::Or),
        ("XOR", _) => Ok(Operator::Xor),
        ("ONE", _) => Ok(Operator::ExactlyOne),
        ("NOT", 1) => Ok(Operator::Not),
        ("NOT", _) => Err(refusal("a single source key")),
        ("DIFF" | "DIFF1" | "ANDOR", 1) => Err(refusal("at least two source keys")),
        ("DIFF", _) => Ok(Operator::OnlyFirst),
        ("DIFF1", _) => Ok(Operator::OnlyOthers),
        ("ANDOR", _) => Ok(Operator::FirstAndOther),
        _ => Err(Error::SYNTAX),
    }
}

fn bitop(cx: &mut Context, args: Args) -> Outcome {
    let (destination, keys) = (args[2], &args[3..]);
    let operator = operator(&Keyword::new(args[1]), keys.len())?;
    let sources = cx.db.read_many::<Str>(keys)?.into_iter();
    let mut sources = sources.map(|source| source.map_or(&[][..], |Str(bytes)| bytes));
    let first = sources.next().unwrap_or_default();
    let result = bits::combine(operator, first, sources.collect());
    let result = result.map_err(|_| Error::OUT_OF_MEMORY)?;
    cx.reply.count(result.len());
    // Redis 7.4 and Valkey lack the other operators.
    let is_portable =
        matches!(operator, Operator::And | Operator::Or | Operator::Xor | Operator::Not);
    if result.is_empty() {
        if cx.db.delete(destination) && !is_portable {
            cx.db.log(&[b"DEL", destination]);
        }
    } else {
        if !is_portable {
            // The lookup goes first, since it may find the key expired and log that.
            cx.db.peek(destination);
            cx.db.log(&[b"SET", destination, &result]);
        }
        let mut string = cx.db.overwrite::<StrMut>(destination);
        string.set_raw(result);
        string.entry.announce((EventClass::String, "set"));
    }
    Ok(())
}
