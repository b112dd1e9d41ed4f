//! The engine's storage steps, performed on the files of one folder.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::{self, ErrorKind, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::SystemTime;

use ruddle_core::storage::{Answer, FileInfo, Step};

use super::lock::Lock;

/// Any number of threads may perform steps at once. None holds a mutex across a system call, so an
/// append never waits for a sync or a removal.
pub struct Folder {
    root: Mutex<PathBuf>,
    /// A sync uses the descriptor that did the writing, which is the one to be told of a failure.
    appending: Mutex<HashMap<String, Arc<File>>>,
    locks: Mutex<HashMap<String, Lock>>,
}

impl Folder {
    pub fn new(root: PathBuf) -> Self {
        Self { root: root.into(), appending: Mutex::default(), locks: Mutex::default() }
    }

    /// Goes on in `root`, with the lock on the snapshot `name` in place of that on `old_name`.
    pub fn relocate(&self, root: &Path, old_name: &str, lock: Lock, name: String) {
        let old_root = std::mem::replace(&mut *enter(&self.root), root.into());
        let mut locks = std::mem::take(&mut *enter(&self.locks));
        if old_root != root {
            locks.clear();
            let _closed_outside_the_mutex = std::mem::take(&mut *enter(&self.appending));
        }
        locks.remove(old_name);
        locks.insert(name, lock);
        *enter(&self.locks) = locks;
    }

    pub fn perform(&self, step: &Step) -> io::Result<Answer> {
        let path = |name: &str| enter(&self.root).join(name);
        match step {
            Step::List { folder } => return list(path(folder)).map(Answer::Files),
            Step::Read { file, offset, len } => {
                return read(path(file), *offset, *len).map(Answer::Bytes);
            }
            Step::Lock { file } => {
                let lock = Lock::take(&path(file))?;
                enter(&self.locks).insert(file.clone(), lock);
            }
            Step::Create { file } => {
                self.close(file);
                File::create(path(file))?;
            }
            Step::Append { file, bytes } => self.open(file)?.write_all(bytes)?,
            Step::Sync { file } => self.open(file)?.sync_data()?,
            // Windows cannot truncate through a handle that appends.
            Step::Truncate { file, len } => {
                File::options().write(true).open(path(file))?.set_len(*len)?;
            }
            Step::Rename { from, to } => {
                self.close(from);
                self.close(to);
                fs::rename(path(from), path(to))?;
            }
            Step::Remove { file } => {
                self.close(file);
                excuse(ErrorKind::NotFound, fs::remove_file(path(file)))?;
            }
            Step::MakeFolder { folder } => {
                excuse(ErrorKind::AlreadyExists, fs::create_dir(path(folder)))?;
            }
            Step::SyncFolder { folder } => sync_folder(&path(folder))?,
            _ => return Err(ErrorKind::Unsupported.into()),
        }
        Ok(Answer::Done)
    }

    fn open(&self, name: &str) -> io::Result<Arc<File>> {
        if let Some(file) = enter(&self.appending).get(name) {
            return Ok(Arc::clone(file));
        }
        let path = enter(&self.root).join(name);
        let file = Arc::new(File::options().append(true).open(path)?);
        Ok(Arc::clone(enter(&self.appending).entry(name.into()).or_insert(file)))
    }

    fn close(&self, name: &str) {
        let _closed_outside_the_mutex = enter(&self.appending).remove(name);
    }
}

fn enter<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

fn excuse(harmless: ErrorKind, result: io::Result<()>) -> io::Result<()> {
    result.or_else(|error| if error.kind() == harmless { Ok(()) } else { Err(error) })
}

fn list(folder: PathBuf) -> io::Result<Vec<FileInfo>> {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let Ok(name) = entry.file_name().into_string() else { continue };
        // A link that leads nowhere is listed, so that it is never taken for the absence of data.
        match fs::metadata(entry.path()).or_else(|_| entry.metadata()) {
            Ok(facts) if facts.is_dir() => {}
            Ok(facts) => files.push(FileInfo::new(name, facts.len(), unix_ms(facts.modified()))),
            Err(error) => excuse(ErrorKind::NotFound, Err(error))?,
        }
    }
    Ok(files)
}

fn unix_ms(time: io::Result<SystemTime>) -> Option<u64> {
    Some(time.ok()?.duration_since(SystemTime::UNIX_EPOCH).ok()?.as_millis() as u64)
}

fn read(path: PathBuf, offset: u64, len: usize) -> io::Result<Vec<u8>> {
    let mut file = File::open(path)?;
    let len = file.metadata()?.len().saturating_sub(offset).min(len as u64);
    let mut bytes = Vec::with_capacity(len as usize);
    file.seek(SeekFrom::Start(offset))?;
    file.take(len).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// Windows and some network file systems have no such call, and need none.
pub fn sync_folder(path: &Path) -> io::Result<()> {
    if cfg!(windows) {
        return Ok(());
    }
    excuse(ErrorKind::InvalidInput, File::open(path)?.sync_all())
}
