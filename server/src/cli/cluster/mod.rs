//! `--cluster`: making a cluster, and checking one.

mod check;
mod create;
mod node;
mod plan;
mod view;

use std::fmt;
use std::io::Write;

use crate::cli::failure::Failure;
use crate::cli::session::Login;
use crate::cli::target::Target;
use crate::cli::tls::Tls;

const SLOTS: usize = 16_384;

#[derive(Clone, PartialEq)]
pub struct Address {
    pub host: String,
    pub port: u16,
}

impl Address {
    /// Reads `host:port`. Nodes write an IPv6 address bare, and people put it in brackets.
    pub fn parse(text: &str) -> Option<Self> {
        let (host, port) = text.rsplit_once(':')?;
        Some(Self { host: host.trim_matches(['[', ']']).into(), port: port.parse().ok()? })
    }

    /// A node leaves a host out where it is the one that it was reached by.
    pub fn or_host(mut self, host: &str) -> Self {
        if self.host.is_empty() {
            self.host = host.into();
        }
        self
    }

    pub fn target(&self, tls: Option<Tls>) -> Target {
        Target::Tcp { host: self.host.clone(), port: self.port, tls }
    }
}

impl fmt::Display for Address {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}:{}", self.host, self.port)
    }
}

pub enum Job {
    Create { addresses: Vec<Address>, replicas: usize, is_confirmed: bool },
    Check { address: Address, seeks_second_owners: bool },
}

/// How every node is reached.
pub struct Access<'a> {
    pub login: &'a Login,
    pub tls: Option<Tls>,
}

pub fn run(job: Job, access: &Access) -> Result<(), Failure> {
    match job {
        Job::Create { addresses, replicas, is_confirmed } => {
            create::run(&addresses, replicas, is_confirmed, access)
        }
        Job::Check { address, seeks_second_owners } => {
            check::run(&address, seeks_second_owners, access)
        }
    }
}

/// Prints a line that may hold a node's text.
fn say(line: impl fmt::Display) -> Result<(), Failure> {
    crate::cli::output::print(|out| {
        ruddle_core::cli::write_harmless(out, line.to_string().as_bytes())?;
        out.write_all(b"\n")
    })
}
