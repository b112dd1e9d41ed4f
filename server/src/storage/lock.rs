//! One writer for a data file, by a protocol that needs no more than Node's standard library.
//!
//! A starter first puts a *claim* beside the file, and then looks for those of others: of two that
//! race, at least one sees the other and withdraws. A claim is an empty file whose name says who
//! made it, and no name is used twice, so anybody may remove one that is stale.
//!
//! This is a stored format, which docs/persistence.md specifies.

use std::fs::{self, File, TryLockError};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{process, thread};

use super::processes;

/// Starters that see each other both withdraw, and try again after a random pause.
const ATTEMPTS: usize = 8;
const MAX_PAUSE_MS: u64 = 32;
/// Stands for a start or a place that the system does not reveal.
const UNKNOWN: &str = "x";

/// The right to write one file, until this is dropped or the process ends.
pub struct Lock {
    path: PathBuf,
    /// Holds the `flock`.
    _file: File,
    pid: u32,
}

impl Lock {
    /// Fails with [`ErrorKind::WouldBlock`] while somebody else has `file`, which need not exist.
    /// The text of that error says who.
    pub fn take(file: &Path) -> io::Result<Self> {
        let (folder, name) = file.parent().zip(file.file_name()).ok_or(ErrorKind::InvalidInput)?;
        let (prefix, us) = (format!("{}.lock.", name.display()), Claimant::this_process(folder));
        let mut rival = None;
        for _ in 0..ATTEMPTS {
            let nonce = getrandom::u64().map_err(|error| io::Error::other(error.to_string()))?;
            let Claimant { pid, start, place } = &us;
            let lock =
                Self::claim(folder.join(format!("{prefix}{pid}.{start}.{place}.{nonce:x}")))?;
            rival = lock.find_rival(folder, &prefix, &us)?;
            // Until it had its `flock`, the claim looked stale from other places.
            if rival.is_none() && lock.path.exists() {
                return Ok(lock);
            }
            drop(lock);
            thread::sleep(Duration::from_millis(nonce % MAX_PAUSE_MS));
        }
        let holder = match rival {
            Some(rival) if rival == us => "this process".into(),
            Some(rival) if rival.place == us.place => format!("process {}", rival.pid),
            _ => "another process".into(),
        };
        Err(io::Error::new(ErrorKind::WouldBlock, holder))
    }

    fn claim(path: PathBuf) -> io::Result<Self> {
        let file = File::create_new(&path)?;
        // On a file system without `flock`, the claim still holds within its own place.
        _ = file.lock();
        Ok(Self { path, _file: file, pid: process::id() })
    }

    /// The maker of another live claim. Stale ones are removed on the way.
    fn find_rival(
        &self,
        folder: &Path,
        prefix: &str,
        us: &Claimant,
    ) -> io::Result<Option<Claimant>> {
        for entry in fs::read_dir(folder)? {
            let path = entry?.path();
            let fields = path.file_name().and_then(|name| name.to_str()?.strip_prefix(prefix));
            match fields.and_then(Claimant::parse) {
                Some(_) if path == self.path => {}
                Some(other) if other.is_alive(&path, us) => return Ok(Some(other)),
                Some(_) => _ = fs::remove_file(&path),
                None => {}
            }
        }
        Ok(None)
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        // A forked child has a copy of this, but the claim is its parent's.
        if self.pid == process::id() {
            _ = fs::remove_file(&self.path);
        }
    }
}

#[derive(PartialEq)]
struct Claimant {
    pid: u32,
    /// When it started, which tells it from a later process with the same pid.
    start: String,
    /// Where the other two have a meaning, and which folder the claim was made in.
    place: String,
}

impl Claimant {
    fn this_process(folder: &Path) -> Self {
        let pid = process::id();
        let known = processes::start(pid).zip(processes::place(folder));
        let (start, place) = known.unwrap_or_else(|| (UNKNOWN.into(), UNKNOWN.into()));
        Self { pid, start, place }
    }

    fn parse(fields: &str) -> Option<Self> {
        let [pid, start, place, _nonce] = fields.split('.').collect::<Vec<_>>()[..] else {
            return None;
        };
        Some(Self { pid: pid.parse().ok()?, start: start.into(), place: place.into() })
    }

    /// A forked child inherits an `flock`, so that decides only where the process cannot be seen:
    /// from another container or machine, after a reboot, or in a copy of the folder.
    fn is_alive(&self, claim: &Path, us: &Self) -> bool {
        if self.place == us.place && self.place != UNKNOWN {
            return processes::start(self.pid).is_some_and(|start| start == self.start);
        }
        match File::open(claim) {
            Ok(file) => matches!(file.try_lock_shared(), Err(TryLockError::WouldBlock)),
            Err(error) => error.kind() != ErrorKind::NotFound,
        }
    }
}

#[cfg(all(test, unix))]
mod tests {
    use std::sync::Barrier;

    use tempfile::tempdir;

    use super::*;

    fn refusal(folder: &Path) -> Option<String> {
        Lock::take(&folder.join("dump.rdb")).err().map(|error| error.to_string())
    }

    /// A claim by our pid, as a process that started at another time would have left it.
    fn plant(folder: &Path, place: &str) -> File {
        File::create(folder.join(format!("dump.rdb.lock.{}.0.{place}.1", process::id()))).unwrap()
    }

    #[test]
    fn a_name_has_one_holder_and_nothing_is_left_behind() {
        let folder = tempdir().unwrap();
        let lock = Lock::take(&folder.path().join("dump.rdb")).unwrap();
        assert_eq!(refusal(folder.path()).unwrap(), "this process");
        assert!(Lock::take(&folder.path().join("dump")).is_ok());
        drop(lock);
        assert_eq!(refusal(folder.path()), None);
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 0);
    }

    #[test]
    fn neither_a_reused_pid_nor_an_inherited_flock_keeps_it() {
        let folder = tempdir().unwrap();
        let inherited = plant(folder.path(), &processes::place(folder.path()).unwrap());
        inherited.lock().unwrap();
        assert_eq!(refusal(folder.path()), None);
    }

    #[test]
    fn a_claim_from_another_container_lasts_as_long_as_its_flock() {
        let folder = tempdir().unwrap();
        let held = plant(folder.path(), "elsewhere");
        held.lock().unwrap();
        assert_eq!(refusal(folder.path()).unwrap(), "another process");
        held.unlock().unwrap();
        assert_eq!(refusal(folder.path()), None);
    }

    #[test]
    fn a_copy_of_a_locked_folder_is_free() {
        let (folder, copy) = (tempdir().unwrap(), tempdir().unwrap());
        let lock = Lock::take(&folder.path().join("dump.rdb")).unwrap();
        fs::copy(&lock.path, copy.path().join(lock.path.file_name().unwrap())).unwrap();
        assert_eq!(refusal(copy.path()), None);
    }

    #[test]
    fn of_those_who_race_for_a_stale_lock_one_wins() {
        for _ in 0..5 {
            let (folder, barrier) = (tempdir().unwrap(), Barrier::new(4));
            plant(folder.path(), &processes::place(folder.path()).unwrap());
            let race = || {
                barrier.wait();
                Lock::take(&folder.path().join("dump.rdb"))
            };
            let locks = thread::scope(|scope| {
                [(); 4].map(|()| scope.spawn(race)).map(|racer| racer.join().unwrap())
            });
            assert_eq!(locks.iter().flatten().count(), 1);
        }
    }
}
