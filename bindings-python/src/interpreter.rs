//! What the program has loaded that changes how a call must be made: gevent, or a false clock.
//!
//! A program that has neither pays for one comparison, since the loaded modules are looked through
//! again only when their number changes.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::time::{Duration, Instant, SystemTime};

use pyo3::intern;
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{PyCFunction, PyDict};

/// Those that can replace `time.time`.
const CLOCK_SETTERS: [&str; 4] = ["freezegun", "time_machine", "unittest.mock", "pytest"];

static MODULES: PyOnceLock<Py<PyDict>> = PyOnceLock::new();
static MODULES_SEEN: AtomicUsize = AtomicUsize::new(0);
static HAS_GEVENT: AtomicBool = AtomicBool::new(false);
static HAS_CLOCK_SETTER: AtomicBool = AtomicBool::new(false);
static HAS_TIME_MACHINE: AtomicBool = AtomicBool::new(false);

#[derive(Clone, Copy)]
pub struct Loaded {
    pub gevent: bool,
    pub clock_setter: bool,
}

#[inline]
pub fn loaded(py: Python) -> PyResult<Loaded> {
    if MODULES.get(py).is_none_or(|modules| modules.bind(py).len() != MODULES_SEEN.load(Relaxed)) {
        look_through_modules(py)?;
    }
    Ok(Loaded { gevent: HAS_GEVENT.load(Relaxed), clock_setter: HAS_CLOCK_SETTER.load(Relaxed) })
}

#[cold]
fn look_through_modules(py: Python) -> PyResult<()> {
    let modules = MODULES.import(py, "sys", "modules")?;
    let has = |name: &str| matches!(modules.get_item(name), Ok(Some(module)) if !module.is_none());
    // None is taken back: the modules are emptied at the exit, when finalizers still make calls.
    HAS_GEVENT.fetch_or(has("gevent"), Relaxed);
    HAS_CLOCK_SETTER.fetch_or(CLOCK_SETTERS.into_iter().any(has), Relaxed);
    HAS_TIME_MACHINE.fetch_or(has("time_machine"), Relaxed);
    MODULES_SEEN.store(modules.len(), Relaxed);
    Ok(())
}

/// The time of day that a test has set, if one has.
pub fn false_time(py: Python) -> PyResult<Option<SystemTime>> {
    static TIME: PyOnceLock<Py<PyDict>> = PyOnceLock::new();
    static READ: PyOnceLock<Py<PyAny>> = PyOnceLock::new();
    let time = TIME.import(py, "time", "__dict__")?.get_item(intern!(py, "time"))?;
    // time-machine leaves the function where it is, and changes what it does.
    if time.is_none_or(|time| time.is_instance_of::<PyCFunction>())
        && !HAS_TIME_MACHINE.load(Relaxed)
    {
        return Ok(None);
    }
    let microseconds: Option<u64> =
        READ.import(py, "ruddle._clock", "false_microseconds")?.call0()?.extract()?;
    Ok(microseconds.map(|since| SystemTime::UNIX_EPOCH + Duration::from_micros(since)))
}

/// The caller's greenlet, if it is one of gevent's, which stand in for threads.
pub fn greenlet(py: Python<'_>) -> PyResult<Option<Bound<'_, PyAny>>> {
    static CURRENT: PyOnceLock<Py<PyAny>> = PyOnceLock::new();
    let current = CURRENT.import(py, "ruddle._greenlets", "current")?.call0()?;
    Ok(Some(current).filter(|current| !current.is_none()))
}

/// Seconds on a clock that never goes back, and that no test can set.
#[pyfunction]
pub fn monotonic() -> f64 {
    static ORIGIN: std::sync::LazyLock<Instant> = std::sync::LazyLock::new(Instant::now);
    ORIGIN.elapsed().as_secs_f64()
}
