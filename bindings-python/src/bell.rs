//! How the engine wakes a caller that waits in Python: in `poll`, an event loop or gevent's hub.
//!
//! The engine may not take the GIL, so it writes to a pipe. One pipe serves all the waiters of a
//! loop. It holds one byte while any has been woken, so neither end ever blocks.

use std::io::{PipeReader, PipeWriter, Read, Write};
use std::mem;
use std::os::fd::{AsRawFd, RawFd};
use std::sync::{Arc, Mutex, Weak};
use std::task::Wake;

use pyo3::prelude::*;

use crate::home::lock;

struct Pipe {
    reader: PipeReader,
    writer: PipeWriter,
    /// The numbers of the alarms that have gone off.
    rung: Mutex<Vec<u64>>,
    /// A fork shares the pipe but not the list, and must not ring its parent.
    process: u32,
}

#[pyclass(frozen, module = "ruddle._native")]
pub struct Bell(Arc<Pipe>);

#[pymethods]
impl Bell {
    #[new]
    fn new() -> PyResult<Self> {
        let (reader, writer) = std::io::pipe()?;
        let (rung, process) = (Mutex::default(), std::process::id());
        Ok(Self(Arc::new(Pipe { reader, writer, rung, process })))
    }

    /// It is readable while `answer` has anything to return.
    fn fileno(&self) -> RawFd {
        self.0.reader.as_raw_fd()
    }

    fn alarm(&self, number: u64) -> Alarm {
        Alarm(Arc::new(Ringer { pipe: Arc::downgrade(&self.0), number }))
    }

    /// Returns the numbers of the alarms that have gone off since the last call.
    fn answer(&self) -> PyResult<Vec<u64>> {
        let mut rung = lock(&self.0.rung);
        if !rung.is_empty() {
            (&self.0.reader).read_exact(&mut [0])?;
        }
        Ok(mem::take(&mut rung))
    }
}

/// One waiter's way to ring a bell.
#[pyclass(frozen, module = "ruddle._native")]
pub struct Alarm(pub Arc<Ringer>);

pub struct Ringer {
    pipe: Weak<Pipe>,
    number: u64,
}

impl Wake for Ringer {
    fn wake(self: Arc<Self>) {
        let Some(pipe) = self.pipe.upgrade().filter(|it| it.process == std::process::id()) else {
            return;
        };
        let mut rung = lock(&pipe.rung);
        let is_signalled = !rung.is_empty() || (&pipe.writer).write_all(&[0]).is_ok();
        if is_signalled && rung.last() != Some(&self.number) {
            rung.push(self.number);
        }
    }
}

/// All who wait on one connection, which itself keeps only one waker. Each is woken once.
#[derive(Default)]
pub struct Waiters(Mutex<Vec<Weak<Ringer>>>);

impl Waiters {
    pub fn add(&self, alarm: &Alarm) {
        let (mut waiters, new) = (lock(&self.0), Arc::downgrade(&alarm.0));
        waiters.retain(|old| old.strong_count() > 0 && !old.ptr_eq(&new));
        waiters.push(new);
    }

    pub fn wake_all(&self) {
        let waiters = mem::take(&mut *lock(&self.0));
        waiters.iter().filter_map(Weak::upgrade).for_each(Wake::wake);
    }
}

impl Wake for Waiters {
    fn wake(self: Arc<Self>) {
        self.wake_all();
    }
}
