//! The system's clocks, as the engine takes them.

use std::sync::LazyLock;
use std::time::{Instant, SystemTime};

use ruddle_core::Now;

use crate::system;

static ORIGIN: LazyLock<Instant> = LazyLock::new(Instant::now);

pub fn now() -> Now {
    Now::new(unix_us(), monotonic_ns() / 1000)
}

#[inline]
fn unix_us() -> u64 {
    SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_micros() as u64
}

pub fn monotonic_ns() -> u64 {
    ORIGIN.elapsed().as_nanos() as u64
}

/// A [`Clock`] reads the monotonic clock at least this often.
const TICK_US: u64 = 1000;

/// The kernel ticks at least every 10 ms. The rest is room for a tick that comes late.
pub const RECENT_MS: u64 = 100;

/// The clocks of an embedded database.
///
/// Reading a system clock costs as much as a GET, so between ticks only the wall clock is read, and
/// the monotonic one is taken to have moved as far. A step of the wall clock ends the tick.
#[derive(Default)]
pub struct Clock {
    /// Both system clocks at the last tick.
    tick_unix_us: u64,
    tick_monotonic_us: u64,
    /// The kernel's coarse clock at the last tick.
    tick_coarse_time: Option<(i64, i64)>,
    /// The latest monotonic time that was given out.
    monotonic_us: u64,
    /// Stands in for the time of day.
    pub pinned_unix_us: Option<u64>,
}

impl Clock {
    /// The time, and whether a tick has begun with it.
    #[inline]
    pub fn read(&mut self) -> (Now, bool) {
        let mut now_us = unix_us();
        let is_tick = now_us.wrapping_sub(self.tick_unix_us) >= TICK_US;
        if is_tick {
            // In this order, the time is no older than the coarse reading that vouches for it.
            (self.tick_coarse_time, now_us) = (system::coarse_time(), unix_us());
            (self.tick_unix_us, self.tick_monotonic_us) = (now_us, monotonic_ns() / 1000);
        }
        let estimate_us = self.tick_monotonic_us + (now_us - self.tick_unix_us);
        self.monotonic_us = self.monotonic_us.max(estimate_us);
        (Now::new(self.pinned_unix_us.unwrap_or(now_us), self.monotonic_us), is_tick)
    }

    /// True only if the last reading is less than [`RECENT_MS`] old.
    #[inline]
    pub fn was_read_recently(&mut self) -> bool {
        if self.tick_coarse_time.is_some() && self.tick_coarse_time != system::coarse_time() {
            // Or the answer would stay no for the rest of a tick that is out of step with the kernel's.
            self.end_tick();
        }
        self.tick_coarse_time.is_some()
    }

    /// Makes the next reading begin a tick.
    pub fn end_tick(&mut self) {
        (self.tick_unix_us, self.tick_coarse_time) = (u64::MAX / 2, None);
    }
}
