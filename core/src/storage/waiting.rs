//! WAIT, and what it shares with WAITAOF.

use super::STORAGE;
use crate::commands::args::{int, timeout_millis};
use crate::commands::{Args, Error, Outcome};
use crate::engine::holds::{Sync, Wait};
use crate::engine::{ClientId, Engine};

const NOT_FOR_REPLICAS: Error = Error::fixed(
    "ERR WAIT cannot be used with replica instances. Please also note that since Redis 4.0 if a \
     replica is configured to be writable (which is not the default) writes to replicas are just \
     local and are not propagated.",
);

pub(super) fn wait(engine: &mut Engine, id: ClientId, args: Args) -> Outcome {
    if engine.is_replica() {
        return Err(NOT_FOR_REPLICAS);
    }
    let replicas = usize::try_from(int(args[1])?.max(0)).unwrap_or(usize::MAX);
    let timeout_ms = timeout_millis(args[2], engine.now.unix_ms())?;
    engine.wait_for_sync(id, "wait", engine.sync_of(None, replicas, timeout_ms));
    Ok(())
}

impl Engine {
    /// Has all that has been written so far synced, whatever `appendfsync` says.
    pub(crate) fn sync_log_soon(&mut self) {
        let offset = self.effects_offset();
        self.parts[STORAGE].log.appender.sync_soon(offset);
    }

    /// A wait for all that has been written so far.
    pub(super) fn sync_of(
        &self,
        needs_log: Option<bool>,
        replicas: usize,
        timeout_ms: Option<u64>,
    ) -> Sync {
        Sync {
            log_offset: self.effects_offset(),
            stream_offset: self.stream_offset(),
            needs_log,
            replicas,
            deadline_ms: timeout_ms.map(|ms| self.now.monotonic_ms().saturating_add(ms)),
        }
    }

    /// Replies at once if it is met, or if `command` is within a transaction or a script.
    pub(super) fn wait_for_sync(&mut self, id: ClientId, command: &str, sync: Sync) {
        if self.is_met(&sync) || !super::commands::is_outermost(self, id, command) {
            return self.reply_synced(id, &sync);
        }
        if sync.needs_log.is_some() {
            self.parts[STORAGE].log.appender.sync_soon(sync.log_offset);
        }
        self.holds.replicas.are_awaited |= sync.replicas > 0;
        self.wait(id, Wait::Sync(sync));
    }
}
