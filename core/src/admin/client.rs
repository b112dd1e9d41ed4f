//! CLIENT: naming, listing and steering connections.

use super::client_kill::ClientType;
use super::connection::printable_name;
use crate::commands::args::{Keyword, int, is_keyword, timeout_millis};
use crate::commands::spec::*;
use crate::commands::{Args, Error, Outcome};
use crate::engine::client::Replies;
use crate::engine::description::describe;
use crate::engine::pause::{Cause, Scope};
use crate::engine::{Builtin, ClientId, Engine, help};
use crate::text::parse_int;
use crate::types::sorting::Sorting;

pub const FLAGS: u32 = NO_SCRIPT | LOADING | STALE;

pub const ROWS: &[Row<Builtin>] = &[
    command("client|id", 2, FLAGS).summary("Returns the connection's number.").run(client_id),
    command("client|getname", 2, FLAGS).summary("Returns the connection's name.").run(getname),
    command("client|setname", 3, FLAGS)
        .syntax("name")
        .summary("Names the connection.")
        .run(setname),
    command("client|setinfo", 4, FLAGS)
        .syntax("(LIB-NAME name|LIB-VER version)")
        .summary("Says which client library the connection uses.")
        .run(setinfo),
    command("client|info", 2, FLAGS).summary("Describes the connection.").run(info),
    command("client|list", -2, FLAGS | ADMIN)
        .syntax("[TYPE (NORMAL|MASTER|REPLICA|PUBSUB)|ID client-id:int...]")
        .summary("Describes connections, one to a line.")
        .run(list),
    command("client|reply", 3, FLAGS)
        .syntax("(ON|OFF|SKIP)")
        .summary("Turns replies off or on, or skips the next one.")
        .run(reply),
    command("client|unblock", -3, FLAGS | ADMIN)
        .syntax("client-id:int [TIMEOUT|ERROR]")
        .summary("Ends another connection's blocking command.")
        .run(unblock),
    command("client|pause", -3, FLAGS | ADMIN)
        .syntax("milliseconds:int [WRITE|ALL]")
        .summary("Holds back all commands for a time, or those that may write.")
        .run(pause),
    command("client|unpause", 2, FLAGS | ADMIN).summary("Ends a CLIENT PAUSE.").run(unpause),
    command("client|no-evict", 3, FLAGS | ADMIN)
        .syntax("(ON|OFF)")
        .summary("Exempts the connection from `maxmemory-clients`.")
        .run(no_evict),
    command("client|no-touch", 3, FLAGS)
        .syntax("(ON|OFF)")
        .summary("Keeps the connection's commands, but for TOUCH, from counting as use of a key.")
        .run(no_touch),
    help::row("client|help"),
];

pub fn on_or_off(word: &[u8]) -> Outcome<bool> {
    match &*Keyword::new(word) {
        "ON" => Ok(true),
        "OFF" => Ok(false),
        _ => Err(Error::SYNTAX),
    }
}

/// The client that CLIENT ID gives this number.
pub fn numbered(engine: &Engine, number: i64) -> Option<ClientId> {
    let present = engine.clients.iter().filter(|client| !client.is_gone());
    present.map(|client| client.id).find(|id| id.number() as i64 == number)
}

fn client_id(engine: &mut Engine, id: ClientId, _: Args) -> Outcome {
    engine.clients[id].reply.int(id.number() as i64);
    Ok(())
}

fn getname(engine: &mut Engine, id: ClientId, _: Args) -> Outcome {
    let client = &mut engine.clients[id];
    client.reply.bulk_or_null(Some(&client.name).filter(|name| !name.is_empty()));
    Ok(())
}

fn setname(engine: &mut Engine, id: ClientId, args: Args) -> Outcome {
    let client = &mut engine.clients[id];
    client.name = printable_name(args[2], "Client names")?;
    client.reply.ok();
    Ok(())
}

fn setinfo(engine: &mut Engine, id: ClientId, args: Args) -> Outcome {
    let client = &mut engine.clients[id];
    let field = match &*Keyword::new(args[2]) {
        "LIB-NAME" => &mut client.library_name,
        "LIB-VER" => &mut client.library_version,
        _ => return Err(Error::quoting("ERR Unrecognized option '", args[2], "'")),
    };
    *field = printable_name(args[3], &String::from_utf8_lossy(args[2]))?;
    client.reply.ok();
    Ok(())
}

fn info(engine: &mut Engine, id: ClientId, _: Args) -> Outcome {
    let text = describe(engine, &engine.clients[id], id);
    engine.clients[id].reply.verbatim(text);
    Ok(())
}

fn list(engine: &mut Engine, id: ClientId, args: Args) -> Outcome {
    let mut listed: Vec<_> = engine.clients.iter().filter(|client| !client.is_gone()).collect();
    listed.sort_seldom_by_key(|client| client.id);
    match args[2..] {
        [] => {}
        [option, name] if is_keyword(option, "TYPE") => {
            let wanted = ClientType::parse(name)?;
            listed.retain(|client| ClientType::of(client) == wanted);
        }
        [option, _, ..] if is_keyword(option, "ID") => {
            let all = std::mem::take(&mut listed);
            for number in &args[3..] {
                let number = parse_int(number).ok_or(Error::fixed("ERR Invalid client ID"))?;
                let at = all.binary_search_by_key(&number, |client| client.id.number() as i64);
                listed.extend(at.map(|at| all[at]));
            }
        }
        _ => return Err(Error::SYNTAX),
    }
    let text: String = listed.iter().map(|client| describe(engine, client, id)).collect();
    engine.clients[id].reply.verbatim(text);
    Ok(())
}

fn reply(engine: &mut Engine, id: ClientId, args: Args) -> Outcome {
    let client = &mut engine.clients[id];
    client.replies = match &*Keyword::new(args[2]) {
        "ON" => Replies::On,
        "SKIP" if client.replies != Replies::Off => Replies::SkipNext,
        "OFF" | "SKIP" => Replies::Off,
        _ => return Err(Error::SYNTAX),
    };
    client.refresh_gates();
    // EXEC has announced a reply for each of its commands.
    if client.replies == Replies::On || client.is_in_exec() {
        client.reply.ok();
    }
    Ok(())
}

fn unblock(engine: &mut Engine, id: ClientId, args: Args) -> Outcome {
    let error = match args[3..] {
        [] => None,
        [reason] if is_keyword(reason, "TIMEOUT") => None,
        [reason] if is_keyword(reason, "ERROR") => {
            Some(Error::fixed("UNBLOCKED client unblocked via CLIENT UNBLOCK"))
        }
        [_] => return Err(Error::fixed("ERR CLIENT UNBLOCK reason should be TIMEOUT or ERROR")),
        _ => return Err(Error::subcommand_syntax(args)),
    };
    let target = numbered(engine, int(args[2])?);
    let was_blocked = target.is_some_and(|target| engine.abandon_wait(target, error));
    engine.clients[id].reply.flag(was_blocked);
    Ok(())
}

fn pause(engine: &mut Engine, id: ClientId, args: Args) -> Outcome {
    let scope = match args[3..] {
        [] => Scope::All,
        [mode] if is_keyword(mode, "ALL") => Scope::All,
        [mode] if is_keyword(mode, "WRITE") => Scope::Writes,
        [_] => return Err(Error::fixed("ERR CLIENT PAUSE mode must be WRITE or ALL")),
        _ => return Err(Error::subcommand_syntax(args)),
    };
    let ms = timeout_millis(args[2], engine.now.unix_ms())?.unwrap_or(0);
    let until_us = engine.now.monotonic_us().saturating_add(ms.saturating_mul(1000));
    let was_paused = engine.keyspace.is_paused;
    engine.pause(Cause::Client, scope, until_us);
    if engine.clients[id].is_in_exec() {
        // The rest of the transaction may still write, and so must be able to expire keys.
        engine.keyspace.is_paused = was_paused;
    }
    engine.clients[id].reply.ok();
    Ok(())
}

fn unpause(engine: &mut Engine, id: ClientId, _: Args) -> Outcome {
    engine.unpause(Cause::Client);
    engine.clients[id].reply.ok();
    Ok(())
}

fn no_evict(engine: &mut Engine, id: ClientId, args: Args) -> Outcome {
    let client = &mut engine.clients[id];
    client.is_unevictable = on_or_off(args[2])?;
    client.reply.ok();
    Ok(())
}

fn no_touch(engine: &mut Engine, id: ClientId, args: Args) -> Outcome {
    let untouching = &mut engine.observers.untouching;
    _ = if on_or_off(args[2])? { untouching.insert(id) } else { untouching.remove(&id) };
    engine.recount_observers();
    engine.clients[id].reply.ok();
    Ok(())
}
