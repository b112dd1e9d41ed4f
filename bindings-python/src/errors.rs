//! From the engine's failures to the exceptions of `_errors.py`.

use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::import_exception;
use pyo3::prelude::*;
use ruddle_server::StorageErrorKind;

import_exception!(ruddle._errors, ClosedError);
import_exception!(ruddle._errors, DamagedError);
import_exception!(ruddle._errors, Error);
import_exception!(ruddle._errors, ForkedError);
import_exception!(ruddle._errors, InterruptedCallError);
import_exception!(ruddle._errors, LockedError);
import_exception!(ruddle._errors, NoScriptError);
import_exception!(ruddle._errors, OfflineError);
import_exception!(ruddle._errors, OutOfMemoryError);
import_exception!(ruddle._errors, PanicError);
import_exception!(ruddle._errors, ResponseError);
import_exception!(ruddle._errors, StorageError);
import_exception!(ruddle._errors, WrongTypeError);

pub fn from_engine(error: ruddle_server::Error) -> PyErr {
    use ruddle_server::Error::*;
    let message = error.to_string();
    match error {
        Closed => ClosedError::new_err(message),
        Panicked => PanicError::new_err(message),
        Forked => ForkedError::new_err(message),
        Interrupted(_) => InterruptedCallError::new_err(message),
        Storage(error) => match error.kind() {
            StorageErrorKind::Locked => LockedError::new_err(message),
            StorageErrorKind::Damaged => DamagedError::new_err(message),
            _ => StorageError::new_err(message),
        },
        Config(_) => PyValueError::new_err(format!("setting {message}")),
        Io(error) if error.kind() == std::io::ErrorKind::InvalidInput => {
            PyValueError::new_err(message)
        }
        Io(error) => error.into(),
        _ => Error::new_err(message),
    }
}

/// One class catches all that can be wrong with a folder, whichever step met it.
pub fn from_opening(error: ruddle_server::Error) -> PyErr {
    match error {
        ruddle_server::Error::Io(error) => StorageError::new_err(error.to_string()),
        other => from_engine(other),
    }
}

pub fn from_reply(message: &[u8]) -> PyErr {
    let message = String::from_utf8_lossy(message).into_owned();
    match message.split(' ').next() {
        Some("WRONGTYPE") => WrongTypeError::new_err(message),
        Some("OOM") => OutOfMemoryError::new_err(message),
        Some("NOSCRIPT") => NoScriptError::new_err(message),
        _ => ResponseError::new_err(message),
    }
}

pub fn database_closed() -> PyErr {
    ClosedError::new_err("the database is closed")
}

pub fn database_offline() -> PyErr {
    OfflineError::new_err("the database has been taken offline")
}

pub fn unreadable_reply() -> PyErr {
    Error::new_err("the reply is nested too deeply")
}

pub fn wrong_type(what: &str, expected: &str, value: &Bound<PyAny>) -> PyErr {
    match value.get_type().name() {
        Ok(found) => PyTypeError::new_err(format!("{what} must be {expected}, not {found}")),
        Err(error) => error,
    }
}
