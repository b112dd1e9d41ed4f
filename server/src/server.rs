//! The server: an engine and the network that feeds it, with storage and any I/O threads beside it.

use std::io;
use std::net::SocketAddr;
use std::ops::ControlFlow;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use mio::Waker;
use ruddle_core::storage::{FinalSave, Notice};
use ruddle_core::{Config, Engine};

use crate::network::listeners::Listener;
use crate::network::{Network, Tls, listeners};
use crate::storage::{self, Storage};
use crate::{clock, home, sentinel, system};

pub struct Server {
    engine: Engine,
    network: Network,
    addresses: Vec<SocketAddr>,
    stopper: Stopper,
    /// Taken by the one run that there is.
    folder: Option<PathBuf>,
}

/// Stops a running [`Server`] from another thread.
#[derive(Clone)]
pub struct Stopper {
    is_asked: Arc<AtomicBool>,
    waker: Arc<Waker>,
}

impl Stopper {
    /// Does what SHUTDOWN does: if the data cannot be saved, the server logs that and serves on.
    pub fn stop(&self) -> io::Result<()> {
        self.is_asked.store(true, Ordering::Release);
        self.waker.wake()
    }
}

impl Server {
    /// Starts listening. Connections wait until [`Server::run`].
    pub fn bind(mut config: Config) -> io::Result<Self> {
        home::expand_dir(&mut config)?;
        storage::make_folder(config.dir().as_ref())?;
        let folder = storage::settle_in(config.dir().to_owned().as_ref(), &mut config)?;
        home::warn_if_unexpanded(&folder);
        let tls = Tls::load(&config)?;
        let listeners = listeners::open(&mut config)?;
        let addresses: Vec<_> = listeners.iter().filter_map(Listener::address).collect();
        let mut engine = crate::new_engine(config)?;
        let host = engine.host_info_mut();
        host.multiplexing_api = system::MULTIPLEXING_API;
        host.stopwatch = Some(clock::monotonic_ns);
        let network = Network::new()?;
        listeners.into_iter().try_for_each(|listener| network.sockets().listen(listener))?;
        network.sockets().tls = tls;
        network.sockets().announce_port(&mut engine);
        network.attach(&mut engine);
        network.start_workers(&mut engine)?;
        let stopper = Stopper { is_asked: Arc::default(), waker: network.waker() };
        Ok(Self { engine, network, addresses, stopper, folder: Some(folder) })
    }

    /// The TCP addresses that it began with, those without TLS first.
    pub fn addresses(&self) -> &[SocketAddr] {
        &self.addresses
    }

    #[cfg(feature = "program")]
    pub(crate) fn engine(&mut self) -> &mut Engine {
        &mut self.engine
    }

    pub fn stopper(&self) -> Stopper {
        self.stopper.clone()
    }

    /// Loads the data, answering LOADING if there is much, and serves it until a client sends
    /// SHUTDOWN or a [`Stopper`] is used. The data files are free again when it returns.
    ///
    /// If they cannot be loaded, the error holds a [`StorageError`](crate::StorageError).
    pub fn run(&mut self) -> io::Result<()> {
        self.run_then(|| {})
    }

    /// As [`Server::run`], calling `on_ready` once the data is loaded.
    pub(crate) fn run_then(&mut self, on_ready: impl FnMut()) -> io::Result<()> {
        let folder = self.folder.take().ok_or_else(|| io::Error::other("a server runs once"))?;
        let waker = self.network.waker();
        let mut storage = Storage::new(folder, move || _ = waker.wake());
        // No embedded database could take a node's place.
        if !self.engine.config().is_cluster_node() {
            storage.share();
        }
        let outcome = self.serve(&mut storage, on_ready);
        let mut sockets = self.network.sockets();
        sockets.close_door();
        drop(storage);
        if outcome.is_ok() {
            sockets.see_guests_off(&mut self.engine);
        }
        sockets.close();
        outcome
    }

    fn serve(&mut self, storage: &mut Storage, mut on_ready: impl FnMut()) -> io::Result<()> {
        let Self { engine, network, stopper, .. } = self;
        let mut loaded = if engine.config().concerns_sentinel() {
            engine.start_sentinel(sentinel::System::default()).map_err(io::Error::other)?;
            Some(Ok(()))
        } else {
            storage.load_if_small(engine)
        };
        let mut has_data = false;
        loop {
            let is_ready = loaded.take().transpose().map_err(io::Error::other)?.is_some();
            has_data |= is_ready;
            if has_data && let Some(snapshot) = storage.take_shared_lock() {
                let opened = network.sockets().open_door(engine, &snapshot, false);
                opened.unwrap_or_else(|error| log::warn!("No other process can attach: {error}"));
            }
            if is_ready {
                announce(network);
                on_ready();
            }
            let flow = network.turn(engine, engine.poll_timeout(), |engine| {
                if stopper.is_asked.swap(false, Ordering::Acquire) {
                    engine.shut_down(FinalSave::AsConfigured);
                }
                storage.advance(engine);
            })?;
            for outcome in storage::outcomes(engine) {
                match outcome {
                    Notice::Opened(outcome) => loaded = Some(outcome),
                    Notice::Closed(Err(error)) => log::error!("Not shutting down: {error}"),
                    _ => {}
                }
            }
            if flow == ControlFlow::Break(()) {
                return Ok(());
            }
        }
    }
}

fn announce(network: &Network) {
    let sockets = network.sockets();
    let asked_for = sockets.listeners().iter().filter(|listener| !listener.is_door());
    let names: Vec<_> = asked_for.map(Listener::name).collect();
    log::info!("Ready to accept connections on {}", names.join(" and "));
}
