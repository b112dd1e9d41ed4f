//! From replies to Python's values.

use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyDict, PyList, PySet};
use ruddle_server::Reply;

use crate::errors;

/// An error is raised if it is the whole reply. Inside one, such as EXEC's, it is a value.
pub fn result<'py>(py: Python<'py>, reply: &Reply) -> PyResult<Bound<'py, PyAny>> {
    match reply {
        Reply::Error(message) => Err(errors::from_reply(message)),
        _ => value(py, reply),
    }
}

fn value<'py>(py: Python<'py>, reply: &Reply) -> PyResult<Bound<'py, PyAny>> {
    let values =
        |items: &[Reply]| items.iter().map(|item| value(py, item)).collect::<PyResult<Vec<_>>>();
    match reply {
        Reply::Null => Ok(py.None().into_bound(py)),
        Reply::Status(bytes) | Reply::Bulk(bytes) | Reply::Verbatim(bytes) => {
            Ok(PyBytes::new(py, bytes).into_any())
        }
        Reply::Error(message) => errors::from_reply(message).into_bound_py_any(py),
        Reply::Integer(integer) => integer.into_bound_py_any(py),
        Reply::Double(double) => double.into_bound_py_any(py),
        Reply::Boolean(boolean) => boolean.into_bound_py_any(py),
        Reply::Set(items) if items.iter().all(is_hashable) => {
            Ok(PySet::new(py, values(items)?)?.into_any())
        }
        Reply::Array(items) | Reply::Set(items) | Reply::Push(items) => {
            Ok(PyList::new(py, values(items)?)?.into_any())
        }
        Reply::Map(pairs) => {
            let dict = PyDict::new(py);
            for (key, item) in pairs {
                dict.set_item(value(py, key)?, value(py, item)?)?;
            }
            Ok(dict.into_any())
        }
        _ => Err(errors::Error::new_err(format!("the reply {reply} has no type in Python"))),
    }
}

/// COMMAND has sets of maps, which a Python set cannot hold.
fn is_hashable(reply: &Reply) -> bool {
    !matches!(reply, Reply::Array(_) | Reply::Set(_) | Reply::Push(_) | Reply::Map(_))
}
