//! What it takes to undo a script: each key as it was before the script first changed it.
//!
//! The write gate notes a key once, as absent or as a [`Frozen`] value, which costs no more for a
//! large value than for a small one. A flush hands over the database whole, and nothing more is
//! noted about that one. Databases go by the numbers that they had when the journal was opened, so
//! SWAPDB only changes `origins`.

use std::any::Any;
use std::collections::BTreeSet;
use std::mem;

use super::effects::Savepoint;
use super::values::Record;
use super::values::frozen::Frozen;
use super::{Database, Keyspace};
use crate::config::Config;

/// Most scripts change no more keys than this, and looking through them is quicker than an index.
const MAX_SEARCHED_KEYS: usize = 16;

#[derive(Default)]
pub struct Journal {
    /// There while the journal is open.
    start: Option<Savepoint>,
    keys: Vec<(usize, Before)>,
    /// Names those of `keys` that are past [`MAX_SEARCHED_KEYS`].
    index: BTreeSet<(usize, Box<[u8]>)>,
    flushed: Vec<(usize, Database)>,
    /// By a database's present number. Empty until there is a swap.
    origins: Vec<usize>,
    /// How something that is no key was, as whoever owns it has described that.
    other: Option<Box<dyn Any + Send>>,
}

enum Before {
    Absent(Box<[u8]>),
    Value(Frozen),
}

impl Before {
    fn key(&self) -> &[u8] {
        match self {
            Self::Absent(key) => key,
            Self::Value(frozen) => frozen.key(),
        }
    }
}

impl Journal {
    #[inline(always)]
    pub(super) fn is_open(&self) -> bool {
        self.start.is_some()
    }

    /// `None` once the database has been flushed.
    fn origin_of(&self, db: usize) -> Option<usize> {
        let origin = self.origins.get(db).copied().unwrap_or(db);
        self.flushed.iter().all(|(flushed, _)| *flushed != origin).then_some(origin)
    }

    /// Must precede any change to a record, while the journal is open.
    #[inline(never)]
    pub(super) fn note(&mut self, db: usize, record: &mut Record, is_new: bool) {
        let Some(db) = self.origin_of(db) else { return };
        let mut searched = self.keys.iter().take(MAX_SEARCHED_KEYS);
        if searched.any(|(noted, before)| *noted == db && before.key() == record.key())
            || self.keys.len() >= MAX_SEARCHED_KEYS && !self.index.insert((db, record.key().into()))
        {
            return;
        }
        let before = match is_new {
            true => Before::Absent(record.key().into()),
            false => Before::Value(Frozen::of(record)),
        };
        self.keys.push((db, before));
    }

    /// Gives the flushed database back, unless it may have to be restored.
    pub(super) fn note_flush(&mut self, db: usize, old: Database) -> Option<Database> {
        let Some(origin) = self.origin_of(db).filter(|_| self.is_open()) else { return Some(old) };
        self.flushed.push((origin, old));
        None
    }

    pub(super) fn note_swap(&mut self, [one, other]: [usize; 2], databases: usize) {
        if self.is_open() {
            self.origins.extend(self.origins.len()..databases);
            self.origins.swap(one, other);
        }
    }
}

impl Keyspace {
    /// [`Keyspace::keep_changes`] or [`Keyspace::undo_changes`] must follow, within the same unit.
    #[inline]
    pub fn open_journal(&mut self) {
        self.journal.start = Some(self.effects.savepoint());
    }

    /// Must precede a change to something that is no key. Only the first call of a script describes it.
    pub fn keep_for_undo(&mut self, describe: impl FnOnce() -> Box<dyn Any + Send>) {
        if self.journal.is_open() {
            self.journal.other.get_or_insert_with(describe);
        }
    }

    #[inline]
    pub fn keep_changes(&mut self) {
        (self.journal.start, self.journal.other) = (None, None);
        while let Some((_, before)) = self.journal.keys.pop() {
            if let Before::Value(frozen) = before {
                self.let_go(frozen);
            }
        }
        let Journal { index, flushed, origins, .. } = &self.journal;
        if !index.is_empty() || !flushed.is_empty() || !origins.is_empty() {
            let flushed = mem::take(&mut self.journal).flushed;
            flushed.into_iter().for_each(|(_, database)| self.retire(database));
        }
    }

    /// Puts back the data and the effects as they were when the journal was opened. To those who
    /// watch or track keys, that is one more change. Returns what [`Keyspace::keep_for_undo`] kept.
    #[cold]
    pub fn undo_changes(&mut self, config: &Config) -> Option<Box<dyn Any + Send>> {
        let Journal { start: Some(start), keys, flushed, mut origins, other, .. } =
            mem::take(&mut self.journal)
        else {
            return None;
        };
        // What has expired meanwhile comes back too, since its deletion leaves the log.
        self.is_replaying = true;
        for db in 0..origins.len() {
            while let origin = origins[db]
                && origin != db
            {
                self.db(db, config).swap_with(origin);
                origins.swap(db, origin);
            }
        }
        for (db, database) in flushed {
            self.db(db, config).replace_with(database);
        }
        // A value thaws without a copy once no key holds it, under any name.
        for (db, before) in &keys {
            self.db(*db, config).take(before.key());
        }
        for (db, before) in keys {
            if let Before::Value(frozen) = before {
                self.db(db, config).restore(frozen.thaw());
            }
        }
        self.is_replaying = false;
        self.notifications.clear();
        self.effects.roll_back(start);
        self.feed.note_undo();
        other
    }
}
