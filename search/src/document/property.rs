//! Loading one value of a document, for a reply, a sort or an expression.

use ruddle_json::Kind;

use super::{Address, Document};
use crate::parse_number;
use crate::pipeline::Value;
use crate::schema::{FieldKind, Schema, Source};

/// What is made of the values that a JSON path finds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// The first alone, as before dialect 3.
    First,
    /// All of them, as the text of an array.
    All,
    /// All of them, as lists and maps.
    Expanded,
}

/// A field of the schema, any other field of a hash, a JSON path, or `__key`.
pub struct Property {
    pub(super) address: Address,
    /// Its position in the schema, if it has one.
    pub field: Option<usize>,
    is_numeric: bool,
}

impl Property {
    pub fn new(schema: &Schema, name: &[u8]) -> Self {
        match schema.field(name) {
            Some((at, _)) => Self::of_field(schema, at),
            None => Self::at(name, schema.source == Source::Json && name.starts_with(b"$")),
        }
    }

    pub fn of_field(schema: &Schema, at: usize) -> Self {
        let field = &schema.fields[at];
        let is_numeric = matches!(field.kind, FieldKind::Numeric);
        Self { field: Some(at), is_numeric, ..Self::at(&field.path, schema.source == Source::Json) }
    }

    /// Whatever the schema calls so.
    pub(crate) fn at(name: &[u8], is_path: bool) -> Self {
        Self { address: Address::new(name, is_path), field: None, is_numeric: false }
    }

    /// What the path `$` would load.
    pub fn whole(root: ruddle_json::Value, format: Format) -> Option<Value> {
        selection(&[root], format)
    }

    pub fn load(&self, key: &[u8], document: Document, format: Format) -> Option<Value> {
        let stored = match document {
            Document::Hash(hash) => hash.get(&self.address.name).map(|text| {
                let number = self.is_numeric.then(|| parse_number(text)).flatten();
                number.map_or_else(|| Value::text(text), Value::Number)
            }),
            Document::Json(root) => {
                self.address.select(root).and_then(|found| selection(found.values(), format))
            }
        };
        stored.or_else(|| (*self.address.name == *b"__key").then(|| Value::text(key)))
    }
}

/// There is at least one match.
pub(super) fn selection(matches: &[ruddle_json::Value], format: Format) -> Option<Value> {
    let mut first = matches[0];
    if format == Format::First {
        return Some(flat(first));
    }
    if first.kind() == Kind::Array {
        first = first.entry(0)?.value;
    }
    if format == Format::Expanded {
        return Some(Value::selection(
            flat(first),
            matches.iter().copied().map(expanded).collect(),
        ));
    }
    let mut text = Vec::new();
    for value in matches {
        text.push(if text.is_empty() { b'[' } else { b',' });
        value.print(&mut text);
    }
    text.push(b']');
    Some(Value::selection(flat(first), Value::text(text)))
}

/// An array or an object becomes its text.
fn flat(value: ruddle_json::Value) -> Value {
    if value.is_container() {
        let mut text = Vec::with_capacity(value.bytes() + value.bytes() / 2);
        value.print(&mut text);
        return Value::text(text);
    }
    let number = || value.as_number().map(|number| number.as_f64().into());
    let truth = || value.as_bool().map(Value::from);
    value.as_text().map(Value::text).or_else(number).or_else(truth).unwrap_or_default()
}

fn expanded(value: ruddle_json::Value) -> Value {
    if !value.is_container() {
        return flat(value);
    }
    let mut items = Vec::new();
    for entry in value.entries() {
        items.extend(entry.name().map(Value::text));
        items.push(expanded(entry.value));
    }
    if value.kind() == Kind::Object { Value::Map(items.into()) } else { Value::List(items.into()) }
}
