//! One connection's encryption, over a socket that does not block.

use std::io::{self, ErrorKind, IoSlice, Read, Write};

use x509_cert::Certificate;
use x509_cert::der::Decode;

use crate::network::Socket;

pub struct Session {
    connection: rustls::Connection,
    /// The end of the handshake has been told.
    is_introduced: bool,
}

impl Session {
    pub(super) fn new(connection: rustls::Connection) -> Box<Self> {
        Box::new(Self { connection, is_introduced: false })
    }

    pub fn is_handshaking(&self) -> bool {
        self.connection.is_handshaking()
    }

    /// True once, when the handshake has ended.
    pub fn has_just_begun(&mut self) -> bool {
        !self.is_handshaking() && !std::mem::replace(&mut self.is_introduced, true)
    }

    /// That of the peer's certificate, which an authority has vouched for.
    pub fn common_name(&self) -> Option<String> {
        let certificate =
            Certificate::from_der(self.connection.peer_certificates()?.first()?).ok()?;
        Some(certificate.tbs_certificate().subject().common_name().ok()??.value().into_owned())
    }

    /// Whether records wait to be sent, which may be the session's own.
    pub fn has_unsent(&self) -> bool {
        self.connection.wants_write()
    }

    /// As a plain socket's read: it fills less than `buffer` only if nothing more has come. Sets
    /// `has_hung_up` on meeting the end of the input.
    pub fn read(
        &mut self,
        socket: &mut Socket,
        buffer: &mut [u8],
        has_hung_up: &mut bool,
    ) -> io::Result<usize> {
        let mut count = 0;
        while count < buffer.len() {
            match self.connection.reader().read(&mut buffer[count..]) {
                Ok(more @ 1..) => count += more,
                Err(error) if error.kind() == ErrorKind::WouldBlock => match self.decrypt(socket) {
                    Err(error) if error.kind() == ErrorKind::WouldBlock && count > 0 => break,
                    Err(error) if error.kind() == ErrorKind::Interrupted => {}
                    outcome => outcome?,
                },
                // Many clients close without the alert, and RESP shows a cut by itself.
                _ => {
                    *has_hung_up = true;
                    break;
                }
            }
        }
        Ok(count)
    }

    fn decrypt(&mut self, socket: &mut Socket) -> io::Result<()> {
        self.connection.read_tls(socket)?;
        let processed = self.connection.process_new_packets();
        processed.map(drop).map_err(|error| io::Error::new(ErrorKind::InvalidData, error))
    }

    /// Either sends records or encrypts some of `slices`, and returns how many bytes it took.
    pub fn write(&mut self, socket: &mut Socket, slices: &[IoSlice]) -> io::Result<usize> {
        if self.has_unsent() {
            return self.connection.write_tls(socket).map(|_| 0);
        }
        match self.connection.writer().write_vectored(slices)? {
            0 => Err(ErrorKind::WriteZero.into()),
            count => Ok(count),
        }
    }

    /// Tells the peer that this is the end, or what went wrong, if the socket has room.
    pub fn take_leave(&mut self, socket: &mut Socket) {
        self.connection.send_close_notify();
        _ = self.connection.write_tls(socket);
    }
}
