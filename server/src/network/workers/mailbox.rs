//! Passing messages between threads a batch at a time, in buffers that go back and forth.

use std::collections::VecDeque;
use std::mem;
use std::sync::{Arc, Condvar, Mutex};
use std::time::Duration;

use mio::Waker;

use crate::network::lock;

/// A batch that has needed more room than this gives it back once it is empty. There are several for
/// each thread, and they trade buffers, so in time every one meets a burst.
const KEPT_BYTES: usize = 64 << 10;
const KEPT_MESSAGES: usize = 512;

/// Messages in order, and end to end the bytes that some of them bring.
pub struct Batch<T> {
    messages: VecDeque<(T, usize)>,
    bytes: Vec<u8>,
    /// Where the bytes of the first message start.
    start: usize,
}

impl<T> Default for Batch<T> {
    fn default() -> Self {
        Self { messages: VecDeque::new(), bytes: Vec::new(), start: 0 }
    }
}

impl<T> Batch<T> {
    pub fn is_empty(&self) -> bool {
        self.messages.is_empty()
    }

    pub fn byte_count(&self) -> usize {
        self.bytes.len() - self.start
    }

    #[inline]
    pub fn push(&mut self, message: T, bytes: &[u8]) {
        self.messages.push_back((message, bytes.len()));
        self.bytes.extend_from_slice(bytes);
    }

    #[inline]
    pub fn pop(&mut self) -> Option<(T, &[u8])> {
        let Some((message, len)) = self.messages.pop_front() else {
            self.clear();
            return None;
        };
        self.start += len;
        Some((message, &self.bytes[self.start - len..self.start]))
    }

    /// Empties `later` onto the end. Mostly this one is empty, and they just trade buffers.
    pub fn append(&mut self, later: &mut Self) {
        if self.is_empty() {
            mem::swap(self, later);
        } else {
            self.messages.append(&mut later.messages);
            self.bytes.extend_from_slice(&later.bytes[later.start..]);
        }
        later.clear();
    }

    fn clear(&mut self) {
        self.start = 0;
        self.bytes.clear();
        self.bytes.shrink_to(KEPT_BYTES);
        self.messages.shrink_to(KEPT_MESSAGES);
    }
}

/// Where batches wait for one thread. That is woken only if it has said that it will sleep.
pub struct Mailbox<T> {
    state: Mutex<State<T>>,
    waker: Arc<Waker>,
    collected: Condvar,
}

struct State<T> {
    batch: Batch<T>,
    is_asleep: bool,
    is_collection_awaited: bool,
}

impl<T> Mailbox<T> {
    pub fn new(waker: Arc<Waker>) -> Self {
        let state =
            State { batch: Batch::default(), is_asleep: false, is_collection_awaited: false };
        Self { state: Mutex::new(state), waker, collected: Condvar::new() }
    }

    /// Empties `batch` into it, and wakes nobody. Says whether earlier mail was still there.
    pub fn leave(&self, batch: &mut Batch<T>) -> bool {
        let mut state = lock(&self.state);
        let had_mail = !state.batch.is_empty();
        state.batch.append(batch);
        had_mail
    }

    /// Waits until the owner has taken its mail. One that has failed never does, hence the limit.
    pub fn await_collection(&self) {
        let mut state = lock(&self.state);
        state.is_collection_awaited = !state.batch.is_empty();
        let limit = Duration::from_secs(1);
        drop(self.collected.wait_timeout_while(state, limit, |it| it.is_collection_awaited));
    }

    /// Wakes the owner, if it is asleep and has mail.
    pub fn ring(&self) {
        let mut state = lock(&self.state);
        if !state.batch.is_empty() && mem::take(&mut state.is_asleep) {
            drop(state);
            self.wake();
        }
    }

    pub fn wake(&self) {
        self.waker.wake().expect("a poll outlives the threads that wake it");
    }

    pub fn byte_count(&self) -> usize {
        lock(&self.state).batch.byte_count()
    }

    /// For the owner, before it waits. False if it has mail, and must not sleep.
    pub fn may_sleep(&self) -> bool {
        let mut state = lock(&self.state);
        state.is_asleep = state.batch.is_empty();
        state.is_asleep
    }

    /// For the owner, after it has waited. Returns how many bytes there were.
    pub fn collect(&self, into: &mut Batch<T>) -> usize {
        let mut state = lock(&self.state);
        let byte_count = state.batch.byte_count();
        state.is_asleep = false;
        into.append(&mut state.batch);
        if mem::take(&mut state.is_collection_awaited) {
            self.collected.notify_one();
        }
        byte_count
    }
}
