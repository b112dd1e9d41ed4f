//! Holding back requests for a time: all of them, or those that may write.
//!
//! A request that is held back stays with its client, which takes no more. When a pause ends the
//! clients are woken in order of arrival, and each request starts again from its checks.

use std::collections::BTreeMap;

use super::gate::Demands;
use super::{ClientId, Engine};
use crate::commands::{Args, Error, Outcome, OwnedArgs};

/// Who has asked for a pause. Each has one of its own, which the others cannot end.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Cause {
    Client,
    /// The folder has been opened for a look, and is not ready for writes.
    Look,
    #[cfg(feature = "links")]
    Failover,
    /// CLUSTER FAILOVER.
    #[cfg(feature = "links")]
    Handover,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Scope {
    /// Commands that may write, and with them expiry and eviction.
    Writes,
    All,
}

#[derive(Default)]
pub struct Pauses {
    /// Each with its end, on the monotonic clock.
    by_cause: BTreeMap<Cause, (Scope, u64)>,
    /// The widest among them.
    pub scope: Option<Scope>,
    /// In order of arrival. Some may have left since.
    waiting: Vec<ClientId>,
}

impl Pauses {
    pub fn has_postponed(&self) -> bool {
        !self.waiting.is_empty()
    }

    pub fn next_deadline_us(&self) -> Option<u64> {
        self.by_cause.values().map(|(_, until_us)| *until_us).filter(|&us| us < u64::MAX).min()
    }
}

impl Engine {
    /// A pause that is in force for the same cause gets neither shorter nor narrower. One until
    /// `u64::MAX` has no end of its own.
    pub(crate) fn pause(&mut self, cause: Cause, scope: Scope, until_us: u64) {
        let pause = self.pauses.by_cause.entry(cause).or_insert((scope, until_us));
        *pause = (scope.max(pause.0), until_us.max(pause.1));
        self.apply_pauses();
    }

    pub(crate) fn unpause(&mut self, cause: Cause) {
        self.pauses.by_cause.remove(&cause);
        self.apply_pauses();
    }

    #[cfg(feature = "links")]
    pub(crate) fn is_paused(&self) -> bool {
        self.pauses.scope.is_some()
    }

    pub(crate) fn end_due_pauses(&mut self) {
        if self.pauses.scope.is_some() {
            self.pauses.by_cause.retain(|_, (_, until_us)| *until_us > self.now.monotonic_us());
            self.apply_pauses();
        }
    }

    fn apply_pauses(&mut self) {
        let scope = self.pauses.by_cause.values().map(|(scope, _)| *scope).max();
        self.keyspace.is_paused = scope.is_some();
        if scope < std::mem::replace(&mut self.pauses.scope, scope) {
            self.wake_postponed();
        }
        self.refresh_gates();
    }

    /// Has each request that is held back start again from its checks.
    pub(crate) fn wake_postponed(&mut self) {
        self.blocked.woken.extend(self.pauses.waiting.drain(..));
    }

    /// Has a request wait, if the pause in force covers it.
    pub(crate) fn admit_in_pause(&mut self, demands: Demands) -> Outcome {
        // The transaction that asked for the pause, which was let off, has ended.
        self.keyspace.is_paused = true;
        let is_covered =
            self.pauses.scope == Some(Scope::All) || demands.contains(Demands::REPLICATES);
        if is_covered { Err(Error::LATER) } else { Ok(()) }
    }

    #[cold]
    pub(crate) fn postpone(&mut self, id: ClientId, args: Args) {
        self.clients[id].postponed = Some(Box::new(OwnedArgs::new(args)));
        let waiting = &mut self.pauses.waiting;
        if waiting.len() == waiting.capacity() {
            waiting.retain(|&id| self.clients.get(id).is_some());
        }
        waiting.push(id);
        self.stats.stop_timing(&self.host);
    }

    #[inline]
    pub(crate) fn run_postponed(&mut self, id: ClientId) {
        if let Some(request) = self.clients[id].postponed.take() {
            let args = request.slices();
            self.execute(id, self.table.resolve(&args), &args);
        }
    }

    pub(super) fn move_postponed(&mut self, from: ClientId, to: ClientId) {
        self.clients[to].postponed = self.clients[from].postponed.take();
        self.pauses.waiting.iter_mut().filter(|id| **id == from).for_each(|id| *id = to);
    }

    /// Refuses the request that a client has waiting, if it has one, for a host that cannot wait.
    pub(crate) fn refuse_postponed(&mut self, id: ClientId) -> bool {
        let Some(request) = self.clients[id].postponed.take() else { return false };
        let error = Error::fixed("UNBLOCKED the server is paused");
        self.reject(id, self.table.resolve(&request.slices()), &error);
        self.pauses.waiting.retain(|&other| other != id);
        self.blocked.woken.push_back(id);
        true
    }
}
