//! The commands that describe indexes.

use std::collections::BTreeSet;

use ruddle_search::Code;
use ruddle_search::fields::InfoValue;
use ruddle_search::index::{Failures, Index};
use ruddle_search::pipeline::Value;
use ruddle_search::schema::{Field, FieldKind, Schema, Source};

use super::shards::{self, Inquiry};
use super::values::write_word;
use super::{find, resolve, resolve_whole};
use crate::commands::spec::*;
use crate::commands::{Args, Outcome};
use crate::engine::{AddField, Builtin, ClientId, Engine};
use crate::ext::search::catalog::IndexId;
use crate::ext::search::settings::SearchSettings;
use crate::ext::search::{DATABASE, SEARCH, following};
use crate::resp::Writer;

pub const ROWS: &[Row<Builtin>] = &[
    command("ft.info", 2, READONLY | NO_CATEGORY)
        .syntax("index")
        .summary("Describes an index: its definition, its size, and the documents that it refused.")
        .run(|engine, client, args| shards::run(&INFO, engine, client, args)),
    command("ft._list", -1, READONLY | NO_CATEGORY)
        .categories(acl::ADMIN)
        .summary("Lists the indexes.")
        .run(list),
    command("ft.tagvals", 3, READONLY)
        .categories(acl::DANGEROUS)
        .syntax("index field")
        .summary("Lists the tags that a field has.")
        .run(|engine, client, args| shards::run(&TAG_VALUES, engine, client, args)),
];

pub const INFO: Inquiry = Inquiry {
    alone: |engine, client, args, _| {
        info(engine, client, args).map(|facts| facts.write(&mut engine.clients[client].reply))
    },
    own_part: |engine, client, args, _| Ok(info(engine, client, args)?.pack()),
    merge: |engine, client, args, parts, _| {
        let mut facts = Fact::Map(describe(engine, find(engine, args[1])?));
        facts.merge("", &Vec::from_iter(parts));
        facts.write(&mut engine.clients[client].reply);
        Ok(())
    },
};

pub const TAG_VALUES: Inquiry = Inquiry {
    alone: |engine, client, args, _| {
        tag_values(engine, client, args).map(|tags| write_tags(engine, client, &[tags]))
    },
    own_part: |engine, client, args, _| tag_values(engine, client, args),
    merge: |engine, client, _, parts, _| {
        write_tags(engine, client, parts);
        Ok(())
    },
};

/// A part of FT.INFO's reply.
pub enum Fact {
    Word(Vec<u8>),
    Bytes(Vec<u8>),
    Count(usize),
    Number(f64),
    /// A total, and what to divide it by.
    Mean(usize, usize),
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
            Self::Mean(total, count) => reply.double(*total as f64 / *count as f64),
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

impl Fact {
    /// As a shard's part. It has the same shape on every shard, so it needs no names.
    fn pack(&self) -> Value {
        match self {
            Self::Word(text) | Self::Bytes(text) => Value::text(text),
            Self::Count(count) => (*count).into(),
            Self::Number(number) => (*number).into(),
            Self::Mean(total, count) => Value::from_iter([(*total).into(), (*count).into()]),
            Self::List(items) => items.iter().map(Self::pack).collect(),
            Self::Map(facts) => facts.iter().map(|(_, fact)| fact.pack()).collect(),
            Self::Flagged(..) => Value::Null,
        }
    }

    /// Makes it true of a whole cluster, given its name and what each shard has in its place.
    fn merge(&mut self, name: &str, parts: &[&Value]) {
        let inner = |at| Vec::from_iter(parts.iter().filter_map(|part| part.items().get(at)));
        let numbers =
            |parts: &[&Value]| Vec::from_iter(parts.iter().filter_map(|it| it.to_number()));
        let sum = |parts: &[&Value]| numbers(parts).iter().sum::<f64>();
        let is_greatest = matches!(name, "indexing" | "cleaning" | "number_of_uses" | "max_doc_id")
            || name.starts_with("dialect_");
        match self {
            _ if name == "index_definition" => {}
            Self::Word(text) | Self::Bytes(text) if name.starts_with("last indexing") => {
                let known = parts.iter().filter_map(|it| it.as_text()).find(|it| it != b"N/A");
                *text = known.unwrap_or(text).into();
            }
            Self::Count(count) if is_greatest => {
                *count = numbers(parts).into_iter().fold(0.0, f64::max) as usize;
            }
            Self::Count(count) => *count = sum(parts) as usize,
            Self::Number(share) if name == "percent_indexed" => {
                *share = sum(parts) / parts.len() as f64
            }
            Self::Number(number) => *number = sum(parts),
            Self::Mean(total, count) => {
                [*total, *count] = [0, 1].map(|at| sum(&inner(at)) as usize)
            }
            Self::List(items) => (0..).zip(items).for_each(|(at, it)| it.merge(name, &inner(at))),
            Self::Map(facts) => {
                (0..).zip(facts).for_each(|(at, (name, it))| it.merge(name, &inner(at)))
            }
            Self::Word(_) | Self::Bytes(_) | Self::Flagged(..) => {}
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

fn tag_values(engine: &mut Engine, client: ClientId, args: Args) -> Outcome<Value> {
    let id = resolve_whole(engine, client, args[1])?;
    let index = &engine.parts[SEARCH].catalog[id].index;
    let refusal = |message| Err(ruddle_search::Error::fixed(Code::BadAttribute, message).into());
    match index.schema().field(args[2]) {
        Some((at, Field { kind: FieldKind::Tag(_), .. })) => {
            Ok(index.tags(at).into_iter().flatten().map(Value::text).collect())
        }
        Some(_) => refusal("Not a tag field"),
        None => refusal("No such field"),
    }
}

fn write_tags(engine: &mut Engine, client: ClientId, lists: &[Value]) {
    let tags: BTreeSet<_> =
        lists.iter().flat_map(Value::items).filter_map(Value::as_text).collect();
    let reply = &mut engine.clients[client].reply;
    reply.set(tags.len());
    tags.into_iter().for_each(|tag| reply.bulk(tag));
}

fn info(engine: &mut Engine, client: ClientId, args: Args) -> Outcome<Fact> {
    let id = resolve(engine, client, args[1])?;
    following::drop_overdue(engine, id);
    Ok(Fact::Map(describe(engine, id)))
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

fn describe(engine: &Engine, id: IndexId) -> Facts {
    let (catalog, cursors) = (&engine.parts[SEARCH].catalog, &engine.parts[SEARCH].cursors);
    let key_count = engine.keyspace.databases()[DATABASE].len();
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
    let cursor_counts = [
        ("global_idle", cursors.len()),
        ("global_total", cursors.len()),
        ("index_capacity", engine.config.extension::<SearchSettings>().index_cursor_limit),
        ("index_total", cursors.of_index(id).count()),
    ];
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
        ("cursor_stats", Fact::Map(cursor_counts.map(|(name, it)| (name, Fact::Count(it))).into())),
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
        ("records_per_doc_avg", Fact::Mean(figures.postings, index.count())),
        ("bytes_per_record_avg", Fact::Mean(figures.posting_bytes, figures.postings)),
        ("offsets_per_term_avg", Fact::Mean(figures.positions, figures.postings)),
        ("offset_bits_per_record_avg", Fact::Mean(8 * figures.position_bytes, figures.positions)),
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
