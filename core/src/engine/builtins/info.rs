//! INFO. A field is here only if its value is true; Redis's others are left out.

use std::fmt::{Display, Write};

use super::Builtin;
use crate::commands::args::is_keyword;
use crate::commands::spec::*;
use crate::commands::{Args, Outcome};
use crate::engine::client::Client;
use crate::engine::pubsub::Topic;
use crate::engine::{ClientId, Engine};
use crate::scripting::REDIS_VERSION;

pub const ROWS: &[Row<Builtin>] = &[command("info", -1, LOADING | STALE)
    .syntax("[section...]")
    .summary("Returns facts and counters about the server.")
    .categories(acl::DANGEROUS)
    .run(info)];

type Section = fn(&Engine, &mut Report);

const SECTIONS: &[(&str, Section)] = &[
    ("Server", server),
    ("Clients", clients),
    ("Memory", memory),
    ("Persistence", persistence),
    ("Stats", stats),
    ("Replication", |_, _| {}),
    ("Commandstats", commandstats),
    ("Errorstats", errorstats),
    ("Cluster", |_, report| report.add("cluster_enabled", 0)),
    ("Keyspace", keyspace),
];

#[derive(Default)]
struct Report(String);

impl Report {
    fn add(&mut self, name: impl Display, value: impl Display) {
        write!(self.0, "{name}:{value}\r\n").expect("a string takes any text");
    }
}

fn info(engine: &mut Engine, id: ClientId, args: Args) -> Outcome {
    let is_asked = |name: &str| args[1..].iter().any(|argument| is_keyword(argument, name));
    let wants_all = is_asked("all") || is_asked("everything");
    let wants_default = args.len() == 1 || is_asked("default");
    let mut parts = Vec::new();
    for (title, section) in SECTIONS {
        if wants_all || is_asked(title) || wants_default && *title != "Commandstats" {
            let mut report = Report(format!("# {title}\r\n"));
            section(engine, &mut report);
            engine.report_layers(title, &mut |name, value| report.add(name, value));
            parts.push(report.0);
        }
    }
    engine.clients[id].reply.verbatim(parts.join("\r\n"));
    Ok(())
}

fn server(engine: &Engine, report: &mut Report) {
    let uptime = engine.now.seconds_since(engine.started);
    report.add("redis_version", REDIS_VERSION);
    report.add("ruddle_version", crate::VERSION);
    report.add("redis_mode", "standalone");
    report.add("arch_bits", usize::BITS);
    engine.host.process_id.iter().for_each(|id| report.add("process_id", id));
    report.add("run_id", &engine.run_id);
    engine.host.tcp_port.iter().for_each(|port| report.add("tcp_port", port));
    report.add("server_time_usec", engine.now.unix_us());
    report.add("uptime_in_seconds", uptime);
    report.add("uptime_in_days", uptime / (24 * 60 * 60));
}

fn clients(engine: &Engine, report: &mut Report) {
    let count = |is_so: fn(&&Client) -> bool| engine.clients.iter().filter(is_so).count();
    report.add("connected_clients", engine.clients.len());
    report.add("maxclients", engine.config.clients.max_clients);
    report.add("blocked_clients", engine.blocked.client_count);
    report.add("pubsub_clients", count(|client| client.subscriptions.is_active()));
    report.add("watching_clients", count(|client| !client.watches.is_empty()));
    report.add("total_watched_keys", engine.keyspace.interests.watched_keys());
    report.add("total_blocking_keys", engine.blocked.key_count());
    report.add("total_blocking_keys_on_nokey", engine.blocked.keys_awaited_even_if_missing());
}

fn memory(engine: &Engine, report: &mut Report) {
    engine.report_memory(|name, value| report.add(name, value));
}

fn persistence(engine: &Engine, report: &mut Report) {
    engine.report_persistence(|name, value| report.add(name, value));
}

fn stats(engine: &Engine, report: &mut Report) {
    let (stats, keys) = (&engine.stats, &engine.keyspace.stats);
    let calls = stats.commands.iter().map(|command| command.calls);
    report.add("total_connections_received", stats.connections);
    report.add("total_commands_processed", calls.sum::<u64>());
    report.add("total_net_input_bytes", stats.input_bytes);
    report.add("total_net_output_bytes", stats.output_bytes);
    report.add("rejected_connections", stats.rejected_connections);
    report.add("expired_subkeys", keys.expired_fields);
    report.add("expired_keys", keys.expired_keys);
    report.add("evicted_keys", keys.evicted_keys);
    report.add("evicted_scripts", stats.evicted_scripts);
    report.add("keyspace_hits", keys.hits);
    report.add("keyspace_misses", keys.misses);
    report.add("pubsub_channels", engine.pubsub.listeners(Topic::Channel).len());
    report.add("pubsub_patterns", engine.pubsub.listeners(Topic::Pattern).len());
    report.add("pubsubshard_channels", engine.pubsub.listeners(Topic::Shard).len());
    report.add("total_error_replies", stats.errors.values().sum::<u64>());
    report.add("client_query_buffer_limit_disconnections", stats.input_overflows);
}

fn commandstats(engine: &Engine, report: &mut Report) {
    for command in engine.table.all() {
        let stats = engine.stats.commands[command.id];
        if stats.calls + stats.rejected == 0 {
            continue;
        }
        let each = stats.nanoseconds as f64 / 1000.0 / stats.calls.max(1) as f64;
        let time = format!(",usec={},usec_per_call={each:.2}", stats.nanoseconds / 1000);
        let time = if engine.host.stopwatch.is_some() { &time } else { "" };
        let (calls, rejected, failed) = (stats.calls, stats.rejected, stats.failed);
        report.add(
            format!("cmdstat_{}", command.name()),
            format!("calls={calls}{time},rejected_calls={rejected},failed_calls={failed}"),
        );
    }
}

fn errorstats(engine: &Engine, report: &mut Report) {
    for (code, count) in &engine.stats.errors {
        report.add(format!("errorstat_{code}"), format!("count={count}"));
    }
}

fn keyspace(engine: &Engine, report: &mut Report) {
    let databases = engine.keyspace.databases().iter().enumerate();
    for (index, database) in databases.filter(|(_, database)| !database.is_empty()) {
        let mean_ttl = database.mean_deadline().unwrap_or(0).saturating_sub(engine.now.unix_ms());
        let (keys, expiring) = (database.len(), database.expiring());
        let timed_hashes = database.timed_hashes();
        report.add(
            format!("db{index}"),
            format!("keys={keys},expires={expiring},avg_ttl={mean_ttl},subexpiry={timed_hashes}"),
        );
    }
}
