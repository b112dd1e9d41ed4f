//! Commands whose reply a part gives later. Their clients take no more requests until then.

use super::replies::Wait;
use crate::commands::Outcome;
use crate::engine::client::Replies;
use crate::engine::{ClientId, Engine};

impl Engine {
    /// Whether the running command came by itself, and not within a transaction or a script.
    pub(crate) fn may_suspend(&self, id: ClientId) -> bool {
        let client = &self.clients[id];
        !client.is_in_exec() && !client.runs_scripts() && !self.is_replaying(id)
    }

    /// May have the next reply wait for the replicas that `min-replicas-to-ack` requires.
    pub(crate) fn count_as_write(&mut self, is_write: bool) {
        self.holds.has_run_write |= is_write;
    }

    /// Takes the place of the running command's reply. [`Engine::resume`] must follow.
    pub(crate) fn suspend(&mut self, id: ClientId) {
        let client = &mut self.clients[id];
        client.pending.begin_waiting(Wait::Part { is_silent: client.replies != Replies::On });
    }

    /// Runs the rest of a suspended command as a unit, even if its client has left, and replies with
    /// the status that it gives.
    pub(crate) fn resume(&mut self, id: ClientId, rest: impl FnOnce(&mut Self) -> Outcome<String>) {
        let changes = self.keyspace.changes;
        let outcome = rest(self);
        self.keyspace.effects.end_unit();
        self.holds.has_run_write |=
            self.keyspace.changes != changes && self.clients.get(id).is_some();
        self.resume_reading(id, |engine| {
            outcome.map(|status| engine.clients[id].reply.status(&status))
        });
        self.serve_ready_keys();
    }

    /// Ends a suspended command with the reply that `reply` writes, unless its client has left.
    pub(crate) fn resume_reading(
        &mut self,
        id: ClientId,
        reply: impl FnOnce(&mut Self) -> Outcome,
    ) {
        let wait = self.clients.get_mut(id).and_then(|client| client.pending.stop_waiting());
        let Some(Wait::Part { is_silent }) = wait else { return };
        let start = self.clients[id].reply.mark();
        if !is_silent && let Err(error) = reply(self) {
            self.clients[id].reply.rewind(start);
            self.reply_error(id, error.text());
        }
        self.blocked.woken.push_back(id);
        self.end_unit(id, start);
    }
}
