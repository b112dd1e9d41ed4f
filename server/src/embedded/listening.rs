//! The sockets of an embedded database, for clients that speak Redis's protocol.

use std::io;
use std::net::{Ipv4Addr, SocketAddr};
use std::path::PathBuf;

use super::shared::{Shared, State};
use super::{Database, Error};
use crate::network::Network;
use crate::network::listeners::{Listener, Service};

/// Dropping it closes the sockets, and removes the private one with its folder.
pub struct Listening {
    pub network: Network,
    private_socket: Option<(PathBuf, tempfile::TempDir)>,
}

impl Drop for Listening {
    fn drop(&mut self) {
        self.network.sockets().close();
    }
}

impl Database {
    /// Listens on a unix socket in a new temporary folder that only this user can enter, and returns
    /// its URL: `unix://` and [the path](Database::socket_path). Its clients need no password.
    /// Later calls return the same one, and closing the database removes it.
    #[cfg(unix)]
    pub fn listen(&self) -> Result<String, Error> {
        use std::os::unix::ffi::OsStrExt;
        let escape = |&byte: &u8| match byte.is_ascii_alphanumeric() || b"/-._~".contains(&byte) {
            true => char::from(byte).to_string(),
            false => format!("%{byte:02X}"),
        };
        let path: String = self.socket_path()?.as_os_str().as_bytes().iter().map(escape).collect();
        Ok(format!("unix://{path}"))
    }

    /// As [`Database::listen`], for a client that takes a path and not a URL.
    #[cfg(unix)]
    pub fn socket_path(&self) -> Result<PathBuf, Error> {
        self.with_sockets(|listening, backlog| {
            if let Some((path, _)) = &listening.private_socket {
                return Ok(path.clone());
            }
            let (path, folder) = private_path()?;
            let listener = Listener::unix(&path, 0o600, backlog, Service::Private)?;
            listening.network.sockets().listen(listener)?;
            listening.private_socket = Some((path.clone(), folder));
            Ok(path)
        })
    }

    /// Listens on a TCP port of 127.0.0.1, or on any free one for 0, and returns its URL. A port that
    /// the database has already, or 0 if it has any, is used again.
    ///
    /// Every user of the machine can reach it, so its clients are asked for `requirepass`. Without
    /// one they are asked for a password that is made up, and that the URL holds:
    /// `redis://default:PASSWORD@127.0.0.1:6380`. With `protected-mode no` none is made up.
    pub fn listen_tcp(&self, port: u16) -> Result<String, Error> {
        let login = self.port_password()?.map(|password| format!("default:{password}@"));
        let address = self.with_sockets(|listening, backlog| {
            let mut sockets = listening.network.sockets();
            let mut open = sockets.listeners().iter().filter_map(Listener::address);
            if let Some(address) = open.find(|address| port == 0 || port == address.port()) {
                return Ok(address.to_string());
            }
            let address = SocketAddr::from((Ipv4Addr::LOCALHOST, port));
            let listener = Listener::tcp(address, backlog, Service::Clients).map_err(|error| {
                io::Error::new(error.kind(), format!("cannot listen on {address}: {error}"))
            })?;
            let name = listener.name();
            sockets.listen(listener).map(|()| name)
        })?;
        Ok(format!("redis://{}{address}", login.unwrap_or_default()))
    }

    /// The made-up password in the URL of [`Database::listen_tcp`], for a client that takes no URL.
    /// `None` if the URL has none.
    pub fn port_password(&self) -> Result<Option<String>, Error> {
        let shared = self.shared();
        shared.guard(|| Ok(shared.lock()?.engine.guard_port().map(String::from)))
    }

    /// Returns a blocking socket that is connected to the database, for a client library that needs
    /// a descriptor. It speaks RESP2 at first, and needs no password.
    ///
    /// ```
    /// use std::io::Write;
    /// use ruddle_server::{Config, Database};
    ///
    /// let database = Database::in_memory(Config::default())?;
    /// let mut socket = database.connect_socket()?;
    /// socket.write_all(b"PING\r\nQUIT\r\n")?;
    /// assert_eq!(std::io::read_to_string(socket)?, "+PONG\r\n+OK\r\n");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[cfg(unix)]
    pub fn connect_socket(&self) -> Result<std::os::unix::net::UnixStream, Error> {
        let theirs = self.with_sockets(|listening, _| {
            let (ours, theirs) = mio::net::UnixStream::pair()?;
            let theirs = std::os::unix::net::UnixStream::from(theirs);
            theirs.set_nonblocking(false)?;
            listening.network.sockets().adopt(crate::network::Socket::Unix(ours));
            Ok(theirs)
        })?;
        self.shared().alarm.ring();
        Ok(theirs)
    }

    fn with_sockets<T>(
        &self,
        work: impl FnOnce(&mut Listening, u32) -> io::Result<T>,
    ) -> Result<T, Error> {
        let shared = self.shared();
        shared.guard(|| {
            let state = &mut *shared.lock()?;
            let backlog = state.engine.config().tcp_backlog();
            let outcome = shared.open_network(state).and_then(|open| work(open, backlog));
            if let Some(open) = &state.listening {
                open.network.sockets().announce_port(&mut state.engine);
            }
            outcome.map_err(Error::Io)
        })
    }
}

impl Shared {
    pub(super) fn open_network<'a>(&self, state: &'a mut State) -> io::Result<&'a mut Listening> {
        if state.is_closed {
            return Err(io::Error::other(Error::Closed));
        }
        self.start_keeper(state)?;
        match &mut state.listening {
            Some(listening) => Ok(listening),
            absent => {
                let network = Network::new()?;
                network.sockets().may_be_inherited = true;
                self.alarm.connect_to(network.waker());
                Ok(absent.insert(Listening { network, private_socket: None }))
            }
        }
    }
}

#[cfg(unix)]
fn private_path() -> io::Result<(PathBuf, tempfile::TempDir)> {
    use std::os::unix::fs::PermissionsExt;
    /// A socket's whole path may have only about 100 bytes.
    const MAX_PARENT_BYTES: usize = 72;

    let parent = std::path::absolute(std::env::temp_dir())?;
    let parent = if parent.as_os_str().len() > MAX_PARENT_BYTES { "/tmp".into() } else { parent };
    let permissions = std::fs::Permissions::from_mode(0o700);
    let folder =
        tempfile::Builder::new().prefix("ruddle-").permissions(permissions).tempdir_in(parent)?;
    Ok((folder.path().join("ruddle.sock"), folder))
}
