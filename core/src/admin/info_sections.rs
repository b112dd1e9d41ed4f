//! INFO's sections on the server, its clients, its commands and its keys.

use super::info::Report;
use crate::engine::link::LinkRole;
use crate::engine::pause::Scope;
use crate::engine::pubsub::Topic;
use crate::engine::stats::SlowTotals;
use crate::engine::{Engine, REDIS_VERSION};

pub fn server(engine: &Engine, report: &mut Report) {
    let (host, uptime) = (&engine.host, engine.now.seconds_since(engine.started));
    let (facts, one_line) = (host.facts(), |text: &str| text.replace(['\r', '\n'], " "));
    report.add("redis_version", REDIS_VERSION);
    report.add("ruddle_version", env!("CARGO_PKG_VERSION"));
    report.add("redis_mode", engine.config.mode());
    facts.os.iter().for_each(|os| report.add("os", one_line(os)));
    report.add("arch_bits", usize::BITS);
    host.multiplexing_api.iter().for_each(|api| report.add("multiplexing_api", api));
    host.process_id.iter().for_each(|id| report.add("process_id", id));
    report.add("run_id", &engine.run_id);
    host.tcp_port.iter().for_each(|port| report.add("tcp_port", port));
    report.add("server_time_usec", engine.now.unix_us());
    report.add("uptime_in_seconds", uptime);
    report.add("uptime_in_days", uptime / (24 * 60 * 60));
    facts.executable.iter().for_each(|path| report.add("executable", one_line(path)));
    report.add("config_file", one_line(engine.config.process.file.as_deref().unwrap_or_default()));
    report.add("io_threads_active", u8::from(host.io_threads > 0));
}

pub fn clients(engine: &Engine, report: &mut Report) {
    // In one pass, since each client is several cache lines.
    let [mut connected, mut blocked, mut subscribed, mut watching] = [0; 4];
    let (mut most_input, mut most_output) = (0, 0);
    for client in engine.clients.iter() {
        let is_replica = client.link.as_ref().is_some_and(|link| link.role == LinkRole::Replica);
        connected += usize::from(!is_replica && !client.is_gone());
        blocked += usize::from(engine.is_blocked(client.id));
        subscribed += usize::from(client.subscriptions.is_active());
        watching += usize::from(!client.watches.is_empty());
        most_input = client.input.capacity().max(most_input);
        most_output = client.reply.pending_len().max(most_output);
    }
    report.add("connected_clients", connected);
    report.add("maxclients", engine.config.clients.max_clients);
    report.add("client_recent_max_input_buffer", most_input);
    report.add("client_recent_max_output_buffer", most_output);
    report.add("blocked_clients", blocked);
    report.add("tracking_clients", engine.tracking.trackers.len());
    report.add("pubsub_clients", subscribed);
    report.add("watching_clients", watching);
    report.add("clients_in_timeout_table", engine.blocked.deadline_count());
    report.add("total_watched_keys", engine.keyspace.interests.watched_keys());
    report.add("total_blocking_keys", engine.blocked.key_count());
    report.add("total_blocking_keys_on_nokey", engine.blocked.keys_awaited_even_if_missing());
    let paused = match engine.pauses.scope {
        None => "none",
        Some(Scope::Writes) => "write",
        Some(Scope::All) => "all",
    };
    report.add("paused_actions", paused);
}

pub fn stats(engine: &Engine, report: &mut Report) {
    let (stats, keys) = (&engine.stats, &engine.keyspace.stats);
    let kilobytes = |bytes: f64| format!("{:.2}", bytes / 1024.0);
    report.add("total_connections_received", stats.connections);
    report.add("total_commands_processed", stats.totals().commands);
    report.add("instantaneous_ops_per_sec", stats.per_second(|total| total.commands).round());
    report.add("total_net_input_bytes", stats.input_bytes);
    report.add("total_net_output_bytes", stats.output_bytes);
    report.add("instantaneous_input_kbps", kilobytes(stats.per_second(|total| total.input_bytes)));
    report
        .add("instantaneous_output_kbps", kilobytes(stats.per_second(|total| total.output_bytes)));
    report.add("total_reads_processed", stats.reads);
    report.add("total_writes_processed", stats.writes);
    report.add("rejected_connections", stats.rejected_connections);
    report.add("expired_subkeys", keys.expired_fields);
    report.add("expired_subkeys_active", keys.swept_fields);
    report.add("expired_keys", keys.expired_keys);
    report.add("expired_keys_active", keys.swept_keys);
    if engine.host.stopwatch.is_some() {
        let sweeping_ns = stats.background_ns.get("expire-cycle").unwrap_or(&0);
        report.add("expire_cycle_cpu_milliseconds", sweeping_ns / 1_000_000);
    }
    report.add("evicted_keys", keys.evicted_keys);
    report.add("evicted_clients", stats.evicted_clients);
    report.add("evicted_scripts", stats.evicted_scripts);
    report.add("keyspace_hits", keys.hits);
    report.add("keyspace_misses", keys.misses);
    report.add("pubsub_channels", engine.pubsub.listeners(Topic::Channel).len());
    report.add("pubsub_patterns", engine.pubsub.listeners(Topic::Pattern).len());
    report.add("pubsubshard_channels", engine.pubsub.listeners(Topic::Shard).len());
    // Snapshots need no fork.
    report.add("latest_fork_usec", 0);
    report.add("total_forks", 0);
    report.add("tracking_total_keys", engine.tracking.key_count());
    report.add("tracking_total_items", engine.tracking.reading_count());
    report.add("tracking_total_prefixes", engine.tracking.prefix_count());
    report.add("total_error_replies", stats.errors.values().sum::<u64>());
    if engine.host.stopwatch.is_some() {
        let slow = stats.slow.values().fold(SlowTotals::default(), SlowTotals::plus);
        report.add("slowlog_commands_count", slow.count);
        report.add("slowlog_commands_time_ms_max", milliseconds(slow.max_us));
        report.add("slowlog_commands_time_ms_sum", milliseconds(slow.sum_us));
    }
    report.add("client_query_buffer_limit_disconnections", stats.input_overflows);
    report.add("client_output_buffer_limit_disconnections", stats.output_overflows);
}

fn milliseconds(microseconds: u64) -> String {
    format!("{:.2}", microseconds as f64 / 1000.0)
}

pub fn cpu(engine: &Engine, report: &mut Report) {
    let facts = engine.host.facts();
    let Some((user, system)) = facts.user_cpu.zip(facts.system_cpu) else { return };
    report.add("used_cpu_sys", format!("{:.6}", system.as_secs_f64()));
    report.add("used_cpu_user", format!("{:.6}", user.as_secs_f64()));
    // The server starts no process.
    report.add("used_cpu_sys_children", "0.000000");
    report.add("used_cpu_user_children", "0.000000");
}

pub fn commandstats(engine: &Engine, report: &mut Report) {
    for command in engine.table.all() {
        let stats = engine.stats.commands[command.id];
        if stats.calls + stats.rejected == 0 {
            continue;
        }
        let each = stats.nanoseconds as f64 / 1000.0 / stats.calls.max(1) as f64;
        let time = format!(",usec={},usec_per_call={each:.2}", stats.nanoseconds / 1000);
        let time = if engine.host.stopwatch.is_some() { &time } else { "" };
        let (calls, rejected, failed) = (stats.calls, stats.rejected, stats.failed);
        let slow = engine.stats.slow.get(&command.id).map_or(String::new(), |slow| {
            let (count, sum, max) =
                (slow.count, milliseconds(slow.sum_us), milliseconds(slow.max_us));
            format!(",slowlog_count={count},slowlog_time_ms_sum={sum},slowlog_time_ms_max={max}")
        });
        report.add(
            format!("cmdstat_{}", command.name()),
            format!("calls={calls}{time},rejected_calls={rejected},failed_calls={failed}{slow}"),
        );
    }
}

pub fn errorstats(engine: &Engine, report: &mut Report) {
    for (code, count) in &engine.stats.errors {
        report.add(format!("errorstat_{code}"), format!("count={count}"));
    }
}

pub fn latencystats(engine: &Engine, report: &mut Report) {
    let (percentiles, is_on) =
        (&engine.config.clients.latency_percentiles, engine.config.clients.tracks_latency);
    for command in engine.table.all().filter(|_| is_on && !percentiles.is_empty()) {
        let Some(latencies) = &engine.stats.latencies[command.id] else { continue };
        let at = |&p: &f64| format!("p{p}={:.3}", latencies.value_at_percentile(p) as f64 / 1000.0);
        let values: Vec<_> = percentiles.iter().map(at).collect();
        report.add(format!("latency_percentiles_usec_{}", command.name()), values.join(","));
    }
}

pub fn keyspace(engine: &Engine, report: &mut Report) {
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
