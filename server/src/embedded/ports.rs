//! The TCP ports of a process that does not have the engine. Each client gets a bridge.

use std::io::{self, ErrorKind};
use std::net::{Ipv4Addr, SocketAddr, TcpListener};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use ruddle_core::sharing::PortClient;
use socket2::SockRef;

use super::site::Site;
use super::{bridge, enter};
use crate::process::Uninherited;
use crate::system;

/// How long closing may have to wait for a port's thread.
const LOOK_IN: Duration = Duration::from_millis(200);

pub struct Ports {
    /// `None` if the holder has a password of its own, or wants none.
    pub password: Option<String>,
    open: Mutex<Vec<(SocketAddr, JoinHandle<()>)>>,
    is_closed: Arc<AtomicBool>,
}

impl Ports {
    pub fn new(makes_up_password: bool) -> io::Result<Self> {
        let mut secret = [0; 16];
        getrandom::fill(&mut secret).map_err(|error| io::Error::other(error.to_string()))?;
        let password = makes_up_password.then(|| format!("{:032x}", u128::from_le_bytes(secret)));
        Ok(Self { password, open: Mutex::default(), is_closed: Arc::default() })
    }

    /// As [`Database::listen_tcp`](super::Database::listen_tcp).
    pub fn listen(&self, site: &Arc<Site>, port: u16) -> io::Result<SocketAddr> {
        let mut open = enter(&self.open);
        if let Some((address, _)) = open.iter().find(|(it, _)| port == 0 || port == it.port()) {
            return Ok(*address);
        }
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port))?;
        listener.set_nonblocking(true)?;
        let (address, site) = (listener.local_addr()?, Arc::clone(site));
        let (password, is_closed) = (self.password.clone(), Arc::clone(&self.is_closed));
        let serve = move || {
            let _uninherited = Uninherited::of(&listener);
            let descriptor = system::descriptor(&SockRef::from(&listener));
            while !is_closed.load(Ordering::Relaxed) {
                match listener.accept() {
                    Ok((client, peer)) => {
                        let (address, local_address) = (peer.to_string(), address.to_string());
                        let named =
                            PortClient { address, local_address, password: password.clone() };
                        _ = client.set_nodelay(true);
                        _ = bridge::serve(&site, client.into(), Some(named));
                    }
                    Err(error) if error.kind() == ErrorKind::WouldBlock => {
                        system::wait_for_sockets(&[(descriptor, false)], LOOK_IN);
                    }
                    Err(_) => thread::sleep(LOOK_IN),
                }
            }
        };
        open.push((address, thread::Builder::new().name("ruddle-port".into()).spawn(serve)?));
        Ok(address)
    }

    pub fn close(&self) {
        self.is_closed.store(true, Ordering::Relaxed);
        enter(&self.open).drain(..).for_each(|(_, thread)| _ = thread.join());
    }
}
