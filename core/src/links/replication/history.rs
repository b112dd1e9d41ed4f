//! Which stream the data comes from, how far, and the stream's last bytes.
//!
//! Bytes are numbered from 1, and the offset is the number of the last. Two servers with the same id
//! and offset have the same data. So whoever might write bytes that differ from another's takes a
//! new id, and remembers up to where the old one still holds.

use std::collections::VecDeque;

use fastrand::Rng;

use crate::engine::{AddField, Field, LoadedFields};
use crate::text::parse_int;

const ID_DIGITS: usize = 40;
const MIN_CAPACITY: usize = 16 << 10;

const ID_FIELD: &str = "repl-id";
const OFFSET_FIELD: &str = "repl-offset";
const DB_FIELD: &str = "repl-stream-db";

#[derive(Default)]
pub struct History {
    id: String,
    /// An earlier id, and the offset at which this history parted from it.
    parent: Option<(String, u64)>,
    offset: u64,
    /// The database that the stream has selected at that offset.
    pub db: usize,
    /// Without one, writes are not counted, so the id and the offset say nothing of the data.
    backlog: Option<VecDeque<u8>>,
    capacity: usize,
}

pub fn parse_id(text: &[u8]) -> Option<&str> {
    let is_id = text.len() == ID_DIGITS && text.iter().all(u8::is_ascii_alphanumeric);
    str::from_utf8(text).ok().filter(|_| is_id)
}

pub fn parse_offset(text: &[u8]) -> Option<u64> {
    parse_int(text)?.try_into().ok()
}

pub fn random_id(rng: &mut Rng) -> String {
    (0..ID_DIGITS).map(|_| rng.digit(16)).collect()
}

fn field<'a>(fields: LoadedFields<'a>, name: &str) -> Option<&'a [u8]> {
    fields.iter().find(|(known, _)| known == name.as_bytes()).map(|(_, value)| &value[..])
}

/// The database that a snapshot says is selected in the stream that follows it.
pub fn selected_db(fields: LoadedFields) -> Option<usize> {
    parse_offset(field(fields, DB_FIELD)?)?.try_into().ok()
}

impl History {
    pub fn id(&self) -> &str {
        &self.id
    }

    pub fn offset(&self) -> u64 {
        self.offset
    }

    pub fn is_named(&self) -> bool {
        !self.id.is_empty()
    }

    pub fn is_kept(&self) -> bool {
        self.backlog.is_some()
    }

    pub fn heap_bytes(&self) -> usize {
        self.backlog.as_ref().map_or(0, VecDeque::capacity)
    }

    pub fn set_capacity(&mut self, bytes: usize) {
        self.capacity = bytes.max(MIN_CAPACITY);
        if let Some(backlog) = &mut self.backlog {
            backlog.drain(..backlog.len().saturating_sub(self.capacity));
            backlog.shrink_to(self.capacity);
        }
    }

    /// Takes an id that has nothing to do with any other.
    pub fn rename(&mut self, rng: &mut Rng) {
        (self.id, self.parent) = (random_id(rng), None);
    }

    /// For data that is about to change, or has, by other means than the stream.
    pub fn forget(&mut self, rng: &mut Rng) {
        self.rename(rng);
        self.backlog = None;
    }

    pub fn keep(&mut self) {
        self.backlog.get_or_insert_default();
    }

    /// Goes on under an id of its own.
    pub fn branch(&mut self, rng: &mut Rng) {
        if self.is_kept() { self.continue_as(random_id(rng)) } else { self.rename(rng) }
    }

    pub fn continue_as(&mut self, id: String) {
        self.parent = Some((std::mem::replace(&mut self.id, id), self.offset));
    }

    /// For data that has come whole from this place.
    pub fn restart(&mut self, id: String, offset: u64, db: usize) {
        (self.id, self.parent, self.offset, self.db) = (id, None, offset, db);
        self.backlog = Some(VecDeque::new());
    }

    pub fn append(&mut self, bytes: &[u8]) {
        let Some(backlog) = &mut self.backlog else { return };
        self.offset += bytes.len() as u64;
        let kept = &bytes[bytes.len().saturating_sub(self.capacity)..];
        backlog.drain(..(backlog.len() + kept.len()).saturating_sub(self.capacity));
        let needed = backlog.len() + kept.len();
        if needed > backlog.capacity() {
            backlog.reserve_exact(needed.saturating_mul(2).min(self.capacity) - backlog.len());
        }
        backlog.extend(kept);
    }

    /// What a server at `offset` of the history `id` is missing, if that is all here.
    pub fn since(&self, id: &[u8], offset: u64) -> Option<[&[u8]; 2]> {
        let is_ours = |known: &str| known.as_bytes().eq_ignore_ascii_case(id);
        let shares = |(parent, end): &(String, u64)| is_ours(parent) && offset <= *end;
        if !is_ours(&self.id) && !self.parent.as_ref().is_some_and(shares) {
            return None;
        }
        let backlog = self.backlog.as_ref()?;
        let missing = usize::try_from(self.offset.checked_sub(offset)?).ok()?;
        let (skipped, (older, newer)) = (backlog.len().checked_sub(missing)?, backlog.as_slices());
        Some([&older[skipped.min(older.len())..], &newer[skipped.saturating_sub(older.len())..]])
    }

    /// This place, under the names that Redis's snapshots use.
    pub fn fields(&self) -> Vec<Field> {
        let (db, offset) = (self.db.to_string(), self.offset.to_string());
        let fields = vec![(DB_FIELD, db), (ID_FIELD, self.id.clone()), (OFFSET_FIELD, offset)];
        if self.is_kept() { fields } else { Vec::new() }
    }

    /// False if the fields name no place.
    pub fn restore(&mut self, fields: LoadedFields, databases: usize) -> bool {
        let id = field(fields, ID_FIELD).and_then(parse_id);
        let offset = field(fields, OFFSET_FIELD).and_then(parse_offset);
        let db = selected_db(fields).filter(|&db| db < databases);
        let (Some(id), Some(offset), Some(db)) = (id, offset, db) else { return false };
        self.restart(id.into(), offset, db);
        true
    }

    /// `pending` bytes have been written, and are about to be appended.
    pub fn report(&self, pending: usize, add: AddField) {
        let (parent, end) = (self.parent.as_ref(), |(_, end): &(String, u64)| *end as i64 + 1);
        let len = self.backlog.as_ref().map(|backlog| backlog.len() as u64);
        add("master_replid", &self.id);
        add("master_replid2", &parent.map_or("0".repeat(ID_DIGITS), |(id, _)| id.clone()));
        add("master_repl_offset", &(self.offset + pending as u64));
        add("second_repl_offset", &parent.map_or(-1, end));
        add("repl_backlog_active", &u8::from(self.is_kept()));
        add("repl_backlog_size", &self.capacity);
        add("repl_backlog_first_byte_offset", &len.map_or(0, |len| self.offset - len + 1));
        add("repl_backlog_histlen", &len.unwrap_or(0));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn gives_exactly_the_bytes_that_it_still_has_and_that_the_other_shares() {
        let (mut rng, mut history, mut stream) = (Rng::with_seed(1), History::default(), vec![]);
        history.set_capacity(0);
        history.restart("a".into(), 0, 0);
        let mut parted_at = None;
        for round in 0..400 {
            let len = rng.usize(..if round % 50 == 0 { 2 * MIN_CAPACITY } else { 900 });
            let bytes: Vec<u8> = (0..len).map(|_| rng.u8(..)).collect();
            history.append(&bytes);
            stream.extend(bytes);
            if round == 220 {
                history.continue_as("b".into());
                parted_at = Some(stream.len());
            }
            let from = (stream.len() + 100).saturating_sub(rng.usize(..MIN_CAPACITY + 2000));
            let kept = stream.get(from..).filter(|rest| rest.len() <= MIN_CAPACITY);
            let since = |id: &[u8]| history.since(id, from as u64).map(|parts| parts.concat());
            assert_eq!(since(history.id().as_bytes()).as_deref(), kept);
            let shared = kept.filter(|_| parted_at.is_none_or(|end| from <= end));
            assert_eq!(since(b"a").as_deref(), shared);
            assert_eq!(since(b"c"), None);
            assert!(history.heap_bytes() <= MIN_CAPACITY);
        }
    }
}
