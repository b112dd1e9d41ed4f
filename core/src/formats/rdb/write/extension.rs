//! An extension's value, as Redis stores a module's: its type's ID, tagged fields, and an end.

use super::encoder::{Encoder, LongString};
use crate::formats::rdb::format::module;
use crate::keyspace::values::extension::{Extension, ModuleOut, Still};
use crate::types::paged::Paged;

pub fn write(encoder: &mut Encoder, Extension { kind, value }: &Extension) {
    encoder.number(kind.module_id);
    value.save(&mut Fields { encoder, string: &mut LongString::default() });
    encoder.number(module::END);
}

/// Writes the piece with this number, and says whether it was the last.
pub fn write_piece(
    encoder: &mut Encoder,
    Extension { kind, value }: &mut Extension<dyn Still>,
    piece: usize,
    string: &mut LongString,
) -> bool {
    if piece == 0 {
        encoder.number(kind.module_id);
    }
    let is_last = value.save_more(&mut Fields { encoder, string });
    if is_last {
        encoder.number(module::END);
    }
    is_last
}

struct Fields<'a, 'b> {
    encoder: &'b mut Encoder<'a>,
    string: &'b mut LongString,
}

impl ModuleOut for Fields<'_, '_> {
    fn unsigned(&mut self, number: u64) {
        self.encoder.number(module::UNSIGNED);
        self.encoder.number(number);
    }

    fn double(&mut self, number: f64) {
        self.encoder.number(module::DOUBLE);
        self.encoder.bytes(&number.to_le_bytes());
    }

    fn string(&mut self, text: &dyn Paged) -> bool {
        if !self.is_within_string() {
            self.encoder.number(module::STRING);
        }
        self.string.advance(self.encoder, text)
    }

    fn is_within_string(&self) -> bool {
        self.string.has_begun()
    }
}
