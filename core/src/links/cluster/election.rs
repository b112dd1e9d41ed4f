//! Replacing a primary: a replica's candidacy, and a voter's decision.
//!
//! A candidate takes a new epoch and asks for votes in it. A voter votes once in an epoch, and has
//! that on disk before it says so. So an epoch has at most one winner, whose claim is then the latest.

use std::collections::BTreeSet;

use super::Cluster;
use super::message::{Body, Header, Kind};
use super::node::{Node, NodeId, Role};
use crate::engine::{ClientId, Engine};
use crate::links::replication::role;

/// The delays are those of Redis, whose replicas may be rivals. The first lets the failure reach
/// the voters, and as much again at random keeps candidates of different shards apart.
const DELAY_MS: u64 = 500;
/// For each rival that has more of the primary's writes.
const DELAY_PER_RANK_MS: u64 = 1000;
/// In timeouts: how long a voter gives a candidate before it votes for another of that shard.
const TERM: u64 = 2;
const MIN_TERM_MS: u64 = 2000;

pub struct Election {
    /// When votes are to be asked for, or were.
    start_ms: u64,
    rank: u64,
    /// There once they have been.
    epoch: Option<u64>,
    votes: BTreeSet<NodeId>,
}

impl Election {
    pub fn at(start_ms: u64) -> Self {
        Self { start_ms, rank: 0, epoch: None, votes: BTreeSet::new() }
    }
}

impl Cluster {
    /// The primary that this node may try to replace just now.
    fn vacancy(&self, engine: &Engine) -> Option<&Node> {
        let primary = self.topology.my_primary().filter(|primary| primary.is_voter())?;
        let is_wanted = primary.has_failed() && !self.topology.me.never_stands;
        (self.is_taking_over() || is_wanted && self.has_recent_data(engine)).then_some(primary)
    }

    fn has_recent_data(&self, engine: &Engine) -> bool {
        let factor = engine.config.cluster.validity_factor;
        // Any replica has been cut off for a timeout by the time its primary is known to have failed.
        let allowed_ms = (self.timeout_ms.saturating_mul(factor + 1))
            .saturating_add(engine.config.replication.ping_period_seconds * 1000);
        let age_ms = role::link(engine).and_then(|link| link.age_ms);
        factor == 0 || age_ms.is_some_and(|ms| ms <= allowed_ms)
    }

    pub(super) fn stand_for_election(&mut self, engine: &mut Engine) {
        let Some(primary) = self.vacancy(engine).map(|primary| primary.id) else {
            self.election = None;
            return;
        };
        let term_ms = MIN_TERM_MS.max(TERM * self.timeout_ms);
        if self
            .election
            .as_ref()
            .is_none_or(|it| it.epoch.is_some() && it.start_ms + term_ms < self.now_ms)
        {
            let start_ms = self.now_ms + DELAY_MS + engine.rng.u64(..DELAY_MS);
            self.election = Some(Election::at(start_ms));
            // Its rivals rank themselves by its offset.
            self.tell(engine, |node| node.primary() == Some(primary));
        }
        let offset = self.my_offset(engine);
        let rivals = self.topology.peers.values().filter(|node| node.primary() == Some(primary));
        let ahead = rivals.filter(|it| it.offset > offset && !it.never_stands && !it.has_failed());
        let rank = if self.is_taking_over() { 0 } else { ahead.count() as u64 };
        let Some(election) = self.election.as_mut().filter(|it| it.epoch.is_none()) else { return };
        election.start_ms += rank.saturating_sub(election.rank) * DELAY_PER_RANK_MS;
        election.rank = election.rank.max(rank);
        if election.start_ms <= self.now_ms {
            let epoch = self.topology.next_epoch();
            (election.epoch, election.start_ms) = (Some(epoch), self.now_ms);
            log::info!("Asking for votes in epoch {epoch}, at offset {offset}");
            self.saving.note_change();
            self.saving.promise();
            self.broadcast(engine, Kind::VoteRequest, Body::Empty, |_| true);
        }
    }

    pub(super) fn consider_vote(&mut self, engine: &mut Engine, link: ClientId, request: &Header) {
        if !self.topology.me.is_voter() {
            return;
        }
        let (candidate, epoch) = (&self.topology.peers[&request.sender], request.current_epoch);
        match self.primary_to_replace(candidate, request) {
            Err(reason) => {
                log::info!("No vote for node {candidate} in epoch {epoch}, since {reason}");
                self.correct(engine, link, request);
            }
            Ok(primary) => {
                log::info!("Voting for node {candidate} in epoch {epoch}");
                let own_link =
                    candidate.contact.outbound.filter(|_| self.bus.is_connected(candidate));
                self.topology.last_vote_epoch = epoch;
                if let Some(primary) = self.topology.get_mut(primary) {
                    primary.voted_ms = Some(self.now_ms);
                }
                self.saving.note_change();
                self.saving.promise();
                self.send(engine, own_link.unwrap_or(link), Kind::Vote, Body::Empty);
            }
        }
    }

    /// An error is the reason to refuse the vote.
    fn primary_to_replace(
        &self,
        candidate: &Node,
        request: &Header,
    ) -> Result<NodeId, &'static str> {
        let topology = &self.topology;
        let primary = candidate.primary().and_then(|id| topology.get(id));
        let primary = primary.ok_or("it is no known primary's replica")?;
        let is_recent = |ms: u64| self.now_ms < ms + TERM * self.timeout_ms;
        if request.current_epoch < topology.current_epoch {
            Err("that epoch is over")
        } else if request.current_epoch <= topology.last_vote_epoch {
            Err("this node has voted in it")
        } else if !request.is_forced && !primary.has_failed() {
            Err("its primary has not failed")
        } else if !request.is_forced && primary.voted_ms.is_some_and(is_recent) {
            Err("a replica of that primary has just had one")
        } else if !topology.overruling(&request.slots, request.config_epoch).is_empty() {
            Err("there is a later claim to some of its slots")
        } else {
            Ok(primary.id)
        }
    }

    pub(super) fn count_vote(&mut self, engine: &mut Engine, vote: &Header) {
        let is_valid =
            self.topology.peers[&vote.sender].is_voter() && self.vacancy(engine).is_some();
        let Some(Election { epoch: Some(epoch), votes, .. }) = &mut self.election else { return };
        if is_valid && vote.current_epoch >= *epoch {
            votes.insert(vote.sender);
            if votes.len() >= self.topology.quorum() {
                log::info!("Won the election of epoch {epoch}");
                self.topology.me.config_epoch = self.topology.me.config_epoch.max(*epoch);
                self.take_over(engine);
            }
        }
    }

    /// Takes the primary's slots, under an epoch that the caller has made the latest.
    pub(super) fn take_over(&mut self, engine: &mut Engine) {
        let (pledged, topology) = (self.slots_to_claim(), &mut self.topology);
        let slots =
            topology.head_of(&topology.me).slots.without(&topology.disowned).union(&pledged);
        topology.set_role(topology.me.id, Role::Primary);
        topology.assign(&slots, topology.me.id);
        topology.migrating.retain(|&slot, _| slots.contains(slot));
        topology.importing.retain(|&slot, _| !slots.contains(slot));
        self.election = None;
        self.end_taking_over();
        self.account_for_keys(engine);
        self.commit();
        self.settle(engine);
        self.announce(engine);
    }
}
