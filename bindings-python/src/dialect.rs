//! How one redis-py connection turns values into words, and replies into values.

use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyInt, PyString, PyTuple};

/// Read from the attributes of `_redis_py/common.py`'s class of the same name.
#[derive(FromPyObject)]
pub struct Dialect {
    pub decodes: bool,
    /// Strings are strict UTF-8, so they can do without `encode` and `decode`.
    pub is_utf8: bool,
    pub has_sets: bool,
    encode: Py<PyAny>,
    pub decode: Py<PyAny>,
    pub parse_error: Py<PyAny>,
}

impl Dialect {
    /// Leaves as they are the values that `arguments::word` spells as redis-py would.
    pub fn encode<'py>(&self, request: &Bound<'py, PyTuple>) -> PyResult<Vec<Bound<'py, PyAny>>> {
        let encode = |(position, value): (usize, Bound<'py, PyAny>)| {
            let is_plain = value.is_exact_instance_of::<PyBytes>()
                || value.is_exact_instance_of::<PyInt>()
                || value.is_exact_instance_of::<PyString>() && (self.is_utf8 || position == 0);
            if is_plain { Ok(value) } else { self.encode.bind(request.py()).call1((value,)) }
        };
        request.iter().enumerate().map(encode).collect()
    }
}
