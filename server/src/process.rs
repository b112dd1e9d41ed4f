//! Forks: telling a process from its children, and what they must not keep of it.
//!
//! A child has a copy of its parent's memory, but only one of its threads. So a lock in that copy may
//! be held for ever, and whatever it guards may be half changed.

#![allow(unsafe_code, reason = "this is the boundary to C")]

use std::mem;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU32, AtomicU64, AtomicUsize, Ordering};

static FORKS: AtomicU32 = AtomicU32::new(0);

/// A bit for each descriptor that a child is to give up, as far as Linux's usual limit.
static UNINHERITED: [AtomicU64; 1 << 14] = [const { AtomicU64::new(0) }; 1 << 14];
static UNINHERITED_WORDS: AtomicUsize = AtomicUsize::new(0);

/// Tells a process from its forks, without the system call that its id would cost.
#[derive(Clone, Copy)]
pub struct Process(u32);

impl Process {
    pub fn current() -> Self {
        #[cfg(unix)]
        {
            static REGISTERED: std::sync::Once = std::sync::Once::new();
            // SAFETY: the handler uses only atomics, and calls that a forked child may make.
            let register = || unsafe { libc::pthread_atfork(None, None, Some(begin_child)) };
            REGISTERED.call_once(|| assert_eq!(register(), 0, "out of memory"));
        }
        Self(FORKS.load(Ordering::Relaxed))
    }

    #[inline]
    pub fn is_current(self) -> bool {
        self.0 == FORKS.load(Ordering::Relaxed)
    }
}

#[cfg(unix)]
extern "C" fn begin_child() {
    FORKS.fetch_add(1, Ordering::Relaxed);
    let words = &UNINHERITED[..UNINHERITED_WORDS.swap(0, Ordering::Relaxed)];
    // SAFETY: the path is a C string.
    let null = unsafe { libc::open(c"/dev/null".as_ptr(), libc::O_RDONLY) };
    for (at, word) in words.iter().enumerate() {
        let bits = word.swap(0, Ordering::Relaxed);
        for descriptor in (0..64).filter(|bit| bits >> bit & 1 == 1).map(|bit| at as i32 * 64 + bit)
        {
            // SAFETY: it is this library's own, and stays open, so no other file can get its number.
            unsafe {
                libc::dup2(null, descriptor);
                libc::fcntl(descriptor, libc::F_SETFD, libc::FD_CLOEXEC);
            }
        }
    }
    // SAFETY: it was opened above.
    unsafe { libc::close(null) };
}

/// Keeps a descriptor from forked children, so that its socket or its lock ends with this process.
/// It must be dropped before the descriptor is closed.
pub struct Uninherited(Option<(&'static AtomicU64, u64)>, Process);

impl Uninherited {
    pub fn new(descriptor: i64) -> Self {
        let process = Process::current();
        let place = usize::try_from(descriptor).ok().and_then(|number| {
            let (word, bit) = (UNINHERITED.get(number / 64)?, 1 << (number % 64));
            UNINHERITED_WORDS.fetch_max(number / 64 + 1, Ordering::Relaxed);
            word.fetch_or(bit, Ordering::Relaxed);
            Some((word, bit))
        });
        Self(place, process)
    }

    #[cfg(unix)]
    pub fn of(file: &impl std::os::fd::AsRawFd) -> Self {
        Self::new(file.as_raw_fd().into())
    }

    #[cfg(not(unix))]
    pub fn of<T>(_: &T) -> Self {
        Self::new(-1)
    }
}

impl Drop for Uninherited {
    fn drop(&mut self) {
        if let Some((word, bit)) = self.0.filter(|_| self.1.is_current()) {
            word.fetch_and(!bit, Ordering::Relaxed);
        }
    }
}

/// A value of which each process has its own. Those of a child's ancestors are never dropped in it.
pub struct PerProcess<T> {
    process: Process,
    /// `None` only while it is dropped.
    value: Option<T>,
    child: OnceLock<Box<Self>>,
}

impl<T> PerProcess<T> {
    pub fn new(value: T) -> Self {
        Self { process: Process::current(), value: Some(value), child: OnceLock::new() }
    }

    /// In a child, the first call has `derive` make its value. That is given the parent's as the fork
    /// left it, and must wait for no lock in it.
    #[inline]
    pub fn get(&self, derive: impl Fn(&T) -> T) -> &T {
        let mut link = self;
        loop {
            let value = link.value.as_ref().expect("it is not being dropped");
            if link.process.is_current() {
                return value;
            }
            link = link.child.get_or_init(|| Box::new(Self::new(derive(value))));
        }
    }
}

impl<T> Drop for PerProcess<T> {
    fn drop(&mut self) {
        if !self.process.is_current() {
            mem::forget(self.value.take());
        }
    }
}

/// Has `handler` called when the program exits by returning from `main` or by calling `exit`.
pub fn at_exit(handler: extern "C" fn()) {
    // SAFETY: the handler is a plain function, which lives as long as this library.
    #[cfg(unix)]
    unsafe {
        libc::atexit(handler)
    };
}
