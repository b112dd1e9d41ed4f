//! Running a primary's stream.
//!
//! The offset moves a unit at a time: one command, or a transaction once its EXEC has come. So
//! wherever the link is cut, the data is exactly that of the offset.

use super::acknowledging::Acks;
use super::{Failure, quote};
use crate::commands::args::is_keyword;
use crate::commands::spec::WRITE;
use crate::commands::{Args, OwnedArgs};
use crate::engine::{Batch, ClientId, Command, Engine};
use crate::links::replication::Replication;
use crate::resp::{Frame, Progress};

/// What a primary sends besides writes. Redis 6 may send scripts as they came.
const OTHER_COMMANDS: [&str; 11] = [
    "select",
    "publish",
    "spublish",
    "pfcount",
    "tdigest.cdf",
    "eval",
    "evalsha",
    "script|load",
    "script|flush",
    "cluster|setslot",
    "cluster|syncslots",
];
/// In errors that no local write can have caused.
const INABILITIES: [&str; 5] =
    ["syntax error", "not supported", "DB index", "DUMP payload", "Bad data format"];
/// An input buffer that has grown past this shrinks once it is empty.
const MAX_IDLE_CAPACITY: usize = 1 << 20;

#[derive(Default)]
pub struct Stream {
    /// An unfinished transaction, whose bytes are the first `parsed` of the input.
    transaction: Option<Vec<(&'static Command, OwnedArgs)>>,
    parsed: usize,
    /// Of the request after those.
    progress: Progress,
}

impl Replication {
    /// Runs the whole units in `input`, takes them from it, and passes them on.
    pub(super) fn apply(
        &mut self,
        engine: &mut Engine,
        link: ClientId,
        stream: &mut Stream,
        acks: &mut Acks,
        input: &mut Vec<u8>,
    ) -> Result<(), Failure> {
        if stream.progress.needs_more(&input[stream.parsed..], engine.config.max_bulk_bytes()) {
            return Ok(());
        }
        let len = stream.run(engine, link, acks, input)?;
        if len > 0 {
            self.history.db = engine.clients[link].db;
            self.pass_on(engine, &input[..len]);
            acks.note(engine, self.history.offset());
            input.drain(..len);
            stream.parsed -= len;
        }
        if input.is_empty() {
            input.shrink_to(MAX_IDLE_CAPACITY);
        }
        Ok(())
    }
}

impl Stream {
    /// Returns the length of the units that it ran.
    fn run(
        &mut self,
        engine: &mut Engine,
        link: ClientId,
        acks: &mut Acks,
        input: &[u8],
    ) -> Result<usize, Failure> {
        let (mut batch, mut done) = (Batch::new(), 0);
        loop {
            let ending = batch.parse(engine, link, input, self.parsed);
            for at in 0..batch.len() {
                let request = batch.take(at, engine, link);
                self.take(engine, link, acks, request.command, request.args)?;
                self.parsed = request.end_byte;
                if self.transaction.is_none() {
                    done = self.parsed;
                }
            }
            let cause = match ending {
                Ok(Frame::Array { .. }) => continue,
                Ok(Frame::Inline { len, words }) if words.is_empty() => {
                    self.parsed += len;
                    continue;
                }
                Ok(Frame::Incomplete(progress)) => {
                    self.progress = progress;
                    return Ok(done);
                }
                Ok(Frame::Inline { len, .. }) => quote(&input[self.parsed..][..len]),
                Err(error) => quote(&error.message()),
            };
            return Err(Failure::Lasting(format!("its stream cannot be read: {cause}")));
        }
    }

    #[inline]
    fn take(
        &mut self,
        engine: &mut Engine,
        link: ClientId,
        acks: &mut Acks,
        command: Option<&'static Command>,
        args: Args,
    ) -> Result<(), Failure> {
        let Some(command) = command.filter(|command| command.spec.accepts(args.len())) else {
            return if args.is_empty() { Ok(()) } else { Err(unknown(args)) };
        };
        if command.spec.flags & WRITE == 0 && !OTHER_COMMANDS.contains(&command.name()) {
            return self.steer(engine, link, acks, command, args);
        }
        match &mut self.transaction {
            Some(queue) => queue.push((command, OwnedArgs::new(args))),
            None => {
                let outcome = run(engine, link, command, args);
                engine.end_followed_unit(link);
                outcome?;
            }
        }
        Ok(())
    }

    /// For the commands that are about the stream itself.
    fn steer(
        &mut self,
        engine: &mut Engine,
        link: ClientId,
        acks: &mut Acks,
        command: &Command,
        args: Args,
    ) -> Result<(), Failure> {
        match (command.name(), &self.transaction) {
            ("ping", _) => {}
            ("replconf", _) => {
                acks.are_wanted |= args.get(1).is_some_and(|option| is_keyword(option, "GETACK"));
            }
            ("multi", None) => self.transaction = Some(Vec::new()),
            ("exec", Some(_)) => {
                let mut queue = self.transaction.take().into_iter().flatten();
                let outcome = queue
                    .try_for_each(|(command, args)| run(engine, link, command, &args.slices()));
                engine.end_followed_unit(link);
                outcome?;
            }
            _ => return Err(unknown(args)),
        }
        Ok(())
    }
}

/// A primary sends only what has succeeded, so an error means that the data would now differ.
#[inline]
fn run(
    engine: &mut Engine,
    link: ClientId,
    command: &'static Command,
    args: Args,
) -> Result<(), Failure> {
    let Err(error) = engine.follow_command(link, command, args) else { return Ok(()) };
    let cause = format!("its '{}' command fails here: {}", command.name(), quote(error.text()));
    // The owner of a writable replica has chosen to let it differ.
    let is_beyond_us = INABILITIES.iter().any(|text| cause.contains(text));
    if !engine.config.replication.is_read_only && !is_beyond_us {
        log::warn!("A write of the primary's is skipped, since {cause}");
        return Ok(());
    }
    Err(Failure::Lasting(cause))
}

#[cold]
fn unknown(args: Args) -> Failure {
    Failure::Lasting(format!("Ruddle cannot run its '{}' command", quote(args[0])))
}
