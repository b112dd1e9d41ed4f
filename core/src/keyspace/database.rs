//! One numbered database: a table of records, and running totals over them.
//!
//! The totals cover every record except one that an [`Entry`](super::Entry) is changing, which
//! takes it out with `uncount` and puts it back with `count`.

use std::ops::ControlFlow;

use fastrand::Rng;

use super::snapshot::Walk;
use super::values::{Record, hash};
use crate::types::hasher::Hasher;
use crate::types::table::{Slot, Stripe, Table};

pub struct Database {
    pub(super) table: Table<Record>,
    hasher: Hasher,
    record_bytes: usize,
    expiring: usize,
    deadline_sum: u128,
    /// How many hashes have a field with a deadline.
    timed_hashes: usize,
    bloom_filters: usize,
    /// A record with the other epoch is owed to the running snapshot.
    pub(super) epoch: bool,
    /// There while any record may be owed.
    pub(super) walk: Option<Walk>,
    /// Where eviction samples next.
    pub(super) hand: Stripe,
}

/// A record's place, until the next insertion or removal.
#[derive(Clone, Copy)]
pub(super) struct Place {
    pub slot: Slot,
    pub hash: u64,
}

#[inline]
fn key_hash(hasher: &Hasher, is_by_slot: bool, key: &[u8]) -> u64 {
    let hash = hasher.hash(key);
    if is_by_slot { super::slots::slotted(key, hash) } else { hash }
}

#[inline]
fn rehasher(hasher: &Hasher, is_by_slot: bool) -> impl Fn(&Record) -> u64 {
    move |record| key_hash(hasher, is_by_slot, record.key())
}

impl Database {
    pub(super) fn new(hasher: Hasher) -> Self {
        Self {
            table: Table::default(),
            hasher,
            record_bytes: 0,
            expiring: 0,
            deadline_sum: 0,
            timed_hashes: 0,
            bloom_filters: 0,
            epoch: false,
            walk: None,
            hand: Stripe::default(),
        }
    }

    /// Counts keys that are past their deadline but not yet removed, as Redis does.
    pub fn len(&self) -> usize {
        self.table.len()
    }

    pub fn is_empty(&self) -> bool {
        self.table.is_empty()
    }

    /// How many keys have a deadline.
    pub fn expiring(&self) -> usize {
        self.expiring
    }

    pub fn timed_hashes(&self) -> usize {
        self.timed_hashes
    }

    pub fn has_field_deadlines(&self) -> bool {
        self.timed_hashes > 0
    }

    #[cfg(feature = "links")]
    pub fn has_bloom_filters(&self) -> bool {
        self.bloom_filters > 0
    }

    pub fn mean_deadline(&self) -> Option<u64> {
        self.deadline_sum.checked_div(self.expiring as u128).map(|mean| mean as u64)
    }

    /// The part of [`Database::heap_bytes`] that is not keys and values.
    pub fn table_bytes(&self) -> usize {
        self.table.heap_bytes()
    }

    #[inline]
    pub fn heap_bytes(&self) -> usize {
        self.table.heap_bytes() + self.record_bytes
    }

    #[inline]
    pub fn hash(&self, key: &[u8]) -> u64 {
        key_hash(&self.hasher, self.table.is_divided(), key)
    }

    #[inline]
    pub fn prefetch_bucket(&self, hash: u64) {
        self.table.prefetch_bucket(hash);
    }

    #[inline]
    pub fn prefetch_record(&self, hash: u64) {
        self.table.prefetch_item(hash);
    }

    /// See [`Table::guess`].
    #[inline]
    pub(super) fn guess(&self, key: &[u8]) -> Option<&Record> {
        self.table.guess(self.hash(key))
    }

    #[inline]
    pub(super) fn find(&self, key: &[u8]) -> Option<Place> {
        let hash = self.hash(key);
        Some(Place { slot: self.table.find(hash, |record| record.key() == key)?, hash })
    }

    #[inline]
    pub(super) fn insert(&mut self, record: Record) -> Place {
        let hash = self.hash(record.key());
        let rehash = rehasher(&self.hasher, self.table.is_divided());
        let slot = self.table.insert(hash, record, rehash);
        self.count(slot);
        Place { slot, hash }
    }

    pub(super) fn remove(&mut self, Place { slot, hash }: Place) -> Record {
        self.uncount(slot);
        let rehash = rehasher(&self.hasher, self.table.is_divided());
        self.table.remove(slot, hash, rehash)
    }

    /// The record is new or has been through the gate, so whatever its epoch was, it is not owed.
    #[inline]
    pub(super) fn count(&mut self, slot: Slot) {
        let record = &mut self.table[slot];
        record.set_epoch(self.epoch);
        self.record_bytes += record.heap_bytes();
        if hash::field_deadline_floor(record).is_some() {
            self.timed_hashes += 1;
        } else if record.is_bloom_filter() {
            self.bloom_filters += 1;
        }
        if let Some(deadline) = record.deadline() {
            self.expiring += 1;
            self.deadline_sum += u128::from(deadline);
        }
    }

    #[inline]
    pub(super) fn uncount(&mut self, slot: Slot) {
        let record = &self.table[slot];
        self.record_bytes -= record.heap_bytes();
        if hash::field_deadline_floor(record).is_some() {
            self.timed_hashes -= 1;
        } else if record.is_bloom_filter() {
            self.bloom_filters -= 1;
        }
        if let Some(deadline) = record.deadline() {
            self.expiring -= 1;
            self.deadline_sum -= u128::from(deadline);
        }
    }

    /// Copies the chosen records of the segment that has `hash`. Returns the hash to go on from,
    /// if there is more.
    pub(super) fn relocate(
        &mut self,
        hash: u64,
        mut is_chosen: impl FnMut(&Record) -> bool,
    ) -> Option<u64> {
        self.table.visit_segment(hash, |record| {
            if is_chosen(record) {
                self.record_bytes -= record.heap_bytes();
                *record = record.clone();
                self.record_bytes += record.heap_bytes();
            }
            ControlFlow::Continue(())
        })
    }

    pub(super) fn random(&self, rng: &mut Rng) -> Option<Place> {
        let slot = self.table.random(rng)?;
        Some(Place { slot, hash: self.hash(self.table[slot].key()) })
    }

    pub(super) fn scan<'a>(
        &'a self,
        cursor: u64,
        count: usize,
        visit: impl FnMut(&'a Record),
    ) -> u64 {
        self.table.scan(cursor, count, |record| self.hash(record.key()), visit)
    }
}
