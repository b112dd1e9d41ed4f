//! The subcommands that describe the cluster.

use std::collections::BTreeMap;
use std::fmt::{Display, Write};

use super::Inquiry;
use crate::commands::{Error, Outcome};
use crate::config::cluster::Endpoint;
use crate::links::cluster::message::Kind;
use crate::links::cluster::node::{Health, Node, NodeId};
use crate::links::cluster::nodes_file::{Audience, Line};
use crate::links::cluster::routing::endpoint;

pub fn info(Inquiry { cluster, engine, reply, .. }: Inquiry) -> Outcome {
    let (topology, bus, mut text) = (&cluster.topology, &cluster.bus, String::new());
    let mut add = |name: &str, value: &dyn Display| _ = write!(text, "{name}:{value}\r\n");
    let slots = |health: Health| -> usize {
        topology.voters().filter(|node| node.health == health).map(|node| node.slots.len()).sum()
    };
    let [sound, suspected, failed] = [Health::Sound, Health::Suspected, Health::Failed].map(slots);
    add(
        "cluster_state",
        &if cluster.is_serving(engine.now.monotonic_ms()) { "ok" } else { "fail" },
    );
    add("cluster_slots_assigned", &(sound + suspected + failed));
    add("cluster_slots_ok", &sound);
    add("cluster_slots_pfail", &suspected);
    add("cluster_slots_fail", &failed);
    add("cluster_known_nodes", &topology.nodes().count());
    add("cluster_size", &topology.voters().count());
    add("cluster_current_epoch", &topology.current_epoch);
    add("cluster_my_epoch", &topology.head_of(&topology.me).config_epoch);
    for (counts, way) in [(&bus.sent, "sent"), (&bus.received, "received")] {
        for ((_, kind), count) in Kind::ALL.iter().zip(counts).filter(|(_, count)| **count > 0) {
            add(&format!("cluster_stats_messages_{kind}_{way}"), count);
        }
        add(&format!("cluster_stats_messages_{way}"), &counts.iter().sum::<u64>());
    }
    add("total_cluster_links_buffer_limit_exceeded", &bus.overflows);
    cluster.moves.report(&mut add);
    reply.verbatim(text);
    Ok(())
}

impl Inquiry<'_> {
    fn line(&self, node: &Node) -> String {
        let (topology, link) = (&self.cluster.topology, self.cluster.link_state(self.engine, node));
        Line { topology, node, link, audience: Audience::Client { uses_tls: self.uses_tls } }
            .to_string()
    }

    fn offset(&self, node: &Node) -> u64 {
        let is_me = node.id == self.cluster.topology.me.id;
        if is_me { self.cluster.my_offset(self.engine) } else { node.offset }
    }

    fn texts(&mut self, fields: &[(&str, &str)]) {
        for (name, value) in fields {
            self.reply.bulk(name);
            self.reply.bulk(value);
        }
    }

    fn number(&mut self, name: &str, value: u64) {
        self.reply.bulk(name);
        self.reply.int(value as i64);
    }

    fn server_of_slots(&mut self, node: &Node) {
        let kind = self.engine.config.cluster.endpoint;
        self.reply.array(4);
        self.reply.bulk_or_null(endpoint(node, kind));
        self.reply.int(node.address.client_port(self.uses_tls).into());
        self.reply.bulk(node.id);
        let ip = (kind != Endpoint::Ip).then_some(("ip", &*node.address.ip));
        let has_hostname = kind != Endpoint::Hostname && !node.hostname.is_empty();
        let others: Vec<_> =
            ip.into_iter().chain(has_hostname.then_some(("hostname", &*node.hostname))).collect();
        self.reply.map(others.len());
        self.texts(&others);
    }

    fn member_of_shard(&mut self, node: &Node) {
        let ports = [("port", node.address.port), ("tls-port", node.address.tls_port)];
        let ports: Vec<_> = ports.into_iter().filter(|(_, port)| *port != 0).collect();
        let offset = self.offset(node);
        let health = match node.is_replica() && offset == 0 {
            _ if node.has_failed() => "fail",
            true => "loading",
            false => "online",
        };
        self.reply.map(6 + ports.len() + usize::from(!node.hostname.is_empty()));
        self.texts(&[("id", &node.id.to_string())]);
        ports.into_iter().for_each(|(name, port)| self.number(name, port.into()));
        let endpoint = endpoint(node, self.engine.config.cluster.endpoint).unwrap_or_default();
        self.texts(&[("ip", &node.address.ip), ("endpoint", endpoint)]);
        if !node.hostname.is_empty() {
            self.texts(&[("hostname", &node.hostname)]);
        }
        self.texts(&[("role", if node.is_replica() { "replica" } else { "master" })]);
        self.number("replication-offset", offset);
        self.texts(&[("health", health)]);
    }
}

pub fn id(Inquiry { cluster, reply, .. }: Inquiry, which: fn(&Node) -> NodeId) -> Outcome {
    reply.bulk(which(&cluster.topology.me));
    Ok(())
}

pub fn nodes(inquiry: Inquiry) -> Outcome {
    let text: String = inquiry.cluster.topology.nodes().map(|it| inquiry.line(it) + "\n").collect();
    inquiry.reply.verbatim(text);
    Ok(())
}

pub fn replicas(inquiry: Inquiry) -> Outcome {
    let primary = inquiry.cluster.known_node(inquiry.args[2])?;
    if primary.is_replica() {
        return Err(Error::fixed("ERR The specified node is not a master"));
    }
    let replicas = inquiry.cluster.topology.replicas_of(primary.id);
    let lines: Vec<_> = replicas.map(|node| inquiry.line(node)).collect();
    inquiry.reply.bulk_array(lines.iter());
    Ok(())
}

pub fn failure_reports(Inquiry { cluster, engine, args, reply, .. }: Inquiry) -> Outcome {
    reply.count(cluster.live_reports(cluster.known_node(args[2])?, engine.now.monotonic_ms()));
    Ok(())
}

pub fn slots(mut inquiry: Inquiry) -> Outcome {
    let topology = &inquiry.cluster.topology;
    let is_usable = |replica: &&Node| !replica.has_failed() && inquiry.offset(replica) != 0;
    let servers = topology.voters().map(|primary| {
        std::iter::once(primary).chain(topology.replicas_of(primary.id).filter(is_usable)).collect()
    });
    let shards: Vec<Vec<&Node>> = servers.collect();
    let ranges = shards.iter().flat_map(|it| it[0].slots.ranges().map(move |range| (range, it)));
    let mut ranges: Vec<_> = ranges.collect();
    ranges.sort_unstable_by_key(|(range, _)| *range.start());
    inquiry.reply.array(ranges.len());
    for (range, servers) in ranges {
        inquiry.reply.array(2 + servers.len());
        [range.start(), range.end()].into_iter().for_each(|&end| inquiry.reply.int(end.into()));
        servers.iter().for_each(|node| inquiry.server_of_slots(node));
    }
    Ok(())
}

pub fn shards(mut inquiry: Inquiry) -> Outcome {
    let mut shards = BTreeMap::<NodeId, Vec<&Node>>::new();
    for node in inquiry.cluster.topology.nodes().filter(|node| !node.is_stranger()) {
        shards.entry(node.shard).or_default().push(node);
    }
    inquiry.reply.array(shards.len());
    for mut nodes in shards.into_values() {
        nodes.sort_by_key(|node| (!node.is_voter(), node.is_replica()));
        let ranges: Vec<_> = nodes.iter().flat_map(|node| node.slots.ranges()).collect();
        inquiry.reply.map(2);
        inquiry.reply.bulk("slots");
        inquiry.reply.array(2 * ranges.len());
        let ends = ranges.iter().flat_map(|range| [range.start(), range.end()]);
        ends.for_each(|&end| inquiry.reply.int(end.into()));
        inquiry.reply.bulk("nodes");
        inquiry.reply.array(nodes.len());
        nodes.into_iter().for_each(|node| inquiry.member_of_shard(node));
    }
    Ok(())
}

pub fn links(mut inquiry: Inquiry) -> Outcome {
    let (cluster, engine) = (inquiry.cluster, inquiry.engine);
    let links = cluster.bus.links.iter().filter_map(|(&id, link)| Some((link.node?, id, link)));
    inquiry.reply.array(links.clone().count());
    for (node, id, link) in links {
        let (used, allocated) = link.backlog(engine, id);
        let events = [(link.is_connected, "r"), (used > 0, "w")];
        let events: String = events.iter().filter(|it| it.0).map(|it| it.1).collect();
        let direction = if link.is_inbound { "from" } else { "to" };
        inquiry.reply.map(6);
        inquiry.texts(&[("direction", direction), ("node", &node.to_string())]);
        inquiry.number("create-time", link.created_unix_ms);
        inquiry.texts(&[("events", &events)]);
        inquiry.number("send-buffer-allocated", allocated as u64);
        inquiry.number("send-buffer-used", used as u64);
    }
    Ok(())
}
