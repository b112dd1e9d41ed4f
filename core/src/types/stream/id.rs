//! The ID of an entry, written `ms-seq`.

use std::ops::Deref;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct StreamId {
    pub ms: u64,
    pub seq: u64,
}

impl StreamId {
    /// No entry has this ID, so it also stands for "none".
    pub const ZERO: Self = Self { ms: 0, seq: 0 };
    pub const MAX: Self = Self { ms: u64::MAX, seq: u64::MAX };

    #[inline]
    pub fn next(self) -> Option<Self> {
        let (seq, carry) = self.seq.overflowing_add(1);
        Some(Self { ms: self.ms.checked_add(carry.into())?, seq })
    }

    pub fn previous(self) -> Option<Self> {
        let (seq, borrow) = self.seq.overflowing_sub(1);
        Some(Self { ms: self.ms.checked_sub(borrow.into())?, seq })
    }

    #[inline]
    pub fn text(self) -> IdText {
        let mut text = IdText { bytes: [b'-'; 41], len: 0 };
        text.push(self.ms);
        text.len += 1;
        text.push(self.seq);
        text
    }
}

/// An ID spelled out, on the stack.
pub struct IdText {
    bytes: [u8; 41],
    len: usize,
}

impl IdText {
    #[inline]
    fn push(&mut self, number: u64) {
        let mut buffer = itoa::Buffer::new();
        let digits = buffer.format(number).as_bytes();
        self.bytes[self.len..][..digits.len()].copy_from_slice(digits);
        self.len += digits.len();
    }
}

impl Deref for IdText {
    type Target = [u8];

    #[inline]
    fn deref(&self) -> &[u8] {
        &self.bytes[..self.len]
    }
}
