//! INFO. A field is here only if its value is true; Redis's others are left out.

use std::fmt::{Display, Write};

use super::info_sections as sections;
use crate::commands::args::is_keyword;
use crate::commands::spec::*;
use crate::commands::{Args, Outcome};
use crate::engine::{Builtin, ClientId, Engine};

pub const ROWS: &[Row<Builtin>] = &[command("info", -1, LOADING | STALE)
    .syntax("[section...]")
    .summary("Returns facts and counters about the server.")
    .categories(acl::DANGEROUS)
    .run(info)];

type Section = fn(&Engine, &mut Report);

const SECTIONS: &[(&str, Section)] = &[
    ("Server", sections::server),
    ("Clients", sections::clients),
    ("Memory", |engine, report| engine.report_memory(|name, value| report.add(name, value))),
    ("Persistence", |_, _| {}),
    ("Stats", sections::stats),
    ("Replication", |_, _| {}),
    ("CPU", sections::cpu),
    ("Hotkeys", |_, _| {}),
    ("Modules", super::modules::report),
    ("Commandstats", sections::commandstats),
    ("Errorstats", sections::errorstats),
    ("Latencystats", sections::latencystats),
    ("Cluster", |engine, report| {
        report.add("cluster_enabled", u8::from(engine.config.is_cluster_node()))
    }),
    ("Keyspace", sections::keyspace),
    ("Keysizes", super::key_sizes::report),
];

const SECTIONS_OF_SENTINEL: &[(&str, Section)] = &[
    ("Server", sections::server),
    ("Clients", sections::clients),
    ("Stats", sections::stats),
    ("CPU", sections::cpu),
    ("Sentinel", |_, _| {}),
];

/// They are long, so they come only by name or with `all`.
const NOT_BY_DEFAULT: [&str; 2] = ["Commandstats", "Latencystats"];

pub struct Report(String);

impl Report {
    pub fn add(&mut self, name: impl Display, value: impl Display) {
        write!(self.0, "{name}:{value}\r\n").expect("a string takes any text");
    }
}

fn info(engine: &mut Engine, id: ClientId, args: Args) -> Outcome {
    let is_asked = |name: &str| args[1..].iter().any(|argument| is_keyword(argument, name));
    let wants_all = is_asked("all") || is_asked("everything");
    let wants_default = args.len() == 1 || is_asked("default");
    let mut parts = Vec::new();
    for (title, section) in
        if engine.config.is_sentinel() { SECTIONS_OF_SENTINEL } else { SECTIONS }
    {
        if wants_all || is_asked(title) || wants_default && !NOT_BY_DEFAULT.contains(title) {
            let mut report = Report(format!("# {title}\r\n"));
            section(engine, &mut report);
            engine.report_parts(title, &mut |name, value| report.add(name, value));
            parts.push(report.0);
        }
    }
    engine.clients[id].reply.verbatim(parts.join("\r\n"));
    Ok(())
}
