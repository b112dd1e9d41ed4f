//! The commands that describe indexes.

use ruddle_search::Code;
use ruddle_search::fields::InfoValue;
use ruddle_search::index::{Failures, Index};
use ruddle_search::schema::{Field, FieldKind, Schema, Source};

use super::values::write_word;
use super::{resolve, resolve_whole};
use crate::commands::spec::*;
use crate::commands::{Args, Outcome};
use crate::engine::{AddField, Builtin, ClientId, Engine};
use crate::ext::search::catalog::{Catalog, IndexId};
use crate::ext::search::{DATABASE, SEARCH, following};
use crate::resp::Writer;

pub const ROWS: &[Row<Builtin>] = &[
    command("ft.info", 2, READONLY)
        .syntax("index")
        .summary("Describes an index: its definition, its size, and the documents that it refused.")
        .run(info),
    command("ft._list", -1, READONLY)
        .categories(acl::ADMIN)
        .summary("Lists the indexes.")
        .run(list),
    command("ft.tagvals", 3, READONLY)
        .categories(acl::DANGEROUS)
        .syntax("index field")
        .summary("Lists the tags that a field has.")
        .run(tag_values),
];

/// A part of FT.INFO's reply.
pub enum Fact {
    Word(Vec<u8>),
    Bytes(Vec<u8>),
    Count(usize),
    Number(f64),
    List(Vec<Fact>),
    Map(Facts),
    /// A field: its facts, and words that RESP2 puts straight after them.
    Flagged(Facts, Vec<Fact>),
}

type Facts = Vec<(&'static str, Fact)>;

fn word(text: impl AsRef<[u8]>) -> Fact {
    Fact::Word(text.as_ref().into())
}

fn words_if<const N: usize>(choices: [(&str, bool); N]) -> Vec<Fact> {
    choices.into_iter().filter(|(_, holds)| *holds).map(|(name, _)| word(name)).collect()
}

impl Fact {
    pub fn write(&self, reply: &mut Writer) {
        let write_all = |reply: &mut Writer, facts: &Facts| {
            for (name, fact) in facts {
                reply.status(name);
                fact.write(reply);
            }
        };
        match self {
            Self::Word(text) => write_word(reply, text),
            Self::Bytes(bytes) => reply.bulk(bytes),
            Self::Count(count) => reply.count(*count),
            Self::Number(number) => reply.double(*number),
            Self::List(items) => {
                reply.array(items.len());
                items.iter().for_each(|item| item.write(reply));
            }
            Self::Map(facts) => {
                reply.map(facts.len());
                write_all(reply, facts);
            }
            Self::Flagged(facts, flags) => {
                if reply.is_resp3() {
                    reply.map(facts.len() + 1);
                    write_all(reply, facts);
                    reply.status("flags");
                    reply.array(flags.len());
                } else {
                    reply.array(2 * facts.len() + flags.len());
                    write_all(reply, facts);
                }
                flags.iter().for_each(|flag| flag.write(reply));
            }
        }
    }
}

fn list(engine: &mut Engine, client: ClientId, _: Args) -> Outcome {
    following::follow(engine);
    let (catalog, reply) = (&engine.parts[SEARCH].catalog, &mut engine.clients[client].reply);
    reply.set(catalog.ids().len());
    catalog.ids().for_each(|id| write_word(reply, &catalog[id].name));
    Ok(())
}

fn tag_values(engine: &mut Engine, client: ClientId, args: Args) -> Outcome {
    let id = resolve_whole(engine, client, args[1])?;
    let (index, reply) =
        (&engine.parts[SEARCH].catalog[id].index, &mut engine.clients[client].reply);
    let refusal = |message| Err(ruddle_search::Error::fixed(Code::BadAttribute, message).into());
    let tags: Vec<_> = match index.schema().field(args[2]) {
        Some((at, Field { kind: FieldKind::Tag(_), .. })) => {
            index.tags(at).into_iter().flatten().collect()
        }
        Some(_) => return refusal("Not a tag field"),
        None => return refusal("No such field"),
    };
    reply.set(tags.len());
    tags.into_iter().for_each(|tag| reply.bulk(tag));
    Ok(())
}

fn info(engine: &mut Engine, client: ClientId, args: Args) -> Outcome {
    let id = resolve(engine, client, args[1])?;
    following::drop_overdue(engine, id);
    let key_count = engine.keyspace.databases()[DATABASE].len();
    let facts = describe(&engine.parts[SEARCH].catalog, id, key_count);
    Fact::Map(facts).write(&mut engine.clients[client].reply);
    Ok(())
}

/// Adds to INFO.
pub fn report(engine: &Engine, section: &str, add: AddField) {
    let catalog = &engine.parts[SEARCH].catalog;
    if section == "Modules" {
        let total = |of: &dyn Fn(IndexId) -> usize| catalog.ids().map(of).sum::<usize>();
        add("search_number_of_indexes", &catalog.ids().len());
        add(
            "search_number_of_active_indexes_indexing",
            &total(&|id| catalog.scan.is_due_for(id).into()),
        );
        add("search_total_num_docs_in_indexes", &total(&|id| catalog[id].index.count()));
        add("search_used_memory_indexes", &catalog.heap_bytes());
        add(
            "search_used_memory_vector_index",
            &total(&|id| catalog[id].index.figures().vector_bytes),
        );
        add(
            "search_errors_indexing_failures",
            &total(&|id| catalog[id].index.failures(None).count),
        );
    }
}

fn describe(catalog: &Catalog, id: IndexId, key_count: usize) -> Facts {
    let (listed, scan) = (&catalog[id], &catalog.scan);
    let (index, schema) = (&listed.index, listed.index.schema());
    let options = [
        ("NOFREQS", schema.flags.no_frequencies),
        ("NOFIELDS", schema.flags.no_fields),
        ("NOOFFSETS", schema.flags.no_offsets),
        ("NOHL", schema.flags.no_highlights),
        ("MAXTEXTFIELDS", schema.flags.max_text_fields),
    ];
    let mut facts = vec![
        ("index_name", word(&listed.name)),
        ("index_options", Fact::List(words_if(options))),
        ("index_definition", Fact::Map(definition(schema))),
        ("attributes", Fact::List(schema.fields.iter().map(attribute).collect())),
    ];
    facts.extend(sizes(index));
    let share_indexed = match scan.running.contains(&id) {
        true => scan.keys_seen as f64 / key_count.max(scan.keys_seen + 1) as f64,
        false => f64::from(!scan.is_due_for(id)),
    };
    facts.extend([
        ("hash_indexing_failures", Fact::Count(index.failures(None).count)),
        ("indexing", Fact::Count(scan.is_due_for(id).into())),
        ("percent_indexed", Fact::Number(share_indexed)),
        ("number_of_uses", Fact::Count(listed.uses as usize)),
        ("cleaning", Fact::Count(index.is_sweeping().into())),
    ]);
    if schema.flags.has_own_stop_words {
        let words = schema.stop_words.iter().map(|word| Fact::Bytes(word.into()));
        facts.push(("stopwords_list", Fact::List(words.collect())));
    }
    let dialects = ["dialect_1", "dialect_2", "dialect_3", "dialect_4"].into_iter();
    let dialects = dialects.zip(listed.dialects.map(|is_used| Fact::Count(is_used.into())));
    let mut errors = failures(index.failures(None));
    // A scan is never given up.
    errors.push(("background indexing status", word("OK")));
    let statistics = (0..schema.fields.len()).map(|at| field_statistics(index, at));
    facts.extend([
        ("dialect_stats", Fact::Map(dialects.collect())),
        ("Index Errors", Fact::Map(errors)),
        ("field statistics", Fact::List(statistics.collect())),
    ]);
    facts
}

fn definition(schema: &Schema) -> Facts {
    let named = |name: &Option<Box<[u8]>>| name.as_ref().map(word);
    let score = Some(schema.default_score).filter(|&score| score != 0.0);
    let facts = [
        ("key_type", Some(word(if schema.source == Source::Json { "JSON" } else { "HASH" }))),
        ("prefixes", Some(Fact::List(schema.prefixes.iter().map(word).collect()))),
        ("filter", schema.filter.as_ref().map(|filter| word(&filter.text))),
        (
            "default_language",
            (schema.language != Default::default()).then(|| word(schema.language.name())),
        ),
        ("language_field", named(&schema.language_field)),
        ("default_score", score.map(Fact::Number)),
        ("score_field", named(&schema.score_field)),
        ("payload_field", named(&schema.payload_field)),
        ("indexes_all", Some(word(schema.flags.indexes_all.to_string()))),
    ];
    facts.into_iter().filter_map(|(name, fact)| Some((name, fact?))).collect()
}

fn names(field: &Field) -> Facts {
    vec![("identifier", word(&field.path)), ("attribute", word(&field.name))]
}

fn attribute(field: &Field) -> Fact {
    let mut facts = names(field);
    facts.push(("type", word(field.kind.name())));
    match &field.kind {
        FieldKind::Text(options) => facts.push(("WEIGHT", Fact::Number(options.weight))),
        FieldKind::Tag(options) => facts.push(("SEPARATOR", word(options.separator.as_slice()))),
        FieldKind::Shape { is_flat } => {
            facts.push(("coord_system", word(if *is_flat { "FLAT" } else { "SPHERICAL" })));
        }
        FieldKind::Vector(options) => {
            facts.extend(options.info().into_iter().map(|fact| match fact {
                (name, InfoValue::Word(text)) => (name, word(text)),
                (name, InfoValue::Count(count)) => (name, Fact::Count(count)),
            }))
        }
        FieldKind::Numeric | FieldKind::Geo => {}
    }
    let flags = [
        ("CASESENSITIVE", matches!(&field.kind, FieldKind::Tag(it) if it.is_case_sensitive)),
        ("SORTABLE", field.is_sortable),
        ("UNF", field.is_unnormalized),
        ("NOSTEM", matches!(&field.kind, FieldKind::Text(it) if !it.is_stemmed)),
        ("NOINDEX", !field.is_indexed),
        ("WITHSUFFIXTRIE", field.has_suffix_trie),
        ("INDEXEMPTY", field.indexes_empty),
        ("INDEXMISSING", field.indexes_missing),
    ];
    Fact::Flagged(facts, words_if(flags))
}

fn sizes(index: &Index) -> Facts {
    let figures = index.figures();
    let megabytes = |bytes: usize| Fact::Number(bytes as f64 / f64::from(1 << 20));
    let mean = |total: usize, count: usize| Fact::Number(total as f64 / count as f64);
    vec![
        ("num_docs", Fact::Count(index.count())),
        ("max_doc_id", Fact::Count(figures.ids)),
        ("num_terms", Fact::Count(figures.terms)),
        ("num_records", Fact::Count(figures.postings)),
        ("inverted_sz_mb", megabytes(figures.posting_bytes)),
        ("vector_index_sz_mb", megabytes(figures.vector_bytes)),
        ("total_inverted_index_blocks", Fact::Count(figures.lists)),
        ("offset_vectors_sz_mb", megabytes(figures.position_bytes)),
        ("doc_table_size_mb", megabytes(figures.document_bytes)),
        ("sortable_values_size_mb", megabytes(figures.sort_bytes)),
        ("key_table_size_mb", megabytes(figures.key_bytes)),
        ("tag_overhead_sz_mb", megabytes(figures.tag_bytes)),
        ("text_overhead_sz_mb", megabytes(figures.term_bytes)),
        ("total_index_memory_sz_mb", megabytes(index.heap_bytes())),
        ("geoshapes_sz_mb", megabytes(figures.shape_bytes)),
        ("records_per_doc_avg", mean(figures.postings, index.count())),
        ("bytes_per_record_avg", mean(figures.posting_bytes, figures.postings)),
        ("offsets_per_term_avg", mean(figures.positions, figures.postings)),
        ("offset_bits_per_record_avg", mean(8 * figures.position_bytes, figures.positions)),
    ]
}

fn failures(failures: &Failures) -> Facts {
    let last = |text: &[u8]| if failures.count > 0 { text.to_vec() } else { b"N/A".into() };
    vec![
        ("indexing failures", Fact::Count(failures.count)),
        ("last indexing error", Fact::Word(last(&failures.last_message))),
        ("last indexing error key", Fact::Bytes(last(&failures.last_key))),
    ]
}

fn field_statistics(index: &Index, at: usize) -> Fact {
    let mut facts = names(&index.schema().fields[at]);
    facts.push(("Index Errors", Fact::Map(failures(index.failures(Some(at))))));
    facts.extend(index.vectors(at).map(|vectors| ("memory", Fact::Count(vectors.heap_bytes()))));
    Fact::Map(facts)
}
