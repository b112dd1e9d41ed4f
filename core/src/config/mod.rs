//! Settings, under the names that redis.conf gives them.

// Some kinds and marks wait for their first use.
#![allow(dead_code)]

pub mod access;
pub mod clients;
pub mod cluster;
mod data;
mod directive;
mod embedding;
mod events;
mod extensions;
pub mod file;
mod foreign;
pub mod kinds;
mod manual;
pub mod memory;
pub mod network;
mod process;
pub mod replication;
pub mod sentinel;
mod settings;
pub mod storage;
pub mod tls;

use std::collections::BTreeMap;
use std::fmt;

pub use directive::Directive;
pub use events::{EventClass, EventFilter};
pub use extensions::SettingGroup;
pub use manual::manual;
pub(crate) use settings::setting;
pub use settings::{Setting, Shape};

/// No argument or string is longer than this, whatever `proto-max-bulk-len` says.
pub(crate) const MAX_BULK_BYTES: usize = (2 << 30) - 1024;

pub(crate) const UNKNOWN: &str = "unknown or unsupported setting";

/// The settings of one engine. Start from the default, and change it with [`Config::set`].
#[derive(Clone, Debug)]
pub struct Config {
    pub(crate) databases: usize,
    pub(crate) proto_max_bulk_len: usize,
    pub(crate) events: EventFilter,
    pub(crate) hash_max_entries: usize,
    pub(crate) hash_max_value: usize,
    pub(crate) set_max_intset_entries: usize,
    pub(crate) set_max_entries: usize,
    pub(crate) set_max_value: usize,
    pub(crate) zset_max_entries: usize,
    pub(crate) zset_max_value: usize,
    pub(crate) list_max_size: i32,
    pub(crate) list_compress_depth: usize,
    pub(crate) stream_node_max_bytes: usize,
    pub(crate) stream_node_max_entries: usize,
    pub(crate) stream_idmp_seconds: u32,
    pub(crate) stream_idmp_messages: u32,
    pub(crate) hll_sparse_max_bytes: usize,
    pub(crate) busy_reply_threshold_ms: u64,
    pub(crate) lua_memory_limit: usize,
    pub(crate) network: network::NetworkConfig,
    pub(crate) access: access::AccessConfig,
    pub(crate) clients: clients::ClientsConfig,
    pub(crate) cluster: cluster::ClusterConfig,
    pub(crate) memory: memory::MemoryConfig,
    pub(crate) replication: replication::ReplicationConfig,
    pub(crate) sentinel: sentinel::SentinelConfig,
    pub(crate) process: process::ProcessConfig,
    /// What was given for directives that mean nothing here.
    pub(crate) ignored: BTreeMap<String, String>,
    /// The settings that [`Config::set`] has been given, even at their defaults.
    pub(crate) given: Vec<&'static str>,
    pub(crate) storage: storage::StorageConfig,
    pub(crate) extensions: Vec<extensions::GroupValues>,
}

impl Config {
    /// The defaults, with the settings of these extensions.
    pub(crate) fn with_groups(groups: impl Iterator<Item = &'static SettingGroup>) -> Self {
        Self {
            databases: 16,
            proto_max_bulk_len: 512 << 20,
            events: EventFilter::default(),
            hash_max_entries: 512,
            hash_max_value: 64,
            set_max_intset_entries: 512,
            set_max_entries: 128,
            set_max_value: 64,
            zset_max_entries: 128,
            zset_max_value: 64,
            list_max_size: -2,
            list_compress_depth: 0,
            stream_node_max_bytes: 4096,
            stream_node_max_entries: 100,
            stream_idmp_seconds: 100,
            stream_idmp_messages: 100,
            hll_sparse_max_bytes: 3000,
            busy_reply_threshold_ms: 5000,
            lua_memory_limit: 256 << 20,
            network: Default::default(),
            access: Default::default(),
            clients: Default::default(),
            cluster: Default::default(),
            memory: Default::default(),
            replication: Default::default(),
            sentinel: Default::default(),
            process: Default::default(),
            ignored: BTreeMap::new(),
            given: Vec::new(),
            storage: Default::default(),
            extensions: groups.map(extensions::GroupValues::new).collect(),
        }
    }

    /// Changes a setting, given as it would be in redis.conf.
    ///
    /// ```
    /// let mut config = ruddle_core::Config::default();
    /// config.set("proto-max-bulk-len", "2mb").unwrap();
    /// assert_eq!(config.get("proto-max-bulk-len").unwrap(), "2097152");
    /// ```
    pub fn set(&mut self, name: &str, value: &str) -> Result<(), ConfigError> {
        let error = |cause: String| ConfigError::new(name, cause);
        let setting = self.setting(name.as_bytes());
        let setting = setting.ok_or_else(|| error(UNKNOWN.into()))?;
        (setting.set)(self, value).map_err(error)?;
        self.given.extend((!self.given.contains(&setting.name)).then_some(setting.name));
        Ok(())
    }

    pub fn get(&self, name: &str) -> Option<String> {
        self.setting(name.as_bytes()).map(|setting| (setting.get)(self))
    }

    #[inline]
    pub(crate) fn max_bulk_bytes(&self) -> usize {
        self.proto_max_bulk_len.min(MAX_BULK_BYTES)
    }
}

/// A setting that does not exist, or a value that it cannot take.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ConfigError {
    /// The file and line, if it came from one.
    pub(crate) place: Option<String>,
    /// Empty if the line could not be read that far.
    pub(crate) name: String,
    pub(crate) cause: String,
}

impl ConfigError {
    pub fn new(name: impl Into<String>, cause: impl Into<String>) -> Self {
        Self { place: None, name: name.into(), cause: cause.into() }
    }
}

impl fmt::Display for ConfigError {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.place.iter().try_for_each(|place| write!(out, "{place}: "))?;
        if !self.name.is_empty() || self.place.is_none() {
            write!(out, "'{}': ", self.name.escape_debug())?;
        }
        out.write_str(&self.cause)
    }
}

impl std::error::Error for ConfigError {}
