//! What a replica needs of the engine and its storage: running a primary's commands, taking its
//! data whole, and knowing how much of either would outlive a restart.

use std::mem;

use super::job::Goal;
use super::{LogState, Phase};
use crate::commands::{Args, Error, Outcome};
use crate::engine::client::PeerKind;
use crate::engine::{ClientId, Command, Engine};
use crate::keyspace::{Keyspace, Readers};
use crate::persistence::step::StorageError;

const ROLE_CHANGED: Error = Error::fixed(
    "UNBLOCKED force unblock from blocking operation, instance state changed (master -> replica?)",
);

/// Offsets of the log.
pub struct LogProgress {
    /// Where the effects so far end.
    pub written: u64,
    /// As far as a reply could leave. `None` while a restart would find none of the data.
    pub secured: Option<u64>,
    /// `None` without a log.
    pub synced: Option<u64>,
}

impl Engine {
    /// Whether the data is loaded and whole, and not about to be left as it is.
    pub(crate) fn is_in_service(&self) -> bool {
        matches!(self.durability.phase, Phase::InMemory | Phase::Serving)
            && self.durability.closing.is_none()
            && !self.scripts.is_busy()
    }

    /// Whether a script is paused, so that its unit is open.
    pub(crate) fn is_within_script(&self) -> bool {
        self.scripts.is_busy()
    }

    pub(crate) fn log_progress(&self) -> LogProgress {
        let (log, policy) = (&self.durability.log, self.config.storage.sync_policy);
        let written = self.effects_offset();
        let (secured, synced) = match log.state {
            LogState::On => (Some(log.appender.secured(policy)), Some(log.appender.synced())),
            LogState::Off => (Some(written), None),
            LogState::Wanted | LogState::Starting => (None, None),
        };
        LogProgress { written, secured, synced }
    }

    /// Why effects are piling up in memory, if they are.
    pub(crate) fn log_stall(&self) -> Option<&StorageError> {
        self.durability.log.appender.stall()
    }

    /// Ends all that waits for this server as a primary.
    pub(crate) fn stop_leading(&mut self) {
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
    pub(crate) fn trust_as_primary(&mut self, id: ClientId, db: usize) {
        let client = &mut self.clients[id];
        (client.peer.kind, client.db) = (PeerKind::Replay, db);
    }

    /// Runs a primary's command, which no check may refuse, and takes its reply back.
    /// [`Engine::end_followed_unit`] must follow it, or the last of its transaction.
    #[inline]
    pub(crate) fn follow_command(
        &mut self,
        id: ClientId,
        command: &'static Command,
        args: Args,
    ) -> Outcome {
        let client = &mut self.clients[id];
        client.last_command = Some(command);
        let start = client.reply.mark();
        self.keyspace.effects.limit_to(Readers::STORAGE);
        self.run(id, command, args, false);
        self.keyspace.effects.limit_to(Readers::ALL);
        let reply = &mut self.clients[id].reply;
        let error =
            reply.since(start).strip_prefix(b"-").map(<[u8]>::trim_ascii_end).map(Error::new);
        reply.rewind(start);
        error.map_or(Ok(()), Err)
    }

    #[inline]
    pub(crate) fn end_followed_unit(&mut self, id: ClientId) {
        if mem::take(&mut self.durability.has_flushed_all) {
            self.refresh_gates();
        }
        self.durability.has_run_write = false;
        self.end_unit(id, self.clients[id].reply.mark());
    }

    /// Puts a primary's data in place of all that is here. After an error nothing has changed.
    pub(crate) fn replace_data(&mut self, data: Keyspace, libraries: &[Vec<u8>]) -> Outcome {
        self.replace_libraries(&libraries.iter().map(Vec::as_slice).collect::<Vec<_>>())?;
        self.keyspace.replace_databases(data, &self.config);
        if self.durability.phase == Phase::Serving {
            // What is stored stays, whole, until the new data is stored too.
            self.cancel(&Goal::BackgroundSave);
            if self.durability.log.state != LogState::Off {
                self.drop_log(LogState::Wanted, None);
                self.cancel(&Goal::Rewrite);
                self.refresh_gates();
            } else if !self.config.storage.save_rules.is_empty() {
                self.schedule(Goal::BackgroundSave);
            }
        }
        self.serve_ready_keys();
        Ok(())
    }
}
