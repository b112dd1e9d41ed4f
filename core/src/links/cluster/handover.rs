//! CLUSTER FAILOVER: a replica takes the place of a primary that has not failed.
//!
//! The primary holds writes back and tells its offset. The replica catches up and stands for
//! election. The writes then run, and are redirected to it. So none is lost.

use super::Cluster;
use super::election::Election;
use super::message::{Body, Header, Kind};
use super::node::NodeId;
use crate::engine::Engine;
use crate::engine::pause::{Cause, Scope};
use crate::links::replication::role;

/// How long a replica tries.
const PATIENCE_MS: u64 = 5000;
/// The primary waits longer, so that it hears of a win at the last moment before it writes again.
const PAUSE_MS: u64 = 2 * PATIENCE_MS;

pub struct Handover {
    stage: Stage,
    end_ms: u64,
}

enum Stage {
    /// On the primary.
    Yielding {
        successor: NodeId,
    },
    /// On the replica, with the primary's last offset once it has told it.
    CatchingUp {
        goal: Option<u64>,
    },
    /// On a replica that does without the primary.
    Forced,
    Standing,
}

impl Cluster {
    fn stage(&self) -> Option<&Stage> {
        self.handover.as_ref().filter(|it| self.now_ms < it.end_ms).map(|it| &it.stage)
    }

    pub(super) fn is_yielding(&self) -> bool {
        matches!(self.stage(), Some(Stage::Yielding { .. }))
    }

    pub(super) fn is_taking_over(&self) -> bool {
        matches!(self.stage(), Some(Stage::Standing))
    }

    pub(super) fn has_caught_up(&self, engine: &Engine) -> bool {
        match self.stage() {
            // While the link is down, this node's offset may be of other data.
            Some(&Stage::CatchingUp { goal: Some(goal) }) => {
                role::link(engine).is_some_and(|link| link.is_up) && goal <= self.my_offset(engine)
            }
            stage => matches!(stage, Some(Stage::Forced)),
        }
    }

    pub(super) fn begin_taking_over(&mut self, engine: &mut Engine, is_forced: bool) {
        let stage = if is_forced { Stage::Forced } else { Stage::CatchingUp { goal: None } };
        self.handover = Some(Handover { stage, end_ms: self.now_ms + PATIENCE_MS });
        if !is_forced {
            let primary = self.topology.me.primary();
            self.broadcast(engine, Kind::PauseRequest, Body::Empty, |node| {
                Some(node.id) == primary
            });
        }
    }

    pub(super) fn end_taking_over(&mut self) {
        self.handover.take_if(|it| !matches!(it.stage, Stage::Yielding { .. }));
    }

    pub(super) fn begin_yielding(&mut self, engine: &mut Engine, successor: NodeId) {
        let (me, node) = (&self.topology.me, &self.topology.peers[&successor]);
        if me.is_primary() && node.primary() == Some(me.id) {
            log::info!("Holding writes back, for node {node} to take over");
            let end_ms = self.now_ms + PAUSE_MS;
            self.handover = Some(Handover { stage: Stage::Yielding { successor }, end_ms });
            engine.pause(Cause::Handover, Scope::Writes, end_ms * 1000);
            self.remind_successor(engine);
        }
    }

    pub(super) fn end_yielding(&mut self, engine: &mut Engine) {
        if self.handover.take_if(|it| matches!(it.stage, Stage::Yielding { .. })).is_some() {
            engine.unpause(Cause::Handover);
        }
    }

    /// Each ping carries the offset, and makes a replica that is Redis look at its own.
    pub(super) fn remind_successor(&mut self, engine: &mut Engine) {
        if let Some(&Stage::Yielding { successor }) = self.stage() {
            self.ping(engine, successor);
        }
    }

    pub(super) fn hear_of_pause(&mut self, header: &Header) {
        if let Some(Handover { stage: Stage::CatchingUp { goal: goal @ None }, .. }) =
            &mut self.handover
            && header.is_paused
            && self.topology.me.primary() == Some(header.sender)
        {
            *goal = Some(header.offset);
        }
    }

    pub(super) fn advance_handover(&mut self, engine: &mut Engine) {
        if self.handover.take_if(|handover| handover.end_ms <= self.now_ms).is_some() {
            log::warn!("The manual failover has timed out");
        } else if self.has_caught_up(engine) {
            self.handover.iter_mut().for_each(|handover| handover.stage = Stage::Standing);
            self.election = Some(Election::at(self.now_ms));
            self.stand_for_election(engine);
        }
    }
}
