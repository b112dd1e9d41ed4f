//! `ruddle._native`. The doc comments of what it exports are Python's docstrings.
//!
//! A command that does not block keeps the GIL, which is cheaper than handing it over. That cannot
//! deadlock, because whoever holds the engine's lock never needs the GIL.

mod arguments;
mod bell;
mod connection;
mod conversation;
mod database;
mod dialect;
mod errors;
mod home;
mod interpreter;
mod line;
mod methods;
mod patterns;
mod process;
mod replies;
mod settings;
mod slot;

// The GIL is what guards each connection, and keeps a fork from finding a lock taken.
#[pyo3::pymodule(gil_used = true)]
mod _native {
    #[pymodule_export]
    use crate::arguments::encode;
    #[pymodule_export]
    use crate::bell::{Alarm, Bell};
    #[pymodule_export]
    use crate::connection::{Connection, Watch};
    #[pymodule_export]
    use crate::database::Database;
    #[pymodule_export]
    use crate::interpreter::monotonic;
    #[pymodule_export]
    use crate::line::Line;
    #[pymodule_export]
    use crate::methods::adopt_methods;
    #[pymodule_export]
    use crate::patterns::pattern_source;
    #[pymodule_export]
    use crate::process::{close_databases, run_cli, run_server};

    #[pymodule_export]
    const VERSION: &str = ruddle_server::VERSION;
}
