//! Performing an engine's storage tasks: appends to the log at once, and all else on threads.
//!
//! An append only reaches the system's cache, which takes less time than handing it over would.
//! Each other lane gets a thread when it first has a task, so that syncing a large snapshot never
//! holds up a sync of the log.

mod folder;
mod lock;
mod modes;
mod moving;
mod open_file;
mod processes;

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use ruddle_core::storage::{Answer, Lane, Notice, StorageError, Task};
use ruddle_core::{Config, Engine};

use crate::clock::Clock;
use folder::Folder;
pub use folder::sync_folder;
pub use lock::Rival;
#[cfg(feature = "program")]
pub use modes::private_file;
pub use modes::{grant_to_writers, inherit_access, make_folder, set_mode};

/// This much loads in some tens of milliseconds.
const SMALL_BYTES: u64 = 4 << 20;

type Finished = (Task, io::Result<Answer>);

/// Dropping it waits for the tasks that are out, and then gives up the locks.
pub struct Storage {
    folder: Arc<Folder>,
    workers: HashMap<Lane, Worker>,
    report: Sender<Finished>,
    finished: Receiver<Finished>,
    wake: Arc<dyn Fn() + Send + Sync>,
    bytes_read: u64,
    /// For the turns that storage takes by itself.
    pub clock: Clock,
}

struct Worker {
    tasks: Sender<Task>,
    thread: JoinHandle<()>,
}

impl Storage {
    /// A thread that has finished a task calls `wake`, after which [`Storage::advance`] is due.
    pub fn new(root: PathBuf, wake: impl Fn() + Send + Sync + 'static) -> Self {
        let (report, finished) = mpsc::channel();
        let folder = Arc::new(Folder::new(root));
        let wake = Arc::new(wake);
        let clock = Clock::default();
        Self { folder, workers: HashMap::new(), report, finished, wake, bytes_read: 0, clock }
    }

    /// Has the lock on the snapshot say that other processes may attach. Call it before opening.
    pub fn share(&mut self) {
        self.folder.share();
    }

    /// The snapshot whose lock has been taken since the last call, if that says so. Its door is due.
    pub fn take_shared_lock(&self) -> Option<PathBuf> {
        self.folder.take_shared_lock()
    }

    /// False once the folder has been removed or replaced.
    pub fn has_its_locks(&self) -> bool {
        self.folder.has_its_locks()
    }

    /// Hands back the finished tasks and starts the new ones, without waiting for any thread.
    pub fn advance(&mut self, engine: &mut Engine) {
        if self.collect(engine) {
            // Let the replies leave first, so that the next sync serves what their clients send
            // next. Otherwise clients fall into two groups, each waiting out the other's sync.
            (self.wake)();
        } else {
            self.start_tasks(engine);
        }
    }

    /// Returns whether a sync of the log was among the finished tasks.
    fn collect(&mut self, engine: &mut Engine) -> bool {
        let mut has_synced = false;
        while let Ok(finished) = self.finished.try_recv() {
            has_synced |= finished.0.lane() == Lane::LogSync;
            self.hand_back(engine, finished);
        }
        has_synced
    }

    fn start_tasks(&mut self, engine: &mut Engine) {
        while let Some(task) = engine.poll_storage() {
            match self.worker(task.lane()) {
                Some(worker) => worker.tasks.send(task).expect("a worker outlives its queue"),
                None => {
                    let result = self.folder.perform(task.step());
                    self.hand_back(engine, (task, result));
                }
            }
        }
    }

    /// Does nothing but storage until there is a notice that `pick` takes.
    pub fn run_until<T>(&mut self, engine: &mut Engine, pick: impl Fn(Notice) -> Option<T>) -> T {
        loop {
            if let Some(found) = self.turn(engine, &pick) {
                return found;
            }
        }
    }

    /// Starts loading, and sees it through unless there is much to load. So a client that connects
    /// as soon as it can is not told LOADING by a server that has next to no data.
    pub fn load_if_small(&mut self, engine: &mut Engine) -> Option<Result<(), StorageError>> {
        // The locks end with the storage, though the engine may outlive it.
        let folder = Arc::downgrade(&self.folder);
        engine.on_relocate(move |old, new| moving::relocate(folder.upgrade(), old, new));
        engine.open_storage();
        let mut outcome = None;
        while outcome.is_none() && self.bytes_read <= SMALL_BYTES {
            outcome = self.turn(engine, opened);
        }
        self.advance(engine);
        outcome
    }

    fn turn<T>(&mut self, engine: &mut Engine, pick: impl Fn(Notice) -> Option<T>) -> Option<T> {
        engine.set_time(self.clock.read().0);
        engine.handle_timeout();
        self.collect(engine);
        self.start_tasks(engine);
        if let Some(found) = outcomes(engine).find_map(pick) {
            return Some(found);
        }
        let timeout = engine.poll_timeout().unwrap_or(Duration::MAX);
        let finished = self.finished.recv_timeout(timeout).ok()?;
        self.hand_back(engine, finished);
        None
    }

    fn hand_back(&mut self, engine: &mut Engine, (task, result): Finished) {
        if let Ok(Answer::Bytes(bytes)) = &result {
            self.bytes_read += bytes.len() as u64;
        }
        engine.handle_storage(task, result);
    }

    /// `None` for the log's appends, and when the system has no thread to give.
    fn worker(&mut self, lane: Lane) -> Option<&Worker> {
        if lane == Lane::Log {
            return None;
        }
        let vacancy = match self.workers.entry(lane) {
            Entry::Occupied(worker) => return Some(worker.into_mut()),
            Entry::Vacant(vacancy) => vacancy,
        };
        let (tasks, queue) = mpsc::channel::<Task>();
        let (folder, report, wake) = (self.folder.clone(), self.report.clone(), self.wake.clone());
        let thread = thread::Builder::new().name("ruddle-storage".into()).spawn(move || {
            for task in queue {
                let result = folder.perform(task.step());
                _ = report.send((task, result));
                wake();
            }
        });
        Some(vacancy.insert(Worker { tasks, thread: thread.ok()? }))
    }
}

impl Drop for Storage {
    fn drop(&mut self) {
        for (_, Worker { tasks, thread }) in self.workers.drain() {
            drop(tasks);
            _ = thread.join();
        }
    }
}

/// The engine's notices, less its log lines, which go to the log.
pub fn outcomes(engine: &mut Engine) -> impl Iterator<Item = Notice> {
    std::iter::from_fn(|| {
        loop {
            match engine.poll_notice()? {
                Notice::Info(line) => log::info!("{line}"),
                Notice::Warning(line) => log::warn!("{line}"),
                outcome => return Some(outcome),
            }
        }
    })
}

/// Picks the end of opening, for [`Storage::run_until`].
pub fn opened(notice: Notice) -> Option<Result<(), StorageError>> {
    if let Notice::Opened(result) = notice { Some(result) } else { None }
}

/// Makes an existing folder the `dir` of `config`, by a path that stays good when the program
/// changes its working directory.
pub fn settle_in(folder: &Path, config: &mut Config) -> io::Result<PathBuf> {
    let found = folder.canonicalize().and_then(|root| match root.is_dir() {
        true => Ok(root),
        false => Err(ErrorKind::NotADirectory.into()),
    });
    let root = found.map_err(|error| {
        io::Error::new(error.kind(), format!("cannot use the folder {folder:?}: {error}"))
    })?;
    config.set("dir", &root.to_string_lossy()).map_err(io::Error::other)?;
    Ok(root)
}
