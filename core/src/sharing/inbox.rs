//! Cutting the bytes from a holder into frames.
//!
//! Tokens that are known to be whole are not read again, so a reply that comes in many pieces takes
//! no more work than one that comes at once.

use super::protocol::NOTICE;
use crate::resp::{ReadError, Writer, read_token};

#[derive(Default)]
pub struct Inbox {
    bytes: Writer,
    /// Of the first frame: how much is whole tokens, and how many more it needs.
    checked_bytes: usize,
    missing_tokens: usize,
}

impl Inbox {
    pub fn extend(&mut self, bytes: &[u8]) {
        self.bytes.raw(bytes);
    }

    /// The first frame, if all of it has come. It stays until [`Inbox::pop`].
    pub fn peek(&mut self) -> Result<&[u8], ReadError> {
        let bytes = self.bytes.pending();
        if self.checked_bytes == 0 {
            self.checked_bytes = usize::from(bytes.first() == Some(&NOTICE));
            self.missing_tokens = 1;
        }
        while self.missing_tokens > 0 {
            let mut rest = &bytes[self.checked_bytes..];
            self.missing_tokens += read_token(&mut rest)?.inner_count();
            self.missing_tokens -= 1;
            self.checked_bytes = bytes.len() - rest.len();
        }
        Ok(&bytes[..self.checked_bytes])
    }

    pub fn pop(&mut self) {
        self.bytes.consume(std::mem::take(&mut self.checked_bytes));
        super::guest::release_if_large(&mut self.bytes);
    }
}
