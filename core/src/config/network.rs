//! The settings of the sockets that a server listens on.

use super::kinds::*;
use super::{Config, Setting, setting};

#[derive(Clone, Debug)]
pub struct NetworkConfig {
    pub port: u16,
    pub bind: Vec<String>,
    pub backlog: u32,
    pub keepalive_seconds: u32,
    pub unix_socket: String,
    pub unix_socket_mode: u32,
}

impl Default for NetworkConfig {
    fn default() -> Self {
        Self {
            port: 6379,
            bind: vec!["127.0.0.1".into(), "-::1".into()],
            backlog: 511,
            keepalive_seconds: 300,
            unix_socket: String::new(),
            unix_socket_mode: 0,
        }
    }
}

impl Config {
    pub fn port(&self) -> u16 {
        self.network.port
    }

    /// The addresses to listen on. One that starts with `-` may be missing on this machine.
    pub fn bind(&self) -> &[String] {
        &self.network.bind
    }

    pub fn tcp_backlog(&self) -> u32 {
        self.network.backlog
    }

    /// In seconds. Zero is off.
    pub fn tcp_keepalive(&self) -> u32 {
        self.network.keepalive_seconds
    }

    /// The path to listen on, and its permissions: zero leaves those to the umask.
    pub fn unix_socket(&self) -> Option<(&str, u32)> {
        let NetworkConfig { unix_socket, unix_socket_mode, .. } = &self.network;
        (!unix_socket.is_empty()).then_some((unix_socket, *unix_socket_mode))
    }
}

const ADDRESSES: Custom<Vec<String>> = Custom {
    takes: "addresses",
    parse: |text| Ok(text.split_whitespace().map(String::from).collect()),
    show: |addresses| addresses.join(" "),
};

const PERMISSIONS: Custom<u32> = Custom {
    takes: "octal mode",
    parse: |text| match u32::from_str_radix(text, 8) {
        Ok(mode @ ..=0o777) => Ok(mode),
        Ok(_) => Err("argument must be between 0 and 777 inclusive".into()),
        Err(_) => Err("argument couldn't be parsed as an octal number".into()),
    },
    show: |mode| format!("{mode:o}"),
};

pub static SETTINGS: &[Setting] = &[
    setting!("port", network.port, Integer(0..=65_535), "The TCP port.").at_start_only(),
    setting!("bind", network.bind, ADDRESSES, "The addresses to listen on.")
        .of_words()
        .at_start_only(),
    setting!(
        "tcp-backlog",
        network.backlog,
        Integer(0..=INT_MAX),
        "How many connections may wait to be accepted."
    )
    .at_start_only(),
    setting!(
        "tcp-keepalive",
        network.keepalive_seconds,
        Integer(0..=INT_MAX),
        "Seconds of silence after which a new connection's peer is probed. 0 is never."
    ),
    setting!("unixsocket", network.unix_socket, Text, "The path of a unix socket to listen on.")
        .at_start_only(),
    setting!(
        "unixsocketperm",
        network.unix_socket_mode,
        PERMISSIONS,
        "The permissions of that socket. 0 leaves them to the umask."
    )
    .at_start_only(),
];
