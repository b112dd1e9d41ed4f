//! A claim on a data file: what its name says, and whether its maker still holds it.
//!
//! This is a stored format, which docs/contributing/lock.md specifies. In doubt, a claim is live.

use std::fs::{self, File, TryLockError};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::process;

use crate::door::Stream;
use crate::storage::processes::{self, Sighting};

/// Stands for a start or a place that the system does not reveal.
const UNKNOWN: &str = "x";
/// Begins the nonce of a claim whose holder keeps up an `flock` or a beacon.
pub const VOUCHED: &str = "k";
/// Ends the nonce of a claim whose holder lets other processes attach.
pub const SHARED: &str = "s";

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

    pub fn shares(&self) -> bool {
        self.nonce.ends_with(SHARED)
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

fn knock(beacon: &Path) -> std::io::Result<()> {
    beacon.symlink_metadata().and_then(|_| Stream::connect(beacon)).map(drop)
}
