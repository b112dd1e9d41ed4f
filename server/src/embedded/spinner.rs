//! Waiting for another process without sleeping, for as long as that pays.
//!
//! To sleep and be woken takes several times as long as a command does. So each side first looks
//! again for a moment. Where that keeps failing, as on a busy machine, it is tried ever less often.

use std::thread;
use std::time::{Duration, Instant};

const SPIN: Duration = Duration::from_micros(100);
const MAX_SKIPS: u8 = 63;

#[derive(Default)]
pub struct Spinner {
    skips: u8,
    skips_left: u8,
}

impl Spinner {
    /// False if the caller has to sleep after all.
    #[inline]
    pub fn spin(&mut self, mut is_ready: impl FnMut() -> bool) -> bool {
        if self.skips_left > 0 {
            self.skips_left -= 1;
            return false;
        }
        let started = Instant::now();
        while started.elapsed() < SPIN {
            if is_ready() {
                self.skips /= 2;
                return true;
            }
            // The other process may be waiting for this very processor.
            thread::yield_now();
        }
        self.skips = (self.skips * 2 + 1).min(MAX_SKIPS);
        self.skips_left = self.skips;
        false
    }
}
