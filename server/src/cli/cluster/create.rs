//! `--cluster create`.

use std::io;
use std::net::TcpStream;
use std::thread::sleep;
use std::time::{Duration, Instant};

use super::node::Node;
use super::plan::{self, Role};
use super::view::{Member, View};
use super::{Access, Address, SLOTS, check, say};
use crate::cli::failure::Failure;

const JOIN_TIMEOUT: Duration = Duration::from_secs(120);

pub fn run(
    addresses: &[Address],
    replicas: usize,
    is_confirmed: bool,
    access: &Access,
) -> Result<(), Failure> {
    let primary_count = addresses.len() / replicas.saturating_add(1);
    if !(3..=SLOTS).contains(&primary_count) {
        return Err(Failure::new(format!(
            "[ERR] A cluster needs at least 3 primaries. With {replicas} replicas each, \
             {} nodes make {primary_count}.",
            addresses.len()
        )));
    }
    let (mut nodes, mut members) = (Vec::new(), Vec::<Member>::new());
    for address in addresses {
        let mut node = Node::connect(address, access)?;
        let member = require_unused(&mut node)?;
        if members.iter().any(|other| other.id == member.id) {
            return Err(Failure::new(format!("[ERR] Node {address} is listed twice.")));
        }
        nodes.push(node);
        members.push(member);
    }
    let hosts: Vec<_> = addresses.iter().map(|address| address.host.as_str()).collect();
    let roles = plan::roles(&hosts, primary_count);
    for (address, role) in addresses.iter().zip(&roles) {
        match role {
            Role::Primary(slots) => {
                say(format_args!("M: {address} slots:[{}-{}]", slots.start(), slots.end()))?;
            }
            Role::Replica(of) => say(format_args!("S: {address} replicates {}", addresses[*of]))?,
        }
    }
    if !is_confirmed {
        confirm()?;
    }
    join(&mut nodes, &members, &roles)?;
    check::run(&addresses[0], false, access)
}

fn require_unused(node: &mut Node) -> Result<Member, Failure> {
    let mut view = node.view()?;
    if view.members.len() > 1 || !view.myself().slots.is_empty() || node.ask(&["DBSIZE"])? != "0" {
        return Err(Failure::new(format!(
            "[ERR] Node {} is not empty. It knows other nodes, owns slots or holds keys.",
            node.address
        )));
    }
    Ok(view.members.remove(0))
}

fn confirm() -> Result<(), Failure> {
    say("Can I set the above configuration? (type 'yes' to accept):")?;
    let mut answer = String::new();
    io::stdin().read_line(&mut answer)?;
    match answer.trim() {
        "yes" => Ok(()),
        _ => Err(Failure::new("Nothing was changed.")),
    }
}

fn join(nodes: &mut [Node], members: &[Member], roles: &[Role]) -> Result<(), Failure> {
    // MEET takes no host name. Of a name's addresses, the one that answers is the one to pass on.
    let Address { host, port } = &nodes[0].address;
    let ip = TcpStream::connect((host.as_str(), *port))?.peer_addr()?.ip();
    let meeting = [ip.to_string(), port.to_string(), members[0].bus_port.to_string()];
    for (index, (node, role)) in nodes.iter_mut().zip(roles).enumerate() {
        if let Role::Primary(slots) = role {
            let command = ["CLUSTER", "ADDSLOTS"].map(String::from).into_iter();
            node.ask(
                &command.chain(slots.clone().map(|slot| slot.to_string())).collect::<Vec<_>>(),
            )?;
        }
        // Distinct epochs spare the nodes from settling collisions. A node that was reset keeps its
        // own, and refuses.
        _ = node.ask(&["CLUSTER", "SET-CONFIG-EPOCH", &(index + 1).to_string()]);
        if index > 0 {
            node.ask(&["CLUSTER", "MEET", &meeting[0], &meeting[1], &meeting[2]])?;
        }
    }
    say("Waiting for the cluster to join")?;
    await_views(nodes, |view| {
        let known = view.members.iter().filter(|member| !member.is("handshake"));
        known.clone().count() == members.len() && known.flat_map(Member::owned).count() == SLOTS
    })?;
    let mut replica_count = 0;
    for (node, role) in nodes.iter_mut().zip(roles) {
        if let Role::Replica(of) = role {
            node.ask(&["CLUSTER", "REPLICATE", &members[*of].id])?;
            replica_count += 1;
        }
    }
    await_views(nodes, |view| {
        view.members.iter().filter(|member| member.primary.is_some()).count() == replica_count
    })
}

fn await_views(nodes: &mut [Node], is_ready: impl Fn(&View) -> bool) -> Result<(), Failure> {
    let start = Instant::now();
    for node in nodes {
        while !is_ready(&node.view()?) || !node.ask(&["CLUSTER", "INFO"])?.contains("state:ok") {
            if start.elapsed() > JOIN_TIMEOUT {
                return Err(Failure::new(format!(
                    "[ERR] Node {} has not joined. Can the nodes reach each other's bus ports?",
                    node.address
                )));
            }
            sleep(Duration::from_millis(100));
        }
    }
    Ok(())
}
