//! The one gate that every request passes, wherever it comes from.
//!
//! The engine and each client keep a word of [`Gates`], with a bit for each reason to look closer at
//! a request. While none is raised a request just runs. Otherwise its [`Demands`] are worked out
//! once, and [`Engine::admit`] alone refuses or postpones it.
//!
//! A fast path may stand in for dispatch only while [`Engine::is_unguarded`], so a new bit turns
//! all of them off.

mod admission;
mod demands;

pub use admission::{Origin, Request};
pub use demands::Demands;

use super::client::{Client, Replies};
use super::{Engine, Stored};

bitflags::bitflags! {
    /// Each bit is a copy of some other state. Whatever changes that state calls `refresh_gates`.
    #[derive(Clone, Copy, Debug, Default, PartialEq)]
    pub struct Gates: u16 {
        /// Some commands have other names.
        const RENAMES = 1 << 0;
        /// Other clients are having a turn in the middle of a script.
        const BUSY = 1 << 1;
        /// A part may have to refuse some commands: for its role, say, or for a full disk.
        const PARTS = 1 << 2;
        /// There is a `maxmemory`.
        const MEMORY = 1 << 3;
        const PAUSE = 1 << 4;
        /// Some client monitors, tracks or is under NO-TOUCH.
        const OBSERVERS = 1 << 5;
        /// Replies may have to wait for the log or for replicas.
        const HOLDS = 1 << 6;

        /// The client has yet to log in, or its user may not do everything.
        const LOGIN = 1 << 7;
        const TRANSACTION = 1 << 8;
        const SUBSCRIPTIONS = 1 << 9;
        /// CLIENT REPLY is not ON.
        const SILENCE = 1 << 10;
    }
}

impl Gates {
    /// They act on a request that runs, and have no say in whether it does.
    const AFTER_ADMISSION: Self =
        Self::RENAMES.union(Self::OBSERVERS).union(Self::HOLDS).union(Self::SILENCE);
}

impl Client {
    pub fn refresh_gates(&mut self) {
        self.gates = self.due_gates();
    }

    fn due_gates(&self) -> Gates {
        let mut gates = Gates::empty();
        gates.set(Gates::LOGIN, self.login.is_limited());
        gates.set(Gates::TRANSACTION, self.transaction.is_some());
        gates.set(Gates::SUBSCRIPTIONS, self.subscriptions.is_active());
        gates.set(Gates::SILENCE, self.replies != Replies::On);
        gates
    }
}

impl Engine {
    pub(crate) fn refresh_gates(&mut self) {
        // Only the holding of a reply clears this, so it may be left over from long ago.
        self.holds.has_run_write &= self.gates.contains(Gates::HOLDS);
        self.stored = self.due_stored();
        self.gates = self.due_gates();
    }

    fn due_stored(&self) -> Stored {
        self.parts.stored.map(|stored| stored(self)).unwrap_or_default()
    }

    fn due_gates(&self) -> Gates {
        let mut gates = Gates::empty();
        gates.set(Gates::RENAMES, !self.config.process.renames.is_empty());
        gates.set(Gates::BUSY, self.script.is_paused());
        gates.set(Gates::PARTS, self.is_restricted_by_parts());
        gates.set(Gates::MEMORY, self.config.memory.limit != 0);
        gates.set(Gates::PAUSE, self.pauses.scope.is_some());
        gates.set(Gates::OBSERVERS, self.has_observers());
        gates.set(Gates::HOLDS, self.may_hold_replies());
        gates
    }

    /// The gates that are raised for a client's requests.
    #[inline(always)]
    pub(crate) fn gates_of(&self, client: &Client) -> Gates {
        let gates = self.gates | client.gates;
        debug_assert_eq!(self.stored, self.due_stored(), "storage has news that it has not told");
        debug_assert_eq!(gates, self.due_gates() | client.due_gates(), "a gate is out of date");
        gates
    }

    /// Whether no gate would do anything about a read by this client.
    #[inline]
    pub(crate) fn is_unguarded(&self, client: &Client) -> bool {
        let mut gates = self.gates_of(client);
        // These two are raised for as long as a folder is open or a limit is set, and mostly idle.
        if gates.contains(Gates::HOLDS) && !self.has_unsecured_effects() {
            gates -= Gates::HOLDS;
        }
        if gates.contains(Gates::MEMORY) && self.is_within_memory_limit() {
            gates -= Gates::MEMORY;
        }
        gates.is_empty()
    }
}
