//! An index's groups of synonyms.

use ruddle_search::Words;

use super::{confirm_change, resolve, shards};
use crate::commands::spec::*;
use crate::commands::{Args, Outcome};
use crate::engine::{Builtin, ClientId, Engine};
use crate::ext::search::{SEARCH, following};

pub const ROWS: &[Row<Builtin>] = &[
    command("ft.synupdate", -4, WRITE | DENY_OOM | NO_CATEGORY)
        .syntax("index group [SKIPINITIALSCAN] term...")
        .summary("Adds words to a group of synonyms.")
        .run(shards::change),
    command("ft.syndump", 2, READONLY | NO_CATEGORY)
        .syntax("index")
        .summary("Gives each word that has synonyms, with its groups.")
        .run(dump),
];

pub fn update(engine: &mut Engine, client: ClientId, args: Args) -> Outcome {
    let (id, mut words) = (resolve(engine, client, args[1])?, Words(&args[3..]));
    let scans = !words.take("SKIPINITIALSCAN");
    following::before_redefining(engine);
    engine.parts[SEARCH].catalog.change(id, |index| index.add_synonyms(args[2], words.0))?;
    if scans {
        following::rescan(engine, id);
    }
    confirm_change(engine, client, args)
}

fn dump(engine: &mut Engine, client: ClientId, args: Args) -> Outcome {
    let id = resolve(engine, client, args[1])?;
    let words = engine.parts[SEARCH].catalog[id].index.definition().synonyms.iter();
    let reply = &mut engine.clients[client].reply;
    reply.map(words.len());
    for (word, groups) in words {
        reply.bulk(word);
        reply.bulk_array(groups);
    }
    Ok(())
}
