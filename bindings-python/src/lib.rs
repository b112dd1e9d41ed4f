//! `ruddle._native`. The doc comments of what it exports are Python's docstrings.
//!
//! A command that does not block keeps the GIL, which is cheaper than handing it over. That cannot
//! deadlock, because whoever holds the engine's lock never needs the GIL.

mod arguments;
mod connection;
mod database;
mod errors;
mod home;
mod patterns;
mod process;
mod replies;
mod settings;

#[pyo3::pymodule]
mod _native {
    #[pymodule_export]
    use crate::arguments::encode;
    #[pymodule_export]
    use crate::connection::{Connection, Watch};
    #[pymodule_export]
    use crate::database::Database;
    #[pymodule_export]
    use crate::patterns::pattern_source;
    #[pymodule_export]
    use crate::process::run_server;

    #[pymodule_export]
    const VERSION: &str = ruddle_server::VERSION;
}
