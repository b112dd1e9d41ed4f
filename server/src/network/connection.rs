//! One client's socket, and what is known of its readiness.

use std::io::{self, ErrorKind, Read, Write};
use std::mem;

use mio::{Interest, Registry, Token};
use ruddle_core::{ClientId, Engine};

use super::Socket;
use super::tls::Session;
use crate::process::Uninherited;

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
    pub fn register(
        mut socket: Socket,
        tls: Option<Box<Session>>,
        id: ClientId,
        registry: &Registry,
    ) -> io::Result<Self> {
        socket.source().register(registry, Token(id.slot()), Interest::READABLE)?;
        Ok(Self {
            _uninherited: Uninherited::new(socket.descriptor()),
            socket,
            tls,
            id,
            is_readable: false,
            has_hung_up: false,
            is_full: false,
            watches_for_room: false,
        })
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

    /// To be called after each read, before the engine gets what that has brought.
    #[inline]
    pub fn introduce(&mut self, engine: &mut Engine) {
        if let Some(tls) = &mut self.tls
            && tls.has_just_begun()
            && engine.config().tls().logs_in_by_name
            && let Some(name) = tls.common_name()
        {
            engine.log_in_by_certificate(self.id, &name);
        }
    }

    /// Whether TLS has something to send, even if the engine has not.
    #[inline]
    fn has_unsent(&self) -> bool {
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
            let is_handshaking = self.tls.as_ref().is_some_and(|tls| tls.is_handshaking());
            let output = if is_handshaking { &[] } else { engine.output(self.id) };
            let is_sent = output.is_empty() && !self.has_unsent();
            if is_sent || self.is_full {
                return Ok(is_sent);
            }
            let written = match &mut self.tls {
                None => self.socket.write(output),
                Some(tls) => tls.write(&mut self.socket, output),
            };
            match written {
                Ok(count) => engine.consume_output(self.id, count),
                Err(error) if error.kind() == ErrorKind::WouldBlock => self.await_room(registry)?,
                Err(error) if error.kind() == ErrorKind::Interrupted => {}
                Err(error) => return Err(error),
            }
        }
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
