//! What an index covers, and how it treats each field.

mod reading;

use crate::fields::VectorOptions;
use crate::pipeline::Expression;
use crate::text::{Language, StopWords};

pub const MAX_FIELDS: usize = 1024;

/// A set of TEXT fields, each by its [`TextOptions::bit`].
pub type FieldMask = u128;
pub const ALL_FIELDS: FieldMask = FieldMask::MAX;

pub type Name = Box<[u8]>;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Source {
    #[default]
    Hash,
    Json,
}

#[derive(Clone, Debug, Default)]
pub struct Schema {
    pub source: Source,
    /// At least one, which may be empty.
    pub prefixes: Vec<Name>,
    pub filter: Option<Filter>,
    pub language: Language,
    pub stop_words: StopWords,
    pub language_field: Option<Name>,
    pub default_score: f64,
    pub score_field: Option<Name>,
    pub payload_field: Option<Name>,
    /// TEMPORARY: how long the index and its documents outlive their last use.
    pub idle_seconds: Option<u64>,
    pub flags: Flags,
    pub fields: Vec<Field>,
}

#[derive(Clone, Debug)]
pub struct Filter {
    pub text: Name,
    pub expression: Expression,
}

/// The options of FT.CREATE that are either on or off.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Flags {
    pub no_offsets: bool,
    /// NOHL, or NOOFFSETS.
    pub no_highlights: bool,
    pub no_fields: bool,
    pub no_frequencies: bool,
    pub max_text_fields: bool,
    pub skips_initial_scan: bool,
    pub indexes_all: bool,
    pub has_own_stop_words: bool,
}

#[derive(Clone, Debug)]
pub struct Field {
    /// What queries call it.
    pub name: Name,
    /// A hash's field, or a JSON path. It is the name, unless AS gave another.
    pub path: Name,
    pub kind: FieldKind,
    pub is_sortable: bool,
    /// UNF: its sort key keeps its letter case.
    pub is_unnormalized: bool,
    /// False after NOINDEX.
    pub is_indexed: bool,
    pub indexes_missing: bool,
    pub indexes_empty: bool,
    pub has_suffix_trie: bool,
}

#[derive(Clone, Debug)]
pub enum FieldKind {
    Text(TextOptions),
    Tag(TagOptions),
    Numeric,
    Geo,
    Shape { is_flat: bool },
    Vector(VectorOptions),
}

#[derive(Clone, Debug)]
pub struct TextOptions {
    /// Its place in a [`FieldMask`]. `None` after NOINDEX.
    pub bit: Option<u8>,
    pub weight: f64,
    pub is_stemmed: bool,
    pub is_phonetic: bool,
    /// Its JSON path gives values in no set order, so slop and order mean nothing in it.
    pub is_unordered: bool,
}

#[derive(Clone, Debug)]
pub struct TagOptions {
    /// `None` if a value is one tag, which is the default in JSON.
    pub separator: Option<u8>,
    pub is_case_sensitive: bool,
}

impl Schema {
    /// A field by its name, with its position.
    pub fn field(&self, name: &[u8]) -> Option<(usize, &Field)> {
        self.fields.iter().enumerate().find(|(_, field)| *field.name == *name)
    }

    /// The indexed TEXT fields that are in a mask.
    pub fn text_fields(&self, mask: FieldMask) -> impl Iterator<Item = (&Field, &TextOptions)> {
        self.fields.iter().filter_map(move |field| match &field.kind {
            FieldKind::Text(options) if field.mask() & mask != 0 => Some((field, options)),
            _ => None,
        })
    }
}

impl Default for TextOptions {
    fn default() -> Self {
        Self { bit: None, weight: 1.0, is_stemmed: true, is_phonetic: false, is_unordered: false }
    }
}

impl Field {
    /// With none of the options that all kinds share.
    pub fn new(name: &[u8], path: &[u8], kind: FieldKind) -> Self {
        Self {
            name: name.into(),
            path: path.into(),
            kind,
            is_sortable: false,
            is_unnormalized: false,
            is_indexed: true,
            indexes_missing: false,
            indexes_empty: false,
            has_suffix_trie: false,
        }
    }

    /// Empty unless it is an indexed TEXT field.
    pub fn mask(&self) -> FieldMask {
        match self.kind {
            FieldKind::Text(TextOptions { bit: Some(bit), .. }) => 1 << bit,
            _ => 0,
        }
    }
}

impl FieldKind {
    pub fn name(&self) -> &'static str {
        match self {
            Self::Text(_) => "TEXT",
            Self::Tag(_) => "TAG",
            Self::Numeric => "NUMERIC",
            Self::Geo => "GEO",
            Self::Shape { .. } => "GEOSHAPE",
            Self::Vector(_) => "VECTOR",
        }
    }
}
