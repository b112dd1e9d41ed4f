//! The two sockets by which other processes reach whoever holds a folder.
//!
//! docs/contributing/sharing.md specifies them.

mod address;
mod pulse;
mod stream;

use std::path::{Path, PathBuf};

pub use address::{Address, lasting_path};
pub use pulse::{Pulse, Vigil};
pub use stream::Stream;

/// The socket for commands, beside the locked `snapshot`.
pub fn door_of(snapshot: &Path) -> PathBuf {
    beside(snapshot, ".sock")
}

fn pulse_of(snapshot: &Path) -> PathBuf {
    beside(snapshot, ".pulse")
}

fn beside(snapshot: &Path, suffix: &str) -> PathBuf {
    let mut path = snapshot.as_os_str().to_owned();
    path.push(suffix);
    path.into()
}

/// Whether somebody has the lock on `snapshot` for certain, and shares it.
pub fn has_pulse(snapshot: &Path) -> bool {
    Stream::connect(&pulse_of(snapshot)).is_ok()
}
