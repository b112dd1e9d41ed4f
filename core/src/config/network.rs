//! The settings of the sockets that a server listens on.

use super::kinds::*;
use super::{Config, Setting, setting};

#[derive(Clone, Debug)]
pub struct NetworkConfig {
    pub port: u16,
    pub bind: Vec<String>,
    pub backlog: u32,
}

impl Default for NetworkConfig {
    fn default() -> Self {
        Self { port: 6379, bind: vec!["127.0.0.1".into(), "-::1".into()], backlog: 511 }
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
}

const ADDRESSES: Custom<Vec<String>> = Custom {
    takes: "addresses",
    parse: |text| Ok(text.split_whitespace().map(String::from).collect()),
    show: |addresses| addresses.join(" "),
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
];
