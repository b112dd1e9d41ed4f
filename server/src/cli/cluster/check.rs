//! `--cluster check`. Its verdicts are in redis-cli's words, which scripts look for.

use super::node::Node;
use super::view::View;
use super::{Access, Address, SLOTS, say};
use crate::cli::failure::Failure;

struct Surveyed {
    node: Node,
    view: View,
}

pub fn run(entry: &Address, seeks_second_owners: bool, access: &Access) -> Result<(), Failure> {
    let mut faults = Vec::new();
    let mut nodes = survey(entry, access, &mut faults)?;
    say(format_args!(">>> Performing Cluster Check (using node {entry})"))?;
    nodes.iter_mut().try_for_each(describe)?;

    if nodes.iter().all(|other| other.view.ownership() == nodes[0].view.ownership()) {
        say("[OK] All nodes agree about slots configuration.")?;
    } else {
        faults.push("[ERR] Nodes don't agree about configuration!".into());
    }
    let mut is_covered = vec![false; SLOTS];
    for Surveyed { node, view } in &nodes {
        view.myself().owned().for_each(|slot| is_covered[slot] = true);
        faults.extend(view.myself().open_slots.iter().map(|(slot, state)| {
            format!("[WARNING] Node {} has slots in {state} state {slot}.", node.address)
        }));
    }
    if is_covered.contains(&false) {
        faults.push(format!("[ERR] Not all {SLOTS} slots are covered by nodes."));
    } else {
        say(format_args!("[OK] All {SLOTS} slots covered."))?;
    }
    if seeks_second_owners {
        nodes.iter_mut().try_for_each(|surveyed| find_stray_keys(surveyed, &mut faults))?;
    }
    faults.iter().try_for_each(say)?;
    if faults.is_empty() { Ok(()) } else { Err(Failure::Silent) }
}

/// Asks each node that the first one knows for its own view.
fn survey(
    entry: &Address,
    access: &Access,
    faults: &mut Vec<String>,
) -> Result<Vec<Surveyed>, Failure> {
    let visit = |address: &Address| {
        let mut node = Node::connect(address, access)?;
        Ok(Surveyed { view: node.view()?, node })
    };
    let first: Surveyed = visit(entry)?;
    let others = first.view.members[1..].iter();
    let addresses: Vec<_> = others
        .filter(|member| !member.is("handshake") && !member.is("noaddr"))
        .map(|member| member.address.clone().or_host(&entry.host))
        .collect();
    let mut nodes = vec![first];
    for address in addresses {
        match visit(&address) {
            Ok(surveyed) => nodes.push(surveyed),
            Err(Failure::Message(message)) => faults.push(message),
            Err(_) => faults.push(format!("[ERR] Node {address} closed the connection.")),
        }
    }
    Ok(nodes)
}

fn describe(Surveyed { node, view }: &mut Surveyed) -> Result<(), Failure> {
    let (myself, keys) = (view.myself(), node.ask(&["DBSIZE"])?);
    let (id, address) = (&myself.id, &node.address);
    if let Some(primary) = &myself.primary {
        return say(format_args!("S: {id} {address}\n   replicates {primary}"));
    }
    let ranges = myself.slots.iter().map(|range| format!("[{}-{}]", range.start(), range.end()));
    let (ranges, slots) = (ranges.collect::<Vec<_>>().join(","), myself.owned().count());
    let replicas = view.members.iter().filter(|other| other.primary.as_ref() == Some(id)).count();
    say(format_args!("M: {id} {address}\n   slots:{ranges} ({slots} slots) master"))?;
    say(format_args!("   {keys} keys, {replicas} additional replica(s)"))
}

fn find_stray_keys(surveyed: &mut Surveyed, faults: &mut Vec<String>) -> Result<(), Failure> {
    let Surveyed { node, view } = surveyed;
    let mut is_foreign = vec![view.myself().primary.is_none(); SLOTS];
    view.myself().owned().for_each(|slot| is_foreign[slot] = false);
    for slot in (0..SLOTS).filter(|slot| is_foreign[*slot]) {
        if node.ask(&["CLUSTER", "COUNTKEYSINSLOT", &slot.to_string()])? != "0" {
            let address = &node.address;
            faults.push(format!("[WARNING] Node {address} has keys in slot {slot} of another."));
        }
    }
    Ok(())
}
