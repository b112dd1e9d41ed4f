//! The parts that stream replies share.

use crate::commands::args::to_usize;
use crate::resp::Writer;
use crate::types::stream::{StreamEntry, StreamId};

#[inline]
pub fn id(reply: &mut Writer, id: StreamId) {
    reply.bulk(&*id.text());
}

#[inline]
pub fn entry(reply: &mut Writer, entry: StreamEntry) {
    reply.array(2);
    id_and_fields(reply, entry);
}

/// An entry as CLAIM gives it: with how long it was idle, and how often it had been delivered.
pub fn entry_with_history(reply: &mut Writer, entry: StreamEntry, idle_ms: u64, count: i64) {
    reply.array(4);
    id_and_fields(reply, entry);
    reply.int(idle_ms as i64);
    reply.int(count);
}

#[inline]
fn id_and_fields(reply: &mut Writer, entry: StreamEntry) {
    id(reply, entry.id);
    reply.array(2 * entry.field_count());
    entry.fields().flatten().for_each(|string| reply.bulk(string));
}

/// An array of items that cannot be counted beforehand.
#[inline]
pub fn each<T>(
    reply: &mut Writer,
    items: impl Iterator<Item = T>,
    mut write: impl FnMut(&mut Writer, T),
) {
    let start = reply.mark();
    let len = items.map(|item| write(reply, item)).count();
    reply.insert_at(start, |reply| reply.array(len));
}

/// A COUNT of zero or less means all.
pub fn count_or_all(count: i64) -> usize {
    if count > 0 { to_usize(count) } else { usize::MAX }
}
