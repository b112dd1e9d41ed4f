//! Every socket of a network, and which of them have something to do.

use std::collections::VecDeque;
use std::io::{self, ErrorKind, Write};
use std::mem;
use std::sync::Arc;
use std::time::Duration;

use mio::{Events, Interest, Registry, Waker};
use ruddle_core::{ClientId, Engine, Event, Peer};

use super::connection::{self, Connection};
use super::dialer::Dialer;
use super::listeners::{Listener, Service};
use super::tls::{Session, Tls};
use super::workers::Workers;
use super::{LISTENERS, Socket};
use crate::system;

/// Clients leave this many descriptors for data files and links.
const SPARE_DESCRIPTORS: u64 = 8;
const MAX_ACCEPTS_PER_TURN: usize = 1000;
/// How soon to try again after running out of descriptors.
const ACCEPT_RETRY: Duration = Duration::from_millis(100);

pub struct Sockets {
    registry: Registry,
    pub(super) listeners: Vec<Listener>,
    pub tls: Tls,
    /// Connections may be waiting to be accepted, which is to be tried after this long.
    accept_after: Option<Duration>,
    is_turning_away: bool,
    /// Ends of socket pairs, which the next turn admits.
    adopted: Vec<Socket>,
    dialer: Dialer,
    pub(super) connections: Vec<Option<Connection>>,
    readers: VecDeque<usize>,
    /// They have the sockets of the clients that come by a port or by the unix socket.
    pub(super) workers: Option<Workers>,
    /// The slot of the client whose script is paused. It is not read, written or dropped.
    pub(super) paused: Option<usize>,
    pub(super) has_shut_down: bool,
    /// CONFIG SET has run since this was last cleared.
    pub(super) is_reconfigured: bool,
    /// The program may fork, and a socket that a child still has is not ended by closing it.
    pub may_be_inherited: bool,
}

impl Sockets {
    pub(super) fn new(registry: Registry, waker: Arc<Waker>) -> Self {
        Self {
            registry,
            listeners: Vec::new(),
            tls: Tls::default(),
            accept_after: None,
            is_turning_away: false,
            adopted: Vec::new(),
            dialer: Dialer::new(waker),
            connections: Vec::new(),
            readers: VecDeque::new(),
            workers: None,
            paused: None,
            has_shut_down: false,
            is_reconfigured: false,
            may_be_inherited: false,
        }
    }

    pub(super) fn start_workers(&mut self, count: usize, waker: Arc<Waker>) -> io::Result<()> {
        self.workers = Some(Workers::start(count, self.registry.try_clone()?, waker)?);
        Ok(())
    }

    pub fn listeners(&self) -> &[Listener] {
        &self.listeners
    }

    pub fn listen(&mut self, mut listener: Listener) -> io::Result<()> {
        listener.source().register(&self.registry, LISTENERS, Interest::READABLE)?;
        self.listeners.push(listener);
        Ok(())
    }

    /// Whether any client or link has been connected.
    pub fn has_served(&self) -> bool {
        !self.connections.is_empty()
    }

    /// Tells the engine at which port other servers reach it: one that speaks as its own links do.
    pub fn announce_port(&self, engine: &mut Engine) {
        let uses_tls = engine.config().dials_with_tls();
        let on_tcp = self.listeners.iter().filter(|listener| listener.address().is_some());
        let on_tcp = on_tcp.filter(|listener| listener.service != Service::Bus);
        let best = on_tcp.min_by_key(|one| (one.service == Service::TlsClients) != uses_tls);
        let address = best.and_then(Listener::address);
        engine.host_info_mut().tcp_port = Some(address.map_or(0, |address| address.port()));
    }

    /// Takes a socket whose other end is in this process. The wait must be ended for it.
    pub fn adopt(&mut self, socket: Socket) {
        self.adopted.push(socket);
        self.accept_after.get_or_insert(Duration::ZERO);
    }

    /// How long a wait may last, given the engine's `timeout`.
    pub fn shorten(&self, timeout: Option<Duration>) -> Option<Duration> {
        let has_news = || self.workers.as_ref().is_some_and(|workers| !workers.may_sleep());
        let unread = (!self.readers.is_empty() || has_news()).then_some(Duration::ZERO);
        [timeout, unread, self.accept_after].into_iter().flatten().min()
    }

    pub(super) fn has_hung_up(&self, id: ClientId) -> bool {
        self.connections[id.slot()].as_ref().is_some_and(|connection| connection.has_hung_up)
    }

    /// Uses up `events`. Returns how many sockets are to be read.
    pub(super) fn note_readiness(&mut self, engine: &mut Engine, events: &mut Events) -> usize {
        let (mut writers, mut dialled) = (Vec::new(), Vec::new());
        for event in &*events {
            if event.token() == LISTENERS {
                self.accept_after.get_or_insert(Duration::ZERO);
            }
            let slot = event.token().0;
            let is_paused = self.paused == Some(slot);
            let Some(Some(connection)) = self.connections.get_mut(slot) else {
                match &mut self.workers {
                    Some(workers) if workers.has(slot) => workers.note(engine, event, is_paused),
                    _ => dialled.extend((!self.dialer.is_idle()).then_some(slot)),
                }
                continue;
            };
            let (is_new_reader, can_write) = connection.note(event);
            if connection.has_hung_up && !is_paused && engine.is_blocked(connection.id) {
                // Before anybody's input is read, so that this one is handed no element.
                engine.handle_end_of_input(connection.id);
            }
            if is_new_reader {
                self.readers.push_back(slot);
            }
            if can_write {
                writers.push(slot);
            }
        }
        events.clear();
        writers.into_iter().for_each(|slot| self.write(engine, slot));
        if self.accept_after.is_some() {
            self.accept(engine);
        }
        if !self.dialer.is_idle() {
            self.connect_links(engine, &dialled);
        }
        self.readers.len()
    }

    fn connect_links(&mut self, engine: &mut Engine, slots: &[usize]) {
        for (id, outcome) in self.dialer.advance(slots, &self.registry) {
            let connected = outcome.and_then(|(socket, local, remote)| {
                let target = engine.dial_target(id).filter(|target| target.uses_tls);
                let tls = target.map(|target| self.tls.dial(engine.config().tls(), &target.host));
                self.insert(engine, id, Socket::Tcp(socket), tls.transpose()?)
                    .map(|()| (local, remote))
            });
            match connected {
                Ok((local, remote)) => {
                    engine.handle_connected(id, local.to_string(), remote.to_string());
                    // A link that has nothing to say yet must still begin its handshake.
                    self.write(engine, id.slot());
                }
                Err(error) => connection::end(engine, id, Some(error.into())),
            }
        }
    }

    fn accept(&mut self, engine: &mut Engine) {
        for socket in mem::take(&mut self.adopted) {
            self.admit(engine, socket, None, Peer::embedded());
        }
        let was_failing = self.accept_after.take() == Some(ACCEPT_RETRY);
        for listener in 0..self.listeners.len() {
            if let Err(error) = self.accept_from(engine, listener) {
                if !was_failing {
                    log::warn!("Cannot accept connections for now: {error}");
                }
                self.accept_after = Some(ACCEPT_RETRY);
                return;
            }
        }
    }

    fn accept_from(&mut self, engine: &mut Engine, listener: usize) -> io::Result<()> {
        let mut limit = None;
        for _ in 0..MAX_ACCEPTS_PER_TURN {
            let listener = &self.listeners[listener];
            let (mut socket, address, local_address) = match listener.accept() {
                Ok(accepted) => accepted,
                Err(error) if error.kind() == ErrorKind::WouldBlock => return Ok(()),
                Err(error) if error.kind() == ErrorKind::ConnectionAborted => continue,
                Err(error) => return Err(error),
            };
            // The system gives out the lowest number that is free, so a high one means few are left.
            let needed = socket.descriptor().unsigned_abs() + SPARE_DESCRIPTORS;
            if limit.get_or_insert_with(system::descriptor_limit).is_some_and(|all| needed >= all) {
                if !mem::replace(&mut self.is_turning_away, true) {
                    log::warn!("Turning clients away, for the limit on open files is near");
                }
                if !matches!(listener.service, Service::TlsClients | Service::Bus) {
                    _ = socket.write(b"-ERR max number of clients reached\r\n");
                }
                continue;
            }
            self.is_turning_away = false;
            let remote = Peer::remote(address, local_address);
            match listener.service {
                Service::Clients => self.admit_remote(engine, socket, None, remote),
                Service::TlsClients => {
                    self.admit_remote(engine, socket, Some(self.tls.accept()?), remote)
                }
                Service::Bus => {
                    let tls = engine.config().bus_uses_tls().then(|| self.tls.accept_node());
                    let (tls, id) = (tls.transpose()?, engine.connect_to_bus(remote));
                    if let Err(error) = self.insert(engine, id, socket, tls) {
                        connection::end(engine, id, Some(error.into()));
                    }
                }
                Service::Private => self.admit(engine, socket, None, Peer::embedded()),
                Service::Door { is_trusted } => {
                    let peer = if is_trusted { Peer::embedded() } else { remote };
                    self.admit(engine, socket, None, peer.on_folder_socket());
                }
            }
        }
        self.accept_after = Some(Duration::ZERO);
        Ok(())
    }

    /// As [`Sockets::admit`], to a worker if there are any.
    fn admit_remote(
        &mut self,
        engine: &mut Engine,
        socket: Socket,
        tls: Option<Box<Session>>,
        peer: Peer,
    ) {
        let Some(workers) = &self.workers else { return self.admit(engine, socket, tls, peer) };
        let peer = peer.on_io_thread(workers.next_thread());
        let id = engine.connect(peer.with_descriptor(socket.descriptor()).gathering());
        match (&mut self.workers, socket.tune(engine.config().tcp_keepalive())) {
            (Some(workers), Ok(())) if !engine.is_closing(id) => {
                workers.seat(Connection::new(socket, tls, id))
            }
            _ => self.keep(engine, id, socket, tls),
        }
    }

    fn admit(
        &mut self,
        engine: &mut Engine,
        socket: Socket,
        tls: Option<Box<Session>>,
        peer: Peer,
    ) {
        let id = engine.connect(peer.with_descriptor(socket.descriptor()).gathering());
        self.keep(engine, id, socket, tls);
    }

    fn keep(
        &mut self,
        engine: &mut Engine,
        id: ClientId,
        socket: Socket,
        tls: Option<Box<Session>>,
    ) {
        match self.insert(engine, id, socket, tls) {
            // One that is refused gives its descriptor back before the next is accepted.
            Ok(()) if engine.is_closing(id) => self.write(engine, id.slot()),
            Ok(()) => {}
            Err(error) => connection::end(engine, id, Some(error.into())),
        }
    }

    fn insert(
        &mut self,
        engine: &Engine,
        id: ClientId,
        socket: Socket,
        tls: Option<Box<Session>>,
    ) -> io::Result<()> {
        socket.tune(engine.config().tcp_keepalive())?;
        let (mut connection, slot) = (Connection::new(socket, tls, id), id.slot());
        connection.register(&self.registry)?;
        if self.connections.len() <= slot {
            self.connections.resize_with(slot + 1, || None);
        }
        self.connections[slot] = Some(connection);
        Ok(())
    }

    /// Reads from the first socket in the queue. Returns whose input it got, and how much.
    pub(super) fn read_next(
        &mut self,
        engine: &mut Engine,
        buffer: &mut [u8],
    ) -> Option<(ClientId, usize)> {
        let slot = self.readers.pop_front()?;
        let connection = self.connections[slot].as_mut()?;
        if self.paused == Some(slot) {
            self.readers.push_back(slot);
            return None;
        }
        let read = match connection.read(buffer) {
            Ok(read) => read,
            Err(error) => {
                self.drop_connection(engine, slot, Some(error));
                return None;
            }
        };
        if connection.is_readable {
            self.readers.push_back(slot);
        }
        let id = connection.id;
        if connection.has_just_begun() {
            connection::log_in(engine, id, connection.common_name());
        }
        if connection.is_due_a_write(engine) {
            self.write(engine, slot);
        }
        if read == Some(0) {
            engine.handle_end_of_input(id);
            return None;
        }
        Some((id, read?))
    }

    /// Acts on an event, and says whether it was one for a socket.
    #[inline]
    pub fn handle(&mut self, engine: &mut Engine, event: Event) -> bool {
        match event {
            Event::Output(id) if matches!(self.connections.get(id.slot()), Some(Some(_))) => {
                self.write(engine, id.slot());
            }
            Event::Output(id) if self.workers.as_ref().is_some_and(|it| it.has(id.slot())) => {
                // The end of a script announces its client's output again.
                let workers = self.workers.as_mut().filter(|_| self.paused != Some(id.slot()));
                workers.into_iter().for_each(|workers| workers.write(engine, id.slot()));
            }
            Event::Output(id) if !self.dialer.is_idle() && engine.is_closing(id) => {
                if !self.dialer.abandon(id, &self.registry) {
                    return false;
                }
                engine.disconnect(id);
            }
            Event::Dial(id) => match engine.dial_target(id) {
                Some(target) if !engine.is_closing(id) => self.dialer.begin(id, target),
                _ => engine.disconnect(id),
            },
            _ => return false,
        }
        true
    }

    pub(super) fn write(&mut self, engine: &mut Engine, slot: usize) {
        if self.paused == Some(slot) {
            // The end of its script announces its output again.
            return;
        }
        let Some(connection) = &mut self.connections[slot] else { return };
        match connection.write(engine, &self.registry) {
            Ok(is_sent) if !is_sent || !engine.is_closing(connection.id) => {}
            outcome => self.drop_connection(engine, slot, outcome.err()),
        }
    }

    /// Closing a socket takes it out of the poll, unless another process has it too.
    fn drop_connection(&mut self, engine: &mut Engine, slot: usize, error: Option<io::Error>) {
        let Some(mut connection) = self.connections[slot].take() else { return };
        connection.take_leave();
        connection::end(engine, connection.id, error.map(|error| connection.loss(error)));
        if self.may_be_inherited {
            _ = connection.socket.source().deregister(&self.registry);
            connection.socket.hang_up();
        }
    }

    /// Stops listening, and ends every connection.
    pub fn close(&mut self) {
        self.listeners.clear();
        self.readers.clear();
        self.dialer.clear();
        self.workers = None;
        self.connections.drain(..).flatten().for_each(|connection| connection.socket.hang_up());
        self.adopted.drain(..).for_each(|socket| socket.hang_up());
    }
}
