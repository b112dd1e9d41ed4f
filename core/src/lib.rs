//! Ruddle's engine: every data type and command, with no I/O, clock, thread or ambient randomness.
//!
//! A host feeds an [`Engine`] through its `handle_*` methods and drains it through `poll_*`.
//!
//! ```
//! use ruddle_core::{Config, Engine, Now, Peer};
//!
//! let now = Now::new(1_700_000_000_000_000, 0);
//! let mut engine = Engine::new(Config::default(), 42, now);
//! let client = engine.connect(Peer::embedded());
//!
//! engine.handle_input(client, b"SET greeting hello\r\nGET greeting\r\n");
//! assert_eq!(engine.output(client), b"+OK\r\n$5\r\nhello\r\n");
//! ```

#[cfg(feature = "links")]
mod cluster;
mod commands;
mod config;
mod engine;
mod keyspace;
mod layers;
mod persistence;
#[cfg(feature = "links")]
mod replication;
mod resp;
mod scripting;
#[cfg(feature = "links")]
mod sentinel;
mod text;
mod types;

pub use commands::spec::Family;
pub use config::tls::TlsConfig;
pub use config::{Config, ConfigError, settings_manual};
pub use engine::{
    AdvanceError, Allocator, ClientId, Command, DialTarget, Engine, Event, HostInfo, KeptWatch,
    Now, Peer, ProcessFacts, Purge, commands,
};
pub use engine::{ConfigReader, Files};
pub use resp::{Protocol, ReadError, Reply, Token, read_token};
#[cfg(feature = "links")]
pub use sentinel::{ScriptExit, SentinelHost};
pub use text::split_words;

/// The grammar of a command's arguments, as [`Command::arguments`] gives it.
pub mod syntax {
    pub use crate::commands::syntax::{Argument, Shape, ValueKind};
}

/// What a host needs to give an engine storage: see [`Engine::open_storage`].
pub mod storage {
    pub use crate::persistence::step::*;
}

/// Ruddle's own version.
pub const VERSION: &str = env!("CARGO_PKG_VERSION");
