//! The names under which RediSearch logs its changes, and sends them to its replicas.
//!
//! Each runs as the command that clients know. Those that end in IFNX or IFX succeed if there is
//! nothing to do. Redis 8 begins them with an underscore, and Redis Stack does not.

use crate::commands::spec::*;
use crate::commands::{Args, Outcome};
use crate::engine::{Builtin, ClientId, Engine};

const EXISTS: &str = "SEARCH_INDEX_EXISTS";
const DUPLICATE: &str = "SEARCH_QUERY_BAD Duplicate field";
const NO_INDEX: &str = "SEARCH_INDEX_NOT_FOUND";
const NO_ALIAS: &str = "Alias does not exist";
/// How the error starts when a change has already been made.
pub const REPEATS: [&str; 4] = [EXISTS, DUPLICATE, NO_INDEX, NO_ALIAS];

macro_rules! rows {
    ($($($name:literal)+ => $known:literal $syntax:literal, $arity:literal, $flags:expr, $excused:expr;)*) => {
        &[$($(
            command($name, $arity, $flags | NO_CATEGORY)
                .categories(acl::DANGEROUS)
                .syntax($syntax)
                .summary(concat!("Runs ", $known, ", as RediSearch logs that."))
                .run(|engine, client, args| run_as($known, $excused, engine, client, args)),
        )+)*]
    };
}

pub const ROWS: &[Row<Builtin>] = rows! {
    "ft._createifnx" "_ft._createifnx" => "FT.CREATE" "index definition...",
        -3, WRITE | DENY_OOM, Some(EXISTS);
    "ft._alterifnx" "_ft._alterifnx" => "FT.ALTER" "index SCHEMA ADD definition...",
        -5, WRITE | DENY_OOM, Some(DUPLICATE);
    "ft._dropifx" "_ft._dropifx" => "FT.DROP" "index [option]",
        -2, WRITE, Some(NO_INDEX);
    "ft._dropindexifx" "_ft._dropindexifx" => "FT.DROPINDEX" "index [option]",
        -2, WRITE, Some(NO_INDEX);
    "ft._aliasaddifnx" "_ft._aliasaddifnx" => "FT.ALIASADD" "alias index",
        3, WRITE | DENY_OOM, Some(EXISTS);
    "ft._aliasdelifx" "_ft._aliasdelifx" => "FT.ALIASDEL" "alias",
        2, WRITE, Some(NO_ALIAS);
    "_ft.aliasupdate" => "FT.ALIASUPDATE" "alias index",
        3, WRITE | DENY_OOM, None;
    "_ft.synupdate" => "FT.SYNUPDATE" "index group word...",
        -4, WRITE | DENY_OOM, None;
    "_ft.dictadd" => "FT.DICTADD" "dictionary word...",
        -3, WRITE | DENY_OOM, None;
    "_ft.dictdel" => "FT.DICTDEL" "dictionary word...",
        -3, WRITE, None;
};

/// An error that starts with `excused` is none.
fn run_as(
    name: &str,
    excused: Option<&str>,
    engine: &mut Engine,
    client: ClientId,
    args: Args,
) -> Outcome {
    let mut rows = crate::ext::search::PART.commands.iter().flat_map(|(_, rows)| *rows);
    let row = rows.find(|row| row.spec.name.eq_ignore_ascii_case(name)).expect("search has it");
    match (row.handler)(engine, client, &[&[name.as_bytes()], &args[1..]].concat()) {
        Err(error) if excused.is_some_and(|it| error.text().starts_with(it.as_bytes())) => {
            engine.clients[client].reply.ok();
            Ok(())
        }
        outcome => outcome,
    }
}
