//! A connected socket of either family, which never raises SIGPIPE.
//!
//! A Rust program ignores that signal, but it ends a C program that embeds this library.

use std::io::{self, Read, Write};
use std::net::Shutdown;
use std::time::Duration;

use mio::event::Source;
use mio::net::TcpStream;
#[cfg(unix)]
use mio::net::UnixStream;
use socket2::{SockRef, TcpKeepalive};

pub enum Socket {
    Tcp(TcpStream),
    #[cfg(unix)]
    Unix(UnixStream),
}

impl Socket {
    pub fn source(&mut self) -> &mut dyn Source {
        match self {
            Self::Tcp(socket) => socket,
            #[cfg(unix)]
            Self::Unix(socket) => socket,
        }
    }

    fn options(&self) -> SockRef<'_> {
        match self {
            Self::Tcp(socket) => socket.into(),
            #[cfg(unix)]
            Self::Unix(socket) => socket.into(),
        }
    }

    /// Sends replies at once, and gives up a dead peer after about twice `keepalive_seconds`.
    pub fn tune(&self, keepalive_seconds: u32) -> io::Result<()> {
        /// Linux takes no more.
        const MAX_SECONDS: u32 = i16::MAX as u32;

        let Self::Tcp(socket) = self else { return Ok(()) };
        socket.set_nodelay(true)?;
        if keepalive_seconds == 0 {
            return Ok(());
        }
        let seconds = |count: u32| Duration::from_secs(count.clamp(1, MAX_SECONDS).into());
        let probes = TcpKeepalive::new().with_time(seconds(keepalive_seconds));
        let probes = probes.with_interval(seconds(keepalive_seconds / 3)).with_retries(3);
        self.options().set_tcp_keepalive(&probes)
    }

    /// As CLIENT LIST shows it.
    pub fn descriptor(&self) -> i64 {
        crate::system::descriptor(&self.options())
    }

    /// Whether this error proves that the peer has closed without reading all that was sent. On TCP a
    /// reset may have other causes.
    pub fn was_left_unread(&self, error: &io::Error) -> bool {
        cfg!(target_os = "linux")
            && !matches!(self, Self::Tcp(_))
            && error.kind() == io::ErrorKind::ConnectionReset
    }

    /// Ends the connection, even if a forked child has a copy of the descriptor.
    pub fn hang_up(&self) {
        _ = self.options().shutdown(Shutdown::Both);
    }
}

impl Read for Socket {
    #[inline]
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        match self {
            Self::Tcp(socket) => socket.read(buffer),
            #[cfg(unix)]
            Self::Unix(socket) => socket.read(buffer),
        }
    }
}

impl Write for Socket {
    #[inline]
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        match self {
            // The standard library passes the same flag.
            Self::Tcp(socket) => socket.write(bytes),
            #[cfg(unix)]
            Self::Unix(socket) => {
                socket.try_io(|| SockRef::from(&*socket).send_with_flags(bytes, libc::MSG_NOSIGNAL))
            }
        }
    }

    #[cfg(unix)]
    fn write_vectored(&mut self, pieces: &[io::IoSlice]) -> io::Result<usize> {
        let send = || self.options().send_vectored_with_flags(pieces, libc::MSG_NOSIGNAL);
        match &*self {
            Self::Tcp(socket) => socket.try_io(send),
            Self::Unix(socket) => socket.try_io(send),
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
