//! The package's exceptions.

use pyo3::exceptions::{PyException, PyTypeError};
use pyo3::prelude::*;

pyo3::create_exception!(ruddle, Error, PyException, "The base of Ruddle's own exceptions.");
pyo3::create_exception!(ruddle, ResponseError, Error, "A command failed, with Redis's message.");
pyo3::create_exception!(ruddle, ClosedError, Error, "The database or the connection is closed.");

pub fn from_engine(error: ruddle_server::Error) -> PyErr {
    match error {
        ruddle_server::Error::Closed => ClosedError::new_err(error.to_string()),
        _ => Error::new_err(error.to_string()),
    }
}

pub fn from_reply(message: &[u8]) -> PyErr {
    ResponseError::new_err(String::from_utf8_lossy(message).into_owned())
}

pub fn database_closed() -> PyErr {
    ClosedError::new_err("the database is closed")
}

pub fn wrong_type(what: &str, expected: &str, value: &Bound<PyAny>) -> PyErr {
    match value.get_type().name() {
        Ok(found) => PyTypeError::new_err(format!("{what} must be {expected}, not {found}")),
        Err(error) => error,
    }
}
