//! What an index reads of a document besides its fields: whether it belongs, and its language, score
//! and payload.

use crate::document::{Document, Format, Property};
use crate::pipeline::Value;
use crate::schema::{Name, Schema, Source};
use crate::text::Language;

pub struct Rules {
    /// One for each name in FILTER's expression.
    filtered: Vec<Property>,
    language: Option<Property>,
    score: Option<Property>,
    payload: Option<Property>,
}

#[derive(Hash)]
pub struct Traits {
    pub language: Language,
    pub score_bits: u32,
    pub payload: Vec<u8>,
}

impl Rules {
    pub fn new(schema: &Schema) -> Self {
        let is_json = schema.source == Source::Json;
        let named = |name: &Option<Name>| name.as_ref().map(|name| Property::at(name, is_json));
        // A filter may call a field by its path, too.
        let filtered = |name: &Name| {
            let by_path = || schema.fields.iter().position(|field| field.path == *name);
            match schema.field(name).map(|(at, _)| at).or_else(by_path) {
                Some(at) => Property::of_field(schema, at),
                None => Property::new(schema, name),
            }
        };
        Self {
            filtered: schema
                .filter
                .iter()
                .flat_map(|it| it.expression.names())
                .map(filtered)
                .collect(),
            language: named(&schema.language_field),
            score: named(&schema.score_field),
            payload: named(&schema.payload_field).filter(|_| !is_json),
        }
    }

    pub fn admit(&self, schema: &Schema, key: &[u8], document: Document) -> bool {
        let mut lookup = |at: usize| self.filtered[at].load(key, document, Format::First);
        matches!(document, Document::Json(_)) == (schema.source == Source::Json)
            && schema.filter.as_ref().is_none_or(|filter| filter.expression.admits(&mut lookup))
    }

    /// A language or a score that cannot be read is the schema's.
    pub fn traits(&self, schema: &Schema, key: &[u8], document: Document) -> Traits {
        let load = |it: &Option<Property>| it.as_ref()?.load(key, document, Format::First);
        let language = load(&self.language).and_then(|name| Language::from_name(name.as_text()?));
        let score = load(&self.score).and_then(|it| it.to_number()).filter(|it| !it.is_nan());
        Traits {
            language: language.unwrap_or(schema.language),
            score_bits: (score.unwrap_or(schema.default_score) as f32).to_bits(),
            payload: load(&self.payload).as_ref().and_then(Value::as_text).unwrap_or(b"").into(),
        }
    }
}
