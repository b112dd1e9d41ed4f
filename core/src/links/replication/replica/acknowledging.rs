//! Telling a primary how far this replica has come.
//!
//! A replica acknowledges a write when it would reply to one of its own: once its log, if it has
//! one, is as safe as `appendfsync` asks. The log has offsets of its own, so pairs of the two are
//! kept until they are synced.

use std::collections::VecDeque;

use crate::engine::{Acknowledged, ClientId, Engine};
use crate::text::IntText;

const PERIOD_MS: u64 = 1000;
/// Past this many, the newest pair moves on instead of being followed by another.
const MAX_PAIRS: usize = 4096;

pub struct Acks {
    /// Offsets of the log and of the stream, in order.
    pairs: VecDeque<(u64, u64)>,
    sent: Acknowledged,
    /// On the monotonic clock.
    next_ms: u64,
    /// The primary has asked, and has not been told of all that has run.
    pub are_wanted: bool,
}

impl Acks {
    /// The first is sent at once: after a snapshot, the primary waits for it.
    pub fn new(engine: &Engine, offset: u64) -> Self {
        let pairs = [(engine.log_progress().written, offset)].into();
        Self { pairs, sent: Acknowledged::default(), next_ms: 0, are_wanted: true }
    }

    /// Says that the stream has run up to `offset`.
    pub fn note(&mut self, engine: &Engine, offset: u64) {
        let log = engine.log_progress();
        let settled = log.synced.or(log.secured);
        while self.pairs.get(1).is_some_and(|&(written, _)| Some(written) <= settled) {
            self.pairs.pop_front();
        }
        let is_same = self.pairs.back().is_some_and(|&(written, _)| written == log.written);
        if is_same || self.pairs.len() == MAX_PAIRS {
            self.pairs.pop_back();
        }
        self.pairs.push_back((log.written, offset));
    }

    fn current(&self, engine: &Engine) -> Acknowledged {
        let log = engine.log_progress();
        let reached = |end: Option<u64>| {
            let count = self.pairs.partition_point(|&(written, _)| Some(written) <= end);
            Some(self.pairs[count.checked_sub(1)?].1)
        };
        Acknowledged {
            applied: reached(log.secured).max(self.sent.applied),
            synced: reached(log.synced).max(self.sent.synced),
        }
    }

    pub fn deadline_ms(&self, engine: &Engine) -> u64 {
        let current = self.current(engine);
        let has_news = current.synced != self.sent.synced
            || self.are_wanted && current.applied != self.sent.applied;
        if has_news { 0 } else { self.next_ms }
    }

    pub fn send_if_due(&mut self, engine: &mut Engine, link: ClientId, offset: u64) {
        let now_ms = engine.now.monotonic_ms();
        if self.deadline_ms(engine) > now_ms {
            return;
        }
        (self.sent, self.next_ms) = (self.current(engine), now_ms + PERIOD_MS);
        self.are_wanted &= self.sent.applied != Some(offset);
        let text = |offset: Option<u64>| IntText::new(offset.map_or(-1, |offset| offset as i64));
        let (applied, synced) = (text(self.sent.applied), text(self.sent.synced));
        let words: [&[u8]; 5] = [b"REPLCONF", b"ACK", &applied, b"FACK", &synced];
        engine.send_command(link, &words[..if self.sent.synced.is_some() { 5 } else { 3 }]);
    }
}
