//! Looking at a running engine and steering it: connections, settings, figures and tools for tests.

mod advancing;
mod client;
mod client_kill;
mod client_tracking;
mod command;
mod command_docs;
mod command_tips;
mod config;
mod configuring;
mod connection;
mod debug;
mod digest;
pub mod hotkeys;
mod info;
mod info_sections;
mod key_sizes;
mod latency;
mod lolwut;
mod memory;
mod memory_report;
mod modules;
mod monitor;
mod rdb_bytes;
mod server;
mod slowlog;

pub use advancing::AdvanceError;
pub use configuring::ConfigReader;

use crate::commands::spec::Family;
use crate::engine::Part;

const HOOKS: Part = Part {
    state: Some(|_| Box::new(configuring::Hooks::default())),
    follow_settings: key_sizes::follow_settings,
    ..Part::NONE
};

pub static PART: Part = Part {
    commands: &[
        (Family::Connection, connection::ROWS),
        (Family::Connection, client::ROWS),
        (Family::Connection, client_kill::ROWS),
        (Family::Connection, client_tracking::ROWS),
        (Family::Server, command::ROWS),
        (Family::Server, command_docs::ROWS),
        (Family::Server, config::ROWS),
        (Family::Server, config::REWRITE_ROWS),
        (Family::Server, debug::ROWS),
        (Family::Server, info::ROWS),
        (Family::Server, latency::ROWS),
        (Family::Server, lolwut::ROWS),
        (Family::Server, memory::ROWS),
        (Family::Server, modules::ROWS),
        (Family::Server, monitor::ROWS),
        (Family::Server, server::ROWS),
        (Family::Server, slowlog::ROWS),
    ],
    ..HOOKS
};

/// Only what clients need in order to connect, and a program to set its database up.
pub static LITE_PART: Part = Part {
    commands: &[
        (Family::Connection, connection::ROWS),
        (Family::Connection, client::ROWS),
        (Family::Connection, client_kill::ROWS),
        (Family::Server, config::ROWS),
        (Family::Server, info::ROWS),
        (Family::Server, server::ROWS),
    ],
    ..HOOKS
};
