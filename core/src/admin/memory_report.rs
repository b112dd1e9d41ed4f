//! Where the memory goes, for INFO and MEMORY.

use std::fmt::Display;

use crate::engine::Engine;
use crate::engine::client::Client;
use crate::keyspace::Database;

/// In bytes. The first five do not overlap, and add up to `used`.
pub(super) struct Usage {
    pub base: usize,
    pub tables: usize,
    pub dataset: usize,
    pub garbage: usize,
    pub clients: usize,
    pub used: usize,
    pub peak: usize,
    /// Of the whole process, which in an embedded host is more than the engine.
    pub resident: Option<usize>,
    pub system: Option<usize>,
}

impl Usage {
    pub fn overhead(&self) -> usize {
        self.used - self.dataset
    }

    pub fn dataset_percent(&self) -> f64 {
        100.0 * self.dataset as f64 / (self.used - self.base).max(1) as f64
    }

    pub fn peak_percent(&self) -> f64 {
        100.0 * self.used as f64 / self.peak as f64
    }

    /// Resident memory over what is used, as a ratio and as a difference.
    pub fn fragmentation(&self) -> Option<(f64, i64)> {
        self.resident.map(|all| (all as f64 / self.used as f64, all as i64 - self.used as i64))
    }
}

impl Engine {
    pub(super) fn memory_usage(&self) -> Usage {
        let tables = self.keyspace.databases().iter().map(Database::table_bytes).sum();
        let clients = self.clients.iter().map(Client::heap_bytes).sum();
        let facts = self.host.facts();
        let garbage = self.keyspace.garbage.bytes();
        let used = self.counted_bytes() + garbage + clients;
        Usage {
            base: self.base_bytes(),
            tables,
            dataset: self.keyspace.data_bytes() - tables,
            garbage,
            clients,
            used,
            peak: self.memory.note_peak(used),
            resident: facts.resident_bytes.and_then(|bytes| bytes.try_into().ok()),
            system: facts.system_memory_bytes.and_then(|bytes| bytes.try_into().ok()),
        }
    }

    /// The bytes that Lua holds, for scripts and for functions.
    pub(super) fn lua_heaps(&self) -> [usize; 2] {
        #[cfg(feature = "lua")]
        if self.parts.scripts.is_some() {
            return crate::scripting::heap_bytes(self);
        }
        [0; 2]
    }

    /// The fields of INFO's memory section.
    pub(super) fn report_memory(&self, mut add: impl FnMut(&str, &dyn Display)) {
        let usage = self.memory_usage();
        let [eval, functions] = self.lua_heaps();
        for (name, bytes) in [
            ("used_memory", Some(usage.used)),
            ("used_memory_rss", usage.resident),
            ("used_memory_peak", Some(usage.peak)),
            ("total_system_memory", usage.system),
            ("used_memory_lua", Some(eval)),
            ("used_memory_vm_total", Some(eval + functions)),
            ("maxmemory", Some(self.config.memory.limit)),
        ] {
            if let Some(bytes) = bytes {
                add(name, &bytes);
                add(&format!("{name}_human"), &human_bytes(bytes));
            }
        }
        add("maxmemory_policy", &self.config.memory.policy.name());
        add("used_memory_peak_perc", &format!("{:.2}%", usage.peak_percent()));
        add("used_memory_overhead", &usage.overhead());
        add("used_memory_startup", &usage.base);
        add("used_memory_dataset", &usage.dataset);
        add("used_memory_dataset_perc", &format!("{:.2}%", usage.dataset_percent()));
        add("used_memory_vm_eval", &eval);
        add("used_memory_vm_functions", &functions);
        if let Some((ratio, bytes)) = usage.fragmentation() {
            add("mem_fragmentation_ratio", &format!("{ratio:.2}"));
            add("mem_fragmentation_bytes", &bytes);
        }
        add("mem_not_counted_for_evict", &(usage.clients + usage.garbage));
        add("mem_clients_normal", &usage.clients);
        if let Some(allocator) = self.host.allocator {
            add("mem_allocator", &(allocator.name)());
        }
        add("lazyfree_pending_objects", &self.keyspace.garbage.objects());
        add("lazyfreed_objects", &self.keyspace.stats.lazily_freed);
    }
}

pub(super) fn human_bytes(bytes: usize) -> String {
    match bytes.max(1).ilog(1024).min(4) {
        0 => format!("{bytes}B"),
        power => {
            let scaled = bytes as f64 / (1u64 << (10 * power)) as f64;
            format!("{scaled:.2}{}", ["K", "M", "G", "T"][power as usize - 1])
        }
    }
}
