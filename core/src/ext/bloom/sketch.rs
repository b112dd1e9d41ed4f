//! What the five types share as the values of keys. One that has seen no item is still a key.
//!
//! A sketch is a head, which is cloned to freeze it, and tables of bytes that never change their
//! size. Those are written in place, and a frozen sketch keeps what each write replaces.

use std::any::Any;
use std::iter;

use super::stored::{Field, Saving};
use crate::commands::{Error, Outcome};
use crate::keyspace::values::extension::{Kind, ModuleOut, Still, Value};
use crate::keyspace::values::{Large, LargeValue, Record};
use crate::keyspace::{Db, Entry};
use crate::types::allocation::{Pieces, footprint};
use crate::types::versioned::{Version, Versioned};

/// The most that commands make one sketch take. A Bloom filter of the largest capacity fits, at the
/// default error rate.
const MAX_BYTES: usize = i32::MAX as usize;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum NoRoom {
    /// It holds all that it can, and may not grow.
    Full,
    /// It would pass a limit of its type, or the allocator refused.
    TooLarge,
    /// It would take more memory than the caller allows.
    OverLimit,
}

impl NoRoom {
    /// Each command has its own words for all but `maxmemory`.
    pub fn or(self, text: &'static str) -> Error {
        if self == Self::OverLimit { Error::DOES_NOT_FIT } else { Error::fixed(text) }
    }
}

/// Whether a sketch that has `held` bytes may have `more`, within `room`.
pub fn ensure_room(held: usize, more: u64, room: usize) -> Result<usize, NoRoom> {
    match more {
        _ if more > MAX_BYTES.saturating_sub(held) as u64 => Err(NoRoom::TooLarge),
        _ if more > room as u64 => Err(NoRoom::OverLimit),
        _ => Ok(more as usize),
    }
}

pub type Table = Versioned<Vec<u8>>;

#[derive(Clone, Default)]
pub struct Tables {
    pub all: Vec<Table>,
    bytes: usize,
}

impl Tables {
    /// One table of zeros.
    pub fn new(len: u64, room: usize) -> Result<Self, NoRoom> {
        let mut tables = Self::default();
        tables.push(tables.allocate(len, room)?);
        Ok(tables)
    }

    /// The half of growing that can fail, and changes nothing.
    pub fn allocate(&self, len: u64, room: usize) -> Result<Vec<u8>, NoRoom> {
        let (mut table, len) = (Vec::new(), ensure_room(self.bytes, len, room)?);
        table.try_reserve_exact(len).map_err(|_| NoRoom::TooLarge)?;
        table.resize(len, 0);
        Ok(table)
    }

    /// Tables of zeros with these lengths. None is allocated unless all fit.
    pub fn with_lengths(lengths: &[u64], room: usize) -> Result<Self, NoRoom> {
        ensure_room(0, lengths.iter().fold(0, |sum, &len| sum.saturating_add(len)), room)?;
        let mut tables = Self::default();
        for &len in lengths {
            tables.push(tables.allocate(len, room)?);
        }
        Ok(tables)
    }

    pub fn push(&mut self, mut table: Vec<u8>) {
        table.shrink_to_fit();
        self.bytes += table.len();
        self.all.reserve_exact(1);
        self.all.push(table.into());
    }

    pub fn pop(&mut self) {
        self.bytes -= self.all.pop().map_or(0, |table| table.len());
    }

    /// The little-endian number at this offset of the first table.
    #[inline]
    pub fn word(&self, at: usize) -> u32 {
        u32::from_le_bytes(*self.all[0][at..].first_chunk().expect("a word is within its table"))
    }

    pub fn set_word(&mut self, at: usize, word: u32) {
        self.write(0, at, &word.to_le_bytes());
    }

    #[inline]
    pub fn write(&mut self, table: usize, at: usize, bytes: &[u8]) {
        let range = at..at + bytes.len();
        self.all[table].open_ranges(iter::once(range.clone()))[range].copy_from_slice(bytes);
    }

    fn heap_bytes(&self) -> usize {
        self.bytes + footprint(self.all.capacity() * size_of::<Table>())
    }

    fn freeze(&mut self) -> Vec<Version<Vec<u8>>> {
        self.all.iter_mut().map(Table::version).collect()
    }

    fn thaw(versions: Vec<Version<Vec<u8>>>) -> Self {
        let mut tables = Self::default();
        versions.into_iter().for_each(|version| tables.push(version.restore()));
        tables
    }
}

/// All of a sketch but its tables.
pub trait Head: Clone + Send + 'static {
    /// Whether COPY takes it. Redis refuses to copy any of these types.
    const IS_COPIED: bool = false;

    fn kind(&self) -> &'static Kind;

    fn heap_bytes(&self) -> usize {
        0
    }

    /// See [`Value::prefetch`].
    fn prefetch(_sketch: &Sketch<Self>, _item: &[u8]) {}

    /// The stored form.
    fn fields(&self) -> Vec<Field>;
}

#[derive(Clone)]
pub struct Sketch<H> {
    pub head: H,
    pub tables: Tables,
}

impl<H: Head> Sketch<H> {
    #[inline]
    pub fn of(record: &Record) -> Outcome<&Self> {
        let Some(Large::Extension(held)) = record.as_boxed() else { return Err(Error::WRONG_TYPE) };
        <dyn Any>::downcast_ref(&*held.value).ok_or(Error::WRONG_TYPE)
    }

    #[inline]
    pub fn read<'a>(db: &'a mut Db, key: &[u8]) -> Outcome<Option<&'a Self>> {
        db.read_record(key).map(Self::of).transpose()
    }

    /// The key's entry, if it holds such a sketch.
    #[inline]
    pub fn open<'a>(db: &'a mut Db, key: &[u8]) -> Outcome<Option<Entry<'a>>> {
        let entry = db.entry(key);
        entry.as_ref().map(|entry| Self::of(entry.record())).transpose()?;
        Ok(entry)
    }

    /// What an entry from [`Sketch::open`] holds.
    #[inline]
    pub fn within<'a>(entry: &'a Entry) -> &'a Self {
        entry.record().extension()
    }

    /// The same, for a change that is about to be made.
    #[inline]
    pub fn change<'a>(entry: &'a mut Entry) -> &'a mut Self {
        entry.note_effect_needs(Self::within(entry).head.kind().needs());
        entry.record_mut().extension_mut()
    }

    /// Makes it the value of the key, in place of any other.
    pub fn store(self, db: &mut Db, key: &[u8]) {
        let kind = self.head.kind();
        db.note_effect_on(kind);
        db.put(Record::of_extension(key, kind, Box::new(self)));
    }

    /// For the commands that describe it.
    pub fn size(&self) -> u64 {
        (size_of::<Self>() + self.heap_bytes()) as u64
    }
}

impl<H: Head> LargeValue for Sketch<H> {
    fn heap_bytes(&self) -> usize {
        self.head.heap_bytes() + self.tables.heap_bytes()
    }

    fn is_spent(&self) -> bool {
        false
    }
}

impl<H: Head> Value for Sketch<H> {
    fn allows_copy(&self) -> bool {
        H::IS_COPIED
    }

    fn logs_copy_whole(&self) -> bool {
        true
    }

    fn prefetch(&self, word: &[u8]) {
        H::prefetch(self, word);
    }

    fn duplicate(&self) -> Box<dyn Value> {
        Box::new(self.clone())
    }

    fn freeze(&mut self) -> Box<dyn Still> {
        Box::new(Frozen { head: self.head.clone(), tables: self.tables.freeze(), saving: None })
    }

    fn save(&self, out: &mut dyn ModuleOut) {
        let mut saving = Saving::new(self.head.fields());
        while !saving.save_more(&|at| &self.tables.all[at], out) {}
    }

    /// A table is one block, however large.
    fn is_slow_to_free(&self) -> bool {
        false
    }

    fn into_pieces(self: Box<Self>) -> Box<dyn Pieces> {
        Box::new(iter::empty())
    }
}

struct Frozen<H> {
    head: H,
    tables: Vec<Version<Vec<u8>>>,
    saving: Option<Saving>,
}

impl<H: Head> Still for Frozen<H> {
    fn save_more(&mut self, out: &mut dyn ModuleOut) -> bool {
        let saving = self.saving.get_or_insert_with(|| Saving::new(self.head.fields()));
        saving.save_more(&|at| &self.tables[at], out)
    }

    fn thaw(self: Box<Self>) -> Box<dyn Value> {
        Box::new(Sketch { head: self.head, tables: Tables::thaw(self.tables) })
    }

    fn into_remains(self: Box<Self>) -> Option<Box<dyn Value>> {
        None
    }
}
