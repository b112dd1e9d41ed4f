//! Running commands on one connection, and waiting for those that block.

use std::cell::RefMut;
use std::sync::Arc;
use std::task::Waker;
use std::time::Duration;

use pyo3::exceptions::PyRuntimeError;
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyTuple};
use ruddle_server::Error;

use crate::bell::Alarm;
use crate::errors::from_engine;
use crate::home::Home;
use crate::replies::{self, Reader};
use crate::slot::Slot;
use crate::{arguments, interpreter};

/// How soon a blocked call notices a signal.
const INTERRUPT_CHECK_INTERVAL: Duration = Duration::from_millis(50);

/// How long a call may hold up gevent's other greenlets. Another process answers well within it.
const HUB_PATIENCE: Duration = Duration::from_millis(1);

/// A connection that one caller is using.
pub struct Turn<'a, 'py> {
    py: Python<'py>,
    home: &'a Home,
    connection: RefMut<'a, Option<ruddle_server::Connection>>,
}

impl<'a, 'py: 'a> Turn<'a, 'py> {
    #[inline]
    pub fn take(py: Python<'py>, home: &'a Home, slot: &'a Slot) -> PyResult<Self> {
        home.follow_clock(py)?;
        let Some(mut connection) = slot.take(py) else {
            let message = "reentrant call: the connection is waiting in a blocking command";
            return Err(PyRuntimeError::new_err(message));
        };
        if connection.is_none() {
            *connection = Some(home.connect(py)?);
        }
        Ok(Self { py, home, connection })
    }

    /// Runs a command, and returns its reply as a value.
    #[inline]
    pub fn call(mut self, words: &[&[u8]], decodes: bool) -> PyResult<Bound<'py, PyAny>> {
        let reader = Reader::new(self.py, decodes);
        let read = self.exchange(words, |frame| match replies::is_collection(frame) {
            true => Err(frame.to_vec()),
            false => Ok(reader.result(frame)),
        })?;
        // A finalizer that runs while a collection is built may want the connection.
        drop(self);
        read.unwrap_or_else(|frame| reader.result(&frame))
    }

    /// Runs the words of a typed method, and gives the reply to `shaper` unless that is None. For
    /// the kinds of shaper, see `_types.py`.
    pub fn run(
        py: Python<'py>,
        (home, slot): (&Home, &Slot),
        shaper: Option<&Bound<'py, PyAny>>,
        request: &[Bound<'py, PyAny>],
    ) -> PyResult<Bound<'py, PyAny>> {
        let words = arguments::words(request)?;
        let words: Vec<&[u8]> = words.iter().map(AsRef::as_ref).collect();
        let call = |decodes| Turn::take(py, home, slot)?.call(&words, decodes);
        match shaper {
            None => call(home.decodes),
            Some(shaper) if shaper.is(py.get_type::<PyBytes>()) => call(false),
            Some(shaper) if shaper.is_exact_instance_of::<PyTuple>() => {
                shaper.get_item(0)?.call1((call(false)?, home.decodes))
            }
            Some(shaper) => shaper.call1((call(home.decodes)?,)),
        }
    }

    #[inline]
    fn exchange<T>(&mut self, words: &[&[u8]], read: impl FnOnce(&[u8]) -> T) -> PyResult<T> {
        self.converse(|connection| connection.start_raw(words), read)
    }

    #[inline]
    fn converse<T>(
        &mut self,
        start: impl FnOnce(&mut ruddle_server::Connection) -> Result<Option<&[u8]>, Error>,
        read: impl FnOnce(&[u8]) -> T,
    ) -> PyResult<T> {
        let outcome = match start(self.open()) {
            Ok(Some(frame)) => read(frame),
            Ok(None) => read(&self.wait()?),
            Err(error) => return Err(self.failure(error)),
        };
        self.open().release_frame();
        Ok(outcome)
    }

    /// Waits without the GIL for the reply to a command that blocks, or that another process runs.
    #[inline(never)]
    fn wait(&mut self) -> PyResult<Vec<u8>> {
        let py = self.py;
        let mut sleeper = None;
        let mut patience = match interpreter::loaded(py)?.gevent {
            true => HUB_PATIENCE,
            false => INTERRUPT_CHECK_INTERVAL,
        };
        loop {
            let connection = self.open();
            let finish = || Ok(connection.finish_raw(patience)?.map(<[u8]>::to_vec));
            let frame = py.detach(finish).map_err(|error| self.failure(error))?;
            // Also with a reply, which a signal that came before it would otherwise throw away.
            let outcome = py.check_signals().and_then(|()| match frame {
                Some(frame) => Ok(Some(frame)),
                None => self.pause(&mut sleeper).map(|next| patience = next).map(|()| None),
            });
            match outcome {
                Ok(Some(frame)) => return Ok(frame),
                Ok(None) => {}
                Err(interruption) => {
                    let connection = self.open();
                    if py.detach(|| connection.give_back()).is_err() || self.home.is_offline() {
                        *self.connection = None;
                    }
                    return Err(interruption);
                }
            }
        }
    }

    /// Lets gevent's other greenlets run, if there are any. Returns how long the next try may wait.
    #[cold]
    fn pause(&mut self, sleeper: &mut Option<Bound<'py, PyAny>>) -> PyResult<Duration> {
        let py = self.py;
        self.home.check_online()?;
        if sleeper.is_none() && interpreter::loaded(py)?.gevent {
            let found = py.import("ruddle._greenlets")?.call_method0("sleeper")?;
            *sleeper = Some(found).filter(|found| !found.is_none());
        }
        let Some(sleeper) = sleeper else { return Ok(INTERRUPT_CHECK_INTERVAL) };
        let alarm = sleeper.getattr(intern!(py, "alarm"))?.cast_into::<Alarm>()?;
        self.home.wake_when_cut(alarm.get());
        let wait = self.open().register(&Waker::from(Arc::clone(&alarm.get().0)));
        sleeper.call_method1(intern!(py, "sleep"), (wait.socket, wait.at_most.as_secs_f64()))?;
        Ok(Duration::ZERO)
    }

    #[inline]
    fn open(&mut self) -> &mut ruddle_server::Connection {
        self.connection.as_mut().expect("a turn ends at its first failure")
    }

    /// The caller learns that its SELECT and MULTI are gone, and may then carry on.
    #[cold]
    fn failure(&mut self, error: Error) -> PyErr {
        if !matches!(error, Error::Interrupted(_)) {
            *self.connection = None;
        }
        self.home.check_online().err().unwrap_or_else(|| from_engine(error))
    }
}

/// Keys that one task watches, for as long as this lives.
#[pyclass(frozen, module = "ruddle._native")]
pub struct Watch(ruddle_server::Watch);

/// A connection for a pipeline or a pattern. One thread may use it at a time.
#[pyclass(frozen, module = "ruddle._native")]
pub struct Connection {
    pub home: Arc<Home>,
    pub slot: Arc<Slot>,
}

#[pymethods]
impl Connection {
    #[pyo3(signature = (shaper, /, *request))]
    fn run<'py>(
        &self,
        shaper: Option<&Bound<'py, PyAny>>,
        request: &Bound<'py, PyTuple>,
    ) -> PyResult<Bound<'py, PyAny>> {
        let values: Vec<_> = request.iter().collect();
        Turn::run(request.py(), (&self.home, &self.slot), shaper, &values)
    }

    /// Runs requests, and returns their replies as `Reader::results` does.
    fn run_all<'py>(
        &self,
        py: Python<'py>,
        requests: Vec<Vec<Bound<'py, PyBytes>>>,
        are_binary: Vec<bool>,
        is_transaction: bool,
    ) -> PyResult<Option<Vec<Bound<'py, PyAny>>>> {
        let (mut turn, mut frames) = (Turn::take(py, &self.home, &self.slot)?, Vec::new());
        let words: Vec<_> = requests.iter().flatten().map(|word| word.as_bytes()).collect();
        let mut unsent = &words[..];
        let commands = requests.iter().filter_map(|request| unsent.split_off(..request.len()));
        if is_transaction {
            frames = turn.converse(|it| it.start_transaction_raw(commands), <[u8]>::to_vec)?;
        } else {
            for words in commands {
                turn.exchange(words, |frame| frames.extend_from_slice(frame))?;
            }
        }
        drop(turn);
        Reader::new(py, self.home.decodes).results(&frames, &are_binary, is_transaction)
    }

    fn keep_watch(&self, py: Python) -> PyResult<Watch> {
        let mut turn = Turn::take(py, &self.home, &self.slot)?;
        turn.open().keep_watch().map(Watch).map_err(|error| turn.failure(error))
    }

    fn impose_watch(&self, py: Python, watch: &Watch) -> PyResult<bool> {
        let mut turn = Turn::take(py, &self.home, &self.slot)?;
        turn.open().impose_watch(&watch.0).map_err(|error| turn.failure(error))
    }
}
