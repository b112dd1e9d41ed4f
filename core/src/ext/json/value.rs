//! A document as the value of a key. A small one lies in the key's own record.

use ruddle_json::{Document, Seed, Value};

use super::{KIND, stored};
use crate::keyspace::Entry;
use crate::keyspace::values::extension::{self, ModuleOut, Still};
use crate::keyspace::values::packing::Packing;
use crate::keyspace::values::{Editor, LargeValue, Record, ValueType, View};
use crate::types::allocation::Pieces;
use crate::types::buffer::Buffer;

static PACKING: Packing = Packing {
    kind: &KIND,
    slot: 0,
    save: |bytes, out| stored::save(Value::from_packed(bytes), out),
};

impl LargeValue for Document {
    fn heap_bytes(&self) -> usize {
        Document::heap_bytes(self)
    }

    fn is_spent(&self) -> bool {
        false
    }
}

impl extension::Value for Document {
    fn packed(&self) -> Option<(&'static Packing, &[u8])> {
        Some((&PACKING, self.value().as_packed()?))
    }

    fn duplicate(&self) -> Box<dyn extension::Value> {
        Box::new(self.clone())
    }

    fn freeze(&mut self) -> Box<dyn Still> {
        Box::new(StillDocument { document: self.clone(), saving: None })
    }

    fn save(&self, out: &mut dyn ModuleOut) {
        stored::save(self.value(), out);
    }

    fn is_slow_to_free(&self) -> bool {
        self.is_slow_to_drop()
    }

    fn into_pieces(self: Box<Self>) -> Box<dyn Pieces> {
        Box::new(self.into_remains())
    }
}

struct StillDocument {
    document: Document,
    saving: Option<stored::Saving>,
}

impl Still for StillDocument {
    fn save_more(&mut self, out: &mut dyn ModuleOut) -> bool {
        self.saving.get_or_insert_with(|| stored::Saving::new(&self.document)).advance(out)
    }

    fn thaw(self: Box<Self>) -> Box<dyn extension::Value> {
        Box::new(self.document)
    }

    fn into_remains(self: Box<Self>) -> Option<Box<dyn extension::Value>> {
        let Self { document, saving } = *self;
        drop(saving);
        document.is_slow_to_drop().then(|| Box::new(document) as _)
    }
}

impl<'a> View<'a> for Value<'a> {
    const TYPE: ValueType = ValueType::Extension(&KIND);

    #[inline]
    fn new(record: &'a Record) -> Self {
        match record.is_boxed() {
            true => record.extension::<Document>().value(),
            false => Self::from_packed(record.bytes()),
        }
    }
}

pub struct DocumentMut<'a> {
    pub entry: Entry<'a>,
}

impl<'a> Editor<'a> for DocumentMut<'a> {
    const TYPE: ValueType = ValueType::Extension(&KIND);

    #[inline]
    fn new(entry: Entry<'a>) -> Self {
        Self { entry }
    }

    fn empty(key: &[u8]) -> Record {
        Record::of_extension(key, &KIND, Box::new(Document::from(Value::NULL)))
    }
}

impl DocumentMut<'_> {
    #[inline]
    pub fn root(&self) -> Value<'_> {
        View::new(self.entry.record())
    }

    #[inline]
    pub fn seed(&self) -> Seed {
        Seed(self.entry.seed())
    }

    /// The key keeps its deadline.
    #[inline]
    pub fn replace(&mut self, document: Document) {
        let record = self.entry.record_to_overwrite();
        match document.value().as_packed() {
            Some(bytes) => record.set_packed_extension(&PACKING, bytes),
            None => record.set_extension(&KIND, Box::new(document)),
        }
    }

    #[inline]
    pub fn edit(&mut self, change: impl FnOnce(&mut Document, Seed)) {
        let seed = self.seed();
        let record = self.entry.record_mut();
        if !record.is_boxed() {
            let mut copy = Document::from(Value::from_packed(record.bytes()));
            change(&mut copy, seed);
            return self.replace(copy);
        }
        let large = record.extension_mut::<Document>();
        change(large, seed);
        if large.value().as_packed().is_some() {
            let shrunk = large.clone();
            self.replace(shrunk);
        }
    }
}
