//! Choosing the one sentinel that may replace a primary in an epoch.
//!
//! A sentinel votes once in each epoch of a group, for the first that asks, and a leader needs a
//! majority. A vote counts, and is told to others, only once it is in the file.

use log::Level::Warn;

use super::Context;
use super::contact::{ContactId, Request};
use super::failover::{Failover, Stage};
use super::group::{Group, THE_PRIMARY};
use crate::config::sentinel::MAX_EPOCH;
use crate::resp::Reply;

pub struct Vote {
    pub epoch: u64,
    /// The file has only the epoch, so after a restart nobody can claim the vote.
    pub leader: Option<String>,
    pub is_saved: bool,
}

/// A peer's last answer about the primary.
pub struct Opinion {
    pub given_ms: u64,
    pub is_down: bool,
    pub vote: Option<(String, u64)>,
}

pub enum Tally {
    Open,
    Won,
    /// The votes are so divided that nobody can win.
    Split,
}

impl Vote {
    pub fn forgotten(epoch: u64) -> Self {
        Self { epoch, leader: None, is_saved: true }
    }

    /// For whom it is, if that may be told.
    pub fn public(&self) -> Option<&str> {
        self.leader.as_deref().filter(|_| self.is_saved)
    }
}

impl Group {
    pub fn learn_epoch(&self, cx: &mut Context, epoch: u64) {
        if epoch > cx.me.epoch {
            cx.me.epoch = epoch;
            cx.note_change();
            self.announce(cx, Warn, "+new-epoch", &epoch.to_string());
        }
    }

    /// Votes for `candidate`, unless the epoch is over or it has voted in it.
    pub fn consider_vote(&mut self, cx: &mut Context, candidate: &str, epoch: u64) {
        self.learn_epoch(cx, epoch);
        if epoch < cx.me.epoch || epoch <= self.vote.epoch {
            return;
        }
        self.vote = Vote { epoch, leader: Some(candidate.into()), is_saved: false };
        cx.note_change();
        self.announce(cx, Warn, "+vote-for-leader", &format!("{candidate} {epoch}"));
        // Whoever wins has this long before another tries.
        self.hesitate(cx, 2 * self.rules.failover_timeout_ms);
    }

    /// Puts off standing for `ms` and a random time more, so that one sentinel is ahead of the rest.
    pub fn hesitate(&mut self, cx: &mut Context, ms: u64) {
        let spread_ms = if ms == 0 { cx.me.timing.ask_ms / 4 } else { cx.me.timing.ask_ms };
        let until_ms = cx.now_ms + ms + cx.engine.rng.u64(..=spread_ms);
        self.stands_from_ms = self.stands_from_ms.max(until_ms);
    }

    pub fn consider_standing(&mut self, cx: &mut Context) {
        if self.agreed_down_ms.is_some()
            && self.failover.is_none()
            && self.stands_from_ms <= cx.now_ms
            && cx.me.epoch < MAX_EPOCH
        {
            self.stand(cx, false);
        }
    }

    /// Opens an epoch. A forced failover needs no vote but this sentinel's own.
    pub fn stand(&mut self, cx: &mut Context, is_forced: bool) {
        let epoch = cx.me.epoch + 1;
        self.learn_epoch(cx, epoch);
        self.emit(cx, Warn, "+try-failover", THE_PRIMARY, "");
        self.failover =
            Some(Failover { epoch, is_forced, stage: Stage::Electing, stage_ms: cx.now_ms });
        self.canvass(cx);
    }

    /// Stands in the current epoch. That moves on when another group has an election, and peers then
    /// refuse to vote in the earlier one.
    pub fn canvass(&mut self, cx: &mut Context) {
        self.failover.iter_mut().for_each(|failover| failover.epoch = cx.me.epoch);
        let id = cx.me.id.clone();
        self.consider_vote(cx, &id, cx.me.epoch);
        self.peers.iter_mut().for_each(|peer| peer.asked_ms = None);
    }

    pub fn forget_opinions(&mut self) {
        self.peers.iter_mut().for_each(|peer| (peer.opinion, peer.asked_ms) = (None, None));
    }

    /// Asks the peers whether they too find the primary down, and as a candidate for their votes.
    pub fn consult_peers(&mut self, cx: &mut Context) {
        if self.primary().member.down_ms.is_none() || cx.is_tilted() {
            return;
        }
        let standing = self.failover.as_ref().filter(|it| it.stage == Stage::Electing);
        let (epoch, candidate) = match standing.filter(|it| it.epoch == self.vote.epoch) {
            Some(failover) if self.vote.is_saved => (failover.epoch, cx.me.id.clone()),
            _ => (cx.me.epoch, "*".into()),
        };
        let primary = &self.primary().member;
        let (host, about) = (cx.me.shown(&primary.address), primary.contact);
        let (port, epoch) = (primary.address.port.to_string(), epoch.to_string());
        let command = self.rules.renames.get("SENTINEL").map_or("SENTINEL", String::as_str);
        let words = [command, "is-master-down-by-addr", &host, &port, &epoch, &candidate];
        for peer in &mut self.peers {
            let contact = peer.member.contact;
            if cx.is_due(peer.asked_ms, cx.me.timing.ask_ms) && cx.me.contacts[contact].has_room() {
                peer.asked_ms = Some(cx.now_ms);
                cx.send(contact, Request::Opinion { group: self.name.clone(), about }, &words);
            }
        }
    }

    pub fn take_opinion(
        &mut self,
        cx: &mut Context,
        from: ContactId,
        about: ContactId,
        reply: &Reply,
    ) {
        let Reply::Array(parts) = reply else { return };
        let [Reply::Integer(is_down), Reply::Bulk(leader), Reply::Integer(epoch)] = &parts[..]
        else {
            return;
        };
        let is_current = about == self.primary().member.contact;
        let peer = self.peers.iter_mut().find(|peer| peer.member.contact == from);
        let Some(peer) = peer.filter(|_| is_current) else { return };
        let earlier = peer.opinion.take().and_then(|opinion| opinion.vote);
        let told = (leader != b"*").then(|| String::from_utf8_lossy(leader).into_owned());
        let vote = told.zip(u64::try_from(*epoch).ok());
        if let Some((leader, epoch)) = vote.as_ref().filter(|_| vote != earlier) {
            log::info!("{} voted for {leader:.40} {epoch}", peer.id);
        }
        let (given_ms, is_down, vote) = (cx.now_ms, *is_down == 1, vote.or(earlier));
        peer.opinion = Some(Opinion { given_ms, is_down, vote });
        cx.hurry();
    }

    /// For an epoch in which it has voted for itself.
    pub fn tally(&self, cx: &Context, epoch: u64) -> Tally {
        let votes = self.peers.iter().filter_map(|peer| peer.opinion.as_ref()?.vote.as_ref());
        let votes = votes.filter(|vote| vote.1 == epoch).map(|vote| &*vote.0);
        let mut votes: Vec<_> = votes.chain([&*cx.me.id]).collect();
        votes.sort_unstable();
        let own = votes.iter().filter(|leader| **leader == cx.me.id).count();
        let most = votes.chunk_by(PartialEq::eq).map(<[_]>::len).max().unwrap_or(0);
        let unknown = self.peers.len() + 1 - votes.len();
        if own >= self.majority().max(self.rules.quorum) {
            Tally::Won
        } else if most + unknown < self.majority() {
            Tally::Split
        } else {
            Tally::Open
        }
    }
}
