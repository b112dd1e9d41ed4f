//! SLOWLOG: the latest commands that took too long.

use crate::commands::args::to_usize;
use crate::commands::spec::*;
use crate::commands::{Args, Error, Outcome};
use crate::engine::{Builtin, ClientId, Engine, help};
use crate::text::parse_int;

const FLAGS: u32 = ADMIN | LOADING | STALE;
const DEFAULT_COUNT: usize = 10;

pub const ROWS: &[Row<Builtin>] = &[
    command("slowlog|get", -2, FLAGS)
        .syntax("[count:int]")
        .summary("Returns the latest slow commands: ten, or `count`, or with -1 all.")
        .run(get),
    command("slowlog|len", 2, FLAGS).summary("Counts the entries of the slow log.").run(len),
    command("slowlog|reset", 2, FLAGS).summary("Empties the slow log.").run(reset),
    help::row("slowlog|help"),
];

impl Engine {
    /// An empty answer from a host that times nothing would say that nothing was slow.
    pub(super) fn require_stopwatch(&self) -> Outcome {
        // A script runs without the stopwatch.
        let is_timed = self.host.stopwatch.is_some() || self.script.caller.is_some();
        is_timed
            .then_some(())
            .ok_or(Error::fixed("ERR an embedded database does not time commands"))
    }
}

fn get(engine: &mut Engine, id: ClientId, args: Args) -> Outcome {
    let count = match args[2..] {
        [] => DEFAULT_COUNT,
        [count] => match parse_int(count) {
            Some(-1) => usize::MAX,
            Some(count @ 0..) => to_usize(count),
            _ => return Err(Error::fixed("ERR count should be greater than or equal to -1")),
        },
        _ => return Err(Error::subcommand_syntax(args)),
    };
    engine.require_stopwatch()?;
    let (reply, entries) =
        (&mut engine.clients[id].reply, engine.slow_log.entries.iter().take(count));
    reply.array(entries.len());
    for entry in entries {
        reply.array(6);
        for number in [entry.number, entry.unix_seconds, entry.elapsed_us] {
            reply.int(number as i64);
        }
        reply.bulk_array(entry.words.iter());
        reply.bulk(&entry.address);
        reply.bulk(&entry.client_name);
    }
    Ok(())
}

fn len(engine: &mut Engine, id: ClientId, _: Args) -> Outcome {
    engine.require_stopwatch()?;
    engine.clients[id].reply.count(engine.slow_log.entries.len());
    Ok(())
}

fn reset(engine: &mut Engine, id: ClientId, _: Args) -> Outcome {
    engine.slow_log.entries.clear();
    engine.clients[id].reply.ok();
    Ok(())
}
