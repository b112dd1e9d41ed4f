//! Replies that wait for storage.
//!
//! A *hold* marks the place in a client's output of a reply that depends on effects up to some
//! offset. The host sees the output only as far as the first hold, which goes when the log has
//! secured its offset. The client runs on meanwhile, so a pipeline shares one append and one sync.
//! Reads are held too, so that nobody is shown a write that a crash could still take back.
//!
//! A *wait* stops the client, in a command whose reply is not known yet.

use std::collections::VecDeque;
use std::mem;

use super::LogState;
use crate::commands::spec::READONLY;
use crate::commands::{Error, Outcome};
use crate::engine::{ClientId, Engine};
use crate::resp::Mark;

pub const NO_LOG: Error =
    Error::fixed("ERR WAITAOF cannot be used when numlocal is set but appendonly is disabled.");

struct Hold {
    offset: u64,
    /// Among all the bytes that the client has ever been given.
    start: u64,
    /// The length of the reply if it acknowledges a write, or else zero.
    acknowledgement_len: usize,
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
    /// WAITAOF.
    Sync {
        offset: u64,
        needs_log: bool,
        needs_replicas: bool,
        deadline_ms: Option<u64>,
    },
}

/// What one client waits for.
#[derive(Default)]
pub struct Pending {
    holds: VecDeque<Hold>,
    wait: Option<Wait>,
    /// How many bytes of output the host has taken.
    pub delivered: u64,
    /// Its input ended during a wait. It closes once it has run the rest.
    has_ended: bool,
}

impl Pending {
    #[inline]
    pub fn is_waiting(&self) -> bool {
        self.wait.is_some()
    }

    #[inline]
    pub fn is_blocked(&self) -> bool {
        matches!(self.wait, Some(Wait::Sync { .. }))
    }

    #[inline]
    pub fn is_owed_reply(&self) -> bool {
        !self.holds.is_empty() || self.is_waiting()
    }

    /// The part of the client's `output` that may leave.
    #[inline]
    pub fn released<'a>(&self, output: &'a [u8]) -> &'a [u8] {
        self.holds.front().map_or(output, |hold| &output[..(hold.start - self.delivered) as usize])
    }

    /// Says that the client's input has ended. True if it must stay open to finish a wait.
    pub fn postpones_close(&mut self) -> bool {
        self.has_ended = self.is_waiting() && !self.is_blocked();
        self.has_ended
    }

    pub fn stop_waiting(&mut self) {
        self.wait = None;
    }
}

impl Engine {
    /// Holds the reply that begins at `start`, if the log is behind. When its command began, there
    /// were `earlier_effects` bytes of effects. To be called while `is_holding`.
    pub(in crate::engine) fn hold_reply(
        &mut self,
        id: ClientId,
        start: Mark,
        earlier_effects: usize,
    ) {
        let offset = self.effects_offset();
        let secured = self.durability.log.appender.secured(self.config.storage.sync_policy);
        let awaits_save = mem::take(&mut self.durability.has_flushed_all);
        if awaits_save {
            self.wait(id, Wait::Flush { number: self.durability.saves.begun + 1 });
            self.refresh_gates();
        }
        let offset = if self.durability.is_holding { offset } else { 0 };
        let client = &mut self.clients[id];
        let held = client.pending.holds.back().map_or(secured, |hold| hold.offset);
        let len = client.reply.since(start).len();
        if len == 0 || offset <= held && !awaits_save {
            return;
        }
        let is_write = self.keyspace.effects.pending().len() > earlier_effects
            && client.last_command.is_some_and(|command| command.spec.flags & READONLY == 0);
        if client.pending.holds.is_empty() {
            self.durability.holders.push(id);
        }
        let start = client.pending.delivered + (client.reply.pending().len() - len) as u64;
        let acknowledgement_len = if is_write { len } else { 0 };
        client.pending.holds.push_back(Hold { offset, start, acknowledgement_len });
    }

    /// Lets the replies go whose effects the log has secured.
    pub(super) fn release_replies(&mut self) {
        let secured = self.durability.log.appender.secured(self.config.storage.sync_policy);
        self.durability.holders.retain(|&id| {
            let Some(client) = self.clients.get_mut(id) else { return false };
            let holds = &mut client.pending.holds;
            let kept = usize::from(matches!(client.pending.wait, Some(Wait::Flush { .. })));
            let free = holds.partition_point(|hold| hold.offset <= secured);
            let free = free.min(holds.len().saturating_sub(kept));
            holds.drain(..free);
            if free > 0 {
                client.announce_output(&mut self.events);
            }
            !client.pending.holds.is_empty()
        });
    }

    /// Lets every held reply go, but with `error` in place of each acknowledgement: its write has
    /// been made in memory, and may or may not outlive the process.
    pub(super) fn refuse_held_writes(&mut self, error: &Error) {
        for id in mem::take(&mut self.durability.holders) {
            let Some(client) = self.clients.get_mut(id) else { continue };
            let (output, mut copied) = (client.reply.pending().to_vec(), 0);
            client.reply.consume(output.len());
            for hold in client.pending.holds.drain(..).filter(|hold| hold.acknowledgement_len > 0) {
                let start = (hold.start - client.pending.delivered) as usize;
                client.reply.raw(&output[copied..start]);
                client.reply.error(error.text());
                self.stats.count_error(error.text());
                copied = start + hold.acknowledgement_len;
            }
            client.reply.raw(&output[copied..]);
            client.announce_output(&mut self.events);
        }
    }

    pub(super) fn wait(&mut self, id: ClientId, wait: Wait) {
        self.clients[id].pending.wait = Some(wait);
        self.durability.waiters.push(id);
    }

    fn waits(&self) -> impl Iterator<Item = (ClientId, Wait)> {
        let waiters = self.durability.waiters.iter();
        waiters.filter_map(|&id| Some((id, self.clients.get(id)?.pending.wait?)))
    }

    /// Ends each wait that `verdict` has one for. [`Engine::resume_waiters`] must follow.
    pub(super) fn end_waits(&mut self, verdict: impl Fn(ClientId, &Wait) -> Option<Outcome>) {
        let (waits, mut waiters): (Vec<_>, _) = (self.waits().collect(), Vec::new());
        for (id, wait) in waits {
            match verdict(id, &wait) {
                Some(outcome) => self.end_wait(id, wait, outcome),
                None => waiters.push(id),
            }
        }
        self.durability.waiters = waiters;
        self.release_replies();
    }

    fn end_wait(&mut self, id: ClientId, wait: Wait, outcome: Outcome) {
        self.clients[id].pending.wait = None;
        self.blocked.woken.push_back(id);
        match (wait, outcome) {
            (_, Err(error)) => self.reply_error(id, error.text()),
            (Wait::Sync { offset, .. }, Ok(())) => self.reply_synced(id, offset),
            (Wait::Save { .. } | Wait::Reload, Ok(())) => self.clients[id].reply.ok(),
            (Wait::Flush { .. }, Ok(())) => {}
            (Wait::Shutdown, Ok(())) => self.close(id),
        }
    }

    /// Has the clients whose waits have ended go on with their pipelines.
    pub(super) fn resume_waiters(&mut self) {
        let woken = self.blocked.woken.clone();
        self.resume_woken_clients();
        for id in woken {
            if self.clients.get(id).is_some_and(|client| client.pending.has_ended) {
                self.handle_end_of_input(id);
            }
        }
        self.stats.stop_timing(&self.host);
    }

    pub(super) fn is_synced(&self, offset: u64) -> bool {
        self.durability.log.state == LogState::On && self.durability.log.appender.synced() >= offset
    }

    pub(super) fn reply_synced(&mut self, id: ClientId, offset: u64) {
        let is_synced = self.is_synced(offset);
        let reply = &mut self.clients[id].reply;
        reply.array(2);
        reply.flag(is_synced);
        reply.count(0);
    }

    /// Ends each WAITAOF that is satisfied, has timed out or has lost its log.
    pub(super) fn end_sync_waits(&mut self) {
        if self.durability.waiters.is_empty() {
            return;
        }
        let (now_ms, log) = (self.now.monotonic_ms(), &self.durability.log);
        let synced = (log.state == LogState::On).then(|| log.appender.synced());
        let has_log = self.config.storage.logs == Some(true);
        self.end_waits(|_, wait| {
            let Wait::Sync { offset, needs_log, needs_replicas, deadline_ms } = *wait else {
                return None;
            };
            let is_met = !needs_replicas && synced >= Some(offset);
            let is_over = is_met || deadline_ms.is_some_and(|ms| ms <= now_ms);
            if needs_log && !has_log { Some(Err(NO_LOG)) } else { is_over.then_some(Ok(())) }
        });
    }

    pub(super) fn wait_deadline_ms(&self) -> Option<u64> {
        let deadline = |(_, wait)| match wait {
            Wait::Sync { deadline_ms, .. } => deadline_ms,
            _ => None,
        };
        self.waits().filter_map(deadline).min()
    }

    /// Ends a WAITAOF as its timeout would, or with an error. False if the client is in none.
    pub(in crate::engine) fn abandon_sync_wait(
        &mut self,
        id: ClientId,
        error: Option<Error>,
    ) -> bool {
        let Some(wait @ Wait::Sync { .. }) = self.clients[id].pending.wait else { return false };
        self.durability.waiters.retain(|&waiter| waiter != id);
        self.end_wait(id, wait, error.map_or(Ok(()), Err));
        true
    }
}
