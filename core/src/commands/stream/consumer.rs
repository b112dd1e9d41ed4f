//! What one consumer does to its group in one command: reading, or claiming.
//!
//! The outcome depends on the clock, so a [`Visit`] keeps a record of it, and that is logged.

use super::effects::{log_ids, log_progress};
use crate::keyspace::values::stream::StreamMut;
use crate::text::IntText;
use crate::types::stream::{ConsumerId, Group, Log, StreamId};

pub struct Visitor<'a> {
    pub key: &'a [u8],
    pub group: &'a [u8],
    pub consumer: &'a [u8],
}

pub struct Visit<'a> {
    pub log: &'a Log,
    pub group: &'a mut Group,
    pub consumer: ConsumerId,
    pub now_ms: u64,
    has_delivered: bool,
    /// `None` while nobody wants the effects.
    changes: &'a mut Option<Changes>,
}

#[derive(Default)]
struct Changes {
    /// With the time and the count of each delivery.
    delivered: Vec<(StreamId, (u64, i64))>,
    forgotten: Vec<StreamId>,
}

impl Visit<'_> {
    /// Makes an entry of the log pending for this consumer.
    pub fn deliver(&mut self, id: StreamId, time_ms: u64, count: i64) {
        self.group.deliver(id, self.consumer, time_ms, count);
        self.has_delivered = true;
        if let Some(changes) = self.changes {
            changes.delivered.push((id, (time_ms, count)));
        }
    }

    pub fn note_activity(&mut self) {
        self.group.note_activity(self.consumer, self.now_ms);
    }

    /// Drops an ID from the pending list, as its entry is gone.
    pub fn forget(&mut self, id: StreamId) {
        if self.group.acknowledge(id)
            && let Some(changes) = self.changes
        {
            changes.forgotten.push(id);
        }
    }
}

impl Visitor<'_> {
    /// Creates the consumer if it is new, and lets it `act`. `None` if there is no such group.
    pub fn visit<R>(&self, stream: &mut StreamMut, act: impl FnOnce(&mut Visit) -> R) -> Option<R> {
        let now_ms = stream.entry.now_ms();
        let mut changes = stream.entry.is_logging().then(Changes::default);
        let mut has_reordered_queue = false;
        let (result, is_new, before, after) = stream.update_group(self.group, |group, log| {
            let (before, consumer_count) = (group.progress, group.consumers().len());
            let consumer = group.see_consumer(self.consumer, now_ms);
            let changes = &mut changes;
            let mut visit = Visit { log, group, consumer, now_ms, has_delivered: false, changes };
            let result = act(&mut visit);
            has_reordered_queue = visit.has_delivered && group.has_queue();
            (result, group.consumers().len() > consumer_count, before, group.progress)
        })?;
        if has_reordered_queue {
            // Whoever waits to claim has to reckon again when that will be.
            stream.entry.wake_waiters();
        }
        if is_new {
            stream.announce("xgroup-createconsumer");
            stream.entry.log(&[b"XGROUP", b"CREATECONSUMER", self.key, self.group, self.consumer]);
        }
        if let Some(changes) = changes {
            self.log_changes(stream, changes, after.last_delivered);
        }
        if after != before {
            log_progress(stream, &[b"XGROUP", b"SETID", self.key, self.group], after, &[]);
        }
        Some(result)
    }

    fn log_changes(&self, stream: &mut StreamMut, changes: Changes, last_delivered: StreamId) {
        for alike in changes.delivered.chunk_by(|one, next| one.1 == next.1) {
            let (_, (time_ms, count)) = alike[0];
            let (time, count) = (IntText::new(time_ms), IntText::new(count));
            let last = last_delivered.text();
            log_ids(
                stream,
                &[b"XCLAIM", self.key, self.group, self.consumer, b"0"],
                alike.iter().map(|(id, _)| *id),
                &[b"TIME", &time, b"RETRYCOUNT", &count, b"FORCE", b"JUSTID", b"LASTID", &last],
            );
        }
        log_ids(stream, &[b"XACK", self.key, self.group], changes.forgotten, &[]);
    }
}
