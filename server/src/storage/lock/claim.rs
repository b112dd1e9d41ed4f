//! A claim on a data file: what its name says, and whether its maker still holds it.
//!
//! This is a stored format, which docs/contributing/lock.md specifies. In doubt, a claim is live.

use std::fs::{self, File, TryLockError};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::process;

use crate::storage::processes::{self, Sighting};

/// Stands for a start or a place that the system does not reveal.
const UNKNOWN: &str = "x";
/// Begins the nonce of a claim whose holder keeps up an `flock` or a beacon.
pub const VOUCHED: &str = "k";

#[derive(PartialEq)]
pub struct Claimant {
    pub pid: u32,
    /// When it started, which tells it from a later process with the same pid.
    pub start: String,
    /// Where the other two have a meaning, and which folder the claim was made in.
    pub place: String,
}

pub struct Claim {
    pub path: PathBuf,
    pub maker: Claimant,
    nonce: String,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Verdict {
    Live,
    Stale,
    /// Nothing shows either, so it counts as live.
    Doubtful,
}

impl Claimant {
    pub fn this_process(folder: &Path) -> Self {
        let pid = process::id();
        match (processes::look_for(pid), processes::place(folder)) {
            (Sighting::Running(start), Some(place)) => Self { pid, start, place },
            _ => Self { pid, start: UNKNOWN.into(), place: UNKNOWN.into() },
        }
    }

    /// Whether its pid means the same to `us`.
    pub fn is_near(&self, us: &Self) -> bool {
        self.place == us.place && self.place != UNKNOWN
    }
}

impl Claim {
    /// `None` unless the file's name is `prefix` and the four fields.
    pub fn at(path: PathBuf, prefix: &str) -> Option<Self> {
        let fields = path.file_name()?.to_str()?.strip_prefix(prefix)?;
        let [pid, start, place, nonce] = fields.split('.').collect::<Vec<_>>()[..] else {
            return None;
        };
        let maker = Claimant { pid: pid.parse().ok()?, start: start.into(), place: place.into() };
        Some(Self { maker, nonce: nonce.into(), path })
    }

    pub fn judge(&self, us: &Claimant) -> Verdict {
        let Claimant { pid, place, .. } = &self.maker;
        if self.maker.is_near(us) {
            let name = self.path.file_name().unwrap_or_default();
            return self.judge_near(processes::look_for(*pid), || processes::has_open(*pid, name));
        }
        let are_known = *place != UNKNOWN && us.place != UNKNOWN;
        match self.sign() {
            // It is from another boot, or in a copy of the folder.
            Verdict::Doubtful if are_known && !processes::are_neighbours(place, &us.place) => {
                Verdict::Stale
            }
            verdict => verdict,
        }
    }

    /// A forked child inherits an `flock`, so that decides only where the process cannot be seen.
    fn judge_near(&self, seen: Sighting, has_it_open: impl FnOnce() -> Option<bool>) -> Verdict {
        let has_it_open = match seen {
            Sighting::Running(start) if start == self.maker.start => has_it_open(),
            Sighting::Running(_) | Sighting::Ended => return Verdict::Stale,
            Sighting::Hidden => None,
        };
        match has_it_open {
            Some(true) => Verdict::Live,
            // It has called `exec`, or the thread that had the database has been ended.
            Some(false) => Verdict::Stale,
            None => match self.sign() {
                Verdict::Stale if !self.nonce.starts_with(VOUCHED) => Verdict::Doubtful,
                verdict => verdict,
            },
        }
    }

    /// Goes by what the kernel gives up together with the holder.
    fn sign(&self) -> Verdict {
        let by_flock = match File::open(&self.path).map(|file| file.try_lock_shared()) {
            Ok(Err(TryLockError::WouldBlock)) => return Verdict::Live,
            Err(error) if error.kind() == ErrorKind::NotFound => return Verdict::Stale,
            Ok(Ok(())) => Verdict::Stale,
            _ => Verdict::Doubtful,
        };
        match knock(&self.beacon()).map_err(|error| error.kind()) {
            Ok(()) | Err(ErrorKind::WouldBlock) => Verdict::Live,
            Err(ErrorKind::ConnectionRefused) => Verdict::Stale,
            Err(ErrorKind::NotFound) => by_flock,
            Err(_) => Verdict::Doubtful,
        }
    }

    /// The socket that a holder listens on if it cannot take an `flock`.
    fn beacon(&self) -> PathBuf {
        self.path.with_file_name(format!("lock-{}.sock", self.nonce))
    }

    /// One that stays is judged again by whoever comes next.
    pub fn remove(&self) {
        if fs::remove_file(&self.path).is_ok() {
            _ = fs::remove_file(self.beacon());
        }
    }
}

#[cfg(unix)]
fn knock(beacon: &Path) -> std::io::Result<()> {
    use std::os::fd::AsRawFd;

    use mio::net::UnixStream;

    beacon.symlink_metadata()?;
    match (UnixStream::connect(beacon), beacon.parent().zip(beacon.file_name())) {
        // A socket's whole path may have only about 100 bytes.
        (Err(error), Some((folder, name))) if error.kind() == ErrorKind::InvalidInput => {
            let folder = File::open(folder)?;
            let short = PathBuf::from(format!("/proc/self/fd/{}", folder.as_raw_fd()));
            if short.exists() { UnixStream::connect(short.join(name)) } else { Err(error) }
        }
        (outcome, _) => outcome,
    }
    .map(drop)
}

#[cfg(not(unix))]
fn knock(_: &Path) -> std::io::Result<()> {
    Err(ErrorKind::NotFound.into())
}

#[cfg(all(test, unix))]
mod tests {
    use std::os::unix::fs::symlink;
    use std::os::unix::net::UnixListener;

    use tempfile::tempdir;

    use super::*;

    fn plant(folder: &Path, fields: &str) -> (Claim, File) {
        let path = folder.join(format!("lock.{fields}"));
        let file = File::create(&path).unwrap();
        (Claim::at(path, "lock.").unwrap(), file)
    }

    fn stranger(place: &str) -> Claimant {
        Claimant { pid: 1, start: "1".into(), place: place.into() }
    }

    #[test]
    fn a_process_that_cannot_be_seen_is_not_taken_for_ended() {
        let folder = tempdir().unwrap();
        for (fields, once_free) in
            [("7.5.b-n-f.k1", Verdict::Stale), ("7.5.b-n-f.1", Verdict::Doubtful)]
        {
            let (claim, file) = plant(folder.path(), fields);
            let verdicts = || {
                [Sighting::Hidden, Sighting::Running("5".into())]
                    .map(|seen| claim.judge_near(seen, || None))
            };
            file.lock().unwrap();
            assert_eq!(verdicts(), [Verdict::Live; 2]);
            assert_eq!(claim.judge_near(Sighting::Ended, || None), Verdict::Stale);
            file.unlock().unwrap();
            assert_eq!(verdicts(), [once_free; 2]);
        }
    }

    #[test]
    fn a_holder_without_flock_is_live_while_its_beacon_answers() {
        let top = tempdir().unwrap();
        let (deep, short) = (top.path().join("d".repeat(120)), top.path().join("short"));
        fs::create_dir(&deep).unwrap();
        symlink(&deep, &short).unwrap();
        let long_too = cfg!(target_os = "linux").then_some(&deep);
        for folder in [&short].into_iter().chain(long_too) {
            let (claim, _) = plant(folder, "7.5.b-n-f.k1");
            let beacon = UnixListener::bind(short.join("lock-k1.sock")).unwrap();
            for place in ["b-other-f", UNKNOWN] {
                assert_eq!(claim.judge(&stranger(place)), Verdict::Live);
            }
            drop(beacon);
            assert_eq!(claim.judge(&stranger("b-other-f")), Verdict::Stale);
            claim.remove();
            assert_eq!(fs::read_dir(folder).unwrap().count(), 0);
        }
    }

    #[test]
    fn a_claim_that_cannot_be_tested_is_stale_only_from_another_boot_or_folder() {
        let folder = tempdir().unwrap();
        let path = folder.path().join("lock.7.5.b-n-f.k1");
        // Even root cannot open a link to itself.
        symlink(&path, &path).unwrap();
        let claim = Claim::at(path, "lock.").unwrap();
        let verdicts =
            ["b-m-f", UNKNOWN, "c-n-f", "b-n-g"].map(|place| claim.judge(&stranger(place)));
        assert_eq!(
            verdicts,
            [Verdict::Doubtful, Verdict::Doubtful, Verdict::Stale, Verdict::Stale]
        );
    }
}
