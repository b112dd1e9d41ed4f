//! What an index keeps for one field, apart from its words, which all TEXT fields keep together.

use ahash::RandomState;

use super::dictionary::Dictionary;
use super::make_room;
use super::ordered::Ordered;
use super::postings::Occurrence;
use super::renumbering::Renumbering;
use crate::DocId;
use crate::document::{Content, Property};
use crate::fields::{PointField, ShapeField, VectorField};
use crate::pipeline::Value;
use crate::schema::{Field, FieldKind, Schema};
use crate::text::split_tags;

/// Tags and numbers keep the ids of documents that are gone, until the index renumbers.
pub enum Values {
    None,
    Tags(Dictionary),
    /// By value, and then by document.
    Numbers(Ordered<(f64, DocId)>),
    Points(PointField),
    Shapes(ShapeField),
    Vectors(VectorField),
}

/// The documents that could not be indexed.
#[derive(Clone, Default)]
pub struct Failures {
    pub count: usize,
    pub last_key: Vec<u8>,
    pub last_message: Vec<u8>,
}

pub struct Column {
    pub property: Property,
    pub values: Values,
    /// By document, up to the last that has one.
    sort_keys: Vec<Value>,
    /// What they hold beyond their own size.
    sort_key_bytes: usize,
    /// The documents that lack the field, in order, under INDEXMISSING.
    pub missing: Vec<DocId>,
    pub failures: Failures,
}

impl Failures {
    pub fn note(&mut self, key: &[u8], message: &[u8]) {
        /// Both quote what a client wrote, at any length.
        const MAX_BYTES: usize = 1024;
        let [last_key, last_message] =
            [key, message].map(|it| it[..it.len().min(MAX_BYTES)].into());
        *self = Self { count: self.count + 1, last_key, last_message };
    }
}

impl Column {
    pub fn new(schema: &Schema, at: usize, hasher: &RandomState) -> Self {
        let field = &schema.fields[at];
        let values = match &field.kind {
            _ if !field.is_indexed => Values::None,
            FieldKind::Text(_) => Values::None,
            FieldKind::Tag(_) => Values::Tags(Dictionary::new(hasher)),
            FieldKind::Numeric => Values::Numbers(Ordered::default()),
            FieldKind::Geo => Values::Points(PointField::default()),
            FieldKind::Shape { .. } => Values::Shapes(ShapeField::default()),
            FieldKind::Vector(options) => Values::Vectors(VectorField::new(options)),
        };
        let (sort_keys, sort_key_bytes, missing, failures) = Default::default();
        let property = Property::of_field(schema, at);
        Self { property, values, sort_keys, sort_key_bytes, missing, failures }
    }

    #[inline]
    pub fn sort_key(&self, doc: DocId) -> Option<&Value> {
        self.sort_keys.get(doc as usize).filter(|key| !matches!(key, Value::Null))
    }

    /// `former` is the id that the document had until now, if it had one.
    pub fn put(
        &mut self,
        field: &Field,
        former: Option<DocId>,
        doc: DocId,
        read: (Content, Value),
    ) {
        let (content, sort_key) = read;
        if let Some(former) = former {
            if let (Values::Vectors(vectors), Content::Vectors(new)) = (&mut self.values, &content)
            {
                return vectors.replace(former, doc, new);
            }
            self.remove(former);
        }
        if !matches!(sort_key, Value::Null) {
            self.sort_key_bytes += sort_key.bytes() - size_of::<Value>();
            self.sort_keys.resize(doc as usize, Value::Null);
            make_room(&mut self.sort_keys);
            self.sort_keys.push(sort_key);
        }
        match (&mut self.values, content, &field.kind) {
            (_, Content::Missing, _) if field.indexes_missing => self.missing.push(doc),
            (Values::Tags(tags), Content::Texts(texts), FieldKind::Tag(options)) => {
                let mut buffer = Vec::new();
                for text in texts {
                    split_tags(&text, options, field.indexes_empty, &mut buffer, |tag| {
                        let tag = tags.find_or_add(tag);
                        tags.push(tag, doc, Occurrence::BARE);
                    });
                }
            }
            (Values::Numbers(order), Content::Numbers(numbers), _) => {
                for number in numbers {
                    order.insert((number, doc), |&(other, _)| other <= number);
                }
            }
            (Values::Points(all), Content::Points(points), _) => {
                points.into_iter().for_each(|point| all.insert(doc, point));
            }
            (Values::Shapes(all), Content::Shape(shape), _) => all.insert(doc, *shape),
            (Values::Vectors(all), Content::Vectors(vectors), _) => all.insert(doc, &vectors),
            _ => {}
        }
    }

    pub fn remove(&mut self, doc: DocId) {
        if let Some(key) = self.sort_keys.get_mut(doc as usize) {
            self.sort_key_bytes -= std::mem::take(key).bytes() - size_of::<Value>();
        }
        match &mut self.values {
            Values::Points(points) => points.remove(doc),
            Values::Shapes(shapes) => shapes.remove(doc),
            Values::Vectors(vectors) => vectors.remove(doc),
            Values::None | Values::Tags(_) | Values::Numbers(_) => {}
        }
    }

    /// Its tags are left to a sweep.
    pub fn renumber(&mut self, renumbering: &Renumbering) {
        renumbering.apply(&mut self.sort_keys);
        self.missing = self.missing.iter().filter_map(|&doc| renumbering.get(doc)).collect();
        let new_id = |doc| renumbering.get(doc).expect("a document takes these with it");
        match &mut self.values {
            Values::Numbers(order) => order.rewrite(|(it, doc)| Some((it, renumbering.get(doc)?))),
            Values::Points(points) => points.renumber(&new_id),
            Values::Shapes(shapes) => shapes.renumber(&new_id),
            Values::Vectors(vectors) => vectors.renumber(&new_id),
            Values::None | Values::Tags(_) => {}
        }
    }

    pub fn tags_mut(&mut self) -> Option<&mut Dictionary> {
        if let Values::Tags(tags) = &mut self.values { Some(tags) } else { None }
    }

    pub fn sort_bytes(&self) -> usize {
        self.sort_keys.capacity() * size_of::<Value>() + self.sort_key_bytes
    }

    pub fn value_bytes(&self) -> usize {
        self.missing.capacity() * size_of::<DocId>()
            + match &self.values {
                Values::None => 0,
                Values::Tags(tags) => tags.heap_bytes(),
                Values::Numbers(order) => order.heap_bytes(),
                Values::Points(points) => points.heap_bytes(),
                Values::Shapes(shapes) => shapes.heap_bytes(),
                Values::Vectors(vectors) => vectors.heap_bytes(),
            }
    }

    pub fn into_pieces(self) -> impl Iterator<Item = usize> {
        let bytes = self.value_bytes();
        let (tags, whole) = match self.values {
            Values::Tags(tags) => (Some(tags), None),
            other => (None, Some(other)),
        };
        let keys = self.sort_keys.into_iter().map(|key| key.bytes());
        let tags = tags.into_iter().flat_map(Dictionary::into_pieces);
        keys.chain(tags).chain(whole.into_iter().map(move |_| bytes))
    }
}
