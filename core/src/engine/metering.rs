//! What each command on keys costs, for the parts that keep such accounts.
//!
//! A meter is an observer, so while there is none, no request does anything for it. The commands of a
//! transaction are metered one by one, and those of a script as the script.

use std::collections::BTreeMap;

use super::pubsub::Topic;
use super::{ClientId, Command, Engine};
use crate::commands::{Args, Error};
use crate::resp::Mark;

/// What a command in a transaction is answered at first.
const QUEUED: &[u8] = b"+QUEUED\r\n";

pub type Meter = fn(&mut Engine, &Usage);

/// Bytes are those of RESP, whether or not the client is on a socket.
pub struct Usage<'a> {
    pub command: &'a Command,
    pub args: Args<'a>,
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
    /// Of the running command.
    start: Option<Start>,
}

struct Start {
    /// The time that has been charged to its name so far.
    ns: u64,
    reply: Mark,
    stream_len: usize,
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
        self.refresh_gates();
    }

    /// What this server's subscribers are sent for a message on a shard channel.
    pub(crate) fn shard_message_bytes(&self, channel: &[u8], payload: &[u8]) -> u64 {
        let listeners = self.pubsub.listeners(Topic::Shard).get(channel);
        listeners.map_or(0, |it| it.len() as u64) * resp_len(&[b"smessage", channel, payload])
    }

    fn is_metered(&self) -> bool {
        !self.observers.meters.is_empty() && self.script.caller.is_none() && !self.stored.is_loading
    }

    pub(super) fn start_metering(&mut self, id: ClientId, command: &Command) {
        if self.is_metered() {
            // The command is then timed alone, and without what the meters did for the last.
            self.stats.stop_timing(&self.host);
            self.observers.meters.start = Some(Start {
                ns: self.stats.commands[command.id].nanoseconds,
                reply: self.clients[id].reply.mark(),
                stream_len: self.keyspace.effects.streamed.pending().len(),
            });
        }
    }

    /// `error` is what the command is about to be answered with, if it has failed.
    pub(super) fn end_metering(
        &mut self,
        id: ClientId,
        command: &Command,
        args: Args,
        error: Option<&Error>,
    ) {
        let is_metered = self.is_metered();
        let Some(start) = self.observers.meters.start.take_if(|_| is_metered) else { return };
        let nanoseconds = self.stats.commands[command.id].nanoseconds.saturating_sub(start.ns);
        let client = &self.clients[id];
        let written = error.map_or(client.reply.len_since(start.reply), |it| it.text().len() + 3);
        let queued = if client.is_in_exec() { QUEUED.len() } else { 0 };
        let streamed =
            self.keyspace.effects.streamed.pending().len().saturating_sub(start.stream_len);
        let mut relayed_bytes = (streamed * self.holds.replicas.count()) as u64;
        if let ("spublish", &[_, channel, payload]) = (command.name(), args) {
            relayed_bytes += self.shard_message_bytes(channel, payload);
        }
        let usage = Usage {
            command,
            args,
            nanoseconds,
            request_bytes: if self.observers.is_retrying { 0 } else { resp_len(args) },
            reply_bytes: if self.is_replaying(id) { 0 } else { (written + queued) as u64 },
            relayed_bytes,
        };
        let mut last = "";
        while let Some((&name, &meter)) =
            self.observers.meters.by_name.iter().find(|it| *it.0 > last)
        {
            meter(self, &usage);
            last = name;
        }
    }
}
