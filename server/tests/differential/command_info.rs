//! The rows of the command table against Redis's own.

use ruddle_core::{Protocol, Reply, commands};

use crate::nodes::{RedisServer, Ruddle, request};

/// Arity, flags, key positions, ACL categories, tips and key specs: all but notes and subcommands.
fn facts(info: Reply) -> Option<String> {
    let Reply::Array(mut found) = info else { panic!("{info}") };
    let Reply::Array(mut fields) = found.remove(0) else { return None };
    if let Reply::Set(specs) = &mut fields[8] {
        for spec in specs {
            if let Reply::Map(parts) = spec {
                parts.retain(|(name, _)| name.to_string() != "\"notes\"");
            }
        }
    }
    fields.remove(9);
    Some(Reply::Array(fields).to_string())
}

#[test]
#[ignore = "needs Redis 8.8"]
fn every_row_is_as_in_redis() {
    let server = RedisServer::start();
    let (mut redis, mut ruddle) =
        (server.connect(Protocol::Resp3), Ruddle::new(Protocol::Resp3, 1));
    let mut differences = String::new();
    for command in commands().iter().flat_map(|parent| parent.subcommands().iter().chain([parent]))
    {
        let asked = request(&format!("COMMAND INFO {}", command.name()));
        let (ours, theirs) = (facts(ruddle.call(&asked).reply), facts(redis.call(&asked).reply));
        let is_from_a_module =
            command.name().contains('.') || command.family().name() == "vectorset";
        if ours != theirs && !is_from_a_module && command.name() != "client|giveback" {
            differences +=
                &format!("\nRuddle: {}\n Redis: {}", ours.unwrap(), theirs.unwrap_or_default());
        }
    }
    assert!(differences.is_empty(), "{differences}");
}
