//! Other names for an index.

use ruddle_search::Code;

use super::{authorize, confirm_change, resolve, shards};
use crate::commands::spec::*;
use crate::commands::{Args, Error, Outcome};
use crate::engine::{Builtin, ClientId, Engine};
use crate::ext::search::{SEARCH, following};

pub const ROWS: &[Row<Builtin>] = &[
    command("ft.aliasadd", 3, WRITE | DENY_OOM | NO_CATEGORY)
        .syntax("alias index")
        .summary("Gives an index another name.")
        .run(shards::change),
    command("ft.aliasupdate", 3, WRITE | DENY_OOM | NO_CATEGORY)
        .syntax("alias index")
        .summary("Gives an index another name, which it takes from any index that has it.")
        .run(shards::change),
    command("ft.aliasdel", 2, WRITE | NO_CATEGORY)
        .syntax("alias")
        .summary("Removes an alias.")
        .run(shards::change),
];

fn refusal(code: Code, message: &'static str) -> Outcome {
    Err(ruddle_search::Error::fixed(code, message).into())
}

pub fn point(engine: &mut Engine, client: ClientId, args: Args, may_move: bool) -> Outcome {
    let (alias, name) = (args[1], args[2]);
    resolve(engine, client, name)?;
    following::before_redefining(engine);
    let catalog = &engine.parts[SEARCH].catalog;
    let Some(id) = catalog.named(name) else {
        return refusal(Code::NoIndex, "Unknown index name (or name is an alias itself)");
    };
    match catalog.aliases.get(alias) {
        _ if catalog.named(alias).is_some() => {
            return refusal(Code::AliasConflict, "Alias conflicts with an existing index name");
        }
        Some(&former) if may_move => authorize(engine, client, former, false)?,
        Some(_) => return refusal(Code::IndexExists, "Alias already exists"),
        None => {}
    }
    engine.parts[SEARCH].catalog.aliases.insert(alias.into(), id);
    confirm_change(engine, client, args)
}

pub fn delete(engine: &mut Engine, client: ClientId, args: Args) -> Outcome {
    following::before_redefining(engine);
    let catalog = &engine.parts[SEARCH].catalog;
    match (catalog.aliases.get(args[1]), catalog.named(args[1])) {
        (Some(&id), _) => authorize(engine, client, id, false)?,
        (None, Some(_)) => return refusal(Code::NoIndex, "Alias does not belong to provided spec"),
        (None, None) => return Err(Error::fixed("Alias does not exist")),
    }
    engine.parts[SEARCH].catalog.aliases.remove(args[1]);
    confirm_change(engine, client, args)
}
