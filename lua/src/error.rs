//! Errors.
//!
//! A failed call leaves its frames in place until it is caught. So an error can be made without
//! looking at the stack, and gets its place and the names in it from whoever catches it.

use crate::{Value, until_zero};

pub type Result<T = ()> = std::result::Result<T, Error>;

/// How many results a native function has left on top of the stack.
pub type Returned = Result<usize>;

#[derive(Debug)]
pub struct Error(pub(crate) Box<Fault>);

/// An end that no program can catch.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Cutoff {
    Memory,
    /// With the reason that [`Host::keep_running`](crate::Host::keep_running) gave.
    Interrupted(&'static str),
}

#[derive(Debug)]
pub(crate) enum Fault {
    Thrown(Value),
    /// As `Message`, with a string or a number that is on the stack.
    Raised {
        text: Value,
        level: usize,
    },
    /// It gets the place of the function `level` calls up from the one that failed.
    Message {
        text: Vec<u8>,
        level: usize,
    },
    Argument {
        position: usize,
        complaint: Vec<u8>,
    },
    Cutoff(Cutoff),
    /// Not a failure: this is how a coroutine gets back to whoever resumed it.
    Yield,
}

impl Error {
    /// A native function's complaint, which gets the place of its caller.
    #[cold]
    pub fn new(text: impl AsRef<[u8]>) -> Self {
        Self::at_level(until_zero(text.as_ref()), 1)
    }

    /// A complaint of the language itself, which gets a place only if Lua code was running.
    #[cold]
    pub(crate) fn runtime(text: impl AsRef<[u8]>) -> Self {
        Self::at_level(text.as_ref(), 0)
    }

    #[cold]
    pub(crate) fn at_level(text: &[u8], level: usize) -> Self {
        Fault::Message { text: text.into(), level }.into()
    }

    /// `position` counts from one.
    #[cold]
    pub fn argument(position: usize, complaint: impl AsRef<[u8]>) -> Self {
        Fault::Argument { position, complaint: complaint.as_ref().into() }.into()
    }

    /// Carries `value` as it is.
    #[cold]
    pub fn thrown(value: impl Into<Value>) -> Self {
        Fault::Thrown(value.into()).into()
    }

    /// As Lua's `error`, for a value that is on the stack.
    #[cold]
    pub(crate) fn raised(value: Value, level: i32) -> Self {
        match usize::try_from(level) {
            Ok(level @ 1..) if value.is_text() => Fault::Raised { text: value, level }.into(),
            _ => Self::thrown(value),
        }
    }

    #[cold]
    pub fn memory() -> Self {
        Fault::Cutoff(Cutoff::Memory).into()
    }

    pub fn cutoff(&self) -> Option<Cutoff> {
        if let Fault::Cutoff(cutoff) = *self.0 { Some(cutoff) } else { None }
    }
}

impl From<Fault> for Error {
    #[inline(never)]
    fn from(fault: Fault) -> Self {
        Self(Box::new(fault))
    }
}

/// `before`, then `name` in quotes as far as C would print it, then `after`.
pub(crate) fn quoting(before: &str, name: &[u8], after: &str) -> Vec<u8> {
    [before.as_bytes(), b"'", until_zero(name), b"'", after.as_bytes()].concat()
}
