//! Naming a socket whose path is longer than the hundred or so bytes that an address can have.

use std::fs::File;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use socket2::SockAddr;

/// The least that any system takes.
const MAX_PATH_BYTES: usize = 103;

/// It names its socket for as long as it lives.
pub struct Address {
    pub name: SockAddr,
    _folder: Option<File>,
}

impl Address {
    pub fn of(path: &Path) -> io::Result<Self> {
        #[cfg(target_os = "linux")]
        if let Some((folder, name)) = path.parent().zip(path.file_name()).filter(|_| !fits(path)) {
            use std::os::fd::AsRawFd;
            let folder = File::open(folder)?;
            let short = Path::new("/proc/self/fd").join(folder.as_raw_fd().to_string()).join(name);
            return Ok(Self { name: SockAddr::unix(short)?, _folder: Some(folder) });
        }
        SockAddr::unix(lasting_path(path)?).map(Self::from)
    }
}

impl From<SockAddr> for Address {
    fn from(name: SockAddr) -> Self {
        Self { name, _folder: None }
    }
}

fn fits(path: &Path) -> bool {
    path.as_os_str().len() <= MAX_PATH_BYTES
}

/// A path to the socket that any client can use, and that is the same every time. Where its own is
/// too long, that leads through a link to its folder.
pub fn lasting_path(socket: &Path) -> io::Result<PathBuf> {
    let Some((folder, name)) = socket.parent().zip(socket.file_name()).filter(|_| !fits(socket))
    else {
        return Ok(socket.into());
    };
    // FNV-1a, which every host can work out.
    let mix = |hash: u64, byte: &u8| (hash ^ u64::from(*byte)).wrapping_mul(0x100_0000_01b3);
    let hash = folder.as_os_str().as_encoded_bytes().iter().fold(0xcbf2_9ce4_8422_2325, mix);
    let mut outcome = Err(io::Error::new(ErrorKind::InvalidInput, "its name is too long"));
    for shelf in links::shelves() {
        let link = shelf.join(format!("{hash:016x}"));
        if outcome.is_err() && fits(&link.join(name)) {
            outcome = links::make(&shelf, &link, folder).map(|()| link.join(name));
        }
    }
    outcome
        .map_err(|error| io::Error::new(error.kind(), format!("cannot name {socket:?}: {error}")))
}

#[cfg(unix)]
mod links {
    use std::os::unix::fs::{MetadataExt, symlink};
    use std::path::{Path, PathBuf};
    use std::{fs, io};

    use crate::{storage, system};

    /// Where they are kept, best first. Neither is emptied as the temporary folder is.
    pub fn shelves() -> impl Iterator<Item = PathBuf> {
        let home = std::env::home_dir().filter(|home| home.is_dir());
        let in_home = home.map(|home| home.join(".cache/ruddle"));
        in_home.into_iter().chain([format!("/var/tmp/ruddle-{}", system::user_id()).into()])
    }

    pub fn make(shelf: &Path, link: &Path, folder: &Path) -> io::Result<()> {
        storage::make_folder(shelf)?;
        let facts = shelf.symlink_metadata()?;
        if facts.uid() != system::user_id() || facts.mode() & 0o022 != 0 {
            return Err(io::Error::other(format!("others may write to {shelf:?}")));
        }
        let leads_there = || link.read_link().is_ok_and(|target| target == folder);
        if leads_there() {
            return Ok(());
        }
        // Those of folders that are gone.
        let paths = fs::read_dir(shelf)?.flatten().map(|entry| entry.path());
        let is_ours =
            |path: &PathBuf| path.is_symlink() && path.as_os_str().len() == link.as_os_str().len();
        for dead in paths.filter(|path| is_ours(path) && matches!(path.try_exists(), Ok(false))) {
            _ = fs::remove_file(dead);
        }
        symlink(folder, link).or_else(|error| if leads_there() { Ok(()) } else { Err(error) })
    }
}

#[cfg(not(unix))]
mod links {
    use std::path::{Path, PathBuf};

    pub fn shelves() -> impl Iterator<Item = PathBuf> {
        std::iter::empty()
    }

    pub fn make(_: &Path, _: &Path, _: &Path) -> std::io::Result<()> {
        Err(std::io::ErrorKind::Unsupported.into())
    }
}
