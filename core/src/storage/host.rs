//! The part of the engine's interface that concerns storage.

use std::io;

use super::job::Goal;
use super::step::{
    Answer, ExportFor, FinalSave, Lane, Notice, StorageError, StorageErrorKind, Task,
};
use super::{IN_MEMORY, Phase, STORAGE};
use crate::engine::{ClientId, Engine};

impl Engine {
    /// Gives the engine storage, and starts loading what is there. Call it once, before any command.
    /// Until [`Notice::Opened`], most commands are answered with LOADING. An engine on which this is
    /// never called stays in memory, whatever its settings, and warns of that at its first save.
    ///
    /// From then on each turn of the host's loop, after its input and before its output:
    ///
    /// 1. Takes every [`poll_storage`](Self::poll_storage), and performs it or sends it to a thread.
    /// 2. Hands each finished task to [`handle_storage`](Self::handle_storage), and polls again.
    /// 3. Acts on each [`poll_notice`](Self::poll_notice).
    ///
    /// Long work is done in slices by [`handle_timeout`](Self::handle_timeout), and
    /// [`poll_timeout`](Self::poll_timeout) is zero while there is some. So even a host that
    /// performs every step at once comes to the end of its tasks soon, and can serve its clients.
    pub fn open_storage(&mut self) {
        if self.parts[STORAGE].phase == Phase::InMemory {
            self.begin(Goal::Open);
        }
    }

    /// In place of [`open_storage`](Self::open_storage), verifies one snapshot, log file or manifest
    /// with all its files, by loading it. Findings come as notices, the last of which is
    /// [`Notice::Opened`]: without an error if a server would start from the file.
    ///
    /// Nothing is written unless `fix` is given. Then a log is cut off before its first damage, once
    /// a copy has been made of each file that this changes.
    pub fn check_storage(&mut self, file: &str, fix: bool) {
        if self.parts[STORAGE].phase == Phase::InMemory {
            self.begin(Goal::Check { file: file.into(), fix });
        }
    }

    /// The next step to perform, if a lane that has none out has one.
    ///
    /// Everything written since the last call becomes one append, so call it after all the input of
    /// a turn: one write and one sync then serve every client.
    pub fn poll_storage(&mut self) -> Option<Task> {
        if matches!(self.parts[STORAGE].phase, Phase::InMemory | Phase::Closed) {
            return None;
        }
        if let Some(task) = self.parts[STORAGE].replacement.poll() {
            return Some(task);
        }
        self.advance_storage();
        if let Some(step) = self.next_job_step() {
            return Some(Task { lane: Lane::Background, step });
        }
        let (policy, now_ms) = (self.config.storage.sync_policy, self.now.monotonic_ms());
        let is_open = self.parts[STORAGE].phase != Phase::Closed;
        is_open.then(|| self.parts[STORAGE].log.appender.poll(policy, now_ms))?
    }

    /// Takes back a task that has been performed. That may give any client output, and any lane a
    /// new task. The text of an error ends up in log lines and replies.
    pub fn handle_storage(&mut self, task: Task, result: io::Result<Answer>) {
        match task.lane {
            Lane::Background => self.handle_job_answer(&task.step, result),
            Lane::Log | Lane::LogSync => self.handle_log_answer(task, result),
            Lane::Membership => {
                self.parts[STORAGE].replacement.handle(&task.step, result.map(drop))
            }
        }
        self.resume_waiters();
    }

    /// The next piece of news about storage. Notices queue up until they are taken.
    pub fn poll_notice(&mut self) -> Option<Notice> {
        self.parts[STORAGE].notices.pop_front()
    }

    /// Whether the client is owed a reply that waits for storage or replicas: that of a write which
    /// they do not have yet, or of a command such as SAVE. It will come as an
    /// [`Event::Output`](crate::Event::Output).
    pub fn is_awaiting_storage(&self, id: ClientId) -> bool {
        self.clients.get(id).is_some_and(|client| client.pending.is_owed_reply())
    }

    /// Writes a snapshot that other servers can read to `file`, and ends with [`Notice::Exported`].
    /// To export a folder without changing it, open it with `save ""` and `appendonly no`.
    pub fn export(&mut self, file: &str, reader: ExportFor) {
        if self.parts[STORAGE].phase == Phase::InMemory {
            let error = StorageError::new(StorageErrorKind::Unsupported, file, IN_MEMORY);
            return self.parts[STORAGE].notices.push_back(Notice::Exported(Err(error)));
        }
        self.parts[STORAGE].goals.push_back(Goal::Export { file: file.into(), reader });
    }

    /// Starts what SHUTDOWN does. Keep the loop turning until [`Notice::Closed`], which on success
    /// comes with an [`Event::Shutdown`](crate::Event::Shutdown). An engine that is in memory or
    /// still loading saves nothing.
    pub fn shut_down(&mut self, save: FinalSave) {
        self.begin_closing(save, false, true);
    }

    /// As [`shut_down`](Self::shut_down), but without waiting for replicas to catch up: for a host
    /// that serves no sockets meanwhile.
    pub fn shut_down_now(&mut self, save: FinalSave) {
        self.begin_closing(save, false, false);
    }
}
