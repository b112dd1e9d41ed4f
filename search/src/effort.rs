//! How much work a query may do. There is no clock here, so it is counted in steps.

use std::cell::Cell;

use crate::{Code, Error, Result};

/// What is left of a query's allowance. A step takes about as long as reading one posting.
pub struct Effort {
    steps: Cell<u64>,
}

impl Effort {
    /// About as many as an optimised build takes in a millisecond.
    pub const STEPS_PER_MS: u64 = 100_000;
    /// Copying or comparing so many is a step.
    pub const BYTES_PER_STEP: usize = 32;

    pub fn new(steps: u64) -> Self {
        Self { steps: Cell::new(steps) }
    }

    /// For a TIMEOUT, where zero is no limit.
    pub fn for_ms(ms: u64) -> Self {
        Self::new(if ms == 0 { u64::MAX } else { ms.saturating_mul(Self::STEPS_PER_MS) })
    }

    #[inline]
    pub fn spend(&self, steps: usize) -> Result {
        self.steps.set(self.steps.get().saturating_sub(steps as u64));
        self.check()
    }

    /// Fails once all has been spent.
    #[inline]
    pub fn check(&self) -> Result {
        match self.steps.get() {
            0 => Err(Error::fixed(Code::TimedOut, "Timeout limit was reached")),
            _ => Ok(()),
        }
    }
}
