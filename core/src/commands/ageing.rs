//! Making data older, so that it behaves as if time had passed while the clock stays right.
//!
//! Each stored moment whose meaning is known moves back: the deadlines of keys and fields, the
//! deliveries of consumer groups, and the times that the patterns keep. Stream IDs are names, and
//! stay. Every change is logged, and none raises an event: the expiry that follows does.

use crate::keyspace::Db;
use crate::keyspace::values::hash::{HashMut, field_deadline_floor};
use crate::keyspace::values::sorted_set::SortedSetMut;
use crate::keyspace::values::stream::StreamMut;
use crate::keyspace::values::string::Str;
use crate::keyspace::values::{Record, ValueType};
use crate::keyspace::{Ttl, WrongType};
use crate::text::{IntText, parse_int};

/// The patterns' keys that hold Unix microseconds: as the scores of a sorted set, or as the second
/// of a string's two numbers.
const TIMED_PATTERNS: [&[u8]; 2] = [b"ruddle:{queue:", b"ruddle:{rate:"];

fn is_of_timed_pattern(key: &[u8]) -> bool {
    TIMED_PATTERNS.iter().any(|prefix| key.starts_with(prefix))
}

/// Whether [`age`] may have anything to do.
pub fn holds_times(record: &Record) -> bool {
    record.deadline().is_some()
        || field_deadline_floor(record).is_some()
        || record.value_type() == ValueType::Stream
        || is_of_timed_pattern(record.key())
}

pub fn age(db: &mut Db, key: &[u8], by_ms: u64) {
    let Some(value_type) = db.peek(key).map(Record::value_type) else { return };
    let aged = match value_type {
        ValueType::Hash => age_fields(db, key, by_ms),
        ValueType::Stream => age_deliveries(db, key, by_ms),
        ValueType::SortedSet if is_of_timed_pattern(key) => age_scores(db, key, by_ms),
        ValueType::String if is_of_timed_pattern(key) => age_funnel(db, key, by_ms),
        ValueType::String
        | ValueType::List
        | ValueType::Set
        | ValueType::SortedSet
        | ValueType::Extension(_) => Ok(()),
    };
    debug_assert!(aged.is_ok(), "the type has just been looked up");
    if let Some(mut entry) = db.entry(key)
        && let Some(deadline) = entry.record().deadline()
    {
        let deadline = earlier(deadline, by_ms);
        entry.record_mut().set_deadline(Some(deadline));
        entry.log(&[b"PEXPIREAT", key, &IntText::new(deadline)]);
    }
}

/// Never zero, which stands for no deadline in a snapshot.
fn earlier(moment: u64, by: u64) -> u64 {
    moment.saturating_sub(by).max(1)
}

fn age_fields(db: &mut Db, key: &[u8], by_ms: u64) -> Result<(), WrongType> {
    let Some(mut hash) = db.edit::<HashMut>(key)? else { return Ok(()) };
    let fields = hash.view().iter();
    let timed: Vec<_> =
        fields.filter_map(|field| Some((field.deadline?, field.name.to_vec()))).collect();
    for (deadline, name) in timed {
        let deadline = earlier(deadline, by_ms);
        hash.set_deadline(&name, Some(deadline));
        hash.entry.log(&[b"HPEXPIREAT", key, &IntText::new(deadline), b"FIELDS", b"1", &name]);
    }
    Ok(())
}

fn age_deliveries(db: &mut Db, key: &[u8], by_ms: u64) -> Result<(), WrongType> {
    let Some(mut stream) = db.edit::<StreamMut>(key)? else { return Ok(()) };
    let names: Vec<_> = stream.get().groups.iter().map(|(name, _)| name.to_vec()).collect();
    for name in names {
        let claims = stream.update_group(&name, |group, log| {
            let mut claims = Vec::new();
            for (&id, &delivery) in group.pending().clone().iter() {
                let Some(consumer) = delivery.consumer else { continue };
                let (time_ms, count) = (earlier(delivery.time_ms, by_ms), delivery.count);
                group.deliver(id, consumer, time_ms, count);
                // To claim an entry that has been deleted would end its delivery.
                if log.get(id).is_some() {
                    claims.push((id, time_ms, count, group.consumer(consumer).name.clone()));
                }
            }
            claims
        });
        for (id, time_ms, count, consumer) in claims.unwrap_or_default() {
            let (id, time, count) = (id.text(), IntText::new(time_ms), IntText::new(count));
            let claim: [&[u8]; 6] = [b"XCLAIM", key, &name, &consumer, b"0", &id];
            let terms: [&[u8]; 5] = [b"TIME", &time, b"RETRYCOUNT", &count, b"JUSTID"];
            stream.entry.log(&[&claim[..], &terms].concat());
        }
    }
    stream.entry.wake_waiters();
    Ok(())
}

fn age_scores(db: &mut Db, key: &[u8], by_ms: u64) -> Result<(), WrongType> {
    let Some(mut set) = db.edit::<SortedSetMut>(key)? else { return Ok(()) };
    let scored: Vec<_> = set.view().iter().map(|(member, time)| (member.to_vec(), time)).collect();
    for (member, time_us) in scored {
        let time_us = (time_us as i64).saturating_sub_unsigned(by_ms * 1000);
        if set.update(&member, |_| Some(time_us as f64)).is_ok() {
            set.entry.log(&[b"ZADD", key, &IntText::new(time_us), &member]);
        }
    }
    Ok(())
}

fn age_funnel(db: &mut Db, key: &[u8], by_ms: u64) -> Result<(), WrongType> {
    let Some(Str(state)) = db.peek(key).map(Record::view).transpose()? else { return Ok(()) };
    let (level, time) = state.split_at(memchr::memchr(b' ', state).map_or(0, |at| at + 1));
    let time_us = parse_int(time).and_then(|time| u64::try_from(time).ok());
    // A lone number is the count of a fixed window.
    if let Some(time_us) = time_us.filter(|_| !level.is_empty()) {
        let state = [level, &IntText::new(earlier(time_us, by_ms * 1000))].concat();
        db.put_string(key, &state, Ttl::Keep).log(&[b"SET", key, &state, b"KEEPTTL"]);
    }
    Ok(())
}
