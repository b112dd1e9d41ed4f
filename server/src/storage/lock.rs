//! One writer for a data file, by a protocol that needs no more than Node's standard library.
//!
//! A starter first puts a *claim* beside the file, and then looks for those of others: of two that
//! race, at least one sees the other and withdraws. A claim is an empty file whose name says who
//! made it, and no name is used twice, so anybody may remove one that is stale.
//!
//! This is a stored format, which docs/contributing/lock.md specifies.

mod claim;

use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{process, thread};

use claim::{Claim, Claimant, SHARED, VOUCHED, Verdict};

use super::open_file::is_same_file;
use crate::door::{self, Pulse};
use crate::process::Uninherited;

/// Starters that see each other both withdraw, and try again after a random pause.
const ATTEMPTS: usize = 8;
const MAX_PAUSE_MS: u64 = 32;

/// The right to write one file, until this is dropped, or the process ends or calls `exec`.
pub struct Lock {
    path: PathBuf,
    _uninherited: Uninherited,
    /// To be open shows that the claim is held. It has the `flock` too.
    file: File,
    pid: u32,
    pulse: Option<Pulse>,
}

/// Whoever has a lock, or is about to take it.
pub struct Rival {
    pub pid: u32,
    /// It lets other processes attach.
    pub shares: bool,
}

impl Rival {
    /// It only looks, and so leaves stale claims where they are.
    pub fn of(file: &Path) -> Option<Self> {
        let (folder, prefix) = place_of(file).ok()?;
        let us = Claimant::this_process(folder);
        let claims =
            fs::read_dir(folder).ok()?.flatten().filter_map(|it| Claim::at(it.path(), &prefix));
        let live = claims.filter(|claim| claim.judge(&us) != Verdict::Stale);
        live.map(|claim| Self { pid: claim.maker.pid, shares: claim.shares() })
            .min_by_key(|it| it.shares)
    }
}

/// The folder of the claims on `file`, and how their names begin.
fn place_of(file: &Path) -> io::Result<(&Path, String)> {
    let (folder, name) = file.parent().zip(file.file_name()).ok_or(ErrorKind::InvalidInput)?;
    Ok((folder, format!("{}.lock.", name.display())))
}

impl Lock {
    /// Fails with [`ErrorKind::WouldBlock`] while somebody else has `file`, which need not exist.
    /// The text of that error says who.
    pub fn take(file: &Path) -> io::Result<Self> {
        Self::take_marked(file, "")
    }

    /// As [`Lock::take`], with a pulse, and a claim which says that other processes may attach.
    pub fn share(file: &Path) -> io::Result<Self> {
        let mut lock = Self::take_marked(file, SHARED)?;
        match Pulse::start(file) {
            Ok(pulse) => lock.pulse = Some(pulse),
            Err(error) => {
                log::info!("No other process will be able to attach: {error}");
                drop(lock);
                return Self::take(file);
            }
        }
        Ok(lock)
    }

    pub fn is_shared(&self) -> bool {
        self.pulse.is_some()
    }

    fn take_marked(file: &Path, ending: &str) -> io::Result<Self> {
        let (folder, prefix) = place_of(file)?;
        let us = Claimant::this_process(folder);
        let mut rival = None;
        for _ in 0..ATTEMPTS {
            let nonce = getrandom::u64().map_err(|error| io::Error::other(error.to_string()))?;
            let Claimant { pid, start, place } = &us;
            let name = |mark| {
                folder.join(format!("{prefix}{pid}.{start}.{place}.{mark}{nonce:x}{ending}"))
            };
            let mut lock = Self::claim(name(VOUCHED))?;
            if lock.file.lock().is_err() {
                // On a file system without `flock`, the name must not promise one.
                lock = Self::claim(name(""))?;
            }
            rival = lock.find_rival(folder, &prefix, &us)?;
            // Until it had its `flock`, the claim looked stale from other places.
            if rival.is_none() && lock.is_intact() {
                return Ok(lock);
            }
            drop(lock);
            if rival.is_some() && door::has_pulse(file) {
                break;
            }
            thread::sleep(Duration::from_millis(nonce % MAX_PAUSE_MS));
        }
        let mut holder = match rival.as_ref().map(|(claim, _)| &claim.maker) {
            Some(maker) if *maker == us => "this process".into(),
            Some(maker) if maker.is_near(&us) => format!("process {}", maker.pid),
            _ => "another process".to_owned(),
        };
        if let Some((claim, Verdict::Doubtful)) = rival {
            holder += &format!(
                ", which cannot be seen from here: if it has ended, remove {:?}",
                claim.path
            );
        }
        Err(io::Error::new(ErrorKind::WouldBlock, holder))
    }

    /// False once its claim has been removed, or a copy of the folder has taken the folder's place.
    pub fn is_intact(&self) -> bool {
        let found = self.path.metadata().and_then(|found| Ok((found, self.file.metadata()?)));
        found.is_ok_and(|(found, ours)| is_same_file(&found, &ours))
    }

    fn claim(path: PathBuf) -> io::Result<Self> {
        let file = File::create_new(&path)?;
        Ok(Self {
            _uninherited: Uninherited::of(&file),
            file,
            path,
            pid: process::id(),
            pulse: None,
        })
    }

    /// Another claim that is not stale. Stale ones are removed on the way.
    fn find_rival(
        &self,
        folder: &Path,
        prefix: &str,
        us: &Claimant,
    ) -> io::Result<Option<(Claim, Verdict)>> {
        for entry in fs::read_dir(folder)? {
            let claim = Claim::at(entry?.path(), prefix);
            let Some(claim) = claim.filter(|claim| claim.path != self.path) else { continue };
            match claim.judge(us) {
                Verdict::Stale => claim.remove(),
                verdict => return Ok(Some((claim, verdict))),
            }
        }
        Ok(None)
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        // A forked child has a copy of this, but the claim is its parent's.
        if self.pid == process::id() {
            self.pulse = None;
            _ = fs::remove_file(&self.path);
        }
    }
}

#[cfg(all(test, unix))]
mod tests {
    use std::sync::Barrier;

    use tempfile::tempdir;

    use super::*;
    use crate::storage::processes;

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
    #[cfg(target_os = "linux")]
    fn a_running_process_holds_a_claim_for_as_long_as_it_has_it_open() {
        let folder = tempdir().unwrap();
        let Claimant { pid, start, place } = Claimant::this_process(folder.path());
        // As release 0.1.0 makes one in Node, where there is no `flock` program.
        let name = format!("dump.rdb.lock.{pid}.{start}.{place}.1f");
        let open = File::create(folder.path().join(name)).unwrap();
        assert_eq!(refusal(folder.path()).unwrap(), "this process");
        drop(open);
        assert_eq!(refusal(folder.path()), None);
    }

    #[test]
    fn a_claim_in_doubt_is_named() {
        let folder = tempdir().unwrap();
        let claim = folder.path().join("dump.rdb.lock.7.x.x.1");
        std::os::unix::fs::symlink(&claim, &claim).unwrap();
        assert!(refusal(folder.path()).unwrap().ends_with(&format!("remove {claim:?}")));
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
