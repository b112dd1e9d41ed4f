//! The subcommands that are about slots and epochs.

use std::ops::RangeInclusive;

use super::{Inquiry, Status, ok};
use crate::commands::args::{Keyword, int, to_usize};
use crate::commands::{Args, Error, Outcome};
use crate::engine::Engine;
use crate::keyspace::slots::{Slot, SlotSet, as_slot, key_slot, parse_slot};
use crate::links::cluster::claims::database;
use crate::links::cluster::node::{Node, NodeId};
use crate::links::cluster::open_slots::Mark;
use crate::links::cluster::{Cluster, with_cluster};

type Ranges = Vec<RangeInclusive<Slot>>;

pub fn slot(argument: &[u8]) -> Outcome<Slot> {
    parse_slot(argument).ok_or(Error::INVALID_SLOT)
}

pub fn listed(args: Args) -> Outcome<Ranges> {
    args[2..].iter().map(|argument| slot(argument).map(|slot| slot..=slot)).collect()
}

pub fn paired(args: Args) -> Outcome<Ranges> {
    ranges(&args[2..], &format!("cluster|{}", String::from_utf8_lossy(args[1]).to_lowercase()))
}

/// Pairs of a first slot and a last one.
pub fn ranges(words: Args, command: &str) -> Outcome<Ranges> {
    let (pairs, []) = words.as_chunks() else { return Err(Error::arity(command)) };
    let range = |&[start, end]: &[&[u8]; 2]| match (slot(start)?, slot(end)?) {
        (start, end) if start <= end => Ok(start..=end),
        (start, end) => Err(Error::new(format!(
            "ERR start slot number {start} is greater than end slot number {end}"
        ))),
    };
    pairs.iter().map(range).collect()
}

/// The slots of `ranges`, which must all have an owner or all have none.
fn gather(cluster: &Cluster, ranges: Ranges, are_owned: bool) -> Outcome<SlotSet> {
    let owned = cluster.topology.voters().fold(SlotSet::default(), |all, it| all.union(&it.slots));
    let mut slots = SlotSet::default();
    for slot in ranges.into_iter().flatten() {
        let fault = match owned.contains(slot) {
            true if !are_owned => "is already busy",
            false if are_owned => "is already unassigned",
            _ if !slots.insert(slot) => "specified multiple times",
            _ => continue,
        };
        return Err(Error::new(format!("ERR Slot {slot} {fault}")));
    }
    Ok(slots)
}

pub fn add(cluster: &mut Cluster, ranges: Ranges) -> Outcome<Status> {
    let slots = gather(cluster, ranges, false)?;
    let topology = &mut cluster.topology;
    if !topology.me.is_primary() {
        return Err(Error::fixed("ERR Please use ADDSLOTS only with masters."));
    }
    topology.importing.retain(|&slot, _| !slots.contains(slot));
    topology.assign(&slots, topology.me.id);
    cluster.commit();
    Ok(ok())
}

pub fn delete(cluster: &mut Cluster, ranges: Ranges) -> Outcome<Status> {
    let slots = gather(cluster, ranges, true)?;
    cluster.topology.unassign(&slots);
    cluster.commit();
    Ok(ok())
}

pub fn flush(cluster: &mut Cluster, engine: &mut Engine, _: Args) -> Outcome<Status> {
    if !database(engine).is_empty() {
        return Err(Error::fixed("ERR DB must be empty to perform CLUSTER FLUSHSLOTS."));
    }
    delete(cluster, cluster.topology.me.slots.ranges().collect())
}

pub fn set(cluster: &mut Cluster, engine: &mut Engine, args: Args) -> Outcome<Status> {
    if !cluster.topology.me.is_primary() {
        return Err(Error::fixed("ERR Please use SETSLOT only with masters."));
    }
    let slot = slot(args[2])?;
    if cluster.moves.is_moving(slot) {
        return Err(Error::new(format!(
            "ERR Slot {slot} is currently in an active atomic slot migration. CLUSTER SETSLOT cannot \
             be used at this time. To perform a legacy slot migration instead, first cancel the \
             ongoing task with CLUSTER MIGRATION CANCEL"
        )));
    } else if engine.keyspace.hides_slot(slot) && database(engine).slot_len(slot) > 0 {
        return Err(Error::new(format!(
            "ERR There is a pending trim job for slot {slot}. Most probably, this is due to a failed \
             atomic slot migration. CLUSTER SETSLOT cannot be used at this time. Please retry later \
             once the trim job is completed."
        )));
    }
    let is_mine = cluster.topology.me.slots.contains(slot);
    let partner = |id: &[u8]| {
        let node = cluster.find_node(id);
        primary(node.ok_or_else(|| Error::quoting("ERR I don't know about node ", id, ""))?)
    };
    match (&*Keyword::new(args[3]), &args[4..]) {
        ("MIGRATING", [_]) if !is_mine => {
            return Err(Error::new(format!("ERR I'm not the owner of hash slot {slot}")));
        }
        ("IMPORTING", [_]) if is_mine => {
            return Err(Error::new(format!("ERR I'm already the owner of hash slot {slot}")));
        }
        ("MIGRATING", [id]) => {
            let target = partner(id)?;
            cluster.topology.migrating.insert(slot, target);
        }
        ("IMPORTING", [id]) => {
            let source = partner(id)?;
            cluster.topology.importing.insert(slot, source);
        }
        ("STABLE", []) => {
            cluster.topology.migrating.remove(&slot);
            cluster.topology.importing.remove(&slot);
        }
        ("NODE", [id]) => {
            let owner = primary(cluster.known_node(id)?)?;
            give(cluster, engine, slot, owner)?;
        }
        _ => {
            return Err(Error::fixed(
                "ERR Invalid CLUSTER SETSLOT action or number of arguments. Try CLUSTER HELP",
            ));
        }
    }
    cluster.rearranged();
    Ok(ok())
}

/// For a SETSLOT of the primary's, which cannot fail. Valkey's may end with a TIMEOUT.
pub fn follow(engine: &mut Engine, args: Args) -> Outcome {
    let mark = match (&*Keyword::new(args[3]), args.get(4).and_then(|id| NodeId::parse(id))) {
        ("MIGRATING", Some(id)) => Mark::Migrating(id),
        ("IMPORTING", Some(id)) => Mark::Importing(id),
        ("NODE", Some(id)) => Mark::Owner(id),
        ("STABLE", _) => Mark::Stable,
        _ => return Ok(()),
    };
    if let (Ok(slot), true) = (slot(args[2]), engine.config.is_cluster_node()) {
        with_cluster(engine, |cluster, engine| cluster.hear_of_open_slot(engine, slot, mark));
    }
    Ok(())
}

fn primary(node: &Node) -> Outcome<NodeId> {
    node.is_primary().then_some(node.id).ok_or(Error::fixed("ERR Target node is not a master"))
}

fn give(cluster: &mut Cluster, engine: &mut Engine, slot: Slot, owner: NodeId) -> Outcome {
    let topology = &mut cluster.topology;
    let (is_for_me, has_keys) = (owner == topology.me.id, database(engine).slot_len(slot) > 0);
    let is_leaving = topology.me.slots.contains(slot) && !is_for_me;
    if is_leaving && has_keys {
        return Err(Error::new(format!(
            "ERR Can't assign hashslot {slot} to a different node while I still hold keys for this \
             hash slot."
        )));
    }
    if !has_keys {
        topology.migrating.remove(&slot);
    }
    topology.assign(&SlotSet::from_iter([slot]), owner);
    if is_for_me {
        let was_importing = topology.importing.remove(&slot).is_some();
        cluster.commit();
        if was_importing {
            // Nobody would believe the claim under the epoch that this node had.
            cluster.topology.bump_epoch();
            cluster.announce(engine);
        }
    } else if is_leaving {
        cluster.commit();
        cluster.leave_if_bare(engine, owner);
    }
    Ok(())
}

pub fn bump_epoch(cluster: &mut Cluster, _: &mut Engine, _: Args) -> Outcome<Status> {
    let outcome = if cluster.topology.bump_epoch() { "BUMPED" } else { "STILL" };
    cluster.commit();
    Ok(format!("{outcome} {}", cluster.topology.me.config_epoch))
}

pub fn set_epoch(cluster: &mut Cluster, _: &mut Engine, args: Args) -> Outcome<Status> {
    let (epoch, topology) = (int(args[2])?, &mut cluster.topology);
    let invalid = |_| Error::new(format!("ERR Invalid config epoch specified: {epoch}"));
    let epoch = u64::try_from(epoch).map_err(invalid)?;
    if !topology.peers.is_empty() {
        return Err(Error::fixed(
            "ERR The user can assign a config epoch only when the node does not know any other node.",
        ));
    } else if topology.me.config_epoch != 0 {
        return Err(Error::fixed("ERR Node config epoch is already non-zero"));
    }
    (topology.me.config_epoch, topology.current_epoch) = (epoch, topology.current_epoch.max(epoch));
    cluster.commit();
    Ok(ok())
}

pub fn of_key(Inquiry { args, reply, .. }: Inquiry) -> Outcome {
    reply.int(key_slot(args[2]).into());
    Ok(())
}

pub fn count_keys(Inquiry { engine, args, reply, .. }: Inquiry) -> Outcome {
    let slot = as_slot(int(args[2])?).ok_or(Error::fixed("ERR Invalid slot"))?;
    reply.count(if engine.keyspace.hides_slot(slot) { 0 } else { database(engine).slot_len(slot) });
    Ok(())
}

pub fn list_keys(Inquiry { engine, args, reply, .. }: Inquiry) -> Outcome {
    let (slot, count) = (as_slot(int(args[2])?), int(args[3])?);
    let slot =
        slot.filter(|_| count >= 0).ok_or(Error::fixed("ERR Invalid slot or number of keys"))?;
    let count = if engine.keyspace.hides_slot(slot) { 0 } else { to_usize(count) };
    let keys: Vec<_> = database(engine).slot_keys(slot).take(count).collect();
    reply.bulk_array(keys.into_iter());
    Ok(())
}
