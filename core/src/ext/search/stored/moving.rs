//! The definitions that go ahead of a cluster's slots, so that a new shard indexes the keys that come.
//! They are RediSearch's commands, so the source may be Redis.

use super::cells::{CellsIn, CellsOut};
use super::codes::version;
use super::reading::StoredIndex;
use super::writing::write_index;
use crate::commands::args::is_keyword;
use crate::commands::spec::*;
use crate::commands::{Args, Error, Outcome};
use crate::engine::keeping::Order;
use crate::engine::{Builtin, ClientId, Engine};
use crate::ext::search::commands::{authorize_new, log_change};
use crate::ext::search::{SEARCH, following};
use crate::formats::rdb::{read, write};
use crate::text::parse_int;

pub const ROWS: &[Row<Builtin>] = &[command("_ft._restoreifnx", 4, WRITE | NO_CATEGORY)
    .categories(acl::DANGEROUS)
    .syntax("SCHEMA version definition")
    .summary("Makes an index from its stored form, unless there is one of that name.")
    .run(restore)];

pub fn orders(engine: &Engine) -> Vec<Order> {
    let catalog = &engine.parts[SEARCH].catalog;
    let indexes = catalog.ids().map(|id| {
        let aliases = catalog.aliases.iter().filter(|alias| *alias.1 == id);
        let (aliases, mut cells) = (Vec::from_iter(aliases.map(|it| &**it.0)), CellsOut::default());
        write_index(&mut cells, &catalog[id].name, catalog[id].index.definition(), &aliases);
        let start = ["_FT._RESTOREIFNX", "SCHEMA", &version::CURRENT.to_string()].map(Vec::from);
        start.into_iter().chain([write::bare_cells(&cells.0)]).collect()
    });
    let dictionaries = catalog.dictionaries.names().map(|name| {
        let words = [&b"_FT.DICTADD"[..], name].into_iter().chain(catalog.dictionaries.words(name));
        words.map(Vec::from).collect()
    });
    indexes.chain(dictionaries).collect()
}

fn restore(engine: &mut Engine, client: ClientId, args: Args) -> Outcome {
    const UNREADABLE: Error = Error::fixed("ERR the definition of that index cannot be read");
    let version = parse_int(args[2]).and_then(|it| u64::try_from(it).ok());
    let version = version.filter(|it| (version::OLDEST..=version::CURRENT).contains(it));
    let cells = read::bare_cells(args[3]).filter(|_| is_keyword(args[1], "SCHEMA"));
    let (version, cells) = version.zip(cells).ok_or(UNREADABLE)?;
    let stored = StoredIndex::read(&mut CellsIn(cells.iter()), version).ok_or(UNREADABLE)?;
    following::before_redefining(engine);
    if engine.parts[SEARCH].catalog.named(stored.name).is_none() {
        let definition = stored.definition()?;
        authorize_new(engine, client, stored.name, &definition.schema)?;
        let (catalog, now_ms) = (&mut engine.parts[SEARCH].catalog, engine.now.monotonic_ms());
        let id = catalog.add(stored.name, definition, now_ms);
        for &alias in &stored.aliases {
            catalog.aliases.entry(alias.into()).or_insert(id);
        }
        following::follow_catalog(engine);
        following::rescan(engine, id);
        log_change(engine, args);
    }
    engine.clients[client].reply.ok();
    Ok(())
}
