//! MEMORY, but for USAGE, which is a data command.

use super::memory_report::{Usage, human_bytes};
use crate::commands::spec::*;
use crate::commands::{Args, Outcome};
use crate::engine::{Builtin, ClientId, Engine, Purge, help};
use crate::keyspace::Database;

pub const ROWS: &[Row<Builtin>] = &[
    command("memory|stats", 2, 0).summary("Tells where the memory goes.").run(stats),
    command("memory|doctor", 2, 0)
        .summary("Describes any problem with the use of memory.")
        .run(doctor),
    command("memory|purge", 2, 0)
        .summary("Frees all garbage now, and gives free memory back to the system.")
        .run(purge),
    command("memory|malloc-stats", 2, 0)
        .summary("Returns the allocator's own statistics.")
        .run(malloc_stats),
    help::row("memory|help"),
];

/// Less than this is not worth an operator's time, whatever its share.
const NOTABLE_BYTES: usize = 10 << 20;

fn stats(engine: &mut Engine, id: ClientId, _: Args) -> Outcome {
    let (usage, databases) = (engine.memory_usage(), engine.keyspace.databases());
    let keys: usize = databases.iter().map(Database::len).sum();
    let lua = engine.lua_heaps().iter().sum();
    let counts = [
        ("peak.allocated", usage.peak),
        ("total.allocated", usage.used),
        ("startup.allocated", usage.base),
        ("clients.normal", usage.clients),
        ("script.VMs", lua),
        ("lazyfree.bytes", usage.garbage),
        ("overhead.total", usage.overhead()),
        ("keys.count", keys),
        ("keys.bytes-per-key", (usage.tables + usage.dataset).checked_div(keys).unwrap_or(0)),
        ("dataset.bytes", usage.dataset),
    ];
    let shares = [
        ("dataset.percentage", usage.dataset_percent()),
        ("peak.percentage", usage.peak_percent()),
    ];
    let occupied = databases.iter().enumerate().filter(|(_, database)| !database.is_empty());
    let fragmentation = usage.fragmentation();

    let reply = &mut engine.clients[id].reply;
    reply.map(
        counts.len() + shares.len() + occupied.clone().count() + 2 * fragmentation.iter().len(),
    );
    for (name, count) in counts {
        reply.bulk(name);
        reply.count(count);
    }
    for (index, database) in occupied {
        reply.bulk(format!("db.{index}"));
        reply.map(2);
        reply.bulk("overhead.hashtable.main");
        reply.count(database.table_bytes());
        // Deadlines are in the records: there is no table of them.
        reply.bulk("overhead.hashtable.expires");
        reply.count(0);
    }
    for (name, share) in shares {
        reply.bulk(name);
        reply.double(share);
    }
    if let Some((ratio, bytes)) = fragmentation {
        reply.bulk("fragmentation");
        reply.double(ratio);
        reply.bulk("fragmentation.bytes");
        reply.int(bytes);
    }
    Ok(())
}

fn doctor(engine: &mut Engine, id: ClientId, _: Args) -> Outcome {
    let Usage { used, peak, resident, clients, garbage, .. } = engine.memory_usage();
    let is_notable = |part: usize| part > NOTABLE_BYTES.max(used / 3);
    // In another program's process, what is resident is mostly that program's.
    let unused = engine.host.allocator.and(resident).unwrap_or(0).saturating_sub(used);
    let [lua, _] = engine.lua_heaps();
    let findings = [
        (peak - used, "more was in use at the peak than now. The allocator may still hold some."),
        (unused, "is resident beyond what is in use. MEMORY PURGE gives back what it can."),
        (clients, "is in clients' buffers. CLIENT LIST shows whose."),
        (garbage, "belongs to deleted values, and is still being freed."),
        (lua, "is held by scripts. SCRIPT FLUSH frees it."),
    ];
    let notable = findings.iter().filter(|(bytes, _)| is_notable(*bytes));
    let mut text: String =
        notable.map(|(bytes, what)| format!("* {} {what}\n", human_bytes(*bytes))).collect();
    if engine.is_out_of_memory() {
        text += "* The data is over maxmemory, and maxmemory-policy lets no key go: writes fail.\n";
    }
    if text.is_empty() {
        text = format!("No memory problem found. {} is in use.\n", human_bytes(used));
    }
    engine.clients[id].reply.verbatim(text);
    Ok(())
}

fn purge(engine: &mut Engine, id: ClientId, _: Args) -> Outcome {
    engine.free_garbage(usize::MAX);
    if let Some(allocator) = engine.host.allocator {
        (allocator.purge)(Purge::Everything);
    }
    engine.clients[id].reply.ok();
    Ok(())
}

fn malloc_stats(engine: &mut Engine, id: ClientId, _: Args) -> Outcome {
    let text = engine.host.allocator.map(|allocator| (allocator.statistics)());
    let text = text.as_deref().unwrap_or("Stats not supported for the current allocator");
    engine.clients[id].reply.verbatim(text);
    Ok(())
}
