//! A client's bytes that have arrived but not run: an unfinished request, and any that are behind
//! a blocked one. Most input runs straight from the host's buffer and never comes here.

use crate::resp::Progress;

/// A buffer that has grown past this shrinks once it is mostly empty.
const MAX_IDLE_CAPACITY: usize = 64 * 1024;

#[derive(Default)]
pub struct Backlog {
    bytes: Vec<u8>,
    /// The bytes before this have run.
    start: usize,
    /// About the request at `start`.
    pub progress: Progress,
}

impl Backlog {
    #[inline]
    pub fn pending(&self) -> &[u8] {
        &self.bytes[self.start..]
    }

    pub fn capacity(&self) -> usize {
        self.bytes.capacity()
    }

    /// Frees the room that is not in use, if that is most of it.
    pub fn release_spare(&mut self) {
        if self.pending().len() <= self.capacity() / 4 {
            (self.bytes, self.start) = (self.pending().to_vec(), 0);
        }
    }

    pub fn extend(&mut self, bytes: &[u8]) {
        self.bytes.extend_from_slice(bytes);
    }

    pub fn needs_more(&mut self, max_bulk_bytes: usize) -> bool {
        self.progress.needs_more(&self.bytes[self.start..], max_bulk_bytes)
    }

    /// The rest moves down only when it is the smaller half, so that a long pipeline which runs one
    /// request at a time, as blocking ones do, still takes linear time.
    pub fn consume(&mut self, count: usize) {
        self.start += count;
        if self.start >= self.pending().len() {
            self.bytes.drain(..std::mem::take(&mut self.start));
            if self.bytes.capacity() > MAX_IDLE_CAPACITY.max(self.bytes.len() * 4) {
                self.bytes.shrink_to_fit();
            }
        }
    }
}
