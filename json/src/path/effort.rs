//! How much work a path may do. A short one can ask for any amount, as `$..*..*..*` does.

use std::fmt;

use crate::value::Value;

/// A step takes about as long as visiting one value.
const FREE_STEPS: u64 = 10_000_000;
const STEPS_PER_BYTE: u64 = 8;
/// A value takes at least a byte, so a path that finds each one once is always within this.
const FREE_MATCHES: usize = 1_000_000;

/// What is left of an allowance, which several paths may share.
pub struct Effort {
    steps: u64,
    pub(super) max_matches: usize,
}

/// Why a path was not followed to its end.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Refusal {
    TooCostly,
    UnsupportedPattern,
}

impl Effort {
    /// Enough for any ordinary path, and in proportion to the document.
    #[inline]
    pub fn for_document(root: Value) -> Self {
        let steps = FREE_STEPS + STEPS_PER_BYTE * root.bytes() as u64;
        Self { steps, max_matches: FREE_MATCHES.saturating_add(root.bytes()) }
    }

    pub fn unlimited() -> Self {
        Self { steps: u64::MAX, max_matches: usize::MAX }
    }

    #[inline]
    pub(super) fn spend(&mut self, steps: usize) -> Result<(), Refusal> {
        self.steps = self.steps.checked_sub(steps as u64).ok_or(Refusal::TooCostly)?;
        Ok(())
    }
}

impl fmt::Display for Refusal {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(match self {
            Self::TooCostly => "the path asks for too much work on a document of this size",
            Self::UnsupportedPattern => {
                r"Unicode properties, as in \p{L}, are not supported in a regular expression"
            }
        })
    }
}

impl std::error::Error for Refusal {}
