//! The engine's storage steps, performed on the files of one folder.

use std::collections::HashMap;
use std::fs::{self, File, Metadata};
use std::io::{self, ErrorKind, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::SystemTime;

use ruddle_core::storage::{Answer, FileInfo, Step};

use super::lock::Lock;
use super::modes::{copy_mode, make_folder, private_file, private_folder};
use super::open_file::OpenFile;

/// Any number of threads may perform steps at once. None holds a mutex across a system call, so an
/// append never waits for a sync or a removal.
pub struct Folder {
    root: Mutex<PathBuf>,
    appending: Mutex<HashMap<String, Arc<OpenFile>>>,
    locks: Mutex<HashMap<String, Arc<Lock>>>,
    is_shared: AtomicBool,
    newly_shared: Mutex<Option<PathBuf>>,
}

impl Folder {
    pub fn new(root: PathBuf) -> Self {
        let (appending, locks, is_shared, newly_shared) = Default::default();
        Self { root: root.into(), appending, locks, is_shared, newly_shared }
    }

    pub fn share(&self) {
        self.is_shared.store(true, Ordering::Relaxed);
    }

    pub fn take_shared_lock(&self) -> Option<PathBuf> {
        enter(&self.newly_shared).take()
    }

    pub fn has_its_locks(&self) -> bool {
        let locks: Vec<_> = enter(&self.locks).values().cloned().collect();
        locks.iter().all(|lock| lock.is_intact())
    }

    /// The lock on the file `name` of `root`. Any but the snapshot's is in the log's folder.
    pub fn take_lock(&self, root: &Path, name: &str) -> io::Result<Lock> {
        let (path, shares) = (root.join(name), self.is_shared.load(Ordering::Relaxed));
        let lock =
            if shares && !name.contains('/') { Lock::share(&path) } else { Lock::take(&path) }?;
        if lock.is_shared() {
            *enter(&self.newly_shared) = Some(path);
        }
        Ok(lock)
    }

    /// Goes on in `root`, with the lock on the snapshot `name` in place of that on `old_name`.
    pub fn relocate(&self, root: &Path, old_name: &str, lock: Lock, name: String) {
        let old_root = std::mem::replace(&mut *enter(&self.root), root.into());
        let mut locks = enter(&self.locks);
        let _given_up_outside_the_mutex = match old_root == root {
            true => (Vec::from_iter(locks.remove(old_name)), HashMap::new()),
            false => (
                locks.drain().map(|(_, lock)| lock).collect(),
                std::mem::take(&mut *enter(&self.appending)),
            ),
        };
        locks.insert(name, lock.into());
        drop(locks);
    }

    pub fn perform(&self, step: &Step) -> io::Result<Answer> {
        let path = |name: &str| enter(&self.root).join(name);
        match step {
            Step::List { folder } => return list(path(folder)).map(Answer::Files),
            Step::Read { file, offset, len } => {
                return read(path(file), *offset, *len).map(Answer::Bytes);
            }
            Step::Lock { file } => self.lock(file)?,
            Step::Reclaim { file } => self.reclaim(file)?,
            Step::Create { file } => {
                self.close(file);
                // A draft that a crash has left may be open to others, or be a link.
                excuse(ErrorKind::NotFound, fs::remove_file(path(file)))?;
                private_file().write(true).create_new(true).open(path(file))?;
            }
            Step::Append { file, bytes } => self.open(file)?.append(bytes)?,
            Step::Sync { file } => self.open(file)?.sync()?,
            // Windows cannot truncate through a handle that appends.
            Step::Truncate { file, len } => {
                File::options().write(true).open(path(file))?.set_len(*len)?;
            }
            Step::Rename { from, to } => {
                self.close(from);
                self.close(to);
                copy_mode(&path(to), &path(from));
                fs::rename(path(from), path(to))?;
            }
            Step::CopyMode { from, to } => copy_mode(&path(from), &path(to)),
            Step::Remove { file } => {
                self.close(file);
                excuse(ErrorKind::NotFound, fs::remove_file(path(file)))?;
            }
            Step::MakeFolder { folder } => {
                excuse(ErrorKind::AlreadyExists, private_folder().create(path(folder)))?;
            }
            Step::SyncFolder { folder } => sync_folder(&path(folder))?,
            _ => return Err(ErrorKind::Unsupported.into()),
        }
        Ok(Answer::Done)
    }

    fn reclaim(&self, name: &str) -> io::Result<()> {
        let held = enter(&self.locks).get(name).cloned();
        if !held.is_some_and(|lock| lock.is_intact()) {
            // A copy of its claim goes with it, and would be taken for a rival.
            let stale = enter(&self.locks).remove(name);
            drop(stale);
            let path = enter(&self.root).join(name);
            path.parent().map_or(Ok(()), make_folder)?;
            self.lock(name)?;
        }
        Ok(())
    }

    fn lock(&self, name: &str) -> io::Result<()> {
        let root = enter(&self.root).clone();
        let lock = self.take_lock(&root, name)?;
        let _given_up_outside_the_mutex = enter(&self.locks).insert(name.into(), lock.into());
        Ok(())
    }

    fn open(&self, name: &str) -> io::Result<Arc<OpenFile>> {
        if let Some(file) = enter(&self.appending).get(name) {
            return Ok(Arc::clone(file));
        }
        let path = enter(&self.root).join(name);
        let file = Arc::new(OpenFile::new(path)?);
        Ok(Arc::clone(enter(&self.appending).entry(name.into()).or_insert(file)))
    }

    fn close(&self, name: &str) {
        let _closed_outside_the_mutex = enter(&self.appending).remove(name);
    }
}

impl Drop for Folder {
    /// The snapshot's lock goes last, so that whoever gets it next finds the log's free.
    fn drop(&mut self) {
        enter(&self.locks).retain(|name, _| !name.contains('/'));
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
            Ok(facts) => files.push(describe(name, &facts)),
            Err(error) => excuse(ErrorKind::NotFound, Err(error))?,
        }
    }
    Ok(files)
}

fn describe(name: String, facts: &Metadata) -> FileInfo {
    #[cfg(unix)]
    let changed_ms = {
        use std::os::unix::fs::MetadataExt;
        let ms = facts.ctime().checked_mul(1000).map(|ms| ms + facts.ctime_nsec() / 1_000_000);
        ms.and_then(|ms| ms.try_into().ok())
    };
    #[cfg(not(unix))]
    let changed_ms = None;
    let (name, len) = if facts.is_dir() { (name + "/", 0) } else { (name, facts.len()) };
    // Some file systems that keep no time of birth give zero for it.
    let created_ms = unix_ms(facts.created()).filter(|&ms| ms > 0);
    FileInfo::new(name, len, unix_ms(facts.modified())).with_times(changed_ms, created_ms)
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
