//! An array as the value of a key. A frozen one is a clone.

use super::array::{Array, MAX_INDEX};
use super::slice::SliceSize;
use super::{KIND, settings, stored};
use crate::config::EventClass;
use crate::keyspace::Entry;
use crate::keyspace::values::extension::{Chain, ModuleOut, Still, Value};
use crate::keyspace::values::{Editor, LargeValue, Record, ValueType, View};
use crate::text::{IntText, parse_unsigned_lenient};
use crate::types::allocation::Pieces;

/// Redis's digest takes in every empty position, which can take for ever. Past so many, this one
/// takes in indices instead.
const MAX_DIGESTED_GAPS: u64 = 1 << 20;

impl LargeValue for Array {
    fn heap_bytes(&self) -> usize {
        Array::heap_bytes(self)
    }

    fn is_spent(&self) -> bool {
        self.count() == 0
    }
}

impl Value for Array {
    fn duplicate(&self) -> Box<dyn Value> {
        Box::new(self.clone())
    }

    fn freeze(&mut self) -> Box<dyn Still> {
        Box::new(StillArray { array: self.clone(), next: None })
    }

    fn save(&self, out: &mut dyn ModuleOut) {
        let mut next = None;
        while !stored::save_more(self, &mut next, out) {}
    }

    fn is_slow_to_free(&self) -> bool {
        self.slice_count() > 64
    }

    fn into_pieces(self: Box<Self>) -> Box<dyn Pieces> {
        Box::new(Array::into_pieces(*self))
    }

    fn prefetch(&self, word: &[u8]) {
        if let Some(index) = parse_unsigned_lenient(word) {
            Array::prefetch(self, index);
        }
    }
}

struct StillArray {
    array: Array,
    next: Option<u64>,
}

impl Still for StillArray {
    fn save_more(&mut self, out: &mut dyn ModuleOut) -> bool {
        stored::save_more(&self.array, &mut self.next, out)
    }

    fn thaw(self: Box<Self>) -> Box<dyn Value> {
        Box::new(self.array)
    }

    fn into_remains(self: Box<Self>) -> Option<Box<dyn Value>> {
        (self.array.is_slow_to_free() && !self.array.is_shared()).then(|| self.thaw())
    }
}

pub fn digest(record: &Record, chain: Chain) {
    let (array, mut next): (&Array, _) = (record.extension(), 0);
    let spells_gaps = array.len() - array.count() <= MAX_DIGESTED_GAPS;
    array.for_each(0, MAX_INDEX, |index, element| {
        match spells_gaps {
            true => (next..index).for_each(|_| chain(b"(null)")),
            false => chain(&IntText::new(index)),
        }
        element.with_text(&mut *chain);
        next = index + 1;
    });
}

impl<'a> View<'a> for &'a Array {
    const TYPE: ValueType = ValueType::Extension(&KIND);

    #[inline]
    fn new(record: &'a Record) -> Self {
        record.extension()
    }
}

pub struct ArrayMut<'a>(Entry<'a>);

impl<'a> Editor<'a> for ArrayMut<'a> {
    const TYPE: ValueType = ValueType::Extension(&KIND);

    #[inline]
    fn new(entry: Entry<'a>) -> Self {
        Self(entry)
    }

    fn empty(key: &[u8]) -> Record {
        Record::of_extension(key, &KIND, Box::new(Array::default()))
    }
}

impl ArrayMut<'_> {
    #[inline]
    pub fn get(&self) -> &Array {
        self.0.record().extension()
    }

    /// Changes the key, and raises `event`.
    #[inline]
    pub fn change<R>(
        &mut self,
        event: &'static str,
        change: impl FnOnce(&mut Array, SliceSize) -> R,
    ) -> R {
        let size = settings::slice_size(self.0.config());
        let result = change(self.0.record_mut().extension_mut(), size);
        self.0.announce((EventClass::Array, event));
        self.0.note_effect_needs(KIND.needs());
        result
    }
}
