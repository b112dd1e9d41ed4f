//! The event loop's body: moving bytes between sockets and an engine.
//!
//! A turn waits, reads once from each ready socket, runs the timers, then writes. Readiness is
//! edge-triggered, so a socket that may have more to give is remembered for the next turn: no
//! client can starve the others. The network borrows the engine for a turn only, and keeps no state
//! between the steps of one but queues, so a long command can take turns of its own.

use std::collections::VecDeque;
use std::io::{self, ErrorKind, Read, Write};
use std::mem;
use std::ops::ControlFlow;
use std::sync::Arc;
use std::time::Duration;

use mio::net::{TcpListener, TcpStream};
use mio::{Events, Interest, Poll, Token, Waker};
use ruddle_core::{ClientId, Engine, Event, Peer};

use crate::clock;

/// A connection's token is its client's slot.
const WAKER: Token = Token(usize::MAX - 1);
const LISTENERS: Token = Token(usize::MAX - 2);

const READ_BYTES: usize = 64 * 1024;
const MAX_EVENTS: usize = 1024;
const MAX_ACCEPTS_PER_TURN: usize = 1000;
/// How soon to try again after running out of descriptors.
const ACCEPT_RETRY: Duration = Duration::from_millis(100);

struct Connection {
    socket: TcpStream,
    id: ClientId,
    /// It is in the queue of readers.
    is_readable: bool,
    /// The peer has stopped sending, so no further event will announce the end of its input.
    has_hung_up: bool,
    /// A write has filled the socket, and no event has said since that there is room.
    is_full: bool,
}

pub struct Network {
    poll: Poll,
    events: Events,
    waker: Arc<Waker>,
    listeners: Vec<TcpListener>,
    /// Connections may be waiting to be accepted, which is to be tried after this long.
    accept_after: Option<Duration>,
    connections: Vec<Option<Connection>>,
    readers: VecDeque<usize>,
    read_buffer: Box<[u8]>,
}

impl Network {
    pub fn new(mut listeners: Vec<TcpListener>) -> io::Result<Self> {
        let poll = Poll::new()?;
        for listener in &mut listeners {
            poll.registry().register(listener, LISTENERS, Interest::READABLE)?;
        }
        Ok(Self {
            waker: Arc::new(Waker::new(poll.registry(), WAKER)?),
            poll,
            events: Events::with_capacity(MAX_EVENTS),
            listeners,
            accept_after: None,
            connections: Vec::new(),
            readers: VecDeque::new(),
            read_buffer: vec![0; READ_BYTES].into(),
        })
    }

    /// Ends a turn's wait from another thread.
    pub fn waker(&self) -> Arc<Waker> {
        Arc::clone(&self.waker)
    }

    /// Waits for no longer than `timeout`, and handles what is ready. Breaks at a shutdown.
    pub fn turn(
        &mut self,
        engine: &mut Engine,
        timeout: Option<Duration>,
        before_writing: impl FnOnce(&mut Engine),
    ) -> io::Result<ControlFlow<()>> {
        let unread = (!self.readers.is_empty()).then_some(Duration::ZERO);
        let timeout = [timeout, unread, self.accept_after].into_iter().flatten().min();
        match self.poll.poll(&mut self.events, timeout) {
            Err(error) if error.kind() != ErrorKind::Interrupted => return Err(error),
            _ => engine.set_time(clock::now()),
        }
        self.note_readiness(engine);
        if self.accept_after.is_some() {
            self.accept(engine);
        }
        for _ in 0..self.readers.len() {
            let Some(slot) = self.readers.pop_front() else { break };
            self.read(engine, slot);
        }
        engine.handle_timeout();
        before_writing(engine);
        let mut is_stopping = false;
        while let Some(event) = engine.poll_event() {
            match event {
                Event::Output(id) => self.write(engine, id.slot()),
                Event::Shutdown => is_stopping = true,
                _ => {}
            }
        }
        Ok(if is_stopping { ControlFlow::Break(()) } else { ControlFlow::Continue(()) })
    }

    fn note_readiness(&mut self, engine: &mut Engine) {
        let mut writers = Vec::new();
        for event in &self.events {
            if event.token() == LISTENERS {
                self.accept_after.get_or_insert(Duration::ZERO);
            }
            let slot = event.token().0;
            let Some(Some(connection)) = self.connections.get_mut(slot) else { continue };
            connection.has_hung_up |= event.is_read_closed() || event.is_error();
            if connection.has_hung_up && engine.is_blocked(connection.id) {
                // Before anybody's input is read, so that this one is handed no element.
                engine.handle_end_of_input(connection.id);
            }
            let has_input = event.is_readable() || connection.has_hung_up;
            if has_input && !mem::replace(&mut connection.is_readable, true) {
                self.readers.push_back(slot);
            }
            if (event.is_writable() || event.is_error()) && mem::take(&mut connection.is_full) {
                writers.push(slot);
            }
        }
        writers.into_iter().for_each(|slot| self.write(engine, slot));
    }

    fn accept(&mut self, engine: &mut Engine) {
        let was_failing = self.accept_after.take() == Some(ACCEPT_RETRY);
        for listener in 0..self.listeners.len() {
            let mut accepted = 0;
            while accepted < MAX_ACCEPTS_PER_TURN {
                accepted += 1;
                match self.listeners[listener].accept() {
                    Ok((socket, _)) => self.admit(engine, socket).unwrap_or_else(|error| {
                        log::debug!("Lost a connection while accepting it: {error}");
                    }),
                    Err(error) if error.kind() == ErrorKind::WouldBlock => break,
                    Err(error) if error.kind() == ErrorKind::ConnectionAborted => {}
                    Err(error) => {
                        if !was_failing {
                            log::warn!("Cannot accept connections for now: {error}");
                        }
                        self.accept_after = Some(ACCEPT_RETRY);
                        return;
                    }
                }
            }
            if accepted == MAX_ACCEPTS_PER_TURN {
                self.accept_after = Some(Duration::ZERO);
            }
        }
    }

    fn admit(&mut self, engine: &mut Engine, mut socket: TcpStream) -> io::Result<()> {
        socket.set_nodelay(true)?;
        let peer = Peer::remote(socket.peer_addr()?.to_string(), socket.local_addr()?.to_string());
        #[cfg(unix)]
        let peer = peer.with_descriptor(std::os::fd::AsRawFd::as_raw_fd(&socket).into());
        let id = engine.connect(peer);
        let interest = Interest::READABLE | Interest::WRITABLE;
        let registered = self.poll.registry().register(&mut socket, Token(id.slot()), interest);
        registered.inspect_err(|_| engine.disconnect(id))?;
        if self.connections.len() <= id.slot() {
            self.connections.resize_with(id.slot() + 1, || None);
        }
        self.connections[id.slot()] =
            Some(Connection { socket, id, is_readable: false, has_hung_up: false, is_full: false });
        Ok(())
    }

    fn read(&mut self, engine: &mut Engine, slot: usize) {
        let Some(connection) = &mut self.connections[slot] else { return };
        connection.is_readable = match connection.socket.read(&mut self.read_buffer) {
            Ok(0) => {
                engine.handle_end_of_input(connection.id);
                false
            }
            Ok(count) => {
                engine.set_time(clock::now());
                engine.handle_input(connection.id, &self.read_buffer[..count]);
                // A short read has drained the socket, which saves the call that would say so.
                // Windows signals again only after that call.
                count == READ_BYTES || connection.has_hung_up || cfg!(windows)
            }
            Err(error) if error.kind() == ErrorKind::WouldBlock => false,
            Err(error) if error.kind() == ErrorKind::Interrupted => true,
            Err(_) => return self.drop_connection(engine, slot),
        };
        if connection.is_readable {
            self.readers.push_back(slot);
        }
    }

    fn write(&mut self, engine: &mut Engine, slot: usize) {
        let Some(connection) = &mut self.connections[slot] else { return };
        while !connection.is_full && !engine.output(connection.id).is_empty() {
            match connection.socket.write(engine.output(connection.id)) {
                Ok(count) => engine.consume_output(connection.id, count),
                Err(error) if error.kind() == ErrorKind::WouldBlock => connection.is_full = true,
                Err(error) if error.kind() == ErrorKind::Interrupted => {}
                Err(_) => return self.drop_connection(engine, slot),
            }
        }
        if engine.is_closing(connection.id) && engine.output(connection.id).is_empty() {
            self.drop_connection(engine, slot);
        }
    }

    /// Closing the socket takes it out of the poll.
    fn drop_connection(&mut self, engine: &mut Engine, slot: usize) {
        if let Some(connection) = self.connections[slot].take() {
            engine.disconnect(connection.id);
        }
    }
}
