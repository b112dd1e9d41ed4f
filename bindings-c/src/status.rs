//! How a failure reaches C: as a code, and a message kept for the calling thread.

use std::cell::RefCell;
use std::ffi::{CString, c_char};
use std::panic::{self, AssertUnwindSafe};

use ruddle_server::Error;

/// Whether a function did its job. If not, `ruddle_last_error` says why. Later versions may add
/// codes, so treat any other than `RUDDLE_OK` as a failure.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq)]
#[allow(clippy::enum_variant_names, reason = "C has one namespace")]
pub enum Status {
    RuddleOk = 0,
    /// A null pointer, an empty command, or a bad setting.
    RuddleInvalidArgument = 1,
    /// This version cannot do what was asked.
    RuddleUnsupported = 2,
    /// The connection has ended, by QUIT or CLIENT KILL. It still needs `ruddle_close`.
    RuddleClosed = 3,
    /// The operating system refused something.
    RuddleSystemError = 4,
    /// A bug in Ruddle. The database is unusable, and still needs `ruddle_close`.
    RuddlePanicked = 5,
}

pub struct Failure {
    status: Status,
    message: String,
}

impl Failure {
    pub fn new(status: Status, message: impl ToString) -> Self {
        Self { status, message: message.to_string() }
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
        let status = match error {
            Error::Closed => Status::RuddleClosed,
            Error::Panicked => Status::RuddlePanicked,
            _ => Status::RuddleSystemError,
        };
        Self::new(status, error)
    }
}

thread_local! {
    static LAST_ERROR: RefCell<CString> = RefCell::default();
}

/// Runs the body of an exported function, so that neither an error nor a panic gets past it.
pub fn report(body: impl FnOnce() -> Result<(), Failure>) -> Status {
    let outcome = panic::catch_unwind(AssertUnwindSafe(body));
    let Err(failure) = outcome.unwrap_or_else(|_| Err(Error::Panicked.into())) else {
        return Status::RuddleOk;
    };
    let message = CString::new(failure.message).unwrap_or_default();
    // A thread that is exiting may have lost its locals already. It still gets the code.
    let _ = LAST_ERROR.try_with(|last| last.replace(message));
    failure.status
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
    fn a_panic_becomes_a_code_and_a_message() {
        assert_eq!(report(|| panic!("a bug")), Status::RuddlePanicked);
        assert_eq!(
            LAST_ERROR.take().to_str(),
            Ok("the engine has panicked, and this database is unusable")
        );
    }
}
