//! CLIENT: naming, listing and steering connections.

use super::client_kill::ClientType;
use super::connection::printable_name;
use super::{Builtin, help};
use crate::commands::args::{Keyword, int, is_keyword};
use crate::commands::spec::*;
use crate::commands::{Args, Error, Outcome};
use crate::engine::client::{Client, Replies};
use crate::engine::pubsub::Topic;
use crate::engine::{ClientId, Engine};
use crate::text::parse_int;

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
    help::row("client|help"),
];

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

fn describe(engine: &Engine, client: &Client) -> String {
    let queued = client.transaction.as_ref();
    let states = [
        ('P', client.subscriptions.is_active()),
        ('x', queued.is_some()),
        ('b', client.parked.is_some()),
        ('c', client.is_closing),
    ];
    let flags: String = states.iter().filter(|(_, is_so)| *is_so).map(|(flag, _)| flag).collect();
    let subscribed = |topic| client.subscriptions.of(topic).len();
    let (queued_bytes, output_bytes) =
        (queued.map_or(0, |queue| queue.queued_bytes), client.reply.pending().len());
    let fields = [
        format!("id={}", client.id.number()),
        format!("addr={} laddr={}", client.peer.address, client.peer.local_address),
        format!("fd={}", client.peer.descriptor),
        format!("name={}", client.name),
        format!("age={}", engine.now.seconds_since(client.connected)),
        format!("idle={}", engine.now.seconds_since(client.last_active)),
        format!("flags={}", if flags.is_empty() { "N" } else { &flags }),
        format!("db={}", client.db),
        format!("sub={}", subscribed(Topic::Channel)),
        format!("psub={}", subscribed(Topic::Pattern)),
        format!("ssub={}", subscribed(Topic::Shard)),
        format!("multi={}", queued.map_or(-1, |queue| queue.queue.len() as i64)),
        format!("watch={}", client.watches.len()),
        format!("qbuf={}", client.input.pending().len()),
        format!("qbuf-free={}", client.input.capacity() - client.input.pending().len()),
        // Arguments are never copied, and replies are one buffer rather than a list.
        format!("argv-mem=0 multi-mem={queued_bytes}"),
        format!("obl={output_bytes} oll=0 omem={output_bytes}"),
        format!("tot-mem={}", client.heap_bytes()),
        format!("cmd={}", client.last_command.map_or("NULL", |command| command.name())),
        format!("user=default redir=-1 resp={}", if client.reply.is_resp3() { 3 } else { 2 }),
        format!("lib-name={} lib-ver={}", client.library_name, client.library_version),
    ];
    fields.join(" ") + "\n"
}

fn info(engine: &mut Engine, id: ClientId, _: Args) -> Outcome {
    let text = describe(engine, &engine.clients[id]);
    engine.clients[id].reply.verbatim(text);
    Ok(())
}

fn list(engine: &mut Engine, id: ClientId, args: Args) -> Outcome {
    let mut listed: Vec<_> = engine.clients.iter().collect();
    listed.sort_by_key(|client| client.id);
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
    let text: String = listed.iter().map(|client| describe(engine, client)).collect();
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
    if client.replies == Replies::On {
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
    let number = int(args[2])?;
    let mut ids = engine.clients.iter().map(|client| client.id);
    let target = ids.find(|other| other.number() as i64 == number);
    drop(ids);
    let was_blocked = target.is_some_and(|target| engine.abandon_wait(target, error));
    engine.clients[id].reply.flag(was_blocked);
    Ok(())
}
