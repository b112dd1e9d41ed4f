//! What a document has in one field of the schema, checked against the field's type.

use std::borrow::Cow;
use std::hash::{Hash, Hasher};

use ruddle_json::{Kind, Value as Json};
use smallvec::{SmallVec, smallvec};

use super::property::selection;
use super::{Document, Format, Property};
use crate::fields::{Embedding, Point, Shape, VectorOptions};
use crate::pipeline::Value;
use crate::schema::{Field, FieldKind};
use crate::text::fold_for_sorting;
use crate::{Code, Error, Result, parse_number};

type Texts<'a> = SmallVec<[Cow<'a, [u8]>; 1]>;

pub enum Content<'a> {
    Missing,
    /// It is there, and has nothing to index.
    Null,
    Texts(Texts<'a>),
    Numbers(SmallVec<[f64; 1]>),
    Points(Vec<Point>),
    Shape(Box<Shape>),
    Vectors(Vec<Embedding>),
}

impl<'a> Content<'a> {
    /// It comes with its sort key, which is null unless the field is SORTABLE. All that is read goes
    /// into `fingerprint`.
    pub fn read(
        field: &Field,
        property: &Property,
        document: Document<'a>,
        fingerprint: &mut impl Hasher,
    ) -> Result<(Self, Value)> {
        let mut sort_key = None;
        let content = match document {
            Document::Hash(hash) => {
                let text = hash.get(&property.address.name);
                text.hash(fingerprint);
                let Some(text) = text else { return Ok((Self::Missing, Value::Null)) };
                if field.is_sortable && !matches!(field.kind, FieldKind::Numeric) {
                    let folded = (!field.is_unnormalized).then(|| fold_for_sorting(text));
                    sort_key = Some(Value::text(folded.as_deref().unwrap_or(text)));
                }
                Self::from_bytes(&field.kind, text)?
            }
            Document::Json(root) => {
                let found = property.address.select(root);
                let matches = found.as_ref().map_or(&[][..], |found| found.values());
                digest(matches.iter().copied(), fingerprint);
                if field.is_sortable {
                    sort_key = json_sort_key(matches);
                }
                Self::from_json(&field.kind, matches)?
            }
        };
        let sort_key = sort_key.unwrap_or_else(|| match &content {
            Self::Numbers(numbers) if field.is_sortable && numbers.len() == 1 => numbers[0].into(),
            _ => Value::Null,
        });
        Ok((content, sort_key))
    }

    /// About how many entries it leaves behind in the index when its document goes.
    pub fn bulk(&self) -> usize {
        const BYTES_PER_WORD: usize = 6;
        match self {
            Self::Texts(texts) => texts.iter().map(|text| 1 + text.len() / BYTES_PER_WORD).sum(),
            Self::Numbers(numbers) => numbers.len(),
            _ => 0,
        }
    }

    fn from_bytes(kind: &FieldKind, bytes: &'a [u8]) -> Result<Self> {
        match kind {
            FieldKind::Numeric => {
                let refusal =
                    || Error::quoting(Code::BadNumber, "Invalid numeric value: '", bytes, "'");
                Ok(Self::Numbers(smallvec![parse_number(bytes).ok_or_else(refusal)?]))
            }
            FieldKind::Vector(options) => Ok(Self::Vectors(vec![options.embed_blob(bytes)?])),
            _ => Self::from_texts(kind, smallvec![bytes.into()]),
        }
    }

    fn from_texts(kind: &FieldKind, texts: Texts<'a>) -> Result<Self> {
        Ok(match kind {
            FieldKind::Geo => {
                Self::Points(texts.iter().map(|text| Point::parse(text)).collect::<Result<_>>()?)
            }
            FieldKind::Shape { is_flat } => Self::Shape(Shape::parse(&texts[0], *is_flat)?.into()),
            _ => Self::Texts(texts),
        })
    }

    fn from_json(kind: &FieldKind, matches: &[Json<'a>]) -> Result<Self> {
        let items: SmallVec<[Json; 8]> = match (matches, kind) {
            ([], _) => return Ok(Self::Missing),
            ([only], _) if only.kind() != Kind::Array => return Self::from_scalar(kind, *only),
            (_, FieldKind::Shape { .. }) => {
                return Err(wrong_type("Array type cannot represent GEOMETRY field"));
            }
            ([array], FieldKind::Vector(options))
                if array.entry(0).is_none_or(|first| first.value.kind() != Kind::Array) =>
            {
                return Ok(Self::Vectors(vec![embedding(options, *array)?]));
            }
            ([array], _) => array.entries().map(|entry| entry.value).collect(),
            (several, _) => several.into(),
        };
        let items = items.into_iter().filter(|item| item.kind() != Kind::Null);
        let refusal = |message| Error::fixed(Code::BadValue, message);
        match kind {
            FieldKind::Numeric => items
                .map(|item| Some(item.as_number()?.as_f64()))
                .collect::<Option<_>>()
                .map(Self::Numbers)
                .ok_or(refusal("NUMERIC fields can only contain numeric or nulls")),
            FieldKind::Vector(options) => {
                items.map(|item| embedding(options, item)).collect::<Result<_>>().map(Self::Vectors)
            }
            _ => match items.map(Json::as_text).collect() {
                Some(texts) => Self::from_texts(kind, texts),
                None => Err(refusal("TEXT/TAG fields can only contain strings or nulls")),
            },
        }
    }

    fn from_scalar(kind: &FieldKind, value: Json<'a>) -> Result<Self> {
        if let Some(text) = value.as_text() {
            return match kind {
                FieldKind::Numeric | FieldKind::Vector(_) => Err(wrong_type(
                    "String type can represent only TEXT, TAG, GEO or GEOMETRY field",
                )),
                _ => Self::from_texts(kind, smallvec![text]),
            };
        }
        match (value.as_number(), value.as_bool(), kind) {
            (Some(number), _, FieldKind::Numeric) => Ok(Self::Numbers(smallvec![number.as_f64()])),
            (Some(_), ..) => Err(wrong_type("Numeric type can represent only NUMERIC field")),
            (_, Some(truth), FieldKind::Tag(_)) => {
                Ok(Self::Texts(smallvec![spelled(truth).into()]))
            }
            (_, Some(_), _) => Err(wrong_type("Boolean type can be represent only TAG field")),
            _ if value.kind() == Kind::Null => Ok(Self::Null),
            _ => Err(wrong_type("Object type can represent only GEOMETRY fields")),
        }
    }
}

fn spelled(truth: bool) -> &'static [u8] {
    if truth { b"true" } else { b"false" }
}

fn wrong_type(cause: &str) -> Error {
    Error::new(Code::BadJsonType, format!("Invalid JSON type: {cause}"))
}

fn embedding(options: &VectorOptions, array: Json) -> Result<Embedding> {
    let number = |entry: ruddle_json::Entry| Some(entry.value.as_number()?.as_f64());
    let is_array = array.kind() == Kind::Array;
    match is_array.then(|| array.entries().map(number).collect::<Option<Vec<_>>>()).flatten() {
        Some(numbers) => options.embed_numbers(&numbers),
        None => Err(Error::fixed(Code::BadValue, "A vector must be an array of numbers")),
    }
}

/// A lone scalar is its own key, in any dialect.
fn json_sort_key(matches: &[Json]) -> Option<Value> {
    match matches {
        [] => None,
        [only] if only.kind() == Kind::Array => selection(matches, Format::All),
        [only] => only
            .as_bool()
            .map(spelled)
            .map(Value::text)
            .or_else(|| selection(matches, Format::First)),
        _ => selection(matches, Format::All),
    }
}

fn digest<'a>(values: impl Iterator<Item = Json<'a>>, state: &mut impl Hasher) {
    for value in values {
        let mut printed = Vec::new();
        let bytes = value.as_packed().unwrap_or_else(|| {
            value.archive(&mut printed);
            &printed
        });
        (value.as_packed().is_some(), bytes).hash(state);
    }
    state.write_u8(u8::MAX);
}
