//! Reading RDB: files through a [`Loader`], and DUMP's payloads through [`payload`].
//!
//! Reading goes in steps, of one record or of one element of a collection. A step reads all of its
//! bytes before it changes anything, so one that runs out of them is simply taken again when more
//! have come. No count is believed: a value grows as its elements arrive, and is built by our own
//! structures' rules rather than adopted in the file's layout.

mod cells;
mod collections;
mod error;
mod extension;
mod file;
mod input;
mod lzf;
pub mod payload;
mod record;
mod stream;
mod template;
#[cfg(test)]
mod tests;
mod value;

use std::mem;

pub use error::{Cause, LoadError};
use file::FileReader;
use input::{Input, Stop};

pub use record::bare_cells;

use super::record::ModuleRecord;
use crate::config::Config;
use crate::keyspace::Keyspace;
use crate::keyspace::values::Record;

/// This many keys are prefetched before any is inserted, so that their cache misses overlap.
const BATCH_KEYS: usize = 16;

/// What becomes of keys and hash fields whose deadline is before the keyspace's `now_ms`.
#[derive(Clone, Copy, PartialEq)]
pub enum Expired {
    Drop,
    /// For the base of a log, whose commands may yet extend their lives.
    Keep,
}

/// What a file holds besides its keys.
#[derive(Debug, Default)]
pub struct Summary {
    /// Names and values, in the file's order. Numbers are spelled out.
    pub aux: Vec<(Vec<u8>, Vec<u8>)>,
    /// The source of each function library.
    pub libraries: Vec<Vec<u8>>,
    /// Those that are not empty.
    pub records: Vec<ModuleRecord>,
    pub keys_loaded: u64,
    /// Keys that were dropped, as they or all of their fields had expired.
    pub keys_expired: u64,
}

/// Fills an empty keyspace from a file that arrives in pieces of any size.
///
/// It logs no effect, raises no notification and counts no change. The checksum comes last, so the
/// keys must not be served until [`Loader::finish`] has succeeded.
pub struct Loader {
    file: FileReader,
    /// Where the next step begins in the file.
    offset: u64,
    /// The start of a step that the last piece ended in, and the least that the step needs.
    carry: Vec<u8>,
    needed: usize,
    batch: Vec<Arrival>,
}

/// A key that has been read but not yet inserted.
struct Arrival {
    record: Record,
    db: usize,
    offset: u64,
}

impl Loader {
    pub fn new(expired: Expired) -> Self {
        let (file, batch) = (FileReader::new(expired), Vec::with_capacity(BATCH_KEYS));
        Self { file, offset: 0, carry: Vec::new(), needed: 0, batch }
    }

    /// Takes the next piece. Once the RDB has ended, returns the part of `piece` that follows it.
    pub fn feed<'a>(
        &mut self,
        mut piece: &'a [u8],
        space: &mut Keyspace,
        config: &Config,
    ) -> Result<Option<&'a [u8]>, LoadError> {
        // The carry gets no more than it is known to need, so it never holds a second step.
        while !self.carry.is_empty() {
            let (more, rest) = piece.split_at(piece.len().min(self.needed - self.carry.len()));
            self.carry.extend_from_slice(more);
            piece = rest;
            if self.carry.len() < self.needed {
                return Ok(None);
            }
            let carry = mem::take(&mut self.carry);
            if self.take_steps(&carry, space, config)? == 0 {
                self.carry = carry;
            }
        }
        let rest = &piece[self.take_steps(piece, space, config)?..];
        if self.file.has_ended() {
            return Ok(Some(rest));
        }
        self.carry.extend_from_slice(rest);
        Ok(None)
    }

    /// Fails if the RDB has not ended.
    pub fn finish(self) -> Result<Summary, LoadError> {
        match self.file.has_ended() {
            true => Ok(self.file.summary),
            false => Err(LoadError { offset: self.offset, cause: Cause::CutShort }),
        }
    }

    /// Takes the steps that lie wholly within `bytes`, and returns their length.
    fn take_steps(
        &mut self,
        bytes: &[u8],
        space: &mut Keyspace,
        config: &Config,
    ) -> Result<usize, LoadError> {
        let (mut input, mut done) = (Input::new(bytes), 0);
        while !self.file.has_ended() {
            let (db, offset) = (self.file.db_index(), self.offset + done as u64);
            match self.file.step(&mut input, &mut space.db(db, config)) {
                Ok(None) => {}
                Ok(Some(record)) => self.admit(Arrival { record, db, offset }, space, config)?,
                Err(Stop::Needs(end)) => {
                    self.needed = end - done;
                    break;
                }
                Err(Stop::Refused(cause)) => return Err(LoadError { offset, cause }),
            }
            done = input.consumed().len();
        }
        self.file.pass(&bytes[..done]);
        self.offset += done as u64;
        self.insert_batch(space, config)?;
        Ok(done)
    }

    #[inline]
    fn admit(
        &mut self,
        arrival: Arrival,
        space: &mut Keyspace,
        config: &Config,
    ) -> Result<(), LoadError> {
        let database = &space.databases()[arrival.db];
        database.prefetch_bucket(database.hash(arrival.record.key()));
        self.batch.push(arrival);
        if self.batch.len() == BATCH_KEYS { self.insert_batch(space, config) } else { Ok(()) }
    }

    fn insert_batch(&mut self, space: &mut Keyspace, config: &Config) -> Result<(), LoadError> {
        for Arrival { record, db, offset } in self.batch.drain(..) {
            if !space.db(db, config).load(record) {
                return Err(LoadError { offset, cause: Cause::Damaged("a key appears twice") });
            }
        }
        Ok(())
    }
}
