//! Ruddle's native host, which gives the engine a clock, a seed, sockets and files.
//!
//! [`Server`] serves it over TCP, and [`Database`] runs it inside a program.

#[cfg(feature = "cli")]
mod cli;
mod clock;
mod door;
mod embedded;
mod files;
mod flags;
mod home;
mod network;
mod offline;
mod process;
#[cfg(feature = "program")]
mod program;
mod sentinel;
mod server;
mod storage;
mod system;

#[cfg(feature = "cli")]
pub use cli::run_cli;
pub use embedded::{Connection, Database, Error, OpenOptions, SharedConnection, Wait, Watch};
pub use flags::{FlagError, config_from_flags};
pub use offline::{check, export};
#[cfg(feature = "program")]
pub use program::{run_program, run_program_with};
pub use ruddle_core::storage::{ExportFor, LeftOut, StorageError, StorageErrorKind};
pub use ruddle_core::{
    Allocator, Config, ConfigError, Purge, ReadError, Reply, Token, VERSION, read_token,
};
pub use server::{Server, Stopper};

use std::io;

use ruddle_core::Engine;

/// An engine with a secret seed, at the present time.
fn new_engine(config: Config) -> io::Result<Engine> {
    let mut seed = [0; 16];
    getrandom::fill(&mut seed).map_err(|error| io::Error::other(error.to_string()))?;
    let mut engine = Engine::new(config, u128::from_le_bytes(seed), clock::now());
    engine.set_script_clock(clock::monotonic_ns);
    engine.set_hang_up_probe(system::has_hung_up);
    let host = engine.host_info_mut();
    host.process_id = Some(std::process::id());
    host.facts = Some(system::facts);
    host.sleep = Some(std::thread::sleep);
    engine.set_files(files::DiskFiles::here());
    engine.load_users().map_err(|error| io::Error::new(io::ErrorKind::InvalidInput, error))?;
    Ok(engine)
}
