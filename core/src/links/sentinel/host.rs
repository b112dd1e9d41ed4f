//! What a sentinel needs from its host beyond links and files, and the use of names.

use core::net::IpAddr;
use std::io;

use super::Myself;
use crate::config::replication::Address;
use crate::config::sentinel::ip_of;

/// No method may wait for the network or for a process.
pub trait SentinelHost: Send {
    /// What a name stood for when it was last looked up. Asking keeps that current, so the answer
    /// may be `None` at first.
    fn resolve(&self, name: &str) -> Option<IpAddr>;

    fn is_executable(&self, path: &str) -> bool;

    /// Starts a program, without a shell, and returns its process id.
    fn spawn(&mut self, path: &str, arguments: &[String]) -> io::Result<u32>;

    /// How a process has ended, once it has. It is not asked about again.
    fn poll_exit(&mut self, process: u32) -> Option<ScriptExit>;

    fn kill(&mut self, process: u32);
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ScriptExit {
    Status(i32),
    Signal(i32),
}

impl Myself {
    pub fn ip(&self, host: &str) -> Option<IpAddr> {
        ip_of(host).or_else(|| self.options.resolves_names.then(|| self.host.resolve(host))?)
    }

    /// Whether two addresses are known to lead to one server.
    pub fn is_same(&self, left: &Address, right: &Address) -> bool {
        left.port == right.port
            && (left.host.eq_ignore_ascii_case(&right.host)
                || self.ip(&left.host).is_some_and(|ip| Some(ip) == self.ip(&right.host)))
    }

    /// The host as clients, nodes and other sentinels are told it.
    pub fn shown(&self, Address { host, .. }: &Address) -> String {
        let is_kept = self.options.announces_names || ip_of(host).is_some();
        let ip = if is_kept { None } else { self.ip(host) };
        ip.map_or_else(|| host.clone(), |ip| ip.to_string())
    }

    /// As events give it.
    pub fn place(&self, address: &Address) -> String {
        format!("{} {}", self.shown(address), address.port)
    }

    /// A replica's name.
    pub fn endpoint(&self, address: &Address) -> String {
        match self.shown(address) {
            host if host.contains(':') => format!("[{host}]:{}", address.port),
            host => format!("{host}:{}", address.port),
        }
    }
}
