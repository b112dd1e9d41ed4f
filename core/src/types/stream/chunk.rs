//! Neighbouring entries in one buffer.
//!
//! ```text
//! chunk   name…   gap   entry…
//! entry   frame   ms   seq   value… or (name value)…   frame, backwards
//! ```
//!
//! Numbers are varints, and a name or a value is a length and then bytes. The names at the front
//! are those of the chunk's first entry: an entry with the same names stores only its values. A
//! frame holds the entry's size and whether it has names of its own; with one at each end, entries
//! are skipped in one step in either direction. IDs are relative to the chunk's first ID, not to
//! each other, so removing an entry leaves the rest as they are. Trimming only widens the gap.

use super::{StreamId, listpack};
use crate::types::allocation::footprint;
use crate::types::shared::Shared;
use crate::types::varint::{self, Varint};
use crate::types::versioned::chunks;

/// The most that the names and values of one entry, or of one chunk, may add up to.
pub const MAX_ENTRY_BYTES: usize = 1 << 30;

/// When a chunk takes no more entries. Zero is no limit.
#[derive(Clone, Copy)]
pub struct ChunkLimits {
    pub entries: usize,
    pub bytes: usize,
}

#[derive(Clone)]
pub struct Chunk {
    bytes: Shared<Vec<u8>>,
    /// The first and the latest ID that it was given, whether or not those entries remain.
    pub base: StreamId,
    pub latest: StreamId,
    names_end: u32,
    entries_start: u32,
    len: u32,
    removed: u32,
    /// What Redis's node would take for the same history, apart from its two counts. Chunks end
    /// where its nodes do, because approximate trimming shows clients where that is.
    listpack_bytes: u32,
}

impl chunks::Chunk for Chunk {
    fn share(&mut self) {
        self.bytes.share();
    }
}

impl Chunk {
    /// An empty chunk for entries like the one with these `fields`, which must be pushed next.
    pub fn new(base: StreamId, fields: &[&[u8]], capacity: usize) -> Self {
        let mut bytes = Vec::with_capacity(capacity);
        let mut listpack_bytes = listpack::OVERHEAD + listpack::count(fields.len() / 2);
        for name in fields.iter().step_by(2) {
            put_string(&mut bytes, name);
            listpack_bytes += listpack::string(name);
        }
        let (names_end, entries_start) = (bytes.len() as u32, bytes.len() as u32);
        let (latest, len, removed) = (base, 0, 0);
        let bytes = bytes.into();
        Self { bytes, base, latest, names_end, entries_start, len, removed, listpack_bytes }
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.len as usize
    }

    #[inline]
    pub fn heap_bytes(&self) -> usize {
        footprint(self.bytes.capacity())
    }

    /// Removed entries still count, as they do in Redis.
    #[inline]
    pub fn has_room(&self, entry_bytes: usize, limits: ChunkLimits) -> bool {
        let or_most = |limit| if limit == 0 { MAX_ENTRY_BYTES } else { MAX_ENTRY_BYTES.min(limit) };
        let counts = listpack::count(self.len()) + listpack::count(self.removed as usize);
        ((self.len + self.removed) as usize) < or_most(limits.entries)
            && (self.listpack_bytes + counts) as usize + entry_bytes < or_most(limits.bytes)
    }

    /// Bytes that a version shares keep their spare room, which is not worth a copy.
    pub fn shrink_to_fit(&mut self) {
        if let Some(bytes) = self.bytes.as_own() {
            bytes.shrink_to_fit();
        }
    }

    /// `fields` are names and values in turn, and `id` is above every ID in the chunk.
    #[inline]
    pub fn push(&mut self, id: StreamId, fields: &[&[u8]]) {
        let has_names = !self.names().eq(fields.iter().copied().step_by(2));
        let stored =
            if has_names { fields.iter().step_by(1) } else { fields[1..].iter().step_by(2) };
        self.push_stored(id, stored, has_names);
    }

    /// As [`Chunk::push`], given only the values of an entry that shares the chunk's names.
    #[inline]
    pub fn push_stored<'a>(
        &mut self,
        id: StreamId,
        stored: impl ExactSizeIterator<Item = &'a &'a [u8]> + Clone,
        has_names: bool,
    ) {
        let ms = id.ms - self.base.ms;
        let seq = if ms == 0 { id.seq - self.base.seq } else { id.seq };

        let string_bytes = |string: &&[u8]| varint_bytes(string.len() as u64) + string.len();
        let size = varint_bytes(ms) + varint_bytes(seq);
        let size = size + stored.clone().map(string_bytes).sum::<usize>();
        let frame = (size as u64) << 1 | u64::from(has_names);
        self.bytes.reserve(size + 2 * varint_bytes(frame));
        [frame, ms, seq].into_iter().for_each(|number| put_varint(&mut self.bytes, number));
        stored.clone().for_each(|string| put_string(&mut self.bytes, string));
        self.bytes.extend(Varint::new(frame).iter().rev());

        self.listpack_bytes += listpack::entry(id, self.base, stored, has_names);
        self.latest = id;
        self.len += 1;
    }

    #[inline]
    pub fn names(&self) -> Strings<'_> {
        Strings(&self.bytes[..self.names_end as usize])
    }

    #[inline]
    pub fn entries(&self) -> Entries<'_> {
        Entries { chunk: self, rest: &self.bytes[self.entries_start as usize..] }
    }

    /// Removes the first `count` entries, of which there are at least as many.
    pub fn remove_first(&mut self, count: usize) {
        let mut entries = self.entries();
        match count == self.len() {
            true => entries.rest = &[],
            false => entries.by_ref().take(count).for_each(drop),
        }
        self.entries_start = entries.offset() as u32;
        self.note_removal(count as u32);
    }

    pub fn remove(&mut self, id: StreamId) -> bool {
        let mut entries = self.entries();
        let span = loop {
            let start = entries.offset();
            match entries.next() {
                Some(entry) if entry.id < id => {}
                Some(entry) if entry.id == id => break start..entries.offset(),
                _ => return false,
            }
        };
        if span.start == self.entries_start as usize {
            self.entries_start = span.end as u32;
        } else {
            self.bytes.drain(span);
        }
        self.note_removal(1);
        true
    }

    /// Gives memory back once three quarters of it are unused.
    fn note_removal(&mut self, count: u32) {
        self.len -= count;
        self.removed += count;
        let gap = self.names_end as usize..self.entries_start as usize;
        if self.bytes.len() - gap.len() < self.bytes.capacity() / 4 {
            self.bytes = [&self.bytes[..gap.start], &self.bytes[gap.end..]].concat().into();
            self.entries_start = self.names_end;
        }
    }
}

#[inline]
pub fn varint_bytes(number: u64) -> usize {
    (number | 1).ilog2() as usize / 7 + 1
}

#[inline]
fn put_varint(bytes: &mut Vec<u8>, number: u64) {
    match number {
        0..0x80 => bytes.push(number as u8),
        _ => bytes.extend_from_slice(&Varint::new(number)),
    }
}

#[inline]
fn put_string(bytes: &mut Vec<u8>, string: &[u8]) {
    put_varint(bytes, string.len() as u64);
    bytes.extend_from_slice(string);
}

#[inline]
fn take_varint(bytes: &mut &[u8]) -> u64 {
    let (number, width) = varint::read(bytes);
    *bytes = &bytes[width..];
    number
}

#[derive(Clone)]
pub struct Strings<'a>(&'a [u8]);

impl<'a> Iterator for Strings<'a> {
    type Item = &'a [u8];

    #[inline]
    fn next(&mut self) -> Option<&'a [u8]> {
        let len = (!self.0.is_empty()).then(|| take_varint(&mut self.0))?;
        self.0.split_off(..len as usize)
    }
}

pub struct StreamEntry<'a> {
    pub id: StreamId,
    /// `None` when the names are among `strings`.
    shared_names: Option<Strings<'a>>,
    strings: Strings<'a>,
}

impl<'a> StreamEntry<'a> {
    #[inline]
    pub fn field_count(&self) -> usize {
        let strings = self.strings.clone().count();
        if self.shared_names.is_some() { strings } else { strings / 2 }
    }

    /// Whether its names are those of [`Chunk::names`].
    pub fn shares_names(&self) -> bool {
        self.shared_names.is_some()
    }

    /// Each name with its value.
    #[inline]
    pub fn fields(mut self) -> impl Iterator<Item = [&'a [u8]; 2]> {
        std::iter::from_fn(move || {
            let name = self.shared_names.as_mut().unwrap_or(&mut self.strings).next()?;
            Some([name, self.strings.next()?])
        })
    }
}

pub struct Entries<'a> {
    chunk: &'a Chunk,
    rest: &'a [u8],
}

impl<'a> Entries<'a> {
    /// Where the next entry starts, provided that none was taken from the back.
    fn offset(&self) -> usize {
        self.chunk.bytes.len() - self.rest.len()
    }

    /// Reads the entry that `bytes` start with, and steps over it.
    #[inline]
    fn take_entry(chunk: &'a Chunk, bytes: &mut &'a [u8]) -> StreamEntry<'a> {
        let (frame, width) = varint::read(bytes);
        let (mut body, after) = bytes[width..].split_at((frame >> 1) as usize);
        *bytes = &after[width..];
        let (ms, seq) = (take_varint(&mut body), take_varint(&mut body));
        let seq = if ms == 0 { chunk.base.seq + seq } else { seq };
        StreamEntry {
            id: StreamId { ms: chunk.base.ms + ms, seq },
            shared_names: (frame & 1 == 0).then(|| chunk.names()),
            strings: Strings(body),
        }
    }
}

impl<'a> Iterator for Entries<'a> {
    type Item = StreamEntry<'a>;

    #[inline]
    fn next(&mut self) -> Option<StreamEntry<'a>> {
        (!self.rest.is_empty()).then(|| Self::take_entry(self.chunk, &mut self.rest))
    }
}

impl DoubleEndedIterator for Entries<'_> {
    #[inline]
    fn next_back(&mut self) -> Option<Self::Item> {
        let width = self.rest.iter().rev().position(|&byte| byte < 0x80)? + 1;
        let groups = &self.rest[self.rest.len() - width..];
        let frame = groups.iter().fold(0, |high, byte| high << 7 | u64::from(byte & 0x7f));
        let start = self.rest.len() - (frame >> 1) as usize - 2 * width;
        Some(Self::take_entry(self.chunk, &mut self.rest.split_off(start..)?))
    }
}
