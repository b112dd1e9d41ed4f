//! INFO's section on how many keys there are of each type and size.

use super::info::Report;
use crate::engine::Engine;
use crate::keyspace::{COUNTED_TYPES, CensusScope, Histogram};

pub fn follow_settings(engine: &mut Engine) {
    let config = &engine.config;
    let by_slot = config.is_cluster_node() && config.cluster.slot_stats.memory;
    engine.keyspace.keep_census(CensusScope { by_slot, by_size: config.memory.counts_sizes });
}

pub fn report(engine: &Engine, report: &mut Report) {
    for (index, database) in engine.keyspace.databases().iter().enumerate() {
        let Some(census) = database.census() else { continue };
        let mut add = |kind: &str, unit: &str, histogram: &Histogram| {
            let bins = histogram.iter().enumerate().filter(|(_, count)| **count > 0);
            let bins: Vec<_> = bins.map(|(bin, count)| format!("{}={count}", label(bin))).collect();
            if !bins.is_empty() {
                report.add(format!("db{index}_distrib_{kind}_{unit}"), bins.join(","));
            }
        };
        for (&kind, lengths) in COUNTED_TYPES.iter().zip(&census.lengths) {
            add(kind, if kind == "strings" { "sizes" } else { "items" }, lengths);
        }
        // The name for the memory of strings is taken by their lengths.
        COUNTED_TYPES
            .iter()
            .zip(&census.memory)
            .skip(1)
            .for_each(|(kind, it)| add(kind, "sizes", it));
    }
}

/// The least size in a bin.
fn label(bin: usize) -> String {
    let Some(power) = bin.checked_sub(1) else { return "0".into() };
    format!("{}{}", 1 << (power % 10), ["", "K", "M", "G", "T", "P", "E"][power / 10])
}
