//! The leader's work: choosing a replica, promoting it, and turning the others to it.
//!
//! The group changes its primary as soon as the replica says that it is one. So clients are not kept
//! waiting for the other replicas, and the new primary is watched as such from the start.

use std::cmp::Reverse;

use log::Level::{Info, Warn};

use super::Context;
use super::contact::{ContactId, Request};
use super::election::Tally;
use super::group::{Group, THE_PRIMARY, Who};
use super::node::Node;
use crate::config::replication::Address;

#[derive(Clone, Copy)]
pub struct Failover {
    pub epoch: u64,
    pub is_forced: bool,
    pub stage: Stage,
    pub stage_ms: u64,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Stage {
    Electing,
    /// Waiting for the replicas to say how far they have got.
    Selecting,
    Promoting(ContactId),
    Reconfiguring,
}

/// How far a node is with the leader's order.
#[derive(Clone, Copy, PartialEq)]
pub enum Progress {
    Waiting,
    Ordered(u64),
    Syncing,
    Done,
    /// It is left to be repaired later: by then there may be a newer configuration.
    Skipped,
}

impl Stage {
    pub fn name(self) -> &'static str {
        match self {
            Self::Electing => "wait_start",
            Self::Selecting => "select_slave",
            Self::Promoting(_) => "wait_promotion",
            Self::Reconfiguring => "reconf_slaves",
        }
    }
}

impl Group {
    pub fn advance_failover(&mut self, cx: &mut Context) {
        let Some(failover) = self.failover else { return };
        let is_late = cx.since(failover.stage_ms) > self.rules.failover_timeout_ms;
        match failover.stage {
            Stage::Electing | Stage::Selecting if is_late || self.vote.epoch > failover.epoch => {
                self.end_failover(cx, "-failover-abort-not-elected");
            }
            Stage::Electing => self.await_votes(cx, failover),
            Stage::Selecting => self.select(cx, failover),
            Stage::Promoting(chosen) => match self.node_with(chosen) {
                Some(at)
                    if self.nodes[at].is_primary
                        && self.nodes[at].has_reported_since(failover.stage_ms) =>
                {
                    self.complete_promotion(cx, at, failover);
                }
                Some(at) if !is_late && self.vote.epoch == failover.epoch => {
                    self.repeat_promotion(cx, at)
                }
                _ => self.end_failover(cx, "-failover-abort-slave-timeout"),
            },
            Stage::Reconfiguring => self.reconfigure(cx, is_late),
        }
    }

    fn enter_stage(&mut self, cx: &Context, failover: Failover, stage: Stage) {
        self.failover = Some(Failover { stage, stage_ms: cx.now_ms, ..failover });
    }

    pub fn end_failover(&mut self, cx: &mut Context, event: &str) {
        self.failover = None;
        self.nodes.iter_mut().for_each(|node| node.progress = Progress::Waiting);
        self.emit(cx, Warn, event, THE_PRIMARY, "");
    }

    fn await_votes(&mut self, cx: &mut Context, failover: Failover) {
        let tally = if failover.is_forced { Tally::Won } else { self.tally(cx, failover.epoch) };
        match tally {
            _ if cx.since(failover.stage_ms) > cx.me.timing.election_ms => {
                self.end_failover(cx, "-failover-abort-not-elected");
            }
            Tally::Won if self.vote.is_saved => {
                self.emit(cx, Warn, "+elected-leader", THE_PRIMARY, "");
                self.emit(cx, Warn, "+failover-state-select-slave", THE_PRIMARY, "");
                self.enter_stage(cx, failover, Stage::Selecting);
                self.replicas().for_each(|at| self.ask_for_info(cx, at));
            }
            Tally::Split => {
                self.end_failover(cx, "-failover-abort-not-elected");
                self.stands_from_ms = 0;
                self.hesitate(cx, cx.me.timing.ask_ms / 4);
            }
            Tally::Open if cx.me.epoch > failover.epoch => self.canvass(cx),
            Tally::Won | Tally::Open => {}
        }
    }

    fn select(&mut self, cx: &mut Context, failover: Failover) {
        let is_awaited =
            |node: &Node| node.is_reachable(cx) && !node.has_reported_since(failover.stage_ms);
        if self.nodes[self.replicas()].iter().any(is_awaited)
            && cx.since(failover.stage_ms) < cx.me.timing.ping_ms
        {
            return;
        }
        let Some(at) = self.best_replica(cx) else {
            return self.end_failover(cx, "-failover-abort-no-good-slave");
        };
        self.emit(cx, Warn, "+selected-slave", Who::Node(at), "");
        self.emit(cx, Info, "+failover-state-send-slaveof-noone", Who::Node(at), "");
        self.order(cx, at, None);
        self.nodes[at].progress = Progress::Ordered(cx.now_ms);
        self.emit(cx, Info, "+failover-state-wait-promotion", Who::Node(at), "");
        self.enter_stage(cx, failover, Stage::Promoting(self.nodes[at].member.contact));
    }

    /// The lowest priority, then the most data. One that was cut off long before the primary was
    /// lost is too stale to take.
    pub fn best_replica(&self, cx: &Context) -> Option<usize> {
        let (timing, down_ms) = (&cx.me.timing, self.primary().member.down_ms);
        let max_unlinked_ms = down_ms.map_or(0, |ms| cx.since(ms)) + 10 * self.rules.down_after_ms;
        let max_age_ms = if down_ms.is_some() { 5 * timing.ping_ms } else { 3 * timing.info_ms };
        let is_fit = |node: &Node| {
            node.is_reachable(cx)
                && cx.since(cx.me.contacts[node.member.contact].alive_ms) <= 5 * timing.ping_ms
                && node.has_reported_within(cx, max_age_ms)
                && node.run_id != self.primary().run_id
                && node.replica.priority != 0
                && node.replica.unlinked_ms <= max_unlinked_ms as i64
        };
        self.replicas().filter(|&at| is_fit(&self.nodes[at])).min_by_key(|&at| {
            let Node { replica, run_id, is_primary, .. } = &self.nodes[at];
            // One that calls itself a primary has not been following, so it is the last resort.
            // One whose link has never been up may have no data at all.
            let has_never_synced = replica.unlinked_ms < 0;
            (is_primary, has_never_synced, replica.priority, Reverse(replica.offset), run_id)
        })
    }

    /// The order is lost if its link is, and is refused by a node that is loading.
    fn repeat_promotion(&mut self, cx: &mut Context, at: usize) {
        if let Progress::Ordered(ms) = self.nodes[at].progress
            && self.nodes[at].has_reported_since(ms + cx.me.timing.ping_ms)
        {
            self.order(cx, at, None);
            self.nodes[at].progress = Progress::Ordered(cx.now_ms);
        }
    }

    fn complete_promotion(&mut self, cx: &mut Context, at: usize, failover: Failover) {
        self.emit(cx, Warn, "+promoted-slave", Who::Node(at), "");
        self.emit(cx, Warn, "+failover-state-reconf-slaves", THE_PRIMARY, "");
        self.switch_primary(cx, self.nodes[at].member.address.clone(), failover.epoch, "leader");
        self.enter_stage(cx, failover, Stage::Reconfiguring);
    }

    fn reconfigure(&mut self, cx: &mut Context, is_late: bool) {
        if self.primary().member.down_ms.is_some() {
            return self.end_failover(cx, "+failover-end");
        }
        self.replicas().for_each(|at| self.follow_progress(cx, at));
        let is_busy =
            |node: &&Node| matches!(node.progress, Progress::Ordered(_) | Progress::Syncing);
        let mut busy = self.nodes.iter().filter(is_busy).count();
        for at in self.replicas() {
            let node = &self.nodes[at];
            // The old primary does not wait its turn, since each write that it takes is lost.
            let has_turn = busy < self.rules.parallel_syncs || node.is_primary || is_late;
            if node.progress == Progress::Waiting && node.is_reachable(cx) && has_turn {
                self.order(cx, at, Some(self.primary().member.address.clone()));
                (self.nodes[at].progress, busy) = (Progress::Ordered(cx.now_ms), busy + 1);
                let event = if is_late { "+slave-reconf-sent-be" } else { "+slave-reconf-sent" };
                self.emit(cx, Info, event, Who::Node(at), "");
            }
        }
        let is_over = |node: &Node| matches!(node.progress, Progress::Done | Progress::Skipped);
        if self.nodes[self.replicas()].iter().all(is_over) {
            self.end_failover(cx, "+failover-end");
        } else if is_late {
            self.emit(cx, Warn, "+failover-end-for-timeout", THE_PRIMARY, "");
            self.end_failover(cx, "+failover-end");
        }
    }

    fn follow_progress(&mut self, cx: &mut Context, at: usize) {
        let node = &self.nodes[at];
        let (progress, event) = match node.progress {
            Progress::Done | Progress::Skipped => return,
            _ if node.member.down_ms.is_some() => {
                self.nodes[at].left_behind_in.get_or_insert(cx.me.epoch);
                return self.nodes[at].progress = Progress::Skipped;
            }
            Progress::Ordered(_) if node.follows(cx, self.primary()) => {
                (Progress::Syncing, "+slave-reconf-inprog")
            }
            Progress::Ordered(ms) if cx.since(ms) > cx.me.timing.obeying_ms => {
                (Progress::Skipped, "-slave-reconf-sent-timeout")
            }
            Progress::Syncing if node.replica.is_linked => (Progress::Done, "+slave-reconf-done"),
            _ => return,
        };
        self.nodes[at].progress = progress;
        self.emit(cx, Info, event, Who::Node(at), "");
    }

    /// Gives a node a primary, or makes it one, for good. Its clients are dropped, so that they ask
    /// a sentinel where to go.
    pub fn order(&mut self, cx: &mut Context, at: usize, primary: Option<Address>) {
        let [host, port] = match primary {
            Some(address) => [cx.me.shown(&address), address.port.to_string()],
            None => ["NO".into(), "ONE".into()],
        };
        let transaction: [&[&str]; 6] = [
            &["MULTI"],
            // Not REPLICAOF: users' ACL rules and renames are written for this name.
            &["SLAVEOF", &host, &port],
            &["CONFIG", "REWRITE"],
            &["CLIENT", "KILL", "TYPE", "normal"],
            &["CLIENT", "KILL", "TYPE", "pubsub"],
            &["EXEC"],
        ];
        for words in transaction {
            cx.send(self.nodes[at].member.contact, Request::Order, words);
        }
        self.nodes[at].steady_ms = cx.now_ms;
        self.ask_for_info(cx, at);
    }
}
