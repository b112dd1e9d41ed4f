//! The settings that limit and watch clients.

use super::kinds::*;
use super::{Config, Setting, setting};

#[derive(Clone, Debug)]
pub struct ClientsConfig {
    pub max_clients: usize,
    pub query_buffer_limit: usize,
}

impl Default for ClientsConfig {
    fn default() -> Self {
        Self { max_clients: 10_000, query_buffer_limit: 1 << 30 }
    }
}

impl Config {
    pub fn max_clients(&self) -> usize {
        self.clients.max_clients
    }
}

pub static SETTINGS: &[Setting] = &[
    setting!(
        "maxclients",
        clients.max_clients,
        Integer(1..=u32::MAX as i64),
        "How many clients may be connected at once."
    ),
    setting!(
        "client-query-buffer-limit",
        clients.query_buffer_limit,
        Bytes(A_MEGABYTE_UP),
        "A client with more input than this waiting is dropped."
    ),
];
