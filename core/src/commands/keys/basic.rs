//! Testing for keys and deleting them.

use crate::commands::spec::*;
use crate::commands::{Args, Context, Handler, Outcome};
use crate::keyspace::Db;

pub const ROWS: &[Row<Handler>] = &[
    command("del", -2, WRITE)
        .syntax("key...")
        .summary("Deletes keys, and returns how many there were.")
        .keys(1, -1, 1, RM | DELETE)
        .run(|cx, args| count_keys(cx, args, |db, key| db.delete(key))),
    command("unlink", -2, WRITE | FAST)
        .syntax("key...")
        .summary("Deletes keys, as DEL does.")
        .keys(1, -1, 1, RM | DELETE)
        .run(|cx, args| count_keys(cx, args, |db, key| db.delete(key))),
    command("exists", -2, READONLY | FAST)
        .syntax("key...")
        .summary("Counts the keys that exist.")
        .keys(1, -1, 1, RO)
        .run(|cx, args| count_keys(cx, args, |db, key| db.inspect(key).is_some())),
    command("touch", -2, READONLY | FAST)
        .syntax("key...")
        .summary("Marks keys as just used, and counts those that exist.")
        .keys(1, -1, 1, RO)
        .run(|cx, args| count_keys(cx, args, |db, key| db.read_record(key).is_some())),
    command("type", 2, READONLY | FAST)
        .syntax("key")
        .summary("Returns the type of a key.")
        .key(1, RO)
        .run(type_of),
];

fn count_keys(cx: &mut Context, args: Args, counts: impl Fn(&mut Db, &[u8]) -> bool) -> Outcome {
    cx.reply.count(args[1..].iter().filter(|key| counts(&mut cx.db, key)).count());
    Ok(())
}

fn type_of(cx: &mut Context, args: Args) -> Outcome {
    cx.reply.status(cx.db.inspect(args[1]).map_or("none", |record| record.value_type().name()));
    Ok(())
}
