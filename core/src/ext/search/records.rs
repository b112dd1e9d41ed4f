//! The record of a key, as a document.

use ruddle_search::document::{self, Document};

use crate::keyspace::values::Record;
use crate::keyspace::values::hash::{self, Hash};

/// A hash less the fields that expired before some time.
pub struct Fields<'a> {
    hash: Hash<'a>,
    cutoff_ms: u64,
}

pub enum Stored<'a> {
    Hash(Fields<'a>),
    Json(ruddle_json::Value<'a>),
}

impl document::Hash for Fields<'_> {
    fn get(&self, name: &[u8]) -> Option<&[u8]> {
        self.hash.shown(name, self.cutoff_ms).map(|field| field.value)
    }
}

impl<'a> Fields<'a> {
    pub fn iter(&self) -> impl Iterator<Item = hash::Field<'a>> {
        self.hash.iter().filter(|field| field.is_shown(self.cutoff_ms))
    }
}

impl<'a> Stored<'a> {
    /// `None` if it is of another type. What expired before `cutoff_ms` is not there.
    pub fn of(record: &'a Record, cutoff_ms: u64) -> Option<Self> {
        if record.deadline().is_some_and(|ms| ms < cutoff_ms) {
            return None;
        }
        let Ok(hash) = record.view() else { return record.view().ok().map(Self::Json) };
        let fields = Fields { hash, cutoff_ms };
        (cutoff_ms == 0 || fields.iter().next().is_some()).then_some(Self::Hash(fields))
    }

    pub fn document(&self) -> Document<'_> {
        match self {
            Self::Hash(fields) => Document::Hash(fields),
            Self::Json(root) => Document::Json(*root),
        }
    }

    /// A time, from the cutoff on, before which nothing of the record expires.
    pub fn deadline_ms(&self, record: &Record) -> Option<u64> {
        let of_fields = match (self, hash::field_deadline_floor(record)) {
            (Self::Hash(fields), Some(floor)) if floor < fields.cutoff_ms => {
                fields.iter().filter_map(|field| field.deadline).min()
            }
            (_, floor) => floor,
        };
        of_fields.into_iter().chain(record.deadline()).min()
    }
}
