//! The event loop's body: moving bytes between sockets and an engine.
//!
//! A turn waits, reads once from each ready socket, runs the timers, then writes. Readiness is
//! edge-triggered, so a socket that may have more to give is remembered for the next turn: no
//! client can starve the others.
//!
//! A long script takes turns of its own from inside one, through the engine's pump. So the sockets
//! are shared with the pump, and are never locked while the engine runs a command. All of this is
//! on one thread: the lock is only there because an engine must be able to move to another.

use std::collections::VecDeque;
use std::io::{self, ErrorKind, Read, Write};
use std::mem;
use std::ops::ControlFlow;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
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
    sockets: Arc<Mutex<Sockets>>,
    waker: Arc<Waker>,
    read_buffer: Box<[u8]>,
}

struct Sockets {
    poll: Poll,
    events: Events,
    listeners: Vec<TcpListener>,
    /// Connections may be waiting to be accepted, which is to be tried after this long.
    accept_after: Option<Duration>,
    connections: Vec<Option<Connection>>,
    readers: VecDeque<usize>,
    /// The slot of the client whose script is paused. It is not read, written or dropped.
    paused: Option<usize>,
    has_shut_down: bool,
}

impl Network {
    pub fn new(mut listeners: Vec<TcpListener>) -> io::Result<Self> {
        let poll = Poll::new()?;
        for listener in &mut listeners {
            poll.registry().register(listener, LISTENERS, Interest::READABLE)?;
        }
        let waker = Arc::new(Waker::new(poll.registry(), WAKER)?);
        let sockets = Sockets {
            poll,
            events: Events::with_capacity(MAX_EVENTS),
            listeners,
            accept_after: None,
            connections: Vec::new(),
            readers: VecDeque::new(),
            paused: None,
            has_shut_down: false,
        };
        Ok(Self::sharing(Arc::new(Mutex::new(sockets)), waker))
    }

    fn sharing(sockets: Arc<Mutex<Sockets>>, waker: Arc<Waker>) -> Self {
        Self { sockets, waker, read_buffer: vec![0; READ_BYTES].into() }
    }

    /// Has `engine` serve the other clients during a long script.
    pub fn attach(&self, engine: &mut Engine) {
        // A buffer of its own, since the script's request is still in this one.
        let mut inner = Self::sharing(Arc::clone(&self.sockets), self.waker());
        engine.set_script_pump(move |engine, caller| inner.turn_during_script(engine, caller));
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
        let mut sockets = lock(&self.sockets);
        sockets.wait(timeout)?;
        engine.set_time(clock::now());
        sockets.note_readiness(engine);
        drop(sockets);
        self.read_all(engine, |engine| engine.set_time(clock::now()));
        engine.handle_timeout();
        before_writing(engine);
        let mut sockets = lock(&self.sockets);
        sockets.write_all(engine);
        Ok(if sockets.has_shut_down { ControlFlow::Break(()) } else { ControlFlow::Continue(()) })
    }

    /// No time passes in this turn, and it has no timers or storage.
    fn turn_during_script(&mut self, engine: &mut Engine, caller: ClientId) {
        let mut sockets = lock(&self.sockets);
        // A failure that lasts will end the next ordinary turn.
        if sockets.wait(Some(Duration::ZERO)).is_err() {
            return;
        }
        sockets.paused = Some(caller.slot());
        sockets.note_readiness(engine);
        drop(sockets);
        self.read_all(engine, |_| {});
        let mut sockets = lock(&self.sockets);
        sockets.write_all(engine);
        sockets.paused = None;
        // This turn may have used up a wake-up that was meant for an ordinary one.
        self.waker.wake().ok();
    }

    fn read_all(&mut self, engine: &mut Engine, before_each: impl Fn(&mut Engine)) {
        let reader_count = lock(&self.sockets).readers.len();
        for _ in 0..reader_count {
            let input = lock(&self.sockets).read_next(engine, &mut self.read_buffer);
            if let Some((id, count)) = input {
                before_each(engine);
                engine.handle_input(id, &self.read_buffer[..count]);
                if engine.is_blocked(id) && lock(&self.sockets).has_hung_up(id) {
                    // It left before its request was read, and the next reader may be a producer.
                    engine.handle_end_of_input(id);
                }
            }
        }
    }
}

fn lock(sockets: &Mutex<Sockets>) -> MutexGuard<'_, Sockets> {
    sockets.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Sockets {
    fn wait(&mut self, timeout: Option<Duration>) -> io::Result<()> {
        let unread = (!self.readers.is_empty()).then_some(Duration::ZERO);
        let timeout = [timeout, unread, self.accept_after].into_iter().flatten().min();
        match self.poll.poll(&mut self.events, timeout) {
            Err(error) if error.kind() != ErrorKind::Interrupted => Err(error),
            _ => Ok(()),
        }
    }

    fn has_hung_up(&self, id: ClientId) -> bool {
        self.connections[id.slot()].as_ref().is_some_and(|connection| connection.has_hung_up)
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
            let is_paused = self.paused == Some(slot);
            if connection.has_hung_up && !is_paused && engine.is_blocked(connection.id) {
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
        if self.accept_after.is_some() {
            self.accept(engine);
        }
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

    /// Reads from the first socket in the queue. Returns whose input it got, and how much.
    fn read_next(&mut self, engine: &mut Engine, buffer: &mut [u8]) -> Option<(ClientId, usize)> {
        let slot = self.readers.pop_front()?;
        let connection = self.connections[slot].as_mut()?;
        if self.paused == Some(slot) {
            self.readers.push_back(slot);
            return None;
        }
        let mut input = None;
        connection.is_readable = match connection.socket.read(buffer) {
            Ok(0) => {
                engine.handle_end_of_input(connection.id);
                false
            }
            Ok(count) => {
                input = Some((connection.id, count));
                // A short read has drained the socket, which saves the call that would say so.
                // Windows signals again only after that call.
                count == READ_BYTES || connection.has_hung_up || cfg!(windows)
            }
            Err(error) if error.kind() == ErrorKind::WouldBlock => false,
            Err(error) if error.kind() == ErrorKind::Interrupted => true,
            Err(_) => {
                self.drop_connection(engine, slot);
                return None;
            }
        };
        if connection.is_readable {
            self.readers.push_back(slot);
        }
        input
    }

    fn write_all(&mut self, engine: &mut Engine) {
        while let Some(event) = engine.poll_event() {
            match event {
                Event::Output(id) => self.write(engine, id.slot()),
                Event::Shutdown => self.has_shut_down = true,
                _ => {}
            }
        }
    }

    fn write(&mut self, engine: &mut Engine, slot: usize) {
        if self.paused == Some(slot) {
            // The end of its script announces its output again.
            return;
        }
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
