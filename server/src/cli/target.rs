//! Where the data is: behind a server's socket, or in a folder that this process has opened.

use std::fmt;
use std::io::{self, Read, Write};
use std::net::TcpStream;
use std::path::PathBuf;

use crate::{Config, Database};
use socket2::{Domain, SockAddr, Socket, Type};

use crate::cli::failure::Failure;
use crate::cli::tls::{Tls, TlsSession};

pub enum Target {
    Tcp { host: String, port: u16, tls: Option<Tls> },
    Unix(PathBuf),
    Folder(PathBuf, Database),
}

impl Target {
    pub fn open_folder(path: PathBuf) -> Result<Self, Failure> {
        // A log that was cut short, say, is something that the user should hear of.
        env_logger::Builder::new().filter_level(log::LevelFilter::Warn).format_target(false).init();
        let mut config = Config::default();
        config.look_before_writing();
        match Database::open(&path, config) {
            Ok(database) => Ok(Self::Folder(path, database)),
            Err(error) => Err(Failure::new(format!("Could not open {}: {error}", path.display()))),
        }
    }

    pub fn dial(&self) -> io::Result<Stream> {
        let socket = match self {
            Self::Tcp { host, port, tls } => {
                let mut socket = Socket::from(TcpStream::connect((host.as_str(), *port))?);
                socket.set_tcp_nodelay(true)?;
                let tls = tls.as_ref().map(|tls| tls.shake_hands(host, &mut socket)).transpose()?;
                return Ok(Stream { socket, tls });
            }
            Self::Unix(path) => {
                let socket = Socket::new(Domain::UNIX, Type::STREAM, None)?;
                socket.connect(&SockAddr::unix(path)?)?;
                socket
            }
            #[cfg(unix)]
            Self::Folder(_, database) => {
                database.connect_socket().map_err(io::Error::other)?.into()
            }
            #[cfg(not(unix))]
            Self::Folder(..) => return Err(io::ErrorKind::Unsupported.into()),
        };
        Ok(Stream { socket, tls: None })
    }

    pub fn tls(&self) -> Option<Tls> {
        if let Self::Tcp { tls, .. } = self { tls.clone() } else { None }
    }

    pub fn close(&self) -> Result<(), Failure> {
        let Self::Folder(_, database) = self else { return Ok(()) };
        database.close().map_err(|error| Failure::new(format!("Error: {error}")))
    }
}

impl fmt::Display for Target {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Tcp { host, port, .. } if host.contains(':') => write!(out, "[{host}]:{port}"),
            Self::Tcp { host, port, .. } => write!(out, "{host}:{port}"),
            Self::Unix(path) | Self::Folder(path, _) => path.display().fmt(out),
        }
    }
}

pub struct Stream {
    pub socket: Socket,
    tls: Option<TlsSession>,
}

impl Stream {
    /// A second handle, for a thread that writes while this one reads.
    pub fn try_clone(&self) -> io::Result<Self> {
        Ok(Self { socket: self.socket.try_clone()?, tls: self.tls.clone() })
    }
}

impl Read for Stream {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        match &self.tls {
            Some(tls) => tls.read(&mut self.socket, buffer),
            None => self.socket.read(buffer),
        }
    }
}

impl Write for Stream {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        match &self.tls {
            Some(tls) => tls.write(&mut self.socket, bytes),
            None => self.socket.write(bytes),
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
