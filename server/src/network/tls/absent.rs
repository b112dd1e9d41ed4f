//! What stands in for TLS in a build without the `tls` feature.

use std::io::{self, ErrorKind};

use ruddle_core::{Config, TlsConfig};

use crate::network::Socket;

#[derive(Default)]
pub struct Tls {}

pub enum Session {}

fn unsupported<T>() -> io::Result<T> {
    Err(io::Error::new(ErrorKind::Unsupported, "this build of Ruddle has no TLS"))
}

impl Tls {
    pub fn load(config: &Config) -> io::Result<Self> {
        let is_needed =
            config.listens_with_tls() || config.dials_with_tls() || config.bus_uses_tls();
        if is_needed { unsupported() } else { Ok(Self {}) }
    }

    pub fn accept(&self) -> io::Result<Box<Session>> {
        unsupported()
    }

    pub fn accept_node(&self) -> io::Result<Box<Session>> {
        self.accept()
    }

    pub fn dial(&mut self, _: &TlsConfig, _: &str) -> io::Result<Box<Session>> {
        unsupported()
    }
}

impl Session {
    pub fn is_handshaking(&self) -> bool {
        match *self {}
    }

    pub fn has_just_begun(&mut self) -> bool {
        match *self {}
    }

    pub fn common_name(&self) -> Option<String> {
        match *self {}
    }

    pub fn has_unsent(&self) -> bool {
        match *self {}
    }

    pub fn read(&mut self, _: &mut Socket, _: &mut [u8], _: &mut bool) -> io::Result<usize> {
        match *self {}
    }

    pub fn write(&mut self, _: &mut Socket, _: &[io::IoSlice]) -> io::Result<usize> {
        match *self {}
    }

    pub fn take_leave(&mut self, _: &mut Socket) {
        match *self {}
    }
}
