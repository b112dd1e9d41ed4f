//! A file that is being appended to, which would go on taking bytes after its name has gone.

use std::fs::{self, File, Metadata};
use std::io::{self, ErrorKind, Write};
use std::path::PathBuf;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Instant;

/// Looking at the name costs about as much as an append. So it is done after a pause, in which the
/// caller may have removed the file, and now and then while appends follow each other closely.
const PAUSE_US: u64 = 50;
const INTERVAL_US: u64 = 5000;

pub struct OpenFile {
    /// A sync uses the descriptor that did the writing, which is the one to be told of a failure.
    file: File,
    path: PathBuf,
    facts: Metadata,
    opened: Instant,
    /// Since then.
    appended_us: AtomicU64,
    verified_us: AtomicU64,
}

impl OpenFile {
    pub fn new(path: PathBuf) -> io::Result<Self> {
        let file = File::options().append(true).open(&path)?;
        let (facts, opened) = (file.metadata()?, Instant::now());
        Ok(Self { file, path, facts, opened, appended_us: 0.into(), verified_us: 0.into() })
    }

    pub fn append(&self, bytes: &[u8]) -> io::Result<()> {
        (&self.file).write_all(bytes)?;
        let now_us = self.opened.elapsed().as_micros() as u64;
        let since = |then_us: &AtomicU64| now_us.saturating_sub(then_us.load(Relaxed));
        let is_due =
            since(&self.appended_us) >= PAUSE_US || since(&self.verified_us) >= INTERVAL_US;
        self.appended_us.store(now_us, Relaxed);
        if is_due {
            self.verified_us.store(now_us, Relaxed);
            return self.verify();
        }
        Ok(())
    }

    pub fn sync(&self) -> io::Result<()> {
        self.file.sync_data().and_then(|()| self.verify())
    }

    fn verify(&self) -> io::Result<()> {
        let is_gone = match fs::metadata(&self.path) {
            Ok(facts) => !is_same_file(&facts, &self.facts),
            Err(error) => matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory),
        };
        match is_gone {
            true => Err(io::Error::new(ErrorKind::NotFound, "it has been removed or replaced")),
            false => Ok(()),
        }
    }
}

#[cfg(unix)]
pub fn is_same_file(left: &Metadata, right: &Metadata) -> bool {
    use std::os::unix::fs::MetadataExt;
    (left.dev(), left.ino()) == (right.dev(), right.ino())
}

#[cfg(not(unix))]
pub fn is_same_file(left: &Metadata, right: &Metadata) -> bool {
    left.created().ok() == right.created().ok()
}
