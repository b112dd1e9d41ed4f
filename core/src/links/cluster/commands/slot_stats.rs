//! CLUSTER SLOT-STATS: what each slot of this shard holds, and what its commands have cost.

use super::Inquiry;
use super::slots::slot;
use crate::commands::args::{Keyword, is_keyword};
use crate::commands::{Args, Error, Outcome};
use crate::engine::Engine;
use crate::engine::metering::{Meter, Usage};
use crate::engine::stats::SlotUsage;
use crate::keyspace::slots::{SLOT_COUNT, Slot, key_slot};
use crate::links::cluster::Cluster;
use crate::links::cluster::claims::database;
use crate::text::parse_int;

/// A name, and a slot's figure.
type Metric = (&'static str, fn(&Engine, Slot) -> u64);

pub fn follow_settings(engine: &mut Engine) {
    let wanted = engine.config.cluster.slot_stats;
    engine.set_meter("slot-stats", (wanted.cpu || wanted.network).then_some(note as Meter));
}

fn totals_of(engine: &mut Engine, slot: Slot) -> &mut SlotUsage {
    engine.stats.by_slot.resize(SLOT_COUNT, SlotUsage::default());
    &mut engine.stats.by_slot[usize::from(slot)]
}

/// For a message that another node of the shard has passed on.
pub fn note_shard_message(engine: &mut Engine, channel: &[u8], payload: &[u8]) {
    if engine.config.cluster.slot_stats.network {
        totals_of(engine, key_slot(channel)).output_bytes +=
            engine.shard_message_bytes(channel, payload);
    }
}

fn note(engine: &mut Engine, usage: &Usage) {
    let (Some(slot), wanted) = (usage.slot, engine.config.cluster.slot_stats) else { return };
    let totals = totals_of(engine, slot);
    if wanted.cpu {
        totals.nanoseconds += usage.nanoseconds;
    }
    if wanted.network {
        totals.input_bytes += usage.request_bytes;
        totals.output_bytes += usage.reply_bytes + usage.relayed_bytes;
    }
}

impl Cluster {
    /// A slot that comes or goes starts from nothing.
    pub(in crate::links::cluster) fn reset_stats_of_moved_slots(&mut self, engine: &mut Engine) {
        let served = &self.topology.head_of(&self.topology.me).slots;
        if *served == self.counted_slots {
            return;
        }
        let before = std::mem::replace(&mut self.counted_slots, served.clone());
        for slot in served.union(&before).without(&served.intersection(&before)).iter() {
            if let Some(totals) = engine.stats.by_slot.get_mut(usize::from(slot)) {
                *totals = SlotUsage::default();
            }
        }
    }
}

/// Those that are being kept.
fn metrics(engine: &Engine) -> Vec<Metric> {
    fn usage(engine: &Engine, slot: Slot) -> SlotUsage {
        engine.stats.by_slot.get(usize::from(slot)).copied().unwrap_or_default()
    }
    fn memory(engine: &Engine, slot: Slot) -> u64 {
        database(engine).census().and_then(|census| census.slot_bytes(slot)).unwrap_or(0) as u64
    }
    let wanted = engine.config.cluster.slot_stats;
    let all: [(bool, Metric); 5] = [
        (true, ("key-count", |engine, slot| database(engine).slot_len(slot) as u64)),
        (wanted.memory, ("memory-bytes", memory)),
        (wanted.cpu, ("cpu-usec", |engine, slot| usage(engine, slot).nanoseconds / 1000)),
        (wanted.network, ("network-bytes-in", |engine, slot| usage(engine, slot).input_bytes)),
        (wanted.network, ("network-bytes-out", |engine, slot| usage(engine, slot).output_bytes)),
    ];
    all.into_iter().filter(|(is_kept, _)| *is_kept).map(|(_, metric)| metric).collect()
}

pub fn report(Inquiry { cluster, engine, args, reply, .. }: Inquiry) -> Outcome {
    let (topology, metrics) = (&cluster.topology, metrics(engine));
    let mut slots: Vec<_> = topology.head_of(&topology.me).slots.iter().collect();
    match (&*Keyword::new(args[2]), &args[3..]) {
        ("SLOTSRANGE", [first, last]) => {
            let (first, last) = (slot(first)?, slot(last)?);
            if first > last {
                return Err(Error::new(format!(
                    "ERR Start slot number {first} is greater than end slot number {last}"
                )));
            }
            slots.retain(|slot| (first..=last).contains(slot));
        }
        ("ORDERBY", [name, options @ ..]) => {
            let metric = metrics.iter().find(|(known, _)| is_keyword(name, known));
            let (_, figure) =
                metric.ok_or(Error::fixed("ERR Unrecognized sort metric for ORDERBY."))?;
            let (limit, is_rising) = order(options)?;
            let flip = if is_rising { 0 } else { u64::MAX };
            slots.sort_by_cached_key(|&slot| figure(engine, slot) ^ flip);
            slots.truncate(limit);
        }
        _ => return Err(Error::subcommand_syntax(args)),
    }
    reply.array(slots.len());
    for slot in slots {
        reply.array(2);
        reply.int(slot.into());
        reply.map(metrics.len());
        for (name, figure) in &metrics {
            reply.bulk(name);
            reply.int(figure(engine, slot) as i64);
        }
    }
    Ok(())
}

/// How many slots, and whether the lowest comes first.
fn order(mut options: Args) -> Outcome<(usize, bool)> {
    let (mut limit, mut is_rising) = (None, None);
    while let Some(option) = options.split_off_first() {
        let is_repeated = match &*Keyword::new(option) {
            "LIMIT" => {
                let count = parse_int(options.split_off_first().ok_or(Error::SYNTAX)?);
                let count = count.filter(|count| (1..=SLOT_COUNT as i64).contains(count));
                let refusal =
                    "ERR Limit has to lie in between 1 and 16384 (maximum number of slots).";
                limit.replace(count.ok_or(Error::fixed(refusal))? as usize).is_some()
            }
            word @ ("ASC" | "DESC") => is_rising.replace(word == "ASC").is_some(),
            _ => return Err(Error::SYNTAX),
        };
        if is_repeated {
            return Err(Error::fixed("ERR Multiple filters of the same type are disallowed."));
        }
    }
    Ok((limit.unwrap_or(SLOT_COUNT), is_rising.unwrap_or(false)))
}
