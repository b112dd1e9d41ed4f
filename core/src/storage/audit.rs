//! Noticing that a log's files have been removed or replaced, which no write to an open file shows.

use std::io::{self, ErrorKind};

use super::folder;
use super::step::{Answer, FileInfo, Step, StorageError, StorageErrorKind};

const INTERVAL_MS: u64 = 1000;

/// A listing of the log's folder that follows a sync, and without which that sync does not count.
#[derive(Default)]
pub struct Audit {
    /// The files that a start would need, other than the one that is being appended to.
    expected: Vec<FileInfo>,
    /// They have changed since the listing that is out was asked for.
    is_outdated: bool,
    due_ms: u64,
}

pub enum Finding {
    Sound,
    /// The folder has to be listed again.
    Outdated,
    Gone(StorageError),
}

impl Audit {
    /// Each must be there from now on, and be no shorter. Only an increment may grow.
    pub fn expect(&mut self, files: Vec<FileInfo>) {
        (self.expected, self.is_outdated) = (files, true);
    }

    pub fn is_due(&self, now_ms: u64) -> bool {
        self.due_ms <= now_ms
    }

    pub fn begin(&mut self, live_file: &str, now_ms: u64) -> Step {
        (self.is_outdated, self.due_ms) = (false, now_ms + INTERVAL_MS);
        Step::List { folder: folder::split(live_file).0.into() }
    }

    /// `synced_len` is how much of `live_file` there was at the sync.
    pub fn judge(&self, listing: io::Result<Answer>, live_file: &str, synced_len: u64) -> Finding {
        let files = match listing {
            _ if self.is_outdated => return Finding::Outdated,
            Ok(Answer::Files(files)) => files,
            Err(error) if error.kind() == ErrorKind::NotFound => Vec::new(),
            // A want of descriptors, say, tells nothing about the files.
            _ => return Finding::Sound,
        };
        let (log_folder, live_name) = folder::split(live_file);
        let live = FileInfo::new(live_name, synced_len, None);
        match self.expected.iter().chain([&live]).find(|file| !is_among(file, &files)) {
            Some(file) => Finding::Gone(gone(&folder::join(log_folder, &file.name))),
            None => Finding::Sound,
        }
    }

    pub fn is_met_by(&self, files: &[FileInfo]) -> bool {
        self.expected.iter().all(|file| is_among(file, files))
    }
}

fn is_among(expected: &FileInfo, files: &[FileInfo]) -> bool {
    let may_grow = folder::is_increment(&expected.name);
    folder::find(files, &expected.name)
        .is_some_and(|file| file.len == expected.len || may_grow && file.len > expected.len)
}

pub fn gone(file: &str) -> StorageError {
    StorageError::new(StorageErrorKind::Io, file, "it has been removed or replaced")
}
