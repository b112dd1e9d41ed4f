//! Loading one file, a piece at each turn of the host's loop: an RDB, commands, or one and then the
//! other. Nothing is served meanwhile, so what is loaded before damage is found is never seen.

use std::mem;

use memchr::memmem;

use super::job::{Action, Continue, Plan, read, work};
use super::step::StorageError;
use super::step::StorageErrorKind::{Damaged, Unsupported};
use super::{Fallible, STORAGE};
use crate::commands::Args;
use crate::commands::spec::{ADMIN, PUBSUB};
use crate::engine::stats::Stats;
use crate::engine::{ClientId, Engine, Peer};
use crate::formats::log::{CHECKSUM_PREFIX, Commands, Damage, Ending, Scanner};
use crate::formats::rdb::read::{Cause, Expired, LoadError, Loader};

const PIECE_BYTES: usize = 512 << 10;
const RESTORE_IT: &str = "Put a backup in its place, or move it away to start without its data";
const FIX_IT: &str = "Put a backup in its place, or run `ruddle-server --check PATH --fix` on the \
                      log's manifest, or its only file, to keep what comes before the damage";
/// How a command says that this engine cannot hold what the log's writer did. Other errors are
/// what an edit can cause, as when a rescued key meets a later command for another type.
const FATAL_REPLIES: &[&str] = &[
    "-ERR syntax error",
    "-ERR DB index is out of range",
    "-ERR DUMP payload",
    "-ERR Bad data format",
    "-ERR string exceeds",
    "-ERR Protocol error",
    "-ERR Error compiling function",
    "-ERR Error registering functions",
    "-OOM ",
];

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Snapshot,
    /// The snapshot that DEBUG RELOAD has just saved.
    Reloaded,
    /// A base, or an increment that others follow. It was whole before they were begun.
    InLog,
    /// It may have been cut short by a crash.
    LastOfLog,
}

pub struct Source {
    pub file: String,
    pub role: Role,
}

pub struct Loaded {
    pub file: String,
    pub len: u64,
    /// Short of `len` if a torn tail was dropped.
    pub ending: Ending,
}

/// What has been loaded so far.
#[derive(Default)]
pub struct Tally {
    pub has_begun: bool,
    pub total_bytes: u64,
    pub bytes: u64,
    pub keys: u64,
    pub expired_keys: u64,
    pub commands: u64,
    /// The aux fields of a snapshot that was loaded by itself, or those of a log's closing note.
    pub fields: Vec<(Vec<u8>, Vec<u8>)>,
    failed_commands: u64,
    /// After damage to commands, the length to which their file could be cut.
    pub sound_len: Option<u64>,
    /// The client that runs the commands of the current file.
    client: Option<ClientId>,
}

enum Reader {
    Rdb(Box<Loader>),
    Commands(Box<Replay>),
}

struct Replay {
    scanner: Scanner,
    /// Bytes that have been read, but are not yet known to be whole records.
    rest: Vec<u8>,
    /// They are scanned again when they have doubled, which keeps a huge command linear.
    rescan_len: usize,
    /// The file has a checksum line, which only Ruddle writes.
    is_sealed: bool,
}

impl Reader {
    fn commands_from(offset: u64, is_sealed: bool) -> Self {
        let scanner = Scanner::new(offset);
        Self::Commands(Replay { scanner, rest: Vec::new(), rescan_len: 0, is_sealed }.into())
    }
}

fn has_seal(piece: &[u8]) -> bool {
    memmem::find(piece, CHECKSUM_PREFIX).is_some()
}

impl Source {
    pub fn load(self, next: impl Continue<Loaded>) -> Action {
        self.load_from(0, None, next)
    }

    fn load_from(self, offset: u64, reader: Option<Reader>, next: impl Continue<Loaded>) -> Action {
        read(&self.file.clone(), offset, PIECE_BYTES, move |_: &mut Engine, piece: Vec<u8>| {
            Ok(vec![work(move |engine| {
                let (len, is_last) = (offset + piece.len() as u64, piece.len() < PIECE_BYTES);
                engine.parts[STORAGE].loaded.has_begun = true;
                let is_first = reader.is_none();
                let mut reader = reader.unwrap_or_else(|| self.reader_for(&piece));
                if is_first && !is_last && matches!(&reader, Reader::Commands(it) if !it.is_sealed)
                {
                    return Ok(vec![self.load_after_search(len, next)]);
                }
                engine.parts[STORAGE].loaded.bytes += piece.len() as u64;
                match self.feed(engine, &mut reader, &piece, len, is_last)? {
                    Some(ending) => next(engine, Loaded { file: self.file, len, ending }),
                    None => Ok(vec![self.load_from(len, Some(reader), next)]),
                }
            })])
        })
    }

    /// Looks for a checksum line beyond `end`, since a first batch can be of any length.
    fn load_after_search(self, end: u64, next: impl Continue<Loaded>) -> Action {
        let offset = end - CHECKSUM_PREFIX.len() as u64;
        read(&self.file.clone(), offset, PIECE_BYTES, move |_: &mut Engine, piece: Vec<u8>| {
            Ok(vec![match has_seal(&piece) {
                false if piece.len() == PIECE_BYTES => {
                    self.load_after_search(offset + PIECE_BYTES as u64, next)
                }
                is_sealed => self.load_from(0, Some(Reader::commands_from(0, is_sealed)), next),
            }])
        })
    }

    fn is_only_rdb(&self) -> bool {
        matches!(self.role, Role::Snapshot | Role::Reloaded) || self.file.ends_with(".rdb")
    }

    fn reader_for(&self, head: &[u8]) -> Reader {
        let expired = if self.role == Role::Snapshot { Expired::Drop } else { Expired::Keep };
        if self.is_only_rdb() || head.starts_with(b"REDIS") || head.starts_with(b"VALKEY") {
            Reader::Rdb(Loader::new(expired).into())
        } else {
            Reader::commands_from(0, has_seal(head))
        }
    }

    /// Takes the piece that ends at offset `len`. Returns the file's ending once that is reached.
    fn feed(
        &self,
        engine: &mut Engine,
        reader: &mut Reader,
        mut piece: &[u8],
        len: u64,
        is_last: bool,
    ) -> Fallible<Option<Ending>> {
        if let Reader::Rdb(loader) = reader {
            let rest = loader.feed(piece, &mut engine.keyspace, &engine.config);
            piece = match rest.map_err(|error| self.refuse_rdb(error))? {
                None if !is_last => return Ok(None),
                rest => rest.unwrap_or_default(),
            };
            let commands = Reader::commands_from(len - piece.len() as u64, false);
            if let Reader::Rdb(loader) = mem::replace(reader, commands) {
                self.end_rdb(engine, *loader)?;
            }
        }
        if self.is_only_rdb() && !piece.is_empty() {
            let (offset, cause) =
                (len - piece.len() as u64, Cause::Damaged("more follows its end"));
            return Err(self.refuse_rdb(LoadError { offset, cause }));
        }
        let Reader::Commands(replay) = reader else { return Ok(None) };
        replay.rest.extend_from_slice(piece);
        if is_last || replay.rest.len() >= replay.rescan_len {
            let mut commands = Commands::default();
            let scanned = replay.scanner.scan(&replay.rest, &mut commands);
            let used = scanned.map_err(|damage| self.refuse_log(engine, damage))?;
            engine.keyspace.is_replaying_ruddle = replay.is_sealed;
            let outcome = self.replay(engine, &commands);
            engine.keyspace.is_replaying_ruddle = false;
            outcome?;
            replay.rest.drain(..used);
            replay.rescan_len = 2 * replay.rest.len();
        }
        is_last.then(|| self.end_commands(engine, replay, len)).transpose()
    }

    fn end_rdb(&self, engine: &mut Engine, loader: Loader) -> Fallible {
        let summary = loader.finish().map_err(|error| self.refuse_rdb(error))?;
        engine.parts[STORAGE].loaded.keys += summary.keys_loaded;
        engine.parts[STORAGE].loaded.expired_keys += summary.keys_expired;
        let install = engine.read_records(&summary).map_err(|cause| {
            let kind = if matches!(cause, Cause::Damaged(_)) { Damaged } else { Unsupported };
            StorageError::new(kind, &self.file, cause.to_string())
        })?;
        install(engine, &summary.aux);
        if self.role == Role::Snapshot {
            engine.parts[STORAGE].loaded.fields = summary.aux;
        }
        summary.libraries.iter().try_for_each(|source| {
            engine.load_libraries(&[source], false).map_err(|error| {
                let cause = format!("a function library fails: {}", error.text().escape_ascii());
                StorageError::new(Unsupported, &self.file, cause)
            })
        })
    }

    fn replay(&self, engine: &mut Engine, commands: &Commands) -> Fallible {
        // These commands are not the clients', and stay out of their counters.
        let stats = mem::replace(&mut engine.stats, Stats::new(engine.table));
        let outcome = commands.iter().try_for_each(|(offset, args)| {
            let refuse = |cause| StorageError::new(Unsupported, &self.file, cause).at(offset);
            engine.replay_command(args).map_err(refuse)
        });
        engine.stats = stats;
        outcome
    }

    fn end_commands(&self, engine: &mut Engine, replay: &Replay, len: u64) -> Fallible<Ending> {
        // An unfinished transaction goes with its client.
        engine.parts[STORAGE].loaded.client.take().into_iter().for_each(|id| engine.disconnect(id));
        let ending = replay.scanner.finish(&replay.rest);
        let ending = ending.map_err(|damage| self.refuse_log(engine, damage))?;
        if ending.len < len && self.role != Role::LastOfLog {
            let cause = "it is cut short here, which no crash can have done";
            let damage = Damage { offset: ending.len, cause, sound_len: ending.len };
            return Err(self.refuse_log(engine, damage));
        } else if ending.len < len {
            engine.parts[STORAGE].warn(format!(
                "'{}' has a torn tail: dropped {} bytes from offset {}, which are zeros or an \
                 unfinished command or transaction",
                self.file.escape_debug(),
                len - ending.len,
                ending.len
            ));
        }
        let loaded = &mut engine.parts[STORAGE].loaded;
        if let Some(note) = &replay.scanner.note
            && self.role == Role::LastOfLog
            && note.log_len == loaded.bytes
        {
            loaded.fields.clone_from(&note.fields);
        }
        Ok(ending)
    }

    fn refuse_rdb(&self, LoadError { offset, cause }: LoadError) -> StorageError {
        match cause {
            Cause::Unsupported(_) | Cause::NoSuchDatabase(_) => {
                StorageError::new(Unsupported, &self.file, cause).at(offset)
            }
            _ => StorageError::new(Damaged, &self.file, cause).at(offset).advising(RESTORE_IT),
        }
    }

    fn refuse_log(&self, engine: &mut Engine, damage: Damage) -> StorageError {
        engine.parts[STORAGE].loaded.sound_len = Some(damage.sound_len);
        StorageError::new(Damaged, &self.file, damage.cause).at(damage.offset).advising(FIX_IT)
    }
}

pub fn load_in_order(sources: Vec<Source>, next: impl Continue<Vec<Loaded>>) -> Action {
    fn rest(
        mut left: Vec<Source>,
        mut done: Vec<Loaded>,
        next: impl Continue<Vec<Loaded>>,
    ) -> Action {
        let Some(source) = left.pop() else { return work(|engine| next(engine, done)) };
        source.load(|_: &mut Engine, loaded| {
            done.push(loaded);
            Ok::<Plan, _>(vec![rest(left, done, next)])
        })
    }
    rest(sources.into_iter().rev().collect(), Vec::new(), next)
}

impl Engine {
    /// An error says why loading cannot go on.
    fn replay_command(&mut self, args: Args) -> Result<(), String> {
        let name = || args[0][..args[0].len().min(64)].escape_ascii();
        let command = self.table.resolve(args).filter(|command| command.spec.accepts(args.len()));
        let Some(command) = command.filter(|command| command.spec.flags & (ADMIN | PUBSUB) == 0)
        else {
            return Err(format!("Ruddle cannot replay this '{}' command", name()));
        };
        let id = match self.parts[STORAGE].loaded.client {
            Some(id) => id,
            None => self.connect(Peer::replay()),
        };
        self.parts[STORAGE].loaded.client = Some(id);
        if self.is_closing(id) {
            return Err("the client that replays it was closed".into());
        }
        self.execute(id, Some(command), args);
        self.parts[STORAGE].loaded.commands += 1;
        let reply = &mut self.clients[id].reply;
        if !self.stats.errors.is_empty() {
            self.stats.errors.clear();
            self.parts[STORAGE].loaded.failed_commands += 1;
            let find = |fatal: &&str| memmem::find(reply.pending(), fatal.as_bytes());
            if let Some(start) = FATAL_REPLIES.iter().find_map(find) {
                let text = reply.pending()[start + 1..].split(|&byte| byte == b'\r').next();
                return Err(format!("'{}' fails: {}", name(), text.unwrap_or(&[]).escape_ascii()));
            }
        }
        reply.consume(usize::MAX);
        Ok(())
    }

    pub(super) fn report_loading(&mut self) {
        let Tally { has_begun, keys, commands, failed_commands, .. } = self.parts[STORAGE].loaded;
        if has_begun {
            self.parts[STORAGE]
                .inform(format!("Loaded {keys} keys, and {commands} commands after them"));
        }
        if failed_commands > 0 {
            self.parts[STORAGE]
                .warn(format!("{failed_commands} of the log's commands gave an error"));
        }
    }
}
