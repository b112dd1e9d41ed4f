//! Sequences of byte strings that are cheap to change at both ends.
//!
//! Each [`Element`] is encoded so that it can be stepped over in either direction, and a [`Run`]
//! is some of them back to back. A short list is one run behind a count ([`inline`]). A long one
//! is a deque of runs, each within a [`Limit`] ([`Chunked`]).

mod chunk;
mod chunked;
mod element;
pub mod inline;
mod limit;
mod run;
#[cfg(test)]
mod tests;

pub use chunk::Chunk;
pub use chunked::{Chunked, FrozenList};
pub use element::{Element, Encoded};
pub use limit::Limit;
pub use run::Run;

use std::ops::Range;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum End {
    Front,
    Back,
}

impl End {
    /// The positions of the `count` items at this end of `len`, or of all if there are fewer.
    #[inline]
    pub fn range(self, count: usize, len: usize) -> Range<usize> {
        match self {
            Self::Front => 0..count.min(len),
            Self::Back => len.saturating_sub(count)..len,
        }
    }

    /// The position that is `distance` from this end of `len` items.
    #[inline]
    pub fn position(self, distance: usize, len: usize) -> usize {
        match self {
            Self::Front => distance,
            Self::Back => len - 1 - distance,
        }
    }

    fn opposite(self) -> Self {
        if self == Self::Front { Self::Back } else { Self::Front }
    }

    #[inline]
    fn next<T>(self, items: &mut impl DoubleEndedIterator<Item = T>) -> Option<T> {
        match self {
            Self::Front => items.next(),
            Self::Back => items.next_back(),
        }
    }
}
