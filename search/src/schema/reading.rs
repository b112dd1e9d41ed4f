//! From the words of FT.CREATE and FT.ALTER to a schema.

use ruddle_json::Path;

use super::{
    Field, FieldKind, FieldMask, Filter, MAX_FIELDS, Schema, Source, TagOptions, TextOptions,
};
use crate::fields::VectorOptions;
use crate::pipeline::Expression;
use crate::text::{Language, StopWords};
use crate::{Code, Error, Result, Words, parse_number};

const BAD_MATCHER: Error = Error::fixed(
    Code::BadQuery,
    "Matcher Format: <2 chars algorithm>:<2 chars language>. Support algorithms: double metaphone \
     (dm). Supported languages: English (en), French (fr), Portuguese (pt) and Spanish (es)",
);

impl Schema {
    /// From all that follows the index's name.
    pub fn parse(mut words: Words) -> Result<Self> {
        let mut schema = Self { default_score: 1.0, ..Self::default() };
        while schema.read_option(&mut words)? {}
        if schema.flags.max_text_fields && schema.flags.no_fields {
            return Err(Error::fixed(Code::BadQuery, "MAXTEXTFIELDS cannot be used with NOFIELDS"));
        }
        if schema.prefixes.is_empty() {
            schema.prefixes.push(Default::default());
        }
        if !words.take("SCHEMA") {
            return Err(match words.peek() {
                Some(word) => {
                    Error::quoting(Code::UnknownArgument, "Unknown argument `", word, "`")
                }
                None => Error::fixed(Code::ParseArgs, "No schema found"),
            });
        }
        schema.with_fields(words)
    }

    fn read_option(&mut self, words: &mut Words) -> Result<bool> {
        let (mut rest, flags) = (*words, &mut self.flags);
        let Ok(option) = rest.word() else { return Ok(false) };
        let option = &*String::from_utf8_lossy(option).to_ascii_uppercase();
        let mut word = || rest.word().map_err(|cause| cause.of(option));
        let invalid = |what| Error::fixed(Code::AddArgs, what);
        match option {
            "NOOFFSETS" => (flags.no_offsets, flags.no_highlights) = (true, true),
            "NOHL" => flags.no_highlights = true,
            "NOFIELDS" => flags.no_fields = true,
            "NOFREQS" => flags.no_frequencies = true,
            "MAXTEXTFIELDS" => flags.max_text_fields = true,
            "SKIPINITIALSCAN" => flags.skips_initial_scan = true,
            // Neither has had any effect in RediSearch since its version 2.
            "ASYNC" | "NOSCOREIDX" => {}
            "INDEXALL" => {
                flags.indexes_all = either(word()?, "DISABLE", "ENABLE")
                    .ok_or(invalid("Invalid argument for `INDEXALL`, use ENABLE/DISABLE"))?;
            }
            "ON" => {
                let name = word()?;
                let is_json = either(name, "HASH", "JSON").ok_or_else(|| {
                    Error::quoting(Code::AddArgs, "Invalid rule type: ", name, "")
                })?;
                self.source = if is_json { Source::Json } else { Source::Hash };
            }
            "FILTER" => self.filter = Some(Filter::parse(word()?)?),
            "LANGUAGE" => {
                self.language = Language::from_name(word()?).ok_or(invalid("Invalid language"))?;
            }
            "SCORE" => {
                let score = parse_number(word()?).filter(|score| (0.0..=1.0).contains(score));
                self.default_score = score.ok_or(invalid("Invalid score"))?;
            }
            "LANGUAGE_FIELD" => self.language_field = Some(word()?.into()),
            "SCORE_FIELD" => self.score_field = Some(word()?.into()),
            "PAYLOAD_FIELD" => self.payload_field = Some(word()?.into()),
            "TEMPORARY" => {
                let seconds = rest.integer().map_err(|cause| cause.of(option))?;
                self.idle_seconds = seconds.try_into().ok();
            }
            "PREFIX" => {
                let prefixes = rest.list().map_err(|cause| cause.of(option))?;
                self.prefixes = prefixes.iter().map(|&prefix| prefix.into()).collect();
            }
            "STOPWORDS" => {
                let list = rest.list().map_err(|cause| cause.of(option))?;
                self.stop_words = StopWords::new(list.iter().copied());
                flags.has_own_stop_words = true;
            }
            _ => return Ok(false),
        }
        *words = rest;
        Ok(true)
    }

    /// Adds the fields that some words describe.
    pub fn with_fields(mut self, mut words: Words) -> Result<Self> {
        if words.is_empty() {
            return Err(Error::fixed(Code::ParseArgs, "Fields arguments are missing"));
        }
        while let Ok(path) = words.word() {
            if self.fields.len() == MAX_FIELDS {
                return Err(Error::new(
                    Code::Limit,
                    format!("Schema is limited to {MAX_FIELDS} fields"),
                ));
            }
            let name = if words.take("AS") { argument_of("AS", &mut words)? } else { path };
            if self.field(name).is_some() {
                return Err(Error::quoting(
                    Code::BadQuery,
                    "Duplicate field in schema - ",
                    name,
                    "",
                ));
            }
            let field = read_field(self.source, name, path, &mut words)?;
            self.push(field)?;
        }
        Ok(self)
    }

    /// Adds a field, and works out what follows from its place: its bit, and whether it is folded.
    pub fn push(&mut self, mut field: Field) -> Result {
        let mut is_unordered = false;
        if self.source == Source::Json {
            is_unordered = !has_order(&field)?;
        }
        let keeps_case = match &mut field.kind {
            FieldKind::Text(options) if field.is_indexed => {
                let bit = self.text_fields(FieldMask::MAX).count() as u32;
                if bit == FieldMask::BITS {
                    return Err(Error::new(
                        Code::Limit,
                        format!("Schema is limited to {bit} TEXT fields"),
                    ));
                }
                (options.bit, options.is_unordered) = (Some(bit as u8), is_unordered);
                false
            }
            FieldKind::Tag(options) => options.is_case_sensitive,
            kind => matches!(kind, FieldKind::Numeric),
        };
        field.is_unnormalized |= field.is_sortable && (keeps_case || self.source == Source::Json);
        self.fields.push(field);
        Ok(())
    }
}

impl Filter {
    pub fn parse(text: &[u8]) -> Result<Self> {
        Ok(Self { text: text.into(), expression: Expression::parse(text)? })
    }
}

/// Whether a word is the second of two, if it is one of them.
fn either(word: &[u8], first: &str, second: &str) -> Option<bool> {
    [first, second].iter().position(|it| word.eq_ignore_ascii_case(it.as_bytes())).map(|at| at == 1)
}

fn argument_of<'a>(option: &str, words: &mut Words<'a>) -> Result<&'a [u8]> {
    words.word().map_err(|_| Error::new(Code::ParseArgs, format!("{option} requires an argument")))
}

/// Whether a field's path finds its values in a set order. A TEXT field's must be sound if it is named.
fn has_order(field: &Field) -> Result<bool> {
    match Path::parse(&String::from_utf8_lossy(&field.path)) {
        Ok(path) => Ok(path.is_singular()),
        Err(_) if field.name == field.path || !matches!(field.kind, FieldKind::Text(_)) => Ok(true),
        Err(_) => {
            let attribute = format!("' in attribute '{}'", String::from_utf8_lossy(&field.name));
            Err(Error::quoting(Code::BadPath, "Invalid JSONPath '", &field.path, &attribute))
        }
    }
}

fn read_field(source: Source, name: &[u8], path: &[u8], words: &mut Words) -> Result<Field> {
    let refusal = |before, after| Error::quoting(Code::ParseArgs, before, name, after);
    let kind = words.word().map_err(|_| refusal("Field `", "` does not have a type"))?;
    let kind = match &kind.to_ascii_uppercase()[..] {
        b"TEXT" => FieldKind::Text(TextOptions::default()),
        b"TAG" => {
            let separator = (source == Source::Hash).then_some(b',');
            FieldKind::Tag(TagOptions { separator, is_case_sensitive: false })
        }
        b"NUMERIC" => FieldKind::Numeric,
        b"GEO" => FieldKind::Geo,
        b"GEOSHAPE" => FieldKind::Shape { is_flat: !words.take("SPHERICAL") && words.take("FLAT") },
        b"VECTOR" => FieldKind::Vector(VectorOptions::parse(words)?),
        _ => return Err(refusal("Invalid field type for field `", "`")),
    };
    let mut field = Field::new(name, path, kind);
    while read_field_option(&mut field, words)? {}
    if !field.is_indexed && field.indexes_missing {
        let before = "'Field cannot be defined with both `NOINDEX` and `INDEXMISSING` `";
        return Err(refusal(before, "` '"));
    }
    Ok(field)
}

/// Options of the field's kind come before SORTABLE and NOINDEX. After those, such a word is the
/// name of the next field.
fn read_field_option(field: &mut Field, words: &mut Words) -> Result<bool> {
    if field.is_indexed && !field.is_sortable && read_option_of_kind(field, words)? {
        return Ok(true);
    }
    match field.kind {
        FieldKind::Vector(_) => return Ok(false),
        _ if words.take("SORTABLE") => {
            (field.is_sortable, field.is_unnormalized) = (true, words.take("UNF"));
        }
        _ if words.take("NOINDEX") => field.is_indexed = false,
        _ => return Ok(false),
    }
    Ok(true)
}

fn read_option_of_kind(field: &mut Field, words: &mut Words) -> Result<bool> {
    match &mut field.kind {
        FieldKind::Text(options) if words.take("NOSTEM") => options.is_stemmed = false,
        FieldKind::Text(options) if words.take("WEIGHT") => {
            options.weight = words.number().map_err(|cause| cause.of("weight"))?;
        }
        FieldKind::Text(options) if words.take("PHONETIC") => {
            let matcher = argument_of("PHONETIC", words)?;
            if !matches!(matcher, b"dm:en" | b"dm:fr" | b"dm:pt" | b"dm:es") {
                return Err(BAD_MATCHER);
            }
            options.is_phonetic = true;
        }
        FieldKind::Tag(options) if words.take("CASESENSITIVE") => options.is_case_sensitive = true,
        FieldKind::Tag(options) if words.take("SEPARATOR") => {
            let word = argument_of("SEPARATOR", words)?;
            let &[separator @ 1..=u8::MAX] = word else {
                let before = "Tag separator must be a single character. Got `";
                return Err(Error::quoting(Code::ParseArgs, before, word, "`"));
            };
            options.separator = Some(separator);
        }
        FieldKind::Text(_) | FieldKind::Tag(_) if words.take("WITHSUFFIXTRIE") => {
            field.has_suffix_trie = true;
        }
        FieldKind::Text(_) | FieldKind::Tag(_) if words.take("INDEXEMPTY") => {
            field.indexes_empty = true;
        }
        _ if words.take("INDEXMISSING") => field.indexes_missing = true,
        _ => return Ok(false),
    }
    Ok(true)
}
