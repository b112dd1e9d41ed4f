//! HyperLogLog: counting distinct elements in 12 KB, with a standard error of 0.81%.
//!
//! An element's hash picks one of 16,384 registers and gives a rank, which is `r` with a chance of
//! one in 2^r. A register keeps the highest rank that it has seen, and the count is estimated from
//! how many registers hold each rank. A sketch is a string, byte for byte the one that Redis makes:
//!
//! ```text
//! "HYLL"  encoding  unused  cached count  registers
//!    4        1        3         8
//! ```
//!
//! The registers are [`sparse`] until that takes too much room, and then [`dense`] for good. The
//! count is little-endian, and is stale when its top bit is set.
//!
//! Clients can write any bytes to a string, so nothing here trusts them. The header is checked on
//! opening, and sparse registers as far as they are read.

mod dense;
mod estimate;
pub mod murmur;
mod self_test;
mod sparse;
#[cfg(test)]
mod tests;

use std::ops::Range;

use estimate::Histogram;
pub use self_test::self_test;

use super::buffer::Buffer;

const INDEX_BITS: u32 = 14;
const REGISTERS: usize = 1 << INDEX_BITS;
/// The rank of a hash that is all zeros above its index.
const MAX_RANK: u8 = (u64::BITS - INDEX_BITS + 1) as u8;
const HASH_SEED: u64 = 0xadc8_3b19;

const MAGIC: &[u8] = b"HYLL";
const ENCODING_AT: usize = 4;
const DENSE: u8 = 0;
const SPARSE: u8 = 1;
const COUNT_AT: Range<usize> = 8..16;
const STALE: u8 = 0x80;
const HEADER_BYTES: usize = 16;

/// A sketch of no elements: one run of zeros, and no count yet.
pub const EMPTY: &[u8] = b"HYLL\x01\0\0\0\0\0\0\0\0\0\0\x80\x7f\xff";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Invalid {
    /// The header is not a sketch's, or a dense sketch has the wrong length.
    NotASketch,
    /// The sparse runs do not cover exactly the registers.
    Damaged,
}

/// The register that an element falls in, and its rank.
#[inline]
fn observe(element: &[u8]) -> (usize, u8) {
    let hash = murmur::hash64a(element, HASH_SEED);
    let rank = ((hash >> INDEX_BITS).trailing_zeros() as u8 + 1).min(MAX_RANK);
    (hash as usize % REGISTERS, rank)
}

/// Read access to a sketch.
#[derive(Clone, Copy)]
pub struct Sketch<'a>(&'a [u8]);

impl<'a> Sketch<'a> {
    #[inline]
    pub fn new(string: &'a [u8]) -> Result<Self, Invalid> {
        let is_sketch = string.len() >= HEADER_BYTES
            && string.starts_with(MAGIC)
            && match string[ENCODING_AT] {
                DENSE => string.len() == HEADER_BYTES + dense::BYTES,
                encoding => encoding == SPARSE,
            };
        if is_sketch { Ok(Self(string)) } else { Err(Invalid::NotASketch) }
    }

    #[inline]
    pub fn is_dense(self) -> bool {
        self.0[ENCODING_AT] == DENSE
    }

    #[inline]
    fn body(self) -> &'a [u8] {
        &self.0[HEADER_BYTES..]
    }

    pub fn cached_count(self) -> Option<i64> {
        let count = i64::from_le_bytes(*self.0[COUNT_AT].first_chunk()?);
        (count >= 0).then_some(count)
    }

    fn estimate(self) -> Result<i64, Invalid> {
        if self.is_dense() {
            return Ok(Histogram::of_groups(dense::groups(self.body())).estimate());
        }
        let mut histogram = Histogram::default();
        sparse::for_each_run(self.body(), |registers, rank| histogram.add(rank, registers.len()))?;
        Ok(histogram.estimate())
    }

    /// The opcodes of a sparse sketch, for people.
    pub fn describe_opcodes(self) -> Option<String> {
        (!self.is_dense()).then(|| sparse::describe(self.body()))
    }
}

/// The union of some sketches, with a byte to each register.
pub struct Union {
    planes: dense::Planes,
    has_dense_part: bool,
}

impl Union {
    pub fn new() -> Self {
        Self { planes: [[0; _]; _], has_dense_part: false }
    }

    pub fn include(&mut self, sketch: Sketch) -> Result<(), Invalid> {
        if sketch.is_dense() {
            self.has_dense_part = true;
            dense::raise_to(&mut self.planes, sketch.body());
            return Ok(());
        }
        sparse::for_each_run(sketch.body(), |registers, rank| {
            if rank > 0 {
                for register in registers {
                    let old = &mut self.planes[register % 4][register / 4];
                    *old = rank.max(*old);
                }
            }
        })
    }

    /// In the order of the registers.
    pub fn ranks(&self) -> impl ExactSizeIterator<Item = u8> {
        (0..REGISTERS).map(|register| self.planes[register % 4][register / 4])
    }

    pub fn estimate(&self) -> i64 {
        Histogram::of_groups(self.planes.as_flattened().as_chunks().0.iter().copied()).estimate()
    }
}

/// Write access to a sketch. The string is written to only when it changes.
pub struct SketchMut<'a, B> {
    string: &'a mut B,
    /// A sparse sketch that would grow past this, with its header, becomes dense.
    max_sparse_bytes: usize,
}

impl<'a, B: Buffer> SketchMut<'a, B> {
    #[inline]
    pub fn new(string: &'a mut B, max_sparse_bytes: usize) -> Result<Self, Invalid> {
        Sketch::new(string.bytes())?;
        Ok(Self { string, max_sparse_bytes })
    }

    #[inline]
    pub fn view(&self) -> Sketch<'_> {
        Sketch(self.string.bytes())
    }

    /// Returns whether a register changed.
    #[inline]
    pub fn add(&mut self, element: &[u8]) -> Result<bool, Invalid> {
        let (register, rank) = observe(element);
        let is_raised = self.raise(register, rank, &mut sparse::Cursor::default())?;
        if is_raised {
            self.mark_count_stale();
        }
        Ok(is_raised)
    }

    /// Takes the registers of a union that includes this sketch.
    pub fn assign(&mut self, union: &Union) -> Result<(), Invalid> {
        if union.has_dense_part {
            self.store_dense(union);
        } else {
            let mut cursor = sparse::Cursor::default();
            for (register, rank) in union.ranks().enumerate().filter(|&(_, rank)| rank > 0) {
                self.raise(register, rank, &mut cursor)?;
            }
        }
        self.mark_count_stale();
        Ok(())
    }

    /// Estimates the count afresh, and caches it.
    pub fn recount(&mut self) -> Result<i64, Invalid> {
        let count = self.view().estimate()?;
        self.string.bytes_mut()[COUNT_AT].copy_from_slice(&count.to_le_bytes());
        Ok(count)
    }

    /// Returns whether it was sparse.
    pub fn make_dense(&mut self) -> Result<bool, Invalid> {
        if self.view().is_dense() {
            return Ok(false);
        }
        let mut union = Union::new();
        union.include(self.view())?;
        self.store_dense(&union);
        Ok(true)
    }

    #[inline]
    fn raise(
        &mut self,
        register: usize,
        rank: u8,
        cursor: &mut sparse::Cursor,
    ) -> Result<bool, Invalid> {
        if !self.view().is_dense() {
            match sparse::raise(self.string, register, rank, self.max_sparse_bytes, cursor)? {
                sparse::Raise::Needless => return Ok(false),
                sparse::Raise::Done => return Ok(true),
                sparse::Raise::DoesNotFit => self.make_dense()?,
            };
        }
        let is_higher = rank > dense::get(self.view().body(), register);
        if is_higher {
            dense::set(&mut self.string.bytes_mut()[HEADER_BYTES..], register, rank);
        }
        Ok(is_higher)
    }

    fn store_dense(&mut self, union: &Union) {
        self.string
            .replace(HEADER_BYTES..self.string.bytes().len(), &[&dense::pack(&union.planes)]);
        self.string.bytes_mut()[ENCODING_AT] = DENSE;
    }

    #[inline]
    fn mark_count_stale(&mut self) {
        self.string.bytes_mut()[COUNT_AT.end - 1] |= STALE;
    }
}
