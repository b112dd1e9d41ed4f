//! A guest's socket, which waits only when it is asked to.

use std::io::{self, ErrorKind, Read};
use std::net::Shutdown;
use std::path::Path;
use std::time::Duration;

use socket2::{Domain, Socket, Type};

use super::Address;
use crate::process::Uninherited;
use crate::system;

pub struct Stream {
    _uninherited: Uninherited,
    socket: Socket,
}

impl Stream {
    /// Fails with [`ErrorKind::WouldBlock`] if too many wait to be accepted.
    pub fn connect(path: &Path) -> io::Result<Self> {
        let stream = Self::new(Socket::new(Domain::UNIX, Type::STREAM, None)?)?;
        stream.socket.connect(&Address::of(path)?.name).map(|()| stream)
    }

    pub fn new(socket: Socket) -> io::Result<Self> {
        socket.set_nonblocking(true)?;
        Ok(Self { _uninherited: Uninherited::of(&socket), socket })
    }

    pub fn descriptor(&self) -> i64 {
        system::descriptor(&self.socket)
    }

    /// `None` at the socket's end, however that came. Zero if nothing is there yet.
    #[inline]
    pub fn read(&self, buffer: &mut [u8]) -> Option<usize> {
        match (&self.socket).read(buffer) {
            Ok(0) => None,
            read => none_yet_as_zero(read),
        }
    }

    /// As [`Stream::read`]. It raises no SIGPIPE.
    #[inline]
    pub fn write(&self, bytes: &[u8]) -> Option<usize> {
        #[cfg(unix)]
        return none_yet_as_zero(self.socket.send_with_flags(bytes, libc::MSG_NOSIGNAL));
        #[cfg(not(unix))]
        return none_yet_as_zero(self.socket.send(bytes));
    }

    /// Until it can be read, or with `has_output` written, or a signal comes.
    pub fn wait(&self, has_output: bool, limit: Duration) {
        system::wait_for_sockets(&[(self.descriptor(), has_output)], limit);
    }

    /// Ends it for both sides, and so any wait for it.
    pub fn hang_up(&self) {
        _ = self.socket.shutdown(Shutdown::Both);
    }
}

#[inline]
fn none_yet_as_zero(count: io::Result<usize>) -> Option<usize> {
    match count {
        Err(error) if matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted) => {
            Some(0)
        }
        count => count.ok(),
    }
}
