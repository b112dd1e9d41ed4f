//! From RESP3 bytes to Python's values.

use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyDict, PyList, PySet, PyString};
use ruddle_server::{Token, read_token};

use crate::errors;

/// Only a script can nest a reply at will. This much fits the stack of any thread.
const MAX_DEPTH: usize = 128;

#[derive(Clone, Copy)]
pub struct Reader<'py> {
    pub py: Python<'py>,
    /// Strings become str, not bytes.
    pub decodes: bool,
}

/// Whether making the frame's value can start a collection of garbage, and so run any code.
#[inline]
pub fn is_collection(frame: &[u8]) -> bool {
    matches!(frame.first(), Some(b'*' | b'~' | b'%' | b'>'))
}

impl<'py> Reader<'py> {
    /// An error is raised if it is the whole reply. Inside one, such as EXEC's, it is a value.
    #[inline]
    pub fn result(self, mut frame: &[u8]) -> PyResult<Bound<'py, PyAny>> {
        match token(&mut frame) {
            Token::Error(message) => Err(errors::from_reply(message)),
            first => self.finish(first, &mut frame, MAX_DEPTH),
        }
    }

    #[inline]
    pub fn string(self, bytes: &[u8]) -> PyResult<Bound<'py, PyAny>> {
        Ok(match self.decodes {
            true => PyString::from_bytes(self.py, bytes)?.into_any(),
            false => PyBytes::new(self.py, bytes).into_any(),
        })
    }

    /// Converts a value under the engine's lock, where no code of the user's may run. An exception
    /// can start a collection of garbage, so bytes that will not decode are given back instead.
    #[inline]
    pub fn lent(self, value: Option<&[u8]>) -> Result<Bound<'py, PyAny>, Vec<u8>> {
        Ok(match value {
            None => self.py.None().into_bound(self.py),
            Some(bytes) if !self.decodes => PyBytes::new(self.py, bytes).into_any(),
            Some(bytes) => {
                PyString::new(self.py, str::from_utf8(bytes).map_err(|_| bytes)?).into_any()
            }
        })
    }

    /// Reads one value, and moves `input` past it.
    pub fn value(self, input: &mut &[u8]) -> PyResult<Bound<'py, PyAny>> {
        self.finish(token(input), input, MAX_DEPTH)
    }

    #[inline]
    fn finish(self, first: Token, rest: &mut &[u8], depth: usize) -> PyResult<Bound<'py, PyAny>> {
        let py = self.py;
        match first {
            Token::Null => Ok(py.None().into_bound(py)),
            Token::Status(bytes) | Token::Bulk(bytes) | Token::Verbatim(bytes) => {
                self.string(bytes)
            }
            Token::Error(message) => errors::from_reply(message).into_bound_py_any(py),
            Token::Integer(integer) => integer.into_bound_py_any(py),
            Token::Double(double) => double.into_bound_py_any(py),
            Token::Boolean(boolean) => boolean.into_bound_py_any(py),
            Token::Array(len) | Token::Push(len) => Ok(self.list(len, rest, depth)?.into_any()),
            Token::Set(len) => {
                let items = self.list(len, rest, depth)?;
                // Python's sets cannot hold collections, as COMMAND's do.
                Ok(PySet::new(py, &items).map_or_else(|_| items.into_any(), Bound::into_any))
            }
            Token::Map(len) => {
                let dict = PyDict::new(py);
                for _ in 0..len {
                    dict.set_item(self.inner(rest, depth)?, self.inner(rest, depth)?)?;
                }
                Ok(dict.into_any())
            }
        }
    }

    fn list(self, len: usize, input: &mut &[u8], depth: usize) -> PyResult<Bound<'py, PyList>> {
        let items = (0..len).map(|_| self.inner(input, depth));
        PyList::new(self.py, items.collect::<PyResult<Vec<_>>>()?)
    }

    fn inner(self, input: &mut &[u8], depth: usize) -> PyResult<Bound<'py, PyAny>> {
        let depth = depth.checked_sub(1).ok_or_else(errors::unreadable_reply)?;
        self.finish(token(input), input, depth)
    }
}

#[inline]
pub fn token<'a>(input: &mut &'a [u8]) -> Token<'a> {
    read_token(input).expect("the engine's frames are whole and well formed")
}
