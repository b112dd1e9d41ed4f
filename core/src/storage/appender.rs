//! The log's two lanes: appending batches in order, and syncing behind them.
//!
//! Progress is told in offsets of the stream of effects, which know nothing of files or checksum
//! lines: `synced <= appended`. A file is synced to its end before the next gets a byte, so a power
//! cut leaves a prefix of the stream.

use std::collections::VecDeque;
use std::io::{self, ErrorKind};

use super::audit::{Audit, Finding, gone};
use super::step::{Answer, FileInfo, Lane, Step, StorageError, Task};
use crate::config::storage::SyncPolicy;

const SYNC_INTERVAL_MS: u64 = 1000;
const RETRY_INTERVAL_MS: u64 = 100;

enum Item {
    /// Sealed commands, and the offset at which they end.
    Batch(Vec<u8>, u64),
    /// Go on in another file, of this length, or in none.
    Switch(Option<(String, u64)>),
}

pub enum Setback {
    /// An append failed, and will be tried until it succeeds.
    Stalled(StorageError),
    /// A sync failed. The system may have dropped the bytes and would report the next sync as a
    /// success, so the file can no longer be trusted.
    Lost(StorageError),
    /// Somebody has removed or replaced a file of the log.
    Gone(StorageError),
}

/// A failed append, whose batch is back at the head of the queue.
struct Stall {
    error: StorageError,
    retry_ms: u64,
    /// Part of the batch may be in the file, and must be cut off first.
    is_torn: bool,
}

#[derive(Default)]
pub struct Appender {
    /// The file, and how much of it is whole batches.
    file: Option<(String, u64)>,
    queue: VecDeque<Item>,
    appended: u64,
    synced: u64,
    /// Somebody waits for a sync up to here, whatever the policy.
    awaited: u64,
    last_sync_ms: u64,
    /// For a task that is out, the offset that its success will reach.
    appending: Option<u64>,
    syncing: Option<u64>,
    /// The length of the file at the last sync.
    synced_len: u64,
    /// The offset of a sync that has ended, and is still to be audited.
    unaudited: Option<u64>,
    audit: Audit,
    /// The tasks that are out were for a file that has been abandoned.
    has_stale_tasks: bool,
    stall: Option<Stall>,
}

impl Appender {
    pub fn push(&mut self, sealed: Vec<u8>, end_offset: u64) {
        self.queue.push_back(Item::Batch(sealed, end_offset));
    }

    /// Later batches go to this file, which has this length. With `None` there will be none.
    pub fn switch_to(&mut self, file: Option<(String, u64)>) {
        self.queue.push_back(Item::Switch(file));
        self.make_switches();
    }

    /// A switch takes no task, so it is made the moment it can be. If it waited for a poll, nothing
    /// would bring the host back for what it lets happen.
    fn make_switches(&mut self) {
        while self.appending.is_none()
            && self.synced == self.appended
            && let Some(Item::Switch(next)) = self.queue.front_mut()
        {
            self.file = next.take();
            self.queue.pop_front();
        }
    }

    /// Forgets the file and all that was meant for it, which is everything before `offset`.
    pub fn abandon(&mut self, offset: u64) {
        (self.file, self.stall, self.appended, self.synced) = (None, None, offset, offset);
        self.queue.clear();
        (self.unaudited, self.audit) = Default::default();
        self.has_stale_tasks = self.has_tasks_out();
    }

    /// Names the other files of the log, without which the one that is appended to is of no use.
    pub fn expect(&mut self, files: Vec<FileInfo>) {
        self.audit.expect(files);
    }

    pub fn has_expected(&self, log_folder: &[FileInfo]) -> bool {
        self.audit.is_met_by(log_folder)
    }

    pub fn sync_soon(&mut self, offset: u64) {
        self.awaited = self.awaited.max(offset);
    }

    pub fn synced(&self) -> u64 {
        self.synced
    }

    /// How far the log is as safe as `policy` wants it before a reply leaves.
    #[inline]
    pub fn secured(&self, policy: SyncPolicy) -> u64 {
        if policy == SyncPolicy::Always { self.synced } else { self.appended }
    }

    /// What has yet to be given to the host.
    pub fn queued_bytes(&self) -> usize {
        let len = |item: &Item| if let Item::Batch(bytes, _) = item { bytes.len() } else { 0 };
        self.queue.iter().map(len).sum()
    }

    pub fn is_syncing(&self) -> bool {
        self.syncing.is_some()
    }

    pub fn stall(&self) -> Option<&StorageError> {
        self.stall.as_ref().map(|stall| &stall.error)
    }

    /// Whether a new batch would be appended at once. Until then it had better go on growing.
    ///
    /// An append can block for as long as a sync of its file lasts, and when replies wait for the
    /// next sync anyway it gains nothing.
    pub fn wants_batch(&self, policy: SyncPolicy) -> bool {
        let awaits_sync = policy == SyncPolicy::Always && self.syncing.is_some();
        self.appending.is_none() && self.queue.is_empty() && !awaits_sync
    }

    pub fn is_switching(&self) -> bool {
        self.queue.iter().any(|item| matches!(item, Item::Switch(_)))
    }

    pub fn has_stale_tasks(&self) -> bool {
        self.has_stale_tasks
    }

    fn has_tasks_out(&self) -> bool {
        self.appending.is_some() || self.syncing.is_some()
    }

    /// Whether all that can be appended has been, and is synced.
    pub fn is_at_rest(&self) -> bool {
        let is_drained = self.queue.is_empty() || self.stall.is_some();
        is_drained && !self.has_tasks_out() && self.synced == self.appended
    }

    /// The monotonic millisecond at which time alone will give [`Appender::poll`] a task.
    pub fn deadline_ms(&self, policy: SyncPolicy) -> Option<u64> {
        let retry = self.stall.as_ref().filter(|_| self.appending.is_none());
        retry.map(|stall| stall.retry_ms).into_iter().chain(self.sync_due_ms(policy)).min()
    }

    fn sync_due_ms(&self, policy: SyncPolicy) -> Option<u64> {
        if self.syncing.is_some() || self.synced == self.appended || self.has_stale_tasks {
            return None;
        }
        let is_last = matches!(self.queue.front(), Some(Item::Switch(_)));
        match policy {
            _ if is_last || self.awaited > self.synced || self.unaudited.is_some() => Some(0),
            SyncPolicy::Always => Some(0),
            SyncPolicy::EverySecond => Some(self.last_sync_ms + SYNC_INTERVAL_MS),
            SyncPolicy::Never => None,
        }
    }

    pub fn poll(&mut self, policy: SyncPolicy, now_ms: u64) -> Option<Task> {
        if let Some(step) = self.next_append(now_ms) {
            return Some(Task { lane: Lane::Log, step });
        }
        self.sync_due_ms(policy).filter(|&due_ms| due_ms <= now_ms)?;
        let (file, len) = self.file.clone()?;
        if let Some(offset) = self.unaudited.take() {
            self.syncing = Some(offset);
            return Some(Task { lane: Lane::LogSync, step: self.audit.begin(&file, now_ms) });
        }
        (self.syncing, self.synced_len, self.last_sync_ms) = (Some(self.appended), len, now_ms);
        Some(Task { lane: Lane::LogSync, step: Step::Sync { file } })
    }

    fn next_append(&mut self, now_ms: u64) -> Option<Step> {
        let is_resting = self.stall.as_ref().is_some_and(|stall| now_ms < stall.retry_ms);
        if self.appending.is_some() || self.has_stale_tasks || is_resting {
            return None;
        }
        if let Item::Switch(_) = self.queue.front()? {
            return None;
        }
        let (file, len) = self.file.clone()?;
        if self.stall.as_ref().is_some_and(|stall| stall.is_torn) {
            self.appending = Some(self.appended);
            return Some(Step::Truncate { file, len });
        }
        let Item::Batch(bytes, end_offset) = self.queue.pop_front()? else { return None };
        self.appending = Some(end_offset);
        Some(Step::Append { file, bytes })
    }

    /// Takes back a task of either lane. A stall is reported when it begins, not at each retry.
    pub fn handle(
        &mut self,
        task: Task,
        result: io::Result<Answer>,
        now_ms: u64,
    ) -> Option<Setback> {
        let setback = self.record(task, result, now_ms);
        self.make_switches();
        setback
    }

    fn record(&mut self, task: Task, result: io::Result<Answer>, now_ms: u64) -> Option<Setback> {
        let out = if task.lane == Lane::Log { &mut self.appending } else { &mut self.syncing };
        let offset = out.take()?;
        if self.has_stale_tasks {
            self.has_stale_tasks = self.has_tasks_out();
            return None;
        }
        let (file, _) = self.file.as_ref()?;
        if let Step::List { .. } = task.step {
            match self.audit.judge(result, file, self.synced_len) {
                Finding::Sound => self.synced = offset,
                Finding::Outdated => self.unaudited = Some(offset),
                Finding::Gone(error) => return Some(Setback::Gone(error)),
            }
            return None;
        } else if result.as_ref().is_err_and(|error| error.kind() == ErrorKind::NotFound) {
            return Some(Setback::Gone(gone(file)));
        }
        let result = result.map(drop).map_err(|error| StorageError::of_step(&task.step, &error));
        match (result, task.step) {
            (Ok(()), Step::Append { bytes, .. }) => {
                self.file.as_mut()?.1 += bytes.len() as u64;
                (self.appended, self.stall) = (offset, None);
            }
            (Ok(()), Step::Truncate { .. }) => self.stall.as_mut()?.is_torn = false,
            (Ok(()), _) if self.awaited > self.synced || self.audit.is_due(now_ms) => {
                self.unaudited = Some(offset);
            }
            (Ok(()), _) => self.synced = offset,
            (Err(error), Step::Sync { .. }) => return Some(Setback::Lost(error)),
            (Err(error), step) => {
                if let Step::Append { bytes, .. } = step {
                    self.queue.push_front(Item::Batch(bytes, offset));
                }
                let retry_ms = now_ms + RETRY_INTERVAL_MS;
                let stall = Stall { error: error.clone(), retry_ms, is_torn: true };
                return self.stall.replace(stall).is_none().then_some(Setback::Stalled(error));
            }
        }
        None
    }
}
