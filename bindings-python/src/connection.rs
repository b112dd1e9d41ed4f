//! Running commands on one connection, and waiting for those that block.

use std::sync::{Arc, MutexGuard, TryLockError};
use std::time::Duration;

use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyTuple};
use ruddle_server::{Error, Token};

use crate::arguments;
use crate::errors::{self, from_engine};
use crate::home::{Home, Slot};
use crate::replies::{self, Reader};

/// How soon a blocked call notices a signal.
const INTERRUPT_CHECK_INTERVAL: Duration = Duration::from_millis(50);

/// A connection that one caller is using.
pub struct Turn<'a, 'py> {
    py: Python<'py>,
    home: &'a Home,
    connection: MutexGuard<'a, Option<ruddle_server::Connection>>,
}

impl<'a, 'py> Turn<'a, 'py> {
    #[inline]
    pub fn take(py: Python<'py>, home: &'a Home, slot: &'a Slot) -> PyResult<Self> {
        let mut connection = match slot.try_lock() {
            Ok(connection) => connection,
            Err(TryLockError::Poisoned(poison)) => poison.into_inner(),
            Err(TryLockError::WouldBlock) => {
                let message = "reentrant call: the connection is waiting in a blocking command";
                return Err(PyRuntimeError::new_err(message));
            }
        };
        if connection.is_none() {
            *connection = Some(home.engine()?.connect().map_err(from_engine)?);
        }
        Ok(Self { py, home, connection })
    }

    /// Runs a command, and returns its reply as a value.
    #[inline]
    pub fn call(mut self, words: &[&[u8]], decodes: bool) -> PyResult<Bound<'py, PyAny>> {
        let reader = Reader { py: self.py, decodes };
        let read = self.exchange(words, |frame| match replies::is_collection(frame) {
            true => Err(frame.to_vec()),
            false => Ok(reader.result(frame)),
        })?;
        // A finalizer that runs while a collection is built may want the connection.
        drop(self);
        read.unwrap_or_else(|frame| reader.result(&frame))
    }

    /// Runs the words of a typed method, and gives the reply to `shaper` unless that is None. For
    /// `bytes`, it only leaves the reply undecoded.
    pub fn run(
        py: Python<'py>,
        (home, slot): (&Home, &Slot),
        shaper: Option<&Bound<'py, PyAny>>,
        request: &[Bound<'py, PyAny>],
    ) -> PyResult<Bound<'py, PyAny>> {
        let words = arguments::words(request)?;
        let words: Vec<&[u8]> = words.iter().map(AsRef::as_ref).collect();
        let is_binary = shaper.is_some_and(|shaper| shaper.is(py.get_type::<PyBytes>()));
        let reply = Turn::take(py, home, slot)?.call(&words, home.decodes && !is_binary)?;
        match shaper {
            Some(shaper) if !is_binary => shaper.call1((reply,)),
            _ => Ok(reply),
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

    /// Waits for a blocked command's reply without the GIL.
    #[cold]
    fn wait(&mut self) -> PyResult<Vec<u8>> {
        loop {
            let (py, connection) = (self.py, self.open());
            let finish =
                || Ok(connection.finish_raw(INTERRUPT_CHECK_INTERVAL)?.map(<[u8]>::to_vec));
            let frame = py.detach(finish).map_err(|error| self.failure(error))?;
            // Also with a reply, which a signal that came before it would otherwise throw away.
            if let Err(interruption) = py.check_signals() {
                let connection = self.open();
                if py.detach(|| connection.give_back()).is_err() {
                    *self.connection = None;
                }
                return Err(interruption);
            } else if let Some(frame) = frame {
                return Ok(frame);
            }
        }
    }

    #[inline]
    fn open(&mut self) -> &mut ruddle_server::Connection {
        self.connection.as_mut().expect("a turn ends at its first failure")
    }

    /// The caller learns that its SELECT and MULTI are gone, and may then carry on.
    #[cold]
    fn failure(&mut self, error: Error) -> PyErr {
        *self.connection = None;
        self.home.engine().err().unwrap_or_else(|| from_engine(error))
    }
}

/// Keys that one task watches, for as long as this lives.
#[pyclass(frozen, module = "ruddle._native")]
pub struct Watch(ruddle_server::Watch);

/// A connection for a pipeline or a subscription. One thread may use it at a time.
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

    /// Runs requests, each with a flag that keeps its reply undecoded, and returns their replies
    /// with errors as values. A transaction gives None if a watched key has changed.
    fn run_all<'py>(
        &self,
        py: Python<'py>,
        requests: Vec<(bool, Vec<Bound<'py, PyBytes>>)>,
        is_transaction: bool,
    ) -> PyResult<Option<Vec<Bound<'py, PyAny>>>> {
        let (mut turn, mut frames) = (Turn::take(py, &self.home, &self.slot)?, Vec::new());
        let words = requests.iter().flat_map(|(_, request)| request).map(|word| word.as_bytes());
        let words: Vec<_> = words.collect();
        let mut unsent = &words[..];
        let commands = requests.iter().filter_map(|(_, request)| unsent.split_off(..request.len()));
        if is_transaction {
            frames = turn.converse(|it| it.start_transaction_raw(commands), <[u8]>::to_vec)?;
        } else {
            for words in commands {
                turn.exchange(words, |frame| frames.extend_from_slice(frame))?;
            }
        }
        drop(turn);

        let mut rest = &frames[..];
        if is_transaction {
            match replies::token(&mut rest) {
                Token::Array(len) if len == requests.len() => {}
                Token::Null => return Ok(None),
                Token::Error(message) => return Err(errors::from_reply(message)),
                _ => return Err(PyRuntimeError::new_err("a queued command broke the transaction")),
            }
        }
        let read = |(is_binary, _): &(bool, _)| {
            Reader { py, decodes: self.home.decodes && !is_binary }.value(&mut rest)
        };
        requests.iter().map(read).collect::<PyResult<_>>().map(Some)
    }

    fn keep_watch(&self, py: Python) -> PyResult<Watch> {
        let mut turn = Turn::take(py, &self.home, &self.slot)?;
        turn.open().keep_watch().map(Watch).map_err(|error| turn.failure(error))
    }

    fn impose_watch(&self, py: Python, watch: &Watch) -> PyResult<bool> {
        let mut turn = Turn::take(py, &self.home, &self.slot)?;
        turn.open().impose_watch(&watch.0).map_err(|error| turn.failure(error))
    }

    /// Waits for a push without the GIL, and without looking for signals.
    fn next_push<'py>(&self, py: Python<'py>, seconds: f64) -> PyResult<Option<Bound<'py, PyAny>>> {
        let timeout = Duration::try_from_secs_f64(seconds).unwrap_or_default();
        let mut turn = Turn::take(py, &self.home, &self.slot)?;
        let connection = turn.open();
        let push = py.detach(|| Ok(connection.next_push_raw(timeout)?.map(<[u8]>::to_vec)));
        let push = push.map_err(|error| turn.failure(error))?;
        turn.open().release_frame();
        drop(turn);
        push.map(|frame| Reader { py, decodes: self.home.decodes }.result(&frame)).transpose()
    }
}
