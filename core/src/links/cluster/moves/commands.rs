//! CLUSTER MIGRATION, which operators send, and CLUSTER SYNCSLOTS, which nodes send each other.

use super::channel::Channel;
use super::export::Export;
use super::task::{Brief, Direction, Task};
use super::{Attempt, Offer, Step};
use crate::commands::args::{Keyword, is_keyword};
use crate::commands::{Args, Error, Outcome};
use crate::engine::login::INTERNAL_USER;
use crate::engine::{ClientId, Engine};
use crate::keyspace::slots::SlotSet;
use crate::links::cluster::commands::{require_cluster, slots};
use crate::links::cluster::node::NodeId;
use crate::links::cluster::{Cluster, with_cluster};

const UNKNOWN_ARGUMENT: Error = Error::fixed("ERR unknown argument");

/// As [`slots::ranges`], where no slot may come twice.
pub fn slot_ranges(words: Args, command: &str) -> Outcome<SlotSet> {
    let mut all = SlotSet::default();
    let mut ranges = slots::ranges(words, command)?;
    ranges.sort_by_key(|range| *range.start());
    match ranges.into_iter().flatten().find(|&slot| !all.insert(slot)) {
        Some(slot) => Err(Error::new(format!("ERR Slot {slot} specified multiple times"))),
        None => Ok(all),
    }
}

fn refusal(cause: String) -> Error {
    Error::new(format!("ERR {cause}"))
}

pub fn migration(engine: &mut Engine, id: ClientId, args: Args) -> Outcome {
    require_cluster(engine)?;
    with_cluster(engine, |cluster, engine| {
        match &*Keyword::new(args[2]) {
            "IMPORT" => {
                let task = cluster.import(engine, slot_ranges(&args[3..], "cluster|migration")?)?;
                engine.clients[id].reply.bulk(task);
            }
            "CANCEL" => {
                let (moves, is_meant) = (&cluster.moves, selection(args)?);
                let ends = moves.task.as_ref().is_some_and(is_meant) && !moves.attempt.is_binding();
                if ends {
                    cluster.cancel_move(engine, "user request");
                    cluster.guard_slots(engine);
                }
                engine.clients[id].reply.flag(ends);
            }
            "STATUS" => {
                let (moves, is_meant) = (&cluster.moves, selection(args)?);
                // Attempts that were far apart may be several tasks with one id.
                let limit = if args.len() == 4 { usize::MAX } else { 1 };
                let tasks = moves.task.iter().chain(&moves.archive).filter(|task| is_meant(task));
                let (tasks, reply): (Vec<_>, _) =
                    (tasks.take(limit).collect(), &mut engine.clients[id].reply);
                reply.array(tasks.len());
                tasks.iter().for_each(|task| task.reply(moves.attempt.state(), reply));
            }
            _ => return Err(UNKNOWN_ARGUMENT),
        }
        Ok(())
    })
}

/// `ID id` or `ALL`.
fn selection<'a>(args: Args<'a>) -> Outcome<impl Fn(&Task) -> bool + 'a> {
    let wanted = match (&*Keyword::new(args[3]), &args[4..]) {
        ("ID", &[id]) => Some(id),
        ("ALL", []) => None,
        ("ID" | "ALL", _) | (_, [_, _, ..]) => return Err(Error::arity("cluster|migration")),
        _ => return Err(UNKNOWN_ARGUMENT),
    };
    Ok(move |task: &Task| wanted.is_none_or(|id| id == task.brief.id.as_ref()))
}

pub fn syncslots(engine: &mut Engine, id: ClientId, args: Args) -> Outcome {
    if engine.is_replaying(id) {
        if let [_, _, _, option, text] = *args
            && is_keyword(option, "ASM-TASK")
            && engine.config.is_cluster_node()
        {
            with_cluster(engine, |cluster, _| {
                if cluster.topology.me.is_replica() {
                    cluster.hear_of_move(text);
                }
            });
        }
        return Ok(());
    }
    require_cluster(engine)?;
    let is_internal = engine.clients[id].login.user_name() == INTERNAL_USER;
    if !is_internal || engine.is_replica() {
        if engine.may_suspend(id) {
            engine.close(id);
        }
        let allowed = if is_internal { "master" } else { "internal clients" };
        let cause = format!("CLUSTER SYNCSLOTS subcommands are only allowed for {allowed}");
        return Err(refusal(cause));
    }
    with_cluster(engine, |cluster, engine| match (&*Keyword::new(args[2]), &args[3..]) {
        ("CONF", options @ [_, _, ..]) => cluster.hear_offer(engine, id, options),
        ("SYNC", [task, ranges @ ..]) if ranges.len() >= 2 => {
            cluster.export(engine, id, task_id(task)?, slot_ranges(ranges, "cluster|syncslots")?)
        }
        ("RDBCHANNEL", [task]) => cluster.attach_snapshot(engine, id, task_id(task)?),
        _ => Err(Error::SYNTAX),
    })
}

fn task_id(text: &[u8]) -> Outcome<NodeId> {
    NodeId::parse(text).ok_or(Error::fixed("ERR Invalid task id"))
}

impl Cluster {
    /// The one node that has all of these slots, if they may move.
    pub(super) fn source_of(&self, slots: &SlotSet) -> Step<NodeId> {
        let topology = &self.topology;
        if !topology.me.is_primary() {
            return Err("slot migration not allowed on replica.".into());
        } else if !topology.importing.is_empty() || !topology.migrating.is_empty() {
            return Err("all slot states must be STABLE to start a slot migration task.".into());
        }
        let source = slots.iter().next().and_then(|slot| topology.owner(slot));
        let stray = slots.iter().find(|&slot| source.is_none_or(|it| !it.slots.contains(slot)));
        match (source, stray) {
            (Some(source), None) => Ok(source.id),
            (_, Some(slot)) if topology.owner(slot).is_none() => {
                Err(format!("slot has no owner: {slot}"))
            }
            _ => Err("slots belong to different source nodes".into()),
        }
    }

    /// Only a task that has failed gives way to another.
    fn is_busy(&self) -> bool {
        !matches!(
            self.moves.attempt,
            Attempt::Idle | Attempt::Abandoned | Attempt::Resting { has_failed: true, .. }
        )
    }

    fn import(&mut self, engine: &mut Engine, slots: SlotSet) -> Outcome<NodeId> {
        let importing = self.moves.task.as_ref().map(|task| &task.brief);
        if let Some(brief) = importing.filter(|brief| brief.direction == Direction::Import)
            && let Some(range) =
                slots.ranges().find(|range| range.clone().any(|slot| brief.slots.contains(slot)))
        {
            let (first, last) = range.into_inner();
            return Err(refusal(format!(
                "overlapping import exists for slot range: {first}-{last}"
            )));
        }
        let (source, dest) = (self.source_of(&slots).map_err(refusal)?, self.topology.me.id);
        if source == dest {
            return Err(Error::fixed("ERR this node is already the owner of the slot range"));
        } else if self.is_busy() {
            return Err(Error::fixed("ERR another ASM task is already in progress"));
        }
        self.cancel_move(engine, "new import requested");
        let (id, direction) = (NodeId::random(&mut engine.rng), Direction::Import);
        self.moves.task = Some(Task::new(engine, Brief { id, source, dest, direction, slots }));
        self.moves.replace_attempt(engine, Attempt::Resting { until_ms: 0, has_failed: false });
        Ok(id)
    }

    fn hear_offer(&mut self, engine: &mut Engine, id: ClientId, options: Args) -> Outcome {
        let (pairs, []) = options.as_chunks() else {
            return Err(Error::arity("cluster|syncslots"));
        };
        self.moves.offers.retain(|&id, _| engine.clients.get(id).is_some());
        let offer = self.moves.offers.entry(id).or_default();
        for &[option, value] in pairs {
            match &*Keyword::new(option) {
                "NODE-ID" => {
                    let known = NodeId::parse(value).filter(|&id| self.topology.get(id).is_some());
                    let unknown = || Error::quoting("ERR Node ", value, " not found in cluster");
                    offer.node = Some(known.ok_or_else(unknown)?);
                }
                "CAPA" => offer.is_ruddle |= is_keyword(value, "RUDDLE"),
                _ => return Err(Error::quoting("ERR Unknown option ", option, "")),
            }
        }
        engine.clients[id].reply.ok();
        Ok(())
    }

    fn export(
        &mut self,
        engine: &mut Engine,
        link: ClientId,
        id: NodeId,
        slots: SlotSet,
    ) -> Outcome {
        let source = self.source_of(&slots).map_err(refusal)?;
        let Offer { node, is_ruddle } = self.moves.offers.get(&link).copied().unwrap_or_default();
        let dest = node.ok_or(Error::fixed("ERR The destination has not given its NODE-ID"))?;
        if source != self.topology.me.id {
            return Err(Error::fixed("ERR This node is not the owner of the slots"));
        } else if self.topology.peers.get(&dest).is_none_or(|node| !node.is_primary()) {
            return Err(refusal(format!("Destination node {dest} is not a master")));
        }
        let is_again = self.moves.task.as_ref().is_some_and(|Task { brief, .. }| {
            (brief.id, brief.dest, &brief.slots) == (id, dest, &slots)
        });
        if is_again && matches!(self.moves.attempt, Attempt::Exporting(_)) {
            self.fail_attempt(engine, "The destination has started again");
        }
        if self.is_busy() && !self.moves.attempt.is_binding() {
            return Err(Error::fixed("ERR Another ASM task is already in progress"));
        } else if !self.make_way_for_move() {
            return Err(Error::fixed("NOTREADY Cluster is not ready to migrate slots"));
        } else if !is_again {
            self.cancel_move(engine, "new migration requested");
        }
        let brief = Brief { id, source, dest, direction: Direction::Export, slots };
        self.moves.task.get_or_insert_with(|| Task::new(engine, brief)).start(engine);
        let export = Export::new(Channel::adopt(engine, link, "RDBCHANNELSYNCSLOTS"), is_ruddle);
        self.moves.replace_attempt(engine, Attempt::Exporting(Box::new(export)));
        Ok(())
    }

    fn attach_snapshot(&mut self, engine: &mut Engine, link: ClientId, id: NodeId) -> Outcome {
        match (&mut self.moves.attempt, &self.moves.task) {
            (Attempt::Exporting(export), Some(task))
                if task.brief.id == id && export.awaits_channel() =>
            {
                export.attach(Channel::adopt(engine, link, "SLOTSSNAPSHOT"));
                self.moves.is_due = true;
                Ok(())
            }
            (_, Some(_)) => Err(Error::fixed("ERR Another migration task is already in progress")),
            (_, None) => Err(Error::fixed("ERR No slot migration task in progress")),
        }
    }
}
