//! A [`Conversation`] for Python: what redis-py, asyncio and subscriptions talk through.
//!
//! No method waits for more than a moment. `_waiting.py` does the waiting, with no lock held, so one
//! thread or task may send or close while another waits for a frame.

use std::os::fd::{BorrowedFd, IntoRawFd, RawFd};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, PoisonError};
use std::task::Waker;
use std::time::Duration;

use pyo3::prelude::*;
use pyo3::sync::MutexExt;
use pyo3::types::{PyBytes, PyTuple};
use ruddle_server::{Error, Wait};

use crate::arguments::words;
use crate::bell::{Alarm, Waiters};
use crate::conversation::{Conversation, Request, Words};
use crate::dialect::Dialect;
use crate::errors::from_engine;
use crate::home::Home;
use crate::replies::Reader;

/// The part of a line by which its database can cut it.
pub struct Wire {
    conversation: Mutex<Option<Conversation>>,
    is_cut: AtomicBool,
    waiters: Arc<Waiters>,
}

impl Wire {
    /// If the conversation is in use, its user ends it instead.
    pub fn cut(&self) -> Option<Conversation> {
        self.is_cut.store(true, Relaxed);
        self.waiters.wake_all();
        self.conversation.try_lock().ok()?.take()
    }
}

#[pyclass(frozen, module = "ruddle._native")]
pub struct Line {
    home: Arc<Home>,
    wire: Arc<Wire>,
    waker: Waker,
    /// How long a reply from another process is waited for, before the caller is left to wait.
    patience: Duration,
    /// With `None`, values are those of the direct methods.
    dialect: Option<Dialect>,
}

impl Line {
    pub fn open(
        py: Python,
        home: &Arc<Home>,
        patience: Duration,
        dialect: Option<Dialect>,
    ) -> PyResult<Self> {
        let conversation = Conversation::new(home.connect(py)?, dialect.is_some());
        let (conversation, waiters) = (Mutex::new(Some(conversation)), Arc::<Waiters>::default());
        let waker = Arc::clone(&waiters).into();
        let wire = Arc::new(Wire { conversation, is_cut: AtomicBool::new(false), waiters });
        home.add_wire(&wire);
        Ok(Self { home: Arc::clone(home), wire, waker, patience, dialect })
    }

    /// `work` must run no Python code, which could use this line again.
    fn with<T>(
        &self,
        py: Python,
        work: impl FnOnce(&mut Conversation) -> Result<T, Error>,
    ) -> PyResult<T> {
        let held = self.wire.conversation.lock_py_attached(py);
        let mut held = held.unwrap_or_else(PoisonError::into_inner);
        let outcome = match held.as_mut().filter(|_| !self.wire.is_cut.load(Relaxed)) {
            None => Err(Error::Closed),
            Some(conversation) => {
                let before = conversation.progress();
                let outcome = work(conversation);
                if conversation.progress() != before {
                    self.wire.waiters.wake_all();
                }
                outcome
            }
        };
        if outcome.as_ref().is_err_and(|error| !matches!(error, Error::Interrupted(_))) {
            *held = None;
            self.wire.waiters.wake_all();
        }
        drop(held);
        outcome
            .map_err(|error| self.home.check_online().err().unwrap_or_else(|| from_engine(error)))
    }

    /// Takes the requests as far as they go, and says whether `is_done` then holds.
    fn reach(
        &self,
        py: Python,
        conversation: &mut Conversation,
        is_done: fn(&Conversation) -> bool,
    ) -> bool {
        if !is_done(conversation) && conversation.awaits_holder(&self.waker) {
            py.detach(|| conversation.advance(self.patience));
        } else {
            conversation.advance(Duration::ZERO);
        }
        is_done(conversation)
    }

    fn find_frame(&self, py: Python, conversation: &mut Conversation) -> Result<bool, Error> {
        if !conversation.has_frame() && !self.reach(py, conversation, Conversation::has_frame) {
            conversation.listen();
        }
        match conversation.has_frame() {
            true => Ok(true),
            false => conversation.take_failure().map_or(Ok(false), Err),
        }
    }

    fn reader<'py>(&self, py: Python<'py>, is_binary: bool) -> Reader<'_, 'py> {
        let decodes = self.dialect.as_ref().map_or(self.home.decodes, |dialect| dialect.decodes);
        Reader { py, decodes: decodes && !is_binary, dialect: self.dialect.as_ref() }
    }
}

#[pymethods]
impl Line {
    /// Returns whether the caller should wait for `is_idle`: a subscription has to be in force
    /// before its maker goes on, although nobody may ever read its confirmation.
    fn send(&self, request: &Bound<PyTuple>) -> PyResult<bool> {
        let py = request.py();
        let values = match &self.dialect {
            Some(dialect) => dialect.encode(request)?,
            None => request.iter().collect(),
        };
        let words = words(&values)?;
        let mut words: Vec<&[u8]> = words.iter().map(AsRef::as_ref).collect();
        // redis-py writes a command and its subcommand as one argument.
        if self.dialect.is_some() && words.first().is_some_and(|name| name.contains(&b' ')) {
            let names = words[0].split(u8::is_ascii_whitespace).filter(|name| !name.is_empty());
            words.splice(..1, names);
        }
        self.home.follow_clock(py)?;
        self.with(py, |conversation| {
            conversation.send_command(&words);
            Ok(conversation.is_listening() && !conversation.is_idle())
        })
    }

    fn send_packed(&self, py: Python, requests: &[u8]) -> PyResult<()> {
        self.home.follow_clock(py)?;
        self.with(py, |conversation| {
            conversation.send_packed(requests);
            Ok(())
        })
    }

    fn send_all(
        &self,
        py: Python,
        requests: Vec<Vec<Bound<PyBytes>>>,
        is_transaction: bool,
    ) -> PyResult<()> {
        let copy = |words: &Vec<Bound<PyBytes>>| -> Words {
            words.iter().map(|word| word.as_bytes().to_vec()).collect()
        };
        let commands = requests.iter().map(copy);
        self.home.follow_clock(py)?;
        self.with(py, |conversation| {
            match is_transaction {
                true => conversation.send(Request::Transaction(commands.collect())),
                false => commands.for_each(|words| conversation.send(Request::Command(words))),
            }
            Ok(())
        })
    }

    /// Whether `take` has anything to give.
    fn has_frame(&self, py: Python) -> PyResult<bool> {
        self.home.follow_clock(py)?;
        self.with(py, |conversation| self.find_frame(py, conversation))
    }

    /// Whether every request has been answered.
    fn is_idle(&self, py: Python) -> PyResult<bool> {
        self.with(py, |conversation| {
            let is_idle = self.reach(py, conversation, Conversation::is_idle);
            conversation.take_failure().map_or(Ok(is_idle), Err)
        })
    }

    /// Returns the next reply, or the next push as a tuple, or `...` if there is neither yet. An
    /// error is returned, not raised.
    fn take<'py>(&self, py: Python<'py>, is_binary: bool) -> PyResult<Bound<'py, PyAny>> {
        let frame = self.with(py, |conversation| {
            self.find_frame(py, conversation).map(|_| conversation.take_frame())
        })?;
        let Some(frame) = frame else { return Ok(py.Ellipsis().into_bound(py)) };
        let value = self.reader(py, is_binary).value(&mut &frame.bytes[..])?;
        match frame.bytes.starts_with(b">") {
            true => py.get_type::<PyTuple>().call1((value,)),
            false => Ok(value),
        }
    }

    /// Follows `send_all` and `is_idle`, and returns what `Connection.run_all` would.
    fn take_all<'py>(
        &self,
        py: Python<'py>,
        are_binary: Vec<bool>,
        is_transaction: bool,
    ) -> PyResult<Option<Vec<Bound<'py, PyAny>>>> {
        let frames: Vec<_> = self.with(py, |conversation| {
            Ok(std::iter::from_fn(|| Some(conversation.take_frame()?.bytes)).collect())
        })?;
        self.reader(py, false).results(&frames.concat(), &are_binary, is_transaction)
    }

    /// Raises the first error among the frames, and leaves the others.
    fn raise_refusal(&self, py: Python) -> PyResult<()> {
        let refusal = self.with(py, |conversation| Ok(conversation.take_refusal()))?;
        refusal.map_or(Ok(()), |frame| self.reader(py, false).result(&frame.bytes).map(drop))
    }

    /// Has `alarm` rung once, at the next news. It comes before a look, so that none slips between.
    fn add_waiter(&self, alarm: &Alarm) {
        self.wire.waiters.add(alarm);
    }

    /// Follows a look that found nothing. The caller is to look again when its alarm rings, when the
    /// socket is readable, or after the seconds.
    ///
    /// The socket is a duplicate, which the caller must close. The original may be closed during
    /// the wait, and an event loop does not survive that.
    fn register(&self, py: Python) -> PyResult<(Option<RawFd>, f64)> {
        let (socket, at_most) = self.with(py, |conversation| {
            let Wait { socket, at_most } = conversation.register(&self.waker);
            #[allow(unsafe_code)]
            // SAFETY: the connection keeps it open until its next use, which the lock holds off.
            let socket = socket.map(|raw| unsafe { BorrowedFd::borrow_raw(raw) });
            Ok((socket.map(|socket| socket.try_clone_to_owned()), at_most))
        })?;
        Ok((socket.transpose()?.map(IntoRawFd::into_raw_fd), at_most.as_secs_f64()))
    }

    fn is_cut(&self) -> bool {
        self.wire.is_cut.load(Relaxed)
    }

    /// Whether `close` would have to wait for another process.
    fn is_slow_to_close(&self, py: Python) -> bool {
        self.with(py, |conversation| Ok(conversation.is_slow_to_end())).unwrap_or(false)
    }

    /// What a blocking command has taken is put back, unless `take` has given its reply.
    fn close(&self, py: Python) {
        match self.wire.cut() {
            Some(conversation) if conversation.is_slow_to_end() => py.detach(|| conversation.end()),
            other => other.into_iter().for_each(Conversation::end),
        }
    }

    /// redis-py calls this on its socket, before `close`.
    fn shutdown(&self, _how: i32) {}
}
