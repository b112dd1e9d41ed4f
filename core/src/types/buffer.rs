//! The byte storage that packed structures are edited in.

use std::ops::Range;

/// Bytes that can change length. A packed collection lives inside its key's record, and a chunk
/// of a large value in a `Vec`; this lets one piece of code edit both.
pub trait Buffer {
    fn bytes(&self) -> &[u8];

    fn bytes_mut(&mut self) -> &mut [u8];

    /// Replaces `range` with the concatenation of `parts`.
    fn replace(&mut self, range: Range<usize>, parts: &[&[u8]]);
}

impl Buffer for Vec<u8> {
    fn bytes(&self) -> &[u8] {
        self
    }

    fn bytes_mut(&mut self) -> &mut [u8] {
        self
    }

    #[inline]
    fn replace(&mut self, range: Range<usize>, parts: &[&[u8]]) {
        let old_len = self.len();
        if range.start == old_len {
            return parts.iter().for_each(|part| match **part {
                [byte] => self.push(byte),
                _ => self.extend_from_slice(part),
            });
        }
        let inserted = total_len(parts);
        let new_len = old_len - range.len() + inserted;
        self.resize(old_len.max(new_len), 0);
        self.copy_within(range.end..old_len, range.start + inserted);
        self.truncate(new_len);
        let mut at = range.start;
        for part in parts {
            self[at..at + part.len()].copy_from_slice(part);
            at += part.len();
        }
    }
}

#[inline]
pub fn total_len(parts: &[&[u8]]) -> usize {
    parts.iter().map(|part| part.len()).sum()
}
