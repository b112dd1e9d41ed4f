//! A stream: its nodes, what it remembers of entries that are gone, and its groups.
//!
//! ```text
//! node     = first ID, and a listpack of: entries, deleted entries, name count, names, 0, entry…
//! entry    = flags, ms and seq from the first ID, values or (count, names and values), its length
//! group    = name, last ID, entries read, pending entries, consumers
//! pending  = ID, time of delivery, deliveries
//! consumer = name, time seen, time active, pending IDs
//! ```

use super::encoder::Encoder;
use super::listpack::Listpack;
use crate::persistence::rdb::format::entry_flag;
use crate::types::stream::{Chunk, Group, Stream, StreamEntry, StreamId};

/// Minus one, which stands for a count or a time that is not known.
const UNKNOWN: u64 = u64::MAX;

/// Writes a chunk, or all that follows the last, and says whether that ends the stream.
pub fn write_piece(encoder: &mut Encoder, Stream { log, groups }: &Stream, piece: usize) -> bool {
    if piece == 0 {
        encoder.count(log.chunks().iter().filter(|chunk| chunk.len() > 0).count());
    }
    if let Some(chunk) = log.chunks().get(piece) {
        if chunk.len() > 0 {
            node(encoder, chunk);
        }
        return false;
    }
    encoder.count(log.len());
    for id in [log.last_id, log.first_id(), log.max_deleted_id] {
        id_as_numbers(encoder, id);
    }
    encoder.number(log.entries_added as u64);
    encoder.count(groups.iter().len());
    groups.iter().for_each(|(name, state)| group(encoder, name, state));
    true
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

fn group(encoder: &mut Encoder, name: &[u8], group: &Group) {
    encoder.string(name);
    id_as_numbers(encoder, group.progress.last_delivered);
    encoder.number(group.progress.entries_read.map_or(UNKNOWN, |read| read as u64));
    encoder.count(group.pending().len());
    for (&id, delivery) in group.pending() {
        encoder.bytes(&id_bytes(id));
        encoder.time_ms(delivery.time_ms);
        encoder.number(delivery.count as u64);
    }
    encoder.count(group.consumers().len());
    for consumer in group.consumers() {
        encoder.string(&consumer.name);
        encoder.time_ms(consumer.seen_ms);
        encoder.time_ms(consumer.active_ms.unwrap_or(UNKNOWN));
        encoder.count(consumer.pending().len());
        consumer.pending().iter().for_each(|&id| encoder.bytes(&id_bytes(id)));
    }
}
