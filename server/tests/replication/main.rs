//! Primaries and replicas as real processes. The protocol's corners are in core's simulation.
//!
//! The tests in `peers` need Redis and Valkey: `make test SUITES=replication` runs them.

#![cfg(unix)]

mod embedded;
mod peers;
mod processes;
mod relay;
#[allow(dead_code, reason = "it has more than replication needs")]
#[path = "../durability/sample.rs"]
mod sample;
mod scenarios;
#[path = "../support/mod.rs"]
mod support;

use std::collections::BTreeSet;
use std::ops::Deref;
use std::path::PathBuf;
use std::process::Command;

use tempfile::TempDir;

use support::{Server, folder, wait_until};

#[derive(Clone, Copy, Debug, PartialEq)]
enum Software {
    Ruddle,
    Redis62,
    Redis74,
    Redis,
    Valkey,
}

impl Software {
    fn program(self) -> PathBuf {
        let variable = match self {
            Self::Ruddle => return support::PROGRAM.into(),
            Self::Redis62 => "RUDDLE_REDIS_62",
            Self::Redis74 => "RUDDLE_REDIS_74",
            Self::Redis => "RUDDLE_REDIS_SERVER",
            Self::Valkey => "RUDDLE_VALKEY_SERVER",
        };
        std::env::var_os(variable).unwrap_or_else(|| panic!("{variable} is not set")).into()
    }

    fn start(self, flags: &[&str]) -> Node {
        self.start_in(folder(), flags)
    }

    fn start_in(self, folder: TempDir, flags: &[&str]) -> Node {
        let flags = [&["--save", "", "--repl-diskless-sync-delay", "0"], flags].concat();
        let server = match self {
            Self::Ruddle => Server::open(folder.path(), &flags),
            _ => Server::open_reference(&self.program(), folder.path(), &flags),
        };
        Node { server, folder }
    }
}

struct Node {
    server: Server,
    folder: TempDir,
}

impl Deref for Node {
    type Target = Server;

    fn deref(&self) -> &Server {
        &self.server
    }
}

impl Node {
    fn port(&self) -> u16 {
        self.address.port()
    }

    #[track_caller]
    fn run(&self, lines: &str) {
        let mut client = self.connect();
        lines.split("; ").for_each(|line| _ = client.run(line));
    }

    /// A field of INFO, or nothing.
    fn info(&self, field: &str) -> String {
        info_field(&self.call("INFO"), field)
    }

    #[track_caller]
    fn wait_for(&self, field: &str, part: &str) {
        wait_until(&format!("{field} has {part}"), || self.info(field).contains(part));
    }

    #[track_caller]
    fn follow(&self, port: u16) {
        self.run(&format!("REPLICAOF 127.0.0.1 {port}"));
    }

    #[track_caller]
    fn catch_up_with(&self, primary: &Self) {
        self.wait_for("master_link_status", "up");
        // Until Redis has seen its child end, a FLUSHALL would cut the link.
        primary.wait_for("slave0", "state=online");
        let place = |node: &Self| ["master_replid", "master_repl_offset"].map(|it| node.info(it));
        wait_until("the replica has caught up", || place(self) == place(primary));
    }

    #[track_caller]
    fn assert_copies(&self, primary: &Self) {
        self.catch_up_with(primary);
        let [ours, theirs] = [self, primary].map(|it| BTreeSet::from_iter(sample::contents(it)));
        let differences: Vec<_> = ours.symmetric_difference(&theirs).collect();
        assert!(differences.is_empty(), "{differences:#?}");
    }

    /// How many full and partial syncs it has served.
    fn syncs(&self) -> [String; 2] {
        ["sync_full", "sync_partial_ok"].map(|field| self.info(field))
    }

    fn shut_down(self) -> TempDir {
        self.server.shut_down();
        self.folder
    }
}

/// `reply` is INFO's, as it is shown.
fn info_field(reply: &str, field: &str) -> String {
    let mut lines = reply.split("\\r\\n");
    lines.find_map(|line| line.strip_prefix(field)?.strip_prefix(':')).unwrap_or_default().into()
}

/// A new authority's folder, and the flags of a server that it vouches for.
fn certificates() -> (TempDir, Vec<String>) {
    let (folder, script) =
        (folder(), concat!(env!("CARGO_MANIFEST_DIR"), "/../tests/certificates.sh"));
    assert!(Command::new(script).arg(folder.path()).output().unwrap().status.success());
    let files = [("ca-cert", "ca.crt"), ("cert", "server.crt"), ("key", "server.key")];
    let flag = |(kind, name)| {
        [format!("--tls-{kind}-file"), folder.path().join(name).to_str().unwrap().into()]
    };
    let flags = files.map(flag).concat();
    (folder, flags)
}
