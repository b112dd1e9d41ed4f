//! The server: an engine, and the network that feeds it, on one thread.

use std::io;
use std::net::SocketAddr;
use std::ops::ControlFlow;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use mio::Waker;
use ruddle_core::{Config, Engine, HostInfo};

use crate::network::Network;
use crate::{clock, listeners};

pub struct Server {
    engine: Engine,
    network: Network,
    addresses: Vec<SocketAddr>,
    stopper: Stopper,
}

/// Stops a running [`Server`] from another thread.
#[derive(Clone)]
pub struct Stopper {
    is_asked: Arc<AtomicBool>,
    waker: Arc<Waker>,
}

impl Stopper {
    pub fn stop(&self) -> io::Result<()> {
        self.is_asked.store(true, Ordering::Release);
        self.waker.wake()
    }
}

impl Server {
    /// Starts listening. Connections wait until [`Server::run`].
    pub fn bind(config: Config) -> io::Result<Self> {
        let listeners = listeners::open(&config)?;
        let addresses = listeners.iter().map(|listener| listener.local_addr());
        let addresses = addresses.collect::<io::Result<Vec<_>>>()?;
        let mut host = HostInfo::default();
        host.process_id = Some(std::process::id());
        host.tcp_port = addresses.first().map(SocketAddr::port);
        host.stopwatch = Some(clock::monotonic_ns);
        let mut engine = crate::new_engine(config)?;
        engine.set_host_info(host);
        let network = Network::new(listeners)?;
        network.attach(&mut engine);
        let stopper = Stopper { is_asked: Arc::default(), waker: network.waker() };
        Ok(Self { engine, network, addresses, stopper })
    }

    pub fn addresses(&self) -> &[SocketAddr] {
        &self.addresses
    }

    pub fn stopper(&self) -> Stopper {
        self.stopper.clone()
    }

    /// Serves until a client sends SHUTDOWN or a [`Stopper`] is used.
    pub fn run(&mut self) -> io::Result<()> {
        loop {
            let timeout = self.engine.poll_timeout();
            let flow = self.network.turn(&mut self.engine, timeout, |_| {})?;
            if flow == ControlFlow::Break(()) || self.stopper.is_asked.load(Ordering::Acquire) {
                return Ok(());
            }
        }
    }
}
