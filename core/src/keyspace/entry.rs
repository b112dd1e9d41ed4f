//! The write gate.
//!
//! [`Entry::record_mut`] is the only source of a mutable record, and to call it is to change the
//! key. So a command that may turn out to do nothing, such as SADD of a member that is there,
//! looks through [`Entry::record`] first. The rest happens when the entry is dropped.
//!
//! Until then the entry holds the record, whose slot in the table is vacant. A command looks at its
//! record many times, and finding a slot takes a chain of loads.

use super::database::Place;
use super::values::{Editor, Record, ValueType};
use super::{DELETED, Db, Event, OVERWRITTEN, TYPE_CHANGED, WrongType};
use crate::config::{Config, EventClass};
use crate::types::hasher::Hasher;

const HELD: &str = "an entry holds its record until it ends";

pub struct Entry<'a> {
    pub(super) db: Db<'a>,
    place: Place,
    /// `None` only while the entry ends.
    record: Option<Record>,
    /// The record was inserted for this entry, and is a key only once it is changed.
    is_new: bool,
    is_changed: bool,
}

impl<'a> Entry<'a> {
    #[inline(always)]
    pub(super) fn new(mut db: Db<'a>, place: Place, is_new: bool) -> Self {
        let record = db.database_mut().table.vacate(place.slot);
        Self { db, place, record, is_new, is_changed: false }
    }

    /// For a record that has just been inserted, and is not yet counted.
    #[inline]
    pub(super) fn created(db: Db<'a>, place: Place) -> Self {
        let mut entry = Self::new(db, place, true);
        entry.note_old_value();
        entry.note_change();
        entry
    }

    #[inline(always)]
    pub fn into_editor<T: Editor<'a>>(self) -> Result<T, WrongType> {
        if self.record().value_type() == T::TYPE { Ok(T::new(self)) } else { Err(WrongType) }
    }

    #[inline(always)]
    pub fn record(&self) -> &Record {
        self.record.as_ref().expect(HELD)
    }

    #[inline(always)]
    fn parts(&mut self) -> (&mut Db<'a>, &mut Record) {
        (&mut self.db, self.record.as_mut().expect(HELD))
    }

    /// Counts as a use of the key.
    #[inline(always)]
    pub(super) fn touch(&mut self) {
        let (db, record) = self.parts();
        db.touch(record);
    }

    /// The key must stay as it is.
    #[inline(always)]
    pub fn record_mut(&mut self) -> &mut Record {
        if !self.is_changed {
            self.open();
        }
        self.parts().1
    }

    #[inline(never)]
    fn open(&mut self) {
        self.note_old_value();
        let (db, record) = self.parts();
        db.surrender_if_owed(record);
        db.database_mut().uncount(record);
        self.note_change();
    }

    #[inline(always)]
    fn note_old_value(&mut self) {
        let is_new = self.is_new;
        if self.db.space.departures.walk.is_some() {
            let (db, record) = self.parts();
            db.spare_from_departure(record, is_new);
        }
        if self.db.space.journal.is_open() {
            let (db, record) = self.parts();
            db.space.journal.note(db.index, record, is_new);
        }
    }

    #[inline(always)]
    fn note_change(&mut self) {
        self.is_changed = true;
        self.db.space.changes += 1;
        if self.is_new {
            self.announce((EventClass::NewKey, "new"));
        }
    }

    /// As [`Entry::record_mut`], to replace the whole value. The old one may be gone already.
    #[inline(always)]
    pub fn record_to_overwrite(&mut self) -> &mut Record {
        let (db, record) = self.parts();
        db.database_mut().catalog.forget(record);
        self.record_mut();
        let (db, record) = self.parts();
        db.space.garbage.salvage(record);
        record
    }

    /// Changes what WATCH does not count as the value: a hint, or a consumer group's progress. If
    /// that must outlive a restart, the caller logs it.
    pub fn housekeep<R>(&mut self, change: impl FnOnce(&mut Record) -> R) -> R {
        if self.is_changed {
            return change(self.parts().1);
        }
        self.note_old_value();
        let slot = self.place.slot;
        let (db, record) = self.parts();
        db.surrender_if_owed(record);
        let database = db.database_mut();
        database.uncount(record);
        let result = change(record);
        database.count(record);
        database.table.note_deadline_of(slot, record);
        result
    }

    /// Has the clients that are blocked on the key try again, although it has not changed.
    pub fn wake_waiters(&mut self) {
        let (db, record) = self.parts();
        db.space.interests.wake(db.index, record.key());
    }

    /// Whether the key did not exist before this entry was opened.
    pub fn is_new(&self) -> bool {
        self.is_new
    }

    /// Whether the record has been opened for a change, which takes it out of the totals.
    pub(super) fn is_changed(&self) -> bool {
        self.is_changed
    }

    #[inline]
    pub fn config(&self) -> &'a Config {
        self.db.config
    }

    pub fn now_ms(&self) -> u64 {
        self.db.now_ms()
    }

    /// See [`Db::new_hasher`].
    pub fn new_hasher(&mut self) -> Hasher {
        self.db.new_hasher()
    }

    /// See [`Db::seed`].
    #[inline]
    pub fn seed(&self) -> u64 {
        self.db.seed()
    }

    /// See [`Db::is_replaying`].
    #[inline]
    pub fn is_replaying(&self) -> bool {
        self.db.is_replaying()
    }

    /// See [`Db::is_logging`].
    pub fn is_logging(&self) -> bool {
        self.db.is_logging()
    }

    /// See [`Db::log`].
    pub fn log(&mut self, command: &[&[u8]]) {
        self.db.log(command);
    }

    /// Raises a keyspace notification. If the value ends up empty, `del` follows by itself.
    #[inline]
    pub fn announce(&mut self, event: Event) {
        if self.db.config.events.has(event.0) {
            self.queue_notification(event);
        }
    }

    /// As [`Entry::announce`], for an event on some fields of a hash.
    #[inline]
    pub fn announce_fields<T: AsRef<[u8]>>(
        &mut self,
        event: &'static str,
        names: impl Iterator<Item = T>,
    ) {
        self.announce((EventClass::Hash, event));
        if self.db.config.events.names_fields()
            && let Some(notification) = self.db.space.notifications.back_mut()
        {
            notification.fields = names.map(|name| name.as_ref().into()).collect();
        }
    }

    /// Whether [`Entry::log`] or [`Entry::announce_fields`] would do anything with the names of fields.
    pub fn wants_field_names(&self) -> bool {
        self.is_logging() || self.db.config.events.names_fields()
    }

    /// Apart, so that with notifications off a write inlines one test and makes no call.
    #[inline(never)]
    fn queue_notification(&mut self, event: Event) {
        let (db, record) = self.parts();
        db.announce(event, record.key());
    }

    #[inline]
    pub(super) fn announce_overwrite(&mut self, with: ValueType) {
        self.announce(OVERWRITTEN);
        if self.db.config.events.has(TYPE_CHANGED.0) && self.record().value_type() != with {
            self.announce(TYPE_CHANGED);
        }
    }

    /// Removes the key, without a notification.
    pub fn take(mut self) -> Record {
        self.record_mut();
        self.publish_change();
        let (db, record) = self.parts();
        if db.is_copy() {
            db.note_own_deadline(record.key(), None);
        }
        self.put_back();
        let record = self.db.database_mut().remove(self.place);
        // What dropping does is done, and the entry owns nothing.
        std::mem::forget(self);
        record
    }

    /// Says whether the value has become an empty collection.
    #[inline(always)]
    fn publish_change(&mut self) -> bool {
        let slot = self.place.slot;
        let (db, record) = self.parts();
        let database = db.database_mut();
        database.count(record);
        database.table.note_deadline_of(slot, record);
        let is_empty = record.is_empty_collection();
        db.space.feed.note_key(db.index, record.key());
        db.space.interests.touch(db.index, record.key());
        if db.is_copy() {
            db.note_own_deadline(record.key(), record.deadline());
        }
        is_empty
    }

    #[inline(always)]
    fn put_back(&mut self) {
        self.db.database_mut().table.refill(self.place.slot, self.record.take());
    }

    #[inline(never)]
    fn remove_empty(&mut self) {
        if self.is_changed {
            self.announce(DELETED);
        }
        self.put_back();
        self.db.database_mut().remove(self.place);
    }
}

impl Drop for Entry<'_> {
    #[inline(never)]
    fn drop(&mut self) {
        let is_empty = if self.is_changed { self.publish_change() } else { self.is_new };
        if is_empty { self.remove_empty() } else { self.put_back() }
    }
}
