//! Replica migration: a primary that has lost its replicas gets one from a primary with many.
//!
//! Every replica works out who should go, from the same facts and by the same rule as in Redis, so
//! that one does.

use std::collections::BTreeMap;

use super::Cluster;
use super::node::NodeId;
use crate::engine::Engine;

/// After a failover, the other replicas of the shard need a moment to find their new primary.
const PATIENCE_MS: u64 = 5000;

impl Cluster {
    pub(super) fn help_orphans(&mut self, engine: &Engine) {
        // A primary that waits for its replicas has none to spare.
        let is_spare = engine.config.replication.min_to_ack == 0;
        let may_go = self.is_up && engine.config.cluster.migrates_replicas && is_spare;
        let orphan = may_go.then(|| self.orphan_to_help(engine.config.cluster.migration_barrier));
        self.orphan = match (orphan.flatten(), self.orphan) {
            (Some(id), Some((known, since_ms))) if id == known => Some((id, since_ms)),
            (found, _) => found.map(|id| (id, self.now_ms)),
        };
        if let Some((id, _)) = self.orphan.take_if(|it| it.1 + PATIENCE_MS <= self.now_ms) {
            self.follow(id, "it has no replica left");
        }
    }

    /// A primary without a sound replica, if this node has the lowest id among the replicas of the
    /// primaries that have the most.
    fn orphan_to_help(&self, barrier: usize) -> Option<NodeId> {
        let (topology, me) = (&self.topology, &self.topology.me);
        let my_primary = me.primary()?;
        // A primary whose replicas have all failed has an entry too.
        let mut sound = BTreeMap::<NodeId, Vec<NodeId>>::new();
        for (primary, node) in topology.nodes().filter_map(|node| Some((node.primary()?, node))) {
            sound.entry(primary).or_default().extend(node.is_sound().then_some(node.id));
        }
        let most = sound.values().map(Vec::len).max().filter(|&most| most > barrier)?;
        let spare = sound.values().filter(|replicas| replicas.len() == most).flatten();
        if spare.min() != Some(&me.id) {
            return None;
        }
        let mut primaries = topology.voters().filter(|it| it.id != my_primary && it.is_sound());
        let orphan =
            primaries.find(|it| sound.get(&it.id).map_or(it.merits_replica, Vec::is_empty));
        orphan.map(|orphan| orphan.id)
    }
}
