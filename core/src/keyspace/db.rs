//! A command's handle on its database.

use fastrand::Rng;

use super::database::{Database, Place};
use super::values::extension::Kind;
use super::values::string::Outgoing;
use super::values::{Editor, Record, ValueType, View, string};
use super::{DELETED, Entry, Event, Keyspace};
use crate::config::{Config, EventClass};
use crate::types::hasher::Hasher;

/// The key holds another type than the command works on.
#[derive(Debug)]
pub struct WrongType;

/// What a write does to the key's deadline.
#[derive(Clone, Copy, PartialEq)]
pub enum Ttl {
    Clear,
    Keep,
    /// Unix time in milliseconds.
    At(u64),
}

/// Every lookup here first expires the key, or its fields, if their time has come.
pub struct Db<'a> {
    pub(super) space: &'a mut Keyspace,
    pub(super) index: usize,
    pub config: &'a Config,
}

impl<'a> Db<'a> {
    pub fn index(&self) -> usize {
        self.index
    }

    /// Another database, whose `index` is below `config.databases`.
    #[inline]
    pub fn other(&mut self, index: usize) -> Db<'_> {
        Db { space: self.space, index, config: self.config }
    }

    #[inline]
    pub fn database(&self) -> &Database {
        &self.space.databases[self.index]
    }

    #[inline]
    pub(super) fn database_mut(&mut self) -> &mut Database {
        &mut self.space.databases[self.index]
    }

    #[inline(always)]
    pub(super) fn at(&self, place: Place) -> &Record {
        &self.database().table[place.slot]
    }

    #[inline]
    pub fn now_ms(&self) -> u64 {
        self.space.now_ms
    }

    pub fn now_us(&self) -> u64 {
        self.space.now_us
    }

    /// Whether the command comes from a log or a primary, and so has been accepted once already.
    #[inline]
    pub fn is_replaying(&self) -> bool {
        self.space.is_replaying
    }

    /// Whether the command may be one that Ruddle 0.1.0 logged, and is not one that Redis did.
    pub fn is_replaying_ruddle(&self) -> bool {
        self.space.is_replaying_ruddle
    }

    /// Whether a deadline that a command gives has come already, so that it means deletion.
    pub fn has_come(&self, deadline_ms: i64) -> bool {
        deadline_ms <= self.now_ms() as i64 && !self.space.is_replaying
    }

    /// A secret, to key the hashes within a value that cannot use a [`Hasher`].
    #[inline]
    pub fn seed(&self) -> u64 {
        self.space.hasher.hash(b"seed")
    }

    /// A hasher for a new table of fields or members.
    pub fn new_hasher(&mut self) -> Hasher {
        self.space.hashers_derived += 1;
        self.space.hasher.derive(self.space.hashers_derived)
    }

    #[inline]
    pub(super) fn insert(&mut self, mut record: Record) -> Place {
        self.database_mut().count(&mut record);
        self.insert_uncounted(record)
    }

    #[inline]
    fn insert_uncounted(&mut self, record: Record) -> Place {
        self.expire_if_hidden(record.key());
        if self.database().is_empty() {
            self.space.occupy(self.index);
            if self.config.is_cluster_node() {
                self.database_mut().table.divide();
            }
        }
        self.database_mut().insert(record)
    }

    #[inline]
    fn find(&mut self, key: &[u8]) -> Option<Place> {
        let (place, deadline) = self.database().find_with_deadline(key)?;
        if self.is_past(deadline) { self.unless_expired(place) } else { Some(place) }
    }

    #[inline(always)]
    fn find_counted(&mut self, key: &[u8]) -> Option<Place> {
        let place = self.find(key);
        if place.is_some() {
            self.space.stats.hits += 1;
        } else {
            self.space.stats.misses += 1;
            self.announce((EventClass::KeyMiss, "keymiss"), key);
        }
        place
    }

    /// Looks at a key on the way to a write: not a hit, a miss or a use of the key.
    #[inline]
    pub fn peek(&mut self, key: &[u8]) -> Option<&Record> {
        self.find(key).map(|place| self.at(place))
    }

    /// Looks at a key as TYPE or TTL does: a hit or a miss, but not a use of the key.
    pub fn inspect(&mut self, key: &[u8]) -> Option<&Record> {
        self.find_counted(key).map(|place| self.at(place))
    }

    #[inline]
    pub fn read_record(&mut self, key: &[u8]) -> Option<&Record> {
        let place = self.find_counted(key)?;
        Some(self.touch_to_read(place))
    }

    #[inline]
    pub fn read<'b, T: View<'b>>(&'b mut self, key: &[u8]) -> Result<Option<T>, WrongType> {
        self.read_record(key).map(Record::view).transpose()
    }

    /// Reads a string for a reply. If that `can_share`, a long one is lent and need not be copied.
    #[inline(always)]
    pub fn read_to_send(
        &mut self,
        key: &[u8],
        can_share: bool,
    ) -> Result<Option<Outgoing<'_>>, WrongType> {
        let Some(place) = self.find_counted(key) else { return Ok(None) };
        self.touch_to_read(place);
        Outgoing::of(&mut self.database_mut().table[place.slot], can_share).map(Some)
    }

    /// As [`Db::read`], if that would neither fail nor raise an event at any time up to `latest_ms`.
    /// Otherwise it does nothing, and gives `None`.
    #[inline]
    pub fn read_quietly<T: View<'a>>(mut self, key: &[u8], latest_ms: u64) -> Option<Option<T>> {
        let Some((place, deadline)) = self.database().find_with_deadline(key) else {
            let is_quiet = !self.config.events.has(EventClass::KeyMiss);
            self.space.stats.misses += u64::from(is_quiet);
            return is_quiet.then_some(None);
        };
        if deadline.is_some_and(|ms| ms <= latest_ms) || self.at(place).value_type() != T::TYPE {
            return None;
        }
        self.space.stats.hits += 1;
        self.touch_to_read(place);
        Some(Some(T::new(&self.space.databases[self.index].table[place.slot])))
    }

    /// Reads several keys, to be held at the same time.
    pub fn read_records(&mut self, keys: &[&[u8]]) -> Vec<Option<&Record>> {
        for key in keys {
            self.read_record(key);
        }
        let found = keys.iter().map(|key| self.database().find(key).map(|place| self.at(place)));
        found.map(|record| record.filter(|record| !self.is_expired(record))).collect()
    }

    pub fn read_many<'b, T: View<'b>>(
        &'b mut self,
        keys: &[&[u8]],
    ) -> Result<Vec<Option<T>>, WrongType> {
        self.read_records(keys)
            .into_iter()
            .map(|found| found.map(Record::view).transpose())
            .collect()
    }

    #[inline(always)]
    pub(super) fn entry_at(&mut self, place: Place, is_new: bool) -> Entry<'_> {
        Entry::new(self.other(self.index), place, is_new)
    }

    #[inline(always)]
    fn touched_entry_at(&mut self, place: Place, is_new: bool) -> Entry<'_> {
        let mut entry = self.entry_at(place, is_new);
        entry.touch();
        entry
    }

    /// Opens a key of any type for writing.
    #[inline]
    pub fn entry(&mut self, key: &[u8]) -> Option<Entry<'_>> {
        let place = self.find(key)?;
        Some(self.touched_entry_at(place, false))
    }

    #[inline]
    pub fn edit<'b, T: Editor<'b>>(&'b mut self, key: &[u8]) -> Result<Option<T>, WrongType> {
        self.entry(key).map(Entry::into_editor).transpose()
    }

    /// Opens a key, or an empty value that becomes one if it is changed.
    #[inline(always)]
    pub fn edit_or_create<'b, T: Editor<'b>>(&'b mut self, key: &[u8]) -> Result<T, WrongType> {
        let found = self.find(key);
        let place = found.unwrap_or_else(|| self.insert_empty(key, T::empty));
        self.touched_entry_at(place, found.is_none()).into_editor()
    }

    #[inline(never)]
    fn insert_empty(&mut self, key: &[u8], empty: fn(&[u8]) -> Record) -> Place {
        self.insert(empty(key))
    }

    /// Replaces whatever the key holds with an empty value, which the caller must fill.
    pub fn overwrite<'b, T: Editor<'b>>(&'b mut self, key: &[u8]) -> T {
        T::new(self.put(T::empty(key)))
    }

    /// Stores a record, in place of any with its key.
    pub fn put(&mut self, mut record: Record) -> Entry<'_> {
        let mut entry = match self.find(record.key()) {
            Some(place) => {
                let mut entry = self.entry_at(place, false);
                entry.announce_overwrite(record.value_type());
                record.set_access(entry.record().access());
                *entry.record_to_overwrite() = record;
                entry
            }
            None => self.create(record),
        };
        entry.touch();
        entry
    }

    #[inline]
    fn create(&mut self, record: Record) -> Entry<'_> {
        let place = self.insert_uncounted(record);
        Entry::created(self.other(self.index), place)
    }

    /// As [`Db::put`] with a string, but with no allocation when the old record has room.
    #[inline]
    pub fn put_string(&mut self, key: &[u8], value: &[u8], ttl: Ttl) -> Entry<'_> {
        let deadline = if let Ttl::At(deadline) = ttl { Some(deadline) } else { None };
        let Some(place) = self.find(key) else {
            let mut record = string::record(key, value, deadline);
            record.set_access(self.stamp_for(None, None));
            return self.create(record);
        };
        let mut entry = self.touched_entry_at(place, false);
        entry.announce_overwrite(string::Str::TYPE);
        let record = entry.record_to_overwrite();
        string::assign(record, value);
        if ttl != Ttl::Keep {
            record.set_deadline(deadline);
        }
        entry
    }

    /// Removes a key without a notification, for commands that have their own.
    pub fn take(&mut self, key: &[u8]) -> Option<Record> {
        self.entry(key).map(Entry::take)
    }

    /// As [`Db::take`], for a value that nobody wants. Returns its type.
    pub fn discard(&mut self, key: &[u8]) -> Option<ValueType> {
        let mut record = self.take(key)?;
        let value_type = record.value_type();
        self.space.garbage.salvage(&mut record);
        Some(value_type)
    }

    /// Removes a key as DEL does.
    pub fn delete(&mut self, key: &[u8]) -> bool {
        let existed = self.discard(key).is_some();
        if existed {
            self.announce(DELETED, key);
        }
        existed
    }

    /// Frees at once what has been deleted or flushed.
    pub fn free_garbage(&mut self) {
        self.space.garbage.free(usize::MAX);
    }

    /// Empties the database. Its memory is freed in steps.
    pub fn flush(&mut self) {
        let mut emptied = Database::new(self.space.hasher.clone());
        emptied.keep_census(self.space.census_scope);
        let old = std::mem::replace(self.database_mut(), emptied);
        self.space.feed.note_reset(self.index);
        self.space.interests.touch_where(self.index, |key| old.find(key).is_some());
        if let Some(old) = self.space.journal.note_flush(self.index, old) {
            self.space.retire(old);
        }
        self.space.changes += 1;
    }

    /// A flush, and then a write of each key in `database`.
    pub(super) fn replace_with(&mut self, mut database: Database) {
        self.flush();
        database.keep_census(self.space.census_scope);
        self.space.interests.touch_where(self.index, |key| database.find(key).is_some());
        *self.database_mut() = database;
        self.space.occupy(self.index);
    }

    /// Brings back a record whose key is missing, with the access stamp that it had.
    pub(super) fn restore(&mut self, record: Record) {
        self.create(record);
    }

    /// Exchanges contents. Clients that watch or wait stay with their database's number.
    pub fn swap_with(&mut self, other: usize) {
        self.space.changes += 1;
        if other == self.index {
            return;
        }
        let both = [self.index, other];
        // A watched key that has expired is no key, and swapping it in or out is no change.
        for key in both.map(|db| self.space.interests.keys(db)).concat() {
            both.iter().for_each(|&db| _ = self.other(db).find(&key));
        }
        self.space.databases.swap(both[0], both[1]);
        self.space.journal.note_swap(both, self.space.databases.len());
        for db in both {
            self.space.occupy(db);
            self.space.feed.note_reset(db);
        }
        let Keyspace { databases, interests, .. } = self.space;
        let exists = |key: &[u8]| both.iter().any(|&db| databases[db].find(key).is_some());
        both.iter().for_each(|&db| interests.touch_where(db, exists));
    }

    pub fn records(&self) -> impl Iterator<Item = &Record> {
        self.database()
            .table
            .iter()
            .filter(|record| !self.is_expired(record) && !self.space.hides(record))
    }

    /// Visits about `count` keys and returns the next cursor: zero at the end.
    pub fn scan(&mut self, cursor: u64, count: usize, mut visit: impl FnMut(&Record)) -> u64 {
        let mut expired = Vec::new();
        let next = self.database().scan(cursor, count, |record| match self.is_expired(record) {
            _ if self.space.hides(record) => {}
            true => expired.push(record.key().to_vec()),
            false => visit(record),
        });
        expired.iter().for_each(|key| _ = self.find(key));
        next
    }

    pub fn random(&mut self, rng: &mut Rng) -> Option<&Record> {
        loop {
            let place = self.database().random(rng)?;
            let is_hidden = self.space.hides(self.at(place));
            if !is_hidden && let Some(place) = self.unless_expired(place) {
                return Some(self.at(place));
            } else if (is_hidden || self.space.is_paused || self.space.hides_expired)
                && rng.u8(..) == 0
            {
                // Such keys stay just now, and there may be no others.
                return self.records().next();
            }
        }
    }

    #[inline]
    pub fn announce(&mut self, event: Event, key: &[u8]) {
        Keyspace::notify(&mut self.space.notifications, self.config, event, self.index, key);
    }

    /// Whether [`Db::log`] does anything, for callers that must work to build its argument.
    #[inline]
    pub fn is_logging(&self) -> bool {
        self.space.effects.is_on()
    }

    /// Logs an effect of the running command. One that does so is not logged as it came.
    #[inline]
    pub fn log(&mut self, command: &[&[u8]]) {
        self.space.effects.log(self.index, command);
    }

    /// The extensions' types that may be loaded.
    pub fn kinds(&self) -> &[&'static Kind] {
        &self.space.kinds
    }

    /// Says that the running command has logged all that it needs to, even if that is nothing.
    pub fn log_nothing_more(&mut self) {
        self.space.effects.command_is_logged = true;
    }
}
