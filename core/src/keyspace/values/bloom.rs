//! Bloom filters, which are always boxed. One with no items is still a key.

use super::{Editor, Large, LargeValue, Record, ValueType, View};
use crate::keyspace::Entry;
use crate::types::bloom::{Filter, Fingerprint, NoRoom, Plan};

pub type LargeBloom = Filter;

impl LargeValue for Filter {
    fn heap_bytes(&self) -> usize {
        Filter::heap_bytes(self)
    }

    fn is_spent(&self) -> bool {
        false
    }
}

impl<'a> View<'a> for &'a Filter {
    const TYPE: ValueType = ValueType::Bloom;

    #[inline]
    fn new(record: &'a Record) -> Self {
        match record.as_boxed() {
            Some(Large::Bloom(filter)) => filter,
            _ => unreachable!("the record holds a Bloom filter"),
        }
    }
}

pub struct FilterMut<'a> {
    pub entry: Entry<'a>,
}

impl<'a> Editor<'a> for FilterMut<'a> {
    const TYPE: ValueType = ValueType::Bloom;

    #[inline]
    fn new(entry: Entry<'a>) -> Self {
        Self { entry }
    }

    fn empty(key: &[u8]) -> Record {
        let filter = Filter::new(Plan::DEFAULT, usize::MAX).expect("the default filter is small");
        Record::boxed(key, Large::Bloom(filter), None)
    }
}

impl FilterMut<'_> {
    #[inline]
    fn get_mut(&mut self) -> &mut Filter {
        match self.entry.record_mut().as_boxed_mut() {
            Some(Large::Bloom(filter)) => filter,
            _ => unreachable!("the record holds a Bloom filter"),
        }
    }

    /// Replaces the filter with an empty one.
    pub fn reset(&mut self, plan: Plan) -> Result<(), NoRoom> {
        let filter = Filter::new(plan, self.entry.room())?;
        *self.get_mut() = filter;
        Ok(())
    }

    /// Returns whether the item is new. Only then is the key changed.
    #[inline]
    pub fn add(&mut self, item: &[u8]) -> Result<bool, NoRoom> {
        let (filter, item): (&Filter, _) = (View::new(self.entry.record()), Fingerprint::of(item));
        if filter.contains(item) {
            return Ok(false);
        }
        let prepared = filter.prepare_insert(|| self.entry.room())?;
        self.get_mut().insert(item, prepared);
        Ok(true)
    }
}
