//! Long strings, live or frozen, as a snapshot reads them.

use std::borrow::Cow;

use super::versioned::{Version, Versioned};

pub const PAGE_BYTES: usize = 64 << 10;

/// Bytes that can be read a page at a time.
pub trait Paged {
    fn len(&self) -> usize;

    /// `start` is a multiple of [`PAGE_BYTES`].
    fn page_at(&self, start: usize) -> Cow<'_, [u8]>;
}

impl Paged for [u8] {
    fn len(&self) -> usize {
        self.len()
    }

    fn page_at(&self, start: usize) -> Cow<'_, [u8]> {
        self[start..self.len().min(start + PAGE_BYTES)].into()
    }
}

/// Only what has a size can be a `dyn Paged`.
impl Paged for &[u8] {
    fn len(&self) -> usize {
        <[u8]>::len(self)
    }

    fn page_at(&self, start: usize) -> Cow<'_, [u8]> {
        <[u8]>::page_at(self, start)
    }
}

impl Paged for Versioned<Vec<u8>> {
    fn len(&self) -> usize {
        Vec::len(self)
    }

    fn page_at(&self, start: usize) -> Cow<'_, [u8]> {
        self[..].page_at(start)
    }
}

impl Paged for Version<Vec<u8>> {
    fn len(&self) -> usize {
        self.len()
    }

    fn page_at(&self, start: usize) -> Cow<'_, [u8]> {
        self.part(start, PAGE_BYTES).into()
    }
}
