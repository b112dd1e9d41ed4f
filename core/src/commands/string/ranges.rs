//! Reading and writing parts of a string.

use crate::commands::args::{index_range, int, to_usize};
use crate::commands::spec::*;
use crate::commands::{Args, Context, Error, Handler, Outcome};
use crate::config::EventClass;
use crate::keyspace::values::string::{Outgoing, StrMut};

pub const ROWS: &[Row<Handler>] = &[
    command("append", 3, WRITE | DENY_OOM | FAST)
        .syntax("key value")
        .summary("Adds to the end of a string, and returns its new length.")
        .key(1, RW | INSERT)
        .run(append),
    command("setrange", 4, WRITE | DENY_OOM)
        .syntax("key offset:int value")
        .summary("Overwrites part of a string, padding it with zero bytes to reach the offset.")
        .key(1, RW | UPDATE)
        .run(setrange),
    command("getrange", 4, READONLY)
        .syntax("key start:int end:int")
        .summary("Returns part of a string.")
        .key(1, RO | ACCESS)
        .run(getrange),
    command("substr", 4, READONLY)
        .syntax("key start:int end:int")
        .summary("The old name of GETRANGE.")
        .key(1, RO | ACCESS)
        .run(getrange),
];

fn write_at(string: &mut StrMut, offset: usize, part: &[u8]) -> Outcome {
    let max_len = string.entry.config().max_bulk_bytes();
    let end = offset.checked_add(part.len()).filter(|&end| end <= max_len);
    let end = end.ok_or(Error::STRING_TOO_LONG)?;
    Ok(string.change(offset..end, |bytes| bytes[offset..end].copy_from_slice(part))?)
}

fn append(cx: &mut Context, args: Args) -> Outcome {
    let mut string = cx.db.edit_or_create::<StrMut>(args[1])?;
    let len = string.get().len();
    if string.entry.is_new() {
        string.set(args[2]);
    } else {
        write_at(&mut string, len, args[2])?;
    }
    string.entry.announce((EventClass::String, "append"));
    cx.reply.count(string.get().len());
    Ok(())
}

fn setrange(cx: &mut Context, args: Args) -> Outcome {
    let offset = int(args[2])?;
    if offset < 0 {
        return Err(Error::fixed("ERR offset is out of range"));
    }
    let mut string = cx.db.edit_or_create::<StrMut>(args[1])?;
    if !args[3].is_empty() {
        write_at(&mut string, to_usize(offset), args[3])?;
        string.entry.announce((EventClass::String, "setrange"));
    }
    cx.reply.count(string.get().len());
    Ok(())
}

fn getrange(cx: &mut Context, args: Args) -> Outcome {
    let (start, end) = (int(args[2])?, int(args[3])?);
    let value = cx.db.read_to_send(args[1], cx.reply.gathers)?.unwrap_or(Outgoing::Borrowed(&[]));
    // Unlike a list's range, one that ends before the string begins still has the first byte.
    let is_backwards = start < 0 && end < start;
    let range = index_range(start, end.max(-(value.len() as i64)), value.len());
    value.send_part(if is_backwards { 0..0 } else { range }, cx.reply);
    Ok(())
}
