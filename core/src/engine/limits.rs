//! Closing clients that leave too much output unread, take too much memory, or are idle too long.
//!
//! Only remote clients are subject to these, except that a subscriber on an embedded database's
//! private socket has the limit on its output. Replication watches its own links.

use std::collections::BTreeSet;

use super::client::Client;
use super::congestion::Congestion;
use super::memory::Spare;
use super::timers::earlier;
use super::{ClientId, Engine, Now};
use crate::config::Config;
use crate::config::clients::OutputLimit;
use crate::types::sorting::Sorting;

/// A buffer doubles as it grows, and none can have half of the address space.
const MAX_BUFFER_BYTES: usize = usize::MAX / 4;

/// Clients are searched for idle ones no more often than this.
const IDLE_SEARCH_REST_US: u64 = 250_000;
/// After summing the memory of this many clients, the engine lets a millisecond go by.
const CLIENTS_PER_REST_MS: usize = 500;

pub struct Limits {
    /// When each client that is over its soft limit will have been so for too long.
    soft_deadlines: BTreeSet<(u64, ClientId)>,
    /// No client that can time out has been idle since before this. `u64::MAX` if there is none.
    idle_since_us: u64,
    next_idle_search_us: u64,
    next_census_us: u64,
    /// A turn has gone by since the last census, so the clients may have grown.
    is_census_owed: bool,
    pub congestion: Congestion,
    pub spare: Spare,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            soft_deadlines: BTreeSet::new(),
            idle_since_us: u64::MAX,
            next_idle_search_us: 0,
            next_census_us: 0,
            is_census_owed: false,
            congestion: Congestion::default(),
            spare: Spare::default(),
        }
    }
}

impl Limits {
    /// Says that a client has connected, sent or received.
    #[inline]
    pub fn note_activity(&mut self, client: &mut Client, now: Now) {
        client.last_active = now;
        self.idle_since_us = self.idle_since_us.min(now.monotonic_us());
    }

    fn idle_deadline_us(&self, config: &Config) -> Option<u64> {
        let timeout_us = Some(config.clients.timeout_seconds * 1_000_000).filter(|&us| us > 0)?;
        Some(self.idle_since_us.checked_add(timeout_us)?.max(self.next_idle_search_us))
    }
}

impl Client {
    /// Whether it is sent things that it has not asked for one by one.
    #[inline]
    fn listens(&self) -> bool {
        self.subscriptions.is_active() || self.is_monitor
    }

    #[inline]
    pub fn has_limits(&self) -> bool {
        self.peer.is_remote() && self.link.is_none()
    }

    /// Whether its reader may be another process, which can stall while the host runs on.
    fn has_socket(&self) -> bool {
        (self.peer.is_remote() || self.peer.descriptor >= 0) && self.link.is_none()
    }

    #[inline]
    pub fn output_limit<'a>(&self, config: &'a Config) -> &'a OutputLimit {
        match &config.clients.output_limits {
            limits if self.listens() && self.has_socket() => &limits.pubsub,
            limits if self.has_limits() => &limits.normal,
            _ if usize::BITS < 64 && !self.runs_scripts() => {
                &OutputLimit { hard: MAX_BUFFER_BYTES, ..OutputLimit::NONE }
            }
            _ => &OutputLimit::NONE,
        }
    }

    /// The hard limit, which with 32 bits of addresses even a client with no limits has.
    #[inline]
    pub fn reply_limit(&self, config: &Config) -> usize {
        let hard = self.output_limit(config).hard;
        if usize::BITS < 64 && !self.runs_scripts() { hard.min(MAX_BUFFER_BYTES) } else { hard }
    }

    /// Whether [`Engine::limit_output`] has anything to do.
    #[inline]
    pub fn may_be_over_limit(&self, config: &Config) -> bool {
        self.reply.pending_len() >= config.clients.output_limits.lowest
            || self.reply.has_overflowed()
            || self.soft_deadline_us.is_some()
    }

    fn can_time_out(&self) -> bool {
        let is_unoccupied = self.takes_requests() || self.is_congested;
        self.has_limits() && (self.is_closing || is_unoccupied && !self.listens() && !self.is_guest)
    }
}

impl Engine {
    /// To be called when a client's output has grown or shrunk, but not in the middle of a reply.
    #[inline]
    pub(crate) fn limit_output(&mut self, id: ClientId) {
        if self.clients[id].may_be_over_limit(&self.config) {
            self.judge_output(id);
        }
    }

    #[cold]
    fn judge_output(&mut self, id: ClientId) {
        let (client, now_us) = (&mut self.clients[id], self.now.monotonic_us());
        let (limit, len) = (client.output_limit(&self.config), client.reply.pending_len());
        if len < limit.soft {
            if let Some(deadline) = client.soft_deadline_us.take() {
                self.limits.soft_deadlines.remove(&(deadline, id));
            }
        } else if client.soft_deadline_us.is_none() {
            // Even with no seconds allowed, the host has a moment to send what was just written.
            let allowed_us = limit.soft_seconds.saturating_mul(1_000_000).max(100_000);
            let deadline = *client.soft_deadline_us.insert(now_us.saturating_add(allowed_us));
            self.limits.soft_deadlines.insert((deadline, id));
        }
        let is_overdue = client.soft_deadline_us.is_some_and(|deadline| deadline <= now_us);
        if len >= limit.hard || client.reply.has_overflowed() || is_overdue {
            self.stats.output_overflows += 1;
            log::warn!(
                "Closing client {} at {}: its unread output is over client-output-buffer-limit",
                id.number(),
                client.peer.address
            );
            self.cut_off(id);
        }
        self.hold_back_if_congested(id);
    }

    /// Closes a client without waiting for it to read what it is owed.
    fn cut_off(&mut self, id: ClientId) {
        self.forget_soft_limit(id);
        self.clients[id].discard_output();
        self.close(id);
    }

    pub(crate) fn forget_soft_limit(&mut self, id: ClientId) {
        if let Some(deadline) = self.clients[id].soft_deadline_us.take() {
            self.limits.soft_deadlines.remove(&(deadline, id));
        }
    }

    pub(crate) fn limits_deadline_us(&self) -> Option<u64> {
        let limits = &self.limits;
        if self.next_relieved().is_some() {
            return Some(0);
        }
        let soft = limits.soft_deadlines.first().map(|(deadline, _)| *deadline);
        let census = limits.is_census_owed.then_some(limits.next_census_us);
        let idle = earlier(limits.idle_deadline_us(&self.config), limits.spare.next_round_us());
        earlier(earlier(soft, census), idle)
    }

    pub(crate) fn enforce_time_limits(&mut self) {
        self.resume_relieved_clients();
        let now_us = self.now.monotonic_us();
        while let Some(&(deadline, id)) = self.limits.soft_deadlines.first()
            && deadline <= now_us
        {
            self.judge_output(id);
        }
        if self.limits.idle_deadline_us(&self.config).is_some_and(|deadline| deadline <= now_us) {
            self.close_idle_clients();
        }
        self.take_back_idle_buffers();
        let allowed = self.config.clients.total_memory.bytes(self.config.memory.limit);
        self.limits.is_census_owed = allowed.is_some() && now_us < self.limits.next_census_us;
        if let Some(allowed) = allowed.filter(|_| !self.limits.is_census_owed) {
            let rest_ms = self.clients.len().div_ceil(CLIENTS_PER_REST_MS) as u64;
            self.limits.next_census_us = now_us + rest_ms * 1000;
            self.evict_clients(allowed);
        }
    }

    /// Closes the largest clients, until those that may be closed need no more than `allowed`.
    fn evict_clients(&mut self, allowed: usize) {
        if self.clients.iter().map(Client::heap_bytes).sum::<usize>() <= allowed {
            return;
        }
        self.take_back_buffers(true);
        let evictable = self.clients.iter().filter(|it| it.has_limits() && !it.is_unevictable);
        let staying = evictable.filter(|client| !client.is_gone());
        let mut sizes: Vec<_> = staying.map(|client| (client.needed_bytes(), client.id)).collect();
        let mut total: usize = sizes.iter().map(|(bytes, _)| bytes).sum();
        if total > allowed {
            sizes.sort_seldom_by(Ord::cmp);
        }
        while total > allowed
            && let Some((bytes, id)) = sizes.pop()
        {
            total -= bytes;
            self.stats.evicted_clients += 1;
            log::warn!(
                "Closing client {} at {}, which takes {bytes} bytes: clients are over \
                 maxmemory-clients",
                id.number(),
                self.clients[id].peer.address
            );
            self.cut_off(id);
        }
    }

    fn close_idle_clients(&mut self) {
        let (mut idle, mut idle_since_us) = (Vec::new(), u64::MAX);
        for client in self.clients.iter().filter(|client| client.can_time_out()) {
            if self.now.seconds_since(client.last_active) >= self.config.clients.timeout_seconds {
                idle.push(client.id);
            } else {
                idle_since_us = idle_since_us.min(client.last_active.monotonic_us());
            }
        }
        self.limits.idle_since_us = idle_since_us;
        self.limits.next_idle_search_us = self.now.monotonic_us() + IDLE_SEARCH_REST_US;
        for id in idle {
            log::debug!("Closing client {}, which is idle", id.number());
            self.cut_off(id);
        }
    }
}
