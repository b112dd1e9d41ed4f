//! Serializing a value, for RESTORE here or in Redis.

use super::spec::*;
use super::{Args, Context, Outcome, Rows};
use crate::formats::rdb::write::payload;

pub const ROWS: Rows = &[&[command("dump", 2, READONLY)
    .syntax("key")
    .summary("Returns a key's value in the form that RESTORE takes.")
    .key(1, RO | ACCESS)
    .run(dump)]];

fn dump(cx: &mut Context, args: Args) -> Outcome {
    let compress = cx.db.config.storage.compresses;
    match cx.db.read_record(args[1]) {
        Some(record) => cx.reply.bulk(payload(record, compress)),
        None => cx.reply.null(),
    }
    Ok(())
}
