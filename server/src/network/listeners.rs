//! Opening the sockets that the settings ask for, and accepting connections on them.

use std::io::{self, ErrorKind};
use std::net::{Shutdown, SocketAddr, ToSocketAddrs};
use std::path::Path;

use mio::event::Source;
use mio::net::TcpListener;
use ruddle_core::Config;
use socket2::{Domain, SockAddr, SockRef, Type};

use super::Socket;
#[cfg(unix)]
use super::socket_file::{self, SocketFile};
use crate::door::Address;
use crate::process::Uninherited;
use crate::storage;

/// The settings that name a TCP port, on which every address of `bind` is listened to.
pub const PORTS: [(&str, Service); 3] =
    [("port", Service::Clients), ("tls-port", Service::TlsClients), ("cluster-port", Service::Bus)];

pub struct Listener {
    _uninherited: Uninherited,
    socket: Listening,
    pub service: Service,
}

enum Listening {
    Tcp(TcpListener, SocketAddr),
    #[cfg(unix)]
    Unix(SocketFile),
}

/// What becomes of a listener's connections.
#[derive(Clone, Copy, PartialEq)]
pub enum Service {
    Clients,
    TlsClients,
    /// The other nodes of a cluster.
    Bus,
    /// Only the user of an embedded database can reach it, so its clients count as direct callers.
    Private,
    /// The same for a folder's door, if `is_trusted`. A server asks its clients for its passwords.
    Door {
        is_trusted: bool,
    },
}

impl Listener {
    pub fn tcp(address: SocketAddr, backlog: u32, service: Service) -> io::Result<Self> {
        let socket = socket2::Socket::new(Domain::for_address(address), Type::STREAM, None)?;
        if address.is_ipv6() {
            socket.set_only_v6(true)?;
        }
        // On Windows this option would let another process take the port over.
        socket.set_reuse_address(cfg!(unix))?;
        socket.set_nonblocking(true)?;
        socket.bind(&address.into())?;
        socket.listen(backlog as i32)?;
        let socket = TcpListener::from_std(socket.into());
        let address = socket.local_addr()?;
        let _uninherited = Uninherited::of(&socket);
        Ok(Self { _uninherited, socket: Listening::Tcp(socket, address), service })
    }

    /// A `mode` of zero leaves the file's permissions to the umask.
    pub fn unix(path: &Path, mode: u32, backlog: u32, service: Service) -> io::Result<Self> {
        let grant = || if mode == 0 { Ok(()) } else { storage::set_mode(path, mode) };
        Self::on_file(path, SockAddr::unix(path).map(Address::from), backlog, service, grant)
    }

    /// For the holder of a folder. It is open to those who may write `model`, one of the data files.
    pub fn door(path: &Path, model: &Path, backlog: u32, is_trusted: bool) -> io::Result<Self> {
        let grant = || storage::grant_to_writers(path, model);
        Self::on_holders_file(path, backlog, Service::Door { is_trusted }, grant)
    }

    /// For the holder of a folder. It tells nothing, so it is open to all who can reach the folder.
    pub fn pulse(path: &Path) -> io::Result<Self> {
        const BACKLOG: u32 = 1024;
        Self::on_holders_file(path, BACKLOG, Service::Clients, || storage::set_mode(path, 0o666))
    }

    fn on_holders_file(
        path: &Path,
        backlog: u32,
        service: Service,
        grant: impl FnOnce() -> io::Result<()>,
    ) -> io::Result<Self> {
        #[cfg(unix)]
        socket_file::remove_any(path);
        Self::on_file(path, Address::of(path), backlog, service, grant)
    }

    fn on_file(
        path: &Path,
        address: io::Result<Address>,
        backlog: u32,
        service: Service,
        grant: impl FnOnce() -> io::Result<()>,
    ) -> io::Result<Self> {
        #[cfg(unix)]
        let listener = address.and_then(|address| {
            let file = SocketFile::bind(path, &address.name, backlog, grant)?;
            let _uninherited = Uninherited::of(&file.listener);
            Ok(Self { _uninherited, socket: Listening::Unix(file), service })
        });
        #[cfg(not(unix))]
        let listener = Err(io::Error::from(ErrorKind::Unsupported));
        listener.map_err(|error| refusal(format!("the unix socket {path:?}"), error))
    }

    pub fn is_door(&self) -> bool {
        matches!(self.service, Service::Door { .. })
    }

    pub fn address(&self) -> Option<SocketAddr> {
        match self.socket {
            Listening::Tcp(_, address) => Some(address),
            #[cfg(unix)]
            Listening::Unix(_) => None,
        }
    }

    /// For the log.
    pub fn name(&self) -> String {
        match &self.socket {
            Listening::Tcp(_, address) if self.service == Service::TlsClients => {
                format!("{address} (TLS)")
            }
            Listening::Tcp(_, address) if self.service == Service::Bus => {
                format!("{address} (cluster bus)")
            }
            Listening::Tcp(_, address) => address.to_string(),
            #[cfg(unix)]
            Listening::Unix(file) => format!("{:?}", file.path),
        }
    }

    pub fn source(&mut self) -> &mut dyn Source {
        match &mut self.socket {
            Listening::Tcp(socket, _) => socket,
            #[cfg(unix)]
            Listening::Unix(file) => &mut file.listener,
        }
    }

    /// A connection, with its peer's address and its own as CLIENT LIST shows them.
    pub fn accept(&self) -> io::Result<(Socket, String, String)> {
        match &self.socket {
            Listening::Tcp(listener, _) => {
                let (socket, address) = listener.accept()?;
                // This fails only for a connection that has been reset already.
                let local = socket.local_addr().map_err(|_| ErrorKind::ConnectionAborted)?;
                Ok((Socket::Tcp(socket), address.to_string(), local.to_string()))
            }
            #[cfg(unix)]
            Listening::Unix(file) => {
                let socket = Socket::Unix(file.listener.accept()?.0);
                let address = format!("{}:0", file.path.display());
                Ok((socket, address.clone(), address))
            }
        }
    }
}

impl Drop for Listener {
    /// Frees the port even if a forked child has a copy of the descriptor.
    fn drop(&mut self) {
        if let Listening::Tcp(socket, _) = &self.socket {
            _ = SockRef::from(socket).shutdown(Shutdown::Both);
        }
    }
}

fn refusal(place: String, error: io::Error) -> io::Error {
    io::Error::new(error.kind(), format!("cannot listen on {place}: {error}"))
}

/// Writes the ports and addresses that it has chosen into `config`.
pub fn open(config: &mut Config) -> io::Result<Vec<Listener>> {
    config.fix_addresses();
    config
        .check_bus_protection(None)
        .map_err(|error| io::Error::new(ErrorKind::InvalidInput, error))?;
    let mut listeners = Vec::new();
    for (name, service) in PORTS {
        listeners.extend(open_port(config, name, service)?);
    }
    if let Some((path, mode)) = config.unix_socket() {
        listeners.push(Listener::unix(
            path.as_ref(),
            mode,
            config.tcp_backlog(),
            Service::Clients,
        )?);
    }
    if listeners.is_empty() {
        let cause = "nothing to listen on: give a 'port' and a 'bind' address, or a 'unixsocket'";
        return Err(io::Error::new(ErrorKind::InvalidInput, cause));
    }
    Ok(listeners)
}

/// Listens on the port of the setting `name`. For `auto` the system picks one, which every address
/// then shares, and which the setting is given.
pub fn open_port(config: &mut Config, name: &str, service: Service) -> io::Result<Vec<Listener>> {
    let mut port = match config.get(name).and_then(|port| port.parse().ok()) {
        _ if service == Service::Bus && !config.is_cluster_node() => return Ok(Vec::new()),
        _ if service == Service::Bus => config.bus_port().ok_or_else(|| {
            let cause =
                "the cluster bus needs a 'cluster-port', or a clients' port from 1 to 55535";
            io::Error::new(ErrorKind::InvalidInput, cause)
        })?,
        Some(0) => return Ok(Vec::new()),
        number => number.unwrap_or(0),
    };
    let (mut listeners, is_picked) = (Vec::new(), port == 0);
    for entry in addresses_of(config, service) {
        let (host, is_optional) =
            entry.strip_prefix('-').map_or((entry, false), |host| (host, true));
        let listen = |address| Listener::tcp(address, config.tcp_backlog(), service);
        match resolve(host, port).and_then(listen) {
            Ok(listener) => {
                port = listener.address().map_or(port, |address| address.port());
                listeners.push(listener);
            }
            Err(error) if is_optional && error.kind() != ErrorKind::AddrInUse => {
                log::info!("Not listening on {host:?}: {error}");
            }
            Err(error) => return Err(refusal(format!("{host:?}, port {port}"), error)),
        }
    }
    if service == Service::Bus {
        warn_of_bus(config, &listeners);
    }
    if is_picked && port != 0 {
        config.set(name, &port.to_string()).map_err(io::Error::other)?;
    }
    Ok(listeners)
}

pub fn addresses_of(config: &Config, service: Service) -> Vec<&str> {
    if service == Service::Bus { config.bus_bind() } else { config.bind() }
}

fn warn_of_bus(config: &Config, listeners: &[Listener]) {
    let mut addresses = listeners.iter().filter_map(Listener::address);
    if config.confines_bus() {
        log::warn!(
            "Only nodes on this machine can reach the cluster bus, which 'requirepass' does not \
             guard. For others, set 'bind' to an address on a private network, or 'tls-cluster \
             yes', or 'cluster-bus-port-protected-mode no'"
        );
    } else if !config.bus_uses_tls() && addresses.any(|address| !address.ip().is_loopback()) {
        log::warn!(
            "The cluster bus port is not authenticated: whoever reaches it can join the cluster. \
             Keep it on a private network, or set 'tls-cluster yes'"
        );
    }
}

fn resolve(host: &str, port: u16) -> io::Result<SocketAddr> {
    let host = match host {
        "*" => "0.0.0.0",
        "::*" => "::",
        other => other,
    };
    (host, port).to_socket_addrs()?.next().ok_or(ErrorKind::AddrNotAvailable.into())
}

#[cfg(test)]
mod tests {
    use super::*;

    /// What a server would listen on. Nothing is bound.
    fn addresses_for(service: Service, settings: &[(&str, &str)]) -> Vec<String> {
        let mut config = Config::default();
        settings.iter().for_each(|(name, value)| config.set(name, value).unwrap());
        config.fix_addresses();
        // It comes too late to count.
        config.set("requirepass", "later").unwrap();
        let address = |entry: &str| resolve(entry.trim_start_matches('-'), 0).unwrap().ip();
        addresses_of(&config, service).into_iter().map(|entry| address(entry).to_string()).collect()
    }

    fn addresses(settings: &[(&str, &str)]) -> Vec<String> {
        addresses_for(Service::Clients, settings)
    }

    #[test]
    fn a_password_alone_does_not_open_the_cluster_bus() {
        let node = [("cluster-enabled", "yes"), ("requirepass", "secret")];
        let bus = |more: &[_]| addresses_for(Service::Bus, &[&node, more].concat());
        assert_eq!(addresses(&node), ["0.0.0.0", "::"]);
        assert_eq!(bus(&[]), ["127.0.0.1", "::1"]);
        assert_eq!(bus(&[("protected-mode", "no")]), ["127.0.0.1", "::1"]);
        assert_eq!(bus(&[("bind", "192.0.2.1")]), ["192.0.2.1"]);
        assert_eq!(bus(&[("tls-cluster", "yes")]), ["0.0.0.0", "::"]);
        assert_eq!(bus(&[("cluster-bus-port-protected-mode", "no")]), ["0.0.0.0", "::"]);
    }

    #[test]
    fn the_default_is_loopback_until_the_server_is_guarded_or_opened() {
        assert_eq!(addresses(&[]), ["127.0.0.1", "::1"]);
        assert_eq!(addresses(&[("requirepass", "secret")]), ["0.0.0.0", "::"]);
        assert_eq!(addresses(&[("protected-mode", "no")]), ["0.0.0.0", "::"]);
        assert_eq!(addresses(&[("protected-mode", "no"), ("bind", "::1")]), ["::1"]);
    }
}
