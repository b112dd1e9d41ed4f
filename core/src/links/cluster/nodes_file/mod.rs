//! nodes.conf in Redis's format, whose lines are also those of CLUSTER NODES.
//!
//! ```text
//! <id> <ip>:<port>@<bus port>,<hostname>[,<name>=<value>]… <flags> <primary> <ping> <pong> <epoch> <link> <slot>…
//! vars currentEpoch <n> lastVoteEpoch <n> [slotMove <move>] [straySlots <ranges>]
//! ```
//!
//! The last two are Ruddle's own, for an atomic move. Redis skips them.

mod read;
#[cfg(test)]
mod tests;

use std::fmt::{self, Write};

pub use read::parse;

use super::node::{Health, Node, Role};
use super::topology::Topology;

/// Who a line is for, and so which of a node's ports it gives first.
#[derive(Clone, Copy)]
pub enum Audience {
    File { uses_tls: bool },
    Client { uses_tls: bool },
}

/// The state of the link to a node. Times are Unix milliseconds, or zero.
#[derive(Clone, Copy, Default)]
pub struct LinkState {
    pub asked_ms: u64,
    pub answered_ms: u64,
    pub is_connected: bool,
}

pub struct Line<'a> {
    pub topology: &'a Topology,
    pub node: &'a Node,
    pub link: LinkState,
    pub audience: Audience,
}

pub fn render(topology: &Topology, uses_tls: bool, link: impl Fn(&Node) -> LinkState) -> String {
    let (mut text, audience) = (String::new(), Audience::File { uses_tls });
    for node in topology.nodes().filter(|node| !node.is_stranger()) {
        _ = writeln!(text, "{}", Line { topology, node, link: link(node), audience });
    }
    let Topology { current_epoch, last_vote_epoch, .. } = topology;
    _ = write!(text, "vars currentEpoch {current_epoch} lastVoteEpoch {last_vote_epoch}");
    if let Some(standing) = &topology.standing {
        _ = write!(text, " slotMove {}", standing.describe().replace(' ', ","));
    }
    if !topology.strays.is_empty() {
        _ = write!(text, " straySlots {}", topology.strays.to_string().replace(' ', ","));
    }
    text + "\n"
}

impl Line<'_> {
    fn is_me(&self) -> bool {
        self.node.id == self.topology.me.id
    }

    fn write_address(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let Node { address, hostname, name, shard, .. } = self.node;
        let (Audience::File { uses_tls } | Audience::Client { uses_tls }) = self.audience;
        write!(out, "{}:{}@{}", address.ip, address.client_port(uses_tls), address.bus_port)?;
        if let Audience::Client { .. } = self.audience {
            return if hostname.is_empty() { Ok(()) } else { write!(out, ",{hostname}") };
        }
        let other = if uses_tls { "tcp" } else { "tls" };
        write!(out, ",{hostname},{other}-port={}", address.client_port(!uses_tls))?;
        if !name.is_empty() {
            write!(out, ",nodename={name}")?;
        }
        write!(out, ",shard-id={shard}")
    }

    fn flags(&self) -> String {
        let node = self.node;
        let flags = [
            ("myself", self.is_me()),
            ("master", node.is_primary()),
            ("slave", node.is_replica()),
            ("fail?", node.health == Health::Suspected),
            ("fail", node.has_failed()),
            ("handshake", node.role == Role::Stranger),
            ("noaddr", !node.address.is_known() && !self.is_me()),
            ("nofailover", node.never_stands),
        ];
        let names: Vec<_> = flags.iter().filter(|(_, is_so)| *is_so).map(|flag| flag.0).collect();
        names.join(",")
    }
}

impl fmt::Display for Line<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let Self { topology, node, link, .. } = *self;
        write!(out, "{} ", node.id)?;
        self.write_address(out)?;
        write!(out, " {} ", self.flags())?;
        match node.primary().filter(|&primary| topology.get(primary).is_some()) {
            Some(primary) => write!(out, "{primary}")?,
            None => out.write_char('-')?,
        }
        let epoch = topology.head_of(node).config_epoch;
        let state = if link.is_connected || self.is_me() { "connected" } else { "disconnected" };
        write!(out, " {} {} {epoch} {state}", link.asked_ms, link.answered_ms)?;
        for range in node.slots.ranges() {
            match range.into_inner() {
                (first, last) if first == last => write!(out, " {first}")?,
                (first, last) => write!(out, " {first}-{last}")?,
            }
        }
        // redis-cli would report a replica's open slots, and could not close them.
        if self.is_me() && (node.is_primary() || matches!(self.audience, Audience::File { .. })) {
            let leaving = topology.migrating.iter().map(|(slot, id)| (slot, "->-", id));
            let arriving = topology.importing.iter().map(|(slot, id)| (slot, "-<-", id));
            let mut open: Vec<_> = leaving.chain(arriving).collect();
            open.sort_unstable();
            open.iter().try_for_each(|(slot, arrow, id)| write!(out, " [{slot}{arrow}{id}]"))?;
        }
        Ok(())
    }
}
