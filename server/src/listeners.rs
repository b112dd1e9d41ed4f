//! Opening the sockets that the settings ask for.

use std::io::{self, ErrorKind};
use std::net::{SocketAddr, ToSocketAddrs};

use mio::net::TcpListener;
use ruddle_core::Config;
use socket2::{Domain, Socket, Type};

/// With port 0 the system picks a free one, which every address then shares.
pub fn open(config: &Config) -> io::Result<Vec<TcpListener>> {
    let (mut listeners, mut port) = (Vec::new(), config.port());
    for entry in config.bind() {
        let (host, is_optional) =
            entry.strip_prefix('-').map_or((&**entry, false), |host| (host, true));
        match resolve(host, port).and_then(|address| listen(address, config.tcp_backlog())) {
            Ok(listener) => {
                port = listener.local_addr()?.port();
                listeners.push(listener);
            }
            Err(error) if is_optional && error.kind() != ErrorKind::AddrInUse => {
                log::info!("Not listening on {host:?}: {error}");
            }
            Err(error) => {
                let message = format!("cannot listen on {host:?}, port {port}: {error}");
                return Err(io::Error::new(error.kind(), message));
            }
        }
    }
    if listeners.is_empty() {
        return Err(io::Error::new(ErrorKind::InvalidInput, "'bind' has no address to listen on"));
    }
    Ok(listeners)
}

fn resolve(host: &str, port: u16) -> io::Result<SocketAddr> {
    let host = match host {
        "*" => "0.0.0.0",
        "::*" => "::",
        other => other,
    };
    (host, port).to_socket_addrs()?.next().ok_or(ErrorKind::AddrNotAvailable.into())
}

fn listen(address: SocketAddr, backlog: u32) -> io::Result<TcpListener> {
    let socket = Socket::new(Domain::for_address(address), Type::STREAM, None)?;
    if address.is_ipv6() {
        socket.set_only_v6(true)?;
    }
    // On Windows this option would let another process take the port over.
    socket.set_reuse_address(cfg!(unix))?;
    socket.set_nonblocking(true)?;
    socket.bind(&address.into())?;
    socket.listen(backlog as i32)?;
    Ok(TcpListener::from_std(socket.into()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_default_is_loopback_only() {
        for entry in Config::default().bind() {
            assert!(resolve(entry.trim_start_matches('-'), 0).unwrap().ip().is_loopback());
        }
    }
}
