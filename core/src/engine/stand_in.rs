//! What a client from [`Engine::connect_like`] lacks, and how it takes over another's wait.

use std::mem;

use super::client::Replies;
use super::{ClientId, Engine};

impl Engine {
    /// Whether the client has a mode that a new one like it would not have.
    pub(crate) fn has_modes(&self, id: ClientId) -> bool {
        self.clients[id].replies != Replies::On
            || self.tracking.trackers.contains_key(&id)
            || self.observers.untouching.contains(&id)
    }

    /// Has `to` wait for whatever `from` is blocked in, which leaves `from` free.
    pub(crate) fn move_wait(&mut self, from: ClientId, to: ClientId) {
        self.clients[to].last_command = self.clients[from].last_command;
        self.move_parked(from, to);
        self.move_sync_wait(from, to);
        self.move_postponed(from, to);
        self.resume_woken_clients();
    }

    /// Moves an open transaction, and the watches that it depends on.
    pub(crate) fn move_transaction(&mut self, from: ClientId, to: ClientId) {
        self.clients[to].transaction = self.clients[from].transaction.take();
        self.clients[to].watches = mem::take(&mut self.clients[from].watches);
        self.clients[from].refresh_gates();
        self.clients[to].refresh_gates();
    }
}
