//! Reading nodes.conf, as Redis 4 and later, Valkey and Ruddle write it.

use std::collections::BTreeMap;
use std::str::FromStr;

use fastrand::Rng;

use crate::config::cluster::{parse_ip, parse_name};
use crate::keyspace::slots::{SLOT_COUNT, Slot, SlotSet};
use crate::links::cluster::moves::Standing;
use crate::links::cluster::node::{Address, Health, Node, NodeId, Role};
use crate::links::cluster::topology::{MAX_NODES, Topology};

type Parsed<T = ()> = Result<T, String>;

/// `None` for a file with nothing in it, which is what Redis makes before it has a node to put
/// there. An error names the line.
pub fn parse(text: &[u8], uses_tls: bool, rng: &mut Rng) -> Parsed<Option<Topology>> {
    let text = String::from_utf8_lossy(text);
    let mut reader = Reader { uses_tls, ..Reader::default() };
    for (number, line) in (1..).zip(text.trim_start_matches('\u{feff}').lines()) {
        let words: Vec<_> = line.split_ascii_whitespace().collect();
        if !words.is_empty() {
            reader.line = number;
            reader.read_line(&words, rng).map_err(|cause| format!("line {number}: {cause}"))?;
        }
    }
    (reader.line > 0).then(|| reader.finish()).transpose()
}

#[derive(Default)]
struct Reader {
    uses_tls: bool,
    /// The number of the last line that has had words.
    line: usize,
    nodes: BTreeMap<NodeId, Node>,
    my_id: Option<NodeId>,
    my_line: usize,
    assigned: SlotSet,
    migrating: BTreeMap<Slot, NodeId>,
    importing: BTreeMap<Slot, NodeId>,
    /// The current one, and that of the last vote.
    epochs: Option<(u64, u64)>,
    standing: Option<Standing>,
    strays: SlotSet,
}

impl Reader {
    fn read_line(&mut self, words: &[&str], rng: &mut Rng) -> Parsed {
        if let ["vars", pairs @ ..] = words {
            return self.read_vars(pairs);
        }
        let [id, address, flags, primary, asked, answered, epoch, _link, slots @ ..] = words else {
            return Err(format!("a node needs 8 fields, and this has {}", words.len()));
        };
        let mut node = Node::new(node_id(id)?, NodeId::random(rng), Role::Primary, <_>::default());
        self.read_address(address, &mut node)?;
        let primary = (*primary != "-").then(|| node_id(primary)).transpose()?;
        let is_me = read_flags(flags, primary, &mut node)?;
        number::<u64>(asked, "time").and(number::<u64>(answered, "time"))?;
        let epoch = number(epoch, "epoch")?;
        // A replica's line has the epoch of its primary.
        node.config_epoch = if node.is_primary() { epoch } else { 0 };
        if !node.is_primary() && slots.iter().any(|word| !word.starts_with('[')) {
            return Err("only a primary can have slots".into());
        }
        slots.iter().try_for_each(|word| self.read_slots(word, &mut node, is_me))?;
        if is_me {
            if self.my_id.replace(node.id).is_some() {
                return Err(format!("line {} has the flag 'myself' too", self.my_line));
            }
            (self.my_line, node.health) = (self.line, Health::Sound);
        }
        if self.nodes.len() == MAX_NODES {
            return Err(format!("a cluster has at most {MAX_NODES} nodes"));
        }
        let twin = self.nodes.insert(node.id, node);
        twin.map_or(Ok(()), |twin| Err(format!("node {} is listed twice", twin.id)))
    }

    fn read_vars(&mut self, words: &[&str]) -> Parsed {
        let value = |name: &str| {
            let pair = words.chunks_exact(2).find(|pair| pair[0].eq_ignore_ascii_case(name));
            pair.map(|pair| pair[1])
        };
        let epoch = |name| number(value(name).ok_or_else(|| format!("it has no {name}"))?, "epoch");
        self.epochs = Some((epoch("currentEpoch")?, epoch("lastVoteEpoch")?));
        if let Some(word) = value("slotMove") {
            let standing = Standing::parse(&word.replace(',', " "));
            self.standing = Some(standing.ok_or_else(|| invalid(word, "move of slots"))?);
        }
        if let Some(word) = value("straySlots") {
            let slots = SlotSet::parse(&word.replace(',', " "));
            self.strays = slots.ok_or_else(|| invalid(word, "list of slots"))?;
        }
        Ok(())
    }

    fn read_address(&self, word: &str, node: &mut Node) -> Parsed {
        let mut parts = word.split(',');
        let (ip, ports) = parts.next().and_then(|it| it.rsplit_once(':')).unzip();
        let (port, bus_port) = ports.and_then(|ports| ports.split_once('@')).unzip();
        let ip = ip.and_then(|ip| parse_ip(ip.as_bytes()));
        let ((ip, port), bus_port) = ip.zip(port).zip(bus_port).ok_or(invalid(word, "address"))?;
        let name = |text: &str| match parse_name(text.as_bytes()) {
            Some(name) => Ok(name.to_owned()),
            None => Err(invalid(text, "name")),
        };
        node.hostname = name(parts.next().unwrap_or_default())?;
        let (mut tcp_port, mut tls_port) = (None, None);
        for part in parts {
            match part.split_once('=').ok_or_else(|| invalid(part, "field of an address"))? {
                ("shard-id", shard) => node.shard = node_id(shard)?,
                ("nodename", text) => node.name = name(text)?,
                ("tcp-port", port) => tcp_port = Some(number(port, "port")?),
                ("tls-port", port) => tls_port = Some(number(port, "port")?),
                _ => {}
            }
        }
        // The port before the `@` is whichever has no field of its own.
        let first = number(port, "port")?;
        let (port, tls_port) = match (tcp_port, tls_port) {
            (None, None) if self.uses_tls => (0, first),
            (None, None) => (first, 0),
            _ => (tcp_port.unwrap_or(first), tls_port.unwrap_or(first)),
        };
        node.address =
            Address { ip: ip.into(), port, tls_port, bus_port: number(bus_port, "port")? };
        Ok(())
    }

    fn read_slots(&mut self, word: &str, node: &mut Node, is_me: bool) -> Parsed {
        if let Some(open) = word.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')) {
            let (slots, (number, id)) = match (open.split_once("->-"), open.split_once("-<-")) {
                (Some(parts), _) if is_me => (&mut self.migrating, parts),
                (_, Some(parts)) if is_me => (&mut self.importing, parts),
                _ => return Err(invalid(word, "slot")),
            };
            slots.insert(slot(number)?, node_id(id)?);
            return Ok(());
        }
        let (first, last) = word.split_once('-').unwrap_or((word, word));
        let range = slot(first)?..=slot(last)?;
        if range.is_empty() {
            return Err(invalid(word, "range of slots"));
        }
        for slot in range {
            if !self.assigned.insert(slot) {
                return Err(format!("slot {slot} is assigned twice"));
            }
            node.slots.insert(slot);
        }
        Ok(())
    }

    fn finish(mut self) -> Parsed<Topology> {
        let missing = |what: &str| format!("line {}: the file ends here without {what}", self.line);
        let (current_epoch, last_vote_epoch) = self.epochs.ok_or(missing("its 'vars' line"))?;
        let me = self.my_id.and_then(|id| self.nodes.remove(&id));
        let mut topology = Topology::new(me.ok_or(missing("a node that has the flag 'myself'"))?);
        self.nodes.retain(|_, node| !node.is_stranger());
        topology.peers = self.nodes;
        let partners = self.migrating.values().chain(self.importing.values()).copied();
        let mut needed = partners.chain(topology.me.primary());
        if let Some(unknown) = needed.find(|&id| topology.get(id).is_none()) {
            return Err(format!("line {}: node {unknown} is not in the file", self.my_line));
        } else if topology.me.role != Role::Primary && topology.me.primary().is_none() {
            return Err(format!("line {}: this node is no primary, and has none", self.my_line));
        }
        (topology.migrating, topology.importing) = (self.migrating, self.importing);
        (topology.standing, topology.strays) = (self.standing, self.strays);
        let epochs = topology.nodes().map(|node| node.config_epoch);
        topology.current_epoch = epochs.fold(current_epoch, u64::max);
        topology.last_vote_epoch = last_vote_epoch;
        let primaries = topology.nodes().filter(|node| node.is_primary());
        for (id, shard) in primaries.map(|node| (node.id, node.shard)).collect::<Vec<_>>() {
            topology.set_shard(id, shard);
        }
        Ok(topology)
    }
}

/// Returns whether the line is the reader's own.
fn read_flags(word: &str, primary: Option<NodeId>, node: &mut Node) -> Parsed<bool> {
    let mut is_me = false;
    for flag in word.to_ascii_lowercase().split(',') {
        match flag {
            "myself" => is_me = true,
            "master" | "noflags" => {}
            "slave" => node.role = Role::Replica(primary),
            "handshake" => node.role = Role::Stranger,
            "fail?" => node.health = Health::Suspected,
            "fail" => node.health = Health::Failed,
            "noaddr" => node.address.ip.clear(),
            "nofailover" => node.never_stands = true,
            _ => return Err(invalid(flag, "flag")),
        }
    }
    if primary == Some(node.id) {
        Err("a node cannot be its own primary".into())
    } else {
        Ok(is_me)
    }
}

fn invalid(word: &str, what: &str) -> String {
    let shown: String = word.chars().take(100).flat_map(char::escape_debug).collect();
    format!("'{shown}' is not a valid {what}")
}

fn node_id(word: &str) -> Parsed<NodeId> {
    NodeId::parse(word.to_ascii_lowercase().as_bytes()).ok_or_else(|| invalid(word, "id"))
}

fn number<T: FromStr>(word: &str, what: &str) -> Parsed<T> {
    word.parse().map_err(|_| invalid(word, what))
}

fn slot(word: &str) -> Parsed<Slot> {
    let slot = word.parse().ok().filter(|&slot| usize::from(slot) < SLOT_COUNT);
    slot.ok_or_else(|| invalid(word, "slot"))
}
