//! From keyword arguments to the engine's settings.

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyDict, PyString};
use ruddle_server::Config;

use crate::arguments::number_text;
use crate::errors::wrong_type;

pub fn config(settings: &Bound<PyDict>) -> PyResult<Config> {
    let mut config = Config::default();
    for (keyword, value) in settings {
        let keyword: String = keyword.extract()?;
        config
            .set(&keyword.replace('_', "-"), &setting_text(&keyword, &value)?)
            .map_err(|error| PyValueError::new_err(format!("setting {error}")))?;
    }
    Ok(config)
}

fn setting_text(keyword: &str, value: &Bound<PyAny>) -> PyResult<String> {
    if value.is_instance_of::<PyString>() {
        value.extract()
    } else if value.hasattr("__fspath__")? {
        value.call_method0("__fspath__")?.extract()
    } else if let Ok(flag) = value.cast::<PyBool>() {
        Ok(if flag.is_true() { "yes" } else { "no" }.into())
    } else {
        number_text(value)?.ok_or_else(|| wrong_type(keyword, "str, int, float or bool", value))
    }
}
