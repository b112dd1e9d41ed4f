//! What follows commands for the sake of some clients: MONITOR, tracking, NO-TOUCH and meters.
//!
//! Dispatch calls in here only while some client uses one of them.

use std::collections::BTreeSet;
use std::io::Write;

use super::client::Replies;
use super::metering::Meters;
use super::redaction::redacted;
use super::{ClientId, Command, Engine};
use crate::commands::spec::{ADMIN, SKIP_MONITOR};
use crate::commands::{Args, Outcome, Wait};
use crate::resp::Writer;

#[derive(Default)]
pub struct Observers {
    pub monitors: BTreeSet<ClientId>,
    /// The clients under CLIENT NO-TOUCH.
    pub untouching: BTreeSet<ClientId>,
    /// If the running command is a blocked one's later try, which monitors have seen already, the
    /// time that it has taken so far.
    pub retried_ns: Option<u64>,
    pub meters: Meters,
}

impl Engine {
    pub(crate) fn has_observers(&self) -> bool {
        let Observers { monitors, untouching, meters, .. } = &self.observers;
        !monitors.is_empty()
            || !untouching.is_empty()
            || !meters.is_empty()
            || self.tracking.is_on()
    }

    /// To be called when a client starts or stops observing.
    pub(crate) fn recount_observers(&mut self) {
        self.refresh_gates();
        self.keyspace.leaves_access = false;
    }

    pub(crate) fn stop_observing(&mut self, id: ClientId) {
        self.clients[id].is_unevictable = false;
        if self.has_observers() {
            self.observers.monitors.remove(&id);
            self.observers.untouching.remove(&id);
            self.clients[id].is_monitor = false;
            self.stop_tracking(id);
        }
    }

    /// The client on whose behalf `id` runs a command.
    pub(crate) fn principal(&self, id: ClientId) -> ClientId {
        self.script.caller.filter(|_| self.clients[id].runs_scripts()).unwrap_or(id)
    }

    #[cold]
    pub(crate) fn before_observed(
        &mut self,
        id: ClientId,
        command: &Command,
        args: Args,
        is_outermost: bool,
    ) {
        // Keys may have been evicted for this command, which its client should hear of first.
        let is_between_replies = is_outermost && self.clients[id].replies == Replies::On;
        self.invalidate_changes((!is_between_replies).then_some(id), None);
        self.keyspace.leaves_access =
            self.observers.untouching.contains(&self.principal(id)) && command.name() != "touch";
        // A script is shown before the commands that it calls.
        if command.spec.flags & SKIP_MONITOR != 0 {
            self.feed_monitors(id, command, args);
        }
        self.start_metering(id, command, args);
    }

    #[cold]
    pub(crate) fn after_observed(
        &mut self,
        id: ClientId,
        command: &Command,
        args: Args,
        outcome: &Outcome<Option<Box<Wait>>>,
    ) {
        self.end_metering(id, command, args, outcome);
        self.keyspace.leaves_access = false;
        if command.spec.flags & (SKIP_MONITOR | ADMIN) == 0 && self.observers.retried_ns.is_none() {
            self.feed_monitors(id, command, args);
        }
        self.track_command(id, command, args);
    }

    fn feed_monitors(&mut self, id: ClientId, command: &Command, args: Args) {
        if self.observers.monitors.is_empty() || self.stored.is_loading {
            return;
        }
        let (client, now_us) = (&self.clients[id], self.now.unix_us());
        let source = match client.peer.socket_path() {
            _ if client.runs_scripts() => "lua".to_owned(),
            Some(path) => format!("unix:{path}"),
            None => client.peer.address.clone(),
        };
        let (seconds, micros) = (now_us / 1_000_000, now_us % 1_000_000);
        let mut line = format!("{seconds}.{micros:06} [{} {source}]", client.db).into_bytes();
        for word in redacted(command, args) {
            line.push(b' ');
            quote(word, &mut line);
        }
        let mut message = Writer::default();
        message.safe_line(b'+', &line);
        for monitor in self.observers.monitors.iter().copied().collect::<Vec<_>>() {
            self.send_unasked(Some(id), monitor, &message);
        }
    }

    /// Sends what no request asked for. If `to` is in the middle of a reply, as the `running`
    /// client and the caller of a script are, it follows that reply.
    pub(crate) fn send_unasked(
        &mut self,
        running: Option<ClientId>,
        to: ClientId,
        message: &Writer,
    ) {
        if self.script.caller.or(running) == Some(to) {
            self.pubsub.defer(message.pending());
        } else if self.clients.get(to).is_some_and(|client| !client.is_closing) {
            self.push(to, message.pending());
            self.announce_output(to);
            self.limit_output(to);
        }
    }
}

fn quote(word: &[u8], line: &mut Vec<u8>) {
    line.push(b'"');
    for &byte in word {
        match byte {
            b'\'' => line.push(byte),
            0x07 => line.extend(br"\a"),
            0x08 => line.extend(br"\b"),
            _ => write!(line, "{}", byte.escape_ascii()).expect("a vector takes any text"),
        }
    }
    line.push(b'"');
}
