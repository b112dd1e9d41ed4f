//! Unix sockets, TLS and outgoing links, in the server and in an embedded database.

#![cfg(unix)]

mod embedded;
mod listeners;
mod processes;
mod sharing;
#[path = "../support/mod.rs"]
mod support;
mod tls;
mod unix;

use std::io::{Read, Write};
use std::os::unix::net::UnixStream;
use std::path::Path;
use std::time::Duration;

use ruddle_server::{Config, Database};

const PATIENCE: Option<Duration> = Some(Duration::from_secs(60));

fn open() -> Database {
    Database::in_memory(Config::default()).unwrap()
}

fn call(database: &Database, line: &str) -> String {
    database.connect().unwrap().call(&line.split(' ').collect::<Vec<_>>()).unwrap().to_string()
}

fn port_of(server: &support::Server, setting: &str) -> u16 {
    let reply = server.call(&format!("CONFIG GET {setting}"));
    reply.split('"').nth(3).unwrap().parse().unwrap()
}

fn patient(socket: UnixStream) -> UnixStream {
    socket.set_read_timeout(PATIENCE).map(|()| socket).unwrap()
}

fn connect_to(path: &Path) -> UnixStream {
    patient(UnixStream::connect(path).unwrap())
}

#[track_caller]
fn exchange(socket: &mut (impl Read + Write), request: &str, reply: &str) {
    socket.write_all(request.as_bytes()).unwrap();
    let mut received = vec![0; reply.len()];
    socket.read_exact(&mut received).unwrap();
    assert!(received == reply.as_bytes(), "got {:.200}", String::from_utf8_lossy(&received));
}

/// A request that sets `k` to 3 MB, which no socket's buffer holds, and the reply to `GET k`.
fn large_value() -> (String, String) {
    let value = format!("$3000000\r\n{}\r\n", "0123456789".repeat(300_000));
    (format!("*3\r\n$3\r\nSET\r\n$1\r\nk\r\n{value}"), value)
}
