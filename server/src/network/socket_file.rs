//! A listening unix socket, and its name in the file system.

use std::fs;
use std::io::{self, ErrorKind};
use std::os::fd::OwnedFd;
use std::os::unix::fs::{FileTypeExt, MetadataExt};
use std::path::{Path, PathBuf};

use mio::net::UnixListener;
use socket2::{Domain, SockAddr, Socket, Type};

/// Dropping it removes the file.
pub struct SocketFile {
    // In this order, so that no newer socket can have the identity of this one's file.
    _name: Name,
    pub listener: UnixListener,
    pub path: PathBuf,
}

/// A file that is ours for as long as it has this identity.
struct Name {
    path: PathBuf,
    identity: (u64, u64),
}

impl SocketFile {
    /// `address` names `path`. `grant` sets the file's permissions.
    pub fn bind(
        path: &Path,
        address: &SockAddr,
        backlog: u32,
        grant: impl FnOnce() -> io::Result<()>,
    ) -> io::Result<Self> {
        let socket = new_socket()?;
        match socket.bind(address) {
            Err(error) if error.kind() == ErrorKind::AddrInUse => {
                remove_if_stale(path, address)?;
                socket.bind(address)?;
            }
            bound => bound?,
        }
        let name = Name { path: std::path::absolute(path)?, identity: identity(path)? };
        // Before listening, so that nobody gets in under the umask's permissions.
        grant()?;
        socket.listen(backlog as i32)?;
        let listener = UnixListener::from(OwnedFd::from(socket));
        Ok(Self { listener, path: path.into(), _name: name })
    }
}

/// For the one process that has a right to the name, whoever may still listen on it.
pub fn remove_any(path: &Path) {
    if path.symlink_metadata().is_ok_and(|file| file.file_type().is_socket()) {
        _ = fs::remove_file(path);
    }
}

fn new_socket() -> io::Result<Socket> {
    let socket = Socket::new(Domain::UNIX, Type::STREAM, None)?;
    socket.set_nonblocking(true).map(|()| socket)
}

/// A process that was killed leaves its socket's file behind.
fn remove_if_stale(path: &Path, address: &SockAddr) -> io::Result<()> {
    if !fs::symlink_metadata(path)?.file_type().is_socket() {
        return Err(io::Error::new(ErrorKind::AlreadyExists, "another kind of file is there"));
    }
    match new_socket()?.connect(address) {
        Err(error) if error.kind() == ErrorKind::ConnectionRefused => fs::remove_file(path),
        Err(error) if error.kind() != ErrorKind::WouldBlock => Err(error),
        _ => Err(io::Error::new(ErrorKind::AddrInUse, "another process is listening on it")),
    }
}

fn identity(path: &Path) -> io::Result<(u64, u64)> {
    fs::symlink_metadata(path).map(|file| (file.dev(), file.ino()))
}

impl Drop for Name {
    fn drop(&mut self) {
        if identity(&self.path).is_ok_and(|found| found == self.identity) {
            _ = fs::remove_file(&self.path);
        }
    }
}
