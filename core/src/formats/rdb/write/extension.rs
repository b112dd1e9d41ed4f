//! An extension's value, as Redis stores it. A module's is its type's ID, tagged fields, and an end.

use super::encoder::{Encoder, LongString};
use crate::formats::rdb::format::module;
use crate::keyspace::values::Record;
use crate::keyspace::values::extension::{Extension, Kind, ModuleOut, Still, StoredAs};
use crate::types::buffer::Buffer;
use crate::types::paged::Paged;

pub fn write(encoder: &mut Encoder, kind: &Kind, record: &Record) {
    let string = &mut LongString::default();
    let mut fields = Fields { encoder, string, stored_as: kind.stored_as };
    fields.begin();
    match record.packing() {
        Some(packing) => (packing.save)(record.bytes(), &mut fields),
        None => record.any_extension().value.save(&mut fields),
    }
    fields.tag(module::END);
}

/// Writes the piece with this number, and says whether it was the last.
pub fn write_piece(
    encoder: &mut Encoder,
    Extension { kind, value }: &mut Extension<dyn Still>,
    piece: usize,
    string: &mut LongString,
) -> bool {
    let mut fields = Fields { encoder, string, stored_as: kind.stored_as };
    if piece == 0 {
        fields.begin();
    }
    let is_last = value.save_more(&mut fields);
    if is_last {
        fields.tag(module::END);
    }
    is_last
}

struct Fields<'a, 'b> {
    encoder: &'b mut Encoder<'a>,
    string: &'b mut LongString,
    stored_as: StoredAs,
}

impl Fields<'_, '_> {
    fn begin(&mut self) {
        if let StoredAs::Module(id) = self.stored_as {
            self.encoder.number(id);
        }
    }

    fn tag(&mut self, tag: u64) {
        if let StoredAs::Module(_) = self.stored_as {
            self.encoder.number(tag);
        }
    }
}

impl ModuleOut for Fields<'_, '_> {
    fn unsigned(&mut self, number: u64) {
        self.tag(module::UNSIGNED);
        self.encoder.number(number);
    }

    fn double(&mut self, number: f64) {
        self.tag(module::DOUBLE);
        self.encoder.bytes(&number.to_le_bytes());
    }

    fn string(&mut self, text: &dyn Paged) -> bool {
        if !self.is_within_string() {
            self.tag(module::STRING);
        }
        self.string.advance(self.encoder, text)
    }

    fn is_within_string(&self) -> bool {
        self.string.has_begun()
    }

    fn note_work(&mut self, bytes: usize) {
        self.encoder.cost += bytes;
    }
}
