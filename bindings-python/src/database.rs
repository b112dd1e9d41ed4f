//! The base of `ruddle.Database`: opening, closing, and the methods whose speed matters most.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyDict, PyTuple};
use ruddle_server::OpenOptions;

use crate::arguments::{named, word};
use crate::connection::{Connection, Turn};
use crate::dialect::Dialect;
use crate::errors::{from_engine, from_opening};
use crate::home::Home;
use crate::line::Line;
use crate::replies::Reader;
use crate::{process, settings};

type Object<'py> = Bound<'py, PyAny>;
type Optional<'a, 'py> = Option<&'a Object<'py>>;

#[pyclass(frozen, subclass, module = "ruddle._native")]
pub struct Database {
    home: Arc<Home>,
}

#[pymethods]
impl Database {
    #[new]
    fn new(
        path: Option<PathBuf>,
        decodes: bool,
        sharing: (bool, bool, Option<(String, String)>),
        settings: &Bound<PyDict>,
    ) -> PyResult<Self> {
        let (config, is_in_memory) = (settings::config(settings)?, path.is_none());
        let (exclusive, read_only, login) = sharing;
        let options = OpenOptions { exclusive, read_only, login };
        process::log_to_stderr();
        let engine = match path {
            Some(path) => {
                settings.py().detach(|| ruddle_server::Database::open_with(path, config, options))
            }
            None => ruddle_server::Database::in_memory(config),
        };
        let home = Home::new(engine.map_err(from_opening)?, is_in_memory, decodes);
        process::close_at_exit(&home);
        Ok(Self { home })
    }

    /// Runs any command, and returns bytes, int, float, bool, None, a list, a dict or a set.
    ///
    /// Arguments are str, bytes-like, int or float. A command that fails raises ResponseError.
    #[pyo3(signature = (command, /, *args))]
    fn call<'py>(
        this: &Bound<'py, Self>,
        command: Object<'py>,
        args: &Bound<'py, PyTuple>,
    ) -> PyResult<Object<'py>> {
        let (py, home) = (this.py(), &this.get().home);
        let concerns_watches = concerns_watches(&command)?;
        let request: Vec<_> = [command].into_iter().chain(args).collect();
        if concerns_watches {
            return this
                .call_method1(intern!(py, "_call_with_watches"), PyTuple::new(py, request)?);
        }
        Turn::run(py, (home, &*home.own_slot(py)?), None, &request)
    }

    #[pyo3(signature = (shaper, /, *request))]
    fn _run<'py>(
        &self,
        shaper: Optional<'_, 'py>,
        request: &Bound<'py, PyTuple>,
    ) -> PyResult<Object<'py>> {
        let values: Vec<_> = request.iter().collect();
        let (py, home) = (request.py(), &self.home);
        Turn::run(py, (home, &*home.own_slot(py)?), shaper, &values)
    }

    /// Returns a string.
    ///
    /// Args:
    ///     name: The key.
    ///
    /// Returns:
    ///     The string, or None if the key is missing.
    fn get<'py>(&self, name: &Object<'py>) -> PyResult<Object<'py>> {
        let (py, key) = (name.py(), named("get", "name", name)?);
        let reader = Reader::new(py, self.home.decodes);
        match self.home.lend_string(py, &key, |value| reader.lent(value))? {
            Some(lent) => lent.or_else(|bytes| reader.string(&bytes)),
            None => self.command(py, &[b"GET", &key]),
        }
    }

    /// Returns the value of a field.
    ///
    /// Args:
    ///     name: The key.
    ///     key: The field.
    ///
    /// Returns:
    ///     The value, or None if the field is missing.
    fn hget<'py>(&self, name: &Object<'py>, key: &Object<'py>) -> PyResult<Object<'py>> {
        let field = named("hget", "key", key)?;
        self.command(name.py(), &[b"HGET", &named("hget", "name", name)?, &field])
    }

    /// Adds to an integer, which starts at zero.
    ///
    /// Args:
    ///     name: The key.
    ///     amount: How much to add.
    ///
    /// Returns:
    ///     The new value.
    #[pyo3(signature = (name, amount=None), text_signature = "($self, name, amount=1)")]
    fn incr<'py>(&self, name: &Object<'py>, amount: Optional<'_, 'py>) -> PyResult<Object<'py>> {
        let amount = amount.map_or(Ok(b"1".into()), |amount| named("incr", "amount", amount))?;
        self.command(name.py(), &[b"INCRBY", &named("incr", "name", name)?, &amount])
    }

    /// Stores a string, replacing whatever the key held.
    ///
    /// Args:
    ///     name: The key.
    ///     value: A string or a number.
    ///     ex: The seconds to live, or a timedelta.
    ///     px: The milliseconds to live, or a timedelta.
    ///     nx: Only if the key is missing.
    ///     xx: Only if the key exists.
    ///     keepttl: Whether to keep the deadline that is there.
    ///     get: Whether to return the old value.
    ///     exat: When to expire, as a Unix time in seconds or a datetime.
    ///     pxat: When to expire, as a Unix time in milliseconds or a datetime.
    ///     ifeq: Only if the value is this.
    ///     ifne: Only if the value is not this.
    ///     ifdeq: Only if the value has this `digest`.
    ///     ifdne: Only if the value does not have this `digest`.
    ///
    /// Returns:
    ///     True, or None if a condition failed. With `get`, the old string or None.
    #[pyo3(
        signature = (name, value, ex=None, px=None, nx=None, xx=None, keepttl=None, get=None,
            exat=None, pxat=None, ifeq=None, ifne=None, ifdeq=None, ifdne=None),
        text_signature = "($self, name, value, ex=None, px=None, nx=False, xx=False, \
            keepttl=False, get=False, exat=None, pxat=None, ifeq=None, ifne=None, ifdeq=None, \
            ifdne=None)"
    )]
    #[allow(clippy::too_many_arguments, reason = "redis-py's signature")]
    #[rustfmt::skip]
    fn set<'a, 'py>(
        this: &Bound<'py, Self>, name: &Object<'py>, value: &Object<'py>,
        ex: Optional<'a, 'py>, px: Optional<'a, 'py>, nx: Optional<'a, 'py>, xx: Optional<'a, 'py>,
        keepttl: Optional<'a, 'py>, get: Optional<'a, 'py>,
        exat: Optional<'a, 'py>, pxat: Optional<'a, 'py>,
        ifeq: Optional<'a, 'py>, ifne: Optional<'a, 'py>,
        ifdeq: Optional<'a, 'py>, ifdne: Optional<'a, 'py>,
    ) -> PyResult<Object<'py>> {
        let options = [ex, px, nx, xx, keepttl, get, exat, pxat, ifeq, ifne, ifdeq, ifdne];
        Self::set_with(this, name, value, options)
    }

    /// Saves what is not yet on disk, and frees the folder, the sockets and the memory.
    ///
    /// Later calls raise ClosedError, and so do those that are blocked. After a StorageError the
    /// database is still open, so that the caller can make room and try again.
    fn close(&self, py: Python) -> PyResult<()> {
        self.home.close(py)
    }

    fn _check_open(&self) -> PyResult<()> {
        self.home.engine().map(drop)
    }

    fn _is_offline(&self) -> bool {
        self.home.is_offline()
    }

    fn _set_offline(&self, py: Python, is_offline: bool) {
        self.home.set_offline(py, is_offline);
    }

    /// Returns whether the time is false.
    fn _read_clock(&self, py: Python) -> PyResult<bool> {
        self.home.read_clock(py)
    }

    fn _advance(&self, py: Python, microseconds: u64) -> PyResult<()> {
        self.home.follow_clock(py)?;
        let engine = self.home.engine()?;
        py.detach(|| engine.advance(Duration::from_micros(microseconds))).map_err(from_engine)
    }

    fn _listen_privately(&self, py: Python) -> PyResult<String> {
        let engine = self.home.engine()?;
        py.detach(move || engine.listen()).map_err(from_engine)
    }

    fn _listen_tcp(&self, port: u16) -> PyResult<String> {
        self.home.engine()?.listen_tcp(port).map_err(from_engine)
    }

    fn _connect(&self) -> Connection {
        Connection { home: Arc::clone(&self.home), slot: self.home.new_slot() }
    }

    fn _thread_connection(&self, py: Python) -> PyResult<Connection> {
        Ok(Connection { home: Arc::clone(&self.home), slot: self.home.own_slot(py)? })
    }

    #[pyo3(signature = (patience, dialect=None))]
    fn _line(&self, py: Python, patience: f64, dialect: Option<Dialect>) -> PyResult<Line> {
        Line::open(py, &self.home, Duration::from_secs_f64(patience), dialect)
    }
}

#[inline]
fn concerns_watches(command: &Object) -> PyResult<bool> {
    const NAMES: [&[u8]; 5] = [b"WATCH", b"UNWATCH", b"EXEC", b"DISCARD", b"RESET"];
    Ok(word(command)?.is_some_and(|word| NAMES.iter().any(|name| name.eq_ignore_ascii_case(&word))))
}

impl Database {
    #[inline]
    fn command<'py>(&self, py: Python<'py>, words: &[&[u8]]) -> PyResult<Object<'py>> {
        Turn::take(py, &self.home, &*self.home.own_slot(py)?)?.call(words, self.home.decodes)
    }

    /// Runs a plain SET, or one with whole seconds to live. The rest go to the generated method.
    fn set_with<'py>(
        this: &Bound<'py, Self>,
        name: &Object<'py>,
        value: &Object<'py>,
        options: [Optional<'_, 'py>; 12],
    ) -> PyResult<Object<'py>> {
        let (py, [ex, others @ ..]) = (this.py(), options);
        let has_plain_ttl = ex.is_none_or(|ex| ex.is_exact_instance_of::<pyo3::types::PyInt>());
        if !has_plain_ttl || others.iter().any(Option::is_some) {
            let all: Vec<_> = [Some(name), Some(value)].into_iter().chain(options).collect();
            return this.call_method1(intern!(py, "_set_with_options"), PyTuple::new(py, all)?);
        }
        let (name, value) = (named("set", "name", name)?, named("set", "value", value)?);
        match ex {
            None => this.get().command(py, &[b"SET", &name, &value]),
            Some(ex) => {
                this.get().command(py, &[b"SET", &name, &value, b"EX", &named("set", "ex", ex)?])
            }
        }?;
        Ok(PyBool::new(py, true).to_owned().into_any())
    }
}
