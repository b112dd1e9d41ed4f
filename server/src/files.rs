//! Config files and their like, on disk.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};

use ruddle_core::Files;

use crate::home;
use crate::storage::{inherit_access, sync_folder};

const MAX_FILE_BYTES: u64 = 64 << 20;

#[derive(Clone)]
pub struct DiskFiles {
    /// Where the program was started, so that a file includes the same files when it is read again.
    start: PathBuf,
}

impl DiskFiles {
    pub fn here() -> Self {
        Self { start: std::env::current_dir().unwrap_or_default() }
    }
}

pub fn read_bounded(source: impl Read) -> io::Result<Vec<u8>> {
    let mut text = Vec::new();
    if source.take(MAX_FILE_BYTES + 1).read_to_end(&mut text)? as u64 > MAX_FILE_BYTES {
        return Err(io::Error::other(format!("it is longer than {} MB", MAX_FILE_BYTES >> 20)));
    }
    Ok(text)
}

impl Files for DiskFiles {
    fn read(&self, path: &str) -> io::Result<Vec<u8>> {
        read_bounded(File::open(path)?)
    }

    /// A symbolic link is followed. The file keeps its mode, and its owner if the system allows. A
    /// new one is for its owner alone, since it may hold passwords.
    fn replace(&self, path: &str, text: &[u8]) -> io::Result<()> {
        let path = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
        let folder = path.parent().ok_or(ErrorKind::InvalidInput)?;
        let mut draft = tempfile::Builder::new().prefix(".ruddle-").tempfile_in(folder)?;
        if let Ok(old) = fs::metadata(&path) {
            if !old.is_file() {
                return Err(io::Error::other("it is not a regular file"));
            }
            inherit_access(draft.as_file(), &old)?;
        }
        draft.write_all(text)?;
        draft.as_file().sync_all()?;
        draft.persist(&path)?;
        sync_folder(folder)
    }

    fn expand(&self, pattern: &str, dir: &str) -> io::Result<Vec<String>> {
        let text = |path: &Path| path.to_string_lossy().into_owned();
        let base: PathBuf = self.start.join(home::expand(dir.as_ref())?).components().collect();
        let (base, pattern) = match pattern.strip_prefix("~/") {
            Some(rest) => (base.join(home::expand("~".as_ref())?), rest),
            None => (base, pattern),
        };
        if !pattern.contains(['*', '?', '[']) {
            return Ok(vec![text(&base.join(pattern))]);
        }
        let pattern = text(&Path::new(&glob::Pattern::escape(&text(&base))).join(pattern));
        // As in a shell, so that an editor's hidden files stay out.
        let options =
            glob::MatchOptions { require_literal_leading_dot: true, ..glob::MatchOptions::new() };
        let paths = glob::glob_with(&pattern, options).map_err(io::Error::other)?;
        paths.map(|path| Ok(text(&path?))).collect()
    }
}
