//! The commands of search, with the arguments and replies of RediSearch.

pub mod aggregating;
pub mod aliases;
pub mod configuring;
pub mod defining;
mod finding;
pub mod hybrid;
pub mod info;
mod options;
pub mod profile;
pub mod replayed;
pub mod searching;
pub mod shards;
pub mod spelling;
pub mod synonyms;
mod values;

use ruddle_search::Code;
use ruddle_search::schema::Schema;

use super::catalog::IndexId;
use super::{DATABASE, SEARCH, following};
use crate::commands::{Args, Error, Outcome};
use crate::engine::{ClientId, Engine};
use crate::keyspace::Needs;

const NO_PERMISSION: Error =
    Error::fixed("NOPERM User does not have the required permissions to query the index");

/// Whoever the client is.
fn find(engine: &Engine, name: &[u8]) -> Outcome<IndexId> {
    let missing = || ruddle_search::Error::quoting(Code::NoIndex, "Index not found: ", name, "");
    Ok(engine.parts[SEARCH].catalog.find(name).ok_or_else(missing)?)
}

/// The index of a name or an alias, if the client may read all the keys that it can have.
fn resolve(engine: &mut Engine, client: ClientId, name: &[u8]) -> Outcome<IndexId> {
    following::follow(engine);
    let id = find(engine, name)?;
    authorize(engine, client, id, false)?;
    engine.parts[SEARCH].catalog.note_use(id, engine.now.monotonic_ms());
    Ok(id)
}

/// As [`resolve`], for a command that reads the documents.
fn resolve_whole(engine: &mut Engine, client: ClientId, name: &[u8]) -> Outcome<IndexId> {
    let id = resolve(engine, client, name)?;
    following::catch_up(engine, id);
    Ok(id)
}

fn authorize(engine: &Engine, client: ClientId, id: IndexId, is_write: bool) -> Outcome {
    authorize_keys(engine, client, engine.parts[SEARCH].catalog[id].index.schema(), is_write)
}

fn authorize_keys(engine: &Engine, client: ClientId, schema: &Schema, is_write: bool) -> Outcome {
    let may = schema.prefixes.iter().all(|it| engine.may_use_prefix(client, it, is_write));
    may.then_some(()).ok_or(NO_PERMISSION)
}

/// A new index hides an alias of its name, and a temporary one will delete its documents.
pub fn authorize_new(engine: &Engine, client: ClientId, name: &[u8], schema: &Schema) -> Outcome {
    if let Some(hidden) = engine.parts[SEARCH].catalog.find(name) {
        authorize(engine, client, hidden, false)?;
    }
    schema.idle_seconds.map_or(Ok(()), |_| authorize_keys(engine, client, schema, true))
}

/// Counts and logs a change that is to no key.
pub fn log_change(engine: &mut Engine, command: Args) {
    engine.keyspace.changes += 1;
    let mut db = engine.keyspace.db(DATABASE, &engine.config);
    db.note_effect_needs(Needs::Redis8);
    db.log(command);
}

fn confirm_change(engine: &mut Engine, client: ClientId, command: Args) -> Outcome {
    log_change(engine, command);
    engine.clients[client].reply.ok();
    Ok(())
}
