//! Versions of a string of bytes, which may be overwritten and may grow, but does not shrink.
//!
//! The undo has the old length, and each block that has been written to as it was before.

use std::collections::BTreeMap;
use std::ops::Range;

use super::{Opened, Rewind, Version, Versioned};

const BLOCK_BYTES: usize = 512;

pub struct Undo {
    len: usize,
    /// By where they start. Only the last block of the string is short.
    blocks: BTreeMap<usize, Box<[u8]>>,
}

impl Undo {
    fn save(&mut self, bytes: &[u8], range: Range<usize>) {
        if range.start >= self.len {
            return;
        }
        let first = range.start - range.start % BLOCK_BYTES;
        for start in (first..range.end.min(self.len)).step_by(BLOCK_BYTES) {
            let block = &bytes[start..self.len.min(start + BLOCK_BYTES)];
            self.blocks.entry(start).or_insert_with(|| block.into());
        }
    }

    /// Puts back what was in `part`, which is whole blocks from `offset` on.
    fn apply(&self, part: &mut [u8], offset: usize) {
        for (start, block) in self.blocks.range(offset..offset + part.len()) {
            part[start - offset..][..block.len()].copy_from_slice(block);
        }
    }
}

impl Rewind for Vec<u8> {
    type Undo = Undo;

    fn start_undo(&self) -> Undo {
        Undo { len: self.len(), blocks: BTreeMap::new() }
    }

    fn rewind(&mut self, undo: Undo) {
        if self.len() > undo.len {
            self.truncate(undo.len);
            self.shrink_to_fit();
        }
        undo.apply(self, 0);
    }

    fn duplicate(&self) -> Self {
        let mut copy = Self::with_capacity(self.capacity());
        copy.extend_from_slice(self);
        copy
    }
}

impl Versioned<Vec<u8>> {
    /// Opens the bytes for a change that overwrites none outside `ranges`. It may add more.
    #[inline(always)]
    pub fn open_ranges(
        &mut self,
        ranges: impl Iterator<Item = Range<usize>> + Clone,
    ) -> Opened<'_, Vec<u8>> {
        self.open(|bytes, undo| ranges.clone().for_each(|range| undo.save(bytes, range)))
    }
}

impl Version<Vec<u8>> {
    pub fn len(&self) -> usize {
        self.read(|_, undo| undo.len)
    }

    /// A copy of up to `len` bytes from `start` on. Both are multiples of a kilobyte.
    pub fn part(&self, start: usize, len: usize) -> Vec<u8> {
        self.read(|bytes, undo| {
            let mut part = bytes[start..undo.len.min(start + len)].to_vec();
            undo.apply(&mut part, start);
            part
        })
    }
}

#[cfg(test)]
mod tests {
    use fastrand::Rng;

    use super::*;

    #[test]
    fn each_version_matches_a_copy() {
        let mut rng = Rng::with_seed(1);
        let (mut bytes, mut versions) = (Versioned::from(vec![0; 3_000]), Vec::new());
        for _ in 0..300 {
            if rng.u8(..10) == 0 {
                versions.push((bytes.version(), bytes.to_vec()));
            }
            let start = rng.usize(..bytes.len() + 100);
            let range = start..start + rng.usize(..700);
            let mut opened = bytes.open_ranges(std::iter::once(range.clone()));
            let len = opened.len().max(range.end);
            opened.resize(len, 0);
            opened[range].fill(rng.u8(..));
        }
        for (version, copy) in versions {
            let parts = (0..version.len()).step_by(1024).map(|start| version.part(start, 1024));
            assert_eq!(parts.flatten().collect::<Vec<_>>(), copy);
            assert_eq!(version.restore(), copy);
        }
    }
}
