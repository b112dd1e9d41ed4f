//! From Python's values to the words of a command.

use std::borrow::Cow;

use pyo3::prelude::*;
use pyo3::types::{PyBool, PyBytes, PyFloat, PyInt, PyMemoryView, PyString, PyTuple};

use crate::errors::wrong_type;

const WORD_TYPES: &str = "str, bytes-like, int or float";

/// Strings and bytes are borrowed, not copied.
pub type Word<'a> = Cow<'a, [u8]>;

/// Returns a command's words as bytes, which later changes to its arguments cannot touch.
#[pyfunction]
#[pyo3(signature = (*request))]
pub fn encode<'py>(request: &Bound<'py, PyTuple>) -> PyResult<Vec<Bound<'py, PyBytes>>> {
    let values: Vec<_> = request.iter().collect();
    Ok(words(&values)?.iter().map(|word| PyBytes::new(request.py(), word)).collect())
}

/// The first value is the command's name.
pub fn words<'a>(request: &'a [Bound<PyAny>]) -> PyResult<Vec<Word<'a>>> {
    let mut words: Vec<Word> = Vec::with_capacity(request.len());
    for (position, value) in request.iter().enumerate() {
        match (word(value)?, words.first()) {
            (Some(word), _) => words.push(word),
            (None, None) => return Err(wrong_type("the command", "str or bytes-like", value)),
            (None, Some(name)) => {
                let position = format!("argument {position} of {}", String::from_utf8_lossy(name));
                let namer = value.py().import("ruddle._words")?.getattr("wrong_type")?;
                return Err(PyErr::from_value(namer.call1((value, WORD_TYPES, position))?));
            }
        }
    }
    Ok(words)
}

#[inline]
pub fn named<'a>(method: &str, parameter: &str, value: &'a Bound<PyAny>) -> PyResult<Word<'a>> {
    let what = || format!("{method}() argument '{parameter}'");
    word(value)?.ok_or_else(|| wrong_type(&what(), WORD_TYPES, value))
}

/// `None` if the value's type has no form as a word.
#[inline]
pub fn word<'a>(value: &'a Bound<PyAny>) -> PyResult<Option<Word<'a>>> {
    Ok(if let Ok(text) = value.cast::<PyString>() {
        Some(text.to_str()?.as_bytes().into())
    } else if let Ok(bytes) = value.cast::<PyBytes>() {
        Some(bytes.as_bytes().into())
    } else if let Some(digits) = number_text(value)? {
        Some(digits.into_bytes().into())
    } else {
        copy_buffer(value)?.map(Cow::Owned)
    })
}

/// Writes an int or a float as Python does, whatever `__repr__` a subclass such as an enum has.
/// A bool is no number here: redis-py refuses it too, since "1" and "True" are equally likely.
pub fn number_text(value: &Bound<PyAny>) -> PyResult<Option<String>> {
    let py = value.py();
    let base = if value.is_instance_of::<PyBool>() {
        return Ok(None);
    } else if value.is_instance_of::<PyInt>() {
        if let Ok(small) = value.extract::<i64>() {
            return Ok(Some(small.to_string()));
        }
        py.get_type::<PyInt>()
    } else if value.is_instance_of::<PyFloat>() {
        py.get_type::<PyFloat>()
    } else {
        return Ok(None);
    };
    base.call_method1("__repr__", (value,))?.extract().map(Some)
}

fn copy_buffer(value: &Bound<PyAny>) -> PyResult<Option<Vec<u8>>> {
    let Ok(view) = PyMemoryView::from(value) else { return Ok(None) };
    // NumPy's and ctypes's numbers are buffers without dimensions. Nobody means their raw bytes.
    if view.getattr("ndim")?.extract::<usize>()? == 0 {
        return Ok(None);
    }
    Ok(Some(view.call_method0("tobytes")?.cast::<PyBytes>()?.as_bytes().to_vec()))
}
