//! From RESP3 bytes to Python's values.

use pyo3::IntoPyObjectExt;
use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyDict, PyInt, PyList, PySet, PyString};
use ruddle_server::{Token, read_token};

use crate::dialect::Dialect;
use crate::errors;

/// Only a script can nest a reply at will. This much fits the stack of any thread.
const MAX_DEPTH: usize = 128;

#[derive(Clone, Copy)]
pub struct Reader<'a, 'py> {
    pub py: Python<'py>,
    /// Strings become str, not bytes.
    pub decodes: bool,
    pub dialect: Option<&'a Dialect>,
}

/// Whether making the frame's value can start a collection of garbage, and so run any code.
#[inline]
pub fn is_collection(frame: &[u8]) -> bool {
    matches!(frame.first(), Some(b'*' | b'~' | b'%' | b'>'))
}

impl<'py> Reader<'_, 'py> {
    #[inline]
    pub fn new(py: Python<'py>, decodes: bool) -> Self {
        Self { py, decodes, dialect: None }
    }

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
        match self.dialect {
            _ if !self.decodes => Ok(PyBytes::new(self.py, bytes).into_any()),
            Some(dialect) if !dialect.is_utf8 => dialect.decode.bind(self.py).call1((bytes,)),
            _ => Ok(PyString::from_bytes(self.py, bytes)?.into_any()),
        }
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
        self.inner(input, MAX_DEPTH + 1)
    }

    /// The replies of a pipeline, with errors as values. A transaction gives `None` if a watched
    /// key has changed.
    pub fn results(
        self,
        mut frames: &[u8],
        are_binary: &[bool],
        is_transaction: bool,
    ) -> PyResult<Option<Vec<Bound<'py, PyAny>>>> {
        if is_transaction {
            match token(&mut frames) {
                Token::Array(len) if len == are_binary.len() => {}
                Token::Null => return Ok(None),
                Token::Error(message) => return Err(errors::from_reply(message)),
                _ => return Err(PyRuntimeError::new_err("a queued command broke the transaction")),
            }
        }
        let read = |is_binary: &bool| {
            Self { decodes: self.decodes && !is_binary, ..self }.value(&mut frames)
        };
        are_binary.iter().map(read).collect::<PyResult<_>>().map(Some)
    }

    #[inline]
    fn finish(self, first: Token, rest: &mut &[u8], depth: usize) -> PyResult<Bound<'py, PyAny>> {
        let py = self.py;
        match first {
            Token::Null => Ok(py.None().into_bound(py)),
            Token::Status(bytes) | Token::Bulk(bytes) | Token::Verbatim(bytes) => {
                self.string(bytes)
            }
            Token::Error(message) => match self.dialect {
                None => errors::from_reply(message).into_bound_py_any(py),
                Some(it) => it.parse_error.bind(py).call1((String::from_utf8_lossy(message),)),
            },
            Token::Integer(integer) => integer.into_bound_py_any(py),
            Token::Double(double) => double.into_bound_py_any(py),
            Token::Boolean(boolean) => boolean.into_bound_py_any(py),
            Token::Array(len) | Token::Push(len) => Ok(self.list(len, rest, depth)?.into_any()),
            Token::Set(len) => {
                let items = self.list(len, rest, depth)?;
                if self.dialect.is_some_and(|dialect| !dialect.has_sets) {
                    return Ok(items.into_any());
                }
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
        let is_big_number = self.dialect.is_some() && input.starts_with(b"(");
        match token(input) {
            Token::Bulk(digits) if is_big_number => self.py.get_type::<PyInt>().call1((digits,)),
            first => self.finish(first, input, depth),
        }
    }
}

#[inline]
fn token<'a>(input: &mut &'a [u8]) -> Token<'a> {
    read_token(input).expect("the engine's frames are whole and well formed")
}
