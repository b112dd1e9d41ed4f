//! Taking a primary's snapshot. It is loaded as it arrives, beside the data that is being served,
//! and takes the place of that only when it is whole.

use super::handshake::{take_line, unexpected};
use super::{Failure, quote};
use crate::engine::{AddField, Engine};
use crate::formats::rdb::read::{Cause, Expired, LoadError, Loader};
use crate::keyspace::Keyspace;
use crate::links::replication::history::{History, parse_id, parse_offset, selected_db};

pub struct Download {
    /// The place in the stream that the snapshot shows.
    id: String,
    offset: u64,
    /// `None` until its first line has come.
    framing: Option<Framing>,
    loader: Loader,
    has_loaded: bool,
    received: u64,
    data: Keyspace,
}

enum Framing {
    Length(u64),
    EndMark(String),
}

fn refuse(error: LoadError) -> Failure {
    let text = format!("its snapshot cannot be loaded: {}", quote(error.to_string().as_bytes()));
    match error.cause {
        Cause::Unsupported(_) | Cause::NoSuchDatabase(_) => Failure::Lasting(text),
        _ => Failure::Passing(text),
    }
}

fn misframed() -> Failure {
    Failure::Passing("its snapshot does not end where it said".into())
}

impl Download {
    pub fn new(engine: &mut Engine, id: String, offset: u64) -> Box<Self> {
        let (loader, data) = (Loader::new(Expired::Keep), engine.keyspace.blank());
        Box::new(Self { id, offset, framing: None, loader, has_loaded: false, received: 0, data })
    }

    /// Takes what is its own from `input`, and says whether that was all of it.
    pub fn read(&mut self, engine: &Engine, input: &mut Vec<u8>) -> Result<bool, Failure> {
        let framing = match &mut self.framing {
            Some(framing) => framing,
            unknown => match take_line(input)? {
                Some(line) => {
                    unknown.insert(parse_framing(&line).ok_or_else(|| unexpected(&line))?)
                }
                None => return Ok(false),
            },
        };
        if !self.has_loaded {
            let left = match framing {
                Framing::Length(len) => usize::try_from(*len - self.received).unwrap_or(usize::MAX),
                Framing::EndMark(_) => usize::MAX,
            };
            let piece = &input[..input.len().min(left)];
            let rest = self.loader.feed(piece, &mut self.data, &engine.config).map_err(refuse)?;
            let used = piece.len() - rest.map_or(0, <[u8]>::len);
            self.has_loaded = rest.is_some();
            self.received += used as u64;
            input.drain(..used);
        }
        match framing {
            Framing::Length(len) if self.has_loaded == (*len == self.received) => {
                Ok(self.has_loaded)
            }
            Framing::EndMark(mark) if !self.has_loaded || input.len() < mark.len() => Ok(false),
            Framing::EndMark(mark) if input.starts_with(mark.as_bytes()) => {
                input.drain(..mark.len());
                Ok(true)
            }
            _ => Err(misframed()),
        }
    }

    pub fn install(self, engine: &mut Engine, history: &mut History) -> Result<(), Failure> {
        let summary = self.loader.finish().map_err(refuse)?;
        let db = selected_db(&summary.aux).unwrap_or(0);
        if db >= engine.config.databases {
            let cause = Cause::NoSuchDatabase(db as u64);
            return Err(refuse(LoadError { offset: 0, cause }));
        }
        let unreadable = |cause| refuse(LoadError { offset: 0, cause });
        let install = engine.read_records(&summary).map_err(unreadable)?;
        engine.replace_data(self.data, &summary.libraries).map_err(|error| {
            Failure::Lasting(format!("a function library fails: {}", quote(error.text())))
        })?;
        install(engine, &summary.aux);
        engine.tell_parts_of_full_sync(&summary.aux);
        log::info!("Loaded {} keys from the primary", summary.keys_loaded);
        history.restart(self.id, self.offset, db);
        Ok(())
    }

    pub fn report(&self, add: AddField) {
        if let Some(Framing::Length(len)) = self.framing {
            add("master_sync_total_bytes", &len);
            add("master_sync_left_bytes", &(len - self.received));
        }
        add("master_sync_read_bytes", &self.received);
    }
}

fn parse_framing(line: &[u8]) -> Option<Framing> {
    match line.strip_prefix(b"$EOF:") {
        Some(mark) => Some(Framing::EndMark(parse_id(mark)?.into())),
        None => Some(Framing::Length(parse_offset(line.strip_prefix(b"$")?)?)),
    }
}
