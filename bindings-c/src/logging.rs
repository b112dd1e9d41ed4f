//! Passing warnings to the program, since the library prints none.

use std::ffi::{CString, c_char, c_void};
use std::ptr;
use std::sync::{Mutex, PoisonError};

use log::{Level, LevelFilter, Log, Metadata, Record};

/// Takes one line, which is valid during the call. It may run on any thread, though on only one
/// at a time. It must not call the library, and must not throw.
pub type LogHandler = Option<unsafe extern "C" fn(context: *mut c_void, line: *const c_char)>;

struct Sink(LogHandler, *mut c_void);

// SAFETY: the program is told that its handler gets the context on any thread.
unsafe impl Send for Sink {}

struct Logger(Mutex<Sink>);

static LOGGER: Logger = Logger(Mutex::new(Sink(None, ptr::null_mut())));

impl Log for Logger {
    fn enabled(&self, metadata: &Metadata) -> bool {
        metadata.level() <= Level::Warn
    }

    fn log(&self, record: &Record) {
        let line = record.args().to_string().replace(char::is_control, " ");
        let sink = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let (Some(handler), Ok(line)) = (sink.0, CString::new(line)) {
            // SAFETY: the handler and its context are valid until they are replaced, under the lock.
            unsafe { handler(sink.1, line.as_ptr()) };
        }
    }

    fn flush(&self) {}
}

/// Sends the warnings of every database in the process to `handler`: a log that a crash cut short,
/// say, or a save that failed in the background. With NULL, as at first, they are dropped. Any
/// thread may call this, and once it returns the earlier handler is not in use.
///
/// # Safety
/// `handler` and `context`, which the caller owns, stay valid until they are replaced.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ruddle_set_log_handler(handler: LogHandler, context: *mut c_void) {
    *LOGGER.0.lock().unwrap_or_else(PoisonError::into_inner) = Sink(handler, context);
    // This fails only if it has been done before.
    _ = log::set_logger(&LOGGER);
    log::set_max_level(if handler.is_some() { LevelFilter::Warn } else { LevelFilter::Off });
}
