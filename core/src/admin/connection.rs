//! Opening, testing and resetting a connection.

use super::modules;
use crate::acl::DEFAULT_USER;
use crate::commands::args::{Keyword, Options};
use crate::commands::spec::*;
use crate::commands::{Args, Error, Outcome, database_index};
use crate::engine::client::Replies;
use crate::engine::{Builtin, ClientId, Engine, REDIS_VERSION};
use crate::resp::Protocol;
use crate::text::parse_int;

const HANDSHAKE: u32 = NO_SCRIPT | LOADING | STALE | FAST | NO_AUTH | ALLOW_BUSY;

pub const ROWS: &[Row<Builtin>] = &[
    command("ping", -1, FAST | WHILE_SUBSCRIBED)
        .syntax("[message]")
        .summary("Returns PONG, or the message.")
        .run(ping),
    command("echo", 2, LOADING | STALE | FAST)
        .syntax("message")
        .summary("Returns the message.")
        .run(echo),
    command("select", 2, LOADING | STALE | FAST)
        .syntax("db:int")
        .summary("Changes the connection's database.")
        .run(select),
    command("hello", -1, HANDSHAKE)
        .syntax("[protover:int [AUTH username password] [SETNAME name]]")
        .summary("Chooses RESP2 or RESP3, and describes the server.")
        .run(hello),
    command("auth", -2, HANDSHAKE)
        .syntax("[username] password")
        .summary("Logs in, as `default` if no user is named.")
        .run(auth),
    command("reset", 1, HANDSHAKE | NOT_QUEUED | WHILE_SUBSCRIBED)
        .summary("Puts the connection back as it was when it opened.")
        .run(reset),
    command("quit", -1, HANDSHAKE | NOT_QUEUED | WHILE_SUBSCRIBED)
        .summary("Closes the connection.")
        .run(quit),
];

fn ping(engine: &mut Engine, id: ClientId, args: Args) -> Outcome {
    let client = &mut engine.clients[id];
    let is_listening = client.subscriptions.is_active() && !client.reply.is_resp3();
    match args[1..] {
        [_, _, ..] => return Err(Error::arity("ping")),
        _ if is_listening => {
            client.reply.bulk_array([&b"pong"[..], args.get(1).unwrap_or(&&[][..])].iter())
        }
        [message] => client.reply.bulk(message),
        [] => client.reply.status("PONG"),
    }
    Ok(())
}

fn echo(engine: &mut Engine, id: ClientId, args: Args) -> Outcome {
    engine.clients[id].reply.bulk(args[1]);
    Ok(())
}

fn select(engine: &mut Engine, id: ClientId, args: Args) -> Outcome {
    if engine.config.is_cluster_node() && crate::commands::args::int32(args[1])? != 0 {
        return Err(Error::fixed("ERR SELECT is not allowed in cluster mode"));
    }
    let client = &mut engine.clients[id];
    client.db = database_index(args[1], &engine.config)?;
    client.reply.ok();
    Ok(())
}

/// A name that CLIENT LIST can show without its fields running together.
pub fn printable_name(name: &[u8], what: &str) -> Outcome<String> {
    if !name.iter().all(u8::is_ascii_graphic) {
        let refusal = format!("ERR {what} cannot contain spaces, newlines or special characters.");
        return Err(Error::new(refusal));
    }
    Ok(String::from_utf8_lossy(name).into_owned())
}

fn hello(engine: &mut Engine, id: ClientId, args: Args) -> Outcome {
    let role = if engine.is_replica() { "replica" } else { "master" };
    let protocol = match args.get(1).map(|version| parse_int(version)) {
        None => engine.clients[id].reply.protocol,
        Some(Some(2)) => Protocol::Resp2,
        Some(Some(3)) => Protocol::Resp3,
        Some(Some(_)) => return Err(Error::fixed("NOPROTO unsupported protocol version")),
        Some(None) => {
            return Err(Error::fixed("ERR Protocol version is not an integer or out of range"));
        }
    };
    let (mut credentials, mut name) = (None, None);
    let mut options = Options::new(args.get(2..).unwrap_or_default());
    while let Ok(option) = options.value() {
        let invalid = |_| Error::quoting("ERR Syntax error in HELLO option '", option, "'");
        match &*Keyword::new(option) {
            "AUTH" => {
                credentials =
                    Some([options.value().map_err(invalid)?, options.value().map_err(invalid)?]);
            }
            "SETNAME" => {
                name = Some(printable_name(options.value().map_err(invalid)?, "Client names")?)
            }
            _ => return Err(invalid(Error::SYNTAX)),
        }
    }
    if let Some(credentials) = credentials {
        engine.log_in(id, args[0], credentials)?;
    }
    let modules = modules::built_in(engine);
    let client = &mut engine.clients[id];
    if client.login.is_locked() {
        return Err(Error::fixed(
            "NOAUTH HELLO must be called with the client already authenticated, otherwise the HELLO \
             <proto> AUTH <user> <pass> option can be used to authenticate the client and select \
             the RESP protocol version at the same time",
        ));
    }
    if let Some(name) = name {
        client.name = name;
    }

    let reply = &mut client.reply;
    reply.protocol = protocol;
    let has_role = !engine.config.is_sentinel();
    reply.map(6 + usize::from(has_role));
    ["server", "redis", "version", REDIS_VERSION, "proto"].iter().for_each(|text| reply.bulk(text));
    reply.int(if reply.is_resp3() { 3 } else { 2 });
    reply.bulk("id");
    reply.int(id.number() as i64);
    ["mode", engine.config.mode()].iter().for_each(|text| reply.bulk(text));
    if has_role {
        ["role", role].iter().for_each(|text| reply.bulk(text));
    }
    reply.bulk("modules");
    modules::write_list(reply, &modules);
    Ok(())
}

fn auth(engine: &mut Engine, id: ClientId, args: Args) -> Outcome {
    let credentials = match args[1..] {
        [password] if engine.asks_password_of(id) => [DEFAULT_USER, password],
        [_] => {
            return Err(Error::fixed(
                "ERR AUTH <password> called without any password configured for the default user. \
                 Are you sure your configuration is correct?",
            ));
        }
        [name, password] => [name, password],
        _ => return Err(Error::SYNTAX),
    };
    engine.log_in(id, args[0], credentials)?;
    engine.clients[id].reply.ok();
    Ok(())
}

fn reset(engine: &mut Engine, id: ClientId, _: Args) -> Outcome {
    engine.release(id);
    engine.reset_login(id);
    let client = &mut engine.clients[id];
    (client.db, client.replies, client.reads_replicas) = (0, Replies::On, false);
    client.refresh_gates();
    client.name.clear();
    client.reply.protocol = client.peer.protocol();
    client.reply.status("RESET");
    Ok(())
}

fn quit(engine: &mut Engine, id: ClientId, _: Args) -> Outcome {
    engine.clients[id].reply.ok();
    engine.close(id);
    Ok(())
}
