//! The commands that work on connections and on the engine, rather than on keys.

mod config;
mod connection;
mod help;

pub use help::help;

use super::{ClientId, Engine, transaction};
use crate::commands::spec::{Family, Row};
use crate::commands::{Args, Outcome};

pub type Builtin = fn(&mut Engine, ClientId, Args) -> Outcome;

pub static FAMILIES: &[(Family, &[Row<Builtin>])] = &[
    (Family::Connection, connection::ROWS),
    (Family::Transactions, transaction::ROWS),
    (Family::Server, config::ROWS),
    (Family::Generic, &[help::row("object|help")]),
];
