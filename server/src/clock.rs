//! The system's clocks, as the engine takes them.

use std::sync::LazyLock;
use std::time::{Instant, SystemTime};

use ruddle_core::Now;

static ORIGIN: LazyLock<Instant> = LazyLock::new(Instant::now);

pub fn now() -> Now {
    let unix = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
    Now::new(unix.as_micros() as u64, monotonic_ns() / 1000)
}

pub fn monotonic_ns() -> u64 {
    ORIGIN.elapsed().as_nanos() as u64
}
