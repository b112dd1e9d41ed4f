//! What stands in for replication without links: a primary that never has a replica.

use crate::commands::spec::*;
use crate::commands::{Args, Error, Outcome};
use crate::engine::{AddField, Builtin, ClientId, Engine, Part};

pub static PART: Part = Part { commands: &[(Family::Server, ROWS)], report, ..Part::NONE };

const ROWS: &[Row<Builtin>] = &[
    follow("replicaof"),
    follow("slaveof"),
    command("role", 1, NO_SCRIPT | LOADING | STALE | FAST)
        .summary("Says that this is a primary with no replicas.")
        .categories(acl::ADMIN | acl::DANGEROUS)
        .run(role),
];

const fn follow(name: &'static str) -> Row<Builtin> {
    command(name, 3, ADMIN | NO_SCRIPT | STALE | NO_ASYNC_LOADING)
        .syntax("host port")
        .summary("Is refused: this host has no links to other servers.")
        .run(|_, _, _| Err(Error::fixed("ERR replication is unavailable: this host has no links")))
}

fn role(engine: &mut Engine, id: ClientId, _: Args) -> Outcome {
    let reply = &mut engine.clients[id].reply;
    reply.array(3);
    reply.bulk("master");
    reply.count(0);
    reply.array(0);
    Ok(())
}

fn report(_: &Engine, section: &str, add: AddField) {
    if section == "Replication" {
        add("role", &"master");
        add("connected_slaves", &0);
    }
}
