//! Lua 5.1 as Redis offers it. The language itself is the crate `ruddle-lua`.
//!
//! An [`Interpreter`] compiles and runs code, and reaches the world through a [`Host`]. A
//! [`Cache`] holds the scripts of EVAL, and a [`Catalog`] the libraries of FUNCTION.

mod api;
mod cache;
mod catalog;
mod commands;
mod globals;
mod header;
mod interpreter;
mod libraries;
mod registration;
mod replies;
mod run;

use cache::{Cache, Digest, Script};
use catalog::{Catalog, Conflict, Library};
pub use commands::{PART, heap_bytes};
use header::{Flags, library_header, script_header};
use interpreter::{Failure, Interpreter, Job, Kind};

use crate::engine::REDIS_VERSION;
use crate::resp::{Protocol, Writer};

const REDIS_VERSION_NUMBER: u32 = 0x08_08_00;

/// What a running script may ask of the engine.
pub trait Host {
    /// Runs a command, and returns its reply. Its effects go to the `readers` of `set_repl`.
    fn call(&mut self, args: &[&[u8]], protocol: Protocol, readers: u8) -> &[u8];

    /// Whether a request has the right number of words. `None` if it names no command.
    fn accepts(&self, args: &[&[u8]]) -> Option<bool>;

    /// Whether the script's user may run a request that has the right number of words.
    fn permits(&self, args: &[&[u8]]) -> bool;

    /// Called every so often. An error ends the script, which cannot catch it.
    fn keep_running(&mut self) -> Result<(), &'static str>;

    /// A monotonic clock that runs on during the script.
    fn seconds(&self) -> f64;

    /// Where the script's result goes.
    fn reply(&mut self) -> &mut Writer;
}
