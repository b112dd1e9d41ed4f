//! Replication's fields of INFO, under the names that Sentinel and clients look for.

use super::Replication;
use crate::engine::{AddField, Engine};

impl Replication {
    pub(super) fn report(&self, engine: &Engine, section: &str, add: AddField) {
        match section {
            "Replication" => self.report_role(engine, add),
            "Stats" => {
                let syncs = &engine.stats.syncs;
                add("sync_full", &syncs.full);
                add("sync_partial_ok", &syncs.partial);
                add("sync_partial_err", &syncs.failed_partial);
            }
            "Memory" => {
                add("mem_replication_backlog", &self.history.heap_bytes());
                add("mem_clients_slaves", &self.bytes_for_replicas(engine));
            }
            _ => {}
        }
    }

    fn report_role(&self, engine: &Engine, add: AddField) {
        let config = &engine.config.replication;
        add("role", &if engine.is_replica() { "slave" } else { "master" });
        if let Some((primary, upstream)) = config.primary.as_ref().zip(self.upstream.as_ref()) {
            add("master_host", &primary.host);
            add("master_port", &primary.port);
            upstream.report(engine, self.history.offset(), add);
            // It may have run half of a transaction.
            add("slave_priority", &if self.has_halted() { 0 } else { config.priority });
            add("slave_read_only", &u8::from(config.is_read_only));
            add("replica_announced", &u8::from(config.is_announced));
        }
        self.report_replicas(engine, add);
        add("master_failover_state", &self.failover_state());
        self.history.report(engine.keyspace.effects.streamed.pending().len(), add);
    }
}
