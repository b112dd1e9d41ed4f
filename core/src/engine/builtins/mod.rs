//! The commands that work on connections and on the engine, rather than on keys.

mod client;
mod client_kill;
mod client_tracking;
mod command;
mod command_docs;
mod command_tips;
mod config;
mod connection;
pub mod debug;
mod digest;
pub mod help;
mod info;
mod info_sections;
mod latency;
mod lolwut;
mod monitor;
mod pubsub;
mod server;
mod slowlog;

pub use client::describe as describe_client;
pub use help::help;
pub use latency::Spikes;
#[cfg(feature = "links")]
pub use pubsub::confirm;
pub use slowlog::SlowLog;

use super::{ClientId, Engine, durability, scripts, transaction};
use crate::commands::spec::{Family, Row};
use crate::commands::{Args, Outcome};

pub type Builtin = fn(&mut Engine, ClientId, Args) -> Outcome;

pub static FAMILIES: &[(Family, &[Row<Builtin>])] = &[
    (Family::Connection, connection::ROWS),
    (Family::Transactions, transaction::ROWS),
    (Family::Connection, client::ROWS),
    (Family::Connection, client_kill::ROWS),
    (Family::Connection, client_tracking::ROWS),
    (Family::Connection, super::giving_back::ROWS),
    (Family::PubSub, pubsub::ROWS),
    (Family::Server, super::access::ROWS),
    (Family::Server, command::ROWS),
    (Family::Server, command_docs::ROWS),
    (Family::Server, config::ROWS),
    (Family::Server, info::ROWS),
    (Family::Server, server::ROWS),
    (Family::Server, latency::ROWS),
    (Family::Server, lolwut::ROWS),
    (Family::Server, monitor::ROWS),
    (Family::Server, slowlog::ROWS),
    (Family::Server, durability::ROWS),
    (Family::Generic, durability::WAIT_ROWS),
    (Family::Scripting, scripts::SCRIPT_ROWS),
    (Family::Scripting, scripts::FUNCTION_ROWS),
    (Family::Server, super::memory::ROWS),
    (Family::Generic, &[help::row("object|help")]),
    (Family::Stream, &[help::row("xgroup|help"), help::row("xinfo|help")]),
];
