//! What the engine asks of a host's storage, and what it tells the host about it.

use std::{fmt, io};

/// One thing to do in storage.
///
/// Names are relative to the `dir` setting, with `/` between a folder and a file in it. The folder
/// `""` is `dir` itself. A host may keep a file open between steps, until a [`Step::Create`],
/// [`Step::Rename`] or [`Step::Remove`] gives its name another meaning.
///
/// The engine assumes no more than POSIX promises: bytes may be lost until their file is synced,
/// and a new, renamed or removed name until its folder is. Where each step is durable by itself, as
/// in IndexedDB, the syncs have nothing to do.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Step {
    /// Become the only writer of `file`, which need not exist, until the host drops the engine.
    /// Fails with [`WouldBlock`](std::io::ErrorKind::WouldBlock) if there is another writer, whom
    /// the error's text should name. It is not asked for again once it has succeeded.
    Lock { file: String },
    /// Make sure that the lock on `file`, which has been taken, still holds. If it has gone with its
    /// folder, make that again, `dir` included, and do as for [`Step::Lock`].
    Reclaim { file: String },
    /// Answer with the [`Answer::Files`] directly in `folder`, or fail with
    /// [`NotFound`](std::io::ErrorKind::NotFound) if there is no such folder.
    List { folder: String },
    /// Answer with the `len` [`Answer::Bytes`] from `offset` on, or fewer where the file ends.
    Read { file: String, offset: u64, len: usize },
    /// Make an empty file for its owner alone, in place of any that has the name.
    Create { file: String },
    /// Add all of `bytes` to the end of a file that exists. A failure may leave some of them there.
    ///
    /// A host that keeps the file open may notice, here or at a sync, that its name has been removed
    /// or leads to another. It then fails with [`NotFound`](std::io::ErrorKind::NotFound). The engine
    /// would find that out by itself, but only after the next sync.
    Append { file: String, bytes: Vec<u8> },
    /// Make the file's bytes and length survive a power cut. Another lane may be appending to it:
    /// only appends that were answered before this step was given out need to be covered.
    Sync { file: String },
    /// Cut the file to `len` bytes. Appends go on from there.
    Truncate { file: String, len: u64 },
    /// Rename a file, atomically, in place of any file called `to`, whose mode and owner it takes.
    Rename { from: String, to: String },
    /// Give `to` the mode and owner of `from`, as far as that can be done.
    CopyMode { from: String, to: String },
    /// Remove a file. It is no failure if there is none.
    Remove { file: String },
    /// Make a folder in `dir`, for its owner alone. It is no failure if it exists.
    MakeFolder { folder: String },
    /// Make the names in `folder` survive a power cut.
    SyncFolder { folder: String },
}

/// What a [`Step`] gave.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Answer {
    /// For every step but the two below.
    Done,
    /// For [`Step::List`], in any order. A folder is left out, or has a `/` after its name.
    Files(Vec<FileInfo>),
    /// For [`Step::Read`].
    Bytes(Vec<u8>),
}

/// A file that [`Step::List`] found.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FileInfo {
    pub(crate) name: String,
    pub(crate) len: u64,
    pub(crate) modified_unix_ms: Option<u64>,
    pub(crate) changed_unix_ms: Option<u64>,
    pub(crate) created_unix_ms: Option<u64>,
}

impl FileInfo {
    /// `name` is without its folder. The time of the last write, if the host knows it, tells
    /// which is the newer of a log and a snapshot that do not belong together.
    pub fn new(name: impl Into<String>, len: u64, modified_unix_ms: Option<u64>) -> Self {
        let name = name.into();
        Self { name, len, modified_unix_ms, changed_unix_ms: None, created_unix_ms: None }
    }

    /// Adds POSIX's `ctime` and the time of birth, which show a file that was moved or copied here.
    pub fn with_times(self, changed_unix_ms: Option<u64>, created_unix_ms: Option<u64>) -> Self {
        Self { changed_unix_ms, created_unix_ms, ..self }
    }

    /// When it was last written, or put where it is.
    pub(crate) fn placed_ms(&self) -> Option<u64> {
        self.changed_unix_ms.or(self.modified_unix_ms.max(self.created_unix_ms))
    }
}

/// A sequence of steps that is independent of the others. A lane has one [`Task`] out at a time, so
/// a host may give each its own thread, or perform them all in one, in any order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Lane {
    /// Appends to the log, and never a sync. Replies wait for these, and they are cheap: a host
    /// that can should perform them at once, on the engine's thread.
    Log,
    /// Syncs of the log, and the listings that show its files to be still there.
    LogSync,
    /// Replacing the nodes.conf of a cluster's node, which a vote waits for.
    Membership,
    /// All else: loading, snapshots, rewrites of the log. Any of its steps may be slow.
    Background,
}

/// A step that is with the host, which must hand it back to
/// [`Engine::handle_storage`](crate::Engine::handle_storage). It may visit another thread.
#[derive(Debug)]
#[must_use = "its lane stands still until the task is handed back"]
pub struct Task {
    pub(crate) lane: Lane,
    pub(crate) step: Step,
}

impl Task {
    pub fn lane(&self) -> Lane {
        self.lane
    }

    pub fn step(&self) -> &Step {
        &self.step
    }
}

/// News about storage, from [`Engine::poll_notice`](crate::Engine::poll_notice).
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Notice {
    /// A line for the host's log.
    Info(String),
    /// A line for the host's log that somebody should read.
    Warning(String),
    /// Opening or checking has ended. After an error the engine never serves data: drop it.
    Opened(Result<(), StorageError>),
    /// An export has ended. It lists what the file does not hold.
    Exported(Result<Vec<LeftOut>, StorageError>),
    /// A shutdown has ended. On success no task is out, and the host drops the engine and its
    /// locks. After an error the engine serves on, so that its data is not lost.
    Closed(Result<(), StorageError>),
}

/// Whether a shutdown takes a snapshot. The log, if it is on, is written out and synced in any case.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum FinalSave {
    /// If there are `save` rules, as for SHUTDOWN and SIGTERM.
    AsConfigured,
    Always,
    Never,
}

/// Who is to read an export.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ExportFor {
    /// Redis 8.8 and later: the types that only Ruddle reads are left out.
    Redis,
    /// Redis 7.4 too: so are the types that came with Redis 8, and what it added to streams.
    Redis7,
    /// Valkey too: so are the deadlines of hash fields.
    Valkey,
}

/// Something that an export does not hold.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum LeftOut {
    /// A value of a type that the reader does not have.
    Key {
        db: usize,
        key: Vec<u8>,
        /// What such a value is called.
        what: &'static str,
    },
    /// The hash is there, with fields that never expire.
    FieldDeadlines { db: usize, key: Vec<u8> },
    /// The stream is there, but knows of no idempotent producer, and the entries that XNACK released
    /// are pending for a consumer with the empty name.
    StreamAdditions { db: usize, key: Vec<u8> },
    /// Something that is no key, such as a search index.
    Definition {
        name: Vec<u8>,
        /// What such a thing is called.
        what: &'static str,
    },
}

impl fmt::Display for LeftOut {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let (what, db, key) = match self {
            Self::Key { db, key, what } => (*what, db, key),
            Self::FieldDeadlines { db, key } => ("field TTLs of", db, key),
            Self::StreamAdditions { db, key } => ("producers and releases of", db, key),
            Self::Definition { name, what } => {
                return write!(out, "the {what} \"{}\"", name.escape_ascii());
            }
        };
        write!(out, "the {what} \"{}\" in database {db}", key.escape_ascii())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum StorageErrorKind {
    /// Another writer has the data files.
    Locked,
    /// A file is not as it was written, or is missing.
    Damaged,
    /// A file is sound, but holds what this engine cannot: module data, say, or a newer format.
    Unsupported,
    /// A step failed.
    Io,
}

/// Why data could not be loaded or kept. It prints as file, offset, cause and what to do.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct StorageError {
    kind: StorageErrorKind,
    dir: Option<Box<str>>,
    file: String,
    offset: Option<u64>,
    cause: String,
    repair: Option<String>,
}

impl StorageError {
    pub(crate) fn new(kind: StorageErrorKind, file: &str, cause: impl fmt::Display) -> Self {
        let (file, cause) = (file.into(), cause.to_string());
        Self { kind, dir: None, file, offset: None, cause, repair: None }
    }

    pub(crate) fn at(self, offset: u64) -> Self {
        Self { offset: Some(offset), ..self }
    }

    pub(crate) fn advising(self, repair: &str) -> Self {
        Self { repair: Some(repair.into()), ..self }
    }

    pub(crate) fn without_advice(self) -> Self {
        Self { repair: None, ..self }
    }

    pub(crate) fn of_step(step: &Step, error: &io::Error) -> Self {
        let (verb, file) = match step {
            Step::Lock { file } | Step::Reclaim { file }
                if error.kind() == io::ErrorKind::WouldBlock =>
            {
                let cause = format!("another writer is using it ({error})");
                return Self::new(StorageErrorKind::Locked, file, cause).advising(
                    "Stop that one, or give this one a folder of its own (a server's --dir)",
                );
            }
            Step::Lock { file } | Step::Reclaim { file } => ("lock", file),
            Step::List { folder } => ("list", folder),
            Step::Read { file, .. } => ("read", file),
            Step::Create { file } | Step::MakeFolder { folder: file } => ("create", file),
            Step::Append { file, .. } => ("write to", file),
            Step::Sync { file } | Step::SyncFolder { folder: file } => ("sync", file),
            Step::Truncate { file, .. } => ("truncate", file),
            Step::Rename { from, .. } => ("rename", from),
            Step::CopyMode { to, .. } => ("set the mode of", to),
            Step::Remove { file } => ("remove", file),
        };
        Self::new(StorageErrorKind::Io, file, format_args!("cannot {verb} it: {error}"))
    }

    pub fn kind(&self) -> StorageErrorKind {
        self.kind
    }

    /// Has its text name the folder too, for a program that may have several open.
    pub fn within(self, dir: &str) -> Self {
        Self { dir: Some(dir.into()), ..self }
    }

    /// The file or folder, relative to `dir`.
    pub fn file(&self) -> &str {
        &self.file
    }

    /// Where in the file the trouble begins.
    pub fn offset(&self) -> Option<u64> {
        self.offset
    }
}

impl fmt::Display for StorageError {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let file = if self.file.is_empty() { "." } else { &self.file };
        let dir = self.dir.as_ref().map_or(String::new(), |dir| format!("{dir}/"));
        write!(out, "'{}{}'", dir.escape_debug(), file.escape_debug())?;
        self.offset.iter().try_for_each(|offset| write!(out, " at offset {offset}"))?;
        write!(out, ": {}", self.cause)?;
        self.repair.iter().try_for_each(|repair| write!(out, ". {repair}"))
    }
}

impl std::error::Error for StorageError {}
