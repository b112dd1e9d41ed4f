//! Cutting the bytes from another engine into replies.
//!
//! Tokens that are known to be whole are not read again, so a reply that comes in many pieces takes
//! no more work than one that comes at once.

use super::{ReadError, Writer, read_token};

#[derive(Default)]
pub struct FrameReader {
    bytes: Writer,
    /// Of the first frame: how much is whole tokens, and how many more it needs.
    checked_bytes: usize,
    missing_tokens: usize,
}

impl FrameReader {
    pub fn extend(&mut self, bytes: &[u8]) {
        self.bytes.raw(bytes);
    }

    /// The first frame, if all of it has come. It stays until [`FrameReader::pop`].
    pub fn peek(&mut self) -> Result<&[u8], ReadError> {
        self.peek_marked(None)
    }

    /// The same, where a frame may have this byte in front.
    pub fn peek_marked(&mut self, mark: Option<u8>) -> Result<&[u8], ReadError> {
        let bytes = self.bytes.pending();
        if self.checked_bytes == 0 {
            self.checked_bytes = usize::from(mark.is_some_and(|mark| bytes.starts_with(&[mark])));
            self.missing_tokens = 1;
        }
        while self.missing_tokens > 0 {
            let mut rest = &bytes[self.checked_bytes..];
            let inner_count = read_token(&mut rest)?.inner_count();
            self.missing_tokens = (self.missing_tokens - 1).saturating_add(inner_count);
            self.checked_bytes = bytes.len() - rest.len();
        }
        Ok(&bytes[..self.checked_bytes])
    }

    pub fn pop(&mut self) {
        self.bytes.consume(std::mem::take(&mut self.checked_bytes));
        self.bytes.release_if_large();
    }
}
