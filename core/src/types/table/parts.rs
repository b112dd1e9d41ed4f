//! Finding the segment for a hash, in a table that is whole or divided into parts.
//!
//! A divided table has a directory for each value of a hash's top [`PART_BITS`], indexed by the bits
//! after those, and its own directory stays empty. So parts of very different sizes cost no more
//! than separate tables would, while all that goes by segments needs no word about them. No segment
//! spans two parts, and a part without items has no segment.

use super::{Item, Segment, Table};

pub const PART_BITS: u32 = 14;

#[derive(Clone)]
pub struct Parts {
    directories: Box<[Vec<u32>]>,
    bytes: usize,
}

fn part_of(hash: u64) -> usize {
    (hash >> (u64::BITS - PART_BITS)) as usize
}

/// The entry for the top `depth` bits of `hash`.
#[inline]
fn entry(directory: &[u32], depth: u32, hash: u64) -> Option<usize> {
    // Two shifts, because one by 64 bits is not allowed.
    directory.get((hash >> 1 >> (63 - depth)) as usize).map(|&at| at as usize)
}

impl Parts {
    #[inline]
    fn segment_of(&self, hash: u64) -> Option<usize> {
        let directory = &self.directories[part_of(hash)];
        entry(directory, directory.len().checked_ilog2()?, hash << PART_BITS)
    }
}

impl<T: Item> Table<T> {
    /// The table must be empty. It stays divided.
    pub fn divide(&mut self) {
        debug_assert!(self.is_empty());
        self.parts.get_or_insert_with(|| {
            let directories: Box<[_]> = vec![Vec::new(); 1 << PART_BITS].into();
            Box::new(Parts { bytes: size_of_val(&*directories), directories })
        });
    }

    #[inline]
    pub fn is_divided(&self) -> bool {
        self.parts.is_some()
    }

    /// The segments of one part, in order of hash. A table that is whole has no parts.
    pub fn part(&self, part: usize) -> impl Iterator<Item = &Segment<T>> {
        let directory = self.parts.as_ref().map_or(&[][..], |parts| &parts.directories[part]);
        directory.chunk_by(|left, right| left == right).map(|run| &self.segments[run[0] as usize])
    }

    #[inline]
    pub(super) fn segment_of(&self, hash: u64) -> Option<usize> {
        entry(&self.directory, self.depth.into(), hash)
            .or_else(|| self.parts.as_ref()?.segment_of(hash))
    }

    /// The first segment with hashes from `hash` on, and the lowest of those.
    pub(super) fn segment_from(&self, hash: u64) -> Option<(usize, u64)> {
        self.segment_of(hash).map(|at| (at, hash)).or_else(|| {
            let mut later = self.parts.as_ref()?.directories.iter().zip(0..).skip(part_of(hash));
            let (directory, part): (_, u64) = later.find(|(directory, _)| !directory.is_empty())?;
            Some((directory[0] as usize, part << (u64::BITS - PART_BITS)))
        })
    }

    /// The depth of a segment that has a directory to itself.
    pub(super) fn root_depth(&self) -> u8 {
        if self.is_divided() { PART_BITS as u8 } else { 0 }
    }

    #[inline]
    pub(super) fn directory_bytes(&self) -> usize {
        let own = self.directory.capacity() * size_of::<u32>();
        self.parts.as_ref().map_or(own, |parts| parts.bytes)
    }

    /// The directory that `hash` is looked up in.
    pub(super) fn directory_for(&mut self, hash: u64) -> &mut [u32] {
        match &mut self.parts {
            Some(parts) => &mut parts.directories[part_of(hash)],
            None => &mut self.directory,
        }
    }

    pub(super) fn replace_directory(&mut self, hash: u64, new: Vec<u32>) {
        let Some(parts) = &mut self.parts else {
            (self.depth, self.directory) = (new.len().ilog2() as u8, new);
            return;
        };
        parts.bytes += new.capacity() * size_of::<u32>();
        let old = std::mem::replace(&mut parts.directories[part_of(hash)], new);
        parts.bytes -= old.capacity() * size_of::<u32>();
    }

    /// Where the segment with this depth and prefix stands in its directory.
    pub(super) fn entries_for(&mut self, depth: u8, prefix: u32) -> &mut [u32] {
        let own_bits = depth - self.root_depth();
        let directory = self.directory_for(u64::from(prefix).unbounded_shl(64 - u32::from(depth)));
        let count = directory.len() >> own_bits;
        let first = (u64::from(prefix) % (1 << own_bits)) as usize * count;
        &mut directory[first..][..count]
    }
}
