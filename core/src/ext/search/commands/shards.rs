//! Search in a cluster. Each shard indexes its own keys, and a command to any node covers them all.
//!
//! For a query, each shard gives its part as an encoded [`Value`], and the node that was asked merges
//! them. A change to a definition is made here and then on every other shard.

use ruddle_search::pipeline::{MALFORMED, Value};
use ruddle_search::spelling::Dictionaries;

use super::profile::{self, Profile};
use super::replayed::REPEATS;
use super::{aggregating, aliases, defining, find, hybrid, info, searching, spelling, synonyms};
use crate::commands::args::is_keyword;
use crate::commands::spec::*;
use crate::commands::{Args, Error, Outcome, OwnedArgs};
use crate::engine::{Builtin, ClientId, Engine};
use crate::ext::search::SEARCH;
use crate::keyspace::slots::SLOT_COUNT;
use crate::resp::Reply;

pub const ROWS: &[Row<Builtin>] = &[
    command("ft.shardread", -3, READONLY | NO_SCRIPT | NO_CATEGORY)
        .syntax("index command [argument...]")
        .summary("Gives another node this shard's part of a query. It is Ruddle's own.")
        .run(answer),
    command("ft.shardwrite", -3, WRITE | NO_SCRIPT | NO_CATEGORY)
        .syntax("command argument...")
        .summary("Changes a definition on this shard alone, for another node. It is Ruddle's own.")
        .run(obey),
];

const MISMATCH: Error = Error::fixed(
    "SEARCH_INDEX_MISMATCH Index mismatch: Shard index is different than queried index",
);

/// A command that reads an index, which is its first argument.
pub struct Inquiry {
    /// Replies, where there is no other shard.
    pub alone: fn(&mut Engine, ClientId, Args, &mut Profile) -> Outcome,
    pub own_part: fn(&mut Engine, ClientId, Args, &mut Profile) -> Outcome<Value>,
    /// Replies, given every shard's part in the order of their slots. It follows `own_part`, which has
    /// checked what the client may read.
    pub merge: fn(&mut Engine, ClientId, Args, &[Value], &mut Profile) -> Outcome,
}

pub fn inquiry(name: &[u8]) -> Outcome<&'static Inquiry> {
    Ok(match &*name.to_ascii_uppercase() {
        b"FT.SEARCH" => &searching::INQUIRY,
        b"FT.AGGREGATE" => &aggregating::INQUIRY,
        b"FT.HYBRID" => &hybrid::INQUIRY,
        b"FT.INFO" => &info::INFO,
        b"FT.TAGVALS" => &info::TAG_VALUES,
        b"FT.SPELLCHECK" => &spelling::INQUIRY,
        _ => return Err(Error::fixed("ERR that command has no part in each shard")),
    })
}

#[inline]
pub fn has_others(engine: &Engine) -> bool {
    engine.config.is_cluster_node()
        && engine.served_slots().is_some_and(|own| own.len() < SLOT_COUNT)
}

#[inline]
pub fn run(inquiry: &Inquiry, engine: &mut Engine, client: ClientId, args: Args) -> Outcome {
    match has_others(engine) {
        true => inquire(engine, client, args),
        false => (inquiry.alone)(engine, client, args, &mut Profile::start(engine, false)),
    }
}

fn check_may_wait(engine: &Engine, client: ClientId, name: &[u8]) -> Outcome {
    let refusal = || Error::new([b"Cannot perform `", name, b"`: Cannot block"].concat());
    engine.may_suspend(client).then_some(()).ok_or_else(refusal)
}

/// A command, or the one inside FT.PROFILE, and whether it was that.
fn unwrapped<'a>(args: Args<'a>) -> Outcome<(Vec<&'a [u8]>, bool)> {
    let is_profiled = is_keyword(args[0], "FT.PROFILE");
    Ok((if is_profiled { profile::profiled(args)? } else { args.into() }, is_profiled))
}

/// What the parts of a query must agree in: which keys the index has, and its fields.
fn outline(engine: &Engine, name: &[u8]) -> Outcome<Value> {
    let schema = engine.parts[SEARCH].catalog[find(engine, name)?].index.schema();
    let fields = schema.fields.iter().map(|field| Value::text(&field.name));
    Ok(schema.prefixes.iter().map(Value::text).chain([fields.collect()]).collect())
}

/// A list of this shard's first slot, the index's outline, the shard's part and its profile.
fn contribution(engine: &mut Engine, client: ClientId, args: Args) -> Outcome<(Value, Profile)> {
    let (query, is_profiled) = unwrapped(args)?;
    let mut profile = Profile::start(engine, is_profiled);
    let part = (inquiry(query[0])?.own_part)(engine, client, &query, &mut profile)?;
    let report = if is_profiled { profile.report() } else { Value::Null };
    let slot = engine.served_slots().and_then(|slots| slots.iter().next()).map_or(0.0, f64::from);
    Ok((Value::from_iter([slot.into(), outline(engine, args[1])?, part, report]), profile))
}

pub fn inquire(engine: &mut Engine, client: ClientId, args: Args) -> Outcome {
    check_may_wait(engine, client, args[0])?;
    let ((own, profile), asked) = (contribution(engine, client, args)?, OwnedArgs::new(args));
    let finish = move |engine: &mut Engine, replies: Vec<Reply>| {
        let args = asked.slices();
        let ((query, is_profiled), profile) = (unwrapped(&args)?, &mut profile.sequel());
        let (outline, mut parts, mut reports) = (outline(engine, args[1])?, Vec::new(), Vec::new());
        let mut all = replies.iter().map(decode).chain([Ok(own)]).collect::<Result<Vec<_>, _>>()?;
        all.sort_unstable();
        for contribution in all {
            let [_, its_outline, part, report] = contribution.items() else {
                return Err(MALFORMED.into());
            };
            // The client was allowed this node's index, so no other may answer for it.
            if *its_outline != outline {
                return Err(MISMATCH);
            }
            parts.push(part.clone());
            reports.push(report.clone());
        }
        if is_profiled {
            profile::begin_reply(&mut engine.clients[client].reply, query[0]);
        }
        (inquiry(query[0])?.merge)(engine, client, &query, &parts, profile)?;
        if is_profiled {
            let shards = reports.into_iter().collect();
            profile::end_reply(&mut engine.clients[client].reply, &shards, &profile.report());
        }
        Ok(())
    };
    // The index comes first, so that the request waits for a scan of it as any query does.
    let request = [&[b"FT.SHARDREAD", args[1], args[0]], &args[2..]].concat();
    engine.ask_other_shards(client, &request, Box::new(finish))
}

fn decode(reply: &Reply) -> ruddle_search::Result<Value> {
    if let Reply::Bulk(bytes) = reply { Value::decode(bytes) } else { Err(MALFORMED) }
}

fn answer(engine: &mut Engine, client: ClientId, args: Args) -> Outcome {
    let (asked, mut bytes) = ([&[args[2], args[1]], &args[3..]].concat(), Vec::new());
    vouch_for(engine, client, &asked)?;
    contribution(engine, client, &asked)?.0.encode(&mut bytes);
    engine.clients[client].reply.bulk(bytes);
    Ok(())
}

/// Checks a command that another carries as if it had come alone.
fn vouch_for(engine: &Engine, client: ClientId, args: Args) -> Outcome {
    let command = engine.table.resolve(args).filter(|command| command.spec.accepts(args.len()));
    let command = command.ok_or(Error::fixed("ERR that is no whole command"))?;
    match engine.parts.logins {
        Some(logins) if !(logins.permits)(engine, client, command, args) => Err(Error::new(
            format!("NOPERM this user has no permissions to run '{}'", command.name()),
        )),
        _ => Ok(()),
    }
}

/// What makes a change on one shard.
fn local_handler(name: &[u8]) -> Outcome<Builtin> {
    Ok(match &*name.to_ascii_uppercase() {
        b"FT.CREATE" => defining::create,
        b"FT.ALTER" => defining::alter,
        b"FT.DROPINDEX" => |engine, client, args| defining::drop(engine, client, args, "DD"),
        b"FT.DROP" => |engine, client, args| defining::drop(engine, client, args, "KEEPDOCS"),
        b"FT.ALIASADD" => |engine, client, args| aliases::point(engine, client, args, false),
        b"FT.ALIASUPDATE" => |engine, client, args| aliases::point(engine, client, args, true),
        b"FT.ALIASDEL" => aliases::delete,
        b"FT.SYNUPDATE" => synonyms::update,
        b"FT.DICTADD" => {
            |engine, client, args| spelling::change(engine, client, args, Dictionaries::add)
        }
        b"FT.DICTDEL" => {
            |engine, client, args| spelling::change(engine, client, args, Dictionaries::remove)
        }
        _ => return Err(Error::fixed("ERR that command changes no definition")),
    })
}

/// Changes a definition, on every shard.
///
/// The others are asked even if it has already been made here, so that repeating a command makes up
/// for a shard that missed it. The reply is the first error, or else this shard's.
pub fn change(engine: &mut Engine, client: ClientId, args: Args) -> Outcome {
    let handler = local_handler(args[0])?;
    if !has_others(engine) || engine.is_replaying(client) {
        return handler(engine, client, args);
    }
    check_may_wait(engine, client, args[0])?;
    let start = engine.clients[client].reply.mark();
    let outcome = handler(engine, client, args);
    // Then no index here has vouched for the client, so it must be one that may change any key.
    if outcome.as_ref().is_err_and(|it| !is_repeat(it) || !engine.may_use_prefix(client, b"", true))
    {
        return outcome;
    }
    let own_reply = engine.clients[client].reply.since(start).to_vec();
    engine.clients[client].reply.rewind(start);
    let finish = move |engine: &mut Engine, replies: Vec<Reply>| {
        engine.count_as_write(true);
        outcome?;
        for reply in replies {
            if let Reply::Bulk(error) = reply {
                return Err(Error::new(error));
            }
        }
        engine.clients[client].reply.raw(&own_reply);
        Ok(())
    };
    engine.ask_other_shards(client, &[&[&b"FT.SHARDWRITE"[..]], args].concat(), Box::new(finish))
}

fn is_repeat(error: &Error) -> bool {
    REPEATS.iter().any(|start| error.text().starts_with(start.as_bytes()))
}

/// The command's own error is given as a string, so that the other shards are still waited for.
fn obey(engine: &mut Engine, client: ClientId, args: Args) -> Outcome {
    let args = &args[1..];
    vouch_for(engine, client, args)?;
    let start = engine.clients[client].reply.mark();
    let outcome = local_handler(args[0])?(engine, client, args);
    let reply = &mut engine.clients[client].reply;
    reply.rewind(start);
    match outcome {
        Ok(()) => reply.ok(),
        Err(error) => reply.bulk(error.text()),
    }
    Ok(())
}
