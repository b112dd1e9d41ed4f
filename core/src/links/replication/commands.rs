//! The rows of replication's commands, and the two that are about the role.

use super::{failover, primary, role, state, with_state};
use crate::commands::args::is_keyword;
use crate::commands::spec::*;
use crate::commands::{Args, Error, Outcome};
use crate::config::replication::parse_host;
use crate::engine::{Builtin, ClientId, Engine};
use crate::text::parse_int;

const SYNCING: u32 = ADMIN | NO_SCRIPT | NO_ASYNC_LOADING | NO_MULTI;

pub const ROWS: &[Row<Builtin>] = &[
    following("replicaof").summary("Follows a primary, or with NO ONE becomes one.").run(replicaof),
    following("slaveof").summary("Is REPLICAOF's older name.").run(replicaof),
    command("role", 1, NO_SCRIPT | LOADING | STALE | FAST)
        .summary("Says whether this is a primary or a replica, of whom, and how far it is.")
        .categories(acl::ADMIN | acl::DANGEROUS)
        .run(role),
    command("failover", -1, ADMIN | NO_SCRIPT | STALE)
        .syntax("[TO host port:int [FORCE]] [ABORT] [TIMEOUT milliseconds:int]")
        .summary("Pauses writes, lets a replica catch up, and changes places with it.")
        .run(failover::failover),
    command("replconf", -1, ADMIN | NO_SCRIPT | LOADING | STALE | ALLOW_BUSY)
        .syntax("[(option value)...]")
        .summary("Tells a primary about the replica that is connecting.")
        .run(primary::replconf),
    command("psync", -3, SYNCING)
        .syntax("replicationid offset:int [FAILOVER]")
        .summary("Asks for the stream of writes from an offset, or else for a snapshot first.")
        .run(primary::psync),
    command("sync", 1, SYNCING)
        .summary("Asks for a snapshot and the stream of writes that follows it.")
        .run(primary::sync),
];

const fn following(name: &'static str) -> Spec {
    command(name, 3, ADMIN | NO_SCRIPT | STALE | NO_ASYNC_LOADING).syntax("(host port:int|NO ONE)")
}

fn replicaof(engine: &mut Engine, id: ClientId, args: Args) -> Outcome {
    if engine.config.is_cluster_node() {
        return Err(Error::fixed("ERR REPLICAOF not allowed in cluster mode."));
    }
    if state(engine).failover.is_some() {
        return Err(Error::fixed("ERR REPLICAOF not allowed while failing over."));
    }
    if is_keyword(args[1], "NO") && is_keyword(args[2], "ONE") {
        role::lead(engine);
        engine.clients[id].reply.ok();
        return Ok(());
    }
    let port = parse_int(args[2]).and_then(|port| port.try_into().ok());
    let port = port.ok_or(Error::fixed("ERR Invalid master port"))?;
    let host = parse_host(args[1]).ok_or(Error::fixed("ERR Invalid master host"))?;
    let is_new = role::follow(engine, host, port);
    let status = if is_new { "OK" } else { "OK Already connected to specified master" };
    engine.clients[id].reply.status(status);
    Ok(())
}

fn role(engine: &mut Engine, id: ClientId, _: Args) -> Outcome {
    with_state(engine, |state, engine| {
        let (reply, offset) = (&mut engine.clients[id].reply, state.history.offset() as i64);
        if let Some((primary, upstream)) =
            engine.config.replication.primary.as_ref().zip(state.upstream.as_ref())
        {
            reply.array(5);
            reply.bulk("slave");
            reply.bulk(&primary.host);
            reply.int(primary.port.into());
            reply.bulk(upstream.stage_name());
            reply.int(if upstream.is_up() { offset } else { -1 });
            return;
        }
        reply.array(3);
        reply.bulk("master");
        reply.int(offset + engine.keyspace.effects.streamed.pending().len() as i64);
        reply.array(state.online_replicas().count());
        for replica in state.online_replicas() {
            reply.array(3);
            reply.bulk(&replica.address.host);
            reply.bulk_int(replica.address.port);
            reply.bulk_int(replica.acknowledged.applied.unwrap_or(0));
        }
    });
    Ok(())
}
