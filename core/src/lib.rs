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

#![cfg_attr(
    not(all(
        feature = "array",
        feature = "bloom",
        feature = "json",
        feature = "links",
        feature = "lua",
        feature = "search",
        feature = "series",
        feature = "vector"
    )),
    allow(dead_code, unused_imports, reason = "some of it serves only a part that is left out")
)]

mod acl;
mod admin;
pub mod cli;
mod commands;
mod config;
mod engine;
mod ext;
mod formats;
mod keyspace;
#[cfg_attr(not(feature = "links"), path = "links/absent.rs")]
mod links;
mod resp;
#[cfg(feature = "lua")]
mod scripting;
pub mod session;
pub mod sharing;
pub mod storage;
mod text;
mod types;

use std::sync::LazyLock;

pub use admin::{AdvanceError, ConfigReader};
pub use commands::spec::{ExtensionFamily, Family};
pub use config::tls::TlsConfig;
pub use config::{Config, ConfigError};
pub use engine::{
    Allocator, ClientId, Command, DialTarget, Engine, Event, Files, HostInfo, Now, Peer,
    ProcessFacts, Purge,
};
use engine::{CommandTable, Part};
#[cfg(feature = "links")]
pub use links::sentinel::{ScriptExit, SentinelHost};
pub use resp::{Piece, Pieces, Protocol, ReadError, Reply, Span, Token, read_token};
pub use text::split_words;

/// The grammar of a command's arguments, as [`Command::arguments`] gives it.
pub mod syntax {
    pub use crate::commands::syntax::{Argument, Shape, ValueKind};
}

/// Ruddle's own version.
pub const VERSION: &str = env!("CARGO_PKG_VERSION");

/// All that an engine is made of. The first to refuse a request has its say: a cluster's replica
/// answers MOVED, not READONLY.
static PARTS: &[&Part] = &[
    &engine::PART,
    &sharing::PART,
    &storage::PART,
    #[cfg(feature = "lua")]
    &scripting::PART,
    #[cfg(feature = "links")]
    &links::cluster::PART,
    #[cfg(feature = "links")]
    &links::replication::PART,
    #[cfg(feature = "links")]
    &links::cluster::migrate::PART,
    #[cfg(feature = "links")]
    &links::cluster::gathering::PART,
    #[cfg(feature = "links")]
    &links::sentinel::PART,
    #[cfg(not(feature = "links"))]
    &links::PART,
    &acl::PART,
    &admin::PART,
    &admin::hotkeys::PART,
    #[cfg(feature = "array")]
    &ext::array::PART,
    #[cfg(feature = "bloom")]
    &ext::bloom::PART,
    #[cfg(feature = "json")]
    &ext::json::PART,
    #[cfg(feature = "search")]
    &ext::search::PART,
    #[cfg(feature = "series")]
    &ext::series::PART,
    #[cfg(feature = "vector")]
    &ext::vector::PART,
];

/// Those of `ruddle/lite`. A program that asks only for these is linked without the others.
static LITE_PARTS: &[&Part] = &[
    &engine::PART,
    &sharing::PART,
    &storage::PART,
    #[cfg(not(feature = "links"))]
    &links::PART,
    &acl::PART,
    &admin::LITE_PART,
];

/// That of any server but a sentinel.
fn table() -> &'static CommandTable {
    static TABLE: LazyLock<CommandTable> = LazyLock::new(|| {
        CommandTable::build(PARTS, |command| command.family() != Family::Sentinel, &[])
    });
    &TABLE
}

/// Every command that an engine with data knows, in alphabetical order.
pub fn commands() -> &'static [Command] {
    table().commands()
}

/// The tables of docs/configuration.md.
#[doc(hidden)]
pub fn settings_manual() -> String {
    config::manual(&Config::default())
}

impl Default for Config {
    fn default() -> Self {
        Part::default_config(PARTS)
    }
}

impl Config {
    /// The defaults, for [`Engine::lite`].
    pub fn lite() -> Self {
        Part::default_config(LITE_PARTS)
    }
}

impl Engine {
    /// As [`Engine::new`], with only the classic types, transactions, pub/sub and storage.
    pub fn lite(config: Config, seed: u128, now: Now) -> Self {
        static TABLE: LazyLock<CommandTable> =
            LazyLock::new(|| CommandTable::build(LITE_PARTS, |_| true, &[]));
        Self::assemble(&TABLE, config, seed, now)
    }

    /// `seed` is the source of all randomness, and keys the hash function. It should be secret and
    /// random wherever clients are not trusted.
    pub fn new(config: Config, seed: u128, now: Now) -> Self {
        Self::assemble(table(), config, seed, now)
    }
}

impl sharing::Guest {
    pub fn new(greeting: sharing::Greeting) -> Self {
        Self::with_table(table(), greeting)
    }
}

impl<'a> ConfigReader<'a> {
    pub fn new(files: &'a dyn Files) -> Self {
        Self::with_table(files, table())
    }
}
