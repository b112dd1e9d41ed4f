//! One bit at a time.

use super::{BITS_SET, bit_offset, open};
use crate::commands::spec::*;
use crate::commands::{Args, Context, Error, Handler, Outcome};
use crate::keyspace::values::string::Str;
use crate::types::bits;

pub const ROWS: &[Row<Handler>] = &[
    command("setbit", 4, WRITE | DENY_OOM)
        .syntax("key offset:int bit:int")
        .summary("Sets or clears a bit, growing the string to reach it, and returns the old bit.")
        .key(1, RW | ACCESS | UPDATE)
        .run(setbit),
    command("getbit", 3, READONLY | FAST)
        .syntax("key offset:int")
        .summary("Returns a bit, which is zero past the end of the string.")
        .key(1, RO | ACCESS)
        .run(getbit),
];

fn setbit(cx: &mut Context, args: Args) -> Outcome {
    let offset = bit_offset(args[2], 1, cx.db.config)?;
    let bit = match args[3] {
        b"0" => false,
        b"1" => true,
        _ => return Err(Error::fixed("ERR bit is not an integer or out of range")),
    };
    let mut string = open(&mut cx.db, args[1])?;
    let (old, len) = (bits::get(string.get(), offset), bits::len_to_hold(offset));
    if old != bit || string.get().len() < len {
        string.change(len - 1..len, |bytes| bits::set(bytes, offset, bit))?;
        string.entry.announce(BITS_SET);
    }
    cx.reply.flag(old);
    Ok(())
}

fn getbit(cx: &mut Context, args: Args) -> Outcome {
    let offset = bit_offset(args[2], 1, cx.db.config)?;
    let string = cx.db.read::<Str>(args[1])?;
    cx.reply.flag(string.is_some_and(|Str(bytes)| bits::get(bytes, offset)));
    Ok(())
}
