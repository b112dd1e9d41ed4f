//! SLOWLOG: the latest commands that took too long.

use std::collections::VecDeque;

use super::{Builtin, help};
use crate::commands::args::to_usize;
use crate::commands::spec::*;
use crate::commands::{Args, Error, Outcome};
use crate::engine::redaction::redacted;
use crate::engine::{ClientId, Command, Engine};
use crate::text::parse_int;

const FLAGS: u32 = ADMIN | LOADING | STALE;
const MAX_WORDS: usize = 32;
const MAX_WORD_BYTES: usize = 128;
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

struct Entry {
    number: u64,
    unix_seconds: u64,
    elapsed_us: u64,
    words: Vec<Vec<u8>>,
    address: String,
    client_name: String,
}

#[derive(Default)]
pub struct SlowLog {
    /// The newest is first.
    entries: VecDeque<Entry>,
    next_number: u64,
}

impl Engine {
    /// `others` is how many commands just before this one were timed together with it.
    #[cold]
    pub(in crate::engine) fn log_slow(
        &mut self,
        id: ClientId,
        command: &Command,
        args: Args,
        elapsed_us: u64,
        others: usize,
    ) {
        let shown = redacted(command, args);
        let kept = if shown.len() > MAX_WORDS { MAX_WORDS - 1 } else { shown.len() };
        let mut words: Vec<_> = shown[..kept].iter().map(|word| shorten(word)).collect();
        if kept < shown.len() {
            words.push(format!("... ({} more arguments)", shown.len() - kept).into_bytes());
        }
        if others > 0 {
            words.push(format!("... (timed with the {others} before it)").into_bytes());
        }
        let (client, log) = (&self.clients[id], &mut self.slow_log);
        log.entries.push_front(Entry {
            number: log.next_number,
            unix_seconds: self.now.unix_ms() / 1000,
            elapsed_us,
            words,
            address: client.peer.address.clone(),
            client_name: client.name.clone(),
        });
        log.next_number += 1;
        log.entries.truncate(self.config.clients.slowlog_max_len);
    }

    /// An empty answer from a host that times nothing would say that nothing was slow.
    pub(super) fn require_stopwatch(&self) -> Outcome {
        // A script runs without the stopwatch.
        let is_timed = self.host.stopwatch.is_some() || self.scripts.caller.is_some();
        is_timed
            .then_some(())
            .ok_or(Error::fixed("ERR an embedded database does not time commands"))
    }
}

fn shorten(word: &[u8]) -> Vec<u8> {
    match word.split_at_checked(MAX_WORD_BYTES) {
        Some((kept, rest @ [_, ..])) => {
            [kept, format!("... ({} more bytes)", rest.len()).as_bytes()].concat()
        }
        _ => word.to_vec(),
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
