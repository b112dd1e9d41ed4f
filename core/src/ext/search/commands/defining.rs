//! Making, extending and dropping an index.

use std::sync::Arc;

use ruddle_search::index::Definition;
use ruddle_search::schema::Schema;
use ruddle_search::{Code, Words};

use super::{authorize, authorize_new, confirm_change, resolve, shards};
use crate::commands::args::is_keyword;
use crate::commands::spec::*;
use crate::commands::{Args, Error, Outcome};
use crate::engine::{Builtin, ClientId, Engine};
use crate::ext::search::catalog::IndexId;
use crate::ext::search::{DATABASE, SEARCH, following};

const MAX_INDEXES: usize = 200_000;

pub const ROWS: &[Row<Builtin>] = &[
    command("ft.create", -3, WRITE | DENY_OOM | NO_CATEGORY)
        .syntax("index definition...")
        .summary("Makes an index of the hashes or JSON documents whose keys have some prefixes.")
        .run(shards::change),
    command("ft.alter", -5, WRITE | DENY_OOM | NO_CATEGORY)
        .syntax("index [SKIPINITIALSCAN] SCHEMA ADD definition...")
        .summary("Adds fields to an index.")
        .run(shards::change),
    command("ft.dropindex", -2, WRITE)
        .categories(acl::DANGEROUS)
        .syntax("index [DD]")
        .summary("Drops an index, and with DD its documents.")
        .run(shards::change),
    command("ft.drop", -2, WRITE)
        .categories(acl::DANGEROUS)
        .syntax("index [KEEPDOCS]")
        .summary("Drops an index, and without KEEPDOCS its documents.")
        .run(shards::change),
];

pub fn create(engine: &mut Engine, client: ClientId, args: Args) -> Outcome {
    if args.len() < 5 {
        return Err(Error::arity("ft.create"));
    } else if engine.clients[client].db != DATABASE {
        return Err(Error::fixed("Cannot create index on db != 0"));
    }
    following::before_redefining(engine);
    let catalog = &engine.parts[SEARCH].catalog;
    if catalog.named(args[1]).is_some() {
        return Err(ruddle_search::Error::fixed(Code::IndexExists, "Index already exists").into());
    } else if catalog.ids().len() >= MAX_INDEXES {
        let message = format!("Maximum number of indexes ({MAX_INDEXES}) reached");
        return Err(ruddle_search::Error::new(Code::Limit, message).into());
    }
    let schema = Arc::new(Schema::parse(Words(&args[2..]))?);
    authorize_new(engine, client, args[1], &schema)?;
    let (catalog, now_ms) = (&mut engine.parts[SEARCH].catalog, engine.now.monotonic_ms());
    let scans = !schema.flags.skips_initial_scan;
    let id = catalog.add(args[1], Definition { schema, synonyms: Arc::default() }, now_ms);
    following::follow_catalog(engine);
    if scans {
        following::rescan(engine, id);
    }
    confirm_change(engine, client, args)
}

pub fn alter(engine: &mut Engine, client: ClientId, args: Args) -> Outcome {
    let (id, mut words) = (resolve(engine, client, args[1])?, Words(&args[2..]));
    let scans = !words.take("SKIPINITIALSCAN");
    if !words.take("SCHEMA") {
        return Err(Error::fixed("ALTER must be followed by SCHEMA"));
    } else if !words.take("ADD") {
        return Err(Error::fixed("Unknown action passed to ALTER SCHEMA"));
    } else if words.is_empty() {
        return Err(Error::fixed("No fields provided"));
    }
    let former = engine.parts[SEARCH].catalog[id].index.definition().clone();
    let schema = Arc::new(Schema::clone(&former.schema).with_fields(words)?);
    redefine(engine, id, Definition { schema, ..former }, scans);
    confirm_change(engine, client, args)
}

/// Gives an index more fields or synonyms, and with `scans` gives them to its documents too.
pub(super) fn redefine(engine: &mut Engine, id: IndexId, definition: Definition, scans: bool) {
    following::before_redefining(engine);
    engine.parts[SEARCH].catalog.change(id, |index| index.extend(definition));
    if scans {
        following::rescan(engine, id);
    }
}

/// `option` is the one that the command takes, which reverses what it does with the documents.
pub fn drop(engine: &mut Engine, client: ClientId, args: Args, option: &str) -> Outcome {
    let id = resolve(engine, client, args[1])?;
    let listed = &engine.parts[SEARCH].catalog[id];
    let (name, is_temporary) = (listed.name.clone(), listed.idle_deadline_ms().is_some());
    let deletes = match args[2..] {
        [] => option != "DD",
        [word] if is_keyword(word, option) => option == "DD",
        // Some clients send an empty word in place of the option, and Redis's own log has the other.
        [b""] => option != "DD",
        [word] if is_keyword(word, "_FORCEKEEPDOCS") => false,
        [_] => {
            return Err(
                ruddle_search::Error::fixed(Code::UnknownArgument, "Unknown argument").into()
            );
        }
        _ => return Err(Error::arity(&String::from_utf8_lossy(args[0]).to_lowercase())),
    };
    following::before_redefining(engine);
    // A log has the deletions apart.
    if deletes || is_temporary && !engine.is_replaying(client) {
        authorize(engine, client, id, true)?;
        following::delete_documents(engine, id);
    }
    following::drop_index(engine, id);
    confirm_change(engine, client, &[b"FT.DROPINDEX", &name])
}
