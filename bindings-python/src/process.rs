//! What concerns the whole process: its log, its exit, and running it as one of the programs.

use std::ffi::OsString;
use std::io::{Write, stderr};
use std::sync::{Arc, Mutex, Once, Weak};

use pyo3::prelude::*;

use crate::home::{Home, lock};

static OPENED: Mutex<Vec<Weak<Home>>> = Mutex::new(Vec::new());

/// Does all that the program ruddle-server does, and returns its exit status.
#[pyfunction]
pub fn run_server(py: Python, args: Vec<OsString>) -> u8 {
    py.detach(|| ruddle_server::run_program(args))
}

/// The same for the program ruddle-cli.
#[pyfunction]
pub fn run_cli(py: Python, args: Vec<OsString>) -> u8 {
    py.detach(|| ruddle_server::run_cli(args))
}

/// Python's own `atexit` would close a database before the handlers that were registered earlier,
/// and before finalizers, which may all still want it. This runs after the last of them.
pub fn close_at_exit(home: &Arc<Home>) {
    static REGISTERED: Once = Once::new();
    #[allow(unsafe_code)]
    // SAFETY: the GIL is held, and the function uses nothing of Python's.
    REGISTERED.call_once(|| _ = unsafe { pyo3::ffi::Py_AtExit(Some(close_all)) });
    let mut opened = lock(&OPENED);
    opened.retain(|home| home.strong_count() > 0);
    opened.push(Arc::downgrade(home));
}

extern "C" fn close_all() {
    let homes = std::mem::take(&mut *lock(&OPENED));
    let engines = homes.iter().filter_map(|home| home.upgrade()?.engine_if_open());
    for engine in engines {
        match engine.close() {
            Ok(()) | Err(ruddle_server::Error::Forked) => {}
            Err(error) => {
                log::error!("A database was open at the exit, and could not be closed: {error}");
            }
        }
    }
}

/// For a process that will end without the interpreter's own exit.
#[pyfunction]
pub fn close_databases() {
    close_all();
}

/// Not to Python's `logging`, which needs the GIL: the engine logs while its lock is held.
pub fn log_to_stderr() {
    if log::set_logger(&Stderr).is_ok() {
        log::set_max_level(log::LevelFilter::Warn);
    }
}

struct Stderr;

impl log::Log for Stderr {
    fn enabled(&self, _: &log::Metadata) -> bool {
        true
    }

    fn log(&self, record: &log::Record) {
        _ = writeln!(stderr(), "ruddle: {}", record.args());
    }

    fn flush(&self) {}
}
