//! What each command on keys costs, for the parts that keep such accounts.
//!
//! A meter is an observer, so while there is none, no request does anything for it. The commands of a
//! transaction are metered one by one, and EXEC for what is left. Those of a script count as the script.

use std::collections::BTreeMap;

use super::blocking::Parked;
use super::pubsub::Topic;
use super::{ClientId, Command, Engine};
use crate::commands::{Args, Outcome, Wait};
use crate::keyspace::slots::{Slot, key_slot};

/// What MULTI is answered, and at first each command after it.
const OK: &[u8] = b"+OK\r\n";
const QUEUED: &[u8] = b"+QUEUED\r\n";

pub type Meter = fn(&mut Engine, &Usage);

/// Bytes are those of RESP, whether or not the client is on a socket.
pub struct Usage<'a> {
    pub command: &'a Command,
    pub args: Args<'a>,
    /// That of its keys, and of the keys of the commands that it has run, if there is just one.
    pub slot: Option<Slot>,
    /// Zero if the host has no stopwatch.
    pub nanoseconds: u64,
    pub request_bytes: u64,
    pub reply_bytes: u64,
    /// What replicas and the subscribers of a shard channel are sent because of it.
    pub relayed_bytes: u64,
}

#[derive(Default)]
pub struct Meters {
    by_name: BTreeMap<&'static str, Meter>,
    /// EXEC comes before the command that it is running.
    running: Vec<Running>,
    inline_bytes: Option<usize>,
}

struct Running {
    slots: Slots,
    request_bytes: u64,
    start: Reading,
    /// What has been metered for the commands within it.
    inner: Reading,
}

#[derive(Clone, Copy, Default)]
struct Reading {
    /// The time that has been charged to a command's name.
    ns: u64,
    reply_bytes: u64,
    streamed_bytes: u64,
}

impl Reading {
    fn since(self, start: Self) -> Self {
        self.combine(start, u64::saturating_sub)
    }

    fn and(self, more: Self) -> Self {
        self.combine(more, u64::saturating_add)
    }

    fn combine(self, other: Self, by: fn(u64, u64) -> u64) -> Self {
        Self {
            ns: by(self.ns, other.ns),
            reply_bytes: by(self.reply_bytes, other.reply_bytes),
            streamed_bytes: by(self.streamed_bytes, other.streamed_bytes),
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Slots {
    None,
    One(Slot),
    Several,
}

impl Slots {
    fn of(command: &Command, args: Args) -> Self {
        let mut slots = Self::None;
        command.for_each_key(args, |key| slots = slots.and(Self::One(key_slot(key))));
        slots
    }

    fn and(self, more: Self) -> Self {
        match (self, more) {
            (Self::None, only) | (only, Self::None) => only,
            _ if self == more => self,
            _ => Self::Several,
        }
    }

    fn sole(self) -> Option<Slot> {
        if let Self::One(slot) = self { Some(slot) } else { None }
    }
}

impl Meters {
    pub fn is_empty(&self) -> bool {
        self.by_name.is_empty()
    }
}

/// The length of an array of these strings.
fn resp_len(words: Args) -> u64 {
    let header = |len: usize| 4 + u64::from(len.max(1).ilog10());
    let strings = words.iter().map(|word| header(word.len()) + word.len() as u64 + 2);
    header(words.len()) + strings.sum::<u64>()
}

impl Engine {
    /// Adds a meter, or with `None` removes it.
    pub(crate) fn set_meter(&mut self, name: &'static str, meter: Option<Meter>) {
        match meter {
            Some(meter) => self.observers.meters.by_name.insert(name, meter),
            None => self.observers.meters.by_name.remove(name),
        };
        if self.observers.meters.is_empty() {
            self.observers.meters.running.clear();
        }
        self.refresh_gates();
    }

    /// What this server's subscribers are sent for a message on a shard channel.
    pub(crate) fn shard_message_bytes(&self, channel: &[u8], payload: &[u8]) -> u64 {
        let listeners = self.pubsub.listeners(Topic::Shard).get(channel);
        listeners.map_or(0, |it| it.len() as u64) * resp_len(&[b"smessage", channel, payload])
    }

    /// Says how long the next request is, if it is not the array of its words.
    pub(super) fn foresee_inline(&mut self, bytes: Option<usize>) {
        self.observers.meters.inline_bytes = bytes;
    }

    pub(super) fn start_metering(&mut self, id: ClientId, command: &Command, args: Args) {
        let meters = &mut self.observers.meters;
        if meters.is_empty() || self.stored.is_loading {
            return;
        }
        let slots = Slots::of(command, args);
        meters.running.iter_mut().for_each(|outer| outer.slots = outer.slots.and(slots));
        if self.script.caller.is_none() {
            // The command is then timed alone, and without what the meters did for the last.
            self.stats.stop_timing(&self.host);
            let request_bytes = meters.inline_bytes.take().map_or(resp_len(args), |it| it as u64);
            let (start, inner) = (self.reading(id, command), Reading::default());
            self.observers.meters.running.push(Running { slots, request_bytes, start, inner });
        }
    }

    /// A command that blocks is metered when its wait ends.
    pub(super) fn end_metering(
        &mut self,
        id: ClientId,
        command: &Command,
        args: Args,
        outcome: &Outcome<Option<Box<Wait>>>,
    ) {
        let is_own = self.script.caller.is_none() && !self.stored.is_loading;
        let Some(running) = self.observers.meters.running.pop_if(|_| is_own) else { return };
        let mut whole = self.reading(id, command).since(running.start);
        match outcome {
            Ok(None) => {}
            Ok(Some(_)) => return,
            // It is about to take the place of whatever has been written.
            Err(error) => whole.reply_bytes = error.text().len() as u64 + 3,
        }
        if let Some(outer) = self.observers.meters.running.last_mut() {
            outer.inner = outer.inner.and(whole);
        }
        let own = whole.since(running.inner);
        let mut usage = Usage {
            command,
            args,
            slot: running.slots.sole(),
            nanoseconds: own.ns + self.observers.retried_ns.unwrap_or(0),
            request_bytes: running.request_bytes,
            reply_bytes: own.reply_bytes,
            relayed_bytes: own.streamed_bytes * self.holds.replicas.count() as u64,
        };
        match (command.name(), args) {
            ("spublish", &[_, channel, payload]) => {
                usage.relayed_bytes += self.shard_message_bytes(channel, payload);
            }
            ("exec", _) => {
                usage.request_bytes += resp_len(&[b"MULTI"]);
                usage.reply_bytes += OK.len() as u64;
            }
            _ if self.clients[id].is_in_exec() => usage.reply_bytes += QUEUED.len() as u64,
            _ => {}
        }
        if self.is_replaying(id) {
            usage.reply_bytes = 0;
        }
        self.feed_meters(&usage);
    }

    /// For a wait that has ended unserved, with a reply of so many bytes.
    pub(super) fn meter_abandoned(&mut self, parked: &Parked, reply_bytes: usize) {
        if self.observers.meters.is_empty() {
            return;
        }
        let (command, args) = (parked.command, &parked.wait.command.slices());
        self.feed_meters(&Usage {
            command,
            args,
            slot: Slots::of(command, args).sole(),
            nanoseconds: parked.spent_ns,
            request_bytes: resp_len(args),
            reply_bytes: reply_bytes as u64,
            relayed_bytes: 0,
        });
    }

    fn reading(&self, id: ClientId, command: &Command) -> Reading {
        Reading {
            ns: self.stats.commands[command.id].nanoseconds,
            reply_bytes: self.clients[id].output_end(),
            streamed_bytes: self.keyspace.effects.streamed.pending().len() as u64,
        }
    }

    fn feed_meters(&mut self, usage: &Usage) {
        let mut last = "";
        while let Some((&name, &meter)) =
            self.observers.meters.by_name.iter().find(|it| *it.0 > last)
        {
            meter(self, usage);
            last = name;
        }
    }
}
