//! `ruddle._native`. The doc comments of what it exports are Python's docstrings.

mod arguments;
mod database;
mod errors;
mod replies;
mod settings;

#[pyo3::pymodule]
mod _native {
    #[pymodule_export]
    use crate::database::{Database, open};
    #[pymodule_export]
    use crate::errors::{ClosedError, Error, ResponseError};
}
