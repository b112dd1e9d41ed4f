//! Which nodes have failed, and whether this one may serve clients.
//!
//! A node suspects another that has owed it an answer, and sent nothing, for a whole timeout. Once a
//! majority of the voters have lately said so too, it declares the failure to all.

use super::Cluster;
use super::message::{Body, Kind};
use super::node::{Health, Node, NodeId};
use crate::engine::Engine;
use crate::keyspace::slots::SLOT_COUNT;

/// In timeouts: how long a voter's report counts.
const REPORT_LIFE: u64 = 2;
/// In timeouts: how long a failed primary that answers again is left for its replicas to replace.
const FAILURE_LIFE: u64 = 2;
/// A shorter gap between ticks is no absence, however low the timeout.
const MIN_ABSENCE_MS: u64 = 500;

impl Cluster {
    pub(super) fn suspect_the_silent(&mut self, engine: &mut Engine) {
        let Some(limit) = self.now_ms.checked_sub(self.timeout_ms) else { return };
        let mut suspects = Vec::new();
        for node in self.topology.peers.values_mut() {
            let is_silent = node.contact.asked_ms.is_some_and(|ms| ms < limit)
                && node.contact.heard_ms.is_none_or(|ms| ms < limit);
            if is_silent && node.is_sound() && !node.is_stranger() {
                log::debug!("Node {node} is silent");
                node.health = Health::Suspected;
                suspects.push(node.id);
            }
        }
        suspects.iter().for_each(|&id| self.weigh_reports(engine, id));
        let is_pending = |id| self.topology.peers.get(id).is_some_and(|node| !node.has_failed());
        if self.topology.me.is_voter() && suspects.iter().any(is_pending) {
            // Otherwise the reports would take up to half a timeout to come together.
            self.tell(engine, |node| node.is_voter() && node.is_sound());
        }
    }

    pub(super) fn live_reports(&self, node: &Node, now_ms: u64) -> usize {
        let is_fresh = |ms: u64| now_ms <= ms + REPORT_LIFE * self.timeout_ms;
        let counts = |id: NodeId| self.topology.get(id).is_some_and(Node::is_voter);
        node.reports.iter().filter(|&(&id, &ms)| is_fresh(ms) && counts(id)).count()
    }

    pub(super) fn weigh_reports(&mut self, engine: &mut Engine, id: NodeId) {
        let node = &self.topology.peers[&id];
        let own = usize::from(self.topology.me.is_voter());
        if node.health == Health::Suspected
            && own + self.live_reports(node, self.now_ms) >= self.topology.quorum()
        {
            self.hear_of_failure(id);
            self.broadcast(engine, Kind::Fail, Body::Failed(id), |_| true);
        }
    }

    pub(super) fn hear_of_failure(&mut self, id: NodeId) {
        let node = self.topology.peers.get_mut(&id);
        if let Some(node) = node.filter(|node| !node.has_failed() && !node.is_stranger()) {
            log::warn!("Node {node} has failed");
            (node.health, node.failed_ms) = (Health::Failed, self.now_ms);
            self.rearranged();
        }
    }

    /// For a pong on the link that this node pings on.
    pub(super) fn hear_answer(&mut self, id: NodeId) {
        let Some(node) = self.topology.peers.get_mut(&id) else { return };
        (node.contact.asked_ms, node.contact.answered_ms) = (None, Some(self.now_ms));
        let fresh_ms = self.now_ms.saturating_sub(REPORT_LIFE * self.timeout_ms);
        node.reports.retain(|_, ms| *ms >= fresh_ms);
        let may_be_replaced = node.has_failed()
            && node.is_voter()
            && self.now_ms <= node.failed_ms + FAILURE_LIFE * self.timeout_ms;
        if !node.is_sound() && !may_be_replaced {
            log::info!("Node {node} answers again");
            node.health = Health::Sound;
            self.rearranged();
        }
    }

    /// Whether this node has not been turning for so long that the others may have given it up.
    #[inline]
    pub(super) fn has_been_away(&self, now_ms: u64) -> bool {
        self.last_tick_ms.is_none_or(|ms| now_ms > ms + self.timeout_ms.max(MIN_ABSENCE_MS))
    }

    /// After the start, a long script, or a time for which the process was stopped.
    pub(super) fn come_back(&mut self) {
        for node in self.topology.peers.values_mut() {
            // Their silence was this node's deafness.
            node.contact.asked_ms = node.contact.asked_ms.map(|_| self.now_ms);
        }
        if self.is_replaceable() {
            self.doubt();
        }
    }

    fn is_replaceable(&self) -> bool {
        let me = &self.topology.me;
        me.is_voter() && self.topology.replicas_of(me.id).next().is_some()
    }

    /// Leaves time to hear of a successor before taking writes that would be lost.
    fn doubt(&mut self) {
        self.doubt_ends_ms = self.now_ms + self.timeout_ms.clamp(500, 2000);
    }

    #[inline]
    pub(super) fn is_serving(&self, now_ms: u64) -> bool {
        self.is_up && !(self.has_been_away(now_ms) && self.is_replaceable())
    }

    pub(super) fn judge_cluster(&mut self, engine: &mut Engine) {
        let me = &self.topology.me;
        let (mut voters, mut in_touch, mut served) = (0, usize::from(me.is_voter()), 0);
        for node in self.topology.voters() {
            voters += 1;
            in_touch += usize::from(node.is_sound() && node.contact.heard_ms.is_some());
            served += if node.has_failed() { 0 } else { node.slots.len() };
        }
        let (has_majority, is_voter) = (in_touch > voters / 2, me.is_voter());
        if is_voter && !has_majority {
            self.doubt();
        }
        let is_up = has_majority
            && (served == SLOT_COUNT || !engine.config.cluster.requires_full_coverage)
            && (!is_voter || self.doubt_ends_ms <= self.now_ms);
        if is_up != std::mem::replace(&mut self.is_up, is_up) {
            log::info!("Cluster state changed: {}", if is_up { "ok" } else { "fail" });
            self.redirect_blocked(engine, |_| false);
        }
    }
}
