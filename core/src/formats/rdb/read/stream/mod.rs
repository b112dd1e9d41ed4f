//! Reading a stream, in any of its five versions. Each list is a count and then its items.
//!
//! ```text
//! stream    nodes  counters  groups  [two settings  producers  two counts]
//! group     name  progress  pending entries  consumers  [IDs that have no consumer]
//! consumer  name  times  IDs of its pending entries
//! producer  name  messages
//! ```

mod group;
mod node;

use std::cmp::Ordering;
use std::mem;
use std::ops::RangeInclusive;

use group::PartialGroup;

use super::input::{Input, Parsed, damaged, require};
use super::value::{Begun, ValueReader};
use crate::formats::rdb::format::kind;
use crate::keyspace::Db;
use crate::keyspace::values::stream::default_retention;
use crate::keyspace::values::{Large, Record};
use crate::types::stream::{Log, Producers, Progress, Retention, Stream, StreamId, Totals};

/// What one step reads.
#[derive(Clone, Copy)]
enum Part {
    Node,
    Counters,
    Group,
    PendingEntry,
    ConsumerCount,
    Consumer,
    OwnedId,
    ReleasedCount,
    ReleasedId,
    GroupEnd,
    ProducerCount,
    Producer,
    Message,
    ProducerTotals,
}

struct StreamReader {
    kind: u8,
    stream: Stream,
    /// The parts to come and how many of each, the next on top. No count is zero.
    agenda: Vec<(Part, u64)>,
    group: PartialGroup,
    producer: Vec<u8>,
}

pub fn begin(kind: u8, input: &mut Input, db: &Db) -> Begun {
    let stream =
        Stream { producers: Producers::unused(default_retention(db.config)), ..Stream::default() };
    let (agenda, group, producer) = Default::default();
    let mut reader = StreamReader { kind, stream, agenda, group, producer };
    reader.expect(&[(Part::Node, input.length()?), (Part::Counters, 1)]);
    Ok(Box::new(reader))
}

impl ValueReader for StreamReader {
    fn is_whole(&self) -> bool {
        self.agenda.is_empty()
    }

    fn step(&mut self, input: &mut Input, _: &mut Db) -> Parsed {
        let place = self.agenda.len() - 1;
        self.read(self.agenda[place].0, input)?;
        self.agenda[place].1 -= 1;
        if self.agenda[place].1 == 0 {
            self.agenda.remove(place);
        }
        Ok(())
    }

    fn finish(self: Box<Self>, key: &[u8], _: &mut Db) -> Parsed<Option<Record>> {
        Ok(Some(Record::boxed(key, Large::Stream(self.stream), None)))
    }
}

impl StreamReader {
    /// Puts `parts`, in their order, before all that was expected so far.
    fn expect(&mut self, parts: &[(Part, u64)]) {
        self.agenda.extend(parts.iter().rev().filter(|(_, count)| *count > 0));
    }

    fn read(&mut self, part: Part, input: &mut Input) -> Parsed {
        match part {
            Part::Node => node::read(input, &mut self.stream.log)?,
            Part::Counters => self.read_counters(input)?,
            Part::Group => self.read_group(input)?,
            Part::PendingEntry => {
                let (id, time_ms) = (raw_id(input.array()?), input.time_ms()?.unwrap_or(0));
                self.group.add_pending(id, time_ms, count(input)?)?;
            }
            Part::ConsumerCount => self.expect(&[(Part::Consumer, input.length()?)]),
            Part::Consumer => self.read_consumer(input)?,
            Part::OwnedId => self.group.add_owned(raw_id(input.array()?))?,
            Part::ReleasedCount => self.expect(&[(Part::ReleasedId, input.length()?)]),
            Part::ReleasedId => self.group.add_released(raw_id(input.array()?))?,
            Part::GroupEnd => mem::take(&mut self.group).finish(&mut self.stream.groups)?,
            Part::ProducerCount => {
                let seconds = setting(input, Retention::SECONDS)?;
                let retention =
                    Retention { seconds, messages: setting(input, Retention::MESSAGES)? };
                self.expect(&[(Part::Producer, input.length()?), (Part::ProducerTotals, 1)]);
                if retention != self.stream.producers.retention() {
                    self.stream.producers.set_retention(retention);
                }
            }
            Part::Producer => {
                self.producer = input.string()?.to_vec();
                self.expect(&[(Part::Message, input.length()?)]);
            }
            Part::Message => {
                let (message, id) = (input.string()?, id(input)?);
                self.stream.producers.remember(&self.producer, &message, id);
            }
            Part::ProducerTotals => {
                let totals =
                    Totals { added: count(input)? as u64, duplicates: count(input)? as u64 };
                if totals != self.stream.producers.totals() {
                    *self.stream.producers.totals_mut() = totals;
                }
            }
        }
        Ok(())
    }

    fn read_counters(&mut self, input: &mut Input) -> Parsed {
        let (len, last_id) = (count(input)?, id(input)?);
        let (_first_id, max_deleted_id, entries_added) = match self.kind {
            kind::STREAM_1 => (StreamId::ZERO, StreamId::ZERO, len),
            _ => (id(input)?, id(input)?, count(input)?),
        };
        let groups = input.length()?;
        let log = &mut self.stream.log;
        let agree =
            len as u64 == log.len() as u64 && len <= entries_added && log.last_id <= last_id;
        require(agree, "a stream's counters do not fit its entries")?;
        (log.last_id, log.max_deleted_id) = (last_id, max_deleted_id);
        log.entries_added = entries_added;
        let has_producers = self.kind >= kind::STREAM_4;
        self.expect(&[(Part::Group, groups), (Part::ProducerCount, has_producers.into())]);
        Ok(())
    }

    fn read_group(&mut self, input: &mut Input) -> Parsed {
        let (name, last_delivered) = (input.string()?, id(input)?);
        let entries_read = match self.kind {
            kind::STREAM_1 => guess_entries_read(last_delivered, &self.stream.log),
            _ => i64::try_from(input.length()?).ok(),
        };
        let pending = input.length()?;
        let is_new = self.stream.groups.create(&name, Progress { last_delivered, entries_read });
        require(is_new, "a consumer group appears twice")?;
        self.group = PartialGroup::new(&name);
        self.expect(&[
            (Part::PendingEntry, pending),
            (Part::ConsumerCount, 1),
            (Part::ReleasedCount, (self.kind >= kind::STREAM_5).into()),
            (Part::GroupEnd, 1),
        ]);
        Ok(())
    }

    fn read_consumer(&mut self, input: &mut Input) -> Parsed {
        let (name, seen_ms) = (input.string()?, input.time_ms()?.unwrap_or(0));
        let active_ms = if self.kind >= kind::STREAM_3 { input.time_ms()? } else { Some(seen_ms) };
        self.expect(&[(Part::OwnedId, input.length()?)]);
        self.group.add_consumer(&name, seen_ms, active_ms);
        Ok(())
    }
}

/// The first version does not say, but it is known at either end of the log.
fn guess_entries_read(last_delivered: StreamId, log: &Log) -> Option<i64> {
    if log.is_empty() || last_delivered == log.last_id {
        return Some(log.entries_added);
    }
    match last_delivered.cmp(&log.first_id()) {
        Ordering::Less => Some(0),
        Ordering::Equal => Some(1),
        Ordering::Greater => None,
    }
}

fn setting(input: &mut Input, range: RangeInclusive<i64>) -> Parsed<u32> {
    let value = Some(count(input)?).filter(|value| range.contains(value));
    Ok(value.ok_or(damaged("a stream's setting for producers is out of range"))? as u32)
}

fn count(input: &mut Input) -> Parsed<i64> {
    Ok(i64::try_from(input.length()?).unwrap_or(i64::MAX))
}

fn id(input: &mut Input) -> Parsed<StreamId> {
    Ok(StreamId { ms: input.length()?, seq: input.length()? })
}

fn raw_id(bytes: [u8; 16]) -> StreamId {
    let both = u128::from_be_bytes(bytes);
    StreamId { ms: (both >> 64) as u64, seq: both as u64 }
}
