//! A fixed number of bytes in pages, so that a write during a snapshot copies only its page.
//!
//! Every page but the last is full, and there is at least one.

use std::collections::TryReserveError;
use std::ops::{Index, IndexMut};

use super::shared::Shared;

pub const PAGE_BYTES: usize = 64 << 10;

type Page = Shared<Box<[u8]>>;

#[derive(Clone)]
pub struct Pages(Box<[Page]>);

impl Pages {
    pub fn zeroed(len: usize) -> Result<Self, TryReserveError> {
        let page = |start| {
            let (mut page, len) = (Vec::new(), PAGE_BYTES.min(len - start));
            page.try_reserve_exact(len)?;
            page.resize(len, 0);
            Ok(page.into_boxed_slice().into())
        };
        (0..len).step_by(PAGE_BYTES).map(page).collect::<Result<_, _>>().map(Self)
    }

    pub fn copy_of(bytes: &[u8]) -> Self {
        Self(bytes.chunks(PAGE_BYTES).map(|page| Box::<[u8]>::from(page).into()).collect())
    }

    pub fn len(&self) -> usize {
        self.0.last().map_or(0, |last| (self.0.len() - 1) * PAGE_BYTES + last.len())
    }

    /// The page that begins at `start`.
    pub fn page_at(&self, start: usize) -> &[u8] {
        &self.0[start / PAGE_BYTES]
    }

    /// Lets clones share the pages.
    pub fn share(&mut self) {
        self.0.iter_mut().for_each(Shared::share);
    }
}

impl Index<usize> for Pages {
    type Output = u8;

    #[inline]
    fn index(&self, at: usize) -> &u8 {
        &self.0[at / PAGE_BYTES][at % PAGE_BYTES]
    }
}

impl IndexMut<usize> for Pages {
    #[inline]
    fn index_mut(&mut self, at: usize) -> &mut u8 {
        &mut self.0[at / PAGE_BYTES][at % PAGE_BYTES]
    }
}
