//! The hooks through which the keyspace finds and expires fields with deadlines.

use super::{LargeHash, dict_mut, timed};
use crate::keyspace::Entry;
use crate::keyspace::values::{Form, Large, Record};
use crate::types::buffer::Buffer;
use crate::types::packed::Packed;

/// Expiring a field takes about as long as reading this many that are not due.
const READS_PER_EXPIRY: usize = 16;

/// A time before which no field of `record` expires, in constant time. `record` may be of any type.
#[inline(always)]
pub fn field_deadline_hint(record: &Record) -> Option<u64> {
    match record.as_boxed() {
        Some(Large::Hash(LargeHash(dict))) => dict.deadline_hint(),
        None if record.tag() == Form::HashWithDeadlines as u8 => first_deadline(record.bytes()),
        _ => None,
    }
}

#[inline(never)]
fn first_deadline(rows: &[u8]) -> Option<u64> {
    timed::deadline(&Packed(rows).rows().next()?)
}

/// As [`field_deadline_hint`], but `None` exactly when no field has a deadline.
#[inline]
pub fn field_deadline_floor(record: &Record) -> Option<u64> {
    match record.as_boxed() {
        Some(Large::Hash(LargeHash(dict))) if !dict.has_deadlines() => None,
        _ => field_deadline_hint(record),
    }
}

/// Removes, logs and announces the fields whose deadline is before now, stopping soon after
/// `budget` of them or as much other work, and returns how many went.
pub fn expire_due_fields(mut entry: Entry, budget: usize) -> usize {
    let mut names = Vec::new();
    let expired = match field_deadline_hint(entry.record()) {
        None => 0,
        Some(_) if entry.record().is_boxed() => expire_large(&mut entry, budget, &mut names),
        Some(_) => expire_packed(&mut entry, &mut names),
    };
    if expired > 0 {
        entry.announce_fields("hexpired", names.iter());
    }
    expired
}

/// The due rows are a prefix, and go in one move however many they are.
fn expire_packed(entry: &mut Entry, names: &mut Vec<Vec<u8>>) -> usize {
    let now = entry.now_ms();
    let rows = Packed::<3>(entry.record().bytes()).rows();
    let due: Vec<_> =
        rows.take_while(|row| timed::deadline(row).is_some_and(|at| at < now)).collect();
    let (Some(first), Some(last)) = (due.first(), due.last()) else { return 0 };
    let (span, count) = (first.span.start..last.span.end, due.len());
    if entry.wants_field_names() {
        names.extend(due.iter().map(|row| row.cells[0].to_vec()));
        log_removal(entry, names);
    }
    Packed::<3>::remove(entry.record_mut(), span, count);
    count
}

fn expire_large(entry: &mut Entry, budget: usize, names: &mut Vec<Vec<u8>>) -> usize {
    let (now, mut expired, mut read) = (entry.now_ms(), 0, 0);
    while expired + read / READS_PER_EXPIRY < budget
        && field_deadline_hint(entry.record()).is_some_and(|hint| hint < now)
    {
        let mut due = Vec::new();
        // The search only sharpens hints, so the key has not changed if it finds nothing.
        let segment_len = entry.housekeep(|record| {
            dict_mut(record).collect_due(now, |field| due.push(field.key().to_vec()))
        });
        read += segment_len.unwrap_or(0);
        if !due.is_empty() {
            let dict = dict_mut(entry.record_mut());
            expired += due.iter().filter(|name| dict.remove(name)).count();
            log_removal(entry, &due);
            names.append(&mut due);
        }
    }
    expired
}

fn log_removal(entry: &mut Entry, names: &[Vec<u8>]) {
    if entry.is_logging() {
        let (key, names) = (entry.record().key().to_vec(), names.iter().map(Vec::as_slice));
        entry.log(&[b"HDEL", &key[..]].into_iter().chain(names).collect::<Vec<_>>());
    }
}
