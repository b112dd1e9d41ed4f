//! Taking back the buffers that clients no longer need.
//!
//! A client's buffers keep their room between requests, so that a busy one allocates nothing. While
//! any client has more than a little, there is a round every so often, and it takes the room from
//! those that have not needed it since the round before. So an idle engine still has no ticks.

use crate::engine::client::Client;
use crate::engine::{ClientId, Engine, Now};

/// A buffer of this size is not worth a round.
const KEPT_BYTES: usize = 1024;
const ROUND_US: u64 = 100_000;

#[derive(Default)]
pub struct Spare {
    /// The clients that have room to lose, by slot.
    holders: Vec<Option<Holder>>,
    /// On the monotonic clock. There while there are holders.
    next_round_us: Option<u64>,
}

#[derive(Clone, Copy)]
struct Holder {
    id: ClientId,
    has_needed_it: bool,
}

impl Spare {
    /// Says that `bytes` of a client's input or output have been dealt with.
    #[inline]
    pub fn note_use(&mut self, client: &Client, bytes: usize, now: Now) {
        if client.reply.capacity().max(client.input.capacity()) > KEPT_BYTES {
            self.note_holder(client.id, bytes > KEPT_BYTES / 2, now);
        }
    }

    fn note_holder(&mut self, id: ClientId, has_needed_it: bool, now: Now) {
        if self.holders.len() <= id.slot() {
            self.holders.resize(id.slot() + 1, None);
        }
        let holder = &mut self.holders[id.slot()];
        let has_needed_it = has_needed_it || holder.is_some_and(|holder| holder.has_needed_it);
        *holder = Some(Holder { id, has_needed_it });
        self.next_round_us.get_or_insert(now.monotonic_us() + ROUND_US);
    }

    pub fn next_round_us(&self) -> Option<u64> {
        self.next_round_us
    }
}

impl Client {
    /// What [`Client::heap_bytes`] would be with no spare room.
    pub fn needed_bytes(&self) -> usize {
        let spare_input = self.input.capacity() - self.input.pending().len();
        let spare_output = self.reply.capacity() - self.reply.pending_len();
        self.heap_bytes() - spare_input - spare_output
    }

    /// Returns how many bytes that has freed.
    fn release_spare(&mut self) -> usize {
        let before = self.heap_bytes();
        self.input.release_spare();
        self.reply.release_spare();
        self.pending.release_spare();
        self.receipts.release_spare();
        before - self.heap_bytes()
    }
}

impl Engine {
    pub(crate) fn take_back_idle_buffers(&mut self) {
        if self.limits.spare.next_round_us.is_some_and(|due| due <= self.now.monotonic_us()) {
            self.take_back_buffers(false);
        }
    }

    /// Has a round now, which takes from busy clients too if it `is_urgent`.
    pub(crate) fn take_back_buffers(&mut self, is_urgent: bool) {
        let (spare, mut freed) = (&mut self.limits.spare, 0);
        for place in &mut spare.holders {
            let Some(Holder { id, has_needed_it }) = place.take() else { continue };
            match self.clients.get_mut(id) {
                Some(client) if is_urgent || !has_needed_it => freed += client.release_spare(),
                Some(_) => *place = Some(Holder { id, has_needed_it: false }),
                None => {}
            }
        }
        if spare.holders.iter().any(Option::is_some) {
            spare.next_round_us = Some(self.now.monotonic_us() + ROUND_US);
        } else {
            *spare = Spare::default();
        }
        self.note_freed(freed);
    }
}
