//! One numbered database: a table of records, and running totals over them.
//!
//! The totals cover every record except one that an [`Entry`](super::Entry) is changing, which
//! takes it out with `uncount` and puts it back with `count`.

use std::ops::ControlFlow;

use fastrand::Rng;

use super::catalog::Catalog;
use super::census::{Census, CensusScope};
use super::snapshot::Walk;
use super::totals::Totals;
use super::values::Record;
use super::values::extension::Kind;
use crate::types::hasher::Hasher;
use crate::types::table::{Item, Slot, Stripe, Table};

pub struct Database {
    pub(super) table: Table<Record>,
    hasher: Hasher,
    totals: Totals,
    pub(super) catalog: Catalog,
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
            totals: Totals::default(),
            catalog: Catalog::default(),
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

    pub fn catalog(&self) -> &Catalog {
        &self.catalog
    }

    /// How many keys have a deadline.
    pub fn expiring(&self) -> usize {
        self.totals.expiring
    }

    /// The memory of the keys that have a deadline.
    pub(super) fn expiring_bytes(&self) -> usize {
        self.totals.expiring_bytes
    }

    pub fn timed_hashes(&self) -> usize {
        self.totals.timed_hashes
    }

    pub fn has_field_deadlines(&self) -> bool {
        self.totals.timed_hashes > 0
    }

    /// The extensions' types that it has values of.
    pub fn kinds_held(&self) -> impl Iterator<Item = &'static Kind> {
        self.totals.extensions.iter().filter(|(_, count)| *count > 0).map(|(kind, _)| *kind)
    }

    /// Whether some stream has what only Redis 8's have.
    pub fn has_newer_streams(&self) -> bool {
        self.totals.newer_streams > 0
    }

    /// What it takes to load all of it.
    #[cfg(feature = "links")]
    pub fn needs(&self) -> super::Needs {
        let of_streams = self.has_newer_streams().then_some(super::Needs::Redis8);
        self.kinds_held().map(Kind::needs).chain(of_streams).max().unwrap_or_default()
    }

    /// False only if no key or field has a deadline up to then.
    #[inline]
    pub fn may_expire_by(&self, unix_ms: u64) -> bool {
        self.table.deadline_hint().is_some_and(|deadline| deadline <= unix_ms)
    }

    pub fn census(&self) -> Option<&Census> {
        self.totals.census.as_deref()
    }

    pub(super) fn keep_census(&mut self, scope: CensusScope) {
        if scope != self.census().map_or(CensusScope::default(), |census| census.scope) {
            self.totals.census = (scope != CensusScope::default()).then(|| {
                let mut census = Box::new(Census::new(scope));
                self.table
                    .iter()
                    .for_each(|record| census.count(record, record.heap_bytes(), true));
                census
            });
        }
    }

    pub fn mean_deadline(&self) -> Option<u64> {
        self.totals.deadline_sum.checked_div(self.totals.expiring as u128).map(|mean| mean as u64)
    }

    /// The part of [`Database::heap_bytes`] that is not keys and values.
    pub fn table_bytes(&self) -> usize {
        self.table.heap_bytes()
    }

    #[inline]
    pub fn heap_bytes(&self) -> usize {
        self.table.heap_bytes() + self.totals.record_bytes
    }

    #[inline]
    pub fn hash(&self, key: &[u8]) -> u64 {
        key_hash(&self.hasher, self.table.is_divided(), key)
    }

    #[inline(always)]
    pub fn prefetch_bucket(&self, hash: u64) {
        self.table.prefetch_bucket(hash);
    }

    #[inline(always)]
    pub fn prefetch_record(&self, hash: u64) {
        self.table.prefetch_item(hash);
    }

    #[inline]
    pub(super) fn find(&self, key: &[u8]) -> Option<Place> {
        self.find_with_deadline(key).map(|(place, _)| place)
    }

    /// Also gives when the key, or one of its fields, may first expire.
    #[inline]
    pub(super) fn find_with_deadline(&self, key: &[u8]) -> Option<(Place, Option<u64>)> {
        let hash = self.hash(key);
        let (slot, record) = self.table.find_item(hash, |record| record.key() == key)?;
        Some((Place { slot, hash }, Item::deadline(record)))
    }

    /// The record is not yet counted.
    #[inline]
    pub(super) fn insert(&mut self, record: Record) -> Place {
        let hash = self.hash(record.key());
        let rehash = rehasher(&self.hasher, self.table.is_divided());
        Place { slot: self.table.insert(hash, record, rehash, Record::prefetch_key), hash }
    }

    pub(super) fn remove(&mut self, Place { slot, hash }: Place) -> Record {
        let rehash = rehasher(&self.hasher, self.table.is_divided());
        let mut record = self.table.remove(slot, hash, rehash);
        self.catalog.forget(&mut record);
        self.uncount(&record);
        record
    }

    /// The record is new or has been through the gate, so whatever its epoch was, it is not owed.
    #[inline(always)]
    pub(super) fn count(&mut self, record: &mut Record) {
        record.set_epoch(self.epoch);
        self.catalog.note(record);
        self.totals.add(record);
    }

    #[inline(always)]
    pub(super) fn uncount(&mut self, record: &Record) {
        self.totals.subtract(record);
    }

    /// Lets `copy` replace the blocks of each record in the segment that has `hash`. If it does, it
    /// returns what the record took before. Returns the hash to go on from, if there is more.
    pub(super) fn relocate(
        &mut self,
        hash: u64,
        mut copy: impl FnMut(&mut Record) -> Option<usize>,
    ) -> Option<u64> {
        self.table.visit_segment(hash, |record| {
            if let Some(old_bytes) = copy(record) {
                self.totals.resize(record, old_bytes);
            }
            ControlFlow::Continue(())
        })
    }

    pub(super) fn random(&self, rng: &mut Rng) -> Option<Place> {
        let slot = self.table.random(rng)?;
        Some(Place { slot, hash: self.hash(self.table[slot].key()) })
    }

    /// Whatever its deadline, and as no use of the key.
    pub fn record(&self, key: &[u8]) -> Option<&Record> {
        self.find(key).map(|place| &self.table[place.slot])
    }

    pub fn scan<'a>(&'a self, cursor: u64, count: usize, visit: impl FnMut(&'a Record)) -> u64 {
        self.table.scan(cursor, count, |record| self.hash(record.key()), visit)
    }
}
