//! From Python's values to the words of a command.

use std::borrow::Cow;

use pyo3::prelude::*;
use pyo3::types::{PyBool, PyBytes, PyFloat, PyInt, PyMemoryView, PyString};

use crate::errors::wrong_type;

/// Strings and bytes are borrowed, not copied.
pub fn words<'a>(
    command: &'a Bound<PyAny>,
    args: &'a [Bound<PyAny>],
) -> PyResult<Vec<Cow<'a, [u8]>>> {
    let name = word(command)?;
    let mut words = Vec::with_capacity(1 + args.len());
    words.push(name.ok_or_else(|| wrong_type("the command", "str or bytes-like", command))?);
    for (position, value) in (1..).zip(args) {
        let Some(word) = word(value)? else {
            let what = format!("argument {position} of {}", String::from_utf8_lossy(&words[0]));
            return Err(wrong_type(&what, "str, bytes-like, int or float", value));
        };
        words.push(word);
    }
    Ok(words)
}

/// `None` if the value's type has no form as a word.
fn word<'a>(value: &'a Bound<PyAny>) -> PyResult<Option<Cow<'a, [u8]>>> {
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
