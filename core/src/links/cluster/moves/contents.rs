//! The keys of some slots as commands that make them, written in steps while clients go on.
//!
//! Each slot is sent as it was when its turn began, and its writes are passed on from that moment.
//! No command spans two slots, so they need not share one moment. A large collection goes as many
//! short commands, so that it holds up neither end.

use std::ops::ControlFlow;

use super::Step;
use crate::engine::Engine;
use crate::formats::rdb::write::{SteppedPayload, libraries_payload, payload};
use crate::keyspace::slots::{Slot, SlotSet};
use crate::keyspace::values::frozen::{Frozen, FrozenValue};
use crate::keyspace::values::hash::Field;
use crate::keyspace::values::string::Str;
use crate::keyspace::values::{Record, ValueType, View};
use crate::resp::Writer;
use crate::text::{FloatText, IntText};
use crate::types::list::End;
use crate::types::paged::{PAGE_BYTES, Paged};

/// A step writes about this much, in about a millisecond.
const STEP_BYTES: usize = 256 << 10;
/// Taking up a slot, a key or a piece takes about as long as writing this many bytes.
const ITEM_COST: usize = 64;

pub struct Contents {
    /// The last is next.
    waiting: Vec<Slot>,
    /// The slots whose writes are to be passed on.
    pub begun: SlotSet,
    unfinished: Option<Unfinished>,
    is_for_ruddle: bool,
}

/// A value that takes several steps.
struct Unfinished {
    frozen: Frozen,
    pieces_written: usize,
    payload: Option<SteppedPayload>,
}

impl Contents {
    /// Writes the functions and search's definitions, which a destination needs if it is to serve the
    /// same clients.
    pub fn begin(engine: &Engine, slots: &SlotSet, is_for_ruddle: bool, out: &mut Writer) -> Self {
        if engine.library_sources().next().is_some() {
            let libraries = libraries_payload(engine.library_sources());
            out.bulk_array([&b"FUNCTION"[..], b"RESTORE", &libraries, b"REPLACE"].iter());
        }
        if is_for_ruddle {
            engine.kept_orders_for_shard().iter().for_each(|order| out.bulk_array(order.iter()));
        }
        let mut waiting: Vec<_> = slots.iter().collect();
        waiting.reverse();
        Self { waiting, begun: SlotSet::default(), unfinished: None, is_for_ruddle }
    }

    /// Says whether that was all. The effects so far must have been passed on or dropped.
    pub fn step(&mut self, engine: &mut Engine, out: &mut Writer) -> Step<bool> {
        let (keyspace, mut cost) = (&mut engine.keyspace, 0);
        while out.pending().len() + cost < STEP_BYTES {
            cost += ITEM_COST;
            if let Some(unfinished) = &mut self.unfinished {
                if unfinished.advance(out, &mut cost) {
                    self.unfinished.take().into_iter().for_each(|it| keyspace.let_go(it.frozen));
                }
            } else if let Some(frozen) = keyspace.next_departing() {
                self.begin_key(frozen, out)?;
            } else if let Some(slot) = self.waiting.pop() {
                keyspace.begin_departure(slot);
                self.begun.insert(slot);
            } else {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn begin_key(&mut self, frozen: Frozen, out: &mut Writer) -> Step {
        let (record, value) = frozen.parts();
        let kind = value.map_or(record.value_type().extension(), FrozenValue::extension);
        let obstacle = kind.and_then(|kind| kind.unportable);
        if value.is_some() {
            self.unfinished = Some(Unfinished { frozen, pieces_written: 0, payload: None });
        } else {
            write_small(record, out);
        }
        match obstacle.filter(|_| !self.is_for_ruddle) {
            Some(cause) => Err(format!("The destination is not Ruddle, and {cause}")),
            None => Ok(()),
        }
    }

    pub fn abandon(self, engine: &mut Engine) {
        engine.keyspace.end_departure();
        self.unfinished.into_iter().for_each(|it| engine.keyspace.let_go(it.frozen));
    }
}

fn write_small(record: &Record, out: &mut Writer) {
    if record.value_type() != ValueType::String {
        return write_restore(record, &payload(record, false), out);
    }
    let deadline = record.deadline().map(IntText::new);
    let (key, text) = (record.key(), Str::new(record).0);
    let words = [b"SET", key, text, b"PXAT", deadline.as_deref().unwrap_or_default()];
    out.bulk_array(words[..if deadline.is_some() { 5 } else { 3 }].iter());
}

fn write_restore(head: &Record, payload: &[u8], out: &mut Writer) {
    let deadline = IntText::new(head.deadline().unwrap_or(0));
    out.bulk_array([b"RESTORE", head.key(), &deadline, payload, b"ABSTTL"].iter());
}

/// The arguments of one command, which are counted as they come.
#[derive(Default)]
struct Elements {
    words: Writer,
    count: usize,
}

impl Elements {
    fn add<const COUNT: usize>(&mut self, words: [&[u8]; COUNT]) {
        words.iter().for_each(|word| self.words.bulk(word));
        self.count += COUNT;
    }

    fn write(&self, name: &str, key: &[u8], out: &mut Writer) {
        if self.count > 0 {
            out.array(2 + self.count);
            out.bulk(name);
            out.bulk(key);
            out.raw(self.words.pending());
        }
    }
}

impl Unfinished {
    /// Writes some more, and says whether that was the last.
    fn advance(&mut self, out: &mut Writer, cost: &mut usize) -> bool {
        let (key, piece) = (self.frozen.key().to_vec(), self.pieces_written);
        self.pieces_written += 1;
        let Some(value) = self.frozen.value_mut() else { return true };
        let (mut elements, mut deadlines) = (Elements::default(), Writer::default());
        // With how many elements it has passed over, unless it has come to the end.
        let (name, passed) = match value {
            FrozenValue::String(text) => {
                elements.add([&text.page_at(piece * PAGE_BYTES)]);
                ("APPEND", ((piece + 1) * PAGE_BYTES < Paged::len(text)).then_some(0))
            }
            FrozenValue::List(list) => {
                list.with_chunk(piece, |run| {
                    _ = run.walk(0..run.len(), End::Front, |element| {
                        element.with_text(|text| elements.add([text]));
                        ControlFlow::Continue(())
                    });
                });
                ("RPUSH", (piece + 1 < list.chunk_count()).then_some(0))
            }
            FrozenValue::Hash { fields, .. } => {
                let passed = fields.walk(|_, stored| {
                    let Field { name, value, deadline } = stored.into();
                    elements.add([name, value]);
                    if let Some(at) = deadline.map(IntText::new) {
                        let words = [&b"HPEXPIREAT"[..], &key, &at, b"FIELDS", b"1", name];
                        deadlines.bulk_array(words.iter());
                    }
                });
                ("HSET", passed)
            }
            FrozenValue::Set { members, .. } => {
                ("SADD", members.walk(|member, ()| elements.add([member])))
            }
            FrozenValue::SortedSet { members, .. } => {
                let add =
                    |member: &[u8], &score: &f64| elements.add([&FloatText::new(score), member]);
                ("ZADD", members.walk(add))
            }
            // No commands would give all of such a value's state.
            FrozenValue::Stream(_) | FrozenValue::Extension(_) => {
                let payload = self.payload.get_or_insert_with(|| SteppedPayload::begin(value));
                let whole = payload.advance(value, cost);
                return whole.map(|it| write_restore(self.frozen.parts().0, &it, out)).is_some();
            }
        };
        elements.write(name, &key, out);
        out.raw(deadlines.pending());
        *cost += passed.unwrap_or(0) * ITEM_COST;
        if let (None, Some(deadline)) = (passed, self.frozen.parts().0.deadline()) {
            out.bulk_array([&b"PEXPIREAT"[..], &key, &IntText::new(deadline)].iter());
        }
        passed.is_none()
    }
}
