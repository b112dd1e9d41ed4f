//! Connecting the engine's links, without ever blocking the loop.
//!
//! A name is looked up on a thread of its own. Its addresses are then tried in turn. The engine keeps
//! the timeout, and closes a link that takes too long.

use std::collections::HashMap;
use std::io::{self, ErrorKind};
use std::net::{IpAddr, SocketAddr, ToSocketAddrs};
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, Sender};
use std::{thread, vec};

use mio::net::TcpStream;
use mio::{Interest, Registry, Token, Waker};
use ruddle_core::{ClientId, DialTarget};

type Addresses = vec::IntoIter<SocketAddr>;
type Lookup = (ClientId, io::Result<Addresses>);

/// A connected socket with its own address and its peer's, or why there is none.
pub type Outcome = io::Result<(TcpStream, SocketAddr, SocketAddr)>;

pub struct Dialer {
    /// By slot.
    dials: HashMap<usize, Dial>,
    report: Sender<Lookup>,
    looked_up: Receiver<Lookup>,
    waker: Arc<Waker>,
}

struct Dial {
    id: ClientId,
    /// None during the lookup.
    socket: Option<TcpStream>,
    untried: Addresses,
}

impl Dialer {
    pub fn new(waker: Arc<Waker>) -> Self {
        let (report, looked_up) = mpsc::channel();
        Self { dials: HashMap::new(), report, looked_up, waker }
    }

    #[inline]
    pub fn is_idle(&self) -> bool {
        self.dials.is_empty()
    }

    pub fn begin(&mut self, id: ClientId, &DialTarget { ref host, port, .. }: &DialTarget) {
        self.dials.insert(id.slot(), Dial { id, socket: None, untried: Addresses::default() });
        let (report, waker) = (self.report.clone(), Arc::clone(&self.waker));
        let finish = move |addresses| {
            _ = report.send((id, addresses));
            _ = waker.wake();
        };
        if let Ok(ip) = host.parse::<IpAddr>() {
            return finish(Ok(vec![(ip, port).into()].into_iter()));
        }
        let (target, finish_later) = ((host.clone(), port), finish.clone());
        let builder = thread::Builder::new().name("ruddle-lookup".into());
        if let Err(error) = builder.spawn(move || finish_later(target.to_socket_addrs())) {
            finish(Err(error));
        }
    }

    /// False if the client was not being dialled.
    pub fn abandon(&mut self, id: ClientId, registry: &Registry) -> bool {
        let Some(mut dial) = self.dials.remove(&id.slot()) else { return false };
        dial.take_socket(registry);
        true
    }

    /// Goes on with the links whose slots have had an event, and with those that have been looked up.
    /// Returns the ones that have come to an end.
    pub fn advance(&mut self, slots: &[usize], registry: &Registry) -> Vec<(ClientId, Outcome)> {
        let mut ended = Vec::new();
        for slot in slots {
            if let Some(dial) = self.dials.get_mut(slot) {
                ended.extend(dial.check(registry).map(|outcome| (dial.id, outcome)));
            }
        }
        for (id, addresses) in self.looked_up.try_iter() {
            let dial = self.dials.get_mut(&id.slot()).filter(|dial| dial.id == id);
            let Some(dial) = dial else { continue };
            let begun = addresses.and_then(|addresses| {
                dial.untried = addresses;
                dial.try_next(ErrorKind::AddrNotAvailable.into(), registry)
            });
            ended.extend(begun.err().map(|error| (id, Err(error))));
        }
        ended.iter().for_each(|(id, _)| _ = self.dials.remove(&id.slot()));
        ended
    }

    pub fn clear(&mut self) {
        self.dials.clear();
    }
}

impl Dial {
    /// `None` while it is still under way.
    fn check(&mut self, registry: &Registry) -> Option<Outcome> {
        let addresses = match addresses_once_connected(self.socket.as_ref()?) {
            Err(error) if error.kind() == ErrorKind::NotConnected => return None,
            addresses => addresses,
        };
        let socket = self.take_socket(registry)?;
        match addresses {
            Ok((local, remote)) => Some(Ok((socket, local, remote))),
            Err(error) => self.try_next(error, registry).err().map(Err),
        }
    }

    /// Fails with the last error once no address is left.
    fn try_next(&mut self, mut error: io::Error, registry: &Registry) -> io::Result<()> {
        for address in &mut self.untried {
            let connecting = TcpStream::connect(address).and_then(|mut socket| {
                registry.register(&mut socket, Token(self.id.slot()), Interest::WRITABLE)?;
                Ok(socket)
            });
            match connecting {
                Ok(socket) => {
                    self.socket = Some(socket);
                    return Ok(());
                }
                Err(latest) => error = latest,
            }
        }
        Err(error)
    }

    fn take_socket(&mut self, registry: &Registry) -> Option<TcpStream> {
        let mut socket = self.socket.take()?;
        _ = registry.deregister(&mut socket);
        Some(socket)
    }
}

fn addresses_once_connected(socket: &TcpStream) -> io::Result<(SocketAddr, SocketAddr)> {
    socket.take_error()?.map_or(Ok(()), Err)?;
    let (remote, local) = (socket.peer_addr()?, socket.local_addr()?);
    // A socket that dials an unused port of its own machine may be given that very port.
    if local == remote { Err(ErrorKind::ConnectionRefused.into()) } else { Ok((local, remote)) }
}
