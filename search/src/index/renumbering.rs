//! New ids for the documents that are left, in the same order and with no gaps.

use super::postings::END;
use crate::DocId;

/// By old id. One that is gone has [`END`].
pub struct Renumbering(Vec<DocId>);

impl Renumbering {
    pub fn new(are_kept: impl Iterator<Item = bool>) -> Self {
        let mut next = 0;
        let id_of = |is_kept| {
            next += DocId::from(is_kept);
            if is_kept { next - 1 } else { END }
        };
        Self(are_kept.map(id_of).collect())
    }

    #[inline]
    pub fn get(&self, old: DocId) -> Option<DocId> {
        Some(self.0[old as usize]).filter(|&new| new != END)
    }

    /// Drops the items of documents that are gone, from a list by old id.
    pub fn apply<T>(&self, items: &mut Vec<T>) {
        let mut ids = self.0.iter();
        items.retain(|_| ids.next() != Some(&END));
        items.shrink_to_fit();
    }

    pub fn heap_bytes(&self) -> usize {
        size_of_val(&*self.0)
    }
}
