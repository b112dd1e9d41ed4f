//! How a failure reaches C: as a code, and a message kept for the calling thread.

use std::borrow::Cow;
use std::cell::RefCell;
use std::ffi::{CStr, CString, c_char};
use std::io::ErrorKind;
use std::panic::{self, AssertUnwindSafe};

use ruddle_server::{Error, StorageErrorKind};

/// Whether a function did its job. If not, `ruddle_last_error` says why. Later versions may add
/// codes, so treat any other than `RUDDLE_OK` as a failure.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq)]
#[allow(clippy::enum_variant_names, reason = "C has one namespace")]
pub enum Status {
    RuddleOk = 0,
    /// A null pointer, an empty command, or a bad setting.
    RuddleInvalidArgument = 1,
    /// The folder holds what this version cannot load, such as the data of a Redis module.
    RuddleUnsupported = 2,
    /// The connection has ended, by QUIT, CLIENT KILL or SHUTDOWN. It still needs `ruddle_close`.
    RuddleClosed = 3,
    /// The operating system refused something.
    RuddleSystemError = 4,
    /// A bug in Ruddle. The database is unusable, and still needs `ruddle_close`.
    RuddlePanicked = 5,
    /// Another program has the folder to itself, or this one has asked for that.
    RuddleLocked = 6,
    /// A file in the folder is damaged or missing. Nothing has been changed.
    RuddleDamaged = 7,
    /// This is a fork, and the database is in its parent's memory and was not listening.
    RuddleForked = 8,
    /// `ruddle_get` or `ruddle_set` was refused. The message is Redis's, such as "WRONGTYPE ...".
    RuddleCommandError = 9,
    /// `ruddle_get` found no such key.
    RuddleNotFound = 10,
    /// The value is larger than the buffer of `ruddle_get`.
    RuddleTooSmall = 11,
    /// `ruddle_get` or `ruddle_set` followed MULTI, so it will run at EXEC and reply there.
    RuddleQueued = 12,
    /// No message came in time for `ruddle_next_message`.
    RuddleTimedOut = 13,
    /// The process that holds the folder was killed or is suspended. The message says whether the
    /// command may have run. The connection is still of use.
    RuddleInterrupted = 14,
}

pub struct Failure {
    status: Status,
    message: Cow<'static, CStr>,
}

impl Failure {
    pub fn new(status: Status, message: impl ToString) -> Self {
        let message = CString::new(message.to_string().replace('\0', "\\0")).unwrap_or_default();
        Self { status, message: message.into() }
    }

    /// For an everyday outcome, such as a missing key, which should cost no allocation.
    pub fn fixed(status: Status, message: &'static CStr) -> Self {
        Self { status, message: message.into() }
    }

    pub fn invalid(message: impl ToString) -> Self {
        Self::new(Status::RuddleInvalidArgument, message)
    }

    pub fn null(parameter: &str) -> Self {
        Self::invalid(format!("{parameter} is NULL"))
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::new(Status::of(&error), error)
    }
}

impl Status {
    pub fn of(error: &Error) -> Self {
        match error {
            Error::Closed => Status::RuddleClosed,
            Error::Panicked => Status::RuddlePanicked,
            Error::Forked => Status::RuddleForked,
            Error::Interrupted(_) => Status::RuddleInterrupted,
            Error::Config(_) => Status::RuddleInvalidArgument,
            Error::Io(error) if error.kind() == ErrorKind::InvalidInput => {
                Status::RuddleInvalidArgument
            }
            Error::Storage(error) => match error.kind() {
                StorageErrorKind::Locked => Status::RuddleLocked,
                StorageErrorKind::Damaged => Status::RuddleDamaged,
                StorageErrorKind::Unsupported => Status::RuddleUnsupported,
                _ => Status::RuddleSystemError,
            },
            _ => Status::RuddleSystemError,
        }
    }
}

thread_local! {
    static LAST_ERROR: RefCell<Cow<'static, CStr>> = const { RefCell::new(Cow::Borrowed(c"")) };
}

/// Runs the body of an exported function, so that neither an error nor a panic gets past it.
#[inline]
pub fn report(body: impl FnOnce() -> Result<(), Failure>) -> Status {
    let outcome = panic::catch_unwind(AssertUnwindSafe(body));
    let Err(failure) = outcome.unwrap_or_else(|_| Err(Error::Panicked.into())) else {
        return Status::RuddleOk;
    };
    // A thread that is exiting may have lost its locals already. It still gets the code.
    let _ = LAST_ERROR.try_with(|last| last.replace(failure.message));
    failure.status
}

/// As [`report`], and stores in `place` what `make` returns, or `otherwise` if it fails.
///
/// # Safety
/// `place` must be null or writable. It need not be initialised.
#[inline]
pub unsafe fn report_into<T>(
    place: *mut T,
    parameter: &str,
    otherwise: T,
    make: impl FnOnce() -> Result<T, Failure>,
) -> Status {
    if place.is_null() {
        return report(|| Err(Failure::null(parameter)));
    }
    let mut made = otherwise;
    let status = report(|| make().map(|value| made = value));
    // SAFETY: `place` is not null, and so is writable.
    unsafe { place.write(made) };
    status
}

/// The message of the calling thread's latest failure, or "" if it has had none. Never NULL.
///
/// The library owns the string, which is valid until this thread's next failure or its end.
#[unsafe(no_mangle)]
pub extern "C" fn ruddle_last_error() -> *const c_char {
    LAST_ERROR.try_with(|last| last.borrow().as_ptr()).unwrap_or(c"".as_ptr())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_is_a_code_and_a_message() {
        // The engine catches its own, and `report` any other.
        let panics: [fn() -> Result<i32, Failure>; 2] =
            [|| Err(Error::Panicked.into()), || panic!("a bug")];
        for make in panics {
            let mut place = 0;
            // SAFETY: `place` is writable.
            let status = unsafe { report_into(&mut place, "place", -1, make) };
            assert_eq!((status, place), (Status::RuddlePanicked, -1));
            assert_eq!(
                *LAST_ERROR.take(),
                *c"the engine has panicked, and this database is unusable"
            );
        }
    }
}
