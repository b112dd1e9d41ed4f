//! The Lua of `ruddle.patterns`, which the npm package shares.

use pyo3::exceptions::PyKeyError;
use pyo3::prelude::*;

/// The source of one of the patterns' scripts.
#[pyfunction]
pub fn pattern_source(name: &str) -> PyResult<&'static str> {
    macro_rules! sources {
        ($($name:literal),*) => {
            match name {
                $($name => Ok(concat!(
                    include_str!("../../patterns/prelude.lua"),
                    include_str!(concat!("../../patterns/", $name, ".lua")),
                )),)*
                _ => Err(PyKeyError::new_err(name.to_owned())),
            }
        };
    }
    sources!("bloom_filter", "cache", "delay_queue", "lock", "rate_limiter", "wake")
}
