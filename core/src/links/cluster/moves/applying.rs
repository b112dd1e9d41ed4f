//! Running the commands that a source sends, as writes of this node's own that nothing may refuse.

use super::Step;
use super::channel::Channel;
use crate::commands::Args;
use crate::commands::args::is_keyword;
use crate::commands::spec::WRITE;
use crate::engine::{Batch, ClientId, Command, Engine};
use crate::keyspace::slots::{SlotSet, key_slot};
use crate::links::quote;
use crate::resp::{Frame, Progress};

/// A step runs about this much of a channel's input, in about a millisecond.
const STEP_BYTES: usize = 256 << 10;
/// What a source may send that changes no data. No client sees the keys yet, so a transaction
/// needs no care.
const IDLE_COMMANDS: [&str; 7] =
    ["select", "ping", "multi", "exec", "pfcount", "publish", "spublish"];
/// They come ahead of the keys, and belong to no slot.
const DEFINING_COMMANDS: [&str; 3] = ["function|restore", "_ft._restoreifnx", "_ft.dictadd"];

/// Reads one channel.
#[derive(Default)]
pub struct Applier {
    /// Of the command that the input begins with.
    progress: Progress,
    pub applied_bytes: u64,
}

#[derive(PartialEq)]
pub enum Halt {
    /// No whole command is left.
    Dry,
    /// The step has been long enough.
    Rest,
    /// The source has said that it has sent all.
    End,
}

impl Applier {
    /// `last_word` is the option of CLUSTER SYNCSLOTS that ends this channel.
    pub fn step(
        &mut self,
        engine: &mut Engine,
        runner: ClientId,
        channel: &mut Channel,
        slots: &SlotSet,
        last_word: &str,
    ) -> Step<Halt> {
        let input = channel.input.pending();
        let (halt, used) = match self.progress.needs_more(input, engine.config.max_bulk_bytes()) {
            true => (Halt::Dry, 0),
            false => self.run(engine, runner, input, slots, last_word)?,
        };
        channel.input.consume(used);
        self.applied_bytes += used as u64;
        if halt == Halt::Dry {
            channel.require_open()?;
        }
        Ok(halt)
    }

    fn run(
        &mut self,
        engine: &mut Engine,
        runner: ClientId,
        input: &[u8],
        slots: &SlotSet,
        last_word: &str,
    ) -> Step<(Halt, usize)> {
        let (mut batch, mut used) = (Batch::new(), 0);
        self.progress = Progress::default();
        while used < STEP_BYTES {
            let ending = batch.parse(engine, runner, input, used);
            for at in 0..batch.len() {
                let request = batch.take(at, engine, runner);
                let (args, command) = (request.args, request.command);
                let command = command.filter(|command| command.spec.accepts(args.len()));
                let command = command.ok_or_else(|| refusal(args))?;
                used = request.end_byte;
                if command.name() != "cluster|syncslots" {
                    apply(engine, runner, command, args, slots)?;
                } else if is_keyword(args[2], last_word) {
                    return Ok((Halt::End, used));
                }
            }
            match ending {
                Ok(Frame::Array { .. }) => {}
                Ok(Frame::Inline { len, words }) if words.is_empty() => used += len,
                Ok(Frame::Incomplete(progress)) => {
                    self.progress = progress;
                    return Ok((Halt::Dry, used));
                }
                Ok(Frame::Inline { len, .. }) => return Err(unreadable(&input[used..][..len])),
                Err(error) => return Err(unreadable(&error.message())),
            }
        }
        Ok((Halt::Rest, used))
    }
}

fn apply(
    engine: &mut Engine,
    runner: ClientId,
    command: &'static Command,
    args: Args,
    slots: &SlotSet,
) -> Step {
    let (mut has_keys, mut is_within) = (false, true);
    command.for_each_key(args, |key| {
        has_keys = true;
        is_within &= slots.contains(key_slot(key));
    });
    // A digest's merge is logged as the read that causes it.
    let is_write = command.spec.flags & WRITE != 0 || command.name() == "tdigest.cdf";
    let is_moved_write = is_write && has_keys && is_within;
    if !is_moved_write && !DEFINING_COMMANDS.contains(&command.name()) {
        return if IDLE_COMMANDS.contains(&command.name()) { Ok(()) } else { Err(refusal(args)) };
    }
    let outcome = engine.run_unanswered(runner, command, args);
    engine.end_followed_unit(runner);
    outcome.map_err(|error| {
        format!("The source's '{}' command fails here: {}", command.name(), quote(error.text()))
    })
}

fn refusal(args: Args) -> String {
    format!("Ruddle cannot take the source's '{}' command", quote(args.first().unwrap_or(&&[][..])))
}

fn unreadable(cause: &[u8]) -> String {
    format!("What the source sends cannot be read: {}", quote(cause))
}
