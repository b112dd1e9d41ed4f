//! The subcommands by which a node joins, leaves, or changes its role.

use core::net::IpAddr;

use super::{Status, ok};
use crate::commands::args::Keyword;
use crate::commands::{Args, Error, Outcome};
use crate::config::cluster::BUS_PORT_OFFSET;
use crate::engine::Engine;
use crate::links::cluster::Cluster;
use crate::links::cluster::claims::database;
use crate::links::cluster::node::{Address, NodeId};
use crate::links::cluster::topology::{MAX_NODES, Topology};
use crate::text::parse_int;

pub fn meet(cluster: &mut Cluster, engine: &mut Engine, args: Args) -> Outcome<Status> {
    let number = |text: &[u8], which: &str| {
        let invalid = || Error::quoting(&format!("ERR Invalid {which} port specified: "), text, "");
        parse_int(text).ok_or_else(invalid)
    };
    let (port, bus_port) = match args[3..] {
        [port] => number(port, "base").map(|it| (it, it.saturating_add(BUS_PORT_OFFSET.into())))?,
        [port, bus_port] => (number(port, "base")?, number(bus_port, "bus")?),
        _ => return Err(Error::subcommand_syntax(args)),
    };
    let ip = str::from_utf8(args[2]).ok().and_then(|text| text.parse::<IpAddr>().ok());
    let as_port = |number| u16::try_from(number).ok().filter(|&port| port != 0);
    let (Some(ip), Some(port), Some(bus_port)) = (ip, as_port(port), as_port(bus_port)) else {
        let address = [args[2], b":", args[3]].concat();
        return Err(Error::quoting("ERR Invalid node address specified: ", &address, ""));
    };
    if cluster.topology.nodes().count() >= MAX_NODES {
        return Err(Error::new(format!("ERR A cluster has at most {MAX_NODES} nodes")));
    }
    let uses_tls = engine.config.cluster.uses_tls;
    cluster.meet(engine, Address::from_ports(ip.to_string(), [port, 0], bus_port, uses_tls), true);
    Ok(ok())
}

pub fn forget(cluster: &mut Cluster, engine: &mut Engine, args: Args) -> Outcome<Status> {
    let is_banned = NodeId::parse(args[2]).is_some_and(|id| cluster.banned.contains_key(&id));
    if is_banned {
        // The news has come by the bus first.
        return Ok(ok());
    }
    let (id, me) = (cluster.known_node(args[2])?.id, &cluster.topology.me);
    if id == me.id {
        return Err(Error::fixed("ERR I tried hard but I can't forget myself..."));
    } else if me.primary() == Some(id) {
        return Err(Error::fixed("ERR Can't forget my master!"));
    }
    cluster.forget(engine, id, None);
    cluster.has_news = true;
    Ok(ok())
}

pub fn replicate(cluster: &mut Cluster, engine: &mut Engine, args: Args) -> Outcome<Status> {
    let (primary, me) = (cluster.known_node(args[2])?, &cluster.topology.me);
    if primary.id == me.id {
        return Err(Error::fixed("ERR Can't replicate myself"));
    } else if !primary.is_primary() {
        return Err(Error::fixed("ERR I can only replicate a master, not a replica."));
    } else if me.is_primary() && (me.is_voter() || !database(engine).is_empty()) {
        return Err(Error::fixed(
            "ERR To set a master the node must be empty and without assigned slots.",
        ));
    }
    cluster.follow(primary.id, "CLUSTER REPLICATE says so");
    // Replication that has stopped starts again.
    cluster.followed = None;
    Ok(ok())
}

/// The one option that a subcommand may have, in upper case.
fn option(args: Args, known: [&'static str; 2]) -> Outcome<Option<&'static str>> {
    match args[2..] {
        [] => Ok(None),
        [word] => {
            known.into_iter().find(|it| **it == *Keyword::new(word)).map(Some).ok_or(Error::SYNTAX)
        }
        _ => Err(Error::subcommand_syntax(args)),
    }
}

pub fn failover(cluster: &mut Cluster, engine: &mut Engine, args: Args) -> Outcome<Status> {
    let option = option(args, ["FORCE", "TAKEOVER"])?;
    let primary = cluster.topology.my_primary();
    let primary =
        primary.ok_or(Error::fixed("ERR You should send CLUSTER FAILOVER to a replica"))?;
    match option {
        None if primary.has_failed() || primary.contact.outbound.is_none() => {
            return Err(Error::fixed(
                "ERR Master is down or failed, please use CLUSTER FAILOVER FORCE",
            ));
        }
        Some("TAKEOVER") => {
            log::info!("Taking over from node {primary} without a vote");
            cluster.topology.me.config_epoch = cluster.topology.next_epoch();
            cluster.take_over(engine);
        }
        _ => cluster.begin_taking_over(engine, option.is_some()),
    }
    Ok(ok())
}

pub fn reset(cluster: &mut Cluster, engine: &mut Engine, args: Args) -> Outcome<Status> {
    let is_hard = option(args, ["HARD", "SOFT"])? == Some("HARD");
    let was_replica = cluster.topology.me.is_replica();
    if !was_replica && !database(engine).is_empty() {
        return Err(Error::fixed(
            "ERR CLUSTER RESET can't be called with master nodes containing keys",
        ));
    }
    for link in cluster.bus.links.keys().copied().collect::<Vec<_>>() {
        cluster.close_link(engine, link);
    }
    let old = std::mem::replace(&mut cluster.topology, Topology::lone(&mut engine.rng));
    let new = &mut cluster.topology;
    new.me.address = old.me.address;
    if !is_hard {
        (new.me.id, new.me.config_epoch) = (old.me.id, old.me.config_epoch);
        (new.current_epoch, new.last_vote_epoch) = (old.current_epoch, old.last_vote_epoch);
    }
    cluster.banned.clear();
    cluster.describe_myself(engine);
    cluster.end_taking_over();
    cluster.end_yielding(engine);
    cluster.commit();
    cluster.settle(engine);
    if was_replica {
        engine.empty_first_database();
    }
    Ok(ok())
}
