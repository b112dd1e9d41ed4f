//! A database, and the connection that each thread has to it.
//!
//! A command that does not block keeps the GIL, which is cheaper than handing it over. That cannot
//! deadlock, because whoever holds the engine's lock never needs the GIL.

use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use pyo3::exceptions::{PyNotImplementedError, PyRuntimeError};
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyTuple};
use ruddle_server::{Connection, Reply};

use crate::errors::{database_closed, from_engine};
use crate::{arguments, replies, settings};

/// How soon a blocked call notices a signal, or `close`.
const INTERRUPT_CHECK_INTERVAL: Duration = Duration::from_millis(50);

/// Opens a new database in memory. A path raises NotImplementedError.
///
/// Each keyword is a setting of redis.conf, with `_` for `-`: `hash_max_listpack_entries=64`.
#[pyfunction]
#[pyo3(signature = (path=None, **settings))]
pub fn open(
    py: Python,
    path: Option<PathBuf>,
    settings: Option<&Bound<PyDict>>,
) -> PyResult<Database> {
    if path.is_some() {
        let message = "saving to a folder is not supported: call open() without a path";
        return Err(PyNotImplementedError::new_err(message));
    }
    let engine = ruddle_server::Database::in_memory(settings::config(settings)?);
    let per_thread = py.import("threading")?.call_method0("local")?.unbind();
    let state = OpenDatabase { engine: engine.map_err(from_engine)?, per_thread };
    Ok(Database { state: Mutex::new(Some(Arc::new(state))) })
}

/// A database, as `ruddle.open` returns it.
///
/// Any number of threads may share it. Each has a connection of its own, so SELECT, MULTI and WATCH
/// apply to the calling thread alone, and a blocking command holds up no other.
#[pyclass(frozen, weakref, module = "ruddle")]
pub struct Database {
    state: Mutex<Option<Arc<OpenDatabase>>>,
}

struct OpenDatabase {
    engine: ruddle_server::Database,
    /// A `threading.local`, which drops a connection when its thread ends, and all when it goes.
    per_thread: Py<PyAny>,
}

#[pyclass(frozen)]
struct ThreadConnection(Mutex<Connection>);

#[pymethods]
impl Database {
    /// Runs any command, and returns bytes, int, float, bool, None, a list, a dict or a set.
    ///
    /// Arguments are str, bytes-like, int or float. A command that fails raises ResponseError.
    #[pyo3(signature = (command, /, *args))]
    fn call<'py>(
        &self,
        command: &Bound<'py, PyAny>,
        args: &Bound<'py, PyTuple>,
    ) -> PyResult<Bound<'py, PyAny>> {
        let (py, args) = (command.py(), args.iter().collect::<Vec<_>>());
        let words = arguments::words(command, &args)?;
        let state = self.open_state()?;
        let own = state.thread_connection(py)?;
        let mut connection = own.get().0.try_lock().map_err(|_| {
            PyRuntimeError::new_err("reentrant call: this thread is waiting in a blocking command")
        })?;
        let reply = match connection.start(&words) {
            Ok(Some(reply)) => reply,
            Ok(None) => self.wait(py, &mut connection)?,
            Err(error @ ruddle_server::Error::Closed) => {
                // The caller learns that its SELECT and MULTI are gone, and may then carry on.
                *connection = state.engine.connect().map_err(from_engine)?;
                return Err(from_engine(error));
            }
            Err(error) => return Err(from_engine(error)),
        };
        drop(connection);
        replies::result(py, &reply)
    }

    /// Frees the database. Later calls raise ClosedError, and so do those that are blocked.
    fn close(&self) {
        // Dropped after the lock is released, since dropping runs Python's code.
        let _state = self.state().take();
    }

    fn __enter__(this: Bound<Self>) -> PyResult<Bound<Self>> {
        this.get().open_state()?;
        Ok(this)
    }

    #[pyo3(signature = (*_exception))]
    fn __exit__(&self, _exception: &Bound<PyTuple>) {
        self.close();
    }
}

impl Database {
    fn state(&self) -> MutexGuard<'_, Option<Arc<OpenDatabase>>> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn open_state(&self) -> PyResult<Arc<OpenDatabase>> {
        self.state().clone().ok_or_else(database_closed)
    }

    /// Waits for a blocked command's reply without the GIL.
    fn wait(&self, py: Python, connection: &mut Connection) -> PyResult<Reply> {
        loop {
            let reply = py.detach(|| connection.finish(INTERRUPT_CHECK_INTERVAL));
            if let Some(reply) = reply.map_err(from_engine)? {
                return Ok(reply);
            }
            if let Err(interruption) = py.check_signals().and_then(|()| self.open_state()) {
                // Otherwise the abandoned command would take the next element that is pushed.
                connection.cancel().map_err(from_engine)?;
                return Err(interruption);
            }
        }
    }
}

impl OpenDatabase {
    fn thread_connection<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, ThreadConnection>> {
        let (per_thread, name) = (self.per_thread.bind(py), intern!(py, "connection"));
        if let Some(connection) = per_thread.getattr_opt(name)? {
            return Ok(connection.cast_into()?);
        }
        let connection = self.engine.connect().map_err(from_engine)?;
        let connection = Bound::new(py, ThreadConnection(Mutex::new(connection)))?;
        per_thread.setattr(name, &connection)?;
        Ok(connection)
    }
}
