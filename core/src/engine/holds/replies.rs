//! Replies that wait for storage or for replicas.
//!
//! A *hold* marks the place in a client's output of a reply that depends on effects up to some
//! offset. The host sees the output only as far as the first hold, which goes when the log has
//! secured its offset. The client runs on meanwhile, so a pipeline shares one append and one sync.
//! Reads are held too, so that nobody is shown a write that a crash could still take back.
//!
//! When the log fails, the commands behind the held replies have run, and an error would say that
//! they had not. So the true replies go, except that under `appendfsync always` a write's stays until
//! a log has it.
//!
//! Under `min-replicas-to-ack` the hold of a write also waits for replicas. That goes for one that
//! changed nothing too: it may be the retry of a write that no replica has yet.
//!
//! A *wait* stops the client, in a command whose reply is not known yet.

use std::collections::VecDeque;
use std::mem;

use crate::commands::{Error, Outcome};
use crate::engine::{ClientId, Engine};
use crate::resp::Mark;

pub const NO_LOG: Error =
    Error::fixed("ERR WAITAOF cannot be used when numlocal is set but appendonly is disabled.");

const UNREPLICATED: Error = Error::fixed(
    "NOREPLICAS Not enough replicas acknowledged the write. It may or may not survive a failover.",
);

struct Hold {
    /// In the log.
    offset: u64,
    replication: Option<Replication>,
    /// Among all the bytes that the client has ever been given.
    start: u64,
    /// The length of the reply if it acknowledges a write, or else zero.
    acknowledgement_len: usize,
}

#[derive(Clone, Copy)]
struct Replication {
    /// In the stream. `None` once that stream has ended, so that only the deadline is left.
    offset: Option<u64>,
    deadline_ms: u64,
}

/// WAIT or WAITAOF.
#[derive(Clone, Copy, PartialEq)]
pub struct Sync {
    pub log_offset: u64,
    pub stream_offset: u64,
    /// WAITAOF's `numlocal`.
    pub needs_log: Option<bool>,
    pub replicas: usize,
    pub deadline_ms: Option<u64>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Wait {
    /// For the end of the save with this number, or a later one.
    Save {
        number: u64,
    },
    /// The same, after a FLUSHALL whose reply is written and held.
    Flush {
        number: u64,
    },
    Reload,
    Shutdown,
    Sync(Sync),
    /// See [`Engine::suspend`].
    Part {
        is_silent: bool,
    },
}

/// What one client waits for.
#[derive(Default)]
pub struct Pending {
    holds: VecDeque<Hold>,
    wait: Option<Wait>,
    /// How many bytes of output the host has taken.
    pub delivered: u64,
    /// When a push to it was last noted.
    pub push_round: u64,
    /// Its input ended during a wait. It closes once it has run the rest.
    has_ended: bool,
}

impl Pending {
    /// Frees the room that a deep pipeline has left.
    pub fn release_spare(&mut self) {
        self.holds.shrink_to_fit();
    }

    #[inline]
    pub fn is_waiting(&self) -> bool {
        self.wait.is_some()
    }

    #[inline]
    pub fn is_blocked(&self) -> bool {
        matches!(self.wait, Some(Wait::Sync(_)))
    }

    #[inline]
    pub fn is_owed_reply(&self) -> bool {
        !self.holds.is_empty() || self.is_waiting()
    }

    /// How many of the client's `len` bytes of output may leave.
    #[inline]
    pub fn released(&self, len: usize) -> usize {
        self.holds.front().map_or(len, |hold| (hold.start - self.delivered) as usize)
    }

    /// Says that the client's input has ended. True if it must stay open to finish a wait.
    pub fn postpones_close(&mut self) -> bool {
        self.has_ended = self.is_waiting() && !self.is_blocked();
        self.has_ended
    }

    pub fn begin_waiting(&mut self, wait: Wait) {
        self.wait = Some(wait);
    }

    pub fn stop_waiting(&mut self) -> Option<Wait> {
        self.wait.take()
    }

    /// Of the oldest write that waits for replicas.
    fn replication_deadline_ms(&self) -> Option<u64> {
        self.holds.iter().find_map(|hold| hold.replication).map(|oldest| oldest.deadline_ms)
    }
}

impl Engine {
    /// Holds the reply that begins at `start`, if the log or the replicas are behind.
    pub(crate) fn hold_reply(&mut self, id: ClientId, start: Mark) {
        let wait = self.holds.next_wait.take();
        if let Some(wait) = wait {
            self.wait(id, wait);
            self.refresh_gates();
        }
        let is_write = mem::take(&mut self.holds.has_run_write);
        let replication = is_write.then(|| self.replication_to_await()).flatten();
        let (client, offset) = (&self.clients[id], self.offset_to_await(id));
        let len = client.reply.len_since(start);
        if len > 0 && (offset.is_some() || wait.is_some() || replication.is_some()) {
            let (offset, start) = (offset.unwrap_or(0), client.output_end() - len as u64);
            let acknowledgement_len = if is_write { len } else { 0 };
            self.add_hold(id, Hold { offset, replication, start, acknowledgement_len });
        }
    }

    /// Holds a client's output from `start` on, if the log is behind.
    pub(crate) fn hold_push(&mut self, id: ClientId, start: u64) {
        if let Some(offset) = self.offset_to_await(id) {
            self.add_hold(id, Hold { offset, replication: None, start, acknowledgement_len: 0 });
        }
    }

    /// The end of the effects, unless the log has secured it or the client waits for it already.
    #[inline]
    fn offset_to_await(&self, id: ClientId) -> Option<u64> {
        let (offset, last) = (self.effects_offset(), self.clients[id].pending.holds.back());
        let is_new = self.has_unsecured_effects() && last.is_none_or(|last| last.offset < offset);
        is_new.then_some(offset)
    }

    #[inline]
    fn add_hold(&mut self, id: ClientId, hold: Hold) {
        let holds = &mut self.clients[id].pending.holds;
        if holds.is_empty() {
            self.holds.holders.push(id);
        }
        holds.push_back(hold);
    }

    /// Whether the reply to a read would be held back, since it may show what a crash would lose.
    #[inline]
    pub(crate) fn has_unsecured_effects(&self) -> bool {
        self.stored.holds_output && self.effects_offset() > self.stored.secured
    }

    #[inline]
    fn replication_to_await(&mut self) -> Option<Replication> {
        let offset = self.stream_offset();
        if self.holds.replicas.have(self.required_acks(), offset) {
            return None;
        }
        (self.holds.replicas.are_awaited, self.holds.holds_for_replicas) = (true, true);
        let deadline_ms = self.now.monotonic_ms() + self.config.replication.ack_timeout_ms;
        Some(Replication { offset: Some(offset), deadline_ms })
    }

    /// Lets the replies go whose effects the log has secured, and enough replicas have.
    pub(crate) fn release_replies(&mut self) {
        let (required, replicas) = (self.required_acks(), &self.holds.replicas);
        let is_replicated = |hold: &Hold| {
            let is_met = |offset| replicas.have(required, offset);
            hold.replication.is_none_or(|wanted| wanted.offset.is_some_and(is_met))
        };
        let mut holds_for_replicas = false;
        self.holds.holders.retain(|&id| {
            let Some(client) = self.clients.get_mut(id) else { return false };
            let holds = &mut client.pending.holds;
            if self.holds.holds_for_replicas {
                let replicated = holds.iter_mut().take_while(|hold| is_replicated(hold));
                let count = replicated.map(|hold| hold.replication = None).count();
                holds_for_replicas |= count < holds.len();
            }
            let kept = usize::from(matches!(client.pending.wait, Some(Wait::Flush { .. })));
            let is_free = |hold: &&Hold| {
                hold.replication.is_none()
                    && !self.stored.keeps_back(hold.offset, hold.acknowledgement_len > 0)
            };
            let free = holds.iter().take_while(is_free).count();
            let free = free.min(holds.len().saturating_sub(kept));
            holds.drain(..free);
            if free > 0 {
                client.announce_output(&mut self.events);
            }
            !client.pending.holds.is_empty()
        });
        self.holds.holds_for_replicas = holds_for_replicas;
    }

    /// Closes each client with a reply that is still held. Its command has run, yet may not last, so
    /// neither that reply nor an error would be true.
    pub(crate) fn abandon_held_replies(&mut self) {
        self.release_replies();
        for id in mem::take(&mut self.holds.holders) {
            let Some(client) = self.clients.get_mut(id) else { continue };
            if let Some(first) = mem::take(&mut client.pending.holds).front() {
                client.withdraw_output(first.start);
                self.close(id);
            }
        }
    }

    /// Puts an error in place of each of a client's acknowledgements that waits for replicas.
    fn refuse_unreplicated_writes(&mut self, id: ClientId) {
        let Some(client) = self.clients.get_mut(id) else { return };
        let spans = client.reply.spans(0..client.reply.pending_len());
        let (output, mut copied) = (spans.map(|span| span.bytes).collect::<Vec<_>>().concat(), 0);
        client.reply.consume(output.len());
        for hold in &mut client.pending.holds {
            let start = (hold.start - client.pending.delivered) as usize;
            client.reply.raw(&output[copied..start]);
            (copied, hold.start) =
                (start, client.pending.delivered + client.reply.pending_len() as u64);
            if hold.acknowledgement_len > 0 && hold.replication.is_some() {
                client.reply.error(UNREPLICATED.text());
                self.stats.count_error(UNREPLICATED.text());
                // They count bytes of the output as it was.
                client.receipts = Default::default();
                copied += mem::take(&mut hold.acknowledgement_len);
                hold.replication = None;
            }
        }
        client.reply.raw(&output[copied..]);
    }

    /// Has every write that waits for replicas refused in the next turn. It cannot be now, since
    /// the running command may have a place in its client's output.
    #[cfg(feature = "links")]
    pub(crate) fn doom_unreplicated_writes(&mut self) {
        for &id in &self.holds.holders {
            let holds = self.clients.get_mut(id).into_iter().flat_map(|it| &mut it.pending.holds);
            for replication in holds.filter_map(|hold| hold.replication.as_mut()) {
                *replication = Replication { offset: None, deadline_ms: 0 };
            }
        }
    }

    /// The holders with a write that waits for replicas, and when the first of those times out.
    fn replication_deadlines(&self) -> impl Iterator<Item = (ClientId, u64)> {
        let holders = self.holds.holders.iter();
        let holders = holders.take_while(|_| self.holds.holds_for_replicas);
        holders
            .filter_map(|&id| Some((id, self.clients.get(id)?.pending.replication_deadline_ms()?)))
    }

    /// Acts on what replicas have acknowledged, and on what they have not in time. A timeout takes
    /// the client's later writes with it, so that a pipeline is rewritten once.
    pub(crate) fn settle_replicated_writes(&mut self) {
        if mem::take(&mut self.holds.replicas.have_news) {
            self.release_replies();
        }
        let late = self.replication_deadlines().filter(|&(_, ms)| ms <= self.now.monotonic_ms());
        let late: Vec<_> = late.collect();
        for &(id, _) in &late {
            self.refuse_unreplicated_writes(id);
        }
        if !late.is_empty() {
            self.release_replies();
        }
    }

    pub(crate) fn wait(&mut self, id: ClientId, wait: Wait) {
        self.clients[id].pending.begin_waiting(wait);
        self.holds.waiters.push(id);
    }

    fn waits(&self) -> impl Iterator<Item = (ClientId, Wait)> {
        let waiters = self.holds.waiters.iter();
        waiters.filter_map(|&id| Some((id, self.clients.get(id)?.pending.wait?)))
    }

    /// Ends each wait that `verdict` has one for. [`Engine::resume_waiters`] must follow.
    pub(crate) fn end_waits(
        &mut self,
        verdict: impl Fn(&Self, ClientId, &Wait) -> Option<Outcome>,
    ) {
        let (waits, mut waiters): (Vec<_>, _) = (self.waits().collect(), Vec::new());
        for (id, wait) in waits {
            match verdict(self, id, &wait) {
                Some(outcome) => self.end_wait(id, wait, outcome),
                None => waiters.push(id),
            }
        }
        self.holds.waiters = waiters;
        self.release_replies();
    }

    fn end_wait(&mut self, id: ClientId, wait: Wait, outcome: Outcome) {
        self.clients[id].pending.wait = None;
        self.blocked.woken.push_back(id);
        match (wait, outcome) {
            (_, Err(error)) => self.reply_error(id, error.text()),
            (Wait::Sync(sync), Ok(())) => self.reply_synced(id, &sync),
            (Wait::Save { .. } | Wait::Reload, Ok(())) => self.clients[id].reply.ok(),
            (Wait::Flush { .. } | Wait::Part { .. }, Ok(())) => {}
            (Wait::Shutdown, Ok(())) => self.close(id),
        }
    }

    /// Has the clients whose waits have ended go on with their pipelines.
    pub(crate) fn resume_waiters(&mut self) {
        let woken = self.blocked.woken.clone();
        self.resume_woken_clients();
        for id in woken {
            if self.clients.get(id).is_some_and(|client| client.pending.has_ended) {
                self.handle_end_of_input(id);
            }
        }
        self.stats.stop_timing(&self.host);
    }

    fn is_synced(&self, offset: u64) -> bool {
        self.stored.synced >= Some(offset)
    }

    fn replicas_with(&self, sync: &Sync) -> usize {
        self.holds.replicas.count_at(sync.stream_offset, sync.needs_log.is_some())
    }

    pub(crate) fn is_met(&self, sync: &Sync) -> bool {
        (sync.needs_log != Some(true) || self.is_synced(sync.log_offset))
            && self.replicas_with(sync) >= sync.replicas
    }

    pub(crate) fn reply_synced(&mut self, id: ClientId, sync: &Sync) {
        let (is_synced, replicas) = (self.is_synced(sync.log_offset), self.replicas_with(sync));
        let reply = &mut self.clients[id].reply;
        if sync.needs_log.is_some() {
            reply.array(2);
            reply.flag(is_synced);
        }
        reply.count(replicas);
    }

    /// Ends each WAIT or WAITAOF that is satisfied, has timed out or has lost its log.
    pub(crate) fn end_sync_waits(&mut self) {
        if self.holds.waiters.is_empty() {
            return;
        }
        self.end_waits(|engine, _, wait| {
            let Wait::Sync(sync) = wait else { return None };
            if sync.needs_log == Some(true) && engine.config.storage.logs != Some(true) {
                return Some(Err(NO_LOG));
            }
            let is_late = sync.deadline_ms.is_some_and(|ms| ms <= engine.now.monotonic_ms());
            (is_late || engine.is_met(sync)).then_some(Ok(()))
        });
    }

    pub(crate) fn wait_deadline_ms(&self) -> Option<u64> {
        if self.holds.replicas.have_news {
            return Some(0);
        }
        let deadline = |(_, wait)| match wait {
            Wait::Sync(sync) => sync.deadline_ms,
            _ => None,
        };
        let holds = self.replication_deadlines().map(|(_, ms)| ms);
        self.waits().filter_map(deadline).chain(holds).min()
    }

    pub(crate) fn move_sync_wait(&mut self, from: ClientId, to: ClientId) {
        if let Some(wait) =
            self.clients[from].pending.wait.take_if(|it| matches!(it, Wait::Sync(_)))
        {
            self.holds.waiters.retain(|&waiter| waiter != from);
            self.wait(to, wait);
        }
    }

    /// Ends a WAIT or WAITAOF as its timeout would, or with an error. False if the client is in none.
    pub(crate) fn abandon_sync_wait(&mut self, id: ClientId, error: Option<Error>) -> bool {
        let Some(wait @ Wait::Sync(_)) = self.clients[id].pending.wait else { return false };
        self.holds.waiters.retain(|&waiter| waiter != id);
        self.end_wait(id, wait, error.map_or(Ok(()), Err));
        true
    }
}
