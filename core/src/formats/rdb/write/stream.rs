//! A stream: its nodes, what it remembers of entries that are gone, its groups, and its
//! producers. What is in brackets is written only for a stream that needs Redis 8.
//!
//! ```text
//! node     = first ID, and a listpack of: entries, deleted entries, name count, names, 0, entry…
//! entry    = flags, ms and seq from the first ID, values or (count, names and values), its length
//! group    = name, last ID, entries read, pending entries, consumers, [released IDs]
//! pending  = ID, time of delivery, deliveries
//! consumer = name, time seen, time active, pending IDs
//! the end  = [seconds, messages, producers, messages added, duplicates]
//! producer = name, and for each message its name and its entry's ID
//! ```

use std::ops::{Bound, ControlFlow};
use std::sync::Arc;

use super::encoder::Encoder;
use super::listpack::Listpack;
use crate::formats::rdb::format::{entry_flag, kind};
use crate::types::stream::{
    Chunk, Consumer, Group, Groups, Log, Producers, Stream, StreamEntry, StreamId,
};
use crate::types::versioned::chunks::Chunks;

/// Minus one, which stands for a count or a time that is not known.
const UNKNOWN: u64 = u64::MAX;
/// A piece of the groups ends at the first pending entry after this much work.
const PIECE_COST: usize = 16 << 10;

pub fn kind<L>(stream: &Stream<L>) -> u8 {
    if stream.needs_redis_8() { kind::STREAM_5 } else { kind::STREAM_3 }
}

/// Writes a chunk, or some of what follows the last, and says whether that ends the stream.
pub fn write_piece(
    encoder: &mut Encoder,
    stream @ Stream { log, groups, producers }: &Stream<Log<impl Chunks<Chunk>>>,
    piece: usize,
    cursor: &mut GroupsCursor,
) -> bool {
    let chunks = log.chunk_count();
    let has_entries = |&at: &usize| log.with_chunk(at, Chunk::len) > 0;
    if piece == 0 {
        encoder.count((0..chunks).filter(has_entries).count());
    }
    if piece < chunks {
        if has_entries(&piece) {
            log.with_chunk(piece, |chunk| node(encoder, chunk));
        }
        return false;
    }
    if piece == chunks {
        encoder.count(log.len());
        for id in [log.last_id, log.first_id(), log.max_deleted_id] {
            id_as_numbers(encoder, id);
        }
        encoder.number(log.entries_added as u64);
        encoder.count(groups.iter().len());
    }
    let is_newer = stream.needs_redis_8();
    cursor.advance(encoder, groups, is_newer).is_continue()
        && (!is_newer || cursor.write_producer(encoder, producers))
}

fn id_bytes(id: StreamId) -> [u8; 16] {
    (u128::from(id.ms) << 64 | u128::from(id.seq)).to_be_bytes()
}

fn id_as_numbers(encoder: &mut Encoder, id: StreamId) {
    encoder.number(id.ms);
    encoder.number(id.seq);
}

fn node(encoder: &mut Encoder, chunk: &Chunk) {
    encoder.string(&id_bytes(chunk.base));
    encoder.listpack(|listpack| {
        [chunk.len(), 0, chunk.names().count()].iter().for_each(|&n| listpack.int(n as i64));
        chunk.names().for_each(|name| listpack.string(name));
        listpack.int(0);
        chunk.entries().for_each(|stored| entry(listpack, stored, chunk.base));
    });
}

fn entry(listpack: &mut Listpack, entry: StreamEntry, base: StreamId) {
    let (shares_names, fields) = (entry.shares_names(), entry.field_count() as i64);
    listpack.int(if shares_names { entry_flag::SHARES_NAMES } else { 0 });
    listpack.int(entry.id.ms.wrapping_sub(base.ms) as i64);
    listpack.int(entry.id.seq.wrapping_sub(base.seq) as i64);
    if shares_names {
        entry.fields().for_each(|[_, value]| listpack.string(value));
        listpack.int(3 + fields);
    } else {
        listpack.int(fields);
        entry.fields().flatten().for_each(|string| listpack.string(string));
        listpack.int(4 + 2 * fields);
    }
}

/// How much of a stream's groups and producers has been written.
#[derive(Default)]
pub struct GroupsCursor {
    groups_done: usize,
    /// There once the group's own pending entries are done.
    consumers_done: Option<usize>,
    /// The pending ID that the last piece ended with, in the list that is next.
    last_id: Option<StreamId>,
    last_producer: Option<Arc<[u8]>>,
}

impl GroupsCursor {
    /// Breaks if there is more to write.
    fn advance(
        &mut self,
        encoder: &mut Encoder,
        groups: &Groups,
        is_newer: bool,
    ) -> ControlFlow<()> {
        let limit = encoder.cost + PIECE_COST;
        for (name, group) in groups.iter().skip(self.groups_done) {
            if self.consumers_done.is_none() {
                let ids = self.resume(|| group_head(encoder, name, group));
                for (&id, delivery) in group.pending().range(ids) {
                    encoder.bytes(&id_bytes(id));
                    encoder.time_ms(delivery.time_ms);
                    encoder.number(delivery.count as u64);
                    self.pause_if(encoder.cost > limit, id)?;
                }
                encoder.count(group.consumers().len());
            }
            for (at, consumer) in
                group.consumers().enumerate().skip(self.consumers_done.unwrap_or(0))
            {
                self.consumers_done = Some(at);
                let ids = self.resume(|| consumer_head(encoder, consumer));
                for &id in consumer.pending().range(ids) {
                    encoder.bytes(&id_bytes(id));
                    self.pause_if(encoder.cost > limit, id)?;
                }
            }
            if is_newer {
                self.consumers_done = Some(group.consumers().len());
                let last_id = self.last_id;
                self.resume(|| encoder.count(group.released_count()));
                for id in group.released_after(last_id) {
                    encoder.bytes(&id_bytes(id));
                    self.pause_if(encoder.cost > limit, id)?;
                }
            }
            (self.groups_done, self.consumers_done) = (self.groups_done + 1, None);
        }
        ControlFlow::Continue(())
    }

    /// Writes the next producer, or else what ends the stream, and says whether it was that.
    fn write_producer(&mut self, encoder: &mut Encoder, producers: &Producers) -> bool {
        if self.last_producer.is_none() {
            encoder.number(producers.retention().seconds.into());
            encoder.number(producers.retention().messages.into());
            encoder.count(producers.len());
        }
        let Some((name, producer)) = producers.after(self.last_producer.take()).next() else {
            encoder.number(producers.totals().added);
            encoder.number(producers.totals().duplicates);
            return true;
        };
        encoder.string(name);
        encoder.count(producer.messages().len());
        for (message, id) in producer.messages() {
            encoder.string(message);
            id_as_numbers(encoder, id);
        }
        self.last_producer = Some(Arc::clone(name));
        false
    }

    /// The pending IDs that are left to write. If that is all of them, their head goes first.
    fn resume(&mut self, write_head: impl FnOnce()) -> (Bound<StreamId>, Bound<StreamId>) {
        if self.last_id.is_none() {
            write_head();
        }
        (self.last_id.take().map_or(Bound::Unbounded, Bound::Excluded), Bound::Unbounded)
    }

    fn pause_if(&mut self, is_due: bool, id: StreamId) -> ControlFlow<()> {
        self.last_id = is_due.then_some(id);
        if is_due { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    }
}

fn group_head(encoder: &mut Encoder, name: &[u8], group: &Group) {
    encoder.string(name);
    id_as_numbers(encoder, group.progress.last_delivered);
    encoder.number(group.progress.entries_read.map_or(UNKNOWN, |read| read as u64));
    encoder.count(group.pending().len());
}

fn consumer_head(encoder: &mut Encoder, consumer: &Consumer) {
    encoder.string(&consumer.name);
    encoder.time_ms(consumer.seen_ms);
    encoder.time_ms(consumer.active_ms.unwrap_or(UNKNOWN));
    encoder.count(consumer.pending().len());
}
