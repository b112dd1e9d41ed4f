//! Removing keys and hash fields whose time has come: on access, and by a sweep.

use super::database::Place;
use super::values::{Record, hash};
use super::{Db, Event, Keyspace};
use crate::config::{Config, EventClass};
use crate::types::table::Item;

/// What one step of the sweep did.
#[derive(Default)]
pub struct Sweep {
    pub examined: usize,
    pub expired: usize,
}

impl Db<'_> {
    #[inline]
    pub(super) fn is_past(&self, deadline: Option<u64>) -> bool {
        deadline.is_some_and(|deadline| deadline < self.now_ms() && !self.space.is_replaying)
    }

    pub(super) fn is_expired(&self, record: &Record) -> bool {
        self.is_past(record.deadline())
    }

    /// The place of the record, if anything is left of it once its due parts have expired.
    #[inline(never)]
    pub(super) fn unless_expired(&mut self, place: Place) -> Option<Place> {
        if !self.is_past(Item::deadline(self.at(place))) {
            return Some(place);
        }
        if self.space.hides_expired {
            return (!self.is_expired(self.at(place))).then_some(place);
        }
        self.expire(place, usize::MAX).0
    }

    /// Whether this is a replica's data, as one of its own clients sees it.
    #[inline]
    pub fn is_copy(&self) -> bool {
        self.space.hides_expired && !self.space.is_replaying
    }

    /// A hash field whose deadline is before this is still there, but must not be shown.
    #[inline]
    pub fn fields_hidden_before(&self) -> u64 {
        if self.is_copy() { self.now_ms() } else { 0 }
    }

    #[cold]
    pub(super) fn note_own_deadline(&mut self, key: &[u8], deadline: Option<u64>) {
        self.space.own_deadlines.note(self.index, key, deadline);
    }

    /// Must precede the insertion of a key that a lookup did not find.
    #[inline]
    pub(super) fn expire_if_hidden(&mut self, key: &[u8]) {
        if self.is_copy()
            && let Some(place) = self.database().find(key)
        {
            self.expire(place, usize::MAX);
        }
    }

    /// Also returns how many keys or fields went: for fields, not many more than `budget`.
    #[cold]
    fn expire(&mut self, place: Place, budget: usize) -> (Option<Place>, usize) {
        if self.space.is_paused || self.space.hides(self.at(place)) {
            return ((!self.is_expired(self.at(place))).then_some(place), 0);
        }
        // Expiry is not the doing of the command that happened to notice it.
        let before = (self.space.changes, self.space.effects.command_is_logged);
        let len_before = self.database().len();
        let count = if self.is_expired(self.at(place)) {
            self.remove_unasked(place, (EventClass::Expired, "expired"));
            self.space.stats.expired_keys += 1;
            1
        } else {
            let fields = hash::expire_due_fields(self.entry_at(place, false), budget);
            self.space.stats.expired_fields += fields as u64;
            fields
        };
        (self.space.changes, self.space.effects.command_is_logged) = before;
        ((self.database().len() == len_before).then_some(place), count)
    }

    /// Removes a key that no command asked to, which so counts as no command's change.
    pub(super) fn remove_unasked(&mut self, place: Place, event: Event) {
        let changes = self.space.changes;
        let mut record = self.entry_at(place, false).take();
        self.log(&[b"DEL", record.key()]);
        self.announce(event, record.key());
        self.space.garbage.salvage(&mut record);
        self.space.changes = changes;
    }

    /// Sweeps the next segment that may have something due. `None` ends a round of the database.
    fn sweep_segment(&mut self, budget: usize) -> Option<Sweep> {
        let (now, mut keys, mut ends) = (self.now_ms(), Vec::new(), Vec::new());
        let examined = self.database_mut().table.collect_due(now, |record| {
            keys.extend_from_slice(record.key());
            ends.push(keys.len());
        })?;
        let (mut expired, mut start) = (0, 0);
        for end in ends {
            let place = self.database().find(&keys[start..end]).expect("each due key is apart");
            // A segment may hold a thousand hashes. Those past the budget wait for the next round.
            let (survivor, count) =
                if expired < budget { self.expire(place, budget) } else { (Some(place), 0) };
            if let Some(place) = survivor {
                self.database_mut().table.note_deadline(place.slot);
            }
            self.space.effects.end_unit();
            (expired, start) = (expired + count, end);
        }
        Some(Sweep { examined: examined.max(expired), expired })
    }
}

impl Keyspace {
    /// A time before which nothing expires.
    pub fn deadline_hint(&self) -> Option<u64> {
        if self.hides_expired {
            return self.own_deadlines.earliest();
        }
        self.occupied.iter().filter_map(|&index| self.databases[index].table.deadline_hint()).min()
    }

    /// Expires what is due, going on from the last call, until it has examined about `budget`
    /// records or has been round every database.
    pub fn sweep(&mut self, config: &Config, budget: usize) -> Sweep {
        let before = self.stats;
        let step = match self.hides_expired {
            true => self.sweep_own_keys(config, budget),
            false => self.sweep_all_keys(config, budget),
        };
        self.stats.swept_keys += self.stats.expired_keys - before.expired_keys;
        self.stats.swept_fields += self.stats.expired_fields - before.expired_fields;
        step
    }

    fn sweep_all_keys(&mut self, config: &Config, budget: usize) -> Sweep {
        self.own_deadlines = Default::default();
        let mut total = Sweep::default();
        let mut rounds_ended = 0;
        while total.examined < budget && rounds_ended <= self.databases.len() {
            match self.db(self.sweep_at, config).sweep_segment(budget) {
                Some(step) => {
                    total.examined += step.examined;
                    total.expired += step.expired;
                }
                None => {
                    self.sweep_at = (self.sweep_at + 1) % self.databases.len();
                    rounds_ended += 1;
                }
            }
        }
        total
    }

    /// A replica's sweep.
    fn sweep_own_keys(&mut self, config: &Config, budget: usize) -> Sweep {
        let mut total = Sweep::default();
        while total.examined < budget
            && let Some((deadline, (index, key))) = self.own_deadlines.pop_due(self.now_ms)
        {
            let mut db = self.db(index, config);
            let place = db.database().find(&key);
            if let Some(place) = place.filter(|&place| db.at(place).deadline() == Some(deadline)) {
                total.expired += db.expire(place, budget).1;
                self.effects.end_unit();
            }
            total.examined += 1;
        }
        total
    }
}
