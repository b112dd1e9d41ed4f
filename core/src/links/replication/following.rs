//! Running a primary's commands in the engine, and ceasing to be a primary there.

use crate::commands::{Args, Error, Outcome};
use crate::engine::client::PeerKind;
use crate::engine::{ClientId, Command, Engine};
use crate::keyspace::Readers;

const ROLE_CHANGED: Error = Error::fixed(
    "UNBLOCKED force unblock from blocking operation, instance state changed (master -> replica?)",
);

impl Engine {
    /// Ends all that waits for this server as a primary.
    pub(super) fn stop_leading(&mut self) {
        // What the replicas have just acknowledged must not count as lost.
        self.release_replies();
        self.end_sync_waits();
        self.doom_unreplicated_writes();
        let blocked =
            self.clients.iter().filter(|it| it.parked.is_some() || it.pending.is_blocked());
        for id in blocked.map(|client| client.id).collect::<Vec<_>>() {
            self.abandon_wait(id, Some(ROLE_CHANGED));
            self.close(id);
        }
    }

    /// From now on nothing expires or blocks for the commands that are run as this client's.
    pub(super) fn trust_as_primary(&mut self, id: ClientId, db: usize) {
        let client = &mut self.clients[id];
        (client.peer.kind, client.db) = (PeerKind::Replay, db);
    }

    /// As [`Engine::run_unanswered`]. Replicas get the primary's own bytes in place of the effects.
    #[inline]
    pub(super) fn follow_command(
        &mut self,
        id: ClientId,
        command: &'static Command,
        args: Args,
    ) -> Outcome {
        self.keyspace.effects.limit_to(Readers::STORAGE);
        let outcome = self.run_unanswered(id, command, args);
        self.keyspace.effects.limit_to(Readers::ALL);
        outcome
    }

    /// Runs another server's command, which no check may refuse, and takes its reply back.
    /// [`Engine::end_followed_unit`] must follow it, or the last of its transaction.
    #[inline]
    pub(in crate::links) fn run_unanswered(
        &mut self,
        id: ClientId,
        command: &'static Command,
        args: Args,
    ) -> Outcome {
        let client = &mut self.clients[id];
        client.last_command = Some(command);
        let start = client.reply.mark();
        self.run(id, command, args, false);
        let reply = &mut self.clients[id].reply;
        let error =
            reply.since(start).strip_prefix(b"-").map(<[u8]>::trim_ascii_end).map(Error::new);
        reply.rewind(start);
        error.map_or(Ok(()), Err)
    }

    #[inline]
    pub(in crate::links) fn end_followed_unit(&mut self, id: ClientId) {
        if self.holds.next_wait.take().is_some() {
            self.refresh_gates();
        }
        self.holds.has_run_write = false;
        self.end_unit(id, self.clients[id].reply.mark());
    }
}
