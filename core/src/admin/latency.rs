//! LATENCY: spikes by event, and the spread of each command's times.

use crate::commands::args::is_keyword;
use crate::commands::spec::*;
use crate::commands::{Args, Error, Outcome};
use crate::engine::slow::Series;
use crate::engine::{Builtin, ClientId, Command, Engine, help};

const FLAGS: u32 = ADMIN | NO_SCRIPT | LOADING | STALE;
const GRAPH_COLUMNS: usize = 80;
const GRAPH_ROWS: u64 = 4;
/// The first bucket of a histogram ends here, and each is twice as wide as the last.
const FIRST_BUCKET_NS: u64 = 1024;

pub const ROWS: &[Row<Builtin>] = &[
    command("latency|latest", 2, FLAGS)
        .summary("Returns the latest and the worst spike of each event.")
        .run(latest),
    command("latency|history", 3, FLAGS)
        .syntax("event")
        .summary("Returns the recent spikes of an event.")
        .run(history),
    command("latency|graph", 3, FLAGS)
        .syntax("event")
        .summary("Draws the recent spikes of an event.")
        .run(graph),
    command("latency|doctor", 2, FLAGS).summary("Explains the spikes in words.").run(doctor),
    command("latency|reset", -2, FLAGS)
        .syntax("[event...]")
        .summary("Forgets the spikes of some events, or of all.")
        .run(reset),
    command("latency|histogram", -2, FLAGS)
        .syntax("[command...]")
        .summary("Returns how many calls of each command took up to so many microseconds.")
        .run(histogram),
    help::row("latency|help"),
];

fn latest(engine: &mut Engine, id: ClientId, _: Args) -> Outcome {
    engine.require_stopwatch()?;
    let reply = &mut engine.clients[id].reply;
    reply.array(engine.spikes.0.len());
    for (event, series) in &engine.spikes.0 {
        let last = series.recent[series.recent.len() - 1];
        reply.array(4);
        reply.bulk(event);
        [last.unix_seconds, last.ms, series.worst_ms].iter().for_each(|&n| reply.int(n as i64));
    }
    Ok(())
}

fn history(engine: &mut Engine, id: ClientId, args: Args) -> Outcome {
    engine.require_stopwatch()?;
    let reply = &mut engine.clients[id].reply;
    let spikes = engine.spikes.of(args[2]).map(|series| series.recent.iter()).unwrap_or_default();
    reply.array(spikes.len());
    for spike in spikes {
        reply.array(2);
        reply.int(spike.unix_seconds as i64);
        reply.int(spike.ms as i64);
    }
    Ok(())
}

fn graph(engine: &mut Engine, id: ClientId, args: Args) -> Outcome {
    let missing = || Error::quoting("ERR No samples available for event '", args[2], "'");
    let Series { recent, worst_ms } = engine.spikes.of(args[2]).ok_or_else(missing)?;
    let shown = recent.range(recent.len().saturating_sub(GRAPH_COLUMNS)..);
    let times = shown.clone().map(|spike| spike.ms);
    let (low, high) = (times.clone().min().unwrap_or(0), times.clone().max().unwrap_or(0));
    let event = args[2].escape_ascii();
    let mut lines = vec![
        format!("{event} - high {high} ms, low {low} ms (all time high {worst_ms} ms)"),
        "-".repeat(GRAPH_COLUMNS),
    ];
    for row in (0..GRAPH_ROWS).rev() {
        lines.push(
            times.clone().map(|ms| if ms * GRAPH_ROWS > high * row { '#' } else { ' ' }).collect(),
        );
    }
    // Each spike's age is written downwards under its column.
    let now = engine.now.unix_ms() / 1000;
    let ages: Vec<_> = shown.map(|spike| age(now.saturating_sub(spike.unix_seconds))).collect();
    lines.push(String::new());
    for row in 0..ages.iter().map(String::len).max().unwrap_or(0) {
        lines.push(ages.iter().map(|age| age.chars().nth(row).unwrap_or(' ')).collect());
    }
    engine.clients[id].reply.verbatim(lines.join("\n") + "\n");
    Ok(())
}

fn age(seconds: u64) -> String {
    let units = [(24 * 60 * 60, 'd'), (60 * 60, 'h'), (60, 'm')];
    let (size, unit) = units.into_iter().find(|(size, _)| seconds >= *size).unwrap_or((1, 's'));
    format!("{}{unit}", seconds / size)
}

fn doctor(engine: &mut Engine, id: ClientId, _: Args) -> Outcome {
    engine.require_stopwatch()?;
    let mut text = match (engine.spikes.0.len(), engine.config.clients.spike_threshold_ms) {
        (0, 0) => {
            "Spikes are not recorded. Set latency-monitor-threshold to the milliseconds that \
                   you would call one.\n"
                .to_owned()
        }
        (0, threshold_ms) => format!("Nothing has taken {threshold_ms} ms or more.\n"),
        _ => String::new(),
    };
    for (event, Series { recent, worst_ms }) in &engine.spikes.0 {
        let mean_ms = recent.iter().map(|spike| spike.ms).sum::<u64>() / recent.len() as u64;
        let advice = match *event {
            "command" => "SLOWLOG GET names the commands.",
            "fast-command" => {
                "These commands do little. Unless their values are huge, the system kept the server \
                 waiting: look for swapping, or for other work on its processor."
            }
            _ => "This work is done in small steps, so look for huge keys or a starved processor.",
        };
        let count = recent.len();
        text +=
            &format!("{event}: {count} spikes, mean {mean_ms} ms, worst {worst_ms} ms. {advice}\n");
    }
    engine.clients[id].reply.verbatim(text);
    Ok(())
}

fn reset(engine: &mut Engine, id: ClientId, args: Args) -> Outcome {
    let (events, named) = (&mut engine.spikes.0, &args[2..]);
    let before = events.len();
    events.retain(|event, _| !named.is_empty() && !named.contains(&event.as_bytes()));
    engine.clients[id].reply.count(before - events.len());
    Ok(())
}

fn histogram(engine: &mut Engine, id: ClientId, args: Args) -> Outcome {
    engine.require_stopwatch()?;
    let is_asked = |command: &&Command| {
        let parent = command.name().split('|').next().unwrap_or_default();
        let is_named = |name: &&[u8]| is_keyword(name, command.name()) || is_keyword(name, parent);
        args.len() == 2 || args[2..].iter().any(is_named)
    };
    let timed =
        |command: &Command| Some((command.name(), engine.stats.latencies[command.id].as_ref()?));
    let found: Vec<_> = engine.table.all().filter(is_asked).filter_map(timed).collect();
    let reply = &mut engine.clients[id].reply;
    reply.map(found.len());
    for (name, latencies) in found {
        reply.bulk(name);
        reply.map(2);
        reply.bulk("calls");
        reply.int(latencies.len() as i64);
        reply.bulk("histogram_usec");
        let buckets = latencies.iter_log(FIRST_BUCKET_NS, 2.0);
        let buckets: Vec<_> =
            buckets.filter(|bucket| bucket.count_since_last_iteration() > 0).collect();
        reply.map(buckets.len());
        let mut calls = 0;
        for bucket in buckets {
            calls += bucket.count_since_last_iteration();
            reply.int((bucket.value_iterated_to() / 1000) as i64);
            reply.int(calls as i64);
        }
    }
    Ok(())
}
