//! Counting, emptying and exchanging databases.

use crate::commands::args::{int32, is_keyword};
use crate::commands::spec::*;
use crate::commands::{Args, Context, Error, Handler, Outcome};
use crate::config::Config;

pub const ROWS: &[Row<Handler>] = &[
    command("dbsize", 1, READONLY | FAST).summary("Counts the keys in the database.").run(dbsize),
    command("flushdb", -1, WRITE)
        .syntax("[ASYNC|SYNC]")
        .summary("Deletes every key in the database.")
        .categories(acl::KEYSPACE | acl::DANGEROUS)
        .run(|cx, args| flush(cx, args, cx.db.index()..cx.db.index() + 1)),
    command("flushall", -1, WRITE)
        .syntax("[ASYNC|SYNC]")
        .summary("Deletes every key in every database.")
        .categories(acl::KEYSPACE | acl::DANGEROUS)
        .run(|cx, args| flush(cx, args, 0..cx.db.config.databases)),
    command("swapdb", 3, WRITE | FAST)
        .syntax("db1:int db2:int")
        .summary("Exchanges the contents of two databases.")
        .categories(acl::KEYSPACE | acl::DANGEROUS)
        .run(swapdb),
];

pub fn database_index(argument: &[u8], config: &Config) -> Outcome<usize> {
    existing_index(int32(argument)?, config)
}

fn existing_index(index: i32, config: &Config) -> Outcome<usize> {
    let index = usize::try_from(index).ok().filter(|&index| index < config.databases);
    index.ok_or(Error::fixed("ERR DB index is out of range"))
}

fn dbsize(cx: &mut Context, _: Args) -> Outcome {
    cx.reply.count(cx.db.visible_len());
    Ok(())
}

fn flush(cx: &mut Context, args: Args, databases: std::ops::Range<usize>) -> Outcome {
    let is_lazy = match args {
        [_] => cx.db.config.memory.flushes_lazily,
        [_, mode] if is_keyword(mode, "SYNC") => false,
        [_, mode] if is_keyword(mode, "ASYNC") => true,
        _ => return Err(Error::SYNTAX),
    };
    databases.for_each(|index| cx.db.other(index).flush());
    if !is_lazy {
        cx.db.free_garbage();
    }
    cx.reply.ok();
    Ok(())
}

fn swapdb(cx: &mut Context, args: Args) -> Outcome {
    if cx.db.config.is_cluster_node() {
        return Err(Error::fixed("ERR SWAPDB is not allowed in cluster mode"));
    }
    let first = int32(args[1]).map_err(|_| Error::fixed("ERR invalid first DB index"))?;
    let second = int32(args[2]).map_err(|_| Error::fixed("ERR invalid second DB index"))?;
    let config = cx.db.config;
    let (first, second) = (existing_index(first, config)?, existing_index(second, config)?);
    cx.db.other(first).swap_with(second);
    cx.reply.ok();
    Ok(())
}
