//! The large form of a hash: a table of records, each a name, a value and a deadline.
//!
//! `record_bytes` and `expiring` are always totals over the records, so those change only through
//! [`Dict::update`].

use std::convert::Infallible;
use std::mem;
use std::sync::Arc;

use fastrand::Rng;

use super::allocation::Pieces;
use super::buffer::Buffer;
use super::hasher::Hasher;
use super::record::Record;
use super::table::{CacheLine, Item, Slot, Table, cursor_at};
use super::versioned::named::Named;
use super::versioned::{Opened, Versioned};

/// A record that is never boxed.
pub type Field = Record<Infallible>;

impl Item for Field {
    type Align = CacheLine;

    #[inline]
    fn prefetch(&self) {
        Record::prefetch(self);
    }

    #[inline]
    fn deadline(&self) -> Option<u64> {
        Record::deadline(self)
    }
}

#[derive(Clone)]
pub struct Dict {
    table: Table<Field>,
    hasher: Hasher,
    record_bytes: usize,
    /// How many records have a deadline.
    expiring: usize,
}

impl Dict {
    pub fn new(hasher: Hasher) -> Self {
        Self { table: Table::default(), hasher, record_bytes: 0, expiring: 0 }
    }

    pub fn len(&self) -> usize {
        self.table.len()
    }

    pub fn is_empty(&self) -> bool {
        self.table.is_empty()
    }

    pub fn heap_bytes(&self) -> usize {
        self.table.heap_bytes() + self.record_bytes
    }

    pub fn into_pieces(self) -> impl Pieces {
        self.table.into_segments().map(|segment| {
            segment.heap_bytes() + segment.items().map(Field::allocated_bytes).sum::<usize>()
        })
    }

    #[inline]
    fn find(&self, name: &[u8]) -> (u64, Option<Slot>) {
        let hash = self.hasher.hash(name);
        (hash, self.table.find(hash, |field| field.key() == name))
    }

    #[inline]
    pub fn get(&self, name: &[u8]) -> Option<&Field> {
        self.find(name).1.map(|slot| &self.table[slot])
    }

    /// Starts loading the bucket of `name`, and returns its hash.
    #[inline]
    pub fn prefetch_bucket(&self, name: &[u8]) -> u64 {
        let hash = self.hasher.hash(name);
        self.table.prefetch_bucket(hash);
        hash
    }

    #[inline]
    pub fn prefetch_field(&self, hash: u64) {
        self.table.prefetch_item(hash);
    }

    /// Sets a value and a deadline, and says whether the name is new.
    #[inline]
    pub fn insert(&mut self, name: &[u8], value: &[u8], deadline: Option<u64>) -> bool {
        let (hash, slot) = self.find(name);
        if let Some(slot) = slot {
            self.update_at(slot, |field| {
                field.set_inline(0, value);
                field.set_deadline(deadline);
            });
        } else {
            let field = Field::inline(name, 0, value, deadline);
            self.record_bytes += field.allocated_bytes();
            self.expiring += usize::from(deadline.is_some());
            self.table.insert(
                hash,
                field,
                |field| self.hasher.hash(field.key()),
                Field::prefetch_key,
            );
        }
        slot.is_none()
    }

    /// Changes a value or a deadline, but not the name.
    fn update<R>(&mut self, name: &[u8], change: impl FnOnce(&mut Field) -> R) -> Option<R> {
        self.find(name).1.map(|slot| self.update_at(slot, change))
    }

    #[inline]
    fn update_at<R>(&mut self, slot: Slot, change: impl FnOnce(&mut Field) -> R) -> R {
        let field = &mut self.table[slot];
        self.record_bytes -= field.allocated_bytes();
        self.expiring -= usize::from(field.deadline().is_some());
        let result = change(field);
        self.expiring += usize::from(field.deadline().is_some());
        self.record_bytes += field.allocated_bytes();
        self.table.note_deadline(slot);
        result
    }

    fn remove(&mut self, name: &[u8]) -> Option<Field> {
        let (hash, slot) = self.find(name);
        let field = self.table.remove(slot?, hash, |field| self.hasher.hash(field.key()));
        self.record_bytes -= field.allocated_bytes();
        self.expiring -= usize::from(field.deadline().is_some());
        Some(field)
    }

    pub fn iter(&self) -> impl Iterator<Item = &Field> {
        self.table.iter()
    }

    pub fn random(&self, rng: &mut Rng) -> Option<&Field> {
        self.table.random(rng).map(|slot| &self.table[slot])
    }

    /// See [`Table::scan`].
    pub fn scan<'a>(&'a self, cursor: u64, count: usize, visit: impl FnMut(&'a Field)) -> u64 {
        self.table.scan(cursor, count, |field| self.hasher.hash(field.key()), visit)
    }

    #[inline]
    pub fn has_deadlines(&self) -> bool {
        self.expiring > 0
    }

    /// See [`Table::deadline_hint`].
    pub fn deadline_hint(&self) -> Option<u64> {
        self.table.deadline_hint()
    }
}

impl Named for Dict {
    type Value = Field;
    type Saved = Arc<Field>;

    fn element_bytes(&self) -> usize {
        self.heap_bytes() / self.len().max(1)
    }

    fn position(&self, name: &[u8]) -> Option<u64> {
        Some(cursor_at(self.hasher.hash(name)))
    }

    fn scan_named(&self, cursor: u64, count: usize, mut visit: impl FnMut(&[u8], &Field)) -> u64 {
        self.scan(cursor, count, |field| visit(field.key(), field))
    }

    fn put_back(&mut self, name: &[u8], field: Option<&Field>) {
        match field {
            Some(field) => _ = self.insert(name, field.bytes(), field.deadline()),
            None => _ = self.remove(name),
        }
    }
}

impl Versioned<Dict> {
    /// Opens the hash to replace or remove a value, which moves to the versions that want it.
    #[inline(always)]
    fn open_to_replace(&mut self, name: &[u8]) -> Opened<'_, Dict> {
        self.open_name(name, move |dict| {
            dict.update(name, |field| {
                Arc::new(mem::replace(field, Field::inline(name, 0, b"", field.deadline())))
            })
        })
    }

    /// See [`Dict::insert`].
    #[inline]
    pub fn insert(&mut self, name: &[u8], value: &[u8], deadline: Option<u64>) -> bool {
        self.open_to_replace(name).insert(name, value, deadline)
    }

    /// As [`Dict::insert`], but a field that is there keeps its deadline.
    pub fn set_value(&mut self, name: &[u8], value: &[u8]) -> bool {
        let mut dict = self.open_to_replace(name);
        dict.update(name, |field| field.set_inline(0, value)).is_none()
            && dict.insert(name, value, None)
    }

    pub fn set_deadline(&mut self, name: &[u8], deadline: Option<u64>) {
        let mut dict = self.open_name(name, |dict| dict.get(name).cloned().map(Arc::new));
        dict.update(name, |field| field.set_deadline(deadline));
    }

    /// Says whether the field was there.
    pub fn remove(&mut self, name: &[u8]) -> bool {
        self.open_to_replace(name).remove(name).is_some()
    }

    /// See [`Table::collect_due`].
    pub fn collect_due(&mut self, now: u64, visit: impl FnMut(&Field)) -> Option<usize> {
        self.open(|_, _| {}).table.collect_due(now, visit)
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::*;

    #[test]
    fn matches_a_map_and_counts_its_bytes() {
        let mut rng = Rng::with_seed(1);
        let mut dict = Dict::new(Hasher::new([1, 2, 3, 4]));
        let mut model = BTreeMap::new();
        for _ in 0..20_000 {
            let name = rng.u16(..3_000).to_string().into_bytes();
            match rng.u8(..8) {
                0 | 1 => assert_eq!(dict.remove(&name).is_some(), model.remove(&name).is_some()),
                _ => {
                    let value = (vec![rng.u8(..); rng.usize(..300)], rng.bool().then_some(9));
                    let added = dict.insert(&name, &value.0, value.1);
                    assert_eq!(added, model.insert(name, value).is_none());
                }
            }
        }
        let plain =
            |field: &Field| (field.key().to_vec(), (field.bytes().to_vec(), field.deadline()));
        assert_eq!(dict.iter().map(plain).collect::<BTreeMap<_, _>>(), model);
        assert_eq!(dict.record_bytes, dict.iter().map(Field::allocated_bytes).sum());
        assert_eq!(dict.expiring, dict.iter().filter_map(Field::deadline).count());
    }
}
