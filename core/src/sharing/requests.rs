//! The requests of a stock client that a guest stands for, one at a time.

use super::guest::Guest;
use crate::config::MAX_BULK_BYTES;
use crate::resp::{Frame, Progress, Writer, parse_request};

#[derive(Default)]
pub struct Requests {
    bytes: Writer,
    progress: Progress,
}

impl Requests {
    pub fn extend(&mut self, bytes: &[u8]) {
        self.bytes.raw(bytes);
    }

    pub fn waiting_bytes(&self) -> usize {
        self.bytes.pending().len()
    }

    /// Has `guest` start the next, if it is whole. The error is a reply, after which nothing can follow.
    pub fn start_next(&mut self, guest: &mut Guest) -> Result<bool, Vec<u8>> {
        let (bytes, mut words) = (self.bytes.pending(), Vec::new());
        if self.progress.needs_more(bytes, MAX_BULK_BYTES) {
            return Ok(false);
        }
        let len = match parse_request(bytes, MAX_BULK_BYTES, &mut words) {
            Ok(Frame::Array { len }) => {
                guest.start(&words);
                len
            }
            Ok(Frame::Inline { len, words }) => {
                guest.start(&words.iter().map(Vec::as_slice).collect::<Vec<_>>());
                len
            }
            Ok(Frame::Incomplete(progress)) => {
                self.progress = progress;
                return Ok(false);
            }
            Err(error) => {
                let mut reply = Writer::default();
                reply.error(&error.message());
                return Err(reply.pending().into());
            }
        };
        self.bytes.consume(len);
        self.bytes.release_if_large();
        self.progress = Progress::default();
        Ok(true)
    }
}
