//! An index's definition, as RediSearch 8.8 stores it.

use ruddle_json::Path;
use ruddle_search::fields::VectorOptions;
use ruddle_search::index::Definition;
use ruddle_search::schema::{ALL_FIELDS, Field, FieldKind, Schema, Source};

use super::cells::CellsOut;
use super::codes::{self, algorithm, field, index, kind, tag};

fn bits(flags: &[(bool, u64)]) -> u64 {
    flags.iter().filter(|(is_set, _)| *is_set).fold(0, |all, (_, bit)| all | bit)
}

pub fn write_index(out: &mut CellsOut, name: &[u8], definition: &Definition, aliases: &[&[u8]]) {
    let Definition { schema, synonyms } = definition;
    out.text(name);
    out.number(index_flags(schema) | bits(&[(!synonyms.is_empty(), index::SYNONYMS)]));
    out.count(schema.fields.len());
    let mut sort_positions = 0..;
    for field in &schema.fields {
        let sort_position = field.is_sortable.then(|| sort_positions.next()).flatten();
        write_field(out, field, schema.source, sort_position);
    }

    out.text(if schema.source == Source::Json { b"JSON" } else { b"HASH" });
    out.texts(schema.prefixes.iter().map(|prefix| &**prefix));
    out.optional_text(schema.filter.as_ref().map(|filter| &*filter.text));
    for name in [&schema.language_field, &schema.score_field, &schema.payload_field] {
        out.optional_text(name.as_deref());
    }
    out.double(schema.default_score);
    let language = codes::languages().position(|name| name == schema.language.name());
    out.count(language.expect("RediSearch has every language"));
    out.number(schema.flags.indexes_all.into());

    if schema.flags.has_own_stop_words {
        out.count(schema.stop_words.iter().len());
        schema.stop_words.iter().for_each(|word| out.bytes(word));
    }
    if !synonyms.is_empty() {
        out.count(synonyms.iter().len());
        for (word, groups) in synonyms.iter() {
            out.text(word);
            out.texts(groups);
        }
    }
    let idle_ms = schema.idle_seconds.map(|it| it.saturating_mul(1000).min(i64::MAX as u64));
    out.number(idle_ms.unwrap_or(index::NO_IDLE_MS));
    out.texts(aliases.iter().copied());
}

fn index_flags(schema: &Schema) -> u64 {
    let flags = schema.flags;
    let is_wide = schema.text_fields(ALL_FIELDS).count() > index::NARROW_MASK_BITS;
    let of_field = |field: &Field| {
        let (kind, options) = (kind_code(&field.kind), field_flags(field));
        let has_strings = kind == kind::TEXT || kind == kind::TAG;
        bits(&[
            (options & field::PHONETIC != 0, index::SOME_PHONETIC),
            (options & field::UNORDERED != 0, index::SOME_UNORDERED),
            (kind == kind::TEXT && field.has_suffix_trie, index::SOME_SUFFIX_TRIE),
            (field.name != field.path, index::SOME_RENAMED),
            (kind == kind::VECTOR, index::SOME_VECTOR),
            (kind == kind::SHAPE, index::SOME_SHAPE),
            (has_strings && !field.indexes_empty, index::SOME_WITHOUT_EMPTY),
        ])
    };
    let own = bits(&[
        (!flags.no_offsets, index::OFFSETS),
        (!flags.no_fields, index::FIELD_MASKS),
        (!flags.no_frequencies, index::FREQUENCIES),
        (!flags.no_highlights, index::HIGHLIGHTS),
        (flags.has_own_stop_words, index::OWN_STOP_WORDS),
        (flags.max_text_fields || is_wide && !flags.no_fields, index::WIDE_MASKS),
        (flags.skips_initial_scan, index::SKIPS_INITIAL_SCAN),
        (schema.idle_seconds.is_some(), index::TEMPORARY),
    ]);
    schema.fields.iter().map(of_field).fold(own, |all, more| all | more)
}

fn kind_code(kind: &FieldKind) -> u64 {
    match kind {
        FieldKind::Text(_) => kind::TEXT,
        FieldKind::Tag(_) => kind::TAG,
        FieldKind::Numeric => kind::NUMERIC,
        FieldKind::Geo => kind::GEO,
        FieldKind::Shape { .. } => kind::SHAPE,
        FieldKind::Vector(_) => kind::VECTOR,
    }
}

fn field_flags(field: &Field) -> u64 {
    let text = if let FieldKind::Text(options) = &field.kind { Some(options) } else { None };
    bits(&[
        (field.is_sortable, field::SORTABLE),
        (field.is_unnormalized, field::UNF),
        (!field.is_indexed, field::NOINDEX),
        (field.has_suffix_trie, field::SUFFIX_TRIE),
        (field.indexes_empty, field::EMPTY),
        (field.indexes_missing, field::MISSING),
        (text.is_some_and(|it| !it.is_stemmed), field::NOSTEM),
        (text.is_some_and(|it| it.is_phonetic), field::PHONETIC),
        (text.is_some_and(|it| it.is_unordered), field::UNORDERED),
    ])
}

fn write_field(out: &mut CellsOut, field: &Field, source: Source, sort_position: Option<u64>) {
    out.text(&field.name);
    out.optional_text((field.path != field.name).then_some(&field.path));
    out.number(kind_code(&field.kind));
    out.number(field_flags(field));
    out.number(sort_position.unwrap_or(field::NO_SORT_POSITION));
    match &field.kind {
        FieldKind::Text(options) => {
            out.number(options.bit.map_or(field::NO_TEXT_BIT, u64::from));
            out.double(options.weight);
        }
        FieldKind::Tag(options) => {
            out.number(tag::USUAL | bits(&[(options.is_case_sensitive, tag::CASE_SENSITIVE)]));
            out.bytes(&[options.separator.unwrap_or(0)]);
        }
        FieldKind::Vector(options) => {
            let path = Path::parse(&String::from_utf8_lossy(&field.path));
            let finds_several = source == Source::Json && path.is_ok_and(|it| !it.is_singular());
            write_vector(out, options, finds_several);
        }
        FieldKind::Shape { is_flat } => out.number((!is_flat).into()),
        FieldKind::Numeric | FieldKind::Geo => {}
    }
}

fn write_vector(out: &mut CellsOut, options: &VectorOptions, finds_several: bool) {
    const USUAL_SWAP_THRESHOLD: u64 = 0;
    out.count(options.blob_len());
    let head: &[u64] = match options.graph {
        Some(_) => &[algorithm::TIERED, algorithm::HNSW, USUAL_SWAP_THRESHOLD],
        None => &[algorithm::FLAT],
    };
    head.iter().for_each(|&number| out.number(number));
    out.number(options.element as u64);
    out.count(options.dimensions);
    out.count(VectorOptions::METRICS.iter().take_while(|&&it| it != options.metric).count());
    out.number(finds_several.into());
    if let Some(graph) = options.graph {
        [graph.degree, graph.building_breadth, graph.breadth]
            .into_iter()
            .for_each(|it| out.count(it));
        out.double(graph.epsilon);
    }
}
