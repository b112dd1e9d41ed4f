//! The sockets of an embedded database, for clients that speak Redis's protocol.

use std::io::{self, ErrorKind};
use std::net::{Ipv4Addr, SocketAddr};
use std::path::PathBuf;
use std::sync::Arc;

use super::ports::Ports;
use super::shared::{Shared, State};
use super::site::Site;
use super::{Database, Error, bridge, enter};
use crate::door::{self, Stream};
use crate::network::Network;
use crate::network::listeners::{Listener, Service};

/// Dropping it closes the sockets, and removes the private one with its folder.
pub struct Listening {
    pub network: Network,
    /// Until it has, there can be no replica to pass changes on to.
    pub has_served: bool,
    private_socket: Option<(PathBuf, tempfile::TempDir)>,
}

impl Drop for Listening {
    fn drop(&mut self) {
        self.network.sockets().close();
    }
}

impl Database {
    /// The URL of a unix socket whose clients need no password: `unix://` and
    /// [the path](Database::socket_path).
    ///
    /// A folder's is the same every time, and leads to whichever process holds the folder. Any other
    /// database listens in a new temporary folder that only this user can enter, until it is closed.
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
        let handle = &self.0;
        handle.check_open()?;
        if let Some(request) = &handle.shared_folder {
            if request.options.read_only {
                let cause = "a read-only database has no socket, for the folder's takes writes";
                return Err(Error::Io(io::Error::new(ErrorKind::Unsupported, cause)));
            }
            return door::lasting_path(&door::door_of(&request.snapshot())).map_err(Error::Io);
        } else if let Some(path) = handle.private_socket.get() {
            return Ok(path.clone());
        }
        let path = handle.site()?.held.get().ok_or(Error::Forked)?.open_private_socket()?;
        Ok(handle.private_socket.get_or_init(|| path).clone())
    }

    /// Listens on a TCP port of 127.0.0.1, or on any free one for 0, and returns its URL. A port that
    /// the database has already, or 0 if it has any, is used again.
    ///
    /// Every user of the machine can reach it, so its clients are asked for `requirepass`. Without
    /// one they are asked for a password that is made up, and that the URL holds:
    /// `redis://default:PASSWORD@127.0.0.1:6380`. With `protected-mode no` none is made up.
    pub fn listen_tcp(&self, port: u16) -> Result<String, Error> {
        let login = self.port_password()?.map(|password| format!("default:{password}@"));
        let site = self.0.site()?;
        let address = match site.server_of_ports()? {
            Server::Engine(shared) => shared.open_port(port),
            Server::Bridges(ports) => ports.listen(&site, port).map_err(Error::Io),
        };
        let address = address.map_err(|error| match error {
            Error::Io(error) => {
                let address = SocketAddr::from((Ipv4Addr::LOCALHOST, port));
                Error::Io(io::Error::new(
                    error.kind(),
                    format!("cannot listen on {address}: {error}"),
                ))
            }
            other => other,
        })?;
        Ok(format!("redis://{}{address}", login.unwrap_or_default()))
    }

    /// The made-up password in the URL of [`Database::listen_tcp`], for a client that takes no URL.
    /// `None` if the URL has none.
    pub fn port_password(&self) -> Result<Option<String>, Error> {
        match self.0.site()?.server_of_ports()? {
            Server::Engine(shared) => {
                shared.guard(|| Ok(shared.lock()?.engine.guard_port().map(String::from)))
            }
            Server::Bridges(ports) => Ok(ports.password.clone()),
        }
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
        let site = self.0.site()?;
        if let Some(shared) = site.held.get() {
            return shared.connect_socket();
        }
        let (ours, theirs) = std::os::unix::net::UnixStream::pair().map_err(Error::Io)?;
        bridge::serve(&site, ours.into(), None).map(|()| theirs).map_err(Error::Io)
    }
}

enum Server<'a> {
    Engine(&'a Arc<Shared>),
    Bridges(&'a Ports),
}

impl Site {
    /// Whichever is first stays, since its password has been given out.
    fn server_of_ports(&self) -> Result<Server<'_>, Error> {
        Ok(match (self.ports.get(), self.held.get()) {
            (Some(ports), _) => Server::Bridges(ports),
            (None, Some(shared)) => Server::Engine(shared),
            (None, None) => {
                let legacy = enter(&self.legacy).clone();
                // A holder that has not been heard from may have no password.
                let ports = Ports::new(legacy.settings.is_none() || legacy.makes_up_password);
                let ports = ports.map_err(Error::Io)?;
                Server::Bridges(self.ports.get_or_init(|| ports))
            }
        })
    }
}

impl Shared {
    /// Opens the folder's door, if its lock has just been taken.
    pub(super) fn follow_lock(&self, state: &mut State) -> io::Result<()> {
        let Some(snapshot) = state.storage.as_ref().and_then(|it| it.take_shared_lock()) else {
            return Ok(());
        };
        self.open_network(state)?;
        let State { engine, listening: Some(open), .. } = state else { return Ok(()) };
        open.network.sockets().open_door(engine, &snapshot, true)
    }

    pub(super) fn has_door(&self) -> bool {
        let has_door =
            |open: &Listening| open.network.sockets().listeners().iter().any(Listener::is_door);
        self.lock().is_ok_and(|state| state.listening.as_ref().is_some_and(has_door))
    }

    /// A socket for a guest in this very process.
    pub(super) fn dial(&self) -> io::Result<Stream> {
        #[cfg(unix)]
        match self.connect_socket() {
            Ok(socket) => return Stream::new(socket.into()),
            Err(Error::Io(error)) => return Err(error),
            Err(_) => {}
        }
        Err(ErrorKind::ConnectionRefused.into())
    }

    #[cfg(unix)]
    fn connect_socket(&self) -> Result<std::os::unix::net::UnixStream, Error> {
        let theirs = self.with_sockets(|listening, _| {
            let (ours, theirs) = mio::net::UnixStream::pair()?;
            let theirs = std::os::unix::net::UnixStream::from(theirs);
            theirs.set_nonblocking(false)?;
            listening.network.sockets().adopt(crate::network::Socket::Unix(ours));
            Ok(theirs)
        })?;
        self.alarm.ring();
        Ok(theirs)
    }

    #[cfg(unix)]
    fn open_private_socket(&self) -> Result<PathBuf, Error> {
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

    fn open_port(&self, port: u16) -> Result<SocketAddr, Error> {
        self.with_sockets(|listening, backlog| {
            let mut sockets = listening.network.sockets();
            let mut open = sockets.listeners().iter().filter_map(Listener::address);
            if let Some(address) = open.find(|address| port == 0 || port == address.port()) {
                return Ok(address);
            }
            let asked = SocketAddr::from((Ipv4Addr::LOCALHOST, port));
            let listener = Listener::tcp(asked, backlog, Service::Clients)?;
            let address = listener.address().unwrap_or(asked);
            sockets.listen(listener).map(|()| address)
        })
    }

    fn with_sockets<T>(
        &self,
        work: impl FnOnce(&mut Listening, u32) -> io::Result<T>,
    ) -> Result<T, Error> {
        self.guard(|| {
            let state = &mut *self.lock()?;
            let backlog = state.engine.config().tcp_backlog();
            let outcome = self.open_network(state).and_then(|open| work(open, backlog));
            if let Some(open) = &state.listening {
                open.network.sockets().announce_port(&mut state.engine);
            }
            outcome.map_err(Error::Io)
        })
    }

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
                Ok(absent.insert(Listening { network, has_served: false, private_socket: None }))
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
