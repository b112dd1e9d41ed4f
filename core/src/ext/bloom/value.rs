//! A filter as the value of a key. One with no items is still a key.

use super::filter::{Filter, Fingerprint, FrozenFilter, NoRoom, Plan};
use super::{KIND, stored};
use crate::keyspace::Entry;
use crate::keyspace::values::extension::{ModuleOut, Still, Value};
use crate::keyspace::values::{Editor, LargeValue, Record, ValueType, View};
use crate::types::allocation::Pieces;

impl LargeValue for Filter {
    fn heap_bytes(&self) -> usize {
        Filter::heap_bytes(self)
    }

    fn is_spent(&self) -> bool {
        false
    }
}

impl Value for Filter {
    fn duplicate(&self) -> Box<dyn Value> {
        Box::new(self.clone())
    }

    fn freeze(&mut self) -> Box<dyn Still> {
        Box::new(StillFilter { filter: Filter::freeze(self), layers_saved: 0 })
    }

    fn save(&self, out: &mut dyn ModuleOut) {
        let mut layers_saved = 0;
        while !stored::save_more(self, &mut layers_saved, out) {}
    }

    /// A layer is one block, however large.
    fn is_slow_to_free(&self) -> bool {
        false
    }

    fn into_pieces(self: Box<Self>) -> Box<dyn Pieces> {
        Box::new(std::iter::empty())
    }
}

struct StillFilter {
    filter: FrozenFilter,
    layers_saved: usize,
}

impl Still for StillFilter {
    fn save_more(&mut self, out: &mut dyn ModuleOut) -> bool {
        stored::save_more(&self.filter, &mut self.layers_saved, out)
    }

    fn thaw(self: Box<Self>) -> Box<dyn Value> {
        Box::new(self.filter.thaw())
    }

    fn into_remains(self: Box<Self>) -> Option<Box<dyn Value>> {
        None
    }
}

impl<'a> View<'a> for &'a Filter {
    const TYPE: ValueType = ValueType::Extension(&KIND);

    #[inline]
    fn new(record: &'a Record) -> Self {
        record.extension()
    }
}

pub struct FilterMut<'a> {
    pub entry: Entry<'a>,
}

impl<'a> Editor<'a> for FilterMut<'a> {
    const TYPE: ValueType = ValueType::Extension(&KIND);

    #[inline]
    fn new(entry: Entry<'a>) -> Self {
        Self { entry }
    }

    fn empty(key: &[u8]) -> Record {
        let filter = Filter::new(Plan::DEFAULT, usize::MAX).expect("the default filter is small");
        Record::of_extension(key, &KIND, Box::new(filter))
    }
}

impl FilterMut<'_> {
    /// Replaces the filter with an empty one.
    pub fn reset(&mut self, plan: Plan) -> Result<(), NoRoom> {
        let filter = Filter::new(plan, self.entry.room())?;
        *self.entry.record_mut().extension_mut() = filter;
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
        self.entry.record_mut().extension_mut::<Filter>().insert(item, prepared);
        Ok(true)
    }
}
