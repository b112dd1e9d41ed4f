//! One client's socket, and what is known of its readiness.

use std::io::{self, ErrorKind, IoSlice, Read, Write};
use std::mem;

use mio::event::Event;
use mio::{Interest, Registry, Token};
use ruddle_core::{ClientId, Engine};

use super::Socket;
use super::tls::Session;
use crate::process::Uninherited;

/// A vectored write takes this many spans, which is within every system's limit.
const MAX_SPANS: usize = 256;

/// Why a connection has ended before its time.
pub struct Loss {
    error: io::Error,
    was_left_unread: bool,
}

impl From<io::Error> for Loss {
    fn from(error: io::Error) -> Self {
        Self { error, was_left_unread: false }
    }
}

pub struct Connection {
    _uninherited: Uninherited,
    pub socket: Socket,
    tls: Option<Box<Session>>,
    pub id: ClientId,
    /// It is in the queue of readers.
    pub is_readable: bool,
    /// The peer has stopped sending, so no further event will announce the end of its input.
    pub has_hung_up: bool,
    /// A write has filled the socket, and no event has said since that there is room.
    pub is_full: bool,
    /// Not until it has been full: a unix socket announces room whenever its peer reads.
    watches_for_room: bool,
}

impl Connection {
    pub fn new(socket: Socket, tls: Option<Box<Session>>, id: ClientId) -> Self {
        Self {
            _uninherited: Uninherited::new(socket.descriptor()),
            socket,
            tls,
            id,
            is_readable: false,
            has_hung_up: false,
            is_full: false,
            watches_for_room: false,
        }
    }

    pub fn register(&mut self, registry: &Registry) -> io::Result<()> {
        self.socket.source().register(registry, Token(self.id.slot()), Interest::READABLE)
    }

    /// Says whether it is to join the queue of readers, and whether a write that waits can go on.
    #[inline]
    pub fn note(&mut self, event: &Event) -> (bool, bool) {
        self.has_hung_up |= event.is_read_closed() || event.is_error();
        let has_input = event.is_readable() || self.has_hung_up;
        let has_room = event.is_writable() || event.is_write_closed() || event.is_error();
        (
            has_input && !mem::replace(&mut self.is_readable, true),
            has_room && mem::take(&mut self.is_full),
        )
    }

    /// Reads once, and notes whether there may be more. Zero is the end of the input.
    #[inline]
    pub fn read(&mut self, buffer: &mut [u8]) -> io::Result<Option<usize>> {
        let read = match &mut self.tls {
            None => self.socket.read(buffer),
            Some(tls) => tls.read(&mut self.socket, buffer, &mut self.has_hung_up),
        };
        self.is_readable = match &read {
            Ok(0) => false,
            // A short read has drained the socket, which saves the call that would say so.
            // Windows signals again only after that call.
            Ok(count) => *count == buffer.len() || self.has_hung_up || cfg!(windows),
            Err(error) => error.kind() == ErrorKind::Interrupted,
        };
        match read {
            Err(error) if self.is_readable || error.kind() == ErrorKind::WouldBlock => Ok(None),
            read => read.map(Some),
        }
    }

    /// True after the one read that ends a handshake. The engine must [hear](log_in) of that first.
    #[inline]
    pub fn has_just_begun(&mut self) -> bool {
        self.tls.as_mut().is_some_and(|tls| tls.has_just_begun())
    }

    pub fn common_name(&self) -> Option<String> {
        self.tls.as_ref()?.common_name()
    }

    #[inline]
    pub fn is_handshaking(&self) -> bool {
        self.tls.as_ref().is_some_and(|tls| tls.is_handshaking())
    }

    /// Whether TLS has something to send, even if the engine has not.
    #[inline]
    pub fn has_unsent(&self) -> bool {
        self.tls.as_ref().is_some_and(|tls| tls.has_unsent())
    }

    /// Whether output that waits for the handshake can go, or TLS has some of its own.
    #[inline]
    pub fn is_due_a_write(&self, engine: &Engine) -> bool {
        self.tls.is_some() && (self.has_unsent() || !engine.output(self.id).is_empty())
    }

    /// Sends what fits of the client's output. True if there is nothing to wait for before closing.
    #[inline]
    pub fn write(&mut self, engine: &mut Engine, registry: &Registry) -> io::Result<bool> {
        loop {
            // A handshake may never end, so it is no reason to keep a client that is closing.
            let len = if self.is_handshaking() { 0 } else { engine.output_len(self.id) };
            let is_sent = len == 0 && !self.has_unsent();
            if is_sent || self.is_full {
                return Ok(is_sent);
            }
            let count = match engine.output(self.id).get(..len) {
                Some(all) => self.write_some(&[IoSlice::new(all)], registry)?,
                None => {
                    let spans = engine.output_spans(self.id, 0..len).map(|span| span.bytes);
                    self.write_gathered(spans, registry)?
                }
            };
            if count > 0 {
                engine.consume_output(self.id, count);
            }
        }
    }

    /// Writes once, and returns how many bytes that took. It may be none, with `is_full` or without.
    #[inline]
    pub fn write_some(&mut self, slices: &[IoSlice], registry: &Registry) -> io::Result<usize> {
        let written = match (&mut self.tls, slices) {
            (None, [only]) => self.socket.write(only),
            (None, _) => self.socket.write_vectored(slices),
            (Some(tls), _) => tls.write(&mut self.socket, slices),
        };
        match written {
            Err(error) if error.kind() == ErrorKind::WouldBlock => {
                self.await_room(registry).map(|()| 0)
            }
            Err(error) if error.kind() == ErrorKind::Interrupted => Ok(0),
            written => written,
        }
    }

    /// As [`Connection::write_some`], from as many of `spans` as one call takes.
    #[inline(never)]
    pub fn write_gathered<'a>(
        &mut self,
        spans: impl Iterator<Item = &'a [u8]>,
        registry: &Registry,
    ) -> io::Result<usize> {
        let mut slices = [IoSlice::new(&[]); MAX_SPANS];
        let count = slices.iter_mut().zip(spans).map(|(it, span)| *it = IoSlice::new(span)).count();
        self.write_some(&slices[..count], registry)
    }

    pub fn loss(&self, error: io::Error) -> Loss {
        Loss { was_left_unread: self.socket.was_left_unread(&error), error }
    }

    pub fn take_leave(&mut self) {
        if let Some(tls) = &mut self.tls {
            tls.take_leave(&mut self.socket);
        }
    }

    fn await_room(&mut self, registry: &Registry) -> io::Result<()> {
        self.is_full = true;
        if mem::replace(&mut self.watches_for_room, true) {
            return Ok(());
        }
        let interest = Interest::READABLE | Interest::WRITABLE;
        self.socket.source().reregister(registry, Token(self.id.slot()), interest)
    }
}

/// Tells the engine of the name on a client's certificate, if it logs clients in by that.
pub fn log_in(engine: &mut Engine, id: ClientId, common_name: Option<String>) {
    if let Some(name) = common_name.filter(|_| engine.config().tls().logs_in_by_name) {
        engine.log_in_by_certificate(id, &name);
    }
}

/// Tells the engine that a client has gone.
pub fn end(engine: &mut Engine, id: ClientId, loss: Option<Loss>) {
    if let Some(Loss { error, was_left_unread }) = loss {
        if was_left_unread {
            engine.give_back(id);
        }
        // Only TLS gives this kind, and an operator needs to hear of a certificate that is refused.
        let is_tls = error.kind() == ErrorKind::InvalidData;
        let level = if is_tls { log::Level::Warn } else { log::Level::Debug };
        let layer = if is_tls { "TLS " } else { "" };
        log::log!(level, "Lost the {layer}connection of client {}: {error}", id.number());
        engine.handle_link_error(id, &error.to_string());
    }
    engine.disconnect(id);
}
