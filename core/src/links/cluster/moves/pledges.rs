//! Handing slots over so that no two shards take writes for them, whatever fails meanwhile.
//!
//! The destination's shard decides. It *pledges* to claim the slots once it has all of the data, and
//! claims them only when its disk and its replicas have that pledge. From then on whoever leads the
//! shard has them.
//!
//! The source's shard is *in doubt* from just before it ends its stream, which its disk and its
//! replicas know by then. Whoever leads it takes no write for the slots until it hears the claim, or
//! the destination answers that there will be none. A timeout is no answer.
//!
//! A source in doubt may get a higher epoch than the claim's, as by a failover. It says on the bus that
//! it is in doubt, so the destination keeps the slots and outbids it.

use super::Attempt;
use super::channel::Channel;
use super::inquiry::Inquiry;
use super::standing::Standing;
use super::task::{self, Brief, Task};
use crate::commands::Args;
use crate::engine::Engine;
use crate::keyspace::slots::SlotSet;
use crate::links::cluster::message::Header;
use crate::links::cluster::node::{Node, NodeId};
use crate::links::cluster::{Cluster, nodes_file};
use crate::resp::Reply;

/// As a rule the claim is heard long before the destination would be asked.
const INQUIRY_PAUSE_MS: u64 = 500;
/// In these states a destination may yet read the end of the stream, or has.
const UNDECIDED: [&str; 5] = [
    task::ACCUMULATING,
    task::READY_TO_STREAM,
    task::STREAMING,
    task::AWAITING_EOF,
    task::TAKEOVER,
];

/// Times are on the monotonic clock.
pub struct Doubt {
    /// Left open, for the end of the stream to arrive.
    main: Option<Channel>,
    inquiry: Option<Inquiry>,
    next_inquiry_ms: u64,
    held_ms: u64,
    pub is_overdue: bool,
}

impl Doubt {
    pub fn new(main: Option<Channel>, held_ms: u64, now_ms: u64) -> Self {
        let next_inquiry_ms = now_ms + INQUIRY_PAUSE_MS;
        Self { main, inquiry: None, next_inquiry_ms, held_ms, is_overdue: false }
    }

    pub fn channels(&mut self) -> [Option<&mut Channel>; 3] {
        [self.main.as_mut(), self.inquiry.as_mut().map(|it| &mut it.channel), None]
    }

    /// Whether the destination has said that it has not taken the slots, and no longer can.
    fn step(&mut self, cluster: &Cluster, engine: &mut Engine, brief: &Brief) -> bool {
        self.is_overdue = self.held_ms + engine.config.cluster.max_hold_ms < cluster.now_ms;
        self.main.iter_mut().for_each(|main| main.input.consume(usize::MAX));
        self.main.take_if(|_| self.is_overdue).into_iter().for_each(|mut it| it.close(engine));
        let Some(inquiry) = &mut self.inquiry else {
            if self.next_inquiry_ms <= cluster.now_ms {
                // In this order, so that it cannot take the slots between the two answers.
                let status: Args = &[b"CLUSTER", b"MIGRATION", b"STATUS", b"ID", brief.id.as_ref()];
                let questions = [status, &[b"CLUSTER", b"NODES"]];
                let ask = |node| Inquiry::begin(cluster, engine, node, &questions).ok();
                self.inquiry = cluster.leader_for(brief.dest).and_then(ask);
            }
            return false;
        };
        let Some(answers) = inquiry.answers(engine).transpose() else { return false };
        let has_declined =
            answers.is_ok_and(|it| cluster.shows_refusal(engine, inquiry.node, &it, &brief.slots));
        inquiry.channel.close(engine);
        (self.inquiry, self.next_inquiry_ms) = (None, cluster.now_ms + INQUIRY_PAUSE_MS);
        has_declined
    }
}

impl Cluster {
    fn shard_of(&self, node: NodeId) -> Option<NodeId> {
        self.topology.get(node).map(|node| node.shard)
    }

    /// The primary that speaks for a node's shard now.
    fn leader_for(&self, node: NodeId) -> Option<NodeId> {
        let shard = self.shard_of(node)?;
        let primaries = self.topology.nodes().filter(|it| it.shard == shard && it.is_primary());
        primaries.max_by_key(|it| it.config_epoch).map(|it| it.id)
    }

    fn shows_refusal(
        &self,
        engine: &mut Engine,
        node: NodeId,
        answers: &[Reply],
        slots: &SlotSet,
    ) -> bool {
        let [Reply::Array(tasks), Reply::Bulk(nodes)] = answers else { return false };
        let is_undecided = |task: &Reply| {
            let state =
                |name: &str| [&b"state"[..], name.as_bytes()].map(|it| Reply::Bulk(it.into()));
            let Reply::Array(fields) = task else { return true };
            fields.chunks(2).any(|field| UNDECIDED.iter().any(|name| *field == state(name)))
        };
        let file = [&nodes[..], b"\nvars currentEpoch 0 lastVoteEpoch 0"].concat();
        let Ok(Some(view)) = nodes_file::parse(&file, false, &mut engine.rng) else { return false };
        let (me, doubted) = (&self.topology.me, slots.intersection(&self.topology.me.slots));
        let mut owners = view.nodes().filter(|it| it.slots.overlaps(&doubted));
        view.me.id == node
            && view.me.is_primary()
            && !tasks.iter().any(is_undecided)
            && owners.all(|owner| self.shard_of(owner.id) == Some(me.shard))
    }

    /// For a node that has started as a primary, or has just become one.
    pub(super) fn adopt_standing(&mut self, engine: &mut Engine) {
        let Some(standing) = self.topology.standing.take() else { return };
        let (brief, is_claim) = (standing.brief.clone(), standing.is_claim());
        let attempt = match standing.is_doubt() {
            true => Attempt::Doubting(Box::new(Doubt::new(None, self.now_ms, self.now_ms))),
            false => Attempt::Pledged,
        };
        let is_pledged = standing.is_pledged;
        self.take_standing(standing);
        if is_claim && self.topology.me.slots.overlaps(&brief.slots) {
            self.await_agreement(&brief);
        } else if !is_pledged || is_claim && engine.stored.synced.is_none() {
            // Without a log, the data that was pledged has gone with the process.
            self.end_standing(task::FAILED);
        } else {
            self.moves.task = Some(Task::new(engine, brief));
            self.moves.replace_attempt(engine, attempt);
        }
    }

    /// The pledged slots that have not gone elsewhere meanwhile.
    pub(in crate::links::cluster) fn slots_to_claim(&self) -> SlotSet {
        let (topology, my_shard) = (&self.topology, Some(self.topology.me.shard));
        let is_ours = |it: &&Standing| it.is_claim() && self.shard_of(it.brief.dest) == my_shard;
        let Some(Standing { brief, .. }) = topology.standing.as_ref().filter(is_ours) else {
            return SlotSet::default();
        };
        let involved = [my_shard, self.shard_of(brief.source)];
        let others = topology.voters().filter(|node| !involved.contains(&Some(node.shard)));
        others.fold(brief.slots.clone(), |slots, other| slots.without(&other.slots))
    }

    /// A primary that may have been replaced takes no new epoch, which would undo that.
    fn may_take_epoch(&self, engine: &Engine) -> bool {
        let now_ms = engine.now.monotonic_ms();
        self.doubt_ends_ms <= now_ms && !self.has_been_away(now_ms)
    }

    pub(super) fn may_claim(&self, engine: &Engine) -> bool {
        self.may_take_epoch(engine) && self.is_word_secure(engine)
    }

    fn outbid(&mut self, engine: &mut Engine) {
        self.moves.is_outbid = false;
        self.topology.me.config_epoch = self.topology.next_epoch();
        self.commit();
        self.announce(engine);
    }

    fn await_agreement(&mut self, brief: &Brief) {
        let involved = [Some(self.topology.me.shard), self.shard_of(brief.source)];
        let nodes = self.topology.peers.values().filter(|it| involved.contains(&Some(it.shard)));
        self.moves.awaited = Some(nodes.map(|node| node.id).collect());
    }

    fn awaited_nodes(&self) -> impl Iterator<Item = &Node> {
        self.moves.awaited.iter().flatten().filter_map(|id| self.topology.peers.get(id))
    }

    pub(super) fn honour_pledge(&mut self, engine: &mut Engine) {
        let Some(standing) = self.topology.standing.as_ref().filter(|it| it.is_pledged) else {
            return;
        };
        let brief = standing.brief.clone();
        match std::mem::take(&mut self.moves.attempt) {
            Attempt::Doubting(mut doubt) => {
                let was_overdue = doubt.is_overdue;
                let has_declined = doubt.step(self, engine, &brief);
                let is_newly_overdue = doubt.is_overdue && !was_overdue;
                self.moves.attempt = Attempt::Doubting(doubt);
                if has_declined {
                    self.fail_attempt(engine, "The destination has not taken the slots");
                } else if is_newly_overdue {
                    self.note_failure(
                        "Write pause timeout during slot handoff: writes to the slots are refused \
                         until the destination says whether it has taken them",
                    );
                }
            }
            Attempt::Pledged if self.may_claim(engine) => self.claim(engine, &brief),
            other => self.moves.attempt = other,
        }
        if self.moves.awaited.is_none() {
            return;
        } else if self.moves.is_outbid && self.may_take_epoch(engine) {
            self.outbid(engine);
        }
        if self.awaited_nodes().next().is_none() {
            self.end_standing(task::COMPLETED);
        }
    }

    fn claim(&mut self, engine: &mut Engine, brief: &Brief) {
        let slots = self.slots_to_claim();
        if slots.is_empty() {
            return self.cancel_move(engine, "slots configuration updated");
        }
        self.topology.assign(&slots, self.topology.me.id);
        self.moves.archive(engine, task::COMPLETED);
        self.await_agreement(brief);
        self.outbid(engine);
    }

    /// Each answer shows whether its sender knows of the claim.
    pub(in crate::links::cluster) fn ping_the_unconvinced(&mut self, engine: &mut Engine) {
        let nodes = self.awaited_nodes().filter(|node| node.contact.asked_ms.is_none());
        let ids: Vec<_> = nodes.map(|node| node.id).collect();
        ids.into_iter().for_each(|id| self.ping(engine, id));
    }

    pub(in crate::links::cluster) fn hear_agreement(&mut self, header: &Header) {
        if let (Some(awaited), Some(standing)) = (&mut self.moves.awaited, &self.topology.standing)
            && header.slots.overlaps(&standing.brief.slots)
                == (header.primary == Some(self.topology.me.id))
        {
            self.moves.is_due |= awaited.remove(&header.sender);
        }
    }

    /// Of the slots that a node would win by its epoch, those that it may. It `is_sure` if it has
    /// itself just said that it is not in doubt.
    pub(in crate::links::cluster) fn defend_claim(
        &mut self,
        claimant: NodeId,
        is_sure: bool,
        won: SlotSet,
    ) -> SlotSet {
        let (head, shard) = (self.topology.head_of(&self.topology.me), self.shard_of(claimant));
        let is_contested = |it: &&Standing| {
            it.is_claim() && shard == self.shard_of(it.brief.source) && shard != Some(head.shard)
        };
        let Some(standing) = self.topology.standing.as_ref().filter(is_contested) else {
            return won;
        };
        let defended = standing.brief.slots.intersection(&head.slots);
        if is_sure || !won.overlaps(&defended) {
            return won;
        }
        self.moves.is_outbid |= self.topology.peers[&claimant].is_in_doubt;
        self.moves.is_due = true;
        won.without(&defended)
    }

    /// Ends a doubt whose slots have left, and a claim whose slots are being given away.
    pub(super) fn end_pledge_if_void(&mut self, engine: &mut Engine) {
        let topology = &self.topology;
        let Some(Standing { brief, .. }) = &topology.standing else { return };
        let head = topology.head_of(&topology.me);
        if self.moves.awaited.is_some() {
            let is_leaving = topology.migrating.keys().any(|&slot| brief.slots.contains(slot));
            if is_leaving || !head.slots.covers(&brief.slots) {
                self.end_standing(task::COMPLETED);
            }
            return;
        } else if brief.direction == task::Direction::Import {
            return;
        }
        let is_outside = |owner: &&Node| {
            owner.shard != topology.me.shard || self.shard_of(brief.dest) == Some(owner.shard)
        };
        let owners = topology.voters().filter(|owner| owner.slots.overlaps(&brief.slots));
        let (new, old): (Vec<_>, Vec<_>) = owners.partition(is_outside);
        let is_binding = self.moves.attempt.is_binding();
        if old.is_empty() && !new.is_empty() {
            if self.moves.task.is_some() {
                self.moves.archive(engine, task::COMPLETED);
            }
            self.end_standing(task::COMPLETED);
        } else if is_binding && (old.is_empty() || topology.get(brief.dest).is_none()) {
            // An operator has deleted the slots, or the destination. The keys are the only copies.
            let reason =
                if old.is_empty() { "slots configuration updated" } else { "node deleted" };
            self.topology.strays = self.topology.strays.without(&brief.slots);
            self.cancel_move(engine, reason);
        }
    }

    /// Whether a move may begin. Only a node that is silent is not waited for to learn of the last.
    pub(super) fn make_way_for_move(&mut self) -> bool {
        if self.moves.awaited.is_some() && !self.awaited_nodes().any(Node::is_sound) {
            self.end_standing(task::COMPLETED);
        }
        self.topology.standing.is_none()
    }
}
