//! Suggestions as the value of a key, which goes with the last of them.

pub mod commands;
mod stored;

use std::sync::Arc;

use ruddle_search::suggest::{Drain, Suggestion, Suggestions};

use crate::formats::rdb::format::module;
use crate::keyspace::Entry;
use crate::keyspace::values::extension::{Chain, Kind, ModuleOut, Still, StoredAs, Value};
use crate::keyspace::values::{Editor, LargeValue, Record, ValueType, View};
use crate::types::allocation::Pieces;

pub static KIND: Kind = Kind {
    name: "trietype0",
    noun: "set of suggestions",
    stored_as: StoredAs::Module(module::id(b"trietype0", 2)),
    load: |input| stored::begin(input, 2),
    other_forms: &[
        (module::id(b"trietype0", 1), |input| stored::begin(input, 1)),
        (module::id(b"trietype0", 0), |input| stored::begin(input, 0)),
    ],
    malformed: "a set of suggestions is malformed",
    unportable: None,
    digest,
};

/// Redis has no digest of suggestions to agree with.
fn digest(record: &Record, chain: Chain) {
    chain(&crate::formats::rdb::write::payload(record, false));
}

impl LargeValue for Suggestions {
    fn heap_bytes(&self) -> usize {
        Suggestions::heap_bytes(self)
    }

    fn is_spent(&self) -> bool {
        self.is_empty()
    }
}

impl Value for Suggestions {
    fn allows_copy(&self) -> bool {
        false
    }

    fn duplicate(&self) -> Box<dyn Value> {
        Box::new(self.clone())
    }

    fn freeze(&mut self) -> Box<dyn Still> {
        Box::new(StillSuggestions { all: self.clone(), unsaved: None })
    }

    fn save(&self, out: &mut dyn ModuleOut) {
        out.unsigned(self.len() as u64);
        self.clone().into_iter().for_each(|suggestion| stored::save(&suggestion, out));
    }

    fn is_slow_to_free(&self) -> bool {
        self.len() > 32
    }

    fn into_pieces(self: Box<Self>) -> Box<dyn Pieces> {
        Box::new(self.into_iter().map(|suggestion: Arc<Suggestion>| suggestion.heap_bytes()))
    }
}

struct StillSuggestions {
    all: Suggestions,
    /// `None` until the count is written.
    unsaved: Option<Drain>,
}

impl Still for StillSuggestions {
    fn save_more(&mut self, out: &mut dyn ModuleOut) -> bool {
        let unsaved = self.unsaved.get_or_insert_with(|| {
            out.unsigned(self.all.len() as u64);
            self.all.clone().into_iter()
        });
        unsaved.next().map(|suggestion| stored::save(&suggestion, out)).is_none()
    }

    fn thaw(self: Box<Self>) -> Box<dyn Value> {
        Box::new(self.all)
    }

    fn into_remains(self: Box<Self>) -> Option<Box<dyn Value>> {
        (self.all.is_slow_to_free() && !self.all.is_shared()).then(|| self.thaw())
    }
}

impl<'a> View<'a> for &'a Suggestions {
    const TYPE: ValueType = ValueType::Extension(&KIND);

    fn new(record: &'a Record) -> Self {
        record.extension()
    }
}

struct SuggestionsMut<'a>(Entry<'a>);

impl<'a> Editor<'a> for SuggestionsMut<'a> {
    const TYPE: ValueType = ValueType::Extension(&KIND);

    fn new(entry: Entry<'a>) -> Self {
        Self(entry)
    }

    fn empty(key: &[u8]) -> Record {
        Record::of_extension(key, &KIND, Box::new(Suggestions::default()))
    }
}

impl SuggestionsMut<'_> {
    fn get(&self) -> &Suggestions {
        self.0.record().extension()
    }

    fn change(&mut self) -> &mut Suggestions {
        self.0.note_effect_needs(KIND.needs());
        self.0.record_mut().extension_mut()
    }
}
