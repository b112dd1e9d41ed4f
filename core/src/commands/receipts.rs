//! What blocking commands have taken for one client, until that client is known to have it.
//!
//! A receipt knows how much of the client's pending output lies up to the end of its reply. It goes
//! when that has been sent. A client that can say afterwards that it never read the reply keeps the
//! receipt until something further is sent.

use std::collections::VecDeque;
use std::mem;

use super::list::TakenElements;
use super::sorted_set::TakenMembers;
use super::stream::TakenEntries;

pub enum Taken {
    Elements(TakenElements),
    Members(TakenMembers),
    Entries(Vec<TakenEntries>),
}

pub struct Receipt {
    pub db: usize,
    /// Higher for what was taken later.
    pub serial: u64,
    pub taken: Taken,
    unsent_bytes: usize,
}

/// In the order of their replies.
#[derive(Default)]
pub struct Receipts(VecDeque<Receipt>);

/// As `unsent_bytes`, says that the reply has been thrown away.
const NEVER_SENT: usize = usize::MAX;

impl Taken {
    /// In a cluster, any other key has the same slot.
    pub fn key(&self) -> &[u8] {
        match self {
            Self::Elements(elements) => &elements.key,
            Self::Members(members) => &members.key,
            Self::Entries(streams) => streams.first().map_or(&[], |entries| &entries.key),
        }
    }
}

impl Receipts {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// For the reply that ends the client's `pending_bytes` of output.
    pub fn add(&mut self, db: usize, serial: u64, taken: Taken, pending_bytes: usize) {
        self.forget_sent();
        // Past the limit on output nothing is written, but the reply is still owed.
        self.0.push_back(Receipt { db, serial, taken, unsent_bytes: pending_bytes.max(1) });
    }

    #[cold]
    pub fn note_sent(&mut self, bytes: usize, keeps_last: bool) {
        self.0.retain_mut(|receipt| match receipt.unsent_bytes.checked_sub(bytes) {
            _ if receipt.unsent_bytes == NEVER_SENT => true,
            Some(left) => {
                receipt.unsent_bytes = left;
                left > 0 || keeps_last
            }
            None => false,
        });
    }

    /// Says that the reply which ended `old_bytes` of pending output now ends `new_bytes`.
    pub fn lengthen_last(&mut self, old_bytes: usize, new_bytes: usize) {
        if let Some(last) = self.0.back_mut().filter(|last| last.unsent_bytes == old_bytes) {
            last.unsent_bytes = new_bytes;
        }
    }

    /// Frees the room that a deep pipeline has left.
    pub fn release_spare(&mut self) {
        self.0.shrink_to_fit();
    }

    pub fn retain(&mut self, is_kept: impl Fn(&Receipt) -> bool) {
        self.0.retain(is_kept);
    }

    pub fn forget_sent(&mut self) {
        self.take_sent();
    }

    /// Forgets those whose replies were not wanted, and have been cut from the output.
    pub fn forget_beyond(&mut self, pending_bytes: usize) {
        if self.0.back().is_some_and(|last| last.unsent_bytes > pending_bytes) {
            self.0.pop_back();
        }
    }

    /// Says that the pending output has been thrown away.
    pub fn note_discard(&mut self) {
        self.forget_sent();
        self.0.iter_mut().for_each(|receipt| receipt.unsent_bytes = NEVER_SENT);
    }

    /// That of the reply which ends the client's `pending_bytes` of output, or with none pending, of
    /// the reply that was sent last.
    pub fn take_last(&mut self, pending_bytes: usize) -> Option<Receipt> {
        if self.0.back()?.unsent_bytes == pending_bytes { self.0.pop_back() } else { None }
    }

    pub fn take_discarded(&mut self) -> VecDeque<Receipt> {
        let are_discarded = self.0.front().is_some_and(|first| first.unsent_bytes == NEVER_SENT);
        if are_discarded { mem::take(&mut self.0) } else { VecDeque::new() }
    }

    /// That of the reply that was sent last, if nothing has been sent since.
    pub fn take_sent(&mut self) -> Option<Receipt> {
        if self.0.front()?.unsent_bytes == 0 { self.0.pop_front() } else { None }
    }
}
