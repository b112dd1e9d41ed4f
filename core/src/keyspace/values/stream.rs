//! Streams, which are always boxed and may be empty.

use super::{Editor, Large, LargeValue, Record, ValueType, View};
use crate::config::{Config, EventClass};
use crate::keyspace::Entry;
use crate::types::stream::{ChunkLimits, Group, Log, Producers, Retention, Stream, StreamId};

pub type LargeStream = Stream;

impl LargeValue for Stream {
    #[inline]
    fn heap_bytes(&self) -> usize {
        self.log.heap_bytes() + self.groups.heap_bytes() + self.producers.heap_bytes()
    }

    fn is_spent(&self) -> bool {
        false
    }
}

impl<'a> View<'a> for &'a Stream {
    const TYPE: ValueType = ValueType::Stream;

    #[inline]
    fn new(record: &'a Record) -> Self {
        let Some(Large::Stream(stream)) = record.as_boxed() else { unreachable!("not a stream") };
        stream
    }
}

pub fn default_retention(config: &Config) -> Retention {
    Retention { seconds: config.stream_idmp_seconds, messages: config.stream_idmp_messages }
}

#[inline]
fn stream_mut(record: &mut Record) -> &mut Stream {
    let Some(Large::Stream(stream)) = record.as_boxed_mut() else { unreachable!("not a stream") };
    stream
}

pub struct StreamMut<'a> {
    pub entry: Entry<'a>,
}

impl<'a> Editor<'a> for StreamMut<'a> {
    const TYPE: ValueType = ValueType::Stream;

    #[inline]
    fn new(entry: Entry<'a>) -> Self {
        Self { entry }
    }

    fn empty(key: &[u8]) -> Record {
        Record::boxed(key, Large::Stream(Stream::default()), None)
    }
}

impl StreamMut<'_> {
    #[inline]
    pub fn get(&self) -> &Stream {
        View::new(self.entry.record())
    }

    /// To call this is to change the key.
    #[inline]
    pub fn log_mut(&mut self) -> &mut Log {
        &mut stream_mut(self.entry.record_mut()).log
    }

    #[inline]
    pub fn push(&mut self, id: StreamId, fields: &[&[u8]]) {
        let config = self.entry.config();
        let (entries, bytes) = (config.stream_node_max_entries, config.stream_node_max_bytes);
        let now_ms = self.entry.now_ms();
        let stream = self.open();
        stream.log.push(id, fields, ChunkLimits { entries, bytes });
        if stream.producers.is_used() {
            stream.producers.sweep(now_ms);
        }
    }

    /// To call this is to change the key. A new one takes the server's retention.
    #[inline]
    pub fn open(&mut self) -> &mut Stream {
        let retention = self.entry.is_new().then(|| default_retention(self.entry.config()));
        let stream = stream_mut(self.entry.record_mut());
        if let Some(retention) = retention {
            stream.producers = Producers::unused(retention);
        }
        stream
    }

    /// Changes anything but the entries. WATCH does not count that, and the caller logs it.
    pub fn housekeep<R>(&mut self, change: impl FnOnce(&mut Stream) -> R) -> R {
        self.entry.db.space.has_quiet_change = true;
        self.entry.housekeep(|record| change(stream_mut(record)))
    }

    /// As [`StreamMut::housekeep`], for one group. `None` if there is no such group.
    pub fn update_group<R>(
        &mut self,
        name: &[u8],
        change: impl FnOnce(&mut Group, &Log) -> R,
    ) -> Option<R> {
        self.housekeep(|Stream { log, groups, .. }| groups.update(name, |group| change(group, log)))
    }

    #[inline]
    pub fn announce(&mut self, event: &'static str) {
        self.entry.announce((EventClass::Stream, event));
    }
}
