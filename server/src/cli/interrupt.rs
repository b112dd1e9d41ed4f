//! Ctrl-C as a flag, so that it ends a wait at the prompt rather than the program.

use std::io;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock};
use std::time::Duration;

use crate::cli::failure::Failure;

/// Whoever waits looks at the flag this often.
pub const CHECK_INTERVAL: Duration = Duration::from_millis(100);

static IS_PRESSED: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);

/// From now on Ctrl-C sets the flag. A second one ends the program, if the first went unheard.
pub fn catch() -> io::Result<()> {
    #[cfg(unix)]
    {
        use signal_hook::{consts::SIGINT, flag};
        flag::register_conditional_default(SIGINT, Arc::clone(&IS_PRESSED))?;
        flag::register(SIGINT, Arc::clone(&IS_PRESSED))?;
    }
    Ok(())
}

/// Fails once for each Ctrl-C.
pub fn check() -> Result<(), Failure> {
    if IS_PRESSED.swap(false, Ordering::Relaxed) { Err(Failure::Interrupted) } else { Ok(()) }
}
