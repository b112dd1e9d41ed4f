//! What only the system's C library can tell.

#![allow(unsafe_code, reason = "this is the boundary to C")]

use std::sync::atomic::{AtomicU32, Ordering};

static FORKS: AtomicU32 = AtomicU32::new(0);

/// Tells a process from its forks, without the system call that its id would cost.
#[derive(Clone, Copy)]
pub struct Process(u32);

impl Process {
    pub fn current() -> Self {
        #[cfg(unix)]
        {
            extern "C" fn count_fork() {
                FORKS.fetch_add(1, Ordering::Relaxed);
            }
            static REGISTERED: std::sync::Once = std::sync::Once::new();
            // SAFETY: the handler only adds to an atomic, which a forked child may do.
            let register = || unsafe { libc::pthread_atfork(None, None, Some(count_fork)) };
            REGISTERED.call_once(|| assert_eq!(register(), 0, "out of memory"));
        }
        Self(FORKS.load(Ordering::Relaxed))
    }

    #[inline]
    pub fn is_current(self) -> bool {
        self.0 == FORKS.load(Ordering::Relaxed)
    }
}
