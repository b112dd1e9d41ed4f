//! A document in a snapshot or a DUMP, as RedisJSON's type `ReJSON-RL`.
//!
//! | version | fields |
//! |---|---|
//! | 0 | a tree of [`nodes`] |
//! | 2 | a string of JSON, a number, and two more strings unless that is zero |
//! | 3 | a string of JSON |
//! | 4 | a string of [`cbor`] |
//!
//! Only version 3 is written, since every Redis 8 reads it.

mod cbor;
pub mod nodes;

use std::borrow::Cow;
use std::cell::RefCell;

use ruddle_json::{Archiver, Document, Seed, Value};

use crate::keyspace::values::extension::{self, Loading, ModuleIn, ModuleOut};
use crate::types::paged::{PAGE_BYTES, Paged};

pub fn save(document: Value, out: &mut dyn ModuleOut) {
    let mut text = Vec::with_capacity(document.bytes() + document.bytes() / 2);
    document.archive(&mut text);
    while !out.string(&&text[..]) {}
}

/// Saves a document in steps, without ever holding its text. A string's length comes first, so the
/// text is printed once to be measured, and again for each pass that the writer makes over it.
pub struct Saving {
    document: Document,
    len: usize,
    is_measured: bool,
    /// With what it has printed beyond the last page.
    printing: RefCell<(Archiver, Vec<u8>)>,
}

impl Saving {
    pub fn new(document: &Document) -> Self {
        let printing = RefCell::new((Archiver::new(document.clone()), Vec::new()));
        Self { document: document.clone(), len: 0, is_measured: false, printing }
    }

    /// Says whether that was the last step.
    pub fn advance(&mut self, out: &mut dyn ModuleOut) -> bool {
        if self.is_measured {
            return out.string(self);
        }
        let (archiver, text) = self.printing.get_mut();
        text.clear();
        self.is_measured = archiver.advance(PAGE_BYTES, text);
        self.len += text.len();
        out.note_work(text.len());
        false
    }
}

/// Each pass must ask for the pages in order.
impl Paged for Saving {
    fn len(&self) -> usize {
        self.len
    }

    fn page_at(&self, start: usize) -> Cow<'_, [u8]> {
        let (archiver, text) = &mut *self.printing.borrow_mut();
        if start == 0 {
            *archiver = Archiver::new(self.document.clone());
            text.clear();
        }
        archiver.advance(PAGE_BYTES, text);
        let rest = text.split_off(text.len().min(PAGE_BYTES));
        std::mem::replace(text, rest).into()
    }
}

/// A document that has been read in one step.
struct Loaded(Document);

impl Loading for Loaded {
    fn is_whole(&self) -> bool {
        true
    }

    fn step(&mut self, _: &mut dyn ModuleIn) -> Option<()> {
        None
    }

    fn finish(self: Box<Self>) -> Option<Box<dyn extension::Value>> {
        Some(Box::new(self.0))
    }
}

fn parse(text: &[u8], input: &dyn ModuleIn) -> Option<Box<dyn Loading>> {
    let document = Document::parse_archive(str::from_utf8(text).ok()?, Seed(input.seed()));
    Some(Box::new(Loaded(document.ok()?)))
}

pub fn load_text(input: &mut dyn ModuleIn) -> Option<Box<dyn Loading>> {
    parse(&input.string()?, input)
}

/// The two strings told of an index that RedisJSON once kept.
pub fn load_indexed_text(input: &mut dyn ModuleIn) -> Option<Box<dyn Loading>> {
    let text = input.string()?;
    if input.unsigned()? != 0 {
        input.string().and(input.string())?;
    }
    parse(&text, input)
}

pub fn load_cbor(input: &mut dyn ModuleIn) -> Option<Box<dyn Loading>> {
    Some(Box::new(Loaded(cbor::read(&input.string()?, Seed(input.seed()))?)))
}
